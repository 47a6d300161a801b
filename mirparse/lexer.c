#include "mirparse/lexer.h"

enum { IN_REG_NAME = 1, IN_WORD = 2, IN_BOTH = IN_REG_NAME | IN_WORD, SAFE_DIGITS = 19 };
enum { STARTS_WORD = 4, LETTER = IN_BOTH | STARTS_WORD };

static const uint8_t CHARACTERS[256] = {
    ['a' ... 'z'] = LETTER, ['A' ... 'Z'] = LETTER, ['0' ... '9'] = IN_BOTH, ['_'] = LETTER,
    ['-'] = IN_BOTH,        ['$'] = IN_BOTH,        ['.'] = IN_WORD,
};

static const char *skip_class(const char *at, unsigned class) {
  while (CHARACTERS[(unsigned char)*at] & class)
    at++;
  return at;
}

static const char *after_prefix(const char *at, const char *prefix) {
  for (; *prefix; prefix++)
    if (*at++ != *prefix)
      return NULL;
  return at;
}

static void finish(Token *token, int kind, const char *end) {
  token->kind = kind;
  token->text.size = (size_t)(end - token->text.data);
}

static void fail(Token *token, const char *at, const char *message) {
  *token = (Token){TOKEN_ERROR, .text = {at, 0}, .name = str_from(message)};
}

static ALWAYS_INLINE const char *lex_digits(const char *start, Token *token) {
  const char *at = start;
  uint64_t number = 0;
  for (; char_is_digit(*at); at++)
    number = number * 10 + (uint64_t)(*at - '0');
  token->number = number;
  token->overflows =
      UNLIKELY(at - start > SAFE_DIGITS) && !str_to_u64(str_between(start, at), &token->number);
  return at;
}

// A word or a string, into `name`. NULL after an error.
static const char *lex_name(const char *start, Token *token) {
  const char *at =
      *start == '"' ? start + 1 + strcspn(start + 1, "\"\n") : skip_class(start, IN_WORD);
  if (*start == '"' && *at++ != '"') {
    fail(token, at - 1, "end of machine instruction reached before the closing '\"'");
    return NULL;
  }
  token->name = str_between(start, at);
  return at;
}

static void lex_named(const char *at, int kind, Token *token) {
  if ((at = lex_name(at, token)))
    finish(token, kind, at);
}

static void lex_named_or_numbered(const char *at, int kind, Token *token) {
  token->is_numbered = char_is_digit(*at);
  if (!token->is_numbered) {
    lex_named(at, kind, token);
    return;
  }
  token->name = str_between(at, lex_digits(at, token));
  finish(token, kind, str_end(token->name));
}

static void lex_number_and_name(const char *at, int kind, Token *token) {
  if (!char_is_digit(*at)) {
    fail(token, at, "expected a number after '%bb.'");
    return;
  }
  at = lex_digits(at, token);
  token->name = (Str){at, 0};
  if (*at == '.')
    lex_named(at + 1, kind, token);
  else
    finish(token, kind, at);
}

static void lex_register_name(const char *at, int kind, Token *token) {
  token->name = str_between(at, skip_class(at, IN_REG_NAME));
  finish(token, kind, str_end(token->name));
}

static const char *before_number(const char *at, const char *prefix) {
  at = after_prefix(at, prefix);
  return at && char_is_digit(*at) ? at : NULL;
}

static NOINLINE void lex_percent_word(const char *word, Token *token) {
  const char *at;
  if ((at = after_prefix(word, "bb.")))
    lex_number_and_name(at, TOKEN_BLOCK, token);
  else if ((at = after_prefix(word, "ir.")))
    lex_named_or_numbered(at, TOKEN_IR_VALUE, token);
  else if ((at = after_prefix(word, "ir-block.")))
    lex_named_or_numbered(at, TOKEN_IR_BLOCK, token);
  else if ((at = before_number(word, "stack.")))
    lex_number_and_name(at, TOKEN_STACK_OBJECT, token);
  else if ((at = before_number(word, "fixed-stack.")))
    finish(token, TOKEN_FIXED_STACK_OBJECT, lex_digits(at, token));
  else if ((at = before_number(word, "const.")))
    finish(token, TOKEN_CONSTANT, lex_digits(at, token));
  else if ((at = before_number(word, "jump-table.")))
    finish(token, TOKEN_JUMP_TABLE, lex_digits(at, token));
  else if ((at = after_prefix(word, "subreg.")))
    lex_named(at, TOKEN_SUBREG, token);
  else if (skip_class(word, IN_REG_NAME) != word)
    lex_register_name(word, TOKEN_NAMED_REG, token);
  else
    fail(token, token->text.data, "");
}

static bool lex_hex(const char *start, Token *token) {
  const char *digits = start + strlen("0x");
  bool is_float = *digits > 'F' && strchr("HKLMR", *digits);
  digits += is_float;
  const char *end = digits;
  uint64_t number = 0;
  bool overflows = false;
  for (unsigned digit; (digit = char_digit_value(*end)) < 16; end++) {
    overflows |= number > UINT64_MAX / 16;
    number = number * 16 + digit;
  }
  token->number = number;
  token->overflows = overflows;
  finish(token, is_float ? TOKEN_FLOAT : TOKEN_HEX, end);
  return end != digits;
}

static NOINLINE void lex_number(const char *at, Token *token) {
  if (at[0] == '0' && (at[1] | ' ') == 'x' && lex_hex(at, token))
    return;
  at = lex_digits(at + (*at == '-'), token);
  if (*at != '.') {
    finish(token, TOKEN_INTEGER, at);
    return;
  }
  at = lex_digits(at + 1, token);
  if ((*at | ' ') == 'e') {
    const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
    if (char_is_digit(*exponent))
      at = lex_digits(exponent, token);
  }
  finish(token, TOKEN_FLOAT, at);
}

// llc prints the name of a symbol as it is, even one that is not a word: <mcsymbol -[A b:]>.
static const char *lex_odd_symbol(const char *at, Token *token) {
  for (const char *end = at; *end && *end != '\n'; end++) {
    if (*end == '>' && strchr(", \n", end[1])) {
      token->name = str_between(token->name.data, end);
      return end;
    }
  }
  return at;
}

static void lex_mc_symbol(const char *start, Token *token) {
  const char *at = lex_name(start, token);
  if (at && *start != '"' && *at != '>')
    at = lex_odd_symbol(at, token);
  if (!at)
    token->name = STR("unable to parse quoted string from opening quote");
  else if (*at != '>')
    fail(token, at, "expected the '<mcsymbol ...' to be closed by a '>'");
  else
    finish(token, TOKEN_MC_SYMBOL, at + 1);
}

static void lex_ir_constant(const char *at, Token *token) {
  token->name = (Str){at + 1, strcspn(at + 1, "`\n")};
  const char *end = str_end(token->name);
  if (*end == '`')
    finish(token, TOKEN_IR_CONSTANT, end + 1);
  else
    fail(token, end, "end of machine instruction reached before the closing '`'");
}

static void lex_rare(const char *at, const char *end, Token *token) {
  const char *rest;
  if (*at == '@')
    lex_named_or_numbered(at + 1, TOKEN_GLOBAL, token);
  else if (*at == '&')
    lex_named(at + 1, TOKEN_EXTERNAL_SYMBOL, token);
  else if (*at == '"')
    lex_named(at, TOKEN_STRING, token);
  else if (*at == '`')
    lex_ir_constant(at, token);
  else if ((rest = after_prefix(at, "<mcsymbol ")))
    lex_mc_symbol(rest, token);
  else if (*at == '!' && !char_is_digit(at[1]) && skip_class(at + 1, IN_WORD) != at + 1)
    lex_named(at + 1, TOKEN_METADATA_WORD, token);
  else if (*at && strchr("<>{}+-.!", *at))
    finish(token, *at, at + 1);
  else if (after_prefix(at, "/*") && !str_find(str_between(at, end), STR("*/")))
    fail(token, at, "unterminated comment");
  else
    fail(token, at, "");
}

static NOINLINE void lex_label(const char *at, Token *token) {
  lex_number_and_name(at + strlen("bb."), TOKEN_BLOCK_LABEL, token);
}

static NOINLINE void lex_numbered_register(const char *at, Token *token) {
  finish(token, TOKEN_NUMBERED_REG, lex_digits(at, token));
}

static ALWAYS_INLINE bool lex_usual(const char *at, Token *token) {
  if (*at == '%')
    (char_is_digit(at[1]) ? lex_numbered_register : lex_percent_word)(at + 1, token);
  else if (UNLIKELY(at[0] == 'b' && at[1] == 'b' && at[2] == '.'))
    lex_label(at, token);
  else if (CHARACTERS[(unsigned char)*at] & STARTS_WORD)
    finish(token, TOKEN_WORD, skip_class(at + 1, IN_WORD));
  else if (char_is_lone_mark(*at) || (*at == ':' && at[1] != ':'))
    finish(token, *at, at + 1);
  else if (char_is_digit(at[*at == '-']))
    lex_number(at, token);
  else if (*at == ':')
    finish(token, TOKEN_DOUBLE_COLON, at + 2);
  else if (*at == '$')
    lex_register_name(at + 1, TOKEN_PHYSICAL_REG, token);
  else
    return false;
  return true;
}

static NOINLINE void lex_other(const char *at, const char *end, Token *token) {
  for (;; at++) {
    if (at >= end) {
      *token = (Token){TOKEN_END, .text = {end, 0}};
      return;
    }
    const char *close = after_prefix(at, "/*") ? str_find(str_between(at, end), STR("*/")) : NULL;
    if (close)
      at = close + 1;
    else if (*at == ';')
      at += strcspn(at, "\n") - 1;
    else if (*at != ' ' && *at != '\t' && *at != '\r')
      break;
  }
  token->text.data = at;
  if (!lex_usual(at, token))
    lex_rare(at, end, token);
}

void lex(const char *at, const char *end, Token *token) {
  while (*at == ' ')
    at++;
  token->text.data = at;
  if (UNLIKELY(at >= end || !lex_usual(at, token)))
    lex_other(at, end, token);
}

bool name_is_word(Str name) {
  for (size_t i = 0; i < name.size; i++)
    if (!(CHARACTERS[(unsigned char)name.data[i]] & IN_WORD))
      return false;
  return true;
}

bool word_is_reserved(Str word) {
  return str_is_among(
      word,
      "_ implicit implicit-def def dead killed undef internal early-clobber debug-use renamable "
      "tied-def frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw nusw "
      "exact nneg disjoint samesign inbounds nofpexcept unpredictable noconvergent debug-location "
      "debug-instr-number dbg-instr-ref same_value offset rel_offset def_cfa_register "
      "def_cfa_offset adjust_cfa_offset escape def_cfa llvm_def_aspace_cfa remember_state restore "
      "restore_state undefined register window_save negate_ra_sign_state "
      "negate_ra_sign_state_with_pc blockaddress intrinsic target-index half bfloat float double "
      "x86_fp80 fp128 ppc_fp128 target-flags volatile non-temporal dereferenceable invariant align "
      "basealign addrspace stack got jump-table constant-pool call-entry custom lanemask liveout "
      "landing-pad inlineasm-br-indirect-target ehscope-entry ehfunclet-entry liveins successors "
      "floatpred intpred shufflemask pre-instr-symbol post-instr-symbol heap-alloc-marker "
      "pcsections cfi-type deactivation-symbol bbsections bb_id unknown-size unknown-address "
      "distinct ir-block-address-taken machine-block-address-taken call-frame-size");
}
