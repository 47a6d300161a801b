// Walks a function and replaces each instruction that has a meaning.
#include "meanings/expander.h"
#include "meanings/jump_tables.h"
#include "mir/cfg.h"
#include "mir/module.h"
#include "semantics/libcalls/libcalls.h"

// The name under which its meanings are listed, or empty if it can have none.
static Str meaning_name(const Target *target, const Instr *instr) {
  if (opcode_is_target(instr->opcode))
    return target_instr_properties(target, instr->opcode) & (DESC_CALL | DESC_RETURN) ||
                   target_is_call_frame(target, instr->opcode)
               ? STR("")
               : target_opcode_name(target, instr->opcode);
  if (instr->opcode == G_ADDRSPACE_CAST)
    return target_opcode_name(target, instr->opcode);
  uint32_t defs = instr_def_count(instr);
  bool is_intrinsic =
      defs < instr->operand_count && instr->operands[defs].kind == OPERAND_INTRINSIC;
  return is_intrinsic ? target_intrinsic_name(target, instr->operands[defs].intrinsic) : STR("");
}

bool meanings_serve(const Function *function, const Instr *instr) {
  Str name = meaning_name(function->target, instr);
  return name.size && meanings_find(function->module ? function->module->meanings : NULL,
                                    function->target, name);
}

// What computes a branch's condition goes before the block's first terminator.
static void place_pending(Expander *x, Block *block, Instr *position) {
  Instr *early = position;
  for (Instr *before = position ? position->previous : block->last;
       before && instr_has_property(before, DESC_TERMINATOR); before = before->previous)
    early = before;
  vec_each (instr, &x->pending) {
    bool ends = target_instr_properties(x->target, (*instr)->opcode) & DESC_TERMINATOR;
    block_insert(block, ends ? position : early, *instr);
    function_set_origin(x->function, *instr, x->instr);
  }
}

static void start(Expander *x, const Instr *origin) {
  x->instr = origin;
  x->pending.count = x->matched.count = x->writes.count = x->reads.count = 0;
  x->sets_flags = false;
  x->steps = x->depth = 0;
  x->location = function_location(x->source, origin->offset_in_source);
}

// `entry` is NULL for an instruction on subregisters.
static bool replace(Expander *x, const Instr *origin, Instr *instr, const MeaningEntry *entry) {
  start(x, origin);
  if (setjmp(x->on_failure))
    return false;
  if (entry)
    apply_entry(x, entry, instr);
  else
    expand_subregisters(x);
  registers_finish(x);
  place_pending(x, instr->block, instr);
  instr_erase(instr);
  vec_each (matched, &x->matched)
    x->is_absorbed[(*matched)->id] = true;
  return true;
}

static void save_flags(Expander *x, const Instr *origin, Block *block, Instr *position) {
  start(x, origin);
  if (setjmp(x->on_failure))
    return;
  flags_save(x);
  place_pending(x, block, position);
  x->flags.is_unsaved = false;
}

static bool names_flags(const Expander *x, const Instr *instr, bool as_def) {
  return x->flags_register &&
         any_operand(operand, instr,
                     operand->kind == OPERAND_REG_MASK
                         ? as_def && !reg_set_has(operand->regs.set, x->flags_register)
                         : operand_is_reg(operand) && operand->reg == x->flags_register &&
                               operand_is_def(operand) == as_def);
}

static bool reads_flags_at_entry(const Expander *x, const Block *block) {
  const Instr *instr = block->first;
  while (instr && !names_flags(x, instr, false) && !names_flags(x, instr, true))
    instr = instr->next;
  return instr && names_flags(x, instr, false);
}

static void give_type(Expander *x, Reg reg, Type model) {
  Type declared = expander_declared_type(x, reg);
  if (reg_is_virtual(reg) && !type_is_valid(expander_type(x, reg)))
    function_vreg(x->function, reg)->type =
        type_bits(model) == type_bits(declared) && !x->is_big_endian ? model : declared;
}

// A copy or a phi passes on the type that it is given.
static void keep(Expander *x, const Instr *origin, Instr *instr) {
  if (x->flags.is_unsaved && names_flags(x, instr, false))
    save_flags(x, origin, instr->block, instr);
  if (names_flags(x, instr, true))
    x->flags = (FlagState){0};
  Type model = NO_TYPE;
  each_operand (operand, instr)
    if ((instr->opcode == OP_COPY || instr_is_phi(instr)) && operand_is_vreg_use(operand) &&
        !operand->subreg && !type_is_valid(model))
      model = expander_type(x, operand->reg);
  each_operand (operand, instr) {
    if (!operand_is_vreg(operand) || !operand_is_def(operand))
      continue;
    give_type(x, operand->reg, model);
    x->defs[reg_virtual_index(operand->reg)] = instr;
  }
  if (instr->opcode == OP_PHI)
    instr->opcode = G_PHI;
  if (instr->opcode == OP_IMPLICIT_DEF && type_is_valid(expander_type(x, instr_reg(instr, 0))))
    instr->opcode = G_IMPLICIT_DEF;
}

// Its exceptions are no part of a meaning.
static bool may_trap(const Expander *x, const Instr *instr) {
  return instr_has_property(instr, DESC_FP_EXCEPTION) && !(instr->flags & FLAG_NOFPEXCEPT) &&
         function_has_attribute(x->source, "strictfp", NULL);
}

static bool expand_instr(Expander *x, const Instr *origin, Instr *instr) {
  if (instr->bundled_with_previous || (instr->next && instr->next->bundled_with_previous) ||
      may_trap(x, instr))
    return false;
  if (involves_subregisters(instr))
    return replace(x, origin, instr, NULL);
  Str name = meaning_name(x->target, instr);
  const MeaningEntry *entry = name.size ? meanings_get(x->set, entries, name) : NULL;
  while (entry && !replace(x, origin, instr, entry))
    entry = entry->next;
  return entry;
}

static bool expand_block(Expander *x, Block *block, bool are_flags_live) {
  bool has_changed = false;
  const Instr *origin = NULL;
  x->flags = (FlagState){0};
  each_instr_safe (instr, block) {
    origin = instr_origin(instr);
    if (expand_instr(x, origin, instr))
      has_changed = true;
    else
      keep(x, origin, instr);
  }
  if (are_flags_live && origin && block->successors.count)
    save_flags(x, origin, block, NULL);
  return has_changed;
}

// Casts a phi's operand that turned out to have another type, at the end of its block.
static void convert_incoming(Expander *x, Instr *phi, uint32_t index) {
  const Operand *use = &phi->operands[index];
  if (!operand_is_vreg(use) || use[1].kind != OPERAND_BLOCK || use->subreg ||
      type_bits(instr_type(phi, 0)) != type_bits(instr_type(phi, index)))
    return;
  start(x, instr_origin(phi));
  if (setjmp(x->on_failure))
    return;
  Reg cast = emit_cast(x, instr_type(phi, 0), use->reg);
  place_pending(x, use[1].block, NULL);
  instr_set_reg(phi, index, cast);
}

static void finish_types(Expander *x) {
  for (uint32_t i = 0; i < x->source->vregs.count; i++)
    give_type(x, reg_virtual(i), NO_TYPE);
  each_block (block, x->function)
    for (Instr *phi = block->first; phi && instr_is_phi(phi); phi = phi->next)
      for (uint32_t i = 1; i + 1 < phi->operand_count; i += 2)
        convert_incoming(x, phi, i);
}

// ---- Tidying ----

static bool is_new(const Expander *x, Reg reg) {
  return reg_is_virtual(reg) && reg_virtual_index(reg) >= x->source->vregs.count;
}

// What a meaning built in vain, or what only served an instruction that a longer meaning took in.
static bool is_needless(const Expander *x, const Instr *instr) {
  const Instr *origin = instr_origin(instr);
  bool is_absorbed = x->is_absorbed[origin->id];
  bool may_be_undefined =
      instr->opcode >= G_SDIV && instr->opcode <= G_UDIVREM && !(instr->flags & FLAG_SPECULATED);
  if (!instr_def_count(instr) || may_be_undefined ||
      (!is_absorbed && instr->id < x->source->instr_id_count) ||
      (instr->memory_count && (!is_absorbed || !memory_is_simple(instr->memory[0]))))
    return false;
  return !any_operand(def, instr,
                      operand_is_def(def) &&
                          (!operand_is_vreg(def) || function_vreg(x->function, def->reg)->uses ||
                           (!is_absorbed && !is_new(x, def->reg))));
}

// Lets the instruction that computes a result define it, in place of a copy.
static void fold_copy(Expander *x, Instr *copy) {
  Reg to = instr_reg(copy, 0), from = instr_reg(copy, 1);
  Instr *def = is_new(x, from) ? function_def(x->function, from) : NULL;
  if (!x->is_ssa || !def || !reg_is_virtual(to) || instr_origin(def) != instr_origin(copy) ||
      !type_identical(instr_type(copy, 0), instr_type(copy, 1)))
    return;
  instr_erase(copy);
  function_replace_uses(x->function, from, to);
  instr_set_reg(def, function_vreg(x->function, from)->defs - def->operands, to);
}

static void tidy(Expander *x, Blocks order) {
  for (uint32_t i = order.count; i-- > 0;) {
    for (Instr *instr = order.items[i]->last, *previous; instr; instr = previous) {
      previous = instr->previous;
      if (is_needless(x, instr))
        instr_erase(instr);
      else if (instr->opcode == OP_COPY && instr->id >= x->source->instr_id_count)
        fold_copy(x, instr);
    }
  }
}

// ---- The whole function ----

// Defs come before their uses, and unreachable blocks last.
static Blocks visiting_order(Expander *x) {
  Blocks order = cfg_reverse_post_order(&x->arena, x->function);
  bool *is_listed = arena_array(&x->arena, bool, x->function->block_number_count);
  vec_each (block, &order)
    is_listed[(*block)->number] = true;
  each_block (block, x->function)
    if (!is_listed[block->number])
      vec_push(&x->arena, &order, block);
  return order;
}

static void prepare(Expander *x) {
  x->function = function_clone(x->source);
  x->function->origins.count = x->function->origins.capacity = 0;
  x->is_ssa = function_has_single_defs(x->source);
  x->is_big_endian = function_is_big_endian(x->source);
  x->def_capacity = x->source->vregs.count;
  x->defs = arena_array(&x->arena, Instr *, x->def_capacity);
  x->is_absorbed = arena_array(&x->arena, bool, x->source->instr_id_count);
  x->written = arena_array(&x->arena, uint32_t, target_reg_set_words(x->target));
  vec_each (flag, &x->set->flags)
    if (!flag->derived)
      target_find_reg(x->target, flag->reg, &x->flags_register);
  each_function_instr (instr, x->source) {
    function_set_origin(x->function, instr, instr);
    each_operand (operand, instr)
      if (operand_is_physical(operand) && operand_is_def(operand))
        reg_set_add(x->written, operand->reg);
  }
}

static Function *expand(const Function *function, const Function *before, ModeSource mode,
                        Diags *diags) {
  const MeaningSet *users = function->module ? function->module->meanings : NULL;
  if (function->origins.count ||
      !any_instr(instr, function,
                 involves_subregisters(instr) || libcalls_may_expand(instr) ||
                     instr->opcode == G_BRINDIRECT || meanings_serve(function, instr)))
    return NULL;
  Expander x = {.source = function,
                .target = function->target,
                .set = meanings_for(users, target_name(function->target)),
                .mode = mode,
                .diags = diags};
  prepare(&x);
  bool are_flags_live = each_finds(each_block (block, function),
                                   block->predecessors.count && reads_flags_at_entry(&x, block));
  bool has_changed = false;
  Blocks order = visiting_order(&x);
  vec_each (block, &order)
    has_changed |= expand_block(&x, *block, are_flags_live);
  finish_types(&x);
  tidy(&x, order);
  has_changed |= jump_tables_restore(x.function);
  has_changed |= libcalls_expand(x.function, before);
  arena_free(&x.arena);
  if (has_changed)
    return x.function;
  function_free(x.function);
  return NULL;
}

Function *meanings_expand(const Function *function, Diags *diags) {
  return expand(function, NULL, (ModeSource){0}, diags);
}

Function *meanings_expand_beside(const Function *function, const Function *before, Diags *diags) {
  return expand(function, before, (ModeSource){0}, diags);
}

Function *meanings_expand_in_mode(const Function *function, ModeSource mode) {
  return expand(function, NULL, mode, NULL);
}

bool meanings_check(const Function *function, Diags *diags) {
  uint32_t errors = diags->error_count;
  bool has_own = function->module && function->module->meanings;
  Function *expanded = has_own ? meanings_expand(function, diags) : NULL;
  if (expanded)
    function_free(expanded);
  return diags->error_count == errors;
}
