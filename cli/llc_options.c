#include "cli/llc_options.h"

#include "combiner/pass.h"
#include "llc/names.h"
#include "llc/refusal.h"
#include "mirparse/choose_target.h"
#include "mirparse/other_language.h"

// Flags that change nothing in what a pass that mirlab has prints, whatever their values.
static const char IDLE_FLAGS[] =
    "global-isel global-isel-abort debugify-and-strip-all-safe disable-gisel-legality-check "
    "disable-verify asm-verbose new-reg-bank-select regbankselect-fast regbankselect-greedy "
    "verify-coalescing verify-regalloc verify-misched verify-machine-dom-info relocation-model "
    "float-abi denormal-fp-math denormal-fp-math-f32";

typedef struct OptionReader {
  Invocation *call;
  LlcOptions *options;
  Str language, file_type;
} OptionReader;

int llc_fail(const Invocation *call, int status, const char *format, ...) {
  Buf text = {0};
  va_list arguments;
  va_start(arguments, format);
  buf_text(&text, "llc: ");
  buf_vformat(&text, format, arguments);
  va_end(arguments);
  buf_char(&text, '\n');
  buf_flush(&text, call->console->err);
  return status;
}

// Every function is verified as it is read, which leaves nothing for a verifier pass to find.
bool llc_pass_is_idle(Str name) {
  return str_is_among(name, "none machineverifier verify no-op-machine-function");
}

static bool can_run(Str pass) { return llc_pass_is_idle(pass) || pass_exists(pass); }

static bool *switch_named(LlcOptions *options, Str name) {
  return str_is_among(name, "verify-machineinstrs verify-each") ? &options->verify
         : str_is(name, "simplify-mir")                         ? &options->print.simplify
         : str_is(name, "emit-call-site-info")                  ? &options->read.call_site_info
         : str_is_among(name, "help h")                         ? &options->wants_help
         : str_is(name, "version")                              ? &options->wants_version
                                                                : NULL;
}

// The new pass manager's pipelines may be wrapped: machine-function(verify).
static void add_passes(const OptionReader *reader, Str list) {
  while (str_ends_with(list, ")") &&
         (str_consume(&list, "function(") || str_consume(&list, "machine-function(")))
    list.size--;
  while (list.size)
    vec_push(&reader->call->arena, &reader->options->passes, str_cut(&list, ','));
}

static bool drop_suffix(Str *text, const char *suffix) {
  bool is_there = str_ends_with(*text, suffix);
  text->size -= is_there ? strlen(suffix) : 0;
  return is_there;
}

static bool read_rule_switch(const OptionReader *reader, Str name, Str list) {
  bool is_only = drop_suffix(&name, "-only-enable-rule");
  if (!is_only && !drop_suffix(&name, "-disable-rule"))
    return false;
  drop_suffix(&name, "helper"); // as LLVM 16 and earlier have it
  vec_push(&reader->call->arena, &reader->options->rule_switches,
           (LlcRuleSwitch){name, list, is_only});
  return true;
}

// False for a flag that mirlab would neither honour nor be right to ignore.
static bool read_flag(OptionReader *reader, Str name, Str value) {
  LlcOptions *options = reader->options;
  bool *setting = switch_named(options, name);
  if (setting)
    *setting = !str_is_among(value, "0 false False FALSE");
  else if (str_is(name, "O"))
    options->unoptimized = str_is(value, "0");
  else if (str_is(name, "o"))
    options->output = value.data;
  else if (str_is(name, "x"))
    reader->language = value;
  else if (str_is(name, "filetype"))
    reader->file_type = value;
  else if (str_is(name, "code-model"))
    options->read.code_model = str_is(value, "small") ? STR("") : value;
  else if (str_is(name, "fp-contract"))
    options->read.granted_flags = str_is(value, "fast") ? FLAG_CONTRACT : 0;
  else if (str_is(name, "target-abi")) // the embedded ABIs have another data layout
    return !str_is_among(value, "ilp32e lp64e");
  else
    return str_is_among(name, "run-pass passes p mtriple march mcpu mattr") ||
           str_is_among(name, IDLE_FLAGS) || read_rule_switch(reader, name, value);
  return true;
}

// With no -o, llc writes beside its input.
static const char *default_output(const OptionReader *reader) {
  Str input = str_from(reader->options->input);
  if (str_is(input, "-") || str_is(reader->file_type, "null"))
    return "-";
  if (str_ends_with(input, ".mir"))
    input.size -= strlen(".mir");
  const char *extension = str_is(reader->file_type, "obj") ? "o" : "s";
  return str_format(&reader->call->arena, "%.*s.%s", STR_ARG(input), extension).data;
}

static int check_job(const OptionReader *reader) {
  const LlcOptions *options = reader->options;
  if (options->wants_help || options->wants_version)
    return STATUS_OK;
  if (!options->passes.count)
    return llc_fail(reader->call, STATUS_UNDECIDED,
                    "error: mirlab generates no code: it needs -run-pass");
  bool is_mir = reader->language.size ? str_is(reader->language, "mir")
                                      : str_ends_with(str_from(options->input), ".mir");
  return is_mir ? STATUS_OK
                : llc_fail(reader->call, STATUS_UNDECIDED,
                           "error: mirlab reads only MIR: give it a .mir file, or -x mir. "
                           "LLVM's llc makes MIR of IR with " MIR_FROM_IR_FLAGS);
}

static int read_argument(OptionReader *reader, const Argument *argument, bool has_pipeline) {
  if (!argument->name.size && reader->options->input)
    return llc_fail(reader->call, LLC_FAILURE, "Too many positional arguments specified!");
  if (!argument->name.size)
    reader->options->input = argument->word.data;
  else if (!(has_pipeline && str_is(argument->name, "enable-new-pm")) &&
           !read_flag(reader, argument->name, argument->value))
    return llc_fail(reader->call, STATUS_UNDECIDED, "error: mirlab has no flag '-%.*s'",
                    STR_ARG(argument->name));
  return STATUS_OK;
}

// A test is skipped for its pass, if it can be, and not for a flag of that pass.
static int read_passes(const OptionReader *reader, CommandLine line) {
  add_passes(reader, flag_list(&reader->call->arena, line, "run-pass"));
  add_passes(reader, flag_value(line, "passes"));
  add_passes(reader, flag_value(line, "p"));
  vec_each (name, &reader->options->passes)
    if (!can_run(*name))
      return llc_fail(reader->call, STATUS_UNDECIDED, "error: mirlab has no pass '%.*s'",
                      STR_ARG(*name));
  return STATUS_OK;
}

int llc_read_options(Invocation *call, int argc, char **argv, LlcOptions *options) {
  *options = (LlcOptions){.read.as_llc = true, .print.style = PRINT_AS_LLC};
  CommandLine line = command_line_of_words((const char *const *)argv, (size_t)argc);
  Str refusal = llc_refusal(&call->arena, line, can_run);
  if (refusal.size)
    return llc_fail(call, LLC_FAILURE, "%s", refusal.data);
  OptionReader reader = {.call = call, .options = options};
  read_target_flags(&call->arena, line, &options->read);
  bool has_pipeline = !flag_value(line, "run-pass").size;
  int status = read_passes(&reader, line);
  for (Argument argument; status == STATUS_OK && llc_next_argument(&line, &argument);)
    status = read_argument(&reader, &argument, has_pipeline);
  if (status != STATUS_OK)
    return status;
  if (!options->input)
    options->input = "-";
  if (!options->output)
    options->output = default_output(&reader);
  return check_job(&reader);
}

int llc_check_target(Invocation *call, const LlcOptions *options, const Module *module) {
  Str model = options->read.code_model, models;
  if (!module->target) {
    bool is_from_ir =
        module->ir.triple.size && !options->read.triple.size && !options->read.arch.size;
    Str refusal = is_from_ir ? llc_refusal_of_triple(&call->arena, module->ir.triple) : STR("");
    if (refusal.size)
      return llc_fail(call, LLC_FAILURE, "%s", refusal.data);
    return module->triple.size ? llc_fail(call, STATUS_UNDECIDED,
                                          "error: mirlab has no description of the target '%.*s'",
                                          STR_ARG(module->triple))
                               : STATUS_OK;
  }
  if (!model.size)
    return STATUS_OK;
  if (!llvm_name_find("code-models", target_name(module->target), &models))
    return llc_fail(call, STATUS_UNDECIDED, "error: mirlab has no flag '-code-model'");
  if (str_find(models, model) &&
      (!str_is(model, "tiny") || str_contains(module->data_layout, "m:e")))
    return STATUS_OK;
  return llc_fail(call, LLC_FAILURE, "error: Target does not support the %.*s CodeModel",
                  STR_ARG(model));
}
