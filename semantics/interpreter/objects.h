// Where stack objects and globals lie, and what globals hold at first. For semantics/ alone.
#pragma once

#include "semantics/interpreter/environment.h"

enum {
  REGION_BITS = 27,
  FIRST_REGION = 10,
  NARROW_BITS = 32,
  LARGEST_SIZE = 1 << 24, // a region has room for only this much of an object
  HIGH_HALF = 0x7f00,     // of the addresses in all regions, if pointers are wide
};

// By the objects' numbers.
const StackUse *objects_stack_uses(Arena *arena, const Function *function);

// The byte that an initializer puts at the address, if there is one that still holds.
bool objects_initial_byte(Environment *w, uint64_t address, bool only_constants, uint8_t *byte);

// Whether a step from the address crosses the fence or the end of the address space.
Term objects_would_cross(Domain *d, Term start, Term distance);
// No object reaches either of those, and most are not at null.
Term objects_may_lie_at(Domain *d, const Placement *object, Term start);
// Fills in the bytes and returns true if the address is symbolic, and plainly lies in an entry of
// the constant pool.
bool objects_read_pool(const Environment *w, Term address, Value bytes);
// The type and value of an entry of the constant pool. Empty if there is none.
Str objects_pool_entry(const Function *function, int32_t index);
// False if the global is a constant for `before`, and `after`'s module gives it other bytes; or if
// it is one only for `after`.
bool objects_same_constant(Arena *arena, const Function *before, const Function *after,
                           const Operand *global);

// Fills `size` zeroed bytes from the type and constant that the text begins with. False if it holds
// an expression.
bool initializer_read(Environment *w, const Module *module, Str text, uint8_t *bytes,
                      uint64_t size);

// The input of that name in ENVIRONMENT_GIVEN, or else `fallback`.
Value environment_given(Environment *w, const char *name, Value fallback);
// Notes an input for environment_settings.
void environment_record(Environment *w, const char *name, Value value);
// In ENVIRONMENT_SOLVED, a value of the symbolic environment.
Value environment_solve(Environment *w, Value symbolic);
