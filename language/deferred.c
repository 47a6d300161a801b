// Built-in rules whose forms are parsed when first needed: see language/rule_index.h.
#include "language/parser.h"
#include "language/rule_index.h"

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

void parser_skip_to(Parser *parser, const char *end) {
  parser->lexer = lexer_start(str_between(end, parser->lexer.end));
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
  parser_skip_to(parser, start + built_in_rule_index[rule->number].text_size);
}

// Where the parser stood after the pattern.
typedef struct FormRest {
  Lexer lexer;
  Reading reading;
  uint32_t index;
} FormRest;

static Form *read_pattern(Parser *parser, const Rule *rule, uint32_t index) {
  const Opening *opening = rule_openings(NULL, rule).items;
  while (opening->form != index)
    opening++;
  parser->lexer = lexer_start(str_drop(rule->source->text, opening->place.offset));
  parser->reading = (Reading){rule->deferred->name_index, rule->deferred->name_count,
                              opening->place.present, .part = opening->place.part};
  Form *pattern = parse_form_pattern(parser, rule);
  FormRest rest = {parser->lexer, parser->reading, index};
  pattern->rest = arena_copy(parser->arena, &rest, sizeof rest);
  return pattern;
}

static Form *read_rest(Parser *parser, const Form *pattern) {
  parser->lexer = pattern->rest->lexer;
  parser->reading = pattern->rest->reading;
  return parse_form_rest(parser, pattern);
}

// Reads the next part of a form of which `known` has been read, unless another thread has done so.
static const Form *read_on(const Rule *rule, uint32_t index, const Form *known) {
  LateReader *reader = rule->deferred->reader;
  Diags diags = {0};
  Parser parser = {.set = &reader->names,
                   .is_built_in = true,
                   .arena = &reader->names.arena,
                   .source = rule->source,
                   .target = rule->target,
                   .diags = &diags};
  if (setjmp(parser.on_error))
    abort(); // the build has parsed this very text
  pthread_mutex_lock(&reader->lock);
  Form *form = rule->forms.items[index];
  if (form == known) {
    form = known ? read_rest(&parser, known) : read_pattern(&parser, rule, index);
    __atomic_store_n(&rule->forms.items[index], form, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&reader->lock);
  return form;
}

const Form *rule_read_form(const Rule *rule, uint32_t index) { return read_on(rule, index, NULL); }

const Form *form_completed(const Form *pattern) {
  return read_on(pattern->rule, pattern->rest->index, pattern);
}
