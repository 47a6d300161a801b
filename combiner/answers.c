#include "combiner/answer_lines.h"

#include "mir/module.h"

#include <stdio.h>

static const struct {
  char name[32];
  uint32_t type_count;
} questions[] = {
#define X(constant, name, type_count) {name, type_count},
    TARGET_QUESTIONS(X)
#undef X
};

TargetAnswers answers_of_target(const Target *target) {
  return (TargetAnswers){.scalar_booleans = target_convention(target, CONVENTION_SCALAR_BOOLEANS),
                         .vector_booleans = target_convention(target, CONVENTION_VECTOR_BOOLEANS),
                         .vector_index_bits = target_vector_index_bits(target)};
}

bool question_find(Str name, Question *question) {
  for (*question = 0; *question < QUESTION_COUNT; ++*question)
    if (str_is(name, questions[*question].name))
      return true;
  return false;
}

// One question put to the lines of a topic.
typedef struct Inquiry {
  const TargetAnswers *answers;
  const Function *function;
  const Type *types;
  uint32_t count;
  const AnswerLink *next;
} Inquiry;

static Inquiry inquire(const TargetAnswers *answers, const Function *function, uint32_t topic,
                       const Type *types, uint32_t count) {
  return (Inquiry){answers, function, types, count,
                   answers->index ? answers->index->topics[topic] : NULL};
}

static bool is_same_type(Type pattern, Type type) {
  if (type_has_pointers(type))
    type.bits = 0;
  return type_identical(pattern, type_erased(type));
}

static bool fits(TypePattern pattern, Type type) {
  switch (pattern.kind) {
  case PATTERN_EXACT: return is_same_type(pattern.type, type);
  case PATTERN_LANE: return is_same_type(pattern.type, type_element(type));
  case PATTERN_SCALAR: return !type_is_vector(type);
  case PATTERN_UP_TO: return !type_is_vector(type) && type.bits <= pattern.type.bits;
  case PATTERN_MULTIPLE: return type_bits(type) % pattern.type.bits == 0;
  default: return true;
  }
}

static bool is_in(const TypeSet *set, Type type) {
  return vec_any(pattern, set, fits(*pattern, type)) || set->count == 0;
}

// The last mention of a feature decides; without one, the CPU does.
static bool has_feature(const Inquiry *inquiry, Str name) {
  const MapValue *entry = map_find(&inquiry->answers->index->features, name);
  const char *sources = entry ? entry->constant : "";
  Str cpu = inquiry->function->cpu;
  bool has = str_is_among(cpu.size ? cpu : STR("generic"), sources);
  for (Str features = inquiry->function->features; features.size;) {
    Str feature = str_cut(&features, ',');
    if (str_equal(str_drop(feature, 1), name))
      has = feature.data[0] == '+';
    else
      has |= str_is_among(feature, sources);
  }
  return has;
}

// In MIR the mode that AMDGPU records counts, and the function's attributes do not. A key that is
// left out is true.
static bool is_in_mode(const Function *function, Str key) {
  const Field *mode = field_find(field_find(&function->header, "machineFunctionInfo"), "mode");
  char name[32];
  snprintf(name, sizeof name, "%.*s", STR_ARG(key));
  return !field_find(mode, name) || field_is_true(mode, name);
}

static bool flushes_denormals(const Function *function, bool is_single) {
  return !is_in_mode(function,
                     is_single ? STR("fp32-input-denormals") : STR("fp64-fp16-input-denormals")) &&
         !is_in_mode(function,
                     is_single ? STR("fp32-output-denormals") : STR("fp64-fp16-output-denormals"));
}

static bool holds(const Inquiry *inquiry, Str name) {
  if (str_is(name, "narrowing"))
    return inquiry->count > 1 && type_bits(inquiry->types[1]) < type_bits(inquiry->types[0]);
  if (str_is(name, "minsize"))
    return function_has_attribute(inquiry->function, "minsize", NULL);
  if (str_is(name, "flush-f32") || str_is(name, "flush-f16-f64"))
    return flushes_denormals(inquiry->function, str_is(name, "flush-f32"));
  if (str_is(name, "64-bit-pointers"))
    return function_pointer_type(inquiry->function, 0).bits == 64;
  if (str_consume(&name, "mode."))
    return is_in_mode(inquiry->function, name);
  return has_feature(inquiry, name);
}

bool answers_condition_holds(const TargetAnswers *answers, const Function *function, Str name) {
  return answers->index && holds(&(Inquiry){.answers = answers, .function = function}, name);
}

static bool applies(const Inquiry *inquiry, const AnswerLine *line) {
  for (uint32_t i = 0; i < MIN(inquiry->count, (uint32_t)OPCODE_MAX_TYPES); i++)
    if (!is_in(&line->sets[i], inquiry->types[i]))
      return false;
  vec_each (condition, &line->conditions)
    if (holds(inquiry, condition->name) == condition->is_negated)
      return false;
  return true;
}

// The lines that apply, last first; then NULL.
static const AnswerLine *next_answer(Inquiry *inquiry) {
  while (inquiry->next) {
    const AnswerLine *line = inquiry->next->line;
    inquiry->next = inquiry->next->next;
    if (applies(inquiry, line))
      return line;
  }
  return NULL;
}

bool answers_say(const TargetAnswers *answers, const Function *function, Question question,
                 Type first, Type second) {
  Type types[] = {first, second};
  Inquiry inquiry = inquire(answers, function, question, types, questions[question].type_count);
  return next_answer(&inquiry) != NULL;
}

Legality answers_legality(const TargetAnswers *answers, const Function *function, Opcode opcode,
                          const Type *types, uint32_t count) {
  if (opcode_is_target(opcode))
    return LEGALITY_LEGAL; // the legalizer leaves them alone
  Inquiry inquiry = inquire(answers, function, TOPIC_FIRST_OPCODE + opcode, types, count);
  const AnswerLine *line = next_answer(&inquiry);
  return line ? line->legality : LEGALITY_OTHER;
}

bool answers_allow_constant(const TargetAnswers *answers, const Function *function, Type type) {
  Type types[] = {type, type_element(type)};
  return answers_allow(answers, function, G_CONSTANT, &types[1], 1) &&
         (!type_is_vector(type) || answers_allow(answers, function, G_BUILD_VECTOR, types, 2));
}

Type answers_shift_amount_type(const TargetAnswers *answers, const Function *function,
                               Type shifted) {
  Type lane = type_element(shifted);
  Inquiry inquiry = inquire(answers, function, TOPIC_SHIFT_AMOUNT, &lane, 1);
  const AnswerLine *line = next_answer(&inquiry);
  return line ? type_with_bits(shifted, line->amount.bits) : shifted;
}

bool answers_offset_is_legal(const TargetAnswers *answers, const Function *function, Type accessed,
                             Type pointer, int64_t offset) {
  Type types[] = {accessed, pointer};
  Inquiry inquiry = inquire(answers, function, TOPIC_OFFSETS, types, COUNT_OF(types));
  for (const AnswerLine *line; offset && (line = next_answer(&inquiry));) {
    int64_t unit = line->offsets.is_scaled ? (int64_t)(type_bits(accessed) / 8) : 1;
    if (unit && !(unit & (unit - 1)) && offset % unit == 0 &&
        offset / unit >= line->offsets.least && offset / unit <= line->offsets.most)
      return true;
  }
  return offset == 0;
}

bool answers_access_is_fast(const TargetAnswers *answers, const Function *function,
                            const MemoryOperand *memory, Type pointer) {
  Type types[] = {memory->type, pointer};
  Inquiry inquiry = inquire(answers, function, TOPIC_FAST_ACCESS, types, COUNT_OF(types));
  for (const AnswerLine *line; (line = next_answer(&inquiry));)
    if (memory_alignment(memory) >= line->alignment)
      return true;
  return memory_alignment(memory) >= type_bytes(memory->type);
}
