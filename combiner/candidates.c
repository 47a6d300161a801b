#include "combiner/candidates.h"

#include "language/rule_index.h"

typedef struct Listing {
  const Pass *pass;
  Opcode opcode;
  Arena *arena;
  Candidates *candidates;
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
  uint32_t place = candidates->in_order.count % SIEVE_WIDTH;
  if (place == 0)
    vec_push(listing->arena, &candidates->sieves, (Sieve){0});
  sieve_add(listing->arena, &vec_last(&candidates->sieves), place, candidate.signatures);
  vec_push(listing->arena, &candidates->in_order, candidate);
}

static void add_rule(const Listing *listing, const Rule *rule) {
  if (listing->pass->states[rule->number] != RULE_ENABLED || rule == listing->pass->afterwards)
    return;
  vec_each (candidate, &listing->candidates->in_order)
    if (candidate->rule == rule)
      return;
  if (rule->native)
    add_candidate(listing, (Candidate){rule, rule->native, 0, NULL});
  Openings openings = rule_openings(listing->arena, rule);
  vec_each (opening, &openings)
    if (opening->opcode == listing->opcode &&
        opening->place.part & listing->pass->parts[rule->number])
      add_candidate(listing, (Candidate){rule, NULL, opening->form, &opening->signatures});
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
    Listing listing = {pass, opcode, &table->arena, arena_new(&table->arena, Candidates)};
    add_range(&listing, pass->numbered_count, pass->users_end);
    add_ordered(&listing);
    add_range(&listing, 0, pass->rules.count);
    listed = listing.candidates;
    __atomic_store_n(&table->by_opcode[opcode], listed, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&table->lock);
  return listed;
}
