// What a pass may treat functions differently by: opcodes, and kinds of type. The campaign learns
// from them what the target declines or dies of, and which failures it has seen already.
#pragma once

#include "base/random.h"
#include "llc/fault.h"
#include "mir/function.h"

enum { HABIT_SLOTS = 1 << 16 };

// By the hash of a trait, how often functions with it went through, and the price of the others.
// Processes share it.
typedef struct Habits {
  _Atomic uint32_t passed[HABIT_SLOTS], wasted[HABIT_SLOTS];
} Habits;

// Roughly, how many functions could have been checked in the time that it takes.
typedef enum Waste {
  WASTE_NONE = 0,
  WASTE_DECLINED = 1,
  WASTE_DEATH = 600,
  WASTE_HANG = 4000
} Waste;

void habits_learn(Habits *habits, const Function *function, Waste waste);
// The worse its worst trait has fared, the less likely; but none is ruled out.
bool habits_admit(const Habits *habits, const Function *function, Random *random);

// The traits of a function that showed a fault, and had nothing else in it.
typedef struct Footprint {
  FaultKind kind;
  bool is_wrong_value, needs_undef, has_types;
  VEC(uint64_t) traits;
} Footprint;

// Without `has_types`, only opcodes count.
Footprint footprint_of(const Function *function, const Fault *fault, bool has_types, Arena *arena);
// Whether the function has all its traits, and failed in the same way.
bool footprint_fits(const Footprint *footprint, const Function *function, const Fault *fault);
