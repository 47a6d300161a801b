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

// ---- Batches ----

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
      triage(worker, functions->items[functions_find(functions, fault.function)], &fault,
             batch->scrutiny);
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
  uint32_t place = functions.count == 1 ? 0 : functions_find(&functions, fault.function);
  uint32_t end = place < functions.count ? place : functions.count / 2, rest = end;
  if (place < functions.count) {
    batch->death_count++;
    rest++;
    fault.function = functions.items[place]->name;
    worker->board->suspects += fault.kind != FAULT_REFUSED;
    if (fault.kind != FAULT_REFUSED)
      triage(worker, functions.items[place], &fault, batch->scrutiny);
    worker->board->refused += fault.kind == FAULT_REFUSED;
    for (uint32_t i = 0; i < worker->subject.rule_count; i++)
      batch->off[i] |= rule_is_deadly(&worker->board->rules[i]);
  }
  batch_check(batch, (Functions){functions.items, end, end});
  batch_check(batch, (Functions){functions.items + rest, functions.count - rest, 0});
}

void batch_check(Batch *batch, Functions functions) {
  if (!functions.count || worker_must_stop(batch->worker) ||
      (batch->most_deaths && batch->death_count >= batch->most_deaths))
    return;
  Judgement judgement = judge_batch(batch, &functions, batch->off);
  if (judgement.ending == LLC_DIED) {
    check_after_death(batch, functions, judgement.faults.items[0]);
  } else if (judgement.ending == LLC_COMPLETE) {
    batch->worker->board->functions += functions.count;
    vec_each (function, &functions)
      batch->worker->board->instructions += function_instr_count(*function);
    batch_sift(batch, &functions, judgement.faults);
  }
}
