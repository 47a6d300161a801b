#include "mirparse/choose_target.h"

#include "llc/names.h"
#include "mirparse/documents.h"
#include "targets/defaults.h"

#define NOTE_START "# target:"

static Str first_of(Str preferred, Str other) { return preferred.size ? preferred : other; }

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

static bool has_target_note(Str text) { return str_starts_with(text, NOTE_START " -mtriple="); }

Str target_line(Str text) {
  return has_target_note(text) ? str_cut(&text, '\n') : first_run_line(text);
}

void read_target_flags(Arena *arena, CommandLine line, ReadOptions *options) {
  if (!options->triple.size) {
    options->triple = first_of(flag_value(line, "mtriple"), flag_value(line, "triple"));
    options->arch = flag_value(line, "march");
  }
  options->cpu = first_of(options->cpu, flag_value(line, "mcpu"));
  options->features = first_of(options->features, flag_list(arena, line, "mattr"));
  if (str_is(flag_value(line, "fp-contract"), "fast"))
    options->granted_flags = FLAG_CONTRACT;
}

Str triple_with_arch(Arena *arena, Str triple, Str arch) {
  if (!arch.size)
    return triple;
  llvm_name_find("march-arch", arch, &arch);
  str_cut(&triple, '-');
  return triple.size ? str_format(arena, "%.*s-%.*s", STR_ARG(arch), STR_ARG(triple)) : arch;
}

bool choose_target(Module *module, const ReadOptions *options, Diags *diags) {
  Str text = module->source->text;
  bool has_note = false;
  ReadOptions run = {0};
  if (!options->triple.size && !options->as_llc) {
    has_note = has_target_note(text);
    read_target_flags(&module->arena, command_line_of_text(target_line(text)), &run);
  }
  Str fallback =
      options->as_llc ? STR(HOST_TRIPLE) : triple_with_arch(&module->arena, run.triple, run.arch);
  Str triple =
      first_of(options->triple, has_note ? fallback : first_of(module->ir.triple, fallback));
  triple = triple_with_arch(&module->arena, triple, options->arch);
  if (!triple.size)
    triple = options->description ? target_mode_name(options->description) : STR(DEFAULT_TRIPLE);

  module->triple = triple;
  const Target *own = options->description ? target_for_triple(options->description, triple) : NULL;
  module->target = own ? own : target_find(triple);
  if (!module->target)
    return diag_error(diags, (Location){module->source, NO_OFFSET},
                      "there is no description of the target '%.*s'", STR_ARG(triple));
  module->data_layout = target_data_layout(module->target);
  module->cpu = first_of(options->cpu, run.cpu);
  module->features = first_of(options->features, run.features);
  return true;
}

static void print_option(Buf *out, const char *name, Str value) {
  if (value.size && !str_contains(value, "\n"))
    buf_format(out, " %s=%.*s", name, STR_ARG(value));
}

void print_target_note(Buf *out, const Module *module) {
  if (str_equal(module->triple, first_of(module->ir.triple, STR(DEFAULT_TRIPLE))) &&
      !module->cpu.size && !module->features.size)
    return;
  buf_text(out, NOTE_START);
  print_option(out, "-mtriple", module->triple);
  print_option(out, "-mcpu", module->cpu);
  print_option(out, "-mattr", module->features);
  buf_char(out, '\n');
}
