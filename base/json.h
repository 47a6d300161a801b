// Writes JSON into a buffer, placing the commas. Strings are escaped so that the result is valid
// whatever bytes they hold, and is also safe inside an HTML <script> element.
//
//   Json json = {.out = &buf};
//   json_begin_object(&json);
//   json_number(json_key(&json, "count"), 3);
//   json_end_object(&json);
#pragma once

#include "base/buf.h"

typedef struct Json {
  Buf *out;
  bool after_value;
} Json;

void json_begin_object(Json *json);
void json_end_object(Json *json);
void json_begin_array(Json *json);
void json_end_array(Json *json);
Json *json_key(Json *json, const char *key);
void json_str(Json *json, Str text);
static inline void json_text(Json *json, const char *text) { json_str(json, str_from(text)); }
void json_number(Json *json, int64_t value);
void json_bool(Json *json, bool value);

// The size of the well-formed UTF-8 character that the text starts with, or 0.
size_t utf8_character_size(Str text);
