// Asking a scripted llc for its passes.
#include "base/scratch.h"
#include "llc/pipeline.h"
#include "tests/support/test.h"

static Str ask(const char *command, Arena *arena, Pipeline *pipeline) {
  const char *folder = scratch_create(arena);
  Llc llc = {command, .file = str_format(arena, "%s/a b.mir", folder).data};
  Str error = llc_ask_pipeline(&llc, arena, pipeline);
  scratch_remove(folder);
  return error;
}

TEST(the_pipeline_runs_from_the_translator_to_the_end_of_selection) {
  Arena arena = {0};
  Pipeline pipeline;
  Str error = ask("f() { printf '# *** IR Dump After %s ***:\\n' 'Early (early)' "
                  "'IRTranslator (irtranslator)' 'Twice (a) (twice)' 'Twice (a) (twice)' "
                  "'Finalize (finalize-isel)' 'Late (late)' >&2; }; f",
                  &arena, &pipeline);
  assert_int_equal(error.size, 0);
  assert_int_equal(pipeline.count, 3);
  assert_int_equal(pipeline_find(&pipeline, STR("Twice (a)")), 1);
  assert_int_equal(pipeline_find(&pipeline, STR("late")), 3);
  Llc llc = {.command = "llc"};
  assert_string_equal(llc_compiling_to(&llc, &pipeline, 2, &arena).command,
                      "llc -global-isel -global-isel-abort=2 -stop-after=twice,1");
  assert_string_equal(llc_running(&llc, &pipeline, 1, 2, &arena).command,
                      "llc -global-isel-abort=2 -run-pass=twice,twice");
  assert_true(str_contains(ask("true", &arena, &pipeline), "lists no GlobalISel passes"));
  assert_true(str_contains(ask("false", &arena, &pipeline), "fails on an empty function"));
  assert_true(str_contains(ask("/no/llc", &arena, &pipeline), "cannot run"));
  arena_free(&arena);
}

TEST(flags_that_choose_passes_are_taken_off) {
  Arena arena = {0};
  assert_string_equal(
      llc_command_without_passes(
          &arena, "'my  llc' -run-pass legalizer -O0 -global-isel --stop-after=x -mattr=+v"),
      "'my  llc' -O0 -mattr=+v");
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_pipeline_runs_from_the_translator_to_the_end_of_selection),
      cmocka_unit_test(flags_that_choose_passes_are_taken_off),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
