// One instruction.
#include "mirparse/parser.h"

#include "base/suggest.h"
#include "mirparse/inline_asm.h"
#include "mirparse/spellings.h"

static bool fail_on_opcode(Parser *parser) {
  Str name = parser->token.text;
  if (!at_identifier(parser))
    return fail(parser, "expected a machine instruction");
  Suggestion suggestion = {.typed = name};
  uint32_t count = parser->options->as_llc ? 0 : target_opcode_count(parser->target);
  for (uint32_t opcode = 0; opcode < count; opcode++) {
    // A target may have 40,000 names, so only those with the right initial are compared.
    Str candidate = target_opcode_name(parser->target, opcode);
    if ((candidate.data[0] | ' ') == (name.data[0] | ' '))
      suggestion_offer(&suggestion, candidate);
  }
  fail(parser, "unknown machine instruction name '%.*s'%s", STR_ARG(name),
       suggestion_hint(&suggestion, parser->scratch));
  if (count && !(suggestion.best.size && str_starts_with(name, "G_")))
    parser->note = str_starts_with(name, "G_")
                       ? STR("it may be a generic opcode of an LLVM newer than mirlab knows")
                       : str_format(parser->scratch, "the target is %s; --triple chooses another",
                                    target_name(parser->target).data);
  return false;
}

// flag* opcode
static bool parse_opcode(Parser *parser, Flags *flags) {
  const Str *word = &parser->token.text;
  for (Flags flag; at_token(parser, TOKEN_WORD) && char_is_lower(word->data[0]) &&
                   (flag = flag_find(word->data, word->size));
       advance(parser))
    *flags |= flag;
  if (!at_token(parser, TOKEN_WORD) || !target_find_opcode(parser->target, *word, &parser->opcode))
    return fail_on_opcode(parser);
  if (word->data[word->size - 1] == 'N' && !opcode_is_target(parser->opcode) &&
      !str_is(*word, opcode_name(parser->opcode)))
    parser->function->dialect |= DIALECT_NEWER_OPCODES;
  return accept(parser, TOKEN_WORD);
}

// The operand is added once it has been read.
static Operand *next_operand(Parser *parser) {
  vec_reserve(parser->scratch, &parser->operands, parser->operands.count + 1);
  Operand *operand = memset(&parser->operands.items[parser->operands.count], 0, sizeof *operand);
  operand->offset_in_source = token_offset(parser);
  return operand;
}

static bool at_operands_end(const Parser *parser) {
  return at_line_end(parser) || at_token(parser, TOKEN_DOUBLE_COLON) || at_token(parser, '{');
}

static bool at_extras(const Parser *parser) {
  return at_token(parser, TOKEN_WORD) && parser->token.text.size >= strlen("mmra") &&
         strchr("phmcd", parser->token.text.data[0]) &&
         str_is_among(parser->token.text,
                      "debug-location debug-instr-number pre-instr-symbol post-instr-symbol "
                      "heap-alloc-marker pcsections mmra cfi-type deactivation-symbol");
}

static bool end_extra(Parser *parser) {
  return at_operands_end(parser) || accept(parser, ',') ||
         fail(parser, "expected ',' before the next machine operand");
}

static bool parse_numbered_extra(Parser *parser, const char *word, uint32_t *value) {
  if (!accept_word(parser, word))
    return true;
  if (!at_token(parser, TOKEN_INTEGER))
    return fail(parser, "expected an integer literal after '%s'", word);
  if (!token_u32(parser, value))
    return false;
  advance(parser);
  accept(parser, ',');
  return true;
}

static bool parse_symbols_and_nodes(Parser *parser, InstrExtra *extra) {
  for (size_t i = 0; i < COUNT_OF(INSTR_SYMBOLS); i++) {
    if (!accept_word(parser, INSTR_SYMBOLS[i].word))
      continue;
    if (!at_token(parser, TOKEN_MC_SYMBOL))
      return fail(parser, "expected a symbol after 'pre-instr-symbol'");
    *text_at(extra, &INSTR_SYMBOLS[i]) = token_name(parser);
    if (!accept(parser, TOKEN_MC_SYMBOL) || !end_extra(parser))
      return false;
  }
  for (size_t i = 0; i < COUNT_OF(INSTR_NODES); i++)
    if (accept_word(parser, INSTR_NODES[i].word) &&
        !(parse_metadata_reference(parser, text_at(extra, &INSTR_NODES[i])) && end_extra(parser)))
      return false;
  return true;
}

static bool parse_extras(Parser *parser, InstrExtra *extra) {
  const IrGlobal *global;
  if (!parse_symbols_and_nodes(parser, extra) ||
      !parse_numbered_extra(parser, "cfi-type", &extra->cfi_type))
    return false;
  if (accept_word(parser, "deactivation-symbol")) {
    if (!at_token(parser, TOKEN_GLOBAL))
      return fail(parser, "expected a global value");
    if (!token_global(parser, &extra->deactivation_symbol, &global))
      return false;
    advance(parser);
    accept(parser, ',');
  }
  if (!parse_numbered_extra(parser, "debug-instr-number", &extra->debug_number))
    return false;
  if (!accept_word(parser, "debug-location"))
    return true;
  if (!at_metadata(parser) || str_is(parser->token.text, "!DIExpression"))
    return fail(parser, "expected a metadata node after 'debug-location'");
  return parse_metadata(parser, &extra->debug_location) &&
         (metadata_is(parser, extra->debug_location, "DILocation") ||
          fail(parser, "referenced metadata is not a DILocation"));
}

static bool parse_memory_operands(Parser *parser) {
  while (!at_line_end(parser)) {
    MemoryOperand *memory = arena_new(parser->arena, MemoryOperand);
    if (!parse_memory_operand(parser, memory))
      return false;
    vec_push(parser->scratch, &parser->memory, memory);
    if (at_token(parser, '{') && parser->opcode == OP_BUNDLE)
      break;
    if (!at_line_end(parser) && !accept(parser, ','))
      return fail(parser, "expected ',' before the next machine memory operand");
  }
  return true;
}

// llc prints instructions whose implicit operands were dropped or narrowed, and cannot read them.
static bool may_be_dropped(const Parser *parser, Reg reg) {
  return !parser->options->as_llc && target_lists(parser->target, CONVENTION_OPTIONAL_IMPLICIT,
                                                  target_reg_name(parser->target, reg));
}

static bool stands_for(const Parser *parser, Reg given, Reg wanted) {
  if (given == wanted || parser->options->as_llc || !reg_is_physical(given))
    return given == wanted;
  Str pair = target_convention_names(parser->target, CONVENTION_NARROWED_IMPLICIT);
  return pair.size && str_equal(str_cut(&pair, ' '), target_reg_name(parser->target, wanted)) &&
         str_equal(pair, target_reg_name(parser->target, given));
}

static bool check_implicit(Parser *parser, RegList regs, bool is_def, uint32_t offset) {
  each_reg (reg, regs) {
    bool found = vec_any(operand, &parser->operands,
                         operand_is_reg(operand) && operand_is_def(operand) == is_def &&
                             stands_for(parser, operand->reg, reg));
    if (!found && !may_be_dropped(parser, reg))
      return fail_at(parser, offset, "missing implicit register operand '%s $%s'",
                     is_def ? "implicit-def" : "implicit",
                     target_reg_name(parser->target, reg).data);
  }
  return true;
}

// Puts the implicit operands last, keeping the order within each kind.
static void sort_operands(Parser *parser) {
  Operand *operands = parser->operands.items;
  uint32_t count = parser->operands.count, first = 0, sorted = 0;
  while (first < count && !operand_is_implicit(&operands[first]))
    first++;
  for (sorted = first; sorted < count && operand_is_implicit(&operands[sorted]);)
    sorted++;
  if (sorted == count || opcode_is_inline_asm(parser->opcode))
    return;
  const Operand *written = arena_copy(parser->scratch, operands, count * sizeof *operands);
  uint32_t next = first;
  for (int is_implicit = 0; is_implicit <= 1; is_implicit++)
    for (uint32_t i = first; i < count; i++)
      if (operand_is_implicit(&written[i]) == is_implicit)
        operands[next++] = written[i];
}

static void tie(Operand *operands, uint32_t def, uint32_t use) {
  operands[def].tied_to = (uint8_t)(use + 1);
  operands[use].tied_to = (uint8_t)(def + 1);
}

static void apply_constraints(Parser *parser, const InstrDesc *desc) {
  Operand *operands = parser->operands.items;
  for (uint32_t i = 0; i < MIN(parser->operands.count, desc->operand_count); i++) {
    const OperandDesc *constraint = &desc->operands[i];
    if ((constraint->tied_to < 0 && !constraint->early_clobber) || !operand_is_reg(&operands[i]) ||
        operand_is_implicit(&operands[i]))
      continue;
    uint32_t def = (uint32_t)constraint->tied_to;
    if (def < i && !operand_is_def(&operands[i]) && operand_is_reg(&operands[def]))
      tie(operands, def, i);
    if (constraint->early_clobber)
      operands[i].state |= REG_EARLY_CLOBBER;
  }
}

static bool apply_written_ties(Parser *parser) {
  Operand *operands = parser->operands.items;
  vec_each (written, &parser->ties) {
    uint32_t offset = operands[written->use].offset_in_source, def = written->def;
    if (def >= parser->operands.count)
      return fail_at(parser, offset,
                     "use of invalid tied-def operand index '%u'; instruction has only %u operands",
                     def, parser->operands.count);
    if (!operand_is_def(&operands[def]))
      return fail_at(parser, offset,
                     "use of invalid tied-def operand index '%u'; the operand #%u isn't a defined "
                     "register",
                     def, def);
    if (MAX(def, written->use) >= MOST_TIED_OPERANDS)
      return fail_at(parser, offset, "only the first %d operands can be tied", MOST_TIED_OPERANDS);
    for (const WrittenTie *earlier = parser->ties.items; earlier < written; earlier++)
      if (earlier->def == def)
        return fail_at(parser, offset,
                       "the tied-def operand #%u is already tied with another register operand",
                       def);
    if (operand_is_reg(&operands[written->use]))
      tie(operands, def, written->use);
  }
  return true;
}

// Later versions drop the first immediate of SUBREG_TO_REG. The model keeps LLVM 22's form.
static void widen_subreg_to_reg(Parser *parser) {
  const Operand *operands = parser->operands.items;
  if (parser->operands.count != 3 || !operand_is_reg(&operands[1]) ||
      operands[2].kind != OPERAND_IMMEDIATE || parser->ties.count)
    return;
  vec_push(parser->scratch, &parser->operands, operands[2]);
  parser->operands.items[2] = parser->operands.items[1];
  parser->operands.items[1] = operand_immediate(0);
  parser->function->dialect |= DIALECT_SHORT_SUBREG_TO_REG;
}

// `end` is where the last operand ends.
static bool settle_operands(Parser *parser, uint32_t end) {
  if (opcode_is_generic(parser->opcode)) {
    sort_operands(parser);
    return apply_written_ties(parser);
  }
  InstrDesc desc = target_instr(parser->target, parser->opcode);
  if (!(desc.properties & (DESC_VARIADIC | DESC_CALL)) &&
      !(check_implicit(parser, desc.implicit_defs, true, end) &&
        check_implicit(parser, desc.implicit_uses, false, end)))
    return false;
  if (parser->opcode == OP_SUBREG_TO_REG)
    widen_subreg_to_reg(parser);
  if (opcode_is_inline_asm(parser->opcode))
    inline_asm_count_groups(parser->operands.items, parser->operands.count);
  sort_operands(parser);
  apply_constraints(parser, &desc);
  return apply_written_ties(parser);
}

static bool parse_defs(Parser *parser, uint32_t *end) {
  while (at_register_operand(parser)) {
    if (!parse_register_operand(parser, true, next_operand(parser)))
      return false;
    parser->operands.count++;
    *end = token_offset(parser);
    if (!accept(parser, ','))
      break;
  }
  return !parser->operands.count || expect(parser, '=');
}

static bool parse_uses(Parser *parser, uint32_t *end) {
  while (!at_operands_end(parser) && !at_extras(parser)) {
    if (!parse_operand(parser, next_operand(parser)))
      return false;
    parser->operands.count++;
    *end = token_offset(parser);
    if (!end_extra(parser))
      return false;
  }
  return true;
}

// instruction ::= (def (',' def)* '=')? flag* opcode operands extras ('::' memory-operands)?
bool parse_instr(Parser *parser, Block *block) {
  uint32_t start = token_offset(parser), end = 0;
  Flags flags = 0;
  InstrExtra *extra = NULL;
  parser->operands.count = parser->ties.count = parser->memory.count = 0;
  if (!parse_defs(parser, &end) || !parse_opcode(parser, &flags) || !parse_uses(parser, &end))
    return false;
  if (!at_operands_end(parser) &&
      !parse_extras(parser, extra = arena_new(parser->arena, InstrExtra)))
    return false;
  if (accept(parser, TOKEN_DOUBLE_COLON) && !parse_memory_operands(parser))
    return false;
  if (!settle_operands(parser, end ? end : token_offset(parser)))
    return false;
  Instr *instr =
      instr_new(parser->function, parser->opcode, parser->operands.items, parser->operands.count);
  instr->flags = flags;
  instr->offset_in_source = start;
  instr->extra = extra;
  instr->memory_count = parser->memory.count;
  if (instr->memory_count)
    instr->memory = arena_copy(parser->arena, parser->memory.items,
                               instr->memory_count * sizeof *instr->memory);
  block_insert(block, NULL, instr);
  parser->saw_phi |= instr_is_phi(instr);
  parser->saw_fake_use |= instr->opcode == OP_FAKE_USE;
  return true;
}
