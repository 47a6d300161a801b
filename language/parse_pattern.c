// Parses the part of a rule above `=>`: `for` lines and the instructions to match.
#include "language/parser.h"

// opcode = OPCODE | NAME
const Expr *parse_opcode(Parser *parser) {
  const Expr *opcode = parse_opcode_literal(parser);
  if (!opcode && !parser_at_capital_name(parser))
    parser_fail_expecting(parser, "an opcode");
  return opcode ? opcode : expr_as(parser, parse_primary(parser), KIND_OPCODE);
}

static _Noreturn void fail_operand_count(Parser *parser, const Expr *at, const OpcodeInfo *info,
                                         uint32_t def_count, uint32_t operand_count) {
  bool are_defs_right = def_count == info->def_count || info->variadic == VARIADIC_DEFS;
  uint32_t wanted = are_defs_right ? info->slot_count - info->def_count : info->def_count;
  parser_fail(parser, at->text.data, "%s has %s%u %s%s, not %u%s", info->name,
              are_defs_right && info->variadic == VARIADIC_USES ? "at least " : "", wanted,
              are_defs_right ? "operand" : "result", wanted == 1 ? "" : "s",
              are_defs_right ? operand_count - def_count : def_count,
              info->type_count
                  ? str_format(parser->arena, "; see 'mirlab explain %s'", info->name).data
                  : "");
}

const OpcodeInfo *parser_choice_info(Parser *parser, const Expr *opcode, uint32_t index) {
  uint32_t choice = opcode_choice(parser->form, opcode, index);
  const OpcodeInfo *info = rule_opcode_info(parser->target, choice);
  if (!info)
    parser_fail(parser, opcode->text.data,
                "a rule cannot use %s: rules cover plain loads and stores, and what has no memory "
                "access, side effect, block or symbol",
                target_opcode_info(parser->target, choice)->name);
  return info;
}

bool parser_is_access(Parser *parser, const Expr *opcode) {
  uint32_t count = choice_count(parser->form, opcode), accesses = 0;
  for (uint32_t i = 0; i < count; i++)
    accesses += opcode_is_access(opcode_choice(parser->form, opcode, i));
  if (accesses && accesses < count)
    parser_fail(parser, opcode->text.data, "the opcodes of this loop do not all access memory");
  return accesses;
}

void parser_check_operand_count(Parser *parser, const Expr *opcode, uint32_t def_count,
                                uint32_t operand_count) {
  for (uint32_t i = 0; i < choice_count(parser->form, opcode); i++) {
    const OpcodeInfo *info = parser_choice_info(parser, opcode, i);
    if (!opcode_takes_operands(info, def_count, operand_count))
      fail_operand_count(parser, opcode, info, def_count, operand_count);
  }
}

static void parse_cell(Parser *parser, Loop *loop) {
  const Expr *cell = parse_number_literal(parser);
  if (!cell)
    cell = parse_primary(parser);
  if (cell->op != EXPR_LITERAL)
    parser_fail(parser, cell->text.data, "a loop runs over opcodes, predicates, types or numbers");
  Variable *variable = &parser->variables[loop->first_variable + loop->cells.count % loop->width];
  if (loop->cells.count < loop->width)
    variable->kind = cell->kind;
  vec_push(parser->arena, &loop->cells, expr_as(parser, cell, variable->kind));
}

static void keep_row_of_name(Parser *parser, Loop *loop) {
  if (loop_row_count(loop) != parser->reading.name_count)
    parser_fail(parser, loop->cells.items[0]->text.data,
                "the rule has %u names, so its first loop needs as many rows",
                parser->reading.name_count);
  loop->cells.items += (size_t)parser->reading.name_index * loop->width;
  loop->cells.count = loop->width;
}

// loop = "for" NAME "in" { literal } | "for" NAME NAME... "in" { "(" literal { "," literal } ")" }
// A comma may follow any row, and continues the line.
void parse_loop(Parser *parser) {
  Form *form = parser->form;
  if (form->loops.count == RULE_MAX_LOOPS)
    parser_fail(parser, parser_position(parser), "a rule may have at most %d loops",
                RULE_MAX_LOOPS);
  Loop loop = {.first_variable = form->variables.count};
  do {
    if (!parser_at_capital_name(parser))
      parser_fail_expecting(parser, loop.width ? "'in'" : "a capital name");
    Variable *variable =
        &parser->variables[parser_add_variable(parser, parser_take(parser), KIND_OPCODE, false)];
    variable->loop = form->loops.count;
    variable->column = loop.width++;
  } while (!parser_accept(parser, "in"));
  do {
    if (loop_row_count(&loop) == RULE_MAX_ROWS)
      parser_fail(parser, parser_position(parser), "a loop may have at most %d rows",
                  RULE_MAX_ROWS);
    for (uint32_t column = 0; column < loop.width; column++) {
      if (loop.width > 1)
        parser_expect(parser, column ? "," : "(");
      parse_cell(parser, &loop);
    }
    if (loop.width > 1)
      parser_expect(parser, ")");
    parser_accept(parser, ",");
  } while (!parser_at_line_end(parser));
  if (parser->reading.name_count > 1 && !form->loops.count)
    keep_row_of_name(parser, &loop);
  vec_push(parser->arena, &form->loops, loop);
}

static void parse_def(Parser *parser, PatternLine *line) {
  uint32_t known = parser->form->variables.count;
  parse_pattern_operand(parser, line, SLOT_REGISTER, true);
  const PatternOperand *def = &vec_last(&line->operands);
  const Variable *variable = &parser->variables[def->value];
  if (def->value < known)
    parser_fail(parser, def->text.data,
                variable->line == NO_VARIABLE
                    ? "'%.*s' is used above; a def comes before its uses, and the root comes last"
                    : "'%.*s' is already defined; is the line '=>' missing before the result?",
                STR_ARG(variable->name));
  parser->variables[def->value].line = parser->form->lines.count;
  line->def_count++;
}

static void parse_modifiers(Parser *parser, PatternLine *line) {
  while (char_is_lower(*parser_position(parser))) {
    Flags flags = 0;
    if (parser_accept(parser, "one_use"))
      line->one_use = true;
    else if (!line->each && parser_accept(parser, "either"))
      line->either = true;
    else if (line->either && parser_accept(parser, "once"))
      line->once = true;
    else if (parser_accept(parser, "via_copies"))
      line->via_copies = true;
    else if (!(flags = parse_flag_names(parser)))
      parser_fail_expecting(parser, "one_use, either, via_copies, a flag or an opcode");
    line->flags |= flags;
  }
}

static SlotKind use_slot(const OpcodeInfo *info, uint32_t use) {
  return info->def_count + use < info->slot_count ? info->slots[info->def_count + use].kind
         : info->variadic == VARIADIC_FREE        ? SLOT_REGISTER_OR_IMMEDIATE
                                                  : SLOT_REGISTER;
}

static bool slot_takes(SlotKind slot, SlotKind given) {
  return slot == given || (slot == SLOT_REGISTER_OR_IMMEDIATE && given <= SLOT_IMMEDIATE);
}

// A list can follow another if an `each` line tells where it begins.
static bool is_tail(const Parser *parser, const PatternOperand *operand) {
  uint8_t line = operand->is_spread ? parser->variables[operand->value].line : NO_VARIABLE;
  return line < parser->form->lines.count && parser->form->lines.items[line].each &&
         parser->form->lines.items[line].opcode->op == EXPR_LITERAL;
}

static void check_line_with(Parser *parser, const PatternLine *line, const OpcodeInfo *info) {
  const char *at = line->opcode->text.data;
  Flags impossible = line->flags & ~(info->flags | FLAGS_NEUTRAL);
  if (impossible)
    parser_fail(parser, at, "%s cannot carry %s, so this line could never match", info->name,
                flag_name(impossible & -impossible));
  uint32_t register_uses = 0;
  for (uint32_t i = 0; i < line->operands.count; i++) {
    const PatternOperand *operand = &line->operands.items[i];
    bool is_def = i < line->def_count;
    bool ends_group = i + 1 == (is_def ? line->def_count : line->operands.count) ||
                      (!is_def && i + 2 == line->operands.count && is_tail(parser, &operand[1]));
    if (!is_def && !slot_takes(use_slot(info, i - line->def_count), operand->slot))
      parser_fail(parser, at, "the opcodes of this loop take different kinds of operand");
    if (operand->is_spread &&
        (!ends_group || info->variadic != (is_def ? VARIADIC_DEFS : VARIADIC_USES)))
      parser_fail(parser, operand->text.data, "%s has no list of operands here", info->name);
    if (!is_def && operand->value != NO_VARIABLE &&
        parser->variables[operand->value].line == parser->form->lines.count)
      parser_fail(parser, operand->text.data, "a line cannot use its own result");
    register_uses += !is_def && operand->slot == SLOT_REGISTER && !operand->is_spread;
    if (line->either && register_uses == 1 && operand->slot != SLOT_REGISTER)
      break;
  }
  if (line->either && (register_uses < 2 || !line->def_count))
    parser_fail(parser, at, "'either' needs two register operands to exchange");
}

static bool at_optional_line(const Parser *parser) {
  Lexer ahead = parser->lexer;
  lexer_advance(&ahead);
  lexer_advance(&ahead);
  return parser_at_kind(parser, TOKEN_VALUE) && str_is(ahead.token.text, "optional");
}

static void bind_to_zero(Parser *parser, Str name) {
  Expr *zero = expr_new(parser, EXPR_LITERAL, KIND_BITS, name, NULL, 0);
  zero->integer = int_small(1, 0);
  vec_push(parser->arena, &parser->form->clauses,
           (Clause){parser_add_variable(parser, name, KIND_BITS, false), zero});
}

// The line's result becomes its first operand, and the constants that it names are 0.
static void leave_out_line(Parser *parser, Alias *alias) {
  Str result = parser_take(parser);
  parser_expect(parser, "=");
  parser_expect(parser, "optional");
  parse_modifiers(parser, &(PatternLine){0});
  const Expr *opcode = parse_opcode(parser);
  if (parser_is_access(parser, opcode))
    parser_fail(parser, opcode->text.data, "a load cannot be optional");
  if (use_slot(parser_choice_info(parser, opcode, 0), 1) != SLOT_REGISTER)
    parser_fail(parser, opcode->text.data, "an optional line cannot have an immediate");
  Str source = parser_expect_kind(parser, TOKEN_VALUE, "a register");
  *alias = (Alias){result, parser_mention(parser, source, KIND_VALUE, false)};
  for (; !parser_at_line_end(parser); parser_take(parser)) {
    if (parser_at(parser, ":_") || parser_at(parser, "(") || parser_at_kind(parser, TOKEN_VALUE))
      parser_fail(parser, parser_position(parser),
                  "an optional line may name one register, then constants, and no type");
    if (parser_at_capital_name(parser))
      bind_to_zero(parser, parser->lexer.token.text);
  }
  Lexer ahead = parser->lexer;
  lexer_advance(&ahead);
  if (ahead.token.kind != TOKEN_VALUE && !str_is_among(ahead.token.text, "each G_STORE"))
    parser_fail(parser, result.data, "the last line is the root, which cannot be optional");
}

// Whether an optional line is left out in this reading of the form.
static bool accept_absent_line(Parser *parser) {
  Reading *reading = &parser->reading;
  if (reading->optional_count == RULE_MAX_OPTIONAL_LINES)
    parser_fail(parser, parser_position(parser), "a rule may have at most %d optional lines",
                RULE_MAX_OPTIONAL_LINES);
  bool is_absent = !(reading->present >> reading->optional_count & 1);
  Alias *alias = &reading->aliases[reading->optional_count++];
  *alias = (Alias){0};
  if (is_absent)
    leave_out_line(parser, alias);
  return is_absent;
}

// line = [ ["each"] register { "," register } "=" ["optional"] modifiers ] opcode
//        [ operand { "," operand } ] access
void parse_pattern_line(Parser *parser) {
  const char *start = parser_position(parser);
  bool is_optional = at_optional_line(parser);
  if (is_optional && accept_absent_line(parser))
    return;
  if (parser->form->lines.count == RULE_MAX_LINES)
    parser_fail(parser, start, "a rule may match at most %d lines", RULE_MAX_LINES);
  PatternLine line = {.memory = NO_VARIABLE};
  if (!parser_at_store(parser)) {
    line.each = parser_accept(parser, "each");
    do
      parse_def(parser, &line);
    while (!line.each && parser_accept(parser, ","));
    parser_expect(parser, "=");
  }
  if (is_optional)
    parser_take(parser);
  parse_modifiers(parser, &line);
  line.opcode = parse_opcode(parser);
  const OpcodeInfo *model = parser_choice_info(parser, line.opcode, 0);
  for (bool more = !parser_at_line_end(parser); more; more = parser_accept(parser, ","))
    parse_pattern_operand(parser, &line, use_slot(model, line.operands.count - line.def_count),
                          false);
  parse_pattern_access(parser, &line);
  parser_check_line_end(parser, "','");
  parser_check_operand_count(parser, line.opcode, line.def_count, line.operands.count);
  for (uint32_t i = 0; i < choice_count(parser->form, line.opcode); i++)
    check_line_with(parser, &line, parser_choice_info(parser, line.opcode, i));
  line.is_plain = !line.each && !line.via_copies && line.memory == NO_VARIABLE;
  vec_each (operand, &line.operands)
    line.is_plain &= !operand->is_spread;
  line.text = parser_text_since(parser, start);
  vec_push(parser->arena, &parser->form->lines, line);
}

void parser_finish_pattern(Parser *parser) {
  Form *form = parser->form;
  if (!form->lines.count)
    parser_fail_expecting(parser, "a line to match, such as '%r = G_ADD %x, 0'");
  if (form_root(form)->each || form_root(form)->via_copies)
    parser_fail(parser, form_root(form)->text.data,
                "the last line is the root, which is one instruction, matched directly");
  uint64_t used = 0;
  for (PatternLine *line = &vec_last(&form->lines); line >= form->lines.items; line--) {
    while (line->anchor < line->def_count &&
           !(used >> line->operands.items[line->anchor].value & 1))
      line->anchor++;
    if (line->anchor == line->def_count && line != form_root(form))
      parser_fail(parser, line->text.data,
                  "no later line uses this result; the last line is the root, and the others are "
                  "found from it");
    for (uint32_t i = line->def_count; i < line->operands.count; i++)
      if (line->operands.items[i].value != NO_VARIABLE)
        used |= UINT64_C(1) << line->operands.items[i].value;
  }
  parse_late_operands(parser);
}
