// Executes one instruction.
#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/packing.h"
#include "semantics/interpreter/registers.h"
#include "semantics/interpreter/stack.h"
#include "semantics/term/graph.h"

enum { FEW_OPERANDS = 6, BITS_A_STEP = 1024, LANES_A_STEP = 16 };

Interpreter interpreter_new(Domain *d, Environment *environment, const Function *function,
                            uint64_t steps) {
  Term none = term_word(CALL_NUMBER_BITS, 0);
  uint32_t vreg_count = function->vregs.count;
  const Module *compiled =
      environment->other ? environment->other->module : NULL; // its options hold for both
  return (Interpreter){
      .d = d,
      .environment = environment,
      .function = function,
      .steps = steps,
      .undefined = term_bool(false),
      .unfinished = term_bool(false),
      .ending = term_word(INT_WORD_BITS, 0),
      .possible = term_bool(true),
      .memory = {.d = d, .environment = environment},
      .call_count = none,
      .path = {term_bool(true), none, arena_array(d->arena, Value, vreg_count)},
      .used = d->mode == CHOOSE_SYMBOLIC ? arena_array(d->arena, bool, vreg_count) : NULL,
      .big_endian = function_is_big_endian(function),
      .is_unreachable = term_bool(false),
      .is_before = d->is_before,
      .mode = d->mode,
      .falls_off = term_bool(false),
      .float_mode = environment->other ? interpreter_float_mode(function) : 0,
      .float_flags = interpreter_granted_flags(function) | (compiled ? compiled->granted_flags : 0),
  };
}

void interpreter_stop(Interpreter *m, Stop stop) {
  if (!m->stop)
    m->stop = stop;
}

void interpreter_undefined_if(Interpreter *m, Term condition) {
  if (term_is_false(condition))
    return;
  condition = term_and(m->d, m->path.guard, condition);
  if (m->environment->kind == ENVIRONMENT_SYMBOLIC)
    vec_push(m->d->arena, &m->hazards, (InterpreterHazard){condition, m->path.call_count});
  m->undefined = term_or(m->d, m->undefined, condition);
  if (term_is_true(m->undefined))
    interpreter_stop(m, STOP_UNDEFINED);
}

bool interpreter_spend(Interpreter *m, uint64_t steps) {
  if (steps > m->steps || m->memory.work >= MEMORY_MOST_WORK ||
      (m->d->graph && (m->d->graph->overflowed || m->d->graph->node_count > GRAPH_MAX_NODES)))
    interpreter_stop(m, STOP_STEPS);
  m->steps -= MIN(steps, m->steps);
  return !m->stop;
}

// ---- Operands ----

Type interpreter_type(const Interpreter *m, const Operand *operand) {
  if (!reg_is_virtual(operand->reg))
    return NO_TYPE;
  const VReg *vreg = function_vreg(m->function, operand->reg);
  if (LIKELY(vreg->type.bits))
    return vreg->type;
  bool has_class = vreg->reg_class != REG_CLASS_NONE;
  return type_scalar(
      MAX(has_class ? target_class_bits(m->function->target, vreg->reg_class) : 0, 1U));
}

static Value undef_value(Interpreter *m, Type type) {
  Value value = value_new(m->d, type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    value.lanes[i] = lane_of(term_undef(m->d, type.bits));
  return value;
}

static Value read_virtual(Interpreter *m, const Operand *operand) {
  uint32_t index = reg_virtual_index(operand->reg);
  Value value = m->path.vregs[index];
  if (UNLIKELY(!value.lanes || operand->state & REG_UNDEF)) {
    Type type = interpreter_type(m, operand);
    if (!m->is_fragment || operand->state & REG_UNDEF)
      return undef_value(m, type);
    value =
        value_convert(m->d, environment_register(m->environment, operand->reg, type), type, false);
  }
  if (UNLIKELY(m->driver))
    return m->driver->use(m->driver, operand, value);
  if (m->used && m->used[index])
    return packing_reuse(m, value);
  if (m->used)
    m->used[index] = true;
  return value;
}

static Value read_part(Interpreter *m, Value whole, SubRegIndex index) {
  const Target *target = m->function->target;
  uint32_t low = target_subreg_offset(target, index);
  uint32_t bits = target_subreg_bits(target, index);
  if (!bits || low + bits > type_bits(whole.type)) {
    interpreter_stop(m, STOP_UNSUPPORTED);
    return whole;
  }
  Value operands[] = {whole, value_immediate(m->d, term_word(INT_WORD_BITS, low))};
  return interpreter_apply(m, G_EXTRACT, type_scalar(bits), operands, COUNT_OF(operands));
}

static Value read_physical(Interpreter *m, const Operand *operand, Type wanted) {
  if (operand->reg == REG_NONE)
    return value_immediate(m->d, term_bool(false));
  return registers_read(m->environment, &m->registers, m->path.guard, operand->reg, wanted);
}

Value interpreter_read(Interpreter *m, const Operand *operand) {
  if (!operand_is_reg(operand))
    return value_of_constant(m->d, operand);
  if (!reg_is_virtual(operand->reg))
    return read_physical(m, operand, NO_TYPE);
  Value value = read_virtual(m, operand);
  return UNLIKELY(operand->subreg) ? read_part(m, value, operand->subreg) : value;
}

// A register keeps what a selected instruction wrote, even if that came of undef. No counterexample
// may deny that, and no proof relies on it, as a later pass may copy only the defined parts.
static Value steady(Interpreter *m, Value value) {
  if (m->environment->is_wary || m->d->mode != CHOOSE_SYMBOLIC)
    return value;
  Value frozen = value_new(m->d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    frozen.lanes[i] = (Lane){term_freeze(m->d, value.lanes[i].bits), value.lanes[i].poison};
  return frozen;
}

void interpreter_write(Interpreter *m, const Operand *operand, Value value) {
  if (UNLIKELY(operand->subreg || value.type.scalable))
    interpreter_stop(m, STOP_UNSUPPORTED);
  if (UNLIKELY(value.type.lanes >= LANES_A_STEP || value.type.bits >= BITS_A_STEP))
    interpreter_spend(m, value.type.lanes / LANES_A_STEP + type_bits(value.type) / BITS_A_STEP);
  if (UNLIKELY(m->function->selected))
    value = steady(m, value);
  if (reg_is_virtual(operand->reg)) {
    m->path.vregs[reg_virtual_index(operand->reg)] = value;
    if (m->used)
      m->used[reg_virtual_index(operand->reg)] = false;
  } else if (operand->reg != REG_NONE &&
             !target_reg_is_constant(m->function->target, operand->reg)) {
    registers_write(m->environment, &m->registers,
                    (RegisterWrite){m->path.guard, operand->reg, !operand_is_implicit(operand),
                                    .value = value, .is_before = m->is_before});
  }
}

Value interpreter_convert(Interpreter *m, Value value, Type type) {
  return packing_convert(m, packing_reuse(m, value), type);
}

Term interpreter_definite(Interpreter *m, Lane lane, Term needed) {
  Domain *d = m->d;
  Term bad = lane.poison;
  if (term_holds_undef(lane.bits)) {
    Lane again = m->driver ? m->driver->use_again(m->driver, lane) : lane;
    term_reuse(d, &again.bits, 1);
    bad = term_or(d, term_or(d, bad, again.poison), term_ne(d, lane.bits, again.bits));
  }
  interpreter_undefined_if(m, term_and(d, needed, bad));
  return term_freeze(d, lane.bits);
}

bool interpreter_can_follow(Interpreter *m, Term term) {
  if (!term_is_constant(term) && m->environment->kind != ENVIRONMENT_SYMBOLIC)
    interpreter_stop(m, STOP_UNKNOWN);
  return !m->stop;
}

Value interpreter_register(Interpreter *m, Reg reg) {
  if (reg_is_virtual(reg))
    return read_virtual(m, &(Operand){.reg = reg});
  return registers_read(m->environment, &m->registers, term_bool(true), reg, NO_TYPE);
}

// ---- Instructions ----

Value interpreter_apply(Interpreter *m, Opcode opcode, Type type, const Value *operands,
                        uint32_t count) {
  Value result = value_new(m->d, type);
  Operation operation = {opcode, flags_term(0), operands, &result, count, .result_count = 1};
  if (packing_apply(m, &operation, &m->undefined))
    return result;
  interpreter_stop(m, STOP_UNSUPPORTED);
  return undef_value(m, type);
}

// Where the target does not say, a vector's lanes are taken to be as on most targets.
static bool truth_is_all_ones(const Interpreter *m, Type type) {
  BooleanContents contents = target_convention(
      m->function->target, type.lanes ? CONVENTION_VECTOR_BOOLEANS : CONVENTION_SCALAR_BOOLEANS);
  return type.bits > 1 && (contents ? contents == BOOLEAN_ZERO_OR_MINUS_ONE : type.lanes != 0);
}

// Where a true lane is all ones, a target may select bit by bit, or by the sign.
static void blend_bits(Domain *d, const Operation *select) {
  for (uint32_t i = 0; i < value_lane_count(*select->results); i++) {
    Term mask = select->operands->lanes[i].bits, *bits = &select->results->lanes[i].bits;
    Term is_mixed = term_ne(d, mask, term_sext(d, term_bit(d, mask, 0), mask.width));
    *bits =
        term_xor(d, *bits,
                 term_leeway(d, (Leeway){LEEWAY_CONDITION, is_mixed, term_concat(d, mask, *bits)},
                             bits->width));
  }
}

static bool any_holds_undef(const Value *values, uint32_t count) {
  for (const Value *value = values; value < values + count; value++)
    for (uint32_t i = 0; i < value_lane_count(*value); i++)
      if (term_holds_undef(value->lanes[i].bits))
        return true;
  return false;
}

static bool compute(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  const Operand *operands = instr->operands;
  uint32_t count = instr_explicit_count(instr);
  Value few[FEW_OPERANDS];
  Value *values = count <= FEW_OPERANDS ? few : arena_array(d->arena, Value, count);
  uint32_t defs = 0;
  for (; defs < count && operand_is_def(&operands[defs]); defs++) {
    Type type = interpreter_type(m, &operands[defs]);
    if (!type.bits)
      return false;
    values[defs] = value_new(d, type);
  }
  for (uint32_t i = defs; i < count; i++)
    values[i] = interpreter_read(m, &operands[i]);
  if (!defs)
    return false;
  m->has_frozen |= instr->opcode == G_FREEZE;
  Flags flags = instr->flags;
  if (m->float_flags && instr->opcode != G_SELECT)
    flags |= m->float_flags & target_opcode_info(m->function->target, instr->opcode)->flags;
  if (flags & FLAGS_POISON && m->environment->is_wary &&
      any_holds_undef(values + defs, count - defs)) {
    m->environment->saw_flags_on_undef |= m->is_before;
    if (m->environment->drops_flags_on_undef)
      flags &= ~FLAGS_POISON;
  }
  m->environment->saw_inbounds |= flags & FLAG_INBOUNDS && !m->is_before;
  Operation operation = {.opcode = instr->opcode,
                         .flags = flags_term(flags),
                         .operands = values + defs,
                         .operand_count = count - defs,
                         .results = values,
                         .result_count = defs,
                         .big_endian = m->big_endian,
                         .true_is_all_ones = truth_is_all_ones(m, values[defs - 1].type)};
  if (UNLIKELY(flags & FLAG_SPECULATED) && instr->opcode == G_ANYEXT) {
    environment_beware(m->environment, "it depends on the rest of an IMPLICIT_DEF being zero");
    operation.opcode = m->environment->is_wary ? G_ANYEXT : G_ZEXT;
  }
  Term undefined = term_bool(false);
  uint32_t leeways = d->graph ? d->graph->leeways.count : 0;
  if (!packing_apply(m, &operation, &undefined))
    return false;
  if (UNLIKELY(m->float_mode))
    interpreter_heed_float_mode(m, instr, &operation);
  if (instr->opcode == G_PTR_ADD && instr->flags & FLAGS_POISON &&
      (m->environment->is_wary || m->is_before))
    interpreter_leave_bounds_open(m, instr, &operation);
  if (m->environment->is_wary) {
    if (instr->flags & ~m->float_flags & MEANING_LOOSE_FLAGS)
      interpreter_heed_loose_flags(m, &operation, leeways);
    if (instr->opcode == G_SELECT && truth_is_all_ones(m, operation.operands->type))
      blend_bits(d, &operation);
  }
  interpreter_undefined_if(m, undefined);
  for (uint32_t i = 0; i < defs; i++)
    interpreter_write(m, &operands[i], values[i]);
  return true;
}

Value interpreter_admit(Interpreter *m, Value value) {
  if (LIKELY(!m->function->selected))
    return value;
  Value plain = value_new(m->d, value.type);
  for (uint32_t i = 0; i < value_lane_count(value); i++)
    plain.lanes[i] = lane_of(value.lanes[i].bits);
  return plain;
}

static void copy(Interpreter *m, const Instr *instr) {
  const Operand *from = &instr->operands[1];
  Type type = interpreter_type(m, instr->operands);
  Value value = operand_is_reg(from) && !reg_is_virtual(from->reg)
                    ? interpreter_admit(m, packing_reuse(m, read_physical(m, from, type)))
                    : interpreter_read(m, from);
  interpreter_write(m, instr->operands, type.bits ? packing_convert(m, value, type) : value);
  if (UNLIKELY(reg_is_physical(instr_reg(instr, 0))) &&
      instr_reg(instr, 0) == target_stack_pointer(m->function->target))
    stack_note_move(m, instr);
  if (UNLIKELY(instr->flags & FLAG_SPECULATED)) {
    RegisterWrite write = vec_pop(&m->registers);
    write.clears_rest = true;
    registers_write(m->environment, &m->registers, write);
  }
}

static void define_undef(Interpreter *m, const Operand *def) {
  Type type = interpreter_type(m, def);
  if (!type.bits)
    type = type_scalar(MAX(target_reg_bits(m->function->target, def->reg), 1U));
  interpreter_write(m, def, undef_value(m, type));
}

static bool take_address(Interpreter *m, const Instr *instr) {
  enum { NARROWEST = 32 };
  Type type = interpreter_type(m, instr->operands);
  Operand object = environment_object(m->function, &instr->operands[1]);
  bool is_object = object.kind >= OPERAND_FRAME_INDEX && object.kind <= OPERAND_BLOCK_ADDRESS;
  if (!is_object || object.target_flags || type.bits < NARROWEST || type.bits > ADDRESS_BITS)
    return false;
  interpreter_write(
      m, instr->operands,
      value_splat(m->d, type, environment_address(m->environment, &object, type.bits)));
  return true;
}

static void scale(Interpreter *m, const Instr *instr) {
  Domain *d = m->d;
  Type type = interpreter_type(m, instr->operands);
  Term factor = term_sext(d, interpreter_read(m, &instr->operands[1]).lanes->bits, type.bits);
  Term product = term_mul(d, term_zext(d, environment_vscale(m->environment), type.bits), factor);
  interpreter_write(m, instr->operands, value_splat(d, type, product));
}

static bool execute_generic(Interpreter *m, const Instr *instr) {
  switch (instr->opcode) {
  case OP_COPY:
  case OP_ARITH_FENCE: copy(m, instr); return true;
  case OP_IMPLICIT_DEF: define_undef(m, instr->operands); return true;
  case G_FRAME_INDEX:
  case G_GLOBAL_VALUE:
  case G_CONSTANT_POOL:
  case G_BLOCK_ADDR:
  case G_JUMP_TABLE: return take_address(m, instr);
  case G_VSCALE: scale(m, instr); return true;
  case OP_LIFETIME_START:
  case OP_LIFETIME_END: interpreter_mark_lifetime(m, instr); return true;
  case G_SET_FPENV:
  case G_SET_FPMODE:
  case G_SET_ROUNDING:
    m->float_mode |= m->environment->other ? ROUNDS_DYNAMICALLY : 0;
    return false;
  case G_PREFETCH:
  case G_INVOKE_REGION_START: return true;
  case G_STRICT_FADD ... G_STRICT_FLDEXP:
    environment_beware(m->environment, "it depends on floating-point exceptions or rounding modes");
    return !m->environment->is_wary && compute(m, instr);
  default:
    if (meaning_exists(instr->opcode))
      return compute(m, instr);
    return interpreter_execute_access(m, instr) ||
           (opcode_has(instr->opcode, OPCODE_META | OPCODE_LABEL | OPCODE_DEBUG) &&
            !instr_def_count(instr));
  }
}

static void apply_pin(Interpreter *m, Reg reg) {
  MapValue *next = map_find_number(&m->pins_by_reg, reg);
  if (!next)
    return;
  Value *value = &m->path.vregs[reg_virtual_index(reg)];
  *value = value_convert(m->d, m->pins.items[next->number].value, value->type, m->big_endian);
  for (uint32_t i = next->number + 1; i < m->pins.count; i++) {
    if (m->pins.items[i].reg == reg) {
      next->number = i;
      break;
    }
  }
}

void interpreter_finish_instr(Interpreter *m, const Instr *instr, uint32_t choices) {
  bool chose = m->used && m->d->choice_count != choices;
  if (m->stop || !(chose || m->pins.count || m->trace))
    return;
  if (!m->pins_by_reg.count)
    for (uint32_t i = m->pins.count; i-- > 0;)
      map_slot_number(m->d->arena, &m->pins_by_reg, m->pins.items[i].reg)->number = i;
  uint32_t count = instr_def_count(instr);
  Value *defs = arena_array(m->d->arena, Value, count);
  for (uint32_t i = 0; i < count; i++) {
    Reg reg = instr_reg(instr, i);
    if (!reg_is_virtual(reg)) {
      defs[i] = m->trace ? read_physical(m, &instr->operands[i], NO_TYPE) : defs[i];
      continue;
    }
    if (!m->path.vregs[reg_virtual_index(reg)].lanes)
      return;
    apply_pin(m, reg);
    defs[i] = m->path.vregs[reg_virtual_index(reg)];
    if (chose)
      vec_push(m->d->arena, &m->choices, (Pin){reg, m->path.guard, defs[i]});
  }
  if (m->trace)
    m->trace(m->trace_context, instr, defs, count);
}

void interpreter_execute(Interpreter *m, const Instr *instr) {
  uint32_t choices = m->d->choice_count;
  m->stopped_at = instr;
  if (!interpreter_spend(m, 1))
    return;
  if (opcode_is_target(instr->opcode) || !execute_generic(m, instr)) {
    if (interpreter_execute_branch(m, instr))
      return;
    interpreter_execute_opaque(m, instr);
  }
  interpreter_finish_instr(m, instr, choices);
}
