#include "harness/update.h"

#include "base/file.h"
#include "base/scratch.h"
#include "harness/check_writer.h"
#include "harness/directive.h"

#include <errno.h>

typedef struct Update {
  const TestSetup *setup;
  const Source *source;
  Arena *arena;
  CheckedOutputs outputs;
  Map reserved; // prefixes that also check something other than MIR
} Update;

// A CheckObserver.
static bool record(void *context, const Words *command, Str piped) {
  Update *update = context;
  Arena *arena = update->arena;
  if (!filecheck_reads(*command, update->setup->path))
    return false;
  CheckedOutput output = {filecheck_prefixes(arena, *command),
                          expectations_read(filecheck_input(arena, *command, piped), arena)};
  if (output.expectations.count)
    vec_push(arena, &update->outputs, output);
  else
    vec_each (prefix, &output.prefixes)
      map_slot(arena, &update->reserved, str_from(*prefix));
  return output.expectations.count > 0;
}

static TestResult cannot(const Update *update, const char *verb, const char *path, int error) {
  return (TestResult){
      .verdict = VERDICT_INVALID,
      .detail = str_format(update->arena, "cannot %s %s: %s\n", verb, path, strerror(error))};
}

static TestResult try_text(const Update *update, Str text) {
  TestSetup setup = *update->setup;
  const char *folder = str_format(update->arena, "%s/updated", setup.private_folder).data;
  setup.stand_in = str_format(update->arena, "%s/%s", folder, basename(setup.path)).data;
  file_make_directories(folder);
  int error = file_replace(setup.stand_in, text);
  if (error)
    return cannot(update, "write", setup.stand_in, error);
  Source source;
  source_from_text(&source, update->source->name, text);
  scratch_empty(setup.work_folder);
  TestResult result = test_run(&setup, &source, update->arena);
  source_free(&source);
  return result;
}

static TestResult with_remark(const Update *update, TestResult result, const char *remark,
                              Str subject) {
  result.detail =
      str_format(update->arena, "%s%.*s\n%.*s", remark, STR_ARG(subject), STR_ARG(result.detail));
  return result;
}

// The test may have been saved from an editor while it ran.
static int replace_if_unchanged(const char *path, Str old_text, Str text) {
  Buf now = {0};
  int error = file_read(path, &now);
  if (!error)
    error = str_equal(buf_view(&now), old_text) ? file_replace(path, text) : ESTALE;
  buf_free(&now);
  return error;
}

static TestResult rewrite(const Update *update, Str old_text, TestResult before) {
  bool passed = before.verdict == VERDICT_PASS;
  const CheckStyle styles[] = {{.keep_current = passed}, {.anchored = true}};
  TestResult result = before;
  WrittenChecks written = {0};
  for (size_t i = 0; i < COUNT_OF(styles) && (i == 0 || result.verdict == VERDICT_FAIL); i++) {
    written = checks_write(old_text, &update->outputs, styles[i], update->arena);
    if (written.loss.size)
      return with_remark(update, before, "not updated, as ", written.loss);
    result = str_equal(written.text, old_text) ? before : try_text(update, written.text);
  }
  if (result.verdict == VERDICT_FAIL)
    return with_remark(update, passed ? before : result,
                       "not updated, as the test fails with the new checks", (Str){0});
  if (result.verdict != VERDICT_PASS)
    return with_remark(update, result, "not updated, as the new checks could not be tried",
                       (Str){0});
  result.updated = !str_equal(written.text, old_text);
  int error =
      result.updated ? replace_if_unchanged(update->setup->path, old_text, written.text) : 0;
  if (error == ESTALE)
    return with_remark(update, (TestResult){.verdict = VERDICT_INVALID},
                       "not updated, as the file changed while it ran", (Str){0});
  if (error)
    return cannot(update, "write", update->source->name, error);
  const char *remark = "outputs that differ need prefixes of their own; left without checks:";
  return written.conflicts.size ? with_remark(update, result, remark, written.conflicts) : result;
}

TestResult update_run(const TestSetup *setup, const Source *source, Arena *arena) {
  Update update = {.setup = setup, .source = source, .arena = arena};
  Buf content = {0};
  int error = file_read(setup->path, &content);
  Str old_text = buf_finish(&content, arena);
  if (error)
    return cannot(&update, "read", source->name, error);
  TestResult before = test_run(setup, source, arena);
  if (before.verdict != VERDICT_PASS && before.verdict != VERDICT_FAIL)
    return before;
  if (checks_belong_to_other_script(source->text))
    return with_remark(&update, before, "not updated, as another script writes its checks",
                       (Str){0});
  TestSetup recording = *setup;
  recording.observe_check = record;
  recording.observer = &update;
  scratch_empty(setup->work_folder);
  TestResult recorded = test_run(&recording, source, arena);
  if (recorded.verdict != VERDICT_PASS)
    return before.verdict == VERDICT_PASS ? before : recorded;
  vec_each (output, &update.outputs)
    vec_keep(prefix, &output->prefixes, !map_find(&update.reserved, str_from(*prefix)));
  return update.outputs.count ? rewrite(&update, old_text, before) : before;
}
