// Prepares a parsed form for running. The build does this for the built-in rules
// (scripts/rule_compiler.c), and the parser for a user's.
#pragma once

#include "language/syntax.h"

// The code that evaluates an expression, chosen from its operator and the kinds of its operands.
// Each gives what METHOD_GENERAL would, and is quicker where the values are constants of at most 64
// bits. The prover runs the same ones.
typedef enum Method {
  METHOD_GENERAL,
  METHOD_NAME,
  METHOD_WORD, // a literal of at most 64 bits
  METHOD_INDEX,
  METHOD_LANE, // the bare name of a list
  METHOD_ELEMENT,
  METHOD_TYPE_OF,
  METHOD_CALL_ON_NAME,
  METHOD_CALL,
  METHOD_NOT,
  METHOD_AND,
  METHOD_OR,
  METHOD_CHOICE,
  METHOD_SAME_OPCODE,
  METHOD_NUMBERS, // these three are followed by one for each operator from EXPR_EQUAL on
  METHOD_CONSTANTS = METHOD_NUMBERS + EXPR_OP_COUNT - EXPR_EQUAL,
  METHOD_CONSTANT_AND_NUMBER = METHOD_CONSTANTS + EXPR_OP_COUNT - EXPR_EQUAL,
  METHOD_COUNT = METHOD_CONSTANT_AND_NUMBER + EXPR_OP_COUNT - EXPR_EQUAL,
} Method;

// Call it again after changing the form.
void form_compile(Arena *arena, Form *form);
