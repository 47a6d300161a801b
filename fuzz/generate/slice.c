// Copies a piece of one function into another.
#include "fuzz/generate/draft.h"

enum { DEEPEST = 6, LONGEST = 24 };

typedef struct Slicer {
  Draft *draft;
  const Function *source;
  Map copies; // from a register of the source to one of the draft
  uint32_t count;
  bool grows;
  bool (*follows)(const Instr *def);
} Slicer;

static bool is_plain_load(const Instr *instr) {
  return instr_is_load(instr) && instr->memory_count == 1 && type_is_valid(instr->memory[0]->type);
}

bool instr_suits_slice(const Instr *instr) {
  if (opcode_is_target(instr->opcode) ||
      !(opcode_suits_rules(opcode_info(instr->opcode)) || is_plain_load(instr)))
    return false;
  each_operand (operand, instr)
    if (operand_is_reg(operand) &&
        !type_is_valid(function_type(instr->block->function, operand->reg)))
      return false;
  return true;
}

static Reg *copy_of(Slicer *slicer, Reg reg) {
  return (Reg *)&map_slot_number(slicer->draft->scratch, &slicer->copies, reg)->number;
}

static void copy_instr(Slicer *slicer, const Instr *instr, uint32_t depth);

static Reg copy_value(Slicer *slicer, const Instr *user, uint32_t index, uint32_t depth) {
  Reg reg = instr_reg(user, index);
  if (*copy_of(slicer, reg))
    return *copy_of(slicer, reg);
  const Instr *def = function_def(slicer->source, reg);
  Type type = function_type(slicer->source, reg);
  Draft *draft = slicer->draft;
  if (def && slicer->follows && slicer->follows(def) && depth < DEEPEST &&
      slicer->count < LONGEST) {
    copy_instr(slicer, def, depth + 1);
    return *copy_of(slicer, reg);
  }
  Reg copy = slicer->grows && draft_one_in(draft, 4)
                 ? grow_value(draft, type, operand_wants_float(user, index), 1)
                 : function_new_vreg(draft->function, type);
  return *copy_of(slicer, reg) = copy;
}

static void copy_instr(Slicer *slicer, const Instr *instr, uint32_t depth) {
  Draft *draft = slicer->draft;
  Function *function = draft->function;
  Instr *copy = instr_new(function, instr->opcode, instr->operands, instr->operand_count);
  copy->flags = instr->flags;
  slicer->count++;
  for (uint32_t i = 0; i < copy->operand_count; i++) {
    Operand *operand = &copy->operands[i];
    if (operand_is_def(operand)) {
      Reg def = function_new_vreg(function, function_type(slicer->source, operand->reg));
      *copy_of(slicer, operand->reg) = def;
      *operand = operand_def(def);
    } else if (operand_is_reg(operand)) {
      *operand = operand_use(copy_value(slicer, instr, i, depth));
    } else if (operand->kind == OPERAND_SHUFFLE_MASK) {
      operand->mask.lanes = arena_copy(&function->arena, operand->mask.lanes,
                                       operand->mask.count * sizeof *operand->mask.lanes);
    } else if (operand->kind == OPERAND_INT || operand->kind == OPERAND_FLOAT) {
      operand->value = int_copy(&function->arena, operand->value);
      operand->literal = NULL;
      draft_remember(draft, operand->value);
    }
  }
  block_insert(draft->block, draft->position, copy);
  if (is_plain_load(instr))
    describe_access(copy, instr->memory[0]->type);
}

bool draft_slice(Draft *draft, const Instr *root, bool grows) {
  if (!instr_suits_slice(root))
    return false;
  Slicer slicer = {draft, root->block->function, .grows = grows, instr_suits_slice};
  copy_instr(&slicer, root, 0);
  return true;
}

static bool is_constant(const Instr *def) {
  return def->opcode == G_CONSTANT || def->opcode == G_FCONSTANT || def->opcode == G_IMPLICIT_DEF ||
         (def->opcode == G_BUILD_VECTOR &&
          !any_operand(operand, def,
                       operand_is_use(operand) &&
                           !is_constant(function_def(def->block->function, operand->reg))));
}

void draft_alone(Draft *draft, const Instr *root, bool with_constants) {
  Slicer slicer = {draft, root->block->function, .follows = with_constants ? is_constant : NULL};
  copy_instr(&slicer, root, 0);
}
