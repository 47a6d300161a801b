// A whole function is first proved by induction. Where that fails, tests look for a counterexample,
// and then small code is put to the solver as one formula.
#include "base/clock.h"
#include "equiv/inquiry.h"
#include "equiv/pairing.h"
#include "equiv/site.h"
#include "equiv/unmodelled.h"
#include "meanings/expand.h"
#include "mir/cfg.h"

enum { LARGEST_UNROLLED = 150, LARGEST_FORKED = 400 }; // instructions

static void start_inquiry(Inquiry *r, Arena *arena, Versions versions, Effort effort) {
  r->arena = arena;
  r->versions = versions;
  r->effort = effort;
  r->result = (Refinement){.reason = "only tests were tried"};
  r->mismatches = (Mismatches){0};
  r->constant_count = 0;
  r->drops_flags_on_undef = false;
}

static Refinement finish_inquiry(Inquiry *r, bool solves_whole) {
  inquiry_run_tests(r);
  inquiry_steer(r);
  if (!r->result.verdict && r->effort.milliseconds) {
    if (solves_whole)
      inquiry_solve_whole(r);
    inquiry_try_suspects(r);
  }
  if (r->result.verdict)
    r->result.reason = NULL;
  return r->result;
}

static Refinement unless_gap(Refinement proved, const char *gap) {
  return gap ? (Refinement){.reason = gap, .passed = proved.passed} : proved;
}

Refinement refinement_copy(Arena *arena, const Refinement *result) {
  Refinement copy = *result;
  copy.reason = text_copy(arena, result->reason);
  copy.counterexample = counterexample_copy(arena, &result->counterexample);
  copy.others.count = copy.others.capacity = copy.doubts.count = copy.doubts.capacity = 0;
  vec_each (other, &result->others)
    vec_push(arena, &copy.others, counterexample_copy(arena, other));
  vec_each (doubt, &result->doubts)
    vec_push(arena, &copy.doubts, site_copy(arena, doubt));
  return copy;
}

static bool has_cause(const Counterexample *example, const char *cause) {
  return example->site.cause && !strcmp(example->site.cause, cause);
}

bool refinement_shows(const Refinement *result, const char *cause) {
  return has_cause(&result->counterexample, cause) ||
         vec_any(other, &result->others, has_cause(other, cause));
}

// ---- Whole functions ----

SolverSessions solver_sessions_new(Arena *arena) {
  return (SolverSessions){solver_session_new(arena), solver_session_new(arena)};
}

void solver_sessions_end(SolverSessions sessions) {
  solver_session_end(sessions.quick);
  solver_session_end(sessions.thorough);
}

static Induction try_induction(Inquiry *r) {
  const Function *const *functions = r->versions.functions;
  SolverSessions own = solver_sessions_new(r->arena);
  Effort effort = r->effort;
  effort.sessions = effort.sessions ? effort.sessions : &own;
  Induction induction = induction_prove(r->arena, functions[BEFORE], functions[AFTER], effort);
  solver_sessions_end(own);
  const char *gap = induction.is_proved && induction.needs_packing
                        ? gap_in_packing(r->arena, functions, r->versions.fragments)
                        : NULL;
  return gap ? (Induction){.obstacle = gap} : induction;
}

static bool has_loop(Arena *arena, const Function *function) {
  CfgWalk walk = cfg_walk(arena, function);
  bool *is_finished = arena_array(arena, bool, function->block_number_count);
  vec_each (block, &walk.post_order) {
    if (vec_any(successor, &(*block)->successors, !is_finished[successor->block->number]))
      return true;
    is_finished[(*block)->number] = true;
  }
  return false;
}

static bool suits_one_formula(Arena *arena, const Function *function) {
  uint32_t size = 0;
  each_function_instr (instr, function)
    size += !instr_is_debug(instr);
  return size <= LARGEST_UNROLLED || !function->first->next ||
         (size <= LARGEST_FORKED && !has_loop(arena, function));
}

static void add_doubts(Inquiry *r, Refinement *result) {
  vec_each (mismatch, &r->mismatches) {
    Site site = site_of(r->arena, mismatch);
    if (!refinement_shows(result, site.cause) &&
        !vec_any(doubt, &result->doubts, !strcmp(doubt->cause, site.cause)))
      vec_push(r->arena, &result->doubts, site);
  }
}

static Refinement refine_changed(Arena *arena, const Function *before, const Function *after,
                                 Effort effort) {
  Inquiry r;
  start_inquiry(&r, arena, (Versions){.functions = {before, after}}, effort);
  if (!effort.milliseconds)
    return finish_inquiry(&r, false);
  bool solves_whole = suits_one_formula(arena, before);
  r.effort.milliseconds -= solves_whole ? effort.milliseconds / 2 : 0;
  double start = clock_cpu_seconds();
  Induction induction = try_induction(&r);
  if (induction.is_proved)
    return (Refinement){VERDICT_PROVED, .needs_poison = induction.needs_packing};
  if (effort.only_by_induction)
    return (Refinement){.reason = "only induction was tried"};
  double spent = (clock_cpu_seconds() - start) * MILLISECONDS_PER_SECOND;
  r.effort.milliseconds = MAX(effort.milliseconds - MIN(spent, effort.milliseconds / 2.0), 1.0);
  r.mismatches = induction.mismatches;
  Refinement result = finish_inquiry(&r, solves_whole);
  if (result.verdict == VERDICT_PROVED)
    return result;
  add_doubts(&r, &result);
  if (!result.verdict && !solves_whole)
    result.reason = result.doubts.count ? result.doubts.items->what : induction.obstacle;
  return result;
}

static Refinement refine_as_numbered(Arena *arena, const Function *before, const Function *after,
                                     Effort effort) {
  const char *gap = gap_in_surroundings(arena, before, after);
  if (gap)
    return (Refinement){.reason = gap};
  if (effort.milliseconds && compare_same_code(arena, before, after))
    return unless_gap((Refinement){.verdict = VERDICT_PROVED, .is_unchanged = true},
                      gap_in_banks(before, after));
  if ((gap = gap_in_globals(arena, before)) || (gap = gap_in_globals(arena, after)))
    return (Refinement){.reason = gap};
  Refinement result = refine_changed(arena, before, after, effort);
  return result.verdict == VERDICT_PROVED
             ? unless_gap(result, gap_in_conventions(arena, before, after))
             : result;
}

static bool fails_on(Arena *arena, const Function *before, const Function *after,
                     const Settings *inputs) {
  ArenaMark mark = arena_mark(arena);
  Experiment e;
  Versions versions = {.functions = {before, after}};
  experiment_init(&e, arena, &versions, REPLAY_STEPS);
  e.counts_packing = true;
  vec_each (input, inputs)
    environment_set(&e.environment, *input);
  bool fails = experiment_judge(&e) == OUTCOME_FAILED;
  arena_rewind(arena, mark);
  return fails;
}

static bool fails_however_paired(Arena *arena, const Pairings *pairings, const Settings *inputs) {
  bool fails = pairings->first_keeps_numbers && pairings->is_complete;
  for (uint32_t i = 1; fails && i < pairings->count; i++) {
    Function *after = pairings_renumber(pairings, i);
    fails = fails_on(arena, pairings->before, after, inputs);
    function_free(after);
  }
  return fails;
}

// The first few pairings that pass the tests go to the solver. A counterexample is of no use, as it
// would not replay with AFTER's own numbers.
static Refinement refine_renumbered(Arena *arena, const Pairings *pairings, Effort effort) {
  Effort tests = effort;
  tests.milliseconds = 0;
  Refinement result = {.verdict = VERDICT_REFUTED};
  enum { MOST_SOLVED = 3 };
  for (uint32_t i = pairings->first_keeps_numbers, solved = 0;
       i < pairings->count && result.verdict == VERDICT_REFUTED && solved < MOST_SOLVED; i++) {
    Function *after = pairings_renumber(pairings, i);
    ArenaMark mark = arena_mark(arena);
    result = refine_as_numbered(arena, pairings->before, after, tests);
    if (result.verdict == VERDICT_REFUTED) {
      arena_rewind(arena, mark);
    } else if (effort.milliseconds) {
      result = refine_as_numbered(arena, pairings->before, after, effort);
      solved++;
    }
    function_free(after);
  }
  if (result.verdict != VERDICT_REFUTED)
    return result;
  return (Refinement){.reason = "they differ, but perhaps only in how the stack is laid out"};
}

static Refinement refine_generic(Arena *arena, const Function *before, const Function *after,
                                 Effort effort) {
  Refinement result = refine_as_numbered(arena, before, after, effort);
  bool is_edited_copy = before->module == after->module;
  if (result.verdict == VERDICT_PROVED || effort.only_by_induction || is_edited_copy ||
      !after->stack.count)
    return result;
  Pairings pairings = pairings_of(arena, before, after);
  bool stands = result.verdict == VERDICT_REFUTED
                    ? fails_however_paired(arena, &pairings, &result.counterexample.inputs)
                    : pairings.first_keeps_numbers;
  return stands ? result : refine_renumbered(arena, &pairings, effort);
}

// Induction starts at a block that nothing branches to. `copy` is one that may be edited, or NULL.
static Function *with_own_entry(const Function *function, Function *copy) {
  const Block *entry = function->first;
  if (!entry || !entry->predecessors.count || (entry->first && instr_is_phi(entry->first)))
    return copy;
  copy = copy ? copy : function_clone(function);
  cfg_add_entry(copy);
  return copy;
}

Refinement refine_function(Arena *arena, const Function *before, const Function *after,
                           Effort effort) {
  Function *expanded[] = {meanings_expand(before, NULL), NULL};
  expanded[1] = meanings_expand_beside(after, expanded[0] ? expanded[0] : before, NULL);
  expanded[0] = with_own_entry(before, expanded[0]);
  expanded[1] = with_own_entry(after, expanded[1]);
  Refinement result = refine_generic(arena, expanded[0] ? expanded[0] : before,
                                     expanded[1] ? expanded[1] : after, effort);
  if (result.is_unchanged && (expanded[0] || expanded[1]))
    result.is_unchanged = compare_same_code(arena, before, after);
  for (size_t i = 0; i < COUNT_OF(expanded); i++)
    if (expanded[i])
      function_free(expanded[i]);
  return result;
}

// ---- Fragments ----

static bool has_phi(const Fragment *fragment, Reg reg) {
  for (uint32_t i = 0; i < fragment->instr_count; i++)
    if (instr_is_phi(fragment->instrs[i]) && instr_reg(fragment->instrs[i], 0) == reg)
      return true;
  return false;
}

Refinement refine_fragment(Arena *arena, const Fragment *before, const Fragment *after,
                           Regs definite, Effort effort) {
  for (uint32_t i = 0; i < after->instr_count; i++)
    if (instr_is_phi(after->instrs[i]) && !has_phi(before, instr_reg(after->instrs[i], 0)))
      return (Refinement){.reason = "it makes a new phi"};
  Inquiry r;
  start_inquiry(&r, arena,
                (Versions){{before->function, after->function}, {before, after}, definite}, effort);
  return finish_inquiry(&r, true);
}
