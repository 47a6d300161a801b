// Evaluates the lines of a meaning. Numbers are worked out at once; registers make instructions.
#include "base/limits.h"
#include "meanings/expander.h"
#include "mir/opcode_types.h"

enum { MOST_STEPS = 100000, MOST_DEPTH = 4 * LIMIT_NESTING, NUMBER_BITS = 128 };

typedef VEC(Thing) Things;

static Thing first_result(const Instr *instr) {
  return instr_def_count(instr) ? thing_register(instr_reg(instr, 0)) : (Thing){0};
}

static Number compute(Expander *x, Operator operation, Number a, Number b) {
  if (operation >= OPERATOR_DIVIDE ? b <= 0 || a < 0
                                   : (operation == OPERATOR_LEFT || operation == OPERATOR_RIGHT) &&
                                         (b < 0 || b >= NUMBER_BITS))
    expander_decline(x);
  switch (operation) {
  case OPERATOR_OR: return a || b;
  case OPERATOR_AND: return a && b;
  case OPERATOR_EQUAL: return a == b;
  case OPERATOR_UNEQUAL: return a != b;
  case OPERATOR_LESS: return a < b;
  case OPERATOR_AT_MOST: return a <= b;
  case OPERATOR_GREATER: return a > b;
  case OPERATOR_AT_LEAST: return a >= b;
  case OPERATOR_BIT_OR: return a | b;
  case OPERATOR_BIT_XOR: return a ^ b;
  case OPERATOR_BIT_AND: return a & b;
  case OPERATOR_LEFT: return (Number)((UnsignedNumber)a << b);
  case OPERATOR_RIGHT: return a >> b;
  case OPERATOR_ADD: return (Number)((UnsignedNumber)a + b);
  case OPERATOR_SUBTRACT: return (Number)((UnsignedNumber)a - b);
  case OPERATOR_MULTIPLY: return (Number)((UnsignedNumber)a * b);
  case OPERATOR_DIVIDE: return a / b;
  default: return a % b;
  }
}

static Thing operate(Expander *x, Operator operation, Thing a, Thing b) {
  static const Opcode opcodes[OPERATOR_COUNT] = {
      [OPERATOR_OR] = G_OR,       [OPERATOR_AND] = G_AND,     [OPERATOR_BIT_OR] = G_OR,
      [OPERATOR_BIT_XOR] = G_XOR, [OPERATOR_BIT_AND] = G_AND, [OPERATOR_LEFT] = G_SHL,
      [OPERATOR_RIGHT] = G_LSHR,  [OPERATOR_ADD] = G_ADD,     [OPERATOR_SUBTRACT] = G_SUB,
      [OPERATOR_MULTIPLY] = G_MUL};
  bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL;
  if (is_equality && a.kind == THING_TYPE)
    return thing_number(type_equal(a.type, thing_as_type(x, b)) == (operation == OPERATOR_EQUAL));
  if (a.kind != THING_REGISTER && b.kind != THING_REGISTER)
    return thing_number(compute(x, operation, thing_as_number(x, a), thing_as_number(x, b)));
  if (is_equality) {
    Thing predicate = {THING_PREDICATE,
                       .predicate = operation == OPERATOR_EQUAL ? ICMP_EQ : ICMP_NE};
    return evaluate_call(x, predicate, (Thing[]){a, b}, 2);
  }
  if (!opcodes[operation])
    expander_fail(x, "a register has no sign: write slt(), ult(), G_SDIV() or the like");
  if ((operation == OPERATOR_LEFT || operation == OPERATOR_RIGHT) && b.kind == THING_NUMBER)
    thing_as_count(x, b, 0, thing_as_type(x, a).bits - 1);
  return thing_register(emit_binary(x, opcodes[operation], a, b));
}

static Thing evaluate_binary(Expander *x, Thing *frame, const MeaningNode *node) {
  Thing left = evaluate_node(x, frame, node->children.items[0]);
  if (node->number <= OPERATOR_AND && left.kind == THING_NUMBER)
    return !left.number == (node->number == OPERATOR_AND)
               ? left
               : evaluate_node(x, frame, node->children.items[1]);
  Thing right = evaluate_node(x, frame, node->children.items[1]);
  x->location = node->location;
  return operate(x, node->number, left, right);
}

// A number that is chosen by a register takes its type from the other, or else from `wanted`.
static Thing evaluate_wanting(Expander *x, Thing *frame, const MeaningNode *node, Type wanted);

static Thing evaluate_choice(Expander *x, Thing *frame, const MeaningNode *node, Type wanted) {
  const MeaningNode *const *children = node->children.items;
  Thing things[] = {evaluate_node(x, frame, children[0]), {0}, {0}};
  if (things[0].kind != THING_REGISTER)
    return evaluate_wanting(x, frame, children[thing_as_number(x, things[0]) ? 1 : 2], wanted);
  things[1] = evaluate_wanting(x, frame, children[1], wanted);
  things[2] = evaluate_wanting(x, frame, children[2], wanted);
  x->location = node->location;
  if (expander_type(x, things[0].reg).bits != 1)
    expander_fail(x, "a condition has one bit; compare this with 0");
  bool has_type = things[1].kind == THING_REGISTER || things[2].kind == THING_REGISTER;
  return first_result(emit_generic(x, G_SELECT, has_type ? &NO_TYPE : &wanted, 1, things, 3));
}

static Things evaluate_arguments(Expander *x, Thing *frame, const MeaningNode *call) {
  Things things = {0};
  for (uint32_t i = 1; i < call->children.count; i++) {
    const MeaningNode *child = call->children.items[i];
    if (child->kind != NODE_EACH) {
      vec_push(&x->arena, &things, evaluate_node(x, frame, child));
      continue;
    }
    uint32_t count =
        thing_as_count(x, evaluate_node(x, frame, child->children.items[0]), 1, LIMIT_VECTOR_LANES);
    Number outer = x->index;
    for (x->index = 0; x->index < count; x->index++)
      vec_push(&x->arena, &things, evaluate_node(x, frame, child->children.items[1]));
    x->index = outer;
  }
  x->location = call->location;
  return things;
}

// A type before the operands is that of the result.
static Thing call_opcode(Expander *x, Opcode opcode, Type type, const Thing *things,
                         uint32_t count) {
  if (count && things->kind == THING_TYPE) {
    type = things++->type;
    count--;
  }
  bool is_cast = opcode == G_ZEXT || opcode == G_SEXT || opcode == G_ANYEXT || opcode == G_TRUNC ||
                 opcode == G_FPEXT || opcode == G_FPTRUNC || opcode == G_BITCAST;
  if (is_cast && count == 1 && things->kind == THING_REGISTER && type_is_valid(type)) {
    if (opcode == G_BITCAST || type_equal(type, expander_type(x, things->reg)))
      return thing_register(emit_cast(x, type, things->reg));
  }
  if (opcode == G_CONSTANT && count == 1 && type_is_valid(type))
    return thing_register(emit_constant(x, type, thing_as_number(x, *things)));
  if (opcode == G_ADD && count == 2 && things->kind == THING_REGISTER)
    return thing_register(emit_binary(x, opcode, things[0], things[1]));
  Type types[OPCODE_MAX_SLOTS] = {type};
  return first_result(
      emit_generic(x, opcode, types, opcode_info(opcode)->def_count, things, count));
}

Thing evaluate_call(Expander *x, Thing callee, const Thing *arguments, uint32_t count) {
  if (callee.kind == THING_OPCODE)
    return call_opcode(x, callee.opcode, NO_TYPE, arguments, count);
  if (callee.kind == THING_PREDICATE && count == 2)
    return call_opcode(x, predicate_is_float(callee.predicate) ? G_FCMP : G_ICMP, NO_TYPE,
                       (Thing[]){callee, arguments[0], arguments[1]}, 3);
  if (callee.kind == THING_PRIMITIVE) {
    const Primitive *primitive = callee.primitive;
    if (count < primitive->least || (primitive->most && count > primitive->most))
      expander_fail(x, "%s takes %u arguments", primitive->name, primitive->least);
    return primitive->call(x, arguments, count);
  }
  if (callee.kind != THING_DEFINITION || count != callee.definition->parameter_count)
    expander_fail(x, "this is not a function of %u arguments", count);
  Thing *frame = arena_array(&x->arena, Thing, callee.definition->slot_count);
  for (uint32_t i = 0; i < count; i++)
    frame[i] = arguments[i];
  Location location = x->location;
  Thing result = evaluate_body(x, frame, &callee.definition->body);
  x->location = location;
  return result;
}

static Thing evaluate_lane(Expander *x, Thing *frame, const MeaningNode *node) {
  Thing vector = evaluate_node(x, frame, node->children.items[0]);
  Thing lane = evaluate_node(x, frame, node->children.items[1]);
  x->location = node->location;
  Type type = expander_type(x, thing_as_register(x, vector, NO_TYPE));
  if (lane.kind != THING_REGISTER)
    lane = thing_register(emit_constant(x, type_scalar(INT_WORD_BITS),
                                        thing_as_count(x, lane, 0, type_lane_count(type) - 1)));
  if (!type.lanes)
    return vector;
  return call_opcode(x, G_EXTRACT_VECTOR_ELT, type_element(type), (Thing[]){vector, lane}, 2);
}

static Reg physical_named(Expander *x, const MeaningNode *node) {
  Reg reg;
  if (!target_find_reg(x->target, node->literal.word, &reg) || !reg)
    expander_decline(x);
  return reg;
}

static Thing evaluate_kind(Expander *x, Thing *frame, const MeaningNode *node, Type wanted) {
  switch (node->kind) {
  case NODE_LITERAL: return node->literal;
  case NODE_VARIABLE: return frame[node->number];
  case NODE_FLAG: return thing_register(flag_read(x, node->number));
  case NODE_PHYSICAL: return thing_register(physical_read(x, physical_named(x, node)));
  case NODE_INDEX: return thing_number(x->index);
  case NODE_LANE: return evaluate_lane(x, frame, node);
  case NODE_CHOICE: return evaluate_choice(x, frame, node, wanted);
  case NODE_BINARY: return evaluate_binary(x, frame, node);
  case NODE_NOT: {
    Thing inner = evaluate_node(x, frame, node->children.items[0]);
    return inner.kind == THING_REGISTER ? operate(x, OPERATOR_BIT_XOR, inner, thing_number(-1))
                                        : thing_number(!thing_as_number(x, inner));
  }
  case NODE_CALL: {
    Thing callee = evaluate_node(x, frame, node->children.items[0]);
    Things arguments = evaluate_arguments(x, frame, node);
    if (callee.kind != THING_OPCODE)
      return evaluate_call(x, callee, arguments.items, arguments.count);
    // An operand of the result's type says more than a register class does.
    const OpcodeInfo *info = opcode_info(callee.opcode);
    for (uint32_t i = 0; i < arguments.count && i + info->def_count < info->slot_count; i++)
      if (!info->slots[i + info->def_count].type_index && arguments.items[i].kind == THING_REGISTER)
        wanted = NO_TYPE;
    if (type_is_scalar(wanted) && info->types[1].relations & RELATION_SAME_LANES &&
        arguments.count && vec_last(&arguments).kind == THING_REGISTER) {
      Type shape = expander_type(x, vec_last(&arguments).reg);
      wanted = type_with_element(shape, type_scalar(MAX(wanted.bits / type_lane_count(shape), 1U)));
    }
    return call_opcode(x, callee.opcode, wanted, arguments.items, arguments.count);
  }
  default: expander_decline(x);
  }
}

static Thing evaluate_wanting(Expander *x, Thing *frame, const MeaningNode *node, Type wanted) {
  x->location = node->location;
  if (++x->steps > MOST_STEPS || ++x->depth > MOST_DEPTH)
    expander_fail(x, "this meaning takes too many steps");
  Thing thing = evaluate_kind(x, frame, node, wanted);
  x->depth--;
  return thing;
}

Thing evaluate_node(Expander *x, Thing *frame, const MeaningNode *node) {
  return evaluate_wanting(x, frame, node, NO_TYPE);
}

// Until a result is defined, its name stands for its type.
static Type type_of_place(Expander *x, Thing *frame, const Place *place) {
  const MeaningNode *node = place->node;
  if (place->type)
    return thing_as_type(x, evaluate_node(x, frame, place->type));
  if (node->kind == NODE_FLAG)
    return type_scalar(1);
  if (node->kind == NODE_PHYSICAL)
    return expander_declared_type(x, physical_named(x, node));
  return node_names_register(node) && frame[node->number].kind == THING_TYPE
             ? frame[node->number].type
             : NO_TYPE;
}

static void assign(Expander *x, Thing *frame, const MeaningNode *place, Type type, Thing thing) {
  x->location = place->location;
  if (type_is_valid(type) || place->kind != NODE_VARIABLE)
    thing = thing_register(emit_cast(x, type, thing_as_register(x, thing, type)));
  if (place->kind == NODE_FLAG)
    flag_write(x, place->number, thing.reg);
  else if (place->kind == NODE_PHYSICAL)
    vec_push(&x->arena, &x->writes, (PendingWrite){physical_named(x, place), thing.reg});
  else
    frame[place->number] = thing;
}

static void evaluate_assignment(Expander *x, Thing *frame, const Statement *statement) {
  const Places *places = &statement->places;
  const MeaningNode *value = statement->value;
  Type *types = arena_array(&x->arena, Type, places->count + 1);
  for (uint32_t i = 0; i < places->count; i++)
    types[i] = type_of_place(x, frame, &places->items[i]);
  if (places->count <= 1) {
    Thing thing = evaluate_wanting(x, frame, value, *types);
    if (places->count)
      assign(x, frame, places->items->node, *types, thing);
    return;
  }
  x->location = value->location;
  Thing callee =
      value->kind == NODE_CALL ? evaluate_node(x, frame, *value->children.items) : (Thing){0};
  if (callee.kind != THING_OPCODE)
    expander_fail(x, "only an opcode has several results");
  Things operands = evaluate_arguments(x, frame, value);
  Instr *instr =
      emit_generic(x, callee.opcode, types, places->count, operands.items, operands.count);
  for (uint32_t i = 0; i < places->count; i++)
    assign(x, frame, places->items[i].node, types[i], thing_register(instr_reg(instr, i)));
}

Thing evaluate_body(Expander *x, Thing *frame, const Statements *body) {
  vec_each (statement, body) {
    if (statement->kind == STATEMENT_RETURN)
      return evaluate_node(x, frame, statement->value);
    if (statement->kind == STATEMENT_ASSIGN)
      evaluate_assignment(x, frame, statement);
    else if (!thing_as_number(x, evaluate_node(x, frame, statement->value)))
      expander_decline(x);
  }
  return (Thing){0};
}
