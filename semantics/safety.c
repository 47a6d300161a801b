// Each claim is made for any number of calls that return, as the next may end the program: what
// BEFORE would have done after that excuses nothing.
#include "semantics/safety.h"

#include "semantics/compare.h"
#include "semantics/graph.h"
#include "semantics/registers.h"

enum { MOST_BYTES_APART = 128 };

typedef struct Safety {
  Domain *d;
  Machine *before, *after;
  Term returned; // how many calls return; all ones if all do
  Claim base;    // what may be assumed, and when BEFORE is undefined in time
  uint32_t milliseconds;
  const char *doubt;
} Safety;

static Term happens(const Safety *s, Term guard, Term calls_before) {
  return term_and(s->d, guard, term_ule(s->d, calls_before, s->returned));
}

static void require(Safety *s, const Claim *claim, const char *doubt) {
  if (s->doubt || term_is_false(claim_fails(s->d, claim, FAILURE_NONE)))
    return;
  Solution solution = solver_refute(s->d, claim, s->milliseconds);
  if (solution.result != SOLVE_NONE)
    s->doubt = solution.result == SOLVE_FOUND || solution.is_doubtful ? doubt : solution.reason;
}

static bool has_room(Safety *s) {
  if (!s->doubt && graph_of(s->d)->node_count > GRAPH_MAX_NODES)
    s->doubt = FORMULA_TOO_LARGE;
  return !s->doubt;
}

// ---- Calls that do not return ----

// Volatile and atomic accesses are among the calls, but they do return.
static bool may_not_return(const Machine *m, const MachineCall *call) {
  return !call->instr->memory_count ||
         target_instr_properties(m->function->target, call->instr->opcode) & DESC_CALL;
}

// The condition under which the run gets to the call that does not return.
static Term reaches_last_call(const Safety *s, const Machine *m) {
  Domain *d = s->d;
  Term last = term_add(d, s->returned, term_word(CALL_NUMBER_BITS, 1));
  Term reaches = term_bool(false);
  vec_each (call, &m->calls)
    if (may_not_return(m, call))
      reaches = term_or(d, reaches, term_and(d, call->guard, term_eq(d, call->number, last)));
  return reaches;
}

static Term undefined_in_time(const Safety *s, const Machine *m) {
  Term undefined = term_bool(false);
  vec_each (hazard, &m->hazards)
    undefined = term_or(s->d, undefined, happens(s, hazard->condition, hazard->calls_before));
  return undefined;
}

static void check_early_end(Safety *s, Term ends_early) {
  Domain *d = s->d;
  Comparison c = compare_first_calls(s->before, s->after, s->returned);
  c.claim.assumed = term_and(d, s->base.assumed, ends_early);
  c.claim.before_undefined = s->base.before_undefined;
  c.claim.after_undefined =
      term_implies(d, reaches_last_call(s, s->after), undefined_in_time(s, s->after));
  if (c.is_too_large)
    s->doubt = FORMULA_TOO_LARGE;
  require(s, &c.claim, "it holds only if each call returns");
}

// ---- The bytes that are accessed ----

static uint64_t term_key(Term a) { return hash_pair(a.kind, a.word); }

static uint64_t access_key(const MachineAccess *access) {
  uint64_t place = hash_pair(term_key(access->bytes.start), term_key(access->bytes.size));
  return hash_combine(place, hash_pair(term_key(access->guard), term_key(access->calls_before)));
}

static Term extent_holds(Domain *d, Extent extent, Term address) {
  Term distance = term_sub(d, address, term_zext(d, extent.start, address.width));
  return term_ult(d, term_zext(d, distance, ADDRESS_BITS), extent.size);
}

// When it is safe for AFTER to access the byte as it does: BEFORE does too, or it is in an object.
static Term is_accessible(const Safety *s, const MachineAccess *new, Term address) {
  Domain *d = s->d;
  Term accessible = term_bool(false);
  vec_each (old, &s->before->accesses) {
    if (old->bytes.start.width != address.width ||
        (new->bytes.is_written && !old->bytes.is_written))
      continue;
    Term holds = extent_holds(d, old->bytes, address);
    if (term_is_true(holds) && guard_is_certain(old->guard, new->guard) &&
        term_is_true(term_ule(d, old->calls_before, new->calls_before)))
      return holds;
    accessible =
        term_or(d, accessible, term_and(d, holds, happens(s, old->guard, old->calls_before)));
  }
  vec_each (object, &s->before->world->extents)
    if (object->is_written || !new->bytes.is_written)
      accessible = term_or(d, accessible, extent_holds(d, *object, address));
  return accessible;
}

// Few bytes are taken one by one, as most then fold away. Of many, the solver picks one.
static Term strays(Safety *s, const MachineAccess *access) {
  Domain *d = s->d;
  Extent bytes = access->bytes;
  bool is_short = term_is_constant(bytes.size) && bytes.size.word <= MOST_BYTES_APART;
  Term strays = term_bool(false);
  for (uint64_t i = 0; i < (is_short ? bytes.size.word : 1) && has_room(s); i++) {
    Term offset = is_short ? term_word(ADDRESS_BITS, i) : term_variable(d, ADDRESS_BITS);
    Term address = term_add(d, bytes.start, term_zext(d, offset, bytes.start.width));
    strays = term_or(
        d, strays,
        term_and_not(d, term_ult(d, offset, bytes.size), is_accessible(s, access, address)));
  }
  return term_and(d, happens(s, access->guard, access->calls_before), strays);
}

static void check_bytes(Safety *s, bool of_writes, const char *doubt) {
  Map known = {0};
  vec_each (old, &s->before->accesses)
    if (old->bytes.is_written || !of_writes)
      map_slot_number(s->d->arena, &known, access_key(old));
  Claim claim = s->base;
  vec_each (new, &s->after->accesses)
    if (new->bytes.is_written == of_writes && !map_find_number(&known, access_key(new)))
      claim.after_undefined = term_or(s->d, claim.after_undefined, strays(s, new));
  require(s, &claim, doubt);
}

// ---- Alignment ----

// When the access happens, and its memory operand's alignment is false.
static Term is_misaligned(const Safety *s, const MachineAccess *access) {
  Domain *d = s->d;
  const MemoryOperand *memory = access->memory;
  if (!memory || !memory->base_align_log2)
    return term_bool(false);
  Term start = access->bytes.start;
  Term base = term_sub(d, start, term_like(d, start, memory->offset));
  Term low = term_extract(d, base, 0, MIN(memory->base_align_log2, base.width));
  return term_and(d, happens(s, access->guard, access->calls_before),
                  term_and(d, term_is_nonzero(d, access->bytes.size), term_is_nonzero(d, low)));
}

static void check_alignment(Safety *s) {
  Domain *d = s->d;
  Claim claim = s->base;
  Map known = {0};
  vec_each (old, &s->before->accesses) {
    Term misaligned = is_misaligned(s, old);
    map_slot_number(d->arena, &known, term_key(misaligned));
    claim.before_undefined = term_or(d, claim.before_undefined, misaligned);
  }
  vec_each (new, &s->after->accesses) {
    Term misaligned = is_misaligned(s, new);
    if (!map_find_number(&known, term_key(misaligned)))
      claim.after_undefined = term_or(d, claim.after_undefined, misaligned);
  }
  require(s, &claim, "AFTER claims an alignment that BEFORE does not show");
}

const char *safety_doubt(Machine *before, Machine *after, uint32_t milliseconds) {
  Domain *d = before->d;
  Term all = term_word(CALL_NUMBER_BITS, UINT32_MAX);
  Safety s = {d, before, after, all, claim_new(), .milliseconds = milliseconds};
  if (before->calls.count)
    s.returned = term_variable(d, CALL_NUMBER_BITS);
  Term ends_early = reaches_last_call(&s, before);
  s.base.assumed = term_and(d, compare_assumptions(before, after),
                            term_or(d, ends_early, term_eq(d, s.returned, all)));
  s.base.before_undefined = undefined_in_time(&s, before);
  if (!term_is_false(ends_early) && !term_is_false(before->undefined))
    check_early_end(&s, ends_early);
  check_bytes(&s, false, "AFTER may read memory that BEFORE does not access");
  check_bytes(&s, true, "AFTER may write memory that BEFORE does not");
  check_alignment(&s);
  return s.doubt;
}
