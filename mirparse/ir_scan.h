// Scans embedded IR for what MIR refers to. It checks nothing, and any text is safe to give it.
#pragma once

#include "base/buf.h"
#include "mir/module.h"

// Fills in a module's tables from its `text`.
void ir_scan_module(Arena *arena, IrModule *ir);

// An argument, a block, or an instruction with a result.
typedef struct IrLocal {
  Str name;               // unquoted; empty if it has only a slot
  const char *definition; // an argument's type, or an instruction's opcode; NULL for a block
  bool is_argument;
  bool has_type, is_pointer; // these and the next are found when first needed
  uint32_t address_space;
} IrLocal;

typedef struct IrLocals {
  const IrGlobal *function;
  VEC(IrLocal) named, slots;
  Map by_name;
} IrLocals;

// With no function, the locals are those of llc's stub: one block, `entry`.
IrLocals ir_scan_locals(Arena *arena, const IrGlobal *function);
IrLocal *ir_local_named(const IrLocals *locals, Str name); // or NULL
IrLocal *ir_local_in_slot(const IrLocals *locals, uint64_t slot);
// Sets the local's `is_pointer` and `address_space`.
void ir_local_find_type(const IrLocals *locals, IrLocal *local);

// The key of IrModule.block_addresses. `block` is as IR spells it, without the `%`.
Str ir_block_address_key(Arena *arena, Str function, Str block);

typedef struct IrConstant {
  Str text; // as LLVM prints it
  IrType type;
  const char *error; // NULL if there is none
  size_t error_offset;
} IrConstant;

// Reads a type and a value, such as `double 1.5` or `ptr null`.
IrConstant ir_read_constant(Arena *arena, const Module *module, Str text);
