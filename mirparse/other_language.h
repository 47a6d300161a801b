// Recognizes input that is not MIR, such as LLVM IR, bitcode or C, to give a helpful error.
#pragma once

#include "base/diag.h"

typedef enum Language { LANGUAGE_MIR, LANGUAGE_IR, LANGUAGE_BITCODE, LANGUAGE_C } Language;

// By its content, and failing that by its name.
Language language_of(const Source *source);
// By its extension; MIR if that says nothing. C stands for C++ too.
Language language_of_name(const char *name);

// True, after a diagnostic that says how to get MIR, if the source is LLVM IR, bitcode, C,
// rules, or instructions outside a function.
bool refuse_other_language(const Source *source, Diags *diags);
