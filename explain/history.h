// Every version of every instruction that a function has had, in one list. The function as it was
// after step N is the lines with `born <= N < died`, so a long run costs only what it changes.
#pragma once

#include "combiner/sweep.h"

#define STILL_THERE UINT32_MAX

// A register that a line defines.
typedef struct LineResult {
  Str name;
  Str known_bits; // empty unless they were asked for
} LineResult;

typedef struct Line Line;
struct Line {
  Line *previous, *next;
  Str text;
  bool is_label;
  uint32_t born, died; // step 0 is the input
  uint32_t number;     // its place in the list, after history_finish
  uint32_t offset_in_source;
  VEC(LineResult) results;
  VEC(Str) operands; // the registers that it reads
};

typedef VEC(Line *) Lines;

typedef struct History {
  Arena *arena;
  bool wants_known_bits;
  Line *first, *end;   // `end` is no line; it closes the list
  Lines by_instr;      // by Instr.id: its present line, or NULL
  Lines block_ends;    // by Block.number: the line that follows the block
  Instrs edited;       // since the last step; may repeat
  VEC(bool) has_moved; // by Instr.id
} History;

void history_begin(History *history, Sweep *sweep);
// Notes that the instruction has been inserted, changed or erased; or may have been moved.
void history_note(History *history, const Instr *instr, bool may_have_moved);
// Ends a step, appending to `changes` the lines that were born or have died in it.
void history_commit(History *history, Sweep *sweep, uint32_t step, Lines *changes);
void history_finish(History *history);

// The instruction's line as of the last step, or NULL.
Line *history_line(const History *history, const Instr *instr);
// Sorts by number and drops repeats.
void lines_sort(Lines *lines);

const char *instr_text(Arena *arena, const Function *function, const Instr *instr);
