// The code runs again with its stack moved. An address that stays where it was came from an input.
#include "equiv/stack_inputs.h"

#include "semantics/interpreter/access.h"

static bool overlap(Extent a, Extent b) {
  return a.size.word && b.size.word &&
         (b.start.word - a.start.word < a.size.word || a.start.word - b.start.word < b.size.word);
}

static bool has_entry_pointer_into(const Environment *w, unsigned regions) {
  vec_each (input, &w->registers)
    for (uint32_t i = 0; i < value_lane_count(input->value); i++)
      if (term_is_true(environment_is_in(
              w, term_zext(w->d, input->value.lanes[i].bits, ADDRESS_BITS), regions)))
        return true;
  return false;
}

// A callee may hand back an address that has escaped.
static bool reaches_object(const Environment *w, const InterpreterAccess *access) {
  bool may_have_escaped = !term_is_false(term_is_nonzero(w->d, access->calls_before)) &&
                          !has_entry_pointer_into(w, REGIONS_LOCAL);
  unsigned regions = may_have_escaped ? REGIONS_PRIVATE : REGIONS_LOCAL;
  return vec_any(object, &w->placements,
                 regions >> (*object)->region & 1 && overlap((*object)->bytes, access->bytes));
}

static InterpreterAccesses accesses_when_moved(Experiment *e, unsigned version) {
  Interpreter first = e->runs[version];
  Domain d = e->d;
  Watch watch = e->watch[version];
  bool has_chosen = e->has_chosen[version], records = e->environment.records;
  e->watch[version] = (Watch){0};
  e->environment.moves_stack = true;
  e->environment.records = false;
  experiment_run(e, version, first.mode);
  InterpreterAccesses moved = e->runs[version].accesses;
  e->environment.moves_stack = false;
  e->environment.records = records;
  e->runs[version] = first;
  e->watch[version] = watch;
  e->has_chosen[version] = has_chosen;
  e->d.mode = d.mode;
  e->d.is_before = d.is_before;
  e->d.null_step = d.null_step;
  return moved;
}

static bool reaches_stack(Experiment *e, unsigned version) {
  const Environment *w = &e->environment;
  InterpreterAccesses first = e->runs[version].accesses, moved = accesses_when_moved(e, version);
  VEC(Extent) loose = {0}; // on the stack, but in no object: by way of the stack pointer
  VEC(const InterpreterAccess *) still = {0};
  for (uint32_t i = 0; i < MIN(first.count, moved.count); i++) {
    const InterpreterAccess *access = &first.items[i];
    if (access->object)
      continue;
    if (term_identical(access->bytes.start, moved.items[i].bytes.start))
      vec_push(e->d.arena, &still, access);
    else
      vec_push(e->d.arena, &loose, access->bytes);
  }
  vec_each (access, &still)
    if (reaches_object(w, *access) ||
        (term_is_false(environment_is_in(w, term_zext(w->d, (*access)->bytes.start, ADDRESS_BITS),
                                         REGIONS_LOCAL)) &&
         vec_any(bytes, &loose, overlap(*bytes, (*access)->bytes))))
      return true;
  return false;
}

bool inputs_point_into_stack(Experiment *e) {
  const Environment *w = &e->environment;
  Reg stack_pointer = target_stack_pointer(w->function->target);
  bool has_stack = vec_any(object, &w->placements, (*object)->region != REGION_GLOBAL) ||
                   vec_any(input, &w->registers, input->reg == stack_pointer);
  return has_stack && !e->versions->fragments[BEFORE] &&
         (reaches_stack(e, BEFORE) || reaches_stack(e, AFTER));
}
