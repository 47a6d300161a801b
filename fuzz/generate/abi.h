// How a target passes values and makes a call, from the example in targets/NAME/*.abi.mir.
//
// A combiner before the legalizer takes a value from any register. Later passes expect what the
// IRTranslator emits: a narrow value in a whole register, a wide one in several.
#pragma once

#include "reduce/text.h"

typedef struct Abi {
  ReadText read;
  // A COPY for each kind of value, which names all the registers for it, and then the return. NULL
  // if the target has no example.
  const Block *registers;
  const Block *call; // it takes %0 and gives %1
  uint32_t word_bits;
} Abi;

// It must not be moved afterwards.
void abi_init(Abi *abi, const Target *target);
void abi_free(Abi *abi);

// Defines an argument from the last kind of register that holds its type, such as a float or
// uniform one. False if there is only one kind, or none is free.
bool abi_pass_in_other_bank(const Abi *abi, Function *function, Reg argument);
// Gives a closed function (reduce/arguments_and_results.h) the arguments and results that the
// IRTranslator would. False if there are too few registers.
bool abi_conform(const Abi *abi, Function *function);

// Inserts a call of @callee on a word, and gives the word that it returns.
Reg abi_insert_call(const Abi *abi, Block *block, Instr *position, Reg argument);
