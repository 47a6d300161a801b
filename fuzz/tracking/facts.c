#include "fuzz/tracking/facts.h"

#include "combiner/answers.h"
#include "language/syntax.h"
#include "mir/module.h"
#include "semantics/opcodes/meaning.h"

enum { MASK_LANE_BITS = 32 };

// A `!` is known to be both.
bool facts_parse(Str text, Arena *arena, Facts *facts) {
  Str rest = str_after(text, "KnownBits:"), digits = str_cut(&rest, ' ');
  uint64_t sign_bits;
  if (!digits.size || digits.size > TYPE_MAX_BITS ||
      !str_to_u64(str_trim(str_after(rest, "SignBits:")), &sign_bits))
    return false;
  uint32_t width = (uint32_t)digits.size;
  *facts = (Facts){bits_unknown(arena, width), (uint32_t)MIN(sign_bits, width)};
  for (uint32_t i = 0; i < width; i++) {
    Int *set = digits.data[i] == '0' ? &facts->bits.zero : &facts->bits.one;
    if (digits.data[i] != '?')
      *set = int_or(arena, *set, int_one_bit(arena, width, width - 1 - i));
  }
  return true;
}

void facts_print(Buf *out, Facts facts) {
  buf_text(out, "KnownBits:");
  for (uint32_t i = bits_width(facts.bits); i-- > 0;)
    buf_char(out, "?01!"[int_bit(facts.bits.zero, i) + 2 * int_bit(facts.bits.one, i)]);
  buf_format(out, " SignBits:%u", facts.sign_bits);
}

bool facts_know_more_bits(Facts a, Facts b) {
  return ((a.bits.zero.word & ~b.bits.zero.word) | (a.bits.one.word & ~b.bits.one.word)) != 0;
}

// ---- The best ----

// A lane of an operand, which counts through the values that its facts allow.
typedef struct Dial {
  Lane *lane;
  Facts facts;
  uint64_t free, setting; // the setting is a subset of the free bits
} Dial;

typedef VEC(Dial) Dials;

static uint32_t significant_bits(Facts facts) {
  return bits_width(facts.bits) - MAX(facts.sign_bits, 1) + 1;
}

// False if the setting contradicts a known bit among the sign bits.
static bool dial_show(const Dial *dial) {
  KnownBits known = dial->facts.bits;
  uint32_t low = significant_bits(dial->facts);
  dial->lane->bits = term_word(bits_width(known),
                               word_signed((known.one.word | dial->setting) & word_mask(low), low));
  uint64_t value = dial->lane->bits.word;
  return !(value & known.zero.word) && !(~value & known.one.word);
}

// False once all settings have been tried.
static bool dials_advance(Dials *dials) {
  return vec_any(dial, dials, (dial->setting = (dial->setting - dial->free) & dial->free) != 0);
}

static Value literal_value(Domain *d, const Operand *operand) {
  if (operand->kind != OPERAND_SHUFFLE_MASK)
    return value_immediate(d, term_word(INT_WORD_BITS, operand->kind == OPERAND_PREDICATE
                                                           ? operand->predicate
                                                           : (uint64_t)operand->immediate));
  Value mask = value_new(d, type_vector(operand->mask.count, type_scalar(MASK_LANE_BITS)));
  for (uint32_t i = 0; i < operand->mask.count; i++)
    mask.lanes[i] = lane_of(term_word(MASK_LANE_BITS, (uint32_t)operand->mask.lanes[i]));
  return mask;
}

// Gives the number of free bits.
static uint32_t add_dials(Domain *d, Value value, Facts facts, Dials *dials) {
  uint64_t free =
      ~(facts.bits.zero.word | facts.bits.one.word) & word_mask(significant_bits(facts));
  for (uint32_t i = 0; i < value_lane_count(value); i++) {
    value.lanes[i].poison = term_bool(false);
    vec_push(d->arena, dials, (Dial){&value.lanes[i], facts, free, 0});
  }
  return value_lane_count(value) * (uint32_t)__builtin_popcountll(free);
}

static void include(Facts *best, Value result) {
  for (uint32_t i = 0; i < value_lane_count(result); i++) {
    if (!term_is_false(result.lanes[i].poison))
      continue;
    Int value = term_int(result.lanes[i].bits);
    Facts own = {bits_constant(NULL, value), int_sign_bits(value)};
    *best = best->sign_bits ? (Facts){bits_either(NULL, best->bits, own.bits),
                                      MIN(best->sign_bits, own.sign_bits)}
                            : own;
  }
}

// What is left to a choice is tried as all zeros, all ones and a mixture.
static bool include_results(Domain *d, const Operation *operation, uint32_t def, Facts *best) {
  static const uint64_t FILLS[] = {0, UINT64_MAX, UINT64_MAX / 3};
  ArenaMark mark = arena_mark(d->arena);
  d->choice_count = 0;
  for (size_t i = 0; i < (d->choice_count ? COUNT_OF(FILLS) : 1); i++) {
    d->fill = FILLS[i];
    Term undefined = term_bool(false);
    if (!meaning_apply(d, operation, &undefined))
      return false;
    if (term_is_false(undefined))
      include(best, operation->results[def]);
  }
  arena_rewind(d->arena, mark);
  return true;
}

static bool can_enumerate(const Instr *instr, const Facts *by_vreg) {
  return opcode_is_generic(instr->opcode) && opcode_suits_rules(opcode_info(instr->opcode)) &&
         !any_operand(operand, instr,
                      operand->kind == OPERAND_INT || operand->kind == OPERAND_FLOAT ||
                          (operand_is_reg(operand) &&
                           (!by_vreg[reg_virtual_index(operand->reg)].sign_bits ||
                            !int_is_small(by_vreg[reg_virtual_index(operand->reg)].bits.zero) ||
                            function_type(instr->block->function, operand->reg).scalable)));
}

bool facts_best(const Instr *instr, uint32_t def, const Facts *by_vreg, uint32_t most_free_bits,
                Arena *arena, Facts *best) {
  if (!can_enumerate(instr, by_vreg))
    return false;
  Domain d = {.arena = arena};
  const Function *function = instr->block->function;
  uint32_t def_count = instr_def_count(instr), free_bits = 0;
  Value *values = arena_array(arena, Value, instr->operand_count);
  Dials dials = {0};
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const Operand *operand = &instr->operands[i];
    values[i] =
        operand_is_reg(operand) ? value_new(&d, instr_type(instr, i)) : literal_value(&d, operand);
    if (operand_is_use(operand))
      free_bits += add_dials(&d, values[i], by_vreg[reg_virtual_index(operand->reg)], &dials);
  }
  if (free_bits > most_free_bits)
    return false;
  TargetAnswers answers = answers_of_target(function->target);
  Operation operation = {
      instr->opcode,
      flags_term(instr->flags),
      values + def_count,
      values,
      instr->operand_count - def_count,
      def_count,
      function_is_big_endian(function),
      .true_is_all_ones =
          answers_true_value(&answers, type_is_vector(values[def_count - 1].type)) < 0};
  *best = (Facts){0};
  do {
    if (!vec_any(dial, &dials, !dial_show(dial)) && !include_results(&d, &operation, def, best))
      return false;
  } while (dials_advance(&dials));
  return best->sign_bits;
}
