// Physical registers, as a list of writes: registers overlap, and a write may be conditional.
#pragma once

#include "semantics/interpreter/environment.h"

#define REST_OF_REGISTER "it depends on what a write of a subregister leaves in the rest"

// Whether something done under the first condition was surely done if the second holds.
bool guard_is_certain(Term guard, Term given);

// The register as one number, or NO_TYPE if it has no size.
Type register_type(const Target *target, Reg reg);

// Whether code that does not name it may read it, as it may the stack pointer.
bool register_is_reserved(Environment *w, Reg reg);
bool register_is_callee_saved(const Target *target, Reg reg);

void registers_write(Environment *w, RegisterWrites *writes, RegisterWrite write);
// Where `guard` holds. The value may have any type: `wanted` only shapes new inputs.
Value registers_read(Environment *w, const RegisterWrites *writes, Term guard, Reg reg,
                     Type wanted);

// Whether the write replaces all of the register.
bool register_write_covers(const Target *target, const RegisterWrite *write, Reg reg);
// `old`, the value of `reg`, with what it shares with the written register taken from that. It is
// not read if the write covers `reg`.
Value register_overlay(Environment *w, const RegisterWrite *write, Reg reg, Value old);
