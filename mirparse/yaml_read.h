// Reads one function's YAML document through libyaml, which is shown as little of it as possible:
// no comments, no body, and of the `registers` entries only those that differ in more than the id.
#pragma once

#include "base/diag.h"
#include "mir/field.h"

// An entry of `registers` that is a copy of entry `model` of the tree's list, but for its id.
typedef struct RegisterRow {
  uint32_t id, id_offset;
  uint32_t model;
} RegisterRow;

typedef struct YamlDocument {
  Field root;
  Str body;              // the lines of the literal block
  VEC(RegisterRow) rows; // if there are none, the tree has the whole list
} YamlDocument;

// The tree goes into `arena`, and points into the source; the rows go into `scratch`.
bool yaml_read(YamlDocument *document, const Source *source, Str text, Arena *arena, Arena *scratch,
               Diags *diags);
