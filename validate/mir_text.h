// A MIR file as text, cut into functions. It needs no description of the target.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef struct FunctionText {
  Str name;
  Str document;   // without `---`
  uint32_t place; // among the functions of the module as read
} FunctionText;

typedef VEC(FunctionText) FunctionTexts;

typedef struct MirText {
  Str ir; // from its `|` on; or empty
  FunctionTexts functions;
} MirText;

// It leaves out functions that have no code, as llc prints for those that only the IR defines.
MirText mir_text_cut(Arena *arena, Str text);
Str mir_text_plain_ir(Arena *arena, const MirText *text); // as a .ll file has it
// The IR, in which the other functions are only declared; and a file of that and the functions.
Str ir_text_for(Arena *arena, Str ir, const FunctionTexts *functions);
Str mir_text_join(Arena *arena, Str ir, const FunctionTexts *functions);
// Whether a key such as `legalized` is true.
bool function_text_has(const FunctionText *function, const char *key);
// Whether the frames and the code are the same, whatever the properties and unused registers.
bool function_texts_agree(const FunctionText *a, const FunctionText *b);
