#include "combiner/sweep.h"

#include "combiner/builder.h"
#include "combiner/dead_code.h"
#include "combiner/sweep_state.h"
#include "mir/cfg.h"
#include "mir/module.h"

enum {
  CROWD = 256, // a register with more uses than this is crowded
  MANY_OPERANDS = 1024,
  BYTES_PER_INSTR = 64,  // about what the side tables take
  BUDGET_PER_INSTR = 16, // see sweep_may_spend
  IDS_BEFORE_THRIFT = 1024,
};

void sweep_begin(Sweep *sweep, Function *function, const SweepOptions *options) {
  static const TargetAnswers no_answers;
  Arena arena = {0};
  arena_reserve(&arena, sizeof(SweepState) +
                            (size_t)side_table_size(function->instr_id_count) * BYTES_PER_INSTR);
  SweepState *state = arena_new(&arena, SweepState);
  state->arena = arena;
  state->thrift_from = 2 * function->instr_id_count + IDS_BEFORE_THRIFT;
  *sweep = (Sweep){.function = function,
                   .hooks = target_hooks(function->target),
                   .answers = options->answers ? options->answers : &no_answers,
                   .options = *options,
                   .state = state};
  ReuseScope scope = options->unoptimized ? REUSE_CONSTANTS : REUSE_ALL;
  reuse_begin(&state->reuse, &state->arena, function,
              options->without_reuse ? REUSE_NOTHING : scope);
}

void sweep_end(Sweep *sweep) {
  Arena arena = sweep->state->arena;
  arena_free(&arena);
  arena_free(&sweep->scratch);
}

const Dominators *sweep_dominators(Sweep *sweep) {
  SweepState *state = sweep->state;
  if (!state->dominators.nodes)
    state->dominators = dominators_build(&state->arena, sweep->function);
  return &state->dominators;
}

static const SweepState *with_size_goals(Sweep *sweep) {
  SweepState *state = sweep->state;
  if (!state->knows_size_goals) {
    state->knows_size_goals = true;
    state->minimizes_size = function_has_attribute(sweep->function, "minsize", NULL);
    state->optimizes_size =
        state->minimizes_size || function_has_attribute(sweep->function, "optsize", NULL);
  }
  return state;
}

bool sweep_optimizes_size(Sweep *sweep) { return with_size_goals(sweep)->optimizes_size; }
bool sweep_minimizes_size(Sweep *sweep) { return with_size_goals(sweep)->minimizes_size; }

// ---- Edits ----

static void note_lost_uses(Sweep *sweep, const Instr *instr) {
  SweepState *state = sweep->state;
  if (!state->is_visiting)
    return;
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand) || (operand->state & (REG_DEF | REG_IMPLICIT)))
      continue;
    uint32_t index = reg_virtual_index(operand->reg);
    if (index >= state->has_lost_use.count)
      vec_resize(&state->arena, &state->has_lost_use,
                 side_table_size(sweep->function->vregs.count));
    if (!state->has_lost_use.items[index])
      vec_push(&state->arena, &state->lost_uses, operand->reg);
    state->has_lost_use.items[index] = true;
  }
}

void sweep_changing(Sweep *sweep, Instr *instr) {
  remembered_note_edit(&sweep->remembered, sweep->function, instr);
  reuse_note(&sweep->state->reuse, instr);
  // Each of N rewrites could change one operand of a phi that has N.
  if (instr->operand_count <= MANY_OPERANDS || sweep_may_spend(sweep, instr->operand_count))
    note_lost_uses(sweep, instr);
}

void sweep_changed(Sweep *sweep, Instr *instr) {
  SweepState *state = sweep->state;
  remembered_note_edit(&sweep->remembered, sweep->function, instr);
  reuse_note(&state->reuse, instr);
  if (state->is_visiting)
    instr_stack_push(&state->arena, &state->touched, instr);
  sweep_report(sweep, SWEEP_EDITED, instr);
}

Instr *sweep_new_instr(Sweep *sweep, uint32_t opcode, uint32_t operand_count) {
  const Map *spare = &sweep->state->spare;
  MapValue *list = spare->count ? map_find_number(spare, operand_count) : NULL;
  if (!list || !list->pointer)
    return instr_new(sweep->function, opcode, NULL, operand_count);
  Instr *instr = list->pointer;
  list->pointer = instr->next;
  return instr_renew(instr, opcode);
}

// A sweep may take many more rewrites than the function has instructions.
static void spare_erased(SweepState *state) {
  while (state->erased.count) {
    Instr *instr = vec_pop(&state->erased);
    MapValue *list = map_slot_number(&state->arena, &state->spare, instr->operand_capacity);
    instr->next = list->pointer;
    list->pointer = instr;
  }
}

static uint8_t next_generation(const Sweep *sweep) {
  return sweep->root ? MIN(sweep->root->generation + 1, UINT8_MAX) : 0;
}

void sweep_insert(Sweep *sweep, Block *block, Instr *position, Instr *instr) {
  instr->generation = next_generation(sweep);
  block_insert(block, position, instr);
  sweep_changed(sweep, instr);
}

void sweep_erase(Sweep *sweep, Instr *instr) {
  SweepState *state = sweep->state;
  remembered_note_edit(&sweep->remembered, sweep->function, instr);
  reuse_forget(&state->reuse, instr);
  instr_stack_remove(&state->worklist, instr);
  instr_stack_remove(&state->touched, instr);
  note_lost_uses(sweep, instr);
  instr_erase(instr);
  if (sweep->function->instr_id_count > state->thrift_from)
    vec_push(&state->arena, &state->erased, instr);
  sweep_report(sweep, SWEEP_EDITED, instr);
}

void sweep_set_reg(Sweep *sweep, Instr *instr, uint32_t index, Reg reg) {
  sweep_changing(sweep, instr);
  instr_set_reg(instr, index, reg);
  sweep_changed(sweep, instr);
}

void sweep_set_flags(Sweep *sweep, Instr *instr, Flags flags) {
  sweep_changing(sweep, instr);
  instr->flags = flags;
  sweep_changed(sweep, instr);
}

bool sweep_can_replace(const Sweep *sweep, Reg from, Reg to) {
  if (!reg_is_virtual(from) || !reg_is_virtual(to))
    return false;
  const VReg *old = function_vreg(sweep->function, from), *new = function_vreg(sweep->function, to);
  if (!type_equal(old->type, new->type))
    return false;
  if (old->reg_class != REG_CLASS_NONE)
    return old->reg_class == new->reg_class;
  if (old->bank == REG_BANK_NONE)
    return true;
  if (new->reg_class != REG_CLASS_NONE)
    return target_bank_covers(sweep->function->target, old->bank, new->reg_class);
  return old->bank == new->bank;
}

// Narrows `reg` so that it may stand wherever `model` does. If that cannot be, nothing changes.
static bool constrain(const Target *target, VReg *reg, const VReg *model) {
  if (type_is_valid(reg->type) && type_is_valid(model->type) && !type_equal(reg->type, model->type))
    return false;
  if (reg->reg_class == REG_CLASS_NONE && reg->bank == REG_BANK_NONE) {
    reg->reg_class = model->reg_class;
    reg->bank = model->bank;
  } else if (model->reg_class != REG_CLASS_NONE) {
    RegClass common = reg->reg_class == REG_CLASS_NONE
                          ? REG_CLASS_NONE
                          : target_common_subclass(target, reg->reg_class, model->reg_class);
    if (common == REG_CLASS_NONE)
      return false;
    reg->reg_class = common;
  } else if (model->bank != REG_BANK_NONE && model->bank != reg->bank) {
    return false;
  }
  if (!type_is_valid(reg->type))
    reg->type = model->type;
  return true;
}

void sweep_replace_reg(Sweep *sweep, Reg from, Reg to) {
  Function *function = sweep->function;
  Instrs users = {0};
  each_use (use, function, from) {
    // A user with very many operands is announced once, not once for each.
    if (users.count && vec_last(&users) == use->parent)
      continue;
    sweep_changing(sweep, use->parent);
    vec_push(&sweep->scratch, &users, use->parent);
  }
  if (reg_is_virtual(to) &&
      constrain(function->target, function_vreg(function, to), function_vreg(function, from))) {
    function_replace_uses(function, from, to);
    sweep->replaced = from;
  } else {
    Instr *def = function_def(function, from);
    Builder builder = builder_before(sweep, def, BUILD_PRIVATE);
    if (instr_is_phi(def))
      builder.position = block_first_non_phi(def->block);
    build_copy(&builder, into_reg(from), to);
  }
  vec_each (user, &users)
    sweep_changed(sweep, *user);
  sweep->replaced = REG_NONE;
}

void sweep_replace_instr(Sweep *sweep, Instr *instr, Reg to) {
  sweep_replace_reg(sweep, instr_reg(instr, 0), to);
  sweep_erase(sweep, instr);
}

bool sweep_may_spend(Sweep *sweep, uint32_t steps) { return (sweep->state->budget -= steps) >= 0; }

bool sweep_may_walk_uses(Sweep *sweep, Reg reg) {
  uint32_t uses = function_use_count(sweep->function, reg);
  return uses <= CROWD || sweep_may_spend(sweep, uses);
}

// Debug uses are not in a register's count, so a crowd of them is paid for one by one.
static bool may_pass_debug_use(Sweep *sweep, uint32_t *passed) {
  return ++*passed <= CROWD || sweep_may_spend(sweep, 1);
}

// If there is a `payer`, also NULL when it cannot afford to look.
static Instr *only_user(const Function *function, Reg reg, Sweep *payer) {
  Instr *user = NULL;
  uint32_t passed = 0;
  each_use (use, function, reg) {
    bool is_debug = use->state & REG_DEBUG;
    if (is_debug ? payer && !may_pass_debug_use(payer, &passed) : user && user != use->parent)
      return NULL;
    if (!is_debug)
      user = use->parent;
  }
  return user;
}

Instr *sweep_only_user(const Sweep *sweep, Reg reg) {
  return only_user(sweep->function, reg, NULL);
}

// ---- The order of visits ----

static void erase_dead(Sweep *sweep, Instr *instr) {
  sweep_report(sweep, SWEEP_ERASING_DEAD, instr);
  salvage_debug_values(instr);
  sweep_erase(sweep, instr);
}

static inline bool erase_if_dead(Sweep *sweep, Instr *instr) {
  // Most instructions have a result in use, which is quick to see.
  const Operand *first = instr->operands;
  if ((instr->operand_count && operand_is_def(first) && operand_is_vreg(first) &&
       function_use_count(sweep->function, first->reg)) ||
      !instr_is_dead(instr))
    return false;
  erase_dead(sweep, instr);
  return true;
}

static inline void push(Sweep *sweep, Instr *instr) {
  instr_stack_push(&sweep->state->arena, &sweep->state->worklist, instr);
}

static void push_users(Sweep *sweep, const Instr *instr) {
  for (uint32_t i = 0, count = instr_def_count(instr); i < count; i++) {
    Reg reg = instr_reg(instr, i);
    if (!reg_is_virtual(reg) || !sweep_may_walk_uses(sweep, reg))
      continue;
    uint32_t passed = 0;
    each_use (use, sweep->function, reg) {
      if (!(use->state & REG_DEBUG))
        push(sweep, use->parent);
      else if (!may_pass_debug_use(sweep, &passed))
        break;
    }
  }
}

static void settle(Sweep *sweep) {
  SweepState *state = sweep->state;
  for (Instr *instr; (instr = instr_stack_pop(&state->touched));) {
    if (erase_if_dead(sweep, instr))
      continue;
    push_users(sweep, instr);
    push(sweep, instr);
  }
  while (state->lost_uses.count) {
    Reg reg = vec_pop(&state->lost_uses);
    state->has_lost_use.items[reg_virtual_index(reg)] = false;
    Instr *def = function_def(sweep->function, reg);
    if (!def || erase_if_dead(sweep, def))
      continue;
    Instr *user = only_user(sweep->function, reg, sweep);
    if (user)
      push(sweep, user);
    push(sweep, def);
  }
}

static void fill_worklist(Sweep *sweep, bool erases_dead) {
  SweepState *state = sweep->state;
  Function *function = sweep->function;
  Blocks blocks = {&function->first, 1, 1};
  if (function->first->next)
    blocks = cfg_post_order(&state->arena, function);
  vec_reserve(&state->arena, &state->worklist.slots, function->instr_id_count);
  vec_each (block, &blocks)
    for (Instr *instr = (*block)->last, *previous; instr; instr = previous) {
      previous = instr->previous;
      instr->generation = 0;
      if (!instr->bundled_with_previous && !(erases_dead && erase_if_dead(sweep, instr)))
        push(sweep, instr);
    }
  state->budget = (int64_t)function->instr_id_count * BUDGET_PER_INSTR;
}

static bool drain_worklist(Sweep *sweep) {
  SweepState *state = sweep->state;
  bool changed = false;
  state->is_visiting = true;
  arena_reserve(&sweep->scratch, 1); // so that rewinding keeps its first chunk
  ArenaMark empty = arena_mark(&sweep->scratch);
  while (!sweep->stopped && (sweep->root = instr_stack_pop(&state->worklist))) {
    if (sweep->options.visit(sweep, sweep->root, sweep->options.context)) {
      changed = true;
      sweep->root->generation = next_generation(sweep);
      settle(sweep);
      sweep_report(sweep, SWEEP_SETTLED, sweep->root);
      spare_erased(state);
    }
    if (sweep->scratch.next != empty.next)
      arena_rewind(&sweep->scratch, empty);
  }
  state->is_visiting = false;
  return changed;
}

static bool review_blocks(Sweep *sweep) {
  bool changed = false;
  each_block (block, sweep->function) {
    if (!(sweep->root = block->first) || sweep->stopped ||
        !sweep->options.review(sweep, sweep->root, sweep->options.context))
      continue;
    changed = true;
    sweep_report(sweep, SWEEP_SETTLED, sweep->root);
  }
  return changed;
}

bool sweep_function(Function *function, const SweepOptions *options) {
  if (function->failed_isel || !function->first)
    return false;
  Sweep sweep;
  sweep_begin(&sweep, function, options);
  fill_worklist(&sweep, !options->keeps_dead_input);
  bool changed = drain_worklist(&sweep);
  if (options->review)
    changed |= review_blocks(&sweep);
  sweep_end(&sweep);
  return changed;
}
