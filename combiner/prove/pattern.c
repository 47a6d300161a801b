#include "combiner/prove/pattern.h"

#include "combiner/language/builtin.h"
#include "mir/opcode_types.h"

enum { MAX_STEPS = 1 << 22, TAIL_LENGTHS = 4 };

static bool ends_in_two_lists(const PatternLine *line) {
  return line->operands.count >= line->def_count + 2U &&
         line->operands.items[line->operands.count - 2].is_spread;
}

uint32_t form_expansion_count(const Form *form) {
  uint32_t count = 1;
  vec_each (line, &form->lines)
    if (ends_in_two_lists(line))
      count = TAIL_LENGTHS;
  vec_each (loop, &form->loops)
    count *= loop_row_count(loop);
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

static uint32_t type_index_of(Opcode opcode, const PatternLine *line, uint32_t operand) {
  const OpcodeInfo *info = opcode_info(opcode);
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
    uint8_t *first =
        &pattern->line_classes[number][type_index_of(pattern->opcodes[number], line, i)];
    if (*first == NO_VARIABLE)
      *first = operand->value;
    join(pattern, operand->value, *first);
    if (operand->type && operand->type->op == EXPR_VARIABLE)
      join(pattern, operand->type->variable, operand->value);
  }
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
  *pattern = (Pattern){form, target, .lane_index_bits = INT_WORD_BITS};
  for (uint32_t i = form->loops.count; i-- > 0;) {
    pattern->rows[i] = expansion % loop_row_count(&form->loops.items[i]);
    expansion /= loop_row_count(&form->loops.items[i]);
  }
  pattern->tail_length = expansion;
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    pattern->class_of[i] = i;
  memset(pattern->line_classes, NO_VARIABLE, sizeof pattern->line_classes);
  for (uint32_t i = 0; i < form->lines.count; i++) {
    pattern->opcodes[i] = literal_of(pattern, form->lines.items[i].opcode)->opcode;
    join_line(pattern, i);
  }
  number_classes(pattern);
  return give_types(pattern);
}

void pattern_line_types(const Pattern *pattern, const Type *typing, uint32_t line, Type *types) {
  for (uint32_t i = 0; i < OPCODE_MAX_TYPES; i++) {
    uint8_t class = pattern->line_classes[line][i];
    types[i] = class == NO_VARIABLE ? NO_TYPE : typing[class];
  }
}

// ---- Bindings ----

static bool set_length(Bindings *bindings, uint8_t variable, uint32_t length) {
  if (bindings_have(bindings, variable))
    return bindings->variables[variable].list.count == length;
  bindings_set(bindings, variable, (Datum){.list = {NULL, length}});
  return length <= PATTERN_MAX_PARTS;
}

// The operands that repeat a slot must be as many as the types say.
static bool fit_parts(const Pattern *pattern, uint32_t number, const Type *types,
                      Bindings *bindings) {
  const PatternLine *line = &pattern->form->lines.items[number];
  Opcode opcode = pattern->opcodes[number];
  Variadic variadic = opcode_info(opcode)->variadic;
  if (variadic == VARIADIC_NONE)
    return true;
  uint32_t first = variadic == VARIADIC_DEFS ? 0 : line->def_count;
  uint32_t end = variadic == VARIADIC_DEFS ? line->def_count : line->operands.count;
  const PatternOperand *last = &line->operands.items[end - 1];
  uint32_t parts = opcode_part_count(opcode, types), named = end - first - last->is_spread;
  if (!last->is_spread)
    return parts == named;
  if (variadic == VARIADIC_USES && ends_in_two_lists(line)) {
    named += pattern->tail_length - 1;
    if (!set_length(bindings, last->value, pattern->tail_length))
      return false;
    last--;
  }
  return parts >= named && set_length(bindings, last->value, parts - named);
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
    else if (line->each && !set_length(bindings, operand->value, length))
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
  return set_length(bindings, content->variable, length);
}

bool pattern_bind(const Pattern *pattern, const Type *typing, Evaluation *evaluation) {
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
  for (uint32_t i = form->lines.count; i-- > 0;) {
    const PatternLine *line = &form->lines.items[i];
    Type types[OPCODE_MAX_TYPES];
    pattern_line_types(pattern, typing, i, types);
    if (!fit_parts(pattern, i, types, bindings))
      return false;
    vec_each (operand, &line->operands)
      if (!bind_operand(pattern, typing, line, operand, bindings))
        return false;
    const PatternOperand *anchor = &line->operands.items[line->anchor % line->def_count];
    if (line != form_root(form) && anchor->is_spread &&
        !bindings->variables[anchor->value].list.count)
      return false;
  }
  return true;
}

// ---- Searching ----

typedef struct Searcher {
  const Pattern *pattern;
  const TypeSearch *search;
  Evaluation evaluation;
  uint64_t settled; // the variables that a typing gives a value
  Clauses guards;   // those that ask only about types
  VEC(const Expr *) questions;
  Type typing[RULE_MAX_VARIABLES];
  uint32_t steps;
} Searcher;

static bool needs_only_types(const Searcher *searcher, const Expr *expr) {
  if (expr->op == EXPR_TYPE_OF && expr->arguments[0]->op == EXPR_VARIABLE) {
    uint8_t variable = expr->arguments[0]->variable;
    return searcher->pattern->class_of[variable] != NO_VARIABLE &&
           !searcher->pattern->form->variables.items[variable].is_list;
  }
  if (expr->op == EXPR_COUNT)
    return !searcher->pattern->form->variables.items[expr->variable].is_new;
  if (expr->op == EXPR_VARIABLE)
    return searcher->settled >> expr->variable & 1;
  if (expr->op == EXPR_FLAGS || expr->op == EXPR_ELEMENT || expr->op == EXPR_ALL ||
      expr->op == EXPR_INDEX || (expr->op == EXPR_CALL && expr->builtin->promise != PROMISE_PURE))
    return false;
  for (uint32_t i = 0; i < expr->argument_count; i++)
    if (!needs_only_types(searcher, expr->arguments[i]))
      return false;
  return true;
}

static void find_questions(Searcher *searcher, const Expr *expr) {
  if (!expr)
    return;
  bool is_question = expr->kind == KIND_TRUTH &&
                     (expr->op == EXPR_CALL || expr->op == EXPR_EQUAL || expr->op == EXPR_LESS);
  if (is_question && needs_only_types(searcher, expr))
    vec_push(searcher->evaluation.domain->arena, &searcher->questions, expr);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    find_questions(searcher, expr->arguments[i]);
}

static void find_questions_in_arm(Searcher *searcher, const Arm *arm) {
  vec_each (clause, &arm->condition)
    find_questions(searcher, clause->expr);
  vec_each (action, &arm->actions) {
    find_questions(searcher, action->opcode);
    find_questions(searcher, action->flags);
    vec_each (operand, &action->operands) {
      find_questions(searcher, operand->expr);
      find_questions(searcher, operand->type);
    }
  }
}

static void study_form(Searcher *searcher) {
  const Form *form = searcher->pattern->form;
  for (uint32_t i = 0; i < form->variables.count; i++) {
    const Variable *variable = &form->variables.items[i];
    if (variable->loop != NO_VARIABLE ||
        (variable->kind == KIND_TYPE && searcher->pattern->class_of[i] != NO_VARIABLE))
      searcher->settled |= UINT64_C(1) << i;
  }
  vec_each (clause, &form->clauses) {
    find_questions(searcher, clause->expr);
    if (!needs_only_types(searcher, clause->expr))
      continue;
    vec_push(searcher->evaluation.domain->arena, &searcher->guards, *clause);
    if (clause->variable != NO_VARIABLE)
      searcher->settled |= UINT64_C(1) << clause->variable;
  }
  vec_each (arm, &form->arms)
    find_questions_in_arm(searcher, arm);
}

bool pattern_suits_target(const Pattern *pattern, Opcode opcode, const Type *types) {
  if (opcode == G_EXTRACT_VECTOR_ELT || opcode == G_INSERT_VECTOR_ELT)
    return !type_is_valid(types[2]) || types[2].bits == pattern->lane_index_bits;
  if (opcode != G_PTR_ADD || !type_is_valid(types[0]) || !type_is_valid(types[1]))
    return true;
  bool is_real = types[0].bits == target_pointer_bits(pattern->target, types[0].address_space);
  return types[1].bits ==
         (is_real ? target_index_bits(pattern->target, types[0].address_space) : types[0].bits);
}

static bool line_accepts(const Searcher *searcher, uint32_t line, uint8_t class) {
  const Pattern *pattern = searcher->pattern;
  if (!memchr(pattern->line_classes[line], class, OPCODE_MAX_TYPES))
    return true;
  Opcode opcode = pattern->opcodes[line];
  Type types[OPCODE_MAX_TYPES];
  pattern_line_types(pattern, searcher->typing, line, types);
  for (uint32_t i = 0; i < opcode_info(opcode)->type_count; i++)
    if (opcode_info(opcode)->types[i].elements == ELEMENT_FLOAT && type_is_valid(types[i]) &&
        !type_float_format(types[i]))
      return false;
  return opcode_accepts_types(opcode, types, TYPES_VALID, NULL) &&
         pattern_suits_target(pattern, opcode, types);
}

static bool holds_constant(const PatternOperand *operand, Type type) {
  if (!(operand->search & (type_is_vector(type) ? SEARCH_SPLAT : SEARCH_SCALAR)) ||
      (operand->search & SEARCH_NARROW && type.bits > INT_WORD_BITS))
    return false;
  return operand->content->kind != KIND_FLOAT || type_float_format(type);
}

static bool class_accepts(const Searcher *searcher, uint8_t class) {
  const Pattern *pattern = searcher->pattern;
  for (uint32_t line = 0; line < pattern->form->lines.count; line++) {
    if (!line_accepts(searcher, line, class))
      return false;
    vec_each (operand, &pattern->form->lines.items[line].operands)
      if (operand->search && pattern->class_of[operand->value] == class &&
          !holds_constant(operand, searcher->typing[class]))
        return false;
  }
  return true;
}

static bool offer(Searcher *searcher) {
  Evaluation *evaluation = &searcher->evaluation;
  ArenaMark mark = arena_mark(evaluation->domain->arena);
  evaluation->failed = NULL;
  bool fits = pattern_bind(searcher->pattern, searcher->typing, evaluation) &&
              !evaluate_clauses(evaluation, &searcher->guards);
  uint64_t answers = 0;
  for (uint32_t i = 0; fits && i < MIN(searcher->questions.count, INT_WORD_BITS); i++) {
    evaluation->failed = NULL;
    answers |= (uint64_t)term_is_true(evaluate(evaluation, searcher->questions.items[i]).term) << i;
  }
  arena_rewind(evaluation->domain->arena, mark);
  return !fits || searcher->search->visit(searcher->search->context, searcher->typing, answers);
}

static bool assign(Searcher *searcher, uint32_t class) {
  const TypeSearch *search = searcher->search;
  if (class == searcher->pattern->class_count)
    return offer(searcher);
  const Type *given = &searcher->pattern->given[class];
  const Type *candidates = type_is_valid(*given) ? given : search->candidates;
  uint32_t count = type_is_valid(*given) ? 1 : search->candidate_count;
  uint32_t start = search->random ? random_below(search->random, count) : 0;
  for (uint32_t i = 0; i < count; i++) {
    searcher->typing[class] = candidates[(start + i) % count];
    if (++searcher->steps > MAX_STEPS ||
        (class_accepts(searcher, class) && !assign(searcher, class + 1)))
      return false;
  }
  searcher->typing[class] = NO_TYPE;
  return true;
}

bool pattern_search(const Pattern *pattern, const TypeSearch *search) {
  Arena arena = {0};
  Bindings bindings;
  Domain domain = {.arena = &arena};
  Searcher searcher = {pattern, search, .evaluation = {.domain = &domain, .bindings = &bindings}};
  study_form(&searcher);
  bool is_complete = assign(&searcher, 0);
  arena_free(&arena);
  return is_complete;
}
