// Loads, stores and their memory operands.
#pragma once

#include "combiner/worklist.h"

// Of a load or store. Without a memory operand it is volatile, and of unknown size.
const MemoryOperand *access_of(const Instr *instr);
// 0 if the size is unknown or scalable.
uint64_t access_bits(const Instr *instr);

// Whether rules can match and build this load or store: it is valid, and it is clear which bits of
// the value are in memory, which it is not for a G_LOAD or G_STORE of part of a vector.
bool access_is_plain(Opcode opcode, Type value, Type in_memory);

// An access of another size at the same address, without alias or range information.
MemoryOperand access_resized(Function *function, const MemoryOperand *memory, Type type);
// A part of the same bytes.
MemoryOperand access_part(Function *function, const MemoryOperand *memory, int64_t offset,
                          Type type);

// Whether a load like `model` may be built, with this opcode, result and type in memory.
bool load_is_allowed(const Worklist *worklist, const Instr *model, Opcode opcode, Type result,
                     Type in_memory);

// Whether a load at `first` can be sunk to `last`, later in its block: nothing between may change
// memory. False if more than `limit` instructions stand between.
bool load_can_sink(const Instr *first, const Instr *last, uint32_t limit);
enum { SINK_LIMIT = 20 };
