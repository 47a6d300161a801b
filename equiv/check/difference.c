#include "equiv/check/difference.h"

#include "combiner/dead_code.h"

Instr *difference_def(const Difference *difference, int version, Reg reg) {
  const Function *function =
      version == BEFORE ? difference->journal->before : difference->journal->after;
  return reg_virtual_index(reg) < function->vregs.count ? function_def(function, reg) : NULL;
}

static bool is_replaced(const Difference *difference, const Operand *old, const Operand *new) {
  return operand_is_vreg_use(old) && operand_is_vreg(new) &&
         !difference_def(difference, AFTER, old->reg) && old->subreg == new->subreg;
}

Instr *difference_instr(const Difference *difference, int version, uint32_t id) {
  return (version == BEFORE ? journal_old : journal_new)(difference->journal, id);
}

static bool has_stayed_the_same(const Difference *difference, uint32_t id) {
  const Instr *old = difference_instr(difference, BEFORE, id),
              *new = difference_instr(difference, AFTER, id);
  if (!old || !new || id == difference->root || !journal_same_but_operands(old, new))
    return false;
  for (uint32_t i = 0; i < old->operand_count; i++)
    if (!journal_same_operand(&old->operands[i], &new->operands[i]) &&
        !is_replaced(difference, &old->operands[i], &new->operands[i]))
      return false;
  return true;
}

bool difference_spares(Difference *difference, const Instr *instr) {
  enum { NOT_KNOWN, SAME, DIFFERENT };
  if (!journal_is_edited(difference->journal, instr))
    return true;
  MapValue *known = map_slot_number(difference->arena, &difference->sameness, instr->id);
  if (known->number == NOT_KNOWN)
    known->number = has_stayed_the_same(difference, instr->id) ? SAME : DIFFERENT;
  return known->number == SAME;
}

static bool steers(const Instr *instr) {
  return instr_is_phi(instr) || instr_has_property(instr, DESC_TERMINATOR);
}

bool instr_keeps_its_place(const Instr *instr) {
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
static bool find_inversion(Difference *difference, const Block *old_block, const Block *new_block) {
  Exit old = exit_of(old_block), new = exit_of(new_block);
  if (!old.condition || !new.condition || difference->inverted[BEFORE] ||
      old.taken == old.otherwise || old.taken != new.otherwise || old.otherwise != new.taken)
    return false;
  difference->inverted[BEFORE] = old.condition;
  difference->inverted[AFTER] = new.condition;
  return true;
}

// The part of a block that holds all its edited effects.
typedef struct Window {
  const Block *blocks[VERSIONS];
  const Instr *first[VERSIONS], *last[VERSIONS]; // of the edited effects
} Window;

typedef VEC(Window) Windows;

static Windows find_windows(Difference *difference) {
  Windows windows = {0};
  Map places = {0};
  vec_each (edited, &difference->journal->edited)
    for (int version = 0; version < VERSIONS; version++) {
      const Instr *instr = difference_instr(difference, version, (*edited)->id);
      if (!instr || !instr_keeps_its_place(instr))
        continue;
      uint32_t number = instr->block->number;
      MapValue *place = map_slot_number(difference->arena, &places, number);
      if (!place->number) {
        const JournalBlock *block = &difference->journal->blocks[number];
        vec_push(difference->arena, &windows, (Window){.blocks = {block->old, block->new}});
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
static const Instr *bound_of(const Difference *difference, const Instr *const ends[VERSIONS],
                             bool is_forward) {
  const Instr *bound = NULL;
  for (int version = 0; version < VERSIONS; version++) {
    const Instr *instr = ends[version];
    if (!instr)
      continue;
    while (instr && journal_is_edited(difference->journal, instr))
      instr = is_forward ? instr->next : instr->previous;
    if (!instr)
      return NULL;
    instr = difference_instr(difference, AFTER, instr->id);
    if (!bound || instr_precedes(bound, instr) == is_forward)
      bound = instr;
  }
  return bound;
}

static Instrs effects_in(Difference *difference, const Window *window, int version,
                         bool with_exit) {
  const Instr *above = bound_of(difference, window->first, false),
              *below = bound_of(difference, window->last, true);
  Instrs effects = {0};
  for (Instr *instr = above ? difference_instr(difference, version, above->id)->next
                            : window->blocks[version]->first;
       instr && !(below && instr->id == below->id); instr = instr->next)
    if (instr_keeps_its_place(instr) && (with_exit || !instr_has_property(instr, DESC_TERMINATOR)))
      vec_push(difference->arena, &effects, instr);
  return effects;
}

static bool are_twins(Difference *difference, const Instr *old, const Instr *new) {
  return old->id == new->id &&difference_spares(difference, old);
}

static void drop_common_ends(Difference *difference, Instrs *old, Instrs *new) {
  while (old->count && new->count && are_twins(difference, vec_last(old), vec_last(new))) {
    old->count--;
    new->count--;
  }
  for (; old->count && new->count &&are_twins(difference, *old->items, *new->items); old->count--) {
    old->items++;
    new->items++;
    new->count--;
  }
}

static bool find_effects(Difference *difference) {
  Windows windows = find_windows(difference);
  vec_each (window, &windows) {
    bool with_exit = !find_inversion(difference, window->blocks[BEFORE], window->blocks[AFTER]);
    Instrs effects[] = {effects_in(difference, window, BEFORE, with_exit),
                        effects_in(difference, window, AFTER, with_exit)};
    drop_common_ends(difference, &effects[BEFORE], &effects[AFTER]);
    if (!effects[BEFORE].count && !effects[AFTER].count)
      continue;
    if (difference->effects[BEFORE].count || difference->effects[AFTER].count)
      return false;
    for (int version = 0; version < VERSIONS; version++) {
      difference->effects[version] = effects[version];
      vec_each (instr, &effects[version])
        if (steers(*instr))
          return false;
    }
  }
  return true;
}

void difference_add_result(Difference *difference, Reg old, Reg new) {
  if (map_slot_number(difference->arena, &difference->compared, hash_pair(old, new))->number++)
    return;
  const Instr *def = difference_def(difference, BEFORE, old),
              *root = difference_instr(difference, BEFORE, difference->root);
  difference->leaves_root_block |= def && root && def->block != root->block;
  vec_push(difference->arena, &difference->results[BEFORE], old);
  vec_push(difference->arena, &difference->results[AFTER], new);
}

// For an operand of the new code. Whether it makes a register a result under its own name.
static bool compare_operand(Difference *difference, const Instr *user, uint32_t index) {
  if (instr_is_debug(user) || !difference_spares(difference, user) || instr_is_dead(user))
    return false;
  Reg old = instr_reg(difference_instr(difference, BEFORE, user->id), index),
      new = instr_reg(user, index);
  const Instr *def = difference_def(difference, AFTER, new);
  if (old == new && (!def || difference_spares(difference, def)))
    return false;
  difference_add_result(difference, old, new);
  return old == new;
}

// One reader that read the same register before is enough to make it a result.
static void compare_def(Difference *difference, Reg reg) {
  each_use (use, difference->journal->after, reg)
    if (compare_operand(difference, use->parent, (uint32_t)(use - use->parent->operands)))
      return;
}

// The results are what unchanged instructions read from changed ones, or in place of another.
static void find_results(Difference *difference) {
  Rewirings rewirings = journal_rewirings(difference->journal, difference->arena);
  vec_each (use, &rewirings)
    compare_operand(difference, use->instr, use->index);
  vec_each (edited, &difference->journal->edited) {
    const Instr *instr = difference_instr(difference, AFTER, (*edited)->id);
    for (uint32_t i = 0; instr && i < instr->operand_count; i++) {
      const Operand *operand = &instr->operands[i];
      if (operand_is_vreg_use(operand))
        compare_operand(difference, instr, i);
      else if (operand_is_vreg(operand) && !difference_spares(difference, instr))
        compare_def(difference, operand->reg);
    }
  }
}

bool difference_find(Difference *difference, const Journal *journal, uint32_t root, Arena *arena) {
  *difference = (Difference){arena, journal, .root = root};
  if (!find_effects(difference))
    return false;
  for (int version = 0; version < VERSIONS && difference->inverted[version]; version++)
    vec_push(arena, &difference->results[version], difference->inverted[version]);
  find_results(difference);
  return true;
}
