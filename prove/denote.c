// Symbolically executes one instruction of a rule, matched or built.
#include "prove/denote.h"

#include "prove/fast_math.h"
#include "prove/undef.h"

enum { MASK_LANE_BITS = 32 };

bool type_index_is_truth(Opcode opcode, uint32_t type_index) {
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

Term path_is_truth_value(Path *path, Value value, uint32_t index) {
  Domain *d = &path->domain;
  Lane lane = value.lanes[index];
  int64_t truth = path_true_is_all_ones(path, value.type) ? -1 : 1;
  Term is_true = term_eq(d, lane.bits, term_like(d, lane.bits, truth));
  return term_or(d, lane.poison, term_or(d, term_is_zero(d, lane.bits), is_true));
}

void path_note_wide_conditions(Path *path, const Application *application) {
  Domain *d = &path->domain;
  for (uint32_t i = 0; i < application->operands.count; i++) {
    Value value = application->operands.items[i];
    if (type_index_is_truth(application->opcode,
                            type_index_at(application, application->results.count + i)) &&
        value.type.bits > 1)
      for (uint32_t lane = 0; lane < value_lane_count(value); lane++)
        path->wide_conditions =
            term_or(d, path->wide_conditions, term_not(d, path_is_truth_value(path, value, lane)));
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
    if (type_index_is_truth(opcode, index) && value->type.bits > 1 && i < operation->result_count)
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
  *result = path_load(path, side, &access,
                      side_use_register(path, side, memory, &application->inputs), result->type);
}

bool path_apply(Path *path, Application *application, Side *side, Term *ill_formed) {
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

Value value_of_content(Domain *d, SlotKind slot, Term term) {
  if (slot == SLOT_IMMEDIATE || slot == SLOT_REGISTER_OR_IMMEDIATE)
    term = term_sext(d, term, INT_WORD_BITS);
  if (slot == SLOT_INTEGER_PREDICATE || slot == SLOT_FLOAT_PREDICATE)
    term = term_zext(d, term, PREDICATE_BITS + 1);
  return value_immediate(d, term);
}

Value mask_new(Domain *d, uint32_t count) {
  return value_new(d, type_vector(count, type_scalar(MASK_LANE_BITS)));
}

Lane mask_lane(Domain *d, Term number) { return lane_of(term_sext(d, number, MASK_LANE_BITS)); }
