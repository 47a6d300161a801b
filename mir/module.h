// A .mir file in memory: its functions, and what MIR needs to know of the embedded IR module, which
// is kept as text. After reading, the module itself is not changed, so threads may share it.
#pragma once

#include "base/source.h"
#include "mir/function.h"

struct Module {
  Arena arena;
  const Source *source; // borrowed; names and offsets point into it
  const Target *target;
  Str triple, data_layout;           // those in force
  Str cpu, features;                 // of the command line
  Str code_model;                    // of the command line: "tiny", "large"; empty for small
  Flags granted_flags;               // that rules take every instruction to have: -fp-contract=fast
  const struct MeaningSet *meanings; // the user's, or NULL
  IrModule ir;
  Functions functions;
};

void module_free(Module *module);

// These accept a function without a module, and then give the target's defaults.
bool function_is_big_endian(const Function *function);
Type function_pointer_type(const Function *function, uint32_t address_space);
uint32_t function_index_bits(const Function *function, uint32_t address_space);
bool function_is_non_integral_space(const Function *function, uint32_t address_space);
// Of the IR function: "optsize", "minsize", "target-features". `value` may be NULL.
bool function_has_attribute(const Function *function, const char *name, Str *value);
// The keyword or attribute that gives the IR function another calling convention than C's, or "".
Str function_calling_convention(const Function *function);
// Whether the IR function has a !dbg attachment.
bool function_has_debug_info(const Function *function);
// The name of the IR function's personality routine, or "".
Str function_personality(const Function *function);
// The definition of a node such as `!3`, after its `=`; an inline node is returned as it is.
Str function_metadata(const Function *function, Str reference);

static inline Location function_location(const Function *function, uint32_t offset_in_source) {
  if (!function->module)
    return NOWHERE;
  return (Location){function->module->source,
                    offset_in_source ? offset_in_source : function->offset_in_source};
}
