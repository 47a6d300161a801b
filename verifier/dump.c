#include "verifier/dump.h"

#include "mirparse/printer.h"

enum { MASK_REGS_SHOWN = 32, PERCENT = 100 };

static void dump_mask(Buf *out, const Target *target, const uint32_t *set) {
  uint32_t count = 0;
  buf_text(out, "<regmask");
  for (Reg reg = 0; reg < target_reg_count(target); reg++)
    if (reg_set_has(set, reg) && count++ <= MASK_REGS_SHOWN)
      buf_format(out, " $%s", target_reg_name(target, reg).data);
  if (count > MASK_REGS_SHOWN + 1)
    buf_format(out, " and %u more...", count - MASK_REGS_SHOWN - 1);
  buf_char(out, '>');
}

static void dump_reg(Buf *out, const Function *function, const Operand *operand) {
  static const struct {
    uint16_t state;
    char word[16];
  } marks[] = {{REG_INTERNAL, "internal "},
               {REG_DEAD, "dead "},
               {REG_KILLED, "killed "},
               {REG_UNDEF, "undef "},
               {REG_EARLY_CLOBBER, "early-clobber "},
               {REG_RENAMABLE, "renamable "}};
  const Target *target = function->target;
  if (operand_is_implicit(operand))
    buf_text(out, operand_is_def(operand) ? "implicit-def " : "implicit ");
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (operand->state & marks[i].state)
      buf_text(out, marks[i].word);
  mir_print_reg(out, function, operand->reg, PRINT_AS_LLC);
  if (operand->subreg)
    buf_format(out, ".%s", target_subreg_name(target, operand->subreg).data);
  if (!reg_is_virtual(operand->reg))
    return;
  buf_char(out, ':');
  buf_str(out, vreg_kind_name(function, function_vreg(function, operand->reg)));
}

static void dump_any(Buf *out, const Instr *instr, uint32_t index, Type type, uint32_t tied_def) {
  const Function *function = instr->block->function;
  const Operand *operand = &instr->operands[index];
  if (operand->kind == OPERAND_REG_MASK) {
    dump_mask(out, function->target, operand->regs.set);
  } else if (!operand_is_reg(operand)) {
    mir_print_operand(out, function, instr, index, PRINT_AS_LLC);
  } else {
    dump_reg(out, function, operand);
    if (operand->tied_to && !operand_is_def(operand))
      buf_format(out, "(tied-def %u)", tied_def);
  }
  if (type_is_valid(type)) {
    buf_char(out, '(');
    type_print(out, type);
    buf_char(out, ')');
  }
}

// An operand on its own is shown as tied to operand 0, whatever it is tied to.
void dump_operand(Buf *out, const Instr *instr, uint32_t index, Type type) {
  dump_any(out, instr, index, type, 0);
}

// A type is shown once for each type index, which are the bits of `shown`.
static void dump_in_place(Buf *out, const Instr *instr, uint32_t index, uint32_t *shown) {
  const Operand *operand = &instr->operands[index];
  InstrDesc desc = target_instr(instr->block->function->target, instr->opcode);
  Type type = operand_is_reg(operand) ? instr_type(instr, index) : NO_TYPE;
  if (!(desc.properties & DESC_VARIADIC) && index < desc.operand_count &&
      desc.operands[index].kind == DESC_OPERAND_GENERIC_TYPE && type_is_valid(type)) {
    uint32_t bit = 1U << desc.operands[index].type_index;
    type = *shown & bit ? NO_TYPE : type;
    *shown |= bit;
  }
  dump_any(out, instr, index, type, operand->tied_to - 1U);
}

void dump_instr(Buf *out, const Instr *instr) {
  const Function *function = instr->block->function;
  uint32_t def_count = instr_def_count(instr), shown = 0;
  for (uint32_t i = 0; i < def_count; i++) {
    dump_in_place(out, instr, i, &shown);
    buf_text(out, i + 1 < def_count ? ", " : " = ");
  }
  mir_print_flags(out, instr->flags, " ");
  buf_str(out, target_opcode_name(function->target, instr->opcode));
  for (uint32_t i = def_count; i < instr->operand_count; i++) {
    buf_text(out, i == def_count ? " " : ", ");
    if ((instr->operands[i].state & (REG_DEF | REG_IMPLICIT)) == REG_DEF)
      buf_text(out, "def ");
    dump_in_place(out, instr, i, &shown);
  }
  mir_print_extras(out, instr);
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    buf_text(out, i ? ", " : " :: ");
    mir_print_memory(out, function, instr->memory[i], PRINT_AS_LLC);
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
    dump_instr(out, instr);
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
