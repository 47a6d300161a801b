// The reducer's steps. A step walks a freshly parsed module and calls edit_takes for each item that
// it could remove or simplify; the driver's answers choose the items that this candidate loses. If
// every answer is no, the step changes nothing. It need not get every case right, since the driver
// discards a candidate that does not parse, has more verifier errors or is no simpler.
#pragma once

#include "reduce/arguments_and_results.h"

typedef struct Edit {
  Module *module;
  const ArgumentsAndResults *interface;
  Arena *arena;
  uint32_t item_count; // so far
  uint32_t first, end; // the items that are taken
} Edit;

static inline bool edit_takes(Edit *edit) {
  uint32_t item = edit->item_count++;
  return item >= edit->first && item < edit->end;
}

typedef void ModuleStep(Edit *edit);
typedef void FunctionEdit(Edit *edit, Function *function);

// blocks.c
FunctionEdit straighten_blocks, remove_edges, skip_empty_blocks, merge_blocks, move_entry;
// instrs.c
FunctionEdit cut_instrs, drop_unused_instrs, drop_implicit_operands, make_arguments, bypass_instrs,
    repeat_operands;
// values.c
FunctionEdit simplify_types, simplify_constants, drop_flags, simplify_memory, renew_interface;
// header.c
ModuleStep remove_functions;
FunctionEdit drop_header_keys, drop_header_entries, drop_stack_objects, drop_live_ins,
    drop_repeated_jumps, drop_annotations;
// ir.c
ModuleStep remove_ir, drop_unused_ir, empty_ir_bodies, drop_ir_attributes, thin_attribute_groups;

// ---- Repairing a function after instructions or blocks were removed (repair.c) ----

typedef struct Repair {
  Edit *edit;
  Function *function;
  uint32_t vreg_count;
  bool *was_defined, *was_used; // by virtual register
  uint32_t *lost;               // a set of the physical registers that lost a def
} Repair;

// What becomes of a value that lost its last use.
typedef enum Orphans { ORPHANS_ERASED, ORPHANS_KEPT } Orphans;

Repair repair_begin(Edit *edit, Function *function);
// Erases the instruction, with the rest of its bundle.
void repair_erase(Repair *repair, Instr *instr);
// Values that lost their def become arguments; orphans that are kept become results.
void repair_end(Repair *repair, Orphans orphans);

// A constant, undef or address that reads no register.
bool instr_is_leaf(const Instr *instr);
bool instr_is_unused(const Instr *instr);
