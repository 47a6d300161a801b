#include "fuzz/campaign/dialect.h"

bool has_scalable_vectors(const Function *function) {
  return vec_any(vreg, &function->vregs, vreg->type.scalable);
}

bool dialect_adapt(const Dialect *dialect, Function *function) {
  if (dialect->lacks_scalable_vectors && has_scalable_vectors(function))
    return false;
  each_function_instr (instr, function) {
    if (!opcode_is_target(instr->opcode) &&
        (dialect->lacks_opcode[instr->opcode] ||
         (dialect->lacks_vectors_of[instr->opcode] && type_is_vector(instr_type(instr, 0)))))
      return false;
    instr->flags &= ~dialect->lacked_flags;
  }
  return true;
}

// The verifier's report quotes the instruction.
static void learn_scalar_opcode(Dialect *dialect, Str report) {
  Str rest = str_after(report, "- instruction:");
  Opcode opcode;
  for (Str words = str_cut(&rest, '\n'); words.size;) {
    Str word = str_cut(&words, ' ');
    if (opcode_find(word.data, word.size, &opcode) && opcode_is_generic(opcode) &&
        opcode_info(opcode)->def_count)
      dialect->lacks_vectors_of[opcode] = true;
  }
}

static void learn(Dialect *dialect, const Fault *fault) {
  Str word = fault->signature;
  Opcode opcode;
  if (str_contains(word, "for vector type"))
    dialect->lacks_scalable_vectors = true;
  if (str_contains(word, "must have scalar types"))
    learn_scalar_opcode(dialect, fault->detail);
  if (!str_consume(&word, "unknown machine instruction name '"))
    return;
  word = str_cut(&word, '\'');
  if (opcode_find(word.data, word.size, &opcode))
    dialect->lacks_opcode[opcode] = true;
  dialect->lacked_flags |= flag_find(word.data, word.size);
}

bool dialect_learn(Dialect *dialect, const Fault *fault, Functions *functions) {
  learn(dialect, fault);
  bool is_changed = false;
  uint32_t count = functions->count;
  vec_each (function, functions)
    each_function_instr (instr, *function)
      is_changed |= (instr->flags & dialect->lacked_flags) != 0;
  vec_keep(function, functions, dialect_adapt(dialect, *function));
  return is_changed || functions->count < count;
}
