// A pattern is matched from its root up, backtracking over `either` and the choices of `for` lines.
#include "combiner/match.h"

#include "combiner/analysis/constants.h"
#include "combiner/commit.h"
#include "combiner/match_operands.h"
#include "mir/module.h"

static bool match_uses_count(Site *site) {
  const Function *function = function_of(site->match);
  Reg reg = site->reached_through ? site->reached_through : instr_reg(site->instr, 0);
  Reg source =
      site->line->via_copies ? reg_ignoring_copies(site->match->evaluation.worklist, reg) : reg;
  if (function_use_count(function, source) != 1)
    return miss(site, MISS_USES, NULL, source);
  return function_use_count(function, reg) == 1 || miss(site, MISS_USES, NULL, reg);
}

static bool are_granted(const Site *site, Flags flags) {
  const Module *module = site->match->evaluation.worklist->function->module;
  return module && !(flags & ~module->granted_flags);
}

static inline bool match_instr(Site *site, bool exchanged) {
  const PatternLine *line = site->line;
  const Instr *instr = site->instr;
  site->match->progress++;
  if (!match_operands(site, exchanged))
    return false;
  Flags missing = line->flags & ~instr->flags;
  return !missing || are_granted(site, missing) || miss(site, MISS_FLAGS, NULL, REG_NONE);
}

static bool find_instr(Site *site, Reg reg) {
  Worklist *worklist = site->match->evaluation.worklist;
  site->reached_through = reg;
  site->instr = site->line->via_copies ? def_ignoring_copies(worklist, reg)
                                       : function_def(worklist->function, reg);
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
  Arena *scratch = &match->evaluation.worklist->scratch;
  size_t size = bindings->form->variables.count * sizeof(Datum);
  const Datum *matched = arena_copy(scratch, bindings->variables, size);
  uint64_t bound = bindings->bound;
  PlanOutcome outcome = plan_arm(&match->evaluation, arm, &match->plan);
  memcpy(bindings->variables, matched, size);
  bindings->bound = bound;
  if (outcome == PLAN_DECLINED)
    return decline(match, MISS_UNDEFINED, NULL, REG_NONE);
  if (outcome != PLAN_READY)
    return outcome;
  if (match->plan.access && plan_disturbs_access(match->evaluation.worklist, &match->plan,
                                                 bindings->instrs[bindings->form->lines.count - 1]))
    return decline(match, MISS_ORDERED, NULL, REG_NONE);
  Reg obstacle = plan_obstacle(match->evaluation.worklist, &match->plan);
  return obstacle ? decline(match, MISS_OBSTACLE, NULL, obstacle) : outcome;
}

// Use counts come after the shape, so that a miss on one is a near miss.
static PlanOutcome match_conditions(Match *match) {
  const Form *form = match->bindings.form;
  for (uint32_t lines = form->one_use_lines; lines; lines &= lines - 1) {
    int i = __builtin_ctz(lines);
    const PatternLine *line = &form->lines.items[i];
    Site site = {match, line, match->bindings.instrs[i], .reached_through = REG_NONE};
    if (line != form_root(form) && !line->operands.items[line->anchor].is_spread)
      site.reached_through =
          match->bindings.variables[line->operands.items[line->anchor].value].value.reg;
    if (!match_uses_count(&site))
      return PLAN_DECLINED;
    match->progress++;
  }
  match->guard_visits++;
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

void match_begin(Match *match, Worklist *worklist, Domain *domain) {
  match->evaluation =
      (Evaluation){.worklist = worklist, .domain = domain, .bindings = &match->bindings};
  match->missed = NULL;
}

PlanOutcome match_form(Match *match, const Form *form, Instr *root) {
  match->bindings.form = form;
  match->bindings.bound = 0;
  match->progress = match->guard_visits = 0;
  if (!rule_is_for(form->rule, function_of(match)->target))
    return decline(match, MISS_TARGET, NULL, REG_NONE);
  return match_line(&(Site){.match = match, .line = form_root(form), .instr = root},
                    form->lines.count - 1);
}
