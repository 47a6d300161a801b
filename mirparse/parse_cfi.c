// The operand of CFI_INSTRUCTION, kept as text in canonical spelling.
#include "mirparse/parser.h"

typedef struct Directive {
  char name[32];
  char arguments[4]; // r: a register; o: an offset; a: an address space; b: any number of bytes
} Directive;

static const Directive DIRECTIVES[] = {
    {"same_value", "r"},
    {"offset", "ro"},
    {"rel_offset", "ro"},
    {"def_cfa_register", "r"},
    {"def_cfa_offset", "o"},
    {"adjust_cfa_offset", "o"},
    {"def_cfa", "ro"},
    {"llvm_def_aspace_cfa", "roa"},
    {"remember_state", ""},
    {"restore", "r"},
    {"restore_state", ""},
    {"undefined", "r"},
    {"register", "rr"},
    {"window_save", ""},
    {"negate_ra_sign_state", ""},
    {"negate_ra_sign_state_with_pc", ""},
    {"escape", "b"},
};

static const Directive *directive_at(const Parser *parser) {
  for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
    if (at_word(parser, DIRECTIVES[i].name))
      return &DIRECTIVES[i];
  return NULL;
}

bool at_cfi(const Parser *parser) { return directive_at(parser); }

static bool token_cfi_register(Parser *parser, Buf *out) {
  Reg reg;
  if (!at_token(parser, TOKEN_PHYSICAL_REG))
    return fail(parser, "expected a cfi register");
  if (!token_physical_register(parser, &reg))
    return false;
  int number = target_dwarf_number(parser->target, reg);
  if (number < 0)
    return fail(parser, "invalid DWARF register");
  Reg first = target_reg_from_dwarf(parser->target, (unsigned)number);
  buf_char(out, '$');
  buf_str(out, target_reg_name(parser->target, first ? first : reg));
  return true;
}

static bool token_cfi_argument(Parser *parser, char kind, Buf *out) {
  int64_t offset;
  uint32_t number;
  switch (kind) {
  case 'r': return token_cfi_register(parser, out);
  case 'o':
    if (!at_token(parser, TOKEN_INTEGER))
      return fail(parser, "expected a cfi offset");
    if (!token_i64(parser, &offset) || offset != (int32_t)offset)
      return fail(parser, "expected a 32 bit integer (the cfi offset is too large)");
    buf_i64(out, offset);
    return true;
  case 'a':
    if (!at_token(parser, TOKEN_INTEGER))
      return fail(parser, "expected a cfi address space literal");
    if (!at_unsigned(parser))
      return fail(parser, "expected an unsigned integer (cfi address space)");
    buf_u64(out, (uint32_t)parser->token.number);
    return true;
  default:
    if (!at_token(parser, TOKEN_HEX))
      return fail(parser, "expected a hexadecimal literal");
    if (!token_u32(parser, &number))
      return false;
    buf_format(out, "0x%02x", number);
    return number <= UINT8_MAX || fail(parser, "expected a 8-bit integer (too large)");
  }
}

static bool parse_arguments(Parser *parser, const char *kinds, Buf *out) {
  while (*kinds) {
    if (!token_cfi_argument(parser, *kinds, out))
      return false;
    advance(parser);
    kinds += *kinds != 'b' || !at_token(parser, ',');
    if (*kinds && !expect(parser, ','))
      return false;
    buf_text(out, *kinds ? ", " : "");
  }
  return true;
}

bool parse_cfi(Parser *parser, Operand *operand) {
  const Directive *directive = directive_at(parser);
  Buf out = {0};
  buf_text(&out, directive->name);
  buf_char(&out, ' ');
  advance(parser);
  // llc prints a directive's label, but cannot read it.
  if (at_token(parser, TOKEN_MC_SYMBOL) && !parser->options->as_llc) {
    buf_str(&out, parser->token.text);
    advance(parser);
  }
  bool ok = parse_arguments(parser, directive->arguments, &out);
  operand->kind = OPERAND_CFI;
  operand->text = buf_finish(&out, parser->arena);
  return ok;
}
