#include "combiner/match_operands.h"

#include "combiner/access.h"
#include "combiner/analysis/constants.h"

void record_miss_at(const Site *site, MissKind kind, const PatternOperand *operand, Reg reg) {
  record_miss(site->match, (Miss){kind, 0, site->line, operand, site->instr, .reg = reg});
}

static Datum new_list(Match *match, uint32_t count) {
  return (Datum){.list = {arena_array(&match->evaluation.worklist->scratch, Datum, count), count}};
}

static bool are_same(Match *match, Kind kind, const Datum *a, const Datum *b) {
  if (kind == KIND_VALUE)
    return a->value.reg == b->value.reg;
  if (kind == KIND_BITS || kind == KIND_FLOAT || kind == KIND_PREDICATE)
    return datum_format(*a) == datum_format(*b) && int_eq(term_int(a->term), term_int(b->term));
  return term_is_true(data_equal(&match->evaluation, kind, *a, kind, *b));
}

static bool bind_list(Match *match, uint8_t variable, Datum list) {
  Bindings *bindings = &match->bindings;
  if (!bindings_have(bindings, variable)) {
    bindings_set(bindings, variable, list);
    return true;
  }
  const Datum *old = &bindings->variables[variable];
  bool is_same = old->list.count == list.list.count;
  for (uint32_t i = 0; is_same && i < list.list.count; i++)
    is_same = are_same(match, bindings->form->variables.items[variable].kind, &old->list.items[i],
                       &list.list.items[i]);
  return is_same;
}

bool bind_element_or_compare(Site *site, uint8_t variable, Datum datum) {
  Bindings *bindings = &site->match->bindings;
  const Variable *declared = &bindings->form->variables.items[variable];
  Datum *place = &bindings->variables[variable];
  uint64_t bit = UINT64_C(1) << variable;
  if (declared->is_list) {
    if (!(bindings->bound & bit) && site->element == 0 && !(site->filling & bit))
      *place = new_list(site->match, site->element_count);
    if (place->list.count != site->element_count)
      return false;
    // A rule is proved for lists of one type.
    if (declared->kind == KIND_VALUE && site->element &&
        !type_equal(place->list.items->value.type, datum.value.type))
      return false;
    place = &place->list.items[site->element];
  }
  if ((bindings->bound | site->filling) & bit)
    return are_same(site->match, declared->kind, place, &datum);
  *place = datum;
  *(declared->is_list ? &site->filling : &bindings->bound) |= bit;
  return true;
}

static inline bool match_expr(Site *site, const Expr *expr, Kind kind, Datum datum) {
  if (expr->op == EXPR_VARIABLE)
    return bind(site, expr->variable, datum);
  Evaluation *evaluation = &site->match->evaluation;
  Term equal = data_equal(evaluation, kind, datum, expr->kind, evaluate(evaluation, expr));
  return term_is_true(equal);
}

// A rule that names the register may use it, and is proved for one that holds just the constant.
static bool is_named(const PatternOperand *operand) { return *operand->text.data == '%'; }

static Reach reach_of(const PatternOperand *operand) {
  return operand->search & SEARCH_DIRECT                       ? REACH_DIRECT
         : operand->search & SEARCH_COPIES                     ? REACH_COPIES
         : operand->search & SEARCH_CASTS || is_named(operand) ? REACH_CASTS
                                                               : REACH_ANYEXT;
}

static bool find_constant(Worklist *worklist, const PatternOperand *operand, Reg reg,
                          Datum *datum) {
  Type type = function_type(worklist->function, reg);
  bool is_vector = type_is_vector(type);
  if (!(operand->search & (is_vector ? SEARCH_SPLAT : SEARCH_SCALAR)) ||
      (operand->search & SEARCH_NARROW && type.bits > INT_WORD_BITS))
    return false;
  UndefLanes undef = operand->search & SEARCH_UNDEF ? UNDEF_LANES_ALLOWED
                     : is_named(operand)            ? UNDEF_BITS_REFUSED
                                                    : UNDEF_LANES_REFUSED;
  Literal wanted = operand->content->kind == KIND_FLOAT ? LITERAL_FLOAT
                   : operand->search & SEARCH_RAW       ? LITERAL_BITS
                                                        : LITERAL_INT;
  FloatConstant found;
  bool is_found = constant_or_splat(worklist, reg, wanted, reach_of(operand), undef, &found);
  *datum = datum_float(found.format, term_from_int(found.bits));
  return is_found;
}

static bool match_lanes(Site *site, const PatternOperand *operand, Reg reg) {
  Match *match = site->match;
  const Int *lanes = constant_lanes(match->evaluation.worklist, reg, reach_of(operand));
  if (!lanes)
    return miss(site, MISS_CONSTANT, operand, reg);
  Datum list = new_list(match, type_lane_count(function_type(function_of(match), reg)));
  for (uint32_t i = 0; i < list.list.count; i++)
    list.list.items[i] = datum_bits(lanes[i]);
  return bind_list(match, operand->content->variable, list) ||
         miss(site, MISS_CONTENT, operand, reg);
}

static bool match_constant(Site *site, const PatternOperand *operand, Reg reg) {
  if (operand->search & SEARCH_LANES)
    return match_lanes(site, operand, reg);
  Datum constant;
  if (!find_constant(site->match->evaluation.worklist, operand, reg, &constant))
    return miss(site, MISS_CONSTANT, operand, reg);
  site->match->progress++;
  return match_expr(site, operand->content, datum_format(constant) ? KIND_FLOAT : KIND_BITS,
                    constant) ||
         miss(site, MISS_CONTENT, operand, reg);
}

// Registers of a class need no type for a form that only forwards a copy's source.
static bool may_be_untyped(const Site *site, Reg reg) {
  const Form *form = site->match->bindings.form;
  const Arm *arm = &form->arms.items[0];
  return site->instr->opcode == OP_COPY && reg_is_virtual(reg) && form->lines.count == 1 &&
         !form->clauses.count && !arm->condition.count && arm->actions.count == 1 &&
         arm->actions.items[0].kind == ACTION_REPLACE;
}

static inline bool read_register(Site *site, const PatternOperand *operand, const Operand *actual,
                                 Datum *datum) {
  // A line that was reached through copies defines the register that led to it.
  bool is_source =
      site->line->via_copies && operand_is_def(actual) &&
      actual->reg == reg_ignoring_copies(site->match->evaluation.worklist, site->reached_through);
  *datum =
      datum_register(function_of(site->match), is_source ? site->reached_through : actual->reg);
  if (!operand_is_reg(actual) || actual->subreg ||
      (!type_is_valid(datum->value.type) && !may_be_untyped(site, actual->reg)))
    return miss(site, MISS_UNTYPED, operand, actual->reg);
  return !operand->type ||
         match_expr(site, operand->type, KIND_TYPE, (Datum){.type = datum->value.type}) ||
         miss(site, MISS_TYPE, operand, actual->reg);
}

// Binds the first mention of a register or a type in place: this is the matcher's hottest path, and
// copying a Datum just after it was put together stalls the processor.
static inline Datum *place_if_first(Bindings *bindings, uint8_t variable) {
  if (bindings_have(bindings, variable))
    return NULL;
  bindings->bound |= UINT64_C(1) << variable;
  return &bindings->variables[variable];
}

static ALWAYS_INLINE bool match_single_register(Site *site, const PatternOperand *operand, Reg reg,
                                                Type type) {
  Bindings *bindings = &site->match->bindings;
  const Expr *wanted = operand->type;
  Datum *place =
      wanted && wanted->op == EXPR_VARIABLE ? place_if_first(bindings, wanted->variable) : NULL;
  if (place)
    place->type = type;
  else if (wanted && !match_expr(site, wanted, KIND_TYPE, (Datum){.type = type}))
    return miss(site, MISS_TYPE, operand, reg);
  if ((place = place_if_first(bindings, operand->value)))
    place->value = (Register){reg, .type = type};
  else if (bindings->variables[operand->value].value.reg != reg)
    return miss(site, MISS_REGISTER, operand, reg);
  return !operand->content || match_constant(site, operand, reg);
}

static NOINLINE bool match_register(Site *site, const PatternOperand *operand,
                                    const Operand *actual) {
  Datum datum;
  if (!read_register(site, operand, actual, &datum))
    return false;
  if (!bind(site, operand->value, datum))
    return miss(site, MISS_REGISTER, operand, actual->reg);
  return !operand->content || match_constant(site, operand, actual->reg);
}

static NOINLINE bool match_spread(Site *site, const PatternOperand *operand, uint32_t first,
                                  uint32_t end) {
  Datum list = new_list(site->match, end - first);
  for (uint32_t i = first; i < end; i++)
    if (!read_register(site, operand, &site->instr->operands[i], &list.list.items[i - first]))
      return false;
  return bind_list(site->match, operand->value, list) ||
         miss(site, MISS_REGISTER, operand, REG_NONE);
}

// Of two lists, the second takes as many of the last operands as have the opcode of its line.
static NOINLINE bool match_two_spreads(Site *site, const PatternOperand *pair, uint32_t first,
                                       uint32_t end) {
  const Form *form = site->match->bindings.form;
  const PatternLine *line = &form->lines.items[form->variables.items[pair[1].value].line];
  Worklist *worklist = site->match->evaluation.worklist;
  uint32_t split = end;
  for (; split > first; split--) {
    Reg reg = instr_reg(site->instr, split - 1);
    const Instr *def = line->via_copies ? def_ignoring_copies(worklist, reg)
                                        : function_def(worklist->function, reg);
    if (!def || def->opcode != line->opcode->opcode)
      break;
  }
  return match_spread(site, pair, first, split) && match_spread(site, pair + 1, split, end);
}

static bool match_mask(Site *site, const PatternOperand *operand, const Operand *actual) {
  Datum list = new_list(site->match, actual->mask.count);
  for (uint32_t i = 0; i < actual->mask.count; i++)
    list.list.items[i] = datum_number(actual->mask.lanes[i]);
  return bind_list(site->match, operand->content->variable, list);
}

static inline bool match_content(Site *site, const PatternOperand *operand, const Operand *actual,
                                 bool exchanged) {
  const Expr *content = operand->content;
  switch (actual->kind) {
  case OPERAND_IMMEDIATE:
    return operand->slot == SLOT_IMMEDIATE &&
           match_expr(site, content, KIND_NUMBER, datum_number(actual->immediate));
  case OPERAND_INT:
    return operand->slot == SLOT_INTEGER &&
           match_expr(site, content, KIND_BITS, datum_bits(actual->value));
  case OPERAND_FLOAT:
    return operand->slot == SLOT_FLOAT &&
           match_expr(site, content, KIND_FLOAT,
                      datum_float(actual->float_format, term_from_int(actual->value)));
  case OPERAND_PREDICATE:
    return content->kind == KIND_PREDICATE &&
           match_expr(site, content, KIND_PREDICATE,
                      datum_predicate(exchanged ? predicate_swapped(actual->predicate)
                                                : actual->predicate));
  case OPERAND_INTRINSIC:
    return operand->slot == SLOT_INTRINSIC &&
           match_expr(site, content, KIND_INTRINSIC, datum_identifier(actual->intrinsic));
  case OPERAND_SHUFFLE_MASK:
    return operand->slot == SLOT_SHUFFLE_MASK && match_mask(site, operand, actual);
  default: return false;
  }
}

static ALWAYS_INLINE bool match_operand(Site *site, const PatternOperand *operand,
                                        const Operand *actual, bool is_simple, bool exchanged) {
  if (operand->slot != SLOT_REGISTER)
    return match_content(site, operand, actual, exchanged) ||
           miss(site, MISS_CONTENT, operand, REG_NONE);
  Type type = is_simple && operand_is_reg(actual) && !actual->subreg
                  ? function_type(function_of(site->match), actual->reg)
                  : NO_TYPE;
  return LIKELY(type_is_valid(type)) ? match_single_register(site, operand, actual->reg, type)
                                     : match_register(site, operand, actual);
}

// Matches the line's operands [first, end) with the instruction's [at, actual_end).
static NOINLINE bool match_group(Site *site, uint32_t first, uint32_t end, uint32_t at,
                                 uint32_t actual_end, bool exchanged) {
  const PatternOperand *operands = site->line->operands.items;
  bool has_spread = end > first && operands[end - 1].is_spread;
  if (has_spread ? actual_end - at + 1 < end - first : actual_end - at != end - first)
    return miss(site, MISS_OPERAND_COUNT, NULL, REG_NONE);
  uint32_t registers_seen = 0;
  for (const PatternOperand *operand = operands + first; operand < operands + end;
       operand++, at++) {
    const Operand *actual = &site->instr->operands[at];
    if (operand->is_spread)
      return operand + 1 < operands + end ? match_two_spreads(site, operand, at, actual_end)
                                          : match_spread(site, operand, at, actual_end);
    if (exchanged && operand->slot == SLOT_REGISTER && registers_seen < 2)
      actual += registers_seen++ == 0 ? 1 : -1;
    if (!match_operand(site, operand, actual, !site->line->each && !site->line->via_copies,
                       exchanged))
      return false;
    site->match->progress++;
  }
  return true;
}

static NOINLINE bool match_access(Site *site) {
  const Instr *instr = site->instr;
  Type type = access_of(instr)->type;
  return (instr->memory_count == 1 && access_is_plain(instr->opcode, instr_type(instr, 0), type) &&
          bind(site, site->line->memory, (Datum){.type = type})) ||
         miss(site, MISS_ACCESS, NULL, REG_NONE);
}

// Whether each of the line's operands stands for the instruction's at the same place, as is usual.
static bool is_one_to_one(const PatternLine *line, const Instr *instr) {
  return line->is_plain && line->operands.count == instr->operand_count &&
         operand_is_def(&instr->operands[line->def_count - 1]);
}

bool match_operands(Site *site, bool exchanged) {
  const PatternLine *line = site->line;
  const Instr *instr = site->instr;
  if (exchanged || !is_one_to_one(line, instr)) {
    uint32_t def_count = instr_def_count(instr);
    return match_group(site, 0, line->def_count, 0, def_count, false) &&
           match_group(site, line->def_count, line->operands.count, def_count, instr->operand_count,
                       exchanged) &&
           (line->memory == NO_VARIABLE || match_access(site));
  }
  const PatternOperand *operand = line->operands.items, *end = operand + line->operands.count;
  for (const Operand *actual = instr->operands; operand < end; operand++, actual++) {
    if (!match_operand(site, operand, actual, true, false))
      return false;
    site->match->progress++;
  }
  return true;
}
