// One expansion of a rule (a pattern with its `for` variables fixed), and the types it matches at.
//
//   Pattern pattern;
//   if (pattern_init(&pattern, form, expansion, target))
//     pattern_search(&pattern, &(TypeSearch){candidates, count, .visit = take, .context = &found});
//
// prove/instance.h then builds the instructions.
#pragma once

#include "base/random.h"
#include "language/evaluate.h"

// Registers and type variables that must have one type share a class.
typedef struct Pattern {
  const Form *form;
  const Target *target;
  const struct MeaningSet *meanings;    // the user's; NULL unless it is changed
  uint32_t lane_index_bits;             // of a vector's index; 64 unless it is changed
  uint8_t rows[RULE_MAX_LOOPS];         // the row that each loop is at
  Opcode opcodes[RULE_MAX_LINES];       // by line
  uint8_t class_of[RULE_MAX_VARIABLES]; // by variable; NO_VARIABLE for those without a type
  Type given[RULE_MAX_VARIABLES];       // by class; NO_TYPE unless the rule spells it
  uint8_t line_classes[RULE_MAX_LINES][OPCODE_MAX_TYPES]; // by line and type index
  uint32_t class_count;
  uint32_t most_parts; // operands that one list may stand for; 16 unless it is changed
  uint8_t tail_lengths[RULE_MAX_LINES]; // of the second list, where a line ends in two
} Pattern;

// The number of ways to take a row from each loop, and a length for each second list.
uint32_t form_expansion_count(const Form *form);
// False if the expansion asks for two types at once, and so cannot match.
bool pattern_init(Pattern *pattern, const Form *form, uint32_t expansion, const Target *target);

// A typing is an array of one Type for each class. A search offers those with which every line is
// well-formed and the guards that ask only about types hold.
typedef struct TypeSearch {
  const Type *candidates;
  uint32_t candidate_count;
  Random *random; // if set, each class starts at a random candidate
  // The typing is valid during the call. `answers` has a bit for each question about types alone
  // that the form asks anywhere: its answer. Return false to end the search.
  bool (*visit)(void *context, const Type *typing, uint64_t answers);
  void *context;
  uint32_t most_steps; // or 0 for some million
} TypeSearch;

// False if `visit` ended it, or if it ran out of steps.
bool pattern_search(const Pattern *pattern, const TypeSearch *search);

// Whether a guard or a result asks anything of the width or the lanes of a type.
bool pattern_asks_about_sizes(const Pattern *pattern);

typedef void ExprVisitor(void *context, const Expr *expr);
// Each node of each expression of this expansion.
void pattern_visit_expressions(const Pattern *pattern, ExprVisitor *visit, void *context);

// Starts `evaluation->bindings` with the loops' variables alone.
void pattern_bind_rows(const Pattern *pattern, Evaluation *evaluation);
// Starts `evaluation->bindings` with the loops' variables, the type variables, the types of the
// registers and the lengths of the lists. False if the lengths contradict each other.
bool pattern_bind(const Pattern *pattern, const Type *typing, Evaluation *evaluation);

// Whether the widths that the opcode table leaves to the target are right. A pointer may have a
// width that the target lacks; its offsets then have that width too.
bool pattern_suits_target(const Pattern *pattern, Opcode opcode, const Type *types);

// The line's types, by type index.
void pattern_line_types(const Pattern *pattern, const Type *typing, uint32_t line, Type *types);
static inline Type pattern_type(const Pattern *pattern, const Type *typing, uint8_t variable) {
  return typing[pattern->class_of[variable]];
}

// Whether it takes its meaning from the target's files.
static inline bool opcode_is_own(uint32_t opcode) {
  return opcode_is_target(opcode) || opcode == G_INTRINSIC;
}
static inline bool opcode_computes_floats(Opcode opcode) {
  return opcode != G_FCONSTANT && !opcode_is_target(opcode) &&
         opcode_info(opcode)->types[0].elements == ELEMENT_FLOAT;
}
static inline const OpcodeInfo *pattern_line_info(const Pattern *pattern, uint32_t line) {
  Opcode opcode = pattern->opcodes[line];
  return opcode_is_own(opcode) ? rule_opcode_info(pattern->target, opcode) : opcode_info(opcode);
}
