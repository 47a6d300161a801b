#include "tablegen/export/shape.h"

#include "language/builtin.h"
#include "tablegen/export/cpp_text.h"
#include "tablegen/export/spellings.h"

enum { MOST_OPERANDS = 5, COUNT_MAGNITUDE = 24, MOST_MAGNITUDE = 62, LONGEST_TEXT = 1 << 16 };

static const char FOLDED_FLOAT_OPCODES[] =
    "G_FNEG G_FABS G_FPEXT G_FPTRUNC G_FADD G_FSUB G_FMUL G_FDIV G_FMA G_FMAD";

// An expression, or else a value that is translated already.
typedef struct Node {
  const Expr *expr;
  Cpp value;
} Node;

typedef struct Fit {
  Variant *variant;
  Str shape; // what is left of it
  Str op;    // that `@` stands for
  Cpp operands[MOST_OPERANDS];
  char letters[MOST_OPERANDS];
} Fit;

Str shape_word(const Expr *expr) {
  static const char *const WORDS[EXPR_OP_COUNT] = {
      [EXPR_CHOICE] = "?",   [EXPR_NOT] = "not",       [EXPR_NEGATE] = "neg",
      [EXPR_AND] = "and",    [EXPR_OR] = "or",         [EXPR_COMPLEMENT] = "~",
      [EXPR_EQUAL] = "==",   [EXPR_LESS] = "<",        [EXPR_ADD] = "+",
      [EXPR_DIVIDE] = "/",   [EXPR_SUBTRACT] = "-",    [EXPR_MULTIPLY] = "*",
      [EXPR_MODULO] = "mod", [EXPR_BIT_AND] = "&",     [EXPR_BIT_OR] = "|",
      [EXPR_BIT_XOR] = "^",  [EXPR_SHIFT_LEFT] = "<<", [EXPR_SHIFT_RIGHT] = ">>"};
  if (expr->op == EXPR_CALL)
    return builtin_name(expr->builtin);
  return WORDS[expr->op] ? str_from(WORDS[expr->op]) : (Str){0};
}

static bool is_small(Cpp value) { return value.type == CPP_INT || value.type == CPP_INT64; }

static bool is_of_class(char letter, Cpp value) {
  switch (letter) {
  case 'x': return value.type;
  case 'q': return value.type == CPP_BOOL;
  case 'e': return value.type == CPP_BOOL && !value.may_fail;
  case 'n': return is_small(value) || value.type == CPP_NUMBER;
  case 'i': return is_small(value);
  case 'u': return is_small(value) && value.is_natural;
  case 'k': return is_small(value) && value.is_literal && value.is_natural && value.magnitude;
  case 'b':
  case 'c': return value.type == CPP_APINT;
  case 'g': return value.type == CPP_FLAGS;
  case 'f': return value.type == CPP_APFLOAT;
  case 'd': return value.type == CPP_DOUBLE;
  case 't': return value.type == CPP_LLT;
  case 'v': return value.type == CPP_REGISTER && !value.is_built;
  case 'p': return value.type == CPP_PREDICATE;
  case 'a':
    return !vec_any(opcode, &value.opcodes,
                    !str_is_among(str_from(opcode_name(*opcode)), FOLDED_FLOAT_OPCODES));
  default: return value.type == CPP_OPCODE;
  }
}

static bool is_operand_word(Str word) {
  return word.size > 1 && char_is_lower(word.data[0]) && char_is_digit(word.data[1]);
}

static Cpp value_of(Fit *fit, const Node *node) {
  return node->expr ? try_expr(fit->variant, node->expr) : node->value;
}

// An operand that comes again must be the same, unless it stands for several.
static bool fit_operand(Fit *fit, Str word, const Node *node) {
  int index = word.data[1] - '0';
  Cpp *operand = &fit->operands[index];
  if (word.data[0] == 'w') {
    *operand = (Cpp){.text = str_copy(fit->variant->arena, node->expr->text).data};
    return !str_is_among(node->expr->text, "narrowing flush-f32 flush-f16-f64") &&
           !str_starts_with(node->expr->text, "mode.") &&
           !operand->text[strspn(operand->text, "abcdefghijklmnopqrstuvwxyz0123456789-_.")];
  }
  Cpp value = value_of(fit, node);
  if (!is_of_class(word.data[0], value))
    return false;
  if (operand->text && !str_ends_with(word, "+"))
    return !strcmp(operand->text, value.text);
  if (operand->text) {
    value.text = variant_text(fit->variant, "%s, %s", operand->text, value.text);
    value.may_fail |= operand->may_fail;
    value.is_volatile |= operand->is_volatile;
  }
  *operand = value;
  fit->letters[index] = word.data[0];
  return true;
}

static bool fit_operator(Fit *fit, Str word, Str own) {
  if (!str_is(word, "@"))
    return str_equal(word, own);
  fit->op = own;
  return str_is_among(own, "+ - * & | ^");
}

static bool fit_node(Fit *fit, const Node *node);

static bool fit_arguments(Fit *fit, const Node *arguments, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Str before = fit->shape, rest = before;
    if (!fit_node(fit, &arguments[i]))
      return false;
    Str word = str_next_word(&rest);
    if (is_operand_word(word) && str_ends_with(word, "+") && i + 1 < count)
      fit->shape = before;
  }
  return true;
}

static uint32_t list_arguments(const Expr *expr, Node *arguments) {
  for (uint32_t i = 0; i < expr->argument_count; i++)
    arguments[i] = (Node){.expr = expr->arguments[i]};
  return expr->argument_count;
}

static bool fit_node(Fit *fit, const Node *node) {
  Str word = str_next_word(&fit->shape);
  if (!word.size)
    return false;
  if (is_operand_word(word))
    return fit_operand(fit, word, node);
  if (node->expr && fit_operator(fit, word, shape_word(node->expr))) {
    Node arguments[RULE_MAX_ARGUMENTS];
    return fit_arguments(fit, arguments, list_arguments(node->expr, arguments));
  }
  if (node->expr && str_is_among(word, "minsize 64-bit-pointers"))
    return str_equal(word, node->expr->text);
  Cpp value = value_of(fit, node);
  Str text = str_from(value.is_literal ? value.text : "");
  return str_equal(word, str_contains(text, "::") ? str_after(text, "::") : text);
}

static bool widths_agree(const Fit *fit) {
  const Cpp *first = &fit->operands[0];
  for (uint32_t i = 1; i < MOST_OPERANDS; i++)
    if (fit->letters[i] == 'c' &&
        (!first->llt || !fit->operands[i].llt || strcmp(first->llt, fit->operands[i].llt) != 0))
      return false;
  return true;
}

// ---- Filling in ----

static const char *widened(const Fit *fit, Cpp operand, CppType type) {
  for (uint32_t i = 0; i < MOST_OPERANDS; i++)
    if (fit->operands[i].type == type)
      return operand.text;
  return variant_text(fit->variant, type == CPP_INT64 ? "int64_t(%s)" : "Number(%s)", operand.text);
}

static const char *width_of(const Fit *fit, Cpp operand) {
  Variant *variant = fit->variant;
  Str bits = str_from(operand.llt ? operand.llt : "");
  uint64_t number;
  if (str_consume(&bits, "LLT::scalar(") && str_consume_end(&bits, ")") &&
      str_to_u64(bits, &number))
    return str_copy(variant->arena, bits).data;
  // A type that may have no value is not computed twice.
  bool has_type = operand.type != CPP_APINT || (operand.llt && !strchr(operand.llt, '('));
  return variant_text(
      variant, has_type ? "%s.getScalarSizeInBits()" : "%s.getBitWidth()",
      cpp_operand(variant->arena, has_type ? operand.llt : operand.text, STR("."), true));
}

static const char *fill(const Fit *fit, const char *code) {
  Arena *arena = fit->variant->arena;
  const char *any = strstr(code, "$@");
  if (any)
    code =
        str_format(arena, "%.*s%.*s%s", STR_ARG(str_between(code, any)), STR_ARG(fit->op), any + 2)
            .data;
  Buf out = {0};
  for (const char *at = code; *at;) {
    if (*at != '$' || at[1] == '{') {
      buf_char(&out, *at++);
      continue;
    }
    Str before = str_between(code, at++);
    char form = char_is_digit(*at) ? '\0' : *at++;
    Cpp operand = fit->operands[*at++ - '0'];
    const char *text = form == 'W' ? width_of(fit, operand)
                       : form      ? widened(fit, operand, form == 'I' ? CPP_INT64 : CPP_NUMBER)
                                   : operand.text;
    bool is_left;
    Str op = cpp_neighbour(before, str_from(at), &is_left);
    buf_text(&out, cpp_operand(arena, text, op, is_left));
  }
  return buf_finish(&out, arena).data;
}

static CppType type_of_letter(char letter) {
  static const CppType TYPES[] = {
      ['q'] = CPP_BOOL,     ['u'] = CPP_INT,    ['s'] = CPP_INT64,   ['i'] = CPP_INT64,
      ['j'] = CPP_INT64,    ['n'] = CPP_NUMBER, ['b'] = CPP_APINT,   ['c'] = CPP_APINT,
      ['g'] = CPP_FLAGS,    ['d'] = CPP_DOUBLE, ['f'] = CPP_APFLOAT, ['t'] = CPP_LLT,
      ['p'] = CPP_PREDICATE};
  return TYPES[(int)letter];
}

static Cpp result_of(const Fit *fit, const Spelling *row, Str word) {
  if (char_is_digit(row->result))
    return fit->operands[row->result - '0'];
  Cpp a = fit->operands[0], b = fit->operands[1];
  Cpp result = {fill(fit, row->code),
                type_of_letter(row->result),
                .may_fail = strstr(row->code, NO_VALUE),
                .is_literal = str_is_among(str_from(row->code), "true false"),
                .is_natural = row->result == 'u',
                .magnitude = COUNT_MAGNITUDE};
  for (uint32_t i = 0; i < MOST_OPERANDS && !result.is_literal; i++) {
    result.may_fail |= fit->operands[i].may_fail;
    result.is_volatile |= fit->operands[i].is_volatile || fit->letters[i] == 'v';
  }
  if (row->result == 'i' || row->result == 'j') {
    result.is_natural = row->result == 'j' && a.is_natural && b.is_natural;
    result.magnitude =
        str_is(word, "*") ? a.magnitude + b.magnitude : MAX(a.magnitude, b.magnitude) + 1;
    result.type = result.magnitude > MOST_MAGNITUDE ? CPP_NONE : result.type;
  }
  result.llt = row->result == 't' ? result.text : row->result == 'c' ? a.llt : NULL;
  result.flags = str_is(word, "&")           ? a.flags & b.flags
                 : str_is_among(word, "| ^") ? a.flags | b.flags
                 : str_is(word, "~")         ? ~(Flags)0
                                             : FLAG_CONTRACT; // granted_flags
  return result;
}

static Cpp spell(Variant *variant, Str word, Node *arguments, uint32_t count) {
  for (const Spelling *row = SPELLINGS; row->shape; row++) {
    Str shape = str_from(row->shape), head = str_next_word(&shape);
    for (int order = 0; order <= str_is(word, "=="); order++) {
      Fit fit = {variant, shape, .op = word};
      if (!fit_operator(&fit, head, word))
        break;
      bool fits = fit_arguments(&fit, arguments, count) && !str_trim(fit.shape).size;
      if (str_is(word, "=="))
        SWAP(arguments[0], arguments[1]);
      Cpp result = fits && widths_agree(&fit) ? result_of(&fit, row, word) : (Cpp){0};
      if (result.type) // some rows repeat an operand, so nesting them doubles the text
        return strlen(result.text) <= LONGEST_TEXT ? result : (Cpp){0};
    }
  }
  return (Cpp){0};
}

Cpp spell_expr(Variant *variant, const Expr *expr) {
  Node arguments[RULE_MAX_ARGUMENTS];
  return spell(variant, shape_word(expr), arguments, list_arguments(expr, arguments));
}

Cpp spell_operation(Variant *variant, const char *word, Cpp a, Cpp b) {
  return spell(variant, str_from(word), (Node[]){{.value = a}, {.value = b}}, 1 + !!b.type);
}
