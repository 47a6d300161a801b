// What the checks share: the state of one run, how to report an error, and each family's entry
// points. verifier.c calls them in the order in which llc reports errors.
#pragma once

#include "base/limits.h"
#include "mir/dominators.h"
#include "mir/target_hooks.h"
#include "verifier/verifier.h"

typedef struct BlockFact BlockFact;

typedef struct MissingLiveOut {
  const Block *from, *to;
  Reg reg;
} MissingLiveOut;

typedef struct Verifier {
  const Function *function;
  const Target *target;
  const TargetHooks *hooks;
  Arena *arena;
  bool strict;
  bool needs_meaning; // of the stricter checks, those of the opcode table and that defs reach uses
  uint32_t fault_count;
  Diags *diags; // for mirlab's plain messages, or NULL
  Buf *report;  // for LLVM's messages, or NULL
  const char *banner;

  // The instruction being checked.
  const Instr *instr;
  InstrDesc desc;
  bool explained;        // a plain message has already covered its operands or types
  bool touches_physical; // its bundle has a physical register or a register mask
  bool ends_values;      // its bundle has an operand marked killed or dead

  // What the walk over the instructions has met, so that needless checks are skipped.
  bool has_phis, has_convergence_tokens, has_debug_numbers;

  Dominators dominators; // see verifier_dominators
  uint32_t *block_marks; // by block number; see verifier_new_mark
  uint32_t last_mark;

  uint32_t *may_be_reserved, *surely_reserved; // built when first needed
  uint32_t *live_regs, *pristine_regs;         // NULL if they are not tracked
  Regs implicit_regs;                          // each once, of the instruction `implicit_owner`
  const Instr *implicit_owner;
  VEC(MissingLiveOut) missing_live_outs;
  BlockFact **facts; // by virtual register; NULL if they are not tracked
} Verifier;

const Dominators *verifier_dominators(Verifier *v);
// A value that no entry of block_marks holds yet.
static inline uint32_t verifier_new_mark(Verifier *v) { return ++v->last_mark; }

static inline uint32_t *new_reg_set(Verifier *v) {
  return arena_array(v->arena, uint32_t, target_reg_set_words(v->target));
}

// ---- Reporting (report.c) ----

enum { WHOLE_INSTR = -1 };

// Where an error is: the function if all is NULL, else a block, an instruction or an operand.
typedef struct Site {
  const Block *block;
  const Instr *instr;
  int32_t operand;
  Type type; // LLVM prints this after the operand
} Site;

static inline Site at_function(void) { return (Site){.operand = WHOLE_INSTR}; }
static inline Site at_block(const Block *block) {
  return (Site){.block = block, .operand = WHOLE_INSTR};
}
static inline Site at_instr(const Instr *instr) {
  return (Site){.block = instr->block, .instr = instr, .operand = WHOLE_INSTR};
}
static inline Site at_operand(const Instr *instr, uint32_t index) {
  return (Site){.block = instr->block, .instr = instr, .operand = (int32_t)index};
}
static inline Site at_vreg_operand(const Operand *operand) {
  return at_operand(operand->parent, (uint32_t)(operand - operand->parent->operands));
}

// Whether the last error was printed, and not only counted.
static inline bool fault_is_shown(const Verifier *v) {
  return v->fault_count <= LIMIT_FAULTS_SHOWN;
}

// Records an error, and returns false. `llvm` is LLVM's message, or STRICT_ONLY if LLVM has no such
// check. `plain` is a printf format. In both, these stand for parts of the site:
//
//   {op} the opcode    {block} the block    {2} operand 2    {t2} its type    {.} {t.} the operand
#define STRICT_ONLY NULL
bool fault(Verifier *v, Site site, const char *llvm, const char *plain, ...) PRINTF_LIKE(4) COLD;
#define instr_fault(v, ...) fault(v, at_instr((v)->instr), __VA_ARGS__)
#define operand_fault(v, index, ...) fault(v, at_operand((v)->instr, index), __VA_ARGS__)
// An error that already has a plain message, so only LLVM's is added.
void fault_again(Verifier *v, Site site, const char *llvm) COLD;
// A further line of LLVM's report on the last error.
void llvm_detail(Verifier *v, const char *format, ...) PRINTF_LIKE(2) COLD;
void llvm_instr_detail(Verifier *v, const char *label, const Instr *instr) COLD;
// A second location for the plain message.
void plain_note(Verifier *v, Site site, const char *plain, ...) PRINTF_LIKE(3) COLD;

// The text with its placeholders filled in.
const char *site_text(Verifier *v, Site site, const char *text) COLD;
// As the file spells them.
const char *reg_text(Verifier *v, Reg reg) COLD;
const char *block_text(Verifier *v, const Block *block) COLD;

// ---- The instruction being checked; each accepts an index that is out of range ----

static inline bool operand_is(const Verifier *v, uint32_t index, OperandKind kind) {
  return index < v->instr->operand_count && v->instr->operands[index].kind == kind;
}
static inline Reg reg_at(const Verifier *v, uint32_t index) {
  return operand_is(v, index, OPERAND_REG) ? instr_reg(v->instr, index) : REG_NONE;
}
static inline Type type_at(const Verifier *v, uint32_t index) {
  return function_type(v->function, reg_at(v, index));
}
static inline RegClass class_at(const Verifier *v, uint32_t index) {
  Reg reg = reg_at(v, index);
  return reg_is_virtual(reg) ? function_vreg(v->function, reg)->reg_class : REG_CLASS_NONE;
}
static inline int64_t immediate_at(const Verifier *v, uint32_t index) {
  return operand_is(v, index, OPERAND_IMMEDIATE) ? v->instr->operands[index].immediate : 0;
}
static inline bool immediate_within(const Verifier *v, uint32_t index, int64_t least,
                                    int64_t most) {
  return operand_is(v, index, OPERAND_IMMEDIATE) && immediate_at(v, index) >= least &&
         immediate_at(v, index) <= most;
}

// The DESC_* properties of an instruction; for the head of a bundle, those of any member.
uint32_t bundle_properties(const Verifier *v, const Instr *instr);
// The last instruction that is not inside a bundle, or NULL.
const Instr *last_bundle(const Block *block);

static inline bool instr_defines_token(const Instr *instr) {
  return instr->opcode >= OP_CONVERGENCECTRL_ENTRY && instr->opcode <= OP_CONVERGENCECTRL_LOOP;
}
static inline bool instr_is_debug_value(const Instr *instr) {
  return instr->opcode == OP_DBG_VALUE || instr->opcode == OP_DBG_VALUE_LIST;
}

// Whether the operand needs the register to hold a value: a def of a part keeps the rest.
static inline bool operand_reads(const Operand *operand) {
  return !(operand->state & (REG_UNDEF | REG_INTERNAL)) &&
         (!operand_is_def(operand) || operand->subreg);
}
static inline bool operand_kills(const Operand *operand) {
  return (operand->state & REG_KILLED) && operand_reads(operand);
}
static inline bool operand_ends_value(const Operand *operand) {
  return operand_kills(operand) || (operand->state & (REG_DEF | REG_DEAD)) == (REG_DEF | REG_DEAD);
}

// Whether the operand reads a register that has no def. That is said once, and explains the rest.
static inline bool reads_undefined(const Verifier *v, uint32_t index) {
  const Operand *operand = &v->instr->operands[index];
  return v->facts && operand_is_vreg(operand) && !function_vreg(v->function, operand->reg)->defs &&
         operand_reads(operand) && !instr_is_debug(v->instr);
}

// ---- Generic instructions ----

// signature.c: the checks that follow from the opcode table. Stops at the first fault.
bool check_signature(Verifier *v);
void check_flags(Verifier *v);
// An error with LLVM's message, whose plain message comes from the opcode table. Returns false.
bool signature_fault(Verifier *v, Site site, const char *llvm) COLD;
// An error in the instruction. Its plain message is omitted if a wrong type may have caused it.
bool fault_in_words(Verifier *v, const char *llvm, const char *plain) COLD;
static inline bool is_multiple(Type whole, Type part, uint64_t count) {
  return type_bits(whole) == type_bits(part) * count && whole.scalable == part.scalable;
}
static inline bool require(Verifier *v, bool holds, const char *llvm) {
  return LIKELY(holds) || signature_fault(v, at_instr(v->instr), llvm);
}

void check_generic(Verifier *v);                                 // generic.c
void check_generic_vector(Verifier *v, Type first, Type second); // generic_vectors.c
void check_generic_memory(Verifier *v);                          // generic_memory.c

// ---- The other families ----

void check_instr(Verifier *v); // instructions.c
void check_operand_count(Verifier *v);
void check_debug_numbers(Verifier *v);
void check_pseudo(Verifier *v);     // pseudos.c
void check_statepoint(Verifier *v); // statepoints.c
void check_stack_map(Verifier *v);
void check_inline_asm(Verifier *v); // inline_asm.c
uint32_t inline_asm_properties(const Instr *instr);
void check_operands(Verifier *v); // operands.c

void check_edge_lists(Verifier *v); // blocks.c
void check_block(Verifier *v, const Block *block);
void check_branches(Verifier *v, const Block *block); // branches.c
void check_call_frames(Verifier *v);                  // frames.c
void check_stack_protector(Verifier *v);
void check_convergence(Verifier *v); // convergence.c
void check_phis(Verifier *v);        // phis.c

// reserved.c
// Adds or removes the register and all that contain it or that it contains.
void set_reg_and_aliases(const Target *target, uint32_t *set, Reg reg, bool is_member);
bool reg_may_be_reserved(Verifier *v, Reg reg);
bool reg_is_surely_reserved(Verifier *v, Reg reg);
bool reg_is_allocatable(Verifier *v, Reg reg);

// physical_liveness.c
void physical_enter_block(Verifier *v, const Block *block);
void physical_check_read(Verifier *v, uint32_t index);
void physical_step(Verifier *v, const Instr *first, const Instr *end);
void physical_leave_block(Verifier *v, const Block *block);
void check_live_ins(Verifier *v);

// virtual_liveness.c
void virtual_check_read(Verifier *v, uint32_t index);
void virtual_step(Verifier *v, const Instr *first, const Instr *end);
// Notes that a phi needs its operand to be live at the end of `from`.
void virtual_note_phi_input(Verifier *v, const Operand *operand, const Block *from);
void check_virtual_liveness(Verifier *v);
