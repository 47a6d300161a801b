#include "cli/input.h"

static Status run(Invocation *call) {
  PrintOptions print = {
      .style = option_given(call, "--as-llc") ? PRINT_AS_LLC : PRINT_PLAIN,
      .simplify = option_given(call, "--simplify"),
  };
  return input_rewrite(call, call->operands.items[0], (Rewrite){.print = &print});
}

const Command print_command = {
    .name = "print",
    .operands = "FILE",
    .summary = "read a .mir file and print it in the standard layout",
    .example = "mirlab print --simplify test.mir",
    .options =
        (const Option[]){
            {"--simplify", NULL, "leave out default values and what a reader can infer"},
            {"--as-llc", NULL, "print every key and renumber the registers, as llc does"},
            OPTION_OUTPUT,
            OPTION_TRIPLE,
            OPTION_TARGET_FILE,
            OPTION_JOBS,
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
