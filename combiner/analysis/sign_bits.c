#include "combiner/analysis/constants.h"
#include "combiner/analysis/search.h"
#include "mir/module.h"

// What an instruction's own operation says, and whether LLVM stops there or also asks known bits.
typedef struct Estimate {
  uint32_t count;
  bool is_final;
} Estimate;

static Estimate exactly(uint32_t count) { return (Estimate){count, true}; }
static Estimate at_least(uint32_t count) { return (Estimate){count, false}; }

static uint32_t source(BitSearch *search, const Instr *def, uint32_t index, Probe probe) {
  return search_sign_bits(search, instr_reg(def, index), probe_deeper(probe));
}

static uint32_t fewest(BitSearch *search, const Instr *def, uint32_t first, Probe probe) {
  uint32_t right = source(search, def, first + 1, probe);
  uint32_t left = right > 1 ? source(search, def, first, probe) : 1;
  return MIN(left, right);
}

// Widens [least, most] by a constant.
static bool include_amount(Worklist *worklist, Reg reg, uint64_t *least, uint64_t *most) {
  Int amount;
  if (!constant_int(worklist, reg, REACH_DIRECT, &amount))
    return false;
  uint64_t value = int_limited(amount, UINT32_MAX);
  *least = MIN(*least, value);
  *most = MAX(*most, value);
  return true;
}

// LLVM trusts the range of a shift's amount only below the width of the amount's own type.
static bool amount_range(BitSearch *search, const Instr *shift, Probe probe, uint64_t *least,
                         uint64_t *most) {
  Reg reg = instr_reg(shift, 2);
  const Instr *def = function_def(search->worklist->function, reg);
  *least = UINT64_MAX;
  *most = 0;
  bool is_constant = include_amount(search->worklist, reg, least, most);
  if (def && def->opcode == G_BUILD_VECTOR) {
    is_constant = true;
    for (uint32_t i = 1; i < def->operand_count && is_constant; i++)
      is_constant = !int_bit(probe.lanes, i - 1) ||
                    include_amount(search->worklist, instr_reg(def, i), least, most);
  }
  if (!is_constant) {
    KnownBits known = search_known_bits(search, reg, probe_deeper(probe));
    *least = int_limited(known.one, UINT32_MAX);
    *most = int_limited(bits_unsigned_max(search->arena, known), UINT32_MAX);
  }
  return *most < instr_type(shift, 2).bits;
}

static Estimate of_left_shift(BitSearch *search, const Instr *def, Probe probe) {
  uint64_t least, most;
  if (!amount_range(search, def, probe, &least, &most))
    return at_least(1);
  // Any extension is as good as a signed one if all its new bits are shifted out.
  const Instr *inner = function_def(search->worklist->function, instr_reg(def, 1));
  if (inner && instr_is_extension(inner)) {
    uint32_t added = instr_type(inner, 0).bits - instr_type(inner, 1).bits;
    uint32_t count = added <= least ? added + source(search, inner, 1, probe) : 0;
    if (most < count)
      return exactly(count - (uint32_t)most);
  }
  uint32_t count = source(search, def, 1, probe);
  return most < count ? exactly(count - (uint32_t)most) : at_least(1);
}

static Estimate of_signed_right_shift(BitSearch *search, const Instr *def, Probe probe) {
  uint64_t count = source(search, def, 1, probe), least, most;
  if (amount_range(search, def, probe, &least, &most))
    count = MIN(count + least, (uint64_t)instr_type(def, 0).bits);
  return at_least((uint32_t)count);
}

// A carry costs one sign bit, except in 0 - x and x + -1 where x is not negative.
static Estimate of_sum(BitSearch *search, const Instr *def, Probe probe) {
  bool is_sum = def->opcode == G_ADD;
  uint32_t width = instr_type(def, 0).bits, right = source(search, def, 2, probe);
  if (right <= (is_sum ? 2U : 1U))
    return exactly(1);
  uint32_t left = source(search, def, 1, probe);
  if (is_sum && left == 1)
    return exactly(1);
  KnownBits fixed = search_known_bits(search, instr_reg(def, is_sum ? 2 : 1), probe);
  if (int_is_all_ones(is_sum ? fixed.one : fixed.zero)) {
    KnownBits varying = search_known_bits(search, instr_reg(def, is_sum ? 1 : 2), probe);
    if (bits_leading_zeros(varying) + 1 >= width)
      return exactly(width);
    if (bits_are_non_negative(varying))
      return at_least(is_sum ? left : right);
  }
  return left == 1 ? exactly(1) : at_least(MIN(left, right) - 1);
}

static Estimate of_load(BitSearch *search, const Instr *load, Type type) {
  if (load->memory_count != 1 || !type_is_valid(load->memory[0]->type))
    return exactly(1);
  if (load->opcode == G_LOAD &&
      (type_is_vector(type) || function_is_big_endian(search->worklist->function)))
    return at_least(1);
  Type loaded = load->memory[0]->type;
  if (type_is_vector(type) || type_is_vector(loaded) || loaded.bits > type.bits)
    return exactly(1);
  LoadRange range = load_range(search, load);
  uint32_t added = type.bits - loaded.bits;
  if (load->opcode == G_ZEXTLOAD && added)
    return exactly(added + bits_leading_zeros(range.bits));
  return exactly(load->opcode == G_LOAD && added ? 1 : added + range.sign_bits);
}

static Estimate of_gathered_lanes(BitSearch *search, const Instr *def, uint32_t last, Probe probe) {
  uint32_t count = instr_type(def, 0).bits;
  if (instr_type(def, 0).scalable)
    return at_least(1);
  for (uint32_t i = 1; i <= last && count > 1; i++) {
    Probe part;
    if (!probe_source(search, def, i, probe, &part))
      return exactly(1);
    if (int_is_zero(part.lanes)) {
      if (def->opcode == G_SHUFFLE_VECTOR && i == 1) // LLVM then ignores the second vector
        return at_least(1);
      continue;
    }
    uint32_t of_part = search_sign_bits(search, instr_reg(def, i), part);
    count = MIN(count, of_part);
  }
  return at_least(count);
}

static Estimate of_truncation(BitSearch *search, const Instr *def, Probe probe) {
  uint32_t dropped = instr_type(def, 1).bits - instr_type(def, 0).bits;
  uint32_t count = source(search, def, 1, probe);
  return count > dropped ? exactly(count - dropped) : at_least(1);
}

static Estimate estimate(BitSearch *search, const Instr *def, Reg reg, Probe probe) {
  Type type = function_type(search->worklist->function, reg);
  BooleanContents booleans = answers_booleans(search->worklist->answers, type_is_vector(type));
  switch (def->opcode) {
  case G_SEXT: return exactly(source(search, def, 1, probe) + type.bits - instr_type(def, 1).bits);
  case G_ASSERT_SEXT:
  case G_SEXT_INREG: {
    uint32_t before = source(search, def, 1, probe);
    return exactly(MAX(before, type.bits - (uint32_t)def->operands[2].immediate + 1));
  }
  case G_TRUNC:
  case G_SPLAT_VECTOR: return of_truncation(search, def, probe);
  case G_LOAD:
  case G_SEXTLOAD:
  case G_ZEXTLOAD: return of_load(search, def, type);
  case G_AND ... G_XOR: return at_least(fewest(search, def, 1, probe));
  case G_SMIN ... G_UMAX: return exactly(fewest(search, def, 1, probe));
  case G_SELECT: return exactly(def->flags & FLAG_NSZ ? 1 : fewest(search, def, 2, probe));
  case G_SHL: return of_left_shift(search, def, probe);
  case G_ASHR: return of_signed_right_shift(search, def, probe);
  case G_ADD:
  case G_SUB: return of_sum(search, def, probe);
  case G_UADDO ... G_SMULO:
    return at_least(reg == instr_reg(def, 1) && booleans == BOOLEAN_ZERO_OR_MINUS_ONE ? type.bits
                                                                                      : 1);
  case G_ICMP:
  case G_FCMP:
    if (type.bits == 1 || booleans == BOOLEAN_LOW_BIT)
      return exactly(1);
    return exactly(type.bits - (booleans == BOOLEAN_ZERO_OR_ONE));
  case G_BUILD_VECTOR:
  case G_CONCAT_VECTORS: return of_gathered_lanes(search, def, def->operand_count - 1, probe);
  case G_SHUFFLE_VECTOR: return of_gathered_lanes(search, def, 2, probe);
  default:
    return at_least(search->worklist->hooks->sign_bits
                        ? search->worklist->hooks->sign_bits(search, def, probe)
                        : 1);
  }
}

uint32_t search_sign_bits(BitSearch *search, Reg reg, Probe probe) {
  Int value;
  if (constant_int(search->worklist, reg, REACH_DIRECT, &value))
    return int_sign_bits(value);
  if (!function_type(search->worklist->function, reg).bits)
    return 1;
  const Instr *def = search_enter(search, &reg, probe);
  if (!def)
    return 1;
  Estimate own = estimate(search, def, reg, probe);
  if (own.is_final)
    return own.count;
  uint32_t known = bits_sign_bits(search_known_bits(search, reg, probe));
  return MAX(own.count, known);
}

uint32_t known_sign_bits(Worklist *worklist, Reg reg) {
  BitSearch search = search_begin(worklist);
  return search_sign_bits(&search, reg,
                          probe_whole(&search, function_type(worklist->function, reg), 0));
}
