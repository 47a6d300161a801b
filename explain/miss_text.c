#include "explain/miss_text.h"

#include "explain/history.h"
#include "explain/values.h"

typedef struct Wording {
  Arena *arena;
  Match *match;
  const Miss *miss;
  const Function *function;
  const char *reg;
} Wording;

static const char *one_line(const Wording *wording, Str text) {
  return on_one_line(wording->arena, text).data;
}

static const char *bound_text(const Wording *wording, uint8_t number) {
  return bindings_have(&wording->match->bindings, number)
             ? variable_text(wording->arena, wording->match, number)
             : "bound to another";
}

// What the rule asks for in one place: "s32", or "T, which is s32".
static const char *wanted_text(const Wording *wording, const Expr *expr) {
  if (expr->op != EXPR_VARIABLE || !bindings_have(&wording->match->bindings, expr->variable))
    return one_line(wording, expr->text);
  return str_format(wording->arena, "%.*s, which is %s", STR_ARG(expr->text),
                    bound_text(wording, expr->variable))
      .data;
}

static const char *wanted_opcodes(const Wording *wording) {
  const Expr *opcode = wording->miss->line->opcode;
  const Form *form = wording->match->bindings.form;
  if (opcode->op == EXPR_VARIABLE && bindings_have(&wording->match->bindings, opcode->variable))
    return wanted_text(wording, opcode);
  Buf text = {0};
  uint32_t count = choice_count(form, opcode);
  for (uint32_t i = 0; i < count; i++)
    buf_format(&text, "%s%s",
               !i              ? ""
               : i + 1 < count ? ", "
                               : " or ",
               target_opcode_info(form->rule->target, opcode_choice(form, opcode, i))->name);
  return buf_finish(&text, wording->arena).data;
}

static const char *definition_text(const Wording *wording) {
  const Instr *def = function_def(wording->function, wording->miss->reg);
  return def ? instr_text(wording->arena, wording->function, def) : wording->reg;
}

static Str guard_failure(const Wording *wording) {
  const Expr *guard = wording->miss->clause->expr, *undefined = wording->match->evaluation.failed;
  Str parts = guard_parts(wording->arena, wording->match, guard);
  if (undefined)
    parts = str_format(wording->arena, "%s has no value%s%s", one_line(wording, undefined->text),
                       parts.size ? "; " : "", parts.data);
  return str_format(wording->arena, "%s fails%s%s", one_line(wording, guard->text),
                    parts.size ? ": " : "", parts.data);
}

static Str operand_failure(const Wording *wording) {
  const Miss *miss = wording->miss;
  const PatternOperand *operand = miss->operand;
  Arena *arena = wording->arena;
  if (miss->kind == MISS_TYPE)
    return str_format(arena, "%s has the type %s, not %s", wording->reg,
                      type_text(arena, function_type(wording->function, miss->reg)),
                      wanted_text(wording, operand->type));
  if (miss->kind == MISS_REGISTER)
    return str_format(arena, "%s stands where the rule needs %s, which is %s",
                      miss->reg ? wording->reg : "another list", one_line(wording, operand->text),
                      bound_text(wording, operand->value));
  if (miss->kind == MISS_CONSTANT)
    return str_format(arena, "%s is not the constant that '%s' needs: %s", wording->reg,
                      one_line(wording, operand->text), definition_text(wording));
  return str_format(
      arena, "the rule needs %s, but finds %s", wanted_text(wording, operand->content),
      miss->reg ? definition_text(wording) : instr_text(arena, wording->function, miss->instr));
}

Str miss_text(Arena *arena, Match *match, const Miss *miss) {
  const Function *function = match->evaluation.worklist->function;
  Wording wording = {arena, match, miss, function,
                     miss->reg ? function_reg_name(function, arena, miss->reg) : "an operand"};
  const char *found = miss->instr ? instr_text(arena, function, miss->instr) : "nothing";
  Flags missing = miss->kind == MISS_FLAGS ? miss->line->flags & ~miss->instr->flags : 0;
  switch (miss->kind) {
  case MISS_TARGET:
    return str_format(arena, "the rule is for %s, and this function's target has other opcodes",
                      target_name(match->bindings.form->rule->target).data);
  case MISS_OPCODE:
    return str_format(arena, "%s is not defined by %s: %s", wording.reg, wanted_opcodes(&wording),
                      found);
  case MISS_OPERAND_COUNT: return str_format(arena, "the operands differ in number: %s", found);
  case MISS_FLAGS:
    return str_format(arena, "the flag %s is missing: %s", flag_name(missing & -missing), found);
  case MISS_ACCESS:
    return str_format(arena, "the type in memory is not one that the line matches: %s", found);
  case MISS_ORDERED:
    return STR("a volatile or atomic access must be replaced by one access of the same size");
  case MISS_UNTYPED: return str_format(arena, "%s is not a register with a type", wording.reg);
  case MISS_ROW: return STR("no row of the rule's 'for' has this combination");
  case MISS_USES:
    return str_format(arena, "%s has %u uses", wording.reg,
                      function_use_count(function, miss->reg));
  case MISS_GUARD: return guard_failure(&wording);
  case MISS_UNDEFINED:
    return str_format(arena, "%s has no value here, or is of another type than what it replaces",
                      one_line(&wording, miss_rule_text(match, miss)));
  case MISS_OBSTACLE:
    return str_format(arena,
                      "%s is still used, and the rule has no value for it that fits its class "
                      "or bank",
                      wording.reg);
  default: return operand_failure(&wording);
  }
}

Str miss_rule_text(const Match *match, const Miss *miss) {
  if (miss->clause)
    return miss->clause->expr->text;
  if (miss->kind == MISS_UNDEFINED && match->evaluation.failed)
    return match->evaluation.failed->text;
  if (miss->loop)
    return miss->loop->cells.items[0]->text;
  return miss->line ? miss->line->text : form_root(match->bindings.form)->text;
}
