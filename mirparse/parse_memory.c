// Memory operands.
#include "mirparse/parser.h"

#include "mirparse/spellings.h"

static MemoryMetadata *metadata_of(Parser *parser, MemoryOperand *memory) {
  if (!memory->metadata)
    memory->metadata = arena_new(parser->arena, MemoryMetadata);
  return (MemoryMetadata *)memory->metadata;
}

static bool parse_flags(Parser *parser, MemoryOperand *memory) {
  for (;; advance(parser)) {
    uint32_t flag = 0;
    Str name = at_token(parser, TOKEN_STRING) ? token_name(parser) : parser->token.text;
    if (at_token(parser, TOKEN_STRING)) {
      if (!target_find_value(parser->target, TARGET_MEMORY_FLAG, name, &flag))
        return fail(parser, "use of undefined target MMO flag '%.*s'", STR_ARG(name));
      flag *= MEMORY_FIRST_TARGET_FLAG;
    }
    for (size_t i = 0; !flag && i < COUNT_OF(MEMORY_FLAG_WORDS); i++)
      flag = at_word(parser, MEMORY_FLAG_WORDS[i]) ? MEMORY_VOLATILE << i : 0;
    if (!flag)
      return true;
    if (memory->flags & flag)
      return fail(parser, "duplicate '%.*s' memory operand flag", STR_ARG(name));
    memory->flags |= (uint16_t)flag;
  }
}

static bool parse_sync_scope(Parser *parser, MemoryOperand *memory) {
  if (!accept(parser, '('))
    return fail(parser, "expected '(' in syncscope");
  if (!at_token(parser, TOKEN_STRING))
    return fail(parser, "expected string constant");
  Str scope = token_name(parser);
  if (scope.size)
    metadata_of(parser, memory)->sync_scope = ir_escape(parser->arena, scope);
  advance(parser);
  return accept(parser, ')') || fail(parser, "expected ')' in syncscope");
}

static bool parse_ordering(Parser *parser, uint8_t *ordering) {
  if (!at_token(parser, TOKEN_WORD))
    return true;
  for (int each = ORDERING_UNORDERED; each <= ORDERING_SEQ_CST; each++)
    if (accept_word(parser, ORDERING_WORDS[each])) {
      *ordering = (uint8_t)each;
      return true;
    }
  return !at_identifier(parser) ||
         fail(parser, "expected an atomic scope, ordering or a size specification");
}

// size ::= bytes | 'unknown-size' | '(' type ')'
static bool parse_size(Parser *parser, Type *type) {
  uint64_t bytes;
  if (accept(parser, '('))
    return parse_type(parser, type) && expect(parser, ')');
  if (!at_token(parser, TOKEN_INTEGER))
    return accept_word(parser, "unknown-size") ||
           fail(parser, "expected memory LLT, the size integer literal or 'unknown-size' after "
                        "memory operation");
  if (!token_u64(parser, &bytes))
    return false;
  // An access too large for a type is as good as one of unknown size.
  if (bytes <= TYPE_MAX_BITS / BYTE_BITS)
    *type = type_make(bytes ? TYPE_SCALAR : TYPE_TOKEN, (uint32_t)bytes * BYTE_BITS);
  return accept(parser, TOKEN_INTEGER);
}

static bool parse_call_entry(Parser *parser, MemoryOperand *memory) {
  Str name;
  const IrGlobal *global;
  bool is_global = at_token(parser, TOKEN_GLOBAL);
  if (!is_global && !at_token(parser, TOKEN_EXTERNAL_SYMBOL))
    return fail(parser, "expected a global value or an external symbol after 'call-entry'");
  if (!is_global)
    name = ir_quote(parser->arena, token_name(parser));
  else if (!token_global(parser, &name, &global))
    return false;
  memory->text =
      str_format(parser->arena, "call-entry %c%.*s", is_global ? '@' : '&', STR_ARG(name));
  advance(parser);
  return true;
}

static bool parse_base(Parser *parser, MemoryOperand *memory) {
  if (at_token(parser, TOKEN_STACK_OBJECT) || at_token(parser, TOKEN_FIXED_STACK_OBJECT)) {
    memory->base = MEMORY_BASE_FRAME_INDEX;
    memory->address_space = target_convention(parser->target, CONVENTION_STACK_SPACE);
    return parse_stack_object(parser, &memory->frame_index);
  }
  if (accept_word(parser, "unknown-address"))
    return true;
  if (!at_token(parser, TOKEN_IR_VALUE))
    memory->address_space =
        target_convention(parser->target, at_word(parser, "stack") ? CONVENTION_STACK_SPACE
                                                                   : CONVENTION_CONSTANT_SPACE);
  for (memory->base = MEMORY_BASE_STACK; memory->base < MEMORY_BASE_OTHER; memory->base++)
    if (accept_word(parser, MEMORY_BASE_WORDS[memory->base]))
      return true;
  if (accept_word(parser, "call-entry"))
    return parse_call_entry(parser, memory);
  if (accept_word(parser, "custom")) {
    if (!at_token(parser, TOKEN_STRING))
      return fail(parser, "unable to parse target custom pseudo source value");
    memory->address_space = 0;
    memory->text = str_format(parser->arena, "custom %.*s", STR_ARG(parser->token.text));
    return accept(parser, TOKEN_STRING);
  }
  memory->base = MEMORY_BASE_IR;
  return token_ir_pointer(parser, &memory->text, &memory->address_space) &&
         accept(parser, parser->token.kind);
}

static bool parse_address(Parser *parser, MemoryOperand *memory) {
  const char *word = memory_preposition(memory);
  if (!accept_word(parser, word))
    return !at_identifier(parser) || fail(parser, "expected '%s'", word);
  return parse_base(parser, memory) && parse_offset(parser, &memory->offset);
}

static bool parse_attribute(Parser *parser, MemoryOperand *memory) {
  bool is_base = at_word(parser, "basealign");
  if (accept_word(parser, "align") || accept_word(parser, "basealign")) {
    uint64_t alignment;
    if (!parse_alignment(parser, &alignment))
      return false;
    memory->base_align_log2 = (uint8_t)__builtin_ctzll(alignment);
    return is_base || !((uint64_t)memory->offset & (alignment - 1)) ||
           fail(parser, "specified alignment is more aligned than offset");
  }
  if (accept_word(parser, "addrspace")) {
    if (!at_unsigned(parser))
      return fail(parser, "expected an integer literal after 'addrspace'");
    return token_u32(parser, &memory->address_space) && accept(parser, TOKEN_INTEGER);
  }
  for (size_t i = 0; i < COUNT_OF(MEMORY_NODES); i++)
    if (str_is(parser->token.text, MEMORY_NODES[i].word) && accept(parser, TOKEN_METADATA_WORD))
      return parse_metadata_reference(parser,
                                      text_at(metadata_of(parser, memory), &MEMORY_NODES[i]));
  return fail(parser, "expected 'align' or '!tbaa' or '!alias.scope' or '!noalias' or '!range' or "
                      "'!noalias.addrspace'");
}

// '(' flag* ('load' | 'store' | 'load' 'store') scope? ordering* size address? (',' attribute)* ')'
bool parse_memory_operand(Parser *parser, MemoryOperand *memory) {
  if (!expect(parser, '(') || !parse_flags(parser, memory))
    return false;
  memory->flags |= accept_word(parser, "load") ? MEMORY_LOAD : 0;
  memory->flags |= accept_word(parser, "store") ? MEMORY_STORE : 0;
  if (!(memory->flags & (MEMORY_LOAD | MEMORY_STORE)))
    return fail(parser, "expected 'load' or 'store' memory operation");
  if (accept_word(parser, "syncscope") && !parse_sync_scope(parser, memory))
    return false;
  if (!parse_ordering(parser, &memory->ordering) ||
      !parse_ordering(parser, &memory->failure_ordering) || !parse_size(parser, &memory->type) ||
      !parse_address(parser, memory))
    return false;
  while (UINT64_C(1) << memory->base_align_log2 < type_bytes(memory->type))
    memory->base_align_log2++;
  while (accept(parser, ','))
    if (!parse_attribute(parser, memory))
      return false;
  return expect(parser, ')');
}
