// A region holds the changed instructions that have side effects, the defs of the changed values,
// and enough of their inputs to establish the facts that a rule may have used.
#include "equiv/check/region.h"

#include "combiner/dead_code.h"

enum { CONTEXT_DEPTH = 8 }; // known bits look 6 deep
enum { BEFORE, AFTER, VERSIONS };

typedef struct Version {
  const Function *function;
  Instrs effects; // those that differ, and any between them
  Instrs line;
  Map listed; // by id
  Regs results;
} Version;

typedef struct Cutter {
  Arena *arena;
  const Journal *journal;
  uint32_t root;
  Version versions[VERSIONS];
  Map reach; // by register: 0 for an input, else how much further the context goes, plus 1
  Regs reached;
  Map sameness; // by id, for is_unchanged
  Regs inputs;
  bool is_deep, is_shallow, hides_context;
  Map compared;
  const Instr *first_load; // of the context
  Reg inverted[VERSIONS];  // the conditions of a branch whose targets were exchanged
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

static Instr *instr_in(const Cutter *cutter, int version, uint32_t id) {
  return (version == BEFORE ? journal_old : journal_new)(cutter->journal, id);
}

static bool has_stayed_the_same(const Cutter *cutter, uint32_t id) {
  const Instr *old = instr_in(cutter, BEFORE, id), *new = instr_in(cutter, AFTER, id);
  if (!old || !new || id == cutter->root || !journal_same_but_operands(old, new))
    return false;
  for (uint32_t i = 0; i < old->operand_count; i++)
    if (!journal_same_operand(&old->operands[i], &new->operands[i]) &&
        !is_replaced(cutter, &old->operands[i], &new->operands[i]))
      return false;
  return true;
}

// Whether it is as it was, but for reading the replacement of a register.
static bool is_unchanged(Cutter *cutter, const Instr *instr) {
  enum { NOT_KNOWN, SAME, DIFFERENT };
  if (!journal_is_edited(cutter->journal, instr))
    return true;
  MapValue *known = map_slot_number(cutter->arena, &cutter->sameness, instr->id);
  if (known->number == NOT_KNOWN)
    known->number = has_stayed_the_same(cutter, instr->id) ? SAME : DIFFERENT;
  return known->number == SAME;
}

static bool steers(const Instr *instr) {
  return instr_is_phi(instr) || instr_has_property(instr, DESC_TERMINATOR);
}

// Whether its place among the others matters.
static bool has_effect(const Instr *instr) {
  if (instr_is_debug(instr))
    return false;
  if (steers(instr))
    return true;
  return any_operand(operand, instr, operand_is_physical(operand)) ||
         opcode_is_target(instr->opcode) || instr->memory_count ||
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

// The part of a block that holds all its edited effects.
typedef struct Window {
  const Block *blocks[VERSIONS];
  const Instr *first[VERSIONS], *last[VERSIONS]; // of the edited effects
} Window;

typedef VEC(Window) Windows;

static Windows find_windows(Cutter *cutter) {
  Windows windows = {0};
  Map places = {0};
  vec_each (edited, &cutter->journal->edited)
    for (int version = 0; version < VERSIONS; version++) {
      const Instr *instr = instr_in(cutter, version, (*edited)->id);
      if (!instr || !has_effect(instr))
        continue;
      uint32_t number = instr->block->number;
      MapValue *place = map_slot_number(cutter->arena, &places, number);
      if (!place->number) {
        const JournalBlock *block = &cutter->journal->blocks[number];
        vec_push(cutter->arena, &windows, (Window){.blocks = {block->old, block->new}});
        place->number = windows.count;
      }
      Window *window = &windows.items[place->number - 1];
      if (!window->first[version] || instr_precedes(instr, window->first[version]))
        window->first[version] = instr;
      if (!window->last[version] || instr_precedes(window->last[version], instr))
        window->last[version] = instr;
    }
  return windows;
}

// The nearest instruction that was not edited and is beyond those of both versions; or NULL.
static const Instr *bound_of(const Cutter *cutter, const Instr *const ends[VERSIONS],
                             bool is_forward) {
  const Instr *bound = NULL;
  for (int version = 0; version < VERSIONS; version++) {
    const Instr *instr = ends[version];
    if (!instr)
      continue;
    while (instr && journal_is_edited(cutter->journal, instr))
      instr = is_forward ? instr->next : instr->previous;
    if (!instr)
      return NULL;
    instr = instr_in(cutter, AFTER, instr->id);
    if (!bound || instr_precedes(bound, instr) == is_forward)
      bound = instr;
  }
  return bound;
}

static Instrs effects_in(Cutter *cutter, const Window *window, int version, bool with_exit) {
  const Instr *above = bound_of(cutter, window->first, false),
              *below = bound_of(cutter, window->last, true);
  Instrs effects = {0};
  for (Instr *instr = above ? instr_in(cutter, version, above->id)->next
                            : window->blocks[version]->first;
       instr && !(below && instr->id == below->id); instr = instr->next)
    if (has_effect(instr) && (with_exit || !instr_has_property(instr, DESC_TERMINATOR)))
      vec_push(cutter->arena, &effects, instr);
  return effects;
}

static bool are_twins(Cutter *cutter, const Instr *old, const Instr *new) {
  return old->id == new->id &&is_unchanged(cutter, old);
}

static void drop_common_ends(Cutter *cutter, Instrs *old, Instrs *new) {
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

// False unless they are in one block, and none affects control flow.
static bool find_effects(Cutter *cutter) {
  Version *versions = cutter->versions;
  Windows windows = find_windows(cutter);
  vec_each (window, &windows) {
    bool with_exit = !find_inversion(cutter, window->blocks[BEFORE], window->blocks[AFTER]);
    Instrs effects[] = {effects_in(cutter, window, BEFORE, with_exit),
                        effects_in(cutter, window, AFTER, with_exit)};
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
  return true;
}

static void compare(Cutter *cutter, Reg old, Reg new) {
  if (map_slot_number(cutter->arena, &cutter->compared, hash_pair(old, new))->number++)
    return;
  const Instr *def = def_in(cutter, BEFORE, old), *root = instr_in(cutter, BEFORE, cutter->root);
  cutter->hides_context |= def && root && def->block != root->block;
  vec_push(cutter->arena, &cutter->versions[BEFORE].results, old);
  vec_push(cutter->arena, &cutter->versions[AFTER].results, new);
}

// For an operand of the new code. Whether it makes a register a result under its own name.
static bool compare_operand(Cutter *cutter, const Instr *user, uint32_t index) {
  if (instr_is_debug(user) || !is_unchanged(cutter, user) || instr_is_dead(user))
    return false;
  Reg old = instr_reg(instr_in(cutter, BEFORE, user->id), index), new = instr_reg(user, index);
  const Instr *def = def_in(cutter, AFTER, new);
  if (old == new && (!def || is_unchanged(cutter, def)))
    return false;
  compare(cutter, old, new);
  return old == new;
}

// One reader that read the same register before is enough to make it a result.
static void compare_def(Cutter *cutter, Reg reg) {
  each_use (use, function_of(cutter, AFTER), reg)
    if (compare_operand(cutter, use->parent, (uint32_t)(use - use->parent->operands)))
      return;
}

// The results are what unchanged instructions read from changed ones, or in place of another.
static void find_results(Cutter *cutter) {
  Rewirings rewirings = journal_rewirings(cutter->journal, cutter->arena);
  vec_each (use, &rewirings)
    compare_operand(cutter, use->instr, use->index);
  vec_each (edited, &cutter->journal->edited) {
    const Instr *instr = instr_in(cutter, AFTER, (*edited)->id);
    for (uint32_t i = 0; instr && i < instr->operand_count; i++) {
      const Operand *operand = &instr->operands[i];
      if (operand_is_vreg(operand) && operand_is_use(operand))
        compare_operand(cutter, instr, i);
      else if (operand_is_vreg(operand) && !is_unchanged(cutter, instr))
        compare_def(cutter, operand->reg);
    }
  }
}

// ---- The context ----

// Whether nothing between them may write memory, as far as a short look tells.
static bool see_same_memory(const Instr *a, const Instr *b) {
  enum { FARTHEST = 64, WRITES = DESC_MAY_STORE | DESC_CALL | DESC_SIDE_EFFECTS };
  if (a->block != b->block)
    return false;
  if (instr_precedes(b, a))
    SWAP(a, b);
  for (uint32_t i = 0; a != b && i < FARTHEST; i++, a = a->next)
    if (instr_effects(a) & WRITES || (a->memory_count && instr_has_ordered_access(a)))
      return false;
  return a == b;
}

// A load of the context may be placed anywhere only if the region leaves memory alone, and all its
// loads then read one memory. So the first to be asked about decides which others may join it.
static bool can_be_context(Cutter *cutter, const Instr *def) {
  if (!has_effect(def))
    return true;
  if (!instr_is_load(def) || def->memory_count != 1 || !memory_is_simple(def->memory[0]) ||
      cutter->versions[BEFORE].effects.count || cutter->versions[AFTER].effects.count)
    return false;
  const Instr *load = instr_in(cutter, BEFORE, def->id);
  if (!cutter->first_load)
    cutter->first_load = load;
  return load &&
         (load->memory[0]->flags & MEMORY_INVARIANT || see_same_memory(cutter->first_load, load));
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
    uint64_t *reach = &map_slot_number(cutter->arena, &cutter->reach, next.reg)->number;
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
      if (!*reach)
        vec_push(cutter->arena, &cutter->reached, next.reg);
      *reach = (is_new ? CONTEXT_DEPTH : next.depth) + 1;
      push_operands(cutter, &frontier, def, is_new ? CONTEXT_DEPTH : next.depth - !is_free);
    }
  }
}

// Whether it will still be read when the dead code is gone. True if that is not soon found out.
static bool stays_in_use(const Cutter *cutter, Reg reg, uint32_t *steps) {
  each_use (use, function_of(cutter, AFTER), reg) {
    const Instr *user = use->parent;
    if (instr_is_debug(user))
      continue;
    if (!*steps || has_effect(user))
      return true;
    --*steps;
    for (uint32_t i = 0; i < instr_def_count(user); i++)
      if (stays_in_use(cutter, instr_reg(user, i), steps))
        return true;
  }
  return false;
}

// The rest of the function sees what a G_FREEZE of the context chose, so the old code may not
// choose again to match the new.
static void compare_frozen_context(Cutter *cutter) {
  enum { MOST_STEPS = 32 };
  vec_each (reg, &cutter->reached) {
    const Instr *def = def_in(cutter, AFTER, *reg);
    if (def && def->opcode == G_FREEZE && is_unchanged(cutter, def) &&
        stays_in_use(cutter, *reg, &(uint32_t){MOST_STEPS})) {
      compare(cutter, *reg, *reg);
      cutter->hides_context = true;
    }
  }
}

static bool is_reached(const Cutter *cutter, Reg reg) {
  const MapValue *reach = map_find_number(&cutter->reach, reg);
  return reach && reach->number;
}

static Instr *unlisted_def(Cutter *cutter, int version, Reg reg) {
  Instr *def = def_in(cutter, version, reg);
  if (!def || map_find_number(&cutter->versions[version].listed, def->id))
    return NULL;
  for (uint32_t i = 0; i < instr_def_count(def) && can_be_context(cutter, def); i++)
    if (is_reached(cutter, instr_reg(def, i)))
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
  map_slot_number(cutter->arena, &version->listed, last->id);
  while (pending.count) {
    Instr *def = NULL;
    each_operand (operand, vec_last(&pending))
      if (!def && operand_is_vreg(operand) && operand_is_use(operand))
        def = unlisted_def(cutter, number, operand->reg);
    if (def) {
      map_slot_number(cutter->arena, &version->listed, def->id);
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
  for (uint32_t i = 0; number == BEFORE && i < cutter->reached.count; i++) {
    Instr *def = unlisted_def(cutter, number, cutter->reached.items[i]);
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

RewriteRegion region_of_rewrite(const Journal *journal, uint32_t root, bool is_deep, Arena *arena) {
  Cutter cutter = {arena,
                   journal,
                   root,
                   {{.function = journal->before}, {.function = journal->after}},
                   .is_deep = is_deep};
  RewriteRegion region = {.is_straight = find_effects(&cutter)};
  if (!region.is_straight)
    return region;
  for (int version = 0; version < VERSIONS && cutter.inverted[version]; version++)
    vec_push(arena, &cutter.versions[version].results, cutter.inverted[version]);
  find_results(&cutter);
  mark_context(&cutter);
  compare_frozen_context(&cutter);
  list_version(&cutter, BEFORE);
  list_version(&cutter, AFTER);
  if (cutter.inverted[BEFORE])
    invert_result(&cutter, journal->before);
  region.before = fragment_of(&cutter.versions[BEFORE]);
  region.after = fragment_of(&cutter.versions[AFTER]);
  region.inputs = cutter.inputs;
  region.is_shallow = cutter.is_shallow;
  region.hides_context = cutter.hides_context;
  return region;
}
