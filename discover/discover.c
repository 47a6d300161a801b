// Goes through the trees, the most frequent shapes first. A rule that is kept is applied at once,
// so the trees that it covers are gone before their turn, and those that it uncovers join the
// queue.
#include "discover/discover.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "discover/review.h"
#include "discover/search.h"
#include "discover/selection.h"
#include "discover/trial.h"

enum {
  BATCH = 64,
  MOST_FAILURES = 3,     // with one shape of rewrite; its other trees are then passed over
  LEAST_EXACT_COUNT = 2, // for a rule on particular constants that a general one was tried for
};

// The first of these that has trees left is the next to be run.
typedef struct Round {
  Ambition ambition;
  uint32_t least_count; // of a tree's shape
} Round;

static const Round ROUNDS[] = {
    {AMBITION_CHEAPER, 4}, {AMBITION_LEVEL, 24}, {AMBITION_CHEAPER, 1}, {AMBITION_LEVEL, 3}};

typedef struct Queued {
  Tally *tally;
  uint64_t shape_count;
} Queued;

typedef struct Seeker {
  Arena kept, scratch;
} Seeker;

typedef struct Quest {
  Discovery *discovery;
  Ambition ambition;
  Seeker *seekers; // by worker
  Tallies batch;
  Map failures; // by the shape of a rewrite
  Arena scratch;
} Quest;

bool discovery_must_stop(const Discovery *discovery) {
  return clock_seconds() >= discovery->deadline || interrupts_pending();
}

// ---- From a rewrite to a rule ----

static Rejection try_proposal(Quest *quest, const Tally *tally, const Proposal *proposal) {
  Discovery *discovery = quest->discovery;
  if (discovery_must_stop(discovery))
    return REJECTED_SUBSUMED;
  RuleText text = proposal_write(proposal, &discovery->buildable, tally->function, &quest->scratch);
  return trial_judge(discovery, proposal->tree, &text);
}

// A rule that may help in some places and harm in others is tried on fewer of them.
static Rejection try_narrowing(Quest *quest, const Tally *tally, Proposal *proposal) {
  const Tree *tree = proposal->tree;
  Rejection rejection = try_proposal(quest, tally, proposal);
  if (rejection == REJECTED_MIXED && proposal_want_small_constants(proposal))
    rejection = try_proposal(quest, tally, proposal);
  if ((rejection == REJECTED_MIXED || rejection == REJECTED_USELESS) && !proposal->needs_one_use &&
      tally->unshared_count && tally->operations > 1 && tree->result > tree->root) {
    proposal->needs_one_use = true;
    rejection = try_proposal(quest, tally, proposal);
  }
  return rejection;
}

// Tries ever narrower rules.
static bool develop(Quest *quest, const Tally *tally, const Tree *tree) {
  const Corpus *corpus = &quest->discovery->corpus;
  Proposal proposal;
  Rejection rejection = REJECTED_UNPROVED;
  if (propose_general(tree, &proposal, &quest->scratch)) {
    // After the legalizer, a vector's constants are not for a rule to build.
    proposal.scope = corpus->pass->answers.after_legalizer ? TYPES_SCALAR : TYPES_ANY;
    for (; proposal.scope <= TYPES_AS_SEEN; proposal.scope++) {
      rejection = try_narrowing(quest, tally, &proposal);
      if (rejection != REJECTED_UNPROVED && rejection != REJECTED_HAZARDOUS)
        break;
    }
  }
  if (rejection == NOT_REJECTED || rejection == REJECTED_USELESS ||
      (rejection != REJECTED_UNPROVED && tally->count < LEAST_EXACT_COUNT))
    return rejection == NOT_REJECTED;
  proposal = propose_exact(tree, &quest->scratch);
  return try_narrowing(quest, tally, &proposal) == NOT_REJECTED;
}

static uint32_t count_assumptions(const Tree *tree) {
  uint32_t count = 0;
  each_matched (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    count +=
        node->flags || (node->kind == TREE_INPUT && (node->zero || node->one || node->sign_bits));
  }
  return count;
}

static uint64_t *failures_of(Quest *quest, const Tree *rewrite) {
  return &map_slot_number(&quest->discovery->arena, &quest->failures, tree_shape(rewrite))->number;
}

// Of rewrites that gain as much, the one that assumes the least goes first.
static void develop_rewrites(Quest *quest, const Tally *tally) {
  const Rewrites *rewrites = &tally->rewrites[quest->ambition];
  const Tree *trees[MOST_REWRITES], *originals[MOST_REWRITES];
  uint32_t count = 0;
  arena_clear(&quest->scratch);
  for (uint32_t i = 0; tally->count && i < rewrites->count; i++) {
    if (*failures_of(quest, rewrites->items[i]) >= MOST_FAILURES)
      continue;
    originals[count] = rewrites->items[i];
    trees[count] = tree_stripped(originals[count], &quest->scratch);
    for (uint32_t k = count++; k && tree_gain(trees[k]) == tree_gain(trees[k - 1]) &&
                               count_assumptions(trees[k]) < count_assumptions(trees[k - 1]);
         k--) {
      SWAP(trees[k], trees[k - 1]);
      SWAP(originals[k], originals[k - 1]);
    }
  }
  for (uint32_t i = 0; i < count && !discovery_must_stop(quest->discovery); i++) {
    if (develop(quest, tally, trees[i]))
      return;
    ++*failures_of(quest, originals[i]);
  }
}

// ---- The queue ----

// The most that the tree, or any tree in it, was seen to gain.
static int best_gain(const Tally *tally, bool only_of_parts) {
  const Rewrites *rewrites = &tally->rewrites[AMBITION_CHEAPER];
  int gain = rewrites->count && !only_of_parts ? tree_gain(rewrites->items[0]) : 0;
  for (Tally *const *part = tally->parts; *part; part++) {
    int of_part = best_gain(*part, false);
    gain = MAX(gain, of_part);
  }
  return gain;
}

static void search_one(void *context, size_t index, unsigned worker) {
  Quest *quest = context;
  Tally *tally = quest->batch.items[index];
  Seeker *seeker = &quest->seekers[worker];
  if (!discovery_must_stop(quest->discovery))
    tally->rewrites[quest->ambition] = search_rewrites(
        tally, quest->ambition, &quest->discovery->buildable, &seeker->kept, &seeker->scratch);
}

static void add_to_batch(Quest *quest, Tally *tally) {
  if (tally->rewrites[quest->ambition].is_searched)
    return;
  tally->rewrites[quest->ambition].is_searched = true;
  vec_push(&quest->discovery->arena, &quest->batch, tally);
  for (Tally *const *part = tally->parts; *part && quest->ambition == AMBITION_CHEAPER; part++)
    add_to_batch(quest, *part);
}

static void work_through(Quest *quest, const Queued *first, const Queued *end) {
  Discovery *discovery = quest->discovery;
  quest->batch.count = 0;
  for (const Queued *queued = first; queued < end; queued++)
    if (queued->tally->count)
      add_to_batch(quest, queued->tally);
  parallel_for(discovery->jobs, quest->batch.count, search_one, quest);
  discovery->searched += quest->ambition == AMBITION_CHEAPER ? quest->batch.count : 0;
  for (const Queued *queued = first; queued < end; queued++) {
    Tally *tally = queued->tally;
    tally->is_tried[quest->ambition] = tally->count;
    // What a smaller tree gains as well is that tree's to find.
    int of_parts = best_gain(tally, true);
    if (!of_parts || (quest->ambition == AMBITION_CHEAPER && best_gain(tally, false) > of_parts))
      develop_rewrites(quest, tally);
  }
}

static int by_frequency(const void *left, const void *right) {
  const Queued *a = left, *b = right;
  const int orders[] = {
      COMPARE(b->shape_count, a->shape_count), COMPARE(a->tally->operations, b->tally->operations),
      COMPARE(b->tally->count, a->tally->count), COMPARE(a->tally->number, b->tally->number)};
  size_t i = 0;
  while (i + 1 < COUNT_OF(orders) && !orders[i])
    i++;
  return orders[i];
}

static bool is_wanted(const Round *round, const Queued *queued) {
  const Tally *tally = queued->tally;
  return tally->count && !tally->is_tried[round->ambition] &&
         queued->shape_count >= round->least_count &&
         (round->ambition == AMBITION_CHEAPER || (tally->operations <= 2 && tally->unshared_count));
}

// False if there was nothing to do.
static bool run_round(Quest *quest, const Round *round) {
  Discovery *discovery = quest->discovery;
  if (round->ambition == AMBITION_LEVEL && !discovery->corpus.measures)
    return false;
  Arena arena = {0};
  Map counts = {0};
  VEC(Queued) queue = {0};
  quest->ambition = round->ambition;
  vec_each (tally, &discovery->census.tallies)
    map_slot_number(&arena, &counts, (*tally)->shape)->number += (*tally)->count;
  vec_each (tally, &discovery->census.tallies) {
    Queued queued = {*tally, map_find_number(&counts, (*tally)->shape)->number};
    if (is_wanted(round, &queued))
      vec_push(&arena, &queue, queued);
  }
  vec_sort(&queue, by_frequency);
  for (uint32_t i = 0; i < queue.count && !discovery_must_stop(discovery); i += BATCH) {
    if (discovery->progress)
      discovery->progress(discovery->context,
                          str_format(&arena, "tree %u of %u; %u rules; %.0f s left", i + 1,
                                     queue.count, discovery->finds.count,
                                     discovery->deadline - clock_seconds()));
    work_through(quest, queue.items + i, queue.items + MIN(i + BATCH, queue.count));
  }
  arena_free(&arena);
  return queue.count;
}

// ---- The whole ----

static bool count_at_start(Discovery *discovery, Diags *diags) {
  Countings countings = {0};
  vec_each (specimen, &discovery->corpus.specimens)
    vec_push(&discovery->arena, &countings,
             (Counting){specimen, specimen->current, &specimen->selected});
  Str fault = count_selected(&discovery->corpus, &countings, AFTER_SELECTION, discovery->jobs,
                             &discovery->arena);
  uint32_t failed = 0;
  vec_each (counting, &countings) {
    failed += *counting->selected == UNSELECTABLE;
    discovery->selected_at_start += MAX(*counting->selected, 0);
  }
  if (!failed || interrupts_pending())
    return true;
  if (failed == countings.count)
    return diag_error(diags, NOWHERE, "%s selects no function of the input%s%.*s",
                      discovery->corpus.tools->llc, fault.size ? ": " : "", STR_ARG(fault));
  diag_warning(diags, NOWHERE, "%s cannot select %u of the %u functions, so they do not count",
               discovery->corpus.tools->llc, failed, countings.count);
  return true;
}

bool discovery_run(Discovery *discovery, Diags *diags) {
  Corpus *corpus = &discovery->corpus;
  if (corpus->measures && !count_at_start(discovery, diags))
    return false;
  discovery->buildable.answers = &corpus->pass->answers;
  vec_each (specimen, &corpus->specimens) {
    buildable_learn(&discovery->buildable, specimen->current, &discovery->arena);
    if (!discovery_must_stop(discovery))
      census_count(&discovery->census, corpus->pass, specimen->current, &specimen->sightings);
  }
  Quest quest = {discovery, .seekers = arena_array(&discovery->arena, Seeker, discovery->jobs)};
  size_t round = 0;
  while (round < COUNT_OF(ROUNDS) && !discovery_must_stop(discovery))
    round = run_round(&quest, &ROUNDS[round]) ? 0 : round + 1;
  discovery->is_exhausted = round == COUNT_OF(ROUNDS);
  for (unsigned i = 0; i < discovery->jobs; i++) {
    arena_free(&quest.seekers[i].kept);
    arena_free(&quest.seekers[i].scratch);
  }
  arena_free(&quest.scratch);
  review_finds(discovery);
  return true;
}

void discovery_free(Discovery *discovery) {
  corpus_free(&discovery->corpus);
  arena_free(&discovery->census.arena);
  arena_free(&discovery->arena);
}
