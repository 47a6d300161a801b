// Translates the expressions that no row of spellings.h can: literals, names and choices.
#include "language/builtin.h"
#include "mir/opcode_types.h"
#include "tablegen/export/cpp_text.h"
#include "tablegen/export/shape.h"

#include <math.h>

enum { INT_MAGNITUDE = 32, INT64_MAGNITUDE = 62 };

static const struct {
  const char *name;
  Flags flag;
  bool is_in_tablegen;
} FLAG_NAMES[] = {
    {"FrameSetup", FLAG_FRAME_SETUP, false},
    {"FrameDestroy", FLAG_FRAME_DESTROY, false},
    {"FmNoNans", FLAG_NNAN, true},
    {"FmNoInfs", FLAG_NINF, true},
    {"FmNsz", FLAG_NSZ, true},
    {"FmArcp", FLAG_ARCP, true},
    {"FmContract", FLAG_CONTRACT, true},
    {"FmAfn", FLAG_AFN, true},
    {"FmReassoc", FLAG_REASSOC, true},
    {"NoUWrap", FLAG_NUW, true},
    {"NoSWrap", FLAG_NSW, true},
    {"IsExact", FLAG_EXACT, true},
    {"NoFPExcept", FLAG_NOFPEXCEPT, false},
    {"NoMerge", FLAG_NOMERGE, false},
    {"Unpredictable", FLAG_UNPREDICTABLE, false},
    {"NoConvergent", FLAG_NOCONVERGENT, false},
    {"NonNeg", FLAG_NNEG, true},
    {"Disjoint", FLAG_DISJOINT, false},
    {"NoUSWrap", FLAG_NUSW, false},
    {"SameSign", FLAG_SAMESIGN, false},
    {"InBounds", FLAG_INBOUNDS, true},
};

// A flag that LLVM 22 lacks is never there.
Cpp cpp_of_flags(Variant *variant, Flags flags) {
  const char *text = NULL;
  for (size_t i = 0; i < COUNT_OF(FLAG_NAMES); i++)
    if (flags & FLAG_NAMES[i].flag)
      text = variant_text(variant, "%s%sMachineInstr::%s", text ? text : "", text ? " | " : "",
                          FLAG_NAMES[i].name);
  return (Cpp){text ? text : "MachineInstr::NoFlags", CPP_FLAGS, .is_literal = true,
               .flags = flags};
}

const char *flags_pattern(Variant *variant, Flags flags) {
  const char *text = NULL;
  for (size_t i = 0; i < COUNT_OF(FLAG_NAMES); i++) {
    if (!(flags & FLAG_NAMES[i].flag) || !FLAG_NAMES[i].is_in_tablegen)
      continue;
    text = variant_text(variant, "%s%s%s", text ? text : "", text ? ", " : "", FLAG_NAMES[i].name);
    flags &= ~FLAG_NAMES[i].flag;
  }
  return flags ? NULL : text ? variant_text(variant, ", (MIFlags %s)", text) : "";
}

Cpp cpp_of_line_flags(Variant *variant, uint32_t line) {
  return (Cpp){variant_text(variant, "%s->getFlags()", variant->instrs[line]), CPP_FLAGS,
               .flags = pattern_line_info(&variant->pattern, line)->flags};
}

Cpp cpp_of_opcode(Variant *variant, uint32_t opcode) {
  Cpp value = {variant_text(variant, "TargetOpcode::%s", opcode_name(opcode)), CPP_OPCODE,
               .is_literal = true};
  vec_push(variant->arena, &value.opcodes, opcode);
  return value;
}

Cpp cpp_of_predicate(Variant *variant, Predicate predicate) {
  Str name = str_in_case(variant->arena, str_from(predicate_name(predicate)), true);
  return (Cpp){variant_text(variant, "CmpInst::%cCMP_%s", predicate_is_float(predicate) ? 'F' : 'I',
                            name.data),
               CPP_PREDICATE, .is_literal = true};
}

// ---- Literals ----

static Cpp translate_number(Variant *variant, const Expr *expr) {
  Int number = expr->integer;
  Cpp value = {int_to_decimal(variant->arena, number, true), CPP_INT, .is_literal = true,
               .is_natural = !int_is_negative(number), .magnitude = int_signed_bits(number) - 1};
  if (value.magnitude > INT64_MAGNITUDE)
    return (Cpp){variant_text(variant, "asSigned(APInt(%u, \"%s\", 16))", number.width,
                              int_to_hex(variant->arena, number)),
                 CPP_NUMBER, .is_literal = true};
  value.operand = value.text;
  if (value.magnitude > 1 && str_starts_with(expr->text, "0x"))
    value.text = variant_text(variant, "0x%s", int_to_hex(variant->arena, number));
  value.type = value.magnitude > INT_MAGNITUDE ? CPP_INT64 : CPP_INT;
  return value;
}

static Cpp translate_float(Variant *variant, const Expr *expr) {
  double number;
  memcpy(&number, &expr->integer.word, sizeof number);
  char digits[FLOAT_TEXT_SIZE];
  float_to_decimal(FLOAT_DOUBLE, expr->integer, digits);
  const char *text = isfinite(number)
                         ? variant_text(variant, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0")
                         : variant_text(variant, "bit_cast<double>(uint64_t(0x%s))",
                                        int_to_hex(variant->arena, expr->integer));
  return (Cpp){text, CPP_DOUBLE, .is_literal = true};
}

static Cpp translate_type(Variant *variant, Type type) {
  const char *text = variant_text(variant, "LLT::scalar(%u)", (unsigned)type.bits);
  if (type_is_vector(type))
    text = variant_text(variant, "LLT::%s_vector(%u, %u)", type.scalable ? "scalable" : "fixed",
                        (unsigned)type.lanes, (unsigned)type.bits);
  return (Cpp){
      text, type_erased(type).kind == TYPE_SCALAR && type.kind != TYPE_BFLOAT ? CPP_LLT : CPP_NONE,
      .is_literal = true, .llt = text};
}

static Cpp translate_literal(Variant *variant, const Expr *expr) {
  switch (expr->kind) {
  case KIND_TRUTH:
    return (Cpp){int_is_zero(expr->integer) ? "false" : "true", CPP_BOOL, .is_literal = true};
  case KIND_NUMBER: return translate_number(variant, expr);
  case KIND_BITS: // flags, or the constant of an optional line that is absent
    return expr->integer.width == FLAG_BIT_COUNT
               ? cpp_of_flags(variant, (Flags)expr->integer.word)
               : (Cpp){"APInt::getZero(1)", CPP_APINT, .is_literal = true};
  case KIND_FLOAT: return translate_float(variant, expr);
  case KIND_TYPE: return translate_type(variant, expr->type);
  case KIND_OPCODE:
    return expr->opcode < OPCODE_NEWER_FIRST ? cpp_of_opcode(variant, expr->opcode) : (Cpp){0};
  case KIND_PREDICATE: return cpp_of_predicate(variant, expr->predicate);
  default: return (Cpp){0};
  }
}

// ---- Operators ----

static bool is_number(Cpp value) { return value.type >= CPP_INT && value.type <= CPP_NUMBER; }

static const char *branch_text(Variant *variant, Cpp branch, CppType type) {
  const char *text = branch.text;
  if (branch.type != type)
    text = variant_text(variant, type == CPP_NUMBER ? "Number(%s)" : "int64_t(%s)", text);
  return cpp_operand(variant->arena, text, STR("?"), false);
}

static Cpp translate_choice(Variant *variant, const Expr *expr) {
  Cpp condition = try_expr(variant, expr->arguments[0]);
  Cpp a = try_expr(variant, expr->arguments[1]), b = try_expr(variant, expr->arguments[2]);
  if (!condition.type || !a.type || a.is_built || b.is_built ||
      (a.type != b.type && !(is_number(a) && is_number(b))))
    return (Cpp){0};
  Cpp result = {.type = MAX(a.type, b.type),
                .may_fail = condition.may_fail || a.may_fail || b.may_fail,
                .is_volatile = condition.is_volatile || a.is_volatile || b.is_volatile,
                .is_natural = a.is_natural && b.is_natural,
                .magnitude = MAX(a.magnitude, b.magnitude),
                .flags = a.flags | b.flags};
  if (result.type == CPP_INT && !result.is_natural)
    result.type = CPP_INT64;
  result.text = variant_text(
      variant, "%s ? %s : %s", cpp_operand(variant->arena, condition.text, STR("?"), true),
      branch_text(variant, a, result.type), branch_text(variant, b, result.type));
  if (result.type == CPP_LLT)
    result.llt = result.text;
  else if (a.llt && b.llt && !strcmp(a.llt, b.llt))
    result.llt = a.llt;
  else if (result.type == CPP_REGISTER)
    result.llt = variant_text(variant, "MRI.getType(%s)", result.text);
  vec_append(variant->arena, &result.opcodes, &a.opcodes);
  vec_append(variant->arena, &result.opcodes, &b.opcodes);
  return result;
}

// The rows of `for` lines decide some comparisons.
static Cpp compare_literals(Cpp a, Cpp b) {
  bool is_decided = a.is_literal && b.is_literal && a.type == b.type &&
                    (a.type == CPP_OPCODE || a.type == CPP_PREDICATE || a.type == CPP_LLT);
  if (!is_decided)
    return (Cpp){0};
  return (Cpp){strcmp(a.text, b.text) ? "false" : "true", CPP_BOOL, .is_literal = true};
}

// LLVM reads a type for each type index. Where an instruction may have one type throughout, such as
// a shift, the last one that is given stands for the rest. NULL if it cannot be asked.
static const Expr *completed_query(Variant *variant, const Expr *expr) {
  if (!str_is_among(shape_word(expr), "allowed legal legal_or_custom"))
    return expr;
  const Type same[OPCODE_MAX_TYPES] = {type_scalar(INT_WORD_BITS), type_scalar(INT_WORD_BITS),
                                       type_scalar(INT_WORD_BITS)};
  Cpp opcode = try_expr(variant, expr->arguments[0]);
  uint32_t count = expr->argument_count;
  vec_each (choice, &opcode.opcodes) {
    uint32_t wanted = 1 + opcode_info(*choice)->type_count;
    if (!opcode_is_generic(*choice) || opcode_is_access(*choice) ||
        (wanted > expr->argument_count && !opcode_accepts_types(*choice, same, TYPES_VALID, NULL)))
      return NULL;
    count = MAX(count, wanted);
  }
  Expr *whole = arena_alloc(variant->arena, sizeof *whole + count * sizeof(Expr *));
  *whole = *expr;
  whole->argument_count = count;
  for (uint32_t i = 0; i < count; i++)
    whole->arguments[i] = expr->arguments[MIN(i, expr->argument_count - 1U)];
  return whole;
}

static Cpp translate_anew(Variant *variant, const Expr *expr) {
  Cpp value = {0};
  switch (expr->op) {
  case EXPR_LITERAL: return translate_literal(variant, expr);
  case EXPR_FLAGS: return cpp_of_line_flags(variant, expr->line);
  case EXPR_TYPE_OF:
    value = try_expr(variant, expr->arguments[0]);
    return (Cpp){value.llt, value.type ? CPP_LLT : CPP_NONE, value.may_fail, .llt = value.llt};
  case EXPR_EQUAL:
    value = compare_literals(try_expr(variant, expr->arguments[0]),
                             try_expr(variant, expr->arguments[1]));
    return value.type ? value : spell_expr(variant, expr);
  case EXPR_CHOICE:
    value = spell_expr(variant, expr);
    return value.type ? value : translate_choice(variant, expr);
  case EXPR_NOT:
    value = spell_expr(variant, expr);
    if (!value.type && (value = try_expr(variant, expr->arguments[0])).type)
      value.text = cpp_negated(variant->arena, value.text);
    return value;
  default:
    expr = completed_query(variant, expr);
    return expr && shape_word(expr).size ? spell_expr(variant, expr) : value;
  }
}

// Each row that is tried asks for the operands again.
Cpp try_expr(Variant *variant, const Expr *expr) {
  if (expr->op == EXPR_VARIABLE)
    return variant->values[expr->variable];
  const MapValue *known = map_find_number(&variant->translated, (uintptr_t)expr);
  if (known)
    return *(const Cpp *)known->constant;
  Cpp value = translate_anew(variant, expr);
  map_slot_number(variant->arena, &variant->translated, (uintptr_t)expr)->constant =
      arena_copy(variant->arena, &value, sizeof value);
  return value;
}

// Blames the innermost part that has no translation, at the rule's own text.
static void refuse(Variant *variant, const Expr *expr, Str where, bool is_in_definition) {
  where = is_in_definition ? where : expr->text;
  bool takes_word = expr->op == EXPR_CALL && *expr->builtin->parameters == 'w';
  for (uint32_t i = 0; i < expr->argument_count && !takes_word; i++)
    if (!try_expr(variant, expr->arguments[i]).type)
      return refuse(variant, expr->arguments[i], where, is_in_definition || expr->is_abbreviated);
  if (!completed_query(variant, expr))
    variant_refuse(variant, where,
                   "LLVM must be asked about a generic opcode that is no load or store, with a "
                   "type for each type index");
  else if (expr->kind == KIND_BANK)
    variant_refuse(variant, where, "register banks have no translation");
  else if (expr->op == EXPR_LITERAL && expr->kind == KIND_OPCODE)
    variant_knows_opcode(variant, where, expr->opcode);
  else if (!shape_word(expr).size && expr->op != EXPR_LITERAL)
    variant_refuse(variant, where, "lists and repetitions have no translation");
  else
    variant_refuse(variant, where, "'%.*s' has no translation to LLVM 22's C++",
                   STR_ARG(expr->text));
}

Cpp translate_expr(Variant *variant, const Expr *expr) {
  Cpp value = try_expr(variant, expr);
  if (!value.type)
    refuse(variant, expr, expr->text, false);
  return value;
}

Cpp translate_operation(Variant *variant, Str where, const char *name, Cpp a, Cpp b) {
  Cpp value = strcmp(name, "==") ? (Cpp){0} : compare_literals(a, b);
  value = value.type ? value : spell_operation(variant, name, a, b);
  if (!value.type)
    variant_refuse(variant, where, "'%.*s' has no translation to LLVM 22's C++", STR_ARG(where));
  return value;
}
