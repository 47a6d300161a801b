#include "combiner/signature.h"

static uint64_t bit_of(uint32_t opcode) { return UINT64_C(1) << opcode % 64; }

static uint64_t bits_of_copies(void) {
  return bit_of(OP_COPY) | bit_of(G_ASSERT_SEXT) | bit_of(G_ASSERT_ZEXT) | bit_of(G_ASSERT_ALIGN);
}

Signatures instr_signatures(const Instr *instr) {
  Signatures signatures = signatures_of_anything();
  uint32_t count = 0;
  for (uint32_t i = 0; i < instr->operand_count && count < SIGNATURE_USES; i++) {
    if (!operand_is_use(&instr->operands[i]))
      continue;
    const Instr *def = function_def(instr->block->function, instr_reg(instr, i));
    signatures.of_use[count++] = bit_of(def ? def->opcode : OP_COPY);
  }
  return signatures;
}

static uint64_t bits_of_constant(uint16_t search) {
  uint64_t bits = bit_of(G_CONSTANT) | bit_of(G_FCONSTANT) | bits_of_copies();
  if (search & (SEARCH_CASTS | SEARCH_ANYEXT))
    bits |=
        bit_of(G_TRUNC) | bit_of(G_SEXT) | bit_of(G_ZEXT) | bit_of(G_ANYEXT) | bit_of(G_INTTOPTR);
  if (search & (SEARCH_SPLAT | SEARCH_LANES))
    bits |= bit_of(G_BUILD_VECTOR) | bit_of(G_BUILD_VECTOR_TRUNC) | bit_of(G_CONCAT_VECTORS) |
            bit_of(G_SPLAT_VECTOR);
  return bits;
}

static uint64_t bits_of_operand(const Form *form, const PatternOperand *operand) {
  uint8_t number = form->variables.items[operand->value].line;
  if (number == NO_VARIABLE)
    return operand->content ? bits_of_constant(operand->search) : UINT64_MAX;
  const PatternLine *line = &form->lines.items[number];
  uint64_t bits = line->via_copies ? bits_of_copies() : 0;
  for (uint32_t i = 0; i < opcode_choice_count(form, line->opcode); i++)
    bits |= bit_of(opcode_choice(form, line->opcode, i));
  return bits;
}

Signatures form_signatures(const Form *form) {
  const PatternLine *root = form_root(form);
  Signatures signatures = signatures_of_anything();
  signatures.either = root->either;
  uint32_t count = 0;
  for (uint32_t i = root->def_count; i < root->operands.count && count < SIGNATURE_USES; i++) {
    if (root->operands.items[i].slot == SLOT_REGISTER)
      signatures.of_use[count++] = bits_of_operand(form, &root->operands.items[i]);
    if (root->operands.items[i].is_spread)
      break;
  }
  return signatures;
}
