// Recognizes a call of a library routine, and finds the instructions that belong to it.
#pragma once

#include "semantics/libcalls/abi.h"

// A store of arguments to the stack.
typedef struct StackStore {
  const Instr *store;
  uint64_t offset, bytes;
} StackStore;

typedef struct CallSite {
  Instr *call;
  Layout layout;
  const uint32_t *preserved; // NULL if a tail call has no register mask
  bool is_tail;
  Instrs frame; // its ends, the stores of arguments to it, and what computes their addresses
  VEC(StackStore) stores;
} CallSite;

// The external symbol that the instruction calls, or "".
Str call_site_symbol(const Instr *instr);
// False unless it is a call that means what its routine does, and is made as the ABI asks.
bool call_site_read(Arena *arena, Instr *call, CallSite *site);

// The widest register that the call lists as a use or as a def, and that overlaps `reg`; or none.
Reg call_site_listed(const CallSite *site, Reg reg, bool is_def);
// The store that writes the byte at that offset from the stack pointer, or NULL.
const StackStore *call_site_store(const CallSite *site, uint64_t offset);
