// Lines are matched from the root up, backtracking over `either` and the rows of loops.
#include "combiner/match.h"

#include "combiner/analysis/constants.h"
#include "combiner/commit.h"

// Where the matcher stands, within one line.
typedef struct Site {
  Match *match;
  const PatternLine *line;
  const Instr *instr;
  Reg reached_through;             // the register by which a later line led here
  uint32_t element, element_count; // of an `each` line
  uint64_t filling;                // the lists that the line is filling in, by variable
} Site;

static inline void record_miss(Match *match, Miss miss) {
  miss.progress = match->progress;
  if (match->missed)
    match->missed(match, &miss, match->context);
}

static COLD void record_miss_at(const Site *site, MissKind kind, const PatternOperand *operand,
                                Reg reg) {
  record_miss(site->match, (Miss){kind, 0, site->line, operand, site->instr, .reg = reg});
}

static inline bool miss(const Site *site, MissKind kind, const PatternOperand *operand, Reg reg) {
  if (site->match->missed)
    record_miss_at(site, kind, operand, reg);
  return false;
}

static Function *function_of(const Match *match) { return match->evaluation.sweep->function; }

// Until this is called the form may lack its guards and arms.
static const Form *whole_form(Match *match) {
  if (UNLIKELY(match->bindings.form->rest))
    match->bindings.form = form_completed(match->bindings.form);
  return match->bindings.form;
}

static Datum new_list(Match *match, uint32_t count) {
  return (Datum){.list = {arena_array(&match->evaluation.sweep->scratch, Datum, count), count}};
}

static bool are_same(Match *match, Kind kind, const Datum *a, const Datum *b) {
  if (kind == KIND_VALUE)
    return a->value.reg == b->value.reg;
  if (kind == KIND_BITS || kind == KIND_FLOAT)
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

static bool bind_element_or_compare(Site *site, uint8_t variable, Datum datum) {
  Bindings *bindings = &site->match->bindings;
  const Variable *declared = &bindings->form->variables.items[variable];
  Datum *place = &bindings->variables[variable];
  uint64_t bit = UINT64_C(1) << variable;
  if (declared->is_list) {
    if (!(bindings->bound & bit) && site->element == 0 && !(site->filling & bit))
      *place = new_list(site->match, site->element_count);
    if (place->list.count != site->element_count)
      return false;
    place = &place->list.items[site->element];
  }
  if ((bindings->bound | site->filling) & bit)
    return are_same(site->match, declared->kind, place, &datum);
  *place = datum;
  *(declared->is_list ? &site->filling : &bindings->bound) |= bit;
  return true;
}

// Binds the variable, or its element in an `each` line; or compares with what it is bound to.
static inline bool bind(Site *site, uint8_t variable, Datum datum) {
  Bindings *bindings = &site->match->bindings;
  if (bindings_have(bindings, variable) || bindings->form->variables.items[variable].is_list)
    return bind_element_or_compare(site, variable, datum);
  bindings_set(bindings, variable, datum);
  return true;
}

static inline bool match_expr(Site *site, const Expr *expr, Kind kind, Datum datum) {
  if (expr->op == EXPR_VARIABLE)
    return bind(site, expr->variable, datum);
  Evaluation *evaluation = &site->match->evaluation;
  Term equal = data_equal(evaluation, kind, datum, expr->kind, evaluate(evaluation, expr));
  return term_is_true(equal);
}

static Reach reach_of(uint16_t search) {
  return search & SEARCH_DIRECT   ? REACH_DIRECT
         : search & SEARCH_COPIES ? REACH_COPIES
         : search & SEARCH_CASTS  ? REACH_CASTS
                                  : REACH_ANYEXT;
}

static bool find_constant(Sweep *sweep, const PatternOperand *operand, Reg reg, Datum *datum) {
  Type type = function_type(sweep->function, reg);
  bool is_vector = type_is_vector(type);
  if (!(operand->search & (is_vector ? SEARCH_SPLAT : SEARCH_SCALAR)) ||
      (operand->search & SEARCH_NARROW && type.bits > INT_WORD_BITS))
    return false;
  // A rule that names the register may use it, and is proved for one that holds just the constant.
  UndefLanes undef = operand->search & SEARCH_UNDEF ? UNDEF_LANES_ALLOWED
                     : *operand->text.data == '%'   ? UNDEF_BITS_REFUSED
                                                    : UNDEF_LANES_REFUSED;
  Reach reach = reach_of(operand->search);
  FloatConstant found = {FLOAT_NONE, {0}};
  bool is_found;
  if (operand->content->kind == KIND_FLOAT)
    is_found = is_vector ? splat_float(sweep, reg, undef, &found)
                         : constant_float(sweep, reg, reach, &found);
  else if (operand->search & SEARCH_RAW)
    is_found = is_vector ? splat_bits(sweep, reg, undef, &found.bits)
                         : constant_bits(sweep, reg, reach, &found.bits);
  else
    is_found = is_vector ? splat_int(sweep, reg, undef, &found.bits)
                         : constant_int(sweep, reg, reach, &found.bits);
  *datum = datum_float(found.format, term_from_int(found.bits));
  return is_found;
}

static bool match_lanes(Site *site, const PatternOperand *operand, Reg reg) {
  Match *match = site->match;
  const Int *lanes = constant_lanes(match->evaluation.sweep, reg, reach_of(operand->search));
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
  if (!find_constant(site->match->evaluation.sweep, operand, reg, &constant))
    return miss(site, MISS_CONSTANT, operand, reg);
  site->match->progress++;
  return match_expr(site, operand->content, datum_format(constant) ? KIND_FLOAT : KIND_BITS,
                    constant) ||
         miss(site, MISS_CONTENT, operand, reg);
}

// Registers of a class need no type for a form that only forwards a copy's source.
static bool may_be_untyped(const Site *site, Reg reg) {
  const Form *form = whole_form(site->match);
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
      actual->reg == reg_ignoring_copies(site->match->evaluation.sweep, site->reached_through);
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
    place->value = (Register){reg, 0, type};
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
  Sweep *sweep = site->match->evaluation.sweep;
  uint32_t split = end;
  for (; split > first; split--) {
    Reg reg = instr_reg(site->instr, split - 1);
    const Instr *def =
        line->via_copies ? def_ignoring_copies(sweep, reg) : function_def(sweep->function, reg);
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

static NOINLINE bool match_content(Site *site, const PatternOperand *operand, const Operand *actual,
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

static bool match_uses_count(Site *site) {
  const Function *function = function_of(site->match);
  Reg reg = site->reached_through ? site->reached_through : instr_reg(site->instr, 0);
  Reg source =
      site->line->via_copies ? reg_ignoring_copies(site->match->evaluation.sweep, reg) : reg;
  if (function_use_count(function, source) != 1)
    return miss(site, MISS_USES, NULL, source);
  return function_use_count(function, reg) == 1 || miss(site, MISS_USES, NULL, reg);
}

// Whether each of the line's operands stands for the instruction's at the same place, as is usual.
static bool is_one_to_one(const PatternLine *line, const Instr *instr) {
  return line->is_plain && line->operands.count == instr->operand_count &&
         operand_is_def(&instr->operands[line->def_count - 1]);
}

static bool match_operands(Site *site, bool exchanged) {
  const PatternLine *line = site->line;
  const Instr *instr = site->instr;
  if (exchanged || !is_one_to_one(line, instr)) {
    uint32_t def_count = instr_def_count(instr);
    return match_group(site, 0, line->def_count, 0, def_count, false) &&
           match_group(site, line->def_count, line->operands.count, def_count, instr->operand_count,
                       exchanged);
  }
  const PatternOperand *operand = line->operands.items, *end = operand + line->operands.count;
  for (const Operand *actual = instr->operands; operand < end; operand++, actual++) {
    if (!match_operand(site, operand, actual, true, false))
      return false;
    site->match->progress++;
  }
  return true;
}

static inline bool match_instr(Site *site, bool exchanged) {
  const PatternLine *line = site->line;
  const Instr *instr = site->instr;
  site->match->progress++;
  if (!match_operands(site, exchanged))
    return false;
  return !(line->flags & ~instr->flags) || miss(site, MISS_FLAGS, NULL, REG_NONE);
}

static bool find_instr(Site *site, Reg reg) {
  Sweep *sweep = site->match->evaluation.sweep;
  site->reached_through = reg;
  site->instr =
      site->line->via_copies ? def_ignoring_copies(sweep, reg) : function_def(sweep->function, reg);
  return site->instr || miss(site, MISS_OPCODE, NULL, reg);
}

// Binding a loop's variable to any of its opcodes is enough here; match_loops finds the row.
static ALWAYS_INLINE bool match_opcode(Site *site) {
  const Form *form = site->match->bindings.form;
  const Expr *opcode = site->line->opcode;
  uint32_t actual = site->instr->opcode;
  if (opcode->op == EXPR_LITERAL)
    return opcode->opcode == actual || miss(site, MISS_OPCODE, NULL, site->reached_through);
  const Variable *variable = &form->variables.items[opcode->variable];
  const Loop *loop = &form->loops.items[variable->loop];
  for (uint32_t i = variable->column; i < loop->cells.count; i += loop->width)
    if (loop->cells.items[i]->opcode == actual &&
        bind(site, opcode->variable, (Datum){.opcode = actual}))
      return true;
  return miss(site, MISS_OPCODE, NULL, site->reached_through);
}

static NOINLINE bool match_each(Site *site, const Datum *list) {
  site->element_count = list->list.count;
  for (; site->element < site->element_count; site->element++) {
    site->filling = 0;
    if (!find_instr(site, list->list.items[site->element].value.reg) || !match_opcode(site) ||
        !match_instr(site, false) || (site->line->one_use && !match_uses_count(site)))
      return false;
  }
  vec_each (operand, &site->line->operands) {
    uint8_t names[] = {operand->value, operand->content && operand->content->op == EXPR_VARIABLE
                                           ? operand->content->variable
                                           : NO_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(names); i++)
      if (names[i] != NO_VARIABLE && !bindings_have(&site->match->bindings, names[i]))
        bindings_set(&site->match->bindings, names[i],
                     list->list.count ? site->match->bindings.variables[names[i]] : *list);
  }
  return true;
}

static PlanOutcome decline(Match *match, MissKind kind, const Clause *clause, Reg reg) {
  record_miss(match, (Miss){.kind = kind, .clause = clause, .reg = reg});
  match->evaluation.failed = NULL;
  return PLAN_DECLINED;
}

static NOINLINE PlanOutcome plan(Match *match, const Arm *arm) {
  Bindings *bindings = &match->bindings;
  Arena *scratch = &match->evaluation.sweep->scratch;
  size_t size = bindings->form->variables.count * sizeof(Datum);
  const Datum *matched = arena_copy(scratch, bindings->variables, size);
  uint64_t bound = bindings->bound;
  PlanOutcome outcome = plan_arm(&match->evaluation, arm, &match->plan);
  memcpy(bindings->variables, matched, size);
  bindings->bound = bound;
  if (outcome == PLAN_DECLINED)
    return decline(match, MISS_UNDEFINED, NULL, REG_NONE);
  Reg obstacle = outcome == PLAN_READY ? plan_obstacle(match->evaluation.sweep, &match->plan) : 0;
  return obstacle ? decline(match, MISS_OBSTACLE, NULL, obstacle) : outcome;
}

// Use counts come after the shape, so that a miss on one is a near miss.
static PlanOutcome match_conditions(Match *match) {
  const Form *form = match->bindings.form;
  for (uint32_t i = 0; i < form->lines.count; i++) {
    const PatternLine *line = &form->lines.items[i];
    if (!line->one_use || line->each)
      continue;
    Site site = {match, line, match->bindings.instrs[i], .reached_through = REG_NONE};
    if (line != form_root(form) && !line->operands.items[line->anchor].is_spread)
      site.reached_through =
          match->bindings.variables[line->operands.items[line->anchor].value].value.reg;
    if (!match_uses_count(&site))
      return PLAN_DECLINED;
    match->progress++;
  }
  match->guard_visits++;
  form = whole_form(match);
  const Clause *failed = evaluate_clauses(&match->evaluation, &form->clauses);
  match->progress += failed ? (uint32_t)(failed - form->clauses.items) : form->clauses.count;
  const Arm *arm = failed ? NULL : choose_arm(&match->evaluation, &failed);
  if (!arm)
    return decline(match, MISS_GUARD, failed, REG_NONE);
  match->progress++;
  return plan(match, arm);
}

static bool match_row(Match *match, const Loop *loop, uint32_t row) {
  Site site = {.match = match};
  for (uint32_t column = 0; column < loop->width; column++)
    if (!bind(&site, loop->first_variable + column,
              evaluate(&match->evaluation, loop_cell(loop, row, column))))
      return false;
  return true;
}

static PlanOutcome match_loops(Match *match, uint32_t number) {
  const Form *form = match->bindings.form;
  if (number == form->loops.count)
    return match_conditions(match);
  const Loop *loop = &form->loops.items[number];
  if (loop->width == 1 && loop->cells.items[0]->kind == KIND_OPCODE &&
      bindings_have(&match->bindings, loop->first_variable))
    return match_loops(match, number + 1); // match_opcode has found its row
  uint64_t bound = match->bindings.bound;
  uint32_t progress = match->progress;
  bool has_row = false;
  for (uint32_t row = 0; row < loop_row_count(loop); row++) {
    if (match_row(match, loop, row)) {
      has_row = true;
      PlanOutcome outcome = match_loops(match, number + 1);
      if (outcome != PLAN_DECLINED)
        return outcome;
    }
    match->bindings.bound = bound;
    match->progress = progress;
  }
  if (!has_row)
    record_miss(match, (Miss){.kind = MISS_ROW, .loop = loop});
  return PLAN_DECLINED;
}

static PlanOutcome match_lines(Match *match, uint32_t count);

static PlanOutcome match_line(Site *site, uint32_t number) {
  Match *match = site->match;
  if (!match_opcode(site))
    return PLAN_DECLINED;
  match->bindings.instrs[number] = (Instr *)site->instr;
  match->bindings.flags[number] = flags_term(site->instr->flags);
  uint64_t bound = match->bindings.bound;
  uint32_t progress = match->progress, guard_visits = match->guard_visits;
  for (int exchanged = 0; exchanged <= site->line->either; exchanged++) {
    match->bindings.bound = bound;
    match->progress = progress;
    PlanOutcome outcome = match_instr(site, exchanged) ? match_lines(match, number) : PLAN_DECLINED;
    if (outcome != PLAN_DECLINED || (site->line->once && match->guard_visits != guard_visits))
      return outcome;
  }
  return PLAN_DECLINED;
}

// Matches the first `count` lines, last first, and then the rest of the form.
static PlanOutcome match_lines(Match *match, uint32_t count) {
  if (count == 0)
    return match_loops(match, 0);
  Site site = {.match = match, .line = &match->bindings.form->lines.items[count - 1]};
  const PatternOperand *def = &site.line->operands.items[site.line->anchor];
  const Datum *anchor = &match->bindings.variables[def->value];
  if (site.line->each) {
    match->bindings.instrs[count - 1] = NULL;
    return match_each(&site, anchor) ? match_lines(match, count - 1) : PLAN_DECLINED;
  }
  if (def->is_spread && !anchor->list.count)
    return PLAN_DECLINED;
  if (!find_instr(&site, (def->is_spread ? anchor->list.items : anchor)->value.reg))
    return PLAN_DECLINED;
  return match_line(&site, count - 1);
}

void match_begin(Match *match, Sweep *sweep, Domain *domain) {
  match->evaluation = (Evaluation){.sweep = sweep, .domain = domain, .bindings = &match->bindings};
  match->missed = NULL;
}

PlanOutcome match_form(Match *match, const Form *form, Instr *root) {
  match->bindings.form = form;
  match->bindings.bound = 0;
  match->progress = match->guard_visits = 0;
  return match_line(&(Site){.match = match, .line = form_root(form), .instr = root},
                    form->lines.count - 1);
}
