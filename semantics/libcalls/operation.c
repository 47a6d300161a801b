#include "semantics/libcalls/operation.h"

static void describe_access(Splicer *s, Instr *instr, unsigned flags) {
  Type type = instr_type(instr, 0);
  splice_access(s, instr, flags, type, MIN(type_bytes(type), type_bytes(instr_type(instr, 1))));
}

void splice_store(Splicer *s, Reg value, Reg address) {
  describe_access(
      s, splice_instr(s, G_STORE, (Operand[]){operand_use(value), operand_use(address)}, 2),
      MEMORY_STORE);
}

Reg splice_load(Splicer *s, Type type, Reg address) {
  Reg value = SPLICE(s, G_LOAD, type, address);
  describe_access(s, function_def(s->function, value), MEMORY_LOAD);
  return value;
}

// The routine asks for no alignment. A tail call cannot reach the function's frame.
static Reg memory_function(Splicer *s, const Routine *routine, const Reg *arguments, bool is_tail) {
  Operand operands[MOST_PARAMETERS + 1];
  uint32_t count = routine->parameter_count;
  for (uint32_t i = 0; i < count; i++)
    operands[i] = operand_use(arguments[i]);
  operands[count] = operand_immediate(is_tail);
  Instr *instr = splice_instr(s, routine->opcode, operands, count + 1);
  splice_access(s, instr, MEMORY_STORE, NO_TYPE, 1);
  if (type_is_pointer(routine->parameters[1].type))
    splice_access(s, instr, MEMORY_LOAD, NO_TYPE, 1);
  return routine->result.type.bits ? arguments[0] : REG_NONE;
}

static Reg float_test(Splicer *s, Predicate predicate, Reg a, Reg b) {
  Operand operands[] = {operand_def(function_new_vreg(s->function, type_scalar(1))),
                        operand_predicate(predicate), operand_use(a), operand_use(b)};
  return instr_reg(splice_instr(s, G_FCMP, operands, COUNT_OF(operands)), 0);
}

// Some number of a kind that routines.def names. `any` is arbitrary.
static Reg number_of_kind(Splicer *s, char kind, Type type, Reg any) {
  if (kind == '-')
    return SPLICE(s, G_OR, type, any, splice_constant(s, type, INT32_MIN));
  if (kind == '+')
    any = SPLICE(s, G_AND, type, any, splice_constant(s, type, INT32_MAX));
  return SPLICE(s, G_UMAX, type, any, splice_constant(s, type, 1));
}

static Reg comparison(Splicer *s, const Routine *routine, const Reg *arguments) {
  static const Predicate orders[] = {FCMP_OLT, FCMP_OEQ, FCMP_OGT, FCMP_UNO};
  Type type = routine->result.type;
  Reg any = SPLICE(s, G_FREEZE, type, splice_undef(s, type)), result = splice_constant(s, type, 0);
  for (const char *kind = "-+!"; *kind; kind++) {
    unsigned predicate = 0;
    for (size_t i = 0; i < COUNT_OF(orders); i++)
      predicate |= routine->results[i] == *kind ? orders[i] : 0;
    if (predicate)
      result = SPLICE(s, G_SELECT, type, float_test(s, predicate, arguments[0], arguments[1]),
                      number_of_kind(s, *kind, type, any), result);
  }
  return result;
}

// The result, frozen, but poison still if an argument is.
static Reg arbitrary_if_poison(Splicer *s, const Routine *routine, const Reg *arguments,
                               Reg result) {
  Type type = routine->result.type;
  result = SPLICE(s, G_FREEZE, type, result);
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    result = SPLICE(s, G_SELECT, type, splice_resized(s, arguments[i], type_scalar(1), PADDING_ANY),
                    result, result);
  return result;
}

Reg splice_routine(Splicer *s, const Routine *routine, const Reg *arguments, bool is_tail) {
  if (routine_is_memory_function(routine))
    return memory_function(s, routine, arguments, is_tail);
  if (routine->opcode == G_FCMP)
    return comparison(s, routine, arguments);
  Operand operands[1 + MOST_PARAMETERS];
  Reg result = REG_NONE, outputs[MOST_PARAMETERS] = {0};
  uint32_t count = 0;
  if (routine->result.type.bits)
    operands[count++] = operand_def(result = function_new_vreg(s->function, routine->result.type));
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    if (routine->parameters[i].is_output)
      operands[count++] =
          operand_def(outputs[i] = function_new_vreg(s->function, routine->parameters[i].type));
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    if (!outputs[i])
      operands[count++] = operand_use(arguments[i]);
  splice_instr(s, routine->opcode, operands, count);
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    if (outputs[i])
      splice_store(s, outputs[i], arguments[i]);
  return routine->is_partial ? arbitrary_if_poison(s, routine, arguments, result) : result;
}
