// Steps that remove blocks and edges.
#include "mir/cfg.h"
#include "reduce/edit.h"

// With the earlier blocks already moved, a value that is defined in `whole` is at hand.
static void resolve_phi(Repair *repair, Instr *phi, const Block *whole) {
  for (uint32_t i = 1; i + 1 < phi->operand_count; i += 2) {
    const Instr *def = operand_is_vreg(&phi->operands[i])
                           ? function_def(repair->function, instr_reg(phi, i))
                           : NULL;
    if (def && def->block == whole) {
      instr_set_operand(phi, 1, phi->operands[i]);
      phi_become_copy(phi);
      return;
    }
  }
  repair_erase(repair, phi);
}

static void forget_edges(Block *block) { block->successors.count = block->predecessors.count = 0; }

static void append_block(Repair *repair, Block *whole, Block *block, Instr **return_instr) {
  vec_each (live_in, &block->live_ins)
    if (block != whole)
      reg_set_add(repair->lost, live_in->reg);
  each_instr_safe (instr, block)
    if (instr_is_phi(instr))
      resolve_phi(repair, instr, whole);
  if (block_return(block))
    *return_instr = block->last;
  for (Instr *terminator; (terminator = block_first_terminator(block));)
    repair_erase(repair, terminator);
  if (block != whole)
    cfg_move_instrs(block->first, whole);
}

// Lays all the code out in one block, in an order in which defs precede uses. Most bugs do not
// depend on the control flow, and then this one candidate disposes of it.
void straighten_blocks(Edit *edit, Function *function) {
  if (function->first == function->last || !edit_takes(edit))
    return;
  Repair repair = repair_begin(edit, function);
  cfg_remove_unreachable(function);
  Blocks order = cfg_reverse_post_order(edit->arena, function);
  Instr *return_instr = NULL;
  vec_each (block, &order)
    append_block(&repair, function->first, *block, &return_instr);
  vec_each (block, &order) {
    forget_edges(*block);
    if (*block != function->first)
      function_erase_block(function, *block);
  }
  function->jump_tables.count = 0;
  if (return_instr)
    block_insert(function->first, NULL, return_instr);
  else
    interface_add_return(edit->interface, function->first);
  repair_end(&repair, ORPHANS_KEPT);
}

typedef struct Edge {
  Block *from, *to;
} Edge;

// A block that has lost its last way out returns, so that what it computes can still be seen.
void remove_edges(Edit *edit, Function *function) {
  VEC(Edge) taken = {0};
  each_block (block, function)
    vec_each (edge, &block->successors)
      if (edit_takes(edit))
        vec_push(edit->arena, &taken, (Edge){block, edge->block});
  if (!taken.count)
    return;
  Repair repair = repair_begin(edit, function);
  vec_each (edge, &taken)
    if (cfg_remove_edge(edge->from, edge->to) && !edge->from->successors.count &&
        !block_first_terminator(edge->from))
      interface_add_return(edit->interface, edge->from);
  cfg_remove_unreachable(function);
  repair_end(&repair, ORPHANS_KEPT);
}

void merge_blocks(Edit *edit, Function *function) {
  Blocks taken = {0};
  each_block (block, function)
    if (block != function->first && block->predecessors.count <= 1 &&
        (!block->predecessors.count || block->predecessors.items[0]->successors.count == 1) &&
        edit_takes(edit))
      vec_push(edit->arena, &taken, block);
  if (!taken.count)
    return;
  Repair repair = repair_begin(edit, function);
  vec_each (block, &taken)
    if ((*block)->predecessors.count)
      cfg_merge_blocks((*block)->predecessors.items[0]);
  cfg_remove_unreachable(function);
  repair_end(&repair, ORPHANS_KEPT);
}

static bool only_jumps(const Block *block) {
  return block->successors.count == 1 && block->successors.items[0].block != block &&
         block->first == block_first_terminator(block) && block != block->function->first;
}

static void redirect(Block *from, Block *skipped, Block *to) {
  Function *function = from->function;
  each_instr (instr, from)
    each_operand (operand, instr)
      if (!instr_is_phi(instr) && operand->kind == OPERAND_BLOCK && operand->block == skipped)
        operand->block = to;
  if (from->next == skipped && block_can_fall_through(from) && skipped->last)
    block_insert(from, NULL, instr_clone(function, skipped->last));
  cfg_forget_edge(from, skipped);
  if (block_has_successor(from, to))
    return;
  block_add_successor(from, to, PROBABILITY_UNKNOWN);
  for (Instr *phi = to->first; phi && instr_is_phi(phi); phi = phi->next) {
    for (uint32_t i = phi->operand_count; i-- > 2;) {
      if (phi->operands[i].kind == OPERAND_BLOCK && phi->operands[i].block == skipped) {
        instr_add_operand(function, phi, phi->operands[i - 1]);
        instr_add_operand(function, phi, operand_block(from));
      }
    }
  }
}

void skip_empty_blocks(Edit *edit, Function *function) {
  Blocks taken = {0};
  each_block (block, function)
    if (only_jumps(block) && edit_takes(edit))
      vec_push(edit->arena, &taken, block);
  if (!taken.count)
    return;
  Repair repair = repair_begin(edit, function);
  vec_each (block, &taken) {
    while (only_jumps(*block) && (*block)->predecessors.count)
      redirect((*block)->predecessors.items[0], *block, (*block)->successors.items[0].block);
    if (only_jumps(*block)) {
      cfg_forget_edge(*block, (*block)->successors.items[0].block);
      function_erase_block(function, *block);
    }
  }
  each_block (block, function)
    vec_each (edge, &block->successors)
      edge->probability = PROBABILITY_UNKNOWN;
  repair_end(&repair, ORPHANS_ERASED);
}

// Drops the entry block where it only decides between ways: see remove_edges for the choice.
void move_entry(Edit *edit, Function *function) {
  Block *entry = function->first, *second = entry ? entry->next : NULL;
  if (!second || second->predecessors.count != 1 || second->predecessors.items[0] != entry ||
      entry->predecessors.count || (second->first && instr_is_phi(second->first)) ||
      !edit_takes(edit))
    return;
  Repair repair = repair_begin(edit, function);
  while (entry->successors.count)
    cfg_forget_edge(entry, entry->successors.items[0].block);
  function_erase_block(function, entry);
  cfg_remove_unreachable(function);
  repair_end(&repair, ORPHANS_ERASED);
}
