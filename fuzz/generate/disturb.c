// Mutations: small changes to a function, of kinds that a rule's author may have overlooked.
#include "fuzz/generate/draft.h"
#include "mir/cfg.h"
#include "mir/opcode_types.h"
#include "reduce/retype.h"
#include "reduce/text.h"

enum { ATTEMPTS = 8, NEAR_SIBLINGS = 3 };

static bool defines_value(const Instr *instr) {
  return instr_def_count(instr) && operand_is_vreg(&instr->operands[0]);
}

// ---- Opcodes, flags and literals ----

static bool change_opcode(Draft *draft, Instr *instr) {
  const Opcodes *siblings = &draft->vocabulary->siblings[instr->opcode];
  if (siblings->count < 2)
    return false;
  uint32_t place = 0;
  while (siblings->items[place] != instr->opcode)
    place++;
  // Related opcodes stand together in the table.
  uint32_t step = 1 + draft_below(draft, draft_one_in(draft, 2) ? NEAR_SIBLINGS : siblings->count);
  place += draft_one_in(draft, 2) ? step : NEAR_SIBLINGS * siblings->count - step;
  Opcode opcode = siblings->items[place % siblings->count];
  if (opcode == instr->opcode)
    return false;
  Type types[OPCODE_MAX_TYPES];
  Opcode old = instr->opcode;
  instr->opcode = opcode;
  instr_types(instr, types);
  if (!opcode_accepts_types(opcode, types, TYPES_USUAL, NULL)) {
    instr->opcode = old;
    return false;
  }
  instr->flags &= opcode_info(opcode)->flags;
  return true;
}

static bool change_flags(Draft *draft, Instr *instr) {
  Flags allowed = opcode_info(instr->opcode)->flags & ~FLAG_NONNULL;
  if (!allowed)
    return false;
  for (uint32_t skip = draft_below(draft, (uint32_t)__builtin_popcount(allowed)); skip; skip--)
    allowed &= allowed - 1;
  instr->flags ^= allowed & -allowed;
  return true;
}

static bool change_literal(Draft *draft, Instr *instr) {
  if (!opcode_suits_rules(opcode_info(instr->opcode)))
    return false;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    if (operand_is_reg(&instr->operands[i]))
      continue;
    if (instr->operands[i].kind == OPERAND_INT)
      draft_remember(draft, instr->operands[i].value);
    grow_content(draft, instr, i);
    return true;
  }
  return false;
}

static bool nudge_constant(Draft *draft, Instr *instr) {
  if (instr->opcode != G_CONSTANT)
    return false;
  Arena *arena = &draft->function->arena;
  Int *value = &instr->operands[1].value;
  *value =
      int_add(arena, *value, int_from_i64(arena, value->width, draft_one_in(draft, 2) ? 1 : -1));
  return true;
}

// Hides a constant behind a cast, where only some queries see it.
static bool disguise_constant(Draft *draft, Instr *instr) {
  static const Opcode EXTENSIONS[] = {G_ZEXT, G_SEXT, G_ANYEXT};
  if (instr->opcode != G_CONSTANT)
    return false;
  Arena *arena = &draft->function->arena;
  Int value = instr->operands[1].value;
  bool is_pointer = type_is_pointer(instr_type(instr, 0));
  uint32_t width = is_pointer ? value.width : pick_width(draft);
  Int other = int_sext(arena, value, width);
  if (width > value.width && draft_one_in(draft, 2))
    other = int_insert(arena, pick_integer(draft, width), value, 0);
  instr_set_operand(instr, 1, operand_use(grow_integer(draft, type_scalar(width), other)));
  instr->opcode = is_pointer             ? G_INTTOPTR
                  : width == value.width ? OP_COPY
                  : width > value.width  ? G_TRUNC
                                         : draft_among(draft, EXTENSIONS);
  return true;
}

// ---- Types ----

static bool change_width(Draft *draft, Instr *instr) {
  if (!defines_value(instr) || type_has_pointers(instr_type(instr, 0)) ||
      instr_type(instr, 0).bits == 1)
    return false;
  retype_width(draft->function, instr_type(instr, 0).bits, pick_width(draft));
  return true;
}

static bool change_lanes(Draft *draft, Instr *instr) {
  if (!defines_value(instr))
    return false;
  uint32_t lanes = type_lane_count(instr_type(instr, 0));
  vec_each (vreg, &draft->function->vregs)
    if (lanes == 1 && (type_is_vector(vreg->type) || draft->function->first->next))
      return false;
  if (lanes > 1 && !draft->is_translated && draft_one_in(draft, 6))
    retype_as_scalable(draft->function);
  else
    retype_lanes(draft->function, lanes,
                 lanes > 1 && draft_one_in(draft, 4) ? 1 : pick_lanes(draft));
  return true;
}

// Gives a shift amount, or the like, a type of its own.
static bool change_amount_type(Draft *draft, Instr *instr) {
  const OpcodeInfo *info = opcode_info(instr->opcode);
  uint32_t last = instr->operand_count - 1;
  if (draft->is_translated || !opcode_suits_rules(info) || info->type_count != 2 ||
      info->slot_count < 3 || info->types[1].relations != RELATION_SAME_LANES ||
      info->slots[last].type_index != 1 || info->slots[last - 1].type_index != 0)
    return false;
  Reg amount = instr_reg(instr, last);
  Type old = instr_type(instr, last), type = type_with_bits(old, pick_width(draft));
  const Instr *def = function_def(draft->function, amount);
  if (def && def->opcode == G_CONSTANT)
    amount = grow_integer(draft, type,
                          int_zext(&draft->function->arena, def->operands[1].value, type.bits));
  else if (type.bits != old.bits)
    amount = draft_emit(draft, type.bits < old.bits ? G_TRUNC : G_ZEXT, type, &amount, 1);
  instr_set_reg(instr, last, amount);
  return true;
}

// ---- Operands and uses ----

static bool exchange_operands(Draft *draft, Instr *instr) {
  int a = pick_use(draft, instr), b = pick_use(draft, instr);
  if (a == b || !type_identical(instr_type(instr, a), instr_type(instr, b)))
    return false;
  Reg first = instr_reg(instr, a);
  instr_set_reg(instr, a, instr_reg(instr, b));
  if (!draft_one_in(draft, 4))
    instr_set_reg(instr, b, first);
  return true;
}

// In a G_BUILD_VECTOR, this spoils a splat.
static bool replace_operand(Draft *draft, Instr *instr) {
  int index = pick_use(draft, instr);
  if (index < 0)
    return false;
  Type type = instr_type(instr, index);
  const Instr *old = function_def(draft->function, instr_reg(instr, index));
  bool is_float = operand_wants_float(instr, index) || (old && old->opcode == G_FCONSTANT);
  instr_set_reg(instr, index,
                draft_one_in(draft, 6)   ? draft_emit(draft, G_IMPLICIT_DEF, type, NULL, 0)
                : draft_one_in(draft, 3) ? grow_constant(draft, type, is_float)
                                         : grow_value(draft, type, is_float, 2));
  return true;
}

static bool wrap_operand(Draft *draft, Instr *instr) {
  static const Opcode WRAPPERS[] = {OP_COPY, OP_COPY, G_FREEZE, G_CONSTANT_FOLD_BARRIER};
  int index = pick_use(draft, instr);
  if (index < 0)
    return false;
  Reg reg = instr_reg(instr, index);
  instr_set_reg(instr, index,
                draft_emit(draft, draft_among(draft, WRAPPERS), instr_type(instr, index), &reg, 1));
  return true;
}

static void go_after(Draft *draft, Instr *instr) {
  draft->position = instr_is_phi(instr) ? block_first_non_phi(instr->block) : instr->next;
}

// The copy has no use, so it will become a result.
static bool add_use(Draft *draft, Instr *instr) {
  if (!defines_value(instr))
    return false;
  Reg reg = instr_reg(instr, draft_below(draft, instr_def_count(instr)));
  go_after(draft, instr);
  if (draft_one_in(draft, 2))
    grow_user(draft, reg);
  else
    draft_emit(draft, OP_COPY, function_type(draft->function, reg), &reg, 1);
  return true;
}

// ---- Memory ----

static bool change_access(Draft *draft, Instr *instr) {
  static const Opcode LOADS[] = {G_LOAD, G_SEXTLOAD, G_ZEXTLOAD};
  if (!instr->memory_count)
    return false;
  uint32_t index = draft_below(draft, instr->memory_count);
  MemoryOperand *memory = arena_copy(&draft->function->arena, instr->memory[index], sizeof *memory);
  instr->memory[index] = memory;
  bool is_single = instr->memory_count == 1 && instr->operand_count == 2;
  // How a volatile copy may be split into accesses is not defined.
  switch (is_single ? draft_below(draft, 5) : 1) {
  case 0: memory->flags ^= MEMORY_VOLATILE; break;
  case 1: memory->base_align_log2 = (uint8_t)draft_below(draft, 4); break;
  case 2: memory->ordering = draft_one_in(draft, 2) ? ORDERING_UNORDERED : ORDERING_SEQ_CST; break;
  default:
    if (!type_is_scalar(instr_type(instr, 0)))
      return false;
    memory->type = type_scalar(8U << draft_below(draft, 3));
    if (instr->opcode != G_STORE)
      instr->opcode = draft_among(draft, LOADS);
  }
  return true;
}

static Reg some_address(Draft *draft) {
  for (const Instr *instr = draft->position; instr; instr = instr->previous)
    if (instr->memory_count && instr->operand_count == 2 && !draft_one_in(draft, 4) &&
        type_is_pointer(instr_type(instr, 1)))
      return instr_reg(instr, 1);
  return grow_address(draft);
}

// A computed address is seldom aligned, and a run that breaks the promise shows nothing.
static void describe_at(Instr *access, Type type) {
  describe_access(access, type);
  if (function_def(access->block->function, instr_reg(access, 1)))
    ((MemoryOperand *)access->memory[0])->base_align_log2 = 0;
}

// Often to an address that is read nearby.
bool add_store(Draft *draft, Instr *instr) {
  int index = pick_use(draft, instr);
  if (index < 0 || type_bits(instr_type(instr, index)) % 8)
    return false;
  Reg uses[] = {instr_reg(instr, index), some_address(draft)};
  describe_at(insert_instr(draft->block, instr, G_STORE, REG_NONE, uses, 2),
              instr_type(instr, index));
  return true;
}

bool load_operand(Draft *draft, Instr *instr) {
  int index = pick_use(draft, instr);
  if (index < 0 || type_bits(instr_type(instr, index)) % 8)
    return false;
  Type type = instr_type(instr, index);
  Reg address = some_address(draft), value = draft_emit(draft, G_LOAD, type, &address, 1);
  describe_at(instr->previous, type);
  if (draft_one_in(draft, 2))
    change_access(draft, instr->previous);
  instr_set_reg(instr, index, value);
  return true;
}

// ---- Blocks ----

static bool split_block(Draft *draft, Instr *instr) {
  (void)draft;
  return instr->previous && cfg_split_block(instr->block, instr);
}

static Instr *pick_instr(Draft *draft) {
  uint32_t chosen = draft_below(draft, function_instr_count(draft->function));
  each_function_instr (instr, draft->function)
    if (!chosen--)
      return instr;
  return NULL;
}

bool draft_disturb_by(Draft *draft, Disturbance *disturbance) {
  for (uint32_t place = 0; place < ATTEMPTS / 2; place++) {
    Instr *instr = pick_instr(draft);
    if (!instr || opcode_is_target(instr->opcode) || opcode_has(instr->opcode, OPCODE_TERMINATOR))
      continue;
    draft_go_before(draft, instr);
    if (disturbance(draft, instr))
      return true;
  }
  return false;
}

void draft_disturb(Draft *draft) {
  // Entries are repeated to weight them.
  static Disturbance *const DISTURBANCES[] = {
      change_opcode,   change_opcode,      change_opcode,      change_flags,      change_flags,
      change_flags,    change_flags,       change_literal,     change_literal,    change_literal,
      change_literal,  nudge_constant,     nudge_constant,     disguise_constant, change_width,
      change_width,    change_lanes,       change_amount_type, exchange_operands, replace_operand,
      replace_operand, replace_operand,    wrap_operand,       add_use,           add_use,
      change_access,   change_access,      add_store,          load_operand,      split_block,
      change_literal,  branch_for_operand, loop_around};
  for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++)
    if (draft_disturb_by(draft, draft_among(draft, DISTURBANCES)))
      return;
}
