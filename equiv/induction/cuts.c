// Chooses the blocks at which regions start, and guesses which are partners. GlobalISel keeps
// nearly all blocks, so usually each is a region. A wrong guess only loses the proof.
#include "equiv/induction/proof.h"
#include "mir/cfg.h"

static Cuts no_cuts(Arena *arena, const Function *function) {
  uint32_t count = function->block_number_count;
  Cuts cuts = {cfg_reverse_post_order(arena, function), arena_array(arena, uint32_t, count),
               arena_array(arena, bool, count), arena_array(arena, const Block *, count)};
  for (uint32_t i = 0; i < cuts.order.count; i++)
    cuts.place[cuts.order.items[i]->number] = i;
  return cuts;
}

static void pair(Cuts cuts[2], const Block *before, const Block *after) {
  if (cuts[BEFORE].is_head[before->number] || cuts[AFTER].is_head[after->number])
    return;
  cuts[BEFORE].is_head[before->number] = cuts[AFTER].is_head[after->number] = true;
  cuts[BEFORE].partner[before->number] = after;
  cuts[AFTER].partner[after->number] = before;
}

static uint32_t block_count(const Function *function) {
  uint32_t count = 0;
  each_block (block, function)
    count++;
  return count;
}

// A block that a combiner made has no number in any source.
static uint32_t number_of(const Block *block) {
  return block->number_in_source == NO_NUMBER ? block->number : block->number_in_source;
}

// False if it pairs all blocks as the layout does.
static bool pair_by_key(Arena *arena, const Function *const functions[2], CutKind kind,
                        Cuts cuts[2]) {
  Map by_key = {0};
  uint32_t place = 0;
  each_block (block, functions[BEFORE])
    map_slot_number(arena, &by_key, kind == CUT_BY_NUMBER ? number_of(block) : place++)->constant =
        block;
  const Block *beside = functions[BEFORE]->first;
  bool is_as_layout = true;
  place = 0;
  each_block (block, functions[AFTER]) {
    const MapValue *found =
        map_find_number(&by_key, kind == CUT_BY_LAYOUT ? place++ : number_of(block));
    if (found)
      pair(cuts, found->constant, block);
    is_as_layout &= found && found->constant == beside;
    beside = beside ? beside->next : NULL;
  }
  return kind == CUT_BY_LAYOUT || !is_as_layout || beside;
}

static bool has_effects(const Block *block) {
  enum { EFFECTS = DESC_CALL | DESC_SIDE_EFFECTS | DESC_MAY_LOAD | DESC_MAY_STORE | DESC_TRAP };
  return block->live_ins.count ||
         each_finds(each_instr (instr, block),
                    !instr_is_phi(instr) && !instr_has_property(instr, DESC_BRANCH) &&
                        (instr_has_property(instr, EFFECTS) || instr->opcode == OP_LIFETIME_START ||
                         instr->opcode == OP_LIFETIME_END));
}

// A block joins the region of its predecessors, unless they are of several or come later, or it has
// effects and the region may bypass it.
static void cut_by_structure(Arena *arena, const Function *function, Cuts *cuts) {
  const Block **region_of = arena_array(arena, const Block *, function->block_number_count);
  uint32_t *ways_out = arena_array(arena, uint32_t, function->block_number_count);
  vec_each (each, &cuts->order) {
    const Block *block = *each;
    const Block *region =
        block->predecessors.count ? region_of[block->predecessors.items[0]->number] : NULL;
    bool joins = region && block != function->first &&
                 !vec_any(from, &block->predecessors, region_of[(*from)->number] != region) &&
                 (ways_out[region->number] == block->predecessors.count || !has_effects(block));
    region = region_of[block->number] = joins ? region : block;
    cuts->is_head[block->number] = !joins;
    ways_out[region->number] +=
        MAX(block->successors.count, 1U) - (joins ? block->predecessors.count : 0);
  }
}

bool cuts_choose(Arena *arena, const Function *const functions[2], CutKind kind, Cuts cuts[2]) {
  if (kind == CUT_BY_LAYOUT && block_count(functions[BEFORE]) != block_count(functions[AFTER]))
    return false;
  for (unsigned version = BEFORE; version <= AFTER; version++)
    cuts[version] = no_cuts(arena, functions[version]);
  pair(cuts, functions[BEFORE]->first, functions[AFTER]->first);
  if (kind != CUT_BY_STRUCTURE)
    return pair_by_key(arena, functions, kind, cuts);
  for (unsigned version = BEFORE; version <= AFTER; version++)
    cut_by_structure(arena, functions[version], &cuts[version]);
  return functions[BEFORE]->first->next || functions[AFTER]->first->next;
}
