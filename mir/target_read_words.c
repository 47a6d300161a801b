// Cutting a description into statements, words and lists, and storing lists in the blob.
#include "base/limits.h"
#include "mir/target_reader.h"

enum { LONGEST_QUOTED = 60 };
// In entries, each of which stands for a few bytes of memory.
enum { WORD_COST = 8, NAME_COST = 32 };

#define QUOTED(text) STR_ARG(str_take(text, LONGEST_QUOTED))

void reader_fail(Reader *reader, const char *format, ...) {
  if (reader->failed)
    return;
  va_list arguments;
  va_start(arguments, format);
  diag_vadd(reader->diags, SEVERITY_ERROR, location_of(reader->source, reader->word.data), format,
            arguments);
  va_end(arguments);
  reader->failed = true;
  reader->at = reader->end;
}

bool reader_spend(Reader *reader, uint64_t work) {
  reader->work += work;
  if (reader->work > LIMIT_TARGET_ENTRIES)
    reader_fail(reader, "the description expands to more than %d entries", LIMIT_TARGET_ENTRIES);
  return !reader->failed;
}

// Skips blanks, comments and line ends, but stops before a line that starts a statement. That
// leaves `at` on the line's '\n'.
static void skip_blanks(Reader *reader) {
  const char *at = reader->at, *end = reader->end;
  while (at < end && (char_is_space(*at) || *at == '#')) {
    if (*at == '#') {
      const char *line_end = memchr(at, '\n', (size_t)(end - at));
      at = line_end ? line_end : end;
    } else if (*at == '\n' && at + 1 < end && !char_is_space(at[1]) && at[1] != '#') {
      break;
    } else {
      at++;
    }
  }
  reader->at = at;
}

// Empty at the end of the statement.
static Str peek_word(Reader *reader) {
  skip_blanks(reader);
  const char *end = reader->at;
  while (end < reader->end && !char_is_space(*end))
    end++;
  return str_between(reader->at, end);
}

static Str take_word(Reader *reader, Str word) {
  reader->at = str_end(word);
  reader->word = word;
  reader_spend(reader, WORD_COST);
  return word;
}

static void fail_expecting(Reader *reader, const char *quote, const char *expected) {
  Str next = peek_word(reader);
  reader->word = next.size ? next : str_drop(reader->word, reader->word.size);
  reader_fail(reader, "expected %s%s%s", quote, expected, quote);
}

bool reader_next_statement(Reader *reader) {
  skip_blanks(reader);
  if (reader->at < reader->end && *reader->at == '\n')
    reader->at++;
  return reader->at < reader->end;
}

bool reader_has_word(Reader *reader) {
  Str word = peek_word(reader);
  return word.size && !str_is(word, ":");
}

Str reader_word(Reader *reader, const char *expected) {
  if (!reader_has_word(reader))
    fail_expecting(reader, "", expected);
  return take_word(reader, peek_word(reader));
}

bool reader_accept(Reader *reader, const char *word) {
  Str next = peek_word(reader);
  return str_is(next, word) && take_word(reader, next).size;
}

void reader_expect(Reader *reader, const char *word) {
  if (!reader_accept(reader, word))
    fail_expecting(reader, "'", word);
}

void reader_end_statement(Reader *reader) {
  if (peek_word(reader).size)
    fail_expecting(reader, "", "the end of the statement");
}

static bool parse_hexadecimal(Str digits, uint64_t *value) {
  for (size_t i = 0; i < digits.size; i++) {
    unsigned digit = char_digit_value(digits.data[i]);
    if (digit >= 16 || char_is_upper(digits.data[i]))
      return false;
    *value = *value * 16 + digit;
  }
  return digits.size > 0 && digits.size <= 2 * sizeof *value;
}

uint64_t reader_parse_number(Reader *reader, Str text, uint64_t most) {
  uint64_t value = 0;
  if (!(str_consume(&text, "0x") ? parse_hexadecimal(text, &value) : str_to_u64(text, &value)))
    reader_fail(reader, "expected a number");
  else if (value > most)
    reader_fail(reader, "this number may be at most %llu", (unsigned long long)most);
  return reader->failed ? 0 : value;
}

uint64_t reader_number(Reader *reader, uint64_t most) {
  return reader_parse_number(reader, reader_word(reader, "a number"), most);
}

uint32_t reader_choice(Reader *reader, const char *noun, const char *const *choices, size_t count) {
  Str word = reader_word(reader, noun);
  for (uint32_t i = 0; i < count; i++)
    if (str_is(word, choices[i]))
      return i;
  reader_fail(reader, "'%.*s' is not %s", QUOTED(word), noun);
  return 0;
}

uint32_t reader_parse_item(Reader *reader, const Space *space, Str text) {
  uint64_t number = UINT64_MAX;
  if (!str_to_u64(text, &number)) {
    const MapValue *named = map_find(&space->numbers, text);
    number = named ? named->number : UINT64_MAX;
  }
  if (number >= space->limit)
    reader_fail(reader, "there is no %s '%.*s'", space->noun, QUOTED(text));
  return reader->failed ? 0 : (uint32_t)number;
}

uint32_t reader_item(Reader *reader, const Space *space) {
  return reader_parse_item(reader, space, reader_word(reader, "a name or a number"));
}

// ITEM | ITEM ".." ITEM ["/" STEP]
static void read_range(Reader *reader, const Space *space, Numbers *list) {
  Str word = reader_word(reader, "a name or a number");
  const char *dots = str_find(word, STR(".."));
  uint32_t first = reader_parse_item(reader, space, dots ? str_between(word.data, dots) : word);
  uint32_t last = first, step = 1;
  if (dots) {
    Str rest = str_between(dots + 2, str_end(word));
    last = reader_parse_item(reader, space, str_cut(&rest, '/'));
    step = rest.size ? reader_parse_number(reader, rest, MOST_NUMBERED) : 1;
  }
  if (last < first || step == 0)
    reader_fail(reader, "a range must count upwards");
  for (uint32_t item = first; item <= last && reader_spend(reader, 1); item += step)
    vec_push(&reader->arena, list, (uint16_t)item);
}

void reader_list(Reader *reader, const Space *space, Numbers *list) {
  list->count = 0;
  while (reader_has_word(reader))
    read_range(reader, space, list);
  if (reader->failed)
    list->count = 0;
}

void reader_ascending_list(Reader *reader, const Space *space, Numbers *list) {
  reader_list(reader, space, list);
  for (uint32_t i = 1; i < list->count; i++)
    if (list->items[i - 1] >= list->items[i])
      reader_fail(reader, "this list must be in ascending order");
}

uint32_t reader_define(Reader *reader, Space *space, Str name) {
  if (name.size && char_is_digit(name.data[0]))
    reader_fail(reader, "a name may not start with a digit");
  if (map_find(&space->numbers, name))
    reader_fail(reader, "%s '%.*s' is defined twice", space->noun, QUOTED(name));
  if (!reader_spend(reader, NAME_COST + name.size / sizeof(uint32_t)))
    return 0;
  name = str_copy(&reader->arena, name);
  map_slot(&reader->arena, &space->numbers, name)->number = space->names.count;
  vec_push(&reader->arena, &space->names, name);
  return space->names.count - 1;
}

// Every list is followed by a NUL, and padded to whole words.
ListRef reader_store(Reader *reader, const void *items, size_t count, size_t item_size) {
  size_t size = count * item_size;
  if (count == 0 || !reader_spend(reader, 1 + size / sizeof(uint32_t)))
    return 0;
  Buf *blob = reader->blob;
  uint32_t start = (uint32_t)blob->size, stored_count = (uint32_t)count;
  buf_str(blob, (Str){(const char *)&stored_count, sizeof stored_count});
  buf_str(blob, (Str){items, size});
  buf_repeat(blob, '\0', sizeof(uint32_t) - size % sizeof(uint32_t));

  Str bytes = {blob->data + start, blob->size - start};
  MapValue *earlier = map_slot_number(&reader->arena, &reader->stored, str_hash(bytes));
  if (earlier->number && memcmp(blob->data + earlier->number, bytes.data, bytes.size) == 0)
    blob->size = start;
  else
    earlier->number = start;
  return (ListRef)earlier->number;
}

TextRef reader_store_text(Reader *reader, Str text) {
  return reader_store(reader, text.data, text.size, 1);
}

ListRef reader_store_set(Reader *reader, const Space *space, const Numbers *members) {
  uint32_t words[MOST_SET_WORDS], count = (space->limit + 31) / 32;
  memset(words, 0, count * sizeof *words);
  vec_each (member, members)
    reg_set_add(words, *member);
  return reader_store(reader, words, count, sizeof *words);
}

ListRef reader_stored_list(Reader *reader, const Space *space) {
  reader_list(reader, space, &reader->list);
  return reader_store_vec(reader, &reader->list);
}

ListRef reader_stored_set(Reader *reader, const Space *space) {
  reader_list(reader, space, &reader->list);
  return reader_store_set(reader, space, &reader->list);
}
