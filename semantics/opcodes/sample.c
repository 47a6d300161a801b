#include "semantics/opcodes/sample.h"

typedef enum Pick {
  PICK_SMALL,
  PICK_AMOUNT,
  PICK_END,
  PICK_POWER,
  PICK_CONSTANT,
  PICK_PREVIOUS,
  PICK_FLOAT,
  PICK_SHORT,
  PICK_RANDOM,
  PICK_COUNT = PICK_RANDOM + 3,
} Pick;

enum { SMALL = 4, POISON_ODDS = 6 };

static Term any_bits(Sampler *s, Domain *d, uint32_t width) {
  return term_from_int(int_random(d->arena, width, &s->random));
}

static Term below(Sampler *s, Domain *d, uint32_t width, uint32_t bound) {
  return term_u64(d, width, random_below(&s->random, bound));
}

// Half of the time itself, or else one of its neighbours.
static Term near(Sampler *s, Domain *d, Term a) {
  static const int8_t steps[] = {0, 0, 1, -1};
  return term_add(d, a, term_like(d, a, steps[random_below(&s->random, COUNT_OF(steps))]));
}

static Term special_float(Sampler *s, Domain *d, FloatFormat format) {
  static const double numbers[] = {0,
                                   1,
                                   0.5,
                                   1.5,
                                   2,
                                   2.5,
                                   3,
                                   0.1,
                                   1e-40,
                                   65504,
                                   0x1p31,
                                   0x1p63,
                                   __builtin_inf(),
                                   __builtin_nan("")};
  double number = numbers[random_below(&s->random, COUNT_OF(numbers))];
  Term bits = near(s, d, term_from_int(float_from_double(d->arena, format, number)));
  return random_one_in(&s->random, 2) ? bits : term_xor(d, bits, term_signed_min(d, bits.width));
}

static Term picked(Sampler *s, Domain *d, uint32_t width, Pick pick) {
  Random *random = &s->random;
  if (pick == PICK_CONSTANT && s->constant_count) {
    Term constant = term_from_int(s->constants[random_below(random, s->constant_count)]);
    constant = term_sext(d, constant, width);
    return near(s, d, random_one_in(random, SMALL) ? term_neg(d, constant) : constant);
  }
  if (pick == PICK_PREVIOUS && s->previous.width)
    return near(s, d, term_sext(d, term_from_int(s->previous), width));
  if (pick == PICK_FLOAT && float_format_of_width(width))
    return special_float(s, d, float_format_of_width(width));
  switch (pick) {
  case PICK_SMALL: return below(s, d, width, SMALL);
  case PICK_AMOUNT: return below(s, d, width, width + 2);
  case PICK_END:
    return near(s, d,
                random_one_in(random, 2) ? term_signed_min(d, width) : term_i64(d, width, -1));
  case PICK_POWER: return near(s, d, term_shl(d, term_u64(d, width, 1), below(s, d, width, width)));
  case PICK_SHORT: {
    Term bits = any_bits(s, d, width);
    return term_ashr(d, bits, below(s, d, width, width));
  }
  default: return any_bits(s, d, width);
  }
}

Term sample_bits(Sampler *s, Domain *d, uint32_t width) {
  bool is_tame = s->number % SMALL == 0;
  Term bits = picked(s, d, width, random_below(&s->random, is_tame ? PICK_END : PICK_COUNT));
  s->previous = term_int(bits);
  return bits;
}

// The same for all the pointers of a test, so that they may still be equal or overlap.
static unsigned alignment_log2(const Sampler *s) {
  static const uint8_t alignments[] = {0, 2, 3, 4, 4, 6, 7};
  return alignments[s->seed % COUNT_OF(alignments)];
}

Term sample_pointer(Sampler *s, Domain *d, uint32_t width) {
  enum { FIRST_PAGE = 0x1000 };
  Term bits = sample_bits(s, d, width);
  if (!alignment_log2(s))
    return bits;
  bits = term_shl(d, bits, term_like(d, bits, alignment_log2(s)));
  return term_add(d, bits, term_like(d, bits, FIRST_PAGE));
}

bool sample_is_poison(Sampler *s) { return random_one_in(&s->random, POISON_ODDS); }

static uint64_t bits_at(const Sampler *s, uint64_t call, uint64_t place) {
  return random_next(&(Random){hash_combine(hash_pair(s->seed, call), place)});
}

Lane sample_byte(const Sampler *s, uint64_t call, uint64_t address) {
  enum { POINTER_BYTES = 8, POISON_SHIFT = 16 };
  static const uint8_t ends[] = {0, 0, 0, 0, 1, INT8_MAX, INT8_MAX + 1, UINT8_MAX};
  uint64_t bits = bits_at(s, call, address);
  if (s->number % SMALL == 2)
    bits = ends[(bits >> BYTE_BITS) % COUNT_OF(ends)];
  else if (s->number % SMALL == 1 && address % POINTER_BYTES == 0)
    bits <<= alignment_log2(s); // so that a pointer that is loaded may be aligned
  // Poison comes in runs of 1 to 8 bytes.
  uint64_t run = address >> (s->seed >> POISON_SHIFT) % SMALL;
  return (Lane){term_word(BYTE_BITS, bits),
                term_bool((bits_at(s, call, run) >> POISON_SHIFT) % POISON_ODDS == 0)};
}
