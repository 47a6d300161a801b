// Writes YAML laid out as llc lays it out, which tests match character for character.
#pragma once

#include "base/buf.h"
#include "mirparse/schema.h"

typedef enum KeyChoice {
  KEYS_AS_READ,     // those in the tree
  KEYS_ALL,         // also those that it lacks, with their defaults
  KEYS_NOT_DEFAULT, // as -simplify-mir
} KeyChoice;

typedef struct YamlWriter {
  Buf *out;
  const Target *target;
  KeyChoice choice;
  size_t line_start; // in `out`
} YamlWriter;

// Writes a key of the top level with its value, if the choice includes it. `key` is NULL for one
// that the schema lacks, and `field` for one that the tree lacks.
void yaml_write_entry(YamlWriter *writer, const Key *key, const Field *field);
// Between two items of a flow collection that opened at `column`.
void yaml_write_comma(YamlWriter *writer, size_t column);

static inline void yaml_end_line(YamlWriter *writer) {
  buf_char(writer->out, '\n');
  writer->line_start = writer->out->size;
}
