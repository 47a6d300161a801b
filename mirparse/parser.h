// The state shared by the parts of the parser of one function, which are internal to mirparse.
//
// A parse_* function starts at the current token and leaves the one after what it read. It returns
// false after recording an error; of several errors the last counts.
#pragma once

#include "mirparse/ir_scan.h"
#include "mirparse/lexer.h"
#include "mirparse/reader.h"
#include "mirparse/yaml_read.h"

// From the numbers that a file gives things to their indices. Small numbers need no hashing.
typedef struct NumberTable {
  VEC(uint32_t) dense; // each index plus 1, or 0
  Map sparse;
} NumberTable;

// A reference to a function of a file that has no IR, to be checked when all names are known.
typedef struct GlobalUse {
  Str name;
  uint32_t offset;
} GlobalUse;

typedef VEC(GlobalUse) GlobalUses;

typedef struct BlockText {
  Block *block;
  const char *start, *end; // after its label
} BlockText;

// A `(tied-def N)` of the instruction being read.
typedef struct WrittenTie {
  uint32_t use, def;
} WrittenTie;

typedef struct Parser {
  Token token;
  const char *end;
  const char *base; // the text at `base` is at `base_offset` in the source
  uint32_t base_offset;

  Function *function;
  const Target *target;
  const Module *module;
  const ReadOptions *options;
  Arena *arena, *scratch; // the function's, and one that is cleared after it
  size_t dense_limit;     // for the number tables, in proportion to the document

  Str error, note;
  uint32_t error_offset;

  NumberTable vregs, block_numbers;
  Map named_vregs;
  VEC(bool) is_declared_generic; // by register index
  VEC(BlockText) blocks;
  Map stack_ids, fixed_stack_ids, constant_ids, jump_table_ids; // each to an index plus 1
  Map own_nodes;                                                // machineMetadataNodes, by number
  Map locals;           // from an IR function to its IrLocals *, once they are needed
  Map addressed_blocks; // the IR blocks of this function that blockaddress operands name
  bool has_typed_spelling, saw_phi, saw_fake_use;
  GlobalUses *global_uses;

  // The instruction being read.
  uint32_t opcode;
  VEC(Operand) operands;
  VEC(WrittenTie) ties;
  VEC(const MemoryOperand *) memory;
} Parser;

// ---- parser.c: tokens, errors and tables ----

static inline void advance(Parser *parser) { lex_next(parser->end, &parser->token); }
static inline bool at_token(const Parser *parser, int kind) { return parser->token.kind == kind; }
static inline bool at_line_end(const Parser *parser) {
  return at_token(parser, '\n') || at_token(parser, TOKEN_END);
}
static inline bool at_word(const Parser *parser, const char *word) {
  return at_token(parser, TOKEN_WORD) && str_is(parser->token.text, word);
}
// A word that is not reserved. Slow, for the paths of errors.
static inline bool at_identifier(const Parser *parser) {
  return at_token(parser, TOKEN_WORD) && !word_is_reserved(parser->token.text);
}
static inline bool at_unsigned(const Parser *parser) {
  return at_token(parser, TOKEN_INTEGER) && parser->token.text.data[0] != '-';
}
static inline bool at_number(const Parser *parser) {
  return at_token(parser, TOKEN_INTEGER) || at_token(parser, TOKEN_HEX);
}
static inline bool accept(Parser *parser, int kind) {
  if (!at_token(parser, kind))
    return false;
  advance(parser);
  return true;
}
static inline bool accept_word(Parser *parser, const char *word) {
  return at_word(parser, word) && accept(parser, TOKEN_WORD);
}
static inline uint32_t offset_of(const Parser *parser, const char *at) {
  return parser->base_offset + (uint32_t)(at - parser->base);
}
static inline uint32_t token_offset(const Parser *parser) {
  return offset_of(parser, parser->token.text.data);
}

// Starts on a part of the source, or on a string of the header.
void parser_start(Parser *parser, const char *start, const char *end);
void parser_start_on_field(Parser *parser, const Field *field);
// Goes on from within the current line.
void parser_resume(Parser *parser, const char *at);

bool fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2) COLD; // at the current token
bool fail_at(Parser *parser, uint32_t offset, const char *format, ...) PRINTF_LIKE(3) COLD;
// Where llc gives no place, and other commands the function's.
uint32_t function_offset(const Parser *parser);

bool fail_expecting(Parser *parser, int punctuation);
static inline bool expect(Parser *parser, int punctuation) {
  return accept(parser, punctuation) || fail_expecting(parser, punctuation);
}
// The current token's `number`, if it fits. These do not advance.
bool fail_on_u32(Parser *parser);
static inline bool token_u32(Parser *parser, uint32_t *value) {
  const Token *token = &parser->token;
  *value = (uint32_t)token->number;
  return (!token->overflows && token->number <= UINT32_MAX && token->text.data[0] != '-') ||
         fail_on_u32(parser);
}
bool token_u64(Parser *parser, uint64_t *value);
bool token_i64(const Parser *parser, int64_t *value); // records no error
// The current token's `name` without quotes and escapes.
Str token_name(Parser *parser);
// An optional `+ N` or `- N`.
bool parse_offset(Parser *parser, int64_t *offset);
// After `align` or `basealign`.
bool parse_alignment(Parser *parser, uint64_t *alignment);

// The index plus 1, which the caller sets if it is 0.
uint32_t *new_number_slot(Parser *parser, NumberTable *table, uint32_t number);
static inline uint32_t *number_slot(Parser *parser, NumberTable *table, uint32_t number) {
  return LIKELY(number < table->dense.count) ? &table->dense.items[number]
                                             : new_number_slot(parser, table, number);
}

// ---- parse_register.c ----

bool at_register_operand(const Parser *parser);
bool parse_register_operand(Parser *parser, bool is_def, Operand *operand);
// The current token, which must be a physical register. It does not advance.
bool token_physical_register(Parser *parser, Reg *reg);
typedef enum RegisterKinds { ANY_REGISTER, PHYSICAL_REGISTER, VIRTUAL_REGISTER } RegisterKinds;
bool parse_register_field(Parser *parser, const Field *field, RegisterKinds kinds, Reg *reg);

// ---- parse_type.c ----

bool parse_type(Parser *parser, Type *type);

// ---- parse_reference.c: to blocks, stack objects and the IR. The token_* ones do not advance ----

bool token_block(Parser *parser, Block **block);
bool parse_stack_object(Parser *parser, int32_t *frame_index); // either kind
bool token_global(Parser *parser, Str *name, const IrGlobal **global);
const IrLocals *parser_locals_of(Parser *parser, const IrGlobal *function);
static inline const IrLocals *parser_locals(Parser *parser) {
  return parser_locals_of(parser, parser->function->ir);
}
// `name` is empty for a block that has only a slot. `reference` is as printed: %ir-block.name.
bool token_ir_block(Parser *parser, const IrLocals *locals, Str *name, Str *reference);
// A pointer that a memory operand is based on.
bool token_ir_pointer(Parser *parser, Str *text, uint32_t *address_space);

// ---- parse_metadata.c: each gives the text to print ----

bool at_metadata(const Parser *parser);
bool parse_metadata(Parser *parser, Str *text); // !3, !DIExpression(...) or !DILocation(...)
bool parse_metadata_reference(Parser *parser, Str *text);            // only !3
bool metadata_is(const Parser *parser, Str text, const char *kinds); // "DIFile DILocation"
bool parse_own_metadata(Parser *parser, const Field *nodes);
// The three debug-info-* keys of an entry.
bool parse_debug_info_fields(Parser *parser, Field *entry);

// ---- The larger parts ----

bool parse_operand(Parser *parser, Operand *operand);
bool parse_literal(Parser *parser, Operand *operand); // i32 7, float 1.0
bool at_literal(const Parser *parser);
bool at_cfi(const Parser *parser);
bool parse_cfi(Parser *parser, Operand *operand);
bool parse_memory_operand(Parser *parser, MemoryOperand *memory);
bool parse_instr(Parser *parser, Block *block);

// The two passes over a body. An error in the first, or between them, gives way to a fault of
// shape anywhere in the body, as it does in LLVM: see prefer_shape_error.
bool parse_block_labels(Parser *parser, Str body);
bool parse_blocks(Parser *parser);
void prefer_shape_error(Parser *parser, Str body, bool only_if_earlier);

// The header, in the order in which LLVM reads it.
bool parse_register_info(Parser *parser, const YamlDocument *document);
bool parse_constants(Parser *parser);
bool parse_frame(Parser *parser);
bool parse_jump_tables(Parser *parser);
bool parse_call_sites(Parser *parser);

// ---- parse_function.c ----

// The function of a document. After an error it has its name, if that is known, and no more.
Function *parse_function(const Module *module, const ReadOptions *options, Str text, Arena *scratch,
                         GlobalUses *global_uses, Diags *diags);
// What llc makes of an IR function that has no document.
Function *empty_function(const Module *module, const IrGlobal *ir);
