#include "prove/pattern.h"

#include "meanings/operation.h"

#include "mir/opcode_types.h"

enum { MOST_PARTS = 16, TAIL_LENGTHS = MOST_PARTS + 1 };

static bool ends_in_two_lists(const PatternLine *line) {
  return line->operands.count >= line->def_count + 2U &&
         line->operands.items[line->operands.count - 2].is_spread;
}

uint32_t form_expansion_count(const Form *form) {
  uint64_t count = 1;
  vec_each (loop, &form->loops)
    count *= loop_row_count(loop);
  vec_each (line, &form->lines)
    if (ends_in_two_lists(line))
      count = MIN(count * TAIL_LENGTHS, UINT32_MAX);
  return count;
}

// The literal that an expression is in this expansion, or NULL.
static const Expr *literal_of(const Pattern *pattern, const Expr *expr) {
  if (expr->op == EXPR_LITERAL)
    return expr;
  const Variable *variable = &pattern->form->variables.items[expr->variable];
  if (variable->loop == NO_VARIABLE)
    return NULL;
  return loop_cell(&pattern->form->loops.items[variable->loop], pattern->rows[variable->loop],
                   variable->column);
}

static uint32_t type_index_of(const Pattern *pattern, uint32_t number, uint32_t operand) {
  const PatternLine *line = &pattern->form->lines.items[number];
  if (opcode_is_own(pattern->opcodes[number])) {
    TargetOperation instr = {.target = pattern->target,
                             .operation.opcode = pattern->opcodes[number]};
    if (instr.operation.opcode == G_INTRINSIC)
      instr.intrinsic = int_to_u64(literal_of(pattern, line->operands.items[1].content)->integer);
    return meanings_type_index(&instr, operand - (instr.intrinsic && operand));
  }
  const OpcodeInfo *info = pattern_line_info(pattern, number);
  uint32_t slot = operand < line->def_count
                      ? MIN(operand, info->def_count - 1U)
                      : MIN(info->def_count + operand - line->def_count, info->slot_count - 1U);
  return info->slots[slot].type_index == SLOT_UNTYPED ? 0 : info->slots[slot].type_index;
}

// ---- Classes ----

// Until they are numbered, a class goes by one of its variables.
static void join(Pattern *pattern, uint8_t a, uint8_t b) {
  uint8_t from = pattern->class_of[a], to = pattern->class_of[b];
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    if (pattern->class_of[i] == from)
      pattern->class_of[i] = to;
}

static void join_line(Pattern *pattern, uint32_t number) {
  const PatternLine *line = &pattern->form->lines.items[number];
  for (uint32_t i = 0; i < line->operands.count; i++) {
    const PatternOperand *operand = &line->operands.items[i];
    if (operand->value == NO_VARIABLE)
      continue;
    uint8_t *first = &pattern->line_classes[number][type_index_of(pattern, number, i)];
    if (*first == NO_VARIABLE)
      *first = operand->value;
    join(pattern, operand->value, *first);
    if (operand->type && operand->type->op == EXPR_VARIABLE)
      join(pattern, operand->type->variable, operand->value);
  }
  if (line->memory != NO_VARIABLE)
    pattern->line_classes[number][MEMORY_TYPE_INDEX] = line->memory;
}

// From the root up, so that a search meets related classes in turn.
static void number_classes(Pattern *pattern) {
  uint8_t numbers[RULE_MAX_VARIABLES];
  memset(numbers, NO_VARIABLE, sizeof numbers);
  for (uint32_t line = pattern->form->lines.count; line-- > 0;) {
    for (uint32_t i = 0; i < OPCODE_MAX_TYPES; i++) {
      uint8_t *class = &pattern->line_classes[line][i];
      if (*class == NO_VARIABLE)
        continue;
      uint8_t *number = &numbers[pattern->class_of[*class]];
      if (*number == NO_VARIABLE)
        *number = pattern->class_count++;
      *class = *number;
    }
  }
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    pattern->class_of[i] = numbers[pattern->class_of[i]];
}

static bool give_types(Pattern *pattern) {
  vec_each (line, &pattern->form->lines) {
    vec_each (operand, &line->operands) {
      const Expr *literal = operand->type ? literal_of(pattern, operand->type) : NULL;
      if (!literal || operand->value == NO_VARIABLE)
        continue;
      Type *given = &pattern->given[pattern->class_of[operand->value]];
      if (type_is_valid(*given) && !type_equal(*given, literal->type))
        return false;
      *given = literal->type;
    }
  }
  return true;
}

bool pattern_init(Pattern *pattern, const Form *form, uint32_t expansion, const Target *target) {
  *pattern = (Pattern){form, form->target_opcode ? form->rule->target : target,
                       .lane_index_bits = INT_WORD_BITS, .most_parts = MOST_PARTS};
  for (uint32_t i = form->loops.count; i-- > 0;) {
    pattern->rows[i] = expansion % loop_row_count(&form->loops.items[i]);
    expansion /= loop_row_count(&form->loops.items[i]);
  }
  for (uint32_t i = 0; i < form->lines.count; i++)
    if (ends_in_two_lists(&form->lines.items[i])) {
      pattern->tail_lengths[i] = expansion % TAIL_LENGTHS;
      expansion /= TAIL_LENGTHS;
    }
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    pattern->class_of[i] = i;
  memset(pattern->line_classes, NO_VARIABLE, sizeof pattern->line_classes);
  for (uint32_t i = 0; i < form->lines.count; i++) {
    pattern->opcodes[i] = literal_of(pattern, form->lines.items[i].opcode)->opcode;
    join_line(pattern, i);
  }
  number_classes(pattern);
  if (!give_types(pattern))
    return false;
  // A rule that spells the type of a lane index is for a target that has that type.
  for (uint32_t i = 0; i < form->lines.count; i++)
    if ((pattern->opcodes[i] == G_EXTRACT_VECTOR_ELT ||
         pattern->opcodes[i] == G_INSERT_VECTOR_ELT) &&
        type_is_valid(pattern->given[pattern->line_classes[i][2]]))
      pattern->lane_index_bits = pattern->given[pattern->line_classes[i][2]].bits;
  return true;
}

void pattern_line_types(const Pattern *pattern, const Type *typing, uint32_t line, Type *types) {
  for (uint32_t i = 0; i < OPCODE_MAX_TYPES; i++) {
    uint8_t class = pattern->line_classes[line][i];
    types[i] = class == NO_VARIABLE ? NO_TYPE : typing[class];
  }
}

static void visit_tree(const Expr *expr, ExprVisitor *visit, void *context) {
  if (!expr)
    return;
  visit(context, expr);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    visit_tree(expr->arguments[i], visit, context);
}

void pattern_visit_expressions(const Pattern *pattern, ExprVisitor *visit, void *context) {
  const Form *form = pattern->form;
  for (uint32_t i = 0; i < form->loops.count; i++)
    for (uint32_t column = 0; column < form->loops.items[i].width; column++)
      visit_tree(loop_cell(&form->loops.items[i], pattern->rows[i], column), visit, context);
  vec_each (line, &form->lines)
    vec_each (operand, &line->operands)
      visit_tree(operand->content, visit, context);
  vec_each (clause, &form->clauses)
    visit_tree(clause->expr, visit, context);
  vec_each (arm, &form->arms) {
    vec_each (clause, &arm->condition)
      visit_tree(clause->expr, visit, context);
    vec_each (action, &arm->actions) {
      visit_tree(action->opcode, visit, context);
      visit_tree(action->flags, visit, context);
      visit_tree(action->count, visit, context);
      visit_tree(action->memory, visit, context);
      vec_each (operand, &action->operands) {
        visit_tree(operand->expr, visit, context);
        visit_tree(operand->type, visit, context);
        visit_tree(operand->count, visit, context);
      }
    }
  }
}

// ---- Bindings ----

static bool set_length(const Pattern *pattern, Bindings *bindings, uint8_t variable,
                       uint32_t length) {
  if (bindings_have(bindings, variable))
    return bindings->variables[variable].list.count == length;
  bindings_set(bindings, variable, (Datum){.list = {NULL, length}});
  return length <= pattern->most_parts;
}

// The operands that repeat a slot must be as many as the types say.
static bool fit_parts(const Pattern *pattern, uint32_t number, const Type *types,
                      Bindings *bindings) {
  const PatternLine *line = &pattern->form->lines.items[number];
  Opcode opcode = pattern->opcodes[number];
  Variadic variadic = pattern_line_info(pattern, number)->variadic;
  if (variadic == VARIADIC_NONE || opcode == G_INTRINSIC)
    return true;
  uint32_t first = variadic == VARIADIC_DEFS ? 0 : line->def_count;
  uint32_t end = variadic == VARIADIC_DEFS ? line->def_count : line->operands.count;
  const PatternOperand *last = &line->operands.items[end - 1];
  uint32_t parts = opcode_part_count(opcode, types), named = end - first - last->is_spread;
  if (!last->is_spread)
    return parts == named;
  if (variadic == VARIADIC_USES && ends_in_two_lists(line)) {
    named += pattern->tail_lengths[number] - 1;
    if (!set_length(pattern, bindings, last->value, pattern->tail_lengths[number]))
      return false;
    last--;
  }
  return parts >= named && set_length(pattern, bindings, last->value, parts - named);
}

static bool bind_operand(const Pattern *pattern, const Type *typing, const PatternLine *line,
                         const PatternOperand *operand, Bindings *bindings) {
  const Variable *variables = pattern->form->variables.items;
  uint8_t def = line->operands.items[0].value;
  uint32_t length = line->each ? bindings->variables[def].list.count : 0;
  if (operand->value != NO_VARIABLE) {
    Type type = pattern_type(pattern, typing, operand->value);
    if (!variables[operand->value].is_list)
      bindings->variables[operand->value] = (Datum){.value.type = type};
    else if (line->each && !set_length(pattern, bindings, operand->value, length))
      return false;
    if (operand->type && operand->type->op == EXPR_VARIABLE)
      bindings_set(bindings, operand->type->variable, (Datum){.type = type});
  }
  const Expr *content = operand->content;
  if (!content || content->op != EXPR_VARIABLE || !variables[content->variable].is_list)
    return true;
  if (operand->slot == SLOT_SHUFFLE_MASK || operand->search & SEARCH_LANES)
    length = type_lane_count(
        pattern_type(pattern, typing, operand->value == NO_VARIABLE ? def : operand->value));
  return set_length(pattern, bindings, content->variable, length);
}

void pattern_bind_rows(const Pattern *pattern, Evaluation *evaluation) {
  const Form *form = pattern->form;
  Bindings *bindings = evaluation->bindings;
  bindings->form = form;
  bindings->bound = 0;
  for (uint32_t i = 0; i < form->loops.count; i++) {
    const Loop *loop = &form->loops.items[i];
    for (uint32_t column = 0; column < loop->width; column++)
      bindings_set(bindings, loop->first_variable + column,
                   evaluate(evaluation, loop_cell(loop, pattern->rows[i], column)));
  }
}

bool pattern_bind(const Pattern *pattern, const Type *typing, Evaluation *evaluation) {
  const Form *form = pattern->form;
  Bindings *bindings = evaluation->bindings;
  pattern_bind_rows(pattern, evaluation);
  for (uint32_t i = form->lines.count; i-- > 0;) {
    const PatternLine *line = &form->lines.items[i];
    Type types[OPCODE_MAX_TYPES];
    pattern_line_types(pattern, typing, i, types);
    if (!fit_parts(pattern, i, types, bindings))
      return false;
    vec_each (operand, &line->operands)
      if (!bind_operand(pattern, typing, line, operand, bindings))
        return false;
    if (line->memory != NO_VARIABLE)
      bindings_set(bindings, line->memory, (Datum){.type = types[MEMORY_TYPE_INDEX]});
    const PatternOperand *anchor = &line->operands.items[line->anchor];
    if (line != form_root(form) && anchor->is_spread &&
        !bindings->variables[anchor->value].list.count)
      return false;
  }
  return true;
}
