// Mutations that add control flow: branches, loops and calls.
#include "fuzz/generate/draft.h"
#include "mir/cfg.h"

enum { MOST_TRIPS = 4 }; // a power of two

static void add_branch(Draft *draft, Opcode opcode, Reg condition, Block *to) {
  Instr *branch = insert_instr(draft->block, NULL, opcode, REG_NONE, &condition, condition != 0);
  instr_add_operand(draft->function, branch, operand_block(to));
}

// Ends the draft's block, whose only successor so far is one of the two.
static void add_fork(Draft *draft, Reg condition, Block *taken, Block *other) {
  add_branch(draft, G_BRCOND, condition, taken);
  add_branch(draft, G_BR, REG_NONE, other);
  draft->block->successors.items[0].probability = PROBABILITY_UNKNOWN;
  block_add_successor(draft->block, block_has_successor(draft->block, taken) ? other : taken,
                      PROBABILITY_UNKNOWN);
}

static void add_phi(Block *block, Reg def, Reg first, Block *from_first, Reg second,
                    Block *from_second) {
  Operand operands[] = {operand_def(def), operand_use(first), operand_block(from_first),
                        operand_use(second), operand_block(from_second)};
  block_insert(block, block->first,
               instr_new(block->function, G_PHI, operands, COUNT_OF(operands)));
}

bool branch_for_operand(Draft *draft, Instr *instr) {
  int index = pick_use(draft, instr);
  Block *top = instr->block, *join = index < 0 ? NULL : cfg_split_block(top, instr);
  if (!join)
    return false;
  Type type = instr_type(instr, index);
  Block *side = function_new_block(draft->function, top);
  draft->position = NULL;
  Reg condition = grow_condition(draft, 1);
  bool skips = draft_one_in(draft, 2); // a combiner inverts a branch to the next block
  add_fork(draft, condition, skips ? join : side, skips ? side : join);
  block_add_successor(side, join, PROBABILITY_UNKNOWN);
  draft->block = side;
  Reg other = grow_value(draft, type, operand_wants_float(instr, index), 1);
  Reg joined = function_new_vreg(draft->function, type);
  add_phi(join, joined, instr_reg(instr, index), top, other, side);
  instr_set_reg(instr, index, joined);
  return true;
}

static Reg small_constant(Draft *draft, Type type, uint32_t value) {
  return grow_integer(draft, type, int_from_u64(&draft->function->arena, type.bits, value));
}

// The last iteration's number: a constant, or the low bits of a value.
static Reg grow_bound(Draft *draft, Type type) {
  if (draft_one_in(draft, 3))
    return small_constant(draft, type, draft_below(draft, MOST_TRIPS));
  Reg uses[] = {function_new_vreg(draft->function, type),
                small_constant(draft, type, MOST_TRIPS - 1)};
  return draft_emit(draft, G_AND, type, uses, 2);
}

bool loop_around(Draft *draft, Instr *instr) {
  int index = pick_use(draft, instr);
  Instr *last = instr;
  while (last->next && !opcode_has(last->next->opcode, OPCODE_TERMINATOR) && draft_one_in(draft, 2))
    last = last->next;
  Block *top = instr->block, *body = index < 0 ? NULL : cfg_split_block(top, instr);
  Block *exit = body ? cfg_split_block(body, last->next) : NULL;
  if (!exit)
    return body;
  Function *function = draft->function;
  Type type = instr_type(instr, index), counter_type = type_scalar(8U << draft_below(draft, 4));
  draft->position = NULL;
  Reg zero = small_constant(draft, counter_type, 0), bound = grow_bound(draft, counter_type);
  Reg start = instr_reg(instr, index), carried = function_new_vreg(function, type), next = REG_NONE;
  each_instr (member, body)
    if (instr_def_count(member) && type_identical(instr_type(member, 0), type))
      next = instr_reg(member, 0);
  draft->block = body;
  next = next ? next : grow_value(draft, type, operand_wants_float(instr, index), 1);
  Reg step[] = {function_new_vreg(function, counter_type), small_constant(draft, counter_type, 1)};
  add_phi(body, step[0], zero, top, draft_emit(draft, G_ADD, counter_type, step, 2), body);
  add_phi(body, carried, start, top, next, body);
  instr_set_reg(instr, index, carried);
  Operand test[] = {operand_def(function_new_vreg(function, type_scalar(1))),
                    operand_predicate(draft_one_in(draft, 2) ? ICMP_ULT : ICMP_NE),
                    operand_use(step[0]), operand_use(bound)};
  block_insert(body, NULL, instr_new(function, G_ICMP, test, COUNT_OF(test)));
  add_fork(draft, test[0].reg, body, exit);
  return true;
}

static Reg resized(Draft *draft, Reg value, Opcode extension, uint32_t bits) {
  uint32_t old = function_type(draft->function, value).bits;
  return old == bits
             ? value
             : draft_emit(draft, old < bits ? extension : G_TRUNC, type_scalar(bits), &value, 1);
}

// The operand becomes the call's result, or else has to survive the call.
bool call_for_operand(Draft *draft, Instr *instr) {
  static const Opcode EXTENSIONS[] = {G_SEXT, G_ZEXT};
  int index = pick_use(draft, instr);
  const Abi *abi = draft->vocabulary->abi;
  if (index < 0 || !abi->call)
    return false;
  Type type = instr_type(instr, index);
  bool is_passed = type_is_scalar(type) && !draft_one_in(draft, 4);
  Reg argument = is_passed ? instr_reg(instr, index)
                           : function_new_vreg(draft->function, type_scalar(abi->word_bits));
  argument = resized(draft, argument, draft_among(draft, EXTENSIONS), abi->word_bits);
  Reg result = abi_insert_call(abi, draft->block, instr, argument);
  if (is_passed)
    instr_set_reg(instr, index, resized(draft, result, G_ZEXT, type.bits));
  return true;
}
