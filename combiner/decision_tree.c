#include "combiner/decision_tree.h"

#include "base/limits.h"
#include "combiner/analysis/constants.h"
#include "combiner/trail.h"

typedef struct Leaf {
  struct Leaf *next;
  uint32_t candidate;
} Leaf;

// A test with several keys has a branch for each, side by side, and all lead to one subtree.
typedef struct Branch {
  uint32_t key;
  uint32_t care; // all ones, or 0 for a test without keys
  DecisionTree *subtree;
} Branch;

typedef struct Fork {
  struct Fork *next;
  TrailTest test;
  uint64_t filter; // bit `key % 64` of each branch
  VEC(Branch) branches;
} Fork;

// ---- Building ----

static Fork *fork_for(Arena *arena, DecisionTree *tree, TrailTest test) {
  Fork *fork = tree->forks;
  while (fork && fork->test.packed != test.packed)
    fork = fork->next;
  if (!fork)
    tree->forks = fork = arena_copy(arena, &(Fork){tree->forks, test, .filter = 0}, sizeof *fork);
  return fork;
}

static DecisionTree *subtree_for(Arena *arena, Fork *fork, const uint32_t *keys, uint32_t count) {
  const Branch *branches = fork->branches.items;
  for (uint32_t first = 0, end = 0; first < fork->branches.count; first = end) {
    bool is_same = !branches[first].care == !count;
    for (; end < fork->branches.count && branches[end].subtree == branches[first].subtree; end++)
      is_same &= !count || (end - first < count && branches[end].key == keys[end - first]);
    if (is_same && end - first == MAX(count, 1))
      return branches[first].subtree;
  }
  DecisionTree *subtree = arena_new(arena, DecisionTree);
  for (uint32_t i = 0; i < MAX(count, 1); i++) {
    vec_push(arena, &fork->branches,
             (Branch){count ? keys[i] : 0, count ? UINT32_MAX : 0, subtree});
    fork->filter |= count ? UINT64_C(1) << keys[i] % INT_WORD_BITS : UINT64_MAX;
  }
  return subtree;
}

static void add_leaf(Arena *arena, DecisionTree *tree, uint32_t candidate) {
  if (!tree->reached || tree->reached->candidate != candidate)
    tree->reached = arena_copy(arena, &(Leaf){tree->reached, candidate}, sizeof(Leaf));
}

void decision_tree_add(Arena *arena, DecisionTree *tree, uint32_t candidate, const Form *form) {
  if (!form)
    add_leaf(arena, tree, candidate);
  for (uint32_t at = 0; form && at < form->trails.count; at++) {
    const uint32_t *words = form->trails.items;
    DecisionTree *node = tree;
    for (; words[at]; at += 2 + words[at + 1])
      node = subtree_for(arena, fork_for(arena, node, (TrailTest){.packed = words[at]}),
                         &words[at + 2], words[at + 1]);
    add_leaf(arena, node, candidate);
  }
}

// ---- Walking ----

typedef struct Walk {
  const Worklist *worklist;
  const Function *function;
  uint64_t *admitted;
  const Instr *slots[TRAIL_SLOTS + 1]; // the last takes the defs that no test looks into
} Walk;

// Only the bits of `known` tell anything.
typedef struct Answer {
  uint32_t key, known;
} Answer;

// What an opcode is to the searches of analysis/constants.h.
typedef enum Role { ROLE_NONE, ROLE_CONSTANT, ROLE_PASSES_ON } Role;

static Role role_of(const Instr *def) {
  static const uint8_t ROLES[OPCODE_TARGET_FIRST] = {
      [G_CONSTANT... G_FCONSTANT] = ROLE_CONSTANT,
      [G_BUILD_VECTOR... G_CONCAT_VECTORS] = ROLE_CONSTANT,
      [G_SPLAT_VECTOR] = ROLE_CONSTANT,
      [G_TRUNC] = ROLE_PASSES_ON,
      [G_SEXT] = ROLE_PASSES_ON,
      [G_ZEXT] = ROLE_PASSES_ON,
      [G_ANYEXT] = ROLE_PASSES_ON,
      [G_INTTOPTR] = ROLE_PASSES_ON,
      [OP_COPY] = ROLE_PASSES_ON,
      [G_ASSERT_SEXT... G_ASSERT_ALIGN] = ROLE_PASSES_ON,
  };
  return !def || opcode_is_target(def->opcode) ? ROLE_NONE : ROLES[def->opcode];
}

// A literal equals a constant that has its low bits, whether that is read as signed or not.
static inline Answer answer_of_integer(Int value) {
  return (Answer){(uint32_t)value.word, int_is_small(value) ? (uint32_t)word_mask(value.width) : 0};
}

static inline bool may_be_constant(const Function *function, const Instr *def, Answer *answer) {
  *answer =
      def && def->opcode == G_CONSTANT ? answer_of_integer(def->operands[1].value) : (Answer){0, 0};
  for (int step = 0; step <= LIMIT_NESTING && role_of(def) == ROLE_PASSES_ON; step++)
    def = function_def(function, instr_reg(def, 1));
  return role_of(def) != ROLE_NONE;
}

static inline Answer answer_of_content(const Operand *operand) {
  switch (operand->kind) {
  case OPERAND_PREDICATE: return (Answer){operand->predicate, UINT32_MAX};
  case OPERAND_INTRINSIC: return (Answer){operand->intrinsic, UINT32_MAX};
  case OPERAND_IMMEDIATE: return (Answer){(uint32_t)operand->immediate, UINT32_MAX};
  case OPERAND_INT: return answer_of_integer(operand->value);
  default: return (Answer){0, 0};
  }
}

static inline const Operand *operand_at(const Instr *instr, uint32_t index) {
  if (LIKELY(index < instr->operand_count && index != TRAIL_LAST_OPERAND))
    return &instr->operands[index];
  return index == TRAIL_LAST_OPERAND ? &instr->operands[instr->operand_count - 1] : NULL;
}

static ALWAYS_INLINE bool ask(Walk *walk, TrailTest test, Answer *answer) {
  const Operand *operand = operand_at(walk->slots[test.slot], test.operand);
  if (!operand)
    return false;
  if (test.question == ASK_FOR_CONTENT) {
    *answer = answer_of_content(operand);
    return true;
  }
  if (!operand_is_vreg(operand))
    return false;
  const VReg *vreg = function_vreg(walk->function, operand->reg);
  const Instr *def = vreg->defs ? vreg->defs->parent : NULL;
  *answer = (Answer){0, UINT32_MAX};
  if (test.question <= ASK_FOR_SOURCE) {
    if (test.question == ASK_FOR_SOURCE && role_of(def) == ROLE_PASSES_ON)
      def = def_ignoring_copies(walk->worklist, operand->reg);
    walk->slots[test.other_slot] = def;
    answer->key = def ? def->opcode : 0;
    return def;
  }
  switch (test.question) {
  case ASK_FOR_CONSTANT: return may_be_constant(walk->function, def, answer);
  case ASK_FOR_TYPE: answer->key = trail_type_key(vreg->type); return true;
  case ASK_IF_ONE_USE: return vreg->use_count == 1;
  case ASK_IF_SAME: {
    const Operand *other = operand_at(walk->slots[test.other_slot], test.other_operand);
    return other && other->reg == operand->reg;
  }
  default: return true;
  }
}

static void descend(Walk *walk, const DecisionTree *tree) {
  for (const Leaf *leaf = tree->reached; leaf; leaf = leaf->next)
    walk->admitted[leaf->candidate / CANDIDATES_IN_WORD] |= UINT64_C(1)
                                                            << leaf->candidate % CANDIDATES_IN_WORD;
  for (const Fork *fork = tree->forks; fork; fork = fork->next) {
    Answer answer;
    if (!ask(walk, fork->test, &answer) ||
        (!(fork->filter >> answer.key % INT_WORD_BITS & 1) && answer.known >= INT_WORD_BITS - 1))
      continue;
    const DecisionTree *taken = NULL;
    const Branch *branch = fork->branches.items, *end = branch + fork->branches.count;
    for (; branch < end; branch++)
      if (!((branch->key ^ answer.key) & answer.known & branch->care) && branch->subtree != taken)
        descend(walk, taken = branch->subtree);
  }
}

void decision_tree_walk(const DecisionTree *tree, const Worklist *worklist, const Instr *instr,
                        uint64_t *admitted) {
  Walk walk;
  walk.worklist = worklist;
  walk.function = worklist->function;
  walk.admitted = admitted;
  walk.slots[0] = instr;
  descend(&walk, tree);
}
