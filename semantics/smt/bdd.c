#include "semantics/smt/bdd.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1 << 9, MOST_NODES = 1 << 21 };
static const uint32_t LEAF_LEVEL = UINT32_MAX;
static const Bdd EXISTS = UINT32_MAX; // as the last operand of a memo

// `low` is never negated, which keeps the form of a function unique. Node 0 is BDD_FALSE.
typedef struct BddNode {
  uint32_t level;
  Bdd low, high;
  uint32_t next; // in its bucket
} BddNode;

typedef struct BddMemo {
  Bdd a, b, c, result;
} BddMemo;

void bdds_free(Bdds *all) {
  free(all->nodes);
  free(all->memos);
  free(all->buckets);
  *all = (Bdds){0};
}

static uint32_t slot_of(const Bdds *all, uint32_t a, uint32_t b, uint32_t c) {
  uint64_t mixed = a * UINT64_C(0x9e3779b97f4a7c15) + b * UINT64_C(0xbf58476d1ce4e5b9) +
                   c * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)(mixed >> 32) & (all->capacity - 1);
}

static void grow(Bdds *all) {
  all->capacity = all->capacity ? 2 * all->capacity : FIRST_CAPACITY;
  if (all->capacity > all->allocated) {
    all->allocated = all->capacity;
    all->nodes = heap_resize(all->nodes, all->capacity * sizeof(BddNode));
    all->memos = heap_resize(all->memos, all->capacity * sizeof(BddMemo));
    all->buckets = heap_resize(all->buckets, all->capacity * sizeof(uint32_t));
  }
  // Each memo now belongs in one of two slots, and is true in both.
  uint32_t kept = all->count ? all->capacity / 2 : 0;
  memcpy(all->memos + kept, all->memos, kept * sizeof(BddMemo));
  memset(all->memos, 0, kept ? 0 : all->capacity * sizeof(BddMemo));
  memset(all->buckets, 0, all->capacity * sizeof(uint32_t));
  if (!all->count)
    all->nodes[all->count++] = (BddNode){.level = LEAF_LEVEL};
  for (uint32_t i = 1; i < all->count; i++) {
    BddNode *node = &all->nodes[i];
    uint32_t *bucket = &all->buckets[slot_of(all, node->level, node->low, node->high)];
    node->next = *bucket;
    *bucket = i;
  }
}

static Bdd node_for(Bdds *all, uint32_t level, Bdd low, Bdd high) {
  if (low == high)
    return low;
  Bdd negation = low & 1;
  low ^= negation;
  high ^= negation;
  if (all->count == MOST_NODES) {
    all->is_spent = true;
    return BDD_FALSE;
  }
  if (all->count == all->capacity)
    grow(all);
  uint32_t *bucket = &all->buckets[slot_of(all, level, low, high)];
  for (uint32_t i = *bucket; i; i = all->nodes[i].next)
    if (all->nodes[i].level == level && all->nodes[i].low == low && all->nodes[i].high == high)
      return 2 * i + negation;
  all->nodes[all->count] = (BddNode){level, low, high, *bucket};
  *bucket = all->count++;
  return 2 * *bucket + negation;
}

Bdd bdd_variable(Bdds *all, uint32_t level) { return node_for(all, level, BDD_FALSE, BDD_TRUE); }

static uint32_t level_of(const Bdds *all, Bdd a) { return all->nodes[a / 2].level; }

Bdd bdd_branch(const Bdds *all, Bdd a, uint32_t level, bool is_one) {
  const BddNode *node = &all->nodes[a / 2];
  return node->level == level ? (is_one ? node->high : node->low) ^ (a & 1) : a;
}

// True if there is no need, or no way, to work it out.
static bool recall(Bdds *all, BddMemo *wanted) {
  const BddMemo *memo = &all->memos[slot_of(all, wanted->a, wanted->b, wanted->c)];
  if (memo->a == wanted->a && memo->b == wanted->b && memo->c == wanted->c) {
    wanted->result = memo->result;
    return true;
  }
  all->is_spent |= --all->steps < 0;
  return all->is_spent;
}

static void remember(Bdds *all, BddMemo memo) {
  if (!all->is_spent)
    all->memos[slot_of(all, memo.a, memo.b, memo.c)] = memo;
}

Bdd bdd_ite(Bdds *all, Bdd condition, Bdd a, Bdd b) {
  if (condition <= BDD_TRUE)
    return condition ? a : b;
  if (a / 2 == condition / 2)
    a = a == condition;
  if (b / 2 == condition / 2)
    b = b != condition;
  if (a == b)
    return a;
  if (a <= BDD_TRUE && b <= BDD_TRUE)
    return condition ^ b;
  if (condition & 1) {
    condition = bdd_not(condition);
    SWAP(a, b);
  }
  Bdd negation = b & 1;
  BddMemo memo = {condition, a ^= negation, b ^= negation, BDD_FALSE};
  if (!recall(all, &memo)) {
    uint32_t level = MIN(level_of(all, condition), MIN(level_of(all, a), level_of(all, b)));
    Bdd sides[2];
    for (unsigned i = 0; i < 2; i++)
      sides[i] = bdd_ite(all, bdd_branch(all, condition, level, i), bdd_branch(all, a, level, i),
                         bdd_branch(all, b, level, i));
    memo.result = all->is_spent ? BDD_FALSE : node_for(all, level, sides[0], sides[1]);
    remember(all, memo);
  }
  return memo.result ^ negation;
}

Bdd bdd_exists(Bdds *all, Bdd a, Bdd cube) {
  if (a <= BDD_TRUE)
    return a;
  uint32_t level = level_of(all, a);
  while (level_of(all, cube) < level)
    cube = bdd_branch(all, cube, level_of(all, cube), true);
  BddMemo memo = {a, cube, EXISTS, BDD_FALSE};
  if (cube <= BDD_TRUE)
    return a;
  if (!recall(all, &memo)) {
    bool is_bound = level_of(all, cube) == level;
    Bdd low = bdd_exists(all, bdd_branch(all, a, level, false), cube);
    Bdd high =
        is_bound && low == BDD_TRUE ? low : bdd_exists(all, bdd_branch(all, a, level, true), cube);
    if (!all->is_spent)
      memo.result = is_bound ? bdd_or(all, low, high) : node_for(all, level, low, high);
    remember(all, memo);
  }
  return memo.result;
}

void bdd_solve(const Bdds *all, Bdd a, bool *ones) {
  while (a != BDD_TRUE) {
    uint32_t level = level_of(all, a);
    ones[level] = bdd_branch(all, a, level, false) == BDD_FALSE;
    a = bdd_branch(all, a, level, ones[level]);
  }
}
