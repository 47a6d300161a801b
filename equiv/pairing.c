// Only the address of an escaping object is observable, so only those objects are permuted.
#include "equiv/pairing.h"

#include "semantics/interpreter/objects.h"

typedef struct Frames {
  const Function *before, *after;
  const StackUse *old_uses, *new_uses;
  uint32_t *numbers;
  bool *is_taken; // by BEFORE's number
} Frames;

static bool are_alike(const Frames *f, uint32_t old, uint32_t new) {
  return old < f->before->stack.count && new < f->after->stack.count &&
         f->old_uses[old] == f->new_uses[new] &&
         f->before->stack.items[old].size == f->after->stack.items[new].size;
}

static bool is_unpaired(const Frames *f, uint32_t new) {
  return f->new_uses[new] != STACK_UNUSED && f->numbers[new] == NO_NUMBER;
}

static void pair(Frames *f, uint32_t old, uint32_t new) {
  f->numbers[new] = old;
  f->is_taken[old] = true;
}

// Each object keeps its number if that fits, or else takes that of the next similar one.
static void pair_alike(Arena *arena, Frames *f) {
  for (uint32_t i = 0; i < f->after->stack.count; i++) {
    f->numbers[i] = NO_NUMBER;
    if (is_unpaired(f, i) && are_alike(f, i, i))
      pair(f, i, i);
  }
  Map next_by_kind = {0};
  for (uint32_t i = 0; i < f->after->stack.count; i++) {
    if (!is_unpaired(f, i))
      continue;
    uint64_t kind = hash_pair(f->new_uses[i], f->after->stack.items[i].size);
    MapValue *next = map_slot_number(arena, &next_by_kind, kind);
    for (; next->number < f->before->stack.count && is_unpaired(f, i); next->number++)
      if (!f->is_taken[next->number] && are_alike(f, next->number, i))
        pair(f, next->number, i);
  }
}

static void number_the_rest(Frames *f) {
  uint32_t unused = MAX(f->before->stack.count, f->after->stack.count);
  for (uint32_t i = 0; i < f->after->stack.count; i++)
    if (is_unpaired(f, i))
      f->numbers[i] = f->is_taken[i] ? unused++ : i;
}

// Whether an object escapes in one version, and its number has no counterpart in the other.
static bool may_be_regrouped(const Frames *f) {
  uint32_t count = MAX(f->before->stack.count, f->after->stack.count);
  for (uint32_t i = 0; i < count && count > 1; i++)
    if (!are_alike(f, i, i) && ((i < f->before->stack.count && f->old_uses[i] == STACK_ESCAPES) ||
                                (i < f->after->stack.count && f->new_uses[i] == STACK_ESCAPES)))
      return true;
  return false;
}

Pairings pairings_of(Arena *arena, const Function *before, const Function *after) {
  Frames f = {before,
              after,
              objects_stack_uses(arena, before),
              objects_stack_uses(arena, after),
              arena_array(arena, uint32_t, after->stack.count),
              arena_array(arena, bool, MAX(before->stack.count, after->stack.count))};
  pair_alike(arena, &f);
  number_the_rest(&f);
  Pairings p = {before, after, f.numbers, .count = 1, .first_keeps_numbers = true};
  p.is_complete = !may_be_regrouped(&f);
  Map count_by_size = {0};
  for (uint32_t i = 0; i < after->stack.count; i++) {
    p.first_keeps_numbers &= f.numbers[i] == i || f.numbers[i] == NO_NUMBER;
    if (f.new_uses[i] != STACK_ESCAPES)
      continue;
    uint64_t count =
        p.count * ++map_slot_number(arena, &count_by_size, after->stack.items[i].size)->number;
    p.is_complete &= count <= MOST_PAIRINGS;
    if (count <= MOST_PAIRINGS) {
      p.count = count;
      vec_push(arena, &p.exchanged, i);
    }
  }
  return p;
}

// Each object changes places with an earlier one of its size, or with none: a digit of `which`.
static void exchange(const Pairings *p, Arena *arena, uint32_t *numbers, uint32_t which) {
  Map by_size = {0};
  vec_each (object, &p->exchanged) {
    MapValue *slot = map_slot_number(arena, &by_size, p->after->stack.items[*object].size);
    if (!slot->pointer)
      slot->pointer = arena_new(arena, VEC(uint32_t));
    VEC(uint32_t) *peers = slot->pointer;
    vec_push(arena, peers, *object);
    uint32_t other = peers->items[peers->count - 1 - which % peers->count];
    SWAP(numbers[*object], numbers[other]);
    which /= peers->count;
  }
}

static void renumber(Arena *arena, Instr *instr, const uint32_t *numbers) {
  each_operand (operand, instr)
    if (operand->kind == OPERAND_FRAME_INDEX && operand->index >= 0)
      operand->index = (int32_t)numbers[operand->index];
  if (instr->memory_count)
    instr->memory = arena_copy(arena, instr->memory, instr->memory_count * sizeof(MemoryOperand *));
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    MemoryOperand *memory = arena_copy(arena, instr->memory[i], sizeof *memory);
    if (memory->base == MEMORY_BASE_FRAME_INDEX && memory->frame_index >= 0 &&
        numbers[memory->frame_index] != NO_NUMBER)
      memory->frame_index = (int32_t)numbers[memory->frame_index];
    instr->memory[i] = memory;
  }
}

Function *pairings_renumber(const Pairings *p, uint32_t which) {
  Function *copy = function_clone(p->after);
  Arena *arena = &copy->arena;
  uint32_t *numbers = arena_copy(arena, p->numbers, p->after->stack.count * sizeof *numbers);
  exchange(p, arena, numbers, which);
  copy->stack.count = 0;
  vec_append(arena, &copy->stack, &p->before->stack);
  for (uint32_t i = 0; i < p->after->stack.count; i++) {
    if (numbers[i] == NO_NUMBER)
      continue;
    vec_resize(arena, &copy->stack, MAX(copy->stack.count, numbers[i] + 1));
    copy->stack.items[numbers[i]] = p->after->stack.items[i];
  }
  each_function_instr (instr, copy)
    renumber(arena, instr, numbers);
  return copy;
}
