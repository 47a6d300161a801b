#include "discover/write.h"

#include "mirparse/printer.h"

// ---- Names ----

static bool is_named_value(const Writer *writer, uint8_t node, TreeKind kind) {
  return node < writer->tree->root && writer->tree->nodes[node].kind == kind &&
         writer->proposal->values[node] == NO_FORMULA;
}

// C, or C1 and C2.
static void name_values(Writer *writer, TreeKind kind, const char *letter) {
  uint32_t count = 0, number = 0;
  each_matched (i, writer->tree)
    count += is_named_value(writer, i, kind);
  each_matched (i, writer->tree)
    if (is_named_value(writer, i, kind))
      writer->spellings[i].name =
          count == 1 ? letter : str_format(writer->arena, "%s%u", letter, ++number).data;
}

static void name_registers(Writer *writer) {
  const char *inputs = "xyzwvutsq", *operations = "abcdefg";
  each_node (i, writer->tree) {
    TreeKind kind = writer->tree->nodes[i].kind;
    bool is_root = i == writer->tree->root || (i == writer->tree->result && i > writer->tree->root);
    if (kind == TREE_INPUT || kind == TREE_OPERATION)
      writer->spellings[i].name = str_format(writer->arena, "%%%c",
                                             is_root              ? 'r'
                                             : kind == TREE_INPUT ? *inputs++
                                                                  : *operations++)
                                      .data;
  }
}

// A pointer's type cannot be written, so it has a name even then.
static void name_types(Writer *writer, NodeSet fixed) {
  const Tree *tree = writer->tree;
  const char *values = "TUVWXYZ", *amounts = "ABDEFGH";
  for (int i = tree->root; i >= 0; i--) {
    const TreeNode *node = &tree->nodes[i];
    Spelling *spelling = &writer->spellings[node->group];
    if (spelling->type || !type_is_valid(node->type))
      continue;
    bool is_fixed = fixed & node_set(node->group) && !type_is_pointer(node->type);
    const char **letters = tree_group_is_of_amounts(tree, node->group) ? &amounts : &values;
    spelling->bits = is_fixed ? node->type.bits : 0;
    spelling->type = is_fixed ? type_text(writer->arena, node->type)
                              : str_format(writer->arena, "%c", *(*letters)++).data;
    writer->typed |= is_fixed ? node_set(i) : 0;
  }
  each_node (i, tree) {
    writer->spellings[i].type = writer->spellings[tree->nodes[i].group].type;
    writer->spellings[i].bits = writer->spellings[tree->nodes[i].group].bits;
  }
}

static const char *type_of(Writer *writer, uint8_t node) {
  writer->typed |= node_set(node);
  return writer->spellings[node].type;
}

// ---- Values ----

static void write_formula(Writer *writer, Buf *out, FormulaId id) {
  writer->typed |= formula_print(out, writer->proposal->formulas, id, writer->spellings);
}

static bool is_copied_amount(const Writer *writer, uint8_t node) {
  const Formula *formula = formula_at(writer->proposal->formulas, writer->proposal->values[node]);
  const TreeNode *nodes = writer->tree->nodes;
  return formula->op == FORMULA_AMOUNT &&
         nodes[__builtin_ctz(formula->reads)].group == nodes[node].group;
}

static void write_value(Writer *writer, Buf *out, uint8_t node) {
  static const char *const DERIVED[] = {"P", "inverse(P)", "swapped(P)", "swapped(inverse(P))"};
  const Proposal *proposal = writer->proposal;
  FormulaId id = proposal->values[node];
  if (writer->tree->nodes[node].kind != TREE_PREDICATE && id == NO_FORMULA) {
    buf_text(out, writer->spellings[node].name);
  } else if (writer->tree->nodes[node].kind != TREE_PREDICATE) {
    const Formula *formula = formula_at(proposal->formulas, id);
    write_formula(writer, out, is_copied_amount(writer, node) ? formula->a : id);
  } else if (node == proposal->predicate) {
    buf_text(out, "intpred(P)");
  } else if (proposal->predicate != NO_NODE && proposal->predicate_rule != PREDICATE_FIXED) {
    buf_text(out, DERIVED[proposal->predicate_rule]);
  } else {
    buf_format(out, "intpred(%s)", predicate_name(writer->tree->nodes[node].value));
  }
}

void write_operand(Writer *writer, Buf *out, uint8_t node, bool is_bracketed) {
  TreeKind kind = writer->tree->nodes[node].kind;
  FormulaId value = kind == TREE_CONSTANT ? writer->proposal->values[node] : NO_FORMULA;
  is_bracketed &= value != NO_FORMULA && formula_is_compound(writer->proposal->formulas, value);
  buf_text(out, is_bracketed ? "(" : "");
  if (kind == TREE_INPUT || kind == TREE_OPERATION)
    buf_text(out, writer->spellings[node].name);
  else
    write_value(writer, out, node);
  buf_text(out, is_bracketed ? ")" : "");
}

// ---- The result ----

// The first operand or result of the operation that has each type index.
static uint32_t typed_nodes(const Tree *tree, uint8_t operation, uint8_t *nodes) {
  const TreeNode *node = &tree->nodes[operation];
  for (uint32_t i = node->operand_count; i--;)
    if (node_type_index(node, i) != SLOT_UNTYPED)
      nodes[node_type_index(node, i)] = node->operands[i];
  nodes[0] = operation;
  return opcode_info(node->opcode)->type_count;
}

// Whether a register among the operands has that type index.
static bool is_implied(const Tree *tree, const TreeNode *operation, uint8_t index) {
  for (uint32_t i = 0; i < operation->operand_count; i++)
    if (node_type_index(operation, i) == index &&
        tree->nodes[operation->operands[i]].kind != TREE_CONSTANT)
      return true;
  return false;
}

static void write_built(Writer *writer, Buf *out, uint8_t place) {
  const Tree *tree = writer->tree;
  const TreeNode *node = &tree->nodes[place];
  buf_format(out, "  %s", writer->spellings[place].name);
  if (place != tree->result && !is_implied(tree, node, 0))
    buf_format(out, ":_(%s)", type_of(writer, place));
  buf_format(out, " = %s", opcode_name(node->opcode));
  for (uint32_t i = 0; i < node->operand_count; i++) {
    uint8_t operand = node->operands[i], index = node_type_index(node, i);
    buf_text(out, i ? ", " : " ");
    bool is_typed =
        tree->nodes[operand].kind == TREE_CONSTANT && index && !is_implied(tree, node, index);
    write_operand(writer, out, operand, is_typed);
    if (is_typed)
      buf_format(out, ":_(%s)", type_of(writer, operand));
  }
  buf_char(out, '\n');
}

static void write_result(Writer *writer, Buf *out) {
  const Tree *tree = writer->tree;
  if (tree->result < tree->root)
    buf_format(out, "  replace %%r, %s\n", writer->spellings[tree->result].name);
  if (tree->nodes[tree->result].kind == TREE_CONSTANT) {
    buf_text(out, "  %r = G_CONSTANT ");
    write_value(writer, out, tree->result);
    buf_char(out, '\n');
  }
  each_built (i, tree)
    if (tree->nodes[i].kind == TREE_OPERATION)
      write_built(writer, out, i);
}

// ---- Guards ----

static void write_once(Buf *out, Str line) {
  if (!str_find(buf_view(out), line))
    buf_str(out, line);
}

static void write_predicate_guard(const Proposal *proposal, Buf *out) {
  if (proposal->predicate == NO_NODE || proposal->predicates == word_mask(PREDICATE_COUNT))
    return;
  enum { EQUALITIES = 1 | 1 << (ICMP_NE - ICMP_EQ), NOT_SIGNED = (1 << (ICMP_SGT - ICMP_EQ)) - 1 };
  if (proposal->predicates == EQUALITIES || proposal->predicates == NOT_SIGNED)
    return buf_text(out, proposal->predicates == EQUALITIES ? "  if is_equality(P)\n"
                                                            : "  if not is_signed(P)\n");
  buf_text(out, "  if P in (");
  for (uint32_t rest = proposal->predicates; rest; rest &= rest - 1)
    buf_format(out, "intpred(%s)%s", predicate_name(ICMP_EQ + __builtin_ctz(rest)),
               rest & (rest - 1) ? ", " : ")\n");
}

static void write_type_guards(Writer *writer, Buf *out) {
  const Tree *tree = writer->tree;
  TypeScope scope = writer->proposal->scope;
  bool lacks_true_value = writer->proposal->needs_true_value;
  each_node (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    bool is_compared = node_is(node, G_ICMP);
    uint8_t subject = is_compared ? node->operands[1] : i;
    if (type_is_pointer(node->type) && node->group == i &&
        (tree_matches(tree, G_PTRTOINT) || tree_matches(tree, G_INTTOPTR)))
      buf_format(out, "  if is_pointer(%s) and bits(%s) == %u\n", type_of(writer, i),
                 type_of(writer, i), node->type.bits);
    if (scope == TYPES_SCALAR && (is_compared || i == tree->root) &&
        !writer->spellings[subject].bits && !type_is_pointer(tree->nodes[subject].type))
      write_once(out, str_format(writer->arena, "  if is_scalar(%s)\n", type_of(writer, subject)));
    if (lacks_true_value && (is_compared || node->is_condition) && node->type.bits > 1) {
      buf_format(out, "  if true_value(%s) == %d\n", type_of(writer, i),
                 tree->true_is_all_ones ? -1 : 1);
      lacks_true_value = false;
    }
  }
}

// Whether the code that is matched shows that it is legal.
static bool has_matched_twin(const Writer *writer, uint8_t built) {
  const Tree *tree = writer->tree;
  const TreeNode *node = &tree->nodes[built];
  uint8_t ours[OPCODE_MAX_TYPES], theirs[OPCODE_MAX_TYPES];
  uint32_t count = typed_nodes(tree, built, ours);
  each_matched (i, tree) {
    if (!node_is(&tree->nodes[i], node->opcode))
      continue;
    typed_nodes(tree, i, theirs);
    bool is_twin = true;
    for (uint32_t k = 0; k < count; k++)
      is_twin &= tree->nodes[ours[k]].group == tree->nodes[theirs[k]].group;
    if (is_twin && node->opcode == G_SEXT_INREG) {
      const Formula *width =
          formula_at(writer->proposal->formulas, writer->proposal->values[node->operands[1]]);
      is_twin = width->op == FORMULA_IMMEDIATE && width->node == tree->nodes[i].operands[1];
    }
    if (is_twin)
      return true;
  }
  return false;
}

static void write_operation_guards(Writer *writer, Buf *out, uint8_t built, Licence licence) {
  const TreeNode *node = &writer->tree->nodes[built];
  if (has_matched_twin(writer, built))
    return;
  uint8_t nodes[OPCODE_MAX_TYPES];
  Buf line = {0};
  if (licence == LICENCE_ALLOWED) {
    buf_format(&line, "  if allowed(%s", opcode_name(node->opcode));
    for (uint32_t i = 0, count = typed_nodes(writer->tree, built, nodes); i < count; i++)
      buf_format(&line, ", %s", type_of(writer, nodes[i]));
    buf_text(&line, ")\n");
  } else if (node->opcode == G_SEXT_INREG &&
             formula_at(writer->proposal->formulas, writer->proposal->values[node->operands[1]])
                     ->op != FORMULA_LITERAL) {
    buf_text(&line, "  if ");
    write_value(writer, &line, node->operands[1]);
    buf_format(&line, " == %u\n", (unsigned)writer->tree->nodes[node->operands[1]].value);
  }
  if (line.size)
    write_once(out, buf_view(&line));
  buf_free(&line);
}

// A constant is legal where an arithmetic operation on it is.
static void write_constant_guards(Writer *writer, Buf *out, uint8_t built, bool is_legalized) {
  const Tree *tree = writer->tree;
  const Formula *formula = formula_at(writer->proposal->formulas, writer->proposal->values[built]);
  bool stands_alone = built == tree->result;
  each_built (i, tree)
    stands_alone |= node_is(&tree->nodes[i], G_SELECT) && tree_uses(tree, built, node_set(i));
  if (stands_alone && !writer->spellings[built].bits)
    write_once(out, str_format(writer->arena,
                               is_legalized ? "  if legal_or_custom(G_CONSTANT, %s)\n"
                                            : "  if constant_allowed(%s)\n",
                               type_of(writer, built)));
  if (tree_group_is_of_amounts(tree, tree->nodes[built].group) && !writer->spellings[built].bits &&
      !is_copied_amount(writer, built) && formula->op != FORMULA_LITERAL) {
    buf_format(out, "  if fits(%s, ", type_of(writer, built));
    write_value(writer, out, built);
    buf_text(out, ")\n");
  }
}

// ---- The pattern ----

static bool is_plain_input(const Tree *tree, uint8_t place) {
  const TreeNode *node = &tree->nodes[place];
  return node->kind == TREE_INPUT && !node->zero && !node->one && !node->sign_bits &&
         tree_uses(tree, place, tree_matched(tree)) == 1;
}

// Constants stand on the right in code that has been combined.
static bool takes_either(const Tree *tree, const TreeNode *node) {
  if (!opcode_has(node->opcode, OPCODE_COMMUTATIVE) && node->opcode != G_ICMP)
    return false;
  uint8_t a = node->operands[node->operand_count - 2], b = node->operands[node->operand_count - 1];
  if (a == b || tree->nodes[b].kind == TREE_CONSTANT)
    return false;
  return !is_plain_input(tree, a) || !is_plain_input(tree, b) ||
         (tree_below(tree, tree->result) >> a & 1) != (tree_below(tree, tree->result) >> b & 1);
}

// Each type that is named elsewhere, or that ties two parts together, is stated once in each part.
static NodeSet choose_annotations(const Writer *writer) {
  const Tree *tree = writer->tree;
  uint8_t firsts[TREE_MAX_NODES];
  tree_tie_types(tree, tree->root + 1, firsts);
  NodeSet groups = 0, done = 0, chosen = 0;
  each_node (i, tree)
    if (writer->typed & node_set(i) || (i <= tree->root && firsts[i] != tree->nodes[i].group))
      groups |= node_set(tree->nodes[i].group);
  for (int i = tree->root; i >= 0; i--)
    if (groups & node_set(tree->nodes[i].group) && !(done & node_set(firsts[i]))) {
      done |= node_set(firsts[i]);
      chosen |= node_set(i);
    }
  return chosen;
}

static void write_matched(Writer *writer, Buf *out, uint8_t node, NodeSet *annotated) {
  write_operand(writer, out, node, false);
  if (*annotated & node_set(node))
    buf_format(out, ":_(%s)", writer->spellings[node].type);
  *annotated &= ~node_set(node);
}

static void write_pattern(Writer *writer, Buf *out) {
  const Tree *tree = writer->tree;
  NodeSet annotated = choose_annotations(writer), kept = tree_below(tree, tree->result);
  each_matched (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    if (node->kind != TREE_OPERATION)
      continue;
    buf_text(out, "  ");
    write_matched(writer, out, i, &annotated);
    buf_text(out, " = ");
    if (writer->proposal->needs_one_use && !(kept & node_set(i)) && opcode_cost(node->opcode) &&
        tree_uses(tree, i, tree_matched(tree)) == 1)
      buf_text(out, "one_use ");
    buf_text(out, takes_either(tree, node) ? "either " : "");
    mir_print_flags(out, node->flags, " ");
    buf_text(out, opcode_name(node->opcode));
    for (uint32_t k = 0; k < node->operand_count; k++) {
      buf_text(out, k ? ", " : " ");
      write_matched(writer, out, node->operands[k], &annotated);
    }
    buf_char(out, '\n');
  }
}

// The groups whose types are written out. The legalizer has chosen the type of a constant amount.
static NodeSet fixed_groups(const Writer *writer, const Licence *licences, bool is_legalized) {
  const Tree *tree = writer->tree;
  if (writer->proposal->scope == TYPES_AS_SEEN || tree_computes_addresses(tree))
    return tree_matched(tree);
  NodeSet fixed = 0;
  each_node (i, tree) {
    uint8_t nodes[OPCODE_MAX_TYPES];
    const TreeNode *node = &tree->nodes[i];
    if (node->type.bits == 1 || (is_legalized && node->kind == TREE_CONSTANT &&
                                 tree_group_is_of_amounts(tree, node->group)))
      fixed |= node_set(node->group);
    if (licences[i] == LICENCE_SEEN && !has_matched_twin(writer, i))
      for (uint32_t k = 0, count = typed_nodes(tree, i, nodes); k < count; k++)
        fixed |= node_set(tree->nodes[nodes[k]].group);
  }
  return fixed;
}

RuleText proposal_write(const Proposal *proposal, const Buildable *buildable,
                        const Function *function, Arena *arena) {
  const Tree *tree = proposal->tree;
  Writer writer = {proposal, tree, .arena = arena};
  Licence licences[TREE_MAX_NODES] = {0};
  each_built (i, tree)
    if (tree->nodes[i].kind == TREE_OPERATION)
      licences[i] = buildable_node(buildable, function, tree, i);
  name_values(&writer, TREE_CONSTANT, "C");
  name_values(&writer, TREE_IMMEDIATE, "N");
  name_registers(&writer);
  name_types(&writer, fixed_groups(&writer, licences, buildable->answers->after_legalizer));

  Buf rest = {0}, body = {0};
  write_type_guards(&writer, &rest);
  write_predicate_guard(proposal, &rest);
  vec_each (guard, &proposal->guards) {
    buf_text(&rest, "  if ");
    write_formula(&writer, &rest, *guard);
    buf_char(&rest, '\n');
  }
  each_built (i, tree) {
    if (tree->nodes[i].kind == TREE_OPERATION)
      write_operation_guards(&writer, &rest, i, licences[i]);
    else if (tree->nodes[i].kind == TREE_CONSTANT)
      write_constant_guards(&writer, &rest, i, buildable->answers->after_legalizer);
  }
  buf_text(&rest, "=>\n");
  write_result(&writer, &rest);
  write_pattern(&writer, &body);
  buf_str(&body, buf_view(&rest));
  buf_free(&rest);
  RuleText text = {.body = buf_finish(&body, arena)};
  describe_rule(&writer, &text);
  return text;
}
