#include "combiner/decision_tree.h"

#include "base/limits.h"
#include "combiner/analysis/constants.h"
#include "combiner/trail.h"

typedef struct Leaf {
  struct Leaf *next;
  uint32_t candidate;
} Leaf;

// A test with several keys has a branch for each, side by side, and all lead to one decision.
typedef struct Branch {
  uint32_t key;
  uint32_t care; // all ones, or 0 for a test without keys
  Decision *next;
} Branch;

typedef struct Fork {
  TrailTest test;
  VEC(Branch) branches;
} Fork;

enum { GATE_BITS = 32 }; // a root with more forks shares the bits among them

// What an opcode is to the searches of analysis/constants.h.
typedef enum Role { ROLE_NONE, ROLE_CONSTANT, ROLE_CAST, ROLE_COPY } Role;

// clang-format off
#define EACH_ROLE(X) \
  X(G_CONSTANT, CONSTANT) X(G_FCONSTANT, CONSTANT) X(G_BUILD_VECTOR, CONSTANT) \
  X(G_BUILD_VECTOR_TRUNC, CONSTANT) X(G_CONCAT_VECTORS, CONSTANT) X(G_SPLAT_VECTOR, CONSTANT) \
  X(G_TRUNC, CAST) X(G_SEXT, CAST) X(G_ZEXT, CAST) X(G_ANYEXT, CAST) X(G_INTTOPTR, CAST) \
  X(OP_COPY, COPY) X(G_ASSERT_SEXT, COPY) X(G_ASSERT_ZEXT, COPY) X(G_ASSERT_ALIGN, COPY)
// clang-format on
#define OPCODE_OF(opcode, role) opcode,
#define ROLE_OF(opcode, role) [opcode] = ROLE_##role,
static const uint8_t ROLES[OPCODE_TARGET_FIRST] = {EACH_ROLE(ROLE_OF)};

static Role role_of(const Instr *def) {
  return !def || opcode_is_target(def->opcode) ? ROLE_NONE : ROLES[def->opcode];
}

// ---- Building ----

static Fork *fork_for(Arena *arena, Decision *decision, TrailTest test) {
  vec_each (fork, &decision->forks)
    if (fork->test.packed == test.packed)
      return fork;
  vec_push(arena, &decision->forks, (Fork){.test = test});
  return &vec_last(&decision->forks);
}

static Decision *branch_for(Arena *arena, Fork *fork, const uint32_t *keys, uint32_t count) {
  const Branch *branches = fork->branches.items;
  for (uint32_t first = 0, end = 0; first < fork->branches.count; first = end) {
    bool is_same = !branches[first].care == !count;
    for (; end < fork->branches.count && branches[end].next == branches[first].next; end++)
      is_same &= !count || (end - first < count && branches[end].key == keys[end - first]);
    if (is_same && end - first == MAX(count, 1))
      return branches[first].next;
  }
  Decision *next = arena_new(arena, Decision);
  for (uint32_t i = 0; i < MAX(count, 1); i++)
    vec_push(arena, &fork->branches, (Branch){count ? keys[i] : 0, count ? UINT32_MAX : 0, next});
  return next;
}

static void open_gates(Arena *arena, DecisionTree *tree, const Fork *fork, const uint32_t *keys,
                       uint32_t count) {
  uint32_t bit = 1U << (fork - tree->root.forks.items) % GATE_BITS;
  TrailQuestion question = fork->test.question;
  if (fork->test.operand >= GATED_OPERANDS ||
      (question > ASK_FOR_CONSTANT && question != ASK_IF_VIRTUAL)) {
    tree->always |= bit;
    return;
  }
  if (!tree->by_def[fork->test.operand])
    tree->by_def[fork->test.operand] = arena_alloc(arena, sizeof **tree->by_def);
  uint32_t *gates = *tree->by_def[fork->test.operand];
  for (uint32_t i = 0; question <= ASK_FOR_SOURCE && i < count; i++)
    gates[keys[i] % DEF_CLASSES] |= bit;
  if (question == ASK_FOR_DEF || fork->branches.count)
    return;
  for (uint32_t i = 0; question == ASK_IF_VIRTUAL && i < DEF_CLASSES; i++)
    gates[i] |= bit;
  static const uint16_t WITH_ROLES[] = {EACH_ROLE(OPCODE_OF)};
  for (size_t i = 0; i < COUNT_OF(WITH_ROLES); i++)
    if (question == ASK_FOR_CONSTANT || ROLES[WITH_ROLES[i]] == ROLE_COPY)
      gates[WITH_ROLES[i] % DEF_CLASSES] |= bit;
}

static void add_leaf(Arena *arena, Decision *decision, uint32_t candidate) {
  if (!decision->reached || decision->reached->candidate != candidate)
    decision->reached = arena_copy(arena, &(Leaf){decision->reached, candidate}, sizeof(Leaf));
}

void decision_tree_add(Arena *arena, DecisionTree *tree, uint32_t candidate, const Form *form) {
  if (!form)
    add_leaf(arena, &tree->root, candidate);
  for (uint32_t at = 0; form && at < form->trails.count; at++) {
    const uint32_t *words = form->trails.items;
    Decision *decision = &tree->root;
    for (; words[at]; at += 2 + words[at + 1]) {
      Fork *fork = fork_for(arena, decision, (TrailTest){.packed = words[at]});
      if (decision == &tree->root)
        open_gates(arena, tree, fork, &words[at + 2], words[at + 1]);
      decision = branch_for(arena, fork, &words[at + 2], words[at + 1]);
    }
    add_leaf(arena, decision, candidate);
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

// A literal equals a constant that has its low bits, whether that is read as signed or not.
static inline Answer answer_of_integer(Int value) {
  return (Answer){(uint32_t)value.word, int_is_small(value) ? (uint32_t)word_mask(value.width) : 0};
}

static inline bool may_be_constant(const Function *function, const Instr *def, Answer *answer) {
  *answer =
      def && def->opcode == G_CONSTANT ? answer_of_integer(def->operands[1].value) : (Answer){0, 0};
  for (int step = 0; step <= LIMIT_NESTING && role_of(def) >= ROLE_CAST; step++)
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
    if (test.question == ASK_FOR_SOURCE && role_of(def) == ROLE_COPY)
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

static inline void admit(Walk *walk, const Decision *decision) {
  for (const Leaf *leaf = decision->reached; leaf; leaf = leaf->next)
    walk->admitted[leaf->candidate / CANDIDATES_IN_WORD] |= UINT64_C(1)
                                                            << leaf->candidate % CANDIDATES_IN_WORD;
}

static void descend(Walk *walk, const Decision *decision);

static ALWAYS_INLINE void take_fork(Walk *walk, const Fork *fork) {
  Answer answer;
  if (!ask(walk, fork->test, &answer))
    return;
  const Decision *taken = NULL;
  const Branch *branch = fork->branches.items, *end = branch + fork->branches.count;
  for (; branch < end; branch++) {
    if ((branch->key ^ answer.key) & answer.known & branch->care || branch->next == taken)
      continue;
    admit(walk, taken = branch->next);
    if (taken->forks.count)
      descend(walk, taken);
  }
}

static void descend(Walk *walk, const Decision *decision) {
  for (uint32_t i = 0; i < decision->forks.count; i++)
    take_fork(walk, &decision->forks.items[i]);
}

static inline uint32_t def_class(const Function *function, const Instr *instr, uint32_t index) {
  if (index >= instr->operand_count || !operand_is_vreg(&instr->operands[index]))
    return DEF_CLASSES;
  const Instr *def = function_def(function, instr_reg(instr, index));
  return def ? def->opcode % DEF_CLASSES : 0;
}

void decision_tree_walk(const DecisionTree *tree, const Worklist *worklist, const Instr *instr,
                        uint64_t *admitted) {
  Walk walk;
  walk.worklist = worklist;
  walk.function = worklist->function;
  walk.admitted = admitted;
  walk.slots[0] = instr;
  admit(&walk, &tree->root);
  uint32_t open = tree->always;
  for (uint32_t i = 0; i < GATED_OPERANDS; i++)
    if (tree->by_def[i])
      open |= (*tree->by_def[i])[def_class(walk.function, instr, i)];
  for (; open; open &= open - 1)
    for (uint32_t i = __builtin_ctz(open); i < tree->root.forks.count; i += GATE_BITS)
      take_fork(&walk, &tree->root.forks.items[i]);
}
