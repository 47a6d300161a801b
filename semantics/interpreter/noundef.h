// Which of a function's incoming values the embedded IR marks `noundef`.
#pragma once

#include "mir/function.h"

typedef enum Noundef {
  NOUNDEF_NO,      // it may be poison
  NOUNDEF_PERHAPS, // MIR cannot tell which IR value it is: no verdict may depend on the answer
  NOUNDEF_YES,
} Noundef;

// An index of one IR function's loads and calls, so that a question need not read its whole body.
// `{arena}` is an empty one. Where one is asked for, NULL will do.
typedef struct IrLines {
  Arena *arena;
  const IrGlobal *indexed;
  Map by_name;
} IrLines;

// A physical register on entry.
Noundef noundef_of_register(const Function *function, Reg reg);
// What a call leaves in a register, by the IR of `function`.
Noundef noundef_of_call_result(const Function *function, const Instr *call, Reg reg,
                               IrLines *lines);
Noundef noundef_of_load(const Function *function, const MemoryOperand *memory, IrLines *lines);
// What an instruction in a block gives, if it is a load or a COPY of an argument or call result.
Noundef noundef_of_def(const Instr *def);
// Whether the IR may forbid poison as an argument of the call, or as the function's result.
bool noundef_may_bind_call(const Function *function, const Instr *call);
bool noundef_binds_result(const Function *function);

// The most that `!nonnull` and `!align` may say of it, as attributes.
Str load_attributes(const Function *function, const MemoryOperand *memory);

// The name of what is called, or "" if that is in a register.
Str call_symbol(const Instr *call);
// Takes the text of an IR function's body up to the next call of `name`, or of anything if that is
// "". Gives the result's type and attributes, and the arguments. False if there is none.
bool take_call_of(Str *body, Str name, Str *attributes, Str *arguments);
// What a function's attributes let it do to memory, as in `memory(...)`.
Str memory_effects(const struct Module *module, Str attributes);
// Takes the first of a list of parameters or arguments.
Str take_parameter(Str *text);
// The type and attributes of the parameter that comes in the register, or "". False if MIR cannot
// tell.
bool parameter_in_register(const Function *function, Reg reg, Str *attributes);
