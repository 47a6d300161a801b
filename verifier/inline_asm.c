// The operands of inline assembly: its text, a word of options, and groups that each begin with a
// word saying how many operands follow.
#include "mirparse/inline_asm.h"
#include "mir/cfg.h"
#include "verifier/context.h"

enum { OPTIONS = INLINE_ASM_OPTIONS_INDEX, FIRST_GROUP, ALL_OPTIONS = 63 };

uint32_t inline_asm_properties(const Instr *instr) {
  if (instr->operand_count <= OPTIONS || instr->operands[OPTIONS].kind != OPERAND_IMMEDIATE)
    return 0;
  int64_t options = instr->operands[OPTIONS].immediate;
  return (options & INLINE_ASM_LOADS ? DESC_MAY_LOAD : 0) |
         (options & INLINE_ASM_STORES ? DESC_MAY_STORE : 0) |
         (options & INLINE_ASM_CONVERGENT ? DESC_CONVERGENT : 0);
}

static void check_groups(Verifier *v) {
  uint32_t at = FIRST_GROUP, count = v->instr->operand_count;
  while (operand_is(v, at, OPERAND_IMMEDIATE))
    at += 1 + inline_asm_group_size(immediate_at(v, at));
  if (at > count)
    instr_fault(v, "Missing operands in last group",
                "the last group of {op} lacks %u of its operands", at - count);
  for (at += operand_is(v, at, OPERAND_METADATA); at < count; at++)
    if (!operand_is_reg(&v->instr->operands[at]) || !operand_is_implicit(&v->instr->operands[at]))
      operand_fault(v, at, "Expected implicit register after groups",
                    "{.} is in no group of {op}, and is not an implicit register");
}

static void check_targets(Verifier *v) {
  for (uint32_t i = FIRST_GROUP; i < v->instr->operand_count; i++) {
    if (!operand_is(v, i, OPERAND_BLOCK))
      continue;
    const Block *target = v->instr->operands[i].block;
    if (!block_has_successor(v->instr->block, target)) {
      operand_fault(v, i, "INLINEASM_BR indirect target missing from successor list",
                    "{op} may jump to {.}, which is not among the successors of {block}");
      fault_again(v, at_operand(v->instr, i),
                  "INLINEASM_BR indirect target predecessor list missing parent");
    } else if (v->strict && !target->is_inline_asm_target) {
      operand_fault(v, i, STRICT_ONLY,
                    "{op} may jump to {.}, which is not marked inlineasm-br-indirect-target");
      plain_note(v, at_block(target), "the mark belongs here");
    }
  }
}

void check_inline_asm(Verifier *v) {
  const char *plain = "{op} begins with its text, as in &\"nop\", and a number for its options";
  if (v->instr->operand_count < FIRST_GROUP) {
    fault_in_words(v, "Too few operands on inline asm", plain);
    return;
  }
  if (!operand_is(v, 0, OPERAND_EXTERNAL_SYMBOL))
    fault_in_words(v, "Asm string must be an external symbol", plain);
  if (!operand_is(v, OPTIONS, OPERAND_IMMEDIATE))
    fault_in_words(v, "Asm flags must be an immediate", plain);
  else if (!immediate_within(v, OPTIONS, 0, ALL_OPTIONS))
    operand_fault(v, OPTIONS, "Unknown asm flags", "{.} holds options that {op} does not have");
  check_groups(v);
  if (v->instr->opcode == OP_INLINEASM_BR)
    check_targets(v);
}
