#include "explain/reference.h"

#include "base/suggest.h"
#include "explain/vocabulary.h"
#include "language/builtin.h"
#include "language/parser.h"

enum { LABEL_WIDTH = 12, PAGE_WIDTH = 100 };

void print_field(Buf *out, const char *label, Str words) {
  size_t column = PAGE_WIDTH;
  for (Str word; (word = str_next_word(&words)).size; column += word.size + 1) {
    if (column + word.size >= PAGE_WIDTH) {
      buf_format(out, "%s%-*s", *label ? "" : "\n", LABEL_WIDTH - 1, label);
      column = LABEL_WIDTH - 1;
      label = "";
    }
    buf_format(out, " %.*s", STR_ARG(word));
  }
  if (!*label)
    buf_char(out, '\n');
}

void flush_field(Buf *out, const char *label, Buf *words) {
  print_field(out, label, buf_view(words));
  buf_free(words);
}

static void print_lines(Buf *out, Str text, const char *prefix) {
  while (text.size) {
    Str line = str_trim_right(str_cut(&text, '\n'));
    buf_format(out, "%s%.*s\n", prefix, STR_ARG(line));
  }
}

void rule_print_text(Buf *out, const Rule *rule, const char *prefix) {
  print_lines(out, comment_above(rule->source, rule->text.data), prefix);
  print_lines(out, str_trim_right(rule->text), prefix);
}

static void print_groups(Buf *out, const RuleSet *set, Str name) {
  Buf names = {0};
  vec_each (group, &set->groups)
    vec_each (member, &(*group)->members)
      if (str_equal(*member, name))
        buf_format(&names, " %.*s", STR_ARG((*group)->name));
  flush_field(out, "groups", &names);
}

static bool print_passes(Buf *out, const RuleSet *set, const Rule *rule, Diags *diags) {
  Buf names = {0};
  for (size_t i = 0; pass_name_at(i).size && !diags->error_count; i++) {
    Pass *pass = pass_new(set, pass_name_at(i), NULL, diags);
    for (uint32_t number = 0; pass && number < pass->rules.count; number++) {
      if (pass->rules.items[number]->number != rule->number)
        continue;
      buf_format(&names, "%s %.*s", names.size ? "," : "", STR_ARG(pass->name));
      if (number < pass->numbered_count)
        buf_format(&names, " (#%u)", number);
    }
    pass_free(pass);
  }
  flush_field(out, "passes", &names);
  return !diags->error_count;
}

static bool print_rule(Buf *out, const RuleSet *set, const Rule *rule, Diags *diags) {
  rule_print_text(out, rule, "");
  Position position = {0};
  source_seek(rule->source, &position, (size_t)(rule->text.data - rule->source->text.data));
  buf_format(out, "\n%-*s%s:%zu%s\n", LABEL_WIDTH, "from", rule->source->name, position.line,
             rule->native ? ", and C code" : "");
  Buf roots = {0};
  vec_each (root, &rule->roots)
    buf_format(&roots, " %s", target_opcode_info(rule->target, *root)->name);
  flush_field(out, "tried on", &roots);
  print_groups(out, set, set->rules.items[rule->number]->name);
  return print_passes(out, set, rule, diags);
}

static void print_group(Buf *out, const RuleSet *set, const Group *group) {
  Buf members = {0};
  vec_each (member, &group->members)
    buf_format(&members, " %.*s", STR_ARG(*member));
  buf_format(out, "group %.*s\n\n", STR_ARG(group->name));
  flush_field(out, "members", &members);
  print_groups(out, set, group->name);
}

static void print_builtin(Buf *out, const Builtin *builtin) {
  buf_format(out, "%-34s %s\n", builtin->usage, builtin->help);
}

static void print_definition(Buf *out, const Definition *definition) {
  print_lines(out, comment_above(definition->source, definition->text.data), "");
  print_lines(out, definition->text, "");
}

static bool print_function(Buf *out, const RuleSet *set, Str name) {
  const MapValue *found;
  if ((found = map_find(&set->users_definitions, name)) ||
      (found = map_find(&set->built_in_definitions, name)))
    print_definition(out, found->constant);
  else if ((found = map_find(&set->builtin_by_name, name)))
    print_builtin(out, found->constant);
  return found != NULL;
}

static void print_term(Buf *out, const VocabularyEntry *entry) {
  buf_format(out, "%s\n\n", entry->word);
  print_field(out, "means", str_from(entry->summary));
  print_field(out, "details", str_from(entry->details ? entry->details : ""));
  Flags flag = flag_find(entry->word, strlen(entry->word));
  Buf opcodes = {0};
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_TARGET_FIRST; opcode++)
    if (opcode_info(opcode)->flags & flag)
      buf_format(&opcodes, " %s", opcode_name(opcode));
  flush_field(out, "opcodes", &opcodes);
  print_field(out, "see also", str_from(entry->related ? entry->related : ""));
}

static bool report_unknown(const RuleSet *set, Str name, Diags *diags) {
  Suggestion suggestion = {.typed = name};
  for (Opcode opcode = 0; opcode < OPCODE_TARGET_FIRST; opcode++)
    suggestion_offer(&suggestion, str_from(opcode_name(opcode)));
  vec_each (rule, &set->rules)
    suggestion_offer(&suggestion, (*rule)->name);
  vec_each (group, &set->groups)
    suggestion_offer(&suggestion, (*group)->name);
  for (const VocabularyEntry *entry = VOCABULARY; entry->word; entry++)
    suggestion_offer(&suggestion, str_from(entry->word));
  return diag_error(diags, NOWHERE,
                    "'%.*s' is no file, generic opcode, rule, group, function or term%s",
                    STR_ARG(name), suggestion_hint(&suggestion, &diags->arena));
}

bool reference_is_term(const RuleSet *set, Str name) {
  return vocabulary_find(name) && !map_find(&set->users_definitions, name);
}

bool reference_print(Buf *out, const RuleSet *set, Str name, Diags *diags) {
  Opcode opcode;
  const Rule *rule = rules_find_part(set, name, &diags->arena);
  if (rule)
    return print_rule(out, set, rule, diags);
  if (rules_find_group(set, name))
    print_group(out, set, rules_find_group(set, name));
  else if (opcode_find(name.data, name.size, &opcode))
    opcode_print_entry(out, set, opcode);
  else if (reference_is_term(set, name))
    print_term(out, vocabulary_find(name));
  else if (!print_function(out, set, name))
    return report_unknown(set, name, diags);
  return true;
}

void reference_list_opcodes(Buf *out) {
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_TARGET_FIRST; opcode++)
    buf_format(out, "%-24s %s\n", opcode_name(opcode), opcode_summary(opcode));
}

void reference_list_terms(Buf *out) {
  for (const VocabularyEntry *entry = VOCABULARY; entry->word; entry++)
    buf_format(out, "%-20s %s\n", entry->word, entry->summary);
}

void reference_list_rules(Buf *out, const RuleSet *set) {
  vec_each (rule, &set->rules) {
    Str comment = comment_above((*rule)->source, (*rule)->text.data),
        summary = str_trim(str_drop(str_cut(&comment, '\n'), 1));
    buf_format(out, "%-44.*s %.*s\n", STR_ARG((*rule)->name), STR_ARG(summary));
  }
}

void reference_list_functions(Buf *out, const RuleSet *set) {
  for (const Builtin *const *family = BUILTIN_FAMILIES; *family; family++) {
    for (const Builtin *builtin = *family; builtin->usage; builtin++)
      print_builtin(out, builtin);
    buf_char(out, '\n');
  }
  for (size_t i = 0; target_built_in(i); i++) {
    const Builtin *builtin = target_hooks(target_built_in(i))->rule_functions;
    if (!builtin)
      continue;
    buf_format(out, "After 'target %s':\n", target_name(target_built_in(i)).data);
    for (; builtin->usage; builtin++)
      print_builtin(out, builtin);
    buf_char(out, '\n');
  }
  vec_each (definition, &set->definitions)
    if (!(*definition)->is_built_in || !strcmp((*definition)->source->name, "common.rules"))
      print_definition(out, *definition);
}
