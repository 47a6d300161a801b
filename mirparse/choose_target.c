#include "mirparse/choose_target.h"

#include "mirparse/command_line.h"

#if defined(__aarch64__)
#define HOST_TRIPLE "aarch64-unknown-linux-gnu"
#else
#define HOST_TRIPLE "x86_64-pc-linux-gnu"
#endif

static Str first_of(Str preferred, Str other) { return preferred.size ? preferred : other; }

static ReadOptions options_of_run_line(Str line) {
  return (ReadOptions){
      .triple = first_of(command_option(line, "-mtriple"), command_option(line, "-triple")),
      .arch = command_option(line, "-march"),
      .cpu = command_option(line, "-mcpu"),
      .features = command_option(line, "-mattr"),
  };
}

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
