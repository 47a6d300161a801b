// mirlab verify: LLVM's checks and the stricter ones, on every function of every file.
#include "cli/input.h"
#include "verifier/verifier.h"

static Status check_strictly(void *context, Function *function, Arena *scratch,
                             StepReport *report) {
  (void)context;
  return verify_function(function, scratch, &report->diags) ? STATUS_OK : STATUS_FINDING;
}

static Status check_leniently(void *context, Function *function, Arena *scratch,
                              StepReport *report) {
  (void)context;
  return verify_function_leniently(function, scratch, &report->diags) ? STATUS_OK : STATUS_FINDING;
}

static void describe_file(Json *json, const char *path, Status status, const Diags *diags) {
  static const char *const verdicts[] = {[STATUS_OK] = "valid",
                                         [STATUS_FINDING] = "invalid",
                                         [STATUS_BAD_INPUT] = "unreadable",
                                         [STATUS_UNDECIDED] = "unsupported"};
  json_begin_object(json);
  json_text(json_key(json, "file"), path);
  json_text(json_key(json, "verdict"), verdicts[status]);
  diags_to_json(diags, json_key(json, "diagnostics"));
  json_end_object(json);
}

static Status check_file(Invocation *call, const char *path, Rewrite rewrite, Json *json) {
  Source source = {0};
  Status status =
      call_load_source(call, path, &source) ? mir_rewrite(&rewrite, &source) : STATUS_BAD_INPUT;
  diags_move(&call->diags, &rewrite.report.diags);
  if (json) {
    describe_file(json, path, status, &call->diags);
    diags_free(&call->diags);
  }
  call_flush_diags(call);
  rewrite_free(&rewrite);
  source_free(&source);
  return status;
}

static Status run(Invocation *call) {
  ReadOptions options = {0};
  if (!input_options(call, &options))
    return STATUS_BAD_INPUT;
  Rewrite rewrite = {.read = &options,
                     .step = option_given(call, "--lenient") ? check_leniently : check_strictly,
                     .keep_going = true};
  Buf text = {0};
  Json json = {.out = &text};
  bool wants_json = option_given(call, "--json");
  Status status = STATUS_OK;
  json_begin_array(&json);
  vec_each (path, &call->operands)
    status = status_worse(status, check_file(call, *path, rewrite, wants_json ? &json : NULL));
  json_end_array(&json);
  buf_char(&text, '\n');
  if (wants_json)
    status = status_worse(status, call_write_output(call, (Str[]){buf_view(&text)}, 1));
  buf_free(&text);
  return status;
}

const Command verify_command = {
    .name = "verify",
    .operands = "FILE...",
    .summary = "check machine code, as LLVM does and more strictly",
    .example = "mirlab verify before.mir after.mir",
    .options = (const Option[]){{"--lenient", NULL, "make only the checks that LLVM makes"},
                                OPTION_TRIPLE,
                                OPTION_TARGET_FILE,
                                OPTION_MEANINGS,
                                OPTION_JOBS,
                                OPTION_JSON,
                                {0}},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
