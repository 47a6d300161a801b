// Vector operations that become AArch64's own opcodes after the legalizer.
#include "combiner/analysis/known_bits.h"
#include "combiner/native/support.h"

static bool are_complements(Worklist *worklist, Reg left, Reg right) {
  const Int *lefts = constant_lanes(worklist, left, REACH_CASTS);
  const Int *rights = lefts ? constant_lanes(worklist, right, REACH_CASTS) : NULL;
  for (uint32_t i = 0; rights && i < function_type(worklist->function, left).lanes; i++)
    if (!int_eq(lefts[i], int_not(&worklist->scratch, rights[i])))
      return false;
  return rights != NULL;
}

bool native_or_to_bsp(Worklist *worklist, Instr *root) {
  const Instr *left = operand_made_by(root, 1, G_AND), *right = operand_made_by(root, 2, G_AND);
  if (!type_is_vector(instr_type(root, 0)) || !left || !right)
    return native_decline(worklist, "the operands are not G_ANDs of vectors");
  uint32_t opcode = opcode_named(worklist, "G_BSP");
  if (opcode == TARGET_NO_OPCODE ||
      !are_complements(worklist, instr_reg(left, 2), instr_reg(right, 2)))
    return native_decline(worklist, "the masks are not constants that complement each other");
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Reg sources[] = {instr_reg(left, 2), instr_reg(left, 1), instr_reg(right, 1)};
  build_from_regs(&builder, opcode, into_reg(instr_reg(root, 0)), sources, COUNT_OF(sources), 0);
  return finish(worklist);
}

// What a factor extends in that way from at most half its width; or REG_NONE.
static Reg narrow_source(Worklist *worklist, Reg factor, Opcode extension) {
  const Instr *def = def_ignoring_copies(worklist, factor);
  bool extends = def && (def->opcode == extension || def->opcode == G_ANYEXT) &&
                 instr_type(def, 0).bits >= 2 * instr_type(def, 1).bits;
  return extends ? instr_reg(def, 1) : REG_NONE;
}

static bool is_known_narrow(Worklist *worklist, Reg factor, Opcode extension) {
  uint32_t half = function_type(worklist->function, factor).bits / 2;
  return extension == G_ZEXT ? bits_leading_zeros(known_bits(worklist, factor)) >= half
                             : known_sign_bits(worklist, factor) > half;
}

// Known bits alone count only for 64-bit lanes, which have no plain multiplication.
static bool find_narrow_factors(Worklist *worklist, const Instr *product, Opcode extension,
                                bool asks_bits, Reg factors[2]) {
  for (uint32_t i = 0; i < 2; i++)
    factors[i] = narrow_source(worklist, instr_reg(product, 1 + i), extension);
  if (!factors[0] && !factors[1] &&
      !type_equal(instr_type(product, 0), type_vector(2, type_scalar(64))))
    return false;
  for (uint32_t i = 0; i < 2; i++)
    if (!factors[i] && asks_bits && is_known_narrow(worklist, instr_reg(product, 1 + i), extension))
      factors[i] = instr_reg(product, 1 + i);
  return factors[0] && factors[1];
}

static bool multiply_long(Worklist *worklist, Instr *root, Opcode extension, bool asks_bits) {
  Reg factors[2];
  if (!find_narrow_factors(worklist, root, extension, asks_bits, factors))
    return false;
  uint32_t opcode = opcode_named(worklist, extension == G_ZEXT ? "G_UMULL" : "G_SMULL");
  if (opcode == TARGET_NO_OPCODE)
    return false;
  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Type half = type_with_bits(instr_type(root, 0), instr_type(root, 0).bits / 2);
  for (uint32_t i = 0; i < 2; i++)
    if (function_type(worklist->function, factors[i]).bits != half.bits)
      factors[i] = build_resize(&builder, extension, into_new(half), factors[i]);
  build_binary(&builder, opcode, into_reg(instr_reg(root, 0)), factors[0], factors[1], 0);
  return finish(worklist);
}

bool native_extmultomull(Worklist *worklist, Instr *root) {
  if (!type_is_vector(instr_type(root, 0)) || instr_type(root, 0).bits % 2)
    return native_decline(worklist, "it does not multiply vectors");
  return multiply_long(worklist, root, G_ZEXT, false) ||
         multiply_long(worklist, root, G_SEXT, false) ||
         multiply_long(worklist, root, G_ZEXT, true) ||
         multiply_long(worklist, root, G_SEXT, true) ||
         native_decline(worklist, "the factors are not both extended from half their width");
}
