// A machine function: blocks of instructions, and virtual registers with ordered lists of their
// defs and uses. All of it lives in the function's arena; one thread uses a function at a time.
//
// An instruction's operands are in those lists only while it is in a block. A use joins the end of
// its list, as in LLVM, where the order decides what the combiner visits first.
#pragma once

#include "mir/instr.h"
#include "mir/ir.h"

typedef struct Module Module;
typedef struct Function Function;

typedef struct VReg {
  Type type;
  Operand *defs, *uses;      // linked by `next`; the first one's `previous` is the last
  uint32_t use_count;        // operands, not counting debug uses
  RegClass reg_class;        // REG_CLASS_NONE if it has none
  RegBank bank;              // REG_BANK_NONE if it has none
  uint32_t number_in_source; // NO_NUMBER if it is named or new; see function_reg_name
  Reg hint;                  // its preferred-register, or REG_NONE
  Str name;
} VReg;

#define NO_NUMBER UINT32_MAX

typedef struct Successor {
  Block *block;
  uint32_t probability; // of PROBABILITY_ONE, or PROBABILITY_UNKNOWN
} Successor;

#define PROBABILITY_ONE (UINT32_C(1) << 31)
#define PROBABILITY_UNKNOWN UINT32_MAX

typedef struct LiveIn {
  Reg reg;
  uint64_t lanes;
} LiveIn;

#define ALL_LANES UINT64_MAX

struct Block {
  Block *previous, *next; // in layout order
  Function *function;
  Instr *first, *last;
  uint32_t number; // below Function.block_number_count, for side tables; printed as bb.N
  uint32_t number_in_source;
  uint32_t offset_in_source;
  Str name; // of its IR block
  VEC(Successor) successors;
  VEC(Block *) predecessors;
  VEC(LiveIn) live_ins;
  bool is_landing_pad, is_funclet_entry, is_inline_asm_target, has_address_taken;
  bool is_scope_entry;
  bool is_in_block_address; // a blockaddress in the IR or in an operand names its IR block
  Str ir_block;             // %ir-block.N, if its IR block has no name
  Str ir_address_taken;     // the operand of ir-block-address-taken, or empty
  Str section;              // the operand of bbsections, or empty
  Str id;                   // the operand of bb_id, or empty
  uint32_t call_frame_size;
  uint64_t alignment;
  const Field *save_point, *restore_point; // its entries in frameInfo, or NULL
};

typedef enum StackObjectKind {
  STACK_DEFAULT,
  STACK_SPILL_SLOT,
  STACK_VARIABLE_SIZED,
} StackObjectKind;

typedef struct StackObject {
  Str name;
  StackObjectKind kind;
  int64_t offset;
  uint64_t size, alignment;
  bool is_immutable, is_aliased;
  Str stack_id;       // empty for the default stack
  Reg callee_saved;   // the register that is saved there, or REG_NONE
  const Field *entry; // as it was read, for the other keys; may be NULL
} StackObject;

typedef VEC(Function *) Functions;
typedef VEC(Block *) Blocks;
typedef VEC(Instr *) Instrs;
typedef VEC(Reg) Regs;

typedef struct FunctionLiveIn {
  Reg physical, virtual;
} FunctionLiveIn;

// Spellings of other versions of LLVM that a function was read in, and is printed in.
enum {
  DIALECT_HEADER = 1 << 0,              // keys that LLVM 22 lacks
  DIALECT_NEWER_OPCODES = 1 << 1,       // G_CTLZ_ZERO_POISON
  DIALECT_SHORT_SUBREG_TO_REG = 1 << 2, // without its first immediate, which the model still has
  DIALECT_QUOTED_BLOCKS = 1 << 3,       // bb.1."odd name"
  DIALECT_PLAIN_ADDRESS_TAKEN = 1 << 4, // for machine-block-address-taken
};

struct Function {
  Arena arena;
  const Module *module; // NULL for a function that was built, not read
  const Target *target;
  Str name;
  uint32_t offset_in_source;

  Block *first, *last;
  uint32_t block_number_count, instr_id_count;
  VEC(VReg) vregs;

  bool is_unreadable; // it then has only its name; see ReadOptions
  bool legalized, reg_bank_selected, selected, failed_isel, fails_verification;
  bool tracks_liveness, is_ssa, no_phis, no_vregs;
  VEC(FunctionLiveIn) live_ins;
  VEC(StackObject) stack, fixed_stack; // frame index I is stack[I], or fixed_stack[-1 - I]
  VEC(Blocks) jump_tables;
  bool tracks_debug_user_values, adjusts_stack, callee_saved_info_valid;
  bool has_stack_protector, has_function_context, has_callee_saved_regs, has_fake_uses;
  int32_t stack_protector, function_context; // frame indices
  uint64_t stack_size;
  Regs callee_saved_regs; // the key calleeSavedRegisters
  Regs saved_regs;        // those that stack objects hold
  Regs reserved_regs;     // those that machineFunctionInfo sets aside

  // All the keys that were read, such as frameInfo and machineFunctionInfo. Where a member above
  // says the same, the member counts.
  Field header;
  const IrGlobal *ir;         // NULL if the file has no IR
  Str cpu, features;          // from its IR attributes and the command line
  uint32_t dialect;           // DIALECT_*
  uint32_t new_number_shift;  // keeps the numbers of new registers clear of the file's
  Map vreg_flags;             // from a register to the mask of its TARGET_VREG_FLAGs, if it has any
  VEC(const Instr *) origins; // by instruction id, if it was made by meanings_expand
};

// An empty function in SSA form that tracks liveness. The name is copied.
Function *function_new(const Target *target, Str name);
void function_free(Function *function);
// A copy with the same numbering and the same order of uses. It shares what is never edited (names,
// constants, memory operands), so the original must outlive it.
Function *function_clone(const Function *function);

#define each_block(block, function)                                                                \
  for (Block *block = (function)->first; block; block = block->next)
#define each_instr(instr, block) for (Instr *instr = (block)->first; instr; instr = instr->next)
// `break` leaves only the block.
#define each_function_instr(instr, function)                                                       \
  each_block (instr##_block, function)                                                             \
    each_instr (instr, instr##_block)
#define any_instr(instr, function, condition)                                                      \
  each_finds(each_block (instr##_block, function),                                                 \
             each_finds(each_instr (instr, instr##_block), condition))
// The body may erase or move `instr`.
#define each_instr_safe(instr, block)                                                              \
  for (Instr *instr = (block)->first, *instr##_next; instr && (instr##_next = instr->next, true);  \
       instr = instr##_next)

// ---- Virtual registers ----

Reg function_new_vreg(Function *function, Type type);
// A new one with the type, class and bank of `model`.
Reg function_new_vreg_like(Function *function, Reg model);
// Of a virtual register: its own, or the first that covers its class, or REG_BANK_NONE.
RegBank function_bank(const Function *function, Reg reg);

// Valid until the next new register.
static inline VReg *function_vreg(const Function *function, Reg reg) {
  return &function->vregs.items[reg_virtual_index(reg)];
}
// NO_TYPE for a physical register.
static inline Type function_type(const Function *function, Reg reg) {
  return reg_is_virtual(reg) ? function_vreg(function, reg)->type : NO_TYPE;
}
// Whether the code is in SSA form, which `is_ssa` may deny.
bool function_has_single_defs(const Function *function);
// The instruction of its newest def; NULL if it has none or is physical.
static inline Instr *function_def(const Function *function, Reg reg) {
  const Operand *def = reg_is_virtual(reg) ? function_vreg(function, reg)->defs : NULL;
  return def ? def->parent : NULL;
}
static inline uint32_t function_use_count(const Function *function, Reg reg) {
  return function_vreg(function, reg)->use_count;
}
// The number that a virtual register without a name has in the file, or a new one.
static inline uint32_t function_reg_number(const Function *function, Reg reg) {
  uint32_t number = function_vreg(function, reg)->number_in_source;
  return number != NO_NUMBER ? number : reg_virtual_index(reg) + function->new_number_shift;
}
// The register as the file spells it, with its sigil: "%7", "%sum", "$w0".
const char *function_reg_name(const Function *function, Arena *arena, Reg reg);
// The name of its class, or else of its bank, or else `_`.
Str vreg_kind_name(const Function *function, const VReg *vreg);

// Debug uses included. The body must not change the operand's register.
#define each_use(operand, function, reg)                                                           \
  for (Operand *operand = function_vreg(function, reg)->uses; operand; operand = operand->next)

// Makes every use of `from`, debug uses too, a use of `to`.
void function_replace_uses(Function *function, Reg from, Reg to);

static inline StackObject *function_stack_object(const Function *function, int32_t frame_index) {
  return frame_index < 0 ? &function->fixed_stack.items[-1 - frame_index]
                         : &function->stack.items[frame_index];
}
// Or NULL: LLVM's checks let a G_FRAME_INDEX have any kind of operand.
static inline StackObject *function_object_of(const Function *function, const Operand *operand) {
  return operand->kind == OPERAND_FRAME_INDEX ? function_stack_object(function, operand->index)
                                              : NULL;
}

// ---- Blocks; mir/cfg.h has the edits that keep edges and phis right ----

// A new block with the next number, placed after `previous`, or last if that is NULL.
Block *function_new_block(Function *function, Block *previous);
// Takes the block out of the layout and erases its instructions. It must have no edges.
void function_erase_block(Function *function, Block *block);
// Records the edge at both ends.
void block_add_successor(Block *block, Block *successor, uint32_t probability);
// NULL if there is none.
Instr *block_first_non_phi(const Block *block);
Instr *block_first_terminator(const Block *block);

// ---- Instructions ----

// In no block, with copies of the operands, which may be NULL to only make room for `count`.
Instr *instr_new(Function *function, uint32_t opcode, const Operand *operands, uint32_t count);
// Makes a new instruction without operands from an erased one, which passes on its room and its id.
Instr *instr_renew(Instr *erased, uint32_t opcode);
// In no block, with the same operands, flags and memory operands.
Instr *instr_clone(Function *function, const Instr *instr);
// Inserts before `position`, or at the end if that is NULL.
void block_insert(Block *block, Instr *position, Instr *instr);
// The instruction stays readable, and may be inserted again.
void instr_erase(Instr *instr);
// Unlike erasing and inserting, this keeps its place in the use lists.
void instr_move(Instr *instr, Block *block, Instr *position);

// These may move the instruction's operands.
void instr_add_operand(Function *function, Instr *instr, Operand operand);
void instr_remove_operand(Instr *instr, uint32_t index);
void instr_set_operand(Instr *instr, uint32_t index, Operand operand);
// Changing to the same register keeps the operand's place in the list.
void instr_set_reg(Instr *instr, uint32_t index, Reg reg);
void instr_add_memory(Function *function, Instr *instr, const MemoryOperand *memory);

// For an instruction in a block.
static inline Type instr_type(const Instr *instr, uint32_t index) {
  return function_type(instr->block->function, instr_reg(instr, index));
}
// The instruction of the original function that it came from, or else itself.
static inline const Instr *instr_origin(const Instr *instr) {
  const Function *function = instr->block ? instr->block->function : NULL;
  return function && instr->id < function->origins.count ? function->origins.items[instr->id]
                                                         : instr;
}
void function_set_origin(Function *function, const Instr *instr, const Instr *origin);
// Whether its opcode has any of the DESC_* properties.
static inline bool instr_has_property(const Instr *instr, uint32_t properties) {
  return target_instr_properties(instr->block->function->target, instr->opcode) & properties;
}
