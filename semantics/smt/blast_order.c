// The size of a diagram depends on the order of its variables. Sums, comparisons and logic take
// space in proportion to their width if the bits that meet are next to each other, so variables
// that meet form a group, whose bits are interleaved with the highest first. What selects among
// values, such as a shift amount, comes before those values.
#include "semantics/smt/blast.h"

typedef enum Role { ROLE_AMOUNT, ROLE_SELECTOR, ROLE_TRUTH, ROLE_DATA } Role;

enum { WIDEST_SELECTOR = 7, MOST_IN_SELECTOR = 2, MOST_INTERLEAVED = 5 };

// A forest in which bit i of a node meets bit i + offset of its parent.
typedef struct Member {
  int32_t parent, offset;
  uint8_t role;       // the least Role in which it is used; of a root, in which its group is
  int32_t first;      // of a root: the place of the group's first variable
  uint32_t variables; // of a root: how many the group has
} Member;

static int32_t root_of(Member *members, int32_t place, int32_t *offset) {
  *offset = 0;
  int32_t root = place;
  for (; members[root].parent != root; root = members[root].parent)
    *offset += members[root].offset;
  members[place].parent = root;
  members[place].offset = *offset;
  return root;
}

// Bit i of `part` meets bit i + offset of `whole`. An earlier alignment wins.
static void meet(const Formula *formula, Member *members, int32_t whole, int32_t part,
                 int32_t offset) {
  if (whole < 0 || part < 0 || formula_node(formula, whole)->width == 1 ||
      formula_node(formula, part)->width == 1)
    return;
  int32_t of_whole, of_part;
  whole = root_of(members, whole, &of_whole);
  part = root_of(members, part, &of_part);
  if (whole != part) {
    members[whole].parent = part;
    members[whole].offset = of_part - offset - of_whole;
  }
}

static bool is_shift(const Node *node) { return node->op >= TERM_SHL && node->op <= TERM_ASHR; }

static void form_groups(const Formula *formula, Member *members) {
  int32_t count = (int32_t)formula->nodes.count;
  for (int32_t place = 0; place < count; place++) {
    const Node *node = formula_node(formula, place);
    const int32_t *x = formula->nodes.items[place].operands;
    if (node->op >= TERM_EQ && node->op <= TERM_SLT)
      meet(formula, members, x[0], x[1], 0);
    else if (node->op == TERM_CONCAT)
      meet(formula, members, place, x[x[1] >= 0], x[1] >= 0 ? 0 : (int32_t)node->operands[1].width);
    else
      for (unsigned i = 0; i < (is_shift(node) ? 1 : node->operand_count); i++)
        meet(formula, members, place, x[i], node->op == TERM_EXTRACT ? -(int32_t)node->detail : 0);
  }
  // Concatenation is the weakest reason to align bits.
  for (int32_t place = 0; place < count; place++)
    if (formula_node(formula, place)->op == TERM_CONCAT)
      meet(formula, members, place, formula->nodes.items[place].operands[0],
           (int32_t)formula_node(formula, place)->operands[1].width);
}

static void assign_roles(const Formula *formula, Member *members) {
  for (int32_t place = (int32_t)formula->nodes.count; place-- > 0;) {
    const Node *node = formula_node(formula, place);
    for (unsigned i = 0; i < node->operand_count; i++) {
      int32_t operand = formula->nodes.items[place].operands[i];
      Role role = members[place].role;
      if (is_shift(node) && i == 1)
        role = ROLE_AMOUNT;
      if (node->op == TERM_ITE && i == 0)
        role = ROLE_SELECTOR;
      if (operand >= 0)
        members[operand].role = MIN(members[operand].role, role);
    }
  }
}

typedef struct Bit {
  int32_t keys[4]; // role, group, significance and variable
  uint32_t *level;
} Bit;

static int by_keys(const void *left, const void *right) {
  const Bit *a = left, *b = right;
  size_t i = 0;
  while (i + 1 < COUNT_OF(a->keys) && a->keys[i] == b->keys[i])
    i++;
  return COMPARE(a->keys[i], b->keys[i]);
}

// A large group that is compared is data, unless it is narrow, like the lanes of a shuffle mask. If
// those are many, each is tested on its own or against its neighbour.
static Bit bit_of(const Member *root, int32_t place, uint32_t width, int32_t significance) {
  bool is_narrow = width <= WIDEST_SELECTOR, selects = root->role == ROLE_SELECTOR;
  if (selects && is_narrow && root->variables > MOST_INTERLEAVED)
    return (Bit){.keys = {ROLE_SELECTOR, place, -significance}};
  Role role = selects && !is_narrow && root->variables > MOST_IN_SELECTOR ? ROLE_DATA : root->role;
  return (Bit){
      .keys = {width == 1 ? MIN(role, ROLE_TRUTH) : role, root->first, -significance, place}};
}

void blaster_order(Blaster *blaster) {
  const Formula *formula = &blaster->formula;
  int32_t count = (int32_t)formula->nodes.count, offset;
  Member *members = arena_array(&blaster->arena, Member, count);
  for (int32_t place = 0; place < count; place++)
    members[place] = (Member){place, .role = ROLE_DATA};
  form_groups(formula, members);
  assign_roles(formula, members);
  for (int32_t place = count; place-- > 0;) {
    if (formula_node(formula, place)->op != TERM_VARIABLE)
      continue;
    Member *root = &members[root_of(members, place, &offset)];
    root->role = MIN(root->role, members[place].role);
    root->first = place;
    root->variables++;
  }
  blaster->levels = arena_array(&blaster->arena, uint32_t *, count);
  VEC(Bit) bits = {0};
  for (int32_t place = 0; place < count; place++) {
    const Node *node = formula_node(formula, place);
    if (node->op != TERM_VARIABLE)
      continue;
    const Member *root = &members[root_of(members, place, &offset)];
    blaster->levels[place] = arena_array(&blaster->arena, uint32_t, node->width);
    for (int32_t i = 0; i < (int32_t)node->width; i++) {
      vec_push(&blaster->arena, &bits, bit_of(root, place, node->width, i + offset));
      vec_last(&bits).level = &blaster->levels[place][i];
    }
  }
  vec_sort(&bits, by_keys);
  vec_each (bit, &bits)
    *bit->level = blaster->level_count++;
}
