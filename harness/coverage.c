#include "harness/coverage.h"

#include "language/compile.h"

#include <errno.h>
#include <sys/mman.h>

enum { SEEN_GUARDS = 1 << RULE_MAX_PARTS }; // the bits below it are the parts that have fired

static uint32_t *seen_in(const Coverage *coverage, size_t test, const Rule *rule) {
  return &coverage->seen[test * coverage->set->rules.count + rule->number];
}

// A test may have read rules of its own, so they are told apart by name.
static void record(const Coverage *coverage, const Rule *rule, uint32_t what) {
  const Rule *ours = rules_find(coverage->set, rule->name);
  if (ours && ours->is_built_in == rule->is_built_in && !coverage->removed)
    __atomic_fetch_or(seen_in(coverage, coverage->suite->running, ours), what, __ATOMIC_RELAXED);
}

static void on_miss(Match *match, const Miss *miss, void *context) {
  if (miss->kind >= MISS_USES)
    record(context, match->bindings.form->rule, SEEN_GUARDS);
}

static void on_match(void *context, Match *match) {
  record(context, match->bindings.form->rule, SEEN_GUARDS | match->bindings.form->place.part);
}

static void on_fire(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  if (rule->native)
    record(context, rule, ALL_PARTS);
}

bool coverage_begin(Coverage *coverage, Suite *suite, const RuleSet *set, Diags *diags) {
  size_t size = (size_t)suite->tests.count * set->rules.count * sizeof *coverage->seen;
  void *seen = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (seen == MAP_FAILED)
    return diag_error(diags, NOWHERE, "cannot record coverage: %s", strerror(errno));
  Observer observer = {
      .missed = on_miss, .matched = on_match, .fired = on_fire, .context = coverage};
  *coverage = (Coverage){suite, set, observer, seen, size, NULL};
  return true;
}

void coverage_end(Coverage *coverage) {
  if (coverage->seen)
    munmap(coverage->seen, coverage->seen_size);
}

static bool has_seen(const Coverage *coverage, size_t test, const Rule *rule, uint32_t what) {
  return coverage->suite->tests.items[test].result.verdict == VERDICT_PASS &&
         *seen_in(coverage, test, rule) & what;
}

static Rules rules_in_question(const RuleSet *set, Arena *arena) {
  Rules users = {0};
  vec_each (rule, &set->rules)
    if (!(*rule)->is_built_in)
      vec_push(arena, &users, *rule);
  return users.count ? users : (Rules){(const Rule **)set->rules.items, set->rules.count, 0};
}

static bool has_fired(const Coverage *coverage, const Rule *rule) {
  for (size_t test = 0; test < coverage->suite->tests.count; test++)
    if (has_seen(coverage, test, rule, rule->parts))
      return true;
  return false;
}

Rules coverage_unfired_rules(const Coverage *coverage, Arena *arena) {
  Rules rules = rules_in_question(coverage->set, arena), unfired = {0};
  vec_each (rule, &rules) {
    Rules parts = has_fired(coverage, *rule) ? rule_parts(*rule, arena) : (Rules){rule, 1, 0};
    vec_each (part, &parts)
      if (!has_fired(coverage, *part))
        vec_push(arena, &unfired, *part);
  }
  return unfired;
}

// ---- Guards. Several forms and rules may have been read from one piece of text. ----

typedef struct GuardSite {
  Guard guard;
  Clause *clause; // or else
  PatternLine *line;
} GuardSite;

typedef VEC(GuardSite) GuardSites;

static void add_clauses(Arena *arena, GuardSites *sites, const Rule *rule, const Clauses *clauses) {
  vec_each (clause, clauses)
    if (clause->variable == NO_VARIABLE)
      vec_push(arena, sites, (GuardSite){{rule, clause->expr->text, false}, .clause = clause});
}

static GuardSites guard_sites(Arena *arena, const Rule *rule) {
  GuardSites sites = {0};
  vec_each (form, &rule->forms) {
    vec_each (line, &(*form)->lines)
      if (line->one_use)
        vec_push(arena, &sites, (GuardSite){{rule, line->text, true}, .line = line});
    add_clauses(arena, &sites, rule, &(*form)->clauses);
    vec_each (arm, &(*form)->arms)
      add_clauses(arena, &sites, rule, &arm->condition);
  }
  return sites;
}

static ptrdiff_t place_in_rule(const Guard *guard) {
  return guard->text.data - guard->rule->text.data;
}

static bool share_text(const Rule *a, const Rule *b) { return a->text.data == b->text.data; }

static void remove_guard(Arena *arena, const GuardSite *site) {
  if (site->line) {
    site->line->one_use = false;
    return;
  }
  Expr *truth = arena_new(arena, Expr);
  *truth = (Expr){.op = EXPR_LITERAL, .kind = KIND_TRUTH, .size = 1, .text = site->guard.text};
  truth->integer = int_small(1, true);
  site->clause->expr = truth;
}

void coverage_prepare_rules(const Coverage *coverage, RuleSet *set) {
  const Guard *removed = coverage->removed;
  const Rule *owner = removed ? rules_find(set, removed->rule->name) : NULL;
  if (!owner || !str_equal(owner->text, removed->rule->text))
    return;
  vec_each (rule, &set->rules) {
    GuardSites sites = share_text(*rule, owner) ? guard_sites(&set->arena, *rule) : (GuardSites){0};
    vec_each (site, &sites)
      if (place_in_rule(&site->guard) == place_in_rule(removed))
        remove_guard(&set->arena, site);
    for (uint32_t i = 0; sites.count && i < (*rule)->forms.count; i++)
      form_compile(&set->arena, (*rule)->forms.items[i]);
  }
}

static bool continue_while_passing(void *is_missed, const Suite *suite, const Test *test) {
  (void)suite;
  *(bool *)is_missed |= test->result.verdict != VERDICT_PASS;
  return !*(bool *)is_missed;
}

static Suite tests_that_reach(const Coverage *coverage, Arena *arena, const Rule *owner) {
  Suite trial = *coverage->suite;
  trial.tests = (Tests){0};
  trial.explains_failures = false;
  for (size_t test = 0; test < coverage->suite->tests.count; test++) {
    if (vec_any(rule, &coverage->set->rules,
                share_text(*rule, owner) && has_seen(coverage, test, *rule, SEEN_GUARDS)))
      vec_push(arena, &trial.tests, coverage->suite->tests.items[test]);
  }
  return trial;
}

static Guards guards_in_question(const RuleSet *set, Arena *arena) {
  Rules rules = rules_in_question(set, arena);
  Guards guards = {0};
  Map listed = {0};
  vec_each (rule, &rules) {
    GuardSites sites = guard_sites(arena, *rule);
    vec_each (site, &sites)
      if (!map_slot_number(arena, &listed, (uintptr_t)site->guard.text.data)->number++)
        vec_push(arena, &guards, site->guard);
  }
  return guards;
}

bool coverage_find_idle_guards(Coverage *coverage, Arena *arena, Guards *idle, Diags *diags) {
  Guards guards = guards_in_question(coverage->set, arena);
  vec_each (guard, &guards) {
    bool is_missed = false;
    Suite trial = tests_that_reach(coverage, arena, guard->rule);
    trial.listen = continue_while_passing;
    trial.listener = &is_missed;
    trial.keep_folder = NULL;
    coverage->removed = guard;
    bool has_run = !trial.tests.count || suite_run(&trial, arena, diags);
    coverage->removed = NULL;
    if (!has_run)
      return false;
    if (!is_missed)
      vec_push(arena, idle, *guard);
  }
  return true;
}
