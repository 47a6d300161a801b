// Arguments and results go straight from and to virtual registers where they can, so that a stack
// object whose address is only given to memcpy does not escape.
#include "semantics/libcalls/libcalls.h"

#include "mir/module.h"
#include "semantics/libcalls/call_site.h"
#include "semantics/libcalls/operation.h"

typedef struct Expander {
  Splicer s;
  const Target *target;
  const Function *model;
  Arena scratch;
  CallSite site;
  uint32_t *reserved;
  Regs read_on_entry; // by some block, from an earlier one
  Regs written;       // anywhere
  Regs live;          // may be read after the call, before it is written
} Expander;

static bool covers(const Expander *x, const Regs *regs, Reg reg) {
  return vec_any(own, regs, target_is_sub_reg_or_equal(x->target, *own, reg));
}

static bool overlaps(const Expander *x, const Regs *regs, Reg reg) {
  return vec_any(own, regs, target_regs_overlap(x->target, *own, reg));
}

static void add_reg(Expander *x, Regs *regs, Reg reg) {
  if (!vec_any(own, regs, *own == reg))
    vec_push(&x->scratch, regs, reg);
}

static bool is_whole_copy(const Instr *instr, bool to_physical) {
  return instr->opcode == OP_COPY && operand_is_physical(&instr->operands[!to_physical]) &&
         operand_is_vreg(&instr->operands[to_physical]) && !instr->operands[to_physical].subreg &&
         instr->operand_count == 2;
}

// ---- Arguments ----

// The COPY that sets the register for the call, if nothing else reads that.
static Instr *argument_copy(const Expander *x, Reg reg) {
  for (Instr *instr = x->site.call->previous; instr; instr = instr->previous)
    if (any_operand(operand, instr,
                    operand->kind == OPERAND_REG_MASK ||
                        (operand_is_physical(operand) &&
                         target_regs_overlap(x->target, operand->reg, reg))))
      return is_whole_copy(instr, true) && instr_reg(instr, 0) == reg ? instr : NULL;
  return NULL;
}

static Reg register_value(Expander *x, Reg reg) {
  Function *function = x->s.function;
  uint32_t bits = target_reg_bits(x->target, reg);
  Instr *copy = argument_copy(x, reg);
  Reg source = copy ? instr_reg(copy, 1) : REG_NONE;
  if (!copy || !splice_bits_of(&x->s, source) || splice_bits_of(&x->s, source) > bits) {
    add_reg(x, &x->live, reg);
    return SPLICE(&x->s, OP_COPY, type_scalar(bits), reg);
  }
  Reg value = function_new_vreg_like(function, source);
  instr_set_operand(copy, 0, operand_def(value));
  return value;
}

// What the call does not pass is undef.
static Reg read_part(Expander *x, Part part, Padding padding) {
  Splicer *s = &x->s;
  Reg listed = part.reg ? call_site_listed(&x->site, part.reg, false) : REG_NONE;
  const StackStore *store = part.reg ? NULL : call_site_store(&x->site, part.offset);
  Reg value = listed ? register_value(x, listed) : REG_NONE;
  if (store) {
    uint32_t low = (part.offset - store->offset) * BYTE_BITS;
    value = splice_field(s, instr_reg(store->store, 0), low,
                         MIN(part.bits, store->bytes * BYTE_BITS - low));
  }
  if (!value)
    return splice_undef(s, type_scalar(part.bits));
  if (splice_bits_of(s, value) == part.bits)
    return value;
  bool is_boxed = padding == PADDING_ONES && splice_bits_of(s, value) > part.bits;
  return splice_resized(s, value, type_scalar(part.bits), is_boxed ? padding : PADDING_ANY);
}

static Reg read_passed(Expander *x, const Passing *passing, Type type) {
  Reg parts[MOST_PARTS] = {0};
  Type part_type = type_scalar(passing->parts->bits);
  for (uint32_t i = 0; i < passing->count; i++) {
    parts[i] = read_part(x, passing->parts[i], passing->padding);
    if (passing->count > 1)
      parts[i] = splice_resized(&x->s, parts[i], part_type, PADDING_ANY);
  }
  Reg whole = passing->count == 1 ? parts[0]
                                  : splice_value(&x->s, G_MERGE_VALUES,
                                                 type_scalar(passing->count * part_type.bits),
                                                 parts, passing->count);
  return splice_resized(&x->s, whole, type, passing->padding);
}

// Gives the result, unless that is void or goes to memory.
static Reg call_routine(Expander *x) {
  Splicer *s = &x->s;
  const Layout *layout = &x->site.layout;
  const Routine *routine = &layout->routine;
  Type pointer = function_pointer_type(s->function, 0);
  Reg arguments[MOST_PARAMETERS], addresses[MOST_PARAMETERS] = {0};
  for (uint32_t i = 0; i < routine->parameter_count; i++) {
    CValue parameter = routine->parameters[i];
    bool is_indirect = layout->parameters[i].is_indirect;
    Type type = parameter.is_byte_only ? type_scalar(BYTE_BITS) : parameter.type;
    arguments[i] =
        read_passed(x, &layout->parameters[i], is_indirect || parameter.is_output ? pointer : type);
    if (is_indirect)
      arguments[i] = splice_load(s, type, addresses[i] = arguments[i]);
  }
  Reg result = splice_routine(s, routine, arguments, x->site.is_tail);
  if (layout->result.is_indirect)
    splice_store(s, result, read_passed(x, &layout->result, pointer));
  // The callee may change what it is given by address.
  for (uint32_t i = 0; i < routine->parameter_count; i++)
    if (addresses[i])
      splice_store(s, splice_undef(s, routine->parameters[i].type), addresses[i]);
  return layout->result.is_indirect ? REG_NONE : result;
}

// ---- Results ----

// The registers that hold the result, and the value of each.
typedef struct Results {
  Regs regs, values;
} Results;

static bool is_preserved(const Expander *x, Reg reg) {
  return x->site.preserved && reg_set_has(x->site.preserved, reg);
}

static Results split_result(Expander *x, Reg result) {
  const Passing *passing = &x->site.layout.result;
  Results results = {0};
  for (uint32_t i = 0; result && i < passing->count; i++) {
    Part part = passing->parts[i];
    Reg listed = call_site_listed(&x->site, part.reg, true);
    if (!listed && !x->site.is_tail && !is_preserved(x, part.reg))
      continue;
    Reg reg = listed ? listed : part.reg, value = result;
    if (passing->count > 1)
      value = splice_field(&x->s, value, i * part.bits,
                           MIN(part.bits, splice_bits_of(&x->s, value) - i * part.bits));
    uint32_t bits = reg == part.reg ? part.bits : target_reg_bits(x->target, reg);
    if (bits != splice_bits_of(&x->s, value))
      value = splice_resized(&x->s, value, type_scalar(bits),
                             bits > splice_bits_of(&x->s, value) ? passing->padding : PADDING_ANY);
    vec_push(&x->scratch, &results.regs, reg);
    vec_push(&x->scratch, &results.values, value);
  }
  return results;
}

static void return_after_call(Expander *x, const Results *results) {
  Function *function = x->s.function;
  uint32_t opcode = 0;
  target_find_opcode(x->target, target_convention_names(x->target, CONVENTION_RETURN), &opcode);
  const Instr *model = NULL;
  for (const Block *block = x->model ? x->model->first : NULL; block && !model; block = block->next)
    model = block->last && block->last->opcode == opcode ? block->last : NULL;
  Instr *instr = splice_instr(&x->s, opcode, NULL, 0);
  for (uint32_t i = 0; i < (model ? model->operand_count : results->regs.count); i++)
    if (!model || operand_is_physical(&model->operands[i]))
      instr_add_operand(function, instr,
                        (Operand){OPERAND_REG, .state = REG_IMPLICIT,
                                  .reg = model ? instr_reg(model, i) : results->regs.items[i]});
  instr_move(instr, instr->block, x->site.call->next);
}

// Makes a COPY from a result's register read its value instead.
static bool forward_result(Expander *x, const Results *results, Instr *instr) {
  for (uint32_t i = 0; is_whole_copy(instr, false) && i < results->regs.count; i++) {
    Reg value = results->values.items[i];
    if (instr_reg(instr, 1) == results->regs.items[i] &&
        splice_bits_of(&x->s, instr_reg(instr, 0)) <= splice_bits_of(&x->s, value)) {
      instr_set_operand(instr, 1, operand_use(value));
      return true;
    }
  }
  return false;
}

// Adds what the instruction reads and is not among `defined` to `read`, then what it writes.
static void note_registers(Expander *x, const Instr *instr, Regs *read, Regs *defined) {
  each_operand (operand, instr)
    if (operand_is_physical(operand) && !operand_is_def(operand) &&
        !covers(x, defined, operand->reg))
      add_reg(x, read, operand->reg);
  each_operand (operand, instr)
    if (operand_is_physical(operand) && operand_is_def(operand))
      add_reg(x, defined, operand->reg);
}

// Whether the instruction leaves nothing that the call has changed.
static bool ends_the_reach(const Expander *x, const Instr *instr, const Results *results) {
  return instr_has_property(instr, DESC_RETURN) ||
         any_operand(operand, instr,
                     operand->kind == OPERAND_REG_MASK && operand->regs.set == x->site.preserved &&
                         !vec_any(reg, &results->regs, is_preserved(x, *reg)));
}

static void find_live(Expander *x, const Results *results) {
  Regs defined = {0};
  for (Instr *instr = x->site.call->next; instr; instr = instr->next) {
    if (instr_is_debug(instr) ||
        (instr->opcode == OP_COPY && operand_is_physical(&instr->operands[1]) &&
         !overlaps(x, &defined, instr_reg(instr, 1)) && forward_result(x, results, instr)))
      continue;
    note_registers(x, instr, &x->live, &defined);
    if (ends_the_reach(x, instr, results))
      return;
  }
  // Without a return, all that a function writes is its result.
  const Regs *later[] = {&x->read_on_entry, &x->written};
  for (size_t i = 0; i < (x->site.call->block->successors.count ? 1 : 2); i++)
    vec_each (reg, later[i])
      if (!covers(x, &defined, *reg))
        add_reg(x, &x->live, *reg);
}

// A clobber is implicit, as it is no result of the function.
static void write_live(Expander *x, const Results *results) {
  vec_each (reg, &x->live)
    if (!reg_set_has(x->reserved, *reg) && !covers(x, &results->regs, *reg) &&
        (!is_preserved(x, *reg) || call_site_listed(&x->site, *reg, true)))
      splice_instr(&x->s, OP_IMPLICIT_DEF,
                   &(Operand){OPERAND_REG, .state = REG_DEF | REG_IMPLICIT, .reg = *reg}, 1);
  for (uint32_t i = 0; i < results->regs.count; i++)
    if (overlaps(x, &x->live, results->regs.items[i]))
      splice_instr(
          &x->s, OP_COPY,
          (Operand[]){operand_def(results->regs.items[i]), operand_use(results->values.items[i])},
          2);
}

// ---- Functions ----

static void expand_call(Expander *x) {
  x->s.position = x->site.call;
  x->live.count = 0;
  Results results = split_result(x, call_routine(x));
  vec_each (instr, &x->site.frame)
    instr_erase(*instr);
  if (x->site.is_tail)
    return_after_call(x, &results);
  find_live(x, &results);
  write_live(x, &results);
  instr_erase(x->site.call);
}

bool libcalls_may_expand(const Instr *instr) {
  return call_site_symbol(instr).size && routine_exists(call_site_symbol(instr));
}

bool libcalls_expand(Function *function, const Function *model) {
  if (!any_instr(instr, function, libcalls_may_expand(instr)))
    return false;
  Expander x = {.s.function = function, .target = function->target, .model = model};
  x.reserved = arena_array(&x.scratch, uint32_t, target_reg_set_words(x.target));
  target_reserved_regs(x.target, RESERVED_ALWAYS, function->features, x.reserved);
  Instrs calls = {0};
  each_block (block, function) {
    Regs defined = {0}, arguments = {0};
    each_instr (instr, block) {
      note_registers(&x, instr, block->predecessors.count ? &x.read_on_entry : &arguments,
                     &defined);
      if (call_site_symbol(instr).size)
        vec_push(&x.scratch, &calls, instr);
    }
    vec_each (reg, &defined)
      add_reg(&x, &x.written, *reg);
  }
  bool has_changed = false;
  vec_each (call, &calls) {
    if (call_site_read(&x.scratch, *call, &x.site)) {
      expand_call(&x);
      has_changed = true;
    }
  }
  arena_free(&x.scratch);
  return has_changed;
}
