// Recognizes input that is not MIR, such as LLVM IR, bitcode or C, to give a helpful error.
#pragma once

#include "base/diag.h"

// True, after a diagnostic that says how to get MIR, if the source is LLVM IR, bitcode or C.
bool refuse_other_language(const Source *source, Diags *diags);
