// The edits of mir/cfg.h.
#include "mir/cfg.h"
#include "mir/reg_set.h"

// ---- Edges and phi entries ----

#define each_phi(phi, block)                                                                       \
  for (Instr *phi = (block)->first; phi && instr_is_phi(phi); phi = phi->next)

static void unlink_edge(Block *block, Block *successor) {
  vec_keep(edge, &block->successors, edge->block != successor);
  vec_keep(predecessor, &successor->predecessors, *predecessor != block);
}

void cfg_forget_edge(Block *block, Block *successor) {
  unlink_edge(block, successor);
  normalize_probabilities(block->successors.items, block->successors.count);
  each_phi (phi, successor) {
    for (uint32_t entry; (entry = phi_entry(phi, block));) {
      instr_remove_operand(phi, entry + 1);
      instr_remove_operand(phi, entry);
    }
  }
}

// Gives `to` an edge like one of `from`'s, with the same phi values.
static void copy_edge(Block *from, Block *to, Successor edge) {
  block_add_successor(to, edge.block, edge.probability);
  each_phi (phi, edge.block) {
    uint32_t entry = phi_entry(phi, from);
    if (entry) {
      instr_add_operand(from->function, phi, phi->operands[entry]);
      instr_add_operand(from->function, phi, operand_block(to));
    }
  }
}

// Hands an edge over, in place at its far end. The caller drops it from `from`'s successors.
static void move_edge(Block *from, Block *to, Successor edge) {
  vec_push(&to->function->arena, &to->successors, edge);
  vec_each (predecessor, &edge.block->predecessors)
    if (*predecessor == from)
      *predecessor = to;
  each_phi (phi, edge.block) {
    for (uint32_t entry; (entry = phi_entry(phi, from));)
      phi->operands[entry + 1].block = to;
  }
}

void cfg_move_instrs(Instr *first, Block *to) {
  // Moving an instruction takes it out of its bundle, so the marks are put back.
  bool bundled = false;
  for (Instr *instr = first, *next; instr; instr = next) {
    next = instr->next;
    bool next_bundled = next && next->bundled_with_previous;
    instr_move(instr, to, NULL);
    instr->bundled_with_previous = bundled;
    bundled = next_bundled;
  }
}

// ---- Branches ----

static bool names_block(const Instr *instr, const Block *target) {
  if (instr_is_phi(instr))
    return false;
  return any_operand(operand, instr, operand->kind == OPERAND_BLOCK && operand->block == target);
}

// In [first, end).
static bool any_names_block(const Instr *first, const Instr *end, const Block *target) {
  for (; first != end; first = first->next)
    if (names_block(first, target))
      return true;
  return false;
}

static bool any_has_property(const Instr *first, const Instr *end, uint32_t properties) {
  for (; first != end; first = first->next)
    if (instr_has_property(first, properties))
      return true;
  return false;
}

static bool is_plain_branch(const Instr *instr) {
  return instr_has_property(instr, DESC_BRANCH) && instr_block_operand(instr) &&
         !instr_has_property(instr, DESC_INDIRECT_BRANCH | DESC_CALL) &&
         !instr->bundled_with_previous && instr_def_count(instr) == 0;
}

static bool ends_in_plain_branches(const Block *block) {
  for (const Instr *instr = block_first_terminator(block); instr; instr = instr->next)
    if (!instr_is_debug(instr) && !is_plain_branch(instr))
      return false;
  return true;
}

static void erase_terminators(Block *block) {
  for (Instr *terminator; (terminator = block_first_terminator(block));)
    instr_erase(terminator);
}

// The target's plain jump. Where there is a pseudo-instruction for it, that is the one in use.
static uint32_t target_jump_opcode(const Target *target) {
  const uint32_t wanted = DESC_BRANCH | DESC_BARRIER | DESC_TERMINATOR;
  const uint32_t unwanted = DESC_INDIRECT_BRANCH | DESC_RETURN | DESC_CALL | DESC_GENERIC;
  uint32_t found = G_BR;
  for (uint32_t opcode = OPCODE_TARGET_FIRST; opcode < target_opcode_count(target); opcode++) {
    uint32_t properties = target_instr_properties(target, opcode);
    if ((properties & (wanted | unwanted)) != wanted)
      continue;
    InstrDesc desc = target_instr(target, opcode);
    if (desc.operand_count != 1 || desc.operands[0].reg_class != REG_CLASS_NONE ||
        desc.implicit_uses.count || desc.implicit_defs.count)
      continue;
    if (properties & DESC_PSEUDO)
      return opcode;
    found = found == G_BR ? opcode : found;
  }
  return found;
}

static bool has_generic_code(const Function *function) {
  vec_each (vreg, &function->vregs)
    if (type_is_valid(vreg->type))
      return !function->selected;
  return false;
}

static void append_jump(Block *block, Block *target) {
  Function *function = block->function;
  uint32_t opcode = has_generic_code(function) ? G_BR : target_jump_opcode(function->target);
  Operand operand = operand_block(target);
  block_insert(block, NULL, instr_new(function, opcode, &operand, 1));
}

// ---- Splitting ----

static void step_back(const Target *target, const Instr *instr, uint32_t *live) {
  each_operand (operand, instr) {
    if (operand->kind == OPERAND_REG_MASK)
      for (uint32_t word = 0; word < target_reg_set_words(target); word++)
        live[word] &= operand->regs.set[word];
    else if (operand_is_def(operand) && reg_is_physical(operand->reg))
      reg_set_remove_with_parts(target, live, operand->reg);
  }
  each_operand (operand, instr)
    if (operand_is_use(operand) && reg_is_physical(operand->reg) &&
        !(operand->state & (REG_UNDEF | REG_INTERNAL | REG_DEBUG)))
      reg_set_add(live, operand->reg);
}

// The physical registers that are read from `position` on before they are written.
static Regs physical_live_before(Arena *arena, const Block *block, const Instr *position) {
  const Target *target = block->function->target;
  uint32_t *live = arena_array(arena, uint32_t, target_reg_set_words(target));
  uint32_t *reserved = arena_array(arena, uint32_t, target_reg_set_words(target));
  vec_each (edge, &block->successors)
    if (!edge->block->is_landing_pad)
      vec_each (live_in, &edge->block->live_ins)
        reg_set_add(live, live_in->reg);
  for (const Instr *instr = block->last; position && instr != position->previous;
       instr = instr->previous)
    step_back(target, instr, live);
  target_reserved_regs(target, RESERVED_PLAIN, STR(""), reserved);
  Regs regs = {0};
  for (Reg reg = 1; block->function->tracks_liveness && reg < target_reg_count(target); reg++)
    if (reg_set_has(live, reg) && !reg_set_has(reserved, reg))
      vec_push(arena, &regs, reg);
  return regs;
}

static bool first_half_takes(const Block *block, const Instr *position, const Block *successor) {
  if (successor->is_landing_pad)
    return any_has_property(block->first, position, DESC_CALL) &&
           !any_has_property(position, NULL, DESC_CALL);
  return successor->is_inline_asm_target && any_names_block(block->first, position, successor);
}

// For a successor that the first half takes.
static bool second_half_takes(const Block *second, const Block *successor) {
  return any_names_block(second->first, NULL, successor) ||
         any_has_property(second->first, NULL, DESC_INDIRECT_BRANCH) ||
         (successor == second->next && !successor->is_landing_pad &&
          block_can_fall_through(second));
}

static bool phi_values_precede(const Block *block, const Instr *position, const Block *successor) {
  each_phi (phi, successor) {
    uint32_t entry = phi_entry(phi, block);
    const Instr *def = entry ? function_def(block->function, instr_reg(phi, entry)) : NULL;
    if (def && position && def->block == block && !instr_precedes(def, position))
      return false;
  }
  return true;
}

// Whether a call frame is open before `position` and not at the block's end, or the reverse.
static bool changes_call_frame(const Target *target, const Instr *position) {
  int balance = 0;
  for (; position; position = position->next)
    balance += (position->opcode == target_call_frame_setup(target)) -
               (position->opcode == target_call_frame_destroy(target));
  return balance != 0;
}

static bool can_split(const Block *block, const Instr *position, const Regs *live) {
  const Function *function = block->function;
  if (position && (instr_is_phi(position) || position->bundled_with_previous))
    return false;
  if (any_has_property(block->first, position, DESC_TERMINATOR | DESC_BARRIER))
    return false;
  vec_each (reg, live) // while there may be phis, values cross edges in virtual registers only
    if (!function->no_phis && target_reg_in_allocatable_class(function->target, *reg))
      return false;
  vec_each (edge, &block->successors)
    if (first_half_takes(block, position, edge->block) &&
        (!phi_values_precede(block, position, edge->block) ||
         changes_call_frame(function->target, position)))
      return false;
  return true;
}

static uint32_t call_frame_size_at_end(const Block *block) {
  const Target *target = block->function->target;
  for (const Instr *instr = block->last; instr; instr = instr->previous) {
    if (instr->opcode == target_call_frame_destroy(target))
      return 0;
    if (instr->opcode == target_call_frame_setup(target))
      return (uint32_t)(instr->operands[0].immediate + instr->operands[1].immediate);
  }
  return block->call_frame_size;
}

static Block *split(Arena *scratch, Block *block, Instr *position) {
  Regs live = physical_live_before(scratch, block, position);
  if (!can_split(block, position, &live))
    return NULL;
  bool *stays = arena_array(scratch, bool, block->successors.count);
  for (uint32_t i = 0; i < block->successors.count; i++)
    stays[i] = first_half_takes(block, position, block->successors.items[i].block);

  Block *second = function_new_block(block->function, block);
  cfg_move_instrs(position, second);
  second->call_frame_size = call_frame_size_at_end(block);
  vec_each (reg, &live)
    vec_push(&block->function->arena, &second->live_ins, (LiveIn){*reg, ALL_LANES});

  uint32_t kept = 0;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    Successor edge = block->successors.items[i];
    if (!stays[i]) {
      move_edge(block, second, edge);
      continue;
    }
    if (second_half_takes(second, edge.block))
      copy_edge(block, second, edge);
    block->successors.items[kept++] = (Successor){edge.block, 0};
  }
  block->successors.count = kept;
  block_add_successor(block, second, PROBABILITY_ONE);
  if (kept)
    normalize_probabilities(second->successors.items, second->successors.count);
  return second;
}

Block *cfg_split_block(Block *block, Instr *position) {
  Arena scratch = {0};
  Block *second = split(&scratch, block, position);
  arena_free(&scratch);
  return second;
}

// ---- Removing an edge ----

// A successor other than `except` that a branch can take.
static Block *other_way(const Block *block, const Block *except) {
  Block *found = NULL;
  const Instr *terminator = block_first_terminator(block);
  vec_each (edge, &block->successors) {
    Block *way = edge->block;
    if (way == except || way->is_landing_pad)
      continue;
    if (!way->is_inline_asm_target || any_names_block(terminator, NULL, way))
      return way;
    if (way == block->next && block_can_fall_through(block))
      found = way;
  }
  return found;
}

// The table need not be named by the branch itself, so it is known by its entries.
static bool can_jump_through(const Block *block, const Blocks *table) {
  return !vec_any(entry, table, !block_has_successor(block, *entry)) &&
         any_has_property(block_first_terminator(block), NULL, DESC_INDIRECT_BRANCH);
}

static bool remove_indirect_way(Block *block, Block *successor) {
  Blocks *own = NULL;
  vec_each (table, &block->function->jump_tables) {
    if (!vec_any(entry, table, *entry == successor) || !can_jump_through(block, table))
      continue;
    vec_each (predecessor, &successor->predecessors)
      if (*predecessor != block && can_jump_through(*predecessor, table))
        return false;
    if (own)
      return false;
    own = table;
  }
  Block *other = other_way(block, successor);
  if (own && !other)
    own->count = 0;
  for (uint32_t i = 0; own && i < own->count; i++)
    if (own->items[i] == successor)
      own->items[i] = other;
  if (!other)
    erase_terminators(block);
  return true;
}

static bool remove_direct_way(Block *block, Block *successor) {
  if (!ends_in_plain_branches(block))
    return false;
  Block *other = other_way(block, successor);
  for (Instr *instr = block_first_terminator(block), *next; instr; instr = next) {
    next = instr->next;
    if (names_block(instr, successor))
      instr_erase(instr);
  }
  bool falls_right = block->next != successor && block->next &&
                     block_has_successor(block, block->next) && !block->next->is_landing_pad;
  if (!other || !block_can_fall_through(block) || falls_right)
    return true;
  // The way out that no branch names has gone, so the last conditional branch is always taken.
  Instr *last = block->last;
  while (last && instr_is_debug(last))
    last = last->previous;
  if (last && is_plain_branch(last)) {
    other = instr_block_operand(last);
    instr_erase(last);
  }
  append_jump(block, other);
  return true;
}

bool cfg_remove_edge(Block *block, Block *successor) {
  Instr *terminator = block_first_terminator(block);
  if (!block_has_successor(block, successor) ||
      any_names_block(block->first, terminator, successor))
    return false;
  if (!successor->is_landing_pad) {
    bool indirect = any_has_property(terminator, NULL, DESC_INDIRECT_BRANCH);
    if (indirect && any_names_block(terminator, NULL, successor))
      return false;
    if (!(indirect ? remove_indirect_way : remove_direct_way)(block, successor))
      return false;
  }
  cfg_forget_edge(block, successor);
  return true;
}

// ---- Merging and erasing blocks ----

// Only a table that no branch uses any more can name a block that is about to go.
static void drop_table_entries(Function *function, const Block *erased, const CfgWalk *walk) {
  vec_each (table, &function->jump_tables) {
    vec_keep(entry, table, *entry != erased && (!walk || walk->place[(*entry)->number]));
  }
}

void phi_become_copy(Instr *phi) {
  while (phi->operand_count > 2)
    instr_remove_operand(phi, phi->operand_count - 1);
  phi->opcode = OP_COPY;
  phi->flags = 0;
}

static bool can_merge(const Block *block, const Block *second) {
  if (second == block || second == block->function->first || second->predecessors.count != 1 ||
      second->is_landing_pad || second->is_funclet_entry || second->is_inline_asm_target ||
      second->has_address_taken || second->ir_address_taken.size || second->save_point ||
      second->restore_point)
    return false;
  return ends_in_plain_branches(block) &&
         !any_names_block(block->first, block_first_terminator(block), second);
}

bool cfg_merge_blocks(Block *block) {
  if (block->successors.count != 1 || !can_merge(block, block->successors.items[0].block))
    return false;
  Block *second = block->successors.items[0].block;
  Block *fallen_into = second->next;
  if (!fallen_into || fallen_into->is_landing_pad || !block_can_fall_through(second) ||
      !block_has_successor(second, fallen_into))
    fallen_into = NULL;

  erase_terminators(block);
  unlink_edge(block, second);
  each_phi (phi, second)
    phi_become_copy(phi);
  cfg_move_instrs(second->first, block);
  vec_each (edge, &second->successors)
    move_edge(second, block, *edge);
  second->successors.count = 0;
  drop_table_entries(block->function, second, NULL);
  function_erase_block(block->function, second);
  if (fallen_into && fallen_into != block->next)
    append_jump(block, fallen_into);
  return true;
}

bool cfg_remove_unreachable(Function *function) {
  Arena scratch = {0};
  CfgWalk walk = cfg_walk(&scratch, function);
  bool removed = false;
  drop_table_entries(function, NULL, &walk);
  for (Block *block = function->first, *next; block; block = next) {
    next = block->next;
    if (walk.place[block->number])
      continue;
    while (block->successors.count)
      cfg_forget_edge(block, vec_last(&block->successors).block);
    function_erase_block(function, block);
    removed = true;
  }
  arena_free(&scratch);
  return removed;
}

void cfg_add_entry(Function *function) {
  Block *old = function->first, *entry = function_new_block(function, NULL);
  function_erase_block(function, entry);
  entry->previous = NULL;
  entry->next = old;
  function->first = old->previous = entry;
  vec_append(&function->arena, &entry->live_ins, &old->live_ins);
  block_add_successor(entry, old, PROBABILITY_ONE);
}
