#include "explain/values.h"

#include "language/builtin.h"
#include "mirparse/printer.h"

enum { SMALL_NUMBER_BITS = 13 };

// A constant has no sign. Small ones read best as signed numbers, and others as masks.
static const char *bits_text(Arena *arena, Int bits) {
  uint32_t sign_bits = int_is_negative(bits) ? int_leading_ones(bits) : int_leading_zeros(bits);
  if (bits.width - sign_bits < SMALL_NUMBER_BITS)
    return int_to_decimal(arena, bits, bits.width > 1);
  return str_format(arena, "0x%s", int_to_hex(arena, bits)).data;
}

static const char *float_text(Arena *arena, Datum datum) {
  char *text = arena_alloc(arena, FLOAT_TEXT_SIZE);
  float_to_decimal(datum_format(datum) ? datum_format(datum) : FLOAT_DOUBLE, term_int(datum.term),
                   text);
  return text;
}

// A mask such as `~nuw` is named by what it lacks.
static const char *flags_text(Arena *arena, Flags flags) {
  if (__builtin_popcount(flags) > FLAG_BIT_COUNT / 2)
    return str_format(arena, "~(%s)", flags_text(arena, ~flags & ((1U << FLAG_BIT_COUNT) - 1)))
        .data;
  Buf text = {0};
  for (Flags rest = flags; rest; rest &= rest - 1)
    buf_format(&text, "%s%s", text.size ? " " : "", flag_name(rest));
  return flags ? buf_finish(&text, arena).data : "no_flags";
}

// To the language a set of flags is a constant like any other, so only its origin tells.
// `variables` has a bit for each that holds flags.
static bool gives_flags(const Expr *expr, uint64_t variables) {
  if (expr->kind != KIND_BITS)
    return false;
  switch (expr->op) {
  case EXPR_FLAGS: return true;
  case EXPR_LITERAL: return expr->integer.width == FLAG_BIT_COUNT;
  case EXPR_VARIABLE: return variables >> expr->variable & 1;
  case EXPR_CALL: return str_is(builtin_name(expr->builtin), "granted_flags");
  default:
    for (uint32_t i = 0; i < expr->argument_count; i++)
      if (gives_flags(expr->arguments[i], variables))
        return true;
    return false;
  }
}

static uint64_t variables_of_flags(const Form *form) {
  uint64_t variables = 0;
  vec_each (clause, &form->clauses)
    if (clause->variable != NO_VARIABLE && gives_flags(clause->expr, variables))
      variables |= UINT64_C(1) << clause->variable;
  return variables;
}

static const char *datum_text(Arena *arena, const Function *function, Kind kind, bool is_list,
                              Datum datum) {
  if (is_list) {
    Buf text = {0};
    for (uint32_t i = 0; i < datum.list.count; i++)
      buf_format(&text, "%s%s", i ? ", " : "",
                 datum_text(arena, function, kind, false, datum.list.items[i]));
    return str_format(arena, "[%s]", buf_finish(&text, arena).data).data;
  }
  switch (kind) {
  case KIND_TRUTH: return term_is_true(datum.term) ? "true" : "false";
  case KIND_NUMBER: return int_to_decimal(arena, term_int(datum.term), true);
  case KIND_BITS: return bits_text(arena, term_int(datum.term));
  case KIND_FLOAT: return float_text(arena, datum);
  case KIND_TYPE: return type_text(arena, datum.type);
  case KIND_VALUE: return function_reg_name(function, arena, datum.value.reg);
  case KIND_OPCODE: return target_opcode_name(function->target, datum.opcode).data;
  case KIND_BANK:
    return datum.term.word == REG_BANK_NONE
               ? "_"
               : target_bank_name(function->target, (RegBank)datum.term.word).data;
  case KIND_INTRINSIC:
    return target_intrinsic_name(function->target, (Intrinsic)datum.term.word).data;
  default: return predicate_name(predicate_of(datum));
  }
}

const char *variable_text(Arena *arena, const Match *match, uint32_t number) {
  const Variable *variable = &match->bindings.form->variables.items[number];
  if (variable->kind == KIND_BITS && !variable->is_list &&
      variables_of_flags(match->bindings.form) >> number & 1)
    return flags_text(arena, (Flags)match->bindings.variables[number].term.word);
  return datum_text(arena, match->evaluation.worklist->function, variable->kind, variable->is_list,
                    match->bindings.variables[number]);
}

Facts bound_names(Arena *arena, const Match *match) {
  const Bindings *bindings = &match->bindings;
  Facts facts = {0};
  for (uint32_t i = 0; i < bindings->form->variables.count; i++) {
    const Variable *variable = &bindings->form->variables.items[i];
    if (variable->name.size && !variable->is_new && bindings_have(bindings, i))
      vec_push(arena, &facts, (Fact){variable->name, str_from(variable_text(arena, match, i))});
  }
  return facts;
}

Str on_one_line(Arena *arena, Str text) {
  Buf line = {0};
  while (text.size) {
    Str piece = str_cut(&text, '\n');
    piece = str_trim(str_cut(&piece, '#'));
    buf_format(&line, "%s%.*s", line.size && piece.size ? " " : "", STR_ARG(piece));
  }
  return buf_finish(&line, arena);
}

typedef struct Parts {
  Arena *arena;
  Match *match;
  const Expr *guard;
  Map shown;
  Buf text;
} Parts;

static void show(Parts *parts, Str subject, const char *value) {
  if (!map_slot(parts->arena, &parts->shown, subject)->number++)
    buf_format(&parts->text, "%s%s is %s", parts->text.size ? ", " : "",
               on_one_line(parts->arena, subject).data, value);
}

static bool show_value(Parts *parts, const Expr *expr) {
  Evaluation evaluation = parts->match->evaluation;
  evaluation.failed = NULL;
  Datum datum = evaluate(&evaluation, expr);
  if (evaluation.failed)
    return false;
  show(parts, expr->text,
       gives_flags(expr, variables_of_flags(parts->match->bindings.form))
           ? flags_text(parts->arena, (Flags)datum.term.word)
           : datum_text(parts->arena, evaluation.worklist->function, expr->kind, false, datum));
  return true;
}

// The body of a definition is not in the guard's text, but the arguments within it are.
static bool is_written_in(const Expr *expr, const Expr *guard) {
  return expr->text.data >= guard->text.data && str_end(expr->text) <= str_end(guard->text);
}

static void collect(Parts *parts, const Expr *expr, bool is_repeated) {
  const Bindings *bindings = &parts->match->bindings;
  if ((expr->op == EXPR_VARIABLE || expr->op == EXPR_ELEMENT || expr->op == EXPR_COUNT) &&
      bindings_have(bindings, expr->variable)) {
    Str name = bindings->form->variables.items[expr->variable].name;
    show(parts, name.size ? name : STR("what was matched"),
         variable_text(parts->arena, parts->match, expr->variable));
  }
  bool is_question = (expr->op == EXPR_CALL && expr->kind != KIND_TRUTH) || expr->op == EXPR_FLAGS;
  if (is_question && !is_repeated && is_written_in(expr, parts->guard) && show_value(parts, expr))
    return;
  for (uint32_t i = 0; i < expr->argument_count; i++)
    collect(parts, expr->arguments[i],
            is_repeated || expr->op == EXPR_ALL || expr->op == EXPR_GREATEST);
}

Str guard_parts(Arena *arena, Match *match, const Expr *guard) {
  Parts parts = {.arena = arena, .match = match, .guard = guard};
  collect(&parts, guard, false);
  return buf_finish(&parts.text, arena);
}
