#include "semantics/interpreter/noundef.h"

#include "mir/module.h"

// Of the IR values that one in MIR may be, how many are noundef.
typedef struct Tally {
  uint32_t all, noundef;
} Tally;

static void count(Tally *tally, bool is_noundef) {
  tally->all++;
  tally->noundef += is_noundef;
}

static Noundef verdict_of(Tally tally) {
  return !tally.noundef ? NOUNDEF_NO : tally.noundef < tally.all ? NOUNDEF_PERHAPS : NOUNDEF_YES;
}

// ---- Arguments ----

Str take_parameter(Str *text) {
  const char *start = text->data;
  for (Str token; (token = ir_next(text)).size;) {
    if (str_is(token, ","))
      return str_between(start, token.data);
    if (str_is_among(token, "( [ { <"))
      ir_take_bracketed(text);
  }
  return str_between(start, str_end(*text));
}

static bool has_token(Str text, Str wanted) {
  for (Str token; (token = ir_next(&text)).size;)
    if (str_equal(token, wanted))
      return true;
  return false;
}

static Tally tally_parameters(const Function *function) {
  Tally tally = {0};
  for (Str rest = function->ir ? function->ir->parameters : STR(""); ir_peek(rest).size;)
    count(&tally, has_token(take_parameter(&rest), STR("noundef")));
  return tally;
}

// The header lists them in the order of the parameters. A file that was written by hand may list
// them in the entry block alone.
static uint32_t argument_count(const Function *function) {
  return function->live_ins.count ? function->live_ins.count : function->first->live_ins.count;
}

static Reg argument_at(const Function *function, uint32_t index) {
  return function->live_ins.count ? function->live_ins.items[index].physical
                                  : function->first->live_ins.items[index].reg;
}

// Whether the entry block copies the arguments in the order in which they are listed.
static bool reads_in_order(const Function *function) {
  uint32_t next = 0;
  each_instr (instr, function->first) {
    if (instr->opcode != OP_COPY || !reg_is_physical(instr_reg(instr, 1)))
      continue;
    if (next == argument_count(function))
      break;
    if (instr_reg(instr, 1) != argument_at(function, next++))
      return false;
  }
  return next == argument_count(function);
}

// Parameters and registers are paired only if each parameter fits in the one at its place.
bool parameter_in_register(const Function *function, Reg reg, Str *attributes) {
  uint32_t parameter_count = tally_parameters(function).all;
  *attributes = STR("");
  if (!parameter_count || !function->first || parameter_count != argument_count(function) ||
      function->fixed_stack.count || (!function->live_ins.count && !reads_in_order(function)))
    return false;
  const Module *module = function->module;
  Str rest = function->ir->parameters;
  for (uint32_t i = 0; i < parameter_count; i++) {
    Str typed = take_parameter(&rest), parameter = typed, first = ir_peek(parameter);
    Reg argument = argument_at(function, i);
    IrType type;
    if (str_is_among(first, "[ {") || str_starts_with(first, "%") ||
        !ir_take_type(&module->ir, module->data_layout, &parameter, &type) ||
        type.size * BYTE_BITS > target_reg_bits(function->target, argument))
      return false;
    if (target_regs_overlap(function->target, argument, reg))
      *attributes = typed;
  }
  return true;
}

Noundef noundef_of_register(const Function *function, Reg reg) {
  const Target *target = function->target;
  Reg stack_pointer = target_stack_pointer(target);
  if (target_reg_is_constant(target, reg) ||
      (stack_pointer && target_regs_overlap(target, reg, stack_pointer)))
    return NOUNDEF_YES;
  Noundef of_all = verdict_of(tally_parameters(function));
  bool is_argument = !function->first || !argument_count(function);
  for (uint32_t i = 0; !is_argument && i < argument_count(function); i++)
    is_argument = target_regs_overlap(target, argument_at(function, i), reg);
  if (!is_argument)
    return MIN(of_all, NOUNDEF_PERHAPS);
  Str attributes;
  if (of_all != NOUNDEF_PERHAPS || !parameter_in_register(function, reg, &attributes))
    return of_all;
  return has_token(attributes, STR("noundef")) ? NOUNDEF_YES : NOUNDEF_NO;
}

// ---- Calls and loads ----

Str call_symbol(const Instr *call) {
  each_operand (operand, call)
    if (operand->kind == OPERAND_GLOBAL || operand->kind == OPERAND_EXTERNAL_SYMBOL)
      return operand->text;
  return STR("");
}

static Str body_with_noundef(const Function *function) {
  return function->ir && str_contains(function->ir->body, "noundef") ? function->ir->body : STR("");
}

// Takes the text up to the end of the next line that has the word, and gives that line; or "".
static Str take_line_with(Str *text, Str word) {
  const char *start = str_find(*text, word);
  if (!start)
    return *text = STR("");
  while (start > text->data && start[-1] != '\n')
    start--;
  *text = str_between(start, str_end(*text));
  return str_cut(text, '\n');
}

typedef VEC(char) Text;

static void index_line(IrLines *lines, Str line) {
  for (Str rest = line, token; (token = ir_next(&rest)).size;) {
    if (token.data[0] != '%' && token.data[0] != '@')
      continue;
    MapValue *slot = map_slot(lines->arena, &lines->by_name, str_drop(token, 1));
    Text *text = slot->pointer = slot->pointer ? slot->pointer : arena_new(lines->arena, Text);
    uint32_t start = text->count;
    vec_resize(lines->arena, text, start + line.size + 1);
    memcpy(text->items + start, line.data, line.size);
    vec_last(text) = '\n';
  }
}

// Some of the body, with each load or call that mentions the name; none if it lacks `word`.
static Str lines_naming(const Function *function, Str name, const char *word, IrLines *lines) {
  enum { LONGEST_UNINDEXED = 4096 };
  Str body = function->ir ? function->ir->body : STR("");
  if (!lines || !name.size || body.size <= LONGEST_UNINDEXED ||
      (lines->indexed && lines->indexed != function->ir))
    return str_contains(body, word) ? body : STR("");
  for (Str rest = lines->indexed || !str_contains(body, "noundef") ? STR("") : body; rest.size;) {
    Str line = str_cut(&rest, '\n');
    if (str_contains(line, "load ") || str_contains(line, "("))
      index_line(lines, line);
  }
  lines->indexed = function->ir;
  const Text *text = map_get(&lines->by_name, name);
  return text ? (Str){text->items, text->count} : STR("");
}

// What precedes the callee in a line that calls one, which is where the result's attributes are.
static bool cut_call(Str line, Str *attributes, Str *callee, Str *arguments) {
  const char *start = NULL;
  for (Str token; (token = ir_next(&line)).size;) {
    if (str_is_among(token, "call invoke callbr")) {
      start = line.data;
    } else if (start && (token.data[0] == '@' || token.data[0] == '%') && ir_accept(&line, "(")) {
      *attributes = str_between(start, token.data);
      *callee = token;
      *arguments = ir_take_bracketed(&line);
      return true;
    }
  }
  return false;
}

bool take_call_of(Str *body, Str name, Str *attributes, Str *arguments) {
  for (Str callee; body->size;)
    if (cut_call(take_line_with(body, name.size ? name : STR("(")), attributes, &callee,
                 arguments) &&
        (!name.size || (callee.data[0] == '@' && str_equal(str_drop(callee, 1), name))))
      return true;
  return false;
}

static Noundef noundef_of_call(const Function *function, const Instr *call, IrLines *lines) {
  Str name = call_symbol(call);
  if (!function->module || !(target_instr_properties(function->target, call->opcode) & DESC_CALL))
    return NOUNDEF_NO;
  const IrGlobal *global = name.size ? ir_find_global(&function->module->ir, name) : NULL;
  if (global && global->kind >= IR_DECLARATION && has_token(global->text, STR("noundef")))
    return NOUNDEF_YES;
  Tally tally = {0};
  Str body = lines_naming(function, name, "noundef", lines), attributes, arguments;
  while (take_call_of(&body, name, &attributes, &arguments))
    count(&tally, has_token(attributes, STR("noundef")));
  return verdict_of(tally);
}

Noundef noundef_of_call_result(const Function *function, const Instr *call, Reg reg,
                               IrLines *lines) {
  bool is_result = reg_is_virtual(reg);
  each_operand (operand, call)
    is_result = is_result || (operand_is_reg(operand) && operand_is_def(operand) &&
                              reg_is_physical(operand->reg) &&
                              target_regs_overlap(function->target, operand->reg, reg));
  return MIN(noundef_of_call(function, call, lines), is_result ? NOUNDEF_YES : NOUNDEF_PERHAPS);
}

Str memory_effects(const Module *module, Str attributes) {
  static const char OLD_SPELLINGS[][2][sizeof "inaccessiblemem_or_argmemonly"] = {
      {"readnone", "none"},
      {"argmemonly", "argmem: readwrite"},
      {"inaccessiblememonly", "inaccessiblemem: readwrite"},
      {"inaccessiblemem_or_argmemonly", "argmem: readwrite"},
      {"readonly", "read"},
      {"writeonly", "write"}};
  Str effects = STR("readwrite");
  if (!ir_find_attribute(&module->ir, attributes, "memory", &effects))
    for (size_t i = 0; i < COUNT_OF(OLD_SPELLINGS); i++)
      if (ir_find_attribute(&module->ir, attributes, OLD_SPELLINGS[i][0], NULL))
        return str_from(OLD_SPELLINGS[i][1]);
  return effects;
}

bool noundef_may_bind_call(const Function *function, const Instr *call) {
  Str name = call_symbol(call);
  if (!function->module || !(target_instr_properties(function->target, call->opcode) & DESC_CALL))
    return false;
  const IrGlobal *global = name.size ? ir_find_global(&function->module->ir, name) : NULL;
  return str_contains(global ? global->parameters : body_with_noundef(function), "noundef");
}

bool noundef_binds_result(const Function *function) {
  return function->ir && has_token(function->ir->text, STR("noundef"));
}

// The name in `%ir.p`, `%p` or `@g`.
static Str without_sigil(Str reference) {
  return str_consume(&reference, "%ir.") ? reference : str_drop(reference, 1);
}

// Whether the line loads through the pointer; `size` is how many bytes.
static bool loads_through(const Module *module, Str line, Str reference, uint64_t *size) {
  str_cut(&line, '=');
  if (!ir_accept(&line, "load"))
    return false;
  ir_accept(&line, "atomic");
  ir_accept(&line, "volatile");
  IrType type;
  *size = ir_take_type(&module->ir, module->data_layout, &line, &type) ? type.size : 0;
  for (Str token; (token = ir_next(&line)).size;)
    if (token.data[0] == reference.data[0] &&
        str_equal(str_drop(token, 1), without_sigil(reference)))
      return true;
  return false;
}

// Of the IR's loads that the memory operand may stand for, how many have the metadata.
static Tally tally_loads(const Function *function, const MemoryOperand *memory, const char *kind,
                         IrLines *lines) {
  Tally tally = {0};
  if (!function->ir || memory->base != MEMORY_BASE_IR || !memory->text.size)
    return tally;
  for (Str body = lines_naming(function, without_sigil(memory->text), kind, lines); body.size;) {
    Str line = take_line_with(&body, without_sigil(memory->text));
    uint64_t size;
    if (loads_through(function->module, line, memory->text, &size))
      count(&tally, str_contains(line, kind) && memory->offset >= 0 &&
                        memory->offset + type_bytes(memory->type) <= size);
  }
  return tally;
}

Noundef noundef_of_load(const Function *function, const MemoryOperand *memory, IrLines *lines) {
  bool is_parameter = memory->base == MEMORY_BASE_FRAME_INDEX && memory->frame_index < 0 &&
                      memory->flags & MEMORY_INVARIANT;
  return verdict_of(is_parameter ? tally_parameters(function)
                                 : tally_loads(function, memory, "!noundef", lines));
}

// The amount of an `!align` is not looked up: no type needs more than this.
Str load_attributes(const Function *function, const MemoryOperand *memory) {
  if (tally_loads(function, memory, "!align", NULL).noundef)
    return STR("nonnull align 4096");
  return tally_loads(function, memory, "!nonnull", NULL).noundef ? STR("nonnull") : STR("");
}

Noundef noundef_of_def(const Instr *def) {
  const Function *function = def->block->function;
  if (instr_is_load(def) && def->memory_count)
    return noundef_of_load(function, def->memory[0], NULL);
  if (def->opcode != OP_COPY || !reg_is_physical(instr_reg(def, 1)))
    return NOUNDEF_NO;
  Reg reg = instr_reg(def, 1);
  for (const Instr *earlier = def->previous; earlier; earlier = earlier->previous) {
    if (instr_has_property(earlier, DESC_CALL))
      return noundef_of_call_result(function, earlier, reg, NULL);
    each_operand (operand, earlier)
      if (operand_is_reg(operand) && operand_is_def(operand) && reg_is_physical(operand->reg) &&
          target_regs_overlap(function->target, operand->reg, reg))
        return NOUNDEF_NO;
  }
  bool is_entry = def->block == function->first && !def->block->predecessors.count;
  return is_entry ? noundef_of_register(function, reg) : NOUNDEF_NO;
}
