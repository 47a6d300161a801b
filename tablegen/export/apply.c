// Translates what stands below the arrows: into an `apply` pattern if that says exactly the same,
// and else into C++.
#include "tablegen/export/applier.h"
#include "tablegen/export/cpp_text.h"

static void translate_replacement(Applier *applier) {
  Variant *variant = applier->variant;
  const ResultOperand *operands = applier->action->operands.items;
  Cpp *old = &variant->values[operands[0].expr->variable];
  Cpp new = applier_evaluate(applier, "reg", operands[1].expr);
  if (!new.type)
    return;
  if (!new.is_built)
    require_text(variant, "canReplaceReg(%s, %s, MRI)", old->text, new.text);
  else if (strcmp(old->llt, new.llt) != 0)
    variant_require(variant, cpp_of_bool(cpp_binary(variant->arena, old->llt, "==", new.llt)));
  applier->needs_cpp |= !new.operand || applier->arm->actions.count > 1;
  vec_push(variant->arena, &applier->patterns,
           variant_text(variant, "(GIReplaceReg $%s, $%s)", old->operand,
                        new.operand ? new.operand : ""));
  vec_push(variant->arena, &applier->replacements,
           variant_text(variant, "Helper.replaceRegWith(MRI, %s, %s);", old->text, new.text));
  applier->given |= UINT64_C(1) << operands[0].expr->variable;
  *old = new;
}

static void translate_action(Applier *applier) {
  Variant *variant = applier->variant;
  const Action *action = applier->action;
  const ResultOperand *operands = action->operands.items;
  if (action->count || vec_any(operand, &action->operands, operand->count)) {
    variant_refuse(variant, action->text, "lists and repetitions have no translation");
  } else if (vec_any(operand, &action->operands, operand->bank)) {
    variant_refuse(variant, action->text, "register banks have no translation");
  } else if (action->kind == ACTION_LET) {
    Cpp value = translate_expr(variant, operands[1].expr);
    applier->needs_cpp |= value.may_fail;
    variant->values[operands->expr->variable] =
        value.is_built ? value
                       : variant_declare(variant, STATEMENT_DECLARATION,
                                         variant_cpp_name(variant, operands->expr->text), value);
  } else if (action->kind == ACTION_REPLACE) {
    translate_replacement(applier);
  } else {
    translate_build(applier);
  }
}

static void add_plain(Variant *variant, const Texts *texts) {
  vec_each (text, texts)
    variant_add(variant, STATEMENT_PLAIN, *text);
}

// Without `may_be_pattern`, or if a pattern will not do, it adds the statements that apply the arm.
static void translate_arm(Variant *variant, const Arm *arm, bool may_be_pattern) {
  const Form *form = variant->pattern.form;
  Applier applier = {variant, form, arm, .needs_cpp = !may_be_pattern};
  memcpy(applier.matched, variant->values, sizeof applier.matched);
  uint32_t guard_count = variant->code.count;
  for (uint32_t i = 0; i < arm->actions.count && !variant->refusal.reason; i++) {
    applier.action = &arm->actions.items[i];
    translate_action(&applier);
  }
  memcpy(variant->values, applier.matched, sizeof applier.matched);
  variant->translated = (Map){0};
  for (uint32_t i = 0; i < form_root(form)->def_count; i++) {
    uint8_t result = form_root(form)->operands.items[i].value;
    if (applier.given >> result & 1)
      continue;
    applier.needs_cpp = true;
    require_text(variant, "MRI.use_nodbg_empty(%s)", variant->values[result].text);
  }
  if (!applier.needs_cpp) {
    variant->code.count = guard_count;
    variant->apply = applier.patterns;
    return;
  }
  if (applier.builds_plainly)
    variant_add(variant, STATEMENT_PLAIN, "MachineIRBuilder Plain(*" ROOT ");");
  add_plain(variant, &applier.builds);
  add_plain(variant, &applier.replacements);
  variant_add(variant, STATEMENT_PLAIN, ROOT "->eraseFromParent();");
  variant_add(variant, STATEMENT_PLAIN, "return true;");
}

static Cpp translate_condition(Variant *variant, const Arm *arm) {
  Cpp all = {"true", CPP_BOOL, .is_literal = true};
  vec_each (clause, &arm->condition)
    all = translate_operation(variant, clause->expr->text, "and", all,
                              translate_expr(variant, clause->expr));
  return all;
}

void translate_arms(Variant *variant) {
  const Form *form = variant->pattern.form;
  VEC(const Arm *) arms = {0};
  vec_each (arm, &form->arms) {
    Cpp condition = translate_condition(variant, arm);
    if (!condition.type)
      return;
    if (strcmp(condition.text, "false") != 0)
      vec_push(variant->arena, &arms, arm);
    if (!strcmp(condition.text, "true"))
      break;
  }
  variant->never_applies |= !arms.count;
  vec_each (arm, &arms) {
    if (arm == &vec_last(&arms)) {
      vec_each (clause, &(*arm)->condition)
        variant_require(variant, translate_expr(variant, clause->expr));
      translate_arm(variant, *arm, arms.count == 1);
      return;
    }
    Cpp condition = translate_condition(variant, *arm);
    const char *text = condition.may_fail
                           ? cpp_binary(variant->arena, condition.text, "&&", "!" NO_VALUE)
                           : condition.text;
    variant_add(variant, STATEMENT_PLAIN, variant_text(variant, "if (%s) {", text));
    translate_arm(variant, *arm, false);
    variant_add(variant, STATEMENT_PLAIN, "}");
    if (condition.may_fail)
      variant_add(variant, STATEMENT_PLAIN, NO_VALUE " = false;");
  }
}
