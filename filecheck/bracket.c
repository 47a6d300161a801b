#include "filecheck/bracket.h"

#define UNBALANCED "brackets ([ ]) not balanced"
#define BAD_CLASS "invalid character class"
#define BAD_ELEMENT "invalid collating element"
#define BAD_RANGE "invalid character range"

static const struct {
  char name[8];
  char ranges[10]; // pairs of a first and a last character
} CLASSES[] = {
    {"alnum", "09AZaz"},   {"alpha", "AZaz"},   {"blank", "  \t\t"}, {"cntrl", "\1\37\177\177"},
    {"digit", "09"},       {"graph", "!~"},     {"lower", "az"},     {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "  \t\r"}, {"upper", "AZ"},     {"xdigit", "09AFaf"},
};

// POSIX's names for the characters that are not letters, in ASCII order; a slash gives a synonym.
static const char CHARACTER_NAMES[] =
    "NUL SOH STX ETX EOT ENQ ACK BEL/alert BS/backspace HT/tab LF/newline VT/vertical-tab "
    "FF/form-feed CR/carriage-return SO SI DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC IS4/FS "
    "IS3/GS IS2/RS IS1/US space exclamation-mark quotation-mark number-sign dollar-sign "
    "percent-sign ampersand apostrophe left-parenthesis right-parenthesis asterisk plus-sign comma "
    "hyphen/hyphen-minus period/full-stop slash/solidus zero one two three four five six seven "
    "eight nine colon semicolon less-than-sign equals-sign greater-than-sign question-mark "
    "commercial-at left-square-bracket backslash/reverse-solidus right-square-bracket "
    "circumflex/circumflex-accent underscore/low-line grave-accent left-brace/left-curly-bracket "
    "vertical-line right-brace/right-curly-bracket tilde DEL";

static bool find_named_character(Str name, char *character) {
  Str entries = str_from(CHARACTER_NAMES);
  for (int code = 0; entries.size; code++) {
    while (char_is_letter((char)code))
      code++;
    for (Str synonyms = str_cut(&entries, ' '); synonyms.size;)
      if (str_equal(str_cut(&synonyms, '/'), name)) {
        *character = (char)code;
        return true;
      }
  }
  return false;
}

static void add_range(ByteSet *set, int first, int last) {
  for (int code = first; code <= last; code++)
    byte_set_add(set, (unsigned char)code);
}

// The inside of [.name.] or [=name=], and the closing pair.
static const char *parse_element(Str *rest, const char *closing, char *character) {
  const char *end = str_find(*rest, str_from(closing));
  if (!end)
    return UNBALANCED;
  Str name = str_between(rest->data, end);
  *rest = str_drop(*rest, name.size + strlen(closing));
  if (name.size != 1)
    return find_named_character(name, character) ? NULL : BAD_ELEMENT;
  *character = name.data[0];
  return NULL;
}

static const char *parse_character(Str *rest, char *character) {
  if (!rest->size)
    return UNBALANCED;
  if (str_consume(rest, "[."))
    return parse_element(rest, ".]", character);
  *character = rest->data[0];
  *rest = str_drop(*rest, 1);
  return NULL;
}

static const char *parse_class(Str *rest, ByteSet *set) {
  if (!rest->size)
    return UNBALANCED;
  Str name = str_cut_while(rest, char_is_letter);
  for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
    if (!str_is(name, CLASSES[i].name))
      continue;
    for (const char *range = CLASSES[i].ranges; *range; range += 2)
      add_range(set, range[0], range[1]);
    if (!rest->size)
      return UNBALANCED;
    return str_consume(rest, ":]") ? NULL : BAD_CLASS;
  }
  return BAD_CLASS;
}

// term = "[:" class ":]" | "[=" element "=]" | character ["-" character]
static const char *parse_term(Str *rest, ByteSet *set) {
  char first = 0;
  if (str_starts_with(*rest, "-"))
    return BAD_RANGE;
  if (str_consume(rest, "[:"))
    return parse_class(rest, set);
  if (str_consume(rest, "[=")) {
    if (str_starts_with(*rest, "-") || str_starts_with(*rest, "]"))
      return BAD_ELEMENT;
    const char *error = parse_element(rest, "=]", &first);
    byte_set_add(set, first);
    return error;
  }
  const char *error = parse_character(rest, &first);
  char last = first;
  if (!error && rest->size > 1 && rest->data[1] != ']' && str_consume(rest, "-"))
    error = parse_character(rest, &last);
  if (error)
    return error;
  // LLVM orders the ends of a range as signed bytes.
  add_range(set, (int8_t)first, (int8_t)last);
  return (int8_t)first <= (int8_t)last ? NULL : BAD_RANGE;
}

void byte_set_add_other_cases(ByteSet *set) {
  for (int upper = 'A', lower = 'a'; upper <= 'Z'; upper++, lower++)
    if (byte_set_has(set, upper) || byte_set_has(set, lower)) {
      byte_set_add(set, upper);
      byte_set_add(set, lower);
    }
}

void byte_set_invert(ByteSet *set) {
  byte_set_add(set, '\n');
  for (size_t i = 0; i < COUNT_OF(set->words); i++)
    set->words[i] = ~set->words[i];
}

const char *bracket_parse(Str *rest, bool ignore_case, ByteSet *set) {
  bool inverted = str_consume(rest, "^");
  if (str_consume(rest, "]"))
    byte_set_add(set, ']');
  else if (str_consume(rest, "-"))
    byte_set_add(set, '-');
  while (rest->size && !str_starts_with(*rest, "]") && !str_starts_with(*rest, "-]")) {
    const char *error = parse_term(rest, set);
    if (error)
      return error;
  }
  if (str_consume(rest, "-"))
    byte_set_add(set, '-');
  if (ignore_case)
    byte_set_add_other_cases(set);
  if (inverted)
    byte_set_invert(set);
  return str_consume(rest, "]") ? NULL : UNBALANCED;
}
