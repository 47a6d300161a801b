// A proposal as text in the rule language.
#pragma once

#include "discover/legality.h"
#include "discover/proposal.h"

typedef struct RuleText {
  Str body;    // the lines under `rule NAME`
  Str summary; // (x + C1) + C2  ->  x + (C1 + C2)
  Str name;    // it may be taken
  Str detail;  // a suffix that would tell it from a similar rule, or empty
} RuleText;

// `function` has the processor that the tree was seen with.
RuleText proposal_write(const Proposal *proposal, const Buildable *buildable,
                        const Function *function, Arena *arena);

// Between write.c and describe.c.
typedef struct Writer {
  const Proposal *proposal;
  const Tree *tree;
  Arena *arena;
  Spelling spellings[TREE_MAX_NODES];
  NodeSet typed; // the nodes whose types have been named
} Writer;

// Without its type. It may be asked to put a compound expression in brackets.
void write_operand(Writer *writer, Buf *out, uint8_t node, bool is_bracketed);
void describe_rule(Writer *writer, RuleText *text);
