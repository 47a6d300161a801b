// Floating-point divisions and powers that become multiplications.
#include "combiner/native/support.h"

static bool has_format(Type type) { return type_float_format(type) != FLOAT_NONE; }

static Reg build_one(Builder *builder, Destination to, Type type) {
  FloatFormat format = type_float_format(type);
  return build_float(builder, to, format,
                     float_from_double(&builder->worklist->scratch, format, 1));
}

static Reg build_reciprocal(Builder *builder, Type type, Reg divisor, Flags flags) {
  Reg one = build_one(builder, into_new(type), type);
  return build_binary(builder, G_FDIV, into_new(type), one, divisor, flags);
}

static bool is_reciprocal(Worklist *worklist, const Instr *division) {
  FloatConstant dividend;
  return constant_or_splat_float(worklist, instr_reg(division, 1), UNDEF_LANES_ALLOWED,
                                 &dividend) &&
         is_plus_or_minus_one(worklist, dividend);
}

// The root and the block's other divisions by that value, with the earliest first.
static Instrs list_divisions(Worklist *worklist, Instr *root) {
  Reg divisor = instr_reg(root, 2);
  Instrs divisions = {0};
  vec_push(&worklist->scratch, &divisions, root);
  each_use (use, worklist->function, divisor) {
    Instr *user = use->parent;
    if (user == root || user->block != root->block || user->opcode != G_FDIV ||
        instr_reg(user, 1) == divisor || !(user->flags & FLAG_ARCP))
      continue;
    vec_push(&worklist->scratch, &divisions, user);
    if (instr_precedes(user, divisions.items[0]))
      SWAP(divisions.items[0], vec_last(&divisions));
  }
  return divisions;
}

bool native_fdiv_repeated_divison(Worklist *worklist, Instr *root) {
  Type type = instr_type(root, 0);
  if (!(root->flags & FLAG_ARCP) || !has_format(type))
    return native_decline(worklist, "the division is not arcp");
  if (is_reciprocal(worklist, root))
    return native_decline(worklist, "it is a reciprocal already");
  if (!worklist_may_walk_uses(worklist, instr_reg(root, 2)))
    return native_decline(worklist, CROWDED);
  Instrs divisions = list_divisions(worklist, root);
  if (!worklist->answers->repeated_divisors ||
      divisions.count < worklist->answers->repeated_divisors)
    return native_decline(worklist, "the block has too few arcp divisions by this value");

  // All of them will read the reciprocal, so it gets only the flags that they all have.
  Flags flags = divisions.items[0]->flags;
  vec_each (division, &divisions)
    flags &= (*division)->flags | ~(Flags)(FLAGS_POISON | FLAG_NSZ);
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  builder.position = divisions.items[0];
  Reg reciprocal = build_reciprocal(&builder, type, instr_reg(root, 2), flags);
  vec_each (division, &divisions) {
    if (instr_reg(*division, 0) == reciprocal)
      continue;
    builder.position = *division;
    build_binary(&builder, G_FMUL, into_reg(instr_reg(*division, 0)), instr_reg(*division, 1),
                 reciprocal, (*division)->flags);
    worklist_erase(worklist, *division);
  }
  return true;
}

static Reg build_power(Builder *builder, Type type, Reg base, uint64_t exponent) {
  Reg product = REG_NONE;
  for (Reg square = base; exponent; exponent /= 2) {
    if (exponent % 2)
      product =
          product ? build_binary(builder, G_FMUL, into_new(type), product, square, 0) : square;
    square = build_binary(builder, G_FMUL, into_new(type), square, square, 0);
  }
  return product;
}

bool native_expand_const_fpowi(Worklist *worklist, Instr *root) {
  enum { MOST_SMALL_STEPS = 7 };
  Type type = instr_type(root, 0);
  Int exponent;
  if (!constant_int(worklist, instr_reg(root, 2), REACH_COPIES, &exponent) ||
      !int_fits_signed(exponent, INT_WORD_BITS) || !has_format(type))
    return native_decline(worklist, "the exponent is not a constant");
  Int magnitude = int_abs(&worklist->scratch, exponent);
  if (worklist_optimizes_size(worklist) &&
      int_popcount(magnitude) + int_active_bits(magnitude) > MOST_SMALL_STEPS)
    return native_decline(worklist, "the function is optsize, and a call is shorter");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Destination result = into_reg(instr_reg(root, 0));
  if (int_is_zero(exponent)) {
    build_one(&builder, result, type);
    return finish(worklist);
  }
  Reg power = build_power(&builder, type, instr_reg(root, 1), int_to_u64(magnitude));
  if (int_is_negative(exponent))
    power = build_reciprocal(&builder, type, power, root->flags);
  build_copy(&builder, result, power);
  return finish(worklist);
}
