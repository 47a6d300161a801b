#include "filecheck/filecheck.h"
#include "cli/command.h"

const Command filecheck_command = {
    .name = "filecheck",
    .operands = "CHECK-FILE",
    .summary = "check text against CHECK lines, as LLVM's FileCheck does",
    .example = "mirlab combine test.mir | mirlab filecheck test.mir",
    .run_tool = filecheck_main,
    .tool_name = "FileCheck",
};
