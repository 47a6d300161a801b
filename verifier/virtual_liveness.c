// Whether each virtual register has a value wherever it is read.
//
// The walk over the instructions leaves one fact for each block that mentions a register. Nearly
// every register is then settled by dominance: its first def dominates the rest, and no mark
// ends its value too early. The others are followed along the edges, 64 at a time.
#include "verifier/context.h"
#include "verifier/flow.h"

struct BlockFact {
  BlockFact *next;
  const Block *block;
  const Operand *exposed; // the first read of a value from outside the block
  const Operand *killer;  // the last operand marked killed
  bool is_live;           // the block has defined it, and has not ended that value
  bool is_phi_input;      // no more than this: the phi operand `exposed` is read at the block's end
};

static BlockFact *new_fact(Verifier *v, Reg reg, const Block *block) {
  BlockFact **list = &v->facts[reg_virtual_index(reg)];
  BlockFact *fact = arena_alloc_uninitialized(v->arena, sizeof *fact);
  *fact = (BlockFact){.next = *list, .block = block};
  return *list = fact;
}

static inline BlockFact *current_fact(Verifier *v, Reg reg, const Block *block) {
  BlockFact *fact = v->facts[reg_virtual_index(reg)];
  return fact && fact->block == block ? fact : new_fact(v, reg, block);
}

#define each_fact(fact, v, reg)                                                                    \
  for (const BlockFact *fact = (v)->facts[reg_virtual_index(reg)]; fact; fact = fact->next)

void virtual_check_read(Verifier *v, uint32_t index) {
  const Operand *operand = &v->instr->operands[index];
  BlockFact *fact = current_fact(v, operand->reg, v->instr->block);
  if (fact->is_live)
    return;
  if (!function_vreg(v->function, operand->reg)->defs) {
    operand_fault(v, index, "Reading virtual register without a def",
                  "{.} is read, but nothing defines it");
  } else if (fact->killer) {
    operand_fault(v, index, "Using a killed virtual register", "{.} is read after it was killed");
    plain_note(v, at_vreg_operand(fact->killer), "it is killed here");
  } else if (!fact->exposed && !instr_is_phi(v->instr)) {
    fact->exposed = operand;
  }
}

// All that a bundle ends comes before all that it defines.
void virtual_step(Verifier *v, const Instr *first, const Instr *end) {
  bool trusts_marks = v->function->tracks_liveness;
  for (const Instr *instr = first; v->ends_values && trusts_marks && instr != end;
       instr = instr->next) {
    each_operand (operand, instr) {
      if (!operand_is_vreg(operand) || !operand_ends_value(operand) || instr_is_debug(instr))
        continue;
      BlockFact *fact = current_fact(v, operand->reg, instr->block);
      fact->is_live = false;
      fact->killer = operand_kills(operand) ? operand : fact->killer;
    }
  }
  uint32_t relevant = REG_DEF | (trusts_marks ? REG_DEAD : 0);
  for (const Instr *instr = first; instr != end; instr = instr->next)
    each_operand (operand, instr)
      if ((operand->state & relevant) == REG_DEF && operand_is_vreg(operand))
        current_fact(v, operand->reg, instr->block)->is_live = true;
}

void virtual_note_phi_input(Verifier *v, const Operand *operand, const Block *from) {
  BlockFact *fact = new_fact(v, operand->reg, from);
  fact->is_phi_input = true;
  fact->exposed = operand;
}

static bool is_settled(Verifier *v, Reg reg) {
  const Block *home = NULL;
  bool is_exposed = false, is_simple = true;
  each_fact (fact, v, reg) {
    is_exposed |= fact->exposed != NULL;
    is_simple &= !fact->killer;
    home = fact->is_live ? fact->block : home;
  }
  if (!is_exposed || !is_simple || !home)
    return !is_exposed;
  const Dominators *tree = verifier_dominators(v);
  each_fact (fact, v, reg)
    if (fact->exposed &&
        (!block_dominates(tree, home, fact->block) || (fact->block == home && !fact->is_phi_input)))
      return false;
  return true;
}

// Up to FLOW_WIDTH registers; register I is bit I.
typedef struct Batch {
  Verifier *v;
  Flow *flow;
  const Reg *regs;
  uint32_t count;
} Batch;

#define each_batch_fact(fact, bit, batch)                                                          \
  for (Bits bit = 1; bit && (uint32_t)__builtin_ctzll(bit) < (batch)->count; bit <<= 1)            \
    each_fact (fact, (batch)->v, (batch)->regs[__builtin_ctzll(bit)])

static void stop_at_defs(const Batch *batch) {
  flow_clear(batch->flow);
  each_batch_fact (fact, bit, batch)
    if (fact->is_live)
      flow_stop(batch->flow, fact->block, bit);
}

// What LLVM's report lists, kind by kind, once all batches are done.
typedef struct Findings {
  VEC(const Operand *) dead_inputs;
  Regs undominated;
  VEC(const BlockFact *) early_kills;
} Findings;

// A phi's input must be reached by a def on some path, with no kill on the way.
static void find_dead_inputs(const Batch *batch, Findings *found) {
  const Dominators *tree = verifier_dominators(batch->v);
  Bits inputs = 0;
  each_batch_fact (fact, bit, batch)
    inputs |= fact->is_phi_input ? bit : 0;
  flow_clear(batch->flow);
  each_batch_fact (fact, bit, batch) {
    if (fact->killer)
      flow_stop(batch->flow, fact->block, bit & inputs);
    if (fact->is_live && dominators_reach(tree, fact->block))
      flow_start(batch->flow, fact->block, bit & inputs);
  }
  flow_run(batch->flow, true);
  each_batch_fact (fact, bit, batch)
    if (fact->is_phi_input && dominators_reach(tree, fact->block) &&
        !(flow_at(batch->flow, fact->block)->leaving & bit))
      vec_push(batch->v->arena, &found->dead_inputs, fact->exposed);
}

// Follows each read back towards its defs. Returns the registers that are needed at the entry's end
// and not defined there.
static Bits follow_reads(const Batch *batch, Findings *found) {
  stop_at_defs(batch);
  each_batch_fact (fact, bit, batch) {
    if (fact->is_phi_input)
      flow_arrive(batch->flow, fact->block, bit);
    else if (fact->exposed)
      flow_start(batch->flow, fact->block, bit);
  }
  flow_run(batch->flow, false);
  each_batch_fact (fact, bit, batch)
    if (fact->killer && !fact->is_live && (flow_at(batch->flow, fact->block)->arrived & bit))
      vec_push(batch->v->arena, &found->early_kills, fact);
  const FlowNode *entry = flow_at(batch->flow, batch->v->function->first);
  return entry->arrived & ~entry->stopped;
}

static void explain_undefined_read(Verifier *v, const Operand *read) {
  const Operand *defs = function_vreg(v->function, read->reg)->defs;
  if (!defs)
    return; // said when the read was met
  const Operand *def = defs->previous;
  const char *reason = "is read on a path that does not define it";
  if (!defs->next && (def->state & REG_DEAD) && v->function->tracks_liveness)
    reason = "is read, but its def is marked dead";
  else if (def->parent->block == read->parent->block && !instr_is_phi(read->parent) &&
           !instr_precedes(def->parent, read->parent))
    reason = "is read before it is defined";
  fault(v, at_vreg_operand(read), "", "{.} %s", reason);
  plain_note(v, at_vreg_operand(def), "%s def is this {op} in {block}", defs->next ? "one" : "its");
}

// Follows "not yet defined" from the entry, to find the reads that it reaches.
static void explain_undefined(const Batch *batch, Bits undefined) {
  stop_at_defs(batch);
  flow_arrive(batch->flow, batch->v->function->first, undefined);
  flow_run(batch->flow, true);
  each_batch_fact (fact, bit, batch) {
    const FlowNode *node = flow_at(batch->flow, fact->block);
    if (fact->exposed && ((fact->is_phi_input ? node->leaving : node->arrived) & bit))
      explain_undefined_read(batch->v, fact->exposed);
  }
}

static void check_batch(const Batch *batch, Findings *found) {
  Verifier *v = batch->v;
  Bits undefined = follow_reads(batch, found);
  if (v->needs_meaning) // LLVM overlooks a read in the entry block itself
    undefined |= flow_at(batch->flow, v->function->first)->leaving;
  if (!v->report) {
    if (undefined)
      explain_undefined(batch, undefined);
    return;
  }
  for (; undefined; undefined &= undefined - 1)
    vec_push(v->arena, &found->undominated, batch->regs[__builtin_ctzll(undefined)]);
  if (found->undominated.count || found->early_kills.count) // else every input is live
    find_dead_inputs(batch, found);
}

static int compare_places(const void *left, const void *right) {
  const Operand *a = *(const Operand *const *)left, *b = *(const Operand *const *)right;
  return a->parent != b->parent ? COMPARE(a->parent->id, b->parent->id) : COMPARE(a, b);
}

static void report(Verifier *v, Findings *found) {
  vec_sort(&found->dead_inputs, compare_places);
  vec_each (input, &found->dead_inputs)
    fault_again(v, at_vreg_operand(*input), "PHI operand is not live-out from predecessor");
  vec_each (fact, &found->early_kills) {
    const Operand *killer = (*fact)->killer;
    fault(v, v->report ? at_block((*fact)->block) : at_vreg_operand(killer),
          "Virtual register killed in block, but needed live out.",
          "{.} is killed here, but is still needed after {block}");
    llvm_detail(v, "Virtual register %%%u is used after the block.",
                reg_virtual_index(killer->reg));
  }
  vec_each (reg, &found->undominated) {
    fault_again(v, at_function(), "Virtual register defs don't dominate all uses.");
    llvm_detail(v, "- v. register: %%%u", reg_virtual_index(*reg));
  }
}

void check_virtual_liveness(Verifier *v) {
  Regs open = {0};
  for (uint32_t i = 0; i < v->function->vregs.count; i++)
    if (!is_settled(v, reg_virtual(i)))
      vec_push(v->arena, &open, reg_virtual(i));
  if (!open.count)
    return;
  Flow flow = flow_new(v->arena, v->function);
  Findings found = {0};
  for (uint32_t first = 0; first < open.count; first += FLOW_WIDTH)
    check_batch(&(Batch){v, &flow, open.items + first, MIN(open.count - first, FLOW_WIDTH)},
                &found);
  report(v, &found);
}
