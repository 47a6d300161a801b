#include "combiner/native.h"

extern const Native built_in_natives[]; // the build writes it

const Native *native_find(Str name) {
  for (const Native *native = built_in_natives; native->name; native++)
    if (str_is(name, native->name))
      return native;
  return NULL;
}

bool native_decline(Worklist *worklist, const char *reason) {
  worklist->declined = reason;
  return false;
}
