// Target descriptions: what MIR needs to know about a processor, as read-only data.
//
// A `Target` is one mode of a description (riscv32 or riscv64, Linux or Darwin, wave32 or wave64).
// It is immutable and may be shared by threads; built-in ones cost nothing at start-up. Registers,
// classes, banks, subregister indices and opcodes keep their numbers in every mode of a
// description. Every `Str` returned is also NUL-terminated and lives as long as the description.
//
// Look-ups by name accept any text. Accessors require a number that is in range for the target,
// so check numbers that come from the input (an immediate used as a subregister index or a class)
// against the matching `target_*_count` first.
#pragma once

#include "base/arena.h"
#include "base/diag.h"
#include "base/source.h"
#include "base/str.h"
#include "mir/opcode.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Target Target;

// ---- Choosing a target ----

// The built-in target for a triple ("arm64-apple-ios") or a -march name ("x86-64"), or NULL.
const Target *target_find(Str triple);
// The first mode of built-in description number `index`, or of the one so named; or NULL.
const Target *target_built_in(size_t index);
const Target *target_named(Str name);

// Reads a description (docs/targets.md) into `arena` and gives its first mode. On malformed text
// it reports a located error and gives NULL. The result does not refer to `source`.
const Target *target_read(Arena *arena, const Source *source, Diags *diags);

// The mode of `target`'s description for a triple, or NULL if it describes no such architecture.
const Target *target_for_triple(const Target *target, Str triple);

// The mode for -mcpu and -mattr ("+a,-b"), or for a function's "target-cpu" and "target-features".
// `target` is the triple's own mode. Empty and unknown names change nothing. Never NULL.
const Target *target_for_cpu(const Target *target, Str cpu, Str features);

// Whether the mode has a feature. It knows only those that choose modes: "wavefrontsize32", ...
bool target_has_feature(const Target *target, const char *name);

Str target_name(const Target *target);      // LLVM's back end: "AArch64", "X86", "RISCV", ...
Str target_mode_name(const Target *target); // "aarch64", "x86_64-darwin", "amdgcn:gfx1010", ...

Str target_data_layout(const Target *target);
bool target_is_big_endian(const Target *target);
unsigned target_pointer_bits(const Target *target, unsigned address_space);
unsigned target_index_bits(const Target *target, unsigned address_space);
unsigned target_vector_index_bits(const Target *target);
unsigned target_stack_alignment(const Target *target);    // in bytes
unsigned target_function_alignment(const Target *target); // the least, in bytes

// ---- Conventions: what LLVM's back end decides in C++. docs/targets.md describes each. ----

typedef enum Convention {
#define CONVENTION(name, keyword, kind) CONVENTION_##name,
#include "mir/conventions.def"
  CONVENTION_COUNT
} Convention;

// What the bits of a truth value wider than one bit are.
typedef enum BooleanContents {
  BOOLEAN_LOW_BIT, // the others are arbitrary
  BOOLEAN_ZERO_OR_ONE,
  BOOLEAN_ZERO_OR_MINUS_ONE,
} BooleanContents;
#define BOOLEAN_CONTENTS_NAMES                                                                     \
  { "low-bit", "zero-or-one", "zero-or-minus-one" }

// A number, a BooleanContents, or 1 for a flag or a list of names; 0 if it is not stated.
uint32_t target_convention(const Target *target, Convention convention);
Str target_convention_names(const Target *target, Convention convention);
// Whether the name is among those, each of which may start or end with the wildcard '*'.
bool target_lists(const Target *target, Convention convention, Str name);

// ---- Registers ----

// 0 is $noreg, physical registers count from 1 in LLVM's order, virtual ones have the top bit set.
typedef uint32_t Reg;
#define REG_NONE ((Reg)0)
#define REG_VIRTUAL_BIT ((Reg)1 << 31)

static inline bool reg_is_virtual(Reg reg) { return (reg & REG_VIRTUAL_BIT) != 0; }
static inline bool reg_is_physical(Reg reg) { return reg != REG_NONE && !reg_is_virtual(reg); }
static inline uint32_t reg_virtual_index(Reg reg) { return reg & ~REG_VIRTUAL_BIT; }
static inline Reg reg_virtual(uint32_t index) { return index | REG_VIRTUAL_BIT; }

// A list of registers or register units. Lists are stored relative to a base, so that registers
// of one shape share one.
typedef struct {
  const uint16_t *offsets;
  uint32_t count;
  uint16_t base;
} RegList;

static inline uint32_t reg_list_at(RegList list, size_t index) {
  return (uint16_t)(list.base + list.offsets[index]);
}
#define each_reg(reg, list)                                                                        \
  for (RegList reg##_list = (list); reg##_list.count; reg##_list.count = 0)                        \
    for (uint32_t reg, reg##_at = 0;                                                               \
         reg##_at < reg##_list.count && (reg = reg_list_at(reg##_list, reg##_at), true);           \
         reg##_at++)

// A set of physical registers is laid out as LLVM's register masks: bit `reg % 32` of word
// `reg / 32`, in `target_reg_set_words` words.
static inline bool reg_set_has(const uint32_t *set, Reg reg) {
  return (set[reg / 32] >> (reg % 32)) & 1;
}
static inline void reg_set_add(uint32_t *set, Reg reg) { set[reg / 32] |= 1U << (reg % 32); }
static inline void reg_set_remove(uint32_t *set, Reg reg) { set[reg / 32] &= ~(1U << (reg % 32)); }

uint32_t target_reg_count(const Target *target); // counts $noreg: registers are below this
uint32_t target_reg_set_words(const Target *target);

// Names are lower-case and have no '$'. "noreg" is found, as REG_NONE.
bool target_find_reg(const Target *target, Str name, Reg *reg);
Str target_reg_name(const Target *target, Reg reg);

RegList target_reg_units(const Target *target, Reg reg);  // ascending
RegList target_sub_regs(const Target *target, Reg reg);   // all of them, without `reg` itself
RegList target_super_regs(const Target *target, Reg reg); // likewise
bool target_regs_overlap(const Target *target, Reg a, Reg b);
bool target_is_sub_reg_or_equal(const Target *target, Reg reg, Reg sub);

unsigned target_reg_bits(const Target *target, Reg reg); // its minimal class's size; 0 with none
bool target_reg_is_constant(const Target *target, Reg reg);
// Whatever is written to it.
bool target_reg_is_zero(const Target *target, Reg reg);
bool target_reg_in_allocatable_class(const Target *target, Reg reg); // it may still be reserved

Reg target_stack_pointer(const Target *target);    // REG_NONE if each function chooses its own
RegList target_callee_saved(const Target *target); // in the C calling convention

// CFI instructions use the numbering of exception-handling frames.
int target_dwarf_number(const Target *target, Reg reg);           // -1 if it has none
Reg target_reg_from_dwarf(const Target *target, unsigned number); // REG_NONE if there is none

// LLVM decides for each function which registers are reserved. These are its answers for sample
// functions. (The registers that AMDGPU's machineFunctionInfo names are the caller's to add.)
typedef enum {
  RESERVED_ALWAYS,     // in every sample: safe for "must not be reserved" checks
  RESERVED_PLAIN,      // in a leaf function with no attributes
  RESERVED_WITH_FRAME, // in one that keeps a frame pointer
  RESERVED_EVER,       // in some sample (base pointer, register budget): safe for the opposite
  RESERVED_KIND_COUNT
} ReservedKind;

// Fills `set`. `features` is as for target_for_cpu: "+avx512f" removes registers, and
// "+reserve-x18" adds one (but not to RESERVED_ALWAYS).
void target_reserved_regs(const Target *target, ReservedKind kind, Str features, uint32_t *set);

// Named register masks ("csr_aarch64_aapcs"): the set holds the registers that a call preserves.
typedef uint16_t RegMask;
bool target_find_mask(const Target *target, Str name, RegMask *mask);
Str target_mask_name(const Target *target, RegMask mask);
const uint32_t *target_mask_set(const Target *target, RegMask mask);

// ---- Subregister indices: LLVM's numbers, from 1 ----

typedef uint16_t SubRegIndex;
#define SUBREG_NONE ((SubRegIndex)0)

SubRegIndex target_find_subreg(const Target *target, Str name); // SUBREG_NONE if unknown
uint32_t target_subreg_count(const Target *target);             // counts SUBREG_NONE
Str target_subreg_name(const Target *target, SubRegIndex index);
unsigned target_subreg_bits(const Target *target, SubRegIndex index); // 65535 if not one range
unsigned target_subreg_offset(const Target *target, SubRegIndex index);
SubRegIndex target_subreg_between(const Target *target, Reg reg, Reg sub); // or SUBREG_NONE
// The lowest bit of `sub` in `reg`. False if it is not one range of its bits.
bool target_find_part(const Target *target, Reg reg, Reg sub, uint32_t *low);

// ---- Register classes: LLVM's numbers, from 0, as inline assembly flags hold them ----

typedef uint16_t RegClass;
#define REG_CLASS_NONE ((RegClass)0xffff)

RegClass target_find_class(const Target *target, Str name); // lower-case; or REG_CLASS_NONE
uint32_t target_class_count(const Target *target);
Str target_class_name(const Target *target, RegClass reg_class);      // "gpr64sp", as MIR has it
Str target_class_llvm_name(const Target *target, RegClass reg_class); // "GPR64sp", for messages
unsigned target_class_bits(const Target *target, RegClass reg_class);
uint64_t target_class_lanes(const Target *target, RegClass reg_class);
bool target_class_is_allocatable(const Target *target, RegClass reg_class);
RegList target_class_members(const Target *target, RegClass reg_class);        // ascending
bool target_class_contains(const Target *target, RegClass reg_class, Reg reg); // any `reg` is fine
bool target_is_subclass_or_equal(const Target *target, RegClass sub, RegClass super);

// Each of these gives REG_CLASS_NONE when there is no such class.
RegClass target_common_subclass(const Target *target, RegClass a, RegClass b);
// The largest subclass whose members all have subregister `index`.
RegClass target_subclass_with_subreg(const Target *target, RegClass reg_class, SubRegIndex index);
// The largest subclass of `reg_class` whose members all have their subregister `index` in `part`.
RegClass target_matching_super_class(const Target *target, RegClass reg_class, RegClass part,
                                     SubRegIndex index);
RegClass target_largest_legal_super_class(const Target *target, RegClass reg_class);
RegClass target_minimal_class(const Target *target, Reg reg);

// A type as classes list them. A scalar has 0 lanes. Give a pointer, or a vector of pointers, 0
// bits: only untyped classes hold those.
typedef struct {
  uint32_t element_bits;
  uint32_t lanes;
  bool scalable;
} ClassType;
RegClass target_minimal_class_for_type(const Target *target, Reg reg, ClassType type);

// ---- Register banks, from 0 ----

typedef uint16_t RegBank;
#define REG_BANK_NONE ((RegBank)0xffff)

RegBank target_find_bank(const Target *target, Str name); // lower-case; or REG_BANK_NONE
uint32_t target_bank_count(const Target *target);
Str target_bank_name(const Target *target, RegBank bank);      // "gpr"
Str target_bank_llvm_name(const Target *target, RegBank bank); // "GPR"
unsigned target_bank_max_bits(const Target *target, RegBank bank);
bool target_bank_covers(const Target *target, RegBank bank, RegClass reg_class);

// ---- Instructions ----
// Opcodes below OPCODE_TARGET_FIRST are those of mir/opcode.h; the target's own follow.

// The properties of an instruction: X(constant, spelling in a description).
#define DESC_PROPERTIES(X)                                                                         \
  X(GENERIC, "generic") /* a pre-selection opcode: G_ADD, but also AArch64's G_DUP */              \
  X(VARIADIC, "variadic")                                                                          \
  X(VARIADIC_DEFS, "variadic-defs")                                                                \
  X(OPTIONAL_DEF, "optional-def")                                                                  \
  X(PSEUDO, "pseudo")                                                                              \
  X(META, "meta")                                                                                  \
  X(RETURN, "return")                                                                              \
  X(EH_SCOPE_RETURN, "eh-scope-return")                                                            \
  X(CALL, "call")                                                                                  \
  X(BARRIER, "barrier")                                                                            \
  X(TERMINATOR, "terminator")                                                                      \
  X(BRANCH, "branch")                                                                              \
  X(INDIRECT_BRANCH, "indirect-branch")                                                            \
  X(COMPARE, "compare")                                                                            \
  X(MOVE_IMMEDIATE, "move-immediate")                                                              \
  X(MOVE_REG, "move-reg")                                                                          \
  X(DELAY_SLOT, "delay-slot")                                                                      \
  X(MAY_LOAD, "load")                                                                              \
  X(MAY_STORE, "store")                                                                            \
  X(FP_EXCEPTION, "fp-exception")                                                                  \
  X(PREDICABLE, "predicable")                                                                      \
  X(NOT_DUPLICABLE, "not-duplicable")                                                              \
  X(SIDE_EFFECTS, "side-effects")                                                                  \
  X(COMMUTABLE, "commutable")                                                                      \
  X(EXTRA_SOURCE_ALLOCATION, "extra-source-allocation")                                            \
  X(EXTRA_DEF_ALLOCATION, "extra-def-allocation")                                                  \
  X(CONVERGENT, "convergent")                                                                      \
  X(TRAP, "trap")

enum {
#define X(name, spelling) DESC_BIT_##name,
  DESC_PROPERTIES(X)
#undef X
};
enum { // DESC_GENERIC, DESC_VARIADIC, ...
#define X(name, spelling) DESC_##name = 1 << DESC_BIT_##name,
  DESC_PROPERTIES(X)
#undef X
};

typedef enum {
  DESC_OPERAND_UNKNOWN,
  DESC_OPERAND_IMMEDIATE,
  DESC_OPERAND_REGISTER,
  DESC_OPERAND_MEMORY, // part of an address: a register if it has a class
  DESC_OPERAND_PC_RELATIVE,
  DESC_OPERAND_GENERIC_TYPE, // a register whose type is number `type_index`
  DESC_OPERAND_GENERIC_IMMEDIATE,
  DESC_OPERAND_TARGET, // a kind of the target's own, such as "register or inline constant"
} OperandDescKind;

// The comment that RISC-V prints after an immediate.
typedef enum {
  DESC_COMMENT_NONE,
  DESC_COMMENT_ELEMENT_WIDTH, // /* e32 */
  DESC_COMMENT_VECTOR_POLICY, // /* ta, mu */
  DESC_COMMENT_VECTOR_TYPE,   // /* e32, m1, ta, mu */
} OperandDescComment;

typedef struct {
  RegClass reg_class; // REG_CLASS_NONE if unconstrained
  uint8_t kind;       // OperandDescKind
  uint8_t type_index;
  int8_t tied_to; // on a use, the def it is tied to; otherwise -1
  bool early_clobber;
  bool optional_def;
  bool predicate;
  uint8_t comment; // OperandDescComment
  uint8_t unused;  // so that no byte of a built description is indeterminate
} OperandDesc;

typedef struct {
  uint32_t properties;    // DESC_*
  uint16_t operand_count; // explicit operands, defs first; a variadic instruction may have more
  uint16_t def_count;
  const OperandDesc *operands;
  RegList implicit_defs;
  RegList implicit_uses;
} InstrDesc;

// These work for target-independent opcodes too. Names are case-sensitive.
bool target_find_opcode(const Target *target, Str name, uint32_t *opcode);
uint32_t target_opcode_count(const Target *target);
Str target_opcode_name(const Target *target, uint32_t opcode);
InstrDesc target_instr(const Target *target, uint32_t opcode);
uint32_t target_instr_properties(const Target *target, uint32_t opcode); // cheaper
// Whether the two have one name, and give their opcodes the same numbers.
bool target_shares_opcodes(const Target *a, const Target *b);

// A row like those of the opcode table. For a target's generic opcode (G_DUP) it is made from the
// descriptor, and allows any types; it has no slots unless the opcode only computes its results.
// For a selected instruction it is zeroed. `target` may be NULL if the opcode is not its own.
const OpcodeInfo *target_own_opcode_info(const Target *target, uint32_t opcode);
static inline const OpcodeInfo *target_opcode_info(const Target *target, uint32_t opcode) {
  return opcode_is_target(opcode) ? target_own_opcode_info(target, opcode) : opcode_info(opcode);
}

#define TARGET_NO_OPCODE UINT32_MAX
uint32_t target_call_frame_setup(const Target *target); // or TARGET_NO_OPCODE
uint32_t target_call_frame_destroy(const Target *target);
static inline bool target_is_call_frame(const Target *target, uint32_t opcode) {
  return opcode == target_call_frame_setup(target) || opcode == target_call_frame_destroy(target);
}

// ---- Named values: target flags and the like ----

typedef enum {
  TARGET_DIRECT_FLAG,  // target-flags(NAME): at most one, in the bits of target_direct_flag_mask
  TARGET_BITMASK_FLAG, // target-flags(..., NAME): any number; LLVM prints them in table order
  TARGET_MEMORY_FLAG,  // ("NAME" load ...): the value is 1, 2, 4 or 8, for LLVM's MOTargetFlag1..4
  TARGET_INDEX,        // target-index(NAME)
  TARGET_VREG_FLAG,    // registers: - { flags: [ NAME ] }
  TARGET_VALUE_KIND_COUNT
} TargetValueKind;

typedef struct {
  Str name;
  uint32_t value;
} TargetValue;

bool target_find_value(const Target *target, TargetValueKind kind, Str name, uint32_t *value);
Str target_value_name(const Target *target, TargetValueKind kind, uint32_t value); // or empty
uint32_t target_value_count(const Target *target, TargetValueKind kind);
TargetValue target_value_at(const Target *target, TargetValueKind kind, uint32_t index);
uint32_t target_direct_flag_mask(const Target *target);

// ---- Intrinsics: the target-independent ones and the target's own, from 1 ----

typedef uint32_t Intrinsic;
#define INTRINSIC_NONE ((Intrinsic)0)

// One with neither READS nor WRITES touches no memory: it is G_INTRINSIC, not _W_SIDE_EFFECTS.
#define INTRINSIC_PROPERTIES(X)                                                                    \
  X(READS, "reads")                                                                                \
  X(WRITES, "writes")                                                                              \
  X(CONVERGENT, "convergent")                                                                      \
  X(SPECULATABLE, "speculatable")                                                                  \
  X(WILL_RETURN, "will-return")                                                                    \
  X(NO_RETURN, "no-return")                                                                        \
  X(OVERLOADED, "overloaded")

enum {
#define X(name, spelling) INTRINSIC_BIT_##name,
  INTRINSIC_PROPERTIES(X)
#undef X
};
enum { // INTRINSIC_READS, INTRINSIC_WRITES, ...
#define X(name, spelling) INTRINSIC_##name = 1 << INTRINSIC_BIT_##name,
  INTRINSIC_PROPERTIES(X)
#undef X
};

// `name` starts with "llvm."; an overloaded intrinsic is also found with type suffixes (".i32").
Intrinsic target_find_intrinsic(const Target *target, Str name);
Str target_intrinsic_name(const Target *target, Intrinsic intrinsic);
uint32_t target_intrinsic_properties(const Target *target, Intrinsic intrinsic);
