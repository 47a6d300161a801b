// A function's arguments and results, for values of any type on any target.
//
// An argument is a COPY from a live-in register at the top of the entry block, converted or loaded
// through if no register has its size. A result is a COPY to a register that the return reads, or
// else an implicit operand of the return itself.
//
// An *open* function has neither: its arguments have no def, and its returns read virtual
// registers. That is the form in which types and operands are easy to change.
#pragma once

#include "mir/module.h"

enum { PORT_SIZES = 5, PORT_REGISTERS = 24 };

typedef struct ArgumentsAndResults {
  uint32_t return_opcode;                    // or TARGET_NO_OPCODE
  Reg registers[PORT_SIZES][PORT_REGISTERS]; // of 8 to 128 bits; a short list ends with REG_NONE
} ArgumentsAndResults;

void interface_init(ArgumentsAndResults *interface, const Target *target);

bool instr_is_argument(const Instr *instr);
bool instr_is_result(const Instr *instr);
// The return that ends the block, or NULL.
Instr *block_return(const Block *block);
// Ends a block that has no terminator with a return. NULL if the target has no plain one.
Instr *interface_add_return(const ArgumentsAndResults *interface, Block *block);

// Defines the register as a new argument. False if there is no way to.
bool add_argument(const ArgumentsAndResults *interface, Function *function, Reg reg);
void add_result_value(const ArgumentsAndResults *interface, Instr *return_instr, Reg reg);
// Copies the value to a physical register at the end of the block, so that it is not dead.
void interface_add_sink(const ArgumentsAndResults *interface, Block *block, Reg reg);
// These also erase the live-in, and the return's operand.
void erase_argument(Instr *argument);
void erase_result(Instr *result);

void interface_open(Function *function);
bool interface_close(const ArgumentsAndResults *interface, Function *function);

// ---- Building ----

// Inserts `def = OPCODE uses...` before `position`, or at the end if that is NULL.
Instr *insert_instr(Block *block, Instr *position, uint32_t opcode, Reg def, const Reg *uses,
                    uint32_t use_count);
// Gives a load or store a plain memory operand.
void describe_access(Instr *instr, Type type);
