#include "explain/example.h"

#include "explain/reference.h"
#include "mir/opcode_types.h"
#include "semantics/opcodes/meaning.h"

enum { SAMPLE_COUNT = 8, MOST_TRIALS = SAMPLE_COUNT * SAMPLE_COUNT, MOST_OPERANDS = 8 };

static const int64_t INTEGER_SAMPLES[SAMPLE_COUNT] = {-13, 3, 2, 1, 100, 0, -1, -128};
static const double FLOAT_SAMPLES[SAMPLE_COUNT] = {
    2.5, -1.25, 4, 0.5, 1e30, 0, __builtin_inf(), __builtin_nan("")};

typedef enum Outcome { OUTCOME_NONE, OUTCOME_VALUE, OUTCOME_POISON, OUTCOME_UNDEFINED } Outcome;

typedef struct Example {
  Domain domain;
  Opcode opcode;
  Type types[OPCODE_MAX_TYPES];
  uint32_t def_count, count;
  Flags flags;
  Value values[MOST_OPERANDS]; // the results, then the operands
} Example;

static bool choose_types(Example *example, uint32_t index) {
  const Type s8 = type_scalar(8), s16 = type_scalar(16), s32 = type_scalar(32);
  const Type candidates[] = {s8,
                             type_scalar(1),
                             s16,
                             s32,
                             type_scalar(64),
                             type_pointer(0, 64),
                             type_pointer(1, 64),
                             type_vector(2, s8),
                             type_vector(4, s8),
                             type_vector(2, s32)};
  const OpcodeInfo *info = opcode_info(example->opcode);
  if (index == info->type_count)
    return opcode_part_count(example->opcode, example->types) < MOST_OPERANDS;
  bool is_float = info->types[index].elements == ELEMENT_FLOAT;
  // A first round leaves out what is valid but teaches little.
  for (size_t i = 0; i < 2 * COUNT_OF(candidates); i++) {
    Type type = example->types[index] = candidates[i % COUNT_OF(candidates)];
    bool is_odd = is_float
                      ? type.bits < 32
                      : (type.bits == 1) != !!(info->types[index].relations & RELATION_BOOLEAN);
    is_odd |= index + 1 == info->type_count && !type_is_vector(type) &&
              str_contains(str_from(info->name), "REDUCE");
    if ((!is_odd || i >= COUNT_OF(candidates)) && (type.bits > 1 || !is_odd) &&
        opcode_accepts_types(example->opcode, example->types, TYPES_USUAL, NULL) &&
        choose_types(example, index + 1))
      return true;
  }
  example->types[index] = NO_TYPE;
  return false;
}

static const Slot *slot_at(const Example *example, uint32_t index) {
  return opcode_slot(example->opcode, index, example->count);
}

static Type type_at(const Example *example, uint32_t index) {
  const Slot *slot = slot_at(example, index);
  return slot->type_index == SLOT_UNTYPED ? example->types[0] : example->types[slot->type_index];
}

static bool holds_floats(const Example *example, uint32_t index) {
  const Slot *slot = slot_at(example, index);
  return slot->kind == SLOT_FLOAT ||
         (slot->type_index != SLOT_UNTYPED &&
          opcode_info(example->opcode)->types[slot->type_index].elements == ELEMENT_FLOAT);
}

static uint64_t sample_immediate(const Slot *slot) {
  Str name = str_from(slot->name);
  if (slot->kind != SLOT_IMMEDIATE)
    return slot->kind == SLOT_INTEGER_PREDICATE ? ICMP_SLT : FCMP_OLT;
  return str_is_among(name, "bits align scale classes") ? 4 : str_is(name, "mode");
}

static Value sample_value(Example *example, uint32_t index, uint32_t choice) {
  Domain *domain = &example->domain;
  SlotKind kind = slot_at(example, index)->kind;
  if (kind == SLOT_IMMEDIATE || kind == SLOT_INTEGER_PREDICATE || kind == SLOT_FLOAT_PREDICATE)
    return value_immediate(domain, term_word(64, sample_immediate(slot_at(example, index))));
  Type type = type_at(example, index);
  Value value = value_new(domain, kind == SLOT_SHUFFLE_MASK ? type_with_bits(type, 32) : type);
  for (uint32_t lane = 0; lane < value_lane_count(value); lane++) {
    uint32_t sample = (choice + 2 * lane) % SAMPLE_COUNT;
    Term bits = term_i64(domain, type.bits, INTEGER_SAMPLES[sample]);
    if (kind == SLOT_SHUFFLE_MASK)
      bits = term_word(32, 3 - 3 * lane);
    else if (holds_floats(example, index))
      bits = term_from_int(
          float_from_double(domain->arena, type_float_format(type), FLOAT_SAMPLES[sample]));
    value.lanes[lane] = lane_of(bits);
  }
  return value;
}

// The trial varies the last two operands; trial 0 takes the samples in their order.
static Outcome compute(Example *example, uint32_t trial, Flags flags) {
  example->flags = flags;
  for (uint32_t i = example->count; i-- > 0; trial /= SAMPLE_COUNT)
    example->values[i] = i < example->def_count
                             ? value_new(&example->domain, type_at(example, i))
                             : sample_value(example, i, i - example->def_count + trial);
  Operation operation = {example->opcode,
                         flags_term(flags),
                         example->values + example->def_count,
                         example->values,
                         example->count - example->def_count,
                         .result_count = example->def_count};
  Term undefined = term_bool(false);
  example->domain.choice_count = 0;
  if (!meaning_apply(&example->domain, &operation, &undefined))
    return OUTCOME_NONE;
  if (term_is_true(undefined))
    return OUTCOME_UNDEFINED;
  return term_is_true(example->values[0].lanes[0].poison) ? OUTCOME_POISON : OUTCOME_VALUE;
}

static void print_lane(Buf *out, Example *example, uint32_t index, Lane lane) {
  char text[FLOAT_TEXT_SIZE];
  if (term_is_true(lane.poison)) {
    buf_text(out, "poison");
  } else if (holds_floats(example, index)) {
    float_to_decimal(type_float_format(type_at(example, index)), term_int(lane.bits), text);
    buf_text(out, text);
  } else {
    buf_text(out, int_to_decimal(example->domain.arena, term_int(lane.bits), lane.bits.width > 1));
  }
}

static void print_operand(Buf *out, Example *example, uint32_t index) {
  Value value = example->values[index];
  SlotKind kind = slot_at(example, index)->kind;
  if (kind == SLOT_INTEGER_PREDICATE || kind == SLOT_FLOAT_PREDICATE) {
    buf_format(out, "%spred(%s)", kind == SLOT_FLOAT_PREDICATE ? "float" : "int",
               predicate_name((Predicate)value.lanes[0].bits.word));
    return;
  }
  bool is_mask = kind == SLOT_SHUFFLE_MASK, is_vector = type_is_vector(value.type);
  buf_text(out, is_mask ? "shufflemask(" : is_vector ? "<" : "");
  for (uint32_t lane = 0; lane < value_lane_count(value); lane++) {
    buf_text(out, lane ? ", " : "");
    print_lane(out, example, index, value.lanes[lane]);
  }
  buf_text(out, is_mask ? ")" : is_vector ? ">" : "");
  if (kind == SLOT_REGISTER && (is_vector || !term_is_true(value.lanes[0].poison)))
    buf_format(out, "(%s)", type_text(example->domain.arena, value.type));
}

static void print_operands(Buf *out, Example *example, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++) {
    buf_text(out, i == first ? " " : ", ");
    print_operand(out, example, i);
  }
}

static void print_first(Buf *out, Example *example, Outcome wanted, Flags flag) {
  uint32_t trial = 0;
  while (trial < MOST_TRIALS && ((flag && compute(example, trial, 0) != OUTCOME_VALUE) ||
                                 compute(example, trial, flag) != wanted))
    trial++;
  if (trial == MOST_TRIALS)
    return;
  Buf text = {0};
  buf_format(&text, "%s %s", flag ? flag_name(flag) : "", opcode_name(example->opcode));
  print_operands(&text, example, example->def_count, example->count);
  if (wanted == OUTCOME_UNDEFINED) {
    buf_text(&text, " is undefined behaviour");
  } else {
    buf_text(&text,
             wanted == OUTCOME_VALUE && example->domain.choice_count ? " may give" : " gives");
    print_operands(&text, example, 0, example->def_count);
  }
  flush_field(out, "example", &text);
}

void opcode_print_examples(Buf *out, Opcode opcode) {
  Arena arena = {0};
  Example example = {.domain = {.arena = &arena}, .opcode = opcode};
  const OpcodeInfo *info = opcode_info(opcode);
  if (!meaning_exists(opcode) || !info->type_count || !choose_types(&example, 0))
    return;
  uint32_t parts = opcode_part_count(opcode, example.types);
  example.count = info->slot_count + parts - 1;
  example.def_count = info->variadic == VARIADIC_DEFS ? parts : info->def_count;
  for (Outcome outcome = OUTCOME_VALUE; outcome <= OUTCOME_UNDEFINED; outcome++)
    print_first(out, &example, outcome, 0);
  for (Flags rest = info->flags & FLAGS_POISON; rest; rest &= rest - 1)
    print_first(out, &example, OUTCOME_POISON, rest & -rest);
  arena_free(&arena);
}
