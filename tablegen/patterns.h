// Reads the `match` or `apply` of a record, on one path through its alternatives.
//
// In the JSON a dag is {operator, args}, and each of its arguments a pair of a value and a name.
#pragma once

#include "mir/field.h"
#include "tablegen/draft.h"

typedef struct Alias {
  Str name, name_in_draft;
} Alias;

// The names of a pattern fragment: its parameters, and a prefix for the rest.
typedef struct Scope {
  Arguments parameters, given;
  Str prefix;
  uint32_t depth;
  VEC(Alias) operands, lines; // what its C++ may name; a line is known by its first result
} Scope;

typedef struct Code {
  Str text;
  const Scope *scope;
} Code;

typedef struct Patterns {
  Lines lines;
  VEC(Code) code;
} Patterns;

typedef struct Translator {
  const Map *records;
  Arena *arena;
  Draft *draft;
  uint32_t pattern_count;
} Translator;

static inline bool refuse(Translator *t, const char *problem, Str subject) {
  return draft_refuse(t->draft, "%s%.*s", problem, STR_ARG(subject));
}

// Whether the record derives from the class.
static inline bool record_is(const Field *record, const char *class) {
  const Field *classes = field_find(record, "!superclasses");
  return each_finds(each_field (each, classes), str_is(each->text, class));
}

static inline const Field *record_named(const Translator *t, Str name) {
  return map_get(t->records, name);
}

static inline Str operator_of(const Field *dag) {
  return field_text(field_find(dag, "operator"), "def");
}
static inline const Field *value_of(const Field *pair) {
  static const Field NOTHING;
  return pair->count ? pair->items : &NOTHING;
}
static inline Str name_of(const Field *pair) {
  return pair->count > 1 && pair->items[1].is_quoted ? pair->items[1].text : STR("");
}

#define each_argument(pair, dag) each_field (pair, field_find(dag, "args"))

Str new_name(Translator *t);
// What the draft calls a name of the scope.
Str own_name(Translator *t, const Scope *scope, Str name);
void read_patterns(Translator *t, Scope *scope, const Field *dag, Patterns *patterns);
