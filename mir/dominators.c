// Lengauer and Tarjan's algorithm with path compression. Vertices are the reachable blocks,
// numbered from 1 in depth-first preorder; 0 stands for none.
#include "mir/dominators.h"

#include "mir/cfg.h"

typedef struct Vertex {
  uint32_t parent, semi, dominator;
  uint32_t ancestor, best; // the forest of finished vertices, and the least semi on the way up
  uint32_t bucket, next_in_bucket;
  uint32_t size, next_place; // of its subtree of the dominator tree
} Vertex;

// The vertex of least semidominator between `start` and the root of its tree in the forest.
static uint32_t evaluate(Vertex *vertices, uint32_t *path, uint32_t start) {
  uint32_t depth = 0;
  for (uint32_t v = start; vertices[vertices[v].ancestor].ancestor; v = vertices[v].ancestor)
    path[depth++] = v;
  while (depth) {
    Vertex *vertex = &vertices[path[--depth]], *above = &vertices[vertex->ancestor];
    if (vertices[above->best].semi < vertices[vertex->best].semi)
      vertex->best = above->best;
    vertex->ancestor = above->ancestor;
  }
  return vertices[start].best;
}

static void find_dominators(const CfgWalk *walk, Vertex *vertices, uint32_t *path) {
  for (uint32_t v = walk->pre_order.count; v > 1; v--) {
    Vertex *vertex = &vertices[v];
    vec_each (predecessor, &walk->pre_order.items[v - 1]->predecessors) {
      uint32_t from = walk->place[(*predecessor)->number];
      if (!from)
        continue;
      uint32_t semi = vertices[evaluate(vertices, path, from)].semi;
      vertex->semi = MIN(vertex->semi, semi);
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = v;
    vertex->ancestor = vertex->parent;
    for (uint32_t w = vertices[vertex->parent].bucket; w; w = vertices[w].next_in_bucket) {
      uint32_t best = evaluate(vertices, path, w);
      vertices[w].dominator = vertices[best].semi < vertices[w].semi ? best : vertex->parent;
    }
    vertices[vertex->parent].bucket = 0;
  }
  for (uint32_t v = 2; v <= walk->pre_order.count; v++)
    if (vertices[v].dominator != vertices[v].semi)
      vertices[v].dominator = vertices[vertices[v].dominator].dominator;
}

// A dominator has a lower number than all that it dominates, so two sweeps lay the tree out.
static void lay_out(const CfgWalk *walk, Vertex *vertices, DominatorNode *nodes) {
  for (uint32_t v = walk->pre_order.count; v > 1; v--)
    vertices[vertices[v].dominator].size += vertices[v].size;
  vertices[0].next_place = 1;
  for (uint32_t v = 1; v <= walk->pre_order.count; v++) {
    Vertex *vertex = &vertices[v], *above = &vertices[vertex->dominator];
    DominatorNode *node = &nodes[walk->pre_order.items[v - 1]->number];
    node->parent = v > 1 ? walk->pre_order.items[vertex->dominator - 1] : NULL;
    node->first = above->next_place;
    node->end = above->next_place += vertex->size;
    vertex->next_place = node->first + 1;
  }
}

Dominators dominators_build(Arena *arena, const Function *function) {
  Dominators tree = {arena_array(arena, DominatorNode, function->block_number_count)};
  ArenaMark mark = arena_mark(arena);
  CfgWalk walk = cfg_walk(arena, function);
  uint32_t count = walk.pre_order.count;
  Vertex *vertices = arena_array(arena, Vertex, count + 1);
  for (uint32_t v = 1; v <= count; v++) {
    const Block *parent = walk.parent[walk.pre_order.items[v - 1]->number];
    vertices[v] = (Vertex){
        .parent = parent ? walk.place[parent->number] : 0, .semi = v, .best = v, .size = 1};
  }
  find_dominators(&walk, vertices, arena_array(arena, uint32_t, count));
  lay_out(&walk, vertices, tree.nodes);
  arena_rewind(arena, mark);
  return tree;
}
