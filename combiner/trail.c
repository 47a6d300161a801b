#include "combiner/trail.h"

#include "language/builtin.h"

enum { MOST_KEYS = 2 * RULE_MAX_ROWS, MOST_EXCHANGED_LINES = 3 };

// One test, while its keys are gathered.
typedef struct Keys {
  TrailQuestion question; // 0 if nothing is known
  uint32_t count, items[MOST_KEYS];
} Keys;

typedef struct Visit {
  uint8_t line, slot;
} Visit;

typedef struct Tracer {
  Arena *arena;
  Form *form;
  uint32_t exchanged, unordered; // `either` lines: those taken swapped, and those past the limit
  Visit visits[RULE_MAX_LINES];
  uint32_t visit_count;
  TrailTest first_uses[RULE_MAX_VARIABLES];
} Tracer;

static void add_test(Tracer *tracer, TrailTest test, const Keys *keys) {
  if (!keys->question)
    return;
  test.question = keys->question;
  vec_push(tracer->arena, &tracer->form->trails, test.packed);
  vec_push(tracer->arena, &tracer->form->trails, keys->count);
  for (uint32_t i = 0; i < keys->count; i++)
    vec_push(tracer->arena, &tracer->form->trails, keys->items[i]);
}

static void add_check(Tracer *tracer, TrailTest test, TrailQuestion question) {
  Keys keys;
  keys.question = question;
  keys.count = 0;
  add_test(tracer, test, &keys);
}

static bool key_of(const Expr *literal, uint32_t *key) {
  switch (literal->kind) {
  case KIND_OPCODE: *key = literal->opcode; return true;
  case KIND_PREDICATE: *key = literal->predicate; return true;
  case KIND_TYPE: *key = trail_type_key(literal->type); return true;
  case KIND_INTRINSIC: *key = (uint32_t)literal->integer.word; return true;
  case KIND_NUMBER:
    *key = (uint32_t)word_signed(literal->integer.word, MIN(literal->integer.width, INT_WORD_BITS));
    return int_is_small(literal->integer);
  default: return false;
  }
}

// False unless the expression is a literal, or runs over literals, that all have keys.
static bool add_choices(const Form *form, const Expr *expr, Keys *keys) {
  uint32_t count = choice_count(form, expr);
  for (uint32_t i = 0; i < count; i++)
    if (keys->count == MOST_KEYS || !key_of(choice_at(form, expr, i), &keys->items[keys->count++]))
      return false;
  return count;
}

static bool is_name(const Expr *expr, uint8_t variable) {
  return expr->op == EXPR_VARIABLE && expr->variable == variable;
}

// Whether it calls one of the functions, with the variable first.
static bool is_call_on(const Expr *expr, const char *functions, uint8_t variable) {
  return expr->op == EXPR_CALL && expr->argument_count && is_name(expr->arguments[0], variable) &&
         str_is_among(builtin_name(expr->builtin), functions);
}

// Adds what the variable must be for the guard to hold, in answer to the question of `keys`.
static bool add_demanded(const Form *form, const Expr *guard, uint8_t variable, Keys *keys) {
  const Expr *const *arguments = guard->arguments;
  if (guard->op == EXPR_OR)
    return add_demanded(form, arguments[0], variable, keys) &&
           add_demanded(form, arguments[1], variable, keys);
  if (guard->op == EXPR_EQUAL)
    return (is_name(arguments[0], variable) || is_call_on(arguments[0], "sint uint", variable)) &&
           add_choices(form, arguments[1], keys);
  if (keys->question > ASK_FOR_SOURCE ||
      !is_call_on(guard, keys->question == ASK_FOR_DEF ? "defined_by" : "comes_from", variable))
    return false;
  for (uint32_t i = 1; i < guard->argument_count; i++)
    if (!add_choices(form, arguments[i], keys))
      return false;
  return true;
}

static bool find_demanded(const Form *form, uint8_t variable, TrailQuestion question, Keys *keys) {
  keys->question = question;
  vec_each (clause, &form->clauses) {
    keys->count = 0;
    if (clause->variable == NO_VARIABLE && add_demanded(form, clause->expr, variable, keys))
      return true;
  }
  keys->count = 0;
  return false;
}

// The keys of a literal or a name in a pattern; none if it may be anything.
static bool find_keys(const Form *form, const Expr *expr, TrailQuestion question, Keys *keys) {
  keys->question = question;
  keys->count = 0;
  if (add_choices(form, expr, keys))
    return true;
  keys->count = 0;
  return expr->op == EXPR_VARIABLE && find_demanded(form, expr->variable, question, keys);
}

static bool demands_constant(const Expr *guard, uint8_t variable) {
  return guard->op == EXPR_OR
             ? demands_constant(guard->arguments[0], variable) &&
                   demands_constant(guard->arguments[1], variable)
             : is_call_on(guard, "is_constant is_float_constant has_constant_lanes has_float_lanes",
                          variable);
}

// Of the register's def, if a line or a guard says what it is. `slot` is for that def, or 0.
static void trace_def(Tracer *tracer, TrailTest test, uint8_t variable, uint32_t slot) {
  const Form *form = tracer->form;
  uint8_t number = form->variables.items[variable].line;
  Keys keys;
  test.other_slot = slot ? slot : TRAIL_SLOTS;
  if (number == NO_VARIABLE) {
    if (find_demanded(form, variable, ASK_FOR_DEF, &keys) ||
        find_demanded(form, variable, ASK_FOR_SOURCE, &keys))
      add_test(tracer, test, &keys);
    return;
  }
  const PatternLine *line = &form->lines.items[number];
  if (line->operands.items[line->anchor].value != variable)
    return;
  find_keys(form, line->opcode, line->via_copies ? ASK_FOR_SOURCE : ASK_FOR_DEF, &keys);
  add_test(tracer, test, &keys);
  if (slot)
    tracer->visits[tracer->visit_count++] = (Visit){number, slot};
}

static void trace_register(Tracer *tracer, TrailTest test, const PatternOperand *operand,
                           uint32_t slot) {
  const Form *form = tracer->form;
  TrailTest *first = &tracer->first_uses[operand->value];
  Keys keys;
  if (operand->content) {
    find_keys(form, operand->content, ASK_FOR_CONSTANT, &keys);
    add_test(tracer, test, &keys);
  } else if (vec_any(clause, &form->clauses,
                     clause->variable == NO_VARIABLE &&
                         demands_constant(clause->expr, operand->value))) {
    add_check(tracer, test, ASK_FOR_CONSTANT);
  }
  if (!first->question) {
    *first = test;
    first->question = ASK_IF_SAME;
    trace_def(tracer, test, operand->value, slot);
  } else {
    test.other_slot = first->slot;
    test.other_operand = first->operand;
    add_check(tracer, test, ASK_IF_SAME);
  }
}

static void trace_content(Tracer *tracer, TrailTest test, const Expr *content, bool is_exchanged) {
  Keys keys;
  if (!find_keys(tracer->form, content, ASK_FOR_CONTENT, &keys))
    return;
  for (uint32_t i = 0; is_exchanged && content->kind == KIND_PREDICATE && i < keys.count; i++)
    keys.items[i] = predicate_swapped((Predicate)keys.items[i]);
  add_test(tracer, test, &keys);
}

static void trace_line(Tracer *tracer, Visit visit) {
  const PatternLine *line = &tracer->form->lines.items[visit.line];
  const PatternOperand *operands = line->operands.items;
  bool is_exchanged = tracer->exchanged >> visit.line & 1;
  bool has_many_defs = line->def_count && operands[line->def_count - 1].is_spread;
  if (tracer->unordered >> visit.line & 1)
    return;
  uint32_t registers = 0;
  for (uint32_t i = line->def_count; i < line->operands.count; i++) {
    const PatternOperand *operand = &operands[i];
    // A list that is all of the uses has a first element; any other may be empty.
    if (operand->is_spread && line->operands.count > line->def_count + 1U)
      break;
    TrailTest test = {{.slot = visit.slot, .operand = has_many_defs ? TRAIL_LAST_OPERAND : i}};
    if (operand->slot != SLOT_REGISTER) {
      trace_content(tracer, test, operand->content, is_exchanged);
      continue;
    }
    if (is_exchanged && registers < 2)
      operand += registers ? -1 : 1;
    uint32_t slot = visit.slot * TRAIL_FANOUT + ++registers;
    trace_register(tracer, test, operand,
                   registers <= TRAIL_FANOUT && slot < TRAIL_SLOTS ? slot : 0);
  }
}

// These come last, as fewer forms share them.
static void trace_result(Tracer *tracer, Visit visit) {
  const PatternLine *line = &tracer->form->lines.items[visit.line];
  const Expr *type = line->def_count ? line->operands.items[0].type : NULL;
  TrailTest result = {{.slot = visit.slot}};
  Keys keys;
  if (line->one_use && line->def_count == 1)
    add_check(tracer, result, ASK_IF_ONE_USE);
  if (type && !line->operands.items[0].is_spread &&
      find_keys(tracer->form, type, ASK_FOR_TYPE, &keys))
    add_test(tracer, result, &keys);
}

static void trace(Tracer *tracer) {
  const PatternLine *root = form_root(tracer->form);
  memset(tracer->first_uses, 0, sizeof tracer->first_uses);
  tracer->visits[0] = (Visit){tracer->form->lines.count - 1, 0};
  tracer->visit_count = 1;
  // Most copies are of physical registers, which no pattern matches.
  for (uint32_t i = 0; root->opcode->op == EXPR_LITERAL && root->opcode->opcode == OP_COPY && i < 2;
       i++)
    add_check(tracer, (TrailTest){{.operand = i}}, ASK_IF_VIRTUAL);
  for (uint32_t i = 0; i < tracer->visit_count; i++)
    trace_line(tracer, tracer->visits[i]);
  for (uint32_t i = 0; i < tracer->visit_count; i++)
    trace_result(tracer, tracer->visits[i]);
  vec_push(tracer->arena, &tracer->form->trails, 0);
}

void form_find_trails(Arena *arena, Form *form) {
  Tracer tracer = {.arena = arena, .form = form};
  uint32_t orderable = 0;
  for (uint32_t i = form->lines.count; i-- > 0;)
    if (form->lines.items[i].either)
      *(__builtin_popcount(orderable) < MOST_EXCHANGED_LINES ? &orderable : &tracer.unordered) |=
          1U << i;
  form->trails.count = 0;
  do
    trace(&tracer);
  while ((tracer.exchanged = (tracer.exchanged - orderable) & orderable));
}
