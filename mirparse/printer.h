// Prints MIR, in the dialect in which it was read. Nothing here requires that it be valid.
#pragma once

#include "mir/module.h"

typedef enum PrintStyle {
  // Only the header keys that were read or are needed. Registers keep the file's numbers.
  PRINT_PLAIN,
  // The same, and blocks keep the file's numbers too: for messages about the file.
  PRINT_AS_SOURCE,
  // As llc prints a file: every key, everything renumbered, an IR module even if there was none.
  PRINT_AS_LLC,
} PrintStyle;

typedef struct PrintOptions {
  PrintStyle style;
  bool simplify; // as -simplify-mir: leave out default values and what a reader can infer
} PrintOptions;

// The document of the IR module, if one is printed. The names are for the stub that llc makes up.
void mir_print_ir(Buf *out, const Module *module, const Str *function_names, size_t count,
                  const PrintOptions *options);
// One YAML document, from `---` to `...`. A function that was built, not read, prints too.
void mir_print_function(Buf *out, const Function *function, const PrintOptions *options);
// The blocks alone, as they stand under `body:`.
void mir_print_body(Buf *out, const Function *function, const PrintOptions *options);

// These print no indentation and no newline. The instruction need not be in a block.
void mir_print_instr(Buf *out, const Function *function, const Instr *instr, PrintStyle style);
void mir_print_operand(Buf *out, const Function *function, const Instr *instr, uint32_t index,
                       PrintStyle style);
void mir_print_block_label(Buf *out, const Block *block, PrintStyle style); // bb.1.name (align 4)
void mir_print_reg(Buf *out, const Function *function, Reg reg, PrintStyle style); // %1, $w0
// Each flag's name, and the separator after it.
void mir_print_flags(Buf *out, Flags flags, const char *separator);
// As in LLVM's debug output, which differs from MIR: every register has its class or bank, every
// tie is shown, and a register mask is spelled out. The instruction must be in a block.
void mir_dump_instr(Buf *out, const Instr *instr);
void mir_dump_operand(Buf *out, const Instr *instr, uint32_t index); // without its tie and type
// For a type, see type_print in mir/type.h.
