#include "fuzz/tracking/claims.h"

#include "mir/dominators.h"
#include "reduce/arguments_and_results.h"

enum { SURVEYED_FREE_BITS = 9, EXAMPLE_BITS = 4 };

typedef enum Kinds { KNOWN_BITS = 1, SIGN_BITS = 2, BOTH_KINDS = 3 } Kinds;

static const char CLAIM_MARK[] = "  claim:   ";

static bool has_claim(const Function *function, const Operand *operand) {
  return operand_is_def(operand) && type_is_valid(function_type(function, operand->reg));
}

// llc numbers the registers anew, but prints them in the order of their defs.
Facts *claims_read(Str *text, const Function *function, Arena *arena) {
  *text = str_after(*text, str_format(arena, "name: @%.*s\n", STR_ARG(function->name)).data);
  Facts *claims = arena_array(arena, Facts, function->vregs.count);
  each_function_instr (instr, function) {
    each_operand (operand, instr) {
      if (!has_claim(function, operand))
        continue;
      Facts *claim = &claims[reg_virtual_index(operand->reg)];
      if (!facts_parse(str_cut(text, '\n'), arena, claim))
        return NULL;
      if (bits_width(claim->bits) != function_type(function, operand->reg).bits)
        *claim = (Facts){0};
    }
  }
  return claims;
}

// ---- False claims ----
//
// Two copies of the function return the value: one as it is, and one with its bits forced to what
// is claimed. The claim is false where the second does not refine the first.

static Reg emit(Instr *position, Opcode opcode, Type type, const Reg *uses, uint32_t count) {
  Reg def = function_new_vreg(position->block->function, type);
  insert_instr(position->block, position, opcode, def, uses, count);
  return def;
}

static Reg emit_with_mask(Instr *position, Opcode opcode, Reg value, Int mask) {
  Function *function = position->block->function;
  Type type = function_type(function, value);
  Reg *lanes = arena_array(&function->arena, Reg, type_lane_count(type));
  lanes[0] = emit(position, G_CONSTANT, type_element(type), NULL, 0);
  instr_add_operand(function, position->previous, operand_int(mask));
  for (uint32_t i = 1; i < type.lanes; i++)
    lanes[i] = lanes[0];
  Reg uses[] = {value,
                type.lanes ? emit(position, G_BUILD_VECTOR, type, lanes, type.lanes) : lanes[0]};
  return emit(position, opcode, type, uses, 2);
}

static void return_forced(Instr *return_instr, Reg value, Facts facts, Kinds kinds) {
  Function *function = return_instr->block->function;
  Type type = function_type(function, value), bits = type_with_bits(type, type.bits);
  if (type_has_pointers(type))
    value = emit(return_instr, G_PTRTOINT, bits, &value, 1);
  if ((kinds & KNOWN_BITS) && !bits_are_unknown(facts.bits)) {
    value = emit_with_mask(return_instr, G_AND, value, int_not(&function->arena, facts.bits.zero));
    value = emit_with_mask(return_instr, G_OR, value, facts.bits.one);
  }
  if ((kinds & SIGN_BITS) && facts.sign_bits > 1) {
    value = emit(return_instr, G_SEXT_INREG, bits, &value, 1);
    instr_add_operand(function, return_instr->previous,
                      operand_immediate(type.bits - facts.sign_bits + 1));
  }
  Operand result = operand_use(value);
  result.state = REG_IMPLICIT;
  instr_add_operand(function, return_instr, result);
}

// `only` may be REG_NONE, for all the registers.
static Function *with_claims(const Function *function, const Facts *claims, Reg only, Kinds kinds,
                             Arena *arena) {
  Function *copy = function_clone(function);
  Dominators dominators = dominators_build(arena, copy);
  each_block (exit, copy) {
    for (uint32_t i = 0; block_return(exit) && i < function->vregs.count; i++) {
      Reg reg = reg_virtual(i);
      if ((!only || reg == only) && !facts_say_nothing(claims[i]) &&
          !function_type(copy, reg).scalable && function_def(copy, reg)->opcode != G_CONSTANT &&
          block_dominates(&dominators, function_def(copy, reg)->block, exit))
        return_forced(exit->last, reg, claims[i], kinds);
    }
  }
  return copy;
}

static bool refute(const Function *function, const Facts *claims, Reg only, Kinds kinds,
                   Scrutiny scrutiny, Arena *arena, Fault *fault) {
  Function *plain = with_claims(function, claims, only, 0, arena);
  Function *forced = with_claims(function, claims, only, kinds, arena);
  bool is_false = judge_function(plain, forced, scrutiny, arena, fault);
  function_free(plain);
  function_free(forced);
  return is_false;
}

static void describe(const Instr *instr, Reg reg, Facts claim, Kinds kind, Arena *arena,
                     Fault *fault) {
  Str opcode = target_opcode_name(instr->block->function->target, instr->opcode);
  fault->signature = str_format(arena, "false %s bits of %.*s",
                                kind == KNOWN_BITS ? "known" : "sign", STR_ARG(opcode));
  Buf detail = {0};
  buf_format(&detail, "%s%s:_ ", CLAIM_MARK, function_reg_name(instr->block->function, arena, reg));
  facts_print(&detail, claim);
  buf_char(&detail, '\n');
  for (Str rest = fault->detail; rest.size;) {
    Str line = str_trim(str_cut(&rest, '\n'));
    if (str_consume(&line, "before:"))
      buf_format(&detail, "  value: %.*s\n", STR_ARG(line));
    else if (str_starts_with(line, "inputs:") || str_starts_with(line, "choices:"))
      buf_format(&detail, "  %.*s\n", STR_ARG(line));
  }
  fault->detail = buf_finish(&detail, arena);
}

bool claims_refute(const Function *function, const Facts *claims, Scrutiny scrutiny, Arena *arena,
                   Fault *fault) {
  if (!refute(function, claims, REG_NONE, BOTH_KINDS, scrutiny, arena, fault))
    return false;
  each_function_instr (instr, function) {
    each_operand (operand, instr) {
      for (Kinds kind = KNOWN_BITS; has_claim(function, operand) && kind <= SIGN_BITS; kind++) {
        if (refute(function, claims, operand->reg, kind, scrutiny, arena, fault)) {
          describe(instr, operand->reg, claims[reg_virtual_index(operand->reg)], kind, arena,
                   fault);
          return true;
        }
      }
    }
  }
  return false;
}

Str claims_cause(const Fault *fault, Arena *arena) {
  Str words = fault->signature;
  if (fault->kind != FAULT_WRONG_CODE || !str_consume(&words, "false "))
    return STR("");
  return str_format(arena, "%.*s-%.*s-bits", STR_ARG(str_after(words, " of ")),
                    STR_ARG(str_before(words, " ")));
}

Str claims_quoted(const Fault *fault) {
  Str rest = fault->detail;
  return str_consume(&rest, CLAIM_MARK) ? str_cut(&rest, '\n') : STR("");
}

// ---- Weak claims ----

// "0?1?", or "????/3" where the count of sign bits is not the one that follows.
static void add_brief(Buf *out, Facts facts) {
  for (uint32_t i = bits_width(facts.bits); i-- > 0;)
    buf_char(out, int_bit(facts.bits.zero, i) ? '0' : int_bit(facts.bits.one, i) ? '1' : '?');
  if (facts.sign_bits != bits_sign_bits(facts.bits))
    buf_format(out, "/%u", facts.sign_bits);
}

static void keep_example(Precision *precision, const Instr *instr, uint32_t def,
                         const Facts *claims, Facts best) {
  Buf text = {0};
  for (Flags flags = instr->flags; flags; flags &= flags - 1)
    buf_format(&text, "%s ", flag_name(flags & -flags));
  for (uint32_t i = instr_def_count(instr); i < instr->operand_count; i++) {
    const Operand *operand = &instr->operands[i];
    buf_text(&text, i > instr_def_count(instr) ? ", " : "");
    if (operand_is_reg(operand) && type_is_vector(instr_type(instr, i)))
      buf_format(&text, "%u x ", (unsigned)instr_type(instr, i).lanes);
    if (operand_is_reg(operand))
      add_brief(&text, claims[reg_virtual_index(operand->reg)]);
    else if (operand->kind == OPERAND_PREDICATE)
      buf_text(&text, predicate_name(operand->predicate));
    else if (operand->kind == OPERAND_IMMEDIATE)
      buf_i64(&text, operand->immediate);
    else
      buf_text(&text, "a mask");
  }
  buf_format(&text, def ? " -> result %u is " : " -> ", def + 1);
  add_brief(&text, claims[reg_virtual_index(instr_reg(instr, def))]);
  buf_text(&text, ", not ");
  add_brief(&text, best);
  if (text.size < sizeof precision->example &&
      (!*precision->example || text.size < strlen(precision->example)))
    memcpy(precision->example, buf_view(&text).data, text.size + 1);
  buf_free(&text);
}

// The shortest example is kept, and one of a bit or two would explain nothing.
static bool shows_well(const Instr *instr) {
  return any_operand(operand, instr,
                     operand_is_vreg_use(operand) &&
                         function_type(instr->block->function, operand->reg).bits >= EXAMPLE_BITS);
}

// Nobody expects an analysis to fold constants, to compute with floats, or to see through a
// barrier. A freeze may give anything, since the facts of its operand say nothing of poison.
static bool is_worth_surveying(const Instr *instr, const Facts *claims) {
  const OpcodeInfo *info = opcode_is_generic(instr->opcode) ? opcode_info(instr->opcode) : NULL;
  for (uint32_t i = 0; info && i < info->type_count; i++)
    if (info->types[i].elements == ELEMENT_FLOAT)
      return false;
  return info && instr->opcode != G_FREEZE && instr->opcode != G_CONSTANT_FOLD_BARRIER &&
         any_operand(operand, instr,
                     operand_is_vreg_use(operand) &&
                         !bits_are_constant(claims[reg_virtual_index(operand->reg)].bits));
}

void claims_survey(const Function *function, const Facts *claims, Survey *survey, Arena *arena) {
  ArenaMark mark = arena_mark(arena);
  each_function_instr (instr, function) {
    for (uint32_t def = 0; def < instr_def_count(instr) && is_worth_surveying(instr, claims);
         def++) {
      Facts best, claim = claims[reg_virtual_index(instr_reg(instr, def))];
      if (!facts_best(instr, def, claims, SURVEYED_FREE_BITS, arena, &best))
        break;
      Precision *precision = &survey->opcodes[instr->opcode];
      bool lacks_bits = facts_know_more_bits(best, claim);
      precision->cases++;
      precision->weak_bits += lacks_bits;
      precision->weak_signs += best.sign_bits > claim.sign_bits;
      if ((lacks_bits || best.sign_bits > claim.sign_bits) && shows_well(instr))
        keep_example(precision, instr, def, claims, best);
    }
  }
  arena_rewind(arena, mark);
}
