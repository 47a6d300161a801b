// One instruction.
#include "mirparse/print.h"

#include "mirparse/inline_asm.h"
#include "mirparse/spellings.h"

static bool has_unusual_ties(const Instr *instr, const InstrDesc *desc) {
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Operand *operand = &instr->operands[i];
    int usual = i < desc->operand_count ? desc->operands[i].tied_to : -1;
    if (operand->tied_to - 1 != usual && operand_is_use(operand))
      return true;
  }
  return instr->opcode == OP_STATEPOINT;
}

static ALWAYS_INLINE InstrPrinter start_instr(Buf *out, const Function *function,
                                              const Instr *instr, PrintStyle style) {
  InstrPrinter printer = {.out = out,
                          .function = function,
                          .instr = instr,
                          .style = style,
                          .desc = target_instr(function->target, instr->opcode),
                          .next_asm_flags = INLINE_ASM_OPTIONS_INDEX};
  printer.shows_ties = has_unusual_ties(instr, &printer.desc);
  return printer;
}

void mir_print_operand(Buf *out, const Function *function, const Instr *instr, uint32_t index,
                       PrintStyle style) {
  InstrPrinter printer = start_instr(out, function, instr, style);
  print_operand(&printer, index, index < instr_def_count(instr));
}

static void start_extra(Buf *out, bool *needs_comma, const char *word) {
  buf_text(out, *needs_comma ? ", " : " ");
  print_between(out, "", str_from(word), " ");
  *needs_comma = true;
}

static void print_number_extra(Buf *out, bool *needs_comma, const char *word, uint32_t number) {
  if (!number)
    return;
  start_extra(out, needs_comma, word);
  buf_u64(out, number);
}

static void print_node_extra(const InstrPrinter *printer, bool *needs_comma, const char *word,
                             Str node) {
  if (!node.size)
    return;
  start_extra(printer->out, needs_comma, word);
  print_node(printer->out, printer->function, node, printer->style);
}

static void print_extras(const InstrPrinter *printer) {
  Buf *out = printer->out;
  const Instr *instr = printer->instr;
  const InstrExtra *extra = instr->extra;
  if (!extra)
    return;
  bool comma = instr_def_count(instr) < instr->operand_count;
  for (size_t i = 0; i < COUNT_OF(INSTR_SYMBOLS); i++) {
    Str symbol = *text_at(extra, &INSTR_SYMBOLS[i]);
    if (!symbol.size)
      continue;
    start_extra(out, &comma, INSTR_SYMBOLS[i].word);
    print_mc_symbol(out, symbol, printer->style);
  }
  for (size_t i = 0; i < COUNT_OF(INSTR_NODES); i++)
    print_node_extra(printer, &comma, INSTR_NODES[i].word, *text_at(extra, &INSTR_NODES[i]));
  print_number_extra(out, &comma, "cfi-type", extra->cfi_type);
  if (extra->deactivation_symbol.size) {
    start_extra(out, &comma, "deactivation-symbol");
    print_between(out, "@", extra->deactivation_symbol, "");
  }
  print_number_extra(out, &comma, "debug-instr-number", extra->debug_number);
  print_node_extra(printer, &comma, "debug-location", extra->debug_location);
}

static Str spelled_opcode(const InstrPrinter *printer) {
  const Function *function = printer->function;
  uint32_t opcode = printer->instr->opcode;
  bool may_be_renamed =
      !printer->is_dump && (function->dialect & DIALECT_NEWER_OPCODES) && !opcode_is_target(opcode);
  const char *newer = may_be_renamed ? opcode_newer_name(opcode) : NULL;
  return newer ? str_from(newer) : target_opcode_name(function->target, opcode);
}

static bool omits_first_use(const Function *function, const Instr *instr) {
  return instr->opcode == OP_SUBREG_TO_REG && (function->dialect & DIALECT_SHORT_SUBREG_TO_REG) &&
         instr->operand_count == 4 && instr->operands[1].kind == OPERAND_IMMEDIATE;
}

static void print_instr(InstrPrinter *printer) {
  Buf *out = printer->out;
  const Function *function = printer->function;
  const Instr *instr = printer->instr;
  uint32_t def_count = instr_def_count(instr);
  for (uint32_t i = 0; i < def_count; i++) {
    print_operand(printer, i, true);
    if (i + 1 < def_count)
      buf_text(out, ", ");
    else
      buf_text(out, " = ");
  }
  mir_print_flags(out, instr->flags, " ");
  buf_str(out, spelled_opcode(printer));
  uint32_t first_use = def_count + (!printer->is_dump && omits_first_use(function, instr));
  for (uint32_t i = first_use; i < instr->operand_count; i++) {
    if (i > first_use)
      buf_char(out, ',');
    buf_char(out, ' ');
    print_operand(printer, i, false);
  }
  print_extras(printer->is_dump ? &(InstrPrinter){out, .instr = instr} : printer);
  for (uint32_t i = 0; i < instr->memory_count; i++) {
    buf_text(out, i ? ", " : " :: ");
    print_memory(out, function, instr->memory[i], printer->style);
  }
}

void mir_print_instr(Buf *out, const Function *function, const Instr *instr, PrintStyle style) {
  InstrPrinter printer = start_instr(out, function, instr, style);
  print_instr(&printer);
}

void mir_dump_instr(Buf *out, const Instr *instr) {
  InstrPrinter printer = start_instr(out, instr->block->function, instr, PRINT_AS_LLC);
  printer.is_dump = printer.shows_ties = true;
  print_instr(&printer);
}

void mir_dump_operand(Buf *out, const Instr *instr, uint32_t index) {
  InstrPrinter printer = start_instr(out, instr->block->function, instr, PRINT_AS_LLC);
  printer.is_dump = printer.hides_types = true;
  printer.shows_ties = false;
  print_operand(&printer, index, true);
}

void mir_print_flags(Buf *out, Flags flags, const char *separator) {
  for (; flags; flags &= flags - 1)
    print_between(out, "", str_from(flag_name(flags & -flags)), separator);
}
