#include "mirparse/choose_target.h"

#include "mirparse/documents.h"

#if defined(__aarch64__)
#define HOST_TRIPLE "aarch64-unknown-linux-gnu"
#else
#define HOST_TRIPLE "x86_64-pc-linux-gnu"
#endif

Str first_run_line(Str text) {
  const char *start = find_by_rare_char(text, STR("RUN:"), 'U');
  if (!start)
    return (Str){0};
  Str rest = str_between(start, str_end(text)), line;
  do
    line = str_trim_right(str_cut(&rest, '\n'));
  while (rest.size && str_ends_with(line, "\\"));
  return str_between(start, str_end(line));
}

static Str take_word(Str *text) {
  *text = str_trim_left(*text);
  size_t size = 0;
  while (size < text->size && !char_is_space(text->data[size]) && text->data[size] != '=')
    size++;
  Str word = str_take(*text, size);
  *text = str_drop(*text, size + 1);
  return word;
}

static Str take_value(Str *text) {
  Str value = take_word(text);
  bool is_quoted = value.size >= 2 && (value.data[0] == '"' || value.data[0] == '\'');
  return is_quoted ? str_between(value.data + 1, str_end(value) - 1) : value;
}

static ReadOptions options_of_run_line(Str line) {
  ReadOptions options = {0};
  while (line.size) {
    Str word = take_word(&line);
    if (!str_consume(&word, "--") && !str_consume(&word, "-"))
      continue;
    Str *setting = str_is_among(word, "mtriple triple") ? &options.triple
                   : str_is(word, "march")              ? &options.arch
                   : str_is(word, "mcpu")               ? &options.cpu
                   : str_is(word, "mattr")              ? &options.features
                                                        : NULL;
    if (setting && !setting->size)
      *setting = take_value(&line);
  }
  return options;
}

static Str first_of(Str preferred, Str other) { return preferred.size ? preferred : other; }

static Str with_arch(Arena *arena, Str triple, Str arch) {
  if (!arch.size)
    return triple;
  arch = str_is(arch, "x86-64") ? STR("x86_64") : str_is(arch, "x86") ? STR("i386") : arch;
  str_cut(&triple, '-');
  return triple.size ? str_format(arena, "%.*s-%.*s", STR_ARG(arch), STR_ARG(triple)) : arch;
}

bool choose_target(Module *module, const ReadOptions *options, Diags *diags) {
  ReadOptions run = {0};
  if (!options->triple.size && !options->as_llc)
    run = options_of_run_line(first_run_line(module->source->text));
  Str fallback =
      options->as_llc ? STR(HOST_TRIPLE) : with_arch(&module->arena, run.triple, run.arch);
  Str triple = first_of(options->triple, first_of(module->ir.triple, fallback));
  triple = with_arch(&module->arena, triple, options->arch);
  if (!triple.size)
    triple = options->description ? target_mode_name(options->description) : STR("aarch64");

  const Target *own = options->description ? target_for_triple(options->description, triple) : NULL;
  module->target = own ? own : target_find(triple);
  if (!module->target)
    return diag_error(diags, (Location){module->source, NO_OFFSET},
                      "there is no description of the target '%.*s'", STR_ARG(triple));
  module->triple = triple;
  module->data_layout = target_data_layout(module->target);
  module->cpu = first_of(options->cpu, run.cpu);
  module->features = first_of(options->features, run.features);
  return true;
}
