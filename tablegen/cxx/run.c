// Code that is not understood may give any value, assign to any variable that it names, and, as a
// statement, return true. It is refused if it may change the function.
#include "tablegen/cxx/value.h"

enum { LONGEST_QUOTE = 70, MAX_LAMBDA_DEPTH = 4 };

typedef enum Flow { FLOW_ON, FLOW_TRUE, FLOW_FALSE } Flow;

// ---- Variables ----

static CxxVariable *find_variable(Cxx *cxx, Str name) {
  for (uint32_t i = cxx->variables.count; i--;)
    if (str_equal(cxx->variables.items[i].name, name))
      return &cxx->variables.items[i];
  return NULL;
}

static void add_name(Cxx *cxx, Str name, Str type, CxxValue value) {
  Str spelling = str_format(cxx->draft->arena, "${%.*s}", STR_ARG(name));
  if (name.size && !find_variable(cxx, spelling))
    vec_push(cxx->draft->arena, &cxx->variables, (CxxVariable){spelling, type, value});
}

void cxx_name_data(Cxx *cxx, Str name, Str type) {
  Buf squeezed = {0};
  while (type.size)
    buf_str(&squeezed, str_next_word(&type));
  add_name(cxx, name, buf_finish(&squeezed, cxx->draft->arena), UNKNOWN_VALUE);
}

// The names of a pattern have no type, and cannot be assigned to.
void cxx_name_line(Cxx *cxx, Str name, const Line *line) {
  add_name(cxx, name, STR(""), value_of_line(cxx, line));
}

void cxx_name_operand(Cxx *cxx, Str name, Str name_in_draft) {
  vec_each (line, &cxx->draft->matched)
    for (uint32_t i = 0; i < line->operands.count; i++)
      if (str_equal(line->operands.items[i].name, name_in_draft))
        add_name(cxx, name, STR(""), value_of_line(cxx, line).items.items[i]);
}

bool cxx_may_change(Cxx *cxx) {
  cxx->is_impure = true;
  return !cxx->is_trial && !draft_has_ended(cxx->draft);
}

static void forget_variables(Cxx *cxx) {
  vec_each (variable, &cxx->variables)
    if (variable->type.size)
      variable->value = UNKNOWN_VALUE;
}

bool cxx_may_assign(Cxx *cxx, const Node *node, Str type) {
  const CxxVariable *variable = node->kind == NODE_NAME ? find_variable(cxx, node->word) : NULL;
  return variable && str_equal(variable->type, type);
}

bool cxx_assign(Cxx *cxx, Str name, CxxValue value) {
  CxxVariable *variable = find_variable(cxx, name);
  if (!variable || !variable->type.size)
    return false;
  value = value_as(cxx, value, variable->type);
  if (cxx->has_reference)
    forget_variables(cxx);
  variable->value = value;
  return true;
}

// ---- Code that is not understood ----

static Str quoted(Cxx *cxx, Str code) {
  Buf text = {0};
  for (Str word; (word = str_next_word(&code)).size && text.size <= LONGEST_QUOTE;)
    buf_format(&text, "%s%.*s", text.size ? " " : "", STR_ARG(word));
  Str whole = buf_finish(&text, cxx->draft->arena);
  return str_format(cxx->draft->arena, "'%.*s%s'", STR_ARG(str_take(whole, LONGEST_QUOTE)),
                    whole.size > LONGEST_QUOTE ? "..." : "");
}

static bool refuse_code(Cxx *cxx, const char *what, Str code) {
  cxx->draft->paths->problem_is_code |= !draft_has_ended(cxx->draft);
  return draft_refuse(cxx->draft, "%s: %.*s", what, STR_ARG(quoted(cxx, code)));
}

// Whether the name begins with a verb that LLVM uses for changing code.
static bool suggests_change(Str name) {
  Str rest = str_drop(name, 1);
  Str verb = str_take(name, 1 + str_cut_while(&rest, char_is_lower).size);
  return str_is_among(name, "B Builder Observer getBuilder BuildMI const_cast") ||
         str_is_among(verb, "add apply build change Change changed changing clear constrain copy "
                            "create drop erase insert lower morph move mutate remove replace "
                            "set splice subst substitute swap try");
}

static bool assigns_to_operand(Cxx *cxx, Str previous, Str token) {
  const CxxVariable *variable = find_variable(cxx, previous);
  return str_is(token, "=") && (str_is(previous, ")") || (variable && !variable->type.size));
}

static CxxValue not_understood(Cxx *cxx, Str code, Str cause) {
  CxxValue value = {.text = cause.size ? cause : code};
  if (!cxx_may_change(cxx))
    return value;
  static const char APPLIES[] = "it applies C++ that mirlab does not understand";
  // A `combine` is taken for a match until it changes something.
  if (cxx->role == CODE_APPLY || cxx_has_changed(cxx))
    refuse_code(cxx, APPLIES, value.text);
  for (Str rest = code, previous = STR(""), token; (token = cxx_next_token(&rest)).size;
       previous = token) {
    Str ahead = rest;
    bool is_called = str_is_among(cxx_next_token(&ahead), "( . -> , )");
    if ((is_called && suggests_change(token)) || assigns_to_operand(cxx, previous, token))
      refuse_code(
          cxx, cxx->role == CODE_MATCH ? "the C++ of its match may change the function" : APPLIES,
          code);
    cxx_assign(cxx, token, value);
  }
  if (!cxx->draft->unknown.size)
    cxx->draft->unknown = quoted(cxx, value.text);
  return value;
}

// ---- Expressions ----

static CxxValue evaluate(Cxx *cxx, const Node *node);

static bool is_decided(CxxValue condition) { return str_is_among(condition.text, "true false"); }

static CxxValue condition_of(Cxx *cxx, const Node *node) {
  CxxValue condition = value_as_condition(cxx, evaluate(cxx, node));
  return condition.type.size ? condition : not_understood(cxx, node->text, condition.text);
}

// Takes one way, and makes the condition for it a guard.
static bool decide(Cxx *cxx, CxxValue condition) {
  if (condition.type.size && is_decided(condition))
    return str_is(condition.text, "true");
  if (!cxx_may_change(cxx))
    return false;
  bool holds = !draft_fork(cxx->draft, 2);
  if (condition.type.size)
    draft_guard(cxx->draft, str_format(cxx->draft->arena, "%s%.*s", holds ? "" : "not ",
                                       STR_ARG(condition.text)));
  return holds;
}

// Its value if evaluating it changes nothing, so that it need not be known whether C++ would.
static CxxValue if_pure(Cxx *cxx, const Node *node, CxxValue (*how)(Cxx *, const Node *)) {
  bool was_trial = cxx->is_trial, was_impure = cxx->is_impure;
  cxx->is_trial = true;
  cxx->is_impure = false;
  CxxValue value = how(cxx, node);
  value = cxx->is_impure ? UNKNOWN_VALUE : value;
  cxx->is_trial = was_trial;
  cxx->is_impure |= was_impure;
  return value;
}

static CxxValue evaluate_logic(Cxx *cxx, const Node *node) {
  bool is_and = str_is(node->word, "&&");
  CxxValue left = condition_of(cxx, node->items.items[0]);
  if (left.type.size && !is_decided(left)) {
    CxxValue right = if_pure(cxx, node->items.items[1], condition_of);
    if (right.type.size)
      return value_of_text(cxx, left.type, "%.*s %s %.*s", STR_ARG(left.text),
                           is_and ? "and" : "or", STR_ARG(right.text));
    if (cxx->is_trial)
      return UNKNOWN_VALUE;
  }
  return decide(cxx, left) == is_and ? condition_of(cxx, node->items.items[1])
                                     : truth_value(!is_and);
}

// The operand that is not chosen still has a say in the type, so both must be pure.
static CxxValue evaluate_choice(Cxx *cxx, const Node *node) {
  CxxValue condition = condition_of(cxx, node->items.items[0]);
  CxxValue yes = if_pure(cxx, node->items.items[1], evaluate);
  CxxValue no = if_pure(cxx, node->items.items[2], evaluate);
  Str type = common_type(yes, no);
  yes = value_as(cxx, yes, type);
  no = value_as(cxx, no, type);
  if (!yes.type.size || !no.type.size)
    return UNKNOWN_VALUE;
  if (!condition.type.size || is_decided(condition) ||
      !str_is_among(type, "bool int unsigned int64_t uint64_t APInt Flags LLT Predicate"))
    return decide(cxx, condition) ? yes : no;
  return value_of_text(cxx, type, "%.*s ? %.*s : %.*s", STR_ARG(condition.text), STR_ARG(yes.text),
                       STR_ARG(no.text));
}

static CxxValue evaluate_name(Cxx *cxx, const Node *node) {
  const CxxVariable *variable = find_variable(cxx, node->word);
  if (variable && !variable->type.size && cxx->is_erased)
    return UNKNOWN_VALUE;
  if (variable)
    return variable->value;
  CxxValue value = value_of_enumerator(cxx, node->word);
  return value.type.size ? value : cxx_call(cxx, node->word, (CxxValues){0}, NULL);
}

static CxxValue evaluate_unary(Cxx *cxx, const Node *node, CxxValue operand) {
  if (str_is(node->word, "*")) { // a pointer is not told from what it points to
    operand.is_optional = false;
    return operand.is_absent ? UNKNOWN_VALUE : operand;
  }
  if (!str_is(node->word, "!"))
    return value_of_unary(cxx, node->word, operand);
  operand = value_as_condition(cxx, operand);
  return !operand.type.size ? operand
         : is_decided(operand)
             ? truth_value(str_is(operand.text, "false"))
             : value_of_text(cxx, operand.type, "not %.*s", STR_ARG(operand.text));
}

// `mi_match(R, MRI, m_ICst(C))` is looked up as `m_ICst(R, C)`.
static const Node *without_mi_match(Cxx *cxx, const Node *node) {
  const Node *const *items = node->items.items;
  if (node->kind != NODE_CALL || !str_is(node->word, "mi_match") || node->items.count != 3 ||
      !str_is(items[1]->text, "MRI") || items[2]->kind != NODE_CALL)
    return node;
  Node *call = arena_new(cxx->draft->arena, Node);
  *call = (Node){NODE_CALL, node->text, .word = items[2]->word};
  vec_push(cxx->draft->arena, &call->items, items[0]);
  vec_append(cxx->draft->arena, &call->items, &items[2]->items);
  return call;
}

static CxxValue evaluate_compound(Cxx *cxx, const Node *node) {
  CxxValues items = {0};
  Str cause = {0};
  vec_each (item, &node->items) {
    vec_push(cxx->draft->arena, &items, evaluate(cxx, *item));
    if (!vec_last(&items).type.size && !cause.size && (*item)->kind != NODE_NAME)
      cause = vec_last(&items).text;
  }
  CxxValue value = UNKNOWN_VALUE;
  if (node->kind == NODE_LIST)
    value = (CxxValue){STR("{}"), .items = items};
  else if (node->kind == NODE_UNARY)
    value = evaluate_unary(cxx, node, items.items[0]);
  else if (node->kind == NODE_BINARY)
    value = value_of_binary(cxx, node->word, items.items[0], items.items[1]);
  else if (node->kind == NODE_CALL && items.count == 1 && !find_variable(cxx, node->word))
    value = value_as(cxx, items.items[0], node->word);
  if (!value.type.size && !(node->kind == NODE_CALL && find_variable(cxx, node->word))) {
    Str object = node->kind == NODE_CALL ? STR("") : items.items[0].type;
    Str name = str_format(cxx->draft->arena, "%.*s%s%.*s", STR_ARG(object),
                          node->kind == NODE_CALL ? "" : ".", STR_ARG(node->word));
    value = cxx_call(cxx, name, items, node->items.items);
  }
  return value.type.size ? value : not_understood(cxx, node->text, cause);
}

static CxxValue evaluate_lambda(Cxx *cxx, const Node *node) {
  Closure *closure = arena_new(cxx->draft->arena, Closure);
  closure->node = node;
  vec_append(cxx->draft->arena, &closure->captured, &cxx->variables);
  // These are reached through a pointer, so they are not copied.
  vec_keep(variable, &closure->captured, *variable->name.data != '$' || !variable->type.size);
  return (CxxValue){STR("Lambda"), .lambda = closure};
}

// An unknown name or number does no harm until it is used.
static CxxValue evaluate(Cxx *cxx, const Node *node) {
  CxxValue value;
  if (node->kind == NODE_NUMBER)
    return value_of_literal(cxx, node->word);
  if (node->kind == NODE_NAME)
    return evaluate_name(cxx, node);
  if (node->kind == NODE_LAMBDA)
    return evaluate_lambda(cxx, node);
  if (node->kind == NODE_CHOICE)
    value = evaluate_choice(cxx, node);
  else if (node->kind == NODE_BINARY && str_is_among(node->word, "&& ||"))
    value = evaluate_logic(cxx, node);
  else
    return evaluate_compound(cxx, without_mi_match(cxx, node));
  return value.type.size ? value : not_understood(cxx, node->text, value.text);
}

// ---- Statements ----

static Flow give_up(Cxx *cxx, Str rest, Str cause) {
  not_understood(cxx, rest, cause);
  forget_variables(cxx);
  return FLOW_TRUE;
}

static bool names_variable(Cxx *cxx, const Node *node) {
  const CxxVariable *variable = node->kind == NODE_NAME ? find_variable(cxx, node->word) : NULL;
  return (variable && variable->type.size) ||
         vec_any(item, &node->items, names_variable(cxx, *item));
}

static void declare(Cxx *cxx, const Node *node) {
  CxxValue value = node->items.count ? evaluate(cxx, node->items.items[0]) : UNKNOWN_VALUE;
  CxxValue converted = value_as(cxx, value, node->type);
  if (!converted.type.size &&
      (node->items.count || !str_is_among(node->type, "APInt LLT Register bool int int64_t "
                                                      "uint64_t unsigned")))
    converted = not_understood(cxx, node->text, value.type.size ? STR("") : value.text);
  cxx->has_reference |= node->is_reference && names_variable(cxx, node);
  // Assigning through a reference to an operand would change the function.
  Str type = node->is_reference && str_ends_with(value.type, "Operand") ? STR("")
             : str_is(node->type, "auto")                               ? value.type
                                                                        : node->type;
  // Not all that is assigned to these converts as it would to their values' types: an optional
  // stays one, and a small `int` from a call may really be a uint16_t.
  bool may_be_short = value_is(value, "int") && value.is_small && !char_is_digit(*value.text.data);
  if (str_is(node->type, "auto") && (!value.type.size || value.is_optional || may_be_short))
    type = STR("unknown");
  vec_push(cxx->draft->arena, &cxx->variables, (CxxVariable){node->word, type, converted});
}

static Flow run(Cxx *cxx, const Node *node, const char *end);

static Flow run_scope(Cxx *cxx, const Node *const *statements, uint32_t count, const char *end) {
  uint32_t outer = cxx->variables.count;
  Flow flow = FLOW_ON;
  for (uint32_t i = 0; i < count && flow == FLOW_ON && !draft_has_ended(cxx->draft); i++)
    flow = run(cxx, statements[i], end);
  cxx->variables.count = outer;
  return flow;
}

// `end` is that of all the code.
static Flow run(Cxx *cxx, const Node *node, const char *end) {
  const Node *const *items = node->items.items;
  Str rest = node->text.data ? str_between(node->text.data, end) : STR("");
  switch (node->kind) {
  case NODE_BLOCK: return run_scope(cxx, items, node->items.count, end);
  case NODE_IF:
    if (decide(cxx, condition_of(cxx, items[0])))
      return run_scope(cxx, items + 1, 1, end);
    return run_scope(cxx, items + 2, node->items.count - 2, end);
  case NODE_RETURN:
    return !node->items.count || decide(cxx, condition_of(cxx, items[0])) ? FLOW_TRUE : FLOW_FALSE;
  case NODE_DECLARE: declare(cxx, node); return FLOW_ON;
  case NODE_ASSIGN:
    return cxx_assign(cxx, node->word, evaluate(cxx, items[0])) ? FLOW_ON
                                                                : give_up(cxx, rest, node->text);
  case NODE_UNREAD: return give_up(cxx, rest, STR(""));
  default: {
    CxxValue value = evaluate(cxx, node);
    return value.type.size ? FLOW_ON : give_up(cxx, rest, value.text);
  }
  }
}

bool cxx_run_lambda(Cxx *cxx, const Closure *closure) {
  if (!closure || cxx->lambda_depth == MAX_LAMBDA_DEPTH)
    return false;
  CxxVariables outer = cxx->variables;
  cxx->variables = (CxxVariables){0};
  vec_append(cxx->draft->arena, &cxx->variables, &closure->captured);
  vec_push(cxx->draft->arena, &cxx->variables,
           (CxxVariable){closure->node->word, STR(""), {STR("MachineIRBuilder"), .text = STR("")}});
  cxx->lambda_depth++;
  run(cxx, closure->node->items.items[0], str_end(closure->node->text));
  cxx->lambda_depth--;
  cxx->variables = outer;
  return true;
}

static bool is_given_anew(const Draft *draft, Str name) {
  vec_each (action, &draft->actions) {
    Str defs = *action;
    defs = str_consume(&defs, "replace ") ? str_before(defs, ",") : str_before(defs, " = ");
    while (defs.size)
      if (str_equal(str_drop(str_trim(str_cut(&defs, ',')), 1), name))
        return true;
  }
  return false;
}

static bool replaces_root(const Cxx *cxx) {
  const Line *root = draft_root(cxx->draft);
  bool is_replaced = cxx->is_erased;
  for (uint32_t i = 0; i < root->def_count; i++)
    is_replaced &= is_given_anew(cxx->draft, root->operands.items[i].name);
  return is_replaced;
}

bool cxx_run(Cxx *cxx, Str code, CodeRole role) {
  cxx->role = role;
  Flow flow = run(cxx, cxx_parse(code, cxx->draft->arena), str_end(code));
  if (flow == FLOW_ON && role == CODE_MATCH)
    refuse_code(cxx, "the C++ of its match may return nothing", code);
  if (role != CODE_MATCH && flow != FLOW_FALSE && !replaces_root(cxx))
    refuse_code(cxx, "its C++ does not both replace the root's results and erase the root", code);
  if (flow == FLOW_FALSE && cxx_has_changed(cxx))
    refuse_code(cxx, "its C++ changes the function and then returns false", code);
  return flow != FLOW_FALSE;
}
