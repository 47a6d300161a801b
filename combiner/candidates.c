#include "combiner/candidates.h"

typedef struct Listing {
  const Pass *pass;
  Opcode opcode;
  Arena *arena;
  Candidates *candidates;
  bool *is_listed; // by Rule.number
} Listing;

CandidateTable *candidate_table_new(Arena *arena, const RuleSet *set) {
  CandidateTable *table =
      arena_alloc(arena, sizeof *table + (set->last_root + 1) * sizeof(Candidates *));
  pthread_mutex_init(&table->lock, NULL);
  return table;
}

void candidate_table_free(CandidateTable *table) {
  pthread_mutex_destroy(&table->lock);
  arena_free(&table->arena);
}

static void add_candidate(const Listing *listing, Candidate candidate) {
  Candidates *candidates = listing->candidates;
  decision_tree_add(listing->arena, &candidates->tree, candidates->in_order.count, candidate.form);
  vec_push(listing->arena, &candidates->in_order, candidate);
}

static void add_rule(const Listing *listing, const Rule *rule) {
  if (listing->pass->states[rule->number] != RULE_ENABLED || rule == listing->pass->afterwards)
    return;
  if (listing->is_listed[rule->number])
    return;
  listing->is_listed[rule->number] = true;
  if (rule->native)
    add_candidate(listing, (Candidate){rule, NULL});
  vec_each (form, &rule->forms)
    if ((*form)->place.part & listing->pass->parts[rule->number] &&
        form_has_root(*form, listing->opcode))
      add_candidate(listing, (Candidate){rule, *form});
}

static void add_range(const Listing *listing, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    if (rule_has_root(listing->pass->rules.items[i], listing->opcode))
      add_rule(listing, listing->pass->rules.items[i]);
}

static void add_ordered(const Listing *listing) {
  Str words = listing->pass->orders[listing->opcode];
  for (Str name; (name = str_next_word(&words)).size;) {
    const Rule *rule = rules_find(listing->pass->set, name);
    if (rule && rule_has_root(rule, listing->opcode))
      add_rule(listing, rule);
  }
}

const Candidates *pass_list_candidates(const Pass *pass, Opcode opcode) {
  CandidateTable *table = pass->candidates;
  pthread_mutex_lock(&table->lock);
  const Candidates *listed = table->by_opcode[opcode];
  if (!listed) {
    Listing listing = {pass, opcode, &table->arena, arena_new(&table->arena, Candidates),
                       arena_array(&table->arena, bool, pass->set->rules.count)};
    add_range(&listing, pass->numbered_count, pass->users_end);
    add_ordered(&listing);
    add_range(&listing, 0, pass->rules.count);
    listed = listing.candidates;
    __atomic_store_n(&table->by_opcode[opcode], listed, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&table->lock);
  return listed;
}
