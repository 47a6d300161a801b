#include "base/clock.h"

_Thread_local double clock_delegated_seconds;
