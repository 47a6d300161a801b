// How C++ spells the operators and functions of the rule language, and common idioms of them.
#pragma once

// `shape` is an expression in prefix form. Its words are operators, functions, literals, and
// operands. An operand is a letter and a digit, with `+` if it stands for all that are left:
//   q  a condition          e  one that has a value     x  anything
//   n  a number             i  one that fits 64 bits    u  such a one that is not negative
//   k  a positive literal   w  a feature                g  flags
//   b  an APInt             c  one as wide as a lane of operand 0
//   f  an APFloat           d  a float literal          a  an opcode that foldFloat knows
//   t  a type               v  a register               o  an opcode      p  a predicate
// `@` is any of + - * & | ^. A shape of `==` also matches with its sides exchanged.
//
// In `code`, $0 is an operand, $@ the operator, and $W0 the width of operand 0. $I0 and $N0 are the
// operand as an int64_t and as a Number, where no other operand makes C++ compute in that type.
//
// `result` is the letter of its type, in which these differ:
//   u  an unsigned count    s  a small int              c  an APInt as wide as operand 0
//   i  an int64_t, if the operands' ranges let it hold the result
//   j  the same, and not negative unless an operand is  0, 1  the same as that operand
typedef struct Spelling {
  const char *shape, *code;
  char result;
} Spelling;

// The first that matches is taken. The last is zeroed.
extern const Spelling SPELLINGS[];
