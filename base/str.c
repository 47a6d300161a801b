#include "base/str.h"

#include <stdio.h>

int str_compare(Str a, Str b) {
  size_t common = MIN(a.size, b.size);
  int order = common ? memcmp(a.data, b.data, common) : 0;
  return order ? order : COMPARE(a.size, b.size);
}

const char *str_find(Str text, Str needle) {
  if (needle.size == 0)
    return text.data;
  return text.size < needle.size ? NULL : memmem(text.data, text.size, needle.data, needle.size);
}

Str str_before(Str text, const char *marker) {
  const char *at = str_find(text, str_from(marker));
  return at ? str_between(text.data, at) : text;
}

Str str_after(Str text, const char *marker) {
  const char *at = str_find(text, str_from(marker));
  return at ? str_between(at + strlen(marker), str_end(text)) : (Str){0};
}

bool str_is_among(Str word, const char *words) {
  if (!word.size || (unsigned char)word.data[0] <= ' ')
    return false;
  for (const char *at = words; (at = strchr(at, word.data[0])); at++) {
    if (at != words && (unsigned char)at[-1] > ' ')
      continue;
    size_t same = 1;
    while (same < word.size && (unsigned char)at[same] > ' ' && at[same] == word.data[same])
      same++;
    if (same == word.size && (unsigned char)at[same] <= ' ')
      return true;
  }
  return false;
}

Str str_trim_left(Str text) {
  str_cut_while(&text, char_is_space);
  return text;
}

Str str_trim_right(Str text) {
  while (text.size && char_is_space(text.data[text.size - 1]))
    text.size--;
  return text;
}

Str str_trim(Str text) { return str_trim_left(str_trim_right(text)); }

Str str_cut(Str *rest, char separator) {
  const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
  Str piece = found ? str_between(rest->data, found) : *rest;
  *rest = str_drop(*rest, piece.size + 1);
  return piece;
}

Str str_next_word(Str *rest) {
  Str text = str_trim_left(*rest);
  size_t size = 0;
  while (size < text.size && !char_is_space(text.data[size]))
    size++;
  *rest = str_drop(text, size);
  return str_take(text, size);
}

bool str_to_u64(Str text, uint64_t *value) {
  uint64_t result = 0;
  for (size_t i = 0; i < text.size; i++)
    if (!char_is_digit(text.data[i]) || __builtin_mul_overflow(result, 10, &result) ||
        __builtin_add_overflow(result, text.data[i] - '0', &result))
      return false;
  *value = result;
  return text.size > 0;
}

Str str_in_case(Arena *arena, Str text, bool is_upper) {
  Str copy = str_copy(arena, text);
  for (char *c = (char *)copy.data; c < str_end(copy); c++)
    if (is_upper ? char_is_lower(*c) : char_is_upper(*c))
      *c ^= 'a' ^ 'A';
  return copy;
}

Str str_copy(Arena *arena, Str text) {
  char *copy = arena_alloc_uninitialized(arena, text.size + 1);
  if (text.size)
    memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  return (Str){copy, text.size};
}

const char *text_copy(Arena *arena, const char *text) {
  return text ? str_copy(arena, str_from(text)).data : NULL;
}

Str str_vformat(Arena *arena, const char *format, va_list arguments) {
  va_list measured;
  va_copy(measured, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, measured);
  va_end(measured);
  char *text = arena_alloc_uninitialized(arena, size + 1);
  vsnprintf(text, size + 1, format, arguments);
  return (Str){text, size};
}

Str str_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = str_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

uint64_t str_hash(Str text) {
  uint64_t hash = text.size, word = 0;
  size_t done = 0;
  for (; done + sizeof word <= text.size; done += sizeof word) {
    memcpy(&word, text.data + done, sizeof word);
    hash = hash_combine(hash, word);
  }
  for (word = 0; done < text.size; done++)
    word = word << 8 | (unsigned char)text.data[done];
  return hash_combine(hash, word);
}
