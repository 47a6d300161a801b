// A borrowed piece of text, not necessarily NUL-terminated.
#pragma once

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Str {
  const char *data;
  size_t size;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// For printf's "%.*s".
#define STR_ARG(text) (int)(text).size, ((text).data ? (text).data : "")

static inline Str str_from(const char *text) { return (Str){text, strlen(text)}; }
static inline Str str_between(const char *start, const char *end) {
  return (Str){start, (size_t)(end - start)};
}
static inline const char *str_end(Str text) {
  return text.size ? text.data + text.size : text.data;
}
static inline Str str_take(Str text, size_t count) {
  return (Str){text.data, MIN(count, text.size)};
}
static inline Str str_drop(Str text, size_t count) {
  return count < text.size ? (Str){text.data + count, text.size - count} : (Str){str_end(text), 0};
}
// Most comparisons fail at the first character, which takes no call.
static inline bool str_equal(Str a, Str b) {
  return a.size == b.size &&
         (a.size == 0 || (a.data[0] == b.data[0] && memcmp(a.data, b.data, a.size) == 0));
}
static inline bool str_is(Str text, const char *word) {
  return (!text.size || text.data[0] == word[0]) && str_equal(text, str_from(word));
}
static inline bool str_starts_with(Str text, const char *prefix) {
  return str_is(str_take(text, strlen(prefix)), prefix);
}
static inline bool str_ends_with(Str text, const char *suffix) {
  size_t size = strlen(suffix);
  return text.size >= size && str_is(str_drop(text, text.size - size), suffix);
}
// Drops the suffix if it is there.
static inline bool str_consume_end(Str *text, const char *suffix) {
  bool is_there = str_ends_with(*text, suffix);
  text->size -= is_there ? strlen(suffix) : 0;
  return is_there;
}
// Drops the prefix if it is there.
static inline bool str_consume(Str *text, const char *prefix) {
  if (!str_starts_with(*text, prefix))
    return false;
  *text = str_drop(*text, strlen(prefix));
  return true;
}

static inline bool char_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool char_is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static inline bool char_is_lower(char c) { return c >= 'a' && c <= 'z'; }
static inline bool char_is_letter(char c) { return char_is_upper(c) || char_is_lower(c); }
static inline bool char_is_word(char c) {
  return char_is_letter(c) || char_is_digit(c) || c == '_';
}
static inline bool char_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
// Letters of either case count from 10; any other character is past every base.
static inline unsigned char_digit_value(char c) {
  return char_is_digit(c) ? c - '0' : char_is_letter(c) ? (c | ' ') - 'a' + 10 : UINT8_MAX;
}

// Takes the characters that pass the test off the start of *rest.
static inline Str str_cut_while(Str *rest, bool (*test)(char)) {
  Str start = {rest->data, 0};
  while (start.size < rest->size && test(rest->data[start.size]))
    start.size++;
  *rest = str_drop(*rest, start.size);
  return start;
}

int str_compare(Str a, Str b);
// The first occurrence, or NULL.
const char *str_find(Str text, Str needle);
static inline bool str_contains(Str text, const char *needle) {
  return str_find(text, str_from(needle)) != NULL;
}
// What precedes the first occurrence, or all of the text; what follows it, or no `data`.
Str str_before(Str text, const char *marker);
Str str_after(Str text, const char *marker);
// Whether it is one of the words, which have white space between them.
bool str_is_among(Str word, const char *words);
Str str_trim_left(Str text);
Str str_trim_right(Str text);
Str str_trim(Str text);
// Returns what precedes the first separator (or everything), and leaves what follows it in *rest.
Str str_cut(Str *rest, char separator);
// Takes the next word off the text, skipping the white space before it; empty at the end.
Str str_next_word(Str *rest);
// Accepts decimal digits only; false on anything else or on overflow.
bool str_to_u64(Str text, uint64_t *value);

// These results are NUL-terminated.
Str str_copy(Arena *arena, Str text);
const char *text_copy(Arena *arena, const char *text); // NULL stays NULL
Str str_in_case(Arena *arena, Str text, bool is_upper);
Str str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
Str str_vformat(Arena *arena, const char *format, va_list arguments);

uint64_t str_hash(Str text);
static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}
// For two plain numbers, which hash_combine would confuse with others that have the same xor.
static inline uint64_t hash_pair(uint64_t a, uint64_t b) {
  return hash_combine(hash_combine(0, a), b);
}
