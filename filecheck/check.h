// Runs the directives over the input, in order.
#pragma once

#include "filecheck/session.h"

// Whether they all hold. After a failure, checking goes on at the next CHECK-LABEL.
bool check_all_directives(Session *session);
