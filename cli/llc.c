// A stand-in for `llc -run-pass`, with its messages and exit statuses.
#include "base/system.h"
#include "cli/help.h"
#include "cli/outputs.h"
#include "cli/rule_options.h"
#include "combiner/combine.h"
#include "explain/value_tracking.h"
#include "llc/names.h"
#include "llc/options.h"
#include "llc/refusal.h"
#include "mirparse/choose_target.h"
#include "mirparse/rewrite.h"
#include "verifier/verifier.h"

typedef struct Llc {
  Invocation *call;
  CommandLine line;
  LlcOptions options;
  ChosenRules rules;
  VEC(Pass *) passes; // NULL for VALUE_TRACKING_PASS
  bool has_rules;
} Llc;

// ---- Choosing the passes ----

static bool can_run(Str pass) {
  return llc_pass_is_idle(pass) || pass_exists(pass) || str_is(pass, VALUE_TRACKING_PASS);
}

static RuleSwitches switches_of(const Llc *llc, Str pass) {
  RuleSwitches switches = {0};
  vec_each (given, &llc->options.rule_switches)
    if (str_equal(given->stem, llc_rule_switch_stem(&llc->call->arena, pass)))
      names_add_list(&llc->call->arena, given->is_only ? &switches.only : &switches.disable,
                     given->list);
  return switches;
}

static int add_pass(Llc *llc, Str name) {
  Invocation *call = llc->call;
  if (str_is(name, VALUE_TRACKING_PASS)) {
    vec_push(&call->arena, &llc->passes, NULL);
    return STATUS_OK;
  }
  if (!llc->has_rules && !chosen_rules_read(call, (Arguments){0}, &llc->rules))
    return LLC_FAILURE;
  llc->has_rules = true;
  RuleSwitches switches = switches_of(llc, name);
  Pass *pass = chosen_rules_make_pass(call, &llc->rules, name, &switches);
  if (!pass) {
    fputs("LLVM ERROR: Invalid rule identifier\n", call->console->err);
    return STATUS_CRASH;
  }
  vec_push(&call->arena, &llc->passes, pass);
  return STATUS_OK;
}

// ---- One function ----

static Status verify(const Function *function, Arena *scratch, const char *banner, Buf *log) {
  uint32_t count = verify_function_as_llvm(function, scratch, banner, log);
  if (!count)
    return STATUS_OK;
  buf_format(log, "LLVM ERROR: Found %u machine code errors.\n", count);
  return STATUS_CRASH;
}

static Status run_pass(const Llc *llc, const Pass *pass, Function *function, Arena *scratch,
                       StepReport *report) {
  CombineOptions options = {llc->options.unoptimized, llc->rules.observer};
  if (!pass) {
    value_tracking_print(&report->log, function, llc->options.unoptimized);
    return STATUS_OK;
  }
  if (!combine_accepts(function, &report->diags))
    return STATUS_UNDECIDED;
  if (!combine_function(pass, function, &options, &report->diags))
    return STATUS_FINDING;
  if (!llc->options.verify || function->fails_verification)
    return STATUS_OK;
  const char *banner = str_format(scratch, "After %.*s", STR_ARG(pass->name)).data;
  return verify(function, scratch, banner, &report->log);
}

static Status run_passes(void *context, Function *function, Arena *scratch, StepReport *report) {
  const Llc *llc = context;
  // A function that only the IR has was not read, and so is not verified.
  Status status =
      function->offset_in_source ? verify(function, scratch, NULL, &report->log) : STATUS_OK;
  report->is_late = status == STATUS_OK;
  for (uint32_t i = 0; i < llc->passes.count && status == STATUS_OK; i++)
    status = run_pass(llc, llc->passes.items[i], function, scratch, report);
  return status;
}

// ---- The file ----

static void render_as_llc(const Diag *diag, Buf *out) {
  const Source *source = diag->location.source;
  buf_format(out, "%s: %s", diag->severity == SEVERITY_ERROR ? "error" : "warning",
             source ? source->name : "llc");
  Position position = {0};
  if (source && diag->location.offset != NO_OFFSET) {
    source_seek(source, &position, diag->location.offset);
    buf_format(out, ":%zu:%zu", position.line, position.column);
  }
  buf_format(out, ": %.*s\n", STR_ARG(diag->message));
  if (position.line)
    diag_render_line(&position, out);
  buf_char(out, '\n');
}

static int check_target(Invocation *call, const ReadOptions *read, const Module *module) {
  FILE *errors = call->console->err;
  Str model = read->code_model, models;
  if (!module->target) {
    bool is_from_ir = module->ir.triple.size && !read->triple.size && !read->arch.size;
    Str refusal = is_from_ir ? llc_refusal_of_triple(&call->arena, module->ir.triple) : STR("");
    if (refusal.size)
      return llc_fail(errors, LLC_FAILURE, "%s", refusal.data);
    return module->triple.size ? llc_fail(errors, STATUS_UNDECIDED,
                                          "error: mirlab has no description of the target '%.*s'",
                                          STR_ARG(module->triple))
                               : STATUS_OK;
  }
  if (!model.size)
    return STATUS_OK;
  if (!llvm_name_find("code-models", target_name(module->target), &models))
    return llc_fail(errors, STATUS_UNDECIDED, "error: mirlab has no flag '-code-model'");
  if (str_find(models, model) &&
      (!str_is(model, "tiny") || str_contains(module->data_layout, "m:e")))
    return STATUS_OK;
  return llc_fail(errors, LLC_FAILURE, "error: Target does not support the %.*s CodeModel",
                  STR_ARG(model));
}

static int rewrite_source(Llc *llc, const Source *source) {
  Source as_yaml = *source;
  as_yaml.name = "YAML";
  ReadOptions read = {.as_llc = true,
                      .yaml_source = &as_yaml,
                      .jobs = system_default_jobs(),
                      .spares_threads = true,
                      .call_site_info = llc->options.call_site_info,
                      .code_model = llc->options.code_model};
  read_target_flags(&llc->call->arena, llc->line, &read);
  PrintOptions print = {.style = PRINT_AS_LLC, .simplify = llc->options.simplify};
  bool is_discarded = !strcmp(llc->options.output, "/dev/null");
  Rewrite rewrite = {
      .read = &read, .print = is_discarded ? NULL : &print, .step = run_passes, .context = llc};
  int status = (int)mir_rewrite(&rewrite, source);
  int target_status = check_target(llc->call, &read, &rewrite.module);
  if (target_status != STATUS_OK) {
    rewrite_free(&rewrite);
    return target_status;
  }
  vec_each (diag, &rewrite.report.diags.list)
    if (diag->severity != SEVERITY_NOTE)
      render_as_llc(diag, &rewrite.report.log);
  buf_flush(&rewrite.report.log, llc->call->console->err);
  if (status == STATUS_OK && !is_discarded)
    status = (int)call_write_to(llc->call, llc->options.output, rewrite.parts.items,
                                rewrite.parts.count);
  rewrite_free(&rewrite);
  return status == STATUS_BAD_INPUT ? LLC_FAILURE : status;
}

static int run(Llc *llc) {
  const Console *console = llc->call->console;
  if (llc->options.wants_version) {
    help_version(console->out);
    return STATUS_OK;
  }
  if (llc->options.wants_help) {
    help_for_command(&llc_command, console->out);
    return STATUS_OK;
  }
  vec_each (name, &llc->options.passes) {
    int status = llc_pass_is_idle(*name) ? STATUS_OK : add_pass(llc, *name);
    if (status != STATUS_OK)
      return status;
  }
  if (!outputs_may_write_mir(llc->call, llc->options.output))
    return LLC_FAILURE;
  Source source;
  int error = source_load(&source, llc->options.input, console->in);
  if (error)
    return llc_fail(console->err, LLC_FAILURE,
                    "error: llc: %s: error: Could not open input file: %s", source.name,
                    source_error_text(error));
  int status = rewrite_source(llc, &source);
  source_free(&source);
  return status;
}

static int llc_main(Invocation *call, int argc, char **argv) {
  Llc llc = {call, .line = command_line_of_words((const char *const *)argv, (size_t)argc)};
  int status = llc_read_options(&call->arena, llc.line, can_run, call->console->err, &llc.options);
  if (status == STATUS_OK)
    status = run(&llc);
  chosen_rules_free(call, &llc.rules);
  return status;
}

const Command llc_command = {
    .name = "llc",
    .operands = "-run-pass=NAME FILE",
    .summary = "run a pass on a .mir file, as LLVM's llc does",
    .example = "mirlab llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner test.mir -o -",
    .options =
        (const Option[]){
            {"-run-pass", "NAME,...", "none, machineverifier, or a combiner pass"},
            {"-mtriple", "T", "the target (default: the embedded IR's, or the host)"},
            {"-march", "NAME", "replace the first part of the triple"},
            {"-mcpu", "NAME", "the processor"},
            {"-mattr", "+F,-G,...", "its features"},
            {"-verify-machineinstrs", NULL, "also verify after each pass"},
            {"-simplify-mir", NULL, "leave out default values and what a reader can infer"},
            {"-fp-contract", "fast", "fuse as if every instruction were marked contract"},
            {"-PASS-only-enable-rule", "R,...",
             "use only these rules; PASS is spelt without its dashes"},
            {"-PASS-disable-rule", "R,...", "do not use these rules"},
            {"-O0", NULL, "combine as for unoptimized code"},
            {"-x", "mir", "the input is MIR, whatever its name"},
            {"-o", "FILE", "write to FILE; - is standard output (default: INPUT.s)"},
            {0},
        },
    .only_runs_rules = true,
    .run_tool = llc_main,
    .tool_name = "llc",
};
