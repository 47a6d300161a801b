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
// The condition under which the run's accesses may rule its input out: by an AccessFault, a null
// pointer, or an overlap that their memory operands or address spaces deny.
Term access_rules_out_input(Interpreter *m);

// Whether the memory operand asserts something that does not follow from its object: that the bytes
// are invariant or dereferenceable, or do not alias others.
bool access_has_claims(Interpreter *m, const InterpreterAccess *access);
// Whether `old` asserts everything that `new` asserts.
bool access_grants_claims(const Interpreter *before, const InterpreterAccess *old,
                          const Interpreter *after, const InterpreterAccess *new);
// The condition that the address differs from the memory operand's base plus offset, where known.
Term access_misses_its_base(Interpreter *m, const InterpreterAccess *access);
// The condition that both name the same base, and imply the same address for it.
Term access_shares_base(const Interpreter *before, const InterpreterAccess *old,
                        const Interpreter *after, const InterpreterAccess *new);

// Equal for memory operands that say the same, even in different files.
uint64_t memory_operand_identity(const Function *function, const MemoryOperand *memory);
bool access_has_noalias_parameter(const Function *function);
