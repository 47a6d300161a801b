#include "fuzz/campaign/dialect.h"

bool has_scalable_vectors(const Function *function) {
  vec_each (vreg, &function->vregs)
    if (vreg->type.scalable)
      return true;
  return false;
}

bool dialect_adapt(const Dialect *dialect, Function *function) {
  if (dialect->lacks_scalable_vectors && has_scalable_vectors(function))
    return false;
  each_block (block, function) {
    each_instr (instr, block) {
      if (!opcode_is_target(instr->opcode) && dialect->lacks_opcode[instr->opcode])
        return false;
      instr->flags &= ~dialect->lacked_flags;
    }
  }
  return true;
}

bool dialect_learn(Dialect *dialect, const Fault *fault, Functions *functions) {
  Str word = fault->signature;
  Opcode opcode;
  if (str_contains(word, "for vector type"))
    dialect->lacks_scalable_vectors = true;
  if (!str_consume(&word, "unknown machine instruction name '"))
    return false;
  word = str_cut(&word, '\'');
  bool is_opcode = opcode_find(word.data, word.size, &opcode), is_used = false;
  Flags flag = flag_find(word.data, word.size);
  if (is_opcode)
    dialect->lacks_opcode[opcode] = true;
  dialect->lacked_flags |= flag;
  uint32_t kept = 0;
  vec_each (function, functions) {
    each_block (block, *function)
      each_instr (instr, block)
        is_used |= (instr->flags & flag) || (is_opcode && instr->opcode == opcode);
    if (dialect_adapt(dialect, *function))
      functions->items[kept++] = *function;
  }
  functions->count = kept;
  return is_used;
}
