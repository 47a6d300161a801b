#include "combiner/check.h"

#include "combiner/analysis/facts.h"
#include "combiner/analysis/known_bits.h"
#include "combiner/check_region.h"
#include "mirparse/printer.h"
#include "verifier/verifier.h"

#define EFFORT_FOR_REGION ((Effort){.tests = 32, .milliseconds = 250, .steps = 10000})
#define EFFORT_FOR_FUNCTION ((Effort){.tests = 16, .steps = 4000})

enum { MOST_SHOWN = 40, LARGEST_SOLVED = 64 }; // instructions

// What is known of the inputs of a region, which the region does not show.
typedef struct Outside {
  bool some_poison; // one may be; as in `mirlab equiv`, what comes into the function is not
  bool some_definite;
  bool has_facts; // that a rule may have used
} Outside;

static bool has_facts(Sweep *sweep, Reg reg) {
  KnownBits bits = known_bits(sweep, reg);
  return !int_is_zero(bits.zero) || !int_is_zero(bits.one) || known_sign_bits(sweep, reg) > 1 ||
         is_never_signaling_nan(sweep, reg);
}

static Outside look_outside(Checker *checker, const Sweep *live, const RewriteRegion *region) {
  Sweep sweep;
  sweep_begin(&sweep, checker->before, &(SweepOptions){.answers = live->answers});
  Outside outside = {.has_facts = region->is_shallow || region->hides_context};
  vec_each (reg, &region->inputs) {
    if (!type_is_valid(function_type(checker->before, *reg)))
      continue;
    bool is_definite = is_never_indefinite(&sweep, *reg, INDEFINITE_POISON | INDEFINITE_MADE_HERE);
    outside.some_definite |= is_definite;
    outside.some_poison |= !is_definite;
    outside.has_facts |= has_facts(&sweep, *reg);
  }
  sweep_end(&sweep);
  return outside;
}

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

static void blame(Checker *checker, Sweep *sweep, const Rule *rule, const Instr *root,
                  const char *fault) {
  diag_error(checker->diags, function_location(sweep->function, root->offset_in_source),
             "rule %.*s broke function '%.*s': %s", STR_ARG(rule->name),
             STR_ARG(sweep->function->name), fault);
  diag_note(checker->diags, location_of(rule->source, rule->name.data), "the rule is here");
  checker->failed = sweep->stopped = true;
}

static void explain(Checker *checker, const RewriteRegion *region, const Refinement *refinement) {
  Buf text = {0};
  refinement_describe(&text, refinement);
  if (region->is_straight) {
    print_fragment(&text, "the old code:", &region->before);
    print_fragment(&text, "the new code:", &region->after);
  }
  diag_note(checker->diags, NOWHERE, "a counterexample:\n%.*s",
            STR_ARG(str_trim_right(buf_view(&text))));
  buf_free(&text);
}

// False if the region is too little to tell by.
static bool compare_region(Checker *checker, const Sweep *sweep, const RewriteRegion *region,
                           Refinement *result) {
  Arena *arena = &checker->arena;
  *result = refine_fragment(arena, &region->before, &region->after, true, EFFORT_FOR_REGION);
  if (result->verdict != VERDICT_REFUTED)
    return true;
  Outside outside = look_outside(checker, sweep, region);
  if (outside.has_facts || !outside.some_definite)
    return !outside.has_facts;
  *result = refine_fragment(arena, &region->before, &region->after, false, EFFORT_FOR_REGION);
  return result->verdict == VERDICT_REFUTED || !outside.some_poison;
}

// Each wider view is taken only if the one before leaves a counterexample in doubt.
static Refinement compare(Checker *checker, const Sweep *sweep, const Instr *root,
                          RewriteRegion *region) {
  for (int is_deep = 0; is_deep <= 1; is_deep++) {
    Refinement local;
    *region =
        region_of_rewrite(checker->before, sweep->function, root->id, is_deep, &checker->arena);
    if (region->is_straight && compare_region(checker, sweep, region, &local))
      return local;
    if (!region->is_shallow)
      break;
  }
  region->is_straight = false;
  Effort effort = EFFORT_FOR_FUNCTION;
  if (sweep->function->instr_id_count <= LARGEST_SOLVED)
    effort = EFFORT_FOR_REGION;
  return refine_function(&checker->arena, checker->before, sweep->function, effort);
}

static void check_rewrite(void *context, Sweep *sweep, const Rule *rule, Instr *root) {
  Checker *checker = context;
  arena_clear(&checker->arena);
  bool had_meaning =
      checker->has_meaning || verify_function_has_meaning(checker->before, &checker->arena, NULL);
  checker->has_meaning = verify_function_has_meaning(sweep->function, &checker->arena, NULL);
  if (!checker->has_meaning &&
      (had_meaning || !verify_function_leniently(sweep->function, &checker->arena, NULL))) {
    blame(checker, sweep, rule, root, "it is no longer valid");
    verify_function_has_meaning(sweep->function, &checker->arena, checker->diags);
    return;
  }
  if (!had_meaning) {
    checker->tally.unchecked++;
    return;
  }
  RewriteRegion region;
  Refinement refinement = compare(checker, sweep, root, &region);
  if (refinement.verdict == VERDICT_REFUTED) {
    blame(checker, sweep, rule, root, failure_name(refinement.failure));
    explain(checker, &region, &refinement);
  } else if (refinement.verdict == VERDICT_PROVED) {
    checker->tally.proved++;
  } else {
    ++*(refinement.passed ? &checker->tally.tested : &checker->tally.unchecked);
  }
}

static void forget(Checker *checker) {
  if (checker->before)
    function_free(checker->before);
  checker->before = NULL;
}

static void remember(void *context, Sweep *sweep, Instr *root) {
  Checker *checker = context;
  (void)root;
  if (!checker->before)
    checker->before = function_clone(sweep->function);
}

static void follow_sweep(void *context, Sweep *sweep, SweepEvent event, const Instr *instr) {
  (void)instr;
  if (event == SWEEP_SETTLED || event == SWEEP_ERASING_DEAD)
    forget(context);
  if (event == SWEEP_SETTLED)
    remember(context, sweep, NULL);
}

Observer checker_observer(Checker *checker) {
  return (Observer){
      .visiting = remember, .fired = check_rewrite, .swept = follow_sweep, .context = checker};
}

void checker_free(Checker *checker) {
  forget(checker);
  arena_free(&checker->arena);
}
