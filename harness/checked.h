// The verdicts that --check gives to the functions of a test. They are kept as text, so that they
// can pass from one process to another.
#pragma once

#include "base/buf.h"

typedef struct CheckedFunction {
  const char *verdict; // as `equiv --json` has it
  const char *name;    // "" if a whole run of llc could not be checked
} CheckedFunction;

static inline void checked_add(Buf *list, const char *verdict, Str name) {
  buf_format(list, "%s%c%.*s%c", verdict, '\0', STR_ARG(name), '\0');
}

static inline bool checked_next(Str *list, CheckedFunction *function) {
  if (!list->size)
    return false;
  function->verdict = str_cut(list, '\0').data;
  function->name = str_cut(list, '\0').data;
  return true;
}

// `verdicts` has spaces between them.
static inline uint32_t checked_count(Str list, const char *verdicts) {
  uint32_t count = 0;
  for (CheckedFunction function; checked_next(&list, &function);)
    count += str_is_among(str_from(function.verdict), verdicts);
  return count;
}
