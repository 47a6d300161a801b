#include "language/compile.h"

#include "combiner/trail.h"

static bool is_plain_name(const Expr *expr) {
  return expr->op == EXPR_VARIABLE && !expr->names_list;
}

static Method method_of_operator(const Expr *expr) {
  Kind left = expr->arguments[0]->kind, right = expr->arguments[1]->kind;
  if (left == KIND_OPCODE)
    return METHOD_SAME_OPCODE;
  Method first = left == KIND_NUMBER && right == KIND_NUMBER ? METHOD_NUMBERS
                 : left == KIND_BITS && right == KIND_NUMBER ? METHOD_CONSTANT_AND_NUMBER
                 : left == right && (left == KIND_BITS || left == KIND_PREDICATE) ? METHOD_CONSTANTS
                                                                                  : METHOD_GENERAL;
  return first == METHOD_GENERAL ? first : first + expr->op - EXPR_EQUAL;
}

static Method method_of(const Expr *expr) {
  switch (expr->op) {
  case EXPR_LITERAL:
    return expr->kind <= KIND_FLOAT && int_is_small(expr->integer) ? METHOD_WORD : METHOD_GENERAL;
  case EXPR_VARIABLE: return is_plain_name(expr) ? METHOD_NAME : METHOD_LANE;
  case EXPR_INDEX:
  case EXPR_OUTER_INDEX: return METHOD_INDEX;
  case EXPR_ELEMENT: return METHOD_ELEMENT;
  case EXPR_TYPE_OF: return METHOD_TYPE_OF;
  case EXPR_CALL:
    return expr->argument_count == 1 && is_plain_name(expr->arguments[0]) ? METHOD_CALL_ON_NAME
                                                                          : METHOD_CALL;
  case EXPR_NOT:
  case EXPR_COMPLEMENT: return METHOD_NOT;
  case EXPR_AND: return METHOD_AND;
  case EXPR_OR: return METHOD_OR;
  case EXPR_CHOICE: return METHOD_CHOICE;
  default: return expr->op >= EXPR_EQUAL ? method_of_operator(expr) : METHOD_GENERAL;
  }
}

static void compile_expr(const Expr *expr) {
  if (!expr)
    return;
  ((Expr *)expr)->method = method_of(expr);
  for (uint32_t i = 0; i < expr->argument_count; i++)
    compile_expr(expr->arguments[i]);
}

static void compile_clauses(const Clauses *clauses) {
  vec_each (clause, clauses)
    compile_expr(clause->expr);
}

static void compile_action(const Action *action) {
  const Expr *parts[] = {action->count, action->opcode, action->flags, action->memory};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    compile_expr(parts[i]);
  vec_each (operand, &action->operands) {
    compile_expr(operand->expr);
    compile_expr(operand->type);
    compile_expr(operand->count);
  }
}

void form_compile(Arena *arena, Form *form) {
  const Expr *root = form_root(form)->opcode;
  form->one_use_lines = form->roots.count = 0;
  for (uint32_t i = 0; i < choice_count(form, root); i++)
    vec_push(arena, &form->roots, opcode_choice(form, root, i));
  vec_each (line, &form->lines) {
    form->one_use_lines |= (uint32_t)(line->one_use && !line->each) << (line - form->lines.items);
    vec_each (operand, &line->operands)
      compile_expr(operand->content);
  }
  vec_each (loop, &form->loops)
    vec_each (cell, &loop->cells)
      compile_expr(*cell);
  compile_clauses(&form->clauses);
  vec_each (arm, &form->arms) {
    compile_clauses(&arm->condition);
    vec_each (action, &arm->actions)
      compile_action(action);
  }
  form_find_trails(arena, form);
}
