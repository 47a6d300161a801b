#include "base/json.h"

static Buf *start_value(Json *json, bool is_complete) {
  if (json->after_value)
    buf_char(json->out, ',');
  json->after_value = is_complete;
  return json->out;
}

static void close_with(Json *json, char bracket) {
  buf_char(json->out, bracket);
  json->after_value = true;
}

void json_begin_object(Json *json) { buf_char(start_value(json, false), '{'); }
void json_end_object(Json *json) { close_with(json, '}'); }
void json_begin_array(Json *json) { buf_char(start_value(json, false), '['); }
void json_end_array(Json *json) { close_with(json, ']'); }
void json_number(Json *json, int64_t value) { buf_i64(start_value(json, true), value); }
void json_bool(Json *json, bool value) {
  buf_text(start_value(json, true), value ? "true" : "false");
}

Json *json_key(Json *json, const char *key) {
  json_text(json, key);
  buf_char(json->out, ':');
  json->after_value = false;
  return json;
}

size_t utf8_character_size(Str text) {
  static const uint32_t SMALLEST_OF_SIZE[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text.data;
  if (bytes[0] < 0x80)
    return 1;
  size_t size = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
  if (size < 2 || size >= COUNT_OF(SMALLEST_OF_SIZE) || size > text.size)
    return 0;
  uint32_t code = bytes[0] & (0x7FU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & 0xC0) != 0x80)
      return 0;
    code = code << 6 | (bytes[i] & 0x3FU);
  }
  bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= SMALLEST_OF_SIZE[size] && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

void json_str(Json *json, Str text) {
  Buf *out = start_value(json, true);
  buf_char(out, '"');
  while (text.size) {
    unsigned char first = (unsigned char)text.data[0];
    size_t size = utf8_character_size(text);
    if (size == 0)
      buf_text(out, "\\ufffd");
    else if (first == '"' || first == '\\')
      buf_format(out, "\\%c", first);
    else if (first == '\n')
      buf_text(out, "\\n");
    else if (first < ' ' || first == '<')
      buf_format(out, "\\u%04x", first);
    else
      buf_str(out, str_take(text, size));
    text = str_drop(text, MAX(size, 1));
  }
  buf_char(out, '"');
}
