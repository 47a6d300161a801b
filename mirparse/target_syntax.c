#include "mirparse/target_syntax.h"

#include "mir/opcode.h"

enum { SKIP_SHIFT = 4, SECOND_SHIFT = 7, DEPENDENCY_MASK = 15, SKIP_MASK = 7 };

// A dependency's code is `base` plus the number after its prefix.
static const struct {
  char prefix[16];
  int base;
} DEPENDENCIES[] = {{"SALU_CYCLE_", 8}, {"TRANS32_DEP_", 4}, {"VALU_DEP_", 0}};

bool opcode_is_delay(const Target *target, uint32_t opcode) {
  return opcode_is_target(opcode) && str_is(target_opcode_name(target, opcode), "S_DELAY_ALU");
}

static bool take_digit(Str *text, int *value) {
  if (!text->size || !char_is_digit(text->data[0]))
    return false;
  *value += text->data[0] - '0';
  *text = str_drop(*text, 1);
  return true;
}

static bool take_dependency(Str *text, int *code) {
  for (size_t i = 0; i < COUNT_OF(DEPENDENCIES); i++) {
    *code = DEPENDENCIES[i].base;
    if (str_consume(text, DEPENDENCIES[i].prefix))
      return take_digit(text, code);
  }
  return str_consume(text, "NONE");
}

const char *delay_read(Str word, int64_t *value) {
  int first, skip = 1, second;
  if (!str_consume(&word, "id0_"))
    return "Expected .id0_";
  if (!take_dependency(&word, &first))
    return "Could not decode delay0";
  *value = first;
  if (!word.size)
    return NULL;
  if (!str_consume(&word, "_skip_"))
    return "Expected _skip_";
  if (str_consume(&word, "SAME"))
    skip = 0;
  else if (!str_starts_with(word, "NEXT") && !str_starts_with(word, "SKIP_"))
    return "Unexpected Skip Value";
  else if (!str_consume(&word, "NEXT") &&
           !(str_consume(&word, "SKIP_") && take_digit(&word, &skip)))
    return "Expected integer Skip value";
  if (!str_consume(&word, "_id1_"))
    return "Expected _id1_";
  if (!take_dependency(&word, &second))
    return "Could not decode delay1";
  *value |= skip << SKIP_SHIFT | second << SECOND_SHIFT;
  return NULL;
}

static void print_dependency(Buf *out, int code) {
  size_t i = code >= DEPENDENCIES[0].base ? 0 : code > DEPENDENCIES[1].base ? 1 : 2;
  if (code)
    buf_format(out, "%s%d", DEPENDENCIES[i].prefix, code - DEPENDENCIES[i].base);
  else
    buf_text(out, "NONE");
}

void delay_print(Buf *out, int64_t value) {
  int skip = (value >> SKIP_SHIFT) & SKIP_MASK, second = (value >> SECOND_SHIFT) & DEPENDENCY_MASK;
  buf_text(out, ".id0_");
  print_dependency(out, value & DEPENDENCY_MASK);
  if (!skip && !second)
    return;
  if (skip > 1)
    buf_format(out, "_skip_SKIP_%d_id1_", skip - 1);
  else
    buf_text(out, skip ? "_skip_NEXT_id1_" : "_skip_SAME_id1_");
  print_dependency(out, second);
}

// The fields of RISC-V's vtype register.
enum { FIELD_MASK = 7, WIDTH_SHIFT = 3, POLICY_SHIFT = 6, ALTERNATE_FORMAT = 1 << 8 };
enum { FRACTIONAL = 4, NARROWEST_ELEMENT = 8, WIDTH_LOG_MASK = 31 };

static void print_policy(Buf *out, int64_t policy) {
  buf_text(out, policy & 1 ? "ta, " : "tu, ");
  buf_text(out, policy & 2 ? "ma" : "mu");
}

static void print_vector_type(Buf *out, int64_t value) {
  unsigned group = value & FIELD_MASK;
  buf_format(out, "e%u%s, ", NARROWEST_ELEMENT << ((value >> WIDTH_SHIFT) & FIELD_MASK),
             value & ALTERNATE_FORMAT ? "alt" : "");
  if (group & FRACTIONAL)
    buf_format(out, "mf%u, ", 1U << (FIELD_MASK + 1 - group));
  else
    buf_format(out, "m%u, ", 1U << group);
  print_policy(out, value >> POLICY_SHIFT);
}

void print_immediate_comment(Buf *out, OperandDescComment comment, int64_t value) {
  buf_text(out, " /* ");
  if (comment == DESC_COMMENT_ELEMENT_WIDTH)
    buf_format(out, "e%u", value ? 1U << (value & WIDTH_LOG_MASK) : NARROWEST_ELEMENT);
  else if (comment == DESC_COMMENT_VECTOR_POLICY)
    print_policy(out, value);
  else
    print_vector_type(out, value);
  buf_text(out, " */");
}
