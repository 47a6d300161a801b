// A local search. Each step changes one input of the best run so far: first to take a branch that
// leads nearer to the block, then one that leads from there to the function's end, and then to vary
// the values and the rest of the path until the versions differ.
#include "equiv/steer/steer.h"

#include "equiv/steer/trail.h"
#include "mir/cfg.h"

enum {
  FIRST_RUN_STEPS = 3000,
  RUN_GROWTH = 4,
  STEPS_TO_START = 60, // what a run costs beside its instructions
  PATIENCE = 120,      // runs without progress, before it starts anew
  MOST_CHANGES = 400,
  FAR = 1 << 20,
};

// How well a run did: less is better. One that misses the block has NOT_ENDED plus its distance.
enum { ENDED, NOT_ENDED };

typedef struct Run {
  Arena arena;
  Experiment e;
  Trail trail;
  Changes changes;
  uint64_t seed, fill;
  uint32_t score, arrival; // the first event in the block, or 0
} Run;

typedef struct Steering {
  const Versions *versions;
  const Mismatch *mismatch;
  Effort effort;
  Random random;
  uint32_t *to_block, *to_end; // distances, by block number
  uint64_t run_steps;
  int64_t steps; // that are left
} Steering;

static uint32_t *distances_to(Arena *arena, const Function *function, const Block *goal) {
  uint32_t *distance = arena_array(arena, uint32_t, function->block_number_count);
  Blocks queue = {0};
  each_block (block, function) {
    bool is_goal = goal ? block == goal : !block->successors.count && block->first;
    distance[block->number] = is_goal ? 0 : FAR;
    if (is_goal)
      vec_push(arena, &queue, block);
  }
  for (uint32_t i = 0; i < queue.count; i++)
    vec_each (from, &queue.items[i]->predecessors)
      if (distance[(*from)->number] == FAR) {
        distance[(*from)->number] = distance[queue.items[i]->number] + 1;
        vec_push(arena, &queue, *from);
      }
  return distance;
}

// ---- Runs ----

static void start_run(const Steering *s, Run *run) {
  Experiment *e = &run->e;
  experiment_init(e, &run->arena, s->versions, s->run_steps);
  e->counts_packing = e->environment.counts_packing = s->effort.counts_packing;
  e->fill = run->fill;
  e->environment.kind = ENVIRONMENT_SAMPLED;
  e->environment.calls_write_memory = true;
  e->environment.sampler = (Sampler){{run->seed}, .seed = run->seed};
  e->environment.has_poison = vec_any(change, &run->changes, change->is_poison);
  run->trail = (Trail){&run->arena, &e->runs[BEFORE], run->seed, .changes = &run->changes};
  trail_start(&run->trail, &e->environment);
}

static Outcome try_run(Steering *s, Run *run) {
  Experiment *e = &run->e;
  start_run(s, run);
  e->watch[BEFORE] = (Watch){trail_record, &run->trail};
  experiment_run(e, BEFORE, CHOOSE_UNKNOWN);
  e->watch[BEFORE] = (Watch){0};
  run->trail.is_over = true;
  uint64_t spent = s->run_steps - e->runs[BEFORE].steps + STEPS_TO_START;
  uint32_t nearest = FAR;
  run->arrival = 0;
  for (uint32_t i = 1; i < run->trail.events.count && nearest; i++) {
    nearest = MIN(nearest, s->to_block[run->trail.events.items[i].instr->block->number]);
    run->arrival = nearest ? 0 : i;
  }
  run->score = NOT_ENDED + nearest;
  s->steps -= (int64_t)spent;
  if (nearest || e->runs[BEFORE].stop || !term_is_false(experiment_rules_out_input(e)))
    return OUTCOME_NONE;
  s->steps -= (int64_t)spent;
  e->steps *= (uint64_t)2 * RUN_GROWTH; // selected code takes several steps for one
  Outcome outcome = experiment_judge(e);
  run->score = outcome == OUTCOME_NONE ? NOT_ENDED : ENDED;
  return outcome;
}

// ---- Changes ----

// Another way that a branch could have gone.
typedef struct Turn {
  uint32_t operand;      // the event that decided
  uint64_t value;        // that it would need
  uint32_t taken, other; // the distances of the two ways
} Turn;

static const Block *other_successor(const Block *block, const Block *target) {
  vec_each (successor, &block->successors)
    if (successor->block != target)
      return successor->block;
  return target;
}

static bool turn_at(Steering *s, const Trail *trail, const Event *event, const uint32_t *distance,
                    Turn *turn) {
  const Instr *instr = event->instr;
  if (!event->depends_on_input || (instr->opcode != G_BRCOND && instr->opcode != G_BRJT))
    return false;
  turn->operand = event->sources[instr->opcode == G_BRJT ? 2 : 0];
  uint64_t value = trail->events.items[turn->operand].value;
  if (instr->opcode == G_BRCOND) {
    const Block *ways[] = {other_successor(instr->block, instr->operands[1].block),
                           instr->operands[1].block};
    *turn = (Turn){turn->operand, !(value & 1), distance[ways[value & 1]->number],
                   distance[ways[!(value & 1)]->number]};
    return true;
  }
  const Blocks *table = &instr->block->function->jump_tables.items[instr->operands[1].index];
  if (value >= table->count)
    return false;
  *turn = (Turn){turn->operand, value, distance[table->items[value]->number], FAR + 1};
  for (uint32_t i = 0, first = random_below(&s->random, table->count); i < table->count; i++) {
    uint32_t index = (first + i) % table->count;
    if (index != value && distance[table->items[index]->number] < turn->other)
      *turn = (Turn){turn->operand, index, turn->taken, distance[table->items[index]->number]};
  }
  return true;
}

// Mostly the turn that comes nearest, and of those the first; but any that helps has a chance. With
// `any`, so has one that does not.
static Change take_a_turn(Steering *s, const Trail *trail, uint32_t first, const uint32_t *distance,
                          bool any) {
  enum { ODDS = 3 };
  bool is_greedy = !any && !random_one_in(&s->random, ODDS);
  Turn best = {.other = FAR};
  uint32_t seen = 0;
  for (uint32_t i = first; i < trail->events.count; i++) {
    Turn turn;
    if (!turn_at(s, trail, &trail->events.items[i], distance, &turn) ||
        turn.other >= (any ? FAR : turn.taken))
      continue;
    seen++;
    if (is_greedy ? turn.other < best.other : random_one_in(&s->random, seen))
      best = turn;
  }
  return trail_wish(trail, best.operand, best.value, &s->random);
}

static uint64_t any_value(Steering *s, uint64_t old) {
  Sampler sampler = {{random_next(&s->random)},
                     .number = random_next(&s->random),
                     .previous = int_small(INT_WORD_BITS, old)};
  static const uint32_t widths[] = {8, 16, 32, 32, 64};
  return term_signed_word(
      sample_bits(&sampler, &(Domain){0}, widths[random_below(&s->random, COUNT_OF(widths))]));
}

// One of the events from `first` on that the test accepts; or 0.
static uint32_t any_event(Steering *s, const Trail *trail, uint32_t first, const Block *block,
                          const Instr *instr) {
  uint32_t chosen = 0;
  for (uint32_t i = first, seen = 0; i < trail->events.count; i++) {
    const Event *event = &trail->events.items[i];
    bool suits = event->depends_on_input &&
                 (instr ? event->instr == instr : !block || event->instr->block == block);
    if (suits && random_one_in(&s->random, ++seen))
      chosen = i;
  }
  return chosen;
}

static Change vary_a_value(Steering *s, const Trail *trail, uint32_t event) {
  return trail_wish(trail, event, any_value(s, trail->events.items[event].value), &s->random);
}

// Gives an operand of the instruction at fault the value on which the proof failed, or any other.
static Change provoke(Steering *s, const Run *run) {
  const Trail *trail = &run->trail;
  const Mismatch *mismatch = s->mismatch;
  uint32_t which = random_below(&s->random, EVENT_SOURCES);
  uint32_t event = mismatch->before ? any_event(s, trail, 1, NULL, mismatch->before) : 0;
  uint32_t source = trail->events.items[event].sources[which];
  if (!trail->events.items[source].depends_on_input)
    return vary_a_value(s, trail, any_event(s, trail, run->arrival, mismatch->block, NULL));
  vec_each (value, &mismatch->witness)
    if (instr_def_count(trail->events.items[source].instr) &&
        value->reg == instr_reg(trail->events.items[source].instr, 0) &&
        random_one_in(&s->random, 2))
      return trail_wish(trail, source, value->bits, &s->random);
  Change change = vary_a_value(s, trail, source);
  change.is_poison =
      mismatch->failure != FAILURE_VALUE && !mismatch->is_widened && random_one_in(&s->random, 4);
  return change;
}

static Change next_change(Steering *s, const Run *run) {
  enum { KINDS = 8 };
  const Trail *trail = &run->trail;
  uint32_t kind = random_below(&s->random, KINDS);
  if (!kind)
    return vary_a_value(s, trail, any_event(s, trail, 1, NULL, NULL));
  if (run->score > NOT_ENDED)
    return take_a_turn(s, trail, 1, s->to_block, kind == 1);
  if (kind == 1)
    return take_a_turn(s, trail, 1, s->to_end, true);
  if (run->score == NOT_ENDED)
    return take_a_turn(s, trail, run->arrival, s->to_end, kind == 2);
  return kind <= 3 ? take_a_turn(s, trail, run->arrival, s->to_end, true) : provoke(s, run);
}

// Without a run to start from, it starts anew.
static void prepare(Steering *s, const Run *best, Run *next) {
  enum { ODDS = 4 };
  arena_clear(&next->arena);
  next->changes = (Changes){0};
  next->seed = best ? best->seed : random_next(&s->random);
  // Undef near the ends of the signed range makes a widened operation overflow.
  const uint64_t fills[] = {0,         s->mismatch->fill,       s->mismatch->fill,
                            INT32_MAX, (uint64_t)INT32_MAX + 1, UINT64_MAX};
  next->fill = fills[random_below(&s->random, s->mismatch->is_widened ? COUNT_OF(fills) : 1)];
  next->fill = random_one_in(&s->random, 2 * ODDS) ? random_next(&s->random) : next->fill;
  if (!best)
    return;
  vec_append(&next->arena, &next->changes, &best->changes);
  Change change = next_change(s, best);
  if (!change.reader && best->e.runs[BEFORE].stop == STOP_STEPS &&
      s->run_steps < (uint64_t)s->steps / RUN_GROWTH)
    s->run_steps *= RUN_GROWTH;
  else if (!change.reader)
    next->seed = random_next(&s->random);
  change.reading = random_one_in(&s->random, ODDS) ? EVERY_READING : change.reading;
  if (change.reader)
    vec_push(&next->arena, &next->changes, change);
}

bool steer_to(const Versions *versions, const Mismatch *mismatch, Effort effort, uint64_t steps,
              SteerVerdict *accept, void *context) {
  Arena arena = {0};
  const Function *before = versions->functions[BEFORE];
  Steering s = {versions,
                mismatch,
                effort,
                {effort.seed},
                distances_to(&arena, before, mismatch->block),
                distances_to(&arena, before, NULL),
                FIRST_RUN_STEPS,
                (int64_t)steps};
  Run *runs = arena_array(&arena, Run, 2), *best = NULL;
  bool is_found = false;
  for (uint32_t stalled = 0; s.steps > 0 && !is_found; stalled++) {
    Run *next = best == runs ? runs + 1 : runs;
    bool starts_anew = !best || stalled >= PATIENCE || best->changes.count >= MOST_CHANGES;
    prepare(&s, starts_anew ? NULL : best, next);
    is_found = try_run(&s, next) == OUTCOME_FAILED && accept(context, &next->e);
    stalled = starts_anew || next->score < best->score ? 0 : stalled;
    best = starts_anew || next->score <= best->score ? next : best;
  }
  arena_free(&runs[0].arena);
  arena_free(&runs[1].arena);
  arena_free(&arena);
  return is_found;
}
