#include "tablegen/translate.h"

#include "tablegen/cxx/cxx.h"
#include "tablegen/patterns.h"

enum { MAX_FORMS = 256, MAX_PATHS = 4096 };

// ---- What llvm-tblgen accepts, but does not do as it reads ----

static void check_matched(Translator *t, const Line *line) {
  for (uint32_t i = 0; i < line->operands.count; i++) {
    Argument operand = line->operands.items[i];
    SlotKind slot = line_slot(line, i);
    if (slot != SLOT_REGISTER &&
        (operand.type.size || (operand.number.size && slot != SLOT_INTEGER)))
      refuse(t, "LLVM looks for a register in place of the immediate, and so never matches its ",
             str_from(opcode_name(line->opcode)));
  }
}

// In LLVM a type belongs to the name, wherever that is written.
static void give_type(Lines *lines, Argument typed) {
  vec_each (line, lines)
    vec_each (operand, &line->operands)
      if (!operand->type.size && str_equal(operand->name, typed.name))
        operand->type = typed.type;
}

static void share_types(Translator *t, Lines *applied) {
  vec_each (line, applied)
    vec_each (operand, &line->operands) {
      give_type(applied, *operand);
      if (!str_starts_with(operand->type, "%"))
        give_type(&t->draft->matched, *operand);
    }
}

// Empty for a new register or a number that has none yet.
static Str type_of(Translator *t, Argument operand) {
  bool is_matched = draft_reads(t->draft, operand.name) ||
                    vec_any(line, &t->draft->matched, line_defines(line, operand.name));
  return operand.type.size || operand.is_list || !is_matched
             ? operand.type
             : str_format(t->arena, "%%%.*s", STR_ARG(operand.name));
}

// That of an operand of the line which must have the same type.
static Str type_implied(Translator *t, const Line *line, uint32_t index) {
  uint32_t count = line->operands.count;
  uint8_t wanted = opcode_slot(line->opcode, index, count)->type_index;
  Str type = STR("");
  for (uint32_t i = 0; i < count && !type.size && wanted != SLOT_UNTYPED && !line->replaces; i++)
    if (opcode_slot(line->opcode, i, count)->type_index == wanted)
      type = type_of(t, line->operands.items[i]);
  return type;
}

// LLVM finds a new register's type from its uses as well as from its def.
static void infer_types(Translator *t, Lines *applied) {
  for (bool has_found = true; has_found;) {
    has_found = false;
    vec_each (line, applied)
      for (uint32_t i = 0; i < line->operands.count; i++) {
        Argument operand = line->operands.items[i];
        if (operand.number.size || operand.is_list || type_of(t, operand).size)
          continue;
        operand.type = type_implied(t, line, i);
        give_type(applied, operand);
        has_found |= operand.type.size > 0;
      }
  }
  vec_each (line, applied)
    for (uint32_t i = 0; i < line->def_count; i++)
      if (!type_of(t, line->operands.items[i]).size)
        refuse(t, "LLVM needs a type for $", line->operands.items[i].name);
}

static void rename_operand(Translator *t, Scope *scope, Lines *applied, Str old, Str new) {
  vec_each (alias, &scope->operands)
    if (str_equal(alias->name_in_draft, old))
      alias->name_in_draft = new;
  vec_each (line, applied)
    vec_each (operand, &line->operands) {
      if (str_equal(operand->name, old))
        operand->name = new;
      if (str_starts_with(operand->type, "%") && str_equal(str_drop(operand->type, 1), old))
        operand->type = str_format(t->arena, "%%%.*s", STR_ARG(new));
    }
}

// LLVM checks nothing about the first result of a line, so an operand that names it may be any of
// the results. The other name of that result then stands for the same register.
static void choose_result(Translator *t, Scope *scope, Line *line, Lines *applied) {
  Argument *results = line->operands.items, first = results[0];
  for (uint32_t i = 0; i < line->def_count; i++)
    if (draft_reads(t->draft, results[i].name) != (i == 0))
      return;
  uint32_t chosen = line->def_count > 1 ? draft_fork(t->draft, line->def_count) : 0;
  Str type = results[chosen].type;
  if (!chosen || (type.size && first.type.size && !str_equal(type, first.type)))
    return;
  rename_operand(t, scope, applied, results[chosen].name, first.name);
  results[0] = (Argument){.name = new_name(t)};
  results[chosen].name = first.name;
  give_type(&t->draft->matched, first);
}

// A G_CONSTANT or G_FCONSTANT is built as it is written: never as a splat, or at another width.
static void assert_constant_fits(Translator *t, const Line *line) {
  Argument result = line->operands.items[0], content = vec_last(&line->operands);
  if (line->opcode != G_CONSTANT && line->opcode != G_FCONSTANT)
    return;
  Str type = type_of(t, result);
  Str bits = content.type.size ? str_format(t->arena, "bits(%.*s)", STR_ARG(content.type))
             : line->opcode == G_CONSTANT
                 ? str_format(t->arena, "width(V_%.*s)", STR_ARG(content.name))
                 : str_format(t->arena, "width(float_bits(V_%.*s))", STR_ARG(content.name));
  draft_assert(t->draft, str_format(t->arena, "not is_vector(%.*s)", STR_ARG(type)));
  if (!str_equal(type, content.type) && (content.type.size || !content.number.size))
    draft_assert(t->draft,
                 str_format(t->arena, "bits(%.*s) == %.*s", STR_ARG(type), STR_ARG(bits)));
}

// LLVM compares the types of GIReplaceReg's operands only if both are matched.
static void assert_replacement_fits(Translator *t, const Line *line) {
  Argument new = vec_last(&line->operands);
  if (line->replaces && new.type.size && !draft_reads(t->draft, new.name))
    draft_assert(t->draft, str_format(t->arena,
                                      *new.type.data == '%' ? "type(%%%.*s) == type(%.*s)"
                                                            : "type(%%%.*s) == %.*s",
                                      STR_ARG(line->operands.items->name), STR_ARG(new.type)));
}

static bool has_type_from_another(const Line *line, uint32_t index) {
  uint32_t count = line->operands.count;
  for (uint32_t i = 0; i < count; i++)
    if ((!line->operands.items[i].number.size || line->operands.items[i].type.size) &&
        opcode_slot(line->opcode, i, count)->type_index ==
            opcode_slot(line->opcode, index, count)->type_index)
      return true;
  return false;
}

// A number with a type is put in a register, and one without is an immediate.
static void check_applied(Translator *t, const Line *line) {
  for (uint32_t i = 0; i < line->operands.count; i++) {
    Argument operand = line->operands.items[i];
    SlotKind slot = line_slot(line, i);
    bool is_right = slot == SLOT_REGISTER  ? !line->replaces && has_type_from_another(line, i)
                    : slot == SLOT_INTEGER ? true
                                           : !operand.type.size;
    if (operand.number.size && !is_right)
      refuse(t,
             slot == SLOT_REGISTER
                 ? "LLVM needs a type, such as (i64 1), to build a constant operand of "
                 : "LLVM would put a number with a type in a register, for the immediate of ",
             str_from(opcode_name(line->opcode)));
  }
}

// An operand is copied from where the match first names it, and a def stays one.
static void check_uses(Translator *t, const Line *line) {
  for (uint32_t i = line->def_count; i < line->operands.count && !line->replaces; i++) {
    Str name = line->operands.items[i].name;
    if (!draft_reads(t->draft, name) &&
        vec_any(matched, &t->draft->matched, line_defines(matched, name)))
      refuse(t, "LLVM would build a def, not a use, of $", name);
  }
}

static void check_results(Translator *t, const Lines *applied) {
  const Line *root = draft_root(t->draft);
  for (uint32_t i = 0; i < root->def_count; i++)
    if (!vec_any(line, applied, line_defines(line, root->operands.items[i].name)))
      refuse(t, "it does not define or replace $", root->operands.items[i].name);
}

// ---- Rules ----

static bool order_match(Translator *t, const Scope *scope, const Lines *lines, Str root) {
  Str def = own_name(t, scope, root);
  vec_each (alias, &scope->lines)
    if (str_equal(alias->name, root))
      def = alias->name_in_draft;
  Lines *matched = &t->draft->matched;
  bool *seen = arena_array(t->arena, bool, lines->count);
  vec_each (line, lines) {
    check_matched(t, line);
    if (!matched->count && line_defines(line, def))
      line_order(t->arena, lines, line, seen, matched);
  }
  return (matched->count && matched->count == lines->count) ||
         refuse(t, "not all of its lines lead to the root", STR(""));
}

// Only the match data lasts from one piece of code to the next.
static bool run_code(Cxx *cxx, Code code, CodeRole role) {
  uint32_t data_count = cxx->variables.count;
  vec_each (alias, &code.scope->lines)
    vec_each (line, &cxx->draft->matched)
      if (line_defines(line, alias->name_in_draft))
        cxx_name_line(cxx, alias->name, line);
  vec_each (alias, &code.scope->operands)
    cxx_name_operand(cxx, alias->name, alias->name_in_draft);
  bool applies = cxx_run(cxx, code.text, role);
  cxx->variables.count = data_count;
  return applies;
}

// Gives the name of the root.
static Str read_defs(Translator *t, const Field *rule, Cxx *cxx) {
  Str root = STR("");
  each_argument (pair, field_find(rule, "Defs")) {
    Str kind = field_text(value_of(pair), "def");
    if (str_is(kind, "root"))
      root = name_of(pair);
    else
      cxx_name_data(cxx, name_of(pair), field_text(record_named(t, kind), "Type"));
  }
  return root;
}

static bool apply(Translator *t, Cxx *cxx, const Patterns *applied, CodeRole role) {
  if (applied->code.count == 1 && !applied->lines.count)
    return run_code(cxx, applied->code.items[0], role);
  if (applied->code.count || !applied->lines.count)
    return refuse(t, "it does not have one thing to apply", STR(""));
  vec_each (line, &applied->lines) {
    check_applied(t, line);
    assert_constant_fits(t, line);
    assert_replacement_fits(t, line);
  }
  check_results(t, &applied->lines);
  draft_apply_patterns(t->draft, &applied->lines);
  return true;
}

// Whether the rule applies on this path.
static bool draft_rule(Translator *t, const Field *rule, const Map *calls) {
  const Field *first = field_find(rule, "Action0"), *second = field_find(rule, "Action1");
  if (!first) { // before LLVM 20
    first = field_find(rule, "Match");
    second = field_find(rule, "Apply");
  }
  Cxx cxx = {t->draft, calls, .role = CODE_MATCH};
  Scope scope = {.prefix = STR("")};
  Patterns match = {0}, applied = {0};
  Str root = read_defs(t, rule, &cxx);
  read_patterns(t, &scope, first, &match);
  read_patterns(t, &scope, second, &applied);
  if (draft_has_ended(t->draft) || !order_match(t, &scope, &match.lines, root))
    return false;
  vec_each (line, &applied.lines)
    check_uses(t, line);
  share_types(t, &applied.lines);
  infer_types(t, &applied.lines);
  vec_each (line, &t->draft->matched)
    choose_result(t, &scope, line, &applied.lines);
  each_field (predicate, field_find(rule, "Predicates"))
    t->draft->unknown = str_format(
        t->arena, "the predicate '%.*s'",
        STR_ARG(field_text(record_named(t, field_text(predicate, "def")), "CondString")));
  bool is_one_piece = str_is(operator_of(first), "combine");
  if (is_one_piece && match.code.count)
    vec_push(t->arena, &applied.code, vec_pop(&match.code));
  vec_each (code, &match.code)
    if (!run_code(&cxx, *code, CODE_MATCH))
      return false;
  return apply(t, &cxx, &applied, is_one_piece ? CODE_COMBINE : CODE_APPLY);
}

static Caveat caveat_of(const Draft *draft, Arena *arena) {
  if (draft->assertion.size)
    return (Caveat){
        str_format(arena, "LLVM needs %.*s, which may not hold", STR_ARG(draft->assertion)).data,
        .must_not_match = true};
  if (draft->unknown.size)
    return (Caveat){.reason = str_format(arena,
                                         "it is right only if a guard that mirlab does "
                                         "not understand makes it so: %.*s",
                                         STR_ARG(draft->unknown))
                                  .data};
  return (Caveat){.reason = draft_is_loose(draft) ? "it is right only if what its C++ says of "
                                                    "uses or defs makes it so"
                                                  : NULL};
}

static void add_form(Translation *translation, Draft *draft, Map *written, Arena *arena) {
  if (draft->unknown.size && !draft->fails_asserts) {
    draft_refuse(draft, "it has a guard that mirlab does not understand: %.*s",
                 STR_ARG(draft->unknown));
    return;
  }
  Buf text = {0};
  draft_write(draft, &text);
  Str form = buf_finish(&text, arena);
  Caveat caveat = caveat_of(draft, arena);
  MapValue *slot = map_slot(arena, written, form);
  if (slot->number) {
    if (!caveat.reason)
      translation->forms.items[slot->number - 1].caveat = caveat;
    return;
  }
  vec_push(arena, &translation->forms, (TranslatedForm){form, caveat});
  slot->number = translation->forms.count;
}

Translation translate_rule(const Field *rule, const Library *library, bool is_for_proof,
                           Arena *arena) {
  Translation translation = {0};
  Paths paths = {.arena = arena};
  Map written = {0};
  uint32_t path_count = 0;
  do {
    Arena scratch = {0};
    Draft draft = {&scratch, &paths, .fails_asserts = is_for_proof};
    Translator translator = {&library->records, &scratch, &draft, 0};
    bool applies = draft_rule(&translator, rule, library->calls);
    if (!paths.problem && (applies || draft.assertion.size))
      add_form(&translation, &draft, &written, arena);
    if (++path_count > MAX_PATHS || translation.forms.count > MAX_FORMS) {
      paths.problem = "it has too many alternatives";
      paths.problem_is_code = true;
    }
    arena_free(&scratch);
  } while (paths_next(&paths));
  translation.problem = paths.problem              ? paths.problem
                        : !translation.forms.count ? "its C++ never lets it apply"
                                                   : NULL;
  translation.problem_is_code = paths.problem_is_code;
  return translation;
}
