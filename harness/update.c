#include "harness/update.h"

#include "base/file.h"
#include "base/scratch.h"
#include "harness/check_writer.h"
#include "harness/serve.h"

typedef struct Update {
  const TestSetup *setup;
  const Source *source;
  Arena *arena;
  CheckedOutputs outputs;
  Map reserved; // prefixes that also check something other than MIR
} Update;

static Words prefixes_of(Arena *arena, Words command) {
  Words prefixes = {0};
  const char *const options[] = {"check-prefix", "check-prefixes"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    Words lists = words_option_values(arena, command, options[i]);
    vec_each (list, &lists) {
      for (Str rest = str_from(*list); rest.size;)
        vec_push(arena, &prefixes, str_copy(arena, str_cut(&rest, ',')).data);
    }
  }
  if (!prefixes.count)
    vec_push(arena, &prefixes, "CHECK");
  return prefixes;
}

static Str input_of(Arena *arena, Words command, Str piped) {
  Words files = words_option_values(arena, command, "input-file");
  if (!files.count || !strcmp(vec_last(&files), "-"))
    return str_copy(arena, piped);
  Buf text = {0};
  file_read(vec_last(&files), &text);
  return buf_finish(&text, arena);
}

// A CheckObserver.
static bool record(void *context, const Words *command, Str piped) {
  Update *update = context;
  Arena *arena = update->arena;
  bool reads_test = false;
  vec_each (word, command)
    reads_test |= !strcmp(*word, update->setup->path);
  if (!reads_test)
    return false;
  CheckedOutput output = {prefixes_of(arena, *command),
                          expectations_read(input_of(arena, *command, piped), arena)};
  if (output.expectations.count)
    vec_push(arena, &update->outputs, output);
  else
    vec_each (prefix, &output.prefixes)
      map_slot(arena, &update->reserved, str_from(*prefix));
  return output.expectations.count > 0;
}

static void drop_reserved_prefixes(Update *update) {
  vec_each (output, &update->outputs) {
    for (uint32_t i = output->prefixes.count; i-- > 0;)
      if (map_find(&update->reserved, str_from(output->prefixes.items[i])))
        vec_remove(&output->prefixes, i);
  }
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

static TestResult rewrite(const Update *update, Str old_text, TestResult before) {
  bool passed = before.verdict == VERDICT_PASS;
  const CheckStyle styles[] = {{.keep_current = passed}, {.anchored = true}};
  TestResult result = before;
  Str text = old_text, conflicts = {0};
  for (size_t i = 0; i < COUNT_OF(styles) && (i == 0 || result.verdict == VERDICT_FAIL); i++) {
    Buf names = {0};
    text = checks_write(old_text, &update->outputs, styles[i], update->arena, &names);
    conflicts = buf_finish(&names, update->arena);
    result = str_equal(text, old_text) ? before : try_text(update, text);
  }
  if (result.verdict != VERDICT_PASS)
    return with_remark(update, passed ? before : result,
                       "not updated, as the test fails with the new checks", (Str){0});
  result.updated = !str_equal(text, old_text);
  int error = result.updated ? file_replace(update->setup->path, text) : 0;
  if (error)
    return cannot(update, "write", update->source->name, error);
  const char *remark = "outputs that differ need prefixes of their own; left without checks:";
  return conflicts.size ? with_remark(update, result, remark, conflicts) : result;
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
  drop_reserved_prefixes(&update);
  return update.outputs.count ? rewrite(&update, old_text, before) : before;
}
