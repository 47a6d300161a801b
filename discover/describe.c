// A rule's name, and the line of its comment that says what it does.
#include "discover/write.h"

static Str word_of(const Writer *writer, uint8_t node) {
  const char *name = opcode_name(writer->tree->nodes[node].opcode);
  return str_in_case(writer->arena, str_drop(str_from(name), strlen("G_")), false);
}

// ---- The summary ----

static void write_expression(Writer *writer, Buf *out, uint8_t place, bool is_operand) {
  const TreeNode *node = &writer->tree->nodes[place];
  const char *infix = node->kind == TREE_OPERATION ? tree_opcode(node->opcode)->infix : NULL;
  bool has_brackets = is_operand && infix;
  buf_text(out, has_brackets ? "(" : "");
  if (node->kind != TREE_OPERATION) {
    Buf text = {0};
    write_operand(writer, &text, place, is_operand);
    Str spelt = buf_view(&text);
    if (!str_consume(&spelt, "%") && str_consume(&spelt, "intpred("))
      spelt.size--;
    buf_str(out, spelt);
    buf_free(&text);
  } else if (node->opcode == G_IMPLICIT_DEF) {
    buf_text(out, "undef");
  } else {
    if (!infix)
      buf_format(out, "%s(", word_of(writer, place).data);
    for (uint32_t i = 0; i < node->operand_count; i++) {
      if (i)
        buf_format(out, infix ? " %s " : "%s ", infix ? infix : ",");
      write_expression(writer, out, node->operands[i], infix);
    }
    buf_text(out, infix ? "" : ")");
  }
  buf_text(out, has_brackets ? ")" : "");
}

// ---- The name ----

// From the root down: and_of_lshr.
static void write_chain(const Writer *writer, Buf *out, NodeSet nodes) {
  const Tree *tree = writer->tree;
  const char *separator = "";
  for (int i = tree->count - 1; i >= 0; i--) {
    if (!(nodes & node_set(i)) || tree->nodes[i].kind != TREE_OPERATION)
      continue;
    const TreeNode *first = &tree->nodes[tree->nodes[i].operands[0]];
    buf_format(out, "%s%s", separator,
               tree->nodes[i].opcode == G_IMPLICIT_DEF ? "undef" : word_of(writer, i).data);
    if (tree->nodes[i].opcode == G_ICMP && writer->proposal->predicate == NO_NODE)
      buf_format(out, "_%s", predicate_name(first->value));
    separator = *separator ? "_" : "_of_";
  }
}

// Whether the replacement is the matched code less any operations below the root.
static bool only_drops(const Tree *tree, NodeSet *dropped) {
  *dropped = tree_matched(tree) & tree_nodes_of_kind(tree, TREE_OPERATION) &
             ~tree_below(tree, tree->result);
  for (int built = tree->count - 1; built > tree->root; built--) {
    int twin = tree->root;
    while (twin >= 0 &&
           !(*dropped & node_set(twin) && node_is(&tree->nodes[built], tree->nodes[twin].opcode)))
      twin--;
    if (twin >= 0)
      *dropped &= ~node_set(twin);
    else if (tree->nodes[built].kind == TREE_OPERATION)
      return false;
  }
  return !(*dropped & node_set(tree->root));
}

static void write_name(const Writer *writer, Buf *out) {
  const Tree *tree = writer->tree;
  const TreeNode *result = &tree->nodes[tree->result];
  NodeSet dropped;
  if (tree->result < tree->root) {
    buf_text(out, "needless_");
    write_chain(writer, out, tree_matched(tree));
  } else if (only_drops(tree, &dropped) && !dropped) {
    buf_text(out, "rearrange_");
    write_chain(writer, out, tree_matched(tree));
  } else if (only_drops(tree, &dropped)) {
    write_chain(writer, out, tree_matched(tree) & ~dropped);
    buf_text(out, "_absorbs_");
    write_chain(writer, out, dropped);
  } else {
    write_chain(writer, out, tree_matched(tree));
    buf_text(out, "_to_");
    write_chain(writer, out, ~tree_matched(tree));
    if (result->kind == TREE_CONSTANT) {
      const Formula *value =
          formula_at(writer->proposal->formulas, writer->proposal->values[tree->result]);
      buf_text(out, value->op == FORMULA_LITERAL && !value->seen ? "zero" : "constant");
    }
  }
}

// "known", "sign" or NULL.
static const char *bits_needed(const Tree *tree) {
  const char *kind = NULL;
  each_matched (i, tree) {
    const TreeNode *node = &tree->nodes[i];
    if (node->kind == TREE_INPUT && (node->zero || node->one || (node->sign_bits && !kind)))
      kind = node->zero || node->one ? "known" : "sign";
  }
  return kind;
}

static Str detail_of(const Writer *writer, uint8_t place) {
  const Tree *tree = writer->tree;
  const TreeNode *node = &tree->nodes[place];
  if (node->flags)
    return str_format(writer->arena, "_if_%s", flag_name(node->flags & -node->flags));
  if (node->kind == TREE_INPUT && tree_uses(tree, place, tree_matched(tree)) > 1)
    return STR("_of_one_value");
  if (node->kind != TREE_CONSTANT)
    return STR("");
  if (writer->proposal->values[place] == NO_FORMULA)
    return STR("_with_constant");
  int64_t value = formula_at(writer->proposal->formulas, writer->proposal->values[place])->seen;
  return str_format(writer->arena, "_with_%s%llu", value < 0 ? "minus_" : "",
                    value < 0 ? -(unsigned long long)value : (unsigned long long)value);
}

void describe_rule(Writer *writer, RuleText *text) {
  const Tree *tree = writer->tree;
  const char *bits = bits_needed(tree);
  Flags flags = 0;
  text->detail = bits ? str_format(writer->arena, "_by_%s_bits", bits) : STR("");
  each_matched (i, tree) {
    flags |= tree->nodes[i].flags;
    text->detail = text->detail.size ? text->detail : detail_of(writer, i);
  }
  Buf out = {0};
  write_expression(writer, &out, tree->root, false);
  buf_text(&out, "  ->  ");
  write_expression(writer, &out, tree->result, false);
  if (bits)
    buf_format(&out, ", given %s bits", bits);
  else if (flags)
    buf_format(&out, ", given %s", flag_name(flags & -flags));
  text->summary = buf_finish(&out, writer->arena);
  write_name(writer, &out);
  text->name = buf_finish(&out, writer->arena);
}
