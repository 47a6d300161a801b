#include "validate/report.h"

#include "base/junit.h"
#include "base/text_counts.h"

enum { REASONS_SHOWN = 3, WITNESS_LINES = 8, LONGEST_LINE = 160 };

static const struct {
  const char *title, *key;
} OUTCOMES[STEP_OUTCOME_COUNT] = {
    [STEP_PROVED] = {"proved", "proved"},          [STEP_REFUTED] = {"refuted", "refuted"},
    [STEP_UNDECIDED] = {"undecided", "undecided"}, [STEP_UNCHANGED] = {"unchanged", "unchanged"},
    [STEP_FAILED] = {"failed", "failed"},          [STEP_FELL_BACK] = {"fell back", "fell_back"},
};

typedef struct Counts {
  uint32_t of[STEP_OUTCOME_COUNT], all;
} Counts;

#define ALL_PASSES UINT32_MAX

static Counts count_steps(const Validation *validation, uint32_t pass) {
  Counts counts = {0};
  vec_each (step, &validation->steps) {
    bool is_counted = pass == ALL_PASSES || step->pass == pass;
    counts.of[step->outcome] += is_counted;
    counts.all += is_counted;
  }
  return counts;
}

static Str pass_name(const Validation *validation, const Step *step) {
  return validation->passes.items[step->pass].name;
}

Status validation_status(const Validation *validation) {
  Counts counts = count_steps(validation, ALL_PASSES);
  return counts.of[STEP_REFUTED] || counts.of[STEP_FAILED] ? STATUS_FINDING
         : counts.of[STEP_UNDECIDED]                       ? STATUS_UNDECIDED
                                                           : STATUS_OK;
}

// ---- For people ----

static void describe_failure(const Validation *validation, const Step *step, Buf *out) {
  static const char *const VERBS[FAULT_KIND_COUNT] = {[FAULT_CRASH] = "crashes on",
                                                      [FAULT_HANG] = "hangs on",
                                                      [FAULT_INVALID_OUTPUT] =
                                                          "makes invalid MIR of",
                                                      [FAULT_WRONG_CODE] = "miscompiles"};
  buf_format(out, "%s: %s %s %.*s", step->file, pass_name(validation, step).data,
             VERBS[step->fault.kind], STR_ARG(step->function));
}

static void describe_fault(const Fault *fault, Buf *out) {
  Arena arena = {0};
  Str witness = fault->kind == FAULT_WRONG_CODE ? fault_witness(fault, &arena) : fault->signature;
  for (int count = 0; witness.size && count < WITNESS_LINES; count++) {
    Str line = str_trim(str_cut(&witness, '\n'));
    buf_format(out, "  %.*s%s\n", STR_ARG(str_take(line, LONGEST_LINE)),
               line.size > LONGEST_LINE ? "..." : "");
  }
  arena_free(&arena);
}

void validation_describe_cause(const Validation *validation, const Cause *cause, Buf *out) {
  describe_failure(validation, &validation->steps.items[cause->first_step], out);
  buf_char(out, '\n');
  if (cause->rule.size)
    buf_format(out, "  rule:    %.*s\n", STR_ARG(cause->rule));
  if (cause->mir)
    buf_format(out, "  test:    %s (%u instructions)\n", cause->mir, cause->instructions);
  if (cause->ir)
    buf_format(out, "  from IR: %s\n", cause->ir);
  if (cause->remark.size)
    buf_format(out, "  note:    %.*s\n", STR_ARG(cause->remark));
  describe_fault(&cause->fault, out);
  buf_char(out, '\n');
}

static void describe_step(const Validation *validation, const Step *step, bool is_verbose,
                          Buf *out) {
  if (step_is_failure(step) && !step->cause) {
    describe_failure(validation, step, out);
    buf_char(out, '\n');
    describe_fault(&step->fault, out);
  } else if (is_verbose && step_is_failure(step)) {
    describe_failure(validation, step, out);
    buf_format(out, ": %s\n", validation->causes.items[step->cause - 1].name.data);
  } else if (is_verbose && (step->outcome == STEP_UNDECIDED || step->outcome == STEP_FELL_BACK)) {
    buf_format(out, "%s: %s on %.*s: %s%s%.*s\n", step->file, pass_name(validation, step).data,
               STR_ARG(step->function), OUTCOMES[step->outcome].title,
               step->reason.size ? ": " : "", STR_ARG(step->reason));
  }
}

// The last two columns are there only if they are needed.
static void print_table(const Validation *validation, Counts total, Buf *out) {
  int width = (int)strlen("pass");
  vec_each (step, &validation->steps)
    width = MAX(width, (int)pass_name(validation, step).size);
  buf_format(out, "%-*s", width, "pass");
  for (StepOutcome outcome = 0; outcome < STEP_OUTCOME_COUNT; outcome++)
    if (outcome < STEP_FAILED || total.of[outcome])
      buf_format(out, "  %s", OUTCOMES[outcome].title);
  for (uint32_t pass = 0; pass < validation->passes.count; pass++) {
    Counts counts = count_steps(validation, pass);
    if (!counts.all)
      continue;
    buf_format(out, "\n%-*s", width, validation->passes.items[pass].name.data);
    for (StepOutcome outcome = 0; outcome < STEP_OUTCOME_COUNT; outcome++)
      if (outcome < STEP_FAILED || total.of[outcome])
        buf_format(out, "  %*u", (int)strlen(OUTCOMES[outcome].title), counts.of[outcome]);
  }
  buf_char(out, '\n');
}

static void print_reasons(const Validation *validation, Buf *out) {
  Arena arena = {0};
  TextCounts reasons = {0};
  vec_each (step, &validation->steps)
    if (step->outcome == STEP_UNDECIDED)
      text_counts_add(&arena, &reasons, without_numbers(&arena, step->reason));
  text_counts_sort(&reasons);
  if (reasons.list.count)
    buf_text(out, "Undecided, most often because (-v lists all):\n");
  for (uint32_t i = 0; i < MIN(reasons.list.count, REASONS_SHOWN); i++)
    buf_format(out, "%6u  %.*s\n", reasons.list.items[i].count,
               STR_ARG(reasons.list.items[i].text));
  arena_free(&arena);
}

void validation_summarize(const Validation *validation, bool is_verbose, Buf *out) {
  Counts total = count_steps(validation, ALL_PASSES);
  size_t start = out->size;
  vec_each (step, &validation->steps)
    describe_step(validation, step, is_verbose, out);
  buf_text(out, out->size > start ? "\n" : "");
  if (total.all)
    print_table(validation, total, out);
  if (!is_verbose)
    print_reasons(validation, out);
  for (StepOutcome outcome = 0; outcome < STEP_OUTCOME_COUNT; outcome++)
    if (outcome < STEP_FAILED || total.of[outcome])
      buf_format(out, "%s%u %s", outcome ? ", " : "", total.of[outcome], OUTCOMES[outcome].title);
  if (validation->causes.count)
    buf_format(out, "; %u cause%s", validation->causes.count,
               validation->causes.count == 1 ? "" : "s");
  buf_char(out, '\n');
}

// ---- For programs ----

static void write_counts(Json *json, Counts counts) {
  for (StepOutcome outcome = 0; outcome < STEP_OUTCOME_COUNT; outcome++)
    json_number(json_key(json, OUTCOMES[outcome].key), counts.of[outcome]);
}

static void write_text(Json *json, const char *key, Str text) {
  if (text.size)
    json_str(json_key(json, key), text);
}

static void write_place(Json *json, const Validation *validation, const Step *step) {
  json_text(json_key(json, "file"), step->file);
  json_str(json_key(json, "function"), step->function);
  json_str(json_key(json, "pass"), pass_name(validation, step));
}

static void write_fault(Json *json, const Fault *fault) {
  Arena arena = {0};
  json_text(json_key(json, "kind"), fault_kind_name(fault->kind));
  json_str(json_key(json, "summary"), fault->signature);
  json_str(json_key(json, "witness"), fault_witness(fault, &arena));
  arena_free(&arena);
}

static void write_cause(Json *json, const Validation *validation, const Cause *cause) {
  json_begin_object(json);
  json_str(json_key(json, "name"), cause->name);
  write_place(json, validation, &validation->steps.items[cause->first_step]);
  write_text(json, "rule", cause->rule);
  write_fault(json, &cause->fault);
  json_number(json_key(json, "functions"), cause->step_count);
  if (cause->mir) {
    json_text(json_key(json, "path"), cause->mir);
    json_number(json_key(json, "instructions"), cause->instructions);
  }
  if (cause->ir)
    json_text(json_key(json, "ir_path"), cause->ir);
  write_text(json, "note", cause->remark);
  json_end_object(json);
}

static void write_step(Json *json, const Validation *validation, const Step *step) {
  json_begin_object(json);
  write_place(json, validation, step);
  json_text(json_key(json, "verdict"), OUTCOMES[step->outcome].key);
  write_text(json, "reason", step->reason);
  if (step_is_failure(step))
    write_fault(json, &step->fault);
  if (step->cause)
    json_str(json_key(json, "cause"), validation->causes.items[step->cause - 1].name);
  json_end_object(json);
}

void validation_to_json(const Validation *validation, Buf *out) {
  Json *json = &(Json){.out = out};
  json_begin_object(json);
  write_counts(json, count_steps(validation, ALL_PASSES));
  json_begin_array(json_key(json, "passes"));
  for (uint32_t pass = 0; pass < validation->passes.count; pass++) {
    Counts counts = count_steps(validation, pass);
    if (!counts.all)
      continue;
    json_begin_object(json);
    json_str(json_key(json, "pass"), validation->passes.items[pass].name);
    write_counts(json, counts);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "findings"));
  vec_each (cause, &validation->causes)
    write_cause(json, validation, cause);
  json_end_array(json);
  json_begin_array(json_key(json, "results"));
  vec_each (step, &validation->steps)
    write_step(json, validation, step);
  json_end_array(json);
  json_begin_array(json_key(json, "errors"));
  vec_each (error, &validation->errors) {
    json_begin_object(json);
    json_text(json_key(json, "file"), error->file);
    json_str(json_key(json, "message"), error->message);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
  buf_char(out, '\n');
}

static JunitCase case_of_step(const Validation *validation, const Step *step, Arena *arena) {
  JunitCase test = {str_from(step->file),
                    .name = str_format(arena, "%s on %.*s", pass_name(validation, step).data,
                                       STR_ARG(step->function))};
  if (step->outcome == STEP_UNDECIDED || step->outcome == STEP_FELL_BACK) {
    test.result = JUNIT_SKIPPED;
    test.message =
        str_format(arena, "%s: %.*s", OUTCOMES[step->outcome].title, STR_ARG(step->reason));
  } else if (step_is_failure(step)) {
    Buf detail = {0};
    if (step->cause)
      validation_describe_cause(validation, &validation->causes.items[step->cause - 1], &detail);
    else
      buf_str(&detail, fault_witness(&step->fault, arena));
    test.result = JUNIT_FAILED;
    test.message = step->fault.signature;
    test.detail = buf_finish(&detail, arena);
  }
  return test;
}

void validation_to_junit(const Validation *validation, Buf *out) {
  Arena arena = {0};
  JunitCases cases = {0};
  vec_each (step, &validation->steps)
    vec_push(&arena, &cases, case_of_step(validation, step, &arena));
  vec_each (error, &validation->errors)
    vec_push(&arena, &cases,
             (JunitCase){str_from(error->file), STR("input"), JUNIT_FAILED, STR("error"),
                         .detail = error->message});
  junit_write(&cases, out);
  arena_free(&arena);
}
