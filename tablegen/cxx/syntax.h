// The part of C++ that rules are usually written in, as a tree.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef enum NodeKind {
  NODE_NUMBER,
  NODE_NAME,    // `word` may be qualified, or be "${x}"
  NODE_CALL,    // word(items...); a cast calls its type
  NODE_METHOD,  // items[0].word(the other items), or a data member
  NODE_LIST,    // {items...}
  NODE_UNARY,   // word items[0]
  NODE_BINARY,  // items[0] word items[1]
  NODE_CHOICE,  // items[0] ? items[1] : items[2]
  NODE_LAMBDA,  // [=](MachineIRBuilder &word) items[0]
  NODE_BLOCK,   // this and the rest are statements, as is any expression
  NODE_IF,      // a condition, and one or two statements
  NODE_RETURN,  // with a value or without
  NODE_DECLARE, // type word [= items[0]]
  NODE_ASSIGN,  // word = items[0]
  NODE_UNREAD,  // the rest of the code, from a statement that the parser does not know
} NodeKind;

typedef struct Node Node;
struct Node {
  NodeKind kind;
  Str text, word, type;
  bool is_reference;
  VEC(const Node *) items;
};

// Gives a block. It cannot fail: see NODE_UNREAD.
const Node *cxx_parse(Str code, Arena *arena);
// Takes a word, number, "${x}" or operator off the text, skipping comments. Empty at the end.
Str cxx_next_token(Str *rest);
