// The old code runs with its nondeterministic choices (undef, freeze) left as unknown bits, so no
// choice can explain a difference in the known bits. The new code makes fixed choices.
#include "equiv/experiment.h"

#include "equiv/attributes.h"
#include "equiv/stack_inputs.h"
#include "equiv/unmodelled.h"
#include "semantics/interpreter/access.h"
#include "semantics/opcodes/value_text.h"

void experiment_init(Experiment *e, Arena *arena, const Versions *versions, uint64_t steps) {
  e->versions = versions;
  e->d = (Domain){.arena = arena, .charges_flags = true};
  e->environment = (Environment){.d = &e->d,
                                 .function = versions->functions[BEFORE],
                                 .other = versions->functions[AFTER],
                                 .has_poison = true,
                                 .starts_midway = versions->fragments[BEFORE] != NULL,
                                 .definite = versions->definite};
  e->counts_packing = false;
  e->steps = steps;
  e->unroll = 0;
  e->fill = 0;
  e->pins = (Pins){0};
  e->watch[BEFORE] = e->watch[AFTER] = (Watch){0};
}

bool experiment_run(Experiment *e, unsigned version, ChooseMode mode) {
  e->d.mode = mode;
  e->d.fill = e->fill;
  e->d.is_before = version == BEFORE;
  if (version == BEFORE && !e->environment.is_wary)
    e->d.null_step = term_bool(false);
  if (version == BEFORE)
    e->environment.allocations = (Allocations){0};
  Interpreter *m = &e->runs[version];
  *m = interpreter_new(&e->d, &e->environment, e->versions->functions[version], e->steps);
  m->unroll = e->unroll;
  m->trace = e->watch[version].trace;
  m->trace_context = e->watch[version].context;
  m->keeps_parts_apart = version == AFTER && !e->counts_packing;
  if (version == AFTER)
    m->pins = e->pins;
  const Fragment *fragment = e->versions->fragments[version];
  uint32_t choices = e->d.choice_count;
  if (fragment)
    interpreter_run_line(m, fragment->instrs, fragment->instr_count);
  else
    interpreter_run(m);
  for (uint32_t i = 0; fragment && !m->stop && i < fragment->result_count; i++)
    m->path.vregs[reg_virtual_index(fragment->results[i])] =
        interpreter_register(m, fragment->results[i]);
  e->has_chosen[version] = e->d.choice_count != choices;
  // The results are settled: reading them again is no further use.
  m->used = NULL;
  return m->stop <= STOP_UNDEFINED;
}

Comparison experiment_compare(Experiment *e, bool keeps_sights) {
  Comparison c = compare_runs(&e->runs[BEFORE], &e->runs[AFTER], keeps_sights);
  const Fragment *const *fragments = e->versions->fragments;
  for (uint32_t i = 0; fragments[BEFORE] && i < fragments[BEFORE]->result_count; i++)
    compare_registers(&c, fragments[BEFORE]->results[i], fragments[AFTER]->results[i]);
  return c;
}

// Whether a difference could come from what the model leaves out.
static bool is_excused(const Experiment *e) {
  const Interpreter *before = &e->runs[BEFORE];
  const Interpreter *after = &e->runs[AFTER];
  if ((before->saw_invariant || after->saw_invariant) && e->environment.calls_write_memory &&
      before->memory.call_times.count)
    return true;
  if (e->environment.saw_rest)
    return true;
  Callees callees = compare_callees(before, after);
  return callees == CALLEES_RESPELT ||
         (callees == CALLEES_DIFFER &&
          (before->approximate || after->approximate ||
           gap_in_library_calls(e->d.arena, before->function, after->function)));
}

Term experiment_rules_out_input(Experiment *e) {
  Interpreter *m = &e->runs[BEFORE];
  Term any = term_or(&e->d, access_rules_out_input(m), attributes_rule_out_input(m));
  any = term_or(&e->d, any, m->is_unreachable);
  return e->d.null_step.width ? term_or(&e->d, any, e->d.null_step) : any;
}

static bool is_admissible(Experiment *e) {
  return term_is_false(experiment_rules_out_input(e)) && !inputs_point_into_stack(e);
}

static Outcome outcome_of(Experiment *e) {
  Comparison c = experiment_compare(e, false);
  Term fails = claim_fails(&e->d, &c.claim, FAILURE_NONE);
  if (c.is_too_large || term_is_false(c.claim.assumed) || (!term_is_false(fails) && is_excused(e)))
    return OUTCOME_NONE;
  if (term_is_false(fails))
    return OUTCOME_PASSED;
  return term_is_true(fails) && is_admissible(e) ? OUTCOME_FAILED : OUTCOME_UNSURE;
}

Outcome experiment_judge(Experiment *e) {
  const Interpreter *before = &e->runs[BEFORE];
  experiment_run(e, BEFORE, CHOOSE_UNKNOWN);
  bool is_open = before->stop == STOP_UNKNOWN;
  if ((before->stop && !is_open) || !experiment_run(e, AFTER, CHOOSE_FIXED))
    return OUTCOME_NONE;
  Outcome outcome = is_open ? OUTCOME_UNSURE : outcome_of(e);
  if (outcome != OUTCOME_UNSURE)
    return outcome;
  // Most often the same choices explain it, or else quite other ones.
  uint64_t fills[] = {e->fill, e->fill ? 0 : UINT64_MAX};
  for (size_t i = 0; i < COUNT_OF(fills) && outcome == OUTCOME_UNSURE; i++) {
    e->fill = fills[i];
    outcome =
        experiment_run(e, BEFORE, CHOOSE_FIXED) && !before->stop ? outcome_of(e) : OUTCOME_NONE;
    if (outcome != OUTCOME_PASSED)
      outcome = outcome == OUTCOME_FAILED ? OUTCOME_UNSURE : OUTCOME_NONE;
  }
  e->fill = fills[0];
  return outcome;
}

bool experiment_confirm(Experiment *e, uint32_t milliseconds) {
  if (e->runs[AFTER].saw_opaque || !experiment_run(e, BEFORE, CHOOSE_SYMBOLIC) || is_excused(e))
    return false;
  Comparison c = experiment_compare(e, false);
  return !c.is_too_large && solver_refute(&e->d, &c.claim, milliseconds).result == SOLVE_FOUND;
}

// ---- Reports ----

static const char *place_of(const Experiment *e, const Sight *sight) {
  Arena *arena = e->d.arena;
  const InterpreterCall *call = sight->before_call;
  unsigned long long number = call ? call->number.word : 0;
  unsigned long long address = sight->address.word;
  switch (sight->kind) {
  case SIGHT_REGISTER:
    return function_reg_name(e->versions->functions[BEFORE], arena, sight->index);
  case SIGHT_CALL_COUNT: return "the number of calls";
  case SIGHT_CALLEE: return str_format(arena, "call %llu", number).data;
  case SIGHT_ARGUMENT:
    return str_format(arena, "argument %u of call %llu (%s)", sight->index + 1, number,
                      interpreter_call_name(&e->runs[BEFORE], call))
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

static bool report_sight(Experiment *e, const Comparison *c, const Sight *sight,
                         Counterexample *result) {
  if (!term_is_true(compare_fails_in(c, sight->first_pair, sight->end_pair, FAILURE_NONE)))
    return false;
  bool is_poison =
      term_is_true(compare_fails_in(c, sight->first_pair, sight->end_pair, FAILURE_POISON));
  result->failure = is_poison ? FAILURE_POISON : FAILURE_VALUE;
  result->place = place_of(e, sight);
  bool is_callee = sight->kind == SIGHT_CALLEE;
  result->before = is_callee ? interpreter_call_name(c->before, sight->before_call)
                             : value_text(e->d.arena, sight->before);
  result->after = is_callee ? interpreter_call_name(c->after, sight->after_call)
                            : value_text(e->d.arena, sight->after);
  // A replay shows calls by their names and arguments, and not by their immediates.
  bool has_other_arguments =
      is_callee && (sight->before_call->instr->memory_count ||
                    sight->before_call->arguments.count != sight->after_call->arguments.count);
  return has_other_arguments || !look_alike(result->before, result->after);
}

static const char *first_result(Experiment *e) {
  Interpreter *m = &e->runs[BEFORE];
  const Fragment *fragment = e->versions->fragments[BEFORE];
  if (fragment ? !fragment->result_count : !m->results.count)
    return "defined";
  Reg reg = fragment ? fragment->results[0] : m->results.items[0];
  return str_format(e->d.arena, "%s = %s", function_reg_name(m->function, e->d.arena, reg),
                    value_text(e->d.arena, interpreter_register(m, reg)))
      .data;
}

static bool report_difference(Experiment *e, ChooseMode mode, Counterexample *result) {
  if (!experiment_run(e, BEFORE, mode) || e->runs[BEFORE].stop || !is_admissible(e))
    return false;
  Comparison c = experiment_compare(e, true);
  if (term_is_true(claim_fails(&e->d, &c.claim, FAILURE_UNDEFINED))) {
    result->failure = FAILURE_UNDEFINED;
    result->place = "result";
    result->before = first_result(e);
    result->after = interpreter_stop_reason(&e->runs[AFTER]);
    return true;
  }
  vec_each (sight, &c.sights)
    if (report_sight(e, &c, sight, result))
      return true;
  return false;
}

bool experiment_report(Experiment *e, Refinement *result) {
  Arena *arena = e->d.arena;
  e->environment.records = true;
  experiment_run(e, AFTER, CHOOSE_FIXED);
  Counterexample found = {0};
  if (!report_difference(e, CHOOSE_UNKNOWN, &found) && !report_difference(e, CHOOSE_FIXED, &found))
    return false;
  found.inputs = environment_settings(&e->environment);
  if (e->fill && e->has_chosen[AFTER])
    vec_push(arena, &found.choices,
             (Setting){"choices", str_format(arena, "0x%llx", (unsigned long long)e->fill).data});
  vec_each (pin, &e->pins)
    vec_push(arena, &found.choices,
             (Setting){function_reg_name(e->versions->functions[AFTER], arena, pin->reg),
                       value_text(arena, pin->value)});
  *result = (Refinement){VERDICT_REFUTED, .counterexample = found};
  vec_each (input, &found.inputs)
    result->needs_poison |= strstr(input->value, "poison") != NULL;
  return true;
}
