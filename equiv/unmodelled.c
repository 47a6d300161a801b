#include "equiv/unmodelled.h"

#include "equiv/call_frames.h"
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/packing.h"
#include "semantics/interpreter/registers.h"
#include "semantics/libcalls/routines.h"

static const IrGlobal *global_of(const Function *function, const Operand *operand) {
  bool is_global = function->module && operand->kind == OPERAND_GLOBAL;
  return is_global ? ir_find_global(&function->module->ir, operand->text) : NULL;
}

// ---- Surroundings ----

static const char *changed_object(Arena *arena, const Function *before, const Function *after,
                                  const Operand *operand) {
  if (operand->kind == OPERAND_CONSTANT_POOL) {
    Str old = objects_pool_entry(before, operand->index);
    if (old.size && !str_equal(old, objects_pool_entry(after, operand->index)))
      return str_format(arena, "%%const.%d is another constant in AFTER", operand->index).data;
  } else if (operand->kind == OPERAND_GLOBAL &&
             !objects_same_constant(arena, before, after, operand)) {
    return str_format(arena, "@%.*s is another constant in AFTER", STR_ARG(operand->text)).data;
  }
  return NULL;
}

// How a vector's lanes lie in a big-endian register differs between targets.
static bool reinterprets_lanes(Arena *arena, const Function *before, const Function *after) {
  typedef struct View {
    Reg reg;
    Type type;
  } View;
  VEC(View) views = {0};
  const Function *both[] = {before, after};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    each_function_instr (instr, both[i]) {
      if (instr->opcode != OP_COPY || !operand_is_reg(&instr->operands[1]))
        continue;
      bool writes = operand_is_physical(instr->operands);
      Reg reg = instr_reg(instr, !writes), other = instr_reg(instr, writes);
      View view = {reg, reg_is_virtual(other) ? function_type(both[i], other) : NO_TYPE};
      if (reg_is_physical(reg) &&
          !vec_any(known, &views, known->reg == reg && type_equal(known->type, view.type)))
        vec_push(arena, &views, view);
    }
  }
  vec_each (a, &views)
    if (a->type.lanes &&
        vec_any(b, &views, a != b && target_regs_overlap(before->target, a->reg, b->reg)))
      return true;
  return false;
}

const char *gap_in_surroundings(Arena *arena, const Function *before, const Function *after) {
  if (function_is_big_endian(before) && reinterprets_lanes(arena, before, after))
    return "it depends on how a vector's lanes lie in a big-endian register";
  for (uint32_t i = 0; i < MIN(before->stack.count, after->stack.count); i++) {
    const StackObject *old = &before->stack.items[i], *new = &after->stack.items[i];
    if (new->size < old->size || new->alignment < old->alignment)
      return str_format(arena, "%%stack.%u is smaller or less aligned in AFTER", i).data;
  }
  if (before->module == after->module)
    return NULL;
  enum { MUTABLE = 1, IMMUTABLE = 2 };
  Map kinds = {0};
  uint64_t alignment = target_stack_alignment(before->target);
  int64_t end = 0;
  vec_each (old, &before->fixed_stack) {
    map_slot_number(arena, &kinds, old->offset)->number |= old->is_immutable ? IMMUTABLE : MUTABLE;
    alignment = MAX(alignment, old->alignment);
    end = MAX(end, old->offset + (int64_t)old->size);
  }
  vec_each (new, &after->fixed_stack) {
    if (new->is_immutable && map_slot_number(arena, &kinds, new->offset)->number == MUTABLE)
      return "only AFTER says that a fixed stack object is immutable";
    if (new->alignment > alignment || new->offset + (int64_t) new->size > end)
      return "a fixed stack object is more aligned or reaches further in AFTER";
  }
  const char *gap = NULL;
  Map seen = {0};
  each_function_instr (instr, after)
    each_operand (operand, instr)
      if (!gap &&
          (operand->kind != OPERAND_GLOBAL || !map_slot(arena, &seen, operand->text)->number++))
        gap = changed_object(arena, before, after, operand);
  return gap;
}

// ---- Globals ----

static bool is_call(const Instr *instr) { return instr_has_property(instr, DESC_CALL); }

const char *gap_in_globals(Arena *arena, const Function *function) {
  each_function_instr (instr, function) {
    each_operand (operand, instr) {
      const IrGlobal *global = is_call(instr) ? NULL : global_of(function, operand);
      bool is_alias = global && global->kind == IR_ALIAS;
      if (is_alias || (global && str_contains(global->text, "extern_weak ")))
        return str_format(arena, "@%.*s %s", STR_ARG(operand->text),
                          is_alias ? "is an alias" : "may be null")
            .data;
      if (global && str_contains(global->text, "!absolute_symbol"))
        return str_format(arena, "@%.*s is an absolute symbol", STR_ARG(operand->text)).data;
    }
  }
  return NULL;
}

// ---- Library calls ----

// Of one version's calls, less the other's.
typedef struct Surplus {
  Map by_name;
  int64_t total;
  Str example;
} Surplus;

static void count_calls(Arena *arena, const Function *function, bool takes_any_symbol, int step,
                        Surplus *surplus) {
  each_function_instr (instr, function) {
    each_operand (operand, instr) {
      bool is_symbol = operand->kind == OPERAND_EXTERNAL_SYMBOL && instr->opcode != OP_INLINEASM;
      if (!(is_symbol && takes_any_symbol) &&
          !((is_symbol || operand->kind == OPERAND_GLOBAL) && routine_exists(operand->text)))
        continue;
      surplus->total += step;
      if ((int64_t)(map_slot(arena, &surplus->by_name, operand->text)->number += step) > 0)
        surplus->example = operand->text;
    }
  }
}

// These are the calls that libcalls_expand has left. A legalizer may call any external symbol.
const char *gap_in_library_calls(Arena *arena, const Function *before, const Function *after) {
  for (int is_new = 1; is_new >= 0; is_new--) {
    Surplus surplus = {0};
    count_calls(arena, is_new ? before : after, is_new, -1, &surplus);
    count_calls(arena, is_new ? after : before, is_new, 1, &surplus);
    if (surplus.total > 0)
      return str_format(arena, "it depends on what %.*s does", STR_ARG(surplus.example)).data;
  }
  return NULL;
}

// ---- Packing ----

// Adds `step` to the count of the instruction's opcode and types. True if that is then positive.
static bool count_packer(Arena *arena, Map *counts, const Function *function, const Instr *instr,
                         int step) {
  if (!packing_may_start_at(instr))
    return false;
  uint64_t key = hash_pair(instr->opcode, instr->memory_count ? instr->memory[0]->type.packed : 0);
  uint64_t types[2] = {0};
  each_operand (operand, instr) {
    if (!operand_is_reg(operand))
      continue;
    uint64_t type =
        operand_is_vreg(operand) ? function_type(function, operand->reg).packed : operand->reg;
    types[operand_is_def(operand)] = type;
    key = hash_combine(key, type);
  }
  if (instr->opcode == OP_COPY && types[0] == types[1])
    return false;
  return (int64_t)(map_slot_number(arena, counts, key)->number += step) > 0;
}

static uint32_t count_undef_indices(const Function *function) {
  uint32_t count = 0;
  each_function_instr (instr, function)
    each_operand (operand, instr)
      for (uint32_t i = 0; operand->kind == OPERAND_SHUFFLE_MASK && i < operand->mask.count; i++)
        count += operand->mask.lanes[i] < 0;
  return count;
}

bool may_fill_undef_lanes(const Function *before, const Function *after) {
  return after->legalized &&
         (!before->legalized || count_undef_indices(after) < count_undef_indices(before));
}

const char *gap_in_packing(Arena *arena, const Function *const functions[2],
                           const Fragment *const fragments[2]) {
  Map counts = {0};
  bool packs = false;
  for (int version = 0; version < 2; version++) {
    const Function *function = functions[version];
    const Fragment *fragment = fragments[version];
    int step = version ? 1 : -1;
    for (uint32_t i = 0; fragment && i < fragment->instr_count; i++)
      packs |= count_packer(arena, &counts, function, fragment->instrs[i], step);
    if (!fragment)
      each_block (block, function)
        each_instr (instr, block)
          packs |= count_packer(arena, &counts, function, instr, step);
  }
  return packs || may_fill_undef_lanes(functions[0], functions[1])
             ? NULL
             : "poison in part of a value may spread further, though AFTER packs nothing new "
               "(see --poison-inputs)";
}

// ---- A GPU's lanes ----

static bool is_in_bank(const Function *function, Reg reg, RegBank bank) {
  const VReg *vreg = reg_is_virtual(reg) ? function_vreg(function, reg) : NULL;
  RegClass reg_class = vreg ? vreg->reg_class : target_minimal_class(function->target, reg);
  return reg_class != REG_CLASS_NONE ? target_bank_covers(function->target, bank, reg_class)
                                     : vreg && vreg->bank == bank;
}

static bool reads_only(const Function *function, const Instr *instr, RegBank bank) {
  return !any_operand(operand, instr,
                      operand_is_use(operand) && operand->reg &&
                          !is_in_bank(function, operand->reg, bank));
}

// How many values are in the uniform bank, though their defs do not show that they are uniform.
static uint32_t count_taken_as_uniform(const Function *function) {
  RegBank scalar = target_find_bank(
      function->target, target_convention_names(function->target, CONVENTION_UNIFORM_BANK));
  uint32_t count = 0, phis = 0;
  bool diverges = false;
  each_function_instr (instr, function) {
    if (scalar == REG_BANK_NONE || opcode_is_target(instr->opcode))
      continue;
    diverges |= instr->opcode == G_BRCOND && !reads_only(function, instr, scalar);
    if (!instr_def_count(instr) || !reg_is_virtual(instr_reg(instr, 0)) ||
        function_vreg(function, instr_reg(instr, 0))->bank != scalar)
      continue;
    bool is_intrinsic =
        instr->opcode >= G_INTRINSIC && instr->opcode <= G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS;
    phis += instr_is_phi(instr);
    count += is_intrinsic || instr->memory_count || !reads_only(function, instr, scalar);
  }
  return count + (diverges ? phis : 0);
}

const char *gap_in_banks(const Function *before, const Function *after) {
  return count_taken_as_uniform(after) > count_taken_as_uniform(before)
             ? "AFTER takes a value to be the same in all of a GPU's lanes"
             : NULL;
}

// ---- Conventions ----

// What a function does somewhere, on whichever path.
typedef struct Habits {
  Map frames;    // of calls, by identity
  Regs reserved; // the reserved registers that it writes, but for calls and their frames
  uint32_t inline_runs, other_runs; // of the memory functions
  uint32_t fences;
  uint32_t stray_tables; // G_BRJTs whose pointer is not seen to be their table
  uint32_t stray_frames; // see equiv/call_frames.h
} Habits;

static bool has_all_of(const Target *target, const Regs *regs, Reg reg) {
  return vec_any(other, regs, target_is_sub_reg_or_equal(target, *other, reg));
}

static void note_write(Environment *w, Habits *habits, Reg reg) {
  if (reg_is_physical(reg) && register_is_reserved(w, reg) &&
      !has_all_of(w->function->target, &habits->reserved, reg))
    vec_push(w->d->arena, &habits->reserved, reg);
}

static bool points_to_its_table(const Function *function, const Instr *branch) {
  enum { LONGEST_CHAIN = 16 };
  const Instr *def = function_def(function, instr_reg(branch, 0));
  for (unsigned i = 0;
       i < LONGEST_CHAIN && def &&
       (def->opcode == OP_COPY || def->opcode == G_INTTOPTR || def->opcode == G_PTRTOINT);
       i++)
    def = function_def(function, instr_reg(def, 1));
  return def && def->opcode == G_JUMP_TABLE && def->operands[1].index == branch->operands[1].index;
}

static void note_instr(Environment *w, Habits *habits, const Function *function,
                       const Instr *instr) {
  bool is_inline = instr->opcode == G_MEMCPY_INLINE || instr->opcode == G_MEMSET_INLINE;
  habits->fences += instr->opcode == OP_ARITH_FENCE;
  habits->stray_tables += instr->opcode == G_BRJT && !points_to_its_table(function, instr);
  habits->inline_runs += is_inline;
  habits->other_runs += !is_inline && instr->opcode >= G_MEMCPY && instr->opcode <= G_BZERO;
  if (target_is_call_frame(function->target, instr->opcode))
    map_slot_number(w->d->arena, &habits->frames, protocol_identity(function, instr));
  else if (instr->opcode >= G_DYN_STACKALLOC && instr->opcode <= G_STACKRESTORE)
    note_write(w, habits, target_stack_pointer(function->target));
  else if (!is_call(instr))
    each_operand (operand, instr)
      if (operand_is_reg(operand) && operand_is_def(operand))
        note_write(w, habits, operand->reg);
}

static Habits habits_of(Environment *w, const Function *function) {
  Habits habits = {.stray_frames = call_frames_count_misuses(w->d->arena, function)};
  each_function_instr (instr, function)
    note_instr(w, &habits, function, instr);
  return habits;
}

const char *gap_in_conventions(Arena *arena, const Function *before, const Function *after) {
  Environment w = {.d = &(Domain){.arena = arena}, .function = before};
  Habits old = habits_of(&w, before);
  Habits new = habits_of(&w, after);
  each_function_instr (instr, after)
    if (target_is_call_frame(after->target, instr->opcode) &&
        !map_find_number(&old.frames, protocol_identity(after, instr)))
      return str_format(arena, "BEFORE has no %s with the operands that AFTER gives it",
                        target_opcode_name(after->target, instr->opcode).data)
          .data;
  if (new.stray_frames > old.stray_frames)
    return "AFTER may use the stack pointer in the wrong call frame";
  if (new.stray_tables > old.stray_tables)
    return "the pointer of a G_BRJT may not be that of its table";
  if (new.fences < old.fences)
    return "AFTER lacks an ARITH_FENCE";
  if (new.inline_runs<old.inline_runs &&new.other_runs> old.other_runs)
    return "AFTER may call the library where BEFORE must be expanded inline";
  vec_each (reg, &new.reserved)
    if (!has_all_of(after->target, &old.reserved, *reg))
      return str_format(arena, "only AFTER writes %s, which is reserved",
                        function_reg_name(after, arena, *reg))
          .data;
  return gap_in_banks(before, after);
}
