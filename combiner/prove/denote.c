// The meaning of what a rule matched, and of what it would build.
//
// The matched lines above the root stay in the function, so the new code has them too. They are
// evaluated again for it, with choices of its own.
#include "combiner/prove/path.h"

enum { MASK_LANE_BITS = 32 };

typedef VEC(Value) Values;

// An instruction or a step, with its operands evaluated.
typedef struct Application {
  Opcode opcode;
  Term flags;
  Values results, operands;
  Type types[OPCODE_MAX_TYPES];
} Application;

static bool is_truth(Opcode opcode, uint32_t type_index) {
  return type_index != SLOT_UNTYPED &&
         opcode_info(opcode)->types[type_index].relations & RELATION_BOOLEAN;
}

static uint32_t type_index_at(const Application *application, uint32_t operand) {
  uint32_t count = application->results.count + application->operands.count;
  return opcode_slot(application->opcode, operand, count)->type_index;
}

static Value *value_at(const Application *application, uint32_t operand) {
  return operand < application->results.count
             ? &application->results.items[operand]
             : &application->operands.items[operand - application->results.count];
}

// A target gives a wide condition no meaning unless it is zero or its value for true.
static void assume_truth_value(Path *path, Value value) {
  Domain *d = &path->domain;
  int64_t truth = path_true_is_all_ones(path, value.type) ? -1 : 1;
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Lane lane = value.lanes[i];
    Term is_true = term_eq(d, lane.bits, term_like(d, lane.bits, truth));
    path_assume(path, term_or(d, lane.poison, term_or(d, term_is_zero(d, lane.bits), is_true)));
  }
}

// Notes the types, and settles what the meaning needs to know of the target.
static void prepare(Path *path, Application *application, Operation *operation) {
  Opcode opcode = application->opcode;
  for (uint32_t i = 0; i < operation->result_count + operation->operand_count; i++) {
    uint32_t index = type_index_at(application, i);
    Value *value = value_at(application, i);
    if (index != SLOT_UNTYPED)
      application->types[index] = value->type;
    if (is_truth(opcode, index) && value->type.bits > 1 && i < operation->result_count)
      operation->true_is_all_ones = path_true_is_all_ones(path, value->type);
  }
  operation->big_endian = opcode == G_BITCAST && path_is_big_endian(path);
  if (opcode == G_EXTRACT || opcode == G_INSERT || opcode == G_EXTRACT_SUBVECTOR ||
      opcode == G_INSERT_SUBVECTOR || opcode == G_INTRINSIC_FPTRUNC_ROUND) {
    Term *last = &vec_last(&application->operands).lanes->bits;
    *last = term_from_int(evaluation_settle(&path->evaluation, *last));
  }
}

// The machine's vector length is an input like any other, so G_VSCALE is a product.
static void spell_out_vscale(Path *path, Application *application) {
  Domain *d = &path->domain;
  Type type = application->results.items->type;
  if (!path->vscale.width)
    path->vscale = term_variable(d, VSCALE_BITS);
  application->opcode = G_MUL;
  vec_push(d->arena, &application->operands,
           value_splat(d, type, term_zext(d, path->vscale, type.bits)));
}

static Term has_valid_content(Path *path, const Application *application) {
  Domain *d = &path->domain;
  Range range = opcode_content_range(application->opcode, application->types);
  Term is_valid = term_bool(true);
  uint32_t count = application->results.count + application->operands.count;
  for (uint32_t i = application->results.count; i < count; i++) {
    SlotKind slot = opcode_slot(application->opcode, i, count)->kind;
    Value content = *value_at(application, i);
    if (slot == SLOT_REGISTER || slot == SLOT_INTEGER || slot == SLOT_FLOAT)
      continue;
    for (uint32_t lane = 0; lane < value_lane_count(content); lane++)
      is_valid = term_and(d, is_valid, range_holds(d, range, content.lanes[lane].bits));
  }
  return is_valid;
}

// If the instruction is ill-formed for sure, its results are zero.
static bool apply(Path *path, Application *application, Side *side, Term *ill_formed) {
  Domain *d = &path->domain;
  if (application->opcode == G_VSCALE)
    spell_out_vscale(path, application);
  Operation operation = {application->opcode,         application->flags,
                         application->operands.items, application->results.items,
                         application->operands.count, .result_count = application->results.count};
  prepare(path, application, &operation);
  Term is_valid =
      term_bool(pattern_suits_target(path->pattern, operation.opcode, application->types));
  is_valid = term_and(d, is_valid, has_valid_content(path, application));
  if (ill_formed)
    *ill_formed = term_or(d, *ill_formed, term_not(d, is_valid));
  if (term_is_false(is_valid)) {
    vec_each (result, &application->results)
      *result = value_splat(d, result->type, term_u64(d, result->type.bits, 0));
    return true;
  }
  if (meaning_apply(d, &operation, &side->undefined))
    return true;
  path->obstacle =
      str_format(d->arena, "%s on %s has no meaning here", opcode_name(operation.opcode),
                 type_text(d->arena, operation.results->type))
          .data;
  return false;
}

static Value content_value(Domain *d, SlotKind slot, Term term) {
  if (slot == SLOT_IMMEDIATE)
    term = term_sext(d, term, INT_WORD_BITS);
  if (slot == SLOT_INTEGER_PREDICATE || slot == SLOT_FLOAT_PREDICATE)
    term = term_zext(d, term, PREDICATE_BITS + 1);
  return value_immediate(d, term);
}

static Value new_mask(Domain *d, uint32_t count) {
  return value_new(d, type_vector(count, type_scalar(MASK_LANE_BITS)));
}

static Lane mask_lane(Domain *d, Term number) {
  return lane_of(term_sext(d, number, MASK_LANE_BITS));
}

// Each use of an undef may see another value.
static Value use(Path *path, Value value, bool *is_used) {
  bool is_again = *is_used;
  *is_used = true;
  return is_again ? value_reuse(&path->domain, value) : value;
}

// ---- Matched instructions ----

static bool denote_instr(Path *path, Side *side, const Built *built);

static Value value_of(Path *path, Side *side, Reg reg) {
  Value *value = &side->values[reg_virtual_index(reg)];
  vec_each (built, &path->instance.built)
    if (!value->lanes && built->instr == function_def(path->sweep.function, reg))
      denote_instr(path, side, built);
  return *value;
}

static Value use_register(Path *path, Side *side, Reg reg) {
  return use(path, value_of(path, side, reg), &side->is_used[reg_virtual_index(reg)]);
}

static Value content_of(Domain *d, const Built *built, SlotKind slot) {
  if (slot != SLOT_SHUFFLE_MASK)
    return content_value(d, slot, built->contents.items[0]);
  Value mask = new_mask(d, built->contents.count);
  for (uint32_t i = 0; i < built->contents.count; i++)
    mask.lanes[i] = mask_lane(d, built->contents.items[i]);
  return mask;
}

static bool denote_instr(Path *path, Side *side, const Built *built) {
  Domain *d = &path->domain;
  const Instr *instr = built->instr;
  Application application = {instr->opcode, .flags = built->flags};
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Slot *slot = opcode_slot(instr->opcode, i, instr->operand_count);
    if (operand_is_def(&instr->operands[i])) {
      vec_push(d->arena, &application.results, value_new(d, instr_type(instr, i)));
      continue;
    }
    Value value = slot->kind == SLOT_REGISTER ? use_register(path, side, instr_reg(instr, i))
                                              : content_of(d, built, slot->kind);
    vec_push(d->arena, &application.operands, value);
    if (side == &path->before && is_truth(instr->opcode, slot->type_index) && value.type.bits > 1 &&
        !term_holds_undef(value.lanes->bits))
      assume_truth_value(path, value);
  }
  if (!apply(path, &application, side, NULL))
    return false;
  // As undef as before, but the solver's first guess at it, zero, now gives the constant.
  Lane *lane = application.results.items->lanes;
  if (built->instead_of.width)
    lane->bits = term_xor(d, lane->bits, built->instead_of);
  for (uint32_t i = 0; i < application.results.count; i++)
    side->values[reg_virtual_index(instr_reg(instr, i))] = application.results.items[i];
  return true;
}

static Side new_side(const Path *path) {
  uint32_t count = path->sweep.function->vregs.count;
  return (Side){arena_array(path->domain.arena, Value, count),
                arena_array(path->domain.arena, bool, count), term_bool(false)};
}

// Whether it decides which operands some arithmetic on floats gets. The solver is far quicker with
// each case apart.
static bool steers_floats(const Path *path, Reg input) {
  bool selects = false, computes = false;
  vec_each (built, &path->instance.built) {
    const Instr *instr = built->instr;
    selects |= instr->opcode == G_SELECT && instr_reg(instr, 1) == input;
    computes |= opcode_computes_floats(instr->opcode);
  }
  return selects && computes;
}

static Value new_input(Path *path, Reg input) {
  Domain *d = &path->domain;
  Value value = value_new(d, function_type(path->sweep.function, input));
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    value.lanes[i] = (Lane){term_variable(d, value.type.bits), term_variable(d, 1)};
    if (!steers_floats(path, input))
      continue;
    int64_t truth = value.type.bits > 1 && path_true_is_all_ones(path, value.type) ? -1 : 1;
    value.lanes[i].bits = term_i64(d, value.type.bits, path_fork(path, 2) ? truth : 0);
  }
  return value;
}

// Each version has choices of its own.
static void make_input_undef(Path *path, Reg input) {
  Domain *d = &path->domain;
  path->undef_input = input;
  for (Side *side = &path->before; side; side = side == &path->before ? &path->after : NULL) {
    Value value = value_new(d, function_type(path->sweep.function, input));
    d->is_before = side == &path->before;
    for (uint32_t i = 0; i < value_lane_count(value); i++)
      value.lanes[i] = lane_of(term_undef(d, value.type.bits));
    side->values[reg_virtual_index(input)] = value;
  }
}

bool path_denote_pattern(Path *path) {
  Domain *d = &path->domain;
  d->fence = term_variable(d, INT_WORD_BITS);
  path->before = new_side(path);
  path->after = new_side(path);
  vec_each (input, &path->inputs) {
    Value value = new_input(path, *input);
    path->before.values[reg_virtual_index(*input)] = value;
    path->after.values[reg_virtual_index(*input)] = value;
  }
  uint32_t undef = path->options.undef_inputs ? path_fork(path, path->inputs.count + 1) : 0;
  if (undef)
    make_input_undef(path, path->inputs.items[undef - 1]);
  path_assume(path, path->instance.is_well_formed);
  d->is_before = true;
  vec_each (built, &path->instance.built)
    if (!denote_instr(path, &path->before, built))
      return false;
  d->is_before = false;
  vec_each (pin, &path->instance.pins) {
    Lane lane = path_value(path, pin->reg).lanes[pin->lane];
    path_assume(path, term_and_not(d, term_eq(d, lane.bits, pin->bits), lane.poison));
  }
  return true;
}

// ---- The plan ----

static Value use_planned(Path *path, Side *planned, Register value) {
  return value.planned ? use(path, planned->values[value.planned], &planned->is_used[value.planned])
                       : use_register(path, &path->after, value.reg);
}

static Value planned_operand(Path *path, Side *planned, const PlannedOperand *operand) {
  Domain *d = &path->domain;
  const Datum *datum = &operand->datum;
  if (operand->slot == SLOT_REGISTER)
    return use_planned(path, planned, datum->value);
  if (operand->slot != SLOT_SHUFFLE_MASK)
    return content_value(d, operand->slot, datum->term);
  Value mask = new_mask(d, datum->list.count);
  for (uint32_t i = 0; i < datum->list.count; i++)
    mask.lanes[i] = mask_lane(d, datum->list.items[i].term);
  return mask;
}

static bool denote_step(Path *path, Side *planned, const Step *step, Term *ill_formed) {
  Domain *d = &path->domain;
  Application application = {step->opcode, .flags = step->flags};
  vec_each (def, &step->defs)
    vec_push(d->arena, &application.results, value_new(d, def->type));
  vec_each (operand, &step->operands)
    vec_push(d->arena, &application.operands, planned_operand(path, planned, operand));
  if (!apply(path, &application, &path->after, ill_formed))
    return false;
  for (uint32_t i = 0; i < step->defs.count; i++)
    planned->values[step->defs.items[i].planned] = application.results.items[i];
  return true;
}

static void claim_register(Path *path, Claim *claim, Reg reg, Value after) {
  vec_push(path->domain.arena, &path->claimed, reg);
  claim_value(&path->domain, claim, path_value(path, reg), after);
}

static void claim_result(Path *path, Claim *claim, Side *planned, Reg old, Register new) {
  if (function_def(path->sweep.function, old) == instance_root(&path->instance))
    claim_register(path, claim, old, use_planned(path, planned, new));
}

// Others may read a frozen value, and must go on seeing the one that the result came from.
static void claim_shared_values(Path *path, Claim *claim) {
  vec_each (built, &path->instance.built) {
    if (built->instr->opcode != G_FREEZE || built->line->one_use ||
        built->instr == instance_root(&path->instance))
      continue;
    Reg reg = instr_reg(built->instr, 0);
    claim_register(path, claim, reg, value_of(path, &path->after, reg));
  }
}

bool path_denote_plan(Path *path, Claim *claim, Term *ill_formed) {
  const Plan *plan = &path->plan;
  Side planned = {.values = arena_array(path->domain.arena, Value, plan->planned_count + 1),
                  .is_used = arena_array(path->domain.arena, bool, plan->planned_count + 1)};
  *claim = claim_new();
  *ill_formed = term_bool(false);
  vec_each (step, &plan->steps)
    if (!denote_step(path, &planned, step, ill_formed))
      return false;
  vec_each (step, &plan->steps)
    vec_each (def, &step->defs)
      if (def->reg)
        claim_result(path, claim, &planned, def->reg, *def);
  vec_each (replacement, &plan->replacements)
    claim_result(path, claim, &planned, replacement->old.reg, replacement->new);
  claim_shared_values(path, claim);
  claim->assumed = path->assumed;
  claim->before_undefined = path->before.undefined;
  claim->after_undefined = path->after.undefined;
  return true;
}
