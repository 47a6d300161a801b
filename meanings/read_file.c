// The items of a meaning file.
#include "base/suggest.h"
#include "meanings/reader.h"

enum { MOST_MATCHED_LINES = 8, MOST_OFFSET = 65534 };

static const char ITEMS[] = "meaning define table flags subregisters zeroing";

static bool sees_item(const MeaningReader *r) {
  Token token = r->lexer.token;
  return token.kind == TOKEN_END || (token.kind == TOKEN_WORD && str_is_among(token.text, ITEMS));
}

// ---- Meanings ----

static Place read_matched_operand(MeaningReader *r) {
  if (r->lexer.token.kind != TOKEN_VALUE && !char_is_upper(*scan_at(r)))
    return (Place){read_expression(r), NULL};
  const MeaningNode *node = scan_new_variable(r, scan_variable_name(r));
  return (Place){node, scan_type_of_place(r, true)};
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
  bool has_more = !scan_sees_line_end(r);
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
  scan_end_line(r);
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
  scan_end_line(r);
  while (scan_sees(r, "for")) {
    if (form->loops.count == MOST_LOOPS)
      scan_fail(r, scan_at(r), "a meaning has at most %d `for` lines", MOST_LOOPS);
    scan_take(r);
    vec_push(r->arena, &form->loops, scan_loop(r));
  }
  do {
    if (sees_item(r))
      scan_fail_expecting(r, form->lines.count ? "'=>'" : "an instruction");
    if (form->lines.count == MOST_MATCHED_LINES)
      scan_fail(r, scan_at(r), "a meaning matches at most %d lines", MOST_MATCHED_LINES);
    vec_push(r->arena, &form->lines, read_matched_line(r));
  } while (!scan_sees(r, "=>") && !scan_sees(r, "if") && !scan_sees(r, "let"));
  while (scan_sees(r, "if") || scan_sees(r, "let"))
    scan_statement(r, &form->body, false);
  scan_expect(r, "=>");
  scan_end_line(r);
  while (!sees_item(r))
    scan_statement(r, &form->body, false);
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
      Str name = scan_variable_name(r);
      if (scan_declare(r, name) != definition->parameter_count++)
        scan_fail(r, name.data, "%.*s is defined twice", STR_ARG(name));
    }
    scan_expect(r, ")");
  }
  bool has_lines = !is_flag && scan_sees_line_end(r);
  if (!has_lines) {
    scan_expect(r, "=");
    vec_push(r->arena, &definition->body,
             (Statement){STATEMENT_RETURN, .value = read_right_side(r)});
  }
  scan_end_line(r);
  while (has_lines && !sees_item(r))
    scan_statement(r, &definition->body, true);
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
  while (!scan_sees_line_end(r)) {
    flag.name = read_placed_name(r, &flag.bit);
    if (reg && flag.bit >= MIN(target_reg_bits(r->target, reg), (unsigned)INT_WORD_BITS))
      scan_fail(r, flag.name.data, "the register has no bit %u", flag.bit);
    add_flag(r, flag);
  }
  scan_end_line(r);
}

// ("subregisters" | "zeroing") {placed name}
static void read_subregisters(MeaningReader *r, bool is_zeroing) {
  while (!scan_sees_line_end(r)) {
    Subregister part = {.is_zeroing = is_zeroing};
    Str name = read_placed_name(r, &part.offset);
    if (r->target && !target_find_subreg(r->target, name))
      scan_fail(r, name.data, "there is no subregister index '%.*s'", STR_ARG(name));
    map_slot(r->arena, &r->set->subregisters, name)->constant =
        arena_copy(r->arena, &part, sizeof part);
  }
  scan_end_line(r);
}

static void read_item(MeaningReader *r) {
  const char *start = scan_at(r);
  r->names.count = 0;
  if (scan_accept(r, "meaning"))
    read_meaning(r, start);
  else if (scan_accept(r, "define"))
    read_definition(r, start);
  else if (scan_accept(r, "table"))
    scan_table(r);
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
    scan_end_line(r);
  }
  if (!scan_accept(r, "target"))
    return (Str){0};
  Str name = scan_expect_kind(r, TOKEN_WORD, "the name of a target");
  scan_end_line(r);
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
