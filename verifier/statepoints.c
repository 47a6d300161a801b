// The operand lists of STATEPOINT, STACKMAP and PATCHPOINT. That of a STATEPOINT is
//
//   defs = id, bytes, N, callee, N arguments, 2, convention, 2, flags,
//          2, N, N deoptimization values,  2, N, N pointers,  2, N, N allocas,  2, N, N pairs
//
// where a value is a register, a stack object, or a marker and what it introduces. A pair holds the
// places of a base and a derived pointer among the pointers.
#include "verifier/context.h"

enum { MARKER_DIRECT, MARKER_INDIRECT, MARKER_CONSTANT };
enum {
  STATEPOINT_ARGUMENT_COUNT = 2,
  STATEPOINT_ARGUMENTS = 4,
  STATEPOINT_ALL_FLAGS = 3,
  STACKMAP_VALUES = 2,
  PATCHPOINT_ARGUMENT_COUNT = 3,
  PATCHPOINT_ARGUMENTS = 5,
};

typedef struct Cursor {
  Verifier *v;
  uint32_t at;
  bool lost; // after a fault, so that its consequences are not reported as more faults
} Cursor;

static bool at_end(const Cursor *cursor) { return cursor->at >= cursor->v->instr->operand_count; }

// Whether only the register mask and implicit operands are left.
static bool at_tail(const Cursor *cursor) {
  const Operand *operand = &cursor->v->instr->operands[cursor->at];
  return at_end(cursor) || operand_is_implicit(operand) || operand->kind == OPERAND_REG_MASK ||
         operand->kind == OPERAND_LIVE_OUT;
}

static void lose_place(Cursor *cursor, const char *llvm, const char *expected) {
  Verifier *v = cursor->v;
  Site site = at_operand(v->instr, cursor->at);
  if (!cursor->lost && at_tail(cursor))
    fault(v, at_instr(v->instr), llvm, "the operands of {op} end where %s should be", expected);
  else if (!cursor->lost)
    fault(v, v->report ? at_instr(v->instr) : site, llvm, "{op} needs %s here, not {.}", expected);
  else if (llvm != STRICT_ONLY)
    fault_again(v, at_instr(v->instr), llvm);
  cursor->lost |= llvm != STRICT_ONLY || v->strict;
}

static int64_t read_constant(Cursor *cursor, const char *expected) {
  Verifier *v = cursor->v;
  if (cursor->at + 1 >= v->instr->operand_count)
    lose_place(cursor, "stack map constant to STATEPOINT is out of range!", expected);
  else if (!immediate_within(v, cursor->at, MARKER_CONSTANT, MARKER_CONSTANT) ||
           !operand_is(v, cursor->at + 1, OPERAND_IMMEDIATE))
    lose_place(cursor, "stack map constant to STATEPOINT not well formed!", expected);
  cursor->at += 2;
  return immediate_at(v, cursor->at - 1);
}

static bool is_place(const Verifier *v, uint32_t index) {
  return operand_is(v, index, OPERAND_REG) || operand_is(v, index, OPERAND_FRAME_INDEX);
}

static void skip_value(Cursor *cursor) {
  const Verifier *v = cursor->v;
  uint32_t at = cursor->at, size = 1;
  bool well_formed = is_place(v, at) && !at_tail(cursor);
  if (immediate_within(v, at, MARKER_DIRECT, MARKER_CONSTANT)) {
    int64_t marker = immediate_at(v, at);
    size = marker == MARKER_CONSTANT ? 2 : marker == MARKER_DIRECT ? 3 : 4; // [size,] base, offset
    well_formed = operand_is(v, at + size - 1, OPERAND_IMMEDIATE) &&
                  (marker == MARKER_CONSTANT || is_place(v, at + size - 2)) &&
                  (marker != MARKER_INDIRECT || operand_is(v, at + 1, OPERAND_IMMEDIATE));
  }
  if (!well_formed)
    lose_place(cursor, STRICT_ONLY, "a register, a stack object or a marked value");
  cursor->at += size;
}

static void check_count(Cursor *cursor, int64_t count) {
  if (count < 0 && !cursor->lost) {
    operand_fault(cursor->v, cursor->at - 1, STRICT_ONLY, "a count in {op} cannot be negative");
    cursor->lost = cursor->v->strict;
  }
}

static int64_t read_values(Cursor *cursor, const char *expected) {
  int64_t count = read_constant(cursor, expected);
  check_count(cursor, count);
  for (uint64_t i = 0; i < (uint64_t)count && !at_end(cursor); i++)
    skip_value(cursor);
  return count;
}

static void read_pointer_map(Cursor *cursor, int64_t pointer_count) {
  Verifier *v = cursor->v;
  int64_t count = read_constant(cursor, "the marker 2 and the number of GC map entries");
  check_count(cursor, count);
  if (cursor->lost || !v->strict)
    return;
  uint32_t first = cursor->at;
  for (; operand_is(v, cursor->at, OPERAND_IMMEDIATE); cursor->at++)
    if (!immediate_within(v, cursor->at, 0, pointer_count - 1))
      operand_fault(v, cursor->at, STRICT_ONLY,
                    "the GC map names pointer {.}, but {op} lists %lld, counted from 0",
                    (long long)pointer_count);
  uint32_t given = cursor->at - first;
  if (given % 2 != 0 || given / 2 != count)
    operand_fault(v, first - 1, STRICT_ONLY, "the GC map claims %lld pairs, but %u numbers follow",
                  (long long)count, given);
  else if (!at_tail(cursor))
    operand_fault(v, cursor->at, STRICT_ONLY, "{.} follows the GC map, which ends {op}'s operands");
}

// Each def is the new value of one of the pointers, which are the operands in [first, end).
static void check_relocations(Verifier *v, uint32_t first, uint32_t end) {
  uint32_t def_count = instr_def_count(v->instr);
  for (uint32_t i = 0; i < def_count; i++) {
    uint32_t tied_to = v->instr->operands[i].tied_to;
    if (tied_to > first && tied_to <= end)
      continue;
    instr_fault(v,
                tied_to ? "STATEPOINT def tied to non-gc operand"
                        : "STATEPOINT defs expected to be tied",
                "%s must be tied to the GC pointer that it relocates", reg_text(v, reg_at(v, i)));
    return;
  }
}

static uint32_t skip_arguments(const Verifier *v, uint32_t first, uint32_t count_index) {
  uint64_t count = (uint64_t)immediate_at(v, count_index);
  return first + (uint32_t)MIN(count, v->instr->operand_count);
}

void check_statepoint(Verifier *v) {
  uint32_t start = instr_def_count(v->instr);
  for (uint32_t i = start; i <= start + STATEPOINT_ARGUMENT_COUNT; i++) {
    if (!operand_is(v, i, OPERAND_IMMEDIATE)) {
      instr_fault(v, "meta operands to STATEPOINT not constant!",
                  "{op} begins with three numbers: an id, a size and the number of arguments");
      return;
    }
  }
  Cursor cursor = {.v = v};
  cursor.at = skip_arguments(v, start + STATEPOINT_ARGUMENTS, start + STATEPOINT_ARGUMENT_COUNT);
  read_constant(&cursor, "the marker 2 and the calling convention");
  uint64_t flags = (uint64_t)read_constant(&cursor, "the marker 2 and the flags");
  if (flags > STATEPOINT_ALL_FLAGS && !cursor.lost)
    operand_fault(v, cursor.at - 1, STRICT_ONLY, "the flags of {op} are from 0 to 3, not {.}");
  read_values(&cursor, "the marker 2 and the number of deoptimization values");
  uint32_t first_pointer = cursor.at + 2;
  int64_t pointer_count = read_values(&cursor, "the marker 2 and the number of GC pointers");
  uint32_t pointers_end = cursor.at;
  read_values(&cursor, "the marker 2 and the number of allocas");
  read_pointer_map(&cursor, pointer_count);
  if (!cursor.lost || v->report)
    check_relocations(v, first_pointer, pointers_end);
}

void check_stack_map(Verifier *v) {
  if (!v->strict)
    return;
  Cursor cursor = {.v = v, .at = STACKMAP_VALUES};
  uint32_t start = instr_def_count(v->instr);
  if (v->instr->opcode == OP_PATCHPOINT)
    cursor.at = skip_arguments(v, start + PATCHPOINT_ARGUMENTS, start + PATCHPOINT_ARGUMENT_COUNT);
  if (cursor.at > v->instr->operand_count)
    lose_place(&cursor, STRICT_ONLY, "its arguments");
  while (!at_tail(&cursor) && !cursor.lost)
    skip_value(&cursor);
}
