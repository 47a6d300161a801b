#include "filecheck/numeric.h"

#include "base/limits.h"

#include <gmp.h>

typedef struct Operand {
  mpz_t value;
  bool known;
} Operand;

static bool is_hex(NumberFormat format) { return (format.conversion | ('x' - 'X')) == 'x'; }

Str number_format_regex(Arena *arena, NumberFormat format) {
  if (!format.precision && !is_hex(format))
    return format.conversion == 'd' ? STR("-?[0-9]+") : STR("[0-9]+");
  if (!format.precision)
    return str_drop(format.conversion == 'x' ? STR("0x[0-9a-f]+") : STR("0x[0-9A-F]+"),
                    format.hex_prefix ? 0 : strlen("0x"));
  const char *prefix = format.hex_prefix ? "0x" : format.conversion == 'd' ? "-?" : "";
  const char *letters = !is_hex(format) ? "" : format.conversion == 'x' ? "a-f" : "A-F";
  return str_format(arena, "%s([1-9%s][0-9%s]*)?[0-9%s]{%u}", prefix, letters, letters, letters,
                    format.precision);
}

Str number_take_digits(Str *rest, unsigned radix) {
  Str digits = {rest->data, 0};
  while (digits.size < rest->size && char_digit_value(rest->data[digits.size]) < radix)
    digits.size++;
  *rest = str_drop(*rest, digits.size);
  return digits;
}

unsigned number_take_radix(Str *rest) {
  if (str_consume(rest, "0x") || str_consume(rest, "0X"))
    return 16;
  if (str_consume(rest, "0b") || str_consume(rest, "0B"))
    return 2;
  if (str_consume(rest, "0o") ||
      (rest->size > 1 && char_is_digit(rest->data[1]) && str_consume(rest, "0")))
    return 8;
  return 10;
}

static bool fault(Calculator *calculator, Str undefined_name) {
  vec_push(calculator->arena, &calculator->faults, undefined_name);
  return false;
}

static bool overflow(Calculator *calculator) { return fault(calculator, (Str){0}); }

static bool within_limit(Calculator *calculator, const mpz_t value) {
  return mpz_sizeinbase(value, 2) <= LIMIT_INTEGER_BITS || overflow(calculator);
}

static bool load_digits(Calculator *calculator, mpz_t value, const Term *literal) {
  if (literal->text.size > LIMIT_INTEGER_BITS)
    return overflow(calculator);
  calculator->digits.size = 0;
  buf_char(&calculator->digits, '0');
  buf_str(&calculator->digits, literal->text);
  mpz_set_str(value, buf_view(&calculator->digits).data, literal->radix);
  if (literal->negative)
    mpz_neg(value, value);
  return within_limit(calculator, value);
}

static bool load(Calculator *calculator, const Variables *variables, mpz_t value,
                 const Term *term) {
  if (term->kind == TERM_LITERAL)
    return load_digits(calculator, value, term);
  if (term->kind == TERM_LINE) {
    mpz_set_ui(value, variables->line);
    return variables->line || fault(calculator, term->text);
  }
  const Variable *variable = term->variable;
  Str written;
  if (!variable_read(variables, variable, &variable->number, &written))
    return fault(calculator, term->text);
  Term literal = {.radix = is_hex(variable->format) ? 16 : 10};
  literal.negative = str_consume(&written, "-");
  str_consume(&written, "0x");
  literal.text = number_take_digits(&written, literal.radix);
  return load_digits(calculator, value, &literal);
}

static bool apply(Calculator *calculator, TermKind kind, mpz_t left, const mpz_t right) {
  switch (kind) {
  case TERM_ADD: mpz_add(left, left, right); break;
  case TERM_SUBTRACT: mpz_sub(left, left, right); break;
  case TERM_MULTIPLY: mpz_mul(left, left, right); break;
  case TERM_DIVIDE:
    if (mpz_sgn(right) == 0)
      return overflow(calculator);
    mpz_tdiv_q(left, left, right);
    break;
  default:
    if ((mpz_cmp(left, right) < 0) == (kind == TERM_MAXIMUM))
      mpz_set(left, right);
  }
  return within_limit(calculator, left);
}

static void write_value(Calculator *calculator, mpz_t value, NumberFormat format, Buf *out) {
  int radix = is_hex(format) ? 16 : 10;
  if (mpz_sgn(value) < 0)
    buf_char(out, '-');
  if (format.hex_prefix)
    buf_text(out, "0x");
  mpz_abs(value, value);
  char *room = buf_reserve(&calculator->digits, mpz_sizeinbase(value, radix) + 2);
  Str digits = str_from(mpz_get_str(room, format.conversion == 'X' ? -radix : radix, value));
  if (format.precision > digits.size)
    buf_repeat(out, '0', format.precision - digits.size);
  buf_str(out, digits);
}

bool numeric_evaluate(Calculator *calculator, const Variables *variables,
                      const NumericExpression *expression, bool any_sign, Buf *out) {
  uint32_t depth = 0;
  calculator->faults.count = 0;
  vec_each (term, &expression->terms) {
    if (term->kind >= TERM_ADD) {
      Operand *right = &calculator->stack.items[--depth], *left = right - 1;
      left->known =
          left->known && right->known && apply(calculator, term->kind, left->value, right->value);
      continue;
    }
    if (depth == calculator->stack.count) {
      vec_resize(calculator->arena, &calculator->stack, depth + 1);
      mpz_init(calculator->stack.items[depth].value);
    }
    Operand *operand = &calculator->stack.items[depth++];
    operand->known = load(calculator, variables, operand->value, term);
  }
  Operand *result = calculator->stack.items;
  if (!result->known)
    return false;
  if (mpz_sgn(result->value) < 0 && expression->format.conversion != 'd' && !any_sign)
    return overflow(calculator);
  write_value(calculator, result->value, expression->format, out);
  return true;
}

void calculator_free(Calculator *calculator) {
  vec_each (operand, &calculator->stack)
    mpz_clear(operand->value);
  buf_free(&calculator->digits);
}
