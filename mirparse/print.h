// What the parts of the printer share, which is internal to mirparse.
#pragma once

#include "mirparse/ir_metadata.h"
#include "mirparse/printer.h"

// The number that a block is printed with.
static inline uint32_t printed_block_number(const Block *block, PrintStyle style) {
  return style == PRINT_AS_SOURCE ? block->number_in_source : block->number;
}

static inline uint32_t printed_reg_number(const Function *function, Reg reg, PrintStyle style) {
  return style == PRINT_AS_LLC ? reg_virtual_index(reg) : function_reg_number(function, reg);
}

// llc reverses the fixed objects each time that it reads and prints them. This is its own inverse.
static inline uint32_t printed_fixed_index(const Function *function, uint32_t index,
                                           PrintStyle style) {
  return style == PRINT_AS_LLC ? function->fixed_stack.count - 1 - index : index;
}

static inline void print_between(Buf *out, const char *before, Str text, const char *after) {
  buf_text(out, before);
  buf_str(out, text);
  buf_text(out, after);
}

static inline void print_number(Buf *out, const char *before, uint64_t number) {
  buf_text(out, before);
  buf_u64(out, number);
}

static inline void print_node(Buf *out, const Function *function, Str text, PrintStyle style) {
  if (style == PRINT_AS_LLC && function->module)
    ir_print_node(out, &function->module->ir, text);
  else
    buf_str(out, text);
}

// One instruction being printed.
typedef struct InstrPrinter {
  Buf *out;
  const Function *function;
  const Instr *instr;
  PrintStyle style;
  InstrDesc desc;
  bool is_dump; // see mir_dump_instr
  bool hides_types;
  bool shows_ties;         // they are not the ones that the opcode implies
  uint32_t shown_types;    // a bit for each type index that has been printed
  uint32_t next_asm_flags; // the index of the next flag word of inline assembly
} InstrPrinter;

// Operands must be printed in order. A result is a def to the left of the `=`.
void print_operand(InstrPrinter *printer, uint32_t index, bool is_result);

// Whether a name is printed as it is. llc prints any name so, and then cannot read one that is not
// a word; only its imitation does that.
bool prints_bare(Str name, PrintStyle style);
void print_mc_symbol(Buf *out, Str name, PrintStyle style);
void print_block_reference(Buf *out, const Block *block, PrintStyle style); // %bb.1
void print_frame_index(Buf *out, const Function *function, int32_t index, PrintStyle style);
void print_memory(Buf *out, const Function *function, const MemoryOperand *memory,
                  PrintStyle style);
void print_offset(Buf *out, int64_t offset); // " + 4", or nothing
void print_probability(Buf *out, uint32_t probability);
void print_lane_mask(Buf *out, uint64_t lanes);

// The keys before `body`.
void print_header(Buf *out, const Function *function, const PrintOptions *options);
