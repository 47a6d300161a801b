// Folds a G_FNEG into the instruction that computes its operand.
#include "combiner/native/support.h"
#include "mir/module.h"
#include "targets/amdgpu/hooks.h"

Str amdgpu_operation_name(const Instr *instr) {
  const Target *target = instr->block->function->target;
  uint32_t defs = instr_def_count(instr);
  if (defs < instr->operand_count && instr->operands[defs].kind == OPERAND_INTRINSIC)
    return target_intrinsic_name(target, instr->operands[defs].intrinsic);
  return target_opcode_name(target, instr->opcode);
}

static uint32_t first_source(const Instr *instr) {
  return instr->operands[1].kind == OPERAND_INTRINSIC ? 2 : 1;
}

// How a negation folds into an operation: by negating all its sources, but for a product only one
// of the first two.
typedef struct Negation {
  char name[28];
  bool is_product;
  bool may_flip_zero;
  bool is_median;    // a NaN makes it a minimum, of the negated sources too
  char opposite[24]; // a minimum also becomes a maximum
} Negation;

static const Negation *negation_of(const Instr *instr) {
  static const Negation negations[] = {
      {"G_FADD", .may_flip_zero = true},
      {"G_FSUB", .may_flip_zero = true},
      {"G_FMUL", .is_product = true},
      {"G_FMA", .is_product = true, .may_flip_zero = true},
      {"G_FMAD", .is_product = true, .may_flip_zero = true},
      {"G_FMINNUM", .opposite = "G_FMAXNUM"},
      {"G_FMAXNUM", .opposite = "G_FMINNUM"},
      {"G_FMINNUM_IEEE", .opposite = "G_FMAXNUM_IEEE"},
      {"G_FMAXNUM_IEEE", .opposite = "G_FMINNUM_IEEE"},
      {"G_FMINIMUM", .opposite = "G_FMAXIMUM"},
      {"G_FMAXIMUM", .opposite = "G_FMINIMUM"},
      {"G_AMDGPU_FMIN_LEGACY", .opposite = "G_AMDGPU_FMAX_LEGACY"},
      {"G_AMDGPU_FMAX_LEGACY", .opposite = "G_AMDGPU_FMIN_LEGACY"},
      {.name = "G_FSIN"},
      {.name = "G_FPEXT"},
      {.name = "G_FPTRUNC"},
      {.name = "G_FRINT"},
      {.name = "G_FNEARBYINT"},
      {.name = "G_FCANONICALIZE"},
      {.name = "G_INTRINSIC_TRUNC"},
      {.name = "G_INTRINSIC_ROUND"},
      {.name = "G_INTRINSIC_ROUNDEVEN"},
      {.name = "G_AMDGPU_RCP_IFLAG"},
      {.name = "llvm.amdgcn.rcp"},
      {.name = "llvm.amdgcn.rcp.legacy"},
      {.name = "llvm.amdgcn.sin"},
      {"llvm.amdgcn.fmed3", .may_flip_zero = true, .is_median = true},
      {"llvm.amdgcn.fmul.legacy", .is_product = true, .may_flip_zero = true},
      {"llvm.amdgcn.fma.legacy", .is_product = true, .may_flip_zero = true},
  };
  Str name = amdgpu_operation_name(instr);
  for (size_t i = 0; i < COUNT_OF(negations); i++)
    if (str_is(name, negations[i].name))
      return &negations[i];
  return NULL;
}

static bool can_negate_sources(const Instr *user) {
  switch (user->opcode) {
  case OP_COPY:
  case OP_INLINEASM:
  case OP_INLINEASM_BR:
  case G_SELECT:
  case G_FDIV:
  case G_FREM:
  case G_INTRINSIC_W_SIDE_EFFECTS:
  case G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS:
  case G_BITCAST:
  case G_ANYEXT:
  case G_BUILD_VECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_PHI: return false;
  default: break;
  }
  Str name = amdgpu_operation_name(user);
  bool interpolates = str_starts_with(name, "llvm.amdgcn.interp.") && !str_contains(name, "inreg");
  return !user->memory_count && !interpolates && !str_is(name, "llvm.amdgcn.div.scale");
}

// Only the long encoding has room to negate a source.
static bool is_long_already(const Instr *user) {
  return user->operand_count > 2 + (user->operand_count > 1 ? first_source(user) : 0) ||
         (operand_is_reg(user->operands) && instr_type(user, 0).bits == 64);
}

// Whether every user could negate the value itself, and at most `growing` would get longer.
static bool users_negate(Worklist *worklist, Reg reg, uint32_t growing) {
  Instrs users = users_of(worklist, reg);
  vec_each (user, &users)
    if (!can_negate_sources(*user) || (!is_long_already(*user) && growing-- == 0))
      return false;
  return true;
}

// 0 and 1 / 2pi fit in an instruction, and their negations do not.
static bool is_cheaper_than_negation(Worklist *worklist, Reg reg) {
  FloatConstant value;
  if (!constant_or_splat_float(worklist, reg, UNDEF_LANES_ALLOWED, &value))
    return false;
  return int_is_zero(value.bits) || amdgpu_is_inverse_tau(worklist, value);
}

static void negate_source(Builder *builder, Instr *instr, uint32_t index) {
  const Instr *negation = operand_made_by(instr, index, G_FNEG);
  worklist_set_reg(builder->worklist, instr, index,
                   negation ? instr_reg(negation, 1)
                            : build_unary(builder, G_FNEG, into_new(instr_type(instr, index)),
                                          instr_reg(instr, index), 0));
}

static void negate_result(Worklist *worklist, Instr *instr, const Negation *negation) {
  Builder builder = builder_before(worklist, instr, BUILD_SHARED);
  uint32_t index = first_source(instr);
  if (negation->is_product) {
    negate_source(&builder, instr, operand_made_by(instr, index, G_FNEG) ? index : index + 1);
    index += 2;
  }
  for (; index < instr->operand_count && operand_is_vreg(&instr->operands[index]); index++)
    negate_source(&builder, instr, index);
  if (negation->opposite[0]) {
    worklist_changing(worklist, instr);
    instr->opcode = opcode_named(worklist, negation->opposite);
    worklist_changed(worklist, instr);
  }
}

static bool ignores_sign_of_zero(const Instr *instr) {
  Str value;
  return (instr->flags & FLAG_NSZ) ||
         (function_has_attribute(instr->block->function, "no-signed-zeros-fp-math", &value) &&
          str_is(value, "true"));
}

static bool is_worth_folding(Worklist *worklist, Reg negated, Reg source) {
  enum { MOST_GROWING = 4 };
  if (!worklist_may_walk_uses(worklist, negated) || !worklist_may_walk_uses(worklist, source))
    return false;
  if (worklist_has_one_use(worklist, source))
    return !users_negate(worklist, negated, 0);
  return !users_negate(worklist, negated, MOST_GROWING) &&
         users_negate(worklist, source, MOST_GROWING);
}

bool native_foldable_fneg(Worklist *worklist, Instr *root) {
  Reg source = instr_reg(root, 1);
  Instr *def = operand_def_of(root, 1);
  const Negation *negation = def ? negation_of(def) : NULL;
  if (!negation)
    return native_decline(worklist, "the operand's def cannot give its own negation");
  if (negation->may_flip_zero && !ignores_sign_of_zero(def))
    return native_decline(worklist, "the operand's def is not nsz");
  if (negation->is_median && !(def->flags & FLAG_NNAN))
    return native_decline(worklist, "the median is not nnan");
  if (negation->opposite[0] && is_cheaper_than_negation(worklist, instr_reg(def, 2)))
    return native_decline(worklist, "the constant is cheaper than its negation");
  if (!is_worth_folding(worklist, instr_reg(root, 0), source))
    return native_decline(worklist,
                          "its users negate for free, or the operand's other users cannot");

  negate_result(worklist, def, negation);
  if (worklist_has_one_use(worklist, source)) {
    worklist_replace_instr(worklist, root, source);
    return true;
  }
  Reg negated = function_new_vreg(worklist->function, instr_type(root, 0));
  worklist_set_reg(worklist, def, 0, negated);
  worklist_replace_reg(worklist, instr_reg(root, 0), negated);
  // The root's flags need not hold for the other users.
  Flags flags = root->flags & (def->flags | ~(Flags)(FLAGS_POISON | FLAG_NSZ));
  Builder builder = builder_before(worklist, def->next ? def->next : def, BUILD_SHARED);
  builder.position = def->next;
  build_unary(&builder, G_FNEG, into_reg(source), negated, flags);
  return finish(worklist);
}
