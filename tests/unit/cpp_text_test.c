// A missing parenthesis in exported C++ would still compile, and mean something else.
#include "tablegen/export/cpp_text.h"
#include "tests/support/test.h"

static void operands_keep_their_meaning(void **state) {
  (void)state;
  static const char *const ROWS[][4] = {
      {"A - B", "-", "C - D", "A - B - (C - D)"},
      {"A + B", "*", "f(C + D)", "(A + B) * f(C + D)"},
      {"A & B", "==", "C * D", "(A & B) == C * D"},
      {"A == B", "==", "C < D", "(A == B) == C < D"},
      {"A || B", "&&", "C && D", "(A || B) && C && D"},
      {"A && B", "||", "!C", "(A && B) || !C"},
      {"A ? B : C", "|", "D & E", "(A ? B : C) | (D & E)"},
      {"std::min<int64_t>(A, B)", "<", "-1", "std::min<int64_t>(A, B) < -1"},
  };
  Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(ROWS); i++)
    assert_string_equal(cpp_binary(&arena, ROWS[i][0], ROWS[i][1], ROWS[i][2]), ROWS[i][3]);
  assert_string_equal(cpp_operand(&arena, "~C", STR("."), true), "(~C)");
  assert_string_equal(cpp_operand(&arena, "-1", STR("!"), false), "(-1)");
  arena_free(&arena);
}

static void conditions_are_negated_as_a_whole(void **state) {
  (void)state;
  static const char *const ROWS[][2] = {
      {"f(A < B) < C", "f(A < B) >= C"},
      {"!A && B", "!(!A && B)"},
      {"!(A || B)", "A || B"},
      {"!(A & B).isZero()", "(A & B).isZero()"},
      {"A == B || C", "!(A == B || C)"},
      {"A ? B == C : D", "!(A ? B == C : D)"},
      {"true", "false"},
  };
  Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(ROWS); i++)
    assert_string_equal(cpp_negated(&arena, ROWS[i][0]), ROWS[i][1]);
  arena_free(&arena);
}

static void members_and_operands_are_not_names(void **state) {
  (void)state;
  assert_null(cpp_find_name("${X}.X + Y->X + Z::X + X2 + AX", "X"));
  assert_string_equal(cpp_find_name("X2 + X)", "X"), "X)");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(operands_keep_their_meaning),
                                     cmocka_unit_test(conditions_are_negated_as_a_whole),
                                     cmocka_unit_test(members_and_operands_are_not_names)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
