// What effects.c and memory.c share. A region is a row of stretches, each ended by a barrier: a
// call, a memory function, a lifetime marker or the region's end. Both versions have the same
// barriers, and at each AFTER's memory refines BEFORE's. Between two, accesses may be rearranged.
#pragma once

#include "equiv/induction/proof.h"

// An address, as a term and a constant that is added to it.
typedef struct Place {
  Term base;
  uint64_t offset;
  uint32_t space;
} Place;

typedef struct Store {
  Place place;
  Value bytes;
  const Instr *instr;
  UndefBytes undef_bytes; // after it
} Store;

typedef VEC(Store) Stores;

typedef enum BarrierKind { BARRIER_END, BARRIER_CALL, BARRIER_RUN, BARRIER_LIFETIME } BarrierKind;

typedef struct Barrier {
  BarrierKind kind;
  const Instr *instr;
  uint32_t call; // its index in the interpreter's
  Pointer to, from;
  Lane byte;
  Term size;
} Barrier;

typedef struct Hazard {
  Term condition;
  const Instr *instr;
} Hazard;

typedef struct Access {
  InterpreterAccess access;
  const Instr *instr;
} Access;

typedef VEC(Access) Accesses;

// Of AFTER.
typedef struct Stretch {
  Stores stores;
  Accesses accesses;
  VEC(Hazard) hazards;
  Map bases;              // of its accesses, by term_hash
  UndefBytes undef_bytes; // at its start
  bool has_regrouped;     // some of its stores are not paired one to one
  Barrier end;
} Stretch;

typedef struct Effects {
  VEC(Stretch) stretches;
  uint32_t current; // of the side that is being executed
  bool has_lifetimes;
  const StackUse *stack_uses;   // of AFTER
  VEC(Extent) temporary_stores; // in this region
  UndefBytes undef_bytes;       // as far as AFTER has been executed
  // BEFORE's memory is AFTER's after `synced` stores of the stretch, with `pending` on top.
  uint32_t synced;
  Stores pending;
  Accesses accesses; // BEFORE's in this stretch
  uint64_t stray_count;
} Effects;

static inline Stretch *current_stretch(const Proof *p) {
  return &p->effects->stretches.items[p->effects->current];
}

// ---- effects.c ----

// Takes up the conditions for undefined behaviour that the instruction has had so far.
void effects_take_hazards(Side *side);
void effects_meet_barrier(Side *side, Barrier barrier);

// ---- memory.c ----

Place place_of(Pointer pointer);
// Whether it is a stack object that only AFTER has.
bool is_temporary(const Proof *p, const Operand *object);
void memory_drive(Driver *driver);
// Notes a mismatch unless all stores of the stretch have been paired.
void memory_finish_stretch(Proof *p);
