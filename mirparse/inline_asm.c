#include "mirparse/inline_asm.h"

enum {
  REG_USE_GROUP = 1,
  REG_DEF_GROUP,
  EARLY_DEF_GROUP,
  CLOBBER_GROUP,
  IMMEDIATE_GROUP,
  MEMORY_GROUP
};

enum {
  KIND_MASK = 7,
  COUNT_SHIFT = 3,
  COUNT_MASK = 0x1fff,
  DATA_SHIFT = 16, // a class plus 1, a memory constraint, or the group that it is tied to
  DATA_MASK = 0x7fff,
  CLASS_MASK = 0x3fff,
  FOLDABLE = 1 << 30,
  INTEL_DIALECT = 4,
};
#define TIED (UINT32_C(1) << 31)

static const char KINDS[][10] = {"",        "reguse", "regdef", "regdef-ec",
                                 "clobber", "imm",    "mem",    "mem"};
static const char CONSTRAINTS[][3] = {"?", "es", "i",  "k",  "m",  "o",  "v",  "A",  "Q",  "R",
                                      "S", "T",  "Um", "Un", "Uq", "Us", "Ut", "Uv", "Uy", "X",
                                      "Z", "ZB", "ZC", "Zy", "p",  "ZQ", "ZR", "ZS", "ZT"};
static const struct {
  char name[16];
  uint32_t bit;
} OPTIONS[] = {{"sideeffect", 1},
               {"mayload", INLINE_ASM_LOADS},
               {"maystore", INLINE_ASM_STORES},
               {"isconvergent", INLINE_ASM_CONVERGENT},
               {"alignstack", 2},
               {"unwind", 64}};

uint32_t inline_asm_group_size(int64_t flags) { return flags >> COUNT_SHIFT & COUNT_MASK; }

uint32_t inline_asm_next_flags(const Instr *instr, uint32_t index) {
  if (index > INLINE_ASM_OPTIONS_INDEX)
    index += inline_asm_group_size(instr->operands[index].immediate);
  index++;
  bool is_flags = index < instr->operand_count && instr->operands[index].kind == OPERAND_IMMEDIATE;
  return is_flags ? index : instr->operand_count;
}

static void describe_group(Buf *out, const Target *target, uint32_t flags) {
  uint32_t kind = flags & KIND_MASK, data = (flags >> DATA_SHIFT) & DATA_MASK;
  uint32_t reg_class = (data & CLASS_MASK) - 1;
  buf_text(out, KINDS[kind]);
  if (kind == MEMORY_GROUP && data < COUNT_OF(CONSTRAINTS))
    buf_format(out, ":%s", CONSTRAINTS[data]);
  else if (kind < IMMEDIATE_GROUP && !(flags & TIED) && reg_class < target_class_count(target))
    buf_format(out, ":%s", target_class_llvm_name(target, (RegClass)reg_class).data);
  if (flags & TIED)
    buf_format(out, " tiedto:$%u", data);
  if (kind < CLOBBER_GROUP && (flags & FOLDABLE))
    buf_text(out, " foldable");
}

void inline_asm_describe(Buf *out, const Target *target, uint32_t index, uint32_t flags) {
  if (index != INLINE_ASM_OPTIONS_INDEX) {
    describe_group(out, target, flags);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    if (flags & OPTIONS[i].bit)
      buf_format(out, "%s ", OPTIONS[i].name);
  buf_text(out, flags & INTEL_DIALECT ? "inteldialect" : "attdialect");
}

static bool read_option(Str word, uint32_t *flags) {
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
    if (str_is(word, OPTIONS[i].name))
      return *flags |= OPTIONS[i].bit;
  *flags |= str_is(word, "inteldialect") ? INTEL_DIALECT : 0;
  return str_is_among(word, "attdialect inteldialect");
}

static bool read_constraint(const Target *target, Str name, uint32_t *flags) {
  bool is_memory = (*flags & KIND_MASK) == MEMORY_GROUP;
  uint32_t count = is_memory ? COUNT_OF(CONSTRAINTS) : target_class_count(target);
  for (uint32_t i = 0; i < count; i++)
    if (str_is(name, is_memory ? CONSTRAINTS[i] : target_class_llvm_name(target, (RegClass)i).data))
      return *flags |= (i + !is_memory) << DATA_SHIFT;
  return false;
}

static bool read_group_word(const Target *target, Str word, uint32_t *flags) {
  uint64_t group;
  if (*flags && str_consume(&word, "tiedto:$"))
    return str_to_u64(word, &group) && group <= DATA_MASK &&
           (*flags |= TIED | (uint32_t)group << DATA_SHIFT);
  if (*flags)
    return str_is(word, "foldable") && (*flags |= FOLDABLE);
  Str kind = str_cut(&word, ':');
  for (uint32_t i = MEMORY_GROUP; i; i--)
    if (str_is(kind, KINDS[i]))
      *flags = i;
  return *flags && (!word.size || read_constraint(target, word, flags));
}

bool inline_asm_read_words(const Target *target, uint32_t index, Str text, Str *spelling,
                           uint32_t *flags) {
  *spelling = (Str){text.data, 0};
  *flags = 0;
  for (const char *at = text.data; at < str_end(text);) {
    Str word = {at, strcspn(at, ", \n")};
    uint32_t more = *flags;
    if (!(index == INLINE_ASM_OPTIONS_INDEX ? read_option(word, &more)
                                            : read_group_word(target, word, &more)))
      break;
    *flags = more;
    *spelling = str_between(text.data, str_end(word));
    at = str_end(word) + strspn(str_end(word), " ");
  }
  return spelling->size;
}

static bool was_read_as_words(const Operand *operand) {
  return operand->kind == OPERAND_IMMEDIATE && operand->spelling.size &&
         operand->spelling.data[0] != '/';
}

void inline_asm_count_groups(Operand *operands, uint32_t count) {
  for (uint32_t group = INLINE_ASM_OPTIONS_INDEX + 1; group < count; group++) {
    if (!was_read_as_words(&operands[group]))
      continue;
    uint32_t size = 0;
    for (const Operand *next = &operands[group + 1]; next < operands + count && size < COUNT_MASK;
         next++, size++)
      if (was_read_as_words(next) || next->kind == OPERAND_METADATA ||
          (size && operand_is_implicit(next)))
        break;
    operands[group].immediate |= size << COUNT_SHIFT;
  }
}
