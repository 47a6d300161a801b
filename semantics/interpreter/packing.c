// A value may have a shadow of its own type. There a lane's `bits` say which bits are poison, and
// its `poison` says whether the lane is packed: whether it also has a part that is not poison. Only
// a packed lane loses its poison along with those bits, so `poison & 0` is still poison.
#include "semantics/interpreter/packing.h"

#include "semantics/term/graph.h"

typedef enum Flow {
  FLOW_NONE,    // any poison bit spoils the result
  FLOW_MOVE,    // it only moves bits
  FLOW_COPY,    // it keeps them in place
  FLOW_BITWISE, // each bit depends on the same bit of both operands
  FLOW_CARRY,   // and on the lower ones
} Flow;

enum {
  PLACES = 1 << 0, // it may put an operand's bits beside zeros, to make room for another part
  JOINS = 1 << 1,  // a lane may be made of several
};

enum { WIDEST_GATHERED = 2048 }; // bounds the recursion

typedef struct Mover {
  uint8_t flow, traits;
  uint8_t controls; // a bit for each operand that is not moved: a condition, amount or index
} Mover;

static const Mover MOVERS[OPCODE_TARGET_FIRST] = {
    [G_BITCAST] = {FLOW_MOVE, JOINS, 0},
    [G_MERGE_VALUES] = {FLOW_MOVE, JOINS, 0},
    [G_INSERT] = {FLOW_MOVE, JOINS, 1 << 2},
    [G_EXTRACT] = {FLOW_MOVE, JOINS, 1 << 1},
    [G_UNMERGE_VALUES] = {FLOW_MOVE, JOINS, 0},
    [G_ZEXT] = {FLOW_MOVE, PLACES, 0},
    [G_ANYEXT] = {FLOW_MOVE, PLACES, 0},
    [G_SHL] = {FLOW_MOVE, PLACES, 1 << 1},
    [G_LSHR] = {FLOW_MOVE, PLACES, 1 << 1},
    [G_UBFX] = {FLOW_MOVE, PLACES, 1 << 1 | 1 << 2},
    [G_SBFX] = {FLOW_MOVE, 0, 1 << 1 | 1 << 2},
    [G_ASHR] = {FLOW_MOVE, 0, 1 << 1},
    [G_ROTL] = {FLOW_MOVE, 0, 1 << 1},
    [G_ROTR] = {FLOW_MOVE, 0, 1 << 1},
    [G_SEXT_INREG] = {FLOW_MOVE, 0, 1 << 1},
    [G_SEXT] = {FLOW_MOVE, 0, 0},
    [G_TRUNC] = {FLOW_MOVE, 0, 0},
    [G_BSWAP] = {FLOW_MOVE, 0, 0},
    [G_BITREVERSE] = {FLOW_MOVE, 0, 0},
    [G_PTRTOINT] = {FLOW_MOVE, 0, 0},
    [G_INTTOPTR] = {FLOW_MOVE, 0, 0},
    [G_BUILD_VECTOR] = {FLOW_MOVE, 0, 0},
    [G_BUILD_VECTOR_TRUNC] = {FLOW_MOVE, 0, 0},
    [G_CONCAT_VECTORS] = {FLOW_MOVE, 0, 0},
    [G_EXTRACT_SUBVECTOR] = {FLOW_MOVE, 0, 1 << 1},
    [G_INSERT_SUBVECTOR] = {FLOW_MOVE, 0, 1 << 2},
    [G_EXTRACT_VECTOR_ELT] = {FLOW_MOVE, 0, 1 << 1},
    [G_INSERT_VECTOR_ELT] = {FLOW_MOVE, 0, 1 << 2},
    [G_SELECT] = {FLOW_MOVE, 0, 1 << 0},
    [G_ASSERT_SEXT] = {FLOW_COPY, 0, 1 << 1},
    [G_ASSERT_ZEXT] = {FLOW_COPY, 0, 1 << 1},
    [G_AND] = {FLOW_BITWISE, PLACES, 0},
    [G_OR] = {FLOW_BITWISE, PLACES, 0},
    [G_XOR] = {FLOW_BITWISE, 0, 0},
    [G_ADD] = {FLOW_CARRY, 0, 0},
    [G_SUB] = {FLOW_CARRY, 0, 0},
    [G_MUL] = {FLOW_CARRY, 0, 0},
};

bool packing_may_start_at(const Instr *instr) {
  return instr->memory_count || instr->opcode == OP_COPY || instr->opcode == G_OR ||
         (!opcode_is_target(instr->opcode) && MOVERS[instr->opcode].traits & JOINS);
}

// ---- Shadows ----

static bool may_be_poison(Value value) {
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    if (!term_is_false(value.lanes[i].poison))
      return true;
  return false;
}

// Values that share their lanes share the shadow, and a copy of the lanes has none.
static Lane *find_shadow(const Interpreter *m, Value value) {
  const MapValue *found = map_find_number(&m->shadows, (uintptr_t)value.lanes);
  return found ? found->pointer : NULL;
}

static void set_shadow(Interpreter *m, Value value, Value shadow) {
  map_slot_number(m->d->arena, &m->shadows, (uintptr_t)value.lanes)->pointer = shadow.lanes;
}

static Value shadow_of(Interpreter *m, Value value) {
  Value shadow = {value.type, find_shadow(m, value)};
  if (shadow.lanes)
    return shadow;
  shadow = value_new(m->d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    shadow.lanes[i] = lane_of(term_sext(m->d, value.lanes[i].poison, value.lanes[i].bits.width));
  return shadow;
}

// If the spoilt bits among `kept` are plainly those of whole parts, adds their poison and gives
// true.
static bool gather_parts(Domain *d, Term spoilt, Term kept, Term *poison) {
  if (int_is_zero(term_int(kept)) || spoilt.kind != TERM_SYMBOLIC)
    return term_is_true(term_is_zero(d, term_and(d, spoilt, kept)));
  const Term *x = spoilt.node->operands;
  if (spoilt.node->op == TERM_AND && term_is_constant(x[1]))
    return gather_parts(d, x[0], term_and(d, kept, x[1]), poison);
  if (spoilt.node->op == TERM_CONCAT && spoilt.width <= WIDEST_GATHERED)
    return gather_parts(d, x[1], term_extract(d, kept, 0, x[1].width), poison) &&
           gather_parts(d, x[0], term_extract(d, kept, x[1].width, x[0].width), poison);
  if (spoilt.node->op != TERM_SEXT || x[0].width > 1)
    return false;
  *poison = term_or(d, x[0], *poison);
  return true;
}

// `lane` has the result's bits and the poison that the instruction makes by itself. `spread` is the
// poison that it strictly takes from the operands.
static void settle(Domain *d, Lane *lane, Lane *shadow, Term spread) {
  // This gives the same as the rest, but in a formula that the old code's may equal.
  Term parts = term_bool(false);
  if (term_is_false(lane->poison) &&
      gather_parts(d, shadow->bits, term_like(d, shadow->bits, -1), &parts) &&
      !term_is_false(parts)) {
    lane->poison = parts;
    return;
  }
  Term is_gone = term_and(d, spread, term_is_zero(d, shadow->bits));
  Term is_whole = term_or(d, lane->poison, term_and_not(d, is_gone, shadow->poison));
  lane->poison =
      term_or(d, lane->poison, term_and_not(d, spread, term_and(d, is_gone, shadow->poison)));
  shadow->bits = term_ite(d, is_whole, term_like(d, shadow->bits, -1), shadow->bits);
  shadow->poison = term_and_not(d, shadow->poison, is_whole);
}

static void mark_joined(Domain *d, Lane *shadow) {
  shadow->poison = term_or(d, shadow->poison, term_is_nonzero(d, term_not(d, shadow->bits)));
}

// ---- Values ----

Value packing_convert(Interpreter *m, Value from, Type type) {
  Domain *d = m->d;
  Value to = value_convert(d, from, type, m->big_endian);
  if (!m->keeps_parts_apart || to.lanes == from.lanes || !may_be_poison(from))
    return to;
  bool joins = from.type.lanes && from.type.bits % type.bits;
  if (!joins && !find_shadow(m, from))
    return to;
  Value shadow = value_convert(d, shadow_of(m, from), type, m->big_endian);
  for (uint32_t i = 0; i < value_lane_count(to); i++) {
    Term spread = to.lanes[i].poison;
    to.lanes[i].poison = term_bool(false);
    if (joins)
      mark_joined(d, &shadow.lanes[i]);
    settle(d, &to.lanes[i], &shadow.lanes[i], spread);
  }
  set_shadow(m, to, shadow);
  return to;
}

Value packing_select(Interpreter *m, Term condition, Value a, Value b) {
  Value value = value_select(m->d, condition, a, b);
  if (value.lanes != a.lanes && value.lanes != b.lanes && (find_shadow(m, a) || find_shadow(m, b)))
    set_shadow(m, value, value_select(m->d, condition, shadow_of(m, a), shadow_of(m, b)));
  return value;
}

Value packing_reuse(Interpreter *m, Value value) {
  Value again = value_reuse(m->d, value);
  Value shadow = {value.type, again.lanes == value.lanes ? NULL : find_shadow(m, value)};
  bool holds_undef = false;
  for (uint32_t i = 0; shadow.lanes && i < value_lane_count(value); i++)
    holds_undef |= term_holds_undef(shadow.lanes[i].bits);
  if (shadow.lanes && !holds_undef)
    set_shadow(m, again, shadow);
  return again;
}

// ---- Padding ----

// The bits that are plainly undef.
static Term undef_bits(Domain *d, Term a, unsigned depth) {
  enum { DEEPEST = 8 };
  if (a.kind == TERM_PARTIAL)
    return a.partial->unknown;
  if (!term_holds_undef(a) || depth == DEEPEST)
    return term_like(d, a, 0);
  Node node = *a.node;
  if (node.op == TERM_VARIABLE)
    return term_like(d, a, -1);
  if (node.op != TERM_CONCAT && node.op != TERM_EXTRACT && node.op != TERM_ITE)
    return term_like(d, a, 0);
  for (unsigned i = node.op == TERM_ITE; i < node.operand_count; i++)
    node.operands[i] = undef_bits(d, node.operands[i], depth + 1);
  return term_make(d, &node);
}

// The undef bits of lanes that have others too. With `in_lanes`, also undef lanes beside others.
static Value padding_of(Domain *d, Value value, bool in_lanes) {
  Value padding = value_new(d, value.type);
  Term is_all_undef = term_bool(true);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Term bits = undef_bits(d, value.lanes[i].bits, 0);
    padding.lanes[i] = (Lane){bits, term_is_zero(d, term_not(d, bits))};
    is_all_undef = term_and(d, is_all_undef, padding.lanes[i].poison);
  }
  for (Lane *lane = padding.lanes; lane < padding.lanes + value_lane_count(value); lane++)
    *lane = lane_of(term_ite(d, in_lanes ? is_all_undef : lane->poison, term_like(d, lane->bits, 0),
                             lane->bits));
  return padding;
}

Value packing_beside(Interpreter *m, Value value, Type type, Value old, bool in_lanes) {
  Domain *d = m->d;
  value = packing_convert(m, value, type);
  if (!m->keeps_parts_apart || !may_be_poison(value))
    return value;
  Value padding = value_convert(d, padding_of(d, old, in_lanes), type, m->big_endian);
  Value shadow = shadow_of(m, value), seen = value_new(d, type);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    seen.lanes[i] = value.lanes[i];
    if (!term_is_true(term_is_zero(d, padding.lanes[i].bits)))
      seen.lanes[i].poison = term_and(
          d, seen.lanes[i].poison,
          term_is_nonzero(d, term_and_not(d, shadow.lanes[i].bits, padding.lanes[i].bits)));
  }
  return seen;
}

// ---- Operations ----

static bool is_control(const Mover *mover, uint32_t operand) {
  return operand < BYTE_BITS && mover->controls >> operand & 1;
}

typedef enum View {
  VIEW_BITS,   // an operand without its poison
  VIEW_SHADOW, // its shadow
  VIEW_SPREAD, // zeros with its poison
} View;

static Value viewed(Interpreter *m, Value value, View view) {
  if (view == VIEW_SHADOW)
    return shadow_of(m, value);
  Value seen = value_new(m->d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    Lane lane = value.lanes[i];
    seen.lanes[i] =
        view == VIEW_BITS ? lane_of(lane.bits) : (Lane){term_like(m->d, lane.bits, 0), lane.poison};
  }
  return seen;
}

static Operation operation_on(Interpreter *m, const Operation *operation, View view) {
  Operation seen = *operation;
  Value *operands = arena_array(m->d->arena, Value, seen.operand_count + seen.result_count);
  for (uint32_t i = 0; i < seen.operand_count; i++)
    operands[i] =
        is_control(&MOVERS[seen.opcode], i) ? seen.operands[i] : viewed(m, seen.operands[i], view);
  seen.operands = operands;
  if (view == VIEW_BITS)
    return seen;
  seen.results = operands + seen.operand_count;
  for (uint32_t i = 0; i < seen.result_count; i++)
    seen.results[i] = value_new(m->d, operation->results[i].type);
  seen.flags = flags_term(0);
  if (MOVERS[seen.opcode].flow == FLOW_COPY)
    seen.opcode = OP_COPY;
  else if (MOVERS[seen.opcode].flow != FLOW_MOVE)
    seen.opcode = G_OR;
  else if (seen.opcode == G_ANYEXT)
    seen.opcode = G_ZEXT;
  return seen;
}

// High bits that are zero whatever the poison stands for leave room for another part.
static Term without_leading_zeros(Domain *d, Term spoilt, Term bits) {
  for (uint32_t shift = 1; shift < bits.width; shift *= 2)
    bits = term_or(d, bits, term_lshr(d, bits, term_u64(d, bits.width, shift)));
  Term lowest = term_and(d, spoilt, term_neg(d, spoilt));
  return term_or(d, term_and(d, spoilt, bits), lowest);
}

// `shadow` has the union of the operands' shadows.
static void combine_bits(Domain *d, const Operation *operation, const Value *shadows, uint32_t i,
                         Lane *shadow) {
  Lane a = operation->operands[0].lanes[i], b = operation->operands[1].lanes[i];
  if (operation->opcode == G_AND) {
    Term kept = term_and(d, term_or(d, a.bits, shadows[0].lanes[i].bits),
                         term_or(d, b.bits, shadows[1].lanes[i].bits));
    if (term_is_constant(b.bits) && term_is_false(b.poison))
      kept = b.bits;
    Term is_cleared = term_or(d, term_and_not(d, term_is_zero(d, a.bits), a.poison),
                              term_and_not(d, term_is_zero(d, b.bits), b.poison));
    *shadow = (Lane){term_and(d, shadow->bits, kept), term_and_not(d, shadow->poison, is_cleared)};
  } else if (operation->opcode == G_OR) {
    Term x = without_leading_zeros(d, shadows[0].lanes[i].bits, a.bits);
    Term y = without_leading_zeros(d, shadows[1].lanes[i].bits, b.bits);
    Term clean = term_or(d, term_and_not(d, a.bits, x), term_and_not(d, b.bits, y));
    Term are_apart = term_is_zero(d, term_and(d, clean, term_or(d, x, y)));
    *shadow =
        (Lane){term_ite(d, are_apart, term_or(d, x, y), term_like(d, x, -1)),
               term_and(d, are_apart, term_or(d, shadow->poison, term_xor(d, a.poison, b.poison)))};
  } else if (MOVERS[operation->opcode].flow == FLOW_CARRY) {
    shadow->bits = term_or(d, shadow->bits, term_neg(d, shadow->bits));
  }
}

static bool joins_lanes(const Operation *operation) {
  if (!(MOVERS[operation->opcode].traits & JOINS))
    return false;
  Type from = operation->operands[0].type;
  bool has_one_source = operation->operand_count == 1 || operation->opcode == G_EXTRACT;
  return !has_one_source || (from.lanes && from.bits % operation->results[0].type.bits);
}

static bool follow_bits(Interpreter *m, const Operation *operation, Term *undefined) {
  Domain *d = m->d;
  Operation bits = operation_on(m, operation, VIEW_BITS);
  Operation shadows = operation_on(m, operation, VIEW_SHADOW);
  Operation spread = operation_on(m, operation, VIEW_SPREAD);
  if (!meaning_apply(d, &bits, undefined) || !meaning_apply(d, &shadows, undefined) ||
      !meaning_apply(d, &spread, undefined))
    return false;
  for (uint32_t k = 0; k < operation->result_count; k++) {
    for (uint32_t i = 0; i < value_lane_count(operation->results[k]); i++) {
      Lane *shadow = &shadows.results[k].lanes[i];
      if (MOVERS[operation->opcode].flow >= FLOW_BITWISE)
        combine_bits(d, operation, shadows.operands, i, shadow);
      else if (joins_lanes(operation))
        mark_joined(d, shadow);
      settle(d, &operation->results[k].lanes[i], shadow, spread.results[k].lanes[i].poison);
    }
    set_shadow(m, operation->results[k], shadows.results[k]);
  }
  return true;
}

// Only the bits that are poison are chosen.
static void freeze_parts(Interpreter *m, Value from, Value to) {
  Domain *d = m->d;
  Value shadow = shadow_of(m, from);
  for (uint32_t i = 0; i < value_lane_count(to); i++) {
    Term kept = term_freeze(d, from.lanes[i].bits), spoilt = term_freeze(d, shadow.lanes[i].bits);
    Term parts = term_or(d, term_and(d, to.lanes[i].bits, spoilt), term_and_not(d, kept, spoilt));
    to.lanes[i].bits = term_ite(d, term_freeze(d, shadow.lanes[i].poison), parts, to.lanes[i].bits);
  }
}

// Counting stops at the first set bit, which a legalizer puts above the part.
static Value up_to_first_one(Interpreter *m, Value from) {
  Domain *d = m->d;
  Value shadow = shadow_of(m, from), to = value_new(d, from.type);
  for (uint32_t i = 0; i < value_lane_count(to); i++) {
    Lane lane = from.lanes[i], spoilt = shadow.lanes[i];
    Term counted = term_and_not(d, term_add(d, lane.bits, term_like(d, lane.bits, -1)), lane.bits);
    counted = term_or(d, counted, term_like(d, counted, 1));
    Term is_clear = term_and(d, spoilt.poison, term_is_zero(d, term_and(d, counted, spoilt.bits)));
    to.lanes[i] = (Lane){lane.bits, term_and_not(d, lane.poison, is_clear)};
  }
  return to;
}

bool packing_apply(Interpreter *m, const Operation *operation, Term *undefined) {
  bool has_poison = false, has_shadow = false;
  for (uint32_t i = 0; m->keeps_parts_apart && i < operation->operand_count; i++) {
    if (!is_control(&MOVERS[operation->opcode], i) && may_be_poison(operation->operands[i])) {
      has_poison = true;
      has_shadow |= find_shadow(m, operation->operands[i]) != NULL;
    }
  }
  const Mover *mover = &MOVERS[operation->opcode];
  if (has_poison && mover->flow && (has_shadow || mover->traits & PLACES || joins_lanes(operation)))
    return follow_bits(m, operation, undefined);
  if (has_shadow && (operation->opcode == G_CTTZ || operation->opcode == G_CTTZ_ZERO_UNDEF)) {
    Value counted = up_to_first_one(m, operation->operands[0]);
    Operation count = *operation;
    count.operands = &counted;
    return meaning_apply(m->d, &count, undefined);
  }
  bool has_meaning = meaning_apply(m->d, operation, undefined);
  if (has_meaning && has_shadow && operation->opcode == G_FREEZE)
    freeze_parts(m, operation->operands[0], operation->results[0]);
  return has_meaning;
}
