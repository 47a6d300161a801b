#include "prove/instance.h"

enum { ALL_FLOAT_CLASSES = 0x3ff, LARGEST_ALIGNMENT = 64 };

Range opcode_content_range(Opcode opcode, const Type *types) {
  int64_t whole = (int64_t)type_bits(types[0]), other = (int64_t)type_bits(types[1]);
  int64_t lanes = type_lane_count(types[0]), other_lanes = type_lane_count(types[1]);
  if (opcode_is_own(opcode))
    return (Range){INT32_MIN, INT32_MAX, 1};
  switch (opcode) {
  case G_ICMP: return (Range){ICMP_EQ, ICMP_SLE, 1};
  case G_FCMP: return (Range){FCMP_FALSE, FCMP_TRUE, 1};
  case G_SHUFFLE_VECTOR: return (Range){SHUFFLE_UNDEF, 2 * other_lanes - 1, 1};
  case G_SEXT_INREG:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT: return (Range){1, types[0].bits - 1, 1};
  case G_ASSERT_ALIGN: return (Range){1, LARGEST_ALIGNMENT, 1};
  case G_EXTRACT: return (Range){0, other - whole, 1};
  case G_INSERT: return (Range){0, whole - other, 1};
  case G_EXTRACT_SUBVECTOR: return (Range){0, other_lanes - lanes, lanes};
  case G_INSERT_SUBVECTOR: return (Range){0, lanes - other_lanes, other_lanes};
  case G_IS_FPCLASS: return (Range){0, ALL_FLOAT_CLASSES, 1};
  case G_INTRINSIC_FPTRUNC_ROUND: return (Range){0, ROUND_NEAREST_AWAY, 1};
  default: return (Range){0, types[0].bits - 1, 1}; // the scale of a fixed-point number
  }
}

static Term is_at_most(Domain *domain, Term a, Term b) {
  numbers_align(domain, &a, &b, 0);
  return term_sle(domain, a, b);
}

Term range_holds(Domain *domain, Range range, Term number) {
  Term holds = term_and(domain, is_at_most(domain, datum_number(range.least).term, number),
                        is_at_most(domain, number, datum_number(range.most).term));
  if (range.step == 1)
    return holds;
  Term step = datum_number(range.step).term;
  numbers_align(domain, &number, &step, 0);
  return term_and(domain, holds, term_is_zero(domain, term_urem(domain, number, step)));
}

typedef struct Maker {
  Instance *instance;
  const Pattern *pattern;
  const Type *typing;
  Block *block;
  Picker *picker;
  Evaluation *evaluation;
  Domain *domain;
  uint32_t element; // of an `each` line
  bool failed;
} Maker;

static void require(Maker *maker, Term truth) {
  Term *all = &maker->instance->is_well_formed;
  *all = term_and(maker->domain, *all, truth);
  maker->failed |= term_is_false(*all);
}

// ---- Instructions ----

static Int constant_or_zero(void *arena, Term term) {
  return term_is_constant(term) ? term_int(term) : int_zero(arena, term.width);
}

static void settle(const Built *built, TermValue *value, void *context) {
  Instr *instr = built->instr;
  Arena *arena = &instr->block->function->arena;
  instr->flags = (Flags)int_to_u64(value(context, built->flags));
  each_operand (operand, instr) {
    if (operand->kind == OPERAND_SHUFFLE_MASK) {
      int32_t *lanes = arena_array(arena, int32_t, built->contents.count);
      for (uint32_t i = 0; i < built->contents.count; i++)
        lanes[i] = (int32_t)int_to_i64(value(context, built->contents.items[i]));
      operand->mask.lanes = lanes;
      operand->mask.count = built->contents.count;
    } else if (operand->kind == OPERAND_IMMEDIATE) {
      operand->immediate = int_to_i64(value(context, built->contents.items[0]));
    } else if (operand->kind == OPERAND_PREDICATE) {
      operand->predicate = (Predicate)int_to_u64(value(context, built->contents.items[0]));
    } else if (!operand_is_reg(operand) && operand->kind != OPERAND_INTRINSIC) {
      operand->value = int_copy(arena, value(context, built->contents.items[0]));
    }
  }
}

void instance_settle(const Instance *instance, TermValue *value, void *context) {
  vec_each (built, &instance->built)
    settle(built, value, context);
}

bool instance_owns(const Instance *instance, const Instr *instr) {
  if (instr == instance_root(instance))
    return true;
  vec_each (built, &instance->built)
    if (built->instr == instr && !(built->line && built->line->one_use))
      return false;
  // What else a line defines may have any readers.
  if (instr_def_count(instr) > 1)
    return false;
  each_use (use, instr->block->function, instr_reg(instr, 0))
    if (!instance_owns(instance, use->parent))
      return false;
  return true;
}

static Built start(Maker *maker, Opcode opcode) {
  return (Built){instr_new(maker->block->function, opcode, NULL, 0), .flags = flags_term(0)};
}

static void add_operand(Maker *maker, Built *built, Operand operand) {
  instr_add_operand(maker->block->function, built->instr, operand);
}

static void finish(Maker *maker, const Built *built) {
  block_insert(maker->block, NULL, built->instr);
  settle(built, constant_or_zero, maker->domain->arena);
  vec_push(maker->domain->arena, &maker->instance->built, *built);
}

static Reg add_def(Maker *maker, Built *built, Type type) {
  Reg reg = function_new_vreg(maker->block->function, type);
  add_operand(maker, built, operand_def(reg));
  return reg;
}

static void add_constant(Maker *maker, Built *built, Datum constant) {
  Int unset = int_small(1, 0);
  add_operand(maker, built,
              datum_format(constant) ? operand_float(datum_format(constant), unset)
                                     : operand_int(unset));
  vec_push(maker->domain->arena, &built->contents, constant.term);
}

// ---- Variables ----

static bool is_list(const Maker *maker, uint8_t variable) {
  return maker->pattern->form->variables.items[variable].is_list;
}

// Where the variable, or one element of it, is kept. That is zero, but for a type, until it is set.
static Datum *place_of(Maker *maker, uint8_t variable, uint32_t index) {
  Bindings *bindings = maker->evaluation->bindings;
  Datum *place = &bindings->variables[variable];
  if (is_list(maker, variable)) {
    if (!place->list.items)
      place->list.items = arena_array(maker->domain->arena, Datum, place->list.count);
    return &place->list.items[index];
  }
  if (!bindings_have(bindings, variable))
    bindings_set(bindings, variable, (Datum){0});
  return place;
}

static uint32_t length_of(const Maker *maker, uint8_t variable) {
  return maker->evaluation->bindings->variables[variable].list.count;
}

// What a literal, or a variable that is set, stands for; else NULL.
static const Datum *known_content(Maker *maker, const Expr *content, uint32_t index, Datum *room) {
  if (content->op == EXPR_VARIABLE)
    *room = *place_of(maker, content->variable, index);
  else
    *room = evaluate(maker->evaluation, content);
  return room->term.width ? room : NULL;
}

static Datum constant_for(Maker *maker, const Expr *content, uint32_t index, Type type) {
  FloatFormat format = content->kind == KIND_FLOAT ? type_float_format(type) : FLOAT_NONE;
  Datum known, constant;
  if (!known_content(maker, content, index, &known)) {
    constant = datum_float(format, maker->picker->constant(maker->picker, type.bits, format));
    return *place_of(maker, content->variable, index) = constant;
  }
  if (content->kind == KIND_FLOAT) {
    maker->failed |= !datum_as_float(maker->evaluation, known, format, &constant.term);
  } else if (content->kind == KIND_NUMBER) {
    constant.term = datum_as_bits(maker->evaluation, KIND_NUMBER, known, type.bits);
    require(maker, data_equal(maker->evaluation, KIND_BITS, constant, KIND_NUMBER, known));
  } else {
    constant.term = known.term;
    maker->failed |= known.term.width != type.bits;
  }
  if (maker->failed)
    constant.term = term_u64(maker->domain, type.bits, 0);
  return datum_float(format, constant.term);
}

static Term number_for(Maker *maker, const Expr *content, uint32_t index, Range range) {
  Domain *domain = maker->domain;
  bool is_predicate = content->kind == KIND_PREDICATE;
  Datum datum;
  if (!known_content(maker, content, index, &datum)) {
    datum.term = range.least <= range.most ? maker->picker->number(maker->picker, range)
                                           : datum_number(0).term;
    if (is_predicate)
      datum.term = term_zext(domain, datum.term, PREDICATE_BITS);
    *place_of(maker, content->variable, index) = datum;
  }
  require(maker, range_holds(domain, range,
                             is_predicate ? number_from_unsigned(domain, datum.term) : datum.term));
  return datum.term;
}

// ---- Registers ----

static Reg make_scalar(Maker *maker, Type type, Datum constant) {
  Built built = start(maker, datum_format(constant) ? G_FCONSTANT : G_CONSTANT);
  Reg reg = add_def(maker, &built, type);
  add_constant(maker, &built, constant);
  finish(maker, &built);
  return reg;
}

static Reg make_undef(Maker *maker, Type type, Datum instead_of) {
  Built built = start(maker, G_IMPLICIT_DEF);
  Reg reg = add_def(maker, &built, type);
  built.instead_of = instead_of.term;
  finish(maker, &built);
  return reg;
}

static Datum lane_for(Maker *maker, const PatternOperand *operand, uint32_t lane, Type type) {
  return constant_for(maker, operand->content,
                      operand->search & SEARCH_LANES ? lane : maker->element, type);
}

static Reg make_constant(Maker *maker, const PatternOperand *operand, Type type) {
  Datum constant = lane_for(maker, operand, 0, type);
  Reg first = make_scalar(maker, type_element(type), constant);
  if (!type_is_vector(type))
    return first;
  Built vector = start(maker, G_BUILD_VECTOR);
  Reg reg = add_def(maker, &vector, type);
  vector.is_loose = operand->search & SEARCH_UNDEF;
  for (uint32_t i = 0, undef_count = 0; i < type_lane_count(type); i++) {
    Reg lane = first;
    if (i > 0 && operand->search & SEARCH_LANES) {
      constant = lane_for(maker, operand, i, type);
      lane = make_scalar(maker, type_element(type), constant);
    } else if (vector.is_loose && undef_count + 1 < type_lane_count(type) &&
               maker->picker->loosens(maker->picker)) {
      lane = make_undef(maker, type_element(type), constant);
      undef_count++;
    }
    add_operand(maker, &vector, operand_use(lane));
  }
  finish(maker, &vector);
  return reg;
}

// The first operand that asks the variable to hold a constant, or NULL.
static const PatternOperand *constant_use(const Form *form, uint8_t variable) {
  vec_each (line, &form->lines)
    vec_each (operand, &line->operands)
      if (operand->value == variable && operand->search)
        return operand;
  return NULL;
}

static Reg use_register(Maker *maker, const PatternOperand *operand, uint32_t index) {
  const Form *form = maker->pattern->form;
  Type type = pattern_type(maker->pattern, maker->typing, operand->value);
  Register *value = &place_of(maker, operand->value, index)->value;
  const PatternOperand *constant = constant_use(form, operand->value);
  if (!value->reg) {
    uint32_t element = maker->element;
    maker->element = index;
    Reg reg =
        constant ? make_constant(maker, constant, type) : maker->picker->input(maker->picker, type);
    *value = (Register){.reg = reg, .type = type};
    maker->element = element;
  }
  bool is_computed = form->variables.items[operand->value].line != NO_VARIABLE;
  if (operand->search && (is_computed || operand != constant))
    for (uint32_t lane = 0; lane < type_lane_count(type); lane++)
      vec_push(maker->domain->arena, &maker->instance->pins,
               (PinnedLane){value->reg, lane, lane_for(maker, operand, lane, type).term,
                            is_computed && type_is_vector(type) && operand->search & SEARCH_UNDEF});
  return value->reg;
}

static void add_registers(Maker *maker, Built *built, const PatternOperand *operand, bool is_def) {
  Type type = pattern_type(maker->pattern, maker->typing, operand->value);
  uint32_t first = operand->is_spread ? 0 : maker->element;
  uint32_t end = operand->is_spread ? length_of(maker, operand->value) : first + 1;
  for (uint32_t i = first; i < end; i++) {
    if (is_def)
      place_of(maker, operand->value, i)->value =
          (Register){.reg = add_def(maker, built, type), .type = type};
    else
      add_operand(maker, built, operand_use(use_register(maker, operand, i)));
  }
}

// ---- Lines ----

static void add_content(Maker *maker, Built *built, const PatternOperand *operand,
                        const Type *types) {
  if (operand->slot == SLOT_INTEGER || operand->slot == SLOT_FLOAT) {
    add_constant(maker, built, constant_for(maker, operand->content, maker->element, types[0]));
    return;
  }
  Datum name;
  if (operand->slot == SLOT_INTRINSIC && known_content(maker, operand->content, 0, &name)) {
    add_operand(maker, built, (Operand){.kind = OPERAND_INTRINSIC, .intrinsic = name.term.word});
    return;
  }
  Range range = opcode_content_range(built->instr->opcode, types);
  bool is_mask = operand->slot == SLOT_SHUFFLE_MASK;
  for (uint32_t i = 0; i < (is_mask ? type_lane_count(types[0]) : 1); i++)
    vec_push(maker->domain->arena, &built->contents,
             number_for(maker, operand->content, is_mask ? i : maker->element, range));
  if (built->instr->opcode == G_ASSERT_ALIGN) {
    Term ones = term_popcount(maker->domain, built->contents.items[0]);
    require(maker, term_below(maker->domain, ones, 2));
  }
  OperandKind kind = operand->slot == SLOT_IMMEDIATE ? OPERAND_IMMEDIATE : OPERAND_PREDICATE;
  add_operand(maker, built, (Operand){.kind = is_mask ? OPERAND_SHUFFLE_MASK : kind});
}

static void exchange_operands(const Built *built) {
  Instr *instr = built->instr;
  uint32_t first = instr_def_count(instr);
  if (instr->operands[first].kind == OPERAND_PREDICATE) {
    Operand *predicate = &instr->operands[first++];
    predicate->predicate = predicate_swapped(predicate->predicate);
    built->contents.items[0] = datum_predicate(predicate->predicate).term;
  }
  while (!operand_is_reg(&instr->operands[first]))
    first++;
  Reg left = instr_reg(instr, first);
  instr_set_reg(instr, first, instr_reg(instr, first + 1));
  instr_set_reg(instr, first + 1, left);
}

// Unlike a copy, it may give poison.
static void add_assertion(Maker *maker, const PatternLine *line) {
  const PatternOperand *result = &line->operands.items[line->anchor % line->def_count];
  Register *value = &place_of(maker, result->value, maker->element)->value;
  Type types[OPCODE_MAX_TYPES] = {value->type};
  if (result->is_spread || type_has_pointers(*types) || types->bits == 1 ||
      !maker->picker->asserts(maker->picker, line))
    return;
  Built built = start(maker, G_ASSERT_ZEXT);
  built.line = line;
  Reg asserted = add_def(maker, &built, *types);
  add_operand(maker, &built, operand_use(value->reg));
  add_operand(maker, &built, (Operand){.kind = OPERAND_IMMEDIATE});
  Range range = opcode_content_range(G_ASSERT_ZEXT, types);
  vec_push(maker->domain->arena, &built.contents, maker->picker->number(maker->picker, range));
  require(maker, range_holds(maker->domain, range, built.contents.items[0]));
  finish(maker, &built);
  value->reg = asserted;
}

static void add_access(Maker *maker, Instr *instr, Type type) {
  Function *function = maker->block->function;
  MemoryOperand memory = {.flags = instr->opcode == G_STORE ? MEMORY_STORE : MEMORY_LOAD,
                          .address_space = instr_type(instr, 1).address_space,
                          .type = type};
  instr_add_memory(function, instr, arena_copy(&function->arena, &memory, sizeof memory));
  maker->instance->access = instr;
  maker->instance->memory = maker->picker->input(
      maker->picker, type_vector((uint32_t)type_bytes(type), type_scalar(BYTE_BITS)));
}

static void build_line(Maker *maker, uint32_t number) {
  const PatternLine *line = &maker->pattern->form->lines.items[number];
  Opcode opcode = maker->pattern->opcodes[number];
  Type types[OPCODE_MAX_TYPES];
  pattern_line_types(maker->pattern, maker->typing, number, types);
  Built built = start(maker, opcode);
  built.line = line;
  for (uint32_t i = 0; i < line->operands.count; i++) {
    const PatternOperand *operand = &line->operands.items[i];
    if (operand->slot == SLOT_REGISTER)
      add_registers(maker, &built, operand, i < line->def_count);
    else
      add_content(maker, &built, operand, types);
  }
  Term optional = maker->picker->flags(
      maker->picker, pattern_line_info(maker->pattern, number)->flags & ~line->flags);
  built.flags = term_or(maker->domain, optional, flags_term(line->flags));
  finish(maker, &built);
  if (line->memory != NO_VARIABLE)
    add_access(maker, built.instr, types[MEMORY_TYPE_INDEX]);
  if (line->either && maker->picker->exchanges(maker->picker, opcode))
    exchange_operands(&built);
  maker->evaluation->bindings->instrs[number] = line->each ? NULL : built.instr;
  maker->evaluation->bindings->flags[number] = built.flags;
  if (line->via_copies && maker->picker->asserts)
    add_assertion(maker, line);
}

bool instance_build(Instance *instance, const Pattern *pattern, const Type *typing, Block *block,
                    Picker *picker, Evaluation *evaluation) {
  *instance = (Instance){.is_well_formed = term_bool(true)};
  Maker maker = {
      instance, pattern, typing, block, picker, evaluation, .domain = evaluation->domain};
  maker.failed = !pattern_bind(pattern, typing, evaluation);
  for (uint32_t i = 0; i < pattern->form->lines.count && !maker.failed; i++) {
    const PatternLine *line = &pattern->form->lines.items[i];
    uint32_t count = line->each ? length_of(&maker, line->operands.items[0].value) : 1;
    for (maker.element = 0; maker.element < count && !maker.failed; maker.element++)
      build_line(&maker, i);
  }
  return !maker.failed;
}
