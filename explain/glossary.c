#include "explain/glossary.h"

#include "explain/reference.h"
#include "explain/vocabulary.h"
#include "language/builtin.h"
#include "language/parser.h"
#include "semantics/opcodes/meaning.h"

void glossary_add(Glossary *glossary, Str word) {
  if (!map_slot(glossary->arena, &glossary->seen, word)->number++)
    vec_push(glossary->arena, &glossary->words, word);
}

void glossary_add_words_of(Glossary *glossary, Str text) {
  for (; text.size; text = str_drop(text, 1)) {
    Str word = str_cut_while(&text, char_is_word);
    if (word.size)
      glossary_add(glossary, word);
  }
}

static void write_entry(Json *json, const char *word, const char *kind, Str usage, Str text) {
  json_begin_object(json_key(json, word));
  json_text(json_key(json, "kind"), kind);
  json_str(json_key(json, "usage"), str_trim(usage));
  json_str(json_key(json, "text"), str_trim(text));
  json_end_object(json);
}

static void describe_generic(Opcode opcode, Buf *usage, Buf *text) {
  opcode_print_form(usage, opcode_info(opcode));
  buf_format(text, "%s\n%s", opcode_summary(opcode),
             meaning_hazards(opcode) ? meaning_hazards(opcode) : "");
}

static void describe_properties(const Target *target, uint32_t opcode, Buf *text) {
  static const struct {
    uint32_t property;
    const char *words;
  } SENTENCES[] = {{DESC_RETURN, "returns"},    {DESC_CALL, "calls a function"},
                   {DESC_BRANCH, "branches"},   {DESC_COMPARE, "compares"},
                   {DESC_MAY_LOAD, "may load"}, {DESC_MAY_STORE, "may store"}};
  for (size_t i = 0; i < COUNT_OF(SENTENCES); i++)
    if (target_instr_properties(target, opcode) & SENTENCES[i].property)
      buf_format(text, " It %s.", SENTENCES[i].words);
}

// Nearly every function has a selected instruction, and reading the meanings takes a while, so
// they are quoted only for the opcodes that rules can name.
static void describe_targets_own(const Glossary *glossary, uint32_t opcode, Buf *usage, Buf *text) {
  const Target *target = glossary->module->target;
  Str name = target_opcode_name(target, opcode);
  bool is_generic = target_instr_properties(target, opcode) & DESC_GENERIC;
  const MeaningEntry *entry = rule_opcode_info(target, opcode)
                                  ? meanings_find(glossary->module->meanings, target, name)
                                  : NULL;
  buf_format(text, "%s of %s.", is_generic ? "A generic opcode" : "An instruction",
             target_name(target).data);
  describe_properties(target, opcode, text);
  if (!entry)
    buf_format(text, "\n'mirlab explain %s' shows its meaning, if it has one.", name.data);
  for (; entry; entry = entry->next) {
    Str cells = meaning_cells(glossary->arena, entry);
    buf_format(usage, "%.*s\n%s%.*s\n", STR_ARG(entry->text), cells.size ? "# with " : "",
               STR_ARG(cells));
  }
}

static void write_opcode(const Glossary *glossary, Json *json, const char *name, uint32_t opcode) {
  Buf usage = {0}, text = {0};
  if (opcode_is_target(opcode))
    describe_targets_own(glossary, opcode, &usage, &text);
  else
    describe_generic(opcode, &usage, &text);
  write_entry(json, name, "opcode", buf_finish(&usage, glossary->arena),
              buf_finish(&text, glossary->arena));
}

static void write_word(const Glossary *glossary, Json *json, Str word) {
  const RuleSet *set = glossary->set;
  const char *name = str_copy(glossary->arena, word).data;
  const Definition *definition = map_get(&set->users_definitions, word);
  definition = definition ? definition : map_get(&set->built_in_definitions, word);
  const Builtin *builtin = map_get(&set->builtin_by_name, word);
  uint32_t opcode;
  if (target_find_opcode(glossary->module->target, word, &opcode))
    write_opcode(glossary, json, name, opcode);
  else if (definition)
    write_entry(json, name, "function", definition->text,
                comment_above(definition->source, definition->text.data));
  else if (builtin)
    write_entry(json, name, "function", str_from(builtin->usage), str_from(builtin->help));
}

void glossary_to_json(const Glossary *glossary, Json *json) {
  json_begin_object(json);
  for (const VocabularyEntry *entry = VOCABULARY; entry->word; entry++)
    write_entry(json, entry->word, "word", STR(""), str_from(entry->summary));
  vec_each (word, &glossary->words)
    write_word(glossary, json, *word);
  json_end_object(json);
}
