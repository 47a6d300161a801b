// Integer division and remainder.
//
// The expansions give every lane the same steps, and leave it to other rules to remove those that
// turn out to do nothing.
#include "combiner/analysis/facts.h"
#include "combiner/analysis/known_bits.h"
#include "combiner/native/magic.h"
#include "combiner/native/support.h"

static bool is_signed(const Instr *instr) {
  return instr->opcode == G_SDIV || instr->opcode == G_SREM;
}

static bool is_remainder(const Instr *instr) {
  return instr->opcode == G_SREM || instr->opcode == G_UREM;
}

static Instr *find_partner(Worklist *worklist, const Instr *root) {
  uint32_t opcode = is_signed(root) ? (is_remainder(root) ? G_SDIV : G_SREM)
                                    : (is_remainder(root) ? G_UDIV : G_UREM);
  each_use (use, worklist->function, instr_reg(root, 1)) {
    Instr *user = use->parent;
    if (user->opcode == opcode && user->block == root->block &&
        have_equal_defs(worklist, instr_reg(root, 2), instr_reg(user, 2)) &&
        have_equal_defs(worklist, instr_reg(root, 1), instr_reg(user, 1)))
      return user;
  }
  return NULL;
}

bool native_div_rem_to_divrem(Worklist *worklist, Instr *root) {
  Opcode opcode = is_signed(root) ? G_SDIVREM : G_UDIVREM;
  if (!is_allowed(worklist, opcode, instr_type(root, 0)))
    return native_decline(worklist, "the combined instruction is not legal");
  if (!worklist_may_walk_uses(worklist, instr_reg(root, 1)))
    return native_decline(worklist, CROWDED);
  Instr *partner = find_partner(worklist, root);
  if (!partner)
    return native_decline(worklist, "the block does not compute both quotient and remainder");

  Instr *first = instr_precedes(root, partner) ? root : partner;
  Destination results[] = {into_reg(instr_reg(root, 0)), into_reg(instr_reg(partner, 0))};
  if (is_remainder(root))
    SWAP(results[0], results[1]);
  Builder builder = builder_before(worklist, first, BUILD_SHARED);
  build_instr(&builder, opcode, results, 2, first->operands + 1, 2, 0);
  finish(worklist);
  worklist_erase(worklist, partner);
  return true;
}

// ---- By a constant ----

enum { MOST_COLUMNS = 4 };

typedef struct Division {
  Builder builder;
  Arena *arena;
  Type type, amount_type;
  Reg dividend, divisor;
  const Int *divisors; // for each lane
  uint32_t lanes;
  Reg *columns[MOST_COLUMNS]; // each a constant operand of the expansion, lane by lane
} Division;

static void set_cell(Division *division, uint32_t column, uint32_t lane, Type type, Int value) {
  if (!division->columns[column])
    division->columns[column] = arena_array(division->arena, Reg, division->lanes);
  division->columns[column][lane] =
      build_int(&division->builder, into_new(type_element(type)), value);
}

static Int number(int64_t value) { return int_small(INT_WORD_BITS, (uint64_t)value); }

static Reg join_column(Division *division, uint32_t column, Type type) {
  if (!type_is_vector(type))
    return division->columns[column][0];
  return build_from_regs(&division->builder, G_BUILD_VECTOR, into_new(type),
                         division->columns[column], division->lanes, 0);
}

static Reg apply(Division *division, Opcode opcode, Reg left, Reg right) {
  return build_binary(&division->builder, opcode, into_new(division->type), left, right, 0);
}

static Reg shift_right(Division *division, Reg value, uint32_t amount) {
  return apply(division, G_LSHR, value,
               build_i64(&division->builder, into_new(division->amount_type), amount));
}

// Without a remainder, dividing by an odd number is multiplying by its inverse.
static Reg divide_exactly(Division *division, bool is_signed) {
  enum { SHIFT, INVERSE };
  Arena *arena = division->arena;
  bool shifts = false;
  for (uint32_t lane = 0; lane < division->lanes; lane++) {
    Int divisor = division->divisors[lane];
    uint32_t twos = int_trailing_zeros(divisor);
    Int odd = is_signed ? int_ashr(arena, divisor, twos) : int_lshr(arena, divisor, twos);
    set_cell(division, SHIFT, lane, division->amount_type, number(twos));
    set_cell(division, INVERSE, lane, division->type, int_inverse(arena, odd));
    shifts |= twos != 0;
  }
  Reg shift = join_column(division, SHIFT, division->amount_type);
  Reg inverse = join_column(division, INVERSE, division->type);
  Reg value = division->dividend;
  if (shifts)
    value = build_binary(&division->builder, is_signed ? G_ASHR : G_LSHR, into_new(division->type),
                         value, shift, FLAG_EXACT);
  return apply(division, G_MUL, value, inverse);
}

// No multiplier divides by 1.
static Reg unless_by_one(Division *division, Reg quotient) {
  Builder *builder = &division->builder;
  Reg one = build_i64(builder, into_new(division->type), 1);
  Reg is_one = build_compare(builder, ICMP_EQ, into_new(type_with_bits(division->type, 1)),
                             division->divisor, one, 0);
  Reg choices[] = {is_one, division->dividend, quotient};
  return build_from_regs(builder, G_SELECT, into_new(division->type), choices, 3, 0);
}

static Reg divide_unsigned(Division *division) {
  enum { PRE_SHIFT, MULTIPLIER, HALVER, POST_SHIFT };
  Arena *arena = division->arena;
  Type type = division->type;
  uint32_t zeros = bits_leading_zeros(known_bits(division->builder.worklist, division->dividend));
  bool overflows = false;
  for (uint32_t lane = 0; lane < division->lanes; lane++) {
    UnsignedMagic magic = {.multiplier = number(0)};
    if (!int_is_one(division->divisors[lane]))
      magic = magic_unsigned(arena, division->divisors[lane], zeros);
    set_cell(division, PRE_SHIFT, lane, division->amount_type, number(magic.pre_shift));
    set_cell(division, MULTIPLIER, lane, type, magic.multiplier);
    set_cell(division, HALVER, lane, type,
             magic.overflows ? int_signed_min(arena, type.bits) : number(0));
    set_cell(division, POST_SHIFT, lane, division->amount_type, number(magic.post_shift));
    overflows |= magic.overflows;
  }
  Reg pre_shift = join_column(division, PRE_SHIFT, division->amount_type);
  Reg multiplier = join_column(division, MULTIPLIER, type);
  Reg halver = join_column(division, HALVER, type); // its high product halves some lanes only
  Reg post_shift = join_column(division, POST_SHIFT, division->amount_type);

  Reg high =
      apply(division, G_UMULH, apply(division, G_LSHR, division->dividend, pre_shift), multiplier);
  if (overflows) {
    Reg rest = apply(division, G_SUB, division->dividend, high);
    Reg half = type_is_vector(type) ? apply(division, G_UMULH, rest, halver)
                                    : shift_right(division, rest, 1);
    high = apply(division, G_ADD, half, high);
  }
  return unless_by_one(division, apply(division, G_LSHR, high, post_shift));
}

static Reg divide_signed(Division *division) {
  enum { MULTIPLIER, CORRECTION, SHIFT, ROUNDS };
  Type type = division->type;
  for (uint32_t lane = 0; lane < division->lanes; lane++) {
    Int divisor = division->divisors[lane];
    bool is_unit = int_is_one(divisor) || int_is_all_ones(divisor);
    SignedMagic magic = is_unit ? (SignedMagic){number(0), int_is_one(divisor) ? 1 : -1, 0}
                                : magic_signed(division->arena, divisor);
    set_cell(division, MULTIPLIER, lane, type, magic.multiplier);
    set_cell(division, CORRECTION, lane, type, number(magic.correction));
    set_cell(division, SHIFT, lane, division->amount_type, number(magic.shift));
    set_cell(division, ROUNDS, lane, type, number(is_unit ? 0 : -1));
  }
  Reg multiplier = join_column(division, MULTIPLIER, type);
  Reg correction = join_column(division, CORRECTION, type);
  Reg shift = join_column(division, SHIFT, division->amount_type);
  Reg rounds = join_column(division, ROUNDS, type);

  Reg high = apply(division, G_SMULH, division->dividend, multiplier);
  high = apply(division, G_ADD, high, apply(division, G_MUL, division->dividend, correction));
  Reg floor = apply(division, G_ASHR, high, shift);
  Reg sign = shift_right(division, floor, type.bits - 1);
  return apply(division, G_ADD, floor, apply(division, G_AND, sign, rounds));
}

static Legality legality(const Worklist *worklist, Opcode opcode, Type type) {
  return answers_legality(worklist->answers, worklist->function, opcode, &type, 1);
}

static bool can_multiply_high(const Worklist *worklist, const Instr *root) {
  Type type = instr_type(root, 0);
  if (!is_allowed(worklist, G_MUL, type) ||
      (is_remainder(root) && !is_allowed(worklist, G_SUB, type)))
    return false;
  if (!is_signed(root))
    return is_allowed(worklist, G_UMULH, type);
  Legality wide = legality(worklist, G_MUL, type_with_bits(type, 2 * type.bits));
  return legality(worklist, G_SMULH, type) == LEGALITY_LEGAL || wide == LEGALITY_LEGAL ||
         wide == LEGALITY_WIDENED;
}

static bool divide_by_constant(Worklist *worklist, Instr *root) {
  Type type = instr_type(root, 0);
  Reg divisor = instr_reg(root, 2);
  bool is_exact = (root->flags & FLAG_EXACT) && !is_remainder(root);
  const Int *divisors = constant_lanes(worklist, divisor, REACH_COPIES);
  if (!divisors || (!is_exact && !is_constant_like(worklist, divisor, CONSTANT_OR_ADDRESS)))
    return native_decline(worklist, "the divisor is not a constant");
  for (uint32_t lane = 0; lane < type_lane_count(type); lane++)
    if (int_is_zero(divisors[lane]))
      return native_decline(worklist, "the divisor is 0");
  if (worklist_minimizes_size(worklist) ||
      answers_say(worklist->answers, worklist->function, ASK_DIVISION_CHEAP, type, NO_TYPE))
    return native_decline(worklist, "the function is minsize, or division is cheap");
  if (type.bits < (is_signed(root) ? 3 : 2))
    return native_decline(worklist, "the type is too narrow for a multiplier");
  if (!is_exact && !can_multiply_high(worklist, root))
    return native_decline(worklist, "the target has no high multiplication for the type");
  if (!is_exact && shows_undef(worklist, instr_reg(root, 1)))
    return native_decline(worklist, "the dividend has undef bits, which may differ at each use");

  Division division = {builder_before(worklist, root, BUILD_SHARED),
                       &worklist->scratch,
                       type,
                       answers_shift_amount_type(worklist->answers, worklist->function, type),
                       instr_reg(root, 1),
                       divisor,
                       divisors,
                       type_lane_count(type),
                       {0}};
  Reg result = is_exact          ? divide_exactly(&division, is_signed(root))
               : is_signed(root) ? divide_signed(&division)
                                 : divide_unsigned(&division);
  if (is_remainder(root))
    result = apply(&division, G_SUB, division.dividend, apply(&division, G_MUL, result, divisor));
  worklist_replace_instr(worklist, root, result);
  return true;
}

bool native_udiv_by_const(Worklist *worklist, Instr *root) {
  return divide_by_constant(worklist, root);
}
bool native_sdiv_by_const(Worklist *worklist, Instr *root) {
  return divide_by_constant(worklist, root);
}
bool native_urem_by_const(Worklist *worklist, Instr *root) {
  return divide_by_constant(worklist, root);
}
bool native_srem_by_const(Worklist *worklist, Instr *root) {
  return divide_by_constant(worklist, root);
}
