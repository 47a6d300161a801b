// What might be misread is left unread: a wrong tree could become a wrong proof.
#include "tablegen/cxx/syntax.h"

enum { MAX_DEPTH = 200 };

#define KEYWORDS                                                                                   \
  "asm break case catch class co_return continue default delete do else enum extern for goto new " \
  "not compl return sizeof static struct switch thread_local throw try typedef using volatile "    \
  "while"

typedef struct Reader {
  Arena *arena;
  Str token, rest;
  const char *previous_end;
  uint32_t depth;
  bool has_failed; // and every token is then empty
} Reader;

// ---- Tokens ----

static bool is_in_number(char c) { return char_is_word(c) || c == '.'; }

static void skip_comments(Str *rest) {
  for (;;) {
    *rest = str_trim_left(*rest);
    const char *end = str_consume(rest, "//") ? "\n" : str_consume(rest, "/*") ? "*/" : NULL;
    if (!end)
      return;
    *rest = str_drop(*rest, str_before(*rest, end).size + strlen(end));
  }
}

static size_t token_size(Str text) {
  if (str_starts_with(text, "${"))
    return str_before(text, "}").size + 1;
  if (text.size && *text.data == '"')
    return str_before(str_drop(text, 1), "\"").size + 2;
  if (text.size && char_is_word(*text.data))
    return str_cut_while(&text, char_is_digit(*text.data) ? is_in_number : char_is_word).size;
  return str_is_among(str_take(text, 2), ":: -> == != <= >= && || << >> ++ -- += -= &= |= ^=") ? 2
                                                                                               : 1;
}

Str cxx_next_token(Str *rest) {
  skip_comments(rest);
  Str token = str_take(*rest, token_size(*rest));
  *rest = str_drop(*rest, token.size);
  return token;
}

static Str take(Reader *r) {
  Str taken = r->token;
  r->previous_end = str_end(taken);
  r->token = cxx_next_token(&r->rest);
  return taken;
}

static void fail(Reader *r) {
  r->has_failed = true;
  r->token = r->rest = str_drop(r->rest, r->rest.size);
}

static bool accept(Reader *r, const char *token) { return str_is(r->token, token) && take(r).size; }

static void expect(Reader *r, const char *token) {
  if (!accept(r, token))
    fail(r);
}

static bool is_word(Str token) {
  return token.size && char_is_word(*token.data) && !char_is_digit(*token.data) &&
         !str_is_among(token, KEYWORDS);
}

static Str expect_word(Reader *r) {
  if (!is_word(r->token))
    fail(r);
  return take(r);
}

// ---- Nodes ----

static Node *begin(Reader *r, NodeKind kind, const Node *first) {
  Node *node = arena_new(r->arena, Node);
  *node = (Node){kind, {first ? first->text.data : r->token.data, 0}, .word = STR("")};
  if (first)
    vec_push(r->arena, &node->items, first);
  return node;
}

static Node *finish(Reader *r, Node *node, const Node *last) {
  if (last)
    vec_push(r->arena, &node->items, last);
  if (!r->has_failed)
    node->text = str_between(node->text.data, r->previous_end);
  return node;
}

static void descend(Reader *r) {
  if (++r->depth > MAX_DEPTH)
    fail(r);
}

// ---- Expressions ----

static const Node *parse_expression(Reader *r);
static const Node *parse_statement(Reader *r);

// After a name, "<" may be an operator or open the arguments of a template.
static void skip_template_arguments(Reader *r) {
  Reader ahead = *r;
  if (!accept(&ahead, "<"))
    return;
  while (is_word(ahead.token) || str_is_among(ahead.token, ":: , *"))
    take(&ahead);
  if (accept(&ahead, ">")) {
    *r = ahead;
    return;
  }
  while (ahead.token.size && !str_is(ahead.token, ";"))
    if (str_is_among(take(&ahead), "> >>") && str_is_among(ahead.token, "( :: {")) {
      fail(r);
      return;
    }
}

// name = word { "::" word } [template_arguments]
static Str parse_name(Reader *r) {
  const char *start = r->token.data;
  do
    expect_word(r);
  while (accept(r, "::"));
  skip_template_arguments(r);
  Str name = r->has_failed ? STR("") : str_between(start, r->previous_end);
  str_consume(&name, "llvm::");
  return name;
}

static Node *parse_items(Reader *r, Node *node, const char *closing) {
  if (!accept(r, closing)) {
    do
      vec_push(r->arena, &node->items, parse_expression(r));
    while (accept(r, ","));
    expect(r, closing);
  }
  return finish(r, node, NULL);
}

// lambda = "[" "=" "]" "(" "MachineIRBuilder" "&" word ")" block
static Node *parse_lambda(Reader *r, Node *node) {
  for (Str head = STR("= ] ( MachineIRBuilder &"); head.size;)
    if (!str_equal(str_next_word(&head), take(r)))
      fail(r);
  node->kind = NODE_LAMBDA;
  node->word = expect_word(r);
  expect(r, ")");
  return finish(r, node, parse_statement(r));
}

static const Node *parse_unary(Reader *r);

// primary = number | "${x}" | name ["(" items ")"] | "{" items "}" | lambda
//         | "(" integer_type ")" unary | "(" expression ")"
static const Node *parse_primary(Reader *r) {
  Node *node = begin(r, NODE_LIST, NULL);
  if (accept(r, "{"))
    return parse_items(r, node, "}");
  if (accept(r, "["))
    return parse_lambda(r, node);
  if (accept(r, "(")) {
    if (!str_is_among(r->token, "int unsigned int32_t uint32_t int64_t uint64_t void")) {
      Node *inner = (Node *)parse_expression(r);
      expect(r, ")");
      inner->text = finish(r, node, NULL)->text;
      return inner;
    }
    node->kind = NODE_CALL;
    node->word = take(r);
    expect(r, ")");
    return finish(r, node, parse_unary(r));
  }
  bool is_number = r->token.size && char_is_digit(*r->token.data);
  node->kind = is_number ? NODE_NUMBER : NODE_NAME;
  node->word = is_number || str_starts_with(r->token, "${") ? take(r) : parse_name(r);
  if (!accept(r, "("))
    return finish(r, node, NULL);
  node->kind = NODE_CALL;
  if (str_consume(&node->word, "static_cast<"))
    str_consume_end(&node->word, ">");
  return parse_items(r, node, ")");
}

// unary = ("!" | "-" | "~" | "*") unary | primary { ("." | "->") word ["(" items ")"] }
static const Node *parse_unary(Reader *r) {
  uint32_t depth = r->depth;
  descend(r);
  const Node *node;
  if (str_is_among(r->token, "! - ~ *")) {
    Node *unary = begin(r, NODE_UNARY, NULL);
    unary->word = take(r);
    node = finish(r, unary, parse_unary(r));
  } else {
    node = parse_primary(r);
  }
  for (; str_is_among(r->token, ". ->"); descend(r)) {
    if (str_is(take(r), "->")) {
      Node *target = begin(r, NODE_UNARY, node);
      target->word = STR("*");
      node = finish(r, target, NULL);
    }
    Node *method = begin(r, NODE_METHOD, node);
    method->word = parse_name(r);
    node = accept(r, "(") ? parse_items(r, method, ")") : finish(r, method, NULL);
  }
  r->depth = depth;
  return node;
}

static const Node *parse_binary(Reader *r, uint32_t level) {
  static const char *const LEVELS[] = {"||",    "&&",        "|",     "^",   "&",
                                       "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  if (level == COUNT_OF(LEVELS))
    return parse_unary(r);
  uint32_t depth = r->depth;
  const Node *left = parse_binary(r, level + 1);
  for (; str_is_among(r->token, LEVELS[level]); descend(r)) {
    Node *node = begin(r, NODE_BINARY, left);
    node->word = take(r);
    left = finish(r, node, parse_binary(r, level + 1));
  }
  r->depth = depth;
  return left;
}

// expression = binary ["?" expression ":" expression]
static const Node *parse_expression(Reader *r) {
  const Node *condition = parse_binary(r, 0);
  if (!accept(r, "?"))
    return condition;
  descend(r);
  Node *node = begin(r, NODE_CHOICE, condition);
  vec_push(r->arena, &node->items, parse_expression(r));
  expect(r, ":");
  finish(r, node, parse_expression(r));
  r->depth--;
  return node;
}

// ---- Statements ----

// declaration = ["const"] name ["&" | "*"] word ["=" expression | "(" items ")"]
static const Node *accept_declaration(Reader *r) {
  Reader ahead = *r;
  Node *node = begin(r, NODE_DECLARE, NULL);
  accept(&ahead, "const");
  node->type = parse_name(&ahead);
  node->is_reference = accept(&ahead, "&");
  accept(&ahead, "*");
  node->word = expect_word(&ahead);
  if (!str_is_among(ahead.token, "= ( ;"))
    return NULL;
  *r = ahead;
  if (!accept(r, "("))
    return finish(r, node, accept(r, "=") ? parse_expression(r) : NULL);
  Node *call = begin(r, NODE_CALL, NULL);
  call->word = node->type;
  return finish(r, node, parse_items(r, call, ")"));
}

// assignment = expression [("=" | "+=" | ...) expression]
static const Node *parse_assignment(Reader *r) {
  const Node *left = parse_expression(r);
  if (left->kind != NODE_NAME || !str_is_among(r->token, "= += -= &= |= ^="))
    return left;
  Node *node = begin(r, NODE_ASSIGN, NULL), *update = begin(r, NODE_BINARY, left);
  node->text = left->text;
  node->word = left->word;
  update->word = take(r);
  update->word.size--;
  const Node *value = parse_expression(r);
  return finish(r, node, update->word.size ? finish(r, update, value) : value);
}

// statement = "{" { statement } "}" | "if" "(" expression ")" statement ["else" statement]
//           | ("return" [expression] | declaration | assignment) ";"
static const Node *parse_any_statement(Reader *r) {
  Node *node = begin(r, NODE_BLOCK, NULL);
  if (accept(r, "{")) {
    while (!r->has_failed && !accept(r, "}"))
      vec_push(r->arena, &node->items, parse_statement(r));
    return finish(r, node, NULL);
  }
  if (accept(r, "if")) {
    node->kind = NODE_IF;
    expect(r, "(");
    vec_push(r->arena, &node->items, parse_expression(r));
    expect(r, ")");
    vec_push(r->arena, &node->items, parse_statement(r));
    return finish(r, node, accept(r, "else") ? parse_statement(r) : NULL);
  }
  const Node *simple = node;
  if (accept(r, "return")) {
    node->kind = NODE_RETURN;
    finish(r, node, str_is(r->token, ";") ? NULL : parse_expression(r));
  } else if (!str_is(r->token, ";") && !(simple = accept_declaration(r))) {
    simple = parse_assignment(r);
  }
  expect(r, ";");
  return simple;
}

static const Node *parse_statement(Reader *r) {
  descend(r);
  const Node *node = parse_any_statement(r);
  r->depth--;
  return node;
}

const Node *cxx_parse(Str code, Arena *arena) {
  Reader *r = &(Reader){arena, str_take(code, 0), code, .depth = 0};
  take(r);
  Node *block = begin(r, NODE_BLOCK, NULL);
  block->text = code;
  // A backslash can continue a comment, and a directive can add an `else` to the line before.
  bool is_plain = !str_contains(code, "\\") && !str_contains(code, "#");
  while (r->token.size) {
    Node *unread = begin(r, NODE_UNREAD, NULL);
    unread->text = is_plain ? str_between(r->token.data, str_end(code)) : code;
    if (!is_plain)
      fail(r);
    const Node *statement = parse_statement(r);
    vec_push(arena, &block->items, r->has_failed ? unread : statement);
  }
  return block;
}
