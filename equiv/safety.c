// Any call may never return, so each condition is checked for every prefix of the calls: what
// BEFORE does after a call cannot justify what AFTER does before it.
#include "equiv/safety.h"

#include "equiv/compare.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/registers.h"
#include "semantics/term/graph.h"

enum { MOST_BYTES_APART = 128 };

typedef struct Safety {
  Domain *d;
  Interpreter *before, *after;
  Term returned; // how many calls return; all ones if all do
  Claim base;    // what may be assumed, and when BEFORE is undefined in time
  uint32_t milliseconds;
  const char *doubt;
  InterpreterAccesses olds, news;
  const LocalSafety *local; // or NULL
} Safety;

static Term happens(const Safety *s, Term guard, Term calls_before) {
  return term_and(s->d, guard, term_ule(s->d, calls_before, s->returned));
}

static Term fault_in_time(const Safety *s, Interpreter *m, const InterpreterAccess *access,
                          AccessFault *fault) {
  return term_and(s->d, happens(s, access->guard, access->calls_before), fault(m, access));
}

static void require(Safety *s, const Claim *claim, const char *doubt) {
  if (s->doubt || term_is_false(claim_fails(s->d, claim, FAILURE_NONE)))
    return;
  if (s->local) {
    if (s->local->may_hold(s->local->context, claim->after_undefined, claim->before_undefined))
      s->doubt = doubt;
    return;
  }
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
static bool may_not_return(const Interpreter *m, const InterpreterCall *call) {
  return !call->instr->memory_count ||
         target_instr_properties(m->function->target, call->instr->opcode) & DESC_CALL;
}

// The condition under which the run gets to the call that does not return.
static Term reaches_last_call(const Safety *s, const Interpreter *m) {
  Domain *d = s->d;
  Term last = term_add(d, s->returned, term_word(CALL_NUMBER_BITS, 1));
  Term reaches = term_bool(false);
  vec_each (call, &m->calls)
    if (may_not_return(m, call))
      reaches = term_or(d, reaches, term_and(d, call->guard, term_eq(d, call->number, last)));
  return reaches;
}

static Term undefined_in_time(const Safety *s, const Interpreter *m) {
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
  vec_each (access, &s->olds)
    c.claim.before_undefined = term_or(d, c.claim.before_undefined,
                                       fault_in_time(s, s->before, access, access_is_misaligned));
  c.claim.after_undefined =
      term_implies(d, reaches_last_call(s, s->after), undefined_in_time(s, s->after));
  if (c.is_too_large)
    s->doubt = FORMULA_TOO_LARGE;
  require(s, &c.claim, "it holds only if each call returns");
}

// ---- The bytes that are accessed ----

static uint64_t term_key(Term a) { return hash_pair(a.kind, a.word); }

static uint64_t access_key(const InterpreterAccess *access) {
  uint64_t place = hash_pair(term_key(access->bytes.start), term_key(access->bytes.size));
  return hash_combine(hash_combine(place, access->space),
                      hash_pair(term_key(access->guard), term_key(access->calls_before)));
}

// What AFTER's access to a byte needs of BEFORE.
typedef enum Need { NEED_READ, NEED_WRITE, NEED_CLAIMS } Need;

// A call may free the byte, or hand it to another thread. So it is of no use that BEFORE had it
// earlier.
static Term is_in_time(const Safety *s, const InterpreterAccess *old,
                       const InterpreterAccess *new) {
  Domain *d = s->d;
  enum { LASTING = MEMORY_DEREFERENCEABLE | MEMORY_INVARIANT };
  bool stays = !new->bytes.is_written && old->memory && (old->memory->flags & LASTING) == LASTING;
  Term is_not_earlier = stays ? term_bool(true) : term_ule(d, new->calls_before, old->calls_before);
  if (guard_is_certain(old->guard, new->guard) &&
      term_is_true(term_ule(d, old->calls_before, new->calls_before)))
    return is_not_earlier;
  return term_and(d, is_not_earlier, happens(s, old->guard, old->calls_before));
}

static bool is_comparable(const InterpreterAccess *old, const InterpreterAccess *new) {
  return old->space == new->space && old->bytes.start.width == new->bytes.start.width;
}

// When it is safe for AFTER to access the byte as it does: BEFORE does too, or it is in an object.
// Another thread may see an object once its address has escaped.
static Term is_accessible(const Safety *s, const InterpreterAccess *new, Term address) {
  Domain *d = s->d;
  Environment *w = s->before->environment;
  Term accessible = term_bool(false);
  vec_each (old, &s->olds) {
    if (!is_comparable(old, new) || (new->bytes.is_written && !old->bytes.is_written))
      continue;
    Term holds = term_and(d, extent_holds(d, old->bytes, address), is_in_time(s, old, new));
    if (term_is_true(holds))
      return holds;
    accessible = term_or(d, accessible, holds);
  }
  if (s->local && !s->local->object)
    return accessible;
  if (!s->local && !new->object && !term_is_constant(environment_space_offset(w, new->space)))
    return accessible;
  vec_each (placement, &w->placements) {
    const Placement *object = *placement;
    if (s->local && object != s->local->object)
      continue;
    Term may = !new->bytes.is_written || object->region == REGION_PRIVATE
                   ? term_bool(true)
                   : term_and(d, term_bool(object->region == REGION_STACK),
                              term_is_zero(d, new->calls_before));
    if (object->has_size)
      accessible =
          term_or(d, accessible, term_and(d, may, extent_holds(d, object->bytes, address)));
  }
  return accessible;
}

// The byte that an access loads or stores.
static Term byte_of(Interpreter *m, const InterpreterAccess *access, Term address) {
  Domain *d = m->d;
  uint32_t time = access->memory_time;
  if (access->bytes.is_written)
    time += term_is_constant(access->bytes.size) ? access->bytes.size.word : 1;
  address = term_add(d, term_zext(d, address, ADDRESS_BITS),
                     environment_space_offset(m->environment, access->space));
  return memory_read(&m->memory, MIN(time, m->memory.writes.count), access->guard, address).bits;
}

// When BEFORE says as much of the byte. If it also accesses the byte without saying so, the access
// that counts is the one that moves the same value.
static Term is_claimed(const Safety *s, const InterpreterAccess *new, Term address) {
  Domain *d = s->d;
  VEC(const InterpreterAccess *) granting = {0};
  bool is_ambiguous = false;
  vec_each (old, &s->olds) {
    if (!is_comparable(old, new) || old->bytes.is_written != new->bytes.is_written)
      continue;
    Term holds = extent_holds(d, old->bytes, address);
    if (term_is_false(holds))
      continue;
    if (access_grants_claims(s->before, old, s->after, new))
      vec_push(d->arena, &granting, old);
    else
      is_ambiguous |= term_is_true(holds);
  }
  Term claimed = term_bool(false);
  for (uint32_t i = 0; i < granting.count && !term_is_true(claimed); i++) {
    const InterpreterAccess *old = granting.items[i];
    Term holds = extent_holds(d, old->bytes, address);
    if (!guard_is_certain(old->guard, new->guard))
      holds = term_and(d, holds, old->guard);
    if (is_ambiguous && s->local)
      break;
    if (is_ambiguous)
      holds = term_and(
          d, holds, term_eq(d, byte_of(s->before, old, address), byte_of(s->after, new, address)));
    claimed = term_or(d, claimed, holds);
  }
  return claimed;
}

// Few bytes are taken one by one, as most then fold away. Of many, the solver picks one.
static Term strays(Safety *s, const InterpreterAccess *access, Need need) {
  Domain *d = s->d;
  Extent bytes = access->bytes;
  bool is_short = term_is_constant(bytes.size) && bytes.size.word <= MOST_BYTES_APART;
  Term strays = term_bool(false);
  for (uint64_t i = 0; i < (is_short ? bytes.size.word : 1) && has_room(s); i++) {
    Term offset = is_short ? term_word(ADDRESS_BITS, i) : term_variable(d, ADDRESS_BITS);
    Term address = term_add(d, bytes.start, term_zext(d, offset, bytes.start.width));
    Term is_safe = (need == NEED_CLAIMS ? is_claimed : is_accessible)(s, access, address);
    strays = term_or(d, strays, term_and_not(d, term_ult(d, offset, bytes.size), is_safe));
  }
  return term_and(d, happens(s, access->guard, access->calls_before), strays);
}

static void check_bytes(Safety *s, Need need, const char *doubt) {
  Map known = {0};
  vec_each (old, &s->olds)
    if (need == NEED_READ || (need == NEED_WRITE && old->bytes.is_written))
      map_slot_number(s->d->arena, &known, access_key(old));
  Claim claim = s->base;
  vec_each (new, &s->news) {
    bool has_need = need == NEED_CLAIMS ? access_has_claims(s->after, new)
                                        : new->bytes.is_written == (need == NEED_WRITE);
    if (has_need && !map_find_number(&known, access_key(new)))
      claim.after_undefined = term_or(s->d, claim.after_undefined, strays(s, new, need));
  }
  require(s, &claim, doubt);
}

// ---- What a single access asserts ----

// AFTER may have the fault only where BEFORE has it.
static void check_fault(Safety *s, AccessFault *fault, const char *doubt) {
  Domain *d = s->d;
  Claim claim = s->base;
  Map known = {0};
  vec_each (old, &s->olds) {
    Term broken = fault_in_time(s, s->before, old, fault);
    map_slot_number(d->arena, &known, term_key(broken));
    claim.before_undefined = term_or(d, claim.before_undefined, broken);
  }
  vec_each (new, &s->news) {
    Term broken = fault_in_time(s, s->after, new, fault);
    if (!map_find_number(&known, term_key(broken)))
      claim.after_undefined = term_or(d, claim.after_undefined, broken);
  }
  require(s, &claim, doubt);
}

// The base of a memory operand must lie where an object shows, or where BEFORE puts it.
static void check_bases(Safety *s) {
  Domain *d = s->d;
  Claim claim = s->base;
  vec_each (new, &s->news) {
    Term misses = access_misses_its_base(s->after, new);
    for (uint32_t i = 0; i < s->olds.count && !term_is_false(misses) && has_room(s); i++) {
      const InterpreterAccess *old = &s->olds.items[i];
      Term shares = access_shares_base(s->before, old, s->after, new);
      misses = term_and_not(
          d, misses,
          guard_is_certain(old->guard, new->guard) ? shares : term_and(d, old->guard, shares));
    }
    claim.after_undefined = term_or(d, claim.after_undefined,
                                    term_and(d, happens(s, new->guard, new->calls_before), misses));
  }
  require(s, &claim,
          "a memory operand of AFTER names a base or an offset that BEFORE does not show");
}

static void check_accesses(Safety *s) {
  check_bytes(s, NEED_READ, "AFTER may read memory that BEFORE does not access");
  check_bytes(s, NEED_WRITE, "AFTER may write memory that BEFORE does not");
  check_bytes(
      s, NEED_CLAIMS,
      "only AFTER says that memory is invariant, dereferenceable or apart from other memory");
  check_fault(s, access_is_misaligned, "AFTER claims an alignment that BEFORE does not show");
  check_fault(s, access_leaves_its_object,
              "AFTER may reach outside the object that a pointer is based on");
  check_fault(s, access_is_to_dead_object, "AFTER may access a stack object outside its lifetime");
  check_bases(s);
}

const char *safety_local_doubt(const LocalSafety *local) {
  InterpreterAccess new = *local->new;
  Safety s = {local->before->d,     local->before,
              local->after,         term_word(CALL_NUMBER_BITS, UINT32_MAX),
              claim_new(),          .olds = local->olds,
              .news = {&new, 1, 1}, .local = local};
  check_accesses(&s);
  return s.doubt;
}

const char *safety_doubt(Interpreter *before, Interpreter *after, uint32_t milliseconds) {
  Domain *d = before->d;
  Term all = term_word(CALL_NUMBER_BITS, UINT32_MAX);
  Safety s = {d,
              before,
              after,
              all,
              claim_new(),
              .milliseconds = milliseconds,
              .olds = before->accesses,
              .news = after->accesses};
  if (before->calls.count)
    s.returned = term_variable(d, CALL_NUMBER_BITS);
  Term ends_early = reaches_last_call(&s, before);
  s.base.assumed = term_and(d, compare_assumptions(before, after),
                            term_or(d, ends_early, term_eq(d, s.returned, all)));
  s.base.before_undefined = undefined_in_time(&s, before);
  if (!term_is_false(ends_early) && (before->hazards.count || !term_is_false(before->undefined)))
    check_early_end(&s, ends_early);
  check_accesses(&s);
  return s.doubt;
}
