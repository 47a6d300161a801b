// Reports an error in either of two styles: LLVM's "Bad machine code", or mirlab's diagnostics.
#include "mirparse/printer.h"
#include "verifier/context.h"
#include "verifier/dump.h"

const char *reg_text(Verifier *v, Reg reg) { return function_reg_name(v->function, v->arena, reg); }

const char *block_text(Verifier *v, const Block *block) {
  return str_format(v->arena, "%%bb.%u", block->number_in_source).data;
}

static const Operand *site_operand(Site site, int32_t index) {
  bool exists = site.instr && index >= 0 && (uint32_t)index < site.instr->operand_count;
  return exists ? &site.instr->operands[index] : NULL;
}

static const char *operand_text(Verifier *v, Site site, const Operand *operand) {
  if (!operand)
    return "nothing";
  if (operand_is_reg(operand))
    return reg_text(v, operand->reg);
  if (operand->kind == OPERAND_BLOCK)
    return block_text(v, operand->block);
  if (operand->kind == OPERAND_REG_MASK)
    return "a register mask";
  Buf text = {0};
  mir_print_operand(&text, v->function, site.instr, (uint32_t)(operand - site.instr->operands),
                    PRINT_AS_SOURCE);
  return buf_finish(&text, v->arena).data;
}

static const char *placeholder_text(Verifier *v, Site site, Str name) {
  if (str_is(name, "op"))
    return target_opcode_name(v->target, site.instr->opcode).data;
  if (str_is(name, "block"))
    return block_text(v, site.block);
  bool wants_type = str_consume(&name, "t");
  const Operand *operand =
      site_operand(site, name.data[0] == '.' ? site.operand : name.data[0] - '0');
  if (!wants_type)
    return operand_text(v, site, operand);
  Type type =
      operand && operand_is_reg(operand) ? function_type(v->function, operand->reg) : NO_TYPE;
  return type_is_valid(type) ? type_text(v->arena, type) : "untyped";
}

// Fills in the placeholders. `percent_count` is 2 to leave a format that takes the same arguments.
static const char *expand(Verifier *v, Site site, const char *format, size_t percent_count) {
  Buf out = {0};
  for (Str rest = str_from(format); rest.size;) {
    buf_str(&out, str_cut(&rest, '{'));
    if (!rest.size)
      break;
    for (const char *text = placeholder_text(v, site, str_cut(&rest, '}')); *text; text++)
      buf_repeat(&out, *text, *text == '%' ? percent_count : 1);
  }
  return buf_finish(&out, v->arena).data;
}

const char *site_text(Verifier *v, Site site, const char *text) { return expand(v, site, text, 1); }

static Location site_location(const Verifier *v, Site site) {
  const Operand *operand = site_operand(site, site.operand);
  uint32_t offset = operand ? operand->offset_in_source : 0;
  if (!offset && site.instr)
    offset = site.instr->offset_in_source;
  if (!offset && site.block)
    offset = site.block->offset_in_source;
  return function_location(v->function, offset);
}

static void tell_as_llvm(Verifier *v, Site site, const char *llvm) {
  Buf *out = v->report;
  buf_char(out, '\n');
  if (v->fault_count == 1) {
    if (v->banner)
      buf_format(out, "# %s\n", v->banner);
    dump_function(out, v->function);
  }
  buf_format(out, "*** Bad machine code: %s ***\n- function:    %.*s\n", site_text(v, site, llvm),
             STR_ARG(v->function->name));
  // LLVM prints the block's address, which would make the output differ from run to run.
  if (site.block)
    buf_format(out, "- basic block: %%bb.%u %.*s (0x0)\n", site.block->number,
               STR_ARG(site.block->name));
  if (site.instr)
    llvm_instr_detail(v, "- instruction: ", site.instr);
  const Operand *operand = site_operand(site, site.operand);
  if (operand) {
    buf_format(out, "- operand %d:   ", site.operand);
    dump_operand(out, site.instr, (uint32_t)site.operand, site.type);
    buf_char(out, '\n');
  }
}

void fault_again(Verifier *v, Site site, const char *llvm) {
  v->fault_count++;
  if (v->report && fault_is_shown(v))
    tell_as_llvm(v, site, llvm);
  if (v->diags && v->fault_count == LIMIT_FAULTS_SHOWN + 1)
    diag_error(v->diags, function_location(v->function, 0),
               "this function has more faults, which are not shown");
}

bool fault(Verifier *v, Site site, const char *llvm, const char *plain, ...) {
  if (llvm == STRICT_ONLY && !v->strict)
    return false;
  fault_again(v, site, llvm);
  if (v->diags && fault_is_shown(v)) {
    va_list arguments;
    va_start(arguments, plain);
    diag_vadd(v->diags, SEVERITY_ERROR, site_location(v, site), expand(v, site, plain, 2),
              arguments);
    va_end(arguments);
  }
  return false;
}

void llvm_detail(Verifier *v, const char *format, ...) {
  if (!v->report || !fault_is_shown(v))
    return;
  va_list arguments;
  va_start(arguments, format);
  buf_vformat(v->report, format, arguments);
  va_end(arguments);
  buf_char(v->report, '\n');
}

void llvm_instr_detail(Verifier *v, const char *label, const Instr *instr) {
  if (!v->report || !fault_is_shown(v))
    return;
  buf_text(v->report, label);
  mir_dump_instr(v->report, instr);
  buf_char(v->report, '\n');
}

void plain_note(Verifier *v, Site site, const char *plain, ...) {
  if (!v->diags || !fault_is_shown(v))
    return;
  va_list arguments;
  va_start(arguments, plain);
  diag_vadd(v->diags, SEVERITY_NOTE, site_location(v, site), expand(v, site, plain, 2), arguments);
  va_end(arguments);
}
