// Translates one instruction to build. It works out types and flags as language/plan_step.c does,
// but on their texts.
#include "mir/opcode_types.h"
#include "tablegen/export/applier.h"
#include "tablegen/export/cpp_text.h"

// MachineIRBuilder has a function buildX for these, less any '_', where G_X is the opcode in any
// case.
static const char BUILDERS[] =
    "Copy Add Sub Mul And Or Xor Shl LShr AShr Trunc ZExt SExt AnyExt Select "
    "Freeze SMin SMax UMin UMax FAdd FSub FMul FNeg FPExt VScale SExt_InReg";

static uint32_t root_line(const Applier *applier) { return applier->form->lines.count - 1; }

static bool is_root_result(const Applier *applier, const Expr *name) {
  return applier->form->variables.items[name->variable].line == root_line(applier);
}

static Cpp computed_first(Applier *applier, const char *name, Cpp value) {
  Variant *variant = applier->variant;
  if (!value.may_fail && !value.is_volatile)
    return value;
  return variant_declare(variant, STATEMENT_DECLARATION, variant_cpp_name(variant, str_from(name)),
                         value);
}

Cpp applier_evaluate(Applier *applier, const char *name, const Expr *expr) {
  Cpp value = translate_expr(applier->variant, expr);
  applier->needs_cpp |= value.may_fail;
  return computed_first(applier, name, value);
}

static void add_build(Applier *applier, const char *text) {
  vec_push(applier->variant->arena, &applier->builds, text);
}

// ---- Types ----

static const char *usual_llt(Applier *applier, uint32_t opcode, uint32_t index, const char **llts,
                             uint32_t operand_count) {
  Variant *variant = applier->variant;
  const TypeRule *rules = opcode_info(opcode)->types;
  uint32_t other_index = index == 0, relations = rules[MAX(index, 1U)].relations;
  if (!llts[other_index])
    return NULL;
  const char *other = cpp_operand(variant->arena, llts[other_index], STR("."), true);
  if (rules[index].relations & RELATION_BOOLEAN)
    return variant_text(variant, "%s.changeElementType(LLT::scalar(1))", other);
  if (opcode == G_BUILD_VECTOR && index == 0)
    return variant_text(variant, "LLT::fixed_vector(%u, %s)", operand_count - 1, other);
  if (relations & (RELATION_SAME_ELEMENT | RELATION_USUALLY_ELEMENT))
    return rules[index].shapes == SHAPE_SCALAR ? variant_text(variant, "%s.getScalarType()", other)
                                               : NULL;
  if (index == 0 || rules[index].elements != ELEMENT_INTEGER || relations & ~RELATION_SAME_LANES)
    return NULL;
  return rules[0].elements & ELEMENT_POINTER
             ? variant_text(variant, "%s.changeElementType(LLT::scalar(%s.getScalarSizeInBits()))",
                            other, other)
             : other;
}

// Fills in `llts`, which has the type of each operand that is known so far.
static bool infer_llts(Applier *applier, uint32_t opcode, const char **llts) {
  const Action *action = applier->action;
  const char *by_index[OPCODE_MAX_TYPES] = {0};
  for (int fills = 0; fills <= 1; fills++) {
    for (uint32_t i = 0; i < action->operands.count; i++) {
      const Slot *slot = opcode_slot(opcode, i, action->operands.count);
      if (slot->kind != SLOT_REGISTER && slot->kind != SLOT_INTEGER)
        continue;
      uint32_t index = slot->type_index == SLOT_UNTYPED ? 0 : slot->type_index;
      by_index[index] = by_index[index] ? by_index[index] : llts[i];
      if (!fills || llts[i])
        continue;
      if (!by_index[index])
        by_index[index] = usual_llt(applier, opcode, index, by_index, action->operands.count);
      if (!(llts[i] = by_index[index]))
        return variant_refuse(applier->variant, action->operands.items[i].expr->text,
                              "nothing gives the type of this operand");
    }
  }
  return true;
}

// GITypeOf a matched register.
static const char *type_pattern(Applier *applier, const char *llt) {
  for (uint32_t i = 0; i < applier->form->variables.count; i++) {
    const Cpp *value = &applier->matched[i];
    if (value->type == CPP_REGISTER && value->operand && !strcmp(value->llt, llt))
      return variant_text(applier->variant, "GITypeOf<\"$%s\">", value->operand);
  }
  applier->needs_cpp = true;
  return "";
}

// ---- Operands ----

static const char *builder_of(Applier *applier, bool is_constant, bool is_edit) {
  Style style = applier->arm->style;
  bool is_plain = applier->action->is_private || style == STYLE_PRIVATE || is_edit ||
                  (style == STYLE_PATTERN && !is_constant);
  applier->builds_plainly |= is_plain;
  return is_plain ? "Plain" : "B";
}

// The call that builds the constant.
static const char *build_constant(Applier *applier, Str where, const char *destination,
                                  const char *llt, Cpp value) {
  Variant *variant = applier->variant;
  bool is_float = value.type == CPP_DOUBLE || value.type == CPP_APFLOAT;
  if (is_float)
    value = (Cpp){variant_text(variant, "toFloat(%s, %s, " NO_VALUE ")", llt, value.text),
                  CPP_APFLOAT, .may_fail = true};
  else if (value.type != CPP_INT && value.type != CPP_INT64)
    value = translate_operation(variant, where, "constant", cpp_of_llt(llt), value);
  const char *builder = builder_of(applier, true, false);
  return variant_text(variant,
                      is_float || *builder != 'B' ? "buildSplatConst(%s, %s, %s)"
                                                  : "%s.buildConstant(%s, %s)",
                      builder, destination, computed_first(applier, "val", value).text);
}

// A pattern builds its constants before all its instructions, and the last one first.
static const char *constant_pattern(Applier *applier, const char *llt, Cpp value) {
  applier->needs_cpp |= !value.is_literal || !value.operand || applier->builds.count;
  return variant_text(applier->variant, "(%s %s)", type_pattern(applier, llt),
                      value.operand ? value.operand : "");
}

typedef struct Piece {
  const char *cpp, *pattern;
} Piece;

// Whether the match names it only as a result, which a pattern would copy as a def.
static bool is_only_defined(const Applier *applier, const char *operand) {
  vec_each (line, &applier->form->lines)
    for (uint32_t i = 0; i < line->def_count; i++)
      if (i != line->anchor &&
          applier->variant->values[line->operands.items[i].value].operand == operand)
        return true;
  return false;
}

static Piece translate_use(Applier *applier, uint32_t index, SlotKind slot, const char *llt,
                           Cpp value) {
  Variant *variant = applier->variant;
  Str where = applier->action->operands.items[index].expr->text;
  if (slot == SLOT_REGISTER && value.type != CPP_REGISTER) {
    Piece piece = {variant_cpp_name(variant, STR("cst")), constant_pattern(applier, llt, value)};
    add_build(applier, variant_text(variant, "auto %s = %s;", piece.cpp,
                                    build_constant(applier, where, llt, llt, value)));
    return piece;
  }
  applier->needs_cpp |= !value.operand || is_only_defined(applier, value.operand);
  Piece piece = {value.text, variant_text(variant, "%s%s", value.is_literal ? "" : "$",
                                          value.operand ? value.operand : "")};
  if (slot == SLOT_INTEGER)
    piece.cpp = translate_operation(variant, where, "constant", cpp_of_llt(llt), value).text;
  applier->needs_cpp |= slot == SLOT_INTEGER;
  if (slot != SLOT_IMMEDIATE || (value.type == CPP_INT64 && !value.is_literal))
    return piece;
  if (value.type != CPP_INT && value.type != CPP_INT64) {
    value = translate_operation(variant, where, "constant", cpp_of_llt("LLT::scalar(64)"), value);
    piece.cpp = variant_text(variant, "%s.getSExtValue()", value.type ? value.text : "");
  } else {
    piece.cpp = variant_text(variant, "int64_t(%s)", value.text);
  }
  return piece;
}

// ---- Flags ----

static uint8_t edited_line(const Applier *applier) {
  const Variable *def =
      &applier->form->variables.items[applier->action->operands.items->expr->variable];
  bool edits = applier->arm->style == STYLE_IN_PLACE && def->line != NO_VARIABLE &&
               applier->form->lines.items[def->line].def_count == applier->action->def_count;
  return edits ? def->line : NO_VARIABLE;
}

static Cpp wanted_flags(Applier *applier) {
  Variant *variant = applier->variant;
  const Expr *given = applier->action->flags;
  uint8_t line = applier->arm->style == STYLE_PATTERN ? root_line(applier) : edited_line(applier);
  Cpp flags = given                 ? applier_evaluate(applier, "flags", given)
              : line != NO_VARIABLE ? cpp_of_line_flags(variant, line)
                                    : cpp_of_flags(variant, 0);
  if (given && flags.type != CPP_FLAGS)
    variant_refuse(variant, given->text, "a constant cannot stand for flags");
  return flags;
}

// Leaves out those that the opcode cannot carry.
static Cpp carried_flags(Variant *variant, Cpp flags, Cpp opcode) {
  Flags some = 0, all = ~(Flags)0;
  vec_each (choice, &opcode.opcodes) {
    some |= opcode_info(*choice)->flags | FLAGS_NEUTRAL;
    all &= opcode_info(*choice)->flags | FLAGS_NEUTRAL;
  }
  Flags possible = flags.flags;
  flags.flags &= some;
  if (!(possible & ~all) || !flags.flags)
    return flags;
  if (flags.is_literal && !(flags.flags & ~all))
    return cpp_of_flags(variant, flags.flags);
  const char *mask = cpp_of_flags(variant, possible & all).text;
  vec_each (choice, &opcode.opcodes) {
    Flags own = possible & (opcode_info(*choice)->flags | FLAGS_NEUTRAL);
    if (own != (possible & all))
      mask =
          variant_text(variant, "%s == %s ? %s : %s", opcode.text,
                       cpp_of_opcode(variant, *choice).text, cpp_of_flags(variant, own).text, mask);
  }
  return (Cpp){cpp_binary(variant->arena, flags.text, "&", mask), CPP_FLAGS, .flags = flags.flags};
}

// A pattern gives each instruction all the root's flags, and can only add to them. LLVM's own
// patterns thus leave flags on opcodes to which they mean nothing, and those must not come to mean
// something.
static const char *added_flags(Applier *applier, Opcode opcode, Cpp flags) {
  Cpp root = cpp_of_line_flags(applier->variant, root_line(applier));
  const char *pattern = !strcmp(flags.text, root.text) && flags.flags == root.flags ? ""
                        : !root.flags && (flags.is_literal || !flags.flags)
                            ? flags_pattern(applier->variant, flags.flags)
                            : NULL;
  applier->needs_cpp |= !pattern || opcode_info(opcode)->flags & ~(root.flags | flags.flags);
  return pattern ? pattern : "";
}

// ---- Instructions ----

static Cpp resized(Applier *applier, Cpp family, const char *to, const char *from) {
  Variant *variant = applier->variant;
  Cpp opcode = {variant_text(variant, "getResizeOpcode(%s, %s, %s)", family.text, to, from),
                .type = CPP_OPCODE};
  const Type narrow = type_scalar(1), wide = type_scalar(2);
  vec_each (choice, &family.opcodes) {
    vec_push(variant->arena, &opcode.opcodes, *choice);
    vec_push(variant->arena, &opcode.opcodes, resized_opcode(*choice, narrow, wide));
  }
  vec_push(variant->arena, &opcode.opcodes, OP_COPY);
  return variant_declare(variant, STATEMENT_ALIAS, variant_cpp_name(variant, STR("opc")), opcode);
}

static bool check_opcodes(Applier *applier, Cpp opcode) {
  const Action *action = applier->action;
  vec_each (choice, &opcode.opcodes) {
    if (!variant_knows_opcode(applier->variant, action->opcode->text, *choice))
      return false;
    bool is_constant = *choice == G_CONSTANT || *choice == G_FCONSTANT;
    if (*choice == G_SHUFFLE_VECTOR || *choice == G_STEP_VECTOR ||
        !opcode_suits_rules(opcode_info(*choice)) ||
        !opcode_takes_operands(opcode_info(*choice), action->def_count, action->operands.count) ||
        ((is_constant || *choice == G_VSCALE) && !opcode.is_literal))
      return variant_refuse(applier->variant, action->opcode->text,
                            "building a %s like this has no translation", opcode_name(*choice));
  }
  return opcode.type;
}

// Gives where the instruction puts it. A matched register other than the root's is not defined
// again: a new one takes its name.
static Piece translate_def(Applier *applier, const Expr *name, const char *llt) {
  Variant *variant = applier->variant;
  Cpp *value = &variant->values[name->variable];
  if (is_root_result(applier, name)) {
    applier->given |= UINT64_C(1) << name->variable;
    value->is_built = true;
    return (Piece){value->text, variant_text(variant, "$%s", value->operand)};
  }
  *value = (Cpp){variant_cpp_name(variant, name->text), CPP_REGISTER, .llt = llt, .is_built = true,
                 .operand = variant_operand_name(variant, name->text)};
  return (Piece){llt, variant_text(variant, "%s:$%s", type_pattern(applier, llt), value->operand)};
}

static void name_results(Applier *applier, const char *call) {
  Variant *variant = applier->variant;
  const Action *action = applier->action;
  const char *instr = NULL;
  for (uint32_t i = 0; i < action->def_count; i++) {
    const Expr *name = action->operands.items[i].expr;
    if (is_root_result(applier, name))
      continue;
    if (!instr && action->def_count > 1) {
      instr = variant_cpp_name(variant, STR("instr"));
      add_build(applier, variant_text(variant, "auto %s = %s;", instr, call));
    }
    instr = instr ? instr : call;
    add_build(applier, variant_text(variant, "Register %s = %s.getReg(%u);",
                                    variant->values[name->variable].text, instr, i));
  }
  if (!instr)
    add_build(applier, variant_text(variant, "%s;", call));
}

static const char *join(Variant *variant, const Piece *pieces, uint32_t count, bool as_pattern) {
  const char *text = "";
  for (uint32_t i = 0; i < count; i++)
    text = variant_text(variant, "%s%s%s", text, i ? ", " : "",
                        as_pattern ? pieces[i].pattern : pieces[i].cpp);
  return text;
}

static const char *build_call(Applier *applier, Cpp opcode, const Piece *pieces, Cpp flags) {
  Variant *variant = applier->variant;
  uint32_t defs = applier->action->def_count, count = applier->action->operands.count;
  const char *builder = builder_of(applier, false, edited_line(applier) != NO_VARIABLE);
  Str name = str_from(opcode.is_literal && !flags.flags ? opcode_name(*opcode.opcodes.items) : "");
  str_consume(&name, "G_");
  for (Str rest = str_from(BUILDERS), own; (own = str_next_word(&rest)).size;)
    if (str_equal(name, str_in_case(variant->arena, own, true)))
      return variant_text(variant, "%s.build%.*s%.*s(%s)", builder, STR_ARG(str_before(own, "_")),
                          STR_ARG(str_after(own, "_")), join(variant, pieces, count, false));
  return variant_text(variant, "%s.buildInstr(%s, {%s}, {%s}%s%s)", builder, opcode.text,
                      join(variant, pieces, defs, false),
                      join(variant, pieces + defs, count - defs, false), flags.flags ? ", " : "",
                      flags.flags ? flags.text : "");
}

void translate_build(Applier *applier) {
  Variant *variant = applier->variant;
  const Action *action = applier->action;
  uint32_t count = action->operands.count;
  Cpp opcode = applier_evaluate(applier, "opc", action->opcode);
  Cpp *values = arena_array(variant->arena, Cpp, count);
  const char **llts = arena_array(variant->arena, const char *, count);
  for (uint32_t i = 0; i < count; i++) {
    const ResultOperand *operand = &action->operands.items[i];
    values[i] = i < action->def_count ? variant->values[operand->expr->variable]
                                      : applier_evaluate(applier, "val", operand->expr);
    llts[i] = operand->type ? applier_evaluate(applier, "ty", operand->type).text : NULL;
    llts[i] = values[i].type == CPP_REGISTER ? values[i].llt : llts[i];
  }
  if (!check_opcodes(applier, opcode) || variant->refusal.reason ||
      !infer_llts(applier, *opcode.opcodes.items, llts))
    return;
  uint32_t model = *opcode.opcodes.items;
  if (action->resize && count == 2)
    opcode = resized(applier, opcode, llts[0], llts[1]);
  Piece *pieces = arena_array(variant->arena, Piece, count);
  bool is_constant = model == G_CONSTANT || model == G_FCONSTANT,
       may_fold = applier->arm->style == STYLE_SHARED;
  for (uint32_t i = action->def_count; i < count && !is_constant; i++) {
    pieces[i] = translate_use(applier, i, opcode_slot(model, i, count)->kind, llts[i], values[i]);
    may_fold &= values[i].type != CPP_REGISTER || values[i].is_constant;
  }
  Cpp flags = is_constant ? cpp_of_flags(variant, 0)
                          : carried_flags(variant, wanted_flags(applier), opcode);
  if (variant->refusal.reason)
    return;
  for (uint32_t i = 0; i < action->def_count; i++)
    pieces[i] = translate_def(applier, action->operands.items[i].expr, llts[i]);
  if (is_constant)
    pieces[1].pattern = constant_pattern(applier, llts[0], values[1]);
  // A pattern folds nothing, reuses no undef, and builds a G_CONSTANT only as a scalar.
  applier->needs_cpp |= !opcode.is_literal || is_constant || may_fold;
  name_results(applier, is_constant ? build_constant(applier, action->operands.items[1].expr->text,
                                                     pieces->cpp, llts[0], values[1])
                                    : build_call(applier, opcode, pieces, flags));
  vec_push(variant->arena, &applier->patterns,
           variant_text(variant, "(%s %s%s)", opcode_name(model),
                        join(variant, pieces, count, true), added_flags(applier, model, flags)));
}
