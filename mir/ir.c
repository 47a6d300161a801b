// The tokens of IR text, and look-ups in a scanned module.
#include "mir/ir.h"

#include <limits.h>
#include <stdio.h>

static bool is_plain_char(char c) { return char_is_word(c) || c == '.' || c == '-'; }
static bool is_name_char(char c) {
  static const bool IN_NAME[UCHAR_MAX + 1] = {
      ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['_'] = true,
      ['.'] = true,         ['-'] = true,         ['$'] = true};
  return IN_NAME[(unsigned char)c];
}
static bool is_sigil(char c) { return c == '%' || c == '@' || c == '!' || c == '#' || c == '+'; }

static const char *past(const char *at, const char *end, char last) {
  const char *found = memchr(at, last, (size_t)(end - at));
  return found ? found + 1 : end;
}

static const char *token_end(const char *start, const char *end) {
  const char *at = start + is_sigil(*start);
  if (at < end && *at == '"')
    return past(at + 1, end, '"');
  bool is_number = at < end && (char_is_digit(*at) || *at == '-');
  for (;; at++) {
    while (at < end && is_name_char(*at))
      at++;
    if (at >= end || *at != '+' || !is_number || (at[-1] | ' ') != 'e')
      break;
  }
  return at == start ? at + 1 : at;
}

Str ir_next(Str *text) {
  const char *at = text->data, *end = str_end(*text);
  while (at != end && (char_is_space(*at) || *at == ';'))
    at = *at == ';' ? past(at, end, '\n') : at + 1;
  Str token = {at, at == end ? 0 : (size_t)(token_end(at, end) - at)};
  *text = str_between(str_end(token), end);
  return token;
}

bool ir_accept(Str *text, const char *token) {
  Str rest = *text;
  while (rest.size && rest.data[0] == ' ')
    rest = str_drop(rest, 1);
  bool may_match =
      rest.size && (rest.data[0] == token[0] || rest.data[0] == ';' || char_is_space(rest.data[0]));
  if (!may_match || !str_is(ir_next(&rest), token))
    return false;
  *text = rest;
  return true;
}

Str ir_take_bracketed(Str *text) {
  Str all = *text;
  size_t depth = 1;
  for (Str token; (token = ir_next(text)).size;) {
    char c = token.data[0];
    depth += c == '(' || c == '[' || c == '{' || c == '<';
    if ((c == ')' || c == ']' || c == '}' || c == '>') && --depth == 0)
      return str_between(all.data, token.data);
  }
  return all;
}

bool ir_take_address_space(Str *text, uint32_t *address_space) {
  if (!ir_accept(text, "addrspace") || !ir_accept(text, "("))
    return false;
  uint64_t number = 0;
  str_to_u64(str_trim(ir_take_bracketed(text)), &number);
  *address_space = (uint32_t)number;
  return true;
}

static bool is_hex_digit(char c) { return char_digit_value(c) < 16; }

static Str without_quotes(Str token) {
  bool is_quoted = token.size >= 2 && token.data[0] == '"' && token.data[token.size - 1] == '"';
  return is_quoted ? (Str){token.data + 1, token.size - 2} : token;
}

Str ir_unquote(Arena *arena, Str token) {
  Str text = without_quotes(token);
  if (text.size == token.size || !memchr(text.data, '\\', text.size))
    return text;
  char *plain = arena_alloc(arena, text.size + 1);
  size_t size = 0;
  for (const char *at = text.data, *end = str_end(text); at < end; at++) {
    plain[size++] = *at;
    if (*at == '\\' && end - at > 1 && at[1] == '\\') {
      at++;
    } else if (*at == '\\' && end - at > 2 && is_hex_digit(at[1]) && is_hex_digit(at[2])) {
      plain[size - 1] = (char)(char_digit_value(at[1]) * 16 + char_digit_value(at[2]));
      at += 2;
    }
  }
  return (Str){plain, size};
}

Str ir_escape(Arena *arena, Str text) {
  char *escaped = arena_alloc(arena, text.size * strlen("\\00") + 1), *at = escaped;
  for (size_t i = 0; i < text.size; i++) {
    unsigned char c = (unsigned char)text.data[i];
    if (c == '\\')
      *at++ = '\\';
    if (c >= ' ' && c <= '~' && c != '"')
      *at++ = (char)c;
    else
      at += sprintf(at, "\\%02X", c);
  }
  return str_between(escaped, at);
}

Str ir_quote(Arena *arena, Str name) {
  bool is_plain = name.size && !char_is_digit(name.data[0]);
  for (size_t i = 0; is_plain && i < name.size; i++)
    is_plain = is_plain_char(name.data[i]);
  if (is_plain)
    return name;
  Str escaped = ir_escape(arena, name);
  return str_format(arena, "\"%.*s\"", STR_ARG(escaped));
}

const IrGlobal *ir_find_global(const IrModule *ir, Str name) {
  return map_get(&ir->global_by_name, name);
}

// Groups are searched only if `ir` is given, since they do not nest.
Str ir_node(const IrModule *ir, uint64_t number) {
  const MapValue *node = map_find_number(&ir->node_by_number, number);
  return node ? *(const Str *)node->constant : (Str){0};
}

bool ir_find_attribute(const IrModule *ir, Str attributes, const char *name, Str *value) {
  for (Str token; (token = ir_next(&attributes)).size;) {
    uint64_t number;
    if (ir && token.data[0] == '#' && str_to_u64(str_drop(token, 1), &number)) {
      const MapValue *group = map_find_number(&ir->group_by_number, number);
      if (group && str_contains(*(const Str *)group->constant, name) &&
          ir_find_attribute(NULL, *(const Str *)group->constant, name, value))
        return true;
      continue;
    }
    Str given = STR("");
    if (ir_accept(&attributes, "="))
      given = without_quotes(ir_next(&attributes));
    else if (ir_accept(&attributes, "("))
      given = ir_take_bracketed(&attributes);
    if (!str_is(without_quotes(token), name))
      continue;
    if (value)
      *value = given;
    return true;
  }
  return false;
}
