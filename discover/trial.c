#include "discover/trial.h"

#include "base/clock.h"
#include "discover/selection.h"
#include "fuzz/hazards.h"
#include "prove/prove.h"

enum {
  // A small part of what `mirlab prove` allows, so that it agrees on a slower machine too.
  SOLVER_MILLISECONDS = 300,
  PROOF_SECONDS = 2, // for all the typings of a rule
  // A rule that saves nothing in the functions where it is densest is measured no further.
  FIRST_MEASURED_INSTRS = 2500,
  LEAST_HELPED = 2, // functions, for a rule that only llc finds better
};

// A function in which the rule fires.
typedef struct Change {
  Specimen *specimen;
  Function *function;
  uint32_t firings, size;
  int64_t selected;
} Change;

typedef struct RuleTrial {
  Discovery *discovery;
  Rule *rule;
  Pass *pass;
  Arena arena;
  VEC(Change) changes;
  uint32_t firings; // in the function that is being combined
  int64_t saving, final_saving;
  double proof_deadline; // by clock_cpu_seconds
  uint32_t helped;       // functions
  const char *reason;    // for rejecting it
} RuleTrial;

Rule *trial_read(Discovery *discovery, Str body) {
  RuleSet *set = discovery->set;
  Str name = str_format(&set->arena, "discovered__%u", set->rules.count);
  Source *source = arena_new(&set->arena, Source);
  *source =
      (Source){name.data, .text = str_format(&set->arena, "rule %s\n%s", name.data, body.data)};
  Diags ignored = {0};
  bool is_read = rules_read(set, source, false, &ignored);
  diags_free(&ignored);
  Rule *rule = (Rule *)rules_find(set, name);
  if (rule)
    rule->joins_every_pass = false;
  return is_read ? rule : NULL;
}

Pass *trial_pass(Discovery *discovery, const Rule *without, Rule *with) {
  Arena arena = {0};
  VEC(Rule *) rules = {0};
  vec_each (find, &discovery->finds)
    if (find->rule != without)
      vec_push(&arena, &rules, find->rule);
  if (with)
    vec_push(&arena, &rules, with);
  RuleSwitches switches = discovery->switches;
  switches.disable = (Names){0};
  vec_append(&arena, &switches.disable, &discovery->switches.disable);
  vec_each (rule, &rules) {
    (*rule)->joins_every_pass = true;
    vec_push(&arena, &switches.disable, str_format(&arena, "!%.*s", STR_ARG((*rule)->name)));
  }
  Diags ignored = {0};
  Pass *pass = pass_new(discovery->set, discovery->corpus.pass->name, &switches, &ignored);
  diags_free(&ignored);
  vec_each (rule, &rules)
    (*rule)->joins_every_pass = false;
  arena_free(&arena);
  return pass;
}

int64_t function_cost(const Function *function) {
  int64_t cost = 0;
  each_function_instr (instr, function)
    cost += opcode_cost(instr->opcode);
  return cost;
}

// ---- Running it ----

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  RuleTrial *trial = context;
  trial->firings += rule->number == trial->rule->number;
}

// Whether the function has every opcode that the tree matches.
static bool may_fire(const Function *function, const Tree *tree) {
  NodeSet missing = tree_matched(tree) & tree_nodes_of_kind(tree, TREE_OPERATION);
  each_function_instr (instr, function)
    for (NodeSet rest = missing; rest; rest &= rest - 1)
      if (tree->nodes[__builtin_ctz(rest)].opcode == instr->opcode && !(missing &= ~(rest & -rest)))
        return true;
  return false;
}

// False if the pass loops.
static bool run_on_corpus(RuleTrial *trial, const Tree *tree) {
  Observer observer = {.fired = on_fired, .context = trial};
  vec_each (specimen, &trial->discovery->corpus.specimens) {
    if (!may_fire(specimen->current, tree))
      continue;
    Function *function = function_clone(specimen->current);
    Diags ignored = {0};
    trial->firings = 0;
    bool has_ended = combine_fully(trial->pass, function, &observer, &ignored);
    diags_free(&ignored);
    if (trial->firings && has_ended) {
      vec_push(
          &trial->arena, &trial->changes,
          (Change){specimen, function, trial->firings, .size = function_instr_count(function)});
      trial->saving += function_cost(specimen->current) - function_cost(function);
    } else {
      function_free(function);
    }
    if (!has_ended)
      return false;
  }
  return true;
}

static bool proof_must_stop(void *context) {
  const RuleTrial *trial = context;
  return clock_cpu_seconds() > trial->proof_deadline || discovery_must_stop(trial->discovery);
}

static Standing prove(RuleTrial *trial, ProveOptions options) {
  trial->proof_deadline = clock_cpu_seconds() + PROOF_SECONDS;
  options.gives_up = proof_must_stop;
  options.context = trial;
  const Rule *rule = trial->rule;
  options.jobs = 1;
  const Proof *proof = prove_rules(&(Rules){&rule, 1, 0}, &options, &trial->arena);
  trial->reason = proof->reason;
  return proof->standing;
}

// A glance at the tree's own types, which spares llc most wrong rules.
static bool is_soon_refuted(RuleTrial *trial, const Tree *tree) {
  ProveOptions options = {.milliseconds = SOLVER_QUICK};
  each_node (i, tree)
    if (tree->nodes[i].group == i && type_is_valid(tree->nodes[i].type))
      vec_push(&trial->arena, &options.breadth.only, tree->nodes[i].type);
  return prove(trial, options) == STANDING_REFUTED;
}

static bool has_hazards(RuleTrial *trial) {
  Diags warnings = {0};
  warn_of_hazards(trial->pass, trial->rule, &warnings);
  bool has_any = warnings.list.count;
  if (has_any) {
    Str message = str_drop(warnings.list.items->message, trial->rule->name.size);
    trial->reason = str_format(&trial->arena, "it%.*s", STR_ARG(str_before(message, ";"))).data;
  }
  diags_free(&warnings);
  return has_any;
}

// ---- Measuring it ----

static int by_density(const void *left, const void *right) {
  const Change *a = left, *b = right;
  int order = COMPARE((uint64_t)b->firings * a->size, (uint64_t)a->firings * b->size);
  return order ? order : COMPARE(a->specimen, b->specimen);
}

// Adds to the saving. False if llc can no longer select some function.
static bool measure_some(RuleTrial *trial, Change *first, const Change *end) {
  Countings countings = {0};
  for (Change *change = first; change < end; change++) {
    change->selected = UNSELECTABLE;
    if (change->specimen->selected != UNSELECTABLE)
      vec_push(&trial->arena, &countings,
               (Counting){change->specimen, change->function, &change->selected});
  }
  count_selected(&trial->discovery->corpus, &countings, AFTER_SELECTION, trial->discovery->jobs,
                 &trial->arena);
  for (const Change *change = first; change < end; change++) {
    if (change->specimen->selected == UNSELECTABLE)
      continue;
    if (change->selected == UNSELECTABLE)
      return false;
    trial->saving += change->specimen->selected - change->selected;
    trial->helped += change->selected < change->specimen->selected;
  }
  return true;
}

static bool measure(RuleTrial *trial) {
  vec_sort(&trial->changes, by_density);
  Change *first = trial->changes.items, *middle = first, *end = first + trial->changes.count;
  for (uint32_t size = 0; middle < end && size < FIRST_MEASURED_INSTRS; middle++)
    size += middle->size;
  trial->saving = 0;
  return measure_some(trial, first, middle) &&
         (trial->saving <= 0 || measure_some(trial, middle, end));
}

// Later passes may make the same saving by themselves, or lose more than it. A function that llc
// cannot finish even without the rule does not count.
static bool measure_final_code(RuleTrial *trial) {
  Discovery *discovery = trial->discovery;
  uint32_t count = trial->changes.count;
  int64_t *before = arena_array(&trial->arena, int64_t, 2 * count), *after = before + count;
  Countings old = {0}, new = {0};
  for (uint32_t i = 0; i < count; i++) {
    const Change *change = &trial->changes.items[i];
    vec_push(&trial->arena, &old,
             (Counting){change->specimen, change->specimen->current, &before[i]});
    vec_push(&trial->arena, &new, (Counting){change->specimen, change->function, &after[i]});
  }
  count_selected(&discovery->corpus, &old, AFTER_ALL, discovery->jobs, &trial->arena);
  count_selected(&discovery->corpus, &new, AFTER_ALL, discovery->jobs, &trial->arena);
  for (uint32_t i = 0; i < count; i++) {
    if (before[i] != UNSELECTABLE && after[i] == UNSELECTABLE)
      return false;
    trial->final_saving += before[i] == UNSELECTABLE ? 0 : before[i] - after[i];
  }
  return true;
}

// ---- The verdict ----

static Rejection reject(RuleTrial *trial, Rejection rejection, const char *reason) {
  trial->reason = reason;
  return rejection;
}

static Rejection examine(RuleTrial *trial, const Tree *tree) {
  bool measures = trial->discovery->corpus.measures;
  if (!trial->pass)
    return reject(trial, REJECTED_UNPROVED, "the rule language cannot say it");
  if (!run_on_corpus(trial, tree))
    return reject(trial, REJECTED_HAZARDOUS, "the pass does not finish with it");
  if (!trial->changes.count)
    return reject(trial, REJECTED_USELESS, "it never fires");
  if (!measures && trial->saving <= 0)
    return reject(trial, REJECTED_USELESS, "the code is no cheaper");
  if (measures && is_soon_refuted(trial, tree))
    return REJECTED_UNPROVED;
  if (measures && !measure(trial))
    return reject(trial, REJECTED_HAZARDOUS, "llc cannot select what it builds");
  if (trial->saving <= 0 && trial->helped)
    return reject(trial, REJECTED_MIXED,
                  "it costs as much in some functions as it saves in others");
  if (trial->saving <= 0)
    return reject(trial, REJECTED_USELESS,
                  trial->saving ? "llc selects more instructions"
                                : "llc selects as many instructions");
  if (tree_gain(tree) <= 0 && (trial->helped < LEAST_HELPED || trial->saving < LEAST_HELPED))
    return reject(trial, REJECTED_USELESS,
                  "it is no simpler, and saves too little to tell from luck");
  if (measures && !measure_final_code(trial))
    return reject(trial, REJECTED_HAZARDOUS, "llc fails on what it builds");
  if (trial->final_saving < 0)
    return reject(trial, REJECTED_MIXED,
                  "llc selects fewer instructions, but its final code is longer");
  if (prove(trial, (ProveOptions){.milliseconds = SOLVER_MILLISECONDS}) != STANDING_PROVED)
    return REJECTED_UNPROVED;
  return has_hazards(trial) ? REJECTED_HAZARDOUS : NOT_REJECTED;
}

static void adopt(RuleTrial *trial, const RuleText *text) {
  Discovery *discovery = trial->discovery;
  Corpus *corpus = &discovery->corpus;
  Arena *arena = &discovery->arena;
  Find find = {{str_copy(arena, text->body), str_copy(arena, text->summary),
                str_copy(arena, text->name), str_copy(arena, text->detail)},
               trial->rule,
               .functions = trial->changes.count,
               .saving = trial->saving,
               .final_saving = trial->final_saving};
  vec_each (change, &trial->changes) {
    Specimen *specimen = change->specimen;
    find.firings += change->firings;
    vec_push(&corpus->arena, &corpus->versions, change->function);
    specimen->current = change->function;
    specimen->selected = change->selected;
    census_count(&discovery->census, corpus->pass, specimen->current, &specimen->sightings);
  }
  trial->changes.count = 0;
  vec_push(arena, &discovery->finds, find);
  if (discovery->found)
    discovery->found(discovery->context, &find);
}

Rejection trial_judge(Discovery *discovery, const Tree *tree, const RuleText *text) {
  const MapValue *earlier = map_find(&discovery->tried, text->body);
  if (earlier)
    return earlier->number == NOT_REJECTED ? REJECTED_SUBSUMED : earlier->number;
  RuleTrial trial = {discovery, .rule = trial_read(discovery, text->body)};
  trial.pass = trial.rule ? trial_pass(discovery, NULL, trial.rule) : NULL;
  Rejection rejection = examine(&trial, tree);
  if (rejection == NOT_REJECTED) {
    adopt(&trial, text);
  } else if (!discovery_must_stop(discovery)) {
    discovery->rejected[rejection]++;
    if (discovery->declined)
      discovery->declined(discovery->context, text, trial.reason);
  }
  map_slot(&discovery->arena, &discovery->tried, str_copy(&discovery->arena, text->body))->number =
      rejection;
  vec_each (change, &trial.changes)
    function_free(change->function);
  pass_free(trial.pass);
  arena_free(&trial.arena);
  return rejection;
}
