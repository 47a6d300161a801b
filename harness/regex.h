// lit's regular expressions, which are Python's. PCRE2's are the nearest to those.
#pragma once

#include "base/str.h"

typedef struct pcre2_real_code_8 Regex;

// NULL if the pattern is malformed.
Regex *regex_new(Str pattern);
bool regex_finds(const Regex *regex, const char *text);
void regex_free(Regex *regex);
