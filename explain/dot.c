#include "explain/dot.h"

#include "mirparse/printer.h"

// Takes the text, and leaves the buffer empty.
static void print_quoted(Buf *out, Buf *text) {
  buf_char(out, '"');
  for (size_t i = 0; i < text->size; i++) {
    char c = text->data[i];
    if (c == '"' || c == '\\')
      buf_char(out, '\\');
    if (c == '&')
      buf_text(out, "&amp;");
    else
      buf_char(out, (unsigned char)c < ' ' ? ' ' : c);
  }
  buf_char(out, '"');
  text->size = 0;
}

static void print_block(Buf *out, const Block *block, Buf *text) {
  buf_format(out,
             "  subgraph cluster_%u {\n    label=\"\";\n    b%u [shape=plain, fontname=\"monospace "
             "bold\", label=",
             block->number, block->number);
  mir_print_block_label(text, block, PRINT_AS_SOURCE);
  print_quoted(out, text);
  buf_text(out, "];\n");
  each_instr (instr, block) {
    buf_format(out, "    i%u [label=", instr->id);
    mir_print_instr(text, block->function, instr, PRINT_AS_SOURCE);
    print_quoted(out, text);
    buf_text(out, "];\n");
  }
  // Invisible edges keep the instructions in order.
  buf_format(out, "    b%u", block->number);
  each_instr (instr, block)
    buf_format(out, " -> i%u", instr->id);
  buf_text(out, block->first ? " [style=invis, weight=10];\n  }\n" : ";\n  }\n");
}

static void print_edges(Buf *out, const Block *block) {
  vec_each (successor, &block->successors)
    buf_format(out, "  %c%u -> b%u [penwidth=2.5];\n", block->last ? 'i' : 'b',
               block->last ? block->last->id : block->number, successor->block->number);
  each_instr (instr, block)
    each_operand (operand, instr) {
      if (!operand_is_vreg(operand) || operand_is_def(operand))
        continue;
      const Instr *def = function_def(block->function, operand->reg);
      if (def)
        buf_format(out, "  i%u -> i%u [color=steelblue, constraint=false];\n", def->id, instr->id);
    }
}

void dot_print_function(Buf *out, const Function *function) {
  Buf text = {0};
  buf_text(out, "digraph {\n  label=");
  buf_str(&text, function->name);
  print_quoted(out, &text);
  buf_text(out, ";\n  labelloc=t;\n  ranksep=0.25;\n"
                "  node [shape=box, fontname=monospace, fontsize=10, height=0.25];\n");
  each_block (block, function)
    print_block(out, block, &text);
  each_block (block, function)
    print_edges(out, block);
  buf_text(out, "}\n");
  buf_free(&text);
}
