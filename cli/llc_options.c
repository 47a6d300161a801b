#include "cli/llc_options.h"

// Besides those that read_switch and read_valued act on, these list flags that change nothing in a
// pass that mirlab has.
static const char SWITCHES[] =
    "verify-machineinstrs verify-each simplify-mir emit-call-site-info help h version "
    "global-isel debugify-and-strip-all-safe disable-gisel-legality-check disable-verify "
    "asm-verbose new-reg-bank-select regbankselect-fast regbankselect-greedy verify-coalescing "
    "verify-regalloc verify-misched verify-machine-dom-info enable-new-pm";
static const char VALUED[] = "o O x mtriple march mcpu mattr run-pass passes filetype "
                             "global-isel-abort code-model relocation-model target-abi float-abi "
                             "mtune fp-contract denormal-fp-math denormal-fp-math-f32";

// The flags whose value is one of a few words.
static const struct {
  const char *names, *values;
} CHOICES[] = {
    {"fp-contract", "fast on off"},
    {"denormal-fp-math denormal-fp-math-f32", "ieee preserve-sign positive-zero dynamic"},
    {"code-model", "tiny small kernel medium large"},
    {"filetype", "asm obj null"}};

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

static int read_switch(const OptionReader *reader, Str name, Str value) {
  LlcOptions *options = reader->options;
  bool is_on = !value.size || str_is_among(value, "1 true True TRUE");
  if (!is_on && !str_is_among(value, "0 false False FALSE"))
    return llc_fail(reader->call, LLC_FAILURE,
                    "for the --%.*s option: '%.*s' is invalid value for boolean argument! "
                    "Try 0 or 1",
                    STR_ARG(name), STR_ARG(value));
  bool *setting = str_is_among(name, "verify-machineinstrs verify-each") ? &options->verify
                  : str_is(name, "simplify-mir")                         ? &options->print.simplify
                  : str_is(name, "emit-call-site-info") ? &options->read.call_site_info
                  : str_is_among(name, "help h")        ? &options->wants_help
                  : str_is(name, "version")             ? &options->wants_version
                                                        : NULL;
  if (setting)
    *setting = is_on;
  return STATUS_OK;
}

// The new pass manager's pipelines may be wrapped: machine-function(verify).
static void add_passes(const OptionReader *reader, Str list) {
  while (str_ends_with(list, ")") &&
         (str_consume(&list, "function(") || str_consume(&list, "machine-function(")))
    list.size--;
  while (list.size)
    vec_push(&reader->call->arena, &reader->options->passes, str_cut(&list, ','));
}

static Str joined(Arena *arena, Str list, Str more) {
  return list.size ? str_format(arena, "%.*s,%.*s", STR_ARG(list), STR_ARG(more)) : more;
}

static int read_valued(OptionReader *reader, Str name, Str value) {
  LlcOptions *options = reader->options;
  for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
    if (str_is_among(name, CHOICES[i].names) && !str_is_among(value, CHOICES[i].values))
      return llc_fail(reader->call, LLC_FAILURE,
                      "for the --%.*s option: Cannot find option named '%.*s'!", STR_ARG(name),
                      STR_ARG(value));
  if (str_is(name, "O") && !str_is_among(value, "0 1 2 3"))
    return llc_fail(reader->call, LLC_FAILURE, "error: invalid optimization level.");
  if (str_is(name, "O"))
    options->unoptimized = str_is(value, "0");
  else if (str_is(name, "o"))
    options->output = value.data;
  else if (str_is(name, "x"))
    reader->language = value;
  else if (str_is(name, "filetype"))
    reader->file_type = value;
  else if (str_is(name, "mtriple"))
    options->read.triple = value;
  else if (str_is(name, "march"))
    options->read.arch = value;
  else if (str_is(name, "mcpu"))
    options->read.cpu = value;
  else if (str_is(name, "code-model"))
    options->read.code_model = str_is(value, "small") ? STR("") : value;
  else if (str_is(name, "fp-contract"))
    options->read.granted_flags = str_is(value, "fast") ? FLAG_CONTRACT : 0;
  else if (str_is(name, "mattr"))
    options->read.features = joined(&reader->call->arena, options->read.features, value);
  else if (str_is_among(name, "run-pass passes"))
    add_passes(reader, value);
  return STATUS_OK;
}

// The pass that a flag such as -PASS-disable-rule belongs to; empty for any other flag.
static Str pass_of_rule_switch(Str name) {
  const char *suffix =
      str_ends_with(name, "-only-enable-rule") ? "-only-enable-rule" : "-disable-rule";
  return str_take(name, str_ends_with(name, suffix) ? name.size - strlen(suffix) : 0);
}

static int read_flag(OptionReader *reader, int argc, char **argv, int *index) {
  Str value = str_drop(str_from(argv[*index]), argv[*index][1] == '-' ? 2 : 1);
  if (value.size == 2 && value.data[0] == 'O')
    return read_valued(reader, STR("O"), str_drop(value, 1));
  bool has_value = str_contains(value, "=");
  Str name = str_cut(&value, '='), pass = pass_of_rule_switch(name);
  if (str_is_among(name, SWITCHES))
    return read_switch(reader, name, value);
  if (!pass.size && !str_is_among(name, VALUED))
    return llc_fail(reader->call, STATUS_UNDECIDED, "error: mirlab has no flag '-%.*s'",
                    STR_ARG(name));
  if (!has_value && ++*index == argc)
    return llc_fail(reader->call, LLC_FAILURE, "for the --%.*s option: requires a value!",
                    STR_ARG(name));
  if (!has_value)
    value = str_from(argv[*index]);
  if (!pass.size)
    return read_valued(reader, name, value);
  vec_push(&reader->call->arena, &reader->options->rule_switches,
           (LlcRuleSwitch){pass, value, str_ends_with(name, "-only-enable-rule")});
  return STATUS_OK;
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
                           "error: mirlab reads only MIR: give it a .mir file, or -x mir");
}

int llc_read_options(Invocation *call, int argc, char **argv, LlcOptions *options) {
  *options = (LlcOptions){.read.as_llc = true, .print.style = PRINT_AS_LLC};
  OptionReader reader = {.call = call, .options = options};
  for (int i = 1; i < argc; i++) {
    int status = STATUS_OK;
    if (argv[i][0] == '-' && argv[i][1])
      status = read_flag(&reader, argc, argv, &i);
    else if (options->input)
      status = llc_fail(call, LLC_FAILURE, "Too many positional arguments specified!");
    else
      options->input = argv[i];
    if (status != STATUS_OK)
      return status;
  }
  if (!options->input)
    options->input = "-";
  if (!options->output)
    options->output = default_output(&reader);
  return check_job(&reader);
}
