// Functions that query the analyses about a register.
#include "combiner/analysis/constants.h"
#include "combiner/analysis/facts.h"
#include "combiner/analysis/known_bits.h"
#include "combiner/dead_code.h"
#include "language/builtin.h"

static Worklist *worklist_of(const Call *call) { return call->evaluation->worklist; }
static Reg reg_at(const Call *call, uint32_t index) { return call->arguments[index].value.reg; }
static const Instr *def_at(const Call *call, uint32_t index) {
  return function_def(worklist_of(call)->function, reg_at(call, index));
}

static Datum known_zero(const Call *call) {
  return datum_bits(known_bits(worklist_of(call), reg_at(call, 0)).zero);
}
static Datum known_one(const Call *call) {
  return datum_bits(known_bits(worklist_of(call), reg_at(call, 0)).one);
}
static Datum sign_bits(const Call *call) {
  return datum_number(known_sign_bits(worklist_of(call), reg_at(call, 0)));
}
static Datum power_of_two(const Call *call) {
  return datum_truth(is_power_of_two(worklist_of(call), reg_at(call, 0)));
}
static Datum never_indefinite(const Call *call) {
  return datum_truth(is_never_indefinite(worklist_of(call), reg_at(call, 0), call_variant(call)));
}
static Datum is_seen_undef(const Call *call) {
  return datum_truth(shows_undef(worklist_of(call), reg_at(call, 0)));
}
static Datum never_nan(const Call *call) {
  return datum_truth(is_never_nan(worklist_of(call), reg_at(call, 0), call_variant(call)));
}
static Datum same_value(const Call *call) {
  return datum_truth(have_equal_defs(worklist_of(call), reg_at(call, 0), reg_at(call, 1)));
}
static Datum same_register(const Call *call) {
  return datum_truth(reg_at(call, 0) == reg_at(call, 1));
}

static Datum uses(const Call *call) {
  return datum_number(function_use_count(worklist_of(call)->function, reg_at(call, 0)));
}
static Datum is_unused(const Call *call) {
  return datum_truth(!function_use_count(worklist_of(call)->function, reg_at(call, 0)));
}
static Datum one_user(const Call *call) {
  return datum_truth(worklist_only_user(worklist_of(call), reg_at(call, 0)) != NULL);
}
static Datum used_by(const Call *call) {
  if (!worklist_may_walk_uses(worklist_of(call), reg_at(call, 0)))
    return call_failure(call);
  each_use (use, worklist_of(call)->function, reg_at(call, 0))
    if (use->parent->opcode == call->arguments[1].opcode)
      return datum_truth(true);
  return datum_truth(false);
}
static Datum only_stored(const Call *call) {
  if (!worklist_may_walk_uses(worklist_of(call), reg_at(call, 0)))
    return call_failure(call);
  each_use (use, worklist_of(call)->function, reg_at(call, 0))
    if (!(use->state & REG_DEBUG) && !(instr_effects(use->parent) & DESC_MAY_STORE))
      return datum_truth(false);
  return datum_truth(true);
}
static Datum same_block(const Call *call) {
  const Instr *a = def_at(call, 0), *b = def_at(call, 1);
  return datum_truth(a && b && a->block == b->block);
}
static Datum can_replace(const Call *call) {
  return datum_truth(worklist_can_replace(worklist_of(call), reg_at(call, 0), reg_at(call, 1)));
}

static Datum bank_of(const Call *call) {
  return datum_identifier(function_bank(worklist_of(call)->function, reg_at(call, 0)));
}

static Datum copy_in_bank(const Call *call) {
  Worklist *worklist = worklist_of(call);
  Function *function = worklist->function;
  Register given = call->arguments[0].value;
  RegBank bank = (RegBank)call->arguments[1].term.word;
  Reg source = given.reg;
  const Instr *def = function_def(function, source);
  if (def && def->opcode == OP_COPY && reg_ignoring_copies(worklist, source) != source)
    source = instr_reg(def, 1);
  if (function_bank(function, source) == bank)
    return datum_register(function, source);
  if (!worklist->root || !worklist_may_walk_uses(worklist, source))
    return call->arguments[0];
  each_use (use, function, source) {
    const Instr *copy = use->parent;
    if (copy->opcode == OP_COPY && copy != worklist->root && !use->subreg &&
        operand_is_vreg(copy->operands) && type_equal(instr_type(copy, 0), given.type) &&
        function_bank(function, instr_reg(copy, 0)) == bank &&
        instr_dominates(worklist_dominators(worklist), copy, worklist->root))
      return datum_register(function, instr_reg(copy, 0));
  }
  return call->arguments[0];
}

static Datum lane_source(const Call *call) {
  Worklist *worklist = worklist_of(call);
  Int wanted = term_int(call->arguments[1].term), written;
  Reg source = reg_at(call, 0);
  // Unreachable code may have a cycle.
  for (uint32_t left = worklist->function->instr_id_count; left; left--) {
    const Instr *def = def_with_opcode(worklist, source, G_INSERT_VECTOR_ELT);
    if (!def || !constant_int(worklist, instr_reg(def, 3), REACH_CASTS, &written) ||
        int_limited(written, UINT64_MAX) == int_limited(wanted, UINT64_MAX))
      break;
    source = instr_reg(def, 1);
  }
  return datum_register(worklist->function, source);
}

static Datum has_listed_opcode(const Call *call, const Instr *instr) {
  bool is_listed = false;
  for (uint32_t i = 1; instr && i < call->expr->argument_count; i++)
    is_listed |= instr->opcode == call->arguments[i].opcode;
  return datum_truth(is_listed);
}
static Datum defined_by(const Call *call) {
  return has_listed_opcode(call, call_variant(call)
                                     ? def_ignoring_copies(worklist_of(call), reg_at(call, 0))
                                     : def_at(call, 0));
}
static Datum feeds(const Call *call) {
  Reg reg = reg_at(call, 0);
  bool has_one = reg_is_virtual(reg) && worklist_has_one_use(worklist_of(call), reg);
  return has_listed_opcode(call, has_one ? worklist_only_user(worklist_of(call), reg) : NULL);
}

static Datum is_constant(const Call *call) {
  Int value;
  return datum_truth(
      constant_or_splat_int(worklist_of(call), reg_at(call, 0), REACH_CASTS, &value));
}
static Datum holds_bits(const Call *call) {
  FloatConstant value;
  if (!constant_or_splat(worklist_of(call), reg_at(call, 0), LITERAL_BITS, REACH_CASTS,
                         UNDEF_LANES_REFUSED, &value))
    return datum_truth(false);
  return (Datum){.term = data_equal(call->evaluation, KIND_BITS, datum_bits(value.bits),
                                    KIND_NUMBER, call->arguments[1])};
}
static Datum is_float_constant(const Call *call) {
  FloatConstant value;
  return datum_truth(
      constant_or_splat_float(worklist_of(call), reg_at(call, 0), UNDEF_LANES_ALLOWED, &value));
}
static bool is_scalar_constant(Worklist *worklist, Reg reg, bool is_float) {
  FloatConstant value;
  return is_float ? constant_float(worklist, reg, REACH_CASTS, &value)
                  : constant_int(worklist, reg, REACH_CASTS, &value.bits);
}
static Datum has_constant_lanes(const Call *call) {
  const Instr *def = def_ignoring_copies(worklist_of(call), reg_at(call, 0));
  if (!def || (def->opcode != G_BUILD_VECTOR && def->opcode != G_SPLAT_VECTOR))
    return datum_truth(is_scalar_constant(worklist_of(call), reg_at(call, 0), call_variant(call)));
  for (uint32_t i = 1; i < def->operand_count; i++)
    if (!is_scalar_constant(worklist_of(call), instr_reg(def, i), call_variant(call)))
      return datum_truth(false);
  return datum_truth(true);
}
static Datum constant_like(const Call *call) {
  return datum_truth(is_constant_like(worklist_of(call), reg_at(call, 0), call_variant(call)));
}

const Builtin SAME_REGISTER =
    BUILTIN("==", "vv", TRUTH, SAME_VALUE, same_register, "both are one register", 0);

const Builtin *const BANK_OF = FACT_BUILTINS;

const Builtin FACT_BUILTINS[] = {
    HINT("bank(%x)", "v", BANK, bank_of, "its register bank, or that of its class"),
    BUILTIN("copy_in_bank(%x, BANK)", "vk", VALUE, COPY, copy_in_bank,
            "what %x copies, or the first copy of that above the root, in the bank; else %x", 0),
    BUILTIN("lane_source(%v, C)", "vb", VALUE, SAME_LANE, lane_source,
            "%v before the G_INSERT_VECTOR_ELTs that gave it constant lanes other than C", 0),
    BUILTIN("known_zero(%x)", "v", BITS, KNOWN_ZERO, known_zero, "the bits known to be 0", 0),
    BUILTIN("known_one(%x)", "v", BITS, KNOWN_ONE, known_one, "the bits known to be 1", 0),
    BUILTIN("sign_bits(%x)", "v", NUMBER, SIGN_BITS, sign_bits,
            "how many leading bits are known to equal the sign bit, itself included", 0),
    BUILTIN("known_power_of_two(%x)", "v", TRUTH, POWER_OF_TWO, power_of_two,
            "each lane is known to have exactly one bit set", 0),
    BUILTIN("never_poison(%x)", "v", TRUTH, NEVER_POISON, never_indefinite,
            "it is known not to be poison", INDEFINITE_POISON),
    BUILTIN("never_undef_or_poison(%x)", "v", TRUTH, NEVER_UNDEF_OR_POISON, never_indefinite,
            "it is known to be neither", INDEFINITE_ANY),
    BUILTIN("shows_undef(%x)", "v", TRUTH, SHOWS_UNDEF, is_seen_undef,
            "it is undef, or is seen to be computed from undef or a G_ANYEXT", 0),
    BUILTIN("never_nan(%x)", "v", TRUTH, NEVER_NAN, never_nan, "it is known not to be a NaN",
            FLOAT_ANY_NAN),
    BUILTIN("never_signaling_nan(%x)", "v", TRUTH, NEVER_SIGNALING_NAN, never_nan,
            "it is known not to be a signaling NaN", FLOAT_SIGNALING_NAN),
    BUILTIN("same_value(%x, %y)", "vv", TRUTH, SAME_VALUE, same_value,
            "both are known to hold one value", 0),
    HINT("uses(%x)", "v", NUMBER, uses, "the operands that read it, but for debug instructions"),
    BUILTIN("is_unused(%x)", "v", TRUTH, UNUSED, is_unused,
            "nothing reads this result of the root, so it may be given any value", 0),
    HINT("one_user(%x)", "v", TRUTH, one_user, "one instruction reads it, however often"),
    HINT("used_by(%x, OPCODE)", "vo", TRUTH, used_by, "an instruction with that opcode reads it"),
    HINT("only_stored(%x)", "v", TRUTH, only_stored, "every instruction that reads it may store"),
    HINT("same_block(%x, %y)", "vv", TRUTH, same_block, "both are defined in one block"),
    HINT("can_replace(%x, %y)", "vv", TRUTH, can_replace, "%y has the type, class and bank for %x"),
    HINT("defined_by(%x, OPCODE...)", "vo+", TRUTH, defined_by, "its def has one of the opcodes"),
    BUILTIN("comes_from(%x, OPCODE...)", "vo+", TRUTH, NOTHING, defined_by,
            "the same, looking through copies", true),
    HINT("feeds(%x, OPCODE...)", "vo+", TRUTH, feeds, "it has one use, by one of the opcodes"),
    HINT("is_constant(%x)", "v", TRUTH, is_constant, "`%x is C` would match"),
    HINT("holds_bits(%x, N)", "vn", TRUTH, holds_bits, "`%x is raw N` would match"),
    HINT("is_float_constant(%x)", "v", TRUTH, is_float_constant,
         "`%x is loose float F` would match"),
    HINT("has_constant_lanes(%x)", "v", TRUTH, has_constant_lanes,
         "each lane is an integer constant, not always the same"),
    BUILTIN("has_float_lanes(%x)", "v", TRUTH, NOTHING, has_constant_lanes,
            "the same, of float constants", true),
    HINT("is_literal(%x)", "v", TRUTH, constant_like,
         "directly an integer constant or undef, or a vector built of such"),
    BUILTIN("is_literal_or_float(%x)", "v", TRUTH, NOTHING, constant_like,
            "the same, with float constants", CONSTANT_OR_FLOAT),
    {0},
};
