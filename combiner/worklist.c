#include "combiner/worklist.h"

#include "combiner/builder.h"
#include "combiner/dead_code.h"
#include "combiner/worklist_state.h"
#include "mir/cfg.h"
#include "mir/module.h"

enum {
  CROWD = 256, // a register with more uses than this is crowded
  MANY_OPERANDS = 1024,
  BYTES_PER_INSTR = 64,  // about what the side tables take
  BUDGET_PER_INSTR = 16, // see worklist_may_spend
  IDS_BEFORE_THRIFT = 1024,
};

void worklist_begin(Worklist *worklist, Function *function, const WorklistOptions *options) {
  static const TargetAnswers no_answers;
  Arena arena = {0};
  arena_reserve(&arena, sizeof(WorklistState) +
                            (size_t)side_table_size(function->instr_id_count) * BYTES_PER_INSTR);
  WorklistState *state = arena_new(&arena, WorklistState);
  state->arena = arena;
  state->thrift_from = function->instr_id_count + IDS_BEFORE_THRIFT;
  *worklist = (Worklist){.function = function,
                         .hooks = target_hooks(function->target),
                         .answers = options->answers ? options->answers : &no_answers,
                         .options = *options,
                         .state = state};
  CseScope scope = options->unoptimized ? CSE_CONSTANTS : CSE_ALL;
  cse_begin(&state->cse, &state->arena, function, options->without_cse ? CSE_NOTHING : scope);
}

void worklist_end(Worklist *worklist) {
  Arena arena = worklist->state->arena;
  arena_free(&arena);
  arena_free(&worklist->scratch);
}

const Dominators *worklist_dominators(Worklist *worklist) {
  WorklistState *state = worklist->state;
  if (!state->dominators.nodes)
    state->dominators = dominators_build(&state->arena, worklist->function);
  return &state->dominators;
}

static const WorklistState *with_size_goals(Worklist *worklist) {
  WorklistState *state = worklist->state;
  if (!state->knows_size_goals) {
    state->knows_size_goals = true;
    state->minimizes_size = function_has_attribute(worklist->function, "minsize", NULL);
    state->optimizes_size =
        state->minimizes_size || function_has_attribute(worklist->function, "optsize", NULL);
  }
  return state;
}

bool worklist_optimizes_size(Worklist *worklist) {
  return with_size_goals(worklist)->optimizes_size;
}
bool worklist_minimizes_size(Worklist *worklist) {
  return with_size_goals(worklist)->minimizes_size;
}

// ---- Edits ----

static void note_lost_uses(Worklist *worklist, const Instr *instr) {
  WorklistState *state = worklist->state;
  if (!state->is_visiting || worklist->options.is_basic)
    return;
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand) || (operand->state & (REG_DEF | REG_IMPLICIT)))
      continue;
    uint32_t index = reg_virtual_index(operand->reg);
    if (index >= state->has_lost_use.count)
      vec_resize(&state->arena, &state->has_lost_use,
                 side_table_size(worklist->function->vregs.count));
    if (!state->has_lost_use.items[index])
      vec_push(&state->arena, &state->lost_uses, operand->reg);
    state->has_lost_use.items[index] = true;
  }
}

void worklist_changing(Worklist *worklist, Instr *instr) {
  known_bits_cache_note_edit(&worklist->known_bits_cache, worklist->function, instr);
  cse_note(&worklist->state->cse, instr, false);
  // Each of N rewrites could change one operand of a phi that has N.
  if (instr->operand_count <= MANY_OPERANDS || worklist_may_spend(worklist, instr->operand_count))
    note_lost_uses(worklist, instr);
}

void worklist_changed(Worklist *worklist, Instr *instr) {
  WorklistState *state = worklist->state;
  known_bits_cache_note_edit(&worklist->known_bits_cache, worklist->function, instr);
  cse_note(&state->cse, instr, true);
  if (state->is_visiting)
    instr_stack_push(&state->arena, worklist->options.is_basic ? &state->pending : &state->touched,
                     instr);
  worklist_report(worklist, WORKLIST_EDITED, instr);
}

Instr *worklist_new_instr(Worklist *worklist, uint32_t opcode, uint32_t operand_count) {
  const Map *spare = &worklist->state->spare;
  MapValue *list = spare->count ? map_find_number(spare, operand_count) : NULL;
  if (!list || !list->pointer)
    return instr_new(worklist->function, opcode, NULL, operand_count);
  Instr *instr = list->pointer;
  list->pointer = instr->next;
  return instr_renew(instr, opcode);
}

// A pass may make many more rewrites than the function has instructions.
static void spare_erased(WorklistState *state) {
  while (state->erased.count) {
    Instr *instr = vec_pop(&state->erased);
    MapValue *list = map_slot_number(&state->arena, &state->spare, instr->operand_capacity);
    instr->next = list->pointer;
    list->pointer = instr;
  }
}

static uint8_t next_generation(const Worklist *worklist) {
  return worklist->root ? MIN(worklist->root->generation + 1, UINT8_MAX) : 0;
}

void worklist_insert(Worklist *worklist, Block *block, Instr *position, Instr *instr) {
  instr->generation = next_generation(worklist);
  block_insert(block, position, instr);
  worklist_changed(worklist, instr);
}

void worklist_erase(Worklist *worklist, Instr *instr) {
  WorklistState *state = worklist->state;
  known_bits_cache_note_edit(&worklist->known_bits_cache, worklist->function, instr);
  cse_forget(&state->cse, instr);
  instr_stack_remove(&state->pending, instr);
  instr_stack_remove(&state->touched, instr);
  note_lost_uses(worklist, instr);
  instr_erase(instr);
  if (worklist->function->instr_id_count > state->thrift_from)
    vec_push(&state->arena, &state->erased, instr);
  worklist_report(worklist, WORKLIST_EDITED, instr);
}

void worklist_set_reg(Worklist *worklist, Instr *instr, uint32_t index, Reg reg) {
  worklist_changing(worklist, instr);
  instr_set_reg(instr, index, reg);
  worklist_changed(worklist, instr);
}

void worklist_set_flags(Worklist *worklist, Instr *instr, Flags flags) {
  worklist_changing(worklist, instr);
  instr->flags = flags;
  worklist_changed(worklist, instr);
}

void worklist_realigned(Worklist *worklist, const Instr *frame_index) {
  known_bits_cache_clear(&worklist->known_bits_cache);
  worklist_report(worklist, WORKLIST_REALIGNED, frame_index);
}

bool worklist_can_replace(const Worklist *worklist, Reg from, Reg to) {
  if (!reg_is_virtual(from) || !reg_is_virtual(to))
    return false;
  const VReg *old = function_vreg(worklist->function, from),
             *new = function_vreg(worklist->function, to);
  if (!type_equal(old->type, new->type))
    return false;
  if (old->reg_class != REG_CLASS_NONE)
    return old->reg_class == new->reg_class;
  if (old->bank == REG_BANK_NONE)
    return true;
  if (new->reg_class != REG_CLASS_NONE)
    return target_bank_covers(worklist->function->target, old->bank, new->reg_class);
  return old->bank == new->bank;
}

// Narrows `reg` so that it can replace `model` anywhere. If that is impossible, nothing changes.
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

void worklist_replace_reg(Worklist *worklist, Reg from, Reg to) {
  Function *function = worklist->function;
  Instrs users = {0};
  each_use (use, function, from) {
    // A user with very many operands is announced once, not once for each.
    if (users.count && vec_last(&users) == use->parent)
      continue;
    worklist_changing(worklist, use->parent);
    vec_push(&worklist->scratch, &users, use->parent);
  }
  if (reg_is_virtual(to) &&
      constrain(function->target, function_vreg(function, to), function_vreg(function, from))) {
    function_replace_uses(function, from, to);
    worklist->replaced = from;
  } else {
    Instr *def = function_def(function, from);
    Builder builder = builder_before(worklist, def, BUILD_PRIVATE);
    if (instr_is_phi(def))
      builder.position = block_first_non_phi(def->block);
    build_copy(&builder, into_reg(from), to);
  }
  vec_each (user, &users)
    worklist_changed(worklist, *user);
  worklist->replaced = REG_NONE;
}

void worklist_replace_instr(Worklist *worklist, Instr *instr, Reg to) {
  worklist_replace_reg(worklist, instr_reg(instr, 0), to);
  worklist_erase(worklist, instr);
}

bool worklist_may_spend(Worklist *worklist, uint32_t steps) {
  return (worklist->state->budget -= steps) >= 0;
}

bool worklist_may_walk_uses(Worklist *worklist, Reg reg) {
  uint32_t uses = function_use_count(worklist->function, reg);
  return uses <= CROWD || worklist_may_spend(worklist, uses);
}

// Debug uses are not in a register's count, so each of them is charged to the budget.
static bool may_pass_debug_use(Worklist *worklist, uint32_t *passed) {
  return ++*passed <= CROWD || worklist_may_spend(worklist, 1);
}

// With a `payer`, also NULL when that worklist's budget is used up.
static Instr *only_user(const Function *function, Reg reg, Worklist *payer) {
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

Instr *worklist_only_user(const Worklist *worklist, Reg reg) {
  return only_user(worklist->function, reg, NULL);
}

// ---- The order of visits ----

static void erase_dead(Worklist *worklist, Instr *instr) {
  worklist_report(worklist, WORKLIST_ERASING_DEAD, instr);
  salvage_debug_values(instr);
  worklist_erase(worklist, instr);
}

static inline bool erase_if_dead(Worklist *worklist, Instr *instr) {
  // Most instructions have a result in use, which is quick to see.
  const Operand *first = instr->operands;
  if ((instr->operand_count && operand_is_def(first) && operand_is_vreg(first) &&
       function_use_count(worklist->function, first->reg)) ||
      !instr_is_dead(instr))
    return false;
  erase_dead(worklist, instr);
  return true;
}

static inline void push(Worklist *worklist, Instr *instr) {
  instr_stack_push(&worklist->state->arena, &worklist->state->pending, instr);
}

static void push_users(Worklist *worklist, const Instr *instr) {
  for (uint32_t i = 0, count = instr_def_count(instr); i < count; i++) {
    Reg reg = instr_reg(instr, i);
    if (!reg_is_virtual(reg) || !worklist_may_walk_uses(worklist, reg))
      continue;
    uint32_t passed = 0;
    each_use (use, worklist->function, reg) {
      if (!(use->state & REG_DEBUG))
        push(worklist, use->parent);
      else if (!may_pass_debug_use(worklist, &passed))
        break;
    }
  }
}

static void settle(Worklist *worklist) {
  WorklistState *state = worklist->state;
  for (Instr *instr; (instr = instr_stack_pop(&state->touched));) {
    if (erase_if_dead(worklist, instr))
      continue;
    push_users(worklist, instr);
    push(worklist, instr);
  }
  while (state->lost_uses.count) {
    Reg reg = vec_pop(&state->lost_uses);
    state->has_lost_use.items[reg_virtual_index(reg)] = false;
    Instr *def = function_def(worklist->function, reg);
    if (!def || erase_if_dead(worklist, def))
      continue;
    Instr *user = only_user(worklist->function, reg, worklist);
    if (user)
      push(worklist, user);
    push(worklist, def);
  }
}

// A later sweep keeps the generations, by which a loop is found.
static void fill_worklist(Worklist *worklist, bool erases_dead, bool is_first) {
  WorklistState *state = worklist->state;
  Function *function = worklist->function;
  Blocks blocks = {&function->first, 1, 1};
  if (function->first->next)
    blocks = cfg_post_order(&state->arena, function);
  vec_reserve(&state->arena, &state->pending.slots, function->instr_id_count);
  vec_each (block, &blocks)
    for (Instr *instr = (*block)->last, *previous; instr; instr = previous) {
      previous = instr->previous;
      if (is_first)
        instr->generation = 0;
      if (!instr->bundled_with_previous && !(erases_dead && erase_if_dead(worklist, instr)))
        push(worklist, instr);
    }
  state->budget = (int64_t)function->instr_id_count * BUDGET_PER_INSTR;
}

static bool drain_worklist(Worklist *worklist) {
  WorklistState *state = worklist->state;
  bool changed = false;
  state->is_visiting = true;
  arena_reserve(&worklist->scratch, 1); // so that rewinding keeps its first chunk
  ArenaMark empty = arena_mark(&worklist->scratch);
  while (!worklist->stopped && (worklist->root = instr_stack_pop(&state->pending))) {
    instr_read_ahead(worklist->root);
    if (worklist->options.visit(worklist, worklist->root, worklist->options.context)) {
      changed = true;
      worklist->root->generation = next_generation(worklist);
      settle(worklist);
      worklist_report(worklist, WORKLIST_SETTLED, worklist->root);
      spare_erased(state);
    }
    if (worklist->scratch.next != empty.next)
      arena_rewind(&worklist->scratch, empty);
  }
  state->is_visiting = false;
  return changed;
}

static bool review_blocks(Worklist *worklist) {
  bool changed = false;
  each_block (block, worklist->function) {
    if (!(worklist->root = block->first) || worklist->stopped ||
        !worklist->options.review(worklist, worklist->root, worklist->options.context))
      continue;
    changed = true;
    worklist_report(worklist, WORKLIST_SETTLED, worklist->root);
  }
  return changed;
}

bool worklist_function(Function *function, const WorklistOptions *options) {
  if (function->failed_isel || !function->first)
    return false;
  Worklist worklist;
  worklist_begin(&worklist, function, options);
  fill_worklist(&worklist, !options->keeps_dead_input, true);
  bool changed = drain_worklist(&worklist);
  for (bool again = changed && options->repeats; again && !worklist.stopped;) {
    fill_worklist(&worklist, !options->keeps_dead_input, false);
    again = drain_worklist(&worklist);
  }
  if (options->review)
    changed |= review_blocks(&worklist);
  worklist_end(&worklist);
  return changed;
}
