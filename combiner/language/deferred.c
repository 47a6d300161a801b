// Built-in rules whose forms are parsed when first needed: see combiner/outline.h.
#include "combiner/language/parser.h"
#include "combiner/outline.h"

#include <pthread.h>
#include <stdlib.h>

struct LateReader {
  pthread_mutex_t lock;
  RuleSet names; // the built-in definitions and functions, and an arena for the forms
};

struct DeferredForms {
  LateReader *reader;
  uint32_t name_index, name_count;
};

void rules_defer_forms(RuleSet *set) {
  set->late_reader = arena_new(&set->arena, LateReader);
  pthread_mutex_init(&set->late_reader->lock, NULL);
}

void late_reader_free(LateReader *reader) {
  if (!reader)
    return;
  pthread_mutex_destroy(&reader->lock);
  arena_free(&reader->names.arena);
}

void parser_defer_forms(Parser *parser, Rule *rule, const char *start) {
  LateReader *reader = parser->set->late_reader;
  reader->names.built_in_definitions = parser->set->built_in_definitions;
  reader->names.builtin_by_name = parser->set->builtin_by_name;
  rule->deferred = arena_new(parser->arena, DeferredForms);
  *rule->deferred = (DeferredForms){reader, parser->reading.name_index, parser->reading.name_count};
  Openings openings = rule_openings(parser->arena, rule);
  vec_each (opening, &openings)
    parser_add_root(parser, rule, opening->opcode);
  vec_resize(parser->arena, &rule->forms, vec_last(&openings).form + 1U);
  const char *end = start + built_in_outlines[rule->number].text_size;
  parser->lexer = lexer_start(str_between(end, parser->lexer.end));
}

static Form *read_form(const Rule *rule, FormPlace place) {
  const DeferredForms *deferred = rule->deferred;
  RuleSet *names = &deferred->reader->names;
  Diags diags = {0};
  Parser parser = {
      .lexer = lexer_start(str_drop(rule->source->text, place.offset)),
      .set = names,
      .is_built_in = true,
      .arena = &names->arena,
      .source = rule->source,
      .diags = &diags,
      .reading = {deferred->name_index, deferred->name_count, .present = place.present}};
  if (setjmp(parser.on_error))
    abort(); // the build has parsed this very text
  return parse_form(&parser, rule);
}

const Form *rule_read_form(const Rule *rule, uint32_t index) {
  const Opening *opening = rule_openings(NULL, rule).items;
  while (opening->form != index)
    opening++;
  pthread_mutex_lock(&rule->deferred->reader->lock);
  Form **form = &rule->forms.items[index];
  if (!*form)
    __atomic_store_n(form, read_form(rule, opening->place), __ATOMIC_RELEASE);
  pthread_mutex_unlock(&rule->deferred->reader->lock);
  return *form;
}
