// The reference entry for one opcode, from the opcode table and the opcode's semantics.
#include "explain/example.h"
#include "explain/programs.h"
#include "explain/reference.h"
#include "mirparse/printer.h"
#include "semantics/opcodes/meaning.h"

// The words for each bit of a set, from the lowest up.
static const char *const PROPERTY_WORDS[] = {
    "commutative",
    "may load",
    "may store",
    "has side effects",
    "ends a block",
    "a branch",
    "indirect",
    "never falls through",
    "a call",
    "a return",
    "convergent",
    "may raise a float exception",
    "emits no code",
    "debug information",
    "a label",
    "its first operand is tied to its result",
    "a copy that states a fact",
};
static const char *const ELEMENT_WORDS[] = {"integers", "floats", "pointers"};
static const char *const SCALAR_WORDS[] = {"an integer", "a float", "a pointer"};
static const char *const RELATION_WORDS[] = {
    "with the lanes of T0",
    "a scalar or with the lanes of T0",
    "with narrower lanes than T0",
    "with wider lanes than T0",
    "with the element of T0",
    "usually with the element of T0",
    "another type of the size of T0",
    "smaller than T0",
    "larger than T0",
    "no smaller than T0",
    "no larger than T0",
    "a part of T0",
    "made up of several T0",
    "in another address space than T0",
    "a truth value",
    "an even number of bytes wide",
    "at least two bits wide",
};
static const char *const SLOT_WORDS[] = {
    [SLOT_ANY] = "operand",
    [SLOT_REGISTER] = "register",
    [SLOT_IMMEDIATE] = "number",
    [SLOT_INTEGER] = "integer",
    [SLOT_FLOAT] = "float",
    [SLOT_INTEGER_PREDICATE] = "intpred",
    [SLOT_FLOAT_PREDICATE] = "floatpred",
    [SLOT_BLOCK] = "block",
    [SLOT_FRAME_INDEX] = "stack object",
    [SLOT_GLOBAL] = "global",
    [SLOT_CONSTANT_POOL] = "constant pool entry",
    [SLOT_JUMP_TABLE] = "jump table",
    [SLOT_BLOCK_ADDRESS] = "blockaddress",
    [SLOT_INTRINSIC] = "intrinsic",
    [SLOT_SHUFFLE_MASK] = "shufflemask",
    [SLOT_METADATA] = "metadata",
    [SLOT_LANE_MASK] = "lanemask",
};

static void append_set(Buf *out, uint32_t set, const char *const *words, const char *separator) {
  for (uint32_t rest = set; rest; rest &= rest - 1)
    buf_format(out, "%s%s", rest == set ? "" : separator, words[__builtin_ctz(rest)]);
}

static void print_slot(Buf *out, const OpcodeInfo *info, uint32_t index) {
  const Slot *slot = &info->slots[index];
  if (slot->kind != SLOT_REGISTER)
    buf_format(out, "<%s: %s>", slot->name, SLOT_WORDS[slot->kind]);
  else if (slot->type_index == SLOT_UNTYPED)
    buf_format(out, "%%%s", slot->name);
  else
    buf_format(out, "%%%s(T%u)", slot->name, slot->type_index);
  if (info->variadic == (index == 0 ? VARIADIC_DEFS : VARIADIC_USES) &&
      (index == 0 || index + 1 == info->slot_count))
    buf_text(out, "...");
}

void opcode_print_form(Buf *out, const OpcodeInfo *info) {
  for (uint32_t i = 0; i < info->def_count; i++) {
    print_slot(out, info, i);
    buf_text(out, i + 1 < info->def_count ? ", " : " = ");
  }
  buf_text(out, info->name);
  for (uint32_t i = info->def_count; i < info->slot_count; i++) {
    buf_text(out, i == info->def_count ? " " : ", ");
    print_slot(out, info, i);
  }
  if (info->variadic == VARIADIC_INCOMING)
    buf_text(out, " %value, <block>, ...");
  else if (info->variadic == VARIADIC_FREE)
    buf_text(out, info->slot_count > info->def_count ? ", ..." : " ...");
  buf_char(out, '\n');
}

static void print_type(Buf *out, const TypeRule *rule, uint32_t index) {
  Buf words = {0};
  buf_text(&words, rule->shapes == SHAPE_SCALAR     ? ""
                   : rule->shapes == SHAPE_FIXED    ? "a fixed vector of "
                   : rule->shapes == SHAPE_SCALABLE ? "a scalable vector of "
                   : rule->shapes == SHAPE_VECTOR   ? "a vector of "
                                                    : "a scalar or vector of ");
  append_set(&words, rule->elements, words.size ? ELEMENT_WORDS : SCALAR_WORDS, " or ");
  buf_text(&words, rule->relations ? ", " : "");
  append_set(&words, rule->relations, RELATION_WORDS, ", ");
  flush_field(out, (char[]){'T', (char)('0' + index), '\0'}, &words);
}

typedef enum Role { ROLE_ROOT, ROLE_OPERAND, ROLE_RESULT } Role;

static bool form_gives_role(const Form *form, Opcode opcode, Role role) {
  if (role == ROLE_OPERAND)
    return vec_any(line, &form->lines,
                   line != form_root(form) && opcode_may_be(form, line->opcode, opcode));
  return role == ROLE_RESULT &&
         vec_any(arm, &form->arms,
                 vec_any(action, &arm->actions, opcode_may_be(form, action->opcode, opcode)));
}

static void print_rules(Buf *out, const RuleSet *set, Opcode opcode, Role role, const char *label) {
  Buf names = {0};
  vec_each (rule, &set->rules) {
    if ((role == ROLE_ROOT && rule_has_root(*rule, opcode)) ||
        vec_any(form, &(*rule)->forms, form_gives_role(*form, opcode, role)))
      buf_format(&names, " %.*s", STR_ARG((*rule)->name));
  }
  flush_field(out, label, &names);
}

static const char *hazards(Opcode opcode) {
  if (meaning_hazards(opcode))
    return meaning_hazards(opcode);
  return meaning_exists(opcode) ? "None of its own; poison in an operand is passed on." : "";
}

void opcode_print_entry(Buf *out, const RuleSet *set, Opcode opcode) {
  const OpcodeInfo *info = opcode_info(opcode);
  opcode_print_form(out, info);
  buf_char(out, '\n');
  print_field(out, "means", str_from(opcode_summary(opcode)));
  for (uint32_t i = 0; i < info->type_count; i++)
    print_type(out, &info->types[i], i);
  Buf words = {0};
  mir_print_flags(&words, info->flags, " ");
  flush_field(out, "flags", &words);
  append_set(&words, info->properties, PROPERTY_WORDS, ", ");
  flush_field(out, "properties", &words);
  print_field(out, "hazards", str_from(hazards(opcode)));
  if (opcode_newer_name(opcode))
    print_field(out, "later name", str_from(opcode_newer_name(opcode)));
  opcode_print_examples(out, opcode);
  opcode_print_program(out, opcode);
  print_rules(out, set, opcode, ROLE_ROOT, "root of");
  print_rules(out, set, opcode, ROLE_OPERAND, "matched by");
  print_rules(out, set, opcode, ROLE_RESULT, "built by");
}
