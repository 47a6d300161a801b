// The statements and the rows of tables that items are made of.
#include "meanings/reader.h"

bool scan_sees_line_end(const MeaningReader *r) {
  return r->lexer.token.kind == TOKEN_NEWLINE || r->lexer.token.kind == TOKEN_END;
}

void scan_end_line(MeaningReader *r) {
  if (!scan_sees_line_end(r))
    scan_fail_expecting(r, "the end of the line");
  scan_take(r);
}

Str scan_variable_name(MeaningReader *r) {
  TokenKind kind = r->lexer.token.kind;
  if (kind != TOKEN_VALUE && (kind != TOKEN_WORD || !char_is_upper(*scan_at(r))))
    scan_fail_expecting(r, "a name such as %x or N");
  return scan_take(r);
}

const MeaningNode *scan_new_variable(MeaningReader *r, Str name) {
  MeaningNode *node = scan_node(r, NODE_VARIABLE, name.data);
  node->number = scan_declare(r, name);
  return node;
}

// ---- Lines below the arrow ----

// [":_(" type ")" | "(" type ")"]; a matched line may bring in a new name for the type.
const MeaningNode *scan_type_of_place(MeaningReader *r, bool may_bind) {
  if (scan_sees(r, ":"))
    scan_fail(r, scan_at(r), "a meaning names no class or bank; write %%x, or %%x:_(TYPE)");
  if (!scan_accept(r, ":_") && !scan_sees(r, "("))
    return NULL;
  scan_expect(r, "(");
  Str word = r->lexer.token.text;
  if (may_bind && char_is_upper(*word.data) && *str_end(word) == ')')
    scan_declare(r, word);
  const MeaningNode *type = read_expression(r);
  scan_expect(r, ")");
  return type;
}

static bool sees_assignment(const MeaningReader *r) {
  Lexer ahead = r->lexer;
  while (ahead.token.kind != TOKEN_NEWLINE && ahead.token.kind != TOKEN_END &&
         !str_is(ahead.token.text, "="))
    lexer_advance(&ahead);
  return ahead.token.kind == TOKEN_SYMBOL;
}

// The names are declared after the right side, so that it cannot read them too soon.
static Statement read_assignment(MeaningReader *r) {
  Statement statement = {.kind = STATEMENT_ASSIGN};
  VEC(Str) names = {0};
  scan_accept(r, "let");
  do {
    bool is_state = scan_sees(r, "$");
    vec_push(r->arena, &names, is_state ? (Str){0} : scan_variable_name(r));
    const MeaningNode *node = is_state ? read_primary(r) : NULL;
    vec_push(r->arena, &statement.places, (Place){node, scan_type_of_place(r, false)});
  } while (scan_accept(r, ","));
  scan_expect(r, "=");
  statement.value = read_right_side(r);
  for (uint32_t i = 0; i < names.count; i++)
    if (names.items[i].size)
      statement.places.items[i].node = scan_new_variable(r, names.items[i]);
  return statement;
}

// statement = "if" expression | "return" right | ["let"] place {"," place} "=" right | right
void scan_statement(MeaningReader *r, Statements *body, bool may_return) {
  Statement statement;
  if (scan_accept(r, "if"))
    statement = (Statement){STATEMENT_GUARD, .value = read_expression(r)};
  else if (may_return && scan_accept(r, "return"))
    statement = (Statement){STATEMENT_RETURN, .value = read_right_side(r)};
  else if (sees_assignment(r))
    statement = read_assignment(r);
  else
    statement = (Statement){STATEMENT_ASSIGN, .value = read_right_side(r)};
  vec_push(r->arena, body, statement);
  scan_end_line(r);
}

// ---- Tables ----

static void read_one_cell(MeaningReader *r, Table *table) {
  const char *start = scan_at(r);
  const MeaningNode *value = read_cell(r);
  Str text = str_between(start, r->lexer.previous_end);
  vec_push(r->arena, &table->cells, (Cell){str_is(text, "_") ? STR("") : text, value});
}

// rows = {cell | "(" cell {"," cell} ")" | TABLE}, going on over lines that start with "(".
static const Table *read_rows(MeaningReader *r, uint32_t width) {
  Table *table = arena_new(r->arena, Table);
  uint32_t name_count = r->names.count;
  r->names.count = 0;
  do {
    const char *start = scan_at(r);
    uint32_t before = table->cells.count, found = 1;
    const Table *named = meanings_get(r->set, tables, r->lexer.token.text);
    if (named) {
      scan_take(r);
      vec_append(r->arena, &table->cells, &named->cells);
      found = named->width;
    } else if (scan_accept(r, "(")) {
      do
        read_one_cell(r, table);
      while (scan_accept(r, ","));
      scan_expect(r, ")");
      found = table->cells.count - before;
    } else {
      read_one_cell(r, table);
    }
    table->width = width = width ? width : found;
    if (found != width)
      scan_fail(r, start, "expected a row of %u cells, or a table of such rows", width);
    if (table->cells.count / width > MOST_COMBINATIONS)
      scan_fail(r, start, "a table has at most %d rows", MOST_COMBINATIONS);
  } while (!scan_sees_line_end(r) || (scan_take(r), scan_sees(r, "(")));
  r->names.count = name_count;
  return table;
}

// "table" NAME "=" rows
void scan_table(MeaningReader *r) {
  Str name = scan_expect_kind(r, TOKEN_WORD, "the name of the table");
  scan_expect(r, "=");
  const Table *table = read_rows(r, 0);
  map_slot(r->arena, &r->set->tables, name)->constant = table;
}

// "for" NAME... "in" rows
MeaningLoop scan_loop(MeaningReader *r) {
  uint8_t first = r->names.count;
  do {
    Str name = scan_variable_name(r);
    if (scan_find(r, name) != NO_SLOT)
      scan_fail(r, name.data, "%.*s is defined twice", STR_ARG(name));
    scan_declare(r, name);
  } while (!scan_accept(r, "in"));
  return (MeaningLoop){first, read_rows(r, r->names.count - first)};
}
