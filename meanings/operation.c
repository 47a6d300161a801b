// Puts the instruction in a function of its own, expands that, and evaluates what it became.
#include "meanings/operation.h"

#include "meanings/syntax.h"
#include "mir/module.h"

enum { MOST_OPERANDS = 32, FLOAT_FLAGS = FLAG_NNAN | FLAG_NINF | FLAG_NSZ };

Str meanings_name(const TargetOperation *instr) {
  return instr->intrinsic ? target_intrinsic_name(instr->target, instr->intrinsic)
                          : target_opcode_name(instr->target, instr->operation.opcode);
}

uint32_t meanings_constant_operands(const TargetOperation *instr) {
  uint32_t constants = instr->immediates;
  for (const MeaningEntry *entry = meanings_find(instr->set, instr->target, meanings_name(instr));
       entry; entry = entry->next) {
    const MatchedLine *root = &vec_last(&entry->form->lines);
    for (uint32_t i = root->def_count; i < MIN(root->operands.count, MOST_OPERANDS); i++)
      if (!node_names_register(root->operands.items[i].node))
        constants |= 1U << (i - root->def_count);
  }
  return constants;
}

// The results are the first registers, and then there is one for each operand.
static void build(Function *function, const TargetOperation *instr) {
  const Operation *operation = &instr->operation;
  Block *block = function_new_block(function, NULL);
  Instr *root = instr_new(function, operation->opcode, NULL, OPCODE_MAX_SLOTS);
  for (uint32_t i = 0; i < operation->result_count; i++)
    instr_add_operand(function, root,
                      operand_def(function_new_vreg(function, operation->results[i].type)));
  if (instr->intrinsic)
    instr_add_operand(function, root,
                      (Operand){.kind = OPERAND_INTRINSIC, .intrinsic = instr->intrinsic});
  root->flags = FLOAT_FLAGS; // to see where they go
  uint32_t constants = meanings_constant_operands(instr);
  for (uint32_t i = 0; i < operation->operand_count; i++) {
    Value value = operation->operands[i];
    Reg reg = function_new_vreg(function, value.type);
    bool is_immediate = instr->immediates >> i & 1;
    instr_add_operand(function, root,
                      is_immediate ? operand_immediate(int_to_i64(term_int(value.lanes->bits)))
                                   : operand_use(reg));
    if (is_immediate || !(constants >> i & 1) || !type_is_scalar(value.type))
      continue;
    Operand operands[] = {operand_def(reg), operand_int(term_int(value.lanes->bits))};
    block_insert(block, NULL, instr_new(function, G_CONSTANT, operands, COUNT_OF(operands)));
  }
  block_insert(block, NULL, root);
}

static bool evaluate(Domain *d, const Instr *instr, Term flags, Value *registers, Term *undefined) {
  uint32_t defs = instr_def_count(instr);
  Value *values = arena_array(d->arena, Value, instr->operand_count);
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Operand *operand = &instr->operands[i];
    if (operand_is_reg(operand) && !operand_is_vreg(operand))
      return false;
    if (i < defs)
      registers[reg_virtual_index(operand->reg)] = value_new(d, instr_type(instr, i));
    values[i] = operand_is_reg(operand) ? registers[reg_virtual_index(operand->reg)]
                                        : value_of_constant(d, operand);
  }
  Operation operation = {
      instr->opcode,
      term_and(d, flags_term(instr->flags), term_or(d, flags, flags_term(~(Flags)FLOAT_FLAGS))),
      values + defs,
      values,
      instr->operand_count - defs,
      .result_count = defs};
  return defs && meaning_apply(d, &operation, undefined);
}

static bool evaluate_all(Domain *d, const Function *expanded, const Operation *operation,
                         Term *undefined) {
  Value *registers = arena_array(d->arena, Value, expanded->vregs.count);
  for (uint32_t i = 0; i < operation->operand_count; i++)
    registers[operation->result_count + i] = operation->operands[i];
  if (any_instr(instr, expanded, !evaluate(d, instr, operation->flags, registers, undefined)))
    return false;
  for (uint32_t i = 0; i < operation->result_count; i++)
    memcpy(operation->results[i].lanes, registers[i].lanes,
           value_lane_count(registers[i]) * sizeof(Lane));
  return true;
}

bool meanings_apply(Domain *d, const TargetOperation *instr, Term *undefined) {
  const Target *target = instr->target;
  Module module = {
      .target = target, .data_layout = target_data_layout(target), .meanings = instr->set};
  Function *function = function_new(target, STR(""));
  function->module = &module;
  build(function, instr);
  Function *expanded = meanings_expand_in_mode(function, instr->mode);
  bool applies =
      expanded && (!undefined || evaluate_all(d, expanded, &instr->operation, undefined));
  if (expanded)
    function_free(expanded);
  function_free(function);
  return applies;
}

uint32_t meanings_type_index(const TargetOperation *instr, uint32_t operand) {
  const OpcodeInfo *info = target_opcode_info(instr->target, instr->operation.opcode);
  const MeaningEntry *entry = meanings_find(NULL, instr->target, meanings_name(instr));
  const Places *places = entry ? &vec_last(&entry->form->lines).operands : &(Places){0};
  uint32_t keys[MOST_OPERANDS], count = 0, index = 0;
  for (uint32_t i = 0; i <= operand && i < MOST_OPERANDS; i++) {
    const MeaningNode *type = i < places->count ? places->items[i].type : NULL;
    keys[count] = type && type->kind == NODE_VARIABLE         ? SLOT_UNTYPED + 1U + type->number
                  : instr->intrinsic || i >= info->slot_count ? i
                                                              : info->slots[i].type_index;
    for (index = 0; keys[index] != keys[count];)
      index++;
    count += index == count;
  }
  return MIN(index, OPCODE_MAX_TYPES - 1U);
}
