// Finds the types at which a pattern can match.
#include "combiner/access.h"
#include "language/builtin.h"
#include "mir/opcode_types.h"
#include "prove/pattern.h"

enum { MAX_STEPS = 1 << 22 };

typedef struct Searcher {
  const Pattern *pattern;
  const TypeSearch *search;
  Evaluation evaluation;
  uint64_t settled; // the variables that a typing gives a value
  Clauses guards;   // those that ask only about types
  VEC(const Expr *) questions;
  Type typing[RULE_MAX_VARIABLES];
  uint32_t steps_left;
  uint32_t culprits; // a guard failed on the classes below this, so the others need not change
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
      expr->op == EXPR_GREATEST || expr->op == EXPR_INDEX || expr->op == EXPR_OUTER_INDEX ||
      (expr->op == EXPR_CALL && expr->builtin->contract != CONTRACT_PURE))
    return false;
  for (uint32_t i = 0; i < expr->argument_count; i++)
    if (!needs_only_types(searcher, expr->arguments[i]))
      return false;
  return true;
}

static void note_question(void *context, const Expr *expr) {
  Searcher *searcher = context;
  bool is_question = expr->kind == KIND_TRUTH &&
                     (expr->op == EXPR_CALL || expr->op == EXPR_EQUAL || expr->op == EXPR_LESS);
  if (is_question && needs_only_types(searcher, expr))
    vec_push(searcher->evaluation.domain->arena, &searcher->questions, expr);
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
    if (!needs_only_types(searcher, clause->expr))
      continue;
    vec_push(searcher->evaluation.domain->arena, &searcher->guards, *clause);
    if (clause->variable != NO_VARIABLE)
      searcher->settled |= UINT64_C(1) << clause->variable;
  }
  pattern_visit_expressions(searcher->pattern, note_question, searcher);
}

static bool has_size(const Expr *expr) {
  bool is_size = expr->op == EXPR_COUNT ||
                 (expr->op == EXPR_VARIABLE && expr->kind == KIND_NUMBER) ||
                 (expr->op == EXPR_CALL && expr->kind != KIND_TRUTH);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    is_size |= has_size(expr->arguments[i]);
  return is_size;
}

bool pattern_asks_about_sizes(const Pattern *pattern) {
  Arena arena = {0};
  Searcher searcher = {pattern, .evaluation = {.domain = &(Domain){.arena = &arena}}};
  study_form(&searcher);
  bool asks = vec_any(question, &searcher.questions, has_size(*question));
  arena_free(&arena);
  return asks;
}

// One more than the last class on which the value may depend.
static uint32_t classes_needed(const Searcher *searcher, const Expr *expr) {
  const Pattern *pattern = searcher->pattern;
  uint32_t needed = expr->op == EXPR_COUNT ? pattern->class_count : 0;
  if (expr->op == EXPR_VARIABLE &&
      pattern->form->variables.items[expr->variable].loop == NO_VARIABLE)
    needed = MIN(pattern->class_of[expr->variable] + 1U, pattern->class_count);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    needed = MAX(needed, classes_needed(searcher, expr->arguments[i]));
  return needed;
}

bool pattern_suits_target(const Pattern *pattern, Opcode opcode, const Type *types) {
  if (opcode == G_EXTRACT_VECTOR_ELT || opcode == G_INSERT_VECTOR_ELT)
    return !type_is_valid(types[2]) || types[2].bits == pattern->lane_index_bits;
  if (opcode_is_access(opcode))
    return !type_is_valid(types[0]) || !type_is_valid(types[MEMORY_TYPE_INDEX]) ||
           access_is_plain(opcode, types[0], types[MEMORY_TYPE_INDEX]);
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
  if (opcode_is_own(opcode))
    return true;
  Type types[OPCODE_MAX_TYPES];
  pattern_line_types(pattern, searcher->typing, line, types);
  return opcode_has_float_formats(opcode, types) &&
         opcode_accepts_types(opcode, types, TYPES_VALID, NULL) &&
         pattern_suits_target(pattern, opcode, types);
}

static bool holds_constant(const PatternOperand *operand, Type type) {
  if (!(operand->search & (type_is_vector(type) ? SEARCH_SPLAT : SEARCH_SCALAR)) ||
      (operand->search & SEARCH_NARROW && type.bits > INT_WORD_BITS))
    return false;
  const Expr *content = operand->content;
  if (content->kind == KIND_NUMBER && content->op == EXPR_LITERAL)
    return int_signed_bits(content->integer) - !int_is_negative(content->integer) <= type.bits;
  return content->kind != KIND_FLOAT || type_float_format(type);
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
  bool fits = pattern_bind(searcher->pattern, searcher->typing, evaluation);
  const Clause *failed = fits ? evaluate_clauses(evaluation, &searcher->guards) : NULL;
  if (failed) {
    fits = false;
    searcher->culprits = classes_needed(searcher, failed->expr);
  }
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
  for (uint32_t i = 0; i < count && searcher->culprits > class; i++) {
    searcher->culprits = searcher->pattern->class_count;
    searcher->typing[class] = candidates[(start + i) % count];
    if (!--searcher->steps_left || (class_accepts(searcher, class) && !assign(searcher, class + 1)))
      return false;
  }
  searcher->typing[class] = *given;
  return true;
}

bool pattern_search(const Pattern *pattern, const TypeSearch *search) {
  Arena arena = {0};
  Bindings bindings;
  Domain domain = {.arena = &arena};
  Searcher searcher = {pattern, search, .evaluation = {.domain = &domain, .bindings = &bindings},
                       .steps_left = search->most_steps ? search->most_steps : MAX_STEPS,
                       .culprits = pattern->class_count};
  study_form(&searcher);
  memcpy(searcher.typing, pattern->given, sizeof searcher.typing);
  bool is_possible = true;
  for (uint32_t i = 0; i < pattern->class_count; i++)
    is_possible &= !type_is_valid(pattern->given[i]) || class_accepts(&searcher, i);
  bool is_complete = !is_possible || assign(&searcher, 0);
  arena_free(&arena);
  return is_complete;
}
