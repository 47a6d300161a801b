// Symbolically executes the instructions that a rule matched.
//
// The matched lines above the root stay in the function, so the new code has them too. They are
// evaluated again for it, with fresh nondeterministic choices.
#include "prove/denote.h"
#include "prove/fast_math.h"
#include "prove/undef.h"
#include "semantics/term/graph.h"

// The old code could falsify an assumption about its own choices, making the proof vacuous.
static bool is_chosen(const Path *path, Reg reg, Value value) {
  bool is_input = !function_def(path->worklist.function, reg) && reg != path->undef_input;
  return !is_input && term_holds(value.lanes->bits) & HOLDS_BEFORE;
}

Value side_use(Path *path, Side *side, uint32_t index, uint64_t *inputs) {
  bool is_again = side->is_used[index];
  side->is_used[index] = true;
  *inputs |= side->inputs[index];
  if (is_again && side != &path->before)
    path_note_rereads(path, side->inputs[index]);
  return is_again ? value_reuse(&path->domain, side->values[index]) : side->values[index];
}

static bool denote_instr(Path *path, Side *side, const Built *built);

Value side_value(Path *path, Side *side, Reg reg) {
  Value *value = &side->values[reg_virtual_index(reg)];
  vec_each (built, &path->instance.built)
    if (!value->lanes && built->instr == function_def(path->worklist.function, reg))
      denote_instr(path, side, built);
  return *value;
}

Value side_use_register(Path *path, Side *side, Reg reg, uint64_t *inputs) {
  side_value(path, side, reg);
  return side_use(path, side, reg_virtual_index(reg), inputs);
}

Value path_read(Path *path, Reg reg) {
  return side_use_register(path, &path->before, reg, &(uint64_t){0});
}

static Value content_of(Domain *d, const Built *built, SlotKind slot) {
  if (slot != SLOT_SHUFFLE_MASK)
    return value_of_content(d, slot, built->contents.items[0]);
  Value mask = mask_new(d, built->contents.count);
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
    Value value = side_use_register(path, side, instr_reg(instr, i), &application.inputs);
    vec_push(d->arena, &application.operands, value);
    if (side == &path->before && type_index_is_truth(instr->opcode, slot->type_index) &&
        value.type.bits > 1 && !is_chosen(path, instr_reg(instr, i), value))
      for (uint32_t lane = 0; lane < value_lane_count(value); lane++)
        path_assume(path, path_is_truth_value(path, value, lane));
  }
  if (!path_apply(path, &application, side, NULL))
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

Side side_new(const Path *path, uint32_t count) {
  Arena *arena = path->domain.arena;
  return (Side){arena_array(arena, Value, count), arena_array(arena, uint64_t, count),
                arena_array(arena, bool, count), .undefined = term_bool(false)};
}

static bool is_condition(const Path *path, Reg input) {
  each_use (use, path->worklist.function, input) {
    const Instr *user = use->parent;
    if (!opcode_is_own(user->opcode) &&
        type_index_is_truth(
            user->opcode,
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
  d->null_step = term_bool(false);
  if (instance_root(&path->instance)->opcode == G_STORE)
    path->stored = function_new_vreg_like(path->worklist.function, path->instance.memory);
  path->before = side_new(path, path->worklist.function->vregs.count);
  path->after = side_new(path, path->worklist.function->vregs.count);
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
