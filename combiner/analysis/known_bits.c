#include "combiner/analysis/constants.h"
#include "combiner/analysis/search.h"
#include "mir/module.h"

// One instruction under examination.
typedef struct KnownBitsStep {
  BitSearch *search;
  Arena *arena;
  const Instr *def;
  Reg reg; // the result that is asked about
  Type type;
  Probe probe;
} KnownBitsStep;

static inline KnownBits nothing(const KnownBitsStep *step) {
  return bits_unknown(step->arena, step->type.bits);
}

static KnownBits zero_from(const KnownBitsStep *step, uint32_t low) {
  KnownBits known = nothing(step);
  known.zero = int_bit_range(step->arena, step->type.bits, low, step->type.bits);
  return known;
}

static KnownBits aligned(const KnownBitsStep *step, uint64_t alignment) {
  KnownBits known = nothing(step);
  if (alignment)
    known.zero = int_low_bits(step->arena, step->type.bits, (uint32_t)__builtin_ctzll(alignment));
  return known;
}

static KnownBits of_stack_object(const KnownBitsStep *step) {
  const StackObject *object = function_object_of(step->search->function, &step->def->operands[1]);
  return object ? aligned(step, object->alignment) : nothing(step);
}

static KnownBits at_most(const KnownBitsStep *step, uint32_t bound) {
  return zero_from(step, int_active_bits(int_small(INT_WORD_BITS, bound)));
}

// Of the same lanes of an operand; or of all of it, if it has other lanes.
static inline KnownBits source(const KnownBitsStep *step, uint32_t index) {
  Type type = function_type(step->search->function, instr_reg(step->def, index));
  Int lanes = LIKELY(type_same_lanes(type, step->type)) ? step->probe.lanes
                                                        : probe_whole(step->search, type, 0).lanes;
  return search_lanes(step->search, instr_reg(step->def, index), lanes, step->probe.depth + 1);
}

static KnownBits binary(const KnownBitsStep *step,
                        KnownBits (*operation)(Arena *, KnownBits, KnownBits)) {
  KnownBits right = source(step, 2);
  bool needs_both = operation == bits_add || operation == bits_sub || operation == bits_xor;
  if (needs_both && bits_are_unknown(right))
    return right;
  return operation(step->arena, source(step, 1), right);
}

static KnownBits of_alternatives(const KnownBitsStep *step, uint32_t first, uint32_t stride) {
  KnownBits known = nothing(step);
  for (uint32_t i = first; i < step->def->operand_count; i += stride) {
    if (!copied_source(step->search, step->def, i))
      return nothing(step);
    known = i == first ? source(step, i) : bits_either(step->arena, known, source(step, i));
    if (bits_are_unknown(known))
      break;
  }
  return known;
}

// With nsz, a zero may come out with either sign.
static KnownBits of_select(const KnownBitsStep *step) {
  KnownBits known = of_alternatives(step, 2, 1);
  if (!(step->def->flags & FLAG_NSZ))
    return known;
  Int magnitude = int_signed_max(step->arena, step->type.bits);
  return (KnownBits){int_and(step->arena, known.zero, magnitude),
                     int_and(step->arena, known.one, magnitude)};
}

static KnownBits of_gathered_lanes(const KnownBitsStep *step, uint32_t last) {
  KnownBits known = nothing(step);
  bool is_first = true;
  for (uint32_t i = 1; i <= last; i++) {
    Probe probe;
    if (step->type.scalable || !probe_source(step->search, step->def, i, step->probe, &probe))
      return nothing(step);
    if (int_is_zero(probe.lanes))
      continue;
    KnownBits part = search_known_bits(step->search, instr_reg(step->def, i), probe);
    known = is_first ? part : bits_either(step->arena, known, part);
    is_first = false;
    if (bits_are_unknown(known))
      break;
  }
  return known;
}

static KnownBits of_extracted_lane(const KnownBitsStep *step) {
  Type vector = instr_type(step->def, 1);
  if (vector.scalable || vector.bits != step->type.bits)
    return nothing(step);
  Probe probe = probe_whole(step->search, vector, step->probe.depth + 1);
  Int index;
  if (constant_int(step->search->worklist, instr_reg(step->def, 2), REACH_DIRECT, &index) &&
      int_limited(index, vector.lanes) < vector.lanes)
    probe.lanes = int_one_bit(step->arena, vector.lanes, (uint32_t)int_to_u64(index));
  return search_known_bits(step->search, instr_reg(step->def, 1), probe);
}

static KnownBits of_merge(const KnownBitsStep *step) {
  KnownBits known = nothing(step);
  for (uint32_t i = 1; i < step->def->operand_count && step->search->steps_left > 0; i++) {
    KnownBits part = source(step, i);
    uint32_t low = (i - 1) * bits_width(part);
    known.zero = int_insert(step->arena, known.zero, part.zero, low);
    known.one = int_insert(step->arena, known.one, part.one, low);
  }
  return known;
}

static KnownBits of_unmerge(const KnownBitsStep *step) {
  uint32_t last = step->def->operand_count - 1;
  const Operand *result = function_vreg(step->search->function, step->reg)->defs;
  uint32_t index = (uint32_t)(result - step->def->operands);
  Type whole = instr_type(step->def, last);
  if (!type_is_vector(whole))
    return type_is_vector(step->type) ? nothing(step)
                                      : bits_extract(step->arena, source(step, last),
                                                     index * step->type.bits, step->type.bits);
  if (whole.scalable || !type_equal(type_element(whole), type_element(step->type)))
    return nothing(step);
  Probe probe = probe_deeper(step->probe);
  probe.lanes = int_shl(step->arena, int_zext(step->arena, probe.lanes, whole.lanes),
                        (uint64_t)index * type_lane_count(step->type));
  return search_known_bits(step->search, instr_reg(step->def, last), probe);
}

static KnownBits of_load(const KnownBitsStep *step) {
  const Instr *load = step->def;
  if (load->memory_count != 1 || !type_is_valid(load->memory[0]->type) ||
      !type_same_lanes(load->memory[0]->type, step->type) ||
      load->memory[0]->type.bits > step->type.bits)
    return nothing(step);
  if (load->opcode == G_LOAD ? !load->memory[0]->metadata : type_is_vector(step->type))
    return nothing(step);
  KnownBits loaded = load_range(step->search, load).bits;
  return (load->opcode == G_LOAD       ? bits_anyext
          : load->opcode == G_ZEXTLOAD ? bits_zext
                                       : bits_sext)(step->arena, loaded, step->type.bits);
}

static KnownBits of_bit_field(const KnownBitsStep *step) {
  Arena *arena = step->arena;
  uint32_t width = step->type.bits;
  KnownBits size = source(step, 3);
  uint32_t most = (uint32_t)int_limited(bits_unsigned_max(arena, size), width);
  KnownBits mask = {int_bit_range(arena, width, most, width),
                    int_low_bits(arena, width, (uint32_t)int_limited(size.one, width))};
  KnownBits field = bits_and(arena, bits_lshr(arena, source(step, 1), source(step, 2)), mask);
  if (step->def->opcode == G_UBFX)
    return field;
  if (width < 2 || most == 0)
    return nothing(step);
  KnownBits spare = bits_sub(arena, bits_constant(arena, int_from_u64(arena, width, width)),
                             bits_zext(arena, size, width));
  return bits_ashr(arena, bits_shl(arena, field, spare), spare);
}

static KnownBits of_truth_value(const KnownBitsStep *step) {
  BooleanContents contents =
      answers_booleans(step->search->worklist->answers, type_is_vector(step->type));
  return contents == BOOLEAN_ZERO_OR_ONE ? zero_from(step, 1) : nothing(step);
}

static KnownBits of_overflowing(const KnownBitsStep *step) {
  uint32_t opcode = step->def->opcode;
  if (step->reg == instr_reg(step->def, 1))
    return of_truth_value(step);
  if (opcode == G_UADDO || opcode == G_SADDO)
    return bits_add(step->arena, source(step, 2), source(step, 3));
  if (opcode == G_UADDE || opcode == G_SADDE)
    return bits_add_carry(step->arena, source(step, 2), source(step, 3),
                          bits_anyext(step->arena, source(step, 4), 1));
  return nothing(step);
}

static KnownBits of_absolute(const KnownBitsStep *step) {
  uint32_t sign_bits =
      search_sign_bits(step->search, instr_reg(step->def, 1), probe_deeper(step->probe));
  return bits_both(step->arena, bits_abs(step->arena, source(step, 1)),
                   zero_from(step, step->type.bits - sign_bits + 1));
}

static KnownBits of_pointer_sum(const KnownBitsStep *step) {
  if (type_is_vector(step->type) || instr_type(step->def, 2).bits != step->type.bits ||
      function_is_non_integral_space(step->search->function, step->type.address_space))
    return nothing(step);
  return binary(step, bits_add);
}

static KnownBits permuted(const KnownBitsStep *step, Int (*permute)(Arena *, Int)) {
  KnownBits known = source(step, 1);
  return (KnownBits){permute(step->arena, known.zero), permute(step->arena, known.one)};
}

static KnownBits of_step(const KnownBitsStep *step) {
  const Instr *def = step->def;
  Arena *arena = step->arena;
  uint32_t width = step->type.bits;
  switch (def->opcode) {
  case G_FRAME_INDEX: return of_stack_object(step);
  case G_ASSERT_ALIGN: return aligned(step, (uint64_t)def->operands[2].immediate);
  case G_PHI:
  case OP_PHI: return of_alternatives(step, 1, 2);
  case G_SELECT: return of_select(step);
  case G_ADD: return binary(step, bits_add);
  case G_PTR_ADD: return of_pointer_sum(step);
  case G_SUB: return binary(step, bits_sub);
  case G_MUL: return binary(step, bits_mul);
  case G_UMULH: return binary(step, bits_umulh);
  case G_SMULH: return binary(step, bits_smulh);
  case G_AND: return binary(step, bits_and);
  case G_OR: return binary(step, bits_or);
  case G_XOR: return binary(step, bits_xor);
  case G_SHL: return binary(step, bits_shl);
  case G_LSHR: return binary(step, bits_lshr);
  case G_ASHR: return binary(step, bits_ashr);
  case G_SMIN: return binary(step, bits_smin);
  case G_SMAX: return binary(step, bits_smax);
  case G_UMIN: return binary(step, bits_umin);
  case G_UMAX: return binary(step, bits_umax);
  case G_ABS: return of_absolute(step);
  case G_ICMP:
  case G_FCMP: return type_is_vector(step->type) ? nothing(step) : of_truth_value(step);
  case G_UADDO ... G_SMULO: return of_overflowing(step);
  case G_INTTOPTR:
  case G_PTRTOINT:
    return type_is_vector(step->type) ? nothing(step) : bits_zext(arena, source(step, 1), width);
  case G_ZEXT: return bits_zext(arena, source(step, 1), width);
  case G_SEXT: return bits_sext(arena, source(step, 1), width);
  case G_ANYEXT:
  case G_TRUNC:
  case G_SPLAT_VECTOR: return bits_anyext(arena, source(step, 1), width);
  case G_ASSERT_SEXT:
  case G_SEXT_INREG:
    return bits_sext_in_reg(arena, source(step, 1), (uint32_t)def->operands[2].immediate);
  case G_ASSERT_ZEXT:
    return bits_zext(
        arena, bits_anyext(arena, source(step, 1), (uint32_t)def->operands[2].immediate), width);
  case G_LOAD:
  case G_SEXTLOAD:
  case G_ZEXTLOAD: return of_load(step);
  case G_BSWAP: return permuted(step, int_byte_swap);
  case G_BITREVERSE: return permuted(step, int_bit_reverse);
  case G_CTPOP: return at_most(step, int_popcount(bits_unsigned_max(arena, source(step, 1))));
  case G_CTLZ:
  case G_CTLZ_ZERO_UNDEF: return at_most(step, int_leading_zeros(source(step, 1).one));
  case G_UBFX:
  case G_SBFX: return of_bit_field(step);
  case G_MERGE_VALUES: return of_merge(step);
  case G_UNMERGE_VALUES: return of_unmerge(step);
  case G_BUILD_VECTOR:
  case G_CONCAT_VECTORS: return of_gathered_lanes(step, def->operand_count - 1);
  case G_SHUFFLE_VECTOR: return of_gathered_lanes(step, 2);
  case G_EXTRACT_VECTOR_ELT: return of_extracted_lane(step);
  default: {
    const TargetHooks *hooks = step->search->worklist->hooks;
    return hooks->known_bits ? hooks->known_bits(step->search, def, width, step->probe)
                             : bits_unknown(step->search->arena, width);
  }
  }
}

KnownBits search_lanes(BitSearch *search, Reg reg, Int lanes, uint32_t depth) {
  Type type = function_type(search->function, reg);
  const Instr *def = type.bits ? search_enter(search, &reg, (Probe){lanes, depth}) : NULL;
  if (!def)
    return bits_unknown(search->arena, type.bits);
  if (def->opcode == G_CONSTANT)
    return bits_constant(search->arena, def->operands[1].value);
  return of_step(&(KnownBitsStep){
      search, search->arena, def, reg, type, {{lanes.width, {lanes.word}}, depth}});
}

KnownBits known_bits(Worklist *worklist, Reg reg) {
  Type type = function_type(worklist->function, reg);
  KnownBitsCache *known_bits_cache = &worklist->known_bits_cache;
  uint32_t place = known_bits_cache_place(reg);
  if (known_bits_cache->regs[place] == reg && reg_is_virtual(reg))
    return (KnownBits){{type.bits, {known_bits_cache->bits[place].zero}},
                       {type.bits, {known_bits_cache->bits[place].one}}};
  BitSearch search = search_begin(worklist);
  KnownBits known = search_known_bits(&search, reg, probe_whole(&search, type, 0));
  if (int_is_small(known.zero) && worklist->root) { // only a visit reports its edits
    known_bits_cache->regs[place] = reg;
    known_bits_cache->bits[place].zero = known.zero.word;
    known_bits_cache->bits[place].one = known.one.word;
  }
  return known;
}
