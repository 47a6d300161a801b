// What the parts of the rule parser share. An error is reported and then unwinds to rules_read,
// which is safe because everything is allocated in the set's arena.
#pragma once

#include "language/lexer.h"
#include "language/syntax.h"

#include <setjmp.h>

// `define NAME(PARAMETERS) = BODY`. The body is parsed anew at each use.
struct Definition {
  uint32_t number; // it may use only those with a lower one
  Str name, text;
  VEC(Str) parameters;
  const Source *source;
  bool is_built_in;
  const char *body;
};

typedef struct Expansion {
  const Definition *definition;
  const Expr *const *arguments;
  Location use; // in the rule
} Expansion;

// An `each`, `all` or `any` that is being parsed.
typedef struct Repetition {
  const Expr *count; // given, or else that of the first list named in it
  bool is_nested;
} Repetition;

// The result of an `optional` line that is left out, as another name for its first operand.
typedef struct Alias {
  Str name;
  uint8_t variable;
} Alias;

// Forms are read again for each name of their rule, and for each choice of their optional lines.
typedef struct Reading {
  uint32_t name_index, name_count;
  uint32_t present; // the optional lines that are matched, a bit each
  PartSet part;
  uint32_t optional_count; // so far
  Alias aliases[RULE_MAX_OPTIONAL_LINES];
} Reading;

// An operand of a pattern that is an expression. It may use names of later lines, so it is matched
// as a constant without a name, and parsed after the last line, as a guard.
typedef struct LateOperand {
  Lexer start;
  Str text;
  Expr *constant;
} LateOperand;

typedef struct Parser {
  Lexer lexer;
  RuleSet *set;
  bool is_built_in;
  Arena *arena;
  const Source *source;
  const Target *target; // the file's, or NULL
  Diags *diags;
  jmp_buf on_error;
  Form *form;
  Reading reading;
  Variable variables[RULE_MAX_VARIABLES]; // the form's, until it is complete
  const Expansion *expansion;             // or NULL
  Repetition *repetition;                 // or NULL
  uint64_t out_of_scope;                  // variables of earlier arms
  VEC(LateOperand) late_operands;
  uint32_t depth;
} Parser;

// ---- parser.c: tokens, errors and variables ----

_Noreturn void parser_fail(Parser *parser, const char *at, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void parser_fail_expecting(Parser *parser, const char *what);

static inline const char *parser_position(const Parser *parser) {
  return parser->lexer.token.text.data;
}
static inline Str parser_text_since(const Parser *parser, const char *start) {
  return str_between(start, parser->lexer.previous_end);
}
static inline bool parser_at_kind(const Parser *parser, TokenKind kind) {
  return parser->lexer.token.kind == kind;
}
static inline bool parser_at(const Parser *parser, const char *text) {
  return str_is(parser->lexer.token.text, text);
}
static inline Str parser_take(Parser *parser) {
  Str text = parser->lexer.token.text;
  lexer_advance(&parser->lexer);
  return text;
}
static inline bool parser_accept(Parser *parser, const char *text) {
  return parser_at(parser, text) && (lexer_advance(&parser->lexer), true);
}
static inline bool parser_at_line_end(const Parser *parser) {
  return parser_at_kind(parser, TOKEN_NEWLINE) || parser_at_kind(parser, TOKEN_END);
}
void parser_expect(Parser *parser, const char *text);
Str parser_expect_kind(Parser *parser, TokenKind kind, const char *what);
void parser_expect_line_end(Parser *parser);
// Fails unless the line ends here, naming what else could have come.
void parser_check_line_end(Parser *parser, const char *otherwise);
// Takes a name that is several tokens, such as @llvm.sin or 16-bit-insts.
Str parser_take_until(Parser *parser, const char *end, const char *what);
// At a name that a constant, type, opcode or predicate variable may have.
bool parser_at_capital_name(const Parser *parser);

// Both give the variable's number; the first gives NO_VARIABLE for an unknown name.
uint8_t parser_find_variable(const Parser *parser, Str name);
uint8_t parser_add_variable(Parser *parser, Str name, Kind kind, bool is_list);
const char *kind_description(Kind kind);

// advice.c: how to write what the next token begins, or NULL.
const char *parser_advice(const Parser *parser);

// ---- parse_expression.c, parse_primary.c, parse_literal.c ----

Expr *expr_new(Parser *parser, ExprOp op, Kind kind, Str text, const Expr *const *arguments,
               uint32_t count);
// Its text runs from `start` to the last token taken.
const Expr *integer_literal(Parser *parser, Kind kind, const char *start, Int value);
const Expr *expr_of_variable(Parser *parser, ExprOp op, uint8_t variable, Str text);
// Fails unless the expression is of that kind. A register stands for its type where one is needed.
const Expr *expr_as(Parser *parser, const Expr *expr, Kind kind);

// Gives the form the guard `a == b`, written as `text`.
void parser_require_equal(Parser *parser, const Expr *a, const Expr *b, Str text);

const Expr *parse_expression(Parser *parser);
const Expr *parse_primary(Parser *parser);
// These give NULL if no such thing is next.
const Expr *parse_number_literal(Parser *parser); // an integer or a float, with its sign
const Expr *parse_type_literal(Parser *parser);
// A constant as MIR prints it, such as `i1 true` or `float 1.0`. The type may be followed by any
// expression instead, and then *value is NULL.
const Expr *parse_typed_constant(Parser *parser, const Expr **value);
const Expr *parse_opcode_literal(Parser *parser);
// The literal for a name that has just been taken.
const Expr *bank_named(Parser *parser, Str name);
// What stands inside intrinsic(...).
const Expr *parse_intrinsic_name(Parser *parser);
// The name inside intpred(...) or floatpred(...).
const Expr *parse_predicate_name(Parser *parser, bool is_float);
Flags parse_flag_names(Parser *parser);

// Parses what follows `each`; parser_end_repetition gives the count.
Repetition *parser_begin_repetition(Parser *parser, Repetition *repetition);
const Expr *parser_end_repetition(Parser *parser, Repetition *outer, const char *start);

// ---- parse_operand.c, parse_pattern.c, parse_result.c ----

// The variable of a name above the arrow, which its first mention declares.
uint8_t parser_mention(Parser *parser, Str name, Kind kind, bool is_list);
// Takes what stands between a register and its type: ":_(", ":BANK(" or, as MIR has it on a use,
// "(". `parse_name` takes a bank that is a capital name. *bank is NULL if there is none.
bool parser_open_annotation(Parser *parser, const Expr *(*parse_name)(Parser *), const Expr **bank);
// Takes ":: (load (" or ":: (store (", if the opcode is such and "::" is next.
bool parser_open_access(Parser *parser, const Expr *opcode);
void parser_close_access(Parser *parser);
void parse_pattern_operand(Parser *parser, PatternLine *line, SlotKind slot, bool is_def);
void parse_pattern_access(Parser *parser, PatternLine *line);
void parse_late_operands(Parser *parser);

// Fails if rules cannot use that opcode.
const OpcodeInfo *parser_choice_info(Parser *parser, const Expr *opcode, uint32_t index);
// Whether it is a load or a store; fails if only some of its choices are.
bool parser_is_access(Parser *parser, const Expr *opcode);
// At the only kind of line that has no result.
static inline bool parser_at_store(const Parser *parser) { return parser_at(parser, "G_STORE"); }
// An opcode or an opcode variable.
const Expr *parse_opcode(Parser *parser);
void parser_check_operand_count(Parser *parser, const Expr *opcode, uint32_t def_count,
                                uint32_t operand_count);

void parse_loop(Parser *parser);
void parse_pattern_line(Parser *parser);
void parser_finish_pattern(Parser *parser);
// What follows `if`, as one clause for each conjunct.
void parse_condition(Parser *parser, Clauses *clauses);
// What follows `let`.
Clause parse_binding(Parser *parser, bool is_list);
void parse_arm(Parser *parser);
