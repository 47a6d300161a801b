// Rules that are written in C, because they concern memory, control flow or many instructions.
//
// Each is declared in a rule file (`rule NAME`, then `native OPCODE...`), so that it is listed,
// ordered, traced and disabled like any other. The build finds its function, `bool native_NAME(`,
// in combiner/native/ or a target's folder. It is called on an instruction of one of those opcodes,
// and either changes the function through worklist.h and returns true, or changes nothing and
// returns false.
#pragma once

#include "combiner/worklist.h"

typedef bool NativeRule(Worklist *worklist, Instr *root);

typedef struct Native {
  const char *name;
  NativeRule *apply;
} Native;

const Native *native_find(Str name); // or NULL

// Declines, giving the reason that `explain --why-not` shows: `return native_decline(worklist, "the
// load is volatile");`
bool native_decline(Worklist *worklist, const char *reason);
