// One form of a rule, while it is being translated.
//
// A GICombineRule has alternatives: those of its fragments, and the branches of its C++. It is
// translated once for each path through them, and each path that applies becomes a form.
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "language/syntax.h"

typedef VEC(Str) Strs;

typedef struct Argument {
  Str name, number, type; // any may be empty
  bool is_list;
} Argument;

typedef VEC(Argument) Arguments;

// An instruction of a `match` or an `apply`.
typedef struct Line {
  Str name;
  bool replaces;  // GIReplaceReg
  bool is_direct; // its C++ has found no copy between it and its user
  Opcode opcode;
  uint32_t def_count;
  Arguments operands;
  Flags set, unset;
  Strs flags_from; // names of matched lines
} Line;

typedef VEC(Line) Lines;

typedef struct Fork {
  uint32_t taken, count;
} Fork;

// What lasts from one path to the next.
typedef struct Paths {
  Arena *arena;
  VEC(Fork) forks;
  const char *problem; // why the rule cannot be translated
  bool problem_is_code;
} Paths;

// What C++ has found out about a register: "%x" and "narrow C1", or "%x" and the line of its def.
typedef struct Finding {
  Str reg, text;
} Finding;

typedef VEC(Finding) Findings;

typedef struct Draft {
  Arena *arena;
  Paths *paths;
  uint32_t fork_count, name_count;
  Lines matched; // the root is last
  Findings constants, defs;
  Strs denied; // registers that were found not to have some constant or def
  Strs guards, actions;
  bool is_pattern;    // the actions are those of an `apply` pattern
  Str unknown;        // C++ that is not understood, and was taken to let the rule apply
  Str assertion;      // a condition of LLVM's that fails on this path, which ends there
  bool fails_asserts; // take such paths too
} Draft;

// Which of `count` ways this path takes.
uint32_t draft_fork(Draft *draft, uint32_t count);
// False if there is none.
bool paths_next(Paths *paths);
// Gives false.
bool draft_refuse(Draft *draft, const char *format, ...) PRINTF_LIKE(2);
static inline bool draft_has_ended(const Draft *draft) {
  return draft->paths->problem || draft->assertion.size;
}

static inline const Line *draft_root(const Draft *draft) { return &vec_last(&draft->matched); }
static inline SlotKind line_slot(const Line *line, uint32_t index) {
  return opcode_slot(line->opcode, index, MAX(line->operands.count, index + 1))->kind;
}
bool line_defines(const Line *line, Str name);
// Appends the line to `ordered` after those of `lines` that it reads.
void line_order(Arena *arena, const Lines *lines, const Line *line, bool *seen, Lines *ordered);

Line *draft_line_of(Draft *draft, Str reg);     // that defines "%x", or NULL
bool draft_reads(const Draft *draft, Str name); // as an operand of a matched line
void draft_guard(Draft *draft, Str condition);
void draft_assert(Draft *draft, Str condition);
// These are false if the pattern has no place for it.
bool draft_add_constant(Draft *draft, Str reg, Str constant);
bool draft_add_def(Draft *draft, Str reg, Str line);
void draft_apply_patterns(Draft *draft, const Lines *applied);

// Whether a proof may consider cases in which the guards are in fact false.
bool draft_is_loose(const Draft *draft);
void draft_write(const Draft *draft, Buf *out);
// "nsw" for "MachineInstr::NoSWrap", or 0.
Flags flag_of_enumerator(Str name);
