// What AMDGPU's rules can ask about floats.
#include "combiner/analysis/facts.h"
#include "combiner/native/support.h"
#include "mir/module.h"
#include "targets/amdgpu/hooks.h"

enum { CANONICAL_DEPTH = 5, LEAST_INLINE = -16, MOST_INLINE = 64 };

static bool has(const Worklist *worklist, const char *condition) {
  return answers_has_feature(worklist->answers, worklist->function, condition);
}

bool amdgpu_is_inverse_tau(const Worklist *worklist, FloatConstant value) {
  uint64_t bits = value.format == FLOAT_HALF     ? 0x3118
                  : value.format == FLOAT_SINGLE ? 0x3e22f983
                  : value.format == FLOAT_DOUBLE ? 0x3fc45f306dc9c882
                                                 : 0;
  return bits && int_limited(value.bits, UINT64_MAX) == bits && has(worklist, "inv-2pi-inline-imm");
}

static bool is_inline(Worklist *worklist, FloatConstant value) {
  static const double NUMBERS[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4};
  for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
    if (int_eq(value.bits, float_from_double(&worklist->scratch, value.format, NUMBERS[i])))
      return true;
  return amdgpu_is_inverse_tau(worklist, value) ||
         (int_fits_signed(value.bits, BYTE_BITS) && int_to_i64(value.bits) >= LEAST_INLINE &&
          int_to_i64(value.bits) <= MOST_INLINE);
}

static Datum is_free_constant(const Call *call) {
  Worklist *worklist = call->evaluation->worklist;
  Reg reg = reg_ignoring_copies(worklist, call->arguments[0].value.reg);
  FloatConstant value;
  return datum_truth(constant_float(worklist, reg, REACH_CASTS, &value) &&
                     (!worklist_has_one_use(worklist, reg) || is_inline(worklist, value)));
}

static Datum is_widened_half(const Call *call) {
  Worklist *worklist = call->evaluation->worklist;
  Reg reg = call->arguments[0].value.reg;
  const Instr *def = function_def(worklist->function, reg);
  FloatConstant value;
  if (!constant_float(worklist, reg, REACH_DIRECT, &value))
    return datum_truth(def && def->opcode == G_FPEXT && instr_type(def, 1).bits == 16);
  Arena *arena = &worklist->scratch;
  Int half = float_convert(arena, value.format, FLOAT_HALF, value.bits, ROUND_NEAREST_EVEN);
  return datum_truth(
      int_eq(value.bits, float_convert(arena, FLOAT_HALF, value.format, half, ROUND_NEAREST_EVEN)));
}

// The processor does arithmetic for these, and so flushes a denormal result if the mode says so.
static bool flushes(const Instr *def) {
  Str name = amdgpu_operation_name(def);
  if (str_consume(&name, "llvm.amdgcn."))
    return str_is_among(name, "cos cubeid cubema cubesc cubetc cvt.pkrtz div.fixup div.fmas "
                              "div.scale exp2 fdot2 fmad.ftz fmed3 fmul.legacy fract frexp.mant "
                              "log log.clamp rcp rcp.legacy rsq rsq.clamp rsq.legacy sin sqrt "
                              "tanh trig.preop");
  return str_starts_with(name, "G_AMDGPU_CVT_F32_UBYTE") ||
         str_is_among(name, "G_AMDGPU_RCP_IFLAG G_FADD G_FCEIL G_FDIV G_FFLOOR G_FLOG G_FLOG10 "
                            "G_FLOG2 G_FMA G_FMAD G_FMUL G_FNEARBYINT G_FPEXT G_FPOW G_FPTRUNC "
                            "G_FREM G_FRINT G_FSQRT G_FSUB G_INTRINSIC_FPTRUNC_ROUND "
                            "G_INTRINSIC_ROUNDEVEN G_INTRINSIC_TRUNC");
}

// Such as x * 1.0, which may be folded away and then passes a signaling NaN on.
static bool may_be_identity(Worklist *worklist, const Instr *def) {
  FloatConstant value;
  each_operand (operand, def) {
    if (!operand_is_vreg_use(operand) ||
        !constant_or_splat_float(worklist, operand->reg, UNDEF_LANES_ALLOWED, &value))
      continue;
    if (float_classify(value.format, value.bits) & FLOAT_ANY_ZERO ||
        is_plus_or_minus_one(worklist, value))
      return true;
  }
  return def->opcode == G_FPTRUNC && operand_made_by(def, 1, G_FPEXT);
}

// Here LLVM asks the IR's attributes, and not the mode.
static bool keeps_denormals(const Function *function, Type type) {
  Str value;
  bool is_given =
      (type.bits == 32 && function_has_attribute(function, "denormal-fp-math-f32", &value)) ||
      function_has_attribute(function, "denormal-fp-math", &value);
  return !is_given || str_is_among(value, "ieee ieee,ieee");
}

static bool is_canonical_within(Worklist *worklist, Reg reg, uint32_t depth) {
  const Instr *def = function_def(worklist->function, reg);
  if (!def || def->opcode == G_FCANONICALIZE)
    return def;
  Type type = instr_type(def, 0);
  FloatConstant value;
  if (constant_or_splat_float(worklist, reg, UNDEF_BITS_REFUSED, &value))
    return !(float_classify(value.format, value.bits) &
             (FLOAT_SIGNALING_NAN |
              (keeps_denormals(worklist->function, type) ? 0 : FLOAT_ANY_SUBNORMAL)));
  uint32_t sources = def->operand_count - 1;
  switch (depth ? def->opcode : OP_COPY) {
  case OP_COPY: return false;
  case G_FNEG:
  case G_FABS:
  case G_FCOPYSIGN: sources = 1; break;
  case G_FMINNUM ... G_FMAXIMUMNUM:
    if (has(worklist, "gfx9-insts") ||
        !has(worklist, type.bits == 32 ? "flush-f32" : "flush-f16-f64"))
      return true;
    break;
  case G_BUILD_VECTOR: break;
  default:
    return flushes(def) &&
           (!may_be_identity(worklist, def) || is_never_nan(worklist, reg, FLOAT_SIGNALING_NAN));
  }
  for (uint32_t i = 1; i <= sources; i++)
    if (!worklist_may_spend(worklist, sources > 2) ||
        !is_canonical_within(worklist, instr_reg(def, i), depth - 1))
      return false;
  return true;
}

static Datum is_canonical(const Call *call) {
  return datum_truth(is_canonical_within(call->evaluation->worklist, call->arguments[0].value.reg,
                                         CANONICAL_DEPTH));
}

const Builtin AMDGPU_RULE_FUNCTIONS[] = {
    BUILTIN("is_canonical(%x)", "v", TRUTH, NEVER_SIGNALING_NAN, is_canonical,
            "it is neither a signaling NaN nor a denormal that the mode would flush", 0),
    HINT("is_free_constant(%x)", "v", TRUTH, is_free_constant,
         "a float constant that fits in an instruction, or that others need in a register anyway"),
    BUILTIN("is_widened_half(%x)", "v", TRUTH, FITS_HALF, is_widened_half,
            "a G_FPEXT of a half, or a constant that a half can hold", 0),
    {0},
};
