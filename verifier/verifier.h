// Checks that a function is well-formed machine code, with LLVM's messages or with mirlab's.
//
// The function is only read, whatever its operands are. As in LLVM, one marked failedISel passes.
// `scratch` is rewound before returning: reuse one arena and no call allocates.
#pragma once

#include "base/diag.h"
#include "mir/module.h"

// LLVM's checks and the stricter ones of docs/verifier.md, in plain words. Adds an error for every
// fault to `diags`, which may be NULL if only the verdict matters, and returns whether there was
// none. A function marked failsVerification passes.
bool verify_function(const Function *function, Arena *scratch, Diags *diags);

// The same with LLVM's checks only, for code that llc accepts and so must not be refused. As when
// llc reads a function, failsVerification is no excuse.
bool verify_function_leniently(const Function *function, Arena *scratch, Diags *diags);

// What the interpreter relies on: LLVM's checks, operands that fit the opcode table, and a def
// before every use. No mark excuses a function from them.
bool verify_function_has_meaning(const Function *function, Arena *scratch, Diags *diags);

// Those of them that need only the instruction, which is in a block, and its neighbours: nothing of
// edges or liveness.
bool verify_instr_alone(const Instr *instr, Arena *scratch);

// LLVM's checks only, as llc reports them. If there are errors, appends "# BANNER" (unless that is
// NULL), the function and a "*** Bad machine code" entry for each to `report`. Returns their
// number, with which llc goes on to abort: "LLVM ERROR: Found N machine code errors." llc does this
// after reading each function, even if it is marked failsVerification.
uint32_t verify_function_as_llvm(const Function *function, Arena *scratch, const char *banner,
                                 Buf *report);
