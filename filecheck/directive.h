// Finds the directives of the check file.
#pragma once

#include "filecheck/session.h"

// Fills session->first_pattern and session->implicit_patterns. False, with a message, at the first
// malformed directive, or if a prefix that must be used is not.
bool directives_read(Session *session);

static inline bool char_is_in_prefix(char c) { return char_is_word(c) || c == '-'; }
