// The code runs again with its stack moved. An address that stays where it was came from an input.
#include "equiv/stack_inputs.h"

#include "semantics/interpreter/access.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/stack.h"

static bool overlap(Extent a, Extent b) {
  return a.size.word && b.size.word &&
         (b.start.word - a.start.word < a.size.word || a.start.word - b.start.word < b.size.word);
}

static bool is_on_stack(const Environment *w, Term address) {
  return address.kind == TERM_WORD && address.width >= NARROW_BITS &&
         (allocation_at(w, address, UINT64_MAX) ||
          vec_any(object, &w->placements,
                  (*object)->region != REGION_GLOBAL &&
                      address.word - (*object)->bytes.start.word <= (*object)->bytes.size.word));
}

static bool is_near_stack(const Environment *w, Term address) {
  return term_is_true(environment_is_in(w, term_zext(w->d, address, ADDRESS_BITS), REGIONS_LOCAL));
}

static bool has_entry_pointer(const Environment *w, bool (*is_there)(const Environment *, Term)) {
  vec_each (input, &w->registers)
    for (uint32_t i = 0; i < value_lane_count(input->value); i++)
      if (input->reg != target_stack_pointer(w->function->target) &&
          is_there(w, input->value.lanes[i].bits))
        return true;
  return false;
}

// A callee may hand back an address that has escaped.
static bool reaches_object(const Environment *w, const InterpreterAccess *access) {
  bool may_have_escaped = !term_is_false(term_is_nonzero(w->d, access->calls_before)) &&
                          !has_entry_pointer(w, is_near_stack);
  return vec_any(
      object, &w->placements,
      (*object)->region != REGION_GLOBAL && overlap((*object)->bytes, access->bytes) &&
          (!may_have_escaped ||
           !term_is_false(environment_is_unknown_to(
               w, access->calls_before, term_zext(w->d, (*object)->bytes.start, ADDRESS_BITS)))));
}

typedef struct Moved {
  InterpreterAccesses accesses[2];
  Allocations allocations;
  bool agree;
} Moved;

// Leaves the experiment as it was.
static Moved run_moved(Experiment *e) {
  Experiment first = *e;
  e->watch[BEFORE] = e->watch[AFTER] = (Watch){0};
  e->environment.moves_stack = true;
  e->environment.records = false;
  experiment_run(e, BEFORE, first.runs[BEFORE].mode);
  experiment_run(e, AFTER, first.runs[AFTER].mode);
  Comparison c = experiment_compare(e, false);
  Moved moved = {.allocations = e->environment.allocations};
  moved.agree = !e->runs[BEFORE].stop && !e->runs[AFTER].stop && !c.is_too_large &&
                term_is_true(c.claim.assumed) && term_is_false(c.claim.before_undefined) &&
                term_is_false(claim_fails(&e->d, &c.claim, FAILURE_NONE));
  for (unsigned version = BEFORE; version <= AFTER; version++) {
    moved.accesses[version] = e->runs[version].accesses;
    e->runs[version] = first.runs[version];
    e->watch[version] = first.watch[version];
    e->has_chosen[version] = first.has_chosen[version];
  }
  e->environment.moves_stack = false;
  e->environment.allocations = first.environment.allocations;
  e->environment.records = first.environment.records;
  e->d.mode = first.d.mode;
  e->d.is_before = first.d.is_before;
  e->d.null_step = first.d.null_step;
  return moved;
}

// A number that only happens to equal an address does not move with it.
static bool escapes_by_chance(const Allocations *first, const Allocations *moved) {
  for (uint32_t i = 0; i < MIN(first->count, moved->count); i++)
    if (first->items[i].escape_call != moved->items[i].escape_call)
      return true;
  return false;
}

static bool is_allocated(const Allocations *allocations, uint32_t access, Extent bytes) {
  return !bytes.size.word ||
         vec_any(live, allocations,
                 live->first_access <= access && access < live->end_access &&
                     bytes.size.word <= live->size &&
                     bytes.start.word - live->start <= live->size - bytes.size.word);
}

// Or, for BEFORE, misses the part of the dynamic stack that is allocated.
static bool reaches_stack(Experiment *e, unsigned version, InterpreterAccesses moved) {
  Environment *w = &e->environment;
  InterpreterAccesses first = e->runs[version].accesses;
  bool must_be_allocated = version == BEFORE && stack_is_dynamic(w);
  if (must_be_allocated && moved.count != first.count)
    return true;
  VEC(Extent) loose = {0}; // on the stack, but in no object: by way of the stack pointer
  VEC(const InterpreterAccess *) still = {0};
  for (uint32_t i = 0; i < MIN(first.count, moved.count); i++) {
    const InterpreterAccess *access = &first.items[i];
    if (access->object)
      continue;
    if (term_identical(access->bytes.start, moved.items[i].bytes.start))
      vec_push(e->d.arena, &still, access);
    else if (must_be_allocated && !is_near_stack(w, access->bytes.start) &&
             !is_allocated(&w->allocations, i, access->bytes))
      return true;
    else
      vec_push(e->d.arena, &loose, access->bytes);
  }
  vec_each (access, &still)
    if (reaches_object(w, *access) || (!is_near_stack(w, (*access)->bytes.start) &&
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
  if (has_entry_pointer(w, is_on_stack))
    return true;
  Moved moved = run_moved(e);
  // If they agree there, an input equals an address on the stack, as in a comparison with it.
  bool has_escaped = w->escapes.count || w->arguments_escape ||
                     vec_any(allocation, &w->allocations, allocation->escape_call != UINT64_MAX);
  return (moved.agree && !has_escaped) || escapes_by_chance(&w->allocations, &moved.allocations) ||
         reaches_stack(e, BEFORE, moved.accesses[BEFORE]) ||
         reaches_stack(e, AFTER, moved.accesses[AFTER]);
}
