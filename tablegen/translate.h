// Writes one GICombineRule record in the rule language.
#pragma once

#include "base/map.h"
#include "language/syntax.h"
#include "mir/field.h"

// What the rules of a file refer to.
typedef struct Library {
  Map records;      // a `const Field *` for each name
  const Map *calls; // see cxx_read_calls
} Library;

typedef struct TranslatedForm {
  Str text;
  Caveat caveat;
} TranslatedForm;

typedef struct Translation {
  VEC(TranslatedForm) forms;
  const char *problem; // if set, the forms are incomplete
  bool problem_is_code;
} Translation;

// A rule to be run must be exact. One for a proof may match more than LLVM's does.
Translation translate_rule(const Field *rule, const Library *library, bool is_for_proof,
                           Arena *arena);
