// The back ends agree: Z3 confirms that each opcode's formula equals the table of its concrete
// results, and what is known of a partial result holds of every concrete one.
#include "base/random.h"
#include "mir/opcode_types.h"
#include "semantics/smt/solver.h"
#include "semantics/term/graph.h"
#include "tests/support/test.h"

enum { WIDEST = 4, TIME_LIMIT = 120000 };

typedef struct Case {
  Opcode opcode;
  Type types[OPCODE_MAX_TYPES];
  uint64_t immediate;
  bool with_poison;
} Case;

// Hands out the bits of one term, which holds all the inputs of a case.
typedef struct Feed {
  Domain *d;
  Term all;
  uint32_t used;
} Feed;

static Term take(Feed *feed, uint32_t width) {
  feed->used += width;
  return term_extract(feed->d, feed->all, feed->used - width, width);
}

static Value take_operand(Feed *feed, const Case *c, const Slot *slot) {
  if (slot->kind != SLOT_REGISTER)
    return value_immediate(feed->d, term_word(INT_WORD_BITS, c->immediate));
  Value value = value_new(feed->d, c->types[slot->type_index]);
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    value.lanes[i].bits = take(feed, value.type.bits);
    value.lanes[i].poison = c->with_poison ? take(feed, 1) : term_bool(false);
  }
  return value;
}

// Everything that the operation gives, as one term.
static Term evaluate(Feed *feed, const Case *c, Flags flags) {
  Domain *d = feed->d;
  const OpcodeInfo *info = opcode_info(c->opcode);
  Value values[OPCODE_MAX_SLOTS];
  for (uint32_t i = 0; i < info->slot_count; i++)
    values[i] = i < info->def_count ? value_new(d, c->types[info->slots[i].type_index])
                                    : take_operand(feed, c, &info->slots[i]);
  Operation operation = {.opcode = c->opcode,
                         .flags = flags_term(0),
                         .operands = values + info->def_count,
                         .operand_count = info->slot_count - info->def_count,
                         .results = values,
                         .result_count = info->def_count};
  for (uint32_t bit = 0; bit < FLAG_BIT_COUNT; bit++)
    if (flags >> bit & 1)
      operation.flags = term_insert(d, operation.flags, take(feed, 1), bit);
  Term outcome = term_bool(false);
  assert_true(meaning_apply(d, &operation, &outcome));
  for (uint32_t i = 0; i < info->def_count; i++)
    for (uint32_t k = 0; k < value_lane_count(values[i]); k++)
      outcome = term_concat(d, term_concat(d, values[i].lanes[k].poison, values[i].lanes[k].bits),
                            outcome);
  return outcome;
}

static Flags integer_flags(const Case *c) {
  return opcode_info(c->opcode)->flags & ~FLAGS_FAST_MATH;
}

static Term run(Domain *d, const Case *c, Term inputs) {
  return evaluate(&(Feed){d, inputs, 0}, c, integer_flags(c));
}

static uint32_t input_bits(Domain *d, const Case *c) {
  Feed feed = {d, term_word(INT_WORD_BITS, 0), 0};
  evaluate(&feed, c, integer_flags(c));
  return MAX(feed.used, 1);
}

// The concrete results for all values of the low `count` bits, as a decision tree.
static Term table(Domain *d, const Case *c, Term inputs, uint64_t known, uint32_t count) {
  if (!count--) {
    ArenaMark mark = arena_mark(d->arena);
    Term outcome = run(d, c, term_word(inputs.width, known));
    arena_rewind(d->arena, mark);
    return outcome;
  }
  return term_ite(d, term_bit(d, inputs, count),
                  table(d, c, inputs, known | UINT64_C(1) << count, count),
                  table(d, c, inputs, known, count));
}

static void check_partial(Domain *d, const Case *c, uint32_t bits) {
  enum { TRIES = 40 };
  Random random = {c->opcode};
  for (int i = 0; i < TRIES; i++) {
    Term inputs = term_word(bits, random_next(&random));
    uint64_t half = random_next(&random);
    Term hidden = term_word(bits, half & random_next(&random));
    Domain unknown = {.arena = d->arena, .mode = CHOOSE_UNKNOWN};
    Domain fixed = {.arena = d->arena, .fill = random_next(&random)};
    Partial known = partial_of(d, run(&unknown, c, partial_term(d, inputs, hidden)));
    assert_true(term_identical(term_and_not(d, run(&fixed, c, inputs), known.unknown), known.ones));
  }
}

// Returns the condition under which the two back ends differ.
static Term disagreement(Domain *d, const Case *c) {
  uint32_t bits = input_bits(d, c);
  check_partial(d, c, bits);
  Term inputs = term_variable(d, bits);
  return term_ne(d, run(d, c, inputs), table(d, c, inputs, 0, bits));
}

// The immediates that the opcode takes: [*first, *last].
static void immediate_range(const Case *c, uint64_t *first, uint64_t *last) {
  const OpcodeInfo *info = opcode_info(c->opcode);
  uint64_t width = c->types[0].bits;
  *first = *last = 0;
  if (c->opcode == G_ICMP) {
    *first = ICMP_EQ;
    *last = ICMP_SLE;
  } else if (c->opcode == G_EXTRACT || c->opcode == G_INSERT) {
    *last = MAX(type_bits(c->types[0]), type_bits(c->types[1])) -
            MIN(type_bits(c->types[0]), type_bits(c->types[1]));
  } else if (info->slots[info->slot_count - 1].kind != SLOT_REGISTER && c->opcode != G_FCONSTANT) {
    *first = opcode_has(c->opcode, OPCODE_HINT) || c->opcode == G_SEXT_INREG;
    *last = width;
  }
}

static bool is_integer_opcode(Opcode opcode) {
  const OpcodeInfo *info = opcode_info(opcode);
  for (uint32_t i = 0; i < info->type_count; i++)
    if (info->types[i].elements == ELEMENT_FLOAT)
      return false;
  return meaning_exists(opcode) && info->variadic == VARIADIC_NONE && opcode != G_SHUFFLE_VECTOR &&
         opcode != G_EXTRACT_SUBVECTOR && opcode != G_INSERT_SUBVECTOR;
}

// A scalar if the opcode takes one there; else a pointer, or a vector of two.
static Type type_for(const TypeRule *rule, uint32_t bits, bool wants_vector) {
  Type type = rule->elements == ELEMENT_POINTER ? type_pointer(0, bits) : type_scalar(bits);
  return wants_vector || !(rule->shapes & SHAPE_SCALAR) ? type_vector(2, type) : type;
}

// Every assignment of widths 1 to 4 to the opcode's types that the verifier accepts.
static unsigned check_opcode(Domain *d, Opcode opcode) {
  const OpcodeInfo *info = opcode_info(opcode);
  bool reduces = opcode >= G_VECREDUCE_ADD && opcode <= G_VECREDUCE_UMIN;
  unsigned count = 0;
  Term differs = term_bool(false);
  for (unsigned widths = 0; widths < 1U << 2 * info->type_count; widths++) {
    Case c = {.opcode = opcode, .with_poison = true};
    for (uint32_t i = 0; i < info->type_count; i++)
      c.types[i] = type_for(&info->types[i], (widths >> 2 * i) % WIDEST + 1, reduces && i);
    if (!opcode_accepts_types(opcode, c.types, TYPES_USUAL, NULL))
      continue;
    uint64_t last = 0;
    for (immediate_range(&c, &c.immediate, &last); c.immediate <= last; c.immediate++) {
      differs = term_or(d, differs, disagreement(d, &c));
      count++;
    }
  }
  Solution solution = solver_satisfy(d, differs, TIME_LIMIT);
  if (solution.result != SOLVE_NONE)
    fail_msg("%s: %s", opcode_name(opcode), solution.reason ? solution.reason : "they differ");
  return count;
}

TEST(integer_back_ends_agree_exhaustively_at_small_widths) {
  Arena arena = {0};
  unsigned opcodes = 0;
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_TARGET_FIRST; opcode++) {
    if (is_integer_opcode(opcode))
      opcodes += check_opcode(&(Domain){.arena = &arena}, opcode) > 0;
    arena_clear(&arena);
  }
  assert_true(opcodes >= 100);
  arena_free(&arena);
}

static Term random_half(Random *random) {
  static const uint16_t edges[] = {0,      0x8000, 1,      0x03ff, 0x0400, 0x3c00, 0xbc00, 0x3800,
                                   0x7bff, 0x7c00, 0xfc00, 0x7e00, 0x7c01, 0xd800, 0x5800, 0xd808};
  return term_word(16, random_one_in(random, 2) ? edges[random_below(random, COUNT_OF(edges))]
                                                : random_next(random));
}

// Z3 is given the operands as variables with equations, so it does the arithmetic itself.
static void check_float_opcode(Domain *d, Case *c) {
  enum { TRIES = 6 };
  Random random = {c->opcode};
  for (int i = 0; i < TRIES; i++) {
    c->immediate = random_below(&random, c->opcode == G_IS_FPCLASS ? 1 << 10 : FCMP_TRUE + 1);
    Term values = term_concat(d, random_half(&random),
                              term_concat(d, random_half(&random), random_half(&random)));
    Term inputs = term_variable(d, values.width);
    Term expected = run(d, c, values);
    Term actual = run(d, c, inputs);
    Type type = c->types[0];
    Term same = term_eq(d, actual, expected);
    if (opcode_info(c->opcode)->types[0].elements == ELEMENT_FLOAT) {
      Term both[] = {term_extract(d, actual, 1, type.bits),
                     term_extract(d, expected, 1, type.bits)};
      Term nan = term_bool(true);
      for (int k = 0; k < 2; k++)
        nan = term_and(d, nan, term_float_is(d, type_float_format(type), both[k], FLOAT_ANY_NAN));
      same = term_or(d, same, nan);
    }
    Term goal = term_and_not(d, term_eq(d, inputs, values), same);
    if (solver_satisfy(d, goal, TIME_LIMIT).result != SOLVE_NONE)
      fail_msg("%s on %llx", opcode_name(c->opcode), (unsigned long long)values.word);
  }
}

TEST(float_back_ends_agree) {
  const Type half = type_scalar(16);
  const Type byte = type_scalar(8);
  Case cases[] = {{G_FSUB, .types = {half}},
                  {G_FMUL, .types = {half}},
                  {G_FDIV, .types = {half}},
                  {G_FMA, .types = {half}},
                  {G_FSQRT, .types = {half}},
                  {G_FCEIL, .types = {half}},
                  {G_INTRINSIC_ROUND, .types = {half}},
                  {G_FMINIMUM, .types = {half}},
                  {G_FMAXNUM, .types = {half}},
                  {G_FCMP, .types = {type_scalar(1), half}},
                  {G_IS_FPCLASS, .types = {type_scalar(1), half}},
                  {G_FPTOSI, .types = {byte, half}},
                  {G_FPTOUI_SAT, .types = {byte, half}},
                  {G_SITOFP, .types = {half, half}},
                  {G_FPEXT, .types = {type_scalar(32), half}},
                  {G_FPTRUNC, .types = {half, type_scalar(32)}}};
  Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_float_opcode(&(Domain){.arena = &arena}, &cases[i]);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integer_back_ends_agree_exhaustively_at_small_widths),
      cmocka_unit_test(float_back_ends_agree),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
