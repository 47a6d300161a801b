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

// No mask lists the stack pointer, which every call preserves.
static bool mask_clobbers(const Target *target, const RegisterWrite *write, Reg reg) {
  return !reg_set_has(write->preserved, reg) &&
         !(write->caller && target_stack_pointer(target) &&
           target_regs_overlap(target, reg, target_stack_pointer(target)));
}

bool register_write_covers(const Target *target, const RegisterWrite *write, Reg reg) {
  if (write->preserved)
    return mask_clobbers(target, write, reg);
  return write->reg == reg || target_is_sub_reg_or_equal(target, write->reg, reg);
}

static bool touches(const Target *target, const RegisterWrite *write, Reg reg) {
  if (write->preserved)
    return mask_clobbers(target, write, reg);
  return write->reg == reg || target_regs_overlap(target, write->reg, reg);
}

static Lane as_number(Environment *w, Reg reg, Value value) {
  const Function *function = w->function;
  Type type = type_scalar(MAX(target_reg_bits(function->target, reg), 1U));
  return *value_convert(w->d, value, type, function_is_big_endian(function)).lanes;
}

// The register's bits, cut so that poison in one part does not spoil another. Lane 0 is lowest.
static Value as_pieces(Environment *w, Reg reg, Value value, uint32_t piece) {
  uint32_t count = MAX(target_reg_bits(w->function->target, reg) / piece, 1U);
  bool is_big_endian = function_is_big_endian(w->function);
  Type type = count > 1 ? type_vector(count, type_scalar(piece)) : type_scalar(piece);
  Value cut = value_convert(w->d, value, type, is_big_endian), pieces = value_new(w->d, type);
  for (uint32_t i = 0; i < count; i++)
    pieces.lanes[i] = cut.lanes[is_big_endian ? count - 1 - i : i];
  return pieces;
}

// One number, unless it should have lanes or only some pieces are poison.
static Value from_pieces(Environment *w, Value pieces, bool has_lanes) {
  uint32_t count = value_lane_count(pieces);
  bool is_big_endian = function_is_big_endian(w->function);
  Value value = value_new(w->d, pieces.type);
  for (uint32_t i = 0; i < count; i++) {
    value.lanes[i] = pieces.lanes[is_big_endian ? count - 1 - i : i];
    has_lanes |= !term_identical(pieces.lanes[i].poison, pieces.lanes->poison);
  }
  return has_lanes ? value
                   : value_convert(w->d, value, type_scalar(type_bits(value.type)), is_big_endian);
}

// A range of bits that two registers share.
typedef struct Shared {
  uint32_t from, to, bits;
} Shared;

static bool find_shared(const Target *target, Reg from, Reg to, Reg part, Shared *range) {
  range->bits = target_reg_bits(target, part);
  return target_find_part(target, to, part, &range->to) &&
         target_find_part(target, from, part, &range->from);
}

static uint32_t lowest_bit(uint32_t a) { return a & -a; }

Value register_overlay(Environment *w, const RegisterWrite *write, Reg reg, Value old) {
  if (write->reg == reg)
    return write->value;
  Domain *d = w->d;
  const Target *target = w->function->target;
  bool covers = register_write_covers(target, write, reg);
  old = covers ? value_immediate(d, term_bool(false)) : old;
  uint32_t sizes = target_reg_bits(target, reg) | target_reg_bits(target, write->reg);
  sizes |=
      (write->value.type.lanes ? write->value.type.bits : 0) | (old.type.lanes ? old.type.bits : 0);
  VEC(Shared) ranges = {0};
  Shared range;
  if (find_shared(target, write->reg, reg, covers ? reg : write->reg, &range))
    vec_push(d->arena, &ranges, range);
  else
    each_reg (part, target_sub_regs(target, write->reg))
      if (find_shared(target, write->reg, reg, part, &range))
        vec_push(d->arena, &ranges, range);
  vec_each (shared, &ranges)
    sizes |= shared->from | shared->to | shared->bits;
  uint32_t piece = MAX(lowest_bit(sizes), 1U);
  Value from = as_pieces(w, write->reg, write->value, piece), to = as_pieces(w, reg, old, piece);
  vec_each (shared, &ranges)
    for (uint32_t bit = 0; bit < shared->bits; bit += piece)
      to.lanes[(shared->to + bit) / piece] = from.lanes[(shared->from + bit) / piece];
  return from_pieces(w, to, covers && write->value.type.lanes);
}

static bool leaves_nothing_of(const Target *target, const RegisterWrite *write, Reg reg) {
  return register_write_covers(target, write, reg) &&
         !(write->preserved && each_finds(each_reg (part, target_sub_regs(target, reg)),
                                          reg_set_has(write->preserved, part)));
}

static bool replaces(const Target *target, const RegisterWrite *write, const RegisterWrite *old) {
  if (!guard_is_certain(write->guard, old->guard))
    return false;
  if (old->clears_rest && !write->clears_rest && !write->preserved)
    return false;
  return old->preserved ? old->preserved == write->preserved
                        : leaves_nothing_of(target, write, old->reg);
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

static bool may_change_rest(const Target *target, const RegisterWrite *write, Reg whole) {
  return target_regs_overlap(target, write->reg, whole) &&
         !register_write_covers(target, write, whole) && !has_other_part(target, whole, write->reg);
}

// A run keeps the rest. A proof knows only that it depends on the old and the written bits.
static Value rest_after(Environment *w, const RegisterWrite *write, Reg whole, Value old) {
  Domain *d = w->d;
  Lane rest = as_number(w, whole, old);
  uint32_t width = rest.bits.width;
  if (write->clears_rest) {
    Value zero = value_immediate(d, term_u64(d, width, 0));
    zero.lanes->poison = value_any_poison(d, write->value);
    return zero;
  }
  w->saw_rest |= write->is_before;
  if (!w->is_wary)
    return value_immediate(d, rest.bits);
  environment_beware(w, REST_OF_REGISTER);
  Term both = term_concat(d, rest.bits, as_number(w, write->reg, write->value).bits);
  Term left = term_apply(d, hash_pair(whole, write->reg), both, width + 1);
  Value value = value_immediate(d, term_extract(d, left, 0, width));
  value.lanes->poison = term_and(d, rest.poison, term_bit(d, left, width));
  return value;
}

static Value after_write(Environment *w, RegisterWrite write, Reg reg, Type wanted, Value old) {
  if (!write.value.lanes) {
    write.reg = write.preserved ? reg : write.reg;
    uint32_t bits = target_reg_bits(w->function->target, write.reg);
    if (w->is_wary && write.reg != reg && bits > BYTE_BITS && bits % BYTE_BITS == 0)
      wanted = type_vector(bits / BYTE_BITS, type_scalar(BYTE_BITS)); // each has its own poison
    write.value = environment_call_result(w, write.caller, write.call, write.reg, wanted);
  }
  const Target *target = w->function->target;
  each_reg (part, target_sub_regs(target, reg)) { // a call may preserve $d8 of $q8
    if (!write.preserved || !reg_set_has(write.preserved, part))
      continue;
    Value kept = register_overlay(w, &(RegisterWrite){.reg = reg, .value = old}, part, old);
    write.value =
        register_overlay(w, &(RegisterWrite){.reg = part, .value = kept}, reg, write.value);
  }
  if (write.keeps_rest || register_write_covers(target, &write, reg))
    return register_overlay(w, &write, reg, old);
  if (may_change_rest(target, &write, reg))
    return register_overlay(w, &write, reg, rest_after(w, &write, reg, old));
  each_reg (member, target_sub_regs(target, reg)) { // of a tuple
    if (!may_change_rest(target, &write, member))
      continue;
    Value part = register_overlay(w, &(RegisterWrite){.reg = reg, .value = old}, member, old);
    part = rest_after(w, &write, member, part);
    old = register_overlay(w, &(RegisterWrite){.reg = member, .value = part}, reg, old);
  }
  return register_overlay(w, &write, reg, old);
}

Value registers_read(Environment *w, const RegisterWrites *writes, Term guard, Reg reg,
                     Type wanted) {
  const Target *target = w->function->target;
  uint32_t start = writes->count;
  while (start && !(guard_is_certain(writes->items[start - 1].guard, guard) &&
                    leaves_nothing_of(target, &writes->items[start - 1], reg)))
    start--;
  Value value = start ? after_write(w, writes->items[start - 1], reg, wanted, (Value){0})
                      : environment_register(w, reg, wanted);
  if (UNLIKELY(w->moves_stack) && !start && reg == target_stack_pointer(target))
    value = value_splat(
        w->d, value.type,
        term_add(w->d, value.lanes->bits, term_like(w->d, value.lanes->bits, STACK_MOVE)));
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
