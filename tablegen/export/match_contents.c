// Translates the constants, immediates and predicates that a rule matches.
#include "tablegen/export/matcher.h"

enum { IMMEDIATE_MAGNITUDE = 33 }; // of the widths, offsets and alignments that valid MIR has

static const char *search_words(Variant *variant, const PatternOperand *operand) {
  static const struct {
    uint16_t with, without;
    const char *word;
  } WORDS[] = {{SEARCH_DIRECT, 0, "Direct"},           {SEARCH_COPIES, 0, "ViaCopies"},
               {SEARCH_ANYEXT, 0, "ViaAnyExt"},        {SEARCH_SCALAR, SEARCH_SPLAT, "Scalar"},
               {SEARCH_SPLAT, SEARCH_SCALAR, "Splat"}, {SEARCH_UNDEF, 0, "Loose"},
               {SEARCH_NARROW, 0, "Narrow"},           {SEARCH_RAW, 0, "Raw"}};
  // A register that is named may be used in the constant's place.
  bool is_named = *operand->text.data == '%';
  uint16_t search = operand->search & ~(is_named ? SEARCH_ANYEXT : 0);
  const char *text =
      is_named && !(search & SEARCH_UNDEF) && search & SEARCH_SPLAT ? ", NoAnyExt" : "";
  for (size_t i = 0; i < COUNT_OF(WORDS); i++)
    if (search & WORDS[i].with && !(search & WORDS[i].without))
      text = variant_text(variant, "%s%s%s", text, *text ? " | " : ", ", WORDS[i].word);
  return text;
}

// Moves the last statement before all guards, so that they can be joined.
static void hoist_declaration(Variant *variant) {
  for (Statement *at = &vec_last(&variant->code); at[-1].kind == STATEMENT_GUARD; at--)
    SWAP(at[-1], at[0]);
}

// Binds the operand's name, or compares with what it is bound to.
static void match_content(Matcher *matcher, const PatternOperand *operand, Cpp found) {
  Variant *variant = matcher->variant;
  const Expr *content = operand->content;
  if (content->op == EXPR_VARIABLE && !variant->values[content->variable].type) {
    if (operand->slot != SLOT_REGISTER) {
      found =
          variant_declare(variant, STATEMENT_DECLARATION, matcher->names[content->variable], found);
      hoist_declaration(variant);
    }
    variant->values[content->variable] = found;
    return;
  }
  Cpp wanted = translate_expr(variant, content);
  if (wanted.type == CPP_APINT && (!wanted.llt || strcmp(wanted.llt, found.llt) != 0))
    require_equal(variant, operand->text,
                  translate_operation(variant, operand->text, "width", found, (Cpp){0}),
                  translate_operation(variant, operand->text, "width", wanted, (Cpp){0}));
  require_equal(variant, operand->text, found, wanted);
}

void match_constant(Matcher *matcher, const PatternOperand *operand) {
  Variant *variant = matcher->variant;
  const Expr *content = operand->content;
  Cpp reg = variant->values[operand->value];
  const char *words = search_words(variant, operand);
  bool is_float = content->kind == KIND_FLOAT;
  if (content->op == EXPR_LITERAL) {
    require_text(variant, "is%sConst(${%s}, %s%s)", is_float ? "Float" : "", reg.operand,
                 translate_expr(variant, content).text, words);
    return;
  }
  const char *name = matcher->names[content->variable];
  if (variant->values[content->variable].type)
    name = variant_cpp_name(variant, name_of(matcher, content->variable));
  vec_push(variant->arena, &variant->code,
           (Statement){STATEMENT_DECLARATION, is_float ? "APFloat(0.0)" : NULL,
                       is_float ? "APFloat" : "APInt", name});
  hoist_declaration(variant);
  require_text(variant, "matchConst(${%s}, %s%s)", reg.operand, name, words);
  match_content(matcher, operand, (Cpp){name, is_float ? CPP_APFLOAT : CPP_APINT, .llt = reg.llt});
}

// Every row would give this same test, so the rows can share it.
static bool match_any_row(Matcher *matcher, uint32_t number, const PatternOperand *operand,
                          Cpp found) {
  Variant *variant = matcher->variant;
  const Expr *name = operand->content;
  if (!variant->reads_rows || name->op != EXPR_VARIABLE ||
      !variant->values[name->variable].is_literal)
    return false;
  uint8_t loop_number = matcher->form->variables.items[name->variable].loop;
  const Loop *loop = &matcher->form->loops.items[loop_number];
  if (loop->width > 1)
    return false;
  if (variant->exchanged >> number & 1 &&
      vec_any(cell, &loop->cells, predicate_swapped((*cell)->predicate) != (*cell)->predicate))
    found = translate_operation(variant, operand->text, "swapped", found, (Cpp){0});
  variant->values[name->variable] = (Cpp){0};
  match_content(matcher, operand, found);
  Cpp any = {"false", CPP_BOOL, .is_literal = true};
  vec_each (cell, &loop->cells)
    any = translate_operation(variant, operand->text, "or", any,
                              translate_operation(variant, operand->text,
                                                  "==", variant->values[name->variable],
                                                  translate_expr(variant, *cell)));
  variant_require(variant, any);
  return true;
}

static void match_predicate(Matcher *matcher, uint32_t number, const PatternOperand *operand,
                            const char *name) {
  Variant *variant = matcher->variant;
  Cpp found = {variant_text(variant, "CmpInst::Predicate(${%s}.getPredicate())", name),
               CPP_PREDICATE, .operand = name};
  bool is_exchanged = variant->exchanged >> number & 1;
  if (operand->content->op == EXPR_LITERAL) {
    Predicate wanted = operand->content->predicate;
    require_text(variant, "${%s}.getPredicate() == %s", name,
                 cpp_of_predicate(variant, is_exchanged ? predicate_swapped(wanted) : wanted).text);
  } else if (!match_any_row(matcher, number, operand, found)) {
    match_content(matcher, operand,
                  is_exchanged
                      ? translate_operation(variant, operand->text, "swapped", found, (Cpp){0})
                      : found);
  }
}

// A number in a pattern would match only a register that holds it.
const char *match_immediate(Matcher *matcher, uint32_t number, const PatternOperand *operand) {
  Variant *variant = matcher->variant;
  const Expr *content = operand->content;
  Str own = content->op == EXPR_VARIABLE ? name_of(matcher, content->variable) : (Str){0};
  const char *name =
      variant_operand_name(variant, content->kind == KIND_PREDICATE ? STR("pred")
                                    : own.size ? str_in_case(variant->arena, own, false)
                                               : STR("imm"));
  vec_push(variant->arena, &variant->inputs, name);
  const char *llt = variant->values[matcher->form->lines.items[number].operands.items->value].llt;
  if (operand->slot == SLOT_IMMEDIATE)
    match_content(matcher, operand,
                  (Cpp){variant_text(variant, "${%s}.getImm()", name), CPP_INT64, .operand = name,
                        .is_natural = true, .magnitude = IMMEDIATE_MAGNITUDE});
  else if (operand->slot == SLOT_INTEGER)
    match_content(
        matcher, operand,
        (Cpp){variant_text(variant, "${%s}.getCImm()->getValue()", name), CPP_APINT, .llt = llt});
  else if (operand->slot == SLOT_FLOAT)
    match_content(
        matcher, operand,
        (Cpp){variant_text(variant, "${%s}.getFPImm()->getValueAPF()", name), .type = CPP_APFLOAT});
  else
    match_predicate(matcher, number, operand, name);
  if (operand->type)
    require_equal(variant, operand->text, cpp_of_llt(llt), translate_expr(variant, operand->type));
  return variant_text(variant, "$%s", name);
}
