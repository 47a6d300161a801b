// No method of deciding a formula may say that it has no solution when one was planted in it, and
// no simplification may change its value.
#include "base/clock.h"
#include "semantics/opcodes/sample.h"
#include "semantics/smt/claim_parts.h"
#include "semantics/smt/decide.h"
#include "tests/support/test.h"

enum { FORMULAS = 2000, STEPS = 1 << 14, MOST_VARIABLES = 3, DEPTH = 3, PARTS = 3, SECONDS = 1 };

typedef enum Family {
  FAMILY_ANY,
  FAMILY_LOGIC,
  FAMILY_SHIFTS,
  FAMILY_RING,
  FAMILY_FLOATS,
  FAMILIES
} Family;

typedef struct Maker {
  Arena arena;
  Domain d;
  Sampler sampler;
  Family family;
  Term variables[MOST_VARIABLES];
  Model planted;
} Maker;

static uint32_t below(Maker *m, uint32_t bound) { return random_below(&m->sampler.random, bound); }

static Term word(Maker *m, unsigned depth);

static Term comparison(Maker *m, unsigned depth) {
  Term a = word(m, depth), b = word(m, depth);
  return term_binary(&m->d, m->family == FAMILY_LOGIC ? TERM_EQ : TERM_EQ + below(m, 5) % 3, a, b);
}

static Term leaf(Maker *m) {
  uint32_t width = m->variables[0].width;
  if (below(m, 4))
    return m->variables[below(m, MOST_VARIABLES)];
  return m->family == FAMILY_LOGIC ? term_i64(&m->d, width, -(int64_t)below(m, 2))
                                   : sample_bits(&m->sampler, &m->d, width);
}

static Term float_operation(Maker *m, Term a, unsigned depth) {
  static const FloatOp ops[] = {FLOAT_ADD, FLOAT_SUB, FLOAT_MUL, FLOAT_DIV, FLOAT_FMA};
  Domain *d = &m->d;
  FloatFormat format = float_format_of_width(a.width);
  Term x[] = {a, word(m, depth), leaf(m)};
  switch (below(m, 6)) {
  case 0: return term_xor(d, a, term_signed_min(d, a.width));
  case 1: return term_float_scale(d, format, a, term_sext(d, term_extract(d, x[1], 0, 9), 32));
  case 2:
    return term_zext(d, term_float_to_int(d, format, a, 1 + below(m, a.width), below(m, 2), x),
                     a.width);
  default: return term_float(d, format, ops[below(m, COUNT_OF(ops))], x);
  }
}

static Term shifted(Maker *m, Term a, unsigned depth) {
  Domain *d = &m->d;
  Term amount = word(m, depth / 2);
  if (below(m, 2))
    amount = term_zext(d, term_zext(d, amount, count_bits(a.width)), a.width);
  a = term_binary(d, TERM_SHL + below(m, 3), a, amount);
  return below(m, 2) ? a : term_binary(d, TERM_SHL + below(m, 3), a, amount);
}

static Term word(Maker *m, unsigned depth) {
  if (!depth-- || !below(m, 6))
    return leaf(m);
  Domain *d = &m->d;
  Term a = word(m, depth);
  uint32_t width = a.width, low = below(m, width), count = 1 + below(m, width - low);
  if (!below(m, 6)) {
    Term condition = comparison(m, depth / 2);
    return term_ite(d, condition, a, word(m, depth));
  }
  if (m->family == FAMILY_FLOATS)
    return float_operation(m, a, depth);
  if (m->family == FAMILY_LOGIC || (m->family == FAMILY_SHIFTS && !below(m, 4)))
    return term_binary(d, TERM_AND + below(m, 3), a, word(m, depth));
  if (!below(m, 4))
    return (below(m, 2) ? term_zext : term_sext)(d, term_extract(d, a, below(m, 2) * low, count),
                                                 width);
  if (!below(m, 8))
    return term_unary(d, TERM_POPCOUNT + below(m, 4), a, width, 0);
  if (m->family == FAMILY_SHIFTS || !below(m, 5))
    return shifted(m, a, depth);
  static const TermOp ops[] = {TERM_ADD,  TERM_SUB,  TERM_MUL,  TERM_XOR,  TERM_AND,   TERM_OR,
                               TERM_UDIV, TERM_UREM, TERM_SDIV, TERM_SREM, TERM_UMULH, TERM_SMULH};
  return term_binary(d, ops[below(m, m->family == FAMILY_RING ? 3 : COUNT_OF(ops))], a,
                     word(m, depth));
}

static Term planted_value(Maker *m, Term a) {
  return term_from_int(model_value(&m->d, &m->planted, a));
}

static Term made_true(Maker *m, Term truth) {
  return term_is_true(planted_value(m, truth)) ? truth : term_not(&m->d, truth);
}

// Half of the goals have no other solution, so that an operation must give just the right value.
static Term make_goal(Maker *m, uint64_t seed) {
  static const uint32_t widths[] = {2, 3, 5, 8, 13, 16, 32, 64, 65}, floats[] = {16, 32, 64};
  *m = (Maker){.d = {&m->arena, .mode = CHOOSE_SYMBOLIC}, .sampler = {{seed}, .number = 1}};
  Domain *d = &m->d;
  m->family = seed % FAMILIES;
  uint32_t width = m->family == FAMILY_FLOATS ? floats[below(m, COUNT_OF(floats))]
                                              : widths[below(m, COUNT_OF(widths))];
  bool is_pinned = below(m, 2) && m->family != FAMILY_LOGIC;
  Term goal = term_bool(true);
  for (unsigned i = 0; i < MOST_VARIABLES; i++) {
    Term variable = m->variables[i] = term_variable(d, width);
    Term value = sample_bits(&m->sampler, d, width);
    model_set(d, &m->planted, variable, term_int(value));
    if (is_pinned)
      goal = term_and(d, goal,
                      term_and(d, term_ule(d, variable, value), term_ule(d, value, variable)));
  }
  for (unsigned i = 0; i < PARTS; i++) {
    Term a = word(m, DEPTH),
         b = below(m, 2) && m->family != FAMILY_LOGIC ? planted_value(m, a) : leaf(m);
    goal = term_and(d, goal, made_true(m, below(m, 2) ? term_eq(d, a, b) : comparison(m, DEPTH)));
  }
  return goal;
}

static void test_diagrams_keep_each_solution(void **state) {
  (void)state;
  Bdds bdds = {0};
  unsigned found = 0;
  for (uint64_t seed = 0; seed < FORMULAS; seed++) {
    Maker m;
    Term goal = make_goal(&m, seed);
    Equations made = {0};
    Term reduced = narrow_columns(&m.d, propagate(&m.d, goal, &made), &made);
    Solution solution = decide(&m.d, reduced, &bdds, STEPS, false);
    if (solution.result == SOLVE_FOUND)
      propagate_back(&m.d, &made, solution.model);
    if (solution.result == SOLVE_NONE ||
        (solution.result == SOLVE_FOUND && !model_value(&m.d, solution.model, goal).word) ||
        decide(&m.d, forget_shared_shifts(&m.d, goal), &bdds, STEPS, false).result == SOLVE_NONE ||
        !term_is_true(planted_value(&m, loosen_to(&m.d, goal, m.variables[0]))) ||
        !term_is_true(planted_value(&m, encode_prepare(&m.d, goal))))
      fail_msg("seed %u", (unsigned)seed);
    found += solution.result == SOLVE_FOUND;
    arena_free(&m.arena);
  }
  bdds_free(&bdds);
  assert_true(found > FORMULAS / 2);
}

// A product or division of extended or truncated variables, so that a goal has several widths.
static Term mixed_product(Maker *m, uint32_t width, const Term *x) {
  static const TermOp ops[] = {TERM_MUL,  TERM_UMULH, TERM_SMULH, TERM_UDIV,
                               TERM_UREM, TERM_SDIV,  TERM_SREM};
  Term (*resize)(Domain *, Term, uint32_t) = below(m, 2) ? term_zext : term_sext;
  return term_binary(&m->d, ops[below(m, COUNT_OF(ops))], resize(&m->d, x[0], width),
                     resize(&m->d, x[1], width));
}

static void test_products_at_several_widths(void **state) {
  (void)state;
  static const uint32_t widths[] = {8, 8, 11, 16, 24, 32};
  Bdds bdds = {0};
  for (uint64_t seed = 0; seed < FORMULAS; seed++) {
    Maker m = {.d = {&m.arena, .mode = CHOOSE_SYMBOLIC}, .sampler = {{seed}, .number = 1}};
    Domain *d = &m.d;
    uint32_t width = widths[below(&m, COUNT_OF(widths))];
    Term goal = term_bool(true), x[] = {term_variable(d, width), term_variable(d, width)};
    for (size_t i = 0; i < COUNT_OF(x); i++) {
      Term edges[] = {term_like(d, x[i], -(int64_t)below(&m, 2)), term_signed_min(d, width),
                      sample_bits(&m.sampler, d, width)};
      model_set(d, &m.planted, x[i], term_int(edges[below(&m, COUNT_OF(edges))]));
      goal = term_and(d, goal, term_eq(d, x[i], planted_value(&m, x[i])));
    }
    for (unsigned i = 0; i < 2 * PARTS; i++) {
      Term a = mixed_product(&m, widths[below(&m, COUNT_OF(widths))], x);
      goal = term_and(d, goal, term_eq(d, a, planted_value(&m, a)));
    }
    if (!term_is_true(planted_value(&m, lower_products(d, goal))) ||
        decide(d, goal, &bdds, STEPS, false).result == SOLVE_NONE)
      fail_msg("seed %u", (unsigned)seed);
    arena_free(&m.arena);
  }
  bdds_free(&bdds);
}

// What a legalizer makes of a narrow float operation. `kind` says which.
static Term promoted(Domain *d, FloatFormat narrow, FloatFormat wide, unsigned kind,
                     const Term *x) {
  static const FloatOp ops[] = {FLOAT_ADD, FLOAT_SUB,  FLOAT_MUL, FLOAT_DIV,
                                FLOAT_REM, FLOAT_SQRT, FLOAT_FMA, FLOAT_SIN};
  enum { ROUNDS = COUNT_OF(ops), SELECTS, CLASSIFIES };
  Term y[MOST_VARIABLES];
  for (unsigned i = 0; i < MOST_VARIABLES; i++)
    y[i] = term_float_convert(d, narrow, wide, x[i], ROUND_NEAREST_EVEN);
  if (kind >= CLASSIFIES)
    return term_float_is(d, wide, y[0], FLOAT_NEGATIVE_INFINITY << (kind - CLASSIFIES));
  Term result = kind < ROUNDS ? term_float(d, wide, ops[kind], y)
                : kind == ROUNDS
                    ? term_float_round(d, wide, y[0], ROUND_UP)
                    : term_ite(d, term_float_compare(d, wide, y[0], y[1], FLOAT_LESS), y[1],
                               term_xor(d, y[2], term_signed_min(d, y[2].width)));
  result = term_float_convert(d, wide, narrow, result, ROUND_NEAREST_EVEN);
  return term_ite(d, term_float_is(d, narrow, result, FLOAT_ANY_NAN), term_like(d, result, -1),
                  result);
}

// A formula is simplified to the narrow operation, while constants are computed step by step.
static void test_promoted_floats_keep_their_value(void **state) {
  (void)state;
  enum { KINDS = 18, ROUNDS_EACH = 20 };
  static const FloatFormat formats[][2] = {{FLOAT_HALF, FLOAT_SINGLE},
                                           {FLOAT_BFLOAT, FLOAT_SINGLE},
                                           {FLOAT_SINGLE, FLOAT_DOUBLE},
                                           {FLOAT_DOUBLE, FLOAT_X87},
                                           {FLOAT_DOUBLE, FLOAT_QUAD}};
  for (uint64_t seed = 0; seed < (uint64_t)ROUNDS_EACH * FORMULAS; seed++) {
    Maker m = {.d = {&m.arena, .mode = CHOOSE_SYMBOLIC}, .sampler = {{seed}, .number = 1}};
    const FloatFormat *pair = formats[below(&m, COUNT_OF(formats))];
    Term values[MOST_VARIABLES];
    for (unsigned i = 0; i < MOST_VARIABLES; i++) {
      values[i] = sample_bits(&m.sampler, &m.d, float_width(pair[0]));
      m.variables[i] = term_variable(&m.d, values[i].width);
      model_set(&m.d, &m.planted, m.variables[i], term_int(values[i]));
    }
    if (!below(&m, 4))
      m.variables[1] = values[1];
    Term formula = promoted(&m.d, pair[0], pair[1], seed % KINDS, m.variables);
    if (!term_identical(planted_value(&m, formula), promoted(&(Domain){.arena = &m.arena}, pair[0],
                                                             pair[1], seed % KINDS, values)))
      fail_msg("seed %u", (unsigned)seed);
    arena_free(&m.arena);
  }
}

static void test_extended_integers_convert_alike(void **state) {
  (void)state;
  enum { BITS = 32 };
  for (uint64_t seed = 0; seed < FORMULAS; seed++) {
    Maker m = {.d = {&m.arena, .mode = CHOOSE_SYMBOLIC}, .sampler = {{seed}, .number = 1}};
    Domain *d = &m.d;
    Term a = term_variable(d, BITS);
    model_set(d, &m.planted, a, term_int(sample_bits(&m.sampler, d, BITS)));
    for (unsigned i = 0; i < DEPTH; i++) {
      Term low = term_zext(d, a, 1 + below(&m, BITS));
      Term ways[] = {term_zext(d, low, BITS), term_sext(d, low, BITS),
                     term_and(d, a, term_word(BITS, word_mask(low.width) << below(&m, 2)))};
      a = ways[below(&m, COUNT_OF(ways))];
    }
    if (!term_identical(planted_value(&m, term_float_from_int(d, FLOAT_SINGLE, a, seed % 2)),
                        term_float_from_int(d, FLOAT_SINGLE, planted_value(&m, a), seed % 2)))
      fail_msg("seed %u", (unsigned)seed);
    arena_free(&m.arena);
  }
}

static void test_integers_keep_each_solution(void **state) {
  (void)state;
  Z3 z3 = {0};
  unsigned found = 0, tried = 0;
  for (uint64_t seed = 0; seed < FORMULAS / 4; seed++) {
    Maker m;
    Term goal = make_goal(&m, seed);
    for (unsigned i = 0; i < MOST_VARIABLES; i++)
      goal = term_and(&m.d, goal, term_eq(&m.d, m.variables[i], planted_value(&m, m.variables[i])));
    if (m.family == FAMILY_ANY || m.family == FAMILY_RING) {
      Solution solution =
          z3_check(&z3, &m.d, (Z3Query){goal, clock_cpu_seconds() + SECONDS, .as_integers = true});
      if (solution.result == SOLVE_NONE)
        fail_msg("seed %u", (unsigned)seed);
      found += solution.result == SOLVE_FOUND;
      tried++;
    }
    arena_free(&m.arena);
  }
  z3_close(&z3);
  assert_true(found > tried / 2);
}

// As a combiner builds it, but with any factor and shift.
static Term multiplied_quotient(Domain *d, Term x, uint32_t form, Term factor, Term shift) {
  Term one = term_like(d, x, 1);
  if (form >= 3) {
    Term high = term_umulh(d, form == 5 ? term_lshr(d, x, one) : x, factor);
    return term_lshr(
        d, form == 4 ? term_add(d, term_lshr(d, term_sub(d, x, high), one), high) : high, shift);
  }
  Term high = term_smulh(d, x, factor);
  Term floor = term_ashr(d, form ? (form == 1 ? term_add : term_sub)(d, high, x) : high, shift);
  return term_add(d, floor, term_lshr(d, floor, term_like(d, x, x.width - 1)));
}

TEST(only_exact_quotients_are_restored) {
  enum { BITS = 8, FORMS = 6 };
  uint32_t restored[FORMS] = {0};
  for (uint32_t i = 0; i < FORMS * BITS << BITS; i++) {
    Arena arena = {0};
    Domain d = {.arena = &arena, .mode = CHOOSE_SYMBOLIC};
    uint32_t form = (i >> BITS) / BITS;
    Term x = term_variable(&d, BITS), factor = term_word(BITS, i),
         shift = term_word(BITS, (i >> BITS) % BITS);
    Term code = multiplied_quotient(&d, x, form, factor, shift),
         quotient = restore_quotients(&d, code);
    restored[form] += term_as(quotient, TERM_UDIV) || term_as(quotient, TERM_SDIV);
    for (uint32_t value = 0; value < 1 << BITS && !term_identical(code, quotient); value++) {
      Model model = {0};
      model_set(&d, &model, x, int_small(BITS, value));
      assert_int_equal(model_value(&d, &model, quotient).word,
                       multiplied_quotient(&d, term_word(BITS, value), form, factor, shift).word);
    }
    arena_free(&arena);
  }
  for (uint32_t form = 0; form < FORMS; form++)
    assert_true(restored[form] > 20);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_diagrams_keep_each_solution),
                                     cmocka_unit_test(only_exact_quotients_are_restored),
                                     cmocka_unit_test(test_products_at_several_widths),
                                     cmocka_unit_test(test_promoted_floats_keep_their_value),
                                     cmocka_unit_test(test_extended_integers_convert_alike),
                                     cmocka_unit_test(test_integers_keep_each_solution)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
