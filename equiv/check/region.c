// A region holds the changed instructions that have side effects, the defs of the changed values,
// and enough of their inputs to establish the facts that a rule may have used.
#include "equiv/check/region.h"

#include "combiner/dead_code.h"
#include "equiv/check/difference.h"

enum { CONTEXT_DEPTH = 8 }; // known bits look 6 deep

typedef struct Version {
  Instrs line;
  Map listed; // by id
} Version;

typedef struct Cutter {
  Arena *arena;
  Difference difference;
  Version versions[VERSIONS];
  Map reach; // by register: 0 for an input, else how much further the context goes, plus 1
  Regs reached;
  Regs inputs;
  bool is_deep, is_shallow, hides_context;
  const Instr *first_load; // of the context
} Cutter;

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
  if (!instr_keeps_its_place(def))
    return true;
  if (!instr_is_load(def) || def->memory_count != 1 || !memory_is_simple(def->memory[0]) ||
      cutter->difference.effects[BEFORE].count || cutter->difference.effects[AFTER].count)
    return false;
  const Instr *load = difference_instr(&cutter->difference, BEFORE, def->id);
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
    if (operand_is_vreg_use(operand))
      vec_push(cutter->arena, frontier, (Reaching){operand->reg, depth});
}

// Both versions must compute the same registers, or an input of one would be bound in the other.
static void mark_context(Cutter *cutter) {
  Frontier frontier = {0};
  for (int version = 0; version < VERSIONS; version++) {
    vec_each (instr, &cutter->difference.effects[version])
      push_operands(cutter, &frontier, *instr, CONTEXT_DEPTH);
    vec_each (reg, &cutter->difference.results[version])
      vec_push(cutter->arena, &frontier, (Reaching){*reg, CONTEXT_DEPTH});
  }
  while (frontier.count) {
    Reaching next = vec_pop(&frontier);
    uint64_t *reach = &map_slot_number(cutter->arena, &cutter->reach, next.reg)->number;
    if (*reach > next.depth)
      continue;
    for (int version = 0; version < VERSIONS; version++) {
      const Instr *def = difference_def(&cutter->difference, version, next.reg);
      if (!def)
        continue;
      if (!can_be_context(cutter, def)) {
        cutter->hides_context |= def->memory_count && difference_spares(&cutter->difference, def);
        continue;
      }
      bool is_new = !difference_spares(&cutter->difference, def);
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
  each_use (use, cutter->difference.journal->after, reg) {
    const Instr *user = use->parent;
    if (instr_is_debug(user))
      continue;
    if (!*steps || instr_keeps_its_place(user))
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
    const Instr *def = difference_def(&cutter->difference, AFTER, *reg);
    if (def && def->opcode == G_FREEZE && difference_spares(&cutter->difference, def) &&
        stays_in_use(cutter, *reg, &(uint32_t){MOST_STEPS})) {
      difference_add_result(&cutter->difference, *reg, *reg);
      cutter->hides_context = true;
    }
  }
}

static bool is_reached(const Cutter *cutter, Reg reg) {
  const MapValue *reach = map_find_number(&cutter->reach, reg);
  return reach && reach->number;
}

static Instr *unlisted_def(Cutter *cutter, int version, Reg reg) {
  Instr *def = difference_def(&cutter->difference, version, reg);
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
      if (!def && operand_is_vreg_use(operand))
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
  vec_each (instr, &cutter->difference.effects[number])
    list(cutter, number, *instr);
  vec_each (reg, &cutter->difference.results[number]) {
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

static Fragment fragment_of(const Cutter *cutter, int number, const Function *function) {
  const Instrs *line = &cutter->versions[number].line;
  const Regs *results = &cutter->difference.results[number];
  return (Fragment){function, line->items, line->count, results->items, results->count};
}

// Makes the first result of the old code its opposite.
static void invert_result(Cutter *cutter, Function *before) {
  Version *version = &cutter->versions[BEFORE];
  Reg *result = cutter->difference.results[BEFORE].items;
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
  Cutter cutter = {arena, .is_deep = is_deep};
  RewriteRegion region = {.is_straight = difference_find(&cutter.difference, journal, root, arena)};
  if (!region.is_straight)
    return region;
  mark_context(&cutter);
  compare_frozen_context(&cutter);
  list_version(&cutter, BEFORE);
  list_version(&cutter, AFTER);
  if (cutter.difference.inverted[BEFORE])
    invert_result(&cutter, journal->before);
  region.before = fragment_of(&cutter, BEFORE, journal->before);
  region.after = fragment_of(&cutter, AFTER, journal->after);
  region.inputs = cutter.inputs;
  region.is_shallow = cutter.is_shallow;
  region.hides_context = cutter.hides_context || cutter.difference.leaves_root_block;
  return region;
}
