// Words that both the parser and the printer need, each list in the order of printing.
#pragma once

#include "mir/function.h"

// A word, and where in a structure the value that follows it is.
typedef struct Member {
  char word[32];
  size_t offset;
} Member;

static inline Str *text_at(const void *structure, const Member *member) {
  return (Str *)((char *)structure + member->offset);
}
static inline bool *flag_at(const void *structure, const Member *member) {
  return (bool *)((char *)structure + member->offset);
}

// From MEMORY_VOLATILE up.
static const char MEMORY_FLAG_WORDS[][16] = {"volatile", "non-temporal", "dereferenceable",
                                             "invariant"};
static const char ORDERING_WORDS[][10] = {"",        "unordered", "monotonic", "acquire",
                                          "release", "acq_rel",   "seq_cst"};
static const char MEMORY_BASE_WORDS[MEMORY_BASE_OTHER][16] = {
    [MEMORY_BASE_UNKNOWN] = "unknown-address",
    [MEMORY_BASE_STACK] = "stack",
    [MEMORY_BASE_GOT] = "got",
    [MEMORY_BASE_JUMP_TABLE] = "jump-table",
    [MEMORY_BASE_CONSTANT_POOL] = "constant-pool",
};
static const Member MEMORY_NODES[] = {
    {"!tbaa", offsetof(MemoryMetadata, tbaa)},
    {"!alias.scope", offsetof(MemoryMetadata, alias_scope)},
    {"!noalias", offsetof(MemoryMetadata, noalias)},
    {"!noalias.addrspace", offsetof(MemoryMetadata, noalias_address_space)},
    {"!range", offsetof(MemoryMetadata, range)},
};

static inline const char *memory_preposition(const MemoryOperand *memory) {
  return !(memory->flags & MEMORY_STORE) ? "from" : memory->flags & MEMORY_LOAD ? "on" : "into";
}

static const Member INSTR_SYMBOLS[] = {
    {"pre-instr-symbol", offsetof(InstrExtra, pre_symbol)},
    {"post-instr-symbol", offsetof(InstrExtra, post_symbol)},
};
static const Member INSTR_NODES[] = {
    {"heap-alloc-marker", offsetof(InstrExtra, heap_alloc_marker)},
    {"pcsections", offsetof(InstrExtra, pc_sections)},
    {"mmra", offsetof(InstrExtra, mmra)},
};

static const Member BLOCK_FLAGS[] = {
    {"landing-pad", offsetof(Block, is_landing_pad)},
    {"inlineasm-br-indirect-target", offsetof(Block, is_inline_asm_target)},
    {"ehfunclet-entry", offsetof(Block, is_funclet_entry)},
    {"ehscope-entry", offsetof(Block, is_scope_entry)},
};

// The keys of the header that are members of a Function.
static const Member FUNCTION_FLAGS[] = {
    {"legalized", offsetof(Function, legalized)},
    {"regBankSelected", offsetof(Function, reg_bank_selected)},
    {"selected", offsetof(Function, selected)},
    {"failedISel", offsetof(Function, failed_isel)},
    {"tracksRegLiveness", offsetof(Function, tracks_liveness)},
    {"failsVerification", offsetof(Function, fails_verification)},
    {"tracksDebugUserValues", offsetof(Function, tracks_debug_user_values)},
};
static const Member FRAME_FLAGS[] = {
    {"adjustsStack", offsetof(Function, adjusts_stack)},
    {"isCalleeSavedInfoValid", offsetof(Function, callee_saved_info_valid)},
};

static const char STACK_KIND_WORDS[][16] = {"default", "spill-slot", "variable-sized"};

static const char DEBUG_INFO_KEYS[][24] = {"debug-info-variable", "debug-info-expression",
                                           "debug-info-location"};
