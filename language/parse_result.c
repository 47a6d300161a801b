// Parses `=>` and the replacement below it.
#include "language/parser.h"

static const char *const STYLE_WORDS[] = {
    [STYLE_SHARED] = "shared",
    [STYLE_PATTERN] = "pattern",
    [STYLE_PRIVATE] = "private",
    [STYLE_IN_PLACE] = "in_place",
};

typedef struct ArmParser {
  Parser *parser;
  Arm arm;
  bool replaces_store;
  uint64_t redefined; // the matched registers that have been given a new def, by variable
} ArmParser;

static const Expr *parse_type(Parser *parser) {
  if (parser_advice(parser))
    parser_fail_expecting(parser, "a type");
  return expr_as(parser, parse_expression(parser), KIND_TYPE);
}

// annotation = [":_" | ":" (NAME | bank)] [ "(" expression ")" ]
static void parse_annotation(Parser *parser, ResultOperand *operand) {
  if (!parser_open_annotation(parser, parse_primary, &operand->bank))
    return;
  operand->type = parse_type(parser);
  parser_expect(parser, ")");
}

static bool is_root_result(const Parser *parser, const Expr *expr) {
  return (expr->op == EXPR_VARIABLE || expr->op == EXPR_ELEMENT) &&
         parser->variables[expr->variable].line == parser->form->lines.count - 1;
}

static void check_redefinition(ArmParser *reader, const Expr *def) {
  Parser *parser = reader->parser;
  const Variable *variable = &parser->variables[def->variable];
  if (variable->line == NO_VARIABLE ||
      (def->op == EXPR_VARIABLE && reader->redefined >> def->variable & 1))
    parser_fail(parser, def->text.data, "'%.*s' is already defined", STR_ARG(def->text));
  const PatternLine *line = &parser->form->lines.items[variable->line];
  bool is_editable = reader->arm.style == STYLE_IN_PLACE && line->one_use && !line->via_copies &&
                     !line->each && line->def_count == 1 && !variable->is_list &&
                     line->memory == NO_VARIABLE;
  if (!is_root_result(parser, def) && !is_editable)
    parser_fail(parser, def->text.data,
                "others may read '%.*s': only the root, or under in_place a one_use line, can be "
                "defined anew",
                STR_ARG(def->text));
  reader->redefined |= UINT64_C(1) << def->variable;
}

// A name that a line defines is declared after its operands, which therefore cannot use it.
static ResultOperand parse_def(ArmParser *reader) {
  Parser *parser = reader->parser;
  Str name = parser->lexer.token.text;
  if (!parser_at_kind(parser, TOKEN_VALUE))
    parser_fail_expecting(parser, "a register");
  ResultOperand def = {0};
  uint8_t variable = parser_find_variable(parser, name);
  if (variable != NO_VARIABLE && parser->variables[variable].is_list && *str_end(name) == '.') {
    parser_take(parser);
    parser_expect(parser, "...");
    def.expr = expr_of_variable(parser, EXPR_VARIABLE, variable, name);
    def.count = expr_of_variable(parser, EXPR_COUNT, variable, name);
  } else if (variable != NO_VARIABLE) {
    def.expr = parse_primary(parser);
  } else {
    Expr *fresh = expr_new(parser, EXPR_VARIABLE, KIND_VALUE, parser_take(parser), NULL, 0);
    fresh->variable = NO_VARIABLE;
    def.expr = fresh;
    if (!parser->repetition && parser_accept(parser, "...")) {
      parser_expect(parser, "[");
      def.count = expr_as(parser, parse_expression(parser), KIND_NUMBER);
      parser_expect(parser, "]");
    }
  }
  parse_annotation(parser, &def);
  return def;
}

static void declare_def(ArmParser *reader, const ResultOperand *def, bool is_repeated) {
  Parser *parser = reader->parser;
  if (def->expr->variable != NO_VARIABLE) {
    check_redefinition(reader, def->expr);
    return;
  }
  uint8_t variable =
      parser_add_variable(parser, def->expr->text, KIND_VALUE, is_repeated || def->count);
  parser->variables[variable].is_new = true;
  ((Expr *)def->expr)->variable = variable;
  ((Expr *)def->expr)->names_list = parser->variables[variable].is_list;
}

static bool at_spread(const Parser *parser) {
  return *str_end(parser->lexer.token.text) == '.' &&
         (parser_at_kind(parser, TOKEN_VALUE) || parser_at_capital_name(parser));
}

// operand = ("each" repetition expression | list "..." | typed_constant | [type] expression)
//           annotation
static ResultOperand parse_use(ArmParser *reader) {
  Parser *parser = reader->parser;
  const char *start = parser_position(parser);
  ResultOperand use = {0};
  if (flag_find(start, parser->lexer.token.text.size))
    parser_fail_expecting(parser, "an operand");
  bool is_spread = at_spread(parser);
  if (is_spread || parser_accept(parser, "each")) {
    Repetition repetition, *outer = parser_begin_repetition(parser, &repetition);
    use.expr = parse_expression(parser);
    if (is_spread)
      parser_expect(parser, "...");
    use.count = parser_end_repetition(parser, outer, start);
  } else {
    use.type = parse_typed_constant(parser, &use.expr);
    if (!use.expr)
      use.expr = parse_expression(parser);
  }
  if (!use.type)
    parse_annotation(parser, &use);
  if (is_root_result(parser, use.expr) && !(reader->redefined >> use.expr->variable & 1))
    parser_fail(parser, start, "'%.*s' is what the rule replaces, so it cannot be an operand",
                STR_ARG(use.expr->text));
  return use;
}

static void check_use_kinds(Parser *parser, const Action *action, const OpcodeInfo *info) {
  for (uint32_t i = action->def_count; i < action->operands.count; i++) {
    const Expr *use = action->operands.items[i].expr;
    const Slot *slot = rule_opcode_slot(info, i, action->operands.count);
    if (slot && !kind_fills_slot(use->kind, slot->kind))
      parser_fail(parser, use->text.data, "'%.*s' is %s, which cannot be the %s of %s",
                  STR_ARG(use->text), kind_description(use->kind), slot->name, info->name);
  }
}

// flags = { flag } | "{" expression "}"
static const Expr *parse_flags(Parser *parser) {
  const char *start = parser_position(parser);
  if (parser_accept(parser, "{")) {
    const Expr *flags = expr_as(parser, parse_expression(parser), KIND_BITS);
    parser_expect(parser, "}");
    return flags;
  }
  Flags named = parse_flag_names(parser);
  return named ? integer_literal(parser, KIND_BITS, start, int_small(FLAG_BIT_COUNT, named)) : NULL;
}

static void check_has_opcode(Parser *parser, Str def) {
  Str next = parser->lexer.token.text;
  if (parser_at_kind(parser, TOKEN_VALUE))
    parser_fail(parser, next.data,
                "expected an opcode; write 'replace %.*s, %.*s' for no instruction", STR_ARG(def),
                STR_ARG(next));
  if (parser_at_kind(parser, TOKEN_NUMBER) || parser_at(parser, "-"))
    parser_fail_expecting(parser, "an opcode, such as G_CONSTANT");
}

static bool matches_store(const Parser *parser) { return !form_root(parser->form)->def_count; }

// access = [ "::" "(" ("load" | "store") "(" expression ")" ")" ]
static void parse_access(ArmParser *reader, Action *action) {
  Parser *parser = reader->parser;
  const char *at = action->opcode->text.data;
  if (!parser_is_access(parser, action->opcode))
    return;
  bool is_store = !action->def_count;
  if (parser->form->access_line == NO_VARIABLE || is_store != matches_store(parser))
    parser_fail(parser, at, "a rule may build a %s only in the place of one that it matches",
                is_store ? "store" : "load");
  if (!is_store && (reader->arm.style == STYLE_IN_PLACE || action->is_on_demand))
    parser_fail(parser, at, "a load cannot be built in_place or on_demand");
  reader->replaces_store |= is_store;
  if (!parser_open_access(parser, action->opcode))
    return;
  action->memory = parse_type(parser);
  parser_close_access(parser);
}

// results = def { "," def } "=" flags ["private"] ["on_demand"] ["resize"]
static void parse_results(ArmParser *reader, Action *action) {
  Parser *parser = reader->parser;
  do {
    if (action->def_count++ == RULE_MAX_VARIABLES)
      parser_fail(parser, parser_position(parser), "too many results");
    vec_push(parser->arena, &action->operands, parse_def(reader));
  } while (parser_accept(parser, ","));
  parser_expect(parser, "=");
  action->flags = parse_flags(parser);
  action->is_private = parser_accept(parser, "private");
  action->is_on_demand = parser_accept(parser, "on_demand");
  action->resize = parser_accept(parser, "resize");
  check_has_opcode(parser, action->operands.items[0].expr->text);
}

// build = [results] opcode [ operand { "," operand } ] access
static void parse_build(ArmParser *reader, Action *action) {
  Parser *parser = reader->parser;
  if (!parser_at_store(parser))
    parse_results(reader, action);
  action->opcode = parse_opcode(parser);
  for (bool more = !parser_at_line_end(parser); more; more = parser_accept(parser, ",")) {
    bool is_mask = parser_accept(parser, "shufflemask");
    if (is_mask)
      parser_expect(parser, "(");
    vec_push(parser->arena, &action->operands, parse_use(reader));
    if (is_mask)
      parser_expect(parser, ")");
  }
  if (parser_at(parser, "::") || parser_at_line_end(parser))
    parse_access(reader, action);
  parser_check_line_end(parser, "','");
  parser_check_operand_count(parser, action->opcode, action->def_count, action->operands.count);
  for (uint32_t i = 0; i < choice_count(parser->form, action->opcode); i++)
    check_use_kinds(parser, action, parser_choice_info(parser, action->opcode, i));
  for (uint32_t i = 0; i < action->def_count; i++)
    declare_def(reader, &action->operands.items[i], parser->repetition != NULL);
}

// replace = "replace" %name "," expression
static void parse_replace(ArmParser *reader, Action *action) {
  Parser *parser = reader->parser;
  const Expr *old = parse_primary(parser);
  if (!is_root_result(parser, old))
    parser_fail(parser, old->text.data, "only a result of the root can be replaced");
  parser_expect(parser, ",");
  ResultOperand replacement = parse_use(reader);
  if (replacement.count)
    parser_fail(parser, replacement.expr->text.data, "write 'each replace' to replace a list");
  if (replacement.expr->kind != KIND_VALUE)
    parser_fail(parser, replacement.expr->text.data,
                "'replace' takes a register; for a constant write '%.*s = G_CONSTANT %.*s'",
                STR_ARG(old->text), STR_ARG(replacement.expr->text));
  check_redefinition(reader, old);
  action->kind = ACTION_REPLACE;
  vec_push(parser->arena, &action->operands, (ResultOperand){.expr = old});
  vec_push(parser->arena, &action->operands, replacement);
}

static void parse_let(Parser *parser, Action *action) {
  Clause binding = parse_binding(parser, parser->repetition != NULL);
  Variable *variable = &parser->variables[binding.variable];
  variable->is_new = true;
  const Expr *name = expr_of_variable(parser, EXPR_VARIABLE, binding.variable, variable->name);
  action->kind = ACTION_LET;
  vec_push(parser->arena, &action->operands, (ResultOperand){.expr = name});
  vec_push(parser->arena, &action->operands, (ResultOperand){.expr = binding.expr});
}

static void parse_erase(ArmParser *reader, Action *action) {
  Parser *parser = reader->parser;
  if (!matches_store(parser))
    parser_fail(parser, parser_position(parser),
                "only a store can be erased; the combiner erases what is dead");
  parser_take(parser);
  action->kind = ACTION_ERASE;
  reader->replaces_store = true;
}

// action = ["each" repetition] (build | replace | "let" binding) | "erase"
static Action parse_action(ArmParser *reader) {
  Parser *parser = reader->parser;
  const char *start = parser_position(parser);
  Action action = {.kind = ACTION_BUILD};
  Repetition repetition;
  bool is_repeated = parser_accept(parser, "each");
  if (is_repeated)
    parser_begin_repetition(parser, &repetition);
  if (parser_accept(parser, "replace"))
    parse_replace(reader, &action);
  else if (parser_accept(parser, "let"))
    parse_let(parser, &action);
  else if (parser_at(parser, "erase"))
    parse_erase(reader, &action);
  else
    parse_build(reader, &action);
  if (is_repeated)
    action.count = parser_end_repetition(parser, NULL, start);
  action.text = parser_text_since(parser, start);
  return action;
}

static bool at_action(const Parser *parser) {
  return parser_at_kind(parser, TOKEN_VALUE) || parser_at(parser, "replace") ||
         parser_at(parser, "each") || parser_at(parser, "let") || parser_at(parser, "erase") ||
         parser_at_store(parser);
}

static bool redefines_root(const ArmParser *reader) {
  const PatternLine *root = form_root(reader->parser->form);
  for (uint32_t i = 0; i < root->def_count; i++)
    if (reader->redefined >> root->operands.items[i].value & 1)
      return true;
  return reader->replaces_store;
}

// arm = "=>" [style] ["if" expression] { action }
void parse_arm(Parser *parser) {
  const char *start = parser_position(parser);
  ArmParser reader = {.parser = parser};
  uint32_t first_own_variable = parser->form->variables.count;
  parser_expect(parser, "=>");
  for (Style style = 0; style < COUNT_OF(STYLE_WORDS) && !reader.arm.style; style++)
    if (parser_accept(parser, STYLE_WORDS[style]))
      reader.arm.style = style;
  if (parser_accept(parser, "if"))
    parse_condition(parser, &reader.arm.condition);
  parser_check_line_end(parser, "pattern, private, in_place, 'if'");
  for (parser_expect_line_end(parser); at_action(parser); parser_expect_line_end(parser))
    vec_push(parser->arena, &reader.arm.actions, parse_action(&reader));
  if (parser_advice(parser) && !parser_at(parser, "=>"))
    parser_fail_expecting(parser, "a line to build");
  if (!redefines_root(&reader) && matches_store(parser))
    parser_fail(parser, start, "expected a G_STORE or 'erase' below this arrow");
  if (!redefines_root(&reader))
    parser_fail(parser, start, "nothing below this arrow defines or replaces '%.*s'",
                STR_ARG(parser->variables[form_root(parser->form)->operands.items[0].value].name));
  reader.arm.text = str_between(start, str_end(vec_last(&reader.arm.actions).text));
  vec_push(parser->arena, &parser->form->arms, reader.arm);
  // The next arm may use the same names for its own registers.
  for (uint32_t i = first_own_variable; i < parser->form->variables.count; i++)
    parser->out_of_scope |= UINT64_C(1) << i;
}
