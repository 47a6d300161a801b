#include "harness/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

Regex *regex_new(Str pattern) {
  int error;
  size_t offset;
  return pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, 0, &error, &offset, NULL);
}

bool regex_finds(const Regex *regex, const char *text) {
  pcre2_match_data *match = pcre2_match_data_create(1, NULL);
  int count = pcre2_match(regex, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
  pcre2_match_data_free(match);
  return count >= 0;
}

void regex_free(Regex *regex) { pcre2_code_free(regex); }
