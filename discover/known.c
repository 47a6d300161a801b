// Just before a find fires, a copy of the function goes through the pass with all the generic
// rules. The find is known if that mostly leaves it nothing to do there.
#include "discover/known.h"

#include "discover/trial.h"

#define GENERIC_RULES "all_combines"

enum { MOST_SAMPLES = 3 }; // of one find, each from another function

typedef struct Evidence {
  uint32_t samples, covered;
  const Specimen *last;
  Str name;
} Evidence;

typedef struct Inquiry {
  const Pass *generic, *ours;
  const Specimen *specimen;
  Evidence **by_rule; // NULL for a rule that is no find
} Inquiry;

// The first rule that rewrites a register; any rule, or one of a given number.
typedef struct Stakeout {
  Reg reg;
  const Rule *wanted, *seen;
} Stakeout;

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist;
  Stakeout *stakeout = context;
  if (!stakeout->seen && instr_def_count(root) && instr_reg(root, 0) == stakeout->reg &&
      (!stakeout->wanted || stakeout->wanted->number == rule->number))
    stakeout->seen = rule;
}

static const Rule *rule_at(const Pass *pass, Function *function, Stakeout stakeout) {
  Diags ignored = {0};
  combine_fully(pass, function, &(Observer){.fired = on_fired, .context = &stakeout}, &ignored);
  diags_free(&ignored);
  return stakeout.seen;
}

static void on_matched(void *context, Match *match) {
  const Inquiry *inquiry = context;
  const Rule *rule = match->bindings.form->rule;
  Evidence *evidence = inquiry->by_rule[rule->number];
  if (!evidence || evidence->samples == MOST_SAMPLES || evidence->last == inquiry->specimen)
    return;
  evidence->samples++;
  evidence->last = inquiry->specimen;
  const Worklist *worklist = match->evaluation.worklist;
  Reg reg = instr_reg(worklist->root, 0);
  Function *copy = function_clone(worklist->function);
  const Rule *generic = rule_at(inquiry->generic, copy, (Stakeout){.reg = reg});
  if (generic && !rule_at(inquiry->ours, copy, (Stakeout){reg, .wanted = rule})) {
    evidence->covered++;
    evidence->name = generic->name;
  }
  function_free(copy);
}

void recognize_finds(Discovery *discovery) {
  Arena arena = {0};
  Diags ignored = {0};
  RuleSwitches switches = {.disable = {&STR("!" GENERIC_RULES), 1, 0}};
  Pass *generic = pass_new(discovery->set, discovery->corpus.pass->name, &switches, &ignored);
  Pass *ours = trial_pass(discovery, NULL, NULL);
  Inquiry inquiry = {generic, ours,
                     .by_rule = arena_array(&arena, Evidence *, discovery->set->rules.count)};
  vec_each (find, &discovery->finds)
    inquiry.by_rule[find->rule->number] = arena_new(&arena, Evidence);
  vec_each (specimen, &discovery->corpus.specimens) {
    inquiry.specimen = specimen;
    Function *function = function_clone(specimen->original);
    combine_fully(ours, function, &(Observer){.matched = on_matched, .context = &inquiry},
                  &ignored);
    function_free(function);
  }
  vec_each (find, &discovery->finds) {
    const Evidence *evidence = inquiry.by_rule[find->rule->number];
    if (evidence->covered && 2 * evidence->covered >= evidence->samples)
      find->known_as = evidence->name;
  }
  diags_free(&ignored);
  pass_free(ours);
  pass_free(generic);
  arena_free(&arena);
}
