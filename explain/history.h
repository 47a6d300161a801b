// Every version of every instruction that a function has had, in one list. The function as it was
// after step N is the lines with `born <= N < died`, so a long run costs only what it changes.
#pragma once

#include "combiner/worklist.h"

#define STILL_THERE UINT32_MAX

typedef struct LaterBits {
  uint32_t step;
  Str known_bits;
} LaterBits;

// A register that a line defines.
typedef struct LineResult {
  Str name;
  Reg reg;
  Str known_bits;       // when the line was born; empty unless they were asked for
  VEC(LaterBits) later; // see explain/bits_history.h
} LineResult;

static inline Str line_result_bits(const LineResult *result) {
  return result->later.count ? vec_last(&result->later).known_bits : result->known_bits;
}

typedef struct Line Line;
struct Line {
  Line *previous, *next;
  Line *above, *below; // the same, among those that are still there
  Str text;
  bool is_label;
  uint32_t opcode;
  uint32_t born, died; // step 0 is the input
  uint32_t number;     // its place in the list, after history_finish
  uint32_t offset_in_source;
  VEC(LineResult) results;
  VEC(Str) operands; // the registers that it reads
};

typedef VEC(Line *) Lines;

// What is kept for each instruction.
typedef struct InstrHistory {
  Line *line; // its present one, or NULL
  uint32_t line_count;
  bool has_moved; // since the last step
} InstrHistory;

typedef struct History {
  Arena *arena;
  bool wants_known_bits;
  Line *first, *end;        // `end` is no line; it closes the list
  VEC(InstrHistory) instrs; // by Instr.id
  Line *unused, *unused_end;
  Lines block_ends; // by Block.number: the line that follows the block
  Instrs edited;    // since the last step; may repeat
  Instrs postponed; // whose lines may be out of date; may repeat
} History;

void history_begin(History *history, Worklist *worklist);
// Notes that the instruction has been inserted, changed or erased; or may have been moved.
void history_note(History *history, const Instr *instr, bool may_have_moved);
// Ends a step, appending to `changes` the lines that were born or have died in it.
// An instruction with very many operands that keeps changing is left with an old line, as a new one
// for each operand would take quadratic time.
void history_commit(History *history, Worklist *worklist, uint32_t step, Lines *changes);
// A last step, which gives such instructions their new lines.
void history_catch_up(History *history, Worklist *worklist, uint32_t step, Lines *changes);
void history_finish(History *history);
// Forgets what happened after the step. Only the list of lines may be used afterwards.
void history_cut(History *history, uint32_t step);

// The instruction's line as of the last step, or NULL.
Line *history_line(const History *history, const Instr *instr);
// If the instruction copies the whole result of another COPY, the line of that one; else NULL.
const Line *history_copied_line(const History *history, const Instr *instr);
// Sorts by number and drops repeats.
void lines_sort(Lines *lines);

const char *instr_text(Arena *arena, const Function *function, const Instr *instr);
