// Prints a whole module, which the product does a function at a time.
#pragma once

#include "mirparse/printer.h"

static inline void print_module(Buf *out, const Module *module, const PrintOptions *options) {
  Arena arena = {0};
  uint32_t count = module->functions.count;
  Str *names = arena_array(&arena, Str, count);
  for (uint32_t i = 0; i < count; i++)
    names[i] = module->functions.items[i]->name;
  mir_print_ir(out, module, names, count, options);
  vec_each (function, &module->functions)
    mir_print_function(out, *function, options);
  arena_free(&arena);
}
