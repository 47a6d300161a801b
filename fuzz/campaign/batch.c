#include "fuzz/campaign/batch.h"

enum { RETRY_ODDS = 4 }; // one batch in this many re-enables a rule that crashes

// ---- Rules that are known to be faulty ----

// Switches off the rules that have a finding of that kind. Gives whether any was on.
static bool add_known(const Worker *worker, bool *off, FaultKind kind) {
  bool is_changed = false;
  for (uint32_t i = 0; i < worker->subject.rule_count; i++) {
    if (!off[i] && worker->board->rules[i].is_known[kind])
      off[i] = is_changed = true;
  }
  return is_changed;
}

// One rule may have several kinds of bug, so a rule that crashes is re-enabled now and then.
bool *batch_switches(const Worker *worker, Random *random, Arena *arena) {
  bool *off = arena_array(arena, bool, worker->subject.rule_count);
  uint32_t spared = 0, count = 0;
  for (uint32_t i = 0; i < worker->subject.rule_count; i++) {
    const RuleRecord *rule = &worker->board->rules[i];
    off[i] = rule_is_deadly(rule);
    if (off[i] && !rule->is_known[FAULT_HANG] && random_one_in(random, ++count))
      spared = i;
  }
  if (count && random_one_in(random, RETRY_ODDS))
    off[spared] = false;
  return off;
}

bool is_risky(const Worker *worker, const Function *input) {
  return has_scalable_vectors(input) || is_known_to_kill(worker, input, FAULT_CRASH) ||
         is_known_to_kill(worker, input, FAULT_HANG) ||
         is_known_to_kill(worker, input, FAULT_INVALID_OUTPUT);
}

// ---- Batches ----

static const Function *source_of(const Batch *batch, const Function *input) {
  const Function *source = map_get(&batch->sources, input->name);
  return source ? source : input;
}

static void learn(Batch *batch, const Function *input, Waste waste) {
  if (worker_has_pipeline(batch->worker))
    habits_learn(&batch->worker->board->habits, source_of(batch, input), waste);
  batch->worker->board->declined += waste == WASTE_DECLINED;
}

Functions batch_feed(Batch *batch, Functions sources, Fed *fed) {
  vec_each (source, &sources)
    map_slot(&batch->arena, &batch->sources, (*source)->name)->pointer = *source;
  feed_functions(&batch->worker->feed, sources, fed);
  if (fed->error.size)
    worker_fail(batch->worker, fed->error);
  vec_each (function, &fed->declined)
    learn(batch, *function, WASTE_DECLINED);
  vec_each (function, &fed->fatal)
    learn(batch, *function, WASTE_DEATH);
  vec_each (function, &fed->endless)
    learn(batch, *function, WASTE_HANG);
  batch->death_count += fed->fatal.count + fed->endless.count;
  return fed->inputs;
}

static Judgement judge_batch(Batch *batch, const Functions *functions, RulesOff off) {
  Judgement judgement = subject_judge(&batch->worker->subject, functions->items, functions->count,
                                      off, batch->scrutiny, &batch->arena);
  if (judgement.ending == LLC_CANNOT_RUN)
    worker_fail(batch->worker, judgement.output);
  return judgement;
}

// Before triage, one run drops the failures that go away without the known buggy rules.
void batch_sift(Batch *batch, const Functions *functions, Faults faults) {
  Worker *worker = batch->worker;
  worker->board->suspects += faults.count;
  bool *off = arena_copy(&batch->arena, batch->off, worker->subject.rule_count);
  while (faults.count && !worker_must_stop(worker)) {
    if (!add_known(worker, off, vec_last(&faults).kind)) {
      Fault fault = vec_pop(&faults);
      const Function *input = functions->items[functions_find(functions, fault.function)];
      triage(worker, source_of(batch, input), input, &fault, batch->scrutiny);
      continue;
    }
    Functions suspects = {0};
    vec_each (fault, &faults)
      vec_push(&batch->arena, &suspects,
               functions->items[functions_find(functions, fault->function)]);
    Judgement again = judge_batch(batch, &suspects, off);
    if (again.ending == LLC_COMPLETE || suspects.count == 1)
      faults = again.faults;
    if (faults.count == 1 && suspects.count == 1)
      faults.items[0].function = suspects.items[0]->name;
  }
}

// A crash that names no function is found by bisection.
static void check_after_death(Batch *batch, Functions functions, Fault fault) {
  Worker *worker = batch->worker;
  if (fault.kind == FAULT_REFUSED && dialect_learn(&worker->board->dialect, &fault, &functions)) {
    batch_check(batch, functions);
    return;
  }
  Functions before, after;
  const Function *fatal = functions_split_at_death(functions, &fault, &before, &after);
  if (fatal) {
    batch->death_count++;
    learn(batch, fatal, fault.kind == FAULT_HANG ? WASTE_HANG : WASTE_DEATH);
    fault.function = fatal->name;
    worker->board->suspects += fault.kind != FAULT_REFUSED;
    if (fault.kind != FAULT_REFUSED)
      triage(worker, source_of(batch, fatal), fatal, &fault, batch->scrutiny);
    worker->board->refused += fault.kind == FAULT_REFUSED;
    for (uint32_t i = 0; i < worker->subject.rule_count; i++)
      batch->off[i] |= rule_is_deadly(&worker->board->rules[i]);
  }
  batch_check(batch, before);
  batch_check(batch, after);
}

// `declined` are among the functions, in the same order.
static void count_checked(Batch *batch, const Functions *functions, const Functions *declined) {
  uint32_t next = 0;
  vec_each (function, functions) {
    bool is_declined = next < declined->count && declined->items[next] == *function;
    next += is_declined;
    learn(batch, *function, is_declined ? WASTE_DECLINED : WASTE_NONE);
    batch->worker->board->functions += !is_declined;
    batch->worker->board->instructions += is_declined ? 0 : function_instr_count(*function);
  }
}

void batch_check(Batch *batch, Functions functions) {
  if (worker_has_pipeline(batch->worker)) // a death on the way here may have taught it more
    vec_keep(function, &functions, !is_risky(batch->worker, *function));
  if (!functions.count || worker_must_stop(batch->worker) ||
      (batch->most_deaths && batch->death_count >= batch->most_deaths))
    return;
  Judge *judge = &batch->worker->subject.judge;
  judge->survey = &batch->worker->board->survey; // which triage would skew
  Judgement judgement = judge_batch(batch, &functions, batch->off);
  judge->survey = NULL;
  if (judgement.ending == LLC_DIED) {
    check_after_death(batch, functions, judgement.faults.items[0]);
  } else if (judgement.ending == LLC_COMPLETE) {
    count_checked(batch, &functions, &judgement.declined);
    batch_sift(batch, &functions, judgement.faults);
  }
}
