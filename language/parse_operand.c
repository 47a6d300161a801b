// Parses the operands of the lines to match.
#include "language/builtin.h"
#include "language/parser.h"

typedef struct SearchWord {
  const char *word;
  uint16_t reach, shape;
} SearchWord;

enum { SEARCH_REACH = SEARCH_DIRECT | SEARCH_COPIES | SEARCH_CASTS | SEARCH_ANYEXT };

static const SearchWord SEARCH_WORDS[] = {
    {"direct", .reach = SEARCH_DIRECT},     {"via_copies", .reach = SEARCH_COPIES},
    {"via_anyext", .reach = SEARCH_ANYEXT}, {"scalar", .shape = SEARCH_SCALAR},
    {"splat", .shape = SEARCH_SPLAT},       {"loose", .shape = SEARCH_UNDEF},
    {"narrow", .shape = SEARCH_NARROW},     {"raw", .shape = SEARCH_RAW},
};

uint8_t parser_mention(Parser *parser, Str name, Kind kind, bool is_list) {
  uint8_t number = parser_find_variable(parser, name);
  if (number == NO_VARIABLE)
    return parser_add_variable(parser, name, kind, is_list);
  const Variable *variable = &parser->variables[number];
  if (variable->kind != kind || variable->is_list != is_list)
    parser_fail(parser, name.data, "'%.*s' is %s%s above, but here it is %s%s", STR_ARG(name),
                kind_description(variable->kind), variable->is_list ? " list" : "",
                kind_description(kind), is_list ? " list" : "");
  return number;
}

static const Expr *parse_bound_name(Parser *parser, Kind kind, bool is_list) {
  Str name = parser_take(parser);
  return expr_of_variable(parser, EXPR_VARIABLE, parser_mention(parser, name, kind, is_list), name);
}

bool parser_open_annotation(Parser *parser, const Expr *(*parse_name)(Parser *),
                            const Expr **bank) {
  *bank = NULL;
  if (!parser_accept(parser, ":_") && parser_accept(parser, ":")) {
    const char *start = parser_position(parser);
    *bank = parser_at_capital_name(parser) ? parse_name(parser)
                                           : bank_named(parser, parser_take(parser));
    if (!*bank)
      parser_fail(parser, start,
                  parser->target ? "expected '_' or a register bank; a rule has no classes"
                                 : "expected '_'; a bank needs a line 'target NAME' at the top");
    expr_as(parser, *bank, KIND_BANK);
  }
  return parser_accept(parser, "(");
}

static const Expr *parse_bank_name(Parser *parser) {
  return parse_bound_name(parser, KIND_BANK, false);
}

static const Expr *parse_type_or_name(Parser *parser) {
  const Expr *type = parser_at_capital_name(parser) ? parse_bound_name(parser, KIND_TYPE, false)
                                                    : parse_type_literal(parser);
  if (!type)
    parser_fail_expecting(parser, "a capital name or a type such as s32");
  return type;
}

// Few rules ask for a bank, so the matcher knows nothing of them: it becomes a `let` or a guard.
static void require_bank(Parser *parser, uint8_t reg, const Expr *bank, bool is_first) {
  if (parser->variables[reg].is_list)
    parser_fail(parser, bank->text.data, "a list has no bank; use bank(...) in a guard");
  const Expr *value = expr_of_variable(parser, EXPR_VARIABLE, reg, parser->variables[reg].name);
  Expr *actual = expr_new(parser, EXPR_CALL, KIND_BANK, STR("the bank"), &value, 1);
  actual->builtin = BANK_OF;
  if (is_first)
    vec_push(parser->arena, &parser->form->clauses, (Clause){bank->variable, actual});
  else
    parser_require_equal(parser, actual, bank, bank->text);
}

// annotation = [":_" | ":" (NAME | bank)] [ "(" (NAME | type) ")" ]
static void parse_annotation(Parser *parser, PatternOperand *operand) {
  uint32_t known = parser->form->variables.count;
  const Expr *bank;
  bool has_type = parser_open_annotation(parser, parse_bank_name, &bank);
  if (bank)
    require_bank(parser, operand->value, bank, parser->form->variables.count > known);
  if (!has_type)
    return;
  operand->type = parse_type_or_name(parser);
  parser_expect(parser, ")");
}

// ---- Constants ----

static bool ends_constant(Token token) {
  return token.kind == TOKEN_NEWLINE || token.kind == TOKEN_END ||
         str_is_among(token.text, ", :_ :: )");
}

// Whether there is more to the constant than a name or a number.
static bool at_expression(const Parser *parser) {
  Lexer ahead = parser->lexer;
  const char *start = parser_position(parser);
  if (*start == '-' && char_is_digit(start[1]))
    lexer_advance(&ahead);
  if (ahead.token.kind != TOKEN_NUMBER && ahead.token.kind != TOKEN_FLOAT &&
      !parser_at_capital_name(parser))
    return (char_is_lower(*start) || str_is_among(ahead.token.text, "( - ~")) &&
           !parser_advice(parser);
  lexer_advance(&ahead);
  return ahead.token.kind == TOKEN_SYMBOL
             ? !ends_constant(ahead.token) && !str_is_among(ahead.token.text, "( : ... = =>")
             : str_is(ahead.token.text, "mod");
}

static const Expr *skip_expression(Parser *parser, Kind kind, bool is_list) {
  LateOperand late = {.start = parser->lexer};
  if (is_list)
    parser_fail(parser, parser_position(parser), "in an 'each' line, write a name or a number");
  do
    parser_take(parser);
  while (!parser_at_kind(parser, TOKEN_END) &&
         (parser->lexer.open_brackets > late.start.open_brackets ||
          !ends_constant(parser->lexer.token)));
  late.text = parser_text_since(parser, late.start.token.text.data);
  late.constant = (Expr *)expr_of_variable(
      parser, EXPR_VARIABLE, parser_add_variable(parser, (Str){0}, kind, false), late.text);
  vec_push(parser->arena, &parser->late_operands, late);
  return late.constant;
}

void parse_late_operands(Parser *parser) {
  Lexer resume = parser->lexer;
  vec_each (late, &parser->late_operands) {
    parser->lexer = late->start;
    const Expr *wanted = parse_expression(parser);
    if (parser->lexer.previous_end != str_end(late->text))
      parser_fail_expecting(parser, "an operator, ',' or the end of the line");
    if (late->constant->kind == KIND_NUMBER)
      expr_as(parser, wanted, KIND_NUMBER);
    if (wanted->kind == KIND_FLOAT && late->constant->kind == KIND_BITS)
      parser_fail(parser, late->text.data, "write 'float' before a float constant");
    parser_require_equal(parser, late->constant, wanted, late->text);
  }
  parser->late_operands.count = 0;
  parser->lexer = resume;
}

static const Expr *as_content(Parser *parser, const Expr *number, Kind kind) {
  return expr_as(parser, number, kind == KIND_FLOAT ? KIND_FLOAT : KIND_NUMBER);
}

// content = NAME | number | expression
static const Expr *parse_content(Parser *parser, Kind kind, bool is_list) {
  if (at_expression(parser))
    return skip_expression(parser, kind, is_list);
  if (parser_at_capital_name(parser))
    return parse_bound_name(parser, kind, is_list);
  const Expr *number = parse_number_literal(parser);
  if (!number)
    parser_fail_expecting(parser, "a capital name or a number");
  return as_content(parser, number, kind);
}

static uint16_t parse_search_words(Parser *parser) {
  uint16_t search = 0;
  for (size_t i = 0; i < COUNT_OF(SEARCH_WORDS) && char_is_lower(*parser_position(parser)); i++)
    if (!(SEARCH_WORDS[i].reach && search) && parser_accept(parser, SEARCH_WORDS[i].word))
      search |= SEARCH_WORDS[i].reach | SEARCH_WORDS[i].shape;
  if (!(search & SEARCH_REACH))
    search |= SEARCH_CASTS;
  if (!(search & (SEARCH_SCALAR | SEARCH_SPLAT)))
    search |= SEARCH_SCALAR | SEARCH_SPLAT;
  return search;
}

// constant = [reach] [shape] ["loose"] ["narrow"] ["raw"] ["float"] content
//          | [reach] NAME "..."
static void parse_constant(Parser *parser, const PatternLine *line, PatternOperand *operand) {
  operand->search = parse_search_words(parser);
  Lexer ahead = parser->lexer;
  lexer_advance(&ahead);
  bool is_float = parser_at_kind(parser, TOKEN_FLOAT) ||
                  (parser_at(parser, "-") && ahead.token.kind == TOKEN_FLOAT) ||
                  parser_accept(parser, "float");
  bool has_lanes = parser_at_capital_name(parser) && str_is(ahead.token.text, "...") && !line->each;
  operand->content =
      parse_content(parser, is_float ? KIND_FLOAT : KIND_BITS, has_lanes || line->each);
  if (has_lanes && parser_accept(parser, "..."))
    operand->search |= SEARCH_LANES;
}

// ---- Operands ----

// register = %name ["..."] annotation ["is" constant] | constant annotation
static void parse_register(Parser *parser, const PatternLine *line, PatternOperand *operand,
                           bool is_def) {
  if (!is_def && !parser_at_kind(parser, TOKEN_VALUE)) {
    if (parser_at_line_end(parser))
      parser_fail_expecting(parser, "an operand");
    operand->value = parser_add_variable(parser, (Str){0}, KIND_VALUE, line->each);
    parse_constant(parser, line, operand);
    parse_annotation(parser, operand);
    return;
  }
  Str name = parser_expect_kind(parser, TOKEN_VALUE, "a register");
  operand->is_spread = !line->each && parser_accept(parser, "...");
  operand->value = parser_mention(parser, name, KIND_VALUE, operand->is_spread || line->each);
  parse_annotation(parser, operand);
  if (!is_def && !operand->is_spread && parser_accept(parser, "is"))
    parse_constant(parser, line, operand);
}

static void parse_predicate(Parser *parser, PatternOperand *operand) {
  bool is_float = operand->slot == SLOT_FLOAT_PREDICATE;
  if (!parser_accept(parser, is_float ? "floatpred" : "intpred"))
    parser_fail_expecting(parser, is_float ? "a predicate such as floatpred(oeq)"
                                           : "a predicate such as intpred(eq)");
  parser_expect(parser, "(");
  operand->content = parser_at_capital_name(parser)
                         ? parse_bound_name(parser, KIND_PREDICATE, false)
                         : parse_predicate_name(parser, is_float);
  parser_expect(parser, ")");
}

// intrinsic = "intrinsic" "(" (NAME | @name) ")"
static void parse_intrinsic(Parser *parser, PatternOperand *operand) {
  parser_expect(parser, "intrinsic");
  parser_expect(parser, "(");
  operand->content = parser_at_capital_name(parser)
                         ? parse_bound_name(parser, KIND_INTRINSIC, false)
                         : parse_intrinsic_name(parser);
  parser_expect(parser, ")");
}

// mask = "shufflemask" "(" NAME "..." ")"
static void parse_mask(Parser *parser, PatternOperand *operand) {
  parser_expect(parser, "shufflemask");
  parser_expect(parser, "(");
  if (!parser_at_capital_name(parser))
    parser_fail_expecting(parser, "a list such as M..., whose lanes a guard can test as M[0] == 3");
  operand->content = parse_bound_name(parser, KIND_NUMBER, true);
  parser_expect(parser, "...");
  parser_expect(parser, ")");
}

// immediate = typed_constant | [type] content. The type is that of the line's result.
static void parse_immediate(Parser *parser, PatternLine *line, PatternOperand *operand, Kind kind) {
  operand->type = parse_typed_constant(parser, &operand->content);
  if (operand->type && !line->operands.items[0].type)
    SWAP(operand->type, line->operands.items[0].type);
  operand->content = operand->content ? as_content(parser, operand->content, kind)
                                      : parse_content(parser, kind, line->each);
}

void parse_pattern_operand(Parser *parser, PatternLine *line, SlotKind slot, bool is_def) {
  const char *start = parser_position(parser);
  if (line->operands.count == RULE_MAX_VARIABLES)
    parser_fail(parser, start, "a line may have at most %d operands", RULE_MAX_VARIABLES);
  if (slot == SLOT_REGISTER_OR_IMMEDIATE)
    slot = parser_at_kind(parser, TOKEN_VALUE) ? SLOT_REGISTER : SLOT_IMMEDIATE;
  PatternOperand operand = {.slot = slot, .value = NO_VARIABLE};
  switch (slot) {
  case SLOT_IMMEDIATE: operand.content = parse_content(parser, KIND_NUMBER, line->each); break;
  case SLOT_INTEGER: parse_immediate(parser, line, &operand, KIND_BITS); break;
  case SLOT_FLOAT: parse_immediate(parser, line, &operand, KIND_FLOAT); break;
  case SLOT_INTEGER_PREDICATE:
  case SLOT_FLOAT_PREDICATE: parse_predicate(parser, &operand); break;
  case SLOT_INTRINSIC: parse_intrinsic(parser, &operand); break;
  case SLOT_SHUFFLE_MASK: parse_mask(parser, &operand); break;
  default: parse_register(parser, line, &operand, is_def);
  }
  operand.text = parser_text_since(parser, start);
  vec_reserve(parser->arena, &line->operands, 3);
  vec_push(parser->arena, &line->operands, operand);
}

// ---- Memory operands ----

bool parser_open_access(Parser *parser, const Expr *opcode) {
  if (!parser_is_access(parser, opcode) || !parser_accept(parser, "::"))
    return false;
  parser_expect(parser, "(");
  parser_expect(parser, opcode_may_be(parser->form, opcode, G_STORE) ? "store" : "load");
  parser_expect(parser, "(");
  return true;
}

void parser_close_access(Parser *parser) {
  parser_expect(parser, ")");
  if (!parser_accept(parser, ")"))
    parser_fail_expecting(parser, "')', as a rule gives only the type in memory");
}

// access = [ "::" "(" ("load" | "store") "(" (NAME | type) ")" ")" ]
void parse_pattern_access(Parser *parser, PatternLine *line) {
  Form *form = parser->form;
  if (!parser_is_access(parser, line->opcode))
    return;
  if (form->access_line != NO_VARIABLE || line->each)
    parser_fail(parser, line->opcode->text.data, "a form may match only one load or store");
  form->access_line = form->lines.count;
  const Expr *type = parser_open_access(parser, line->opcode) ? parse_type_or_name(parser) : NULL;
  if (type)
    parser_close_access(parser);
  line->memory = type && type->op == EXPR_VARIABLE
                     ? type->variable
                     : parser_add_variable(parser, (Str){0}, KIND_TYPE, false);
  if (type && type->op == EXPR_LITERAL)
    parser_require_equal(parser, expr_of_variable(parser, EXPR_VARIABLE, line->memory, type->text),
                         type, type->text);
}
