#include "equiv/compare.h"

#include "equiv/unmodelled.h"
#include "mir/module.h"
#include "semantics/interpreter/access.h"
#include "semantics/interpreter/packing.h"
#include "semantics/interpreter/registers.h"
#include "semantics/interpreter/stack.h"
#include "semantics/term/graph.h"

enum { MOST_CALL_PAIRS = 1 << 20 };

static uint32_t common_divisor(uint32_t a, uint32_t b) { return b ? common_divisor(b, a % b) : a; }

// The pairs from `first_pair` on are there only because of Environment.is_wary.
static void caution(Comparison *c, uint32_t first_pair, const char *reason) {
  vec_push(c->d->arena, &c->cautions, (Caution){first_pair, c->claim.pairs.count, reason});
  environment_beware(c->before->environment, reason);
}

static Lane read_again(const Interpreter *m, Lane lane) {
  Domain *d = m->d;
  bool is_before = d->is_before;
  d->is_before = m->is_before;
  term_reuse(d, (Term *)&lane, 2);
  d->is_before = is_before;
  return lane;
}

// Whoever gets a value may read it twice, and one frozen choice must then answer both readings.
static void see_again(Comparison *c, uint32_t first_pair, uint32_t end_pair) {
  for (uint32_t i = first_pair; i < end_pair; i++) {
    LanePair pair = c->claim.pairs.items[i];
    if (!term_holds_undef(pair.after.bits))
      continue;
    pair.before = read_again(c->before, pair.before);
    pair.after = read_again(c->after, pair.after);
    vec_push(c->d->arena, &c->claim.pairs, pair);
  }
  if (c->claim.pairs.count > end_pair)
    caution(c, end_pair, "AFTER may give undef where BEFORE gives a frozen value");
}

// Values of different types are cut into pieces that lie within one lane of each.
static void see(Comparison *c, Term when, Sight sight) {
  Domain *d = c->d;
  Type type = sight.before.type;
  uint64_t bits = type_bits(type);
  uint32_t piece = common_divisor(type.bits, sight.after.type.bits);
  if (piece != type.bits && bits / piece <= UINT16_MAX)
    type = type_vector(bits / piece, type_scalar(piece));
  bool fills_lanes = c->after->keeps_parts_apart && type.lanes &&
                     !term_is_false(value_any_poison(d, sight.after)) &&
                     may_fill_undef_lanes(c->before->function, c->after->function);
  Value before = value_convert(d, sight.before, type, c->before->big_endian);
  Value after = packing_beside(c->after, sight.after, type, sight.before, fills_lanes);
  sight.first_pair = c->claim.pairs.count;
  for (uint32_t i = 0; i < value_lane_count(before); i++) {
    Lane a = before.lanes[i];
    Lane b = after.lanes[i];
    // Undef that they share ties BEFORE's choice for the other lanes.
    if (!term_identical(a.bits, b.bits) || !term_identical(a.poison, b.poison) ||
        term_holds_undef(a.bits))
      vec_push(d->arena, &c->claim.pairs, (LanePair){when, a, b});
  }
  sight.end_pair = c->claim.pairs.count;
  if (c->keeps_sights && sight.end_pair > sight.first_pair)
    vec_push(d->arena, &c->sights, sight);
  if (c->before->has_frozen && c->before->environment->is_wary)
    see_again(c, sight.first_pair, sight.end_pair);
}

Term compare_fails_in(const Comparison *c, uint32_t first_pair, uint32_t end_pair,
                      Failure failure) {
  Claim own = c->claim;
  own.after_undefined = term_bool(false);
  own.pairs.items += first_pair;
  own.pairs.count = end_pair - first_pair;
  return claim_fails(c->d, &own, failure);
}

// ---- Registers ----

static void see_register(Comparison *c, Term when, Reg before, Reg after) {
  if (term_is_false(when))
    return;
  Sight sight = {SIGHT_REGISTER, before, .before = interpreter_register(c->before, before)};
  sight.after = interpreter_register(c->after, after);
  see(c, when, sight);
}

void compare_registers(Comparison *c, Reg before, Reg after) {
  if (!c->before->stop && !c->after->stop)
    see_register(c, term_bool(true), before, after);
}

static void beware_of(Comparison *c, uint32_t first_pair, Reg reg, const char *which) {
  Arena *arena = c->d->arena;
  if (c->claim.pairs.count > first_pair)
    caution(c, first_pair,
            str_format(arena, "they may differ in %s, %s",
                       function_reg_name(c->before->function, arena, reg), which)
                .data);
}

static bool writes_part_of(const Interpreter *m, Reg reg) {
  return vec_any(write, &m->registers,
                 write->is_result && target_regs_overlap(m->function->target, write->reg, reg));
}

static bool is_saved_by_abi(const Target *target, Reg reg) {
  return target_lists(target, CONVENTION_SAVED_BY_ABI, target_reg_name(target, reg));
}

static bool caller_may_keep(const Function *function, Reg reg) {
  vec_each (saved, &function->callee_saved_regs)
    if (target_regs_overlap(function->target, *saved, reg))
      return true;
  return register_is_callee_saved(function->target, reg) || is_saved_by_abi(function->target, reg);
}

// No return reads it, so no counterexample rests on it. But the caller may expect it to be kept,
// and a test that sets a register but forgets to return it still means it as a result.
static void see_unreturned(Comparison *c, const RegisterWrite *write, Reg reg) {
  Environment *w = c->before->environment;
  bool is_meant = vec_any(old, &c->before->registers, old->is_result && old->reg == reg);
  bool matters = register_is_reserved(w, reg) || caller_may_keep(w->function, reg) ||
                 (is_meant && writes_part_of(c->after, reg));
  bool may_be_live = write->is_result || c->before->is_fragment;
  // The target tells only of the C calling convention, and fastcc saves the same registers.
  Str convention = function_calling_convention(w->function);
  matters |= write->is_result && !writes_part_of(c->before, reg) && convention.size &&
             !str_is(convention, "fastcc");
  uint32_t first_pair = c->claim.pairs.count;
  see_register(
      c, matters ? term_bool(true) : term_and(c->d, term_bool(may_be_live), c->before->falls_off),
      reg, reg);
  beware_of(c, first_pair, reg, "which no return reads");
}

// A write of $w19 may change the rest of $x19.
static void see_written(Comparison *c, const RegisterWrite *write, Map *is_seen) {
  const Function *function = c->before->function;
  Arena *arena = c->d->arena;
  Regs touched = {0};
  vec_push(arena, &touched, write->reg);
  vec_append(arena, &touched, &function->callee_saved_regs);
  each_reg (saved, target_callee_saved(function->target))
    vec_push(arena, &touched, saved);
  if (is_saved_by_abi(function->target, write->reg))
    for (Reg reg = 1; reg < target_reg_count(function->target); reg++)
      if (target_regs_overlap(function->target, reg, write->reg) &&
          is_saved_by_abi(function->target, reg))
        vec_push(arena, &touched, reg);
  vec_each (reg, &touched)
    if (target_is_sub_reg_or_equal(function->target, *reg, write->reg) &&
        !map_slot_number(arena, is_seen, *reg)->number++)
      see_unreturned(c, write, *reg);
}

static void see_results(Comparison *c) {
  Interpreter *before = c->before;
  Map is_seen = {0};
  vec_each (reg, &before->results) {
    Term when = writes_part_of(before, *reg) ? before->falls_off : term_bool(false);
    vec_each (returned, &before->returned)
      if (returned->reg == *reg)
        when = term_or(c->d, when, returned->guard);
    see_register(c, when, *reg, *reg);
    if (before->environment->is_wary && term_is_true(when))
      map_slot_number(c->d->arena, &is_seen, *reg)->number = 1;
  }
  Interpreter *both[] = {before, c->after};
  for (size_t i = 0; before->environment->is_wary && i < COUNT_OF(both); i++)
    vec_each (write, &both[i]->registers)
      if (write->value.lanes)
        see_written(c, write, &is_seen);
}

static void see_endings(Comparison *c) {
  if (term_identical(c->before->ending, c->after->ending))
    return;
  vec_push(c->d->arena, &c->claim.pairs,
           (LanePair){term_bool(true), lane_of(c->before->ending), lane_of(c->after->ending)});
  caution(c, c->claim.pairs.count - 1,
          "AFTER may return in another way than BEFORE, or not at all");
}

// ---- Memory ----

typedef struct Moment {
  Interpreter *interpreter;
  uint32_t time;
  Term guard;
} Moment;

static Moment moment_of(Interpreter *m, const InterpreterCall *call) {
  return call ? (Moment){m, call->memory_time, call->guard}
              : (Moment){m, m->memory.writes.count, term_bool(true)};
}

// A byte that is undef is that interpreter's choice, though its run is over.
static Value byte_at(Moment moment, Term address) {
  Interpreter *m = moment.interpreter;
  Domain *d = m->d;
  ChooseMode mode = d->mode;
  bool is_before = d->is_before;
  d->mode = m->mode;
  d->is_before = m->is_before;
  Value byte = value_new(d, type_scalar(BYTE_BITS));
  *byte.lanes = memory_read(&m->memory, moment.time, moment.guard, address);
  d->mode = mode;
  d->is_before = is_before;
  return byte;
}

// Below the stack pointer that the function was given, if it has moved that.
static Term is_on_dynamic_stack(Interpreter *m, Term address) {
  Domain *d = m->d;
  Reg stack_pointer = target_stack_pointer(m->function->target);
  vec_each (write, &m->registers) {
    if (write->reg != stack_pointer || !write->value.lanes)
      continue;
    Term top = term_zext(
        d, environment_register(m->environment, stack_pointer, NO_TYPE).lanes->bits, ADDRESS_BITS);
    return term_below(d, term_add(d, top, term_not(d, address)), DEEPEST_STACK);
  }
  return term_bool(false);
}

// When no one can look at the byte. A caller does not look at the arguments that it passed on the
// stack, but a proof does not take all fixed objects to be such.
static Term is_hidden(Comparison *c, const InterpreterCall *call, const Term *dead, Term address) {
  Domain *d = c->d;
  Environment *w = c->before->environment;
  if (c->before->is_fragment)
    return term_bool(false);
  if (!call && w->is_wary &&
      !term_is_false(environment_is_local(w, address, 1U << REGION_ARGUMENTS)))
    environment_beware(w, "they may differ in a fixed stack object");
  Term hidden = call ? environment_is_unknown_to(w, call->number, address)
                     : environment_is_local(w, address, w->is_wary ? REGIONS_FRAME : REGIONS_LOCAL);
  bool has_frame = call && (w->is_wary || !instr_has_property(call->instr, DESC_RETURN));
  if (call && !has_frame) // a tail call
    hidden = term_or(d, hidden, environment_is_local(w, address, REGIONS_FRAME));
  Term is_dynamic = has_frame ? term_bool(false) : is_on_dynamic_stack(c->before, address);
  if (!term_is_false(is_dynamic))
    environment_beware(w, "they may differ below the stack pointer");
  if (!w->is_wary)
    hidden = term_or(d, hidden, is_dynamic);
  bool may_be_dead = dead && !term_is_false(environment_is_local(w, address, REGIONS_FRAME));
  for (uint32_t i = 0; may_be_dead && i < c->before->function->stack.count; i++) {
    const Placement *object = environment_stack_object(w, i);
    if (object && !term_is_false(dead[i]) &&
        !environment_are_apart(object->bytes.start, object->bytes.size, address))
      hidden = term_or(d, hidden, term_and(d, dead[i], extent_holds(d, object->bytes, address)));
  }
  return hidden;
}

static void see_byte(Comparison *c, Term when, Sight sight, const Term *dead, Term address) {
  when = term_and_not(c->d, when, is_hidden(c, sight.before_call, dead, address));
  if (term_is_false(when))
    return;
  sight.address = address;
  sight.before = byte_at(moment_of(c->before, sight.before_call), address);
  sight.after = byte_at(moment_of(c->after, sight.after_call), address);
  see(c, when, sight);
}

// Looks at all that either has written since a call that has looked already.
static void see_memory(Comparison *c, Term when, const InterpreterCall *before_call,
                       const InterpreterCall *after_call) {
  Domain *d = c->d;
  Sight sight = {SIGHT_MEMORY, .before_call = before_call, .after_call = after_call};
  Moment moments[] = {moment_of(c->before, before_call), moment_of(c->after, after_call)};
  const Term *dead =
      before_call ? interpreter_dead_objects(c->before, before_call->lifetime_count) : NULL;
  Map seen[2] = {0};
  bool has_runs = false;
  for (const Moment *moment = moments; moment < moments + COUNT_OF(moments); moment++) {
    const Memory *memory = &moment->interpreter->memory;
    for (uint32_t i = memory_last_call(memory, moment->time, moment->guard); i < moment->time;
         i++) {
      const Write *write = &memory->writes.items[i];
      has_runs |= write_is_run(write) &&
                  (before_call || write->kind != WRITE_UNDEF || c->before->is_fragment);
      if (write->kind == WRITE_BYTE &&
          !map_slot_number(d->arena, &seen[write->address.kind != TERM_WORD], write->address.word)
               ->number++)
        see_byte(c, when, sight, dead, write->address);
    }
  }
  if (has_runs) {
    // Any address will do; it counts as local so that the stack is left out.
    see_byte(c, when, sight, dead, graph_variable(d, ADDRESS_BITS, HOLDS_LOCAL | HOLDS_PLACE));
  }
}

// ---- Calls ----

static Value identity_of(Domain *d, const InterpreterCall *call) {
  return value_immediate(d, term_word(INT_WORD_BITS, call->identity));
}

static void see_reserved(Comparison *c, Term when, const InterpreterCall *before,
                         const InterpreterCall *after) {
  Environment *w = c->before->environment;
  const RegisterWrites *both[] = {&before->reserved, &after->reserved};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    vec_each (write, both[i]) {
      uint32_t first_pair = c->claim.pairs.count;
      Sight sight = {SIGHT_REGISTER, write->reg,
                     .before = registers_read(w, both[0], before->guard, write->reg, NO_TYPE)};
      sight.after = registers_read(w, both[1], after->guard, write->reg, NO_TYPE);
      see(c, when, sight);
      beware_of(c, first_pair, write->reg, "which a call may read");
    }
  }
}

// The callee may use any object that was live. Being dead is refined as being poison is.
static void see_lifetimes(Comparison *c, Term when, const InterpreterCall *before,
                          const InterpreterCall *after) {
  Environment *w = c->before->environment;
  const Term *was_dead = interpreter_dead_objects(c->before, before->lifetime_count);
  const Term *is_dead = interpreter_dead_objects(c->after, after->lifetime_count);
  for (uint32_t i = 0; is_dead && i < c->after->function->stack.count; i++) {
    const Placement *object = environment_stack_object(w, i);
    Lane old = {term_bool(false),
                was_dead && i < c->before->function->stack.count ? was_dead[i] : term_bool(false)};
    bool is_shared = c->before->is_fragment || (object && object->region != REGION_PRIVATE);
    if (!is_shared || term_is_false(is_dead[i]) || term_identical(old.poison, is_dead[i]))
      continue;
    vec_push(c->d->arena, &c->claim.pairs, (LanePair){when, old, {old.bits, is_dead[i]}});
    caution(c, c->claim.pairs.count - 1, "a stack object may be dead at a call where it was live");
  }
}

static void see_call(Comparison *c, const InterpreterCall *before, const InterpreterCall *after) {
  Domain *d = c->d;
  Term when = term_and(d, term_eq(d, before->number, after->number),
                       term_and(d, before->guard, after->guard));
  if (c->returned.width)
    when = term_and(
        d, when,
        term_ule(d, term_sub(d, before->number, term_word(CALL_NUMBER_BITS, 1)), c->returned));
  if (term_is_false(when))
    return;
  Sight sight = {SIGHT_CALLEE, .before_call = before, .after_call = after};
  if (before->identity != after->identity) {
    sight.before = identity_of(d, before);
    sight.after = identity_of(d, after);
    see(c, when, sight);
    return;
  }
  sight.kind = SIGHT_ARGUMENT;
  for (; sight.index < MIN(before->arguments.count, after->arguments.count); sight.index++) {
    sight.before = before->arguments.items[sight.index];
    sight.after = after->arguments.items[sight.index];
    see(c, when, sight);
  }
  if (before->sees_memory)
    see_memory(c, when, before, after);
  if (!c->before->environment->is_wary)
    return;
  if (after->instr->flags & ~before->instr->flags & ~FLAGS_WITHOUT_PROMISE) {
    vec_push(d->arena, &c->claim.pairs,
             (LanePair){when, lane_of(term_bool(false)), lane_of(term_bool(true))});
    caution(c, c->claim.pairs.count - 1,
            "a call or an instruction with side effects has a new flag");
  }
  if (before->sees_memory) {
    see_reserved(c, when, before, after);
    see_lifetimes(c, when, before, after);
  }
}

static bool has_room(Comparison *c) {
  c->is_too_large |= c->before->memory.work >= MEMORY_MOST_WORK ||
                     c->after->memory.work >= MEMORY_MOST_WORK ||
                     (c->d->graph && c->d->graph->node_count > GRAPH_MAX_NODES);
  return !c->is_too_large;
}

static void see_calls(Comparison *c) {
  const Interpreter *before = c->before;
  const Interpreter *after = c->after;
  if (!before->forked && !after->forked) {
    for (uint32_t i = 0; i < MIN(before->calls.count, after->calls.count) && has_room(c); i++)
      see_call(c, &before->calls.items[i], &after->calls.items[i]);
  } else {
    c->is_too_large |= (uint64_t)before->calls.count * after->calls.count > MOST_CALL_PAIRS;
    vec_each (a, &before->calls)
      for (uint32_t i = 0; i < after->calls.count && has_room(c); i++)
        see_call(c, a, &after->calls.items[i]);
  }
}

Comparison compare_first_calls(Interpreter *before, Interpreter *after, Term returned) {
  Comparison c = {before->d, before, after, claim_new(), .returned = returned};
  see_calls(&c);
  has_room(&c);
  return c;
}

Comparison compare_one_call(Interpreter *before, Interpreter *after, const InterpreterCall *old,
                            const InterpreterCall *new) {
  Comparison c = {before->d, before, after, claim_new(), .keeps_sights = true};
  see_call(&c, old, new);
  return c;
}

Comparison compare_endings(Interpreter *before, Interpreter *after) {
  Comparison c = {before->d, before, after, claim_new(), .keeps_sights = true};
  see_results(&c);
  see_endings(&c);
  return c;
}

Term compare_assumptions(const Interpreter *before, const Interpreter *after) {
  Domain *d = before->d;
  Term layout = before->environment->layout_is_possible;
  return term_and_not(d, layout.width ? layout : term_bool(true),
                      term_or(d, before->unfinished, after->unfinished));
}

Comparison compare_runs(Interpreter *before, Interpreter *after, bool keeps_sights) {
  Domain *d = before->d;
  Comparison c = {d, before, after, claim_new(), .keeps_sights = keeps_sights};
  c.claim.before_undefined = before->undefined;
  c.claim.after_undefined = after->undefined;
  c.claim.assumed = term_and(d, before->possible, compare_assumptions(before, after));
  if (before->stop || after->stop)
    return c;
  see_calls(&c);
  if (!term_identical(before->call_count, after->call_count))
    see(&c, term_bool(true),
        (Sight){SIGHT_CALL_COUNT, .before = value_immediate(d, before->call_count),
                .after = value_immediate(d, after->call_count)});
  see_results(&c);
  if (before->environment->is_wary)
    see_endings(&c);
  if (before->memory.writes.count || after->memory.writes.count)
    see_memory(&c, term_bool(true), NULL, NULL);
  has_room(&c);
  return c;
}
