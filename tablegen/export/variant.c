#include "tablegen/export/variant.h"

#include "tablegen/export/cpp_text.h"

// What the generated code, the helpers and the class around them call things.
static const char TAKEN_IN_CPP[] =
    "B I MF MRI VT TPC Helper Observer State Register Number Plain " NO_VALUE " Direct ViaCopies "
    "ViaAnyExt NoAnyExt Scalar Splat Loose Narrow Raw TargetOpcode MachineInstr CmpInst "
    "ElementCount LegalizeActions MachineIRBuilder APInt APFloat APIntOps ICmpInst";

const char *variant_text(Variant *variant, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = str_vformat(variant->arena, format, arguments).data;
  va_end(arguments);
  return text;
}

bool variant_refuse(Variant *variant, Str where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!variant->refusal.reason)
    variant->refusal = (Refusal){where, str_vformat(variant->arena, format, arguments).data};
  va_end(arguments);
  return false;
}

static const char *unique_name(Variant *variant, Map *names, Str stem, const char *taken) {
  const char *separator = char_is_digit(str_end(stem)[-1]) ? "_" : "";
  Str name = stem;
  for (unsigned number = 2;
       str_is_among(name, taken) || map_slot(variant->arena, names, name)->number++; number++)
    name = str_format(variant->arena, "%.*s%s%u", STR_ARG(stem), separator, number);
  return name.data;
}

// A name in capitals could be a macro, or LLT.
const char *variant_cpp_name(Variant *variant, Str word) {
  Buf name = {0};
  bool starts_word = true;
  for (const char *at = word.data; at < str_end(word); at++) {
    if (char_is_digit(*at) && !name.size)
      buf_char(&name, 'V');
    if (char_is_letter(*at) || char_is_digit(*at))
      buf_char(&name, (char)(char_is_digit(*at) ? *at : starts_word ? *at & ~' ' : *at | ' '));
    starts_word = *at == '_' || *at == '%';
  }
  if (!name.size)
    buf_char(&name, 'V');
  if (!strpbrk(buf_view(&name).data, "abcdefghijklmnopqrstuvwxyz"))
    for (size_t i = 1; i < name.size; i++)
      name.data[i] |= ' ';
  return unique_name(variant, &variant->cpp_names, buf_finish(&name, variant->arena), TAKEN_IN_CPP);
}

const char *variant_operand_name(Variant *variant, Str word) {
  str_consume(&word, "%");
  Str stem =
      str_format(variant->arena, "%s%.*s", char_is_letter(*word.data) ? "" : "v", STR_ARG(word));
  return unique_name(variant, &variant->operand_names, stem, "root");
}

void variant_add(Variant *variant, StatementKind kind, const char *text) {
  vec_push(variant->arena, &variant->code, (Statement){kind, text, NULL, NULL});
}

void variant_require(Variant *variant, Cpp condition) {
  if (!condition.type || !strcmp(condition.text, "true"))
    return;
  variant->never_applies |= !strcmp(condition.text, "false");
  variant_add(variant, STATEMENT_GUARD, condition.text);
  if (condition.may_fail)
    variant_add(variant, STATEMENT_GUARD, "!" NO_VALUE);
}

Cpp variant_declare(Variant *variant, StatementKind kind, const char *name, Cpp value) {
  static const char *const TYPE_NAMES[] = {
      [CPP_BOOL] = "bool",       [CPP_INT] = "int64_t",
      [CPP_INT64] = "int64_t",   [CPP_NUMBER] = "Number",
      [CPP_APINT] = "APInt",     [CPP_FLAGS] = "uint32_t",
      [CPP_DOUBLE] = "double",   [CPP_APFLOAT] = "APFloat",
      [CPP_LLT] = "LLT",         [CPP_REGISTER] = "Register",
      [CPP_OPCODE] = "unsigned", [CPP_PREDICATE] = "CmpInst::Predicate"};
  if (!value.type || value.is_literal)
    return value;
  Statement declaration = {kind, value.text, TYPE_NAMES[value.type], name};
  if (value.may_fail) { // it stays even if the name is not used
    variant_add(variant, STATEMENT_PLAIN,
                variant_text(variant, "%s %s = %s;", declaration.type, name, value.text));
    variant_add(variant, STATEMENT_GUARD, "!" NO_VALUE);
  } else {
    vec_push(variant->arena, &variant->code, declaration);
  }
  value.text = name;
  value.llt = value.type == CPP_LLT ? name : value.llt;
  value.type = value.type == CPP_INT ? CPP_INT64 : value.type;
  value.may_fail = value.is_volatile = false;
  return value;
}

bool variant_knows_opcode(Variant *variant, Str where, uint32_t opcode) {
  if (opcode_is_own(opcode))
    return variant_refuse(variant, where,
                          "LLVM installs no description of a target's opcodes and intrinsics");
  if (opcode >= OPCODE_NEWER_FIRST)
    return variant_refuse(variant, where, "LLVM 22 has no %s", opcode_name(opcode));
  return !opcode_is_access(opcode) ||
         variant_refuse(variant, where, "loads and stores have no translation");
}
