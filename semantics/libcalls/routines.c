#include "semantics/libcalls/routines.h"

enum { INT_BITS = 32, LONG_LONG_BITS = 64, LETTERS = 26 };

typedef struct Row {
  char name[sizeof "fminimum_numL"], signature[sizeof "v L&L&L"], results[sizeof "-0++"];
  bool is_partial;
  uint16_t opcode;
} Row;

static const Row ROWS[] = {
#define ROUTINE(name, opcode, signature) {name, signature, "", false, opcode},
#define PARTIAL(name, opcode, signature) {name, signature, "", true, opcode},
#define COMPARISON(name, results) {name, "i FF", results, false, G_FCMP},
#include "semantics/libcalls/routines.def"
};

// How a name spells a type.
typedef struct Mode {
  char capitals[sizeof "FG"], text[sizeof "f128"];
  uint8_t bits; // 0 for long double
  bool is_bfloat;
} Mode;

// A text comes before those that it starts with.
static const Mode MODES[] = {
    {"I", "si", 32, false},    {"I", "di", 64, false},  {"I", "ti", 128, false},
    {"FG", "hf", 16, false},   {"FG", "bf", 16, true},  {"FG", "sf", 32, false},
    {"FG", "df", 64, false},   {"FG", "xf", 80, false}, {"FG", "tf", 128, false},
    {"L", "f128", 128, false}, {"L", "f", 32, false},   {"L", "l", 0, false},
    {"L", "", 64, false},
};

static const Mode *take_mode(Str *name, char capital) {
  for (const Mode *mode = MODES; mode < MODES + COUNT_OF(MODES); mode++)
    if (strchr(mode->capitals, capital) && str_consume(name, mode->text))
      return mode;
  return NULL;
}

// `modes` gets what each capital stands for.
static bool matches(const Row *row, Str name, const Mode **modes) {
  for (const char *at = row->name; *at; at++)
    if (char_is_upper(*at) ? !(modes[*at - 'A'] = take_mode(&name, *at))
                           : !str_consume(&name, (char[]){*at, '\0'}))
      return false;
  return !name.size;
}

static const Row *find_row(Str name, const Mode **modes) {
  for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
    if (matches(row, name, modes))
      return row;
  return NULL;
}

bool routine_exists(Str name) { return find_row(name, (const Mode *[LETTERS]){0}); }

static Type type_of(char letter, CTypes types, const Mode **modes) {
  const Mode *mode = char_is_upper(letter) ? modes[letter - 'A'] : NULL;
  if (mode)
    return type_make(mode->is_bfloat ? TYPE_BFLOAT : TYPE_SCALAR,
                     mode->bits ? mode->bits : types.long_double_bits);
  switch (letter) {
  case 'v': return NO_TYPE;
  case 'p': return types.pointer;
  case 'l':
  case 'z': return type_scalar(types.pointer.bits);
  case 'q': return type_scalar(LONG_LONG_BITS);
  default: return type_scalar(INT_BITS);
  }
}

static CValue take_value(Str *signature, CTypes types, const Mode **modes) {
  bool is_output = str_consume(signature, "&");
  char letter = *signature->data;
  *signature = str_trim_left(str_drop(*signature, 1));
  return (CValue){type_of(letter, types, modes), char_is_upper(letter) && letter != 'I', is_output,
                  letter == 'b'};
}

bool routine_find(Str name, CTypes types, Routine *routine) {
  const Mode *modes[LETTERS] = {0};
  const Row *row = find_row(name, modes);
  if (!row)
    return false;
  Str signature = str_from(row->signature);
  *routine = (Routine){row->opcode, row->is_partial, row->results,
                       .result = take_value(&signature, types, modes)};
  while (signature.size)
    routine->parameters[routine->parameter_count++] = take_value(&signature, types, modes);
  uint32_t from = routine->parameters[0].type.bits, to = routine->result.type.bits;
  return from && (row->opcode != G_FPEXT || from < to) && (row->opcode != G_FPTRUNC || from > to);
}

bool routine_has_floats(const Routine *routine) {
  return routine->result.is_float || routine->parameters[0].is_float;
}
