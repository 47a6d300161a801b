#include "discover/review.h"

#include "discover/known.h"
#include "discover/trial.h"

// One run of a pass on a specimen.
typedef struct Outcome {
  uint64_t fingerprint;
  bool has_looped;
  VEC(uint32_t) fired; // the number of the rule of each rewrite
  Arena *arena;
} Outcome;

typedef struct Review {
  Discovery *discovery;
  Arena arena;
  Outcome *outcomes; // by specimen, with all the finds
} Review;

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)worklist, (void)root;
  Outcome *outcome = context;
  vec_push(outcome->arena, &outcome->fired, rule->number);
}

// The same for code that differs only in its registers and its order.
static uint64_t fingerprint_of(const Function *function) {
  uint64_t sum = 0;
  each_function_instr (instr, function) {
    uint64_t hash = 0;
    each_operand (operand, instr) {
      const Instr *def = operand_is_vreg_use(operand) ? function_def(function, operand->reg) : NULL;
      hash += operand->kind == OPERAND_PREDICATE ? operand->predicate
              : !def                             ? 0
              : def->opcode == G_CONSTANT        ? operand_hash(&def->operands[1])
                                                 : hash_pair(1, def->opcode);
    }
    sum += opcode_cost(instr->opcode) ? hash_pair(instr->opcode, hash) : 0;
  }
  return sum;
}

static Outcome run_on_original(Review *review, const Pass *pass, uint32_t specimen) {
  Function *function = function_clone(review->discovery->corpus.specimens.items[specimen].original);
  Outcome outcome = {.arena = &review->arena};
  Diags ignored = {0};
  outcome.has_looped =
      !combine_fully(pass, function, &(Observer){.fired = on_fired, .context = &outcome}, &ignored);
  diags_free(&ignored);
  outcome.fingerprint = fingerprint_of(function);
  function_free(function);
  return outcome;
}

static uint32_t firings_of(const Outcome *outcome, const Find *find) {
  uint32_t count = 0;
  vec_each (number, &outcome->fired)
    count += *number == find->rule->number;
  return count;
}

static void count_firings(Review *review) {
  vec_each (find, &review->discovery->finds) {
    find->firings = find->functions = 0;
    for (uint32_t i = 0; i < review->discovery->corpus.specimens.count; i++) {
      uint32_t firings = firings_of(&review->outcomes[i], find);
      find->firings += firings;
      find->functions += firings > 0;
    }
  }
}

// The rules may loop in a new order; the last of those that fired then goes.
static void run_all(Review *review) {
  Discovery *discovery = review->discovery;
  Pass *pass = trial_pass(discovery, NULL, NULL);
  uint32_t culprit = 0;
  for (uint32_t i = 0; !culprit && i < discovery->corpus.specimens.count; i++) {
    const Outcome *outcome = &review->outcomes[i];
    review->outcomes[i] = run_on_original(review, pass, i);
    for (uint32_t k = outcome->fired.count; outcome->has_looped && !culprit && k--;)
      vec_each (find, &discovery->finds)
        if (find->rule->number == outcome->fired.items[k])
          culprit = find - discovery->finds.items + 1;
  }
  pass_free(pass);
  if (!culprit)
    return count_firings(review);
  vec_remove(&discovery->finds, culprit - 1);
  discovery->rejected[REJECTED_HAZARDOUS]++;
  run_all(review);
}

// If the code comes out the same without the rule, the outcomes become those without it.
static bool is_needless(Review *review, const Find *find) {
  uint32_t count = review->discovery->corpus.specimens.count;
  Pass *pass = trial_pass(review->discovery, find->rule, NULL);
  Outcome *outcomes = arena_copy(&review->arena, review->outcomes, count * sizeof *outcomes);
  bool is_same = true;
  for (uint32_t i = 0; is_same && i < count; i++)
    if (firings_of(&outcomes[i], find)) {
      outcomes[i] = run_on_original(review, pass, i);
      is_same =
          !outcomes[i].has_looped && outcomes[i].fingerprint == review->outcomes[i].fingerprint;
    }
  pass_free(pass);
  review->outcomes = is_same ? outcomes : review->outcomes;
  return is_same;
}

// An early rule goes first: a later one was found because the earlier ones were not enough. What it
// saved goes to the rule that takes over most of its work.
static void drop_needless(Review *review) {
  Discovery *discovery = review->discovery;
  for (uint32_t i = 0; i < discovery->finds.count;) {
    if (!is_needless(review, &discovery->finds.items[i])) {
      i++;
      continue;
    }
    Find dropped = discovery->finds.items[i];
    int64_t most = 0;
    vec_remove(&discovery->finds, i);
    discovery->rejected[REJECTED_SUBSUMED]++;
    const Find *before =
        arena_copy(&review->arena, discovery->finds.items, discovery->finds.count * sizeof(Find));
    count_firings(review);
    Find *heir = NULL;
    vec_each (find, &discovery->finds) {
      int64_t more = (int64_t)find->firings - before[find - discovery->finds.items].firings;
      heir = more > most ? find : heir;
      most = MAX(most, more);
    }
    if (heir) {
      heir->saving += dropped.saving;
      heir->final_saving += dropped.final_saving;
    }
  }
}

static int by_usefulness(const void *left, const void *right) {
  const Find *a = left, *b = right;
  int order = COMPARE(b->saving + b->final_saving, a->saving + a->final_saving);
  order = order ? order : COMPARE(b->firings, a->firings);
  return order ? order : COMPARE(a->rule->number, b->rule->number);
}

// ---- Names ----

// A built-in rule of the same name would be replaced.
static bool is_taken(const Discovery *discovery, Str name) {
  return rules_find(discovery->set, name) || rules_find_group(discovery->set, name);
}

static void name_finds(Discovery *discovery) {
  Map wanted = {0}, given = {0};
  Arena *arena = &discovery->arena;
  vec_each (find, &discovery->finds)
    map_slot(arena, &wanted, find->text.name)->number++;
  vec_each (find, &discovery->finds) {
    Str stem = find->text.name;
    if (map_find(&wanted, stem)->number > 1 || is_taken(discovery, stem))
      stem = str_format(arena, "%s%s", stem.data, find->text.detail.data);
    find->name = stem;
    for (uint32_t number = 2;
         is_taken(discovery, find->name) || map_slot(arena, &given, find->name)->number++; number++)
      find->name = str_format(arena, "%s_%u", stem.data, number);
  }
}

void review_finds(Discovery *discovery) {
  if (!discovery->finds.count)
    return;
  Review review = {.discovery = discovery};
  review.outcomes = arena_array(&review.arena, Outcome, discovery->corpus.specimens.count);
  run_all(&review);
  drop_needless(&review);
  // A pass tries rules in the order in which they were read.
  vec_sort(&discovery->finds, by_usefulness);
  vec_each (find, &discovery->finds)
    find->rule = trial_read(discovery, find->text.body);
  run_all(&review);
  discovery->rejected[REJECTED_SUBSUMED] += discovery->finds.count;
  vec_keep(find, &discovery->finds, find->firings);
  discovery->rejected[REJECTED_SUBSUMED] -= discovery->finds.count;
  recognize_finds(discovery);
  name_finds(discovery);
  arena_free(&review.arena);
}
