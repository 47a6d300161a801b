// Operations that are pushed into what they read: a negation of truth values, and a freeze.
#include "combiner/analysis/facts.h"
#include "combiner/native/support.h"

// Without a limit, each of N nested negations would rewrite a tree of N nodes.
enum { MOST_NODES = 256 };

static bool is_true(Sweep *sweep, Reg reg) {
  Type type = function_type(sweep->function, reg);
  Int value;
  return constant_or_splat_int(sweep, reg, REACH_DIRECT, &value) &&
         int_eq(value, int_from_i64(&sweep->scratch, type.bits,
                                    answers_true_value(sweep->answers, type_is_vector(type))));
}

// Lists a tree of G_ANDs and G_ORs over comparisons of one kind, breadth first.
static bool list_tree(Sweep *sweep, Instr *top, Instrs *nodes) {
  uint32_t comparison = 0;
  vec_push(&sweep->scratch, nodes, top);
  for (uint32_t i = 0; i < nodes->count; i++) {
    const Instr *node = nodes->items[i];
    if (i == MOST_NODES)
      return native_decline(sweep, "the tree of comparisons is too large");
    uint32_t opcode = node ? node->opcode : OP_COPY;
    if (opcode == G_AND || opcode == G_OR) {
      vec_push(&sweep->scratch, nodes, operand_def_of(node, 1));
      vec_push(&sweep->scratch, nodes, operand_def_of(node, 2));
    } else if ((opcode == G_ICMP || opcode == G_FCMP) && (!comparison || comparison == opcode)) {
      comparison = opcode;
    } else {
      return native_decline(sweep, "it is not made of G_AND, G_OR and one kind of comparison");
    }
    if (!sweep_has_one_use(sweep, instr_reg(node, 0)))
      return native_decline(sweep, "a part of it has other uses");
  }
  return true;
}

static void invert(Sweep *sweep, Instr *node) {
  sweep_changing(sweep, node);
  if (node->opcode == G_AND || node->opcode == G_OR) {
    node->opcode = node->opcode == G_AND ? G_OR : G_AND;
    node->flags &= ~(Flags)FLAG_DISJOINT;
  } else {
    node->operands[1].predicate = predicate_inverse(node->operands[1].predicate);
  }
  sweep_changed(sweep, node);
}

bool native_not_cmp_fold(Sweep *sweep, Instr *root) {
  if (!is_true(sweep, instr_reg(root, 2)))
    return native_decline(sweep, "the second operand is not the constant for true");
  Instrs nodes = {0};
  if (!list_tree(sweep, operand_def_of(root, 1), &nodes))
    return false;
  vec_each (node, &nodes)
    invert(sweep, *node);
  sweep_replace_instr(sweep, root, instr_reg(root, 1));
  return true;
}

// Gives the index of the only operand that may be undef or poison, or 0 if none may.
static bool find_doubtful_operand(Sweep *sweep, const Instr *instr, uint32_t *doubtful) {
  *doubtful = 0;
  for (uint32_t i = instr_def_count(instr); i < instr->operand_count; i++) {
    if (!operand_is_vreg(&instr->operands[i]))
      return native_decline(sweep, "an operand of its def is not a virtual register");
    if (is_never_indefinite(sweep, instr_reg(instr, i), INDEFINITE_ANY))
      continue;
    if (*doubtful)
      return native_decline(sweep, "two operands of its def may be poison");
    *doubtful = i;
  }
  return true;
}

bool native_push_freeze_to_prevent_poison_from_propagating(Sweep *sweep, Instr *root) {
  Reg source = instr_reg(root, 1);
  Instr *def = operand_def_of(root, 1);
  if (!def || !sweep_has_one_use(sweep, source))
    return native_decline(sweep, "the operand has other uses");
  if (is_never_indefinite(sweep, source, INDEFINITE_POISON))
    return native_decline(sweep, "the operand is never poison");
  if (instr_is_phi(def) || can_create_indefinite(sweep, source, INDEFINITE_ANY, false))
    return native_decline(sweep, "its def is a phi, or can make poison without flags");
  uint32_t doubtful;
  if (!find_doubtful_operand(sweep, def, &doubtful))
    return false;
  // Each of N freezes could travel up a chain of N instructions.
  if (doubtful && !sweep_may_spend(sweep, 1))
    return native_decline(sweep, "freezes have been moved too far in this function");

  sweep_set_flags(sweep, def, def->flags & ~(Flags)FLAGS_POISON);
  Builder builder = builder_before(sweep, root, BUILD_SHARED);
  if (!doubtful) {
    build_copy(&builder, into_reg(instr_reg(root, 0)), source);
    return finish(sweep);
  }
  builder.block = def->block;
  builder.position = def;
  Destination to = into_new(instr_type(def, doubtful));
  sweep_set_reg(sweep, def, doubtful,
                build_unary(&builder, G_FREEZE, to, instr_reg(def, doubtful), 0));
  sweep_replace_instr(sweep, root, source);
  return true;
}
