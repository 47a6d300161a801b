#include "filecheck/dag.h"

#include "base/random.h"
#include "filecheck/report.h"

// The matches taken so far, as a treap in the order of the input.
typedef struct Taken Taken;
struct Taken {
  Span span;
  uint64_t priority;
  Taken *children[2];
  // A match was discarded for overlapping this one, but began before it. A match taken later in
  // the gap might be the first overlap instead, and the search would then go on from elsewhere.
  bool watches_gap;
};

typedef struct Group {
  Session *session;
  Span range;
  Arena arena;
  Taken *taken;
  Random random;
  // For each pattern that has met an overlap, where its last search began. An equal pattern
  // starts there, or many equal ones would take quadratic time.
  Map resume_at;
  Buf key;
} Group;

// The first match that ends after the offset.
static Taken *first_ending_after(Taken *node, size_t offset) {
  Taken *first = NULL;
  while (node) {
    bool before = node->span.end <= offset;
    if (!before)
      first = node;
    node = node->children[before];
  }
  return first;
}

static Taken *insert(Taken *root, Taken *node) {
  if (!root)
    return node;
  bool side = root->span.end <= node->span.start;
  Taken *child = root->children[side] = insert(root->children[side], node);
  if (child->priority <= root->priority)
    return root;
  root->children[side] = child->children[!side];
  child->children[!side] = root;
  return child;
}

static void take(Group *group, Span match, Taken *following) {
  if (following && following->watches_gap) {
    following->watches_gap = false;
    group->resume_at = (Map){0};
  }
  Taken *node = arena_new(&group->arena, Taken);
  *node = (Taken){match, .priority = random_next(&group->random)};
  group->taken = insert(group->taken, node);
}

// NULL if every search must be made: to report it, as it may change the pattern, or as the row of
// steps, which is the key, does not decide it.
static MapValue *find_resume_point(Group *group, const Pattern *pattern) {
  if (group->session->options.very_verbose || pattern->feeds_itself ||
      pattern->has_numbered_backreference || pattern->has_quirk)
    return NULL;
  group->key.size = 0;
  search_write_key(&group->session->search, &group->key);
  Str key = buf_view(&group->key);
  MapValue *known = map_find(&group->resume_at, key);
  return known ? known : map_slot(&group->arena, &group->resume_at, str_copy(&group->arena, key));
}

static bool match_member(Group *group, const Pattern *pattern, Span *match) {
  Session *session = group->session;
  bool very_verbose = session->options.very_verbose;
  MapValue *resume = NULL;
  for (Span range = group->range;;) {
    MatchResult result = match_pattern(session, pattern, range, match);
    if (result != MATCH_FOUND) {
      report_absent(session, pattern, 1, range, result);
      return false;
    }
    Taken *following = first_ending_after(group->taken, match->start);
    bool overlaps = following && following->span.start < match->end;
    if (very_verbose || !overlaps)
      report_found(session, pattern, 1, *match);
    if (resume)
      resume->number = range.start;
    if (!overlaps) {
      if (!session->options.allow_dag_overlap)
        take(group, *match, following);
      return true;
    }
    if (very_verbose)
      report_discarded(session, following->span);
    following->watches_gap |= match->start < following->span.start;
    range.start = following->span.end;
    if (!resume && (resume = find_resume_point(group, pattern)))
      range.start = MAX(range.start, resume->number);
  }
}

bool dag_match_group(Session *session, const Pattern **pattern, Span range, Span *extent) {
  Group group = {session, .range = range};
  *extent = (Span){range.end, range.start};
  bool matched = true;
  for (; matched && (*pattern)->kind == DIRECTIVE_DAG; *pattern = (*pattern)->next) {
    Span match = {0};
    matched = match_member(&group, *pattern, &match);
    *extent = (Span){MIN(extent->start, match.start), MAX(extent->end, match.end)};
  }
  arena_free(&group.arena);
  buf_free(&group.key);
  return matched;
}
