#include "harness/report.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/junit.h"
#include "base/text_counts.h"
#include "harness/checked.h"

enum { BAR_WIDTH = 30, REASONS_SHOWN = 10 };
static const double REDRAW_SECONDS = 0.05;

static const char *const VERDICT_NAMES[] = {
    [VERDICT_PASS] = "PASS",   [VERDICT_XFAIL] = "XFAIL",     [VERDICT_UNSUPPORTED] = "UNSUPPORTED",
    [VERDICT_FAIL] = "FAIL",   [VERDICT_XPASS] = "XPASS",     [VERDICT_TIMEOUT] = "TIMEOUT",
    [VERDICT_CRASH] = "CRASH", [VERDICT_INVALID] = "INVALID",
};

TestTally report_tally(const Suite *suite) {
  TestTally tally = {0};
  vec_each (test, &suite->tests) {
    if (!test->finished || test->result.verdict == VERDICT_UNSUPPORTED)
      tally.skipped++;
    else if (verdict_is_failure(test->result.verdict))
      tally.failed++;
    else
      tally.passed++;
  }
  return tally;
}

// The commonest first.
static TextCounts skip_reasons(const Suite *suite, Arena *arena) {
  TextCounts reasons = {0};
  vec_each (test, &suite->tests) {
    if (!test->finished || test->result.verdict != VERDICT_UNSUPPORTED)
      continue;
    Str text = test->result.detail;
    str_consume(&text, "llc: error: ");
    text_counts_add(arena, &reasons, text);
  }
  text_counts_sort(&reasons);
  return reasons;
}

static void describe_remarks(const Reporter *reporter, const Test *test, Buf *out) {
  Str rest = test->result.detail, chief = str_cut(&rest, '\n');
  buf_format(out, "NOTE: %s: %.*s\n", test->name, STR_ARG(chief));
  if (reporter->verbose)
    buf_str(out, rest);
}

static void describe_failure(const Reporter *reporter, const Test *test, Buf *out) {
  buf_format(out, "%s: %s", VERDICT_NAMES[test->result.verdict], test->name);
  if (test->result.line)
    buf_format(out, ":%u", test->result.line);
  buf_char(out, '\n');
  buf_str(out, test->result.detail);
  buf_format(out, "to repeat: %.*s %s", STR_ARG(reporter->repeat),
             test->name[0] == '-' ? "-- " : "");
  buf_shell_word(out, str_from(test->name));
  buf_text(out, "\n\n");
}

static void describe(const Reporter *reporter, const Suite *suite, const Test *test, Buf *out) {
  const TestResult *result = &test->result;
  if (result->updated)
    buf_format(out, "UPDATED: %s\n", test->name);
  if (verdict_is_failure(result->verdict))
    describe_failure(reporter, test, out);
  else if (result->verdict == VERDICT_UNSUPPORTED && (reporter->verbose || suite->tests.count == 1))
    buf_format(out, "UNSUPPORTED: %s: %.*s\n", test->name, STR_ARG(result->detail));
  else if (result->verdict == VERDICT_PASS && result->detail.size)
    describe_remarks(reporter, test, out);
  else if (reporter->verbose)
    buf_format(out, "%s: %s\n", VERDICT_NAMES[result->verdict], test->name);
}

static void draw_progress(Reporter *reporter, uint32_t total) {
  Buf line = {0};
  size_t filled = (size_t)reporter->finished * BAR_WIDTH / total;
  buf_format(&line, "%s[", ERASE_LINE);
  buf_repeat(&line, '=', filled);
  buf_repeat(&line, ' ', BAR_WIDTH - filled);
  buf_format(&line, "] %u/%u, %u failed", reporter->finished, total, reporter->failed);
  buf_flush(&line, reporter->terminal);
  reporter->last_drawn = clock_seconds();
}

bool report_test(void *context, const Suite *suite, const Test *test) {
  Reporter *reporter = context;
  uint32_t total = suite->tests.count;
  reporter->finished++;
  reporter->failed += verdict_is_failure(test->result.verdict);
  Buf text = {0};
  while (reporter->out && reporter->printed < total &&
         suite->tests.items[reporter->printed].finished)
    describe(reporter, suite, &suite->tests.items[reporter->printed++], &text);
  bool last = reporter->finished == total, has_text = text.size > 0;
  if (reporter->terminal && (has_text || last))
    fputs(ERASE_LINE, reporter->terminal);
  if (has_text) {
    buf_flush(&text, reporter->out);
    fflush(reporter->out);
  }
  if (reporter->terminal && !last &&
      (has_text || clock_seconds() - reporter->last_drawn > REDRAW_SECONDS))
    draw_progress(reporter, total);
  return !reporter->out || !ferror(reporter->out);
}

static void describe_skips(const Reporter *reporter, const Suite *suite, Buf *out) {
  Arena arena = {0};
  TextCounts reasons = skip_reasons(suite, &arena);
  uint32_t shown = reporter->verbose || reasons.list.count <= REASONS_SHOWN + 1 ? reasons.list.count
                                                                                : REASONS_SHOWN;
  uint32_t rest = 0;
  if (reasons.list.count)
    buf_text(out, reporter->verbose ? "Skipped:\n" : "Skipped (-v lists them):\n");
  for (uint32_t i = 0; i < reasons.list.count; i++) {
    if (i < shown)
      buf_format(out, "%6u  %.*s\n", reasons.list.items[i].count,
                 STR_ARG(reasons.list.items[i].text));
    else
      rest += reasons.list.items[i].count;
  }
  if (rest)
    buf_format(out, "%6u  for %u other reasons\n", rest, reasons.list.count - shown);
  arena_free(&arena);
}

static uint32_t count_checked(const Suite *suite, const char *verdicts) {
  uint32_t count = 0;
  vec_each (test, &suite->tests)
    count += checked_count(test->result.checked, verdicts);
  return count;
}

void report_summary(const Reporter *reporter, const Suite *suite, Buf *out) {
  TestTally tally = report_tally(suite);
  if (suite->tests.count > 1)
    describe_skips(reporter, suite, out);
  if (suite->ir_tests.count)
    buf_format(out, "Passed over: %u .ll test%s; one is run only if you name it\n",
               suite->ir_tests.count, suite->ir_tests.count == 1 ? "" : "s");
  if (suite->tools.check)
    buf_format(out, "Functions checked: %u proved, %u wrong, %u undecided\n",
               count_checked(suite, "proved"), count_checked(suite, "refuted invalid"),
               count_checked(suite, "undecided"));
  if (tally.failed > 1) {
    buf_text(out, "Failed:\n");
    vec_each (test, &suite->tests) {
      if (test->finished && verdict_is_failure(test->result.verdict))
        buf_format(out, "  %s\n", test->name);
    }
  }
  buf_format(out, "%u passed, %u failed", tally.passed, tally.failed);
  if (tally.skipped)
    buf_format(out, ", %u skipped", tally.skipped);
  buf_char(out, '\n');
}

static void checked_to_json(Str checked, Json *json) {
  json_begin_array(json);
  for (CheckedFunction function; checked_next(&checked, &function);) {
    json_begin_object(json);
    json_text(json_key(json, "function"), function.name);
    json_text(json_key(json, "verdict"), function.verdict);
    json_end_object(json);
  }
  json_end_array(json);
}

static void skips_to_json(const Suite *suite, Json *json) {
  Arena arena = {0};
  TextCounts reasons = skip_reasons(suite, &arena);
  json_begin_array(json);
  vec_each (reason, &reasons.list) {
    json_begin_object(json);
    json_str(json_key(json, "reason"), reason->text);
    json_number(json_key(json, "count"), reason->count);
    json_end_object(json);
  }
  json_end_array(json);
  arena_free(&arena);
}

static void test_to_json(const Suite *suite, const Test *test, Json *json) {
  const double microseconds = 1e6;
  json_begin_object(json);
  json_text(json_key(json, "file"), test->name);
  json_text(json_key(json, "verdict"), VERDICT_NAMES[test->result.verdict]);
  if (test->result.line)
    json_number(json_key(json, "line"), test->result.line);
  json_str(json_key(json, "detail"), test->result.detail);
  if (suite->tools.check)
    checked_to_json(test->result.checked, json_key(json, "checked"));
  json_bool(json_key(json, "updated"), test->result.updated);
  json_number(json_key(json, "microseconds"), (int64_t)(test->result.seconds * microseconds));
  json_end_object(json);
}

void report_json(const Suite *suite, Buf *out) {
  TestTally tally = report_tally(suite);
  Json json = {.out = out};
  json_begin_object(&json);
  json_number(json_key(&json, "passed"), tally.passed);
  json_number(json_key(&json, "failed"), tally.failed);
  json_number(json_key(&json, "skipped"), tally.skipped);
  skips_to_json(suite, json_key(&json, "skip_reasons"));
  json_number(json_key(&json, "ll_tests_passed_over"), suite->ir_tests.count);
  const char *const verdicts[] = {"proved", "refuted", "invalid", "undecided"};
  for (size_t i = 0; suite->tools.check && i < COUNT_OF(verdicts); i++)
    json_number(json_key(&json, verdicts[i]), count_checked(suite, verdicts[i]));
  json_begin_array(json_key(&json, "tests"));
  vec_each (test, &suite->tests)
    test_to_json(suite, test, &json);
  json_end_array(&json);
  json_end_object(&json);
  buf_char(out, '\n');
}

static JunitCase test_to_junit(const Test *test) {
  const char *file = basename(test->name);
  JunitCase result = {file == test->name ? STR(".") : str_between(test->name, file - 1),
                      str_from(file), .seconds = test->result.seconds};
  if (!test->finished || test->result.verdict == VERDICT_UNSUPPORTED) {
    result.result = JUNIT_SKIPPED;
    result.message = test->result.detail;
  } else if (verdict_is_failure(test->result.verdict)) {
    result.result = JUNIT_FAILED;
    result.message = str_from(VERDICT_NAMES[test->result.verdict]);
    result.detail = test->result.detail;
  }
  return result;
}

void report_junit(const Suite *suite, Buf *out) {
  Arena arena = {0};
  JunitCases cases = {0};
  vec_each (test, &suite->tests)
    vec_push(&arena, &cases, test_to_junit(test));
  junit_write(&cases, out);
  arena_free(&arena);
}
