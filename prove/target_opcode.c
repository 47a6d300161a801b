// A target's own opcode in a rule. Its meaning also says what the valid instructions are: a pattern
// matches only those, and a rule that may build another is undecided.
#include "meanings/operation.h"
#include "prove/path.h"

typedef VEC(int64_t) Numbers;

static void set_constant(Domain *d, Value *operand, Term bits) {
  *operand = value_splat(d, operand->type, bits);
}

// A meaning's constants mostly count bits, bytes or lanes.
static int64_t greatest_count(const Operation *operation) {
  int64_t most = 0;
  for (uint32_t i = 0; i < operation->result_count + operation->operand_count; i++)
    most =
        MAX(most, (int64_t)type_bits(i < operation->result_count
                                         ? operation->results[i].type
                                         : operation->operands[i - operation->result_count].type));
  return most;
}

// Lists the counts that the meaning accepts. False if it also accepts a number next to them.
static bool list_valid(Domain *d, const TargetOperation *instr, Value *operand, Numbers *valid) {
  Value original = *operand;
  int64_t most = greatest_count(&instr->operation);
  bool is_bounded = true;
  for (int64_t number = -1; number <= most + 1 && is_bounded; number++) {
    Term bits = term_i64(d, original.type.bits, number);
    set_constant(d, operand, bits);
    if (int_to_i64(term_int(bits)) != number || !meanings_apply(d, instr, NULL))
      continue;
    vec_push(d->arena, valid, number);
    is_bounded = number >= 0 && number <= most;
  }
  *operand = original;
  return is_bounded;
}

// The built-in meanings accept no further numbers, but a user's may. False on the path for those.
static bool settle_operand(Path *path, const TargetOperation *instr, Value *operand,
                           bool may_list) {
  Domain *d = &path->domain;
  Term bits = operand->lanes->bits;
  Numbers valid = {0};
  if (term_is_constant(bits) || !may_list || !list_valid(d, instr, operand, &valid)) {
    set_constant(d, operand, term_from_int(evaluation_settle(&path->evaluation, bits)));
    return true;
  }
  Str name = meanings_name(instr);
  if (meanings_find(instr->set, instr->target, name) != meanings_find(NULL, instr->target, name) &&
      path_fork(path, 2)) {
    Range counts = {0, greatest_count(&instr->operation), 1};
    path_assume(path, term_not(d, range_holds(d, counts, bits)));
    return false;
  }
  Term chosen =
      term_i64(d, bits.width, valid.count ? valid.items[path_fork(path, valid.count)] : -1);
  path_assume(path, term_eq(d, bits, chosen));
  set_constant(d, operand, chosen);
  return true;
}

// Only the guards can still rule such a path out.
static void leave_open(Path *path, const Operation *operation) {
  path->is_open = true;
  for (uint32_t i = 0; i < operation->result_count; i++)
    for (uint32_t lane = 0; lane < value_lane_count(operation->results[i]); lane++)
      operation->results[i].lanes[lane] =
          (Lane){term_variable(&path->domain, operation->results[i].type.bits),
                 term_variable(&path->domain, 1)};
}

static bool is_enabled(void *context, Str key) {
  Path *path = context;
  return !int_is_zero(evaluation_settle(&path->evaluation, path_feature(path, key)));
}

static const char *lack_of_meaning(Path *path, const TargetOperation *instr) {
  Arena *arena = path->domain.arena;
  Str name = meanings_name(instr);
  if (!meanings_find(instr->set, instr->target, name))
    return str_format(arena, "%s has no meaning in proofs", name.data).data;
  return str_format(arena, "it may build a %s of %s to which no meaning applies", name.data,
                    type_text(arena, instr->operation.results->type))
      .data;
}

static uint32_t constant_operands(const Path *path, Opcode opcode, Intrinsic intrinsic) {
  return meanings_constant_operands(
      &(TargetOperation){path->pattern->meanings, path->pattern->target, .operation.opcode = opcode,
                         .intrinsic = intrinsic});
}

static bool is_taken_as_constant(const Path *path, const Operand *use) {
  const Instr *user = use->parent;
  Intrinsic intrinsic = user->opcode == G_INTRINSIC ? user->operands[1].intrinsic : 0;
  uint32_t index = (uint32_t)(use - user->operands) - instr_def_count(user) - !!intrinsic;
  return opcode_is_own(user->opcode) &&
         constant_operands(path, user->opcode, intrinsic) >> index & 1;
}

static bool is_constant(const Path *path, Register value) {
  if (value.planned)
    return vec_any(step, &path->plan.steps,
                   step->opcode == G_CONSTANT && step->defs.items->planned == value.planned);
  each_use (use, path->worklist.function, value.reg)
    if (is_taken_as_constant(path, use))
      return true;
  const Instr *def = function_def(path->worklist.function, value.reg);
  return def && def->opcode == G_CONSTANT;
}

bool path_step_has_constants(Path *path, const PlanStep *step, Intrinsic intrinsic) {
  uint32_t constants = constant_operands(path, step->opcode, intrinsic);
  for (uint32_t i = !!intrinsic; i < step->operands.count; i++, constants >>= 1) {
    const PlannedOperand *operand = &step->operands.items[i];
    if (constants & 1 && operand->slot == SLOT_REGISTER &&
        !is_constant(path, operand->datum.value) &&
        path_check(path, term_bool(true)).result != SOLVE_NONE) {
      path->obstacle = "it may give a target's opcode a register that no G_CONSTANT defines, where "
                       "its meaning needs one";
      return false;
    }
  }
  return true;
}

bool path_apply_target_opcode(Path *path, const Operation *operation, Intrinsic intrinsic,
                              uint32_t immediates, Side *side) {
  Domain *d = &path->domain;
  Value *operands =
      arena_copy(d->arena, operation->operands, operation->operand_count * sizeof(Value));
  TargetOperation instr = {
      path->pattern->meanings, path->pattern->target, *operation, immediates, intrinsic,
      {is_enabled, path}};
  instr.operation.operands = operands;
  bool is_matched = side == &path->before;
  uint32_t constants = meanings_constant_operands(&instr);
  for (uint32_t i = 0; i < operation->operand_count; i++) {
    if (!(constants >> i & 1) || !type_is_scalar(operands[i].type))
      continue;
    Lane lane = *operands[i].lanes;
    if (is_matched)
      path_assume(path, term_and_not(d, term_bool(!term_holds_undef(lane.bits)), lane.poison));
    else
      side->undefined = term_or(d, side->undefined, lane.poison);
    if (!settle_operand(path, &instr, &operands[i], is_matched && constants >> i == 1)) {
      leave_open(path, operation);
      return true;
    }
  }
  if (!term_is_false(path->assumed) && meanings_apply(d, &instr, &side->undefined))
    return true;
  Str name = meanings_name(&instr);
  if (!meanings_find(instr.set, instr.target, name) ||
      (!is_matched && path_check(path, term_bool(true)).result != SOLVE_NONE)) {
    path->obstacle = lack_of_meaning(path, &instr);
    return false;
  }
  path_assume(path, term_bool(false));
  for (uint32_t i = 0; i < operation->result_count; i++)
    set_constant(d, &operation->results[i], term_u64(d, operation->results[i].type.bits, 0));
  return true;
}
