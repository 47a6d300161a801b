// Symbolically executes the instructions that a rule matched, and those that it would build.
//
// The matched lines above the root stay in the function, so the new code has them too. They are
// evaluated again for it, with fresh nondeterministic choices.
#include "prove/fast_math.h"
#include "prove/memory.h"
#include "prove/undef.h"
#include "semantics/term/graph.h"

enum { MASK_LANE_BITS = 32 };

typedef VEC(Value) Values;

// An instruction or a step, with its operands evaluated.
typedef struct Application {
  Opcode opcode;
  uint32_t immediates; // a bit for each operand that is no register
  Intrinsic intrinsic;
  Term flags;
  Values results, operands;
  Type types[OPCODE_MAX_TYPES];
  uint64_t inputs; // see Side
  Access access;   // the type and the offset of a load or store
} Application;

static bool is_truth(Opcode opcode, uint32_t type_index) {
  return type_index != SLOT_UNTYPED && !opcode_is_own(opcode) &&
         opcode_info(opcode)->types[type_index].relations & RELATION_BOOLEAN;
}

static uint32_t type_index_at(const Application *application, uint32_t operand) {
  uint32_t count = application->results.count + application->operands.count;
  return opcode_is_own(application->opcode)
             ? SLOT_UNTYPED
             : opcode_slot(application->opcode, operand, count)->type_index;
}

static Value *value_at(const Application *application, uint32_t operand) {
  return operand < application->results.count
             ? &application->results.items[operand]
             : &application->operands.items[operand - application->results.count];
}

// A target gives a wide condition no meaning unless it is zero or its value for true.
static Term is_truth_value(Path *path, Value value, uint32_t index) {
  Domain *d = &path->domain;
  Lane lane = value.lanes[index];
  int64_t truth = path_true_is_all_ones(path, value.type) ? -1 : 1;
  Term is_true = term_eq(d, lane.bits, term_like(d, lane.bits, truth));
  return term_or(d, lane.poison, term_or(d, term_is_zero(d, lane.bits), is_true));
}

// The old code could falsify an assumption about its own choices, making the proof vacuous.
static bool is_chosen(const Path *path, Reg reg, Value value) {
  bool is_input = !function_def(path->worklist.function, reg) && reg != path->undef_input;
  return !is_input && term_holds(value.lanes->bits) & HOLDS_BEFORE;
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

// The hardware's vector length is an input like any other, so G_VSCALE is a product.
static void spell_out_vscale(Path *path, Application *application) {
  Domain *d = &path->domain;
  Type type = application->results.items->type;
  if (!path->vscale.width)
    path->vscale = term_variable(d, VSCALE_BITS);
  path_assume(path, term_is_nonzero(d, path->vscale));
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

static Value use_register(Path *path, Side *side, Reg reg, uint64_t *inputs);

static void apply_access(Path *path, Application *application, Side *side) {
  Access access = application->access;
  access.opcode = application->opcode;
  access.flags = application->flags;
  access.address = vec_last(&application->operands);
  Reg memory = path->instance.memory;
  if (access.opcode == G_STORE) {
    Value bytes = side->stored.lanes ? side->stored : side->values[reg_virtual_index(memory)];
    side->stored = path_store(path, side, &access, bytes, *application->operands.items);
    return;
  }
  Value *result = application->results.items;
  *result = path_load(path, side, &access, use_register(path, side, memory, &application->inputs),
                      result->type);
}

// If the instruction is ill-formed for sure, its results are zero.
static bool apply(Path *path, Application *application, Side *side, Term *ill_formed) {
  Domain *d = &path->domain;
  if (opcode_is_access(application->opcode)) {
    apply_access(path, application, side);
    return true;
  }
  if (application->opcode == G_VSCALE)
    spell_out_vscale(path, application);
  // The flags that loosen rounding are judged apart: see fast_math.h.
  Term flags = term_and(d, application->flags, flags_term(~(Flags)MEANING_LOOSE_FLAGS));
  Operation operation = {application->opcode,         flags,
                         application->operands.items, application->results.items,
                         application->operands.count, .result_count = application->results.count};
  if (opcode_is_own(operation.opcode)) {
    if (side != &path->before) // it may pick a lane twice
      path_note_rereads(path, application->inputs);
    return path_apply_target_opcode(path, &operation, application->intrinsic,
                                    application->immediates, side);
  }
  prepare(path, application, &operation);
  // A shuffle may pick a lane twice, and all reads of what a freeze gives must agree.
  if (operation.opcode == (side == &path->before ? G_FREEZE : G_SHUFFLE_VECTOR))
    path_note_rereads(path, application->inputs);
  if (operation.opcode == G_FREEZE)
    application->inputs = 0;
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
  if (slot == SLOT_IMMEDIATE || slot == SLOT_REGISTER_OR_IMMEDIATE)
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
static Value use(Path *path, Side *side, uint32_t index, uint64_t *inputs) {
  bool is_again = side->is_used[index];
  side->is_used[index] = true;
  *inputs |= side->inputs[index];
  if (is_again && side != &path->before)
    path_note_rereads(path, side->inputs[index]);
  return is_again ? value_reuse(&path->domain, side->values[index]) : side->values[index];
}

// ---- Matched instructions ----

static bool denote_instr(Path *path, Side *side, const Built *built);

static Value value_of(Path *path, Side *side, Reg reg) {
  Value *value = &side->values[reg_virtual_index(reg)];
  vec_each (built, &path->instance.built)
    if (!value->lanes && built->instr == function_def(path->worklist.function, reg))
      denote_instr(path, side, built);
  return *value;
}

static Value use_register(Path *path, Side *side, Reg reg, uint64_t *inputs) {
  value_of(path, side, reg);
  return use(path, side, reg_virtual_index(reg), inputs);
}

Value path_read(Path *path, Reg reg) {
  return use_register(path, &path->before, reg, &(uint64_t){0});
}

static Value content_of(Domain *d, const Built *built, SlotKind slot) {
  if (slot != SLOT_SHUFFLE_MASK)
    return content_value(d, slot, built->contents.items[0]);
  Value mask = new_mask(d, built->contents.count);
  for (uint32_t i = 0; i < built->contents.count; i++)
    mask.lanes[i] = mask_lane(d, built->contents.items[i]);
  return mask;
}

static void make_undef_poison(Domain *d, const Built *built, Value result) {
  for (uint32_t i = 0; built->line && i < value_lane_count(result); i++) {
    Term *poison = &result.lanes[i].poison;
    if (built->instr->opcode == G_IMPLICIT_DEF)
      *poison = term_bool(true);
    else if (built->instr->opcode == G_SHUFFLE_VECTOR)
      *poison = term_or(d, *poison, term_sign(d, built->contents.items[i]));
  }
}

static bool denote_instr(Path *path, Side *side, const Built *built) {
  Domain *d = &path->domain;
  const Instr *instr = built->instr;
  Application application = {instr->opcode, .flags = built->flags};
  if (instr->memory_count)
    application.access.type = instr->memory[0]->type;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Slot *slot = opcode_is_own(instr->opcode)
                           ? &(Slot){SLOT_IMMEDIATE, SLOT_UNTYPED, ""}
                           : opcode_slot(instr->opcode, i, instr->operand_count);
    if (instr->operands[i].kind == OPERAND_INTRINSIC) {
      application.intrinsic = instr->operands[i].intrinsic;
      continue;
    }
    if (operand_is_def(&instr->operands[i])) {
      vec_push(d->arena, &application.results, value_new(d, instr_type(instr, i)));
      continue;
    }
    if (!operand_is_reg(&instr->operands[i])) {
      if (application.immediates) {
        path->obstacle = "a matched line has several immediates";
        return false;
      }
      application.immediates = opcode_is_own(instr->opcode) << application.operands.count;
      vec_push(d->arena, &application.operands, content_of(d, built, slot->kind));
      continue;
    }
    Value value = use_register(path, side, instr_reg(instr, i), &application.inputs);
    vec_push(d->arena, &application.operands, value);
    if (side == &path->before && is_truth(instr->opcode, slot->type_index) && value.type.bits > 1 &&
        !is_chosen(path, instr_reg(instr, i), value))
      for (uint32_t lane = 0; lane < value_lane_count(value); lane++)
        path_assume(path, is_truth_value(path, value, lane));
  }
  if (!apply(path, &application, side, NULL))
    return false;
  if (instr->opcode == G_STORE) {
    side->values[reg_virtual_index(path->stored)] = side->stored;
    return true;
  }
  // As undef as before, but the solver's first guess at it, zero, now gives the constant.
  Lane *lane = application.results.items->lanes;
  if (built->instead_of.width)
    lane->bits = term_xor(d, lane->bits, built->instead_of);
  if (path->options.undef_is_poison && side == &path->before)
    make_undef_poison(d, built, *application.results.items);
  if (path->has_alternatives)
    *application.results.items = path_with_alternatives(path, built, *application.results.items);
  for (uint32_t i = 0; i < application.results.count; i++) {
    side->values[reg_virtual_index(instr_reg(instr, i))] = application.results.items[i];
    side->inputs[reg_virtual_index(instr_reg(instr, i))] = application.inputs;
  }
  return true;
}

static Side new_side(const Path *path, uint32_t count) {
  Arena *arena = path->domain.arena;
  return (Side){arena_array(arena, Value, count), arena_array(arena, uint64_t, count),
                arena_array(arena, bool, count), .undefined = term_bool(false)};
}

static bool is_condition(const Path *path, Reg input) {
  each_use (use, path->worklist.function, input) {
    const Instr *user = use->parent;
    if (!opcode_is_own(user->opcode) &&
        is_truth(user->opcode,
                 opcode_slot(user->opcode, use - user->operands, user->operand_count)->type_index))
      return true;
  }
  return false;
}

static Value new_input(Path *path, Reg input) {
  Domain *d = &path->domain;
  Value value = value_new(d, function_type(path->worklist.function, input));
  uint32_t width = is_condition(path, input) ? 1 : value.type.bits;
  Term (*extend)(Domain *, Term, uint32_t) =
      width < value.type.bits && path_true_is_all_ones(path, value.type) ? term_sext : term_zext;
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i] =
        (Lane){extend(d, term_variable(d, width), value.type.bits), term_variable(d, 1)};
  return value;
}

static bool denote_matched(Path *path) {
  bool has_meaning = true;
  path->domain.is_before = true;
  vec_each (built, &path->instance.built)
    has_meaning = has_meaning && denote_instr(path, &path->before, built);
  path->domain.is_before = false;
  return has_meaning;
}

bool path_denote_pattern(Path *path) {
  Domain *d = &path->domain;
  d->fence = term_variable(d, INT_WORD_BITS);
  if (instance_root(&path->instance)->opcode == G_STORE)
    path->stored = function_new_vreg_like(path->worklist.function, path->instance.memory);
  path->before = new_side(path, path->worklist.function->vregs.count);
  path->after = new_side(path, path->worklist.function->vregs.count);
  for (uint32_t i = 0; i < path->inputs.count; i++)
    path_define_input(path, i, new_input(path, path->inputs.items[i]));
  path_assume(path, path->instance.is_well_formed);
  if (!denote_matched(path))
    return false;
  vec_each (pin, &path->instance.pins) {
    Lane lane = path_value(path, pin->reg).lanes[pin->lane];
    // The old code could choose another value, and so prove anything.
    if (pin->may_be_undef || (term_holds(lane.bits) & HOLDS_BEFORE &&
                              inputs_are_defined(&path->undef) && !path->undef.in_splats)) {
      path->obstacle = "a line's result must also be a constant, but may be partly undef";
      return false;
    }
    path_assume(path, term_and_not(d, term_eq(d, lane.bits, pin->bits), lane.poison));
  }
  return true;
}

void path_denote_alternatives(Path *path, Claim *claim) {
  path->has_alternatives = true;
  denote_matched(path);
  path->has_alternatives = false;
  uint32_t count = 0;
  vec_each (reg, &path->claimed)
    for (uint32_t i = 0; i < value_lane_count(path_value(path, *reg)); i++)
      claim->pairs.items[count++].before = path_value(path, *reg).lanes[i];
}

// ---- The plan ----

static Value use_planned(Path *path, Register value, uint64_t *inputs) {
  return value.planned ? use(path, &path->planned, value.planned, inputs)
                       : use_register(path, &path->after, value.reg, inputs);
}

static Value planned_operand(Path *path, const PlannedOperand *operand, uint64_t *inputs) {
  Domain *d = &path->domain;
  const Datum *datum = &operand->datum;
  if (operand->slot == SLOT_REGISTER)
    return use_planned(path, datum->value, inputs);
  if (operand->slot != SLOT_SHUFFLE_MASK)
    return content_value(d, operand->slot, datum->term);
  Value mask = new_mask(d, datum->list.count);
  for (uint32_t i = 0; i < datum->list.count; i++)
    mask.lanes[i] = mask_lane(d, datum->list.items[i].term);
  return mask;
}

static void note_wide_conditions(Path *path, const Application *application) {
  Domain *d = &path->domain;
  for (uint32_t i = 0; i < application->operands.count; i++) {
    Value value = application->operands.items[i];
    if (is_truth(application->opcode, type_index_at(application, application->results.count + i)) &&
        value.type.bits > 1)
      for (uint32_t lane = 0; lane < value_lane_count(value); lane++)
        path->wide_conditions =
            term_or(d, path->wide_conditions, term_not(d, is_truth_value(path, value, lane)));
  }
}

// By planned register: whether a result needs it. The combiner erases the rest, or never builds it.
static const bool *find_live(const Path *path) {
  const Plan *plan = &path->plan;
  bool *is_live = arena_array(path->domain.arena, bool, plan->planned_count + 1);
  vec_each (replacement, &plan->replacements)
    is_live[replacement->new.planned] = true;
  for (uint32_t i = plan->steps.count; i-- > 0;) {
    const PlanStep *step = &plan->steps.items[i];
    bool is_store = true,
         *is_needed = step->defs.count ? &is_live[step->defs.items->planned] : &is_store;
    vec_each (def, &step->defs)
      *is_needed |= def->reg || is_live[def->planned];
    vec_each (operand, &step->operands)
      if (operand->slot == SLOT_REGISTER)
        is_live[operand->datum.value.planned] |= *is_needed;
  }
  return is_live;
}

static bool denote_step(Path *path, const PlanStep *step, Term *ill_formed) {
  Domain *d = &path->domain;
  Application application = {step->opcode, .flags = step->flags,
                             .access = {.type = step->access.type, .offset = step->access.offset}};
  vec_each (def, &step->defs)
    vec_push(d->arena, &application.results, value_new(d, def->type));
  vec_each (operand, &step->operands) {
    if (operand->slot == SLOT_INTRINSIC) {
      application.intrinsic = int_to_u64(evaluation_settle(&path->evaluation, operand->datum.term));
      continue;
    }
    if (operand->slot != SLOT_REGISTER && opcode_is_own(step->opcode))
      application.immediates |= 1U << application.operands.count;
    vec_push(d->arena, &application.operands, planned_operand(path, operand, &application.inputs));
  }
  if (opcode_is_own(step->opcode) && !path_step_has_constants(path, step, application.intrinsic))
    return false;
  note_wide_conditions(path, &application);
  if (!apply(path, &application, &path->after, ill_formed))
    return false;
  for (uint32_t i = 0; i < step->defs.count; i++) {
    path->planned.values[step->defs.items[i].planned] = application.results.items[i];
    path->planned.inputs[step->defs.items[i].planned] = application.inputs;
  }
  return true;
}

static void claim_register(Path *path, Claim *claim, Reg reg, Value after) {
  vec_push(path->domain.arena, &path->claimed, reg);
  claim_value(&path->domain, claim, path_value(path, reg), after);
}

static void claim_result(Path *path, Claim *claim, Reg old, Register new) {
  if (function_def(path->worklist.function, old) == instance_root(&path->instance))
    claim_register(path, claim, old, use_planned(path, new, &(uint64_t){0}));
}

// Others may read a frozen value, and must go on seeing the one that the result came from.
static void claim_shared_values(Path *path, Claim *claim) {
  vec_each (built, &path->instance.built) {
    if (built->instr->opcode != G_FREEZE || instance_owns(&path->instance, built->instr))
      continue;
    Reg reg = instr_reg(built->instr, 0);
    claim_register(path, claim, reg, value_of(path, &path->after, reg));
  }
}

// Reading two inputs that may be one is reading that one twice.
static void note_aliased_reads(Path *path) {
  uint64_t read = 0;
  for (uint32_t i = 0; i < path->inputs.count; i++)
    read |= path->after.is_used[reg_virtual_index(path->inputs.items[i])] ? input_bit(i) : 0;
  read &= path->aliased;
  if (read & (read - 1))
    path_note_rereads(path, path->aliased);
}

bool path_denote_plan(Path *path, Claim *claim, Term *ill_formed) {
  const Plan *plan = &path->plan;
  path->planned = new_side(path, plan->planned_count + 1);
  *claim = claim_new();
  *ill_formed = term_bool(false);
  const bool *is_live = find_live(path);
  vec_each (step, &plan->steps) {
    Term undefined = path->after.undefined;
    if (!denote_step(path, step, ill_formed))
      return false;
    if (!opcode_is_access(step->opcode) && !is_live[step->defs.items->planned])
      path->after.undefined = undefined;
  }
  vec_each (step, &plan->steps)
    vec_each (def, &step->defs)
      if (def->reg)
        claim_result(path, claim, def->reg, *def);
  vec_each (replacement, &plan->replacements)
    claim_result(path, claim, replacement->old.reg, replacement->new);
  if (path->stored)
    claim_register(path, claim, path->stored,
                   path->after.stored.lanes
                       ? path->after.stored
                       : path->after.values[reg_virtual_index(path->instance.memory)]);
  claim_shared_values(path, claim);
  note_aliased_reads(path);
  claim->assumed = path->assumed;
  claim->before_undefined = path->before.undefined;
  claim->after_undefined = path->after.undefined;
  return true;
}
