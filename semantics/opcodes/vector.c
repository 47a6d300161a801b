// The semantics of the opcodes that move bits between lanes.
#include "semantics/opcodes/table.h"

// Bits [low, low + width) of a value, lane 0 being lowest, or highest if `reversed`. They are
// poison if any lane that they come from is.
static Lane slice(Domain *d, Value value, uint64_t low, uint32_t width, bool reversed) {
  uint32_t lane_bits = value.type.bits;
  Lane result = {0};
  for (uint32_t done = 0; done < width;) {
    uint32_t index = (low + done) / lane_bits;
    uint32_t start = (low + done) % lane_bits;
    uint32_t count = MIN(width - done, lane_bits - start);
    Lane part = value.lanes[reversed ? value_lane_count(value) - 1 - index : index];
    part.bits = term_extract(d, part.bits, start, count);
    result = done ? (Lane){term_concat(d, part.bits, result.bits),
                           term_or(d, part.poison, result.poison)}
                  : part;
    done += count;
  }
  return result;
}

static void fill_from(Domain *d, Value *to, Value from, uint64_t low, bool reversed) {
  uint32_t count = value_lane_count(*to);
  for (uint32_t i = 0; i < count; i++)
    to->lanes[reversed ? count - 1 - i : i] =
        slice(d, from, low + (uint64_t)i * to->type.bits, to->type.bits, reversed);
}

Value value_convert(Domain *d, Value from, Type type, bool big_endian) {
  if (from.type.bits == type.bits && value_lane_count(from) == type_lane_count(type))
    return (Value){type, from.lanes};
  Lane whole;
  if (type_bits(from.type) != type_bits(type)) {
    whole = slice(d, from, 0, MIN(type_bits(from.type), type_bits(type)), big_endian);
    whole.bits = term_zext(d, whole.bits, type_bits(type));
    from = (Value){type_scalar(whole.bits.width), &whole};
  }
  Value to = value_new(d, type);
  fill_from(d, &to, from, 0, big_endian);
  return to;
}

Value value_select(Domain *d, Term condition, Value a, Value b) {
  if (a.lanes == b.lanes || condition.kind == TERM_WORD)
    return term_is_true(condition) ? a : b;
  Value value = value_new(d, a.type);
  for (uint32_t i = 0; i < value_lane_count(a); i++)
    value.lanes[i] = lane_select(d, condition, a.lanes[i], b.lanes[i]);
  return value;
}

static void copy(Domain *d, const Operation *op, unsigned is_cast) {
  fill_from(d, op->results, op->operands[0], 0, is_cast && op->big_endian);
}

static void unmerge(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  for (uint32_t i = 0; i < op->result_count; i++)
    fill_from(d, &op->results[i], op->operands[0], i * type_bits(op->results[i].type), false);
}

static void merge(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  Lane *whole = op->results->lanes;
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Lane part = slice(d, op->operands[i], 0, type_bits(op->operands[i].type), false);
    *whole =
        i ? (Lane){term_concat(d, part.bits, whole->bits), term_or(d, part.poison, whole->poison)}
          : part;
  }
}

static Lane resized(Domain *d, Lane lane, uint32_t width) {
  return (Lane){term_any_extend(d, lane.bits, width), lane.poison};
}

static void join_lanes(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  Lane *next = op->results->lanes;
  for (uint32_t i = 0; i < op->operand_count; i++)
    for (uint32_t k = 0; k < value_lane_count(op->operands[i]); k++)
      *next++ = resized(d, op->operands[i].lanes[k], op->results->type.bits);
}

// The last operand, which counts bits or else lanes.
static uint64_t offset_of(const Operation *op, bool in_lanes) {
  uint64_t offset = op->operands[op->operand_count - 1].lanes->bits.word;
  return in_lanes ? offset * op->results->type.bits : offset;
}

static void extract(Domain *d, const Operation *op, unsigned in_lanes) {
  fill_from(d, op->results, op->operands[0], offset_of(op, in_lanes), false);
}

static void insert(Domain *d, const Operation *op, unsigned in_lanes) {
  uint32_t lane_bits = op->results->type.bits;
  uint64_t low = offset_of(op, in_lanes);
  uint64_t end = low + type_bits(op->operands[1].type);
  for (uint32_t i = 0; i < value_lane_count(*op->results); i++) {
    Lane lane = op->operands[0].lanes[i];
    uint64_t base = (uint64_t)i * lane_bits;
    uint64_t from = MAX(low, base);
    uint64_t to = MIN(end, base + lane_bits);
    if (from < to) {
      Lane part = slice(d, op->operands[1], from - low, to - from, false);
      lane.poison = to - from == lane_bits ? part.poison : term_or(d, lane.poison, part.poison);
      lane.bits = term_insert(d, lane.bits, part.bits, from - base);
    }
    op->results->lanes[i] = lane;
  }
}

static Term is_index(Domain *d, Term index, uint32_t number) {
  bool fits = index.width >= INT_WORD_BITS || number <= word_mask(index.width);
  return fits ? term_eq(d, index, term_u64(d, index.width, number)) : term_bool(false);
}

static Term is_bad_index(Domain *d, Lane index, Value vector) {
  return term_implies(d, term_below(d, index.bits, value_lane_count(vector)), index.poison);
}

static void extract_element(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  Value vector = op->operands[0];
  Lane index = *op->operands[1].lanes;
  Lane lane = vector.lanes[0];
  for (uint32_t i = 1; i < value_lane_count(vector); i++)
    lane = lane_select(d, is_index(d, index.bits, i), vector.lanes[i], lane);
  lane.poison = term_or(d, lane.poison, is_bad_index(d, index, vector));
  *op->results->lanes = resized(d, lane, op->results->type.bits);
}

static void insert_element(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  Value vector = op->operands[0];
  Lane element = resized(d, *op->operands[1].lanes, vector.type.bits);
  Lane index = *op->operands[2].lanes;
  Term bad = is_bad_index(d, index, vector);
  for (uint32_t i = 0; i < value_lane_count(vector); i++) {
    Lane lane = lane_select(d, is_index(d, index.bits, i), element, vector.lanes[i]);
    op->results->lanes[i] = (Lane){lane.bits, term_or(d, lane.poison, bad)};
  }
}

// MIR says undef, but the IR that it comes from says poison, and LLVM's combines rely on each.
static Lane unpicked_lane(Domain *d, uint32_t width) {
  return (Lane){term_undef(d, width), term_doubt(d, 1)};
}

static Lane shuffled_lane(Domain *d, const Operation *op, Term index) {
  uint32_t count = value_lane_count(op->operands[0]);
  Lane lane = op->operands[0].lanes[0];
  for (uint32_t i = 1; i < 2 * count; i++)
    lane = lane_select(d, is_index(d, index, i), op->operands[i / count].lanes[i % count], lane);
  term_reuse(d, (Term *)&lane, 2);
  return lane_select(d, term_sign(d, index), unpicked_lane(d, lane.bits.width), lane);
}

static void shuffle(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  uint32_t count = value_lane_count(op->operands[0]);
  for (uint32_t i = 0; i < value_lane_count(*op->results); i++) {
    uint64_t index = op->operands[2].lanes[i].bits.word;
    Lane *lane = &op->results->lanes[i];
    if (!term_is_constant(op->operands[2].lanes[i].bits)) {
      *lane = shuffled_lane(d, op, op->operands[2].lanes[i].bits);
    } else if (index >= 2 * (uint64_t)count) {
      *lane = unpicked_lane(d, op->results->type.bits);
    } else {
      // A lane that is picked twice is used twice.
      *lane = op->operands[index / count].lanes[index % count];
      if (term_holds_undef(lane->bits))
        term_reuse(d, (Term *)lane, 2);
      *lane = lane_doubting_undef(d, *lane); // picking an undef lane may become picking none
    }
  }
}

static void compress(Domain *d, const Operation *op, unsigned variant) {
  (void)variant;
  enum { PLACE_BITS = 17 };
  uint32_t count = value_lane_count(*op->results);
  Lane *result = memcpy(op->results->lanes, op->operands[2].lanes, count * sizeof(Lane));
  Term place = term_word(PLACE_BITS, 0);
  Term bad_mask = term_bool(false);
  for (uint32_t i = 0; i < count; i++) {
    Lane mask = op->operands[1].lanes[i];
    Term chosen = meaning_condition(d, mask.bits);
    bool known = term_is_constant(place);
    for (uint32_t k = known ? place.word : 0; k <= (known ? place.word : i); k++)
      result[k] = lane_select(d, term_and(d, chosen, is_index(d, place, k)),
                              op->operands[0].lanes[i], result[k]);
    place = term_add(d, place, term_zext(d, chosen, PLACE_BITS));
    bad_mask = term_or(d, bad_mask, mask.poison);
  }
  for (uint32_t i = 0; i < count; i++)
    result[i].poison = term_or(d, result[i].poison, bad_mask);
}

static void reduce(Domain *d, const Operation *op, unsigned opcode) {
  Value vector = op->operands[op->operand_count - 1];
  bool has_start = op->operand_count > 1;
  Type type = type_element(vector.type);
  Lane total = resized(d, *op->operands[0].lanes, type.bits);
  Lane next = total;
  Value operands[] = {{type, &total}, {type, NULL}};
  Operation step = {.opcode = opcode,
                    .flags = term_and(d, op->flags, flags_term(opcode_info(op->opcode)->flags)),
                    .operands = operands,
                    .operand_count = 2,
                    .results = &(Value){type, &next},
                    .result_count = 1};
  bool is_unordered =
      !has_start && (opcode == G_FADD || opcode == G_FMUL) && value_lane_count(vector) > 2;
  if (is_unordered)
    step.flags = term_or(d, step.flags, flags_term(FLAG_REASSOC));
  Term undefined = term_bool(false);
  for (uint32_t i = !has_start; i < value_lane_count(vector); i++) {
    operands[1].lanes = &vector.lanes[i];
    meaning_apply(d, &step, &undefined);
    total = next;
  }
  FloatFormat format = type_float_format(type);
  if (!has_start && !type_is_vector(vector.type) && format &&
      opcode_info(op->opcode)->types[0].elements == ELEMENT_FLOAT) // a NaN need not keep its bits
    total.bits = term_ite(d, term_float_is(d, format, total.bits, FLOAT_ANY_NAN),
                          term_xor(d, total.bits, term_doubt(d, type.bits)), total.bits);
  if (is_unordered) {
    Term lanes = slice(d, vector, 0, type_bits(vector.type), false).bits;
    Leeway order = {LEEWAY_ORDER, term_bool(true),
                    term_concat(d, term_bool(opcode == G_FADD), lanes)};
    total.bits = term_xor(d, total.bits, term_leeway(d, order, type.bits));
  }
  *op->results->lanes = resized(d, total, op->results->type.bits);
}

#define JOINS "A lane of the result is poison if any bit of it comes from poison."
#define BAD_INDEX "Poison if index is poison or past the last lane."
#define ANY_LANE "Poison if any lane is."
#define ANY_ORDER ANY_LANE " It may round as any order of the lanes would."

const Meaning VECTOR_MEANINGS[OPCODE_TARGET_FIRST] = {
    [OP_COPY] = {.whole = copy},
    [G_BITCAST] = {.whole = copy, true, JOINS},
    [G_UNMERGE_VALUES] = {.whole = unmerge},
    [G_MERGE_VALUES] = {.whole = merge},
    [G_BUILD_VECTOR] = {.whole = join_lanes},
    [G_BUILD_VECTOR_TRUNC] = {.whole = join_lanes},
    [G_CONCAT_VECTORS] = {.whole = join_lanes},
    [G_EXTRACT] = {.whole = extract, false, JOINS},
    [G_INSERT] = {.whole = insert, false, JOINS},
    [G_EXTRACT_SUBVECTOR] = {.whole = extract, true},
    [G_INSERT_SUBVECTOR] = {.whole = insert, true},
    [G_EXTRACT_VECTOR_ELT] = {.whole = extract_element, .hazards = BAD_INDEX},
    [G_INSERT_VECTOR_ELT] = {.whole = insert_element, .hazards = BAD_INDEX},
    [G_SHUFFLE_VECTOR] = {.whole = shuffle, .hazards = "A lane is undef where the mask is."},
    [G_VECTOR_COMPRESS] = {.whole = compress, .hazards = "Poison if any lane of the mask is."},
    [G_VECREDUCE_ADD] = {.whole = reduce, G_ADD, ANY_LANE},
    [G_VECREDUCE_MUL] = {.whole = reduce, G_MUL, ANY_LANE},
    [G_VECREDUCE_AND] = {.whole = reduce, G_AND, ANY_LANE},
    [G_VECREDUCE_OR] = {.whole = reduce, G_OR, ANY_LANE},
    [G_VECREDUCE_XOR] = {.whole = reduce, G_XOR, ANY_LANE},
    [G_VECREDUCE_SMAX] = {.whole = reduce, G_SMAX, ANY_LANE},
    [G_VECREDUCE_SMIN] = {.whole = reduce, G_SMIN, ANY_LANE},
    [G_VECREDUCE_UMAX] = {.whole = reduce, G_UMAX, ANY_LANE},
    [G_VECREDUCE_UMIN] = {.whole = reduce, G_UMIN, ANY_LANE},
    [G_VECREDUCE_SEQ_FADD] = {.whole = reduce, G_FADD, ANY_LANE},
    [G_VECREDUCE_SEQ_FMUL] = {.whole = reduce, G_FMUL, ANY_LANE},
    [G_VECREDUCE_FADD] = {.whole = reduce, G_FADD, ANY_ORDER},
    [G_VECREDUCE_FMUL] = {.whole = reduce, G_FMUL, ANY_ORDER},
    [G_VECREDUCE_FMAX] = {.whole = reduce, G_FMAXNUM, ANY_LANE},
    [G_VECREDUCE_FMIN] = {.whole = reduce, G_FMINNUM, ANY_LANE},
    [G_VECREDUCE_FMAXIMUM] = {.whole = reduce, G_FMAXIMUM, ANY_LANE},
    [G_VECREDUCE_FMINIMUM] = {.whole = reduce, G_FMINIMUM, ANY_LANE},
};
