// Nearly every candidate fails on the first sample. One that passes them all goes to the solver,
// whose counterexample becomes another sample.
#include "discover/search.h"

#include "discover/refines.h"
#include "discover/stock.h"

enum {
  FIRST_SAMPLES = 16,
  MOST_SAMPLES = 48,
  DRAWS = 128,
  MOST_QUESTIONS = 48, // to the solver
};

typedef struct Search {
  const Tally *tally;
  const Buildable *buildable;
  Ambition ambition;
  Arena *scratch;
  Domain d;
  Tree tree;
  TreeValues samples[MOST_SAMPLES];
  uint32_t sample_count, hashed_count, questions;

  NodeSet needed; // the inputs that the root is seen to depend on
  Stock stock;
  Map inner_values; // of the first operations that have been tried

  uint32_t budget; // the greatest cost that is still of interest
  Tree found[MOST_REWRITES];
  uint32_t found_count;
} Search;

// An operation whose operands are being chosen.
typedef struct Choice {
  TreeNode node;
  Type types[OPCODE_MAX_TYPES];
  uint8_t first; // of the nodes that belong to it
  uint8_t inner; // an operation that it must use, or NO_NODE
  bool is_inner; // another will use it
  uint32_t cost; // with that of `inner`
} Choice;

// ---- Samples ----

// Varied results come first, as they reject the most.
static void draw_samples(Search *search) {
  const Tree *tree = &search->tree;
  Sampler sampler = {.random = {search->tally->shape}};
  uint64_t results[FIRST_SAMPLES];
  for (uint32_t draw = 0; draw < DRAWS && search->sample_count < FIRST_SAMPLES; draw++) {
    TreeValues *sample = &search->samples[search->sample_count];
    if (!tree_sample(&search->d, tree, &sampler, sample))
      continue;
    uint64_t result = results[search->sample_count] =
        lane_hash(&search->d, sample->lanes[tree->root]);
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < search->sample_count; i++)
      repeats += results[i] == result;
    search->sample_count += repeats * FIRST_SAMPLES <= draw;
  }
}

static void find_needed_inputs(Search *search) {
  const Tree *tree = &search->tree;
  each_matched (input, tree)
    for (uint32_t i = 1; tree->nodes[input].kind == TREE_INPUT && i < search->sample_count; i++) {
      TreeValues changed = search->samples[i];
      changed.lanes[input] = search->samples[i - 1].lanes[input];
      if (tree_run_matched(&search->d, tree, &changed) &&
          lanes_differ(&search->d, changed.lanes[tree->root],
                       search->samples[i].lanes[tree->root])) {
        search->needed |= node_set(input);
        break;
      }
    }
}

// Whether the solver lets it pass.
static bool survives_solver(Search *search) {
  TreeValues inputs;
  if (++search->questions > MOST_QUESTIONS)
    return false;
  if (tree_may_hold(&search->tree, &inputs, search->scratch))
    return true;
  if (search->sample_count < MOST_SAMPLES && tree_run_matched(&search->d, &search->tree, &inputs)) {
    tree_evaluate(&search->d, &search->tree, search->tree.root + 1, search->tree.count, &inputs);
    search->samples[search->sample_count++] = inputs;
  }
  return false;
}

// ---- Keeping the best ----

// Small constants fit in instructions, and zero often needs none.
static uint32_t constants_cost(const Tree *tree, NodeSet nodes) {
  uint32_t cost = 0;
  each_node (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    if (!(nodes & node_set(i)) || node->kind != TREE_CONSTANT || !node->value)
      continue;
    int64_t value = word_signed(node->value, node->type.bits);
    cost += 1 + (value != word_signed(value, SMALL_CONSTANT_BITS)) + (value != (int32_t)value);
  }
  return cost;
}

static int rank_of(const Tree *tree) {
  enum { OPERATION_WEIGHT = 32, INPUT_WEIGHT = 4 };
  NodeSet used = tree_below(tree, tree->result);
  // Known bits learn more from a G_ZEXT.
  return tree_gain(tree) * OPERATION_WEIGHT - (int)constants_cost(tree, used) -
         node_is(&tree->nodes[tree->result], G_SEXT) -
         __builtin_popcount(used & tree_nodes_of_kind(tree, TREE_INPUT)) * INPUT_WEIGHT;
}

static uint32_t count_operations(const Tree *tree, NodeSet nodes) {
  return __builtin_popcount(nodes & tree_nodes_of_kind(tree, TREE_OPERATION));
}

static bool is_a_change(const Tree *tree) {
  const TreeNode *old = &tree->nodes[tree->root], *new = &tree->nodes[tree->result];
  if (old->opcode != new->opcode || count_operations(tree, tree_matched(tree)) > 1)
    return true;
  return old->opcode == G_ICMP &&
         tree->nodes[old->operands[0]].value != tree->nodes[new->operands[0]].value;
}

static bool is_worthwhile(const Search *search) {
  const Tree *tree = &search->tree;
  each_built (i, tree)
    if (type_is_valid(tree->nodes[i].type) &&
        !buildable_node(search->buildable, search->tally->function, tree, i))
      return false;
  for (uint32_t i = 0; i < search->found_count; i++)
    if (tree_shape(&search->found[i]) == tree_shape(tree) &&
        rank_of(&search->found[i]) >= rank_of(tree))
      return false;
  if (search->found_count == MOST_REWRITES &&
      rank_of(&search->found[MOST_REWRITES - 1]) >= rank_of(tree))
    return false;
  // An extension in place of another operation is too slight a gain.
  if (search->ambition == AMBITION_CHEAPER)
    return tree_gain(tree) >
           (count_operations(tree, tree_below(tree, tree->result)) >= search->tally->operations);
  return tree_gain(tree) <= 0 && is_a_change(tree) &&
         constants_cost(tree, ~tree_matched(tree)) <= constants_cost(tree, tree_matched(tree));
}

static void keep(Search *search, uint32_t cost) {
  uint32_t place = MIN(search->found_count, MOST_REWRITES - 1);
  for (uint32_t i = 0; i < search->found_count; i++)
    place = tree_shape(&search->found[i]) == tree_shape(&search->tree) ? i : place;
  search->found_count = MAX(search->found_count, place + 1);
  for (; place && rank_of(&search->found[place - 1]) < rank_of(&search->tree); place--)
    search->found[place] = search->found[place - 1];
  search->found[place] = search->tree;
  if (search->ambition == AMBITION_CHEAPER)
    search->budget = cost;
}

// The nodes from `first` on have yet to be computed.
static void offer(Search *search, uint8_t result, uint8_t first, uint32_t cost) {
  search->tree.result = result;
  for (uint32_t i = 0; i < search->sample_count; i++)
    if (!tree_agrees(&search->d, &search->tree, first, &search->samples[i]))
      return;
  if (tree_is_well_formed(&search->tree, first, search->tree.count) && is_worthwhile(search) &&
      survives_solver(search))
    keep(search, cost);
}

// ---- Candidates ----

static void try_operations(Search *search, Type type, uint8_t inner, bool is_inner);

static uint64_t hash_values(Search *search, uint8_t node) {
  uint64_t hash = search->tree.nodes[node].type.packed;
  for (uint32_t i = 0; i < search->hashed_count; i++)
    hash = hash_combine(hash, lane_hash(&search->d, search->samples[i].lanes[node]));
  return hash;
}

static void try_as_inner(Search *search, const Choice *choice, uint8_t node) {
  Tree *tree = &search->tree;
  if (!tree_is_well_formed(tree, node, node + 1))
    return;
  for (uint32_t i = 0; i < search->sample_count; i++)
    if (!term_is_false(
            tree_evaluate(&search->d, tree, choice->first, node + 1, &search->samples[i])))
      return;
  uint64_t hash = hash_values(search, node);
  MapValue *cost = map_slot_number(search->scratch, &search->inner_values, hash);
  if (cost->number && cost->number <= choice->cost)
    return;
  cost->number = choice->cost;
  NodeSet conditions = search->stock.conditions;
  search->stock.conditions |= choice->node.opcode == G_ICMP ? node_set(node) : 0;
  try_operations(search, tree->nodes[tree->root].type, node, false);
  search->stock.conditions = conditions;
}

static void finish_choice(Search *search, const Choice *choice, NodeSet below) {
  uint8_t node = tree_add(&search->tree, choice->node);
  search->stock.inputs_below[node] = below;
  if (choice->is_inner)
    try_as_inner(search, choice, node);
  else
    offer(search, node, choice->first, choice->cost);
  search->tree.count--;
}

static bool bind_type(const Search *search, Choice *choice, uint8_t index, Type type) {
  if (type_is_valid(choice->types[index]))
    return type_identical(choice->types[index], type);
  choice->types[index] = type;
  if (choice->node.opcode == G_PTR_ADD && type.bits != choice->types[0].bits)
    return false;
  return opcode_accepts_types(choice->node.opcode, choice->types, TYPES_VALID, NULL) &&
         buildable_licence(search->buildable, search->tally->function, choice->node.opcode,
                           choice->types, 0);
}

static void choose_operands(Search *search, const Choice *choice, uint32_t slot, NodeSet used,
                            NodeSet below);

static void choose_from_pool(Search *search, Choice *choice, uint32_t slot, NodeSet used,
                             NodeSet below, TreeNode node, const ValuePool *pool) {
  uint8_t place = choice->node.operands[slot] = tree_add(&search->tree, node);
  vec_each (value, pool) {
    search->tree.nodes[place].value = *value;
    choose_operands(search, choice, slot + 1, used, below);
  }
  search->tree.count--;
}

static void choose_constant(Search *search, Choice choice, uint32_t slot, NodeSet used,
                            NodeSet below) {
  Opcode opcode = choice.node.opcode;
  uint8_t index = node_type_index(&choice.node, slot);
  bool is_last = slot + 1 == choice.node.operand_count;
  bool is_amount = is_last && tree_opcode(opcode)->has_amount;
  Type type = choice.types[index];
  if (is_amount)
    type = type_is_valid(search->stock.amount_type) ? search->stock.amount_type : choice.types[0];
  else if (opcode == G_PTR_ADD && is_last)
    type = type_scalar(choice.types[0].bits);
  else if (!is_last && opcode != G_SUB && opcode != G_SELECT && opcode != G_SHL)
    return;
  if (type_is_valid(type) && bind_type(search, &choice, index, type))
    choose_from_pool(search, &choice, slot, used, below, (TreeNode){type, .kind = TREE_CONSTANT},
                     is_amount ? &search->stock.amount_pool
                               : stock_constants(&search->stock, type));
}

static void choose_operands(Search *search, const Choice *choice, uint32_t slot, NodeSet used,
                            NodeSet below) {
  static uint64_t predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_ULT, ICMP_SGT,
                                  ICMP_UGT, ICMP_SGE, ICMP_UGE, ICMP_SLE, ICMP_ULE};
  Opcode opcode = choice->node.opcode;
  uint32_t left = choice->node.operand_count - slot;
  bool lacks_inner = choice->inner != NO_NODE && !(used & node_set(choice->inner));
  NodeSet missing =
      search->needed & ~below & ~(lacks_inner ? search->stock.inputs_below[choice->inner] : 0);
  // In a search for one operation, an operand may bring several inputs.
  bool is_pair = choice->is_inner || choice->inner != NO_NODE;
  uint32_t owed = lacks_inner + (is_pair ? __builtin_popcount(missing) : missing != 0);
  if (owed > left + (choice->is_inner ? TREE_MAX_OPERANDS - 1 : 0) || (!left && !used) ||
      choice->cost > search->budget || search->questions > MOST_QUESTIONS)
    return;
  if (!left)
    return finish_choice(search, choice, below);
  Choice next = *choice;
  SlotKind kind = opcode_info(opcode)->slots[1 + slot].kind;
  if (kind == SLOT_INTEGER_PREDICATE)
    return choose_from_pool(search, &next, slot, used, below, (TreeNode){.kind = TREE_PREDICATE},
                            &(ValuePool){predicates, COUNT_OF(predicates), 0});
  if (kind != SLOT_REGISTER)
    return choose_from_pool(search, &next, slot, used, below, (TreeNode){.kind = TREE_IMMEDIATE},
                            &search->stock.amount_pool);
  NodeSet inner = choice->inner == NO_NODE ? 0 : node_set(choice->inner);
  NodeSet nodes = (search->stock.usable | inner) & ~(used & ~search->stock.repeatable);
  if (opcode == G_SELECT && !slot)
    nodes &= search->stock.conditions;
  if (left == 1 && tree_opcode(opcode)->has_amount)
    nodes &= search->stock.amounts | inner;
  if (left == 1 && slot && (opcode_has(opcode, OPCODE_COMMUTATIVE) || opcode == G_ICMP))
    nodes &= -node_set(choice->node.operands[slot - 1] + 1);
  for (; nodes; nodes &= nodes - 1) {
    uint8_t node = __builtin_ctz(nodes);
    if (search->stock.inputs_below[node] & below & ~search->stock.repeatable)
      continue;
    next = *choice;
    next.node.operands[slot] = node;
    if (bind_type(search, &next, node_type_index(&next.node, slot), search->tree.nodes[node].type))
      choose_operands(search, &next, slot + 1, used | node_set(node),
                      below | search->stock.inputs_below[node]);
  }
  if (owed < left + (choice->is_inner ? TREE_MAX_OPERANDS - 1 : 0))
    choose_constant(search, *choice, slot, used, below);
}

static void try_operations(Search *search, Type type, uint8_t inner, bool is_inner) {
  const Tree *tree = &search->tree;
  Repertoire least = is_inner || inner != NO_NODE ? REPERTOIRE_ALWAYS : REPERTOIRE_ALONE;
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_NEWER_FIRST; opcode++) {
    const TreeOpcode *row = tree_opcode(opcode);
    uint32_t cost = row->cost + (inner == NO_NODE ? 0 : opcode_cost(tree->nodes[inner].opcode));
    if (!row->cost || cost + is_inner > search->budget ||
        (row->repertoire < least && !tree_matches(tree, opcode)))
      continue;
    const OpcodeInfo *info = opcode_info(opcode);
    Choice choice = {
        {type, .opcode = opcode, .kind = TREE_OPERATION, .operand_count = info->slot_count - 1},
        {type},
        tree->count,
        inner,
        is_inner,
        cost};
    if (opcode_accepts_types(opcode, choice.types, TYPES_VALID, NULL) &&
        (info->type_count > 1 ||
         buildable_licence(search->buildable, search->tally->function, opcode, choice.types, 0)))
      choose_operands(search, &choice, 0, 0, 0);
  }
}

static void try_values(Search *search) {
  Tree *tree = &search->tree;
  Type type = tree->nodes[tree->root].type;
  for (uint8_t i = 0; i < tree->root; i++)
    if (search->stock.usable & node_set(i) && type_identical(tree->nodes[i].type, type))
      offer(search, i, tree->count, 0);
  uint8_t constant = tree_add(tree, (TreeNode){type, .kind = TREE_CONSTANT});
  vec_each (value, stock_constants(&search->stock, type)) {
    tree->nodes[constant].value = *value;
    offer(search, constant, constant, 0);
  }
  tree->count--;
}

// Two operations on a matched value pay only in place of a costly root. To compute a matched value
// again would only repeat what a smaller tree finds.
static void try_pairs(Search *search) {
  const Tree *tree = &search->tree;
  search->hashed_count = search->sample_count;
  if (opcode_cost(tree->nodes[tree->root].opcode) <= opcode_cost(G_SELECT))
    search->stock.usable &= tree_nodes_of_kind(tree, TREE_INPUT);
  each_matched (i, tree)
    map_slot_number(search->scratch, &search->inner_values, hash_values(search, i))->number = 1;
  for (uint32_t i = 0; i < search->stock.type_count; i++)
    try_operations(search, search->stock.types[i], NO_NODE, true);
}

Rewrites search_rewrites(const Tally *tally, Ambition ambition, const Buildable *buildable,
                         Arena *arena, Arena *scratch) {
  arena_clear(scratch);
  Search *search = arena_alloc_uninitialized(scratch, sizeof *search);
  *search = (Search){tally,
                     buildable,
                     ambition,
                     scratch,
                     {scratch, .mode = CHOOSE_UNKNOWN},
                     .tree = tree_from_bytes(tally->bytes)};
  Tree *tree = &search->tree;
  uint32_t cost = tree_cost(tree, tree_matched(tree));
  search->budget = ambition == AMBITION_LEVEL ? cost + 1 : MAX(cost, 1) - 1;
  if (!tally->unshared_count)
    search->budget = MIN(search->budget, tree_cost(tree, node_set(tree->root)));
  draw_samples(search);
  find_needed_inputs(search);
  stock_gather(&search->stock, tree, scratch);
  Type type = tree->nodes[tree->root].type;
  if (ambition == AMBITION_CHEAPER)
    try_values(search);
  if (ambition == AMBITION_CHEAPER || tally->operations == 1)
    try_operations(search, type, NO_NODE, false);
  if (!search->found_count && (ambition == AMBITION_CHEAPER || tally->operations > 1))
    try_pairs(search);
  Rewrites rewrites = {true, .count = search->found_count};
  for (uint32_t i = 0; i < search->found_count; i++)
    rewrites.items[i] = arena_copy(arena, &search->found[i], sizeof(Tree));
  return rewrites;
}
