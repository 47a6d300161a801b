#include "verifier/dump.h"

#include "mirparse/printer.h"

enum { PERCENT = 100 };

// An operand on its own is shown as tied to operand 0, whatever it is tied to.
void dump_operand(Buf *out, const Instr *instr, uint32_t index, Type type) {
  const Operand *operand = &instr->operands[index];
  mir_dump_operand(out, instr, index);
  if (operand_is_use(operand) && operand->tied_to)
    buf_text(out, "(tied-def 0)");
  if (type_is_valid(type)) {
    buf_char(out, '(');
    type_print(out, type);
    buf_char(out, ')');
  }
}

static void dump_successors(Buf *out, const Block *block) {
  vec_each (edge, &block->successors)
    buf_format(out, "%s%%bb.%u(0x%08x)", edge == block->successors.items ? "  successors: " : ", ",
               edge->block->number, edge->probability);
  vec_each (edge, &block->successors)
    buf_format(out, "%s%%bb.%u(%.2f%%)", edge == block->successors.items ? "; " : ", ",
               edge->block->number, (double)edge->probability * PERCENT / PROBABILITY_ONE);
  if (block->successors.count)
    buf_text(out, "\n");
}

static void dump_block(Buf *out, const Block *block) {
  const Function *function = block->function;
  buf_char(out, '\n');
  mir_print_block_label(out, block, PRINT_AS_LLC);
  buf_text(out, ":\n");
  vec_each (each, &block->predecessors)
    buf_format(out, "%s%%bb.%u", each == block->predecessors.items ? "; predecessors: " : ", ",
               (*each)->number);
  if (block->predecessors.count)
    buf_char(out, '\n');
  dump_successors(out, block);
  uint32_t live_in_count = function->tracks_liveness ? block->live_ins.count : 0;
  for (uint32_t i = 0; i < live_in_count; i++) {
    buf_text(out, i ? ", " : "  liveins: ");
    mir_print_reg(out, function, block->live_ins.items[i].reg, PRINT_AS_LLC);
  }
  if (block->predecessors.count || block->successors.count || live_in_count)
    buf_char(out, '\n');
  each_instr (instr, block) {
    bool is_followed = instr->next && instr->next->bundled_with_previous;
    buf_text(out, instr->bundled_with_previous ? "    " : "  ");
    mir_dump_instr(out, instr);
    if (is_followed != instr->bundled_with_previous)
      buf_text(out, is_followed ? " {" : "\n  }");
    buf_char(out, '\n');
  }
}

void dump_function(Buf *out, const Function *function) {
  const struct {
    bool holds;
    const char *name;
  } properties[] = {{function->is_ssa, "IsSSA"},
                    {function->no_phis, "NoPHIs"},
                    {function->tracks_liveness, "TracksLiveness"},
                    {function->no_vregs, "NoVRegs"},
                    {function->legalized, "Legalized"},
                    {function->reg_bank_selected, "RegBankSelected"},
                    {function->selected, "Selected"},
                    {function->fails_verification, "FailsVerification"},
                    {function->tracks_debug_user_values, "TracksDebugUserValues"}};
  buf_format(out, "# Machine code for function %.*s: ", STR_ARG(function->name));
  const char *separator = "";
  for (size_t i = 0; i < COUNT_OF(properties); i++) {
    if (properties[i].holds) {
      buf_format(out, "%s%s", separator, properties[i].name);
      separator = ", ";
    }
  }
  buf_char(out, '\n');
  each_block (block, function)
    dump_block(out, block);
  buf_format(out, "\n# End machine code for function %.*s.\n\n", STR_ARG(function->name));
}
