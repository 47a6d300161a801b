#include "semantics/smt/blast.h"

typedef struct Word {
  const Bdd *bits;
  uint32_t width;
} Word;

static Bdd bit_at(Word a, uint64_t index, Bdd beyond) {
  return index < a.width ? a.bits[index] : beyond;
}

static Bdd *new_bits(Blaster *blaster, uint32_t width) {
  return arena_array(&blaster->arena, Bdd, width);
}

// Adds `b`, shifted left, to `sum`, or subtracts it. Gives the carry, or the lack of a borrow.
static Bdd accumulate(Bdds *all, Bdd *sum, uint32_t width, Word b, uint32_t shift, bool subtracts) {
  Bdd carry = subtracts;
  for (uint32_t i = shift; i < width && !all->is_spent; i++) {
    Bdd addend = bit_at(b, i - shift, BDD_FALSE) ^ subtracts;
    Bdd differ = bdd_xor(all, sum[i], addend);
    sum[i] = bdd_xor(all, differ, carry);
    carry = bdd_ite(all, differ, carry, addend);
  }
  all->steps -= width / BYTE_BITS;
  return carry;
}

// A run of ones in the factor takes one addition and one subtraction.
static void multiply(Bdds *all, Bdd *product, Word a, Int factor) {
  bool carries = false;
  for (uint32_t i = 0; i < a.width; i++) {
    if (int_bit(factor, i) == carries)
      continue;
    carries = int_bit(factor, i + 1);
    accumulate(all, product, a.width, a, i, carries);
  }
}

static void divide(Blaster *blaster, Bdd *result, const Node *node, Word a, Word b) {
  Bdds *all = blaster->bdds;
  uint32_t divisor_bits = int_active_bits(term_int(node->operands[1]));
  uint32_t width = (divisor_bits ? divisor_bits : a.width) + 1; // of the remainder so far
  Bdd *rest = new_bits(blaster, a.width + 1), *less = new_bits(blaster, width);
  for (uint32_t i = a.width; i-- > 0 && !all->is_spent;) {
    memmove(rest + 1, rest, (width - 1) * sizeof(Bdd));
    rest[0] = a.bits[i];
    result[i] = accumulate(all, memcpy(less, rest, width * sizeof(Bdd)), width, b, 0, true);
    for (uint32_t k = 0; k < width; k++)
      rest[k] = bdd_ite(all, result[i], less[k], rest[k]);
  }
  if (node->op == TERM_UREM)
    memcpy(result, rest, a.width * sizeof(Bdd));
}

static void shift(Bdds *all, Bdd *result, TermOp op, Word a, Word amount) {
  Bdd fill = op == TERM_ASHR ? a.bits[a.width - 1] : BDD_FALSE, is_far = BDD_FALSE;
  memcpy(result, a.bits, a.width * sizeof(Bdd));
  for (uint32_t stage = 0; stage < amount.width; stage++) {
    uint64_t step = UINT64_C(1) << MIN(stage, INT_WORD_BITS / 2);
    if (step >= a.width) {
      is_far = bdd_or(all, amount.bits[stage], is_far);
      continue;
    }
    for (uint32_t k = 0; k < a.width; k++) {
      uint64_t i = op == TERM_SHL ? a.width - 1 - k : k;
      Bdd moved = bit_at((Word){result, a.width}, op == TERM_SHL ? i - step : i + step, fill);
      result[i] = bdd_ite(all, amount.bits[stage], moved, result[i]);
    }
  }
  for (uint32_t i = 0; i < a.width; i++)
    result[i] = bdd_ite(all, is_far, fill, result[i]);
}

static Bdd compare(Bdds *all, TermOp op, Word a, Word b) {
  Bdd holds = op == TERM_EQ;
  for (uint32_t i = 0; i < a.width; i++) {
    Bdd decides = op == TERM_EQ ? BDD_FALSE : (op == TERM_SLT && i + 1 == a.width ? a : b).bits[i];
    holds = bdd_ite(all, bdd_xor(all, a.bits[i], b.bits[i]), decides, holds);
  }
  return holds;
}

static Bdd one_bit(Bdds *all, const Node *node, const Word *x, uint32_t i) {
  switch (node->op) {
  case TERM_AND: return bdd_and(all, x[0].bits[i], x[1].bits[i]);
  case TERM_OR: return bdd_or(all, x[0].bits[i], x[1].bits[i]);
  case TERM_XOR: return bdd_xor(all, x[0].bits[i], x[1].bits[i]);
  case TERM_ITE: return bdd_ite(all, x[0].bits[0], x[1].bits[i], x[2].bits[i]);
  case TERM_CONCAT: return i < x[1].width ? x[1].bits[i] : x[0].bits[i - x[1].width];
  case TERM_EXTRACT: return x[0].bits[node->detail + i];
  case TERM_SEXT: return x[0].bits[MIN(i, x[0].width - 1)];
  case TERM_EQ:
  case TERM_ULT:
  case TERM_SLT: return compare(all, node->op, x[0], x[1]);
  default: all->is_spent = true; return BDD_FALSE;
  }
}

static const Bdd *apply(Blaster *blaster, const Node *node, const Word *x) {
  Bdds *all = blaster->bdds;
  Bdd *result = new_bits(blaster, node->width);
  TermOp op = node->op;
  bool by_constant = node->operand_count == 2 && term_is_constant(node->operands[1]);
  if (op == TERM_ADD || op == TERM_SUB)
    accumulate(all, memcpy(result, x[0].bits, node->width * sizeof(Bdd)), node->width, x[1], 0,
               op == TERM_SUB);
  else if (op == TERM_MUL && by_constant)
    multiply(all, result, x[0], term_int(node->operands[1]));
  else if ((op == TERM_UDIV || op == TERM_UREM) && by_constant)
    divide(blaster, result, node, x[0], x[1]);
  else if (op >= TERM_SHL && op <= TERM_ASHR)
    shift(all, result, op, x[0], x[1]);
  else
    for (uint32_t i = 0; i < node->width; i++)
      result[i] = one_bit(all, node, x, i);
  return result;
}

static const Bdd *leaf_bits(Blaster *blaster, Term term, int32_t place) {
  Bdd *bits = new_bits(blaster, term.width);
  for (uint32_t i = 0; i < term.width; i++)
    bits[i] = place < 0 ? int_bit(term_int(term), i)
                        : bdd_variable(blaster->bdds, blaster->levels[place][i]);
  return bits;
}

// One bit of a shift takes a tree of selections, where all of them take a network.
static const Bdd *bit_of_shift(Blaster *blaster, Word a, Word amount) {
  Bdd *bits = arena_copy(&blaster->arena, a.bits, a.width * sizeof(Bdd));
  for (uint32_t stage = 0; stage < amount.width; stage++, a.width = (a.width + 1) / 2)
    for (uint32_t i = 0; i < a.width; i += 2)
      bits[i / 2] = bdd_ite(blaster->bdds, amount.bits[stage],
                            bit_at((Word){bits, a.width}, i + 1, BDD_FALSE), bits[i]);
  return bits;
}

static const Bdd *bits_at(Blaster *blaster, Term term, int32_t place) {
  if (place < 0)
    return leaf_bits(blaster, term, place);
  if (blaster->bits[place] || blaster->is_too_hard[place])
    return blaster->bits[place];
  const Subterm *source = &blaster->formula.nodes.items[place];
  bool is_selected = term.width == 1 && term.node->op == TERM_EXTRACT && !term.node->detail &&
                     term_as(term.node->operands[0], TERM_LSHR);
  if (is_selected)
    source = &blaster->formula.nodes.items[source->operands[0]];
  const Node *node = source->term.node;
  Word x[NODE_MAX_OPERANDS] = {0};
  for (unsigned i = 0; i < node->operand_count; i++) {
    x[i] =
        (Word){bits_at(blaster, node->operands[i], source->operands[i]), node->operands[i].width};
    if (!x[i].bits)
      return NULL;
  }
  const Bdd *bits = is_selected           ? bit_of_shift(blaster, x[0], x[1])
                    : node->operand_count ? apply(blaster, node, x)
                                          : leaf_bits(blaster, term, place);
  blaster->is_too_hard[place] = blaster->bdds->is_spent;
  return blaster->bits[place] = blaster->bdds->is_spent ? NULL : bits;
}

const Bdd *blaster_bits(Blaster *blaster, Term term) {
  return bits_at(blaster, term, formula_place(&blaster->formula, term));
}
