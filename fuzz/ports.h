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

typedef struct Ports {
  uint32_t return_opcode;                    // or TARGET_NO_OPCODE
  Reg registers[PORT_SIZES][PORT_REGISTERS]; // of 8 to 128 bits; a short list ends with REG_NONE
} Ports;

void ports_init(Ports *ports, const Target *target);

bool instr_is_argument(const Instr *instr);
bool instr_is_result(const Instr *instr);
// The return that ends the block, or NULL.
Instr *block_return(const Block *block);
// Ends a block that has no terminator with a return. NULL if the target has no plain one.
Instr *ports_add_return(const Ports *ports, Block *block);

// Defines the register as a new argument. False if there is no way to.
bool ports_add_argument(const Ports *ports, Function *function, Reg reg);
void ports_add_result(const Ports *ports, Instr *return_instr, Reg reg);
// Copies the value to a physical register at the end of the block, so that it is not dead.
void ports_add_sink(const Ports *ports, Block *block, Reg reg);
// These also erase the live-in, and the return's operand.
void ports_erase_argument(Instr *argument);
void ports_erase_result(Instr *result);

void ports_open(Function *function);
bool ports_close(const Ports *ports, Function *function);

// ---- Building ----

// Inserts `def = OPCODE uses...` before `position`, or at the end if that is NULL.
Instr *insert_instr(Block *block, Instr *position, uint32_t opcode, Reg def, const Reg *uses,
                    uint32_t use_count);
// Gives a load or store a plain memory operand.
void describe_access(Instr *instr, Type type);
