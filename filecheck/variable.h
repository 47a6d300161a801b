// String and numeric variables. A name has one entry, found when a pattern is parsed, so that
// matching looks nothing up.
#pragma once

#include "base/map.h"

typedef struct NumberFormat {
  char conversion; // 'u', 'd', 'x' or 'X'; 0 for none
  bool hex_prefix;
  uint16_t precision;
} NumberFormat;

typedef struct Binding {
  const char *text; // NULL if it has never been set
  uint32_t size;
  uint32_t scope; // the CHECK-LABEL block that set it
} Binding;

typedef struct Variable {
  Str name;
  Binding string;
  Binding number; // as it was written, in `format`
  bool declared_as_string, declared_as_number;
  NumberFormat format;
  uint32_t number_line; // of the directive that declared the number by defining it; else 0
  // The serial numbers of the last patterns to mention it, and the piece that defined it there.
  uint32_t used_by, defined_by, defining_piece;
} Variable;

// Set `arena`, and zero the rest.
typedef struct Variables {
  Arena *arena;
  Map by_name;
  uint32_t scope; // advancing it forgets every variable whose name does not start with '$'
  uint32_t line;  // the value of @LINE; 0 for none
} Variables;

Variable *variable_named(Variables *variables, Str name);
void variable_bind(const Variables *variables, Binding *binding, Str value);
// False if it has no value now.
bool variable_read(const Variables *variables, const Variable *variable, const Binding *binding,
                   Str *value);

typedef struct NameResult {
  Str name; // if there is an error, just its place
  const char *error;
} NameResult;

// name = ["$" | "@"] (letter | "_") (letter | digit | "_")*
// Nothing is consumed if there is an error.
NameResult variable_parse_name(Str *rest);

static inline bool char_is_blank(char c) { return c == ' ' || c == '\t'; }

static inline Str skip_blanks(Str text) {
  while (text.size && char_is_blank(text.data[0]))
    text = (Str){text.data + 1, text.size - 1};
  return text;
}

static inline Str drop_trailing_blanks(Str text) {
  while (text.size && char_is_blank(text.data[text.size - 1]))
    text.size--;
  return text;
}
