// The variables that -D defines.
#pragma once

#include "filecheck/session.h"

// Each definition must hold an '='. False, with a message for each, if any is malformed.
bool defines_apply(Session *session);
