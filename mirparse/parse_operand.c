// Operands other than registers, literals and call frame directives.
#include "mirparse/parser.h"

#include "mir/target_hooks.h"
#include "mirparse/inline_asm.h"

static bool parse_immediate(Parser *parser, Operand *operand) {
  operand->kind = OPERAND_IMMEDIATE;
  if (!token_i64(parser, &operand->immediate) && (!at_unsigned(parser) || parser->token.overflows))
    return fail(parser, "integer literal is too large to be an immediate operand");
  const char *end = str_end(parser->token.text);
  advance(parser);
  // A class's number differs between versions, so only the comment says which class is meant.
  if (opcode_is_inline_asm(parser->opcode)) {
    Str comment = str_trim(str_between(end, parser->token.text.data));
    if (str_starts_with(comment, "/*") && str_ends_with(comment, "*/"))
      operand->spelling = comment;
  }
  return true;
}

static bool parse_spelled_immediate(Parser *parser, Operand *operand) {
  uint32_t start = token_offset(parser);
  if (!target_spells_immediate(parser->target, parser->opcode))
    return fail(parser, "expected a machine operand");
  advance(parser);
  operand->kind = OPERAND_IMMEDIATE;
  const char *error =
      target_hooks(parser->target)->read_immediate(parser->token.text, &operand->immediate);
  advance(parser);
  return !error || fail_at(parser, start, "%s", error);
}

static bool parse_subreg_index(Parser *parser, Operand *operand) {
  Str name = token_name(parser);
  operand->kind = OPERAND_IMMEDIATE;
  operand->immediate = target_find_subreg(parser->target, name);
  return operand->immediate ? accept(parser, TOKEN_SUBREG)
                            : fail(parser, "unknown subregister index '%.*s'", STR_ARG(name));
}

static bool parse_table_entry(Parser *parser, const Map *ids, const char *what, Operand *operand) {
  uint32_t id;
  if (!token_u32(parser, &id))
    return false;
  const MapValue *slot = map_find_number(ids, id);
  if (!slot)
    return fail(parser, "use of undefined %s.%u'", what, id);
  operand->index = (int32_t)slot->number - 1;
  advance(parser);
  return true;
}

static bool parse_symbol(Parser *parser, OperandKind kind, Operand *operand) {
  const IrGlobal *global;
  operand->kind = kind;
  if (kind == OPERAND_GLOBAL && !token_global(parser, &operand->text, &global))
    return false;
  if (kind == OPERAND_EXTERNAL_SYMBOL)
    operand->text = ir_quote(parser->arena, token_name(parser));
  if (kind == OPERAND_MC_SYMBOL)
    operand->text = token_name(parser);
  advance(parser);
  return parse_offset(parser, &operand->offset);
}

static void mark_address_used(Parser *parser, Str reference) {
  map_slot(parser->scratch, &parser->addressed_blocks, reference)->number = true;
}

// 'blockaddress' '(' global ',' ir-block ')' offset
static bool parse_block_address(Parser *parser, Operand *operand) {
  Str function_name, block_name, block;
  const IrGlobal *function;
  if (!expect(parser, '('))
    return false;
  if (!at_token(parser, TOKEN_GLOBAL))
    return fail(parser, "expected a global value");
  if (!token_global(parser, &function_name, &function))
    return false;
  if (function && function->kind < IR_DECLARATION)
    return fail(parser, "expected an IR function reference");
  advance(parser);
  if (!expect(parser, ','))
    return false;
  if (!at_token(parser, TOKEN_IR_BLOCK))
    return fail(parser, "expected an IR block reference");
  if (!token_ir_block(parser, parser_locals_of(parser, function), &block_name, &block))
    return false;
  advance(parser);
  if (function == parser->function->ir)
    mark_address_used(parser, block);
  operand->kind = OPERAND_BLOCK_ADDRESS;
  operand->text = str_format(parser->arena, "blockaddress(@%.*s, %.*s)", STR_ARG(function_name),
                             STR_ARG(block));
  return expect(parser, ')') && parse_offset(parser, &operand->offset);
}

static bool parse_intrinsic(Parser *parser, Operand *operand) {
  if (!accept(parser, '(') || !at_token(parser, TOKEN_GLOBAL) || parser->token.is_numbered)
    return fail(parser, "expected syntax intrinsic(@llvm.whatever)");
  operand->kind = OPERAND_INTRINSIC;
  operand->intrinsic = target_find_intrinsic(parser->target, token_name(parser));
  advance(parser);
  if (!accept(parser, ')'))
    return fail(parser, "expected ')' to terminate intrinsic name");
  return operand->intrinsic || fail(parser, "unknown intrinsic name");
}

static bool parse_predicate(Parser *parser, bool is_float, Operand *operand) {
  if (!accept(parser, '('))
    return fail(parser, "expected syntax intpred(whatever) or floatpred(whatever");
  Str word = parser->token.text;
  operand->kind = OPERAND_PREDICATE;
  if (!predicate_find(word.data, word.size, is_float, &operand->predicate))
    return at_identifier(parser) || !parser->options->as_llc
               ? fail(parser, "invalid %s predicate", is_float ? "floating-point" : "integer")
               : fail(parser, "whatever");
  advance(parser);
  return accept(parser, ')') || fail(parser, "predicate should be terminated by ')'.");
}

static bool parse_shuffle_mask(Parser *parser, Operand *operand) {
  if (!accept(parser, '('))
    return fail(parser, "expected syntax shufflemask(<integer or undef>, ...)");
  VEC(int32_t) lanes = {0};
  do {
    int64_t lane = SHUFFLE_UNDEF;
    if (at_token(parser, TOKEN_INTEGER))
      token_i64(parser, &lane);
    else if (!at_word(parser, "undef"))
      return fail(parser, "expected integer constant");
    vec_push(parser->scratch, &lanes, (int32_t)lane);
    advance(parser);
  } while (accept(parser, ','));
  if (!accept(parser, ')'))
    return fail(parser, "shufflemask should be terminated by ')'.");
  operand->kind = OPERAND_SHUFFLE_MASK;
  operand->mask.lanes = arena_copy(parser->arena, lanes.items, lanes.count * sizeof *lanes.items);
  operand->mask.count = lanes.count;
  // Older versions had shuffles with a scalar result.
  return lanes.count > 1 || !parser->options->as_llc ||
         (parser->function->dialect & DIALECT_HEADER) ||
         fail(parser, "shufflemask should have > 1 element");
}

static bool parse_target_index(Parser *parser, Operand *operand) {
  uint32_t index;
  if (!expect(parser, '('))
    return false;
  if (!at_identifier(parser))
    return fail(parser, "expected the name of the target index");
  if (!target_find_value(parser->target, TARGET_INDEX, parser->token.text, &index))
    return fail(parser, "use of undefined target index '%.*s'", STR_ARG(parser->token.text));
  advance(parser);
  operand->kind = OPERAND_TARGET_INDEX;
  operand->index = (int32_t)index;
  return expect(parser, ')') && parse_offset(parser, &operand->offset);
}

// '(' register (',' register)* ')', where a mask may also be empty or end in a comma.
static bool parse_register_set(Parser *parser, OperandKind kind, Operand *operand) {
  uint32_t *set = arena_array(parser->arena, uint32_t, target_reg_set_words(parser->target));
  operand->kind = kind;
  operand->regs.set = set;
  if (!expect(parser, '('))
    return false;
  do {
    Reg reg;
    if (kind == OPERAND_REG_MASK && at_token(parser, ')'))
      break;
    if (!token_physical_register(parser, &reg))
      return false;
    reg_set_add(set, reg);
    advance(parser);
  } while (accept(parser, ','));
  return expect(parser, ')');
}

static bool parse_lane_mask(Parser *parser, Operand *operand) {
  uint64_t lanes;
  if (!expect(parser, '('))
    return false;
  if (!at_number(parser))
    return fail(parser, "expected a valid lane mask value");
  if (!token_u64(parser, &lanes))
    return false;
  advance(parser);
  operand->kind = OPERAND_LANE_MASK;
  operand->immediate = (int64_t)lanes;
  return expect(parser, ')');
}

static bool parse_instr_reference(Parser *parser, Operand *operand) {
  uint32_t numbers[2];
  for (int i = 0; i <= 2; i++) {
    if (!accept(parser, "(,)"[i]))
      return fail(parser, "expected syntax dbg-instr-ref(<unsigned>, <unsigned>)");
    if (i == 2)
      break;
    if (!at_unsigned(parser))
      return fail(parser, "expected unsigned integer for %s index", i ? "operand" : "instruction");
    numbers[i] = (uint32_t)parser->token.number;
    advance(parser);
  }
  operand->kind = OPERAND_INSTR_REF;
  operand->text = str_format(parser->arena, "dbg-instr-ref(%u, %u)", numbers[0], numbers[1]);
  return true;
}

static bool accept_asm_words(Parser *parser, Operand *operand) {
  uint32_t flags;
  if (!opcode_is_inline_asm(parser->opcode) ||
      !inline_asm_read_words(parser->target, parser->operands.count,
                             str_between(parser->token.text.data, parser->end), &operand->spelling,
                             &flags))
    return false;
  operand->kind = OPERAND_IMMEDIATE;
  operand->immediate = flags;
  parser_resume(parser, str_end(operand->spelling));
  return true;
}

static bool parse_word_operand(Parser *parser, Operand *operand) {
  RegMask mask;
  bool is_float = at_word(parser, "floatpred");
  if (accept_word(parser, "intpred") || accept_word(parser, "floatpred"))
    return parse_predicate(parser, is_float, operand);
  if (at_literal(parser))
    return parse_literal(parser, operand);
  if (accept_word(parser, "intrinsic"))
    return parse_intrinsic(parser, operand);
  if (accept_word(parser, "shufflemask"))
    return parse_shuffle_mask(parser, operand);
  if (target_find_mask(parser->target, parser->token.text, &mask)) {
    operand->kind = OPERAND_REG_MASK;
    operand->regs.name = target_mask_name(parser->target, mask);
    operand->regs.set = target_mask_set(parser->target, mask);
    return accept(parser, TOKEN_WORD);
  }
  if (accept_word(parser, "CustomRegMask"))
    return parse_register_set(parser, OPERAND_REG_MASK, operand);
  if (accept_word(parser, "liveout"))
    return parse_register_set(parser, OPERAND_LIVE_OUT, operand);
  if (accept_word(parser, "blockaddress"))
    return parse_block_address(parser, operand);
  if (accept_word(parser, "target-index"))
    return parse_target_index(parser, operand);
  if (accept_word(parser, "lanemask"))
    return parse_lane_mask(parser, operand);
  if (accept_word(parser, "dbg-instr-ref"))
    return parse_instr_reference(parser, operand);
  if (at_cfi(parser))
    return parse_cfi(parser, operand);
  if (accept_asm_words(parser, operand))
    return true;
  return at_identifier(parser) ? parse_literal(parser, operand)
                               : fail(parser, "expected a machine operand");
}

static bool parse_bare_operand(Parser *parser, Operand *operand) {
  if (at_register_operand(parser))
    return parse_register_operand(parser, false, operand);
  switch (parser->token.kind) {
  case TOKEN_WORD: return parse_word_operand(parser, operand);
  case TOKEN_INTEGER: return parse_immediate(parser, operand);
  case TOKEN_SUBREG: return parse_subreg_index(parser, operand);
  case '.': return parse_spelled_immediate(parser, operand);
  case TOKEN_GLOBAL: return parse_symbol(parser, OPERAND_GLOBAL, operand);
  case TOKEN_EXTERNAL_SYMBOL: return parse_symbol(parser, OPERAND_EXTERNAL_SYMBOL, operand);
  case TOKEN_MC_SYMBOL: return parse_symbol(parser, OPERAND_MC_SYMBOL, operand);
  case TOKEN_BLOCK:
    operand->kind = OPERAND_BLOCK;
    return token_block(parser, &operand->block) && accept(parser, TOKEN_BLOCK);
  case TOKEN_STACK_OBJECT:
  case TOKEN_FIXED_STACK_OBJECT:
    operand->kind = OPERAND_FRAME_INDEX;
    return parse_stack_object(parser, &operand->index);
  case TOKEN_CONSTANT:
    operand->kind = OPERAND_CONSTANT_POOL;
    return parse_table_entry(parser, &parser->constant_ids, "constant '%const", operand) &&
           parse_offset(parser, &operand->offset);
  case TOKEN_JUMP_TABLE:
    operand->kind = OPERAND_JUMP_TABLE;
    return parse_table_entry(parser, &parser->jump_table_ids, "jump table '%jump-table", operand);
  default:
    operand->kind = OPERAND_METADATA;
    return at_metadata(parser) ? parse_metadata(parser, &operand->text)
                               : fail(parser, "expected a machine operand");
  }
}

// llc prints this for a flag that the back end has not named, and cannot read it. Any value
// without a name stands for it.
static bool accept_unnamed_flag(Parser *parser, Operand *operand) {
  Str rest = str_between(parser->token.text.data, parser->end);
  if (parser->options->as_llc || !str_consume(&rest, "<unknown target flag>"))
    return false;
  uint16_t value = (uint16_t)target_direct_flag_mask(parser->target);
  while (value && target_value_name(parser->target, TARGET_DIRECT_FLAG, value).size)
    value--;
  operand->target_flags |= value;
  parser_resume(parser, rest.data);
  return true;
}

// '(' flag (',' bitmask-flag)* ')'
static bool parse_target_flags(Parser *parser, Operand *operand) {
  if (!expect(parser, '('))
    return false;
  bool is_first = true;
  do {
    if (accept_unnamed_flag(parser, operand))
      continue;
    Str name = parser->token.text;
    uint32_t value;
    if (!(is_first && target_find_value(parser->target, TARGET_DIRECT_FLAG, name, &value)) &&
        !target_find_value(parser->target, TARGET_BITMASK_FLAG, name, &value))
      return at_identifier(parser)
                 ? fail(parser, "use of undefined target flag '%.*s'", STR_ARG(name))
                 : fail(parser, "expected the name of the target flag");
    operand->target_flags |= (uint16_t)value;
    is_first = false;
    advance(parser);
  } while (accept(parser, ','));
  return expect(parser, ')');
}

// operand ::= ('target-flags' flags)? bare-operand
bool parse_operand(Parser *parser, Operand *operand) {
  if (!accept_word(parser, "target-flags"))
    return parse_bare_operand(parser, operand);
  if (!parse_target_flags(parser, operand))
    return false;
  uint32_t start = token_offset(parser);
  return parse_bare_operand(parser, operand) &&
         (!operand_is_reg(operand) ||
          fail_at(parser, start, "register operands can't have target flags"));
}
