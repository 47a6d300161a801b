// Pushes a logical not, or a freeze, into the instructions that compute its operand.
#include "combiner/analysis/facts.h"
#include "combiner/native/support.h"

// Without a limit, each of N nested negations would rewrite a tree of N nodes.
enum { MOST_NODES = 256 };

static bool is_true(Worklist *worklist, Reg reg) {
  Type type = function_type(worklist->function, reg);
  Int value;
  return constant_or_splat_int(worklist, reg, REACH_DIRECT, &value) &&
         int_eq(value, int_from_i64(&worklist->scratch, type.bits,
                                    answers_true_value(worklist->answers, type_is_vector(type))));
}

// Lists a tree of G_ANDs and G_ORs over comparisons of one kind, breadth first.
static bool list_tree(Worklist *worklist, Instr *top, Instrs *nodes) {
  uint32_t comparison = 0;
  vec_push(&worklist->scratch, nodes, top);
  for (uint32_t i = 0; i < nodes->count; i++) {
    const Instr *node = nodes->items[i];
    if (i == MOST_NODES)
      return native_decline(worklist, "the tree of comparisons is too large");
    uint32_t opcode = node ? node->opcode : OP_COPY;
    if (opcode == G_AND || opcode == G_OR) {
      vec_push(&worklist->scratch, nodes, operand_def_of(node, 1));
      vec_push(&worklist->scratch, nodes, operand_def_of(node, 2));
    } else if ((opcode == G_ICMP || opcode == G_FCMP) && (!comparison || comparison == opcode)) {
      comparison = opcode;
    } else {
      return native_decline(worklist, "it is not made of G_AND, G_OR and one kind of comparison");
    }
    if (!worklist_has_one_use(worklist, instr_reg(node, 0)))
      return native_decline(worklist, "a part of it has other uses");
  }
  return true;
}

static void invert(Worklist *worklist, Instr *node) {
  worklist_changing(worklist, node);
  if (node->opcode == G_AND || node->opcode == G_OR) {
    node->opcode = node->opcode == G_AND ? G_OR : G_AND;
    node->flags &= ~(Flags)FLAG_DISJOINT;
  } else {
    node->operands[1].predicate = predicate_inverse(node->operands[1].predicate);
  }
  worklist_changed(worklist, node);
}

bool native_not_cmp_fold(Worklist *worklist, Instr *root) {
  if (!is_true(worklist, instr_reg(root, 2)))
    return native_decline(worklist, "the second operand is not the constant for true");
  Instrs nodes = {0};
  if (!list_tree(worklist, operand_def_of(root, 1), &nodes))
    return false;
  vec_each (node, &nodes)
    invert(worklist, *node);
  worklist_replace_instr(worklist, root, instr_reg(root, 1));
  return true;
}

// Gives the index of the only operand that may be undef or poison, or 0 if none may.
static bool find_doubtful_operand(Worklist *worklist, const Instr *instr, uint32_t *doubtful) {
  *doubtful = 0;
  for (uint32_t i = instr_def_count(instr); i < instr->operand_count; i++) {
    if (!operand_is_vreg(&instr->operands[i]))
      return native_decline(worklist, "an operand of its def is not a virtual register");
    if (is_never_indefinite(worklist, instr_reg(instr, i), INDEFINITE_ANY))
      continue;
    if (*doubtful)
      return native_decline(worklist, "two operands of its def may be poison");
    *doubtful = i;
  }
  return true;
}

bool native_push_freeze_to_prevent_poison_from_propagating(Worklist *worklist, Instr *root) {
  Reg source = instr_reg(root, 1);
  Instr *def = operand_def_of(root, 1);
  if (!def || !worklist_has_one_use(worklist, source))
    return native_decline(worklist, "the operand has other uses");
  if (is_never_indefinite(worklist, source, INDEFINITE_POISON))
    return native_decline(worklist, "the operand is never poison");
  if (instr_is_phi(def) || can_create_indefinite(worklist, source, INDEFINITE_ANY, false))
    return native_decline(worklist, "its def is a phi, or can make poison without flags");
  uint32_t doubtful;
  if (!find_doubtful_operand(worklist, def, &doubtful))
    return false;
  // Each of N freezes could travel up a chain of N instructions.
  if (doubtful && !worklist_may_spend(worklist, 1))
    return native_decline(worklist, "freezes have been moved too far in this function");

  worklist_set_flags(worklist, def, def->flags & ~(Flags)FLAGS_POISON);
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  if (!doubtful) {
    build_copy(&builder, into_reg(instr_reg(root, 0)), source);
    return finish(worklist);
  }
  builder.block = def->block;
  builder.position = def;
  Destination to = into_new(instr_type(def, doubtful));
  worklist_set_reg(worklist, def, doubtful,
                   build_unary(&builder, G_FREEZE, to, instr_reg(def, doubtful), 0));
  worklist_replace_instr(worklist, root, source);
  return true;
}
