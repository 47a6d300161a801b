// The representation of terms that are not constants. Private to semantics/.
//
// Symbolic terms are nodes of a graph in which equal formulas are one node, simplified as they are
// made. Partial terms are constants with a mask of unknown bits.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "semantics/term/term.h"

// What may be found somewhere in a formula. On a variable, these say what it is.
enum {
  HOLDS_VARIABLE = 1 << 0, // of any kind, or an application
  HOLDS_CHOICE = 1 << 1,
  HOLDS_UNDEF = 1 << 2, // that is not frozen
  HOLDS_DOUBT = 1 << 3,
  HOLDS_BEFORE = 1 << 4, // a term_choose or term_doubt of the old code
  HOLDS_FROZEN = 1 << 5,
  HOLDS_FLOAT = 1 << 6,
  HOLDS_PRODUCT = 1 << 7, // a multiplication or division, which is slow to solve
  HOLDS_APPLICATION = 1 << 8,
  HOLDS_LOCAL = 1 << 9,         // the address of a stack object
  HOLDS_FREE_UNDEF = 1 << 10,   // with a Chooser: undef that may be any value, not one of a set
  HOLDS_PRIVATE = 1 << 11,      // the address of a stack object that does not escape
  HOLDS_NAMED_CHOICE = 1 << 12, // with a Chooser: a choice that is not undef
  HOLDS_SHIFT = 1 << 14,        // by an amount that is not a constant
  HOLDS_PLACE = 1 << 15, // the address of any object, in its bits and not only in what picks them
};

enum { NODE_MAX_OPERANDS = 3 };

typedef struct Node {
  uint8_t op; // TermOp
  uint8_t operand_count;
  uint16_t holds;
  uint32_t width;
  uint32_t id; // ascends in the order of making
  uint32_t hash;
  uint64_t detail; // the lowest bit extracted, a FloatCall, a function, or the number of a choice
  Term operands[NODE_MAX_OPERANDS];
  struct Node *next_in_bucket;
} Node;

typedef VEC(Term) Terms;

typedef struct LeewayUse {
  Term variable; // a doubt
  Leeway leeway;
} LeewayUse;

typedef struct Graph {
  Node **buckets; // a quarter of a Map's size, which keeps a long function's in the cache
  uint32_t bucket_count;
  Terms choices; // doubts are not among them
  VEC(LeewayUse) leeways;
  uint32_t node_count;
  bool overflowed; // term_reuse gave up, so formulas allow fewer behaviours than they should
} Graph;

enum { GRAPH_MAX_NODES = 1 << 21 };
#define FORMULA_TOO_LARGE "the formula is too large"

static inline unsigned term_holds(Term a) { return a.kind == TERM_SYMBOLIC ? a.node->holds : 0; }
// The node, if the term is one of that kind.
static inline const Node *term_as(Term a, TermOp op) {
  return a.kind == TERM_SYMBOLIC && a.node->op == op ? a.node : NULL;
}

// The term without a constant of at most 64 bits that is added to it, and that constant.
static inline Term term_split_offset(Term a, uint64_t *offset) {
  const Node *sum = term_as(a, TERM_ADD);
  Term constant = sum ? sum->operands[1] : a;
  *offset = constant.kind == TERM_WORD ? constant.word : 0;
  return constant.kind != TERM_WORD ? a : sum ? sum->operands[0] : term_word(a.width, 0);
}

static inline bool node_is_product(const Node *node) {
  return node->op == TERM_MUL || node->op == TERM_UMULH || node->op == TERM_SMULH ||
         (node->op >= TERM_UDIV && node->op <= TERM_SREM);
}

Graph *graph_of(Domain *d);
// A new variable that holds what is stated.
Term graph_variable(Domain *d, uint32_t width, unsigned holds);
// The node with exactly this content. Its `holds`, `id`, `hash` and `next_in_bucket` are not read.
Term graph_node(Domain *d, const Node *content);
// A simpler term equal to the content, or else its node. Some operand is symbolic.
Term graph_simplified(Domain *d, Node content);
// Any operation but TERM_VARIABLE, on operands of any kind.
Term term_make(Domain *d, const Node *content);
// Applies an uninterpreted function. Always symbolic.
Term term_apply(Domain *d, uint64_t function, Term argument, uint32_t width);

// Rebuilds formulas from the leaves up, without recursion, remembering what it has done.
typedef struct Rewriter {
  Domain *d;
  unsigned holding; // only nodes that hold one of these are visited
  // Gives the new term for a node. `rebuilt` has the node's content with the new operands.
  Term (*replace)(struct Rewriter *rewriter, Term original, const Node *rebuilt);
  void *context;
  Map done;
} Rewriter;

Term graph_rewrite(Rewriter *rewriter, Term term);
// Puts other terms in the place of some nodes: see graph_set.
Rewriter graph_substitution(Domain *d);
void graph_set(Rewriter *substitution, Term variable, Term value);
// What `replace` returns for a node that it leaves unchanged.
static inline Term graph_rebuild(Domain *d, Term original, const Node *rebuilt) {
  return rebuilt->op == TERM_VARIABLE ? original : term_make(d, rebuilt);
}

// How many low bits give the rest, as zeros or as copies of the sign, by what extensions, masks and
// selects show (range.c).
uint32_t term_extended_bits(Term a, bool is_signed);
// True only if the operands are too small for the sum, difference or product to overflow.
bool term_plainly_fits(TermOp op, bool is_signed, Term a, Term b);

// ---- Floats ----

typedef enum FloatCallKind {
  CALL_APPLY,
  CALL_ROUND,
  CALL_CONVERT,
  CALL_FROM_INT,
  CALL_TO_INT,
  CALL_SCALE,
  CALL_FRACTION,
  CALL_EXPONENT,
} FloatCallKind;

// The detail of a TERM_FLOAT. The bits of a NaN that it gives mean nothing until a TERM_ANY_NAN,
// whose detail is a format, has settled them. Its second operand proposes the bits, and its third
// says whether they may be those of a signaling NaN.
typedef union FloatCall {
  struct {
    uint8_t kind;     // FloatCallKind
    uint8_t from, to; // FloatFormat of the operands and of the result, if they are floats
    uint8_t how;      // a FloatOp, a Rounding, or whether the integer is signed
  };
  uint32_t packed;
} FloatCall;

// term_make for TERM_FLOAT and TERM_ANY_NAN.
Term term_make_float(Domain *d, Node content);
// A TERM_ANY_NAN, written in bit vectors.
Term term_settle_nan(Domain *d, const Node *content);
// Whether `a` is seen to come out of arithmetic, other than an identity such as x * 1.
bool term_float_is_computed(Domain *d, FloatFormat format, Term a);

// ---- Partial terms ----

typedef struct Partial {
  Term ones, unknown; // constants with no bit in common
} Partial;

// Also for constants.
Partial partial_of(Domain *d, Term a);
Term partial_term(Domain *d, Term ones, Term unknown);
Term partial_unknown(Domain *d, uint32_t width);
// term_make for bit vectors, when some operand is partial.
Term partial_make(Domain *d, const Node *content);
