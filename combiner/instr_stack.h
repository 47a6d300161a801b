// A stack that holds an instruction at most once. Pushing one that is there does not move it.
// Every operation takes constant time. A zeroed stack is empty.
#pragma once

#include "mir/function.h"

typedef struct InstrStack {
  Instrs slots;         // NULL where one was removed
  VEC(uint32_t) places; // by instruction id: its slot plus 1, or 0
} InstrStack;

// Leaves room for what a pass usually adds, so that the table need not move.
static inline uint32_t side_table_size(uint32_t count) { return count + count / 4 + 8; }

static inline void instr_stack_push(Arena *arena, InstrStack *stack, Instr *instr) {
  if (UNLIKELY(instr->id >= stack->places.count))
    vec_resize(arena, &stack->places, side_table_size(instr->block->function->instr_id_count));
  if (stack->places.items[instr->id])
    return;
  vec_push(arena, &stack->slots, instr);
  stack->places.items[instr->id] = stack->slots.count;
}

static inline void instr_stack_remove(InstrStack *stack, const Instr *instr) {
  if (instr->id >= stack->places.count || !stack->places.items[instr->id])
    return;
  stack->slots.items[stack->places.items[instr->id] - 1] = NULL;
  stack->places.items[instr->id] = 0;
}

enum { PREFETCH_DISTANCE = 4, CACHE_LINE_BYTES = 64 };

// Its first operands follow it in memory.
static inline void instr_prefetch(const Instr *instr) {
  for (size_t line = 0; instr && line < 3; line++)
    __builtin_prefetch((const char *)instr + line * CACHE_LINE_BYTES);
}

// NULL if it is empty.
static inline Instr *instr_stack_pop(InstrStack *stack) {
  while (stack->slots.count) {
    Instr *instr = vec_pop(&stack->slots);
    if (instr) {
      if (stack->slots.count > PREFETCH_DISTANCE)
        instr_prefetch(stack->slots.items[stack->slots.count - PREFETCH_DISTANCE]);
      stack->places.items[instr->id] = 0;
      return instr;
    }
  }
  return NULL;
}
