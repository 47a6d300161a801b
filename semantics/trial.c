// The old code is run with all its choices unknown, so that a difference in what is then known is
// one that no choice explains. The new code makes fixed choices.
#include "semantics/trial.h"

#include "semantics/value_text.h"

void trial_init(Trial *t, Arena *arena, const Versions *versions, uint64_t steps) {
  t->versions = versions;
  t->d = (Domain){.arena = arena};
  t->world = (World){
      .d = &t->d, .function = versions->functions[BEFORE], .other = versions->functions[AFTER]};
  t->steps = steps;
  t->unroll = 0;
  t->fill = 0;
  t->pins = (Pins){0};
}

bool trial_run(Trial *t, unsigned version, ChooseMode mode) {
  t->d.mode = mode;
  t->d.fill = t->fill;
  t->d.is_before = version == BEFORE;
  Machine *m = &t->runs[version];
  *m = machine_new(&t->d, &t->world, t->versions->functions[version], t->steps);
  m->unroll = t->unroll;
  if (version == AFTER)
    m->pins = t->pins;
  const Fragment *fragment = t->versions->fragments[version];
  uint32_t choices = t->d.choice_count;
  if (fragment)
    machine_run_line(m, fragment->instrs, fragment->instr_count);
  else
    machine_run(m);
  for (uint32_t i = 0; fragment && !m->stop && i < fragment->result_count; i++)
    m->path.vregs[reg_virtual_index(fragment->results[i])] =
        machine_register(m, fragment->results[i]);
  t->has_chosen[version] = t->d.choice_count != choices;
  // The results are settled: reading them again is no further use.
  m->used = NULL;
  return m->stop <= STOP_UNDEFINED;
}

Comparison trial_compare(Trial *t, bool keeps_sights) {
  Comparison c = compare_runs(&t->runs[BEFORE], &t->runs[AFTER], keeps_sights);
  const Fragment *const *fragments = t->versions->fragments;
  for (uint32_t i = 0; fragments[BEFORE] && i < fragments[BEFORE]->result_count; i++)
    compare_registers(&c, fragments[BEFORE]->results[i], fragments[AFTER]->results[i]);
  return c;
}

// Whether a difference could come from what the model leaves out.
static bool is_excused(const Trial *t) {
  const Machine *before = &t->runs[BEFORE];
  const Machine *after = &t->runs[AFTER];
  if ((before->saw_invariant || after->saw_invariant) && t->world.calls_write_memory &&
      before->memory.call_times.count)
    return true;
  return (before->approximate || after->approximate) && !compare_same_callees(before, after);
}

static Outcome outcome_of(Trial *t) {
  Comparison c = trial_compare(t, false);
  Term fails = claim_fails(&t->d, &c.claim, FAILURE_NONE);
  if (c.is_too_large || term_is_false(c.claim.assumed) || (!term_is_false(fails) && is_excused(t)))
    return OUTCOME_NONE;
  return term_is_false(fails)  ? OUTCOME_PASSED
         : term_is_true(fails) ? OUTCOME_FAILED
                               : OUTCOME_UNSURE;
}

Outcome trial_judge(Trial *t) {
  const Machine *before = &t->runs[BEFORE];
  trial_run(t, BEFORE, CHOOSE_UNKNOWN);
  bool is_open = before->stop == STOP_UNKNOWN;
  if ((before->stop && !is_open) || !trial_run(t, AFTER, CHOOSE_FIXED))
    return OUTCOME_NONE;
  Outcome outcome = is_open ? OUTCOME_UNSURE : outcome_of(t);
  if (outcome != OUTCOME_UNSURE)
    return outcome;
  // Most often the same choices explain it, or else quite other ones.
  uint64_t fills[] = {t->fill, t->fill ? 0 : UINT64_MAX};
  for (size_t i = 0; i < COUNT_OF(fills) && outcome == OUTCOME_UNSURE; i++) {
    t->fill = fills[i];
    outcome = trial_run(t, BEFORE, CHOOSE_FIXED) && !before->stop ? outcome_of(t) : OUTCOME_NONE;
    if (outcome != OUTCOME_PASSED)
      outcome = outcome == OUTCOME_FAILED ? OUTCOME_UNSURE : OUTCOME_NONE;
  }
  t->fill = fills[0];
  return outcome;
}

bool trial_confirm(Trial *t, uint32_t milliseconds) {
  if (t->runs[AFTER].saw_opaque || !trial_run(t, BEFORE, CHOOSE_SYMBOLIC) || is_excused(t))
    return false;
  Comparison c = trial_compare(t, false);
  return !c.is_too_large && solver_refute(&t->d, &c.claim, milliseconds).result == SOLVE_FOUND;
}

// ---- Reports ----

static const char *place_of(const Trial *t, const Sight *sight) {
  Arena *arena = t->d.arena;
  const Call *call = sight->before_call;
  unsigned long long number = call ? call->number.word : 0;
  unsigned long long address = sight->address.word;
  switch (sight->kind) {
  case SIGHT_REGISTER:
    return function_reg_name(t->versions->functions[BEFORE], arena, sight->index);
  case SIGHT_CALL_COUNT: return "the number of calls";
  case SIGHT_CALLEE: return str_format(arena, "call %llu", number).data;
  case SIGHT_ARGUMENT:
    return str_format(arena, "argument %u of call %llu (%s)", sight->index + 1, number,
                      machine_call_name(&t->runs[BEFORE], call))
        .data;
  default:
    return (call ? str_format(arena, "memory at 0x%llx in call %llu", address, number)
                 : str_format(arena, "memory at 0x%llx", address))
        .data;
  }
}

// Whether two printed values may be one, `?` being any digit.
static bool look_alike(const char *a, const char *b) {
  while (*a && (*a == *b || (*a == '?' && char_is_word(*b)))) {
    a++;
    b++;
  }
  return !*a && !*b;
}

static bool report_sight(Trial *t, const Comparison *c, const Sight *sight, Refinement *result) {
  Claim own = c->claim;
  own.after_undefined = term_bool(false);
  own.pairs.items += sight->first_pair;
  own.pairs.count = sight->end_pair - sight->first_pair;
  if (!term_is_true(claim_fails(&t->d, &own, FAILURE_NONE)))
    return false;
  bool is_poison = term_is_true(claim_fails(&t->d, &own, FAILURE_POISON));
  result->failure = is_poison ? FAILURE_POISON : FAILURE_VALUE;
  result->place = place_of(t, sight);
  bool is_callee = sight->kind == SIGHT_CALLEE;
  result->before = is_callee ? machine_call_name(c->before, sight->before_call)
                             : value_text(t->d.arena, sight->before);
  result->after = is_callee ? machine_call_name(c->after, sight->after_call)
                            : value_text(t->d.arena, sight->after);
  return is_callee || !look_alike(result->before, result->after);
}

static const char *first_result(Trial *t) {
  Machine *m = &t->runs[BEFORE];
  const Fragment *fragment = t->versions->fragments[BEFORE];
  if (fragment ? !fragment->result_count : !m->results.count)
    return "defined";
  Reg reg = fragment ? fragment->results[0] : m->results.items[0];
  return str_format(t->d.arena, "%s = %s", function_reg_name(m->function, t->d.arena, reg),
                    value_text(t->d.arena, machine_register(m, reg)))
      .data;
}

static bool report_difference(Trial *t, ChooseMode mode, Refinement *result) {
  if (!trial_run(t, BEFORE, mode) || t->runs[BEFORE].stop)
    return false;
  Comparison c = trial_compare(t, true);
  if (term_is_true(claim_fails(&t->d, &c.claim, FAILURE_UNDEFINED))) {
    result->failure = FAILURE_UNDEFINED;
    result->place = "result";
    result->before = first_result(t);
    result->after = machine_stop_reason(&t->runs[AFTER]);
    return true;
  }
  vec_each (sight, &c.sights)
    if (report_sight(t, &c, sight, result))
      return true;
  return false;
}

bool trial_report(Trial *t, Refinement *result) {
  Arena *arena = t->d.arena;
  t->world.records = true;
  trial_run(t, AFTER, CHOOSE_FIXED);
  Refinement found = {.verdict = VERDICT_REFUTED};
  if (!report_difference(t, CHOOSE_UNKNOWN, &found) && !report_difference(t, CHOOSE_FIXED, &found))
    return false;
  *result = found;
  result->inputs = world_settings(&t->world);
  if (t->fill && t->has_chosen[AFTER])
    vec_push(arena, &result->choices,
             (Setting){"choices", str_format(arena, "0x%llx", (unsigned long long)t->fill).data});
  vec_each (pin, &t->pins)
    vec_push(arena, &result->choices,
             (Setting){function_reg_name(t->versions->functions[AFTER], arena, pin->reg),
                       value_text(arena, pin->value)});
  return true;
}
