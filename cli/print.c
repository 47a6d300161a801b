#include "cli/input.h"
#include "explain/dot.h"

static Status print_graphs(Invocation *call) {
  Input input;
  Status status = input_load(call, call->operands.items[0], &input);
  Functions picked;
  if (status == STATUS_OK && !input_pick_functions(call, &input.module, &picked))
    status = STATUS_BAD_INPUT;
  if (status == STATUS_OK) {
    Buf graphs = {0};
    vec_each (function, &picked)
      dot_print_function(&graphs, *function);
    status = call_flush_output(call, &graphs);
  }
  input_free(call, &input);
  return status;
}

static Status run(Invocation *call) {
  if (option_given(call, "--dot"))
    return print_graphs(call);
  if (option_given(call, "--function"))
    return call_fail(call, "--function goes with --dot");
  PrintOptions print = {
      .style = option_given(call, "--as-llc") ? PRINT_AS_LLC : PRINT_AS_SOURCE,
      .simplify = option_given(call, "--simplify"),
  };
  return input_rewrite(call, (Rewrite){.print = &print});
}

const Command print_command = {
    .name = "print",
    .operands = "FILE",
    .summary = "read a .mir file and print it in the standard layout",
    .example = "mirlab print --simplify test.mir",
    .options =
        (const Option[]){
            {"--simplify", NULL, "leave out default values and what a reader can infer"},
            {"--as-llc", NULL, "print every key and renumber everything, as llc does"},
            {"--dot", NULL, "print each function's CFG and data flow as a Graphviz graph"},
            {"--function", "NAME", "with --dot: only this function"},
            OPTION_OUTPUT,
            OPTION_TRIPLE,
            OPTION_TARGET_FILE,
            OPTION_JOBS,
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .output = OUTPUT_MIR_IN_PLACE,
    .run = run,
};
