#include "discover/collect.h"

#include "combiner/analysis/constants.h"
#include "combiner/analysis/known_bits.h"

enum { MOST_CUTS = 64 };

// The instructions of a tree; the first is its root.
typedef struct Cut {
  Instr *instrs[TREE_MAX_OPERATIONS];
  uint32_t count;
} Cut;

// What is known of a register, as the node that it is when a tree stops at it.
typedef struct Leaf {
  bool is_known;
  TreeNode node;
} Leaf;

typedef struct Collector {
  Census *census;
  Worklist worklist;
  Leaf *leaves; // by register
} Collector;

// A vector counts as one of its lanes, where rules may be for vectors too.
static Type lane_type(Type type) { return type_erased(type_element(type)); }

static bool suits_trees(const Collector *collector, const Instr *instr) {
  if (!instr || !tree_opcode(instr->opcode)->repertoire ||
      instr->operand_count != opcode_info(instr->opcode)->slot_count)
    return false;
  each_operand (operand, instr) {
    if (!operand_is_reg(operand))
      continue;
    Type type = function_type(instr->block->function, operand->reg);
    if (!type.bits || type.bits > INT_WORD_BITS || type.scalable ||
        (type_is_vector(type) && collector->worklist.answers->after_legalizer))
      return false;
  }
  return true;
}

static const TreeNode *leaf_of(Collector *collector, Reg reg) {
  Leaf *leaf = &collector->leaves[reg_virtual_index(reg)];
  if (leaf->is_known)
    return &leaf->node;
  Worklist *worklist = &collector->worklist;
  Type type = lane_type(function_type(worklist->function, reg));
  *leaf = (Leaf){true, {.type = type}};
  Int value;
  if (type_is_pointer(type))
    return &leaf->node;
  if (constant_or_splat_int(worklist, reg, REACH_CASTS, &value)) {
    leaf->node.kind = TREE_CONSTANT;
    leaf->node.value = value.word;
    return &leaf->node;
  }
  KnownBits known = known_bits(worklist, reg);
  uint32_t sign_bits = known_sign_bits(worklist, reg);
  leaf->node.zero = known.zero.word;
  leaf->node.one = known.one.word & ~known.zero.word;
  leaf->node.sign_bits = sign_bits > 1 ? sign_bits : 0;
  return &leaf->node;
}

static bool cut_has(const Cut *cut, const Instr *instr) {
  for (uint32_t i = 0; i < cut->count; i++)
    if (cut->instrs[i] == instr)
      return true;
  return false;
}

// ---- From a cut to its tree ----

typedef struct Cutter {
  Collector *collector;
  const Cut *cut;
  Tree tree;
  Reg regs[TREE_MAX_NODES];
} Cutter;

static uint8_t add_operation(Cutter *cutter, const Instr *instr);

static uint8_t add_operand(Cutter *cutter, const Operand *operand) {
  Tree *tree = &cutter->tree;
  if (operand->kind == OPERAND_PREDICATE)
    return tree_add(tree, (TreeNode){.kind = TREE_PREDICATE, .value = operand->predicate});
  if (!operand_is_reg(operand))
    return tree_add(tree, (TreeNode){.kind = TREE_IMMEDIATE, .value = operand->immediate});
  each_node (i, tree)
    if (cutter->regs[i] == operand->reg && tree->nodes[i].kind != TREE_CONSTANT)
      return i;
  const Instr *def = function_def(cutter->collector->worklist.function, operand->reg);
  uint8_t node = cut_has(cutter->cut, def)
                     ? add_operation(cutter, def)
                     : tree_add(tree, *leaf_of(cutter->collector, operand->reg));
  cutter->regs[node] = operand->reg;
  return node;
}

// Those of a G_PTR_ADD speak of objects, which a tree knows nothing about. LLVM's legalizer keeps
// flags that no longer hold, so a right rule that trusted them would break real programs. So would
// one that took a flag on undef bits for poison.
static Flags trusted_flags(const Cutter *cutter, const Instr *instr) {
  if (instr->opcode == G_PTR_ADD || cutter->collector->worklist.answers->after_legalizer)
    return 0;
  for (uint32_t i = 0; i < cutter->cut->count; i++)
    if (cutter->cut->instrs[i]->opcode == G_ANYEXT ||
        cutter->cut->instrs[i]->opcode == G_IMPLICIT_DEF)
      return 0;
  return instr->flags & FLAGS_POISON & ~FLAGS_FAST_MATH;
}

static uint8_t add_operation(Cutter *cutter, const Instr *instr) {
  Flags flags = trusted_flags(cutter, instr);
  TreeNode node = {lane_type(instr_type(instr, 0)), .flags = flags, .opcode = instr->opcode,
                   .kind = TREE_OPERATION, .operand_count = instr->operand_count - 1};
  for (uint32_t i = 0; i < node.operand_count; i++)
    node.operands[i] = add_operand(cutter, &instr->operands[1 + i]);
  TreeNode *condition = &cutter->tree.nodes[node.operands[0]];
  if (instr->opcode == G_SELECT && condition->kind == TREE_INPUT)
    *condition = (TreeNode){condition->type, .is_condition = true};
  return tree_add(&cutter->tree, node);
}

static Instr *def_of(const Collector *collector, const Operand *operand) {
  return operand_is_vreg_use(operand) ? function_def(collector->worklist.function, operand->reg)
                                      : NULL;
}

// Adds what the instruction reaches within `whole`, without passing `avoided`.
static void reach(const Collector *collector, const Cut *whole, Instr *instr, const Instr *avoided,
                  Cut *part) {
  if (instr == avoided || !cut_has(whole, instr) || cut_has(part, instr))
    return;
  part->instrs[part->count++] = instr;
  each_operand (operand, instr)
    reach(collector, whole, def_of(collector, operand), avoided, part);
}

static Tally *tally_of(Collector *collector, const Cut *cut);

// The trees without one of the instructions that feed no other, and those below the root.
static void find_parts(Collector *collector, const Cut *cut, Tally *tally) {
  uint32_t count = 0;
  for (uint32_t i = 1; i < cut->count; i++) {
    Cut above = {0}, below = {0};
    reach(collector, cut, cut->instrs[0], cut->instrs[i], &above);
    reach(collector, cut, cut->instrs[i], NULL, &below);
    if (above.count + 1 == cut->count && count < TREE_MAX_OPERATIONS)
      tally->parts[count++] = tally_of(collector, &above);
    if (count < TREE_MAX_OPERATIONS && cut->instrs[i]->operand_count > 1 &&
        any_operand(operand, cut->instrs[0], def_of(collector, operand) == cut->instrs[i]))
      tally->parts[count++] = tally_of(collector, &below);
  }
}

static Tally *tally_of(Collector *collector, const Cut *cut) {
  Census *census = collector->census;
  Cutter cutter = {collector, .cut = cut};
  Tree *tree = &cutter.tree;
  tree->root = tree->result = add_operation(&cutter, cut->instrs[0]);
  tree->true_is_all_ones = answers_true_value(collector->worklist.answers, false) < 0;
  Tally *tally = map_get(&census->by_bytes, tree_bytes(tree));
  if (tally)
    return tally;
  tally = arena_new(&census->arena, Tally);
  *tally = (Tally){str_copy(&census->arena, tree_bytes(tree)), collector->worklist.function,
                   tree_shape(tree), census->tallies.count, .operations = cut->count};
  map_slot(&census->arena, &census->by_bytes, tally->bytes)->pointer = tally;
  vec_push(&census->arena, &census->tallies, tally);
  find_parts(collector, cut, tally);
  return tally;
}

// ---- All the cuts at a root ----

static bool is_unshared(const Collector *collector, const Cut *cut) {
  for (uint32_t i = 1; i < cut->count; i++) {
    uint32_t uses = 0;
    for (uint32_t k = 0; k < cut->count; k++)
      each_operand (operand, cut->instrs[k])
        uses += def_of(collector, operand) == cut->instrs[i];
    if (uses != function_use_count(collector->worklist.function, instr_reg(cut->instrs[i], 0)))
      return false;
  }
  return true;
}

static bool is_listed(const Cut *cuts, uint32_t count, const Cut *cut) {
  for (const Cut *other = cuts; other < cuts + count; other++) {
    uint32_t shared = 0;
    for (uint32_t i = 0; other->count == cut->count && i < cut->count; i++)
      shared += cut_has(other, cut->instrs[i]);
    if (shared == cut->count)
      return true;
  }
  return false;
}

static uint32_t list_cuts(Collector *collector, Instr *root, Cut *cuts) {
  uint32_t count = 1;
  cuts[0] = (Cut){{root}, 1};
  for (const Cut *cut = cuts; cut < cuts + count && cut->count < TREE_MAX_OPERATIONS; cut++)
    for (uint32_t i = 0; i < cut->count; i++)
      each_operand (operand, cut->instrs[i]) {
        Instr *def = def_of(collector, operand);
        if (!suits_trees(collector, def) || cut_has(cut, def) ||
            leaf_of(collector, operand->reg)->kind == TREE_CONSTANT)
          continue;
        Cut larger = *cut;
        larger.instrs[larger.count++] = def;
        if (count < MOST_CUTS && !is_listed(cuts, count, &larger))
          cuts[count++] = larger;
      }
  return count;
}

static void add_sightings(const Sightings *sightings, int step) {
  vec_each (sighting, sightings) {
    sighting->tally->count += step;
    sighting->tally->unshared_count += sighting->is_unshared ? step : 0;
  }
}

void census_count(Census *census, const Pass *pass, Function *function, Sightings *sightings) {
  add_sightings(sightings, -1);
  sightings->count = 0;
  Collector collector = {.census = census};
  worklist_begin(&collector.worklist, function, &pass->worklist);
  collector.leaves = arena_array(&collector.worklist.scratch, Leaf, function->vregs.count);
  each_function_instr (instr, function) {
    if (!suits_trees(&collector, instr) || instr->operand_count == 1 ||
        !function_use_count(function, instr_reg(instr, 0)))
      continue;
    Cut cuts[MOST_CUTS];
    for (uint32_t i = 0, count = list_cuts(&collector, instr, cuts); i < count; i++)
      vec_push(&census->arena, sightings,
               (Sighting){tally_of(&collector, &cuts[i]), is_unshared(&collector, &cuts[i])});
  }
  worklist_end(&collector.worklist);
  add_sightings(sightings, 1);
}
