#include "semantics/interpreter/registers.h"

#include "mir/module.h"
#include "semantics/term/graph.h"

// A path's guard is that of an earlier block, and the conditions of the branches since.
static bool is_conjunct(Term guard, Term given, unsigned *budget) {
  if (term_identical(guard, given))
    return true;
  const Node *both = term_as(given, TERM_AND);
  if (!both || !*budget || both->id < guard.node->id)
    return false;
  --*budget;
  return is_conjunct(guard, both->operands[0], budget) ||
         is_conjunct(guard, both->operands[1], budget);
}

bool guard_is_certain(Term guard, Term given) {
  enum { MOST_CONJUNCTS = 16 };
  if (guard.kind != TERM_SYMBOLIC)
    return term_is_true(guard) || term_identical(guard, given);
  return is_conjunct(guard, given, &(unsigned){MOST_CONJUNCTS});
}

Type register_type(const Target *target, Reg reg) {
  unsigned bits = target_reg_bits(target, reg);
  return bits ? type_scalar(bits) : NO_TYPE;
}

bool register_is_reserved(Environment *w, Reg reg) {
  const Function *function = w->function;
  const Target *target = function->target;
  if (!w->reserved) {
    w->reserved = arena_array(w->d->arena, uint32_t, target_reg_set_words(target));
    target_reserved_regs(target, RESERVED_WITH_FRAME, function->features, w->reserved);
  }
  return vec_any(own, &function->reserved_regs, target_regs_overlap(target, *own, reg)) ||
         (reg_set_has(w->reserved, reg) && !target_reg_is_constant(target, reg));
}

bool register_is_callee_saved(const Target *target, Reg reg) {
  return each_finds(each_reg (saved, target_callee_saved(target)),
                    target_regs_overlap(target, reg, saved));
}

bool register_write_covers(const Target *target, const RegisterWrite *write, Reg reg) {
  if (write->preserved)
    return !reg_set_has(write->preserved, reg);
  return write->reg == reg || target_is_sub_reg_or_equal(target, write->reg, reg);
}

static bool touches(const Target *target, const RegisterWrite *write, Reg reg) {
  if (write->preserved)
    return !reg_set_has(write->preserved, reg);
  return write->reg == reg || target_regs_overlap(target, write->reg, reg);
}

static Lane as_number(Environment *w, Reg reg, Value value) {
  const Function *function = w->function;
  Type type = type_scalar(MAX(target_reg_bits(function->target, reg), 1U));
  return *value_convert(w->d, value, type, function_is_big_endian(function)).lanes;
}

// False if `part` is not one range of the bits of `whole`.
static bool find_part(const Target *target, Reg whole, Reg part, uint32_t *low) {
  SubRegIndex index = target_subreg_between(target, whole, part);
  *low = index ? target_subreg_offset(target, index) : 0;
  uint32_t bits = target_reg_bits(target, part);
  return (index || whole == part) && bits && *low + bits <= target_reg_bits(target, whole);
}

Value register_overlay(Environment *w, const RegisterWrite *write, Reg reg, Value old) {
  if (write->reg == reg)
    return write->value;
  Domain *d = w->d;
  const Target *target = w->function->target;
  bool covers = register_write_covers(target, write, reg);
  uint32_t low;
  // The low lanes of a vector register are not spoilt by poison in the others.
  if (covers && find_part(target, write->reg, reg, &low) && !low && write->value.type.lanes &&
      !function_is_big_endian(w->function)) {
    uint32_t bits = target_reg_bits(target, reg), lanes = bits / write->value.type.bits;
    bool has_lanes =
        lanes > 1 && lanes <= write->value.type.lanes && bits % write->value.type.bits == 0;
    return has_lanes
               ? (Value){type_vector(lanes, type_element(write->value.type)), write->value.lanes}
               : value_convert(d, write->value, type_scalar(bits), false);
  }
  Lane from = as_number(w, write->reg, write->value);
  Lane to = as_number(w, reg, covers ? value_immediate(d, term_bool(false)) : old);
  RegList parts = target_sub_regs(target, write->reg);
  for (uint32_t i = 0; i <= parts.count; i++) {
    Reg part = i ? reg_list_at(parts, i - 1) : write->reg;
    uint32_t from_low;
    uint32_t to_low;
    if (!find_part(target, write->reg, part, &from_low) || !find_part(target, reg, part, &to_low))
      continue;
    Term bits = term_extract(d, from.bits, from_low, target_reg_bits(target, part));
    to = (Lane){term_insert(d, to.bits, bits, to_low), term_or(d, to.poison, from.poison)};
    if (part == reg || part == write->reg)
      break;
  }
  Value value = value_new(d, type_scalar(to.bits.width));
  *value.lanes = to;
  return value;
}

static bool replaces(const Target *target, const RegisterWrite *write, const RegisterWrite *old) {
  if (!guard_is_certain(write->guard, old->guard))
    return false;
  return old->preserved ? old->preserved == write->preserved
                        : register_write_covers(target, write, old->reg);
}

void registers_write(Environment *w, RegisterWrites *writes, RegisterWrite write) {
  vec_keep(old, writes, !replaces(w->function->target, &write, old));
  vec_push(w->d->arena, writes, write);
}

// Whether some of `whole` is a register of its own beside `part`. If none is, as with $x0 and $w0,
// a write of the part need not leave the rest alone.
static bool has_other_part(const Target *target, Reg whole, Reg part) {
  return each_finds(each_reg (other, target_sub_regs(target, whole)),
                    target_reg_in_allocatable_class(target, other) &&
                        !target_regs_overlap(target, other, part));
}

static Value after_write(Environment *w, RegisterWrite write, Reg reg, Type wanted, Value old) {
  if (!write.value.lanes) {
    write.reg = write.preserved ? reg : write.reg;
    write.value = environment_call_result(w, write.caller, write.call, write.reg, wanted);
  }
  const Target *target = w->function->target;
  if (!write.keeps_rest && !register_write_covers(target, &write, reg) &&
      !has_other_part(target, reg, write.reg)) {
    Term rest = as_number(w, reg, old).bits;
    w->saw_rest |= write.is_before;
    if (w->is_wary) {
      Term both = term_concat(w->d, rest, as_number(w, write.reg, write.value).bits);
      rest = term_apply(w->d, hash_pair(reg, write.reg), both, rest.width);
      environment_beware(w, REST_OF_REGISTER);
    }
    old = value_immediate(w->d, rest);
  }
  return register_overlay(w, &write, reg, old);
}

Value registers_read(Environment *w, const RegisterWrites *writes, Term guard, Reg reg,
                     Type wanted) {
  const Target *target = w->function->target;
  uint32_t start = writes->count;
  while (start && !(guard_is_certain(writes->items[start - 1].guard, guard) &&
                    register_write_covers(target, &writes->items[start - 1], reg)))
    start--;
  Value value = start ? after_write(w, writes->items[start - 1], reg, wanted, (Value){0})
                      : environment_register(w, reg, wanted);
  for (const RegisterWrite *write = writes->items; start < writes->count; start++) {
    if (!touches(target, &write[start], reg))
      continue;
    Value next = after_write(w, write[start], reg, wanted, value);
    if (guard_is_certain(write[start].guard, guard))
      value = next;
    else
      value =
          value_select(w->d, write[start].guard, next,
                       value_convert(w->d, value, next.type, function_is_big_endian(w->function)));
  }
  return value;
}
