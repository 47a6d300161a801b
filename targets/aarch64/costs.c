// What AArch64's rules can ask about the cost of a constant or a comparison.
#include "combiner/native/support.h"
#include "targets/aarch64/hooks.h"

enum { LONGEST_EXTENDED_SHIFT = 4 };

// A run of ones, rotated and repeated.
static bool is_logical_immediate(uint32_t word) {
  uint32_t period = 32;
  while (period > 2 && word == (word >> period / 2 | word << (32 - period / 2)))
    period /= 2;
  uint32_t edges = word ^ (word >> 1 | word << 31);
  return (uint32_t)__builtin_popcount(edges) * period == 2 * 32;
}

static Datum moves_to_make(const Call *call) {
  Int constant = term_int(call->arguments[0].term);
  uint32_t word = (uint32_t)int_to_u64(int_zext(call->evaluation->domain->arena, constant, 32));
  uint16_t low = (uint16_t)word, high = word >> 16;
  bool is_one = !low || !high || low == UINT16_MAX || high == UINT16_MAX;
  return datum_number(is_one || is_logical_immediate(word) ? 1 : 2);
}

// UINT64_MAX if it is no constant, or a greater one.
static uint64_t constant_in(Worklist *worklist, const Instr *instr, uint32_t index) {
  Int value;
  return constant_int(worklist, instr_reg(instr, index), REACH_CASTS, &value)
             ? int_limited(value, UINT64_MAX)
             : UINT64_MAX;
}

static bool is_extension(Worklist *worklist, const Instr *def) {
  uint64_t mask = def && def->opcode == G_AND ? constant_in(worklist, def, 2) : 0;
  return (def && def->opcode == G_SEXT_INREG) || mask == UINT8_MAX || mask == UINT16_MAX ||
         mask == UINT32_MAX;
}

static uint32_t count_folded(Worklist *worklist, Reg reg) {
  const Instr *def = def_ignoring_copies(worklist, reg);
  if (!def || !worklist_has_one_use(worklist, reg))
    return 0;
  if (def->opcode != G_SHL && def->opcode != G_LSHR && def->opcode != G_ASHR)
    return is_extension(worklist, def);
  uint64_t amount = constant_in(worklist, def, 2);
  Type type = instr_type(def, 0);
  if (amount != UINT64_MAX &&
      is_extension(worklist, def_ignoring_copies(worklist, instr_reg(def, 1))))
    return amount <= LONGEST_EXTENDED_SHIFT ? 2 : 1;
  return !type_is_vector(type) && (type.bits == 32 || type.bits == 64) && amount < type.bits;
}

// A negation is free where the comparison can add instead.
static Datum folded_by_compare(const Call *call) {
  Worklist *worklist = call->evaluation->worklist;
  Reg reg = call->arguments[0].value.reg;
  Predicate predicate = predicate_of(call->arguments[1]);
  const Instr *difference = def_with_opcode(worklist, reg, G_SUB);
  if (difference && constant_in(worklist, difference, 1) == 0 &&
      (predicate_is_equality(predicate) ||
       (predicate_is_signed(predicate) && difference->flags & FLAG_NSW)))
    reg = instr_reg(difference, 2);
  return datum_number(count_folded(worklist, reg));
}

static Datum is_compare_immediate(const Call *call) {
  Int value;
  return datum_truth(
      constant_int(call->evaluation->worklist, call->arguments[0].value.reg, REACH_CASTS, &value) &&
      is_arithmetic_immediate(int_limited(value, UINT64_MAX)));
}

const Builtin AARCH64_RULE_FUNCTIONS[] = {
    HINT("moves_to_make(C)", "b", NUMBER, moves_to_make,
         "the instructions that put the low 32 bits of C in a register"),
    HINT("folded_by_compare(%x, P)", "vp", NUMBER, folded_by_compare,
         "the shifts and extensions that a comparison could do to its second operand for free"),
    HINT("is_compare_immediate(%x)", "v", TRUTH, is_compare_immediate,
         "it is a constant that fits in a comparison"),
    {0},
};
