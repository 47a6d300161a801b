// What a replacement may build at a pass's place in the pipeline.
#pragma once

#include "base/map.h"
#include "combiner/answers.h"
#include "discover/tree.h"

typedef struct Buildable {
  const TargetAnswers *answers;
  // The instructions that the legalizer left in the code. Where a target's own code decides on
  // legality, they are the only evidence.
  Map seen;
} Buildable;

typedef enum Licence {
  LICENCE_NONE,
  LICENCE_SEEN,    // at these very types, and with this immediate
  LICENCE_ALLOWED, // a guard can ask for it
} Licence;

void buildable_learn(Buildable *buildable, const Function *function, Arena *arena);
// `immediate` is that of a G_SEXT_INREG, or 0 for any.
Licence buildable_licence(const Buildable *buildable, const Function *function, Opcode opcode,
                          const Type *types, uint64_t immediate);
// For an operation or a constant.
Licence buildable_node(const Buildable *buildable, const Function *function, const Tree *tree,
                       uint8_t node);
