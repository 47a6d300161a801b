#include "base/process.h"
#include "tests/support/test.h"

#include <errno.h>
#include <signal.h>

static ProcessResult run_script(const char *script, Process process) {
  process.argv = (const char *[]){"sh", "-c", script, NULL};
  return process_run(&process);
}

TEST(captures_both_streams_and_the_status) {
  ProcessResult result = run_script("cat; echo err >&2; exit 7", (Process){.input = STR("in")});
  assert_int_equal(result.ending, PROCESS_EXITED);
  assert_int_equal(result.code, 7);
  assert_string_equal(buf_view(&result.out).data, "in");
  assert_string_equal(buf_view(&result.err).data, "err\n");
  process_result_free(&result);
}

TEST(large_input_may_be_echoed_or_left_unread) {
  Buf input = {0};
  buf_repeat(&input, 'x', 1 << 20);
  ProcessResult echoed = run_script("cat", (Process){.input = buf_view(&input)});
  assert_int_equal(echoed.out.size, input.size);
  ProcessResult unread = run_script("exec <&-; sleep 0.01", (Process){.input = buf_view(&input)});
  assert_int_equal(unread.ending, PROCESS_EXITED);
  process_result_free(&echoed);
  process_result_free(&unread);
  buf_free(&input);
}

TEST(tells_the_ways_of_ending_apart) {
  ProcessResult results[] = {
      run_script("kill -TERM $$", (Process){0}),
      run_script("sleep 1000", (Process){.seconds = 0.05}),
      run_script("sleep 1000 & exit 0", (Process){0}),
      process_run(&(Process){.argv = (const char *[]){"no-such-program", NULL}}),
  };
  assert_int_equal(results[0].ending, PROCESS_SIGNALED);
  assert_int_equal(results[0].code, SIGTERM);
  assert_int_equal(results[1].ending, PROCESS_TIMED_OUT);
  assert_int_equal(results[2].ending, PROCESS_EXITED);
  assert_int_equal(results[3].ending, PROCESS_NOT_STARTED);
  assert_int_equal(results[3].code, ENOENT);
  for (size_t i = 0; i < COUNT_OF(results); i++)
    process_result_free(&results[i]);
}

TEST(words_after_a_shell_command_stay_text) {
  ProcessResult result =
      process_run_shell("printf '%s|'", &(Process){.argv = (const char *[]){"a b", "$(c)", NULL}});
  assert_string_equal(buf_view(&result.out).data, "a b|$(c)|");
  process_result_free(&result);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(captures_both_streams_and_the_status),
      cmocka_unit_test(large_input_may_be_echoed_or_left_unread),
      cmocka_unit_test(tells_the_ways_of_ending_apart),
      cmocka_unit_test(words_after_a_shell_command_stay_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
