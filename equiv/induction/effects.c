// Collects what AFTER does in each stretch, and compares BEFORE with it at the stretch's end. Any
// call may never return, so only BEFORE's behaviour up to a barrier justifies AFTER's up to it.
#include "equiv/induction/effects.h"

#include "equiv/safety.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/objects.h"

enum { MOST_NEIGHBOURS = 64 };

static bool is_lifetime_marker(const Instr *instr) {
  return instr->opcode == OP_LIFETIME_START || instr->opcode == OP_LIFETIME_END;
}

void effects_start(Proof *p) {
  const Function *before = p->environment.function, *after = p->environment.other;
  p->effects = arena_new(p->d.arena, Effects);
  p->effects->has_lifetimes = any_instr(instr, after, is_lifetime_marker(instr));
  for (unsigned version = BEFORE; version <= AFTER; version++)
    memory_drive(&p->sides[version].driver);
  const StackUse *uses = p->effects->stack_uses = objects_stack_uses(p->d.arena, after);
  for (uint32_t i = before->stack.count; i < after->stack.count; i++)
    if (uses[i] == STACK_ESCAPES)
      proof_give_up(p, "the address of a new stack object escapes");
}

// ---- Undefined behaviour ----

void effects_take_hazards(Side *side) {
  Proof *p = side->proof;
  Interpreter *m = &side->m;
  vec_each (hazard, &m->hazards) {
    if (is_after(side))
      vec_push(p->d.arena, &current_stretch(p)->hazards, (Hazard){hazard->condition, side->instr});
    else
      facts_deny(p, hazard->condition);
  }
  m->hazards.count = 0;
  m->undefined = term_bool(false);
  m->possible = term_bool(true);
}

static void check_hazards(Proof *p) {
  vec_each (hazard, &current_stretch(p)->hazards) {
    Answer answer = query_implies(p, hazard->condition, term_bool(false), TRY_HARD);
    if (!answer.failure)
      continue;
    answer.failure = FAILURE_UNDEFINED;
    mismatch_note(p, (Sighting){"undefined behaviour", .after = hazard->instr, .answer = answer});
  }
}

// ---- Accesses ----

static Place place_of_access(const InterpreterAccess *access) {
  return place_of((Pointer){access->bytes.start, access->space});
}

// What one access to an address claims says nothing of another. So a load is told by the bytes that
// it read, and any other access by how many came before it.
static uint64_t access_key(const Side *side, const InterpreterAccess *access, Map *counts) {
  const Function *function = side->m.function;
  uint64_t key = hash_combine(term_hash(access->bytes.start), term_hash(access->bytes.size) + 1);
  key = hash_combine(
      key, hash_pair(access->space, 2 * access->bytes.is_written + access->may_be_tail_call));
  if (!access->loaded.lanes)
    key = hash_pair(key, map_slot_number(side->proof->d.arena, counts, key)->number++);
  for (uint32_t i = 0; access->loaded.lanes && i < value_lane_count(access->loaded); i++)
    key = hash_combine(key, term_hash(access->loaded.lanes[i].bits));
  return access->memory ? hash_combine(key, memory_operand_identity(function, access->memory))
                        : key;
}

static uint64_t with_object(const Side *side, const InterpreterAccess *access, uint64_t key) {
  if (!access->object)
    return key;
  Operand object = environment_object(side->m.function, access->object);
  object.offset = 0;
  return hash_combine(key, (uintptr_t)environment_placement(side->m.environment, &object, 0));
}

static bool is_refuted(void *context, Term fault, Term excuse) {
  return query_implies(context, fault, excuse, TRY_HARD).failure;
}

// BEFORE's accesses with the same base are those that may justify it. The nearest are enough.
static void check_access(Proof *p, const Access *new) {
  Place place = place_of_access(&new->access);
  const Placement *object = object_at(p, place.base);
  LocalSafety safety = {&p->sides[BEFORE].m, &p->sides[AFTER].m, &new->access,
                        .may_hold = is_refuted, .context = p};
  if (is_temporary(p, new->access.object))
    safety.object = environment_stack_object(&p->environment, new->access.object->index);
  else if (object && (object->region >= REGION_GLOBAL || !p->effects->has_lifetimes))
    safety.object = object;
  const Instr *old_instr = NULL;
  for (unsigned is_far = 0; is_far < 2; is_far++) {
    vec_each (old, &p->effects->accesses) {
      Place other = place_of_access(&old->access);
      Term size = old->access.bytes.size;
      bool overlaps = !term_is_constant(size) || place.offset - other.offset < size.word ||
                      other.offset - place.offset < new->access.bytes.size.word;
      if (!term_identical(other.base, place.base) || overlaps == is_far ||
          safety.olds.count == MOST_NEIGHBOURS)
        continue;
      old_instr = old_instr ? old_instr : old->instr;
      vec_push(p->d.arena, &safety.olds, old->access);
    }
  }
  const char *doubt = safety_local_doubt(&safety);
  if (doubt)
    mismatch_note(p, (Sighting){doubt, old_instr, new->instr,
                                .answer = {.failure = FAILURE_UNDEFINED}, .is_sentence = true});
}

static void check_accesses(Proof *p) {
  const Side *before = &p->sides[BEFORE], *after = &p->sides[AFTER];
  Map known = {0}, counts[2] = {0};
  vec_each (old, &p->effects->accesses) {
    uint64_t key = access_key(before, &old->access, &counts[BEFORE]);
    map_slot_number(p->d.arena, &known, key);
    map_slot_number(p->d.arena, &known, with_object(before, &old->access, key));
  }
  vec_each (new, &current_stretch(p)->accesses)
    if ((new->access.bytes.is_written &&current_stretch(p)->has_regrouped) ||
        !map_find_number(&known, with_object(after, &new->access,
                                             access_key(after, &new->access, &counts[AFTER]))))
      check_access(p, new);
}

static void take_accesses(Side *side) {
  Proof *p = side->proof;
  Accesses *accesses = is_after(side) ? &current_stretch(p)->accesses : &p->effects->accesses;
  vec_each (access, &side->m.accesses)
    vec_push(p->d.arena, accesses, (Access){*access, side->instr});
  side->m.accesses.count = 0;
}

// ---- Barriers ----

static void compare_calls(Proof *p, const Barrier *old, const Barrier *new) {
  Interpreter *before = &p->sides[BEFORE].m, *after = &p->sides[AFTER].m;
  InterpreterCall calls[] = {before->calls.items[old->call], after->calls.items[new->call]};
  calls[BEFORE].memory_time = calls[AFTER].memory_time = 0;
  Comparison c = compare_one_call(before, after, &calls[BEFORE], &calls[AFTER]);
  bool is_same_callee = calls[BEFORE].identity == calls[AFTER].identity;
  mismatch_unless_same(
      p, &c,
      (Sighting){is_same_callee ? "an argument" : "the callee", old->instr, .after = new->instr});
  p->is_lost |= !is_same_callee;
}

static void compare_runs_of_bytes(Proof *p, const Barrier *old, const Barrier *new) {
  const Lane operands[][2] = {{lane_of(old->to.bits), lane_of(new->to.bits)},
                              {lane_of(old->size), lane_of(new->size)},
                              {old->from.bits.width ? lane_of(old->from.bits) : old->byte,
                               new->from.bits.width ? lane_of(new->from.bits) : new->byte}};
  for (size_t i = 0; i < COUNT_OF(operands); i++)
    mismatch_unless_refined(
        p, &operands[i][BEFORE], &operands[i][AFTER], 1,
        (Sighting){"an operand of a memory function", old->instr, .after = new->instr});
}

static bool are_alike(const Proof *p, const Barrier *old, const Barrier *new) {
  if (old->kind != new->kind)
    return false;
  if (old->kind == BARRIER_LIFETIME)
    return protocol_identity(p->environment.function, old->instr) ==
           protocol_identity(p->environment.other, new->instr);
  return old->to.space == new->to.space && old->to.bits.width == new->to.bits.width &&
         old->from.space == new->from.space && old->from.bits.width == new->from.bits.width;
}

static void compare_stretch(Proof *p, const Barrier *old) {
  const Barrier *new = &current_stretch(p)->end;
  if (!are_alike(p, old, new)) {
    mismatch_note(p, (Sighting){"the sequence of calls", old->instr, new->instr,
                                .answer = {.failure = FAILURE_VALUE}});
    p->is_lost = true;
  }
  uint32_t mismatches = p->result.mismatches.count;
  memory_finish_stretch(p);
  if (p->is_lost)
    return;
  if (old->kind == BARRIER_CALL)
    compare_calls(p, old, new);
  else if (old->kind == BARRIER_RUN)
    compare_runs_of_bytes(p, old, new);
  check_hazards(p);
  if (mismatches == p->result.mismatches.count)
    check_accesses(p);
}

// The object's address may have escaped in an earlier life, or before its first.
static UndefBytes undef_after_start(const Proof *p, const Instr *marker) {
  const Operand *object = marker->operands;
  bool is_private = marker->operand_count && object->kind == OPERAND_FRAME_INDEX &&
                    object->index >= 0 && p->effects->stack_uses[object->index] != STACK_ESCAPES;
  if (is_private)
    return UNDEF_NOWHERE;
  return p->region == p->environment.other->first && !p->sides[AFTER].m.calls.count
             ? UNDEF_ON_STACK
             : UNDEF_ANYWHERE;
}

void effects_meet_barrier(Side *side, Barrier barrier) {
  Proof *p = side->proof;
  Effects *effects = p->effects;
  effects_take_hazards(side);
  take_accesses(side);
  if (is_after(side)) {
    current_stretch(p)->end = barrier;
    if (barrier.kind == BARRIER_CALL && side->m.calls.items[barrier.call].sees_memory &&
        !barrier.instr->memory_count)
      effects->undef_bytes = UNDEF_NOWHERE;
    else if (barrier.kind == BARRIER_LIFETIME && barrier.instr->opcode == OP_LIFETIME_START)
      effects->undef_bytes = MAX(effects->undef_bytes, undef_after_start(p, barrier.instr));
    vec_push(p->d.arena, &effects->stretches, (Stretch){.undef_bytes = effects->undef_bytes});
  } else {
    compare_stretch(p, &barrier);
    effects->accesses.count = 0;
  }
  effects->current = MIN(effects->current + 1, effects->stretches.count - 1);
}

// ---- Execution ----

void effects_enter(Side *side) {
  Proof *p = side->proof;
  p->effects->current = 0;
  if (is_after(side)) {
    p->effects->stretches.count = p->effects->temporary_stores.count = 0;
    p->effects->undef_bytes = p->lessons->undef_bytes[p->region->number];
    vec_push(p->d.arena, &p->effects->stretches, (Stretch){.undef_bytes = p->effects->undef_bytes});
  }
}

void effects_pass_on(Proof *p, const Block *head) {
  uint8_t *known = &p->lessons->undef_bytes[head->number];
  if (*known >= p->effects->undef_bytes)
    return;
  *known = p->effects->undef_bytes;
  if (p->sides[AFTER].region_of[head->number])
    proof_learn(p);
}

void effects_execute(Side *side) {
  Proof *p = side->proof;
  Interpreter *m = &side->m;
  const Instr *instr = side->instr;
  bool is_conditional = !term_is_true(m->path.guard);
  uint32_t calls = m->calls.count, stretch = p->effects->current;
  if (is_lifetime_marker(instr))
    effects_meet_barrier(side, (Barrier){BARRIER_LIFETIME, .instr = instr});
  else
    interpreter_execute(m, instr);
  if (is_conditional &&
      (m->accesses.count || m->calls.count > calls || p->effects->current != stretch)) {
    p->is_misshapen = true;
    proof_give_up(p, "a block that only one version has may access memory or call");
  }
  effects_take_hazards(side);
  take_accesses(side);
  for (; calls < m->calls.count; calls++)
    effects_meet_barrier(side, (Barrier){BARRIER_CALL, instr, .call = calls});
}

void effects_leave(Side *side) {
  side->instr = NULL;
  effects_meet_barrier(side, (Barrier){.kind = BARRIER_END});
}
