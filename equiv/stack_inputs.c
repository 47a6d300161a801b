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
  return vec_any(
      object, &w->placements,
      (*object)->region != REGION_GLOBAL && overlap((*object)->bytes, access->bytes) &&
          (!may_have_escaped ||
           !term_is_false(environment_is_unknown_to(
               w, access->calls_before, term_zext(w->d, (*object)->bytes.start, ADDRESS_BITS)))));
}

// Runs both versions into `moved`, and leaves the experiment as it was. True if they then agree.
static bool agree_when_moved(Experiment *e, Interpreter moved[2]) {
  Experiment first = *e;
  e->watch[BEFORE] = e->watch[AFTER] = (Watch){0};
  e->environment.moves_stack = true;
  e->environment.records = false;
  experiment_run(e, BEFORE, first.runs[BEFORE].mode);
  experiment_run(e, AFTER, first.runs[AFTER].mode);
  Comparison c = experiment_compare(e, false);
  bool agree = !e->runs[BEFORE].stop && !e->runs[AFTER].stop && !c.is_too_large &&
               term_is_true(c.claim.assumed) && term_is_false(c.claim.before_undefined) &&
               term_is_false(claim_fails(&e->d, &c.claim, FAILURE_NONE));
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    moved[version] = e->runs[version];
    e->runs[version] = first.runs[version];
    e->watch[version] = first.watch[version];
    e->has_chosen[version] = first.has_chosen[version];
  }
  e->environment.moves_stack = false;
  e->environment.records = first.environment.records;
  e->d.mode = first.d.mode;
  e->d.is_before = first.d.is_before;
  e->d.null_step = first.d.null_step;
  return agree;
}

static bool reaches_stack(Experiment *e, InterpreterAccesses first, InterpreterAccesses moved) {
  const Environment *w = &e->environment;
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
  if (!has_stack || e->versions->fragments[BEFORE])
    return false;
  Interpreter moved[2];
  // Then an input equals an address on the stack, as in a comparison with it.
  bool has_escaped = w->escapes.count || w->arguments_escape ||
                     vec_any(allocation, &w->allocations, allocation->escape_call != UINT64_MAX);
  return (agree_when_moved(e, moved) && !has_escaped) ||
         reaches_stack(e, e->runs[BEFORE].accesses, moved[BEFORE].accesses) ||
         reaches_stack(e, e->runs[AFTER].accesses, moved[AFTER].accesses);
}
