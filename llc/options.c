#include "llc/options.h"

#include "base/buf.h"
#include "base/status.h"
#include "llc/refusal.h"

// Flags that change nothing in what a pass that mirlab has prints, whatever their values.
static const char IDLE_FLAGS[] =
    "global-isel global-isel-abort debugify-and-strip-all-safe disable-gisel-legality-check "
    "disable-verify asm-verbose new-reg-bank-select regbankselect-fast regbankselect-greedy "
    "verify-coalescing verify-regalloc verify-misched verify-machine-dom-info relocation-model "
    "float-abi denormal-fp-math denormal-fp-math-f32";

int llc_fail(FILE *errors, int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Buf text = {0};
  buf_text(&text, "llc: ");
  buf_vformat(&text, format, arguments);
  va_end(arguments);
  buf_char(&text, '\n');
  buf_flush(&text, errors);
  return status;
}

Str llc_rule_switch_stem(Arena *arena, Str pass) {
  Buf stem = {0};
  while (pass.size)
    buf_str(&stem, str_cut(&pass, '-'));
  return buf_finish(&stem, arena);
}

// Every function is verified as it is read, which leaves nothing for a verifier pass to find.
bool llc_pass_is_idle(Str name) {
  return str_is_among(name, "none machineverifier verify no-op-machine-function");
}

static bool *switch_named(LlcOptions *options, Str name) {
  return str_is_among(name, "verify-machineinstrs verify-each") ? &options->verify
         : str_is(name, "simplify-mir")                         ? &options->simplify
         : str_is(name, "emit-call-site-info")                  ? &options->call_site_info
         : str_is_among(name, "help h")                         ? &options->wants_help
         : str_is(name, "version")                              ? &options->wants_version
                                                                : NULL;
}

// The new pass manager's pipelines may be wrapped: machine-function(verify).
static void add_passes(Arena *arena, LlcOptions *options, Str list) {
  while (str_ends_with(list, ")") &&
         (str_consume(&list, "function(") || str_consume(&list, "machine-function(")))
    list.size--;
  while (list.size)
    vec_push(arena, &options->passes, str_cut(&list, ','));
}

static bool read_rule_switch(Arena *arena, LlcOptions *options, Str name, Str list) {
  bool is_only = str_consume_end(&name, "-only-enable-rule");
  if (!is_only && !str_consume_end(&name, "-disable-rule"))
    return false;
  str_consume_end(&name, "helper"); // as LLVM 16 and earlier have it
  vec_push(arena, &options->rule_switches, (LlcRuleSwitch){name, list, is_only});
  return true;
}

// False for a flag that mirlab would neither honour nor be right to ignore.
static bool read_flag(Arena *arena, LlcOptions *options, Str name, Str value) {
  bool *setting = switch_named(options, name);
  if (setting)
    *setting = !str_is_among(value, "0 false False FALSE");
  else if (str_is(name, "O"))
    options->unoptimized = str_is(value, "0");
  else if (str_is(name, "o"))
    options->output = value.data;
  else if (str_is(name, "x"))
    options->language = value;
  else if (str_is(name, "filetype"))
    options->file_type = value;
  else if (str_is(name, "code-model"))
    options->code_model = str_is(value, "small") ? STR("") : value;
  else if (str_is(name, "target-abi")) // the embedded ABIs have another data layout
    return !str_is_among(value, "ilp32e lp64e");
  else
    return str_is_among(name, "run-pass passes p mtriple march mcpu mattr fp-contract") ||
           str_is_among(name, IDLE_FLAGS) || read_rule_switch(arena, options, name, value);
  return true;
}

// With no -o, llc writes beside its input.
static const char *default_output(Arena *arena, const LlcOptions *options) {
  Str input = str_from(options->input);
  if (str_is(input, "-") || str_is(options->file_type, "null"))
    return "-";
  str_consume_end(&input, ".mir");
  const char *extension = str_is(options->file_type, "obj") ? "o" : "s";
  return str_format(arena, "%.*s.%s", STR_ARG(input), extension).data;
}

static int check_job(const LlcOptions *options, FILE *errors) {
  if (options->wants_help || options->wants_version)
    return STATUS_OK;
  if (!options->passes.count)
    return llc_fail(errors, STATUS_UNDECIDED,
                    "error: mirlab generates no code: it needs -run-pass");
  bool is_mir = options->language.size ? str_is(options->language, "mir")
                                       : str_ends_with(str_from(options->input), ".mir");
  return is_mir ? STATUS_OK
                : llc_fail(errors, STATUS_UNDECIDED,
                           "error: mirlab reads only MIR: give it a .mir file, or -x mir. "
                           "LLVM's llc makes MIR of IR with " MIR_FROM_IR_FLAGS);
}

int llc_read_options(Arena *arena, CommandLine line, bool (*can_run)(Str pass), FILE *errors,
                     LlcOptions *options) {
  *options = (LlcOptions){0};
  Str refusal = llc_refusal(arena, line, can_run);
  if (refusal.size)
    return llc_fail(errors, LLC_FAILURE, "%s", refusal.data);
  // A test is skipped for its pass, if it can be, and not for a flag of that pass.
  add_passes(arena, options, flag_list(arena, line, "run-pass"));
  add_passes(arena, options, flag_value(line, "passes"));
  add_passes(arena, options, flag_value(line, "p"));
  vec_each (name, &options->passes)
    if (!can_run(*name))
      return llc_fail(errors, STATUS_UNDECIDED, "error: mirlab has no pass '%.*s'", STR_ARG(*name));
  bool has_pipeline = !flag_value(line, "run-pass").size;
  for (Argument argument; llc_next_argument(&line, &argument);) {
    if (!argument.name.size && options->input)
      return llc_fail(errors, LLC_FAILURE, "Too many positional arguments specified!");
    if (!argument.name.size)
      options->input = argument.word.data;
    else if (!(has_pipeline && str_is(argument.name, "enable-new-pm")) &&
             !read_flag(arena, options, argument.name, argument.value))
      return llc_fail(errors, STATUS_UNDECIDED, "error: mirlab has no flag '-%.*s'",
                      STR_ARG(argument.name));
  }
  options->input = options->input ? options->input : "-";
  options->output = options->output ? options->output : default_output(arena, options);
  return check_job(options, errors);
}
