// What MIR needs to know of the embedded IR module. The module stays text: it is scanned for names,
// and never checked. Every Str points into that text.
#pragma once

#include "base/map.h"
#include "base/vec.h"

typedef enum IrGlobalKind { IR_VARIABLE, IR_ALIAS, IR_DECLARATION, IR_DEFINITION } IrGlobalKind;

typedef struct IrGlobal {
  IrGlobalKind kind;
  Str name;       // as an operand has it: without the `@`, and quoted if it must be
  Str text;       // a variable: all after its `=`; a function: from `define` to its parameters
  Str parameters; // of a function, without the parentheses
  Str attributes; // of a function: between its parameters and its body
  Str body;       // without the braces
  uint32_t address_space;
} IrGlobal;

// A line `attributes #N = { TEXT }`.
typedef struct IrAttributeGroup {
  uint64_t number;
  Str text;
} IrAttributeGroup;

// The numbers that llc would print metadata nodes with. Zeroed, it changes none.
typedef struct IrNumbering {
  Map new_by_old;
  VEC(uint64_t) old;      // by new number
  uint32_t reached_count; // of the nodes that the IR uses, which come first
  bool changes;
} IrNumbering;

typedef struct IrModule {
  Str text;                             // with the indentation that it has in the file
  uint32_t indent;                      // 0 exactly if the file has no IR
  Str source_name, triple, data_layout; // as the text gives them, or empty
  VEC(IrGlobal *) globals;              // in order
  VEC(IrGlobal *) unnamed_globals;
  VEC(IrAttributeGroup) attribute_groups;
  VEC(Str) incidental;        // comment lines, and the lines that give the three names above
  Map global_by_name;         // to an IrGlobal *
  Map group_by_number;        // to a Str *
  Map node_by_number;         // to a Str *, the text after `!N =`
  Map type_by_name;           // to a Str *, the text after `%NAME = type`
  Map block_addresses;        // "FUNCTION BLOCK" for each blockaddress constant
  VEC(uint64_t) node_numbers; // in order
  VEC(Str) named_nodes;       // the text after `!NAME =`
  IrNumbering numbering;
} IrModule;

// ---- Tokens ----

// Takes the next token off the text: a word or number with its sigil, a string, or one other
// character. Comments are skipped. Empty at the end.
Str ir_next(Str *text);
static inline Str ir_peek(Str text) { return ir_next(&text); }
bool ir_accept(Str *text, const char *token);
// After an opening bracket of any kind: takes all up to its partner, and gives what was between.
Str ir_take_bracketed(Str *text);
// If the text goes on with `addrspace(N)`, takes that.
bool ir_take_address_space(Str *text, uint32_t *address_space);
// The contents of a string, with \\ and \XX undone. Any other token is returned as it is.
Str ir_unquote(Arena *arena, Str token);
// A name as LLVM prints it after a sigil: quoted and escaped unless it is plain.
Str ir_quote(Arena *arena, Str name);
// The same escapes, without the quotes.
Str ir_escape(Arena *arena, Str text);

// ---- Types ----

typedef struct IrType {
  uint64_t size;                           // in bytes with padding; 0 if it has no size
  uint64_t alignment, preferred_alignment; // in bytes
  uint32_t address_space;
  bool is_pointer, is_void;
} IrType;

// Takes a type off the text, and lays it out by a data layout. False if there is no type there.
bool ir_take_type(const IrModule *ir, Str data_layout, Str *text, IrType *type);

// ---- Look-ups ----

// By the `text` of an OPERAND_GLOBAL; NULL if there is none.
const IrGlobal *ir_find_global(const IrModule *ir, Str name);
Str ir_node(const IrModule *ir, uint64_t number); // its data is NULL if there is none
// Among a function's attributes and their groups. `value` may be NULL.
bool ir_find_attribute(const IrModule *ir, Str attributes, const char *name, Str *value);
