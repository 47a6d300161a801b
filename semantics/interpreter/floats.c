// How a function's attributes and floating-point environment affect its float operations.
#include "semantics/interpreter/execute.h"
#include "semantics/term/graph.h"

enum { SINGLE_BITS = 32 };

Flags interpreter_granted_flags(const Function *function) {
  static const struct {
    char name[sizeof "no-signed-zeros-fp-math"];
    Flags flags;
  } grants[] = {
      {"no-nans-fp-math", FLAG_NNAN},
      {"no-infs-fp-math", FLAG_NINF},
      {"no-signed-zeros-fp-math", FLAG_NSZ},
      {"approx-func-fp-math", FLAG_AFN},
      {"unsafe-fp-math", FLAGS_FAST_MATH & ~FLAGS_POISON},
  };
  Flags flags = 0;
  Str value;
  for (size_t i = 0; function->ir && i < COUNT_OF(grants); i++)
    if (function_has_attribute(function, grants[i].name, &value) && str_contains(value, "true"))
      flags |= grants[i].flags;
  return flags;
}

void interpreter_heed_loose_flags(Interpreter *m, const Operation *operation, uint32_t leeways) {
  Domain *d = m->d;
  const Graph *graph = graph_of(d);
  for (uint32_t i = leeways; i < graph->leeways.count; i++)
    if (graph->leeways.items[i].leeway.kind == LEEWAY_FLAGS)
      return;
  Term flags = term_and(d, operation->flags, flags_term(MEANING_LOOSE_FLAGS));
  for (uint32_t i = 0; i < value_lane_count(*operation->results); i++) {
    Term *bits = &operation->results->lanes[i].bits;
    *bits = term_xor(d, *bits, term_leeway(d, (Leeway){LEEWAY_FLAGS, flags, *bits}, bits->width));
  }
}

static bool says_flush(const Function *function, const char *attribute, bool otherwise) {
  Str value;
  if (!function->ir || !function_has_attribute(function, attribute, &value))
    return otherwise;
  return str_contains(value, "sign") || str_contains(value, "zero") ||
         str_contains(value, "dynamic");
}

static bool mode_flushes(const Field *mode, const char *input, const char *output) {
  return str_is(field_text(mode, input), "false") || str_is(field_text(mode, output), "false");
}

FloatMode interpreter_float_mode(const Function *function) {
  const Field *mode = field_find(field_find(&function->header, "machineFunctionInfo"), "mode");
  bool all =
      says_flush(function, "denormal-fp-math", says_flush(function, "denormal_fpenv", false));
  FloatMode result = 0;
  if (says_flush(function, "denormal-fp-math-f32", all) ||
      mode_flushes(mode, "fp32-input-denormals", "fp32-output-denormals"))
    result |= FLUSHES_SINGLE;
  if (all || mode_flushes(mode, "fp64-fp16-input-denormals", "fp64-fp16-output-denormals"))
    result |= FLUSHES_OTHERS;
  if (function->ir && function_has_attribute(function, "strictfp", NULL))
    result |= ROUNDS_DYNAMICALLY;
  return result;
}

static bool only_moves_bits(Opcode opcode) {
  return opcode == G_FNEG || opcode == G_FABS || opcode == G_FCOPYSIGN || opcode == G_FCONSTANT ||
         opcode == G_IS_FPCLASS;
}

// The results come first.
static Value slot_value(const Operation *operation, uint32_t slot) {
  return slot < operation->result_count ? operation->results[slot]
                                        : operation->operands[slot - operation->result_count];
}

// When the mode may change that lane of the result.
static Term is_affected(const Interpreter *m, const Operation *operation, uint32_t lane) {
  Domain *d = m->d;
  const OpcodeInfo *info = opcode_info(operation->opcode);
  Term affected = term_bool(false);
  for (uint32_t i = 0;
       i < MIN(info->slot_count, operation->result_count + operation->operand_count); i++) {
    uint8_t type = info->slots[i].type_index;
    if (type == SLOT_UNTYPED || info->types[type].elements != ELEMENT_FLOAT)
      continue;
    Value value = slot_value(operation, i);
    bool flushes =
        m->float_mode & (value.type.bits == SINGLE_BITS ? FLUSHES_SINGLE : FLUSHES_OTHERS);
    // A subnormal may also arise on the way to the result.
    bool has_steps = operation->opcode == G_FMAD || operation->opcode == G_FPOWI ||
                     value_lane_count(value) != value_lane_count(operation->results[0]);
    if (m->float_mode & ROUNDS_DYNAMICALLY || (flushes && has_steps))
      return term_bool(true);
    if (flushes && type_float_format(value.type))
      affected = term_or(d, affected,
                         term_float_is(d, type_float_format(value.type), value.lanes[lane].bits,
                                       FLOAT_ANY_SUBNORMAL));
  }
  return affected;
}

static Term unknown_result(Interpreter *m, const Operation *operation, uint32_t result,
                           uint32_t lane) {
  Domain *d = m->d;
  uint32_t width = operation->results[result].type.bits;
  if (m->environment->kind != ENVIRONMENT_SYMBOLIC)
    return partial_unknown(d, width);
  Term arguments = m->float_mode & ROUNDS_DYNAMICALLY ? m->path.call_count : term_bool(false);
  for (const Value *x = operation->operands; x < operation->operands + operation->operand_count;
       x++)
    for (uint32_t i = 0; i < value_lane_count(*x); i++)
      if (i == lane || value_lane_count(*x) != value_lane_count(operation->results[0]))
        arguments = term_concat(d, arguments, x->lanes[i].bits);
  return term_apply(d, hash_combine(hash_pair(operation->opcode, result), m->float_mode), arguments,
                    width);
}

void interpreter_heed_float_mode(Interpreter *m, const Instr *instr, const Operation *operation) {
  Environment *w = m->environment;
  for (uint32_t i = 0;
       !only_moves_bits(operation->opcode) && i < value_lane_count(operation->results[0]); i++) {
    Term affected = is_affected(m, operation, i);
    if (term_is_false(affected))
      continue;
    environment_beware(w, "it depends on how subnormals are flushed, or on the rounding mode");
    if (w->kind == ENVIRONMENT_SYMBOLIC && !w->is_wary)
      return;
    if (w->kind != ENVIRONMENT_SYMBOLIC && m->d->mode == CHOOSE_SYMBOLIC) {
      interpreter_stop(m, STOP_UNKNOWN);
      return;
    }
    if (w->kind != ENVIRONMENT_SYMBOLIC && !m->saw_opaque)
      m->saw_opaque = instr;
    for (uint32_t k = 0; k < operation->result_count; k++) {
      Term *bits =
          &operation->results[k].lanes[MIN(i, value_lane_count(operation->results[k]) - 1)].bits;
      *bits = term_ite(m->d, affected, unknown_result(m, operation, k, i), *bits);
    }
  }
}
