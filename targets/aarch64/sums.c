// AArch64's widening sums: across a vector, and of bytes or halves that are checked for overflow.
#include "combiner/native/support.h"

enum { REGISTER_BITS = 128 };

static Regs build_parts(Builder *builder, Reg vector, Type part) {
  Arena *arena = &builder->worklist->scratch;
  uint32_t count = function_type(builder->worklist->function, vector).lanes / part.lanes;
  Destination *destinations = arena_array(arena, Destination, count);
  for (uint32_t i = 0; i < count; i++)
    destinations[i] = into_reg(function_new_vreg(builder->worklist->function, part));
  Operand source = operand_use(vector);
  build_instr(builder, G_UNMERGE_VALUES, destinations, count, &source, 1, 0);
  Regs parts = {0};
  for (uint32_t i = 0; i < count; i++)
    vec_push(arena, &parts, destinations[i].reg);
  return parts;
}

static uint32_t register_lanes(Type type) { return REGISTER_BITS / type.bits; }

// What is left over after whole registers must divide a register.
static bool splits_evenly(Type type) {
  uint32_t rest = type.lanes % register_lanes(type);
  return !rest || rest == type.lanes || register_lanes(type) % rest == 0;
}

// Whole registers, then what is left over.
static Regs split_into_registers(Builder *builder, Reg vector) {
  Arena *arena = &builder->worklist->scratch;
  Type type = function_type(builder->worklist->function, vector);
  Type whole = type_vector(register_lanes(type), type);
  Regs registers = {0};
  if (type.lanes <= whole.lanes) {
    vec_push(arena, &registers, vector);
    return registers;
  }
  uint32_t rest = type.lanes % whole.lanes;
  if (!rest)
    return build_parts(builder, vector, whole);
  Regs parts = build_parts(builder, vector, type_vector(rest, type));
  for (uint32_t i = 0, step = whole.lanes / rest; i + step < parts.count; i += step)
    vec_push(arena, &registers,
             build_from_regs(builder, G_CONCAT_VECTORS, into_new(whole), parts.items + i, step, 0));
  vec_push(arena, &registers, vec_last(&parts));
  return registers;
}

static const Instr *defined_extension(Worklist *worklist, Reg reg) {
  const Instr *def = def_ignoring_copies(worklist, reg);
  return def && (def->opcode == G_ZEXT || def->opcode == G_SEXT) ? def : NULL;
}

// ---- Dot products ----

typedef struct Factors {
  Reg left, right; // without a right one, it is 1
  uint32_t extension;
} Factors;

static bool find_product(Worklist *worklist, Reg reg, Factors *factors) {
  const Instr *product = def_with_opcode(worklist, reg, G_MUL);
  if (!product || !worklist_has_one_use(worklist, instr_reg(product, 0)) ||
      instr_type(product, 0).bits < 16)
    return false;
  const Instr *left = defined_extension(worklist, instr_reg(product, 1));
  const Instr *right = defined_extension(worklist, instr_reg(product, 2));
  if (!left || !right || left->opcode != right->opcode ||
      !type_equal(instr_type(left, 1), instr_type(right, 1)))
    return false;
  *factors = (Factors){instr_reg(left, 1), instr_reg(right, 1), left->opcode};
  return true;
}

static bool find_factors(Worklist *worklist, Reg summed, Factors *factors) {
  const Instr *extension = defined_extension(worklist, summed);
  if (!extension)
    return find_product(worklist, summed, factors);
  if (!find_product(worklist, instr_reg(extension, 1), factors) ||
      factors->extension != extension->opcode)
    *factors = (Factors){instr_reg(extension, 1), REG_NONE, extension->opcode};
  return true;
}

static void pad_to_register(Builder *builder, Reg *half, Reg zeros) {
  Reg halves[] = {*half, zeros};
  *half = build_from_regs(builder, G_CONCAT_VECTORS, into_new(type_vector(16, type_scalar(8))),
                          halves, COUNT_OF(halves), 0);
}

// Each lane of the result is the sum of four products.
static Reg build_dots(Builder *builder, uint32_t opcode, const Factors *factors, Type bytes) {
  Regs left = split_into_registers(builder, factors->left);
  Regs right = split_into_registers(builder, factors->right);
  if (left.count > 1 && bytes.lanes % 16) {
    Reg zeros = build_i64(builder, into_new(type_vector(8, bytes)), 0);
    pad_to_register(builder, &vec_last(&left), zeros);
    pad_to_register(builder, &vec_last(&right), zeros);
  }
  Type sums = type_vector(MIN(bytes.lanes, 16) / 4, type_scalar(32));
  Reg *dots = arena_array(&builder->worklist->scratch, Reg, left.count);
  for (uint32_t i = 0; i < left.count; i++) {
    Reg sources[] = {build_i64(builder, into_new(sums), 0), left.items[i], right.items[i]};
    dots[i] = build_from_regs(builder, opcode, into_new(sums), sources, COUNT_OF(sources), 0);
  }
  if (left.count == 1)
    return dots[0];
  return build_from_regs(builder, G_CONCAT_VECTORS,
                         into_new(type_vector(sums.lanes * left.count, sums)), dots, left.count, 0);
}

bool native_ext_addv_to_udot_addv(Worklist *worklist, Instr *root) {
  if (!answers_has_feature(worklist->answers, worklist->function, "dotprod"))
    return native_decline(worklist, "the processor has no dot product");
  Factors factors;
  if (instr_type(root, 0).bits != 32 || instr_type(root, 1).bits != 32 ||
      !find_factors(worklist, instr_reg(root, 1), &factors))
    return native_decline(worklist, "it is not a 32-bit sum of extensions or their products");
  Type bytes = function_type(worklist->function, factors.left);
  uint32_t opcode = opcode_named(worklist, factors.extension == G_SEXT ? "G_SDOT" : "G_UDOT");
  if (bytes.bits != 8 || bytes.lanes % 8 || bytes.scalable || opcode == TARGET_NO_OPCODE)
    return native_decline(worklist, "what is extended is not a multiple of 8 bytes");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  if (!factors.right)
    factors.right = build_i64(&builder, into_new(bytes), 1);
  Reg dots = build_dots(&builder, opcode, &factors, bytes);
  build_unary(&builder, G_VECREDUCE_ADD, into_reg(instr_reg(root, 0)), dots, 0);
  return finish(worklist);
}

// ---- Long sums ----

// The sum of one register's lanes, at twice their width.
static Reg build_long_sum(Builder *builder, uint32_t opcode, Opcode extension, Reg part, Reg zero) {
  Type type = function_type(builder->worklist->function, part);
  Type sum = type_scalar(2 * type.bits), held = type_scalar(MAX(sum.bits, 32));
  if (type_bits(type) < REGISTER_BITS / 2)
    part = build_unary(builder, extension, into_new(type_with_bits(type, sum.bits)), part, 0);
  Reg vector =
      build_unary(builder, opcode, into_new(type_vector(register_lanes(held), held)), part, 0);
  Reg lane = build_binary(builder, G_EXTRACT_VECTOR_ELT, into_new(held), vector, zero, 0);
  return sum.bits < held.bits ? build_unary(builder, G_TRUNC, into_new(sum), lane, 0) : lane;
}

static bool suits_long_sum(Type source, uint32_t result_bits) {
  if ((source.bits != 8 && source.bits != 16 && source.bits != 32) || source.scalable ||
      2 * source.bits > result_bits || source.lanes % 4 || !splits_evenly(source))
    return false;
  return result_bits == 16 ? source.lanes % 8 == 0 && source.lanes < 256
                           : result_bits == 32 || result_bits == 64;
}

bool native_ext_uaddv_to_uaddlv(Worklist *worklist, Instr *root) {
  const Instr *extension = defined_extension(worklist, instr_reg(root, 1));
  uint32_t bits = instr_type(root, 0).bits;
  if (!extension || instr_type(root, 1).bits != bits)
    return native_decline(worklist, "the operand is not a G_ZEXT or G_SEXT");
  Type source = instr_type(extension, 1), sum = type_scalar(2 * source.bits);
  uint32_t opcode = opcode_named(worklist, extension->opcode == G_SEXT ? "G_SADDLV" : "G_UADDLV");
  if (!suits_long_sum(source, bits) || opcode == TARGET_NO_OPCODE)
    return native_decline(worklist, "no instruction sums lanes of this width and number");
  if (bits > sum.bits && source.lanes > UINT64_C(1) << source.bits)
    return native_decline(worklist, "the sum could overflow twice the width of a lane");

  Builder builder = builder_before(worklist, root, BUILD_SHARED);
  Regs parts = split_into_registers(&builder, instr_reg(extension, 1));
  Reg zero = build_i64(&builder, into_new(type_scalar(64)), 0);
  vec_each (part, &parts)
    *part = build_long_sum(&builder, opcode, extension->opcode, *part, zero);
  Reg total = parts.items[0];
  for (uint32_t i = 1; i < parts.count; i++)
    total = build_binary(&builder, G_ADD, into_new(sum), total, parts.items[i], 0);
  build_resize(&builder, extension->opcode, into_reg(instr_reg(root, 0)), total);
  return finish(worklist);
}

// ---- Sums that trap on overflow ----

// The register of which an operand is the truncation, if it is asserted to lose nothing.
static Reg widened_operand(const Instr *sum, uint32_t index) {
  const Instr *truncation = operand_made_by(sum, index, G_TRUNC);
  const Instr *assertion = truncation ? operand_made_by(truncation, 1, G_ASSERT_ZEXT) : NULL;
  bool fits = assertion && assertion->operands[2].immediate == (int64_t)instr_type(sum, 0).bits;
  return fits ? instr_reg(assertion, 0) : REG_NONE;
}

static bool is_unused_on_overflow(Worklist *worklist, const Instr *sum) {
  const Instr *branch = worklist_only_user(worklist, instr_reg(sum, 1));
  if (!branch || branch->opcode != G_BRCOND || branch->block != sum->block ||
      branch != block_first_terminator(sum->block) || sum->block->successors.count > 2 ||
      !worklist_may_walk_uses(worklist, instr_reg(sum, 0)))
    return false;
  const Block *failure = branch->operands[1].block;
  Instrs users = users_of(worklist, instr_reg(sum, 0));
  return !vec_any(user, &users, (*user)->block == failure || (*user)->block == sum->block) &&
         failure->successors.count == 0;
}

bool native_simplify_uaddo(Worklist *worklist, Instr *root) {
  Function *function = worklist->function;
  Type type = instr_type(root, 0);
  Reg left = widened_operand(root, 2), right = widened_operand(root, 3);
  if (!type_is_scalar(type) || (type.bits != 8 && type.bits != 16) || !left || !right ||
      !type_equal(function_type(function, left), function_type(function, right)))
    return native_decline(worklist, "the operands are not bytes or halves cut from G_ASSERT_ZEXT");
  if (!is_unused_on_overflow(worklist, root))
    return native_decline(worklist, "an overflow does not leave for an exit that ignores the sum");

  Reg narrow = instr_reg(root, 0), overflow = instr_reg(root, 1);
  Destination wide = into_new(function_type(function, left));
  Builder builder = builder_before(worklist, root->next, BUILD_SHARED);
  finish(worklist);
  Reg sum = build_binary(&builder, G_ADD, into_reg(function_new_vreg_like(function, left)), left,
                         right, 0);
  Reg carry = function_new_vreg_like(function, left);
  build_binary(&builder, G_AND, into_reg(carry), sum, build_i64(&builder, wide, 1 << type.bits), 0);
  build_compare(&builder, ICMP_NE, into_reg(overflow), carry, build_i64(&builder, wide, 0), 0);
  build_unary(&builder, G_TRUNC, into_reg(narrow), sum, 0);
  Instrs users = users_of(worklist, narrow);
  vec_each (user, &users)
    if ((*user)->opcode == G_ZEXT && type_equal(instr_type(*user, 0), wide.type))
      worklist_replace_instr(worklist, *user, sum);
  return true;
}
