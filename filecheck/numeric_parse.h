// Parses what stands between [[# and ]].
#pragma once

#include "filecheck/session.h"

typedef struct NumericBlock {
  NumericExpression expression;
  Variable *defined; // or NULL; the caller declares it
} NumericBlock;

// block = ["%" format ","] [name ":"] ["=="] [expression]
// `line` is the directive's, or 0 on the command line. `legacy` allows only what [[@LINE+N]] does.
// False, with a message, if it is malformed.
bool numeric_parse_block(Session *session, Text *source, Str text, uint32_t line, bool legacy,
                         NumericBlock *block);
