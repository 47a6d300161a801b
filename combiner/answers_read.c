// Parses an .answers file of target hooks. docs/passes.md gives the grammar.
#include "combiner/answer_lines.h"

#include "base/limits.h"

typedef struct Reader {
  Arena *arena;
  const Source *source;
  Diags *diags;
  TargetAnswers *answers;
  Str rest;      // of the line
  Str word;      // the next one; empty at the end of the line
  Map set_names; // to a TypeSet *
} Reader;

static bool is_punctuation(char c) { return c == ':' || c == ','; }

static Str advance(Reader *reader) {
  Str taken = reader->word, rest = str_trim_left(reader->rest);
  size_t size = rest.size && is_punctuation(rest.data[0]);
  if (!size)
    while (size < rest.size && !char_is_space(rest.data[size]) && !is_punctuation(rest.data[size]))
      size++;
  reader->word = str_take(rest, size);
  reader->rest = str_drop(rest, size);
  return taken;
}

static bool accept(Reader *reader, const char *word) {
  if (!str_is(reader->word, word))
    return false;
  advance(reader);
  return true;
}

static bool expected(Reader *reader, const char *what) {
  return diag_error(reader->diags, location_of(reader->source, reader->word.data), "expected %s",
                    what);
}

static bool at_item(const Reader *reader) {
  return reader->word.size && !is_punctuation(reader->word.data[0]);
}

static bool read_number(Reader *reader, int64_t least, int64_t most, int64_t *number) {
  Str digits = reader->word;
  bool is_negative = str_consume(&digits, "-");
  uint64_t size;
  if (!str_to_u64(digits, &size) || size > INT64_MAX)
    return expected(reader, "a number");
  *number = is_negative ? -(int64_t)size : (int64_t)size;
  if (*number < least || *number > most)
    return expected(reader, "a number in range");
  advance(reader);
  return true;
}

static bool read_count(Reader *reader, uint32_t *count) {
  int64_t number = 0;
  bool is_read = read_number(reader, 0, LIMIT_INTEGER_BITS, &number);
  *count = (uint32_t)number;
  return is_read;
}

static bool take_count(Str *text, uint32_t *count) {
  size_t size = 0;
  for (*count = 0; size < text->size && char_is_digit(text->data[size]); size++)
    if ((*count = *count * 10 + (uint32_t)(text->data[size] - '0')) > LIMIT_INTEGER_BITS)
      return false;
  *text = str_drop(*text, size);
  return size > 0;
}

// type = ("v" lanes)? ("s" bits | "p" space)
static bool parse_type(Str text, Type *type) {
  uint32_t lanes = 0, number;
  if (str_consume(&text, "v") && !take_count(&text, &lanes))
    return false;
  bool is_pointer = str_consume(&text, "p");
  if ((!is_pointer && !str_consume(&text, "s")) || !take_count(&text, &number))
    return false;
  *type = type_vector(lanes, is_pointer ? type_pointer(number, 0) : type_scalar(number));
  return text.size == 0;
}

// pattern = type | "any" | "scalar" | "*" type | ".." type | "%" bits
static bool parse_pattern(Str text, TypePattern *pattern) {
  *pattern = (TypePattern){.kind = str_consume(&text, "*")    ? PATTERN_LANE
                                   : str_consume(&text, "..") ? PATTERN_UP_TO
                                                              : PATTERN_EXACT};
  if (parse_type(text, &pattern->type))
    return true;
  if (pattern->kind != PATTERN_EXACT)
    return false;
  uint32_t bits;
  if (str_consume(&text, "%") && take_count(&text, &bits)) {
    *pattern = (TypePattern){PATTERN_MULTIPLE, type_scalar(bits)};
    return bits && !text.size;
  }
  pattern->kind = str_is(text, "scalar") ? PATTERN_SCALAR : PATTERN_ANY;
  return str_is(text, "scalar") || str_is(text, "any");
}

// set = (pattern | name)+
static bool read_set(Reader *reader, TypeSet *set) {
  do {
    TypePattern pattern;
    const MapValue *named;
    if (parse_pattern(reader->word, &pattern)) {
      vec_push(reader->arena, set, pattern);
    } else if ((named = map_find(&reader->set_names, reader->word))) {
      vec_append(reader->arena, set, (const TypeSet *)named->constant);
    } else {
      return expected(reader, "a type such as s32, p0 or v4s16, or the name of a set");
    }
    if (set->count > LIMIT_NESTING)
      return expected(reader, "a smaller set");
    advance(reader);
  } while (at_item(reader));
  return true;
}

static bool read_colon(Reader *reader) { return accept(reader, ":") || expected(reader, "':'"); }

// cases = ("if" ("!"? name)+)? ":" set ("," set)*
static bool read_cases(Reader *reader, AnswerLine *line) {
  if (accept(reader, "if"))
    while (at_item(reader)) {
      Condition condition = {.name = advance(reader)};
      condition.is_negated = str_consume(&condition.name, "!");
      vec_push(reader->arena, &line->conditions, condition);
    }
  if (!read_colon(reader))
    return false;
  for (size_t i = 0; i < OPCODE_MAX_TYPES && (i == 0 || accept(reader, ",")); i++)
    if (!read_set(reader, &line->sets[i]))
      return false;
  return true;
}

static void file_under(Reader *reader, uint32_t topic, const AnswerLine *line) {
  AnswerLink **place = &reader->answers->index->topics[topic];
  AnswerLink *link = arena_new(reader->arena, AnswerLink);
  *link = (AnswerLink){line, *place};
  *place = link;
}

static bool read_booleans(Reader *reader, BooleanContents *contents) {
  static const char *const names[] = BOOLEAN_CONTENTS_NAMES;
  for (*contents = 0; *contents < COUNT_OF(names); ++*contents)
    if (accept(reader, names[*contents]))
      return true;
  return expected(reader, "low-bit, zero-or-one or zero-or-minus-one");
}

static bool read_legality(Reader *reader, AnswerLine *line) {
  do {
    Opcode opcode;
    if (!opcode_find(reader->word.data, reader->word.size, &opcode))
      return expected(reader, "a generic opcode");
    file_under(reader, TOPIC_FIRST_OPCODE + opcode, line);
    advance(reader);
  } while (at_item(reader) && !str_is(reader->word, "if"));
  return true;
}

// What a line is about, up to its conditions.
static bool read_topic(Reader *reader, AnswerLine *line) {
  static const char *const legalities[] = {[LEGALITY_UNSUPPORTED] = "unsupported",
                                           [LEGALITY_OTHER] = "illegal",
                                           [LEGALITY_WIDENED] = "widened",
                                           [LEGALITY_CUSTOM] = "custom",
                                           [LEGALITY_LEGAL] = "legal"};
  for (Legality legality = 0; legality < COUNT_OF(legalities); legality++)
    if (accept(reader, legalities[legality])) {
      line->legality = legality;
      return read_legality(reader, line);
    }
  if (accept(reader, "shift_amount")) {
    file_under(reader, TOPIC_SHIFT_AMOUNT, line);
    return parse_type(reader->word, &line->amount) ? advance(reader),
           true                                    : expected(reader, "a type");
  }
  if (accept(reader, "offsets")) {
    file_under(reader, TOPIC_OFFSETS, line);
    line->offsets.is_scaled = accept(reader, "scaled");
    return read_number(reader, -INT64_MAX, INT64_MAX, &line->offsets.least) &&
           read_number(reader, line->offsets.least, INT64_MAX, &line->offsets.most);
  }
  if (accept(reader, "fast_at_alignment")) {
    file_under(reader, TOPIC_FAST_ACCESS, line);
    return read_count(reader, &line->alignment);
  }
  Question question;
  if (!question_find(reader->word, &question))
    return expected(reader, "the name of a question");
  advance(reader);
  file_under(reader, question, line);
  return true;
}

static bool read_feature(Reader *reader) {
  Str name = advance(reader);
  if (!read_colon(reader))
    return false;
  Str sources = str_between(reader->word.data, str_end(reader->rest));
  map_slot(reader->arena, &reader->answers->index->features, name)->constant =
      str_copy(reader->arena, sources).data;
  reader->word.size = 0;
  return true;
}

static bool read_line(Reader *reader) {
  TargetAnswers *answers = reader->answers;
  if (accept(reader, "after_legalizer")) {
    answers->after_legalizer = true;
    return true;
  }
  if (accept(reader, "booleans"))
    return read_booleans(reader, &answers->scalar_booleans) &&
           read_booleans(reader, &answers->vector_booleans);
  if (accept(reader, "vector_index_bits"))
    return read_count(reader, &answers->vector_index_bits);
  if (accept(reader, "repeated_divisors"))
    return read_count(reader, &answers->repeated_divisors);
  if (accept(reader, "index_step_bits"))
    return read_count(reader, &answers->index_step_bits);
  if (accept(reader, "set")) {
    Str name = advance(reader);
    TypeSet *set = arena_new(reader->arena, TypeSet);
    if (!read_colon(reader) || !read_set(reader, set))
      return false;
    map_slot(reader->arena, &reader->set_names, name)->pointer = set;
    return true;
  }
  if (accept(reader, "feature"))
    return read_feature(reader);
  AnswerLine *line = arena_new(reader->arena, AnswerLine);
  return read_topic(reader, line) && read_cases(reader, line);
}

Str take_statement(Str *text) {
  const char *start = text->data;
  Str line;
  do
    line = str_cut(text, '\n');
  while (line.size && str_starts_with(*text, " "));
  Str statement = str_between(start, line.data + line.size);
  return str_cut(&statement, '#');
}

bool answers_read(Arena *arena, const Source *source, Str text, TargetAnswers *answers,
                  Diags *diags) {
  if (!answers->index)
    answers->index = arena_new(arena, AnswerIndex);
  Reader reader = {.arena = arena, .source = source, .diags = diags, .answers = answers};
  while (text.size) {
    reader.rest = take_statement(&text);
    advance(&reader);
    if (reader.word.size && !read_line(&reader))
      return false;
    if (reader.word.size)
      return expected(&reader, "the end of the line");
  }
  return true;
}
