// A target's own opcode in a rule. Its meaning also says what the valid instructions are: a pattern
// matches only those, and a rule that may build another is undecided.
#include "meanings/operation.h"
#include "prove/path.h"

typedef VEC(int64_t) Numbers;

static void set_constant(Domain *d, Value *operand, Term bits) {
  *operand = value_splat(d, operand->type, bits);
}

// A meaning's constants count bits, bytes or lanes. One that accepts a number outside those is
// taken to accept any, and the list is then empty.
static bool list_valid(Domain *d, const TargetOperation *instr, Value *operand, Numbers *valid) {
  const Operation *operation = &instr->operation;
  Value original = *operand;
  int64_t most = 0;
  for (uint32_t i = 0; i < operation->result_count + operation->operand_count; i++)
    most =
        MAX(most, (int64_t)type_bits(i < operation->result_count
                                         ? operation->results[i].type
                                         : operation->operands[i - operation->result_count].type));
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

static void settle_operand(Path *path, const TargetOperation *instr, Value *operand,
                           bool may_list) {
  Domain *d = &path->domain;
  Lane lane = *operand->lanes;
  Numbers valid = {0};
  Term bits = lane.bits;
  if (term_is_constant(bits) || !may_list || !list_valid(d, instr, operand, &valid)) {
    bits = term_from_int(evaluation_settle(&path->evaluation, bits));
  } else {
    bits = term_i64(d, bits.width, valid.count ? valid.items[path_fork(path, valid.count)] : -1);
    path_assume(path, term_eq(d, lane.bits, bits));
  }
  set_constant(d, operand, bits);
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
    settle_operand(path, &instr, &operands[i], is_matched && constants >> i == 1);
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
