#include "equiv/attributes.h"

#include "semantics/interpreter/execute.h"
#include "semantics/interpreter/noundef.h"
#include "semantics/interpreter/objects.h"
#include "semantics/interpreter/registers.h"
#include "semantics/term/graph.h"

// ---- One value ----

// The parts of a register that hold IR values of so many bits; none if it cannot hold one.
static Value elements_of(Domain *d, Value value, uint32_t bits, bool is_vector) {
  uint64_t size = type_bits(value.type);
  if (!bits || size < bits)
    return (Value){0};
  if (is_vector && size > bits && !(size % bits) && !value.type.lanes)
    return value_convert(d, value, type_vector(size / bits, type_scalar(bits)), false);
  return is_vector && value.type.bits >= bits ? value
                                              : value_convert(d, value, type_scalar(bits), false);
}

// `text` is as in `i32 0, 10`.
static Term is_out_of_range(Domain *d, Str text, Value value, bool is_vector) {
  uint64_t bits = 0;
  str_to_u64(str_drop(ir_next(&text), 1), &bits);
  Value elements = elements_of(d, value, (uint32_t)bits, is_vector);
  Term low, end, outside = term_bool(false);
  if (!elements.lanes || !interpreter_take_integer(d, &text, bits, &low) ||
      !interpreter_take_integer(d, &text, bits, &end))
    return term_bool(true);
  for (uint32_t i = 0; i < value_lane_count(elements); i++) {
    Term place = term_sub(d, term_zext(d, elements.lanes[i].bits, bits), low);
    outside = term_or(d, outside, term_ule(d, term_sub(d, end, low), place));
  }
  return outside;
}

static unsigned float_classes(Str text) {
  static const struct {
    char name[sizeof "nnorm"];
    uint16_t classes;
  } NAMES[] = {{"snan", 0x1},   {"qnan", 0x2},    {"nan", 0x3},    {"ninf", 0x4},
               {"nnorm", 0x8},  {"nsub", 0x10},   {"nzero", 0x20}, {"pzero", 0x40},
               {"psub", 0x80},  {"pnorm", 0x100}, {"pinf", 0x200}, {"inf", 0x204},
               {"norm", 0x108}, {"sub", 0x90},    {"zero", 0x60},  {"all", 0x3ff}};
  uint64_t classes = 0;
  str_to_u64(ir_peek(text), &classes);
  for (Str word; (word = ir_next(&text)).size;)
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
      classes |= str_is(word, NAMES[i].name) ? NAMES[i].classes : 0;
  return (unsigned)classes;
}

static Term is_in_classes(Domain *d, Str typed, unsigned classes, Value value, bool is_vector) {
  static const struct {
    char name[sizeof "double"];
    uint8_t bits;
  } TYPES[] = {{"half", 16}, {"float", 32}, {"double", 64}, {"fp128", 128}};
  uint32_t bits = 0;
  for (size_t i = 0; i < COUNT_OF(TYPES); i++)
    bits = ir_find_attribute(NULL, typed, TYPES[i].name, NULL) ? TYPES[i].bits : bits;
  Value elements = elements_of(d, value, bits, is_vector);
  Term found = term_bool(!elements.lanes);
  for (uint32_t i = 0; elements.lanes && i < value_lane_count(elements); i++)
    found = term_or(d, found,
                    term_float_is(d, type_float_format(type_scalar(bits)),
                                  term_zext(d, elements.lanes[i].bits, bits), classes));
  return found;
}

static bool limits_value(Str text) {
  return str_contains(text, "align") || str_contains(text, "nonnull") ||
         str_contains(text, "dereferenceable") || str_contains(text, "range") ||
         str_contains(text, "nofpclass");
}

// `typed` has an IR value's type and attributes. What cannot be read is taken as broken.
static Term breaks(Domain *d, Str typed, Value value) {
  Term broken = term_bool(false), bits = value.lanes->bits;
  bool is_vector = str_contains(typed, "<");
  for (Str rest = typed, word; (word = ir_next(&rest)).size;) {
    uint64_t number;
    Term here = term_bool(false);
    if (str_is(word, "align") && str_to_u64(ir_peek(rest), &number))
      here = term_is_nonzero(d, term_and(d, bits, term_u64(d, bits.width, number - 1)));
    else if (str_is(word, "nonnull"))
      here = term_is_zero(d, bits);
    else if (str_is_among(word, "dereferenceable dereferenceable_or_null") && ir_accept(&rest, "("))
      here = term_or(
          d, term_and(d, term_bool(str_is(word, "dereferenceable")), term_is_zero(d, bits)),
          objects_would_cross(
              d, bits, term_u64(d, bits.width, str_to_u64(ir_peek(rest), &number) ? number : 0)));
    else if (str_is(word, "range") && ir_accept(&rest, "("))
      here = is_out_of_range(d, ir_take_bracketed(&rest), value, is_vector);
    else if (str_is(word, "nofpclass") && ir_accept(&rest, "("))
      here = is_in_classes(d, typed, float_classes(ir_take_bracketed(&rest)), value, is_vector);
    broken = term_or(d, broken, here);
  }
  return broken;
}

// Where MIR cannot tell which of the parameters the value is.
static Term breaks_any(Domain *d, Str parameters, Value value) {
  Term broken = term_bool(false);
  while (ir_peek(parameters).size)
    broken = term_or(d, broken, breaks(d, take_parameter(&parameters), value));
  return broken;
}

// ---- The function ----

static Term parameters_break(Environment *w) {
  Domain *d = w->d;
  Term broken = term_bool(false);
  vec_each (input, &w->registers) {
    Str typed;
    if (parameter_in_register(w->function, input->reg, &typed))
      broken = term_or(d, broken, breaks(d, typed, input->value));
    else if (!register_is_reserved(w, input->reg) &&
             !target_reg_is_constant(w->function->target, input->reg))
      broken = term_or(d, broken, breaks_any(d, w->function->ir->parameters, input->value));
  }
  return broken;
}

static Term loads_break(Interpreter *m) {
  Domain *d = m->d;
  Term broken = term_bool(false);
  vec_each (access, &m->accesses) {
    const MemoryOperand *memory = access->memory;
    if (!memory || !access->loaded.lanes)
      continue;
    Str said = memory->base == MEMORY_BASE_FRAME_INDEX && memory->frame_index < 0
                   ? m->function->ir->parameters
                   : load_attributes(m->function, memory);
    broken = term_or(d, broken, term_and(d, access->guard, breaks_any(d, said, access->loaded)));
  }
  return broken;
}

static Term result_breaks(Interpreter *m) {
  Domain *d = m->d;
  Term broken = term_bool(false);
  vec_each (result, &m->returned) {
    Value value = interpreter_register(m, result->reg);
    Term here = breaks(d, m->function->ir->text, value);
    if (noundef_binds_result(m->function))
      here = term_or(d, here, value_any_poison(d, value));
    broken = term_or(d, broken, term_and(d, result->guard, here));
  }
  return broken;
}

static bool reads_vscale(const Function *function) {
  each_block (block, function)
    each_instr (instr, block)
      if (instr->opcode == G_VSCALE)
        return true;
  return false;
}

// A greatest value of 0 is none, and one that is left out is the least.
static Term vscale_breaks(Environment *w) {
  Domain *d = w->d;
  const Function *function = w->function;
  Str text;
  uint64_t least = 1;
  if (!ir_find_attribute(&function->module->ir, function->ir->attributes, "vscale_range", &text) ||
      !(reads_vscale(function) || reads_vscale(w->other)))
    return term_bool(false);
  str_to_u64(ir_next(&text), &least);
  uint64_t most = least;
  if (ir_accept(&text, ","))
    str_to_u64(ir_next(&text), &most);
  Term scale = environment_vscale(w);
  Term is_too_large = most ? term_not(d, term_below(d, scale, most + 1)) : term_bool(false);
  return term_or(d, term_below(d, scale, least), is_too_large);
}

// ---- Calls ----

static bool is_passed(Interpreter *m, const Operand *operand) {
  return operand_is_reg(operand) && operand_is_implicit(operand) && reg_is_physical(operand->reg) &&
         !register_is_reserved(m->environment, operand->reg) &&
         !register_is_callee_saved(m->function->target, operand->reg);
}

static Term is_no_argument(Domain *d, const InterpreterCall *call, Value result) {
  Term differs = term_bool(true);
  vec_each (argument, &call->arguments) {
    Value same = value_convert(d, result, argument->type, false);
    Term here = term_or(d, value_any_poison(d, same), value_any_poison(d, *argument));
    for (uint32_t i = 0; i < value_lane_count(same); i++)
      here = term_or(d, here, term_ne(d, same.lanes[i].bits, argument->lanes[i].bits));
    differs = term_and(d, differs, here);
  }
  return differs;
}

// By one declaration or call in the IR: `head` precedes the callee, and `parameters` follow it.
static Term call_breaks(Interpreter *m, const InterpreterCall *call, Str head, Str parameters) {
  Domain *d = m->d;
  Term broken = term_bool(false);
  each_operand (operand, call->instr) {
    if (!is_passed(m, operand) || !operand_is_def(operand))
      continue;
    Environment *w = m->environment;
    bool is_returned = ir_find_attribute(NULL, parameters, "returned", NULL);
    if (!is_returned && !limits_value(head))
      continue;
    Value result = environment_call_result(w, call->instr, call->number, operand->reg, NO_TYPE);
    broken = term_or(d, broken, breaks(d, head, result));
    if (is_returned)
      broken = term_or(d, broken, is_no_argument(d, call, result));
  }
  uint32_t count = 0;
  for (Str rest = parameters; ir_peek(rest).size; count++)
    take_parameter(&rest);
  Str rest = parameters;
  vec_each (argument, &call->arguments)
    broken = term_or(d, broken,
                     count == call->arguments.count ? breaks(d, take_parameter(&rest), *argument)
                                                    : breaks_any(d, parameters, *argument));
  return broken;
}

static bool limits_memory(const Function *function, Str attributes) {
  return !str_is(memory_effects(function->module, attributes), "readwrite");
}

static Term calls_break(Interpreter *m) {
  Domain *d = m->d;
  const Function *function = m->function;
  Term broken = term_bool(false);
  vec_each (call, &m->calls) {
    if (!(target_instr_properties(function->target, call->instr->opcode) & DESC_CALL))
      continue;
    Str name = call_symbol(call->instr), head, parameters;
    const IrGlobal *callee = name.size ? ir_find_global(&function->module->ir, name) : NULL;
    Term here = callee && callee->kind >= IR_DECLARATION
                    ? call_breaks(m, call, callee->text, callee->parameters)
                    : term_bool(false);
    for (Str rest = function->ir->body; take_call_of(&rest, name, &head, &parameters);) {
      // Runs heed what a callee's declaration says of memory, but not what one call says.
      Str tail = str_between(str_end(parameters), rest.data);
      bool is_unheeded =
          limits_memory(function, tail) && !(callee && limits_memory(function, callee->attributes));
      here =
          term_or(d, here, is_unheeded ? term_bool(true) : call_breaks(m, call, head, parameters));
    }
    if (noundef_may_bind_call(function, call->instr))
      vec_each (argument, &call->arguments)
        here = term_or(d, here, value_any_poison(d, *argument));
    broken = term_or(d, broken, term_and(d, call->guard, here));
  }
  return broken;
}

Term attributes_rule_out_input(Interpreter *m) {
  Domain *d = m->d;
  Environment *w = m->environment;
  if (!m->function->ir)
    return term_bool(false);
  Term broken = term_or(d, calls_break(m), term_or(d, result_breaks(m), vscale_breaks(w)));
  broken = term_or(d, broken, loads_break(m));
  return w->starts_midway ? broken : term_or(d, broken, parameters_break(w));
}
