// Each rewrite is verified and compared only where it touched the function. Some need the whole
// function; to keep time linear, only the first few get their own check, and the rest share one.
#include "equiv/check/check.h"

#include "combiner/analysis/facts.h"
#include "combiner/analysis/known_bits.h"
#include "equiv/check/shape.h"
#include "equiv/check/valid.h"
#include "meanings/expand.h"
#include "mirparse/printer.h"
#include "semantics/interpreter/noundef.h"
#include "verifier/verifier.h"

#define EFFORT_FOR_REGION ((Effort){.tests = 32, .milliseconds = 250, .steps = 10000})

enum { MOST_SHOWN = 40, LARGEST_SOLVED = 64 };                // instructions
enum { INSTRUCTIONS_A_MILLISECOND = 10 };                     // that a proof by induction is given
enum { MOST_VERIFIED_WHOLE = 256, MOST_COMPARED_WHOLE = 32 }; // rewrites

static bool has_facts(Worklist *worklist, Reg reg) {
  KnownBits bits = known_bits(worklist, reg);
  return !int_is_zero(bits.zero) || !int_is_zero(bits.one) || known_sign_bits(worklist, reg) > 1 ||
         is_never_nan(worklist, reg, FLOAT_SIGNALING_NAN);
}

// Lists the inputs of a region that are not poison. True if more is known of them, which the region
// does not show and a rule may have used.
static bool look_outside(Checker *checker, const RewriteRegion *region, Regs *definite) {
  Worklist *worklist = &checker->old_facts;
  known_bits_cache_clear(&worklist->known_bits_cache);
  arena_clear(&worklist->scratch);
  bool knows_more = region->is_shallow || region->hides_context;
  vec_each (reg, &region->inputs) {
    const Instr *def = function_def(worklist->function, *reg);
    if (!type_is_valid(function_type(worklist->function, *reg)))
      continue;
    if (is_never_indefinite(worklist, *reg, INDEFINITE_POISON | INDEFINITE_BY_IR))
      vec_push(&checker->arena, definite, *reg);
    // A target's rule may know what its opcodes compute.
    knows_more |= checker->rule->target && def && opcode_is_target(def->opcode);
    knows_more |= has_facts(worklist, *reg) || (def && noundef_of_def(def) == NOUNDEF_PERHAPS);
  }
  return knows_more;
}

// ---- Reporting ----

static void print_fragment(Buf *out, const char *heading, const Fragment *fragment) {
  buf_format(out, "  %s\n", heading);
  uint32_t first = fragment->instr_count > MOST_SHOWN ? fragment->instr_count - MOST_SHOWN : 0;
  if (first)
    buf_format(out, "    (%u earlier instructions)\n", first);
  for (uint32_t i = first; i < fragment->instr_count; i++) {
    buf_text(out, "    ");
    mir_print_instr(out, fragment->function, fragment->instrs[i], PRINT_AS_SOURCE);
    buf_char(out, '\n');
  }
}

static void blame(Checker *checker, Worklist *worklist, const Rule *rule, const Instr *root,
                  const char *fault) {
  diag_error(checker->diags, function_location(worklist->function, root->offset_in_source),
             "rule %.*s broke function '%.*s': %s", STR_ARG(rule->name),
             STR_ARG(worklist->function->name), fault);
  diag_note(checker->diags, location_of(rule->source, rule->name.data), "the rule is here");
  checker->failed = worklist->stopped = true;
}

static void blame_postponed(Checker *checker, const Postponed *postponed, const char *fault) {
  const Function *function = checker->journal.after;
  diag_error(checker->diags, function_location(function, 0), "a rewrite broke function '%.*s': %s",
             STR_ARG(function->name), fault);
  vec_each (rule, &postponed->rules)
    diag_note(checker->diags, location_of((*rule)->source, (*rule)->name.data),
              "rewrites of rule %.*s were checked only together", STR_ARG((*rule)->name));
  checker->failed = true;
}

static void explain(Checker *checker, const RewriteRegion *region, const Refinement *refinement) {
  Buf text = {0};
  counterexample_print(&text, &refinement->counterexample);
  if (region->is_straight) {
    print_fragment(&text, "the old code:", &region->before);
    print_fragment(&text, "the new code:", &region->after);
  }
  diag_note(checker->diags, NOWHERE, "a counterexample:\n%.*s",
            STR_ARG(str_trim_right(buf_view(&text))));
  buf_free(&text);
}

// ---- Postponing ----

// False if it must wait for the end, which is then noted.
static bool may_look_at_all(Checker *checker, Postponed *postponed, uint32_t most,
                            const Rule *rule) {
  if (!postponed->count && (checker->journal.after->instr_id_count <= LARGEST_SOLVED ||
                            postponed->done_at_once++ < most))
    return true;
  postponed->count++;
  if (!vec_any(known, &postponed->rules, *known == rule))
    vec_push(&checker->lasting, &postponed->rules, rule);
  return false;
}

// ---- Comparing ----

static Refinement compare_shape(Checker *checker, const Shape *shape) {
  Buf text = {0};
  shape_print(&text, shape);
  const MapValue *known = map_find(&checker->verdicts, buf_view(&text));
  Refinement result = known ? *(const Refinement *)known->constant
                            : refine_fragment(&checker->arena, &shape->before, &shape->after,
                                              shape->definite, EFFORT_FOR_REGION);
  result = (Refinement){result.verdict, .passed = result.passed};
  if (!known)
    map_slot(&checker->lasting, &checker->verdicts, str_copy(&checker->lasting, buf_view(&text)))
        ->pointer = arena_copy(&checker->lasting, &result, sizeof result);
  buf_free(&text);
  return result;
}

// By its shape, only the verdict and the count of tests are given.
static Refinement compare_fragments(Checker *checker, const RewriteRegion *region, Regs definite,
                                    bool by_shape) {
  Shape shape;
  if (!by_shape || !shape_of_region(&shape, region, definite, &checker->arena))
    return refine_fragment(&checker->arena, &region->before, &region->after, definite,
                           EFFORT_FOR_REGION);
  Refinement result = compare_shape(checker, &shape);
  shape_free(&shape);
  return result;
}

// False if the region has too little context to decide.
static bool judge_region(Checker *checker, const RewriteRegion *region, bool by_shape,
                         Refinement *result) {
  *result = compare_fragments(checker, region, (Regs){0}, by_shape);
  if (result->verdict != VERDICT_REFUTED)
    return true;
  Regs definite = {0};
  if (look_outside(checker, region, &definite))
    return false;
  if (definite.count)
    *result = compare_fragments(checker, region, definite, by_shape);
  return true;
}

static bool needs_expansion(const Fragment *fragment) {
  for (uint32_t i = 0; i < fragment->instr_count; i++)
    if (meanings_serve(fragment->function, fragment->instrs[i]))
      return true;
  return false;
}

// A counterexample is confirmed, and put in the file's own names, on the region itself.
static bool compare_region(Checker *checker, const Instr *root, bool is_deep, RewriteRegion *region,
                           Refinement *result) {
  *region = region_of_rewrite(&checker->journal, root->id, is_deep, &checker->arena);
  if (!region->is_straight || !judge_region(checker, region, true, result))
    return false;
  // Only whole functions have their target's instructions expanded.
  if (result->verdict == VERDICT_UNDECIDED)
    return !needs_expansion(&region->before) && !needs_expansion(&region->after);
  return result->verdict != VERDICT_REFUTED || judge_region(checker, region, false, result);
}

static Refinement compare_whole(Checker *checker, const Function *before, uint64_t more_steps) {
  const Function *after = checker->journal.after;
  Effort effort = EFFORT_FOR_REGION;
  effort.milliseconds += after->instr_id_count / INSTRUCTIONS_A_MILLISECOND;
  effort.tests /= after->instr_id_count <= LARGEST_SOLVED ? 1 : 2;
  effort.steps += more_steps;
  return refine_function(&checker->arena, before, after, effort);
}

static void count(Checker *checker, const Refinement *refinement, uint32_t rewrites) {
  CheckTally *tally = &checker->tally;
  *(refinement->verdict == VERDICT_PROVED ? &tally->proved
    : refinement->passed                  ? &tally->tested
                                          : &tally->unchecked) += rewrites;
}

// A larger region is tried only if the previous one's counterexample may be spurious.
static void compare(Checker *checker, Worklist *worklist, const Rule *rule, const Instr *root) {
  RewriteRegion region;
  Refinement result;
  checker->rule = rule;
  if (!compare_region(checker, root, false, &region, &result)) {
    if (!may_look_at_all(checker, &checker->comparing, MOST_COMPARED_WHOLE, rule)) {
      if (!checker->uncompared)
        checker->uncompared = function_clone(checker->journal.before);
      return;
    }
    if (!region.is_shallow || !compare_region(checker, root, true, &region, &result)) {
      region.is_straight = false;
      result = compare_whole(checker, checker->journal.before, 0);
    }
  }
  if (result.verdict == VERDICT_PROVED && region.is_straight &&
      undef_spoils_proof(&checker->undef, &checker->lasting, &region, &checker->arena))
    result.verdict = VERDICT_UNDECIDED;
  if (result.verdict != VERDICT_REFUTED) {
    count(checker, &result, 1);
    return;
  }
  blame(checker, worklist, rule, root, failure_name(result.counterexample.failure));
  explain(checker, &region, &result);
}

// ---- Verifying ----

static const char NO_LONGER_VALID[] = "it is no longer valid";

static bool is_still_valid(Checker *checker, Worklist *worklist, const Rule *rule) {
  Validity validity = validity_after_rewrite(&checker->journal, worklist, &checker->arena);
  if (validity == VALIDITY_KEPT && !checker->marks_ends)
    return true;
  return (validity != VALIDITY_UNLIKELY &&
          !may_look_at_all(checker, &checker->verifying, MOST_VERIFIED_WHOLE, rule)) ||
         verify_function_has_meaning(worklist->function, &checker->arena, NULL);
}

static void check_rewrite(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  Checker *checker = context;
  Arena *arena = &checker->arena;
  arena_clear(arena);
  journal_note(&checker->journal, root);
  bool is_valid = true;
  // Erasing dead code can make an invalid function valid.
  if (!checker->has_meaning &&
      may_look_at_all(checker, &checker->verifying, MOST_VERIFIED_WHOLE, rule)) {
    checker->has_meaning = verify_function_has_meaning(checker->journal.before, arena, NULL);
    is_valid = checker->has_meaning || verify_function_leniently(worklist->function, arena, NULL);
  }
  if (checker->has_meaning ? !is_still_valid(checker, worklist, rule) : !is_valid) {
    blame(checker, worklist, rule, root, NO_LONGER_VALID);
    verify_function_has_meaning(worklist->function, arena, checker->diags);
  } else if (checker->has_meaning) {
    compare(checker, worklist, rule, root);
  } else {
    checker->tally.unchecked++;
  }
}

// ---- Observing the pass ----

static void begin(void *context, Worklist *worklist, Instr *root) {
  Checker *checker = context;
  (void)root;
  if (checker->journal.before)
    return;
  journal_begin(&checker->journal, worklist->function);
  checker->marks_ends = function_marks_ends_of_values(worklist->function);
  worklist_begin(&checker->old_facts, checker->journal.before,
                 &(WorklistOptions){.answers = worklist->answers, .without_cse = true});
}

static void follow_worklist(void *context, Worklist *worklist, WorklistEvent event,
                            const Instr *instr) {
  Checker *checker = context;
  if (!checker->journal.before || checker->failed)
    return;
  if (event == WORKLIST_SETTLED)
    journal_catch_up(&checker->journal);
  else if (worklist->replaced)
    journal_note_replacement(&checker->journal, worklist->replaced);
  else if (event == WORKLIST_EDITED || event == WORKLIST_HOISTED)
    journal_note(&checker->journal, instr);
}

static void finish(void *context) {
  Checker *checker = context;
  if (!checker->has_meaning || checker->failed)
    return;
  const Function *function = checker->journal.after;
  arena_clear(&checker->arena);
  if (!verify_function_has_meaning(function, &checker->arena, NULL)) {
    blame_postponed(checker, &checker->verifying, NO_LONGER_VALID);
    verify_function_has_meaning(function, &checker->arena, checker->diags);
    return;
  }
  const Instr *overlooked = journal_oversight(&checker->journal);
  if (overlooked) {
    diag_error(checker->diags, function_location(function, overlooked->offset_in_source),
               "a rule in C changed function '%.*s' here without telling the worklist",
               STR_ARG(function->name));
    checker->failed = true;
  } else if (checker->uncompared) {
    Refinement result = compare_whole(checker, checker->uncompared, function->instr_id_count);
    if (result.verdict != VERDICT_REFUTED) {
      count(checker, &result, checker->comparing.count);
      return;
    }
    blame_postponed(checker, &checker->comparing, failure_name(result.counterexample.failure));
    explain(checker, &(RewriteRegion){0}, &result);
  }
}

Observer checker_observer(Checker *checker) {
  return (Observer){.visiting = begin,
                    .fired = check_rewrite,
                    .swept = follow_worklist,
                    .finished = finish,
                    .context = checker};
}

void checker_free(Checker *checker) {
  if (checker->journal.before)
    worklist_end(&checker->old_facts);
  function_free(checker->uncompared);
  journal_free(&checker->journal);
  arena_free(&checker->lasting);
  arena_free(&checker->arena);
}
