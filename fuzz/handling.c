#include "fuzz/handling.h"

#include "semantics/smt/solver.h"

#include <limits.h>

enum { MOST_NAMED = 3 }; // opcodes of the input, and of the output

// ---- Types ----

static bool is_power_of_two(uint32_t number) { return !(number & (number - 1)); }

bool type_is_ordinary(Type type) {
  return is_power_of_two(type.bits) && (type.bits >= CHAR_BIT || type.bits == 1) &&
         type.bits <= 2 * INT_WORD_BITS && is_power_of_two(type.lanes) && !type.scalable;
}

// One bit is ordinary for a truth value, and not for arithmetic.
static bool has_odd_types(const Instr *instr) {
  const Function *function = instr->block->function;
  uint32_t opcode = instr->opcode;
  bool is_logic = (opcode >= G_AND && opcode <= G_XOR) || opcode == G_SELECT ||
                  opcode == G_FREEZE || opcode == G_BUILD_VECTOR || instr_is_phi(instr);
  bool only_has_bits = instr->operand_count > 2;
  each_operand (operand, instr) {
    Type type = operand_is_reg(operand) ? function_type(function, operand->reg) : NO_TYPE;
    if (type_is_valid(type) && !type_is_ordinary(type))
      return true;
    only_has_bits &= type.bits <= 1;
  }
  return opcode_is_generic(opcode) && only_has_bits && !is_logic;
}

bool function_has_odd_types(const Function *function) {
  return any_instr(instr, function, has_odd_types(instr));
}

static bool has_vectors(const Instr *instr) {
  return any_operand(operand, instr,
                     operand_is_reg(operand) &&
                         type_is_vector(function_type(instr->block->function, operand->reg)));
}

// ---- Ranks ----

bool fault_is_wrong_value(const Fault *fault) {
  return fault->kind == FAULT_WRONG_CODE &&
         !str_is(fault->signature, failure_name(FAILURE_POISON)) &&
         !str_is(fault->signature, failure_name(FAILURE_UNDEFINED));
}

// An undef that lanes are inserted into, or that a shuffle ignores, is in every program.
static bool is_undef_operand(const Instr *instr) {
  if (instr->opcode != G_IMPLICIT_DEF)
    return false;
  each_use (use, instr->block->function, instr_reg(instr, 0))
    if (!type_is_vector(instr_type(instr, 0)) ||
        (use->parent->opcode != G_SHUFFLE_VECTOR && use->parent->opcode != G_INSERT_VECTOR_ELT))
      return true;
  return false;
}

bool fault_needs_undef(const Function *function, const Fault *fault) {
  Str inputs = fault->kind == FAULT_WRONG_CODE ? str_after(fault->detail, "inputs:") : STR("");
  return str_contains(str_cut(&inputs, '\n'), "poison") ||
         any_instr(instr, function, is_undef_operand(instr));
}

uint32_t fault_rank(const Function *function, const Fault *fault) {
  uint32_t rank = fault_is_wrong_value(fault) ? 1 : fault->kind == FAULT_WRONG_CODE ? 3 : 2;
  bool is_rare = fault_needs_undef(function, fault) || function_has_odd_types(function);
  return rank + (is_rare ? LAST_RANK / 2 : 0);
}

// ---- The opcodes ----

bool instr_is_ordered_access(const Instr *instr) {
  return instr->memory_count == 1 && !memory_is_simple(instr->memory[0]);
}

// An access that had to stay volatile is the point, whatever it is used by.
static uint32_t weight_of(const Instr *instr) {
  if (instr_is_ordered_access(instr))
    return 5;
  switch (instr->opcode) {
  case G_BR:
  case G_CONSTANT:
  case G_FCONSTANT:
  case G_IMPLICIT_DEF: return 1;
  case G_TRUNC: return instr->flags ? 4 : 2;
  case G_ANYEXT:
  case G_MERGE_VALUES:
  case G_UNMERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_INTTOPTR:
  case G_PTRTOINT: return 2;
  case G_LOAD:
  case G_STORE:
  case G_PHI:
  case G_GLOBAL_VALUE:
  case G_FRAME_INDEX: return 3;
  default:
    return opcode_is_generic(instr->opcode) || (instr_has_property(instr, DESC_GENERIC) &&
                                                !instr_has_property(instr, DESC_CALL))
               ? 4
               : 0;
  }
}

Instrs telling_instrs(const Function *function, Arena *arena) {
  Instrs telling = {0};
  uint32_t most = 1;
  each_function_instr (instr, function) {
    if (weight_of(instr) > most) {
      most = weight_of(instr);
      telling.count = 0;
    }
    if (weight_of(instr) == most)
      vec_push(arena, &telling, instr);
  }
  return telling;
}

Instrs blamed_instrs(const Function *function, const Fault *fault, Arena *arena) {
  Instrs undefs = {0};
  each_function_instr (instr, function)
    if (fault_is_wrong_value(fault) && !function->legalized && is_undef_operand(instr))
      vec_push(arena, &undefs, instr);
  return undefs.count ? undefs : telling_instrs(function, arena);
}

// ---- The way ----

typedef VEC(Str) Words;

static void add_word(Arena *arena, Words *words, Str word) {
  if (words->count < MOST_NAMED && !vec_any(known, words, str_equal(*known, word)))
    vec_push(arena, words, word);
}

static bool has_opcode(const Function *function, uint32_t opcode) {
  return any_instr(instr, function, instr->opcode == opcode);
}

static uint32_t count_calls(const Function *function) {
  uint32_t count = 0;
  each_function_instr (instr, function)
    count += instr_has_property(instr, DESC_CALL);
  return count;
}

// How a type of the instruction differs in one with the same opcode; or NULL.
static const char *retyping(const Instr *old, const Instr *new) {
  const char *way = NULL;
  for (uint32_t i = 0; i < MIN(old->operand_count, new->operand_count); i++) {
    if (!operand_is_vreg(&old->operands[i]) || !operand_is_vreg(&new->operands[i]))
      continue;
    Type from = instr_type(old, i), to = instr_type(new, i);
    if (from.bits != to.bits)
      return from.bits < to.bits ? "widened" : "narrowed";
    if (from.lanes != to.lanes && !way)
      way = from.lanes < to.lanes ? "padded" : "split";
  }
  return way;
}

static const char *legalizing(const Instr *old, const Function *after) {
  each_function_instr (new, after)
    if (new->opcode == old->opcode && retyping(old, new))
      return retyping(old, new);
  return has_opcode(after, old->opcode)                           ? "kept"
         : count_calls(after) > count_calls(old->block->function) ? "libcall"
                                                                  : "lowered";
}

// Without the suffixes for widths and forms: SBB of SBB64rr.
static Str mnemonic(Str name) {
  size_t size = 1;
  while (size < name.size && (char_is_upper(name.data[size]) || name.data[size] == '_'))
    size++;
  return size > 1 ? str_take(name, size) : name;
}

static void add_way(Buf *name, const Instrs *telling, const Function *before, const Function *after,
                    Arena *arena) {
  if (!after->selected) {
    buf_format(name, "-%s", legalizing(vec_last(telling), after));
    return;
  }
  Words selected = {0};
  each_function_instr (instr, after)
    if (opcode_is_target(instr->opcode) && !has_opcode(before, instr->opcode))
      add_word(arena, &selected, mnemonic(target_opcode_name(after->target, instr->opcode)));
  buf_text(name, selected.count ? "-as" : "-as-COPY");
  vec_each (word, &selected)
    buf_format(name, "-%.*s", STR_ARG(*word));
}

// A wrong value that needs a vector, an odd type or undef is another bug than one that does not.
// Other faults are not told apart so finely.
Str handling_name(const Function *before, const Function *after, const Fault *fault, Arena *arena) {
  Instrs telling = blamed_instrs(before, fault, arena);
  if (!telling.count)
    return STR("COPY");
  if (fault_is_wrong_value(fault) && telling.items[0]->opcode == G_IMPLICIT_DEF)
    return STR("G_IMPLICIT_DEF-operand");
  Words opcodes = {0};
  vec_each (instr, &telling)
    add_word(arena, &opcodes, target_opcode_name(before->target, (*instr)->opcode));
  Buf name = {0};
  vec_each (word, &opcodes)
    buf_format(&name, "%s%.*s", name.size ? "-" : "", STR_ARG(*word));
  if (instr_is_ordered_access(telling.items[0]))
    buf_text(&name, telling.items[0]->memory[0]->ordering ? "-atomic" : "-volatile");
  if (after && fault->kind == FAULT_WRONG_CODE)
    add_way(&name, &telling, before, after, arena);
  if (fault_is_wrong_value(fault) && fault_needs_undef(before, fault)) {
    buf_text(&name, "-undef");
  } else if (fault_is_wrong_value(fault)) {
    buf_text(&name, vec_any(instr, &telling, has_vectors(*instr)) ? "-vector" : "");
    buf_text(&name, vec_any(instr, &telling, has_odd_types(*instr)) ? "-odd" : "");
  } else if (fault->kind == FAULT_WRONG_CODE) {
    buf_text(&name, str_is(fault->signature, failure_name(FAILURE_POISON)) ? "-poison" : "-ub");
  }
  return buf_finish(&name, arena);
}
