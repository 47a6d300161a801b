// A region has the instructions with effects that differ, what computes the values that differ, and
// enough of what comes before those to show the facts that a rule may have used.
#include "combiner/check_region.h"

#include "combiner/dead_code.h"

enum { CONTEXT_DEPTH = 8 }; // known bits look 6 deep
enum { BEFORE, AFTER, VERSIONS };

typedef struct Version {
  const Function *function;
  Instr **by_id;
  Instrs effects; // those that differ, and any between them
  Instrs line;
  bool *is_listed; // by id
  Regs results;
} Version;

typedef struct Cutter {
  Arena *arena;
  uint32_t root;
  Version versions[VERSIONS];
  uint8_t *reach; // by register: 0 for an input, else how much further the context goes, plus 1
  Regs inputs;
  bool is_deep, is_shallow, hides_context;
  Map compared;
  Reg inverted[VERSIONS]; // the conditions of a branch whose targets were exchanged
} Cutter;

static const Function *function_of(const Cutter *cutter, int version) {
  return cutter->versions[version].function;
}

static Instr *def_in(const Cutter *cutter, int version, Reg reg) {
  const Function *function = function_of(cutter, version);
  return reg_virtual_index(reg) < function->vregs.count ? function_def(function, reg) : NULL;
}

// ---- What differs ----

static bool is_replaced(const Cutter *cutter, const Operand *old, const Operand *new) {
  return operand_is_vreg(old) && operand_is_vreg(new) && operand_is_use(old) &&
         !def_in(cutter, AFTER, old->reg) && old->subreg == new->subreg;
}

static bool are_same_operand(const Operand *old, const Operand *new) {
  if (old->kind == OPERAND_BLOCK && new->kind == OPERAND_BLOCK)
    return old->block->number == new->block->number;
  return operand_equal(old, new);
}

// Whether it is as it was, but for reading the replacement of a register that is gone.
static bool is_unchanged(const Cutter *cutter, const Instr *instr) {
  const Instr *old = cutter->versions[BEFORE].by_id[instr->id];
  const Instr *new = cutter->versions[AFTER].by_id[instr->id];
  if (!old || !new || old->id == cutter->root || old->opcode != new->opcode ||
      old->flags != new->flags || old->operand_count != new->operand_count ||
      old->memory_count != new->memory_count ||
      (old->memory_count && old->memory[0] != new->memory[0]))
    return false;
  for (uint32_t i = 0; i < old->operand_count; i++)
    if (!are_same_operand(&old->operands[i], &new->operands[i]) &&
        !is_replaced(cutter, &old->operands[i], &new->operands[i]))
      return false;
  return true;
}

static bool steers(const Instr *instr) {
  return instr_is_phi(instr) || instr_has_property(instr, DESC_TERMINATOR);
}

// Whether its place among the others matters.
static bool has_effect(const Instr *instr) {
  if (instr_is_debug(instr))
    return false;
  each_operand (operand, instr)
    if (operand_is_reg(operand) && reg_is_physical(operand->reg))
      return true;
  return steers(instr) || opcode_is_target(instr->opcode) || instr->memory_count ||
         opcode_has(instr->opcode, OPCODE_MAY_LOAD | OPCODE_MAY_STORE | OPCODE_SIDE_EFFECTS);
}

// How a block that ends in a G_BRCOND on one bit goes on.
typedef struct Exit {
  Reg condition; // REG_NONE for any other block
  uint32_t taken, otherwise;
} Exit;

static Exit exit_of(const Block *block) {
  const Instr *branch = block_first_terminator(block);
  if (!branch || branch->opcode != G_BRCOND || type_bits(instr_type(branch, 0)) != 1 ||
      (branch->next ? branch->next->opcode != G_BR : !block->next))
    return (Exit){0};
  return (Exit){instr_reg(branch, 0), branch->operands[1].block->number,
                (branch->next ? branch->next->operands[0].block : block->next)->number};
}

// Then it is enough that the new condition is the opposite of the old.
static bool find_inversion(Cutter *cutter, const Block *old_block, const Block *new_block) {
  Exit old = exit_of(old_block), new = exit_of(new_block);
  if (!old.condition || !new.condition || cutter->inverted[BEFORE] || old.taken == old.otherwise ||
      old.taken != new.otherwise || old.otherwise != new.taken)
    return false;
  cutter->inverted[BEFORE] = old.condition;
  cutter->inverted[AFTER] = new.condition;
  return true;
}

static Instrs effects_of(const Block *block, bool with_exit, Arena *arena) {
  Instrs effects = {0};
  each_instr (instr, block)
    if (has_effect(instr) && (with_exit || !instr_has_property(instr, DESC_TERMINATOR)))
      vec_push(arena, &effects, instr);
  return effects;
}

static bool are_twins(const Cutter *cutter, const Instr *old, const Instr *new) {
  return old->id == new->id &&is_unchanged(cutter, old);
}

static void drop_common_ends(const Cutter *cutter, Instrs *old, Instrs *new) {
  while (old->count && new->count && are_twins(cutter, vec_last(old), vec_last(new))) {
    old->count--;
    new->count--;
  }
  for (; old->count && new->count &&are_twins(cutter, *old->items, *new->items); old->count--) {
    old->items++;
    new->items++;
    new->count--;
  }
}

// False unless they are in one block, and none steers.
static bool find_effects(Cutter *cutter) {
  Version *versions = cutter->versions;
  const Block *old = versions[BEFORE].function->first, *new = versions[AFTER].function->first;
  for (; old && new && old->number == new->number; old = old->next, new = new->next) {
    bool with_exit = !find_inversion(cutter, old, new);
    Instrs effects[] = {effects_of(old, with_exit, cutter->arena),
                        effects_of(new, with_exit, cutter->arena)};
    drop_common_ends(cutter, &effects[BEFORE], &effects[AFTER]);
    if (!effects[BEFORE].count && !effects[AFTER].count)
      continue;
    if (versions[BEFORE].effects.count || versions[AFTER].effects.count)
      return false;
    for (int version = 0; version < VERSIONS; version++) {
      versions[version].effects = effects[version];
      vec_each (instr, &effects[version])
        if (steers(*instr))
          return false;
    }
  }
  return !old && !new;
}

static void compare(Cutter *cutter, Reg old, Reg new) {
  if (map_slot_number(cutter->arena, &cutter->compared, hash_pair(old, new))->number++)
    return;
  const Instr *def = def_in(cutter, BEFORE, old),
              *root = cutter->versions[BEFORE].by_id[cutter->root];
  cutter->hides_context |= def && root && def->block != root->block;
  vec_push(cutter->arena, &cutter->versions[BEFORE].results, old);
  vec_push(cutter->arena, &cutter->versions[AFTER].results, new);
}

// The results are what unchanged instructions read from changed ones.
static void find_results(Cutter *cutter) {
  each_block (block, function_of(cutter, AFTER)) {
    each_instr (new, block) {
      if (instr_is_debug(new) || !is_unchanged(cutter, new) || instr_is_dead(new))
        continue;
      const Instr *old = cutter->versions[BEFORE].by_id[new->id];
      for (uint32_t i = 0; i < new->operand_count; i++) {
        if (!operand_is_vreg(&new->operands[i]) || !operand_is_use(&new->operands[i]))
          continue;
        const Instr *def = def_in(cutter, AFTER, instr_reg(new, i));
        if (instr_reg(old, i) != instr_reg(new, i) || (def && !is_unchanged(cutter, def)))
          compare(cutter, instr_reg(old, i), instr_reg(new, i));
      }
    }
  }
}

// ---- The context ----

// A load of the context may be placed anywhere only if the region leaves memory alone.
static bool can_be_context(const Cutter *cutter, const Instr *def) {
  if (!has_effect(def))
    return true;
  return instr_is_load(def) && def->memory_count == 1 && memory_is_simple(def->memory[0]) &&
         !cutter->versions[BEFORE].effects.count && !cutter->versions[AFTER].effects.count;
}

typedef struct Reaching {
  Reg reg;
  uint32_t depth;
} Reaching;

typedef VEC(Reaching) Frontier;

static void push_operands(Cutter *cutter, Frontier *frontier, const Instr *instr, uint32_t depth) {
  each_operand (operand, instr)
    if (operand_is_vreg(operand) && operand_is_use(operand))
      vec_push(cutter->arena, frontier, (Reaching){operand->reg, depth});
}

// Both versions must compute the same registers, or an input of one would be bound in the other.
static void mark_context(Cutter *cutter) {
  Frontier frontier = {0};
  for (const Version *version = cutter->versions; version < cutter->versions + VERSIONS;
       version++) {
    vec_each (instr, &version->effects)
      push_operands(cutter, &frontier, *instr, CONTEXT_DEPTH);
    vec_each (reg, &version->results)
      vec_push(cutter->arena, &frontier, (Reaching){*reg, CONTEXT_DEPTH});
  }
  while (frontier.count) {
    Reaching next = vec_pop(&frontier);
    uint8_t *reach = &cutter->reach[reg_virtual_index(next.reg)];
    if (*reach > next.depth)
      continue;
    for (int version = 0; version < VERSIONS; version++) {
      const Instr *def = def_in(cutter, version, next.reg);
      if (!def)
        continue;
      if (!can_be_context(cutter, def)) {
        cutter->hides_context |= def->memory_count && is_unchanged(cutter, def);
        continue;
      }
      bool is_new = !is_unchanged(cutter, def);
      bool is_free = cutter->is_deep || def->opcode == OP_COPY || def->opcode == G_CONSTANT ||
                     def->opcode == G_FCONSTANT;
      if (!is_new && !is_free && !next.depth) {
        cutter->is_shallow = true;
        continue;
      }
      *reach = (is_new ? CONTEXT_DEPTH : next.depth) + 1;
      push_operands(cutter, &frontier, def, is_new ? CONTEXT_DEPTH : next.depth - !is_free);
    }
  }
}

static Instr *unlisted_def(Cutter *cutter, int version, Reg reg) {
  Instr *def = def_in(cutter, version, reg);
  if (!def || cutter->versions[version].is_listed[def->id])
    return NULL;
  for (uint32_t i = 0; i < instr_def_count(def) && can_be_context(cutter, def); i++)
    if (cutter->reach[reg_virtual_index(instr_reg(def, i))])
      return def;
  if (version == BEFORE)
    vec_push(cutter->arena, &cutter->inputs, reg);
  return NULL;
}

// Lists the instruction after the context that it reads.
static void list(Cutter *cutter, int number, Instr *last) {
  Version *version = &cutter->versions[number];
  Instrs pending = {0};
  vec_push(cutter->arena, &pending, last);
  version->is_listed[last->id] = true;
  while (pending.count) {
    Instr *def = NULL;
    each_operand (operand, vec_last(&pending))
      if (!def && operand_is_vreg(operand) && operand_is_use(operand))
        def = unlisted_def(cutter, number, operand->reg);
    if (def) {
      version->is_listed[def->id] = true;
      vec_push(cutter->arena, &pending, def);
    } else {
      vec_push(cutter->arena, &version->line, vec_pop(&pending));
    }
  }
}

static void list_version(Cutter *cutter, int number) {
  Version *version = &cutter->versions[number];
  vec_each (instr, &version->effects)
    list(cutter, number, *instr);
  vec_each (reg, &version->results) {
    Instr *def = unlisted_def(cutter, number, *reg);
    if (def)
      list(cutter, number, def);
  }
  // The old code ran all of its context, even what only the new code reads.
  for (uint32_t i = 0; number == BEFORE && i < version->function->vregs.count; i++) {
    Instr *def = cutter->reach[i] ? unlisted_def(cutter, number, reg_virtual(i)) : NULL;
    if (def)
      list(cutter, number, def);
  }
}

static Fragment fragment_of(const Version *version) {
  return (Fragment){version->function, version->line.items, version->line.count,
                    version->results.items, version->results.count};
}

// Makes the first result of the old code its opposite.
static void invert_result(Cutter *cutter, Function *before) {
  Version *version = &cutter->versions[BEFORE];
  Reg *result = version->results.items;
  Reg one = function_new_vreg(before, type_scalar(1)),
      opposite = function_new_vreg(before, type_scalar(1));
  Operand constant[] = {operand_def(one), operand_int(int_small(1, 1))};
  Operand inversion[] = {operand_def(opposite), operand_use(*result), operand_use(one)};
  vec_push(cutter->arena, &version->line,
           instr_new(before, G_CONSTANT, constant, COUNT_OF(constant)));
  vec_push(cutter->arena, &version->line, instr_new(before, G_XOR, inversion, COUNT_OF(inversion)));
  *result = opposite;
}

static Version new_version(const Function *function, uint32_t id_count, Arena *arena) {
  Version version = {function, arena_array(arena, Instr *, id_count),
                     .is_listed = arena_array(arena, bool, id_count)};
  each_block (block, function)
    each_instr (instr, block)
      version.by_id[instr->id] = instr;
  return version;
}

RewriteRegion region_of_rewrite(Function *before, const Function *after, uint32_t root,
                                bool is_deep, Arena *arena) {
  Cutter cutter = {arena,
                   root,
                   {new_version(before, after->instr_id_count, arena),
                    new_version(after, after->instr_id_count, arena)},
                   .reach =
                       arena_array(arena, uint8_t, MAX(before->vregs.count, after->vregs.count)),
                   .is_deep = is_deep};
  RewriteRegion region = {.is_straight = find_effects(&cutter)};
  if (!region.is_straight)
    return region;
  for (int version = 0; version < VERSIONS && cutter.inverted[version]; version++)
    vec_push(arena, &cutter.versions[version].results, cutter.inverted[version]);
  find_results(&cutter);
  mark_context(&cutter);
  list_version(&cutter, BEFORE);
  list_version(&cutter, AFTER);
  if (cutter.inverted[BEFORE])
    invert_result(&cutter, before);
  region.before = fragment_of(&cutter.versions[BEFORE]);
  region.after = fragment_of(&cutter.versions[AFTER]);
  region.inputs = cutter.inputs;
  region.is_shallow = cutter.is_shallow;
  region.hides_context = cutter.hides_context;
  return region;
}
