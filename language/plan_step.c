// Plans one instruction: its operands, the types that the rule leaves out, and its flags.
#include "language/planner.h"
#include "mir/opcode_types.h"

typedef struct Pending {
  const Expr *expr;
  Datum datum;
  Type type; // of a register or of a constant that will be put in one, if it is known
  RegBank bank;
} Pending;

typedef VEC(Pending) Pendings;

static bool fault_of_type(Planner *planner, const Pending *operand) {
  return planner_fault(planner, "nothing gives the type of '%.*s': write it, as in %.*s:_(T)",
                       STR_ARG(operand->expr->text), STR_ARG(operand->expr->text));
}

static Type type_given(Planner *planner, const ResultOperand *operand) {
  return operand->type ? evaluate(planner->evaluation, operand->type).type : NO_TYPE;
}

// A proof has no banks.
static RegBank bank_given(Planner *planner, const ResultOperand *operand) {
  return operand->bank && !planner->evaluation->speculation
             ? (RegBank)evaluate(planner->evaluation, operand->bank).term.word
             : REG_BANK_NONE;
}

typedef VEC(Datum *) Places;

// Evaluates the operands, with the repeated ones unfolded. For defs it finds their places instead.
static void unfold(Planner *planner, uint32_t line_count, Pendings *operands, Places *defs) {
  Evaluation *evaluation = planner->evaluation;
  const Action *action = planner->action;
  uint32_t outer_index = evaluation->outer_index = evaluation->index;
  for (uint32_t i = 0; i < action->operands.count; i++) {
    const ResultOperand *operand = &action->operands.items[i];
    uint32_t count = planner_repetitions(planner, operand->count);
    for (uint32_t j = 0; j < count; j++) {
      evaluation->index = operand->count ? j : outer_index;
      Pending pending = {.expr = operand->expr,
                         .type = type_given(planner, operand),
                         .bank = bank_given(planner, operand)};
      if (i < action->def_count) {
        vec_push(planner->arena, defs,
                 planner_place_of(planner, operand->expr, operand->count ? count : line_count));
        pending.datum = *vec_last(defs);
      } else {
        pending.datum = evaluate(evaluation, operand->expr);
      }
      if (operand->expr->kind == KIND_VALUE && type_is_valid(pending.datum.value.type))
        pending.type = pending.datum.value.type;
      vec_push(planner->arena, operands, pending);
    }
    evaluation->index = outer_index;
  }
}

// The type that a type index has when no operand tells, from those that are known.
static Type usual_type(const PlanStep *step, uint32_t index, const Type *types,
                       uint32_t operand_count) {
  const TypeRule *rules = opcode_info(step->opcode)->types;
  Type other = types[index == 0 ? 1 : 0];
  uint32_t relations = rules[MAX(index, 1U)].relations;
  if (!type_is_valid(other))
    return NO_TYPE;
  if (rules[index].relations & RELATION_BOOLEAN)
    return type_with_bits(other, 1);
  if (step->opcode == G_BUILD_VECTOR && index == 0)
    return type_vector(operand_count - 1, other);
  if (relations & (RELATION_SAME_ELEMENT | RELATION_USUALLY_ELEMENT))
    return rules[index].shapes == SHAPE_SCALAR ? type_element(other) : NO_TYPE;
  bool is_amount =
      index > 0 && rules[index].elements == ELEMENT_INTEGER && !(relations & ~RELATION_SAME_LANES);
  return is_amount ? type_with_bits(other, other.bits) : NO_TYPE;
}

static bool has_type_rules(const PlanStep *step) {
  return !opcode_is_target(step->opcode) && step->opcode != G_INTRINSIC;
}

static uint32_t type_index_of(const PlanStep *step, const Slot *slot) {
  return step->opcode == OP_COPY ? 0 : slot->type_index;
}

static bool infer_types(Planner *planner, const PlanStep *step, Pendings *operands, Type *types) {
  for (uint32_t i = 0; i < operands->count; i++) {
    const Slot *slot = rule_opcode_slot(planner->info, i, operands->count);
    Type type = operands->items[i].type;
    if (slot->kind != SLOT_REGISTER && slot->kind != SLOT_INTEGER)
      continue;
    Type *known = &types[slot->kind == SLOT_INTEGER ? 0 : type_index_of(step, slot)];
    // A target's type indices are only hints: LLVM does not hold its own code to them.
    if (!type_is_valid(*known))
      *known = type;
    else if (type_is_valid(type) && !type_equal(*known, type) && slot->kind == SLOT_REGISTER &&
             has_type_rules(step))
      return planner_fault(planner, "%s needs one type where it is given %s and %s",
                           planner->info->name, type_text(planner->arena, *known),
                           type_text(planner->arena, type));
  }
  for (uint32_t i = 0; i < operands->count; i++) {
    const Slot *slot = rule_opcode_slot(planner->info, i, operands->count);
    if (slot->kind != SLOT_REGISTER || type_is_valid(operands->items[i].type))
      continue;
    uint32_t index = type_index_of(step, slot);
    if (!type_is_valid(types[index]) && has_type_rules(step))
      types[index] = usual_type(step, index, types, operands->count);
    if (!type_is_valid(operands->items[i].type = types[index]))
      return fault_of_type(planner, &operands->items[i]);
  }
  return true;
}

static bool check_types(Planner *planner, const PlanStep *step, const Type *types, uint32_t count) {
  const OpcodeInfo *info = planner->info;
  if (step->opcode == G_CONSTANT || step->opcode == G_FCONSTANT || step->opcode == OP_COPY ||
      !has_type_rules(step))
    return true;
  bool has_parts = info->variadic != VARIADIC_NONE;
  if (opcode_accepts_types(step->opcode, types, TYPES_VALID, NULL) &&
      (!has_parts || opcode_part_count(step->opcode, types) == count - 1) &&
      (step->opcode != G_SHUFFLE_VECTOR ||
       type_lane_count(types[0]) + info->slot_count - 1 == count))
    return true;
  Buf list = {0};
  for (uint32_t i = 0; i < info->type_count; i++)
    buf_format(&list, "%s%s", i ? ", " : "", type_text(planner->arena, types[i]));
  return planner_fault(planner, "this would be a %s of %u operands on %s, which is ill-formed",
                       info->name, count, buf_finish(&list, planner->arena).data);
}

static bool convert_constant(Planner *planner, const Pending *pending, Type type, Datum *datum) {
  Evaluation *evaluation = planner->evaluation;
  if (pending->expr->kind != KIND_FLOAT) {
    *datum = (Datum){.term = datum_as_bits(evaluation, pending->expr->kind, *datum, type.bits)};
    return true;
  }
  bool keeps_format =
      datum_format(*datum) != FLOAT_NONE && float_width(datum_format(*datum)) == type.bits;
  FloatFormat format = keeps_format ? datum_format(*datum) : type_float_format(type);
  if (!datum_as_float(evaluation, *datum, format, &datum->term)) {
    evaluation_fail(evaluation, pending->expr);
    return false;
  }
  *datum = datum_float(format, datum->term);
  return true;
}

static Register add_def(Planner *planner, PlanStep *step, Reg reg, Type type) {
  Register def = {reg, ++planner->plan->planned_count, .type = type};
  vec_push(planner->arena, &step->defs, def);
  return def;
}

// Gives a constant that stands where a register is needed a step of its own.
static bool put_in_register(Planner *planner, const Pending *pending, Datum *datum) {
  bool is_float = pending->expr->kind == KIND_FLOAT;
  if (!convert_constant(planner, pending, pending->type, datum))
    return false;
  PlanStep step = {planner->action, is_float ? G_FCONSTANT : G_CONSTANT, .flags = flags_term(0),
                   .bank = pending->bank};
  vec_push(planner->arena, &step.operands,
           (PlannedOperand){is_float ? SLOT_FLOAT : SLOT_INTEGER, *datum});
  *datum = (Datum){.value = add_def(planner, &step, REG_NONE, pending->type)};
  vec_push(planner->arena, &planner->plan->steps, step);
  return true;
}

static Datum gather_mask(Planner *planner, const Pending *lanes, uint32_t count) {
  Datum mask = {.list = {arena_array(planner->arena, Datum, count), count}};
  for (uint32_t i = 0; i < count; i++)
    mask.list.items[i] = lanes[i].datum;
  return mask;
}

static bool add_uses(Planner *planner, PlanStep *step, const Pendings *operands,
                     uint32_t def_count) {
  for (uint32_t i = def_count; i < operands->count; i++) {
    const Pending *pending = &operands->items[i];
    const Slot *slot = rule_opcode_slot(planner->info, i, operands->count);
    Kind kind = pending->expr->kind;
    Datum datum = pending->datum;
    bool is_valid = true;
    if (!kind_fills_slot(kind, slot->kind))
      return planner_fault(planner, "'%.*s' cannot be the %s of %s", STR_ARG(pending->expr->text),
                           slot->name, planner->info->name);
    SlotKind place = slot->kind != SLOT_REGISTER_OR_IMMEDIATE               ? slot->kind
                     : kind == KIND_NUMBER && !type_is_valid(pending->type) ? SLOT_IMMEDIATE
                                                                            : SLOT_REGISTER;
    if (place == SLOT_REGISTER && !type_is_valid(pending->type))
      return fault_of_type(planner, pending);
    if (kind == KIND_VALUE && planner_is_root_result(planner, datum.value))
      return planner_fault(planner, "an operand is the result that the rule replaces");
    if (place == SLOT_REGISTER && kind != KIND_VALUE) {
      is_valid = put_in_register(planner, pending, &datum);
    } else if (place == SLOT_INTEGER || place == SLOT_FLOAT) {
      is_valid = convert_constant(planner, pending, operands->items[0].type, &datum);
    } else if (place == SLOT_IMMEDIATE) {
      datum.term = datum_as_bits(planner->evaluation, kind, datum, INT_WORD_BITS);
    } else if (place == SLOT_SHUFFLE_MASK) {
      datum = gather_mask(planner, pending, operands->count - i);
      i = operands->count;
    }
    if (!is_valid)
      return false;
    vec_push(planner->arena, &step->operands, (PlannedOperand){place, datum});
  }
  return true;
}

static Term plan_flags(Planner *planner, const PlanStep *step, uint8_t line) {
  Evaluation *evaluation = planner->evaluation;
  const Bindings *bindings = evaluation->bindings;
  Term flags = flags_term(0);
  if (planner->action->flags)
    flags = datum_as_bits(evaluation, KIND_BITS, evaluate(evaluation, planner->action->flags),
                          FLAG_BIT_COUNT);
  else if (step->edited)
    flags = bindings->flags[line];
  else if (planner->plan->arm->style == STYLE_PATTERN)
    flags = bindings->flags[bindings->form->lines.count - 1];
  Flags possible = planner->info->flags | FLAGS_NEUTRAL;
  return term_and(evaluation->domain, flags, flags_term(possible));
}

// The matched line whose instruction is to be changed into this one, or NO_VARIABLE.
static uint8_t edited_line(const Planner *planner, const PlanStep *step, uint32_t def_count) {
  const Bindings *bindings = planner->evaluation->bindings;
  const Expr *name = planner->action->operands.items[0].expr;
  uint8_t line = def_count ? bindings->form->variables.items[name->variable].line
                           : bindings->form->access_line;
  if (!def_count && vec_any(earlier, &planner->plan->steps, earlier->edited))
    return NO_VARIABLE;
  if (planner->plan->arm->style != STYLE_IN_PLACE || line == NO_VARIABLE ||
      step->opcode == G_CONSTANT || step->opcode == G_FCONSTANT ||
      instr_def_count(bindings->instrs[line]) != def_count)
    return NO_VARIABLE;
  return line;
}

static bool plan_access(Planner *planner) {
  Evaluation *evaluation = planner->evaluation;
  const Bindings *bindings = evaluation->bindings;
  const Expr *type = planner->action->memory;
  Plan *plan = planner->plan;
  plan->access = bindings->instrs[bindings->form->access_line];
  vec_last(&plan->steps).access.type =
      type ? evaluate(evaluation, type).type : plan->access->memory[0]->type;
  const char *reason = evaluation->failed ? NULL : plan_place_access(evaluation, plan);
  return !reason || planner_fault(planner, "%s", reason);
}

bool plan_build(Planner *planner, uint32_t line_count) {
  Evaluation *evaluation = planner->evaluation;
  PlanStep step = {planner->action, evaluate(evaluation, planner->action->opcode).opcode,
                   .edited = NULL};
  Pendings operands = {0};
  Places defs = {0};
  unfold(planner, line_count, &operands, &defs);
  if (evaluation->failed)
    return false;
  if (planner->action->resize && operands.count == 2)
    step.opcode = resized_opcode(step.opcode, operands.items[0].type, operands.items[1].type);
  const Target *target = evaluation->bindings->form->rule->target;
  const OpcodeInfo *info = planner->info = rule_opcode_info(target, step.opcode);
  uint32_t slot_count = operands.count;
  if (step.opcode == G_SHUFFLE_VECTOR)
    slot_count = MIN(slot_count, info->slot_count);
  // The parser has checked only those loads and stores whose opcode it could see.
  if (!info || !opcode_takes_operands(info, defs.count, slot_count) ||
      (opcode_is_access(step.opcode) &&
       !opcode_may_be(evaluation->bindings->form, planner->action->opcode, step.opcode)))
    return planner_fault(planner, "a rule cannot build %s with %u result(s) and %u operand(s)",
                         target_opcode_info(target, step.opcode)->name, defs.count,
                         operands.count - defs.count);
  Type types[OPCODE_MAX_TYPES] = {0};
  if (!infer_types(planner, &step, &operands, types) ||
      !check_types(planner, &step, types, operands.count) ||
      !add_uses(planner, &step, &operands, defs.count))
    return false;
  uint8_t line = edited_line(planner, &step, defs.count);
  step.edited = line == NO_VARIABLE ? NULL : evaluation->bindings->instrs[line];
  step.flags = plan_flags(planner, &step, line);
  step.bank = operands.items[0].bank;
  for (uint32_t i = 0; i < defs.count; i++) {
    Register *def = &defs.items[i]->value;
    if (def->planned)
      return planner_fault(planner, "a register is defined twice");
    *def = add_def(planner, &step, def->reg, operands.items[i].type);
  }
  vec_push(planner->arena, &planner->plan->steps, step);
  return !opcode_is_access(step.opcode) || plan_access(planner);
}
