// Operands, and the references that memory operands and the header share with them.
#include "mirparse/print.h"

#include "mir/target_hooks.h"
#include "mirparse/inline_asm.h"
#include "mirparse/lexer.h"

enum { HEX_DIGIT_BITS = 4, PROBABILITY_DIGITS = 8, LANE_MASK_DIGITS = 16, TYPE_INDEX_LIMIT = 32 };

static void print_hex(Buf *out, uint64_t value, unsigned digits, const char *alphabet) {
  buf_text(out, "0x");
  char *start = buf_reserve(out, digits);
  out->size += digits;
  for (; digits; value >>= HEX_DIGIT_BITS)
    start[--digits] = alphabet[value % (1 << HEX_DIGIT_BITS)];
}

void print_probability(Buf *out, uint32_t probability) {
  print_hex(out, probability, PROBABILITY_DIGITS, "0123456789abcdef");
}

void print_lane_mask(Buf *out, uint64_t lanes) {
  print_hex(out, lanes, LANE_MASK_DIGITS, "0123456789ABCDEF");
}

void print_offset(Buf *out, int64_t offset) {
  if (!offset)
    return;
  print_number(out, offset < 0 ? " - " : " + ", offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
}

bool prints_bare(Str name, PrintStyle style) {
  return name_is_word(name) || (style == PRINT_AS_LLC && !str_contains(name, "\n"));
}

void print_mc_symbol(Buf *out, Str name, PrintStyle style) {
  Arena scratch = {0};
  print_between(out, "<mcsymbol ", prints_bare(name, style) ? name : ir_quote(&scratch, name), ">");
  arena_free(&scratch);
}

void print_block_reference(Buf *out, const Block *block, PrintStyle style) {
  print_number(out, "%bb.", printed_block_number(block, style));
}

void print_frame_index(Buf *out, const Function *function, int32_t index, PrintStyle style) {
  bool is_fixed = index < 0;
  uint32_t position = (uint32_t)(is_fixed ? -1 - index : index);
  bool exists = position < (is_fixed ? function->fixed_stack.count : function->stack.count);
  const StackObject *object = exists ? function_stack_object(function, index) : NULL;
  buf_text(out, is_fixed ? "%fixed-stack." : "%stack.");
  if (style == PRINT_AS_SOURCE && object && object->entry)
    buf_str(out, field_text(object->entry, "id"));
  else
    buf_u64(out, is_fixed ? printed_fixed_index(function, position, style) : position);
  if (object && !is_fixed && object->name.size && prints_bare(object->name, style)) {
    buf_char(out, '.');
    buf_str(out, object->name);
  }
}

// ---- Registers ----

void mir_print_reg(Buf *out, const Function *function, Reg reg, PrintStyle style) {
  buf_char(out, reg_is_virtual(reg) ? '%' : '$');
  if (!reg_is_virtual(reg))
    buf_str(out, target_reg_name(function->target, reg));
  else if (function_vreg(function, reg)->name.size)
    buf_str(out, function_vreg(function, reg)->name);
  else
    buf_u64(out, printed_reg_number(function, reg, style));
}

static void print_reg_state(const InstrPrinter *printer, const Operand *operand, bool is_result) {
  Buf *out = printer->out;
  static const struct {
    uint16_t bit;
    char word[16];
  } MARKS[] = {{REG_INTERNAL, "internal "},
               {REG_DEAD, "dead "},
               {REG_KILLED, "killed "},
               {REG_UNDEF, "undef "},
               {REG_EARLY_CLOBBER, "early-clobber "}};
  if (operand_is_implicit(operand))
    buf_text(out, operand_is_def(operand) ? "implicit-def " : "implicit ");
  else if (operand_is_def(operand) && !is_result)
    buf_text(out, "def ");
  for (size_t i = 0; i < COUNT_OF(MARKS); i++)
    if (operand->state & MARKS[i].bit)
      buf_text(out, MARKS[i].word);
  if (printer->is_dump ? operand->state & REG_RENAMABLE
                       : operand_is_renamable(operand, printer->desc.properties))
    buf_text(out, "renamable ");
}

// Of the operands that must have one type, only the first shows it. llc cannot read a def that
// lacks its type, so only the imitation of llc prints one.
static bool shows_type(InstrPrinter *printer, uint32_t index) {
  const InstrDesc *desc = &printer->desc;
  if ((desc->properties & DESC_VARIADIC) || index >= desc->operand_count ||
      desc->operands[index].kind != DESC_OPERAND_GENERIC_TYPE)
    return true;
  uint32_t bit = UINT32_C(1) << desc->operands[index].type_index % TYPE_INDEX_LIMIT;
  bool is_first = !(printer->shown_types & bit);
  printer->shown_types |= bit;
  return is_first ||
         (printer->style != PRINT_AS_LLC && operand_is_def(&printer->instr->operands[index]));
}

// llc shows the class of a def after the opcode only in `registers`, so it may lose it.
static bool shows_kind(const InstrPrinter *printer, const Operand *operand, const VReg *vreg) {
  if (!vreg->defs || printer->is_dump)
    return true;
  return operand_is_def(operand) && printer->style != PRINT_AS_LLC &&
         (vreg->name.size || !field_find(&printer->function->header, "registers"));
}

static void print_reg_operand(InstrPrinter *printer, uint32_t index, bool is_result) {
  Buf *out = printer->out;
  const Function *function = printer->function;
  const Operand *operand = &printer->instr->operands[index];
  const VReg *vreg = reg_is_virtual(operand->reg) ? function_vreg(function, operand->reg) : NULL;
  if (operand->state != (is_result ? REG_DEF : 0))
    print_reg_state(printer, operand, is_result);
  mir_print_reg(out, function, operand->reg, printer->style);
  if (operand->subreg) {
    buf_char(out, '.');
    buf_str(out, target_subreg_name(function->target, operand->subreg));
  }
  if (vreg && (is_result || shows_kind(printer, operand, vreg))) {
    buf_char(out, ':');
    buf_str(out, vreg_kind_name(function, vreg));
  }
  if (printer->shows_ties && operand->tied_to && !operand_is_def(operand)) {
    print_number(out, "(tied-def ", operand->tied_to - 1U);
    buf_char(out, ')');
  }
  if (vreg && type_is_valid(vreg->type) && !printer->hides_types && shows_type(printer, index)) {
    buf_char(out, '(');
    type_print(out, vreg->type);
    buf_char(out, ')');
  }
}

static void print_reg_set(const InstrPrinter *printer, const uint32_t *set, const char *opening,
                          const char *separator) {
  const char *before = "";
  buf_text(printer->out, opening);
  for (Reg reg = 0, count = target_reg_count(printer->function->target); reg < count; reg++) {
    if (!reg_set_has(set, reg))
      continue;
    buf_text(printer->out, before);
    mir_print_reg(printer->out, printer->function, reg, printer->style);
    before = separator;
  }
  buf_char(printer->out, ')');
}

// ---- Numbers ----

static void dump_mask(Buf *out, const Target *target, const uint32_t *set) {
  enum { MASK_REGS_SHOWN = 32 };
  uint32_t count = 0;
  buf_text(out, "<regmask");
  for (Reg reg = 0; reg < target_reg_count(target); reg++)
    if (reg_set_has(set, reg) && count++ <= MASK_REGS_SHOWN)
      buf_format(out, " $%s", target_reg_name(target, reg).data);
  if (count > MASK_REGS_SHOWN + 1)
    buf_format(out, " and %u more...", count - MASK_REGS_SHOWN - 1);
  buf_char(out, '>');
}

static bool is_subreg_index(uint32_t opcode, uint32_t index) {
  switch (opcode) {
  case OP_EXTRACT_SUBREG: return index == 2;
  case OP_INSERT_SUBREG:
  case OP_SUBREG_TO_REG: return index == 3;
  case OP_REG_SEQUENCE: return index > 1 && index % 2 == 0;
  default: return false;
  }
}

static void print_subreg_index(Buf *out, const Target *target, uint64_t index) {
  buf_text(out, "%subreg.");
  if (index && index < target_subreg_count(target))
    buf_str(out, target_subreg_name(target, (SubRegIndex)index));
  else
    buf_u64(out, index);
}

static void print_asm_immediate(InstrPrinter *printer, uint32_t index) {
  Buf *out = printer->out;
  const Operand *operand = &printer->instr->operands[index];
  while (printer->next_asm_flags < index)
    printer->next_asm_flags = inline_asm_next_flags(printer->instr, printer->next_asm_flags);
  if (operand->spelling.size && operand->spelling.data[0] != '/') {
    buf_str(out, operand->spelling);
    return;
  }
  buf_i64(out, operand->immediate);
  if (printer->next_asm_flags != index)
    return;
  // llc names the class that the number means to it, whatever the comment said.
  bool is_reworded =
      printer->style == PRINT_AS_LLC && !(printer->function->dialect & DIALECT_HEADER);
  if (operand->spelling.size && !is_reworded) {
    buf_char(out, ' ');
    buf_str(out, operand->spelling);
    return;
  }
  buf_text(out, " /* ");
  inline_asm_describe(out, printer->function->target, index, (uint32_t)operand->immediate);
  buf_text(out, " */");
}

// The fields of a vector type, which a description may ask to have spelled out in a comment.
enum { FIELD_MASK = 7, WIDTH_SHIFT = 3, POLICY_SHIFT = 6, ALTERNATE_FORMAT = 1 << 8 };
enum { FRACTIONAL = 4, NARROWEST_ELEMENT = 8, WIDTH_LOG_MASK = 31 };

static void print_policy(Buf *out, int64_t policy) {
  buf_text(out, policy & 1 ? "ta, " : "tu, ");
  buf_text(out, policy & 2 ? "ma" : "mu");
}

static void print_vector_type(Buf *out, int64_t value) {
  unsigned group = value & FIELD_MASK;
  buf_format(out, "e%u%s, ", NARROWEST_ELEMENT << ((value >> WIDTH_SHIFT) & FIELD_MASK),
             value & ALTERNATE_FORMAT ? "alt" : "");
  if (group & FRACTIONAL)
    buf_format(out, "mf%u, ", 1U << (FIELD_MASK + 1 - group));
  else
    buf_format(out, "m%u, ", 1U << group);
  print_policy(out, value >> POLICY_SHIFT);
}

static void print_immediate_comment(Buf *out, OperandDescComment comment, int64_t value) {
  buf_text(out, " /* ");
  if (comment == DESC_COMMENT_ELEMENT_WIDTH)
    buf_format(out, "e%u", value ? 1U << (value & WIDTH_LOG_MASK) : NARROWEST_ELEMENT);
  else if (comment == DESC_COMMENT_VECTOR_POLICY)
    print_policy(out, value);
  else
    print_vector_type(out, value);
  buf_text(out, " */");
}

static void print_immediate(InstrPrinter *printer, uint32_t index) {
  const Target *target = printer->function->target;
  uint32_t opcode = printer->instr->opcode;
  int64_t value = printer->instr->operands[index].immediate;
  if (is_subreg_index(opcode, index)) {
    print_subreg_index(printer->out, target, (uint64_t)value);
  } else if (opcode_is_inline_asm(opcode)) {
    print_asm_immediate(printer, index);
  } else if (opcode_is_target(opcode) && !index && target_spells_immediate(target, opcode)) {
    target_hooks(target)->print_immediate(printer->out, value);
  } else {
    buf_i64(printer->out, value);
    if (index < printer->desc.operand_count && printer->desc.operands[index].comment)
      print_immediate_comment(printer->out, printer->desc.operands[index].comment, value);
  }
}

static void print_int(Buf *out, Int value) {
  buf_char(out, 'i');
  buf_u64(out, value.width);
  buf_char(out, ' ');
  if (value.width == 1) {
    buf_text(out, value.word ? "true" : "false");
  } else if (int_is_small(value)) {
    buf_i64(out, int_to_i64(value));
  } else {
    Arena scratch = {0};
    buf_text(out, int_to_decimal(&scratch, value, true));
    arena_free(&scratch);
  }
}

static void print_float(Buf *out, const Operand *operand) {
  buf_text(out, float_name(operand->float_format));
  buf_char(out, ' ');
  if (operand->literal) {
    buf_str(out, *operand->literal);
    return;
  }
  char text[FLOAT_TEXT_SIZE];
  buf_str(out, (Str){text, float_print(operand->float_format, operand->value, text)});
}

static void print_shuffle_mask(Buf *out, const Operand *operand) {
  buf_text(out, "shufflemask(");
  for (uint32_t i = 0; i < operand->mask.count; i++) {
    if (i)
      buf_text(out, ", ");
    if (operand->mask.lanes[i] == SHUFFLE_UNDEF)
      buf_text(out, "undef");
    else
      buf_i64(out, operand->mask.lanes[i]);
  }
  buf_char(out, ')');
}

// ---- The rest ----

static void print_target_flags(Buf *out, const Target *target, uint32_t flags) {
  uint32_t direct = flags & target_direct_flag_mask(target), rest = flags & ~direct;
  const char *before = direct ? ", " : "";
  buf_text(out, "target-flags(");
  if (direct) {
    Str name = target_value_name(target, TARGET_DIRECT_FLAG, direct);
    buf_str(out, name.size ? name : STR("<unknown target flag>"));
  }
  for (uint32_t i = 0; rest && i < target_value_count(target, TARGET_BITMASK_FLAG); i++) {
    TargetValue flag = target_value_at(target, TARGET_BITMASK_FLAG, i);
    if ((rest & flag.value) != flag.value)
      continue;
    print_between(out, before, flag.name, "");
    before = ", ";
    rest &= ~flag.value;
  }
  if (rest) {
    buf_text(out, before);
    buf_text(out, "<unknown bitmask target flag>");
  }
  buf_text(out, ") ");
}

// The kinds that may have an offset.
static void print_address(Buf *out, const Target *target, const Operand *operand) {
  switch (operand->kind) {
  case OPERAND_CONSTANT_POOL:
    buf_text(out, "%const.");
    buf_i64(out, operand->index);
    break;
  case OPERAND_TARGET_INDEX:
    print_between(out, "target-index(",
                  target_value_name(target, TARGET_INDEX, (uint32_t)operand->index), ")");
    break;
  case OPERAND_GLOBAL: print_between(out, "@", operand->text, ""); break;
  case OPERAND_EXTERNAL_SYMBOL:
    print_between(out, "&", operand->text.size ? operand->text : STR("\"\""), "");
    break;
  default: buf_str(out, operand->text);
  }
  print_offset(out, operand->offset);
}

void print_operand(InstrPrinter *printer, uint32_t index, bool is_result) {
  Buf *out = printer->out;
  const Target *target = printer->function->target;
  const Operand *operand = &printer->instr->operands[index];
  if (operand->target_flags && !(printer->is_dump && operand->kind == OPERAND_REG_MASK))
    print_target_flags(out, target, operand->target_flags);
  switch ((OperandKind)operand->kind) {
  case OPERAND_REG: print_reg_operand(printer, index, is_result); break;
  case OPERAND_IMMEDIATE: print_immediate(printer, index); break;
  case OPERAND_INT: print_int(out, operand->value); break;
  case OPERAND_FLOAT: print_float(out, operand); break;
  case OPERAND_BLOCK: print_block_reference(out, operand->block, printer->style); break;
  case OPERAND_PREDICATE:
    print_between(out, predicate_is_float(operand->predicate) ? "floatpred(" : "intpred(",
                  str_from(predicate_name(operand->predicate)), ")");
    break;
  case OPERAND_INTRINSIC:
    print_between(out, "intrinsic(@", target_intrinsic_name(target, operand->intrinsic), ")");
    break;
  case OPERAND_SHUFFLE_MASK: print_shuffle_mask(out, operand); break;
  case OPERAND_FRAME_INDEX:
    print_frame_index(out, printer->function, operand->index, printer->style);
    break;
  case OPERAND_JUMP_TABLE:
    buf_text(out, "%jump-table.");
    buf_i64(out, operand->index);
    break;
  case OPERAND_CONSTANT_POOL:
  case OPERAND_TARGET_INDEX:
  case OPERAND_GLOBAL:
  case OPERAND_EXTERNAL_SYMBOL:
  case OPERAND_BLOCK_ADDRESS: print_address(out, target, operand); break;
  case OPERAND_MC_SYMBOL: print_mc_symbol(out, operand->text, printer->style); break;
  case OPERAND_REG_MASK:
    if (printer->is_dump)
      dump_mask(out, target, operand->regs.set);
    else if (operand->regs.name.size)
      buf_str(out, operand->regs.name);
    else
      print_reg_set(printer, operand->regs.set, "CustomRegMask(", ",");
    break;
  case OPERAND_LIVE_OUT: print_reg_set(printer, operand->regs.set, "liveout(", ", "); break;
  case OPERAND_METADATA: print_node(out, printer->function, operand->text, printer->style); break;
  case OPERAND_CFI:
  case OPERAND_INSTR_REF: buf_str(out, operand->text); break;
  case OPERAND_LANE_MASK:
    buf_text(out, "lanemask(");
    print_lane_mask(out, (uint64_t)operand->immediate);
    buf_char(out, ')');
    break;
  }
}
