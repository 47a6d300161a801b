// Writes one GICombineRule record in the rule language.
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "mir/field.h"

// `records` gives a `const Field *` for each name. Gives NULL, or why the rule cannot be written.
const char *translate_rule(Buf *out, const Field *rule, const Map *records, Arena *arena);

// Whether the record derives from the class.
bool record_is(const Field *record, const char *class);
