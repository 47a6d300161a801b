#include "combiner/native.h"

static const Native NATIVES[] = {
#define NATIVE(name) {#name, native_##name},
#include "combiner/native/rules.def"
#undef NATIVE
    {0}};

const Native *native_find(Str name) {
  for (const Native *native = NATIVES; native->name; native++)
    if (str_is(name, native->name))
      return native;
  return NULL;
}

bool native_decline(Sweep *sweep, const char *reason) {
  sweep->declined = reason;
  return false;
}
