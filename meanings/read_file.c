// The items of a meaning file, and their lines.
#include "base/suggest.h"
#include "meanings/reader.h"

enum { MOST_MATCHED_LINES = 8, MOST_OFFSET = 65534 };

static const char ITEMS[] = "meaning define table flags subregisters zeroing";

static bool sees_line_end(const MeaningReader *r) {
  return r->lexer.token.kind == TOKEN_NEWLINE || r->lexer.token.kind == TOKEN_END;
}

static void end_line(MeaningReader *r) {
  if (!sees_line_end(r))
    scan_fail_expecting(r, "the end of the line");
  scan_take(r);
}

static bool sees_item(const MeaningReader *r) {
  Token token = r->lexer.token;
  return token.kind == TOKEN_END || (token.kind == TOKEN_WORD && str_is_among(token.text, ITEMS));
}

static Str read_variable_name(MeaningReader *r) {
  TokenKind kind = r->lexer.token.kind;
  if (kind != TOKEN_VALUE && (kind != TOKEN_WORD || !char_is_upper(*scan_at(r))))
    scan_fail_expecting(r, "a name such as %x or N");
  return scan_take(r);
}

static const MeaningNode *declare(MeaningReader *r, Str name) {
  MeaningNode *node = scan_node(r, NODE_VARIABLE, name.data);
  node->number = scan_declare(r, name);
  return node;
}

// ---- Lines below the arrow ----

// [":_(" type ")" | "(" type ")"]; a matched line may bring in a new name for the type.
static const MeaningNode *read_type_of_place(MeaningReader *r, bool may_bind) {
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
    vec_push(r->arena, &names, is_state ? (Str){0} : read_variable_name(r));
    const MeaningNode *node = is_state ? read_primary(r) : NULL;
    vec_push(r->arena, &statement.places, (Place){node, read_type_of_place(r, false)});
  } while (scan_accept(r, ","));
  scan_expect(r, "=");
  statement.value = read_right_side(r);
  for (uint32_t i = 0; i < names.count; i++)
    if (names.items[i].size)
      statement.places.items[i].node = declare(r, names.items[i]);
  return statement;
}

// statement = "if" expression | "return" right | ["let"] place {"," place} "=" right | right
static void read_statement(MeaningReader *r, Statements *body, bool may_return) {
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
  end_line(r);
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
  } while (!sees_line_end(r) || (scan_take(r), scan_sees(r, "(")));
  r->names.count = name_count;
  return table;
}

// "table" NAME "=" rows
static void read_table(MeaningReader *r) {
  Str name = scan_expect_kind(r, TOKEN_WORD, "the name of the table");
  scan_expect(r, "=");
  const Table *table = read_rows(r, 0);
  map_slot(r->arena, &r->set->tables, name)->constant = table;
}

// "for" NAME... "in" rows
static MeaningLoop read_loop(MeaningReader *r) {
  uint8_t first = r->names.count;
  do {
    Str name = read_variable_name(r);
    if (scan_find(r, name) != NO_SLOT)
      scan_fail(r, name.data, "%.*s is defined twice", STR_ARG(name));
    scan_declare(r, name);
  } while (!scan_accept(r, "in"));
  return (MeaningLoop){first, read_rows(r, r->names.count - first)};
}

// ---- Meanings ----

static Place read_matched_operand(MeaningReader *r) {
  if (r->lexer.token.kind != TOKEN_VALUE && !char_is_upper(*scan_at(r)))
    return (Place){read_expression(r), NULL};
  const MeaningNode *node = declare(r, read_variable_name(r));
  return (Place){node, read_type_of_place(r, true)};
}

// line = [operand {"," operand} "="] OPCODE ["intrinsic(@" NAME ")"] [operand {"," operand}]
static MatchedLine read_matched_line(MeaningReader *r) {
  MatchedLine line = {0};
  if (r->lexer.token.kind == TOKEN_VALUE) {
    do
      vec_push(r->arena, &line.operands, read_matched_operand(r));
    while (scan_accept(r, ","));
    scan_expect(r, "=");
  }
  line.def_count = line.operands.count;
  line.opcode = scan_take_name(r, "an opcode");
  bool has_more = !sees_line_end(r);
  if (scan_accept(r, "intrinsic")) {
    scan_expect(r, "(");
    scan_expect(r, "@");
    line.intrinsic = scan_take_name(r, "the name of an intrinsic");
    scan_expect(r, ")");
    has_more = scan_accept(r, ",");
  }
  for (; has_more; has_more = scan_accept(r, ",")) {
    if (scan_sees(r, "implicit"))
      scan_fail(r, scan_at(r), "leave out implicit operands, and name them below the arrow");
    vec_push(r->arena, &line.operands, read_matched_operand(r));
  }
  end_line(r);
  return line;
}

static Str spell(MeaningReader *r, const MeaningForm *form, const uint16_t *rows, Str name) {
  Str spelled = form_spell(r->arena, form, rows, name);
  if (!spelled.data)
    scan_fail(r, name.data, "a name in braces must be that of a `for` line");
  return spelled;
}

static void check_line(MeaningReader *r, const MeaningForm *form, const uint16_t *rows,
                       const MatchedLine *line) {
  Str name = spell(r, form, rows, line->opcode), intrinsic = spell(r, form, rows, line->intrinsic);
  uint32_t opcode;
  if (!target_find_opcode(r->target, name, &opcode)) {
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < target_opcode_count(r->target); i++)
      suggestion_offer(&suggestion, target_opcode_name(r->target, i));
    scan_fail(r, line->opcode.data, "%s has no opcode '%.*s'%s", target_name(r->target).data,
              STR_ARG(name), suggestion_hint(&suggestion, r->arena));
  }
  if (intrinsic.size && !target_find_intrinsic(r->target, intrinsic))
    scan_fail(r, line->intrinsic.data, "there is no intrinsic '%.*s'", STR_ARG(intrinsic));
  InstrDesc desc = target_instr(r->target, opcode);
  if (line == &vec_last(&form->lines) && !opcode_is_target(opcode) && !intrinsic.size &&
      opcode != G_ADDRSPACE_CAST)
    scan_fail(r, line->opcode.data, "%.*s is not one of the target's own opcodes", STR_ARG(name));
  if (desc.properties & (DESC_CALL | DESC_RETURN))
    scan_fail(r, line->opcode.data, "a call or a return cannot be given a meaning");
  if (!(desc.properties & DESC_VARIADIC) &&
      (desc.operand_count != line->operands.count || desc.def_count != line->def_count))
    scan_fail(r, line->opcode.data, "%.*s has %u results and %u other explicit operands",
              STR_ARG(name), desc.def_count, desc.operand_count - desc.def_count);
}

// A file's meanings of one name are tried in order, and then those of earlier files.
static void add_entry(MeaningReader *r, MeaningEntry added) {
  MeaningEntry *entry = arena_copy(r->arena, &added, sizeof added);
  entry->next = meanings_get(r->set->base, entries, entry->name);
  MapValue *slot = map_slot(r->arena, &r->set->entries, entry->name);
  MeaningEntry *last = slot->pointer;
  while (last && last->next != entry->next)
    last = (MeaningEntry *)last->next;
  if (last) {
    last->next = entry;
  } else {
    slot->pointer = entry;
    vec_push(r->arena, &r->set->names, entry->name);
  }
}

static void add_entries(MeaningReader *r, const MeaningForm *form, Str text) {
  uint64_t count = 1;
  vec_each (loop, &form->loops)
    if ((count *= loop->table->cells.count / loop->table->width) > MOST_COMBINATIONS)
      scan_fail(r, text.data, "a meaning serves at most %d rows", MOST_COMBINATIONS);
  const MatchedLine *root = &vec_last(&form->lines);
  for (uint32_t i = 0; i < count; i++) {
    uint16_t *rows = arena_array(r->arena, uint16_t, form->loops.count);
    for (uint32_t k = form->loops.count, rest = i; k-- > 0;) {
      const Table *table = form->loops.items[k].table;
      rows[k] = rest % (table->cells.count / table->width);
      rest /= table->cells.count / table->width;
    }
    if (r->target)
      vec_each (line, &form->lines)
        check_line(r, form, rows, line);
    Str name = spell(r, form, rows, root->intrinsic.size ? root->intrinsic : root->opcode);
    add_entry(r, (MeaningEntry){name, text, r->source, form, rows, NULL});
  }
}

static bool is_used_later(const MeaningForm *form, const MatchedLine *line) {
  for (const MatchedLine *later = line + 1; later <= &vec_last(&form->lines); later++)
    if (line->def_count && vec_any(use, &later->operands,
                                   use->node->kind == NODE_VARIABLE &&
                                       use->node->number == line->operands.items->node->number))
      return true;
  return line == &vec_last(&form->lines);
}

static bool assigns(const Statements *body, uint8_t slot) {
  return vec_any(statement, body,
                 vec_any(place, &statement->places,
                         place->node->kind == NODE_VARIABLE && place->node->number == slot));
}

static void check_form(MeaningReader *r, const MeaningForm *form) {
  vec_each (line, &form->lines)
    if (!is_used_later(form, line))
      scan_fail(r, line->opcode.data, "no later line uses the first result of this one");
  const MatchedLine *root = &vec_last(&form->lines);
  for (uint32_t i = 0; i < root->def_count; i++) {
    const MeaningNode *def = root->operands.items[i].node;
    if (def->kind != NODE_VARIABLE || !assigns(&form->body, def->number))
      scan_fail(r, r->source->text.data + def->location.offset,
                "no line below the arrow defines this result");
  }
}

// "meaning" {loop} line... {guard} "=>" {statement}
static void read_meaning(MeaningReader *r, const char *start) {
  MeaningForm *form = arena_new(r->arena, MeaningForm);
  form->location = location_of(r->source, start);
  end_line(r);
  while (scan_sees(r, "for")) {
    if (form->loops.count == MOST_LOOPS)
      scan_fail(r, scan_at(r), "a meaning has at most %d `for` lines", MOST_LOOPS);
    scan_take(r);
    vec_push(r->arena, &form->loops, read_loop(r));
  }
  do {
    if (sees_item(r))
      scan_fail_expecting(r, form->lines.count ? "'=>'" : "an instruction");
    if (form->lines.count == MOST_MATCHED_LINES)
      scan_fail(r, scan_at(r), "a meaning matches at most %d lines", MOST_MATCHED_LINES);
    vec_push(r->arena, &form->lines, read_matched_line(r));
  } while (!scan_sees(r, "=>") && !scan_sees(r, "if") && !scan_sees(r, "let"));
  while (scan_sees(r, "if") || scan_sees(r, "let"))
    read_statement(r, &form->body, false);
  scan_expect(r, "=>");
  end_line(r);
  while (!sees_item(r))
    read_statement(r, &form->body, false);
  vec_append(r->arena, &form->names, &r->names);
  check_form(r, form);
  add_entries(r, form, str_between(start, r->lexer.previous_end));
}

// ---- Definitions and declarations ----

static void add_flag(MeaningReader *r, ConditionFlag flag) {
  vec_each (known, &r->set->flags) {
    if (!str_equal(known->name, flag.name))
      continue;
    if (!known->derived != !flag.derived)
      scan_fail(r, flag.name.data, "$%.*s is defined twice", STR_ARG(flag.name));
    *known = flag;
    return;
  }
  if (r->set->flags.count == MOST_FLAGS)
    scan_fail(r, flag.name.data, "a target has at most %d flags", MOST_FLAGS);
  vec_push(r->arena, &r->set->flags, flag);
}

// "define" NAME "(" names ")" ("=" right | NEWLINE {statement}), or "define" "$" NAME "=" right
static void read_definition(MeaningReader *r, const char *start) {
  Definition *definition = arena_new(r->arena, Definition);
  bool is_flag = scan_accept(r, "$");
  definition->name = scan_expect_kind(r, TOKEN_WORD, "a name");
  if (!is_flag) {
    scan_expect(r, "(");
    while (!scan_sees(r, ")") && (!r->names.count || scan_accept(r, ","))) {
      Str name = read_variable_name(r);
      if (scan_declare(r, name) != definition->parameter_count++)
        scan_fail(r, name.data, "%.*s is defined twice", STR_ARG(name));
    }
    scan_expect(r, ")");
  }
  bool has_lines = !is_flag && sees_line_end(r);
  if (!has_lines) {
    scan_expect(r, "=");
    vec_push(r->arena, &definition->body,
             (Statement){STATEMENT_RETURN, .value = read_right_side(r)});
  }
  end_line(r);
  while (has_lines && !sees_item(r))
    read_statement(r, &definition->body, true);
  definition->text = (MeaningText){r->source, str_between(start, r->lexer.previous_end)};
  definition->slot_count = r->names.count;
  if (is_flag)
    add_flag(r, (ConditionFlag){definition->name, .derived = definition});
  else
    map_slot(r->arena, &r->set->definitions, definition->name)->constant = definition;
}

// "(" NAME "," BIT ")"
static Str read_placed_name(MeaningReader *r, uint32_t *bit) {
  scan_expect(r, "(");
  Str name = scan_expect_kind(r, TOKEN_WORD, "a name");
  scan_expect(r, ",");
  uint64_t number;
  if (!str_to_u64(r->lexer.token.text, &number) || number > MOST_OFFSET)
    scan_fail_expecting(r, "the number of a bit");
  scan_take(r);
  scan_expect(r, ")");
  *bit = number;
  return name;
}

// "flags" "$" REGISTER {placed name}
static void read_flags(MeaningReader *r) {
  scan_expect(r, "$");
  ConditionFlag flag = {.reg = scan_expect_kind(r, TOKEN_WORD, "a register")};
  Reg reg = REG_NONE;
  if (r->target && (!target_find_reg(r->target, flag.reg, &reg) || !reg))
    scan_fail(r, flag.reg.data, "there is no register $%.*s", STR_ARG(flag.reg));
  if (r->set->flags.count && !str_equal(r->set->flags.items->reg, flag.reg))
    scan_fail(r, flag.reg.data, "a target's flags are all in one register");
  while (!sees_line_end(r)) {
    flag.name = read_placed_name(r, &flag.bit);
    if (reg && flag.bit >= MIN(target_reg_bits(r->target, reg), (unsigned)INT_WORD_BITS))
      scan_fail(r, flag.name.data, "the register has no bit %u", flag.bit);
    add_flag(r, flag);
  }
  end_line(r);
}

// ("subregisters" | "zeroing") {placed name}
static void read_subregisters(MeaningReader *r, bool is_zeroing) {
  while (!sees_line_end(r)) {
    Subregister part = {.is_zeroing = is_zeroing};
    Str name = read_placed_name(r, &part.offset);
    if (r->target && !target_find_subreg(r->target, name))
      scan_fail(r, name.data, "there is no subregister index '%.*s'", STR_ARG(name));
    map_slot(r->arena, &r->set->subregisters, name)->constant =
        arena_copy(r->arena, &part, sizeof part);
  }
  end_line(r);
}

static void read_item(MeaningReader *r) {
  const char *start = scan_at(r);
  r->names.count = 0;
  if (scan_accept(r, "meaning"))
    read_meaning(r, start);
  else if (scan_accept(r, "define"))
    read_definition(r, start);
  else if (scan_accept(r, "table"))
    read_table(r);
  else if (scan_accept(r, "flags"))
    read_flags(r);
  else if (scan_sees(r, "subregisters") || scan_sees(r, "zeroing"))
    read_subregisters(r, str_is(scan_take(r), "zeroing"));
  else
    scan_fail_expecting(r, "meaning, define, table, flags, subregisters or zeroing");
}

// ["format" NUMBER] ["target" NAME]
static Str read_header(MeaningReader *r) {
  r->lexer = lexer_start(r->source->text);
  if (scan_accept(r, "format")) {
    Str text = scan_expect_kind(r, TOKEN_NUMBER, "the version of the format");
    uint64_t version;
    if (!str_to_u64(text, &version) || version != MEANING_FORMAT_VERSION)
      scan_fail(r, text.data, "this mirlab reads meaning files of format %d",
                MEANING_FORMAT_VERSION);
    end_line(r);
  }
  if (!scan_accept(r, "target"))
    return (Str){0};
  Str name = scan_expect_kind(r, TOKEN_WORD, "the name of a target");
  end_line(r);
  return name;
}

bool meanings_parse_header(const Source *source, Str *target, Diags *diags) {
  MeaningReader r = {.source = source, .diags = diags};
  if (setjmp(r.on_error))
    return false;
  *target = read_header(&r);
  if (!target->size)
    scan_fail_expecting(&r, "a line `target NAME`");
  return true;
}

bool meanings_parse(Arena *arena, MeaningSet *set, const Source *source, const Target *target,
                    Diags *diags) {
  MeaningReader r = {
      .arena = arena, .set = set, .source = source, .target = target, .diags = diags};
  if (setjmp(r.on_error))
    return false;
  read_header(&r);
  while (r.lexer.token.kind != TOKEN_END)
    read_item(&r);
  return true;
}
