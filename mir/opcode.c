#include "mir/opcode.h"

#include <string.h>

#include "mir/opcode_forms.h"

const OpcodeInfo opcode_table[OPCODE_TARGET_FIRST] = {
#define OPCODE(id, allowed, traits, summary, ...)                                                  \
  {.name = #id, .flags = (allowed), .properties = (traits), __VA_ARGS__},
#define GENERIC OPCODE
#include "mir/opcodes.def"
};

enum { SUMMARY_SIZE = 80 };

static const char summaries[OPCODE_TARGET_FIRST][SUMMARY_SIZE] = {
#define OPCODE(id, allowed, traits, summary, ...) summary,
#define GENERIC OPCODE
#include "mir/opcodes.def"
};

// A one-byte hash that the compiler can compute, so that finding a name needs no table built at
// start-up: memchr over the keys leaves one or two candidates.
#define NAME_KEY(name, length)                                                                     \
  ((uint8_t)((length)*29 + (name)[(length)-1] * 17 + (name)[(length)-2] * 5 + (name)[2] * 43 +     \
             (name)[(length) / 2]))
enum { SHORTEST_NAME = 3 };

static const uint8_t name_keys[OPCODE_TARGET_FIRST] = {
#define OPCODE(id, ...) NAME_KEY(#id, sizeof(#id) - 1),
#define GENERIC OPCODE
#include "mir/opcodes.def"
};

static const struct {
  Opcode opcode;
  char name[OPCODE_NAME_SIZE];
} renamed[] = {
    {G_CTLZ_ZERO_UNDEF, "G_CTLZ_ZERO_POISON"},
    {G_CTTZ_ZERO_UNDEF, "G_CTTZ_ZERO_POISON"},
};
enum { RENAMED_COUNT = sizeof renamed / sizeof renamed[0], WORD_SIZE = 16 };

static const char flag_names[FLAG_BIT_COUNT][WORD_SIZE] = {
    "frame-setup", "frame-destroy", "nnan",          "ninf",         "nsz",      "arcp",
    "contract",    "afn",           "reassoc",       "nuw",          "nsw",      "exact",
    "nofpexcept",  "nomerge",       "unpredictable", "noconvergent", "nneg",     "disjoint",
    "nusw",        "samesign",      "inbounds",      "nonnull",      "lr-split", "speculated",
};

// clang-format off
static const char predicate_names[ICMP_SLE + 1][WORD_SIZE] = {
    [FCMP_FALSE] = "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    [FCMP_UNO] = "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
    [ICMP_EQ] = "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
};
// clang-format on

// Whether `name` is the word in a zero-padded array of `size` bytes.
static bool is_word(const char *word, size_t size, const char *name, size_t length) {
  return length > 0 && word[0] == name[0] && length < size && word[length] == '\0' &&
         word[length - 1] == name[length - 1] && word[length - 1] != '\0' &&
         memcmp(word, name, length) == 0;
}

const char *flag_name(Flags flag) { return flag_names[__builtin_ctz(flag)]; }

Flags flag_find(const char *name, size_t length) {
  for (unsigned bit = 0; 1U << bit < FLAG_SPECULATED; bit++) {
    if (is_word(flag_names[bit], WORD_SIZE, name, length))
      return (Flags)1 << bit;
  }
  return 0;
}

const char *predicate_name(Predicate predicate) { return predicate_names[predicate]; }

bool predicate_find(const char *name, size_t length, bool is_float, Predicate *found) {
  unsigned last = is_float ? FCMP_TRUE : ICMP_SLE;
  for (unsigned each = is_float ? FCMP_FALSE : ICMP_EQ; each <= last; each++) {
    if (is_word(predicate_names[each], WORD_SIZE, name, length)) {
      *found = (Predicate)each;
      return true;
    }
  }
  return false;
}

// The ordering predicates come in two runs of gt, ge, lt, le: bit 0 of the place in a run says
// "or equal", and bit 1 "less".
static Predicate flip_ordering(Predicate predicate, unsigned bits) {
  return (Predicate)(ICMP_UGT + ((predicate - ICMP_UGT) ^ bits));
}

Predicate predicate_inverse(Predicate predicate) {
  if (predicate_is_float(predicate))
    return (Predicate)(predicate ^ FCMP_TRUE);
  if (predicate_is_equality(predicate))
    return predicate == ICMP_EQ ? ICMP_NE : ICMP_EQ;
  return flip_ordering(predicate, 3);
}

Predicate predicate_swapped(Predicate predicate) {
  if (predicate_is_float(predicate)) {
    unsigned order = predicate & FCMP_ONE;
    bool one_sided = order == FCMP_OGT || order == FCMP_OLT;
    return one_sided ? (Predicate)(predicate ^ FCMP_ONE) : predicate;
  }
  return predicate_is_equality(predicate) ? predicate : flip_ordering(predicate, 2);
}

const char *opcode_summary(Opcode opcode) { return summaries[opcode]; }

const char *opcode_newer_name(Opcode opcode) {
  for (size_t i = 0; i < RENAMED_COUNT; i++) {
    if (renamed[i].opcode == opcode)
      return renamed[i].name;
  }
  return NULL;
}

bool opcode_find(const char *name, size_t length, Opcode *found) {
  if (length < SHORTEST_NAME)
    return false;
  uint8_t key = NAME_KEY(name, length);
  const uint8_t *end = name_keys + OPCODE_TARGET_FIRST;
  for (const uint8_t *at = name_keys; (at = memchr(at, key, (size_t)(end - at))); at++) {
    if (is_word(opcode_table[at - name_keys].name, OPCODE_NAME_SIZE, name, length)) {
      *found = (Opcode)(at - name_keys);
      return true;
    }
  }
  for (size_t i = 0; i < RENAMED_COUNT; i++) {
    if (is_word(renamed[i].name, OPCODE_NAME_SIZE, name, length)) {
      *found = renamed[i].opcode;
      return true;
    }
  }
  return false;
}

const Slot *opcode_info_slot(const OpcodeInfo *info, size_t index, size_t count) {
  static const Slot incoming_block = IS(BLOCK, block);
  static const Slot incoming_value = REG(value);
  static const Slot incoming_typed = T0(value);
  switch ((Variadic)info->variadic) {
  case VARIADIC_DEFS: return &info->slots[index > 0 && index + 1 == count];
  case VARIADIC_USES: return &info->slots[index < info->slot_count ? index : info->slot_count - 1U];
  case VARIADIC_INCOMING:
    if (index % 2 == 1)
      return info == opcode_info(G_PHI) ? &incoming_typed : &incoming_value;
    return index == 0 ? &info->slots[0] : &incoming_block;
  case VARIADIC_FREE:
    if (info->slots[0].kind == SLOT_INTRINSIC) {
      return NULL; // its place depends on the number of defs
    }
    break;
  case VARIADIC_NONE: break;
  }
  return index < info->slot_count ? &info->slots[index] : NULL;
}
