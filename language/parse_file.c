// The top level of a rule file: rules, groups and definitions.
#include "combiner/native.h"
#include "language/builtin.h"
#include "language/compile.h"
#include "language/parser.h"

static bool at_item(const Parser *parser) {
  return parser_at(parser, "rule") || parser_at(parser, "group") || parser_at(parser, "define") ||
         parser_at_kind(parser, TOKEN_END);
}

static void add_root(Parser *parser, Rule *rule, uint32_t opcode) {
  parser->set->last_root = MAX(parser->set->last_root, opcode);
  if (!rule_has_root(rule, opcode))
    vec_push(parser->arena, &rule->roots, opcode);
}

// clause = "if" expression | "let" binding
static bool accept_clause(Parser *parser) {
  if (parser_accept(parser, "if"))
    parse_condition(parser, &parser->form->clauses);
  else if (parser_accept(parser, "let"))
    vec_push(parser->arena, &parser->form->clauses, parse_binding(parser, false));
  else
    return false;
  return true;
}

// A form that ends in `or` has the arms of the next form that has any.
static void parse_arms(Parser *parser) {
  Lexer resume = parser->lexer;
  bool borrows = parser_at(parser, "or");
  while (borrows && !parser_at(parser, "=>") && !at_item(parser))
    parser_take(parser);
  if (!parser_at(parser, "=>"))
    parser_fail_expecting(parser, "'if', 'let' or '=>'");
  while (parser_at(parser, "=>"))
    parse_arm(parser);
  if (borrows)
    parser->lexer = resume;
}

// pattern = [ "part" name ] { loop } line { line }
static void parse_pattern(Parser *parser, const Rule *rule) {
  Form *form = parser->form = arena_new(parser->arena, Form);
  form->rule = rule;
  form->access_line = NO_VARIABLE;
  form->place = (FormPlace){location_of(parser->source, parser_position(parser)).offset,
                            parser->reading.present, parser->reading.part};
  form->variables.items = parser->variables;
  parser->out_of_scope = 0;
  if (parser_accept(parser, "part")) {
    parser_expect_kind(parser, TOKEN_WORD, "the part's name");
    parser_expect_line_end(parser);
  }
  for (; parser_accept(parser, "for"); parser_expect_line_end(parser))
    parse_loop(parser);
  if (parser->reading.name_count > 1 && !form->loops.count)
    parser_fail_expecting(parser, "a 'for' with a row for each of the rule's names");
  vec_reserve(parser->arena, &form->lines, 2);
  for (;
       parser_at_kind(parser, TOKEN_VALUE) || parser_at(parser, "each") || parser_at_store(parser);
       parser_expect_line_end(parser))
    parse_pattern_line(parser);
  parser_finish_pattern(parser);
  form->matches_target_opcode = form->target_opcode;
}

// form = pattern { clause } { arm }
static Form *parse_form(Parser *parser, const Rule *rule) {
  parse_pattern(parser, rule);
  while (accept_clause(parser))
    parser_expect_line_end(parser);
  parse_arms(parser);
  Form *form = parser->form;
  form->variables.items =
      arena_copy(parser->arena, parser->variables, form->variables.count * sizeof(Variable));
  form_compile(parser->arena, form);
  return form;
}

static void add_form(Parser *parser, Rule *rule, Form *form) {
  vec_each (root, &form->roots)
    add_root(parser, rule, *root);
  vec_push(parser->arena, &rule->forms, form);
}

// Gives the rule a form for each choice of the optional lines, the one without any first.
static void parse_form_variants(Parser *parser, Rule *rule) {
  Reading *reading = &parser->reading;
  Lexer start = parser->lexer;
  reading->present = 0;
  do {
    parser->lexer = start;
    reading->optional_count = 0;
    add_form(parser, rule, parse_form(parser, rule));
  } while (++reading->present < 1U << reading->optional_count);
}

// forms = form { ["or"] form }, with "or" before just those that do not begin a part
static void parse_forms(Parser *parser, Rule *rule) {
  bool is_split = parser_at(parser, "part");
  Map names = {0};
  do {
    if (parser_at(parser, "part")) {
      Lexer name = parser->lexer;
      lexer_advance(&name);
      if (map_slot(parser->arena, &names, name.token.text)->number++ || !is_split ||
          names.count > RULE_MAX_PARTS)
        parser_fail(parser, parser_position(parser),
                    "a rule may have %d parts, of different names, and no form above the first",
                    RULE_MAX_PARTS);
    }
    parser->reading.part = is_split ? 1U << (names.count - 1) : 1;
    parse_form_variants(parser, rule);
  } while (parser_accept(parser, "or") || parser_at(parser, "part"));
}

// native = "native" OPCODE { OPCODE }
static void parse_native(Parser *parser, Rule *rule) {
  parser->form = NULL;
  if (!(rule->native = native_find(rule->name)))
    parser_fail(parser, rule->name.data, "mirlab has no C code for this rule");
  do {
    const Expr *opcode = parse_opcode_literal(parser);
    if (!opcode)
      parser_fail_expecting(parser, "an opcode");
    add_root(parser, rule, opcode->opcode);
  } while (!parser_at_line_end(parser));
  parser_expect_line_end(parser);
}

Str comment_above(const Source *source, const char *line_start) {
  const char *text = source->text.data, *start = line_start;
  while (start > text && start[-1] == '\n') {
    const char *newline = memrchr(text, '\n', (size_t)(start - 1 - text));
    const char *line = newline ? newline + 1 : text;
    if (*line != '#')
      break;
    start = line;
  }
  return str_trim_right(str_between(start, line_start));
}

static void check_name_is_free(Parser *parser, Str name, const Rule *replaceable) {
  const Rule *rule = rules_find(parser->set, name);
  const Group *group = rules_find_group(parser->set, name);
  if ((!rule || rule == replaceable) && !group)
    return;
  diag_error(parser->diags, location_of(parser->source, name.data), "'%.*s' is already defined",
             STR_ARG(name));
  diag_note(parser->diags,
            rule ? location_of(rule->source, rule->name.data)
                 : location_of(group->source, group->name.data),
            "here");
  longjmp(parser->on_error, 1);
}

// body = native | forms
static void parse_rule_body(Parser *parser, const char *start, Str name) {
  bool is_built_in = parser->is_built_in;
  MapValue *slot = map_slot(parser->arena, &parser->set->rule_by_name, name);
  const Rule *old = slot->pointer;
  check_name_is_free(parser, name, old && old->is_built_in && !is_built_in ? old : NULL);
  Rule *rule = slot->pointer = arena_new(parser->arena, Rule);
  if (old)
    parser->set->rules.items[old->number] = rule;
  else
    vec_push(parser->arena, &parser->set->rules, rule);
  *rule = (Rule){.name = name,
                 .source = parser->source,
                 .target = parser->target,
                 .parts = ALL_PARTS,
                 .is_built_in = is_built_in,
                 .joins_every_pass = !is_built_in && (!old || old->target),
                 .has_siblings = parser->reading.name_count > 1,
                 .number = old ? old->number : parser->set->rules.count - 1};
  if (parser_accept(parser, "native"))
    parse_native(parser, rule);
  else
    parse_forms(parser, rule);
  rule->text = parser_text_since(parser, start);
}

// rule = "rule" name { [","] name } body
static void parse_rule(Parser *parser) {
  const char *start = parser_take(parser).data;
  VEC(Str) names = {0};
  do
    vec_push(parser->arena, &names,
             parser_expect_kind(parser, TOKEN_WORD, "a rule's name, of letters, digits and '_'"));
  while (parser_accept(parser, ",") || !parser_at_line_end(parser));
  parser_expect_line_end(parser);
  Lexer body = parser->lexer;
  for (uint32_t i = 0; i < names.count; i++) {
    parser->lexer = body;
    parser->reading = (Reading){.name_index = i, .name_count = names.count};
    parse_rule_body(parser, start, names.items[i]);
  }
}

// group = "group" name "=" { name }
static void parse_group(Parser *parser) {
  Group *group = arena_new(parser->arena, Group);
  group->name = parser_expect_kind(parser, TOKEN_WORD, "the group's name");
  group->source = parser->source;
  const Rule *rule = rules_find(parser->set, group->name);
  // The targets' rules have short names, which a user's older file may have given to a group.
  bool hides = rule && rule->is_built_in && rule->target && !parser->is_built_in;
  check_name_is_free(parser, group->name, hides ? rule : NULL);
  parser_expect(parser, "=");
  for (; !at_item(parser); parser_expect_line_end(parser))
    while (!parser_at_line_end(parser))
      vec_push(parser->arena, &group->members,
               parser_expect_kind(parser, TOKEN_WORD, "the name of a rule or group"));
  map_slot(parser->arena, &parser->set->group_by_name, group->name)->pointer = group;
  vec_push(parser->arena, &parser->set->groups, group);
}

// definition = "define" name [ "(" parameter { "," parameter } ")" ] "=" expression
static void parse_definition(Parser *parser) {
  const char *start = parser_take(parser).data;
  Definition *definition = arena_new(parser->arena, Definition);
  definition->number = parser->set->definitions.count;
  definition->source = parser->source;
  definition->is_built_in = parser->is_built_in;
  if (!char_is_lower(*parser_position(parser)))
    parser_fail_expecting(parser, "a lower-case name");
  Str name = definition->name = parser_take(parser);
  if (parser_accept(parser, "(")) {
    do {
      if (!parser_at_kind(parser, TOKEN_VALUE) && !parser_at_capital_name(parser))
        parser_fail_expecting(parser, "a capital name or a register");
      vec_push(parser->arena, &definition->parameters, parser_take(parser));
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
  }
  parser_expect(parser, "=");
  definition->body = parser_position(parser);
  while (!parser_at_line_end(parser))
    parser_take(parser);
  definition->text = parser_text_since(parser, start);
  parser_accept(parser, "\n");
  RuleSet *set = parser->set;
  vec_push(parser->arena, &set->definitions, definition);
  MapValue *slot =
      map_slot(parser->arena,
               parser->is_built_in ? &set->built_in_definitions : &set->users_definitions, name);
  if (parser->is_built_in && (slot->constant || map_find(&set->builtin_by_name, name)))
    parser_fail(parser, name.data, "'%.*s' is already defined", STR_ARG(name));
  slot->constant = definition;
}

// version = "format" NUMBER
static void parse_version(Parser *parser) {
  Str digits = parser_expect_kind(parser, TOKEN_NUMBER, "a version number");
  uint64_t version;
  if (!str_to_u64(digits, &version) || version != RULE_FORMAT_VERSION)
    parser_fail(parser, digits.data, "this mirlab reads rule format %d; the file needs a later one",
                RULE_FORMAT_VERSION);
  parser_expect_line_end(parser);
}

// target = "target" NAME
static void parse_target(Parser *parser) {
  Str name = parser_expect_kind(parser, TOKEN_WORD, "a target's name");
  const Target *own = parser->set->description;
  parser->target = own && str_equal(target_name(own), name) ? own : target_named(name);
  Buf names = {0};
  for (size_t i = 0; !parser->target && target_built_in(i); i++)
    buf_format(&names, "%s, ", target_name(target_built_in(i)).data);
  if (!parser->target)
    parser_fail(parser, name.data, "there is no target '%.*s'; name %sor that of --target-file",
                STR_ARG(name), buf_finish(&names, parser->arena).data);
  parser_expect_line_end(parser);
}

// file = [version] [target] { rule | group | definition }
static void parse_file(Parser *parser) {
  if (parser_accept(parser, "format"))
    parse_version(parser);
  if (parser_accept(parser, "target"))
    parse_target(parser);
  while (!parser_at_kind(parser, TOKEN_END)) {
    if (parser_at(parser, "rule"))
      parse_rule(parser);
    else if (parser_accept(parser, "group"))
      parse_group(parser);
    else if (parser_at(parser, "define"))
      parse_definition(parser);
    else if (parser_at_kind(parser, TOKEN_VALUE))
      parser_fail_expecting(parser, "a line such as 'rule my_name' first");
    else
      parser_fail_expecting(parser, "'rule', 'group' or 'define'");
  }
}

void rules_index_functions(RuleSet *set) {
  map_reserve(&set->arena, &set->built_in_definitions, set->definitions.count);
  vec_each (definition, &set->definitions)
    map_slot(&set->arena, &set->built_in_definitions, (*definition)->name)->constant = *definition;
  for (const Builtin *const *family = BUILTIN_FAMILIES; *family; family++)
    for (const Builtin *builtin = *family; builtin->usage; builtin++)
      map_slot(&set->arena, &set->builtin_by_name, builtin_name(builtin))->constant = builtin;
}

bool rules_read(RuleSet *set, const Source *source, bool is_built_in, Diags *diags) {
  if (!set->builtin_by_name.count)
    rules_index_functions(set);
  Parser parser = {.lexer = lexer_start(source->text),
                   .set = set,
                   .is_built_in = is_built_in,
                   .arena = &set->arena,
                   .source = source,
                   .diags = diags};
  if (setjmp(parser.on_error))
    return false;
  parse_file(&parser);
  return true;
}

const Rule *rules_find(const RuleSet *set, Str name) { return map_get(&set->rule_by_name, name); }

const Group *rules_find_group(const RuleSet *set, Str name) {
  return map_get(&set->group_by_name, name);
}

void rules_free(RuleSet *set) {
  arena_free(&set->arena);
  *set = (RuleSet){0};
}
