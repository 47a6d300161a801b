// Parses the inputs that a user gives the interpreter, and formats its results.
#include "semantics/interpreter/execute.h"
#include "semantics/opcodes/value_text.h"

static const char *set_pin(Interpreter *m, Setting setting) {
  const Function *function = m->function;
  Arena *arena = m->d->arena;
  for (uint32_t i = 0; i < function->vregs.count; i++) {
    Pin pin = {reg_virtual(i), .guard = term_bool(true)};
    if (!function_def(function, pin.reg) ||
        strcmp(function_reg_name(function, arena, pin.reg), setting.name) != 0)
      continue;
    uint64_t bits = type_bits(interpreter_type(m, &(Operand){.reg = pin.reg}));
    const char *error = value_parse(m->d, str_from(setting.value), bits, &pin.value);
    if (!error)
      vec_push(arena, &m->pins, pin);
    return error;
  }
  return "the function defines no such register";
}

const char *interpreter_set(Interpreter *m, Setting setting) {
  Str name = str_from(setting.name);
  if (str_is(name, "choices")) {
    Value bits;
    const char *error = value_parse(m->d, str_from(setting.value), INT_WORD_BITS, &bits);
    if (!error)
      m->d->fill = bits.lanes->bits.word;
    return error;
  }
  bool is_object = str_starts_with(name, "%stack.") || str_is(name, "%fixed-stack") ||
                   str_starts_with(name, "%const.") || str_starts_with(name, "%jump-table.");
  return str_starts_with(name, "%") && !is_object ? set_pin(m, setting)
                                                  : environment_set(m->environment, setting);
}

const char *interpreter_stop_reason(const Interpreter *m) {
  if (m->stop == STOP_STEPS)
    return "it reached the step limit";
  if (m->stop == STOP_NONE)
    return "it ended";
  static const char reasons[][sizeof "depends on a value that is not known"] = {
      [STOP_UNDEFINED] = "has undefined behaviour",
      [STOP_UNKNOWN] = "depends on a value that is not known",
      [STOP_UNSUPPORTED] = "is not supported"};
  const Instr *instr = m->stopped_at;
  const char *detail = "";
  each_operand (operand, instr)
    if (operand_is_vreg(operand) && interpreter_type(m, operand).scalable)
      detail = " on a scalable vector";
    else if (operand_is_vreg(operand) && type_bits(interpreter_type(m, operand)) > TYPE_MAX_BITS)
      detail = " on a vector of over a million bits";
  return str_format(m->d->arena, "%s%s %s",
                    target_opcode_name(m->function->target, instr->opcode).data, detail,
                    reasons[m->stop])
      .data;
}
