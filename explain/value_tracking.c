#include "explain/value_tracking.h"

#include "combiner/analysis/known_bits.h"
#include "mir/module.h"

static Str class_or_bank(const Function *function, Reg reg) {
  const VReg *vreg = function_vreg(function, reg);
  return vreg->reg_class != REG_CLASS_NONE ? target_class_name(function->target, vreg->reg_class)
         : vreg->bank != REG_BANK_NONE     ? target_bank_name(function->target, vreg->bank)
                                           : STR("_");
}

static void print_register(Buf *out, Worklist *worklist, Reg reg) {
  const Function *function = worklist->function;
  KnownBits known = known_bits(worklist, reg);
  Str name = function_vreg(function, reg)->name;
  if (!name.size) // llc numbers registers by their first mention
    name = str_format(&worklist->scratch, "%u", reg_virtual_index(reg));
  buf_format(out, "  %%%.*s:%s KnownBits:", STR_ARG(name), class_or_bank(function, reg).data);
  for (uint32_t bit = known.zero.width; bit-- > 0;)
    buf_char(out, "?01!"[int_bit(known.zero, bit) + 2 * int_bit(known.one, bit)]);
  buf_format(out, " SignBits:%u\n", known_sign_bits(worklist, reg));
}

void value_tracking_print(Buf *out, Function *function, bool is_unoptimized) {
  TargetAnswers answers = answers_of_target(function->target);
  Worklist worklist;
  worklist_begin(
      &worklist, function,
      &(WorklistOptions){.answers = &answers, .unoptimized = is_unoptimized, .without_cse = true});
  buf_format(out, "name: @%.*s\n", STR_ARG(function->name));
  each_function_instr (instr, function)
    for (uint32_t i = 0, count = instr_def_count(instr); i < count; i++)
      if (operand_is_vreg(&instr->operands[i]) && type_is_valid(instr_type(instr, i)))
        print_register(out, &worklist, instr_reg(instr, i));
  worklist_end(&worklist);
}
