// Runs the C++ of a rule on the names of its pattern, and adds what it tests and builds to a draft.
#pragma once

#include "tablegen/cxx/syntax.h"
#include "tablegen/draft.h"

typedef struct CxxValue CxxValue;
typedef VEC(CxxValue) CxxValues;

struct CxxValue {
  Str type;         // as in calls.txt; empty if the value is unknown
  Str text;         // in the rule language; of an unknown value, the C++ that it came from
  CxxValues items;  // the operands of an instruction, the results of a new one, or a list
  const Line *line; // of a matched instruction
  const struct Closure *lambda;
  bool is_small;               // an integer from 0 to INT32_MAX
  bool is_optional, is_absent; // a std::optional
};

typedef struct CxxVariable {
  Str name, type; // the type is "auto" if any will do
  CxxValue value;
} CxxVariable;

typedef VEC(CxxVariable) CxxVariables;

typedef enum CodeRole { CODE_MATCH, CODE_APPLY, CODE_COMBINE } CodeRole;

typedef struct Cxx {
  Draft *draft;
  const Map *calls; // see cxx_read_calls
  CodeRole role;
  CxxVariables variables;
  bool has_reference; // so a change to one variable may change another
  bool is_erased;     // the root
  // In a trial nothing is changed or forked; `is_impure` says that something would have been.
  bool is_trial, is_impure;
  uint32_t lambda_depth;
} Cxx;

// Reads calls.txt, and exported.txt for a file that `mirlab export` wrote.
const Map *cxx_read_calls(bool is_exported, Arena *arena);

// Each gives "${name}" a meaning, unless it has one.
void cxx_name_data(Cxx *cxx, Str name, Str type);
void cxx_name_line(Cxx *cxx, Str name, const Line *line);
void cxx_name_operand(Cxx *cxx, Str name, Str name_in_draft);

// False if the rule does not apply on this path.
bool cxx_run(Cxx *cxx, Str code, CodeRole role);
