// The operand of S_DELAY_ALU is written `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`.
#include "targets/amdgpu/hooks.h"

enum { SKIP_SHIFT = 4, SECOND_SHIFT = 7, DEPENDENCY_MASK = 15, SKIP_MASK = 7 };

// A dependency's code is `base` plus the number after its prefix.
static const struct {
  char prefix[16];
  int base;
} DEPENDENCIES[] = {{"SALU_CYCLE_", 8}, {"TRANS32_DEP_", 4}, {"VALU_DEP_", 0}};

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

const char *amdgpu_read_delay(Str word, int64_t *value) {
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

void amdgpu_print_delay(Buf *out, int64_t value) {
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
