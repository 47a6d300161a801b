#include "fuzz/generate/abi.h"

#include "base/embedded.h"
#include "fuzz/program.h"
#include "reduce/arguments_and_results.h"

#include <limits.h>

enum { MOST_PARTS = 4 }; // registers for one value

extern const EmbeddedFile FUZZ_ABIS[];

// The first kind of register holds a pointer, which tells a target's 32-bit mode from its 64-bit.
void abi_init(Abi *abi, const Target *target) {
  *abi = (Abi){0};
  for (const EmbeddedFile *file = FUZZ_ABIS; file->name && !abi->registers; file++) {
    read_text_free(&abi->read);
    if (!read_for_target(&abi->read, str_between(file->start, file->end), target))
      continue;
    Function **examples = abi->read.module.functions.items;
    const Instr *words = examples[0]->first->first;
    abi->word_bits = instr_type(words, 0).bits;
    if (abi->word_bits == target_reg_bits(target, instr_reg(words, 1))) {
      abi->registers = examples[0]->first;
      abi->call = examples[1]->first;
    }
  }
}

void abi_free(Abi *abi) { read_text_free(&abi->read); }

// ---- Kinds of register ----

#define each_kind(kind, abi)                                                                       \
  for (const Instr *kind = (abi)->registers->first; kind->next; kind = kind->next)

static bool kind_holds(const Instr *kind, Type type) {
  Type example = instr_type(kind, 0);
  return type_bits(example) == type_bits(type) && type_is_vector(example) == type_is_vector(type) &&
         (!type_has_pointers(type) || (type_is_pointer(example) && type_is_pointer(type))) &&
         (!type_is_vector(type) || type.bits >= CHAR_BIT);
}

// Whether it holds integers. Other kinds, such as float registers, are never chosen by size alone.
static bool is_general(const Abi *abi, const Instr *kind) {
  return target_regs_overlap(kind->block->function->target, instr_reg(kind, 1),
                             instr_reg(abi->registers->first, 1));
}

static const Instr *usual_kind(const Abi *abi, Type type) {
  each_kind (kind, abi)
    if (kind_holds(kind, type) && (type_is_vector(type) || is_general(abi, kind)))
      return kind;
  return NULL;
}

// The narrowest type with those lanes, and wider ones than the type's, that a register holds.
static Type widened(const Abi *abi, Type type) {
  for (uint32_t bits = CHAR_BIT; bits <= INT_WORD_BITS; bits *= 2)
    if (bits > type.bits && usual_kind(abi, type_with_bits(type, bits)))
      return type_with_bits(type, bits);
  return NO_TYPE;
}

// How a value that no register holds is passed: as another type, or in parts of that type.
typedef struct Passing {
  Opcode in, out; // G_LOAD and G_STORE for a pointer to it
  Type type;
  uint32_t count;
} Passing;

static Passing passing_of(const Abi *abi, const Function *function, Type type) {
  if (type_has_pointers(type))
    return (Passing){G_INTTOPTR, G_PTRTOINT, type_with_bits(type, type.bits), 1};
  if (type_is_valid(widened(abi, type)))
    return (Passing){G_TRUNC, G_ANYEXT, widened(abi, type), 1};
  if (type_is_vector(type) && type.lanes <= MOST_PARTS && type.bits <= abi->word_bits)
    return (Passing){G_BUILD_VECTOR, G_UNMERGE_VALUES, type_element(type), type.lanes};
  uint32_t unit = type_is_vector(type) ? CHAR_BIT : abi->word_bits;
  if (type.bits % unit)
    return (Passing){G_TRUNC, G_ANYEXT, type_with_bits(type, (type.bits / unit + 1) * unit), 1};
  if (!type_is_vector(type) && type.bits / unit <= MOST_PARTS)
    return (Passing){G_MERGE_VALUES, G_UNMERGE_VALUES, type_scalar(unit), type.bits / unit};
  return (Passing){G_LOAD, G_STORE, function_pointer_type(function, 0), 1};
}

// ---- Arguments ----

static Instr *after_argument_copies(const Function *function) {
  Instr *position = function->first->first;
  while (position && instr_is_argument(position))
    position = position->next;
  return position;
}

static void copy_in(Function *function, Reg argument, Reg physical) {
  vec_push(&function->arena, &function->first->live_ins, (LiveIn){physical, ALL_LANES});
  insert_instr(function->first, after_argument_copies(function), OP_COPY, argument, &physical, 1);
}

static bool copy_in_from(const Instr *kind, Function *function, Reg argument) {
  for (uint32_t i = 1; i < kind->operand_count; i++) {
    if (!vec_any(live_in, &function->first->live_ins,
                 target_regs_overlap(function->target, live_in->reg, instr_reg(kind, i)))) {
      copy_in(function, argument, instr_reg(kind, i));
      return true;
    }
  }
  return false;
}

bool abi_pass_in_other_bank(const Abi *abi, Function *function, Reg argument) {
  Type type = function_type(function, argument);
  each_kind (kind, abi)
    if (kind_holds(kind, type) && !type_is_vector(type) && !is_general(abi, kind))
      return copy_in_from(kind, function, argument);
  return false;
}

// What converts it goes before `body`, the first instruction of the function's own.
static bool pass_in(const Abi *abi, Instr *body, Reg argument) {
  Function *function = body->block->function;
  Type type = function_type(function, argument);
  if (usual_kind(abi, type))
    return copy_in_from(usual_kind(abi, type), function, argument);
  Passing passing = passing_of(abi, function, type);
  Reg parts[MOST_PARTS];
  for (uint32_t i = 0; i < passing.count; i++)
    if (!pass_in(abi, body, parts[i] = function_new_vreg(function, passing.type)))
      return false;
  Instr *conversion = insert_instr(body->block, body, passing.in, argument, parts, passing.count);
  if (passing.in == G_LOAD)
    describe_access(conversion, type);
  return true;
}

// ---- Results ----

static bool copy_out_to(const Instr *kind, Instr *return_instr, Reg result) {
  Function *function = return_instr->block->function;
  for (uint32_t i = 1; i < kind->operand_count; i++) {
    Operand use = operand_use(instr_reg(kind, i));
    if (any_operand(operand, return_instr,
                    operand_is_reg(operand) &&
                        target_regs_overlap(function->target, operand->reg, use.reg)))
      continue;
    insert_instr(return_instr->block, return_instr, OP_COPY, use.reg, &result, 1);
    use.state = REG_IMPLICIT;
    instr_add_operand(function, return_instr, use);
    return true;
  }
  return false;
}

// A conversion may become a libcall, so it goes before the copies of earlier results.
static bool pass_out(const Abi *abi, Instr *return_instr, Reg result) {
  Block *block = return_instr->block;
  Function *function = block->function;
  Type type = function_type(function, result);
  if (usual_kind(abi, type))
    return copy_out_to(usual_kind(abi, type), return_instr, result);
  Instr *position = return_instr;
  while (position->previous && instr_is_result(position->previous))
    position = position->previous;
  Passing passing = passing_of(abi, function, type);
  Operand operands[MOST_PARTS + 1];
  for (uint32_t i = 0; i < passing.count; i++)
    operands[i] = operand_def(function_new_vreg(function, passing.type));
  if (passing.out == G_STORE) {
    Reg uses[] = {result, operands[0].reg};
    describe_access(insert_instr(block, position, G_STORE, REG_NONE, uses, 2), type);
    return true;
  }
  operands[passing.count] = operand_use(result);
  block_insert(block, position, instr_new(function, passing.out, operands, passing.count + 1));
  for (uint32_t i = 0; i < passing.count; i++)
    if (!pass_out(abi, return_instr, operands[i].reg))
      return false;
  return true;
}

static bool conform_return(const Abi *abi, Instr *old) {
  const Instr *example = abi->registers->last;
  Instr *new =
      instr_new(old->block->function, example->opcode, example->operands, example->operand_count);
  block_insert(old->block, NULL, new);
  instr_erase(old);
  return !any_operand(operand, old, operand_is_vreg(operand) && !pass_out(abi, new, operand->reg));
}

static bool is_in_other_bank(const Abi *abi, const Instr *argument) {
  each_kind (kind, abi)
    if (kind_holds(kind, instr_type(argument, 0)) && !is_general(abi, kind) &&
        any_operand(operand, kind, operand->reg == instr_reg(argument, 1)))
      return true;
  return false;
}

bool abi_conform(const Abi *abi, Function *function) {
  Regs in_other_bank = {0};
  for (Instr *instr = function->first->first; instr && instr_is_argument(instr);
       instr = instr->next)
    if (is_in_other_bank(abi, instr))
      vec_push(&function->arena, &in_other_bank, instr_reg(instr, 0));
  interface_open(function);
  function->first->live_ins.count = 0;
  each_block (block, function)
    if (block_return(block) && !conform_return(abi, block->last))
      return false;
  Instr *body = function->first->first;
  vec_each (argument, &in_other_bank)
    abi_pass_in_other_bank(abi, function, *argument);
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    const VReg *vreg = &function->vregs.items[i];
    if (vreg->type.scalable ||
        (vreg->uses && !vreg->defs && !(body && pass_in(abi, body, reg_virtual(i)))))
      return false;
  }
  return true;
}

// ---- Calls ----

Reg abi_insert_call(const Abi *abi, Block *block, Instr *position, Reg argument) {
  Function *function = block->function;
  const Function *example = abi->call->function;
  Reg *regs = arena_array(&function->arena, Reg, example->vregs.count);
  Reg result = function_new_vreg(function, type_scalar(abi->word_bits));
  for (uint32_t i = 0; i < example->vregs.count; i++) {
    const VReg *vreg = &example->vregs.items[i];
    regs[i] = !vreg->defs   ? argument
              : !vreg->uses ? result
                            : function_new_vreg(function, vreg->type);
  }
  each_instr (instr, abi->call) {
    Instr *copy = instr_new(function, instr->opcode, instr->operands, instr->operand_count);
    copy->flags = instr->flags;
    each_operand (operand, copy) {
      if (operand_is_vreg(operand))
        operand->reg = regs[reg_virtual_index(operand->reg)];
      else if (operand->kind == OPERAND_EXTERNAL_SYMBOL)
        operand->kind = OPERAND_GLOBAL;
    }
    block_insert(block, position, copy);
  }
  return result;
}
