// Tokens, names and expressions.
#include "base/limits.h"
#include "base/suggest.h"
#include "meanings/reader.h"

enum { DECIMAL = 10, HEXADECIMAL = 16, NUMBER_BITS = 127 };

void scan_fail(MeaningReader *r, const char *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_vadd(r->diags, SEVERITY_ERROR, location_of(r->source, at), format, arguments);
  va_end(arguments);
  longjmp(r->on_error, 1);
}

void scan_fail_expecting(MeaningReader *r, const char *what) {
  scan_fail(r, scan_at(r), "expected %s", what);
}

Str scan_take(MeaningReader *r) {
  Str text = r->lexer.token.text;
  lexer_advance(&r->lexer);
  return text;
}

bool scan_accept(MeaningReader *r, const char *text) {
  return scan_sees(r, text) && scan_take(r).size;
}

void scan_expect(MeaningReader *r, const char *text) {
  if (!scan_accept(r, text))
    scan_fail(r, scan_at(r), "expected '%s'", text);
}

Str scan_expect_kind(MeaningReader *r, TokenKind kind, const char *what) {
  if (r->lexer.token.kind != kind)
    scan_fail_expecting(r, what);
  return scan_take(r);
}

static bool is_in_name(char c) { return char_is_word(c) || (c && strchr("{}.-", c)); }

Str scan_take_name(MeaningReader *r, const char *what) {
  Str rest = str_between(scan_at(r), r->lexer.end), name = str_cut_while(&rest, is_in_name);
  if (!name.size)
    scan_fail_expecting(r, what);
  r->lexer.token = (Token){TOKEN_VALUE, name};
  return scan_take(r);
}

uint8_t scan_find(const MeaningReader *r, Str name) {
  vec_each (known, &r->names)
    if (str_equal(*known, name))
      return known - r->names.items;
  return NO_SLOT;
}

uint8_t scan_declare(MeaningReader *r, Str name) {
  if (scan_find(r, name) != NO_SLOT)
    return scan_find(r, name);
  if (r->names.count == MOST_NAMES)
    scan_fail(r, name.data, "a meaning or a definition has at most %d names", MOST_NAMES);
  vec_push(r->arena, &r->names, name);
  return r->names.count - 1;
}

MeaningNode *scan_node(MeaningReader *r, NodeKind kind, const char *at) {
  MeaningNode *node = arena_new(r->arena, MeaningNode);
  *node = (MeaningNode){kind, .location = location_of(r->source, at)};
  return node;
}

static MeaningNode *literal(MeaningReader *r, const char *at, Thing thing) {
  MeaningNode *node = scan_node(r, NODE_LITERAL, at);
  node->literal = thing;
  return node;
}

static void check_depth(MeaningReader *r, uint32_t depth) {
  if (depth > LIMIT_NESTING)
    scan_fail(r, scan_at(r), "an expression is at most %d levels deep", LIMIT_NESTING);
}

static MeaningNode *adopt(MeaningReader *r, MeaningNode *parent, const MeaningNode *child) {
  vec_push(r->arena, &parent->children, child);
  parent->depth = MAX(parent->depth, child->depth + 1);
  check_depth(r, parent->depth);
  return parent;
}

static const MeaningNode *binary(MeaningReader *r, const char *at, Operator operation,
                                 const MeaningNode *left, const MeaningNode *right) {
  MeaningNode *node = scan_node(r, NODE_BINARY, at);
  node->number = operation;
  return adopt(r, adopt(r, node, left), right);
}

static bool to_number(MeaningReader *r, Str text, Thing *thing) {
  unsigned base = str_consume(&text, "0x") ? HEXADECIMAL : DECIMAL;
  Int value;
  bool fits;
  if (!int_parse(r->arena, text.data, text.size, base, NUMBER_BITS, &value, &fits) || !fits)
    return false;
  *thing = thing_number((Number)int_limb(value, 1) << INT_WORD_BITS | int_limb(value, 0));
  return true;
}

static bool to_scalar(Str word, Thing *thing) {
  uint64_t bits;
  if (!str_consume(&word, "s") || !str_to_u64(word, &bits) || !bits || bits > LIMIT_INTEGER_BITS)
    return false;
  *thing = thing_type(type_scalar(bits));
  return true;
}

static bool to_function(const MeaningReader *r, Str word, Thing *thing) {
  *thing = (Thing){THING_DEFINITION, .definition = meanings_get(r->set, definitions, word)};
  if (thing->definition)
    return true;
  for (const Primitive *primitive = PRIMITIVES; primitive->name; primitive++) {
    if (*primitive->name == *word.data && str_is(word, primitive->name)) {
      *thing = (Thing){THING_PRIMITIVE, .primitive = primitive};
      return true;
    }
  }
  thing->kind = THING_OPCODE;
  return str_starts_with(word, "G_") && opcode_find(word.data, word.size, &thing->opcode);
}

static _Noreturn void fail_unknown(MeaningReader *r, Str word) {
  Suggestion suggestion = {.typed = word};
  vec_each (name, &r->names)
    suggestion_offer(&suggestion, *name);
  for (const Primitive *primitive = PRIMITIVES; primitive->name; primitive++)
    suggestion_offer(&suggestion, str_from(primitive->name));
  for (Opcode opcode = OPCODE_GENERIC_FIRST; opcode < OPCODE_TARGET_FIRST; opcode++)
    suggestion_offer(&suggestion, str_from(opcode_name(opcode)));
  uint32_t opcode;
  if (r->target && target_find_opcode(r->target, word, &opcode))
    scan_fail(r, word.data, "a meaning is written in LLVM's generic opcodes, and '%.*s' is none",
              STR_ARG(word));
  scan_fail(r, word.data, "'%.*s' is not defined%s", STR_ARG(word),
            suggestion_hint(&suggestion, r->arena));
}

// "<" NUMBER "x" sN ">"
static const MeaningNode *read_vector_type(MeaningReader *r, const char *at) {
  Str count = scan_expect_kind(r, TOKEN_NUMBER, "a number of lanes");
  uint64_t lanes;
  if (!str_to_u64(count, &lanes) || lanes < 2 || lanes > LIMIT_VECTOR_LANES)
    scan_fail(r, count.data, "a vector has from 2 to %d lanes", LIMIT_VECTOR_LANES);
  scan_expect(r, "x");
  Thing element;
  if (!to_scalar(r->lexer.token.text, &element))
    scan_fail_expecting(r, "a type such as s32");
  scan_take(r);
  scan_expect(r, ">");
  return literal(r, at, thing_type(type_vector(lanes, element.type)));
}

static const MeaningNode *read_predicate(MeaningReader *r, const char *at, bool is_float) {
  scan_expect(r, "(");
  Thing thing = {.kind = THING_PREDICATE};
  if (!predicate_find(scan_at(r), r->lexer.token.text.size, is_float, &thing.predicate))
    scan_fail_expecting(r, is_float ? "a predicate such as oeq" : "a predicate such as eq");
  scan_take(r);
  scan_expect(r, ")");
  return literal(r, at, thing);
}

// After the "$": a flag, or else a physical register.
static const MeaningNode *read_state(MeaningReader *r, const char *at) {
  Str name = scan_expect_kind(r, TOKEN_WORD, "the name of a flag or a register");
  MeaningNode *node = scan_node(r, NODE_FLAG, at);
  if (vec_any(flag, &r->set->flags,
              (node->number = flag - r->set->flags.items, str_equal(flag->name, name))))
    return node;
  Reg reg;
  if (r->target && !target_find_reg(r->target, name, &reg))
    scan_fail(r, at, "$%.*s is neither a flag nor a register", STR_ARG(name));
  node->kind = NODE_PHYSICAL;
  node->literal = (Thing){THING_WORD, .word = name};
  return node;
}

static const MeaningNode *read_name(MeaningReader *r) {
  Str word = scan_take(r);
  Thing thing;
  if (scan_find(r, word) != NO_SLOT) {
    MeaningNode *node = scan_node(r, NODE_VARIABLE, word.data);
    node->number = scan_find(r, word);
    return node;
  }
  if (str_is(word, "intpred") || str_is(word, "floatpred"))
    return read_predicate(r, word.data, *word.data == 'f');
  if (str_is(word, "unknown"))
    return scan_node(r, NODE_UNKNOWN, word.data);
  if (str_is(word, "index") && r->open_repetitions)
    return scan_node(r, NODE_INDEX, word.data);
  if (!to_scalar(word, &thing) && !to_function(r, word, &thing))
    fail_unknown(r, word);
  return literal(r, word.data, thing);
}

// primary = NUMBER | "-" NUMBER | type | predicate | NAME | "$" NAME | "(" expression ")"
const MeaningNode *read_primary(MeaningReader *r) {
  const char *at = scan_at(r);
  TokenKind kind = r->lexer.token.kind;
  if (kind == TOKEN_WORD || kind == TOKEN_VALUE)
    return read_name(r);
  if (kind == TOKEN_NUMBER) {
    Thing number;
    if (!to_number(r, scan_take(r), &number))
      scan_fail(r, at, "this is not a number of at most %d bits", NUMBER_BITS);
    return literal(r, at, number);
  }
  if (scan_accept(r, "$"))
    return read_state(r, at);
  if (scan_accept(r, "<"))
    return read_vector_type(r, at);
  if (!scan_accept(r, "("))
    scan_fail_expecting(r, kind == TOKEN_FLOAT ? "the bits of the float" : "an expression");
  const MeaningNode *inner = read_expression(r);
  scan_expect(r, ")");
  return inner;
}

// argument = expression | "each" "[" expression "]" expression | "target-flags" "(" NAME... ")"
static const MeaningNode *read_argument(MeaningReader *r) {
  const char *at = scan_at(r);
  if (str_starts_with(str_between(at, r->lexer.end), "target-flags(")) {
    scan_take_name(r, "");
    scan_expect(r, "(");
    const char *start = scan_at(r);
    for (bool is_first = true; !scan_sees(r, ")"); is_first = false) {
      if (!is_first)
        scan_expect(r, ",");
      Str name = scan_take_name(r, "the name of a target flag");
      uint32_t value;
      if (r->target && !target_find_value(r->target, TARGET_DIRECT_FLAG, name, &value) &&
          !target_find_value(r->target, TARGET_BITMASK_FLAG, name, &value))
        scan_fail(r, name.data, "there is no target flag '%.*s'", STR_ARG(name));
    }
    return literal(r, at, (Thing){THING_WORD, .word = str_between(start, scan_take(r).data)});
  }
  if (!scan_accept(r, "each"))
    return read_expression(r);
  scan_expect(r, "[");
  MeaningNode *node = adopt(r, scan_node(r, NODE_EACH, at), read_expression(r));
  scan_expect(r, "]");
  r->open_repetitions++;
  adopt(r, node, read_expression(r));
  r->open_repetitions--;
  return node;
}

static const MeaningNode *read_arguments(MeaningReader *r, const MeaningNode *callee,
                                         bool has_none) {
  const char *at = r->source->text.data + callee->location.offset;
  MeaningNode *call = adopt(r, scan_node(r, NODE_CALL, at), callee);
  if (callee->literal.kind == THING_PRIMITIVE && !has_none &&
      str_is_among(str_from(callee->literal.primitive->name), "is_disabled has_feature")) {
    Str key = scan_take_name(r, "a name such as mode.ieee");
    return adopt(r, call, literal(r, key.data, (Thing){THING_WORD, .word = key}));
  }
  while (!has_none && (call->children.count == 1 || scan_accept(r, ",")))
    adopt(r, call, read_argument(r));
  uint32_t count = call->children.count - 1;
  const Thing *known = &callee->literal;
  if (known->kind == THING_DEFINITION && count != known->definition->parameter_count &&
      !vec_any(child, &call->children, (*child)->kind == NODE_EACH))
    scan_fail(r, at, "%.*s takes %u arguments", STR_ARG(known->definition->name),
              known->definition->parameter_count);
  return call;
}

static bool touches(const MeaningReader *r, const char *bracket) {
  return scan_sees(r, bracket) && scan_at(r) == r->lexer.previous_end;
}

// unary = ("-" | "~") unary | primary {"(" arguments ")" | "[" expression "]"}
static const MeaningNode *read_unary(MeaningReader *r) {
  const char *at = scan_at(r);
  bool negates = scan_accept(r, "-");
  if (negates || scan_accept(r, "~")) {
    check_depth(r, ++r->depth);
    const MeaningNode *inner = read_unary(r), *other = literal(r, at, thing_number(negates - 1));
    r->depth--;
    return negates ? binary(r, at, OPERATOR_SUBTRACT, other, inner)
                   : binary(r, at, OPERATOR_BIT_XOR, inner, other);
  }
  const MeaningNode *node = read_primary(r);
  while (touches(r, "(") || touches(r, "[")) {
    bool is_call = *scan_take(r).data == '(';
    node = is_call ? read_arguments(r, node, scan_sees(r, ")"))
                   : adopt(r, adopt(r, scan_node(r, NODE_LANE, at), node), read_expression(r));
    scan_expect(r, is_call ? ")" : "]");
  }
  return node;
}

enum { LEVEL_NOT = 2 };

static const struct {
  const char *text;
  uint8_t level;
} OPERATORS[OPERATOR_COUNT] = {
    {"or", 0}, {"and", 1}, {"==", 3}, {"!=", 3}, {"<", 3}, {"<=", 3},
    {">", 3},  {">=", 3},  {"|", 4},  {"^", 5},  {"&", 6}, {"<<", 7},
    {">>", 7}, {"+", 8},   {"-", 8},  {"*", 9},  {"/", 9}, {"mod", 9},
};

static Operator operator_ahead(const MeaningReader *r) {
  Operator operation = 0;
  while (operation < OPERATOR_COUNT && !scan_sees(r, OPERATORS[operation].text))
    operation++;
  return operation;
}

static const MeaningNode *read_binary(MeaningReader *r, uint8_t level) {
  const char *at = scan_at(r);
  check_depth(r, ++r->depth);
  const MeaningNode *left = level <= LEVEL_NOT && scan_accept(r, "not")
                                ? adopt(r, scan_node(r, NODE_NOT, at), read_binary(r, LEVEL_NOT))
                                : read_unary(r);
  Operator operation;
  while ((operation = operator_ahead(r)) < OPERATOR_COUNT && OPERATORS[operation].level >= level) {
    at = scan_take(r).data;
    left = binary(r, at, operation, left, read_binary(r, OPERATORS[operation].level + 1));
  }
  r->depth--;
  return left;
}

// expression = binary ["?" expression ":" expression]
const MeaningNode *read_expression(MeaningReader *r) {
  const MeaningNode *condition = read_binary(r, 0);
  if (!scan_sees(r, "?"))
    return condition;
  check_depth(r, ++r->depth);
  MeaningNode *choice = adopt(r, scan_node(r, NODE_CHOICE, scan_take(r).data), condition);
  adopt(r, choice, read_expression(r));
  scan_expect(r, ":");
  adopt(r, choice, read_expression(r));
  r->depth--;
  return choice;
}

const MeaningNode *read_right_side(MeaningReader *r) {
  Lexer start = r->lexer;
  if (start.token.kind == TOKEN_WORD && char_is_upper(*scan_at(r))) {
    const MeaningNode *callee = read_name(r);
    TokenKind next = r->lexer.token.kind;
    bool is_over = next == TOKEN_NEWLINE || next == TOKEN_END;
    bool has_operands = !is_over && next != TOKEN_SYMBOL && operator_ahead(r) == OPERATOR_COUNT;
    if (has_operands || (callee->literal.kind == THING_OPCODE && !touches(r, "(")))
      return read_arguments(r, callee, is_over);
    r->lexer = start;
  }
  return read_expression(r);
}

const MeaningNode *read_cell(MeaningReader *r) {
  Token token = r->lexer.token;
  Thing thing;
  bool is_word = token.kind == TOKEN_NUMBER
                     ? !to_number(r, token.text, &thing)
                     : token.kind == TOKEN_WORD && *str_end(token.text) != '(' &&
                           !to_scalar(token.text, &thing) && !to_function(r, token.text, &thing);
  if (is_word)
    return literal(r, token.text.data, (Thing){THING_WORD, .word = scan_take(r)});
  return scan_sees(r, "-") ? read_unary(r) : read_primary(r);
}
