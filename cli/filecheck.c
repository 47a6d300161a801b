#include "filecheck/filecheck.h"
#include "cli/command.h"

static int run(Invocation *call, int argc, char **argv) {
  return filecheck_main(call->console, argc, argv);
}

const Command filecheck_command = {
    .name = "filecheck",
    .operands = "CHECK-FILE",
    .summary = "check text against CHECK lines, as LLVM's FileCheck does",
    .example = "mirlab combine test.mir | mirlab filecheck test.mir",
    .run_tool = run,
    .tool_name = "FileCheck",
};
