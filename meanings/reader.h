// What the parts of the parser of meaning files share. An error ends the parse by longjmp.
#pragma once

#include "language/lexer.h"
#include "meanings/syntax.h"

#include <setjmp.h>

typedef struct MeaningReader {
  Arena *arena;
  MeaningSet *set;
  const Source *source;
  const Target *target; // to check names against, or NULL
  Diags *diags;
  Lexer lexer;
  VEC(Str) names; // of the item being read, by slot
  uint32_t depth, open_repetitions;
  jmp_buf on_error;
} MeaningReader;

static inline const char *scan_at(const MeaningReader *r) { return r->lexer.token.text.data; }
static inline bool scan_sees(const MeaningReader *r, const char *text) {
  return *scan_at(r) == *text && str_is(r->lexer.token.text, text);
}

_Noreturn void scan_fail(MeaningReader *r, const char *at, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void scan_fail_expecting(MeaningReader *r, const char *what);
Str scan_take(MeaningReader *r);
bool scan_accept(MeaningReader *r, const char *text);
void scan_expect(MeaningReader *r, const char *text);
Str scan_expect_kind(MeaningReader *r, TokenKind kind, const char *what);
// Takes a name as LLVM spells it, which may be several tokens: ADD{W}rr, @llvm.abs, aarch64-page.
Str scan_take_name(MeaningReader *r, const char *what);
// Gives the name a slot, unless it has one.
uint8_t scan_declare(MeaningReader *r, Str name);
uint8_t scan_find(const MeaningReader *r, Str name); // or NO_SLOT

MeaningNode *scan_node(MeaningReader *r, NodeKind kind, const char *at);
const MeaningNode *read_expression(MeaningReader *r);
const MeaningNode *read_primary(MeaningReader *r);
// An expression, or an opcode and its operands as MIR writes them.
const MeaningNode *read_right_side(MeaningReader *r);
// A cell of a table: an expression, or else any word.
const MeaningNode *read_cell(MeaningReader *r);

// ---- read_lines.c ----

bool scan_sees_line_end(const MeaningReader *r);
void scan_end_line(MeaningReader *r);
Str scan_variable_name(MeaningReader *r);
const MeaningNode *scan_new_variable(MeaningReader *r, Str name);
const MeaningNode *scan_type_of_place(MeaningReader *r, bool may_bind);
void scan_statement(MeaningReader *r, Statements *body, bool may_return);
void scan_table(MeaningReader *r);
MeaningLoop scan_loop(MeaningReader *r);
