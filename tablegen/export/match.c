// Translates what stands above the arrow into MIR patterns, and the C++ that they lack.
//
// A MIR pattern looks through copies and G_ASSERT_* hints, both to find an instruction and to
// compare operands. A rule does not, and a hint may be poison where its source is not. So each
// further use of a register has a name of its own, and C++ compares the two. Types are tested in
// C++ too, since TableGen ignores those inside a GICombinePatFrag.
#include "tablegen/export/matcher.h"

static bool is_via_copies(const Matcher *matcher, const PatternLine *line) {
  return line->via_copies || (matcher->passes_copies && line != form_root(matcher->form));
}

// A hint that is wrong is poison. Looking through one is safe if that makes the root poison too,
// and nothing that is built makes undefined behaviour of it.
static bool may_pass_hints(const Pattern *pattern) {
  static const char SPREADING_POISON[] =
      "G_ADD G_SUB G_MUL G_UMULH G_SMULH G_AND G_OR G_XOR G_SHL G_LSHR G_ASHR G_ROTL G_ROTR G_SMIN "
      "G_SMAX G_UMIN G_UMAX G_ABS G_UADDSAT G_SADDSAT G_USUBSAT G_SSUBSAT G_CTLZ G_CTTZ G_CTPOP "
      "G_BSWAP G_BITREVERSE G_ICMP G_ZEXT G_SEXT G_ANYEXT G_TRUNC G_SEXT_INREG G_PTR_ADD G_FADD "
      "G_FSUB G_FMUL G_FDIV G_FMA G_FNEG G_FABS G_FPEXT G_FPTRUNC G_CONSTANT G_FCONSTANT";
  const Form *form = pattern->form;
  for (uint32_t i = 0; i < form->lines.count; i++)
    if (!str_is_among(str_from(opcode_name(pattern->opcodes[i])), SPREADING_POISON))
      return false;
  vec_each (arm, &form->arms) {
    vec_each (action, &arm->actions) {
      uint32_t count = action->opcode ? choice_count(form, action->opcode) : 0;
      if (action->opcode && !count)
        return false;
      for (uint32_t i = 0; i < count; i++) {
        Opcode built = opcode_choice(form, action->opcode, i);
        if (opcode_is_own(built) || strstr(opcode_name(built), "DIV") ||
            strstr(opcode_name(built), "REM"))
          return false;
      }
    }
  }
  return true;
}

static bool is_root(const Matcher *matcher, uint32_t line) {
  return line + 1 == matcher->form->lines.count;
}

static bool check_line(Variant *variant, const PatternLine *line, uint32_t opcode, bool is_root) {
  if (!variant_knows_opcode(variant, line->opcode->text, opcode))
    return false;
  if (line->once)
    return variant_refuse(variant, line->text, "a MIR pattern tries every order: leave out 'once'");
  if (!is_root && (opcode == OP_COPY || opcode_has(opcode, OPCODE_HINT)))
    return variant_refuse(variant, line->opcode->text,
                          "a MIR pattern looks through %s, and so cannot match it",
                          opcode_name(opcode));
  vec_each (operand, &line->operands)
    if (line->each || operand->is_spread || operand->search & SEARCH_LANES ||
        operand->slot == SLOT_SHUFFLE_MASK)
      return variant_refuse(variant, operand->text, "lists and repetitions have no translation");
  return true;
}

// ---- Registers and types ----

// The user's constants and types get their names first.
static void name_variables(Matcher *matcher) {
  Variant *variant = matcher->variant;
  for (int wants_registers = 0; wants_registers <= 1; wants_registers++) {
    for (uint32_t i = 0; i < matcher->form->variables.count; i++) {
      const Variable *variable = &matcher->form->variables.items[i];
      if (variable->is_new || (variable->kind == KIND_VALUE) != wants_registers)
        continue;
      Str name = variable->name.size ? variable->name : wants_registers ? STR("reg") : STR("imm");
      matcher->names[i] = variant_cpp_name(variant, name);
      if (wants_registers && variable->name.size)
        variant->values[i].operand = variant_operand_name(variant, name);
    }
  }
}

// An operand that is only a constant is named after that.
static void name_constant(Matcher *matcher, const PatternOperand *operand) {
  Variant *variant = matcher->variant;
  if (operand->slot != SLOT_REGISTER || variant->values[operand->value].operand)
    return;
  Str name = operand->content->op == EXPR_VARIABLE ? name_of(matcher, operand->content->variable)
                                                   : (Str){0};
  variant->values[operand->value].operand = variant_operand_name(
      variant, name.size ? str_in_case(variant->arena, name, false) : STR("cst"));
}

static void bind_loops(Matcher *matcher) {
  Variant *variant = matcher->variant;
  for (uint32_t i = 0; i < matcher->form->variables.count; i++) {
    const Variable *variable = &matcher->form->variables.items[i];
    if (variable->loop != NO_VARIABLE)
      variant->values[i] = translate_expr(
          variant, loop_cell(&matcher->form->loops.items[variable->loop],
                             variant->pattern.rows[variable->loop], variable->column));
  }
}

static const Slot *slot_of(const Matcher *matcher, uint32_t number, uint32_t index) {
  return rule_opcode_slot(pattern_line_info(&matcher->variant->pattern, number), index,
                          matcher->form->lines.items[number].operands.count);
}

static void join_by_opcodes(Matcher *matcher, uint32_t number) {
  const PatternLine *line = &matcher->form->lines.items[number];
  for (uint32_t i = 0; i < line->operands.count; i++) {
    for (uint32_t j = 0; j < i && line->operands.items[i].value != NO_VARIABLE; j++) {
      if (line->operands.items[j].value == NO_VARIABLE ||
          slot_of(matcher, number, i)->type_index != slot_of(matcher, number, j)->type_index)
        continue;
      uint8_t from = matcher->same_type[line->operands.items[i].value];
      uint8_t to = matcher->same_type[line->operands.items[j].value];
      for (uint32_t k = 0; k < RULE_MAX_VARIABLES; k++)
        matcher->same_type[k] = matcher->same_type[k] == from ? to : matcher->same_type[k];
    }
  }
}

// The name of the first type variable of the class, or a new one.
static const char *name_for_class(Matcher *matcher, uint8_t reg) {
  const Pattern *pattern = &matcher->variant->pattern;
  for (uint32_t i = 0; i < matcher->form->variables.count; i++)
    if (matcher->form->variables.items[i].kind == KIND_TYPE &&
        pattern->class_of[i] == pattern->class_of[reg])
      return matcher->names[i];
  bool is_first = !pattern->class_of[reg];
  return variant_cpp_name(
      matcher->variant,
      is_first ? STR("ty") : str_format(matcher->variant->arena, "%s_ty", matcher->names[reg]));
}

static void declare_register(Matcher *matcher, const PatternOperand *operand) {
  Variant *variant = matcher->variant;
  Cpp *value = &variant->values[operand->value];
  uint8_t class = variant->pattern.class_of[operand->value];
  uint8_t line = matcher->form->variables.items[operand->value].line;
  Opcode def = line == NO_VARIABLE ? OP_COPY : variant->pattern.opcodes[line];
  value->is_constant |= operand->content || def == G_CONSTANT || def == G_FCONSTANT;
  if (value->type)
    return;
  value->text = variant_text(variant, "${%s}.getReg()", value->operand);
  value->type = CPP_REGISTER;
  *value = variant_declare(variant, STATEMENT_ALIAS, matcher->names[operand->value], *value);
  if (!matcher->llts[class]) {
    matcher->typed_by[class] = operand->value;
    matcher->llts[class] =
        variant_declare(variant, STATEMENT_ALIAS, name_for_class(matcher, operand->value),
                        cpp_of_llt(variant_text(variant, "MRI.getType(%s)", value->text)))
            .text;
  }
  value->llt = matcher->llts[class];
}

// Registers of one class have one type only once this has held.
static void match_type(Matcher *matcher, const PatternOperand *operand, uint8_t reg) {
  Variant *variant = matcher->variant;
  uint8_t class = variant->pattern.class_of[reg], *known = &matcher->same_type[reg];
  uint8_t first = matcher->same_type[matcher->typed_by[class]], other = *known;
  Cpp type = cpp_of_llt(matcher->llts[class]);
  if (other != first)
    require_equal(variant, operand->text,
                  cpp_of_llt(variant_text(variant, "MRI.getType(%s)", variant->values[reg].text)),
                  type);
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    matcher->same_type[i] = matcher->same_type[i] == other ? first : matcher->same_type[i];
  if (!operand->type)
    return;
  if (operand->type->op == EXPR_LITERAL || variant->values[operand->type->variable].is_literal)
    require_equal(variant, operand->text, type, translate_expr(variant, operand->type));
  else
    variant->values[operand->type->variable] = type;
}

static const char *place_register(Matcher *matcher, const PatternLine *line, uint32_t index) {
  Variant *variant = matcher->variant;
  uint8_t reg = line->operands.items[index].value;
  const char *name = variant->values[reg].operand;
  if (index < line->def_count) {
    matcher->is_used[reg] = index != line->anchor;
    vec_push(variant->arena, &variant->defs, name);
    return name;
  }
  // TableGen cannot compare an operand through which it finds an instruction. It may also compare
  // an operand of the root before it has found the other's instruction.
  bool is_early =
      line == form_root(matcher->form) &&
      vec_any(other, &matcher->form->lines,
              other != line && vec_any(operand, &other->operands, operand->value == reg));
  bool is_input = matcher->form->variables.items[reg].line == NO_VARIABLE;
  if (matcher->is_used[reg] && is_input && !is_early && matcher->passes_copies)
    return name;
  if (matcher->is_used[reg]) {
    const char *again = variant_operand_name(variant, str_from(name));
    matcher->repeats[reg] = variant_text(variant, "%s, ${%s}",
                                         matcher->repeats[reg] ? matcher->repeats[reg] : "", again);
    name = again;
  }
  if (matcher->is_used[reg] || is_input)
    vec_push(variant->arena, &variant->inputs, name);
  matcher->is_used[reg] = true;
  return name;
}

// ---- Lines ----

static void find_instr(Matcher *matcher, uint32_t number) {
  Variant *variant = matcher->variant;
  const PatternLine *line = &matcher->form->lines.items[number];
  bool is_last = is_root(matcher, number);
  Cpp result = variant->values[line->operands.items[is_last ? 0 : line->anchor].value];
  variant->instrs[number] =
      is_last ? ROOT
              : variant_text(variant,
                             is_via_copies(matcher, line) ? "getDefIgnoringCopies(%s, MRI)"
                                                          : "MRI.getVRegDef(%s)",
                             result.text);

  if (!is_last && line->def_count > 1)
    require_text(variant, "isResult(${%s}, %u)", result.operand, line->anchor);
  if (variant->pattern.opcodes[number] == OP_COPY)
    vec_each (operand, &line->operands)
      require_text(variant, "isGeneric(${%s})", variant->values[operand->value].operand);
}

static void require_one_use(Matcher *matcher, uint32_t number) {
  Variant *variant = matcher->variant;
  const PatternLine *line = &matcher->form->lines.items[number];
  Cpp reg =
      variant->values[line->operands.items[is_root(matcher, number) ? 0 : line->anchor].value];
  if (is_via_copies(matcher, line))
    require_text(variant, "isOnlyUse(${%s})", reg.operand);
  else
    require_text(variant, "MRI.hasOneNonDBGUse(%s)", reg.text);
}

// Gives the part of the pattern. An option of llc can grant `contract`.
static const char *match_flags(Variant *variant, uint32_t number, Flags flags) {
  const char *pattern = flags & FLAG_CONTRACT ? NULL : flags_pattern(variant, flags);
  if (pattern)
    return pattern;
  require_text(variant, "hasFlags(%s%s, %s)", cpp_of_line_flags(variant, number).text,
               flags & FLAG_CONTRACT ? " | getGrantedFlags(MF)" : "",
               cpp_of_flags(variant, flags).text);
  return "";
}

// Whether the rule may be meant for a register of more than 64 bits, by its types or its guards.
static bool may_be_wide(const Pattern *pattern, uint8_t reg) {
  uint32_t own = pattern->given[pattern->class_of[reg]].bits, widest = 0;
  for (uint32_t i = 0; i < pattern->class_count; i++)
    widest = MAX(widest, (uint32_t)pattern->given[i].bits);
  return own ? own > INT_WORD_BITS : widest >= INT_WORD_BITS || pattern_asks_about_sizes(pattern);
}

// A number in a pattern is wrapped to the type, and matches at most 64 bits.
static bool is_pattern_literal(const Matcher *matcher, const PatternOperand *operand) {
  const Expr *content = operand->content;
  return matcher->variant->is_idiomatic && content && content->op == EXPR_LITERAL &&
         content->kind == KIND_NUMBER && !name_of(matcher, operand->value).size &&
         (operand->search & ~SEARCH_NARROW) == (SEARCH_CASTS | SEARCH_SCALAR | SEARCH_SPLAT) &&
         int_signed_bits(content->integer) <= 2 && int_to_i64(content->integer) >= -1 &&
         !may_be_wide(&matcher->variant->pattern, operand->value);
}

static void match_line(Matcher *matcher, uint32_t number) {
  Variant *variant = matcher->variant;
  const PatternLine *line = &matcher->form->lines.items[number];
  const char **operands = matcher->operands[number];
  for (uint32_t i = 0; i < line->operands.count; i++) {
    const PatternOperand *operand = &line->operands.items[i];
    if (operand->slot != SLOT_REGISTER)
      operands[i] = match_immediate(matcher, number, operand);
    else if (is_pattern_literal(matcher, operand))
      operands[i] = translate_expr(variant, operand->content).operand;
    else if (operand->content)
      match_constant(matcher, operand);
  }
  if (variant->exchanged >> number & 1) {
    uint32_t first = line->def_count;
    while (line->operands.items[first].slot != SLOT_REGISTER)
      first++;
    SWAP(operands[first], operands[first + 1]);
  }
  const char *text = variant_text(variant, "(%s", opcode_name(variant->pattern.opcodes[number]));
  for (uint32_t i = 0; i < line->operands.count; i++)
    text = variant_text(variant, "%s%s %s", text, i ? "," : "", operands[i]);
  vec_push(variant->arena, &variant->match,
           variant_text(variant, "%s%s)", text, match_flags(variant, number, line->flags)));
  if (line->one_use)
    require_one_use(matcher, number);
}

static void read_opcode(Matcher *matcher, uint32_t number) {
  Variant *variant = matcher->variant;
  const Expr *opcode = matcher->form->lines.items[number].opcode;
  Cpp *value = &variant->values[opcode->op == EXPR_VARIABLE ? opcode->variable : 0];
  if (!variant->reads_rows || opcode->op != EXPR_VARIABLE || !value->is_literal)
    return;
  *value = variant_declare(variant, STATEMENT_DECLARATION, matcher->names[opcode->variable],
                           (Cpp){variant_text(variant, "%s->getOpcode()", variant->instrs[number]),
                                 CPP_OPCODE, .opcodes = value->opcodes});
}

static void translate_clauses(Matcher *matcher) {
  Variant *variant = matcher->variant;
  vec_each (clause, &matcher->form->clauses) {
    Cpp value = translate_expr(variant, clause->expr);
    if (clause->variable == NO_VARIABLE)
      variant_require(variant, value);
    else
      variant->values[clause->variable] =
          variant_declare(variant, STATEMENT_DECLARATION, matcher->names[clause->variable], value);
  }
}

static void require_no_copies(Matcher *matcher) {
  Variant *variant = matcher->variant;
  const char *direct = "";
  vec_each (line, &matcher->form->lines)
    if (line != form_root(matcher->form) && !is_via_copies(matcher, line))
      direct = variant_text(variant, "%s, ${%s}", direct,
                            variant->values[line->operands.items[line->anchor].value].operand);
  if (*direct)
    require_text(variant, "isDirect(%s)", direct + strlen(", "));
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    if (matcher->repeats[i])
      require_text(variant, "isSame(${%s}%s)", variant->values[i].operand, matcher->repeats[i]);
}

void translate_match(Variant *variant) {
  const Form *form = variant->pattern.form;
  Matcher matcher = {.variant = variant, .form = form};
  for (uint32_t i = 0; i < RULE_MAX_VARIABLES; i++)
    matcher.same_type[i] = (uint8_t)i;
  for (uint32_t number = 0; number < form->lines.count; number++) {
    if (!check_line(variant, &form->lines.items[number], variant->pattern.opcodes[number],
                    is_root(&matcher, number)))
      return;
    join_by_opcodes(&matcher, number);
  }
  matcher.passes_copies = variant->is_idiomatic && may_pass_hints(&variant->pattern);
  name_variables(&matcher);
  vec_each (line, &form->lines)
    vec_each (operand, &line->operands)
      name_constant(&matcher, operand);
  bind_loops(&matcher);
  variant_declare(variant, STATEMENT_DECLARATION, NO_VALUE, cpp_of_bool("false"));
  for (uint32_t number = form->lines.count; number-- > 0;)
    vec_each (operand, &form->lines.items[number].operands)
      if (operand->slot == SLOT_REGISTER)
        declare_register(&matcher, operand);
  if (form->rule->target)
    require_text(variant, "isForTarget(MF, \"%.*s\")", STR_ARG(target_name(form->rule->target)));
  for (uint32_t number = 0; number < form->lines.count; number++)
    find_instr(&matcher, number);
  for (uint32_t number = 0; number < form->lines.count; number++) {
    const PatternLine *line = &form->lines.items[number];
    matcher.operands[number] = arena_array(variant->arena, const char *, line->operands.count);
    for (uint32_t i = 0; i < line->operands.count; i++) {
      const PatternOperand *operand = &line->operands.items[i];
      if (operand->slot != SLOT_REGISTER)
        continue;
      matcher.operands[number][i] = variant_text(variant, "$%s", place_register(&matcher, line, i));
      match_type(&matcher, operand, operand->value);
    }
  }
  require_no_copies(&matcher);
  for (uint32_t number = 0; number < form->lines.count; number++)
    match_line(&matcher, number);
  for (uint32_t number = 0; number < form->lines.count; number++)
    read_opcode(&matcher, number);
  if (!variant->refusal.reason)
    translate_clauses(&matcher);
}
