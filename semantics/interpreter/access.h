// What a memory access asserts through its memory operand, such as its alignment.
#pragma once

#include "semantics/interpreter/interpreter.h"

// The stack object or global that a pointer is an offset from, as its defs show; or NULL.
const Operand *access_base_object(const Interpreter *m, Reg pointer);
// Whether the byte lies in the extent.
Term extent_holds(Domain *d, Extent extent, Term address);

// Ways in which an access violates what it asserts. Each assumes that the access executes.
typedef Term AccessFault(Interpreter *m, const InterpreterAccess *access);
AccessFault access_is_misaligned, access_leaves_its_object, access_is_to_dead_object;
// The condition under which some access of the run has the fault.
Term access_any_fault(Interpreter *m, AccessFault *fault);
// The condition under which the run's accesses rule its input out, or may: by a fault, a null
// pointer, or an overlap that their memory operands or address spaces deny.
Term access_rules_out_input(Interpreter *m);

// Whether the memory operand says of its bytes what their object does not show: that they are
// invariant or dereferenceable, or lie apart from others.
bool access_has_claims(Interpreter *m, const InterpreterAccess *access);
// Whether `old` says all that `new` says of its bytes.
bool access_grants_claims(const Interpreter *before, const InterpreterAccess *old,
                          const Interpreter *after, const InterpreterAccess *new);
// When the address is not where the memory operand's base and offset say, as far as objects show.
Term access_misses_its_base(Interpreter *m, const InterpreterAccess *access);
// When both name one base, and put it at one address.
Term access_shares_base(const Interpreter *before, const InterpreterAccess *old,
                        const Interpreter *after, const InterpreterAccess *new);

// Equal for memory operands that say the same, even in different files.
uint64_t memory_operand_identity(const Function *function, const MemoryOperand *memory);
