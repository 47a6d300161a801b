#include "language/builtin.h"

const Builtin *const BUILTIN_FAMILIES[] = {TYPE_BUILTINS, CONSTANT_BUILTINS, FACT_BUILTINS,
                                           TARGET_BUILTINS, NULL};

Kind parameter_kind(char parameter) {
  switch (parameter) {
  case PARAMETER_TRUTH: return KIND_TRUTH;
  case PARAMETER_NUMBER: return KIND_NUMBER;
  case PARAMETER_FLOAT: return KIND_FLOAT;
  case PARAMETER_TYPE: return KIND_TYPE;
  case PARAMETER_VALUE: return KIND_VALUE;
  case PARAMETER_OPCODE: return KIND_OPCODE;
  case PARAMETER_PREDICATE: return KIND_PREDICATE;
  default: return KIND_BITS;
  }
}
