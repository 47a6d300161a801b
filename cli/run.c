// mirlab run: interprets a function on the inputs given.
#include "cli/input.h"
#include "explain/execution.h"
#include "meanings/expand.h"
#include "verifier/verifier.h"

enum { DEFAULT_STEPS = 1000000, MOST_STEPS = 10000000 };

typedef struct Run {
  Invocation *call;
  uint64_t steps;
  ExecutionReport report;
  Arguments inputs;         // of the current run
  Location line;            // where --inputs gave them
  const Function *prepared; // the last to be verified
  Function *expanded;       // its expansion, or NULL
} Run;

static Setting setting_of(Arena *arena, const char *argument) {
  const char *sign = strrchr(argument, '=');
  return sign ? (Setting){str_copy(arena, str_between(argument, sign)).data, sign + 1}
              : (Setting){argument, NULL};
}

static bool apply_settings(Run *run, Interpreter *m) {
  vec_each (input, &run->inputs) {
    Setting setting = setting_of(m->d->arena, *input);
    const char *error = setting.value ? interpreter_set(m, setting) : "an input is NAME=VALUE";
    if (error)
      return diag_error(&run->call->diags, run->line, "%s: %s", *input, error);
  }
  return true;
}

static void warn_of_inputs(Invocation *call, const Interpreter *m) {
  Arena *arena = m->d->arena;
  vec_each (reg, &m->environment->defaulted)
    diag_warning(&call->diags, NOWHERE, "%s was not given, so it is 0",
                 function_reg_name(m->function, arena, *reg));
  for (uint32_t i = 1; i < call->operands.count; i++) {
    const char *name = setting_of(arena, call->operands.items[i]).name;
    if (!environment_was_read(m->environment, name))
      diag_warning(&call->diags, NOWHERE, "the function did not use %s", name);
  }
}

static Status exit_status(const Interpreter *m) {
  if (m->stop == STOP_UNDEFINED)
    return STATUS_FINDING;
  return m->stop || m->saw_opaque ? STATUS_UNDECIDED : STATUS_OK;
}

// One of many runs says why it stopped beside its results, not in a diagnostic.
static Status report_briefly(ExecutionReport *report, const Interpreter *m) {
  if (m->stop && !report->wants_json)
    buf_format(&report->text, "stopped: %s\n", interpreter_stop_reason(m));
  return exit_status(m);
}

static Status status_of(Invocation *call, const Interpreter *m) {
  const Instr *instr = m->stop ? m->stopped_at : m->saw_opaque;
  if (!m->stop && !instr)
    return STATUS_OK;
  Location location = function_location(m->function, instr ? instr->offset_in_source : 0);
  if (m->stop)
    diag_error(&call->diags, location, "%s", interpreter_stop_reason(m));
  else
    diag_warning(&call->diags, location, "this has no meaning here, so its result is not known");
  return exit_status(m);
}

// `function` is NULL to release the last one.
static bool prepare(Run *run, Arena *arena, const Function *function) {
  Diags *diags = &run->call->diags;
  uint32_t errors = diags->error_count;
  if (run->expanded)
    function_free(run->expanded);
  run->expanded = NULL;
  run->prepared = function;
  if (!function || !verify_function_has_meaning(function, arena, diags))
    return false;
  run->expanded = meanings_expand(function, diags);
  return diags->error_count == errors;
}

static Status run_function(Run *run, Arena *arena, const Function *function) {
  Invocation *call = run->call;
  ExecutionReport *report = &run->report;
  if (function != run->prepared && !prepare(run, arena, function))
    return STATUS_BAD_INPUT;
  function = run->expanded ? run->expanded : function;
  Domain d = {.arena = arena};
  Environment environment = {.d = &d, .function = function, .at_program_start = true};
  Interpreter m = interpreter_new(&d, &environment, function, run->steps);
  if (!apply_settings(run, &m))
    return STATUS_BAD_INPUT;
  m.trace = option_given(call, "--trace") ? execution_report_step : NULL;
  m.trace_context = report;
  if (report->wants_json) {
    json_begin_object(&report->json);
    json_str(json_key(&report->json, "function"), function->name);
  } else if (option_given(call, "--all") || run->line.source) {
    buf_format(&report->text, "%.*s:\n", STR_ARG(function->name));
  }
  if (report->wants_json && m.trace)
    json_begin_array(json_key(&report->json, "trace"));
  interpreter_run(&m);
  if (report->wants_json && m.trace)
    json_end_array(&report->json);
  execution_report_outcome(report, &m);
  if (report->wants_json)
    json_end_object(&report->json);
  if (environment.error)
    return call_fail(call, "%s", environment.error);
  if (run->line.source)
    return report_briefly(report, &m);
  warn_of_inputs(call, &m);
  return status_of(call, &m);
}

static Status run_each(Run *run, Arena *arena, const Functions *functions) {
  Status status = STATUS_OK;
  vec_each (function, functions) {
    if (status != STATUS_BAD_INPUT)
      status = status_worse(status, run_function(run, arena, *function));
    arena_clear(arena);
  }
  return status;
}

// line: [FUNCTION] INPUT=VALUE...
static Status run_line(Run *run, Arena *arena, Str line, const Map *by_name, Function *function) {
  Str rest = line;
  Str first = str_next_word(&rest);
  if (!first.size || *first.data == '#')
    return STATUS_OK;
  run->line = location_of(run->line.source, first.data);
  if (!str_contains(first, "=")) {
    function = map_get(by_name, first);
    line = rest;
  }
  if (!function) {
    diag_error(&run->call->diags, run->line, "expected the name of a function of the file");
    return STATUS_BAD_INPUT;
  }
  Arguments shared = run->inputs;
  run->inputs = (Arguments){0};
  vec_each (input, &shared)
    vec_push(arena, &run->inputs, *input);
  for (Str word; (word = str_next_word(&line)).size;)
    vec_push(arena, &run->inputs, str_copy(arena, word).data);
  Status status = run_function(run, arena, function);
  run->inputs = shared;
  arena_clear(arena);
  return status;
}

static Status run_lines(Run *run, Arena *arena, const char *path, const Functions *functions) {
  Source source = {0};
  if (!call_load_source(run->call, path, &source))
    return STATUS_BAD_INPUT;
  Map by_name = {0};
  vec_each (function, functions)
    map_slot(&run->call->arena, &by_name, (*function)->name)->pointer = *function;
  Function *only = functions->count == 1 ? functions->items[0] : NULL;
  Status status = STATUS_OK;
  run->line.source = &source;
  for (Str rest = source.text; rest.size && status != STATUS_BAD_INPUT;)
    status = status_worse(status, run_line(run, arena, str_cut(&rest, '\n'), &by_name, only));
  call_flush_diags(run->call);
  run->line = NOWHERE;
  source_free(&source);
  return status;
}

static Status run_module(Run *run, const Module *module) {
  Invocation *call = run->call;
  ExecutionReport *report = &run->report;
  const char *lines = option_text(call, "--inputs", NULL);
  bool runs_all = lines || option_given(call, "--all");
  Functions picked;
  if (!input_pick_functions(call, module, &picked))
    return STATUS_BAD_INPUT;
  if (!module->functions.count)
    return call_fail(call, "the file has no function");
  if (!runs_all && picked.count != 1)
    return call_fail(call, "the file has %u functions: name one with --function, or give --all",
                     module->functions.count);
  Arena arena = {0};
  if (runs_all && report->wants_json)
    json_begin_array(&report->json);
  Status status = lines ? run_lines(run, &arena, lines, &picked) : run_each(run, &arena, &picked);
  prepare(run, &arena, NULL);
  arena_free(&arena);
  if (runs_all && report->wants_json)
    json_end_array(&report->json);
  buf_text(&report->text, report->wants_json ? "\n" : "");
  if (status == STATUS_BAD_INPUT)
    return status;
  return status_worse(status, call_flush_output(call, &report->text));
}

static Status run(Invocation *call) {
  Run run = {call, DEFAULT_STEPS, .report.wants_json = option_given(call, "--json"),
             .line = NOWHERE};
  for (uint32_t i = 1; i < call->operands.count; i++)
    vec_push(&call->arena, &run.inputs, call->operands.items[i]);
  run.report.json.out = &run.report.text;
  if (!option_number(call, "--steps", 1, MOST_STEPS, &run.steps))
    return STATUS_BAD_INPUT;
  Input input;
  Status status = input_load(call, call->operands.items[0], &input);
  if (status == STATUS_OK)
    status = run_module(&run, &input.module);
  input_free(call, &input);
  buf_free(&run.report.text);
  return status;
}

const Command run_command = {
    .name = "run",
    .operands = "FILE [INPUT=VALUE...]",
    .summary = "interpret a function of machine code",
    .example = "mirlab run f.mir x0=0x1000 w1=-1 s0=1.5 'q1=<1, 2>' '[0x1000]=11,22' --trace",
    .options =
        (const Option[]){{"--function", "NAME", "the function to run, if the file has several"},
                         {"--all", NULL, "run every function, each on the same inputs"},
                         {"--inputs", "FILE", "run once for each line: [FUNCTION] INPUT=VALUE..."},
                         {"--trace", NULL, "show each instruction and the values that it gives"},
                         {"--steps", "N", "stop after N instructions (default: 1000000)"},
                         OPTION_TRIPLE,
                         OPTION_TARGET_FILE,
                         OPTION_MEANINGS,
                         OPTION_OUTPUT,
                         OPTION_JSON,
                         {0}},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
