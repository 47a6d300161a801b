// Whether two runs make the same calls, or ones that may be the same in another form.
#include "equiv/compare.h"
#include "semantics/interpreter/noundef.h"
#include "semantics/interpreter/registers.h"
#include "semantics/term/graph.h"

static uint64_t argument_registers(Environment *w, const Instr *call) {
  uint64_t sum = 0;
  each_operand (operand, call)
    if (operand_is_use(operand) && operand_is_implicit(operand) && reg_is_physical(operand->reg) &&
        !(operand->state & REG_UNDEF) && !register_is_reserved(w, operand->reg))
      sum += hash_pair(operand->reg, 0);
  return sum;
}

// They may differ only in the opcode, the way to the callee or the order of the operands.
static bool may_be_one_call(Environment *w, const Instr *a, const Instr *b) {
  const Target *target = w->function->target;
  Str first = call_symbol(a), second = call_symbol(b);
  return target_instr_properties(target, a->opcode) & target_instr_properties(target, b->opcode) &
             DESC_CALL &&
         (!first.size || !second.size || str_equal(first, second)) &&
         argument_registers(w, a) == argument_registers(w, b);
}

// A legalizer splits a volatile access that the target cannot make at once.
static bool may_be_first_part(const Instr *whole, const Instr *part) {
  enum { KIND = MEMORY_LOAD | MEMORY_STORE | MEMORY_VOLATILE };
  if (whole->memory_count != 1 || part->memory_count != 1)
    return false;
  const MemoryOperand *old = whole->memory[0], *new = part->memory[0];
  return old->flags & MEMORY_VOLATILE && !((old->flags ^ new->flags) & KIND) &&
         type_bytes(new->type) < type_bytes(old->type);
}

// Whether AFTER's atomic access is to another address, which BEFORE accesses at another time.
static bool may_be_reordered(const Interpreter *before, const InterpreterCall *old,
                             const InterpreterCall *new) {
  if (!new->instr->memory_count || new->instr->memory[0]->flags & MEMORY_VOLATILE ||
      !new->arguments.count || !old->arguments.count)
    return false;
  Term address = new->arguments.items->lanes->bits;
  if (term_identical(old->arguments.items->lanes->bits, address))
    return false;
  vec_each (other, &before->calls)
    if (other->identity == new->identity &&
        other->arguments.count &&term_identical(other->arguments.items->lanes->bits, address))
      return true;
  return false;
}

Callees compare_callees(const Interpreter *before, const Interpreter *after) {
  for (uint32_t i = 0; i < MIN(before->calls.count, after->calls.count); i++) {
    const InterpreterCall *old = &before->calls.items[i], *new = &after->calls.items[i];
    if (old->identity != new->identity)
      return may_be_one_call(before->environment, old->instr, new->instr) ||
                     (after->calls.count > before->calls.count &&
                      may_be_first_part(old->instr, new->instr))
                 ? CALLEES_RESPELT
                 : CALLEES_DIFFER;
    if (may_be_reordered(before, old, new))
      return CALLEES_DIFFER;
  }
  return before->calls.count == after->calls.count ? CALLEES_SAME : CALLEES_DIFFER;
}
