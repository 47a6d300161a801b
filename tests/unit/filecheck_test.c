#include "base/buf.h"
#include "base/random.h"
#include "filecheck/filecheck.h"
#include "filecheck/finder.h"
#include "filecheck/fuzzy.h"
#include "tests/support/test.h"

#include <stdlib.h>

// Also checks that the messages hold `message`.
static void expect_with(FileCheckOptions options, const char *checks, const char *input,
                        FileCheckResult wanted, const char *message) {
  char *messages = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&messages, &size);
  FileCheckResult result = filecheck_texts(&options, (FileCheckText){"checks", str_from(checks)},
                                           (FileCheckText){"input", str_from(input)}, stream);
  fclose(stream);
  if (result != wanted || !str_contains((Str){messages, size}, message))
    fail_msg("status %d for:\n%.300s\n%.2000s", result, checks, messages);
  free(messages);
}

static void expect(const char *checks, const char *input, FileCheckResult wanted,
                   const char *message) {
  expect_with((FileCheckOptions){0}, checks, input, wanted, message);
}

// `shown` is the text with the values of A and B between angle brackets.
static void expect_captures(const char *pattern, const char *input, const char *shown) {
  Arena arena = {0};
  expect(str_format(&arena, "CHECK: %s\nCHECK: =<[[A]]><[[B]]>\n", pattern).data,
         str_format(&arena, "%s\n=%s\n", input, shown).data, FILECHECK_PASSED, "");
  arena_free(&arena);
}

static const char *repeated(Arena *arena, const char *text, size_t count) {
  Buf buf = {0};
  while (count--)
    buf_text(&buf, text);
  return buf_finish(&buf, arena).data;
}

TEST(matches_are_leftmost_longest) {
  expect_captures("[[A:a|ab|abc]][[B:]]", "abc", "<abc><>");
  expect_captures("[[A:a|ab]][[B:c|bcd]]", "abcd", "<a><bcd>");
  expect_captures("[[A:a|ab]][[B:b?c]]", "abc", "<ab><c>");
  expect_captures("[[A:a*]][[B:(ab)?]]", "aab", "<a><ab>");
  expect_captures("[[A:.*]],[[B:.*]]", "a,b,c", "<a,b><c>");
  expect_captures("[[A:b+|ab]][[B:]]", "abbb", "<ab><>");
}

TEST(parentheses_do_not_take_precedence_over_what_they_hold) {
  expect_captures("[[A:a?(ab)?]][[B:b?]]", "ab", "<a><b>");
  expect_captures("[[A:(a|ab){1,2}]][[B:.*]]", "abab", "<abab><>");
}

TEST(an_empty_alternative_delays_the_start_where_llvms_does) {
  expect_captures("[[A:a?|b]][[B:c]]", "bc", "<><c>");
  expect_captures("[[A:b|a?]][[B:c]]", "bc", "<b><c>");
}

TEST(with_a_backreference_the_earlier_alternative_wins) {
  expect_captures("[[A:a|ab]][[B:b?]][[C:c]][[C]]", "abcc", "<a><b>");
  expect_captures("[[A:r[0-9]+]], [[A]][[B:;]]", "r1, r12; r3, r3;", "<r3><;>");
  expect_captures("{{(x+)-\\1}}[[A:.]][[B:]]", "xx-xxy", "<y><>");
}

TEST(escapes_are_not_perls) {
  expect("CHECK: {{\\d\\n}}\n", "dn", FILECHECK_PASSED, "");
  expect("CHECK: {{\\d}}\n", "7", FILECHECK_FAILED, "");
  expect("CHECK: {{[\\w]+x}}\n", "\\wx", FILECHECK_PASSED, "");
  expect("CHECK: a{{[^x]}}b\n", "a\nb", FILECHECK_FAILED, "");
  expect("CHECK: a{{[[:space:]]}}b\n", "a\nb", FILECHECK_PASSED, "");
  expect("CHECK: {{[[.hyphen.][.tilde.]]{2}x}}\n", "-~x", FILECHECK_PASSED, "");
  expect("CHECK: {{[[:<:]]b[[:>:]]}}\n", "ab ba", FILECHECK_FAILED, "");
}

TEST(anchors_that_meet_fail_where_llvms_do) {
  expect("CHECK: {{b[[:>:]]$}}\n", "b", FILECHECK_FAILED, "");
  expect("CHECK: {{b$[[:>:]]}}\n", "b", FILECHECK_PASSED, "");
  expect("CHECK: {{b($){2}x?}}\n", "b", FILECHECK_FAILED, "");
  expect("CHECK: {{b($){2}x{0,20}y?}}\n", "b", FILECHECK_PASSED, "");
  expect("CHECK: [[A:^a]] [[A]]\n", "a a", FILECHECK_FAILED, "");
  expect("CHECK: [[A:^]][[A]]\n", "a", FILECHECK_FAILED, "");
  expect_captures("{{[[:<:]]}}[[A:a|ab]][[B:b?c]]", "abc", "<ab><c>");
}

TEST(malformed_regexes_get_llvms_messages) {
  static const char *const FAULTS[][2] = {
      {"a|", "empty (sub)expression"},         {"(a", "parentheses not balanced"},
      {"a+?", "repetition-operator operand"},  {"[a", "brackets ([ ]) not balanced"},
      {"[b-a]", "invalid character range"},    {"[[:x:]]", "invalid character class"},
      {"a{256}b", "invalid repetition count"}, {"a{1", "braces not balanced"},
      {"\\1", "invalid backreference number"}, {"[[.no.]]", "invalid collating element"}};
  Arena arena = {0};
  for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
    expect(str_format(&arena, "CHECK: {{%s}}\n", FAULTS[i][0]).data, "a", FILECHECK_ERROR,
           FAULTS[i][1]);
  arena_free(&arena);
}

TEST(ignoring_case_keeps_the_case_of_captures) {
  FileCheckOptions options = {.ignore_case = true};
  expect_with(options, "CHECK: mov [[R:[a-z]+]]\nCHECK: none [[R]]\n", "MOV Ax\n", FILECHECK_FAILED,
              "with \"R\" equal to \"Ax\"");
}

TEST(nested_repetitions_are_decided_on_a_long_line) {
  Arena arena = {0};
  const char *line = repeated(&arena, "a", 100000);
  expect("CHECK: {{(a+)+[bc]}}\n", line, FILECHECK_FAILED, "not found");
  expect("CHECK: {{.*.*.*.*[bc]}}\n", line, FILECHECK_FAILED, "not found");
  expect("CHECK-COUNT-2000000000: {{b*}}\n", line, FILECHECK_PASSED, "");
  arena_free(&arena);
}

TEST(input_past_a_limit_is_refused) {
  Arena arena = {0};
  const char *open = repeated(&arena, "(", 300), *run = repeated(&arena, "a", 100);
  expect(str_format(&arena, "CHECK: {{%s}}\n", open).data, "a", FILECHECK_ERROR, "too deeply");
  expect(str_format(&arena, "CHECK: [[#%s]]\n", open).data, "a", FILECHECK_ERROR, "too deeply");
  expect("CHECK: {{(((a){255}){255}){255}b}}\n", "a", FILECHECK_ERROR, "too large");
  Str excluded = str_format(&arena, "{{%s}}", open);
  expect_with((FileCheckOptions){.implicit_check_not = {&excluded, 1, 1}}, "CHECK: a\n", "a",
              FILECHECK_ERROR, "too deeply");
  expect("CHECK-NOT: {{((a*)*)b\\1$}}\n",
         str_format(&arena, "%sb%s", run, repeated(&arena, "a", 101)).data, FILECHECK_ERROR,
         "exceeds the limit");
  expect("CHECK: [[#N:]]\nCHECK: [[#mul(N,N)]]\n", repeated(&arena, "9", 15000), FILECHECK_FAILED,
         "overflow error");
  arena_free(&arena);
}

// Under -vv a CHECK-DAG makes every search, so it is the reference for the shortcut.
TEST(dag_groups_resume_where_a_full_search_would_arrive) {
  static const char *const PATTERNS[] = {"a",   "b",      "ab",     "ba",
                                         "aab", "{{a+}}", "{{^.}}", "{{.b?}}"};
  Random random = {1};
  FILE *discard = fopen("/dev/null", "w");
  unsigned passed = 0;
  for (int round = 0; round < 3000; round++) {
    Buf checks = {0}, input = {0};
    for (int i = 0; i < 10; i++)
      buf_format(&checks, "CHECK-DAG: %s\n", PATTERNS[random_below(&random, COUNT_OF(PATTERNS))]);
    buf_text(&checks, "CHECK: {{^a}}\n");
    for (int i = 0; i < 30; i++)
      buf_char(&input, "aab"[random_below(&random, 3)]);
    FileCheckText texts[] = {{"checks", buf_view(&checks)}, {"input", buf_view(&input)}};
    FileCheckResult quiet = filecheck_texts(&(FileCheckOptions){0}, texts[0], texts[1], discard);
    assert_int_equal(quiet, filecheck_texts(&(FileCheckOptions){.very_verbose = true}, texts[0],
                                            texts[1], discard));
    passed += quiet == FILECHECK_PASSED;
    buf_free(&checks);
    buf_free(&input);
  }
  assert_in_range(passed, 300, 2700);
  fclose(discard);
}

static Str random_text(Arena *arena, Random *random, size_t size) {
  char *text = arena_alloc(arena, size);
  for (size_t i = 0; i < size; i++)
    text[i] = (char)('a' + random_below(random, 4));
  return (Str){text, size};
}

TEST(the_index_finds_what_a_scan_finds) {
  Arena arena = {0};
  Random random = {2};
  Str text = random_text(&arena, &random, 4000);
  Finder finder = {&arena, .text = text};
  for (int round = 0; round < 3000; round++) {
    Needle needle = finder_prepare(&finder, random_text(&arena, &random, 1 + round % 7));
    Span range = {random_below(&random, 2000), 2000 + random_below(&random, 2001)};
    const char *found = str_find(str_drop(str_take(text, range.end), range.start), needle.text);
    assert_int_equal(finder_find(&finder, &needle, range),
                     found ? (size_t)(found - text.data) : NOT_FOUND);
  }
  assert_non_null(finder.positions);
  arena_free(&arena);
}

static size_t distance_by_table(Arena *arena, Str a, Str b) {
  size_t width = b.size + 1, *table = arena_array(arena, size_t, (a.size + 1) * width);
  for (size_t i = 0; i <= a.size; i++)
    for (size_t j = 0; j <= b.size; j++) {
      size_t *cell = &table[i * width + j];
      *cell = !i || !j ? i + j
                       : MIN(MIN(cell[-1], *(cell - width)) + 1,
                             *(cell - width - 1) + (a.data[i - 1] != b.data[j - 1]));
    }
  return table[a.size * width + b.size];
}

TEST(the_bit_parallel_edit_distance_equals_the_tables) {
  Arena arena = {0};
  Random random = {3};
  for (size_t size = 1; size < 200; size++) {
    Str a = random_text(&arena, &random, size);
    Str b = random_text(&arena, &random, random_below(&random, 200));
    assert_int_equal(fuzzy_distance(&arena, a, b), distance_by_table(&arena, a, b));
    arena_clear(&arena);
  }
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matches_are_leftmost_longest),
      cmocka_unit_test(parentheses_do_not_take_precedence_over_what_they_hold),
      cmocka_unit_test(an_empty_alternative_delays_the_start_where_llvms_does),
      cmocka_unit_test(with_a_backreference_the_earlier_alternative_wins),
      cmocka_unit_test(escapes_are_not_perls),
      cmocka_unit_test(anchors_that_meet_fail_where_llvms_do),
      cmocka_unit_test(malformed_regexes_get_llvms_messages),
      cmocka_unit_test(ignoring_case_keeps_the_case_of_captures),
      cmocka_unit_test(nested_repetitions_are_decided_on_a_long_line),
      cmocka_unit_test(input_past_a_limit_is_refused),
      cmocka_unit_test(dag_groups_resume_where_a_full_search_would_arrive),
      cmocka_unit_test(the_index_finds_what_a_scan_finds),
      cmocka_unit_test(the_bit_parallel_edit_distance_equals_the_tables),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
