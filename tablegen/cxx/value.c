// C++'s values in the rule language. Its integers become numbers, which wrap only where told to.
#include "tablegen/cxx/value.h"

#include <errno.h>
#include <inttypes.h>

enum { LONGEST_TEXT = 4000, SMALLEST_FLOAT_STEP = 16 };

typedef struct IntegerType {
  const char *names;
  uint32_t bits;
  bool is_signed;
} IntegerType;

// By rank: the later of two is their common type.
static const IntegerType INTEGERS[] = {{"int int32_t", 32, true},
                                       {"unsigned uint32_t", 32, false},
                                       {"int64_t", 64, true},
                                       {"uint64_t", 64, false}};

static const IntegerType *integer_named(Str type) {
  for (size_t i = 0; i < COUNT_OF(INTEGERS); i++)
    if (str_is_among(type, INTEGERS[i].names))
      return &INTEGERS[i];
  return NULL;
}

static const IntegerType *integer_of(CxxValue value) {
  return value.is_optional ? NULL : integer_named(value.type);
}

static Str name_of(const IntegerType *type) { return str_before(str_from(type->names), " "); }

static bool has_outer_space(Str text) {
  int depth = 0;
  for (size_t i = 0; i < text.size; i++) {
    depth += (text.data[i] == '(') - (text.data[i] == ')');
    if (!depth && text.data[i] == ' ')
      return true;
  }
  return false;
}

CxxValue value_of_text(Cxx *cxx, Str type, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Str text = str_vformat(cxx->draft->arena, format, arguments);
  va_end(arguments);
  if (has_outer_space(text))
    text = str_format(cxx->draft->arena, "(%.*s)", STR_ARG(text));
  return text.size > LONGEST_TEXT ? UNKNOWN_VALUE : (CxxValue){type, .text = text};
}

// ---- Literals and names ----

// LLVM rounds a double to the type at hand, so only those that every type holds are understood.
static CxxValue value_of_float(Cxx *cxx, double number) {
  double steps = number * SMALLEST_FLOAT_STEP;
  if (number > SMALLEST_FLOAT_STEP || number < -SMALLEST_FLOAT_STEP || steps != (int)steps)
    return UNKNOWN_VALUE;
  return value_of_text(cxx, STR("double"), "%.4f", number);
}

CxxValue value_of_literal(Cxx *cxx, Str spelling) {
  const char *digits = str_in_case(cxx->draft->arena, spelling, false).data;
  char *end;
  if (str_contains(spelling, ".")) {
    double number = strtod(digits, &end);
    return *end ? UNKNOWN_VALUE : value_of_float(cxx, number);
  }
  errno = 0;
  uint64_t number = strtoull(digits, &end, 0);
  // The width of a `long` depends on the host.
  if (errno || (*end && !str_is_among(str_from(end), "u ll ull")))
    return UNKNOWN_VALUE;
  for (const IntegerType *type = INTEGERS; type < INTEGERS + COUNT_OF(INTEGERS); type++) {
    bool suits = type->is_signed ? *end != 'u' : *end == 'u' || *digits == '0';
    if (!suits || (strchr(end, 'l') && type->bits < INT_WORD_BITS) ||
        number > UINT64_MAX >> (INT_WORD_BITS - type->bits + type->is_signed))
      continue;
    CxxValue value = value_of_text(cxx, name_of(type), "%" PRIu64, number);
    value.is_small = number <= INT32_MAX;
    return value;
  }
  return UNKNOWN_VALUE;
}

CxxValue value_of_enumerator(Cxx *cxx, Str name) {
  Opcode opcode;
  Predicate predicate;
  if (flag_of_enumerator(name))
    return value_of_text(cxx, STR("Flags"), "%s", flag_name(flag_of_enumerator(name)));
  if (str_consume(&name, "TargetOpcode::") && opcode_find(name.data, name.size, &opcode))
    return (CxxValue){STR("Opcode"), .text = name};
  if (!str_consume(&name, "CmpInst::") && !str_consume(&name, "ICmpInst::") &&
      !str_consume(&name, "FCmpInst::"))
    return UNKNOWN_VALUE;
  str_consume(&name, "Predicate::");
  bool is_float = str_consume(&name, "FCMP_");
  if (!is_float && !str_consume(&name, "ICMP_"))
    return UNKNOWN_VALUE;
  name = str_in_case(cxx->draft->arena, name, false);
  return predicate_find(name.data, name.size, is_float, &predicate)
             ? value_of_text(cxx, STR("Predicate"), "%spred(%s)", is_float ? "float" : "int",
                             name.data)
             : UNKNOWN_VALUE;
}

CxxValue value_of_line(Cxx *cxx, const Line *line) {
  static const char *const TYPES[] = {
      [SLOT_REGISTER] = "RegOperand",           [SLOT_IMMEDIATE] = "ImmOperand",
      [SLOT_INTEGER] = "CImmOperand",           [SLOT_FLOAT] = "FPImmOperand",
      [SLOT_INTEGER_PREDICATE] = "PredOperand", [SLOT_FLOAT_PREDICATE] = "PredOperand",
      [SLOT_SHUFFLE_MASK] = "MaskOperand"};
  CxxValue value = {STR("MachineInstr"), .line = line};
  for (uint32_t i = 0; i < line->operands.count; i++) {
    Argument operand = line->operands.items[i];
    const char *type = operand.is_list ? "List" : TYPES[line_slot(line, i)];
    vec_push(cxx->draft->arena, &value.items,
             value_of_text(cxx, str_from(type ? type : ""), "%s%.*s",
                           line_slot(line, i) == SLOT_REGISTER ? "%" : "V_",
                           STR_ARG(operand.name)));
  }
  value.text = value.items.items->text;
  if (line == draft_root(cxx->draft))
    for (uint32_t i = 0; i < line->def_count; i++)
      value.items.items[i].line = line;
  return value;
}

// ---- Conversions ----

static bool literal_of(CxxValue value, int64_t *number) {
  uint64_t size;
  bool is_negative = str_consume(&value.text, "-");
  if (!integer_of(value) || !str_to_u64(value.text, &size) || size > INT32_MAX)
    return false;
  *number = is_negative ? -(int64_t)size : (int64_t)size;
  return true;
}

static CxxValue wrapped(Cxx *cxx, const IntegerType *type, CxxValue value) {
  if (!value.type.size)
    return value;
  return value_of_text(cxx, name_of(type), "%s(constant(s%u, %.*s))",
                       type->is_signed ? "sint" : "uint", type->bits, STR_ARG(value.text));
}

static CxxValue as_integer(Cxx *cxx, CxxValue value, const IntegerType *to) {
  const IntegerType *from = integer_of(value);
  if (value_is(value, "bool")) {
    value = value_of_text(cxx, name_of(to), "%.*s ? 1 : 0", STR_ARG(value.text));
    value.is_small = true;
    return value;
  }
  if (!from) // LLVM keeps these in integers too
    return value_is(value, "Flags") || value_is(value, "Opcode") ? value : UNKNOWN_VALUE;
  value.type = name_of(to);
  bool fits = from == to || (to->bits > from->bits && (to->is_signed || !from->is_signed));
  return fits || value.is_small ? value : wrapped(cxx, to, value);
}

CxxValue value_as_condition(Cxx *cxx, CxxValue value) {
  if (value.is_optional)
    return truth_value(!value.is_absent);
  if (integer_of(value) || value_is(value, "Flags"))
    return value_of_text(cxx, STR("bool"), "%.*s != 0", STR_ARG(value.text));
  return value_is(value, "bool") || !value.type.size ? value : UNKNOWN_VALUE;
}

CxxValue value_as(Cxx *cxx, CxxValue value, Str type) {
  int64_t number;
  if (str_is(type, "auto") || !value.type.size)
    return value;
  if (str_consume(&type, "std::optional<")) {
    str_consume_end(&type, ">");
    return value.is_optional && str_equal(value.type, type) ? value : UNKNOWN_VALUE;
  }
  if (value.is_optional)
    return UNKNOWN_VALUE;
  if (integer_named(type))
    return as_integer(cxx, value, integer_named(type));
  if (str_is(type, "Number") && integer_of(value))
    return (CxxValue){type, .text = value_as(cxx, value, STR("int64_t")).text};
  if (str_is(type, "bool"))
    return value_as_condition(cxx, value);
  if (str_is(type, "double") && literal_of(value, &number))
    return value_of_float(cxx, (double)number);
  if (str_is(type, "Flags") && literal_of(value, &number) && !number)
    return (CxxValue){type, .text = STR("no_flags")};
  if (str_is(type, "CmpInst::Predicate"))
    type = STR("Predicate");
  if (str_is_among(type, "BuildFnTy std::function<void(MachineIRBuilder&)>"))
    type = STR("Lambda");
  bool is_same = str_equal(value.type, type) ||
                 (str_is(type, "MachineOperand") && str_ends_with(value.type, "Operand"));
  return is_same ? value : UNKNOWN_VALUE;
}

Str common_type(CxxValue a, CxxValue b) {
  if (integer_of(a) && integer_of(b))
    return name_of(MAX(integer_of(a), integer_of(b)));
  if (value_is(a, "Number") || value_is(b, "Number"))
    return STR("Number");
  if (value_is(a, "Flags") || value_is(b, "Flags"))
    return STR("Flags");
  return str_equal(a.type, b.type) && !a.is_optional && !b.is_optional ? a.type : STR("");
}

// ---- Operators ----

CxxValue value_of_unary(Cxx *cxx, Str operator, CxxValue operand) {
  const IntegerType *type = integer_of(operand);
  if (str_is(operator, "-") && value_is(operand, "double"))
    return value_of_float(cxx, -strtod(operand.text.data, NULL));
  if (!type && !(str_is(operator, "~") && value_is(operand, "Flags")))
    return UNKNOWN_VALUE;
  // A number has no ~.
  CxxValue value =
      type && str_is(operator, "~")
          ? value_of_text(cxx, operand.type, "-1 - %.*s", STR_ARG(operand.text))
          : value_of_text(cxx, operand.type, "%.*s%.*s", STR_ARG(operator), STR_ARG(operand.text));
  return !type || (operand.is_small && type->is_signed) ? value : wrapped(cxx, type, value);
}

static void require(Cxx *cxx, CxxValue value, const char *bounds) {
  if (cxx_may_change(cxx))
    draft_assert(cxx->draft, str_format(cxx->draft->arena, "%.*s %s", STR_ARG(value.text), bounds));
}

static CxxValue shifted(Cxx *cxx, Str operator, CxxValue left, CxxValue right) {
  const IntegerType *type = integer_of(left);
  int64_t amount;
  if (!type || !integer_of(right))
    return UNKNOWN_VALUE;
  if (!literal_of(right, &amount) || amount < 0 || amount >= type->bits) {
    require(cxx, right, ">= 0");
    require(cxx, right, str_format(cxx->draft->arena, "< %u", type->bits).data);
  }
  // At twice the width, a logical shift to the right brings in copies of the sign.
  return wrapped(cxx, type,
                 value_of_text(cxx, left.type, "uint(constant(s128, %.*s) %.*s %.*s)",
                               STR_ARG(left.text), STR_ARG(operator), STR_ARG(right.text)));
}

static CxxValue divided(Cxx *cxx, Str operator, CxxValue left, CxxValue right) {
  int64_t divisor;
  if (integer_of(left)->is_signed && !(left.is_small && right.is_small))
    return UNKNOWN_VALUE;
  if (!literal_of(right, &divisor) || !divisor)
    require(cxx, right, "!= 0");
  CxxValue value = value_of_text(cxx, left.type, "%.*s %s %.*s", STR_ARG(left.text),
                                 str_is(operator, "/") ? "/" : "mod", STR_ARG(right.text));
  value.is_small = left.is_small;
  return value;
}

CxxValue value_of_binary(Cxx *cxx, Str operator, CxxValue left, CxxValue right) {
  if (str_is_among(operator, "<< >>"))
    return shifted(cxx, operator, left, right);
  Str type = common_type(left, right);
  left = value_as(cxx, left, type);
  right = value_as(cxx, right, type);
  if (!left.type.size || !right.type.size)
    return UNKNOWN_VALUE;
  const IntegerType *integer = integer_of(left);
  bool is_equality = str_is_among(operator, "== !=");
  if (is_equality && value_is(left, "Opcode") && *left.text.data != '(' && *right.text.data != '(')
    return truth_value(str_equal(left.text, right.text) == str_is(operator, "=="));
  if (integer && str_is_among(operator, "/ %"))
    return divided(cxx, operator, left, right);
  bool is_known = integer || (str_is(type, "Number") && !str_is_among(operator, "/ %")) ||
                  (is_equality ? str_is_among(type, "bool Flags LLT Opcode Predicate Register")
                               : str_is(type, "Flags") && str_is_among(operator, "& | ^"));
  if (!is_known)
    return UNKNOWN_VALUE;
  bool compares = is_equality || str_is_among(operator, "< > <= >=");
  CxxValue value = value_of_text(cxx, compares ? STR("bool") : type, "%.*s %.*s %.*s",
                                 STR_ARG(left.text), STR_ARG(operator), STR_ARG(right.text));
  return integer && !compares ? wrapped(cxx, integer, value) : value;
}
