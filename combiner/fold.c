// Decides only when LLVM's builder would fold. The values come from semantics/opcodes/meaning.h.
#include "combiner/fold.h"

#include "combiner/analysis/constants.h"
#include "mir/module.h"
#include "semantics/opcodes/meaning.h"

// Which constants an opcode is folded on.
typedef enum Sources { SOURCES_NONE, SOURCES_LANES, SOURCES_INTEGER, SOURCES_FLOATS } Sources;

enum { MOST_SOURCES = 3 };

static Sources folded_sources(uint32_t opcode) {
  switch (opcode) {
  case G_ADD ... G_UREM:
  case G_AND ... G_XOR:
  case G_SHL ... G_ASHR:
  case G_SMIN ... G_UMAX:
  case G_PTR_ADD:
  case G_ICMP:
  case G_CTLZ:
  case G_CTTZ: return SOURCES_LANES;
  case G_SEXT_INREG:
  case G_SITOFP:
  case G_UITOFP: return SOURCES_INTEGER;
  case G_FADD ... G_FMUL:
  case G_FDIV:
  case G_FREM:
  case G_FCOPYSIGN:
  case G_FMINNUM:
  case G_FMAXNUM:
  case G_FMINIMUM:
  case G_FMAXIMUM: return SOURCES_FLOATS;
  default: return SOURCES_NONE;
  }
}

// Scalars must be constants directly; a vector may stand behind copies.
static bool read_source(Worklist *worklist, Domain *d, Sources kind, const Operand *source,
                        Value *value) {
  if (!operand_is_reg(source)) {
    bool is_predicate = source->kind == OPERAND_PREDICATE;
    uint64_t number = is_predicate ? source->predicate : (uint64_t)source->immediate;
    *value = value_immediate(d, term_word(INT_WORD_BITS, number));
    return true;
  }
  if (kind == SOURCES_FLOATS) {
    FloatConstant number;
    if (!constant_float(worklist, source->reg, REACH_DIRECT, &number) || number.format == FLOAT_PPC)
      return false;
    *value = value_float(d, number.format, term_from_int(number.bits));
    return true;
  }
  const Int *lanes = constant_lanes(worklist, source->reg, REACH_DIRECT);
  if (!lanes)
    return false;
  Type type = function_type(worklist->function, source->reg);
  *value = value_new(d, type_with_element(type, type_scalar(lanes[0].width)));
  for (uint32_t i = 0; i < value_lane_count(*value); i++)
    value->lanes[i] = lane_of(term_from_int(lanes[i]));
  return kind == SOURCES_LANES || !type_is_vector(type);
}

static bool is_left_alone(Worklist *worklist, Domain *d, uint32_t opcode, Type type,
                          const Value *x) {
  switch (opcode) {
  case G_SDIV ... G_UREM:
    for (uint32_t i = 0; i < value_lane_count(x[1]); i++)
      if (term_is_true(term_is_zero(d, x[1].lanes[i].bits)))
        return true;
    return false;
  case G_PTR_ADD:
    return function_is_non_integral_space(worklist->function, type.address_space) ||
           x[1].type.bits != type.bits;
  case G_FMINNUM ... G_FMAXIMUM:
    return float_compare(type_float_format(type), term_int(x[0].lanes->bits),
                         term_int(x[1].lanes->bits)) == FLOAT_UNORDERED;
  default: return false;
  }
}

// A shift that is too long is poison, so any value will do. LLVM's is that of a shift by the width.
static void limit_amounts(Value amounts, uint32_t width) {
  for (uint32_t i = 0; i < value_lane_count(amounts); i++) {
    Term *amount = &amounts.lanes[i].bits;
    *amount = term_word(INT_WORD_BITS, int_limited(term_int(*amount), width));
  }
}

bool fold_while_building(Worklist *worklist, uint32_t opcode, Type type, const Operand *sources,
                         uint32_t source_count, Folded *folded) {
  Sources kind = folded_sources(opcode);
  if (!kind || source_count > MOST_SOURCES)
    return false;
  Domain d = {.arena = &worklist->scratch};
  Value operands[MOST_SOURCES] = {0};
  for (uint32_t i = source_count; i-- > 0;)
    if (!read_source(worklist, &d, kind, &sources[i], &operands[i]))
      return false;
  if (kind == SOURCES_FLOATS)
    type = operands[0].type; // an s16 is a bfloat if its constants say so
  if ((kind == SOURCES_FLOATS && !type_equal(type, operands[1].type)) ||
      is_left_alone(worklist, &d, opcode, type, operands))
    return false;
  if (opcode >= G_SHL && opcode <= G_ASHR)
    limit_amounts(operands[1], type.bits);
  Value result = value_new(&d, type);
  Operation operation = {opcode, flags_term(0), operands, &result, source_count, .result_count = 1};
  operation.true_is_all_ones = answers_true_value(worklist->answers, type_is_vector(type)) < 0;
  Term undefined = term_bool(false);
  if (!meaning_apply(&d, &operation, &undefined))
    return false;
  Int *lanes = arena_array(d.arena, Int, value_lane_count(result));
  for (uint32_t i = 0; i < value_lane_count(result); i++)
    lanes[i] = term_int(result.lanes[i].bits);
  bool is_float = opcode_info(opcode)->types[0].elements == ELEMENT_FLOAT;
  *folded = (Folded){lanes, is_float ? type_float_format(type) : FLOAT_NONE};
  return true;
}
