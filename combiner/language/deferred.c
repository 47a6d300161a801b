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
  Lexer body;
  uint32_t name_index, name_count;
  bool is_read;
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
  *rule->deferred = (DeferredForms){reader, parser->lexer, parser->reading.name_index,
                                    .name_count = parser->reading.name_count};
  Openings openings = rule_openings(parser->arena, rule);
  vec_each (opening, &openings)
    parser_add_root(parser, rule, opening->opcode);
  const char *end = start + built_in_outlines[rule->number].text_size;
  parser->lexer = lexer_start(str_between(end, parser->lexer.end));
}

static void read_forms(Rule *rule) {
  const DeferredForms *deferred = rule->deferred;
  RuleSet *names = &deferred->reader->names;
  Diags diags = {0};
  Parser parser = {.lexer = deferred->body,
                   .set = names,
                   .is_built_in = true,
                   .arena = &names->arena,
                   .source = rule->source,
                   .diags = &diags,
                   .reading = {deferred->name_index, .name_count = deferred->name_count}};
  if (setjmp(parser.on_error))
    abort(); // the build has parsed this very text
  parse_forms(&parser, rule);
}

const Form *rule_form(const Rule *rule, uint32_t index) {
  DeferredForms *deferred = rule->deferred;
  if (deferred && !__atomic_load_n(&deferred->is_read, __ATOMIC_ACQUIRE)) {
    pthread_mutex_lock(&deferred->reader->lock);
    if (!deferred->is_read)
      read_forms((Rule *)rule);
    __atomic_store_n(&deferred->is_read, true, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&deferred->reader->lock);
  }
  return rule->forms.items[index];
}
