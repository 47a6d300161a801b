#include "harness/test.h"

#include "base/scratch.h"
#include "base/status.h"
#include "harness/checked.h"
#include "harness/script.h"

#include <errno.h>
#include <unistd.h>

enum { LONGEST_OUTPUT_SHOWN = 32 * 1024 };

static void describe_output(Str output, Buf *out) {
  if (output.size > LONGEST_OUTPUT_SHOWN) {
    buf_str(out, str_take(output, LONGEST_OUTPUT_SHOWN / 2));
    buf_format(out, "\n[%zu bytes left out]\n", output.size - LONGEST_OUTPUT_SHOWN);
    output = str_drop(output, output.size - LONGEST_OUTPUT_SHOWN / 2);
  }
  buf_str(out, output);
  if (output.size && !str_ends_with(output, "\n"))
    buf_char(out, '\n');
}

static TestResult describe_failure(Shell *shell, const RunLine *run, int status, Str output) {
  TestResult result = {.verdict = VERDICT_FAIL, .line = run->line};
  Str reason = str_trim_right(buf_view(&shell->stop_reason));
  if (shell->stop == SHELL_UNSUPPORTED) {
    result.verdict = VERDICT_UNSUPPORTED;
    result.detail = str_copy(shell->arena, reason);
    return result;
  }
  if (shell->stop == SHELL_TIMED_OUT)
    result.verdict = VERDICT_TIMEOUT;
  Buf detail = {0};
  buf_format(&detail, "$ %.*s\n", STR_ARG(run->command));
  describe_output(output, &detail);
  if (shell->stop)
    describe_output(reason, &detail);
  else if (status == STATUS_CRASH)
    buf_text(&detail, "a command crashed\n");
  else
    buf_format(&detail, "exit status %d\n", status);
  result.detail = buf_finish(&detail, shell->arena);
  return result;
}

static TestResult run_lines(const TestSetup *setup, const Script *script, Arena *arena) {
  if (chdir(setup->work_folder) != 0)
    return (TestResult){
        .verdict = VERDICT_INVALID,
        .detail = str_format(arena, "cannot enter %s: %s\n", setup->work_folder, strerror(errno))};
  Shell shell = {.tools = setup->tools,
                 .arena = arena,
                 .private_folder = setup->private_folder,
                 .deadline = setup->deadline,
                 .observe_check = setup->observe_check,
                 .observer = setup->observer};
  shell_begin(&shell);
  TestResult result = {.verdict = VERDICT_PASS};
  Buf output = {0};
  for (uint32_t i = 0; i < script->runs.count && result.verdict == VERDICT_PASS; i++) {
    const RunLine *run = &script->runs.items[i];
    *setup->line = run->line;
    shell.lines_left = script->runs.count - i;
    output.size = 0;
    int status = shell_run_line(&shell, run->command, &output);
    if (status != STATUS_OK || shell.stop)
      result = describe_failure(&shell, run, status, buf_view(&output));
    else if (setup->tools->strict && checked_count(buf_view(&shell.checked), "undecided"))
      result = (TestResult){
          .verdict = VERDICT_FAIL,
          .line = run->line,
          .detail = str_format(arena, "$ %.*s\n%s--check=strict fails on what is undecided\n",
                               STR_ARG(run->command), buf_view(&shell.remarks).data)};
  }
  if (result.verdict == VERDICT_PASS && shell.remarks.size)
    result.detail =
        str_format(arena, "equiv left functions undecided\n%s", buf_view(&shell.remarks).data);
  result.checked = str_copy(arena, buf_view(&shell.checked));
  buf_free(&output);
  shell_end(&shell);
  return result;
}

static TestResult run_script(const TestSetup *setup, const Script *script, Arena *arena) {
  if (script->skip_reason.size)
    return (TestResult){.verdict = VERDICT_UNSUPPORTED, .detail = script->skip_reason};
  TestResult result = run_lines(setup, script, arena);
  for (uint32_t i = 0; i < script->retries && result.verdict == VERDICT_FAIL; i++) {
    scratch_empty(setup->work_folder);
    result = run_lines(setup, script, arena);
  }
  if (script->expects_failure && result.verdict == VERDICT_FAIL)
    result.verdict = VERDICT_XFAIL;
  else if (script->expects_failure && result.verdict == VERDICT_PASS)
    result = (TestResult){.verdict = VERDICT_XPASS,
                          .detail = STR("the test is marked XFAIL, but it passes\n"),
                          .checked = result.checked};
  return result;
}

TestResult test_run(const TestSetup *setup, const Source *source, Arena *arena) {
  Substitutions substitutions = {
      .test_path = setup->path,
      .stand_in = setup->stand_in,
      .temporary_path =
          str_format(arena, "%s/%s.tmp", setup->work_folder, basename(setup->path)).data,
      .features = setup->features,
  };
  Script script;
  Diags diags = {0};
  if (script_read(source, substitutions, arena, &script, &diags))
    return run_script(setup, &script, arena);
  Buf detail = {0};
  diags_render(&diags, &detail);
  diags_free(&diags);
  return (TestResult){.verdict = VERDICT_INVALID, .detail = buf_finish(&detail, arena)};
}
