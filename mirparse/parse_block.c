// A function's body. The labels are read first, so that instructions can refer to later blocks.
#include "mirparse/parser.h"

#include "base/limits.h"
#include "mirparse/documents.h"
#include "mirparse/spellings.h"
#include "mirparse/successors.h"

enum { LONGEST_ODD_NAME = 1024, MANY_REGISTERS = 16384 };

// ---- Labels ----

static bool parse_label_number(Parser *parser, const char *error, uint32_t *value) {
  return at_token(parser, TOKEN_INTEGER) && token_u32(parser, value) ? accept(parser, TOKEN_INTEGER)
                                                                     : fail(parser, "%s", error);
}

static bool parse_section(Parser *parser, Block *block) {
  uint32_t number;
  block->section = parser->token.text;
  return accept_word(parser, "Exception") || accept_word(parser, "Cold") ||
         parse_label_number(parser, "Unknown Section ID", &number);
}

static bool is_ir_block(Parser *parser, Str name) {
  const IrLocal *local = ir_local_named(parser_locals(parser), name);
  return local && !local->definition;
}

// llc prints the name of a block as it is, even one that is not a word. One of `followers` comes
// after it.
static void extend_name(Parser *parser, const char *followers) {
  Token *token = &parser->token;
  const char *start = token->name.data, *end = str_end(token->name);
  if (start == end && start[-1] != '.')
    return;
  for (const char *at = end + strcspn(end, "\n"); at-- > end;) {
    if (strchr(followers, *at) && at > end && at - start < LONGEST_ODD_NAME &&
        is_ir_block(parser, str_between(start, at))) {
      token->is_numbered = false;
      token->name = str_between(start, at);
      token->text = str_between(token->text.data, at);
      return;
    }
  }
}

static bool parse_address_taken(Parser *parser, Block *block) {
  Str name;
  if (!at_token(parser, TOKEN_IR_BLOCK))
    return fail(parser, "expected basic block after 'ir_block_address_taken'");
  extend_name(parser, ",)");
  return token_ir_block(parser, parser_locals(parser), &name, &block->ir_address_taken) &&
         accept(parser, TOKEN_IR_BLOCK);
}

static bool parse_block_id(Parser *parser, Block *block) {
  uint32_t number, clone = 0;
  if (!parse_label_number(parser, "Unknown BB ID", &number) ||
      (at_token(parser, TOKEN_INTEGER) && !parse_label_number(parser, "Unknown Clone ID", &clone)))
    return false;
  block->id = clone ? str_format(parser->arena, "%u %u", number, clone)
                    : str_format(parser->arena, "%u", number);
  return true;
}

static bool parse_attribute(Parser *parser, Block *block) {
  if (at_token(parser, TOKEN_IR_BLOCK)) {
    if (!token_ir_block(parser, parser_locals(parser), &block->name, &block->ir_block))
      return false;
    if (block->name.size)
      block->ir_block = STR("");
    return accept(parser, TOKEN_IR_BLOCK);
  }
  for (size_t i = 0; i < COUNT_OF(BLOCK_FLAGS); i++)
    if (accept_word(parser, BLOCK_FLAGS[i].word))
      return *flag_at(block, &BLOCK_FLAGS[i]) = true;
  if (accept_word(parser, "address-taken")) {
    parser->function->dialect |= DIALECT_PLAIN_ADDRESS_TAKEN;
    return block->has_address_taken = true;
  }
  if (accept_word(parser, "machine-block-address-taken"))
    return block->has_address_taken = true;
  if (accept_word(parser, "ir-block-address-taken"))
    return parse_address_taken(parser, block);
  if (accept_word(parser, "align"))
    return parse_alignment(parser, &block->alignment);
  if (accept_word(parser, "bbsections"))
    return parse_section(parser, block);
  if (accept_word(parser, "bb_id"))
    return parse_block_id(parser, block);
  return !accept_word(parser, "call-frame-size") ||
         parse_label_number(parser, "Unknown call frame size", &block->call_frame_size);
}

// label ::= 'bb.' N ('.' name)? ('(' attribute (',' attribute)* ')')? ':'
static bool parse_label(Parser *parser) {
  Block *block = function_new_block(parser->function, NULL);
  block->offset_in_source = token_offset(parser);
  if (!at_token(parser, TOKEN_BLOCK_LABEL) || !token_u32(parser, &block->number_in_source))
    return false;
  if (str_starts_with(parser->token.name, "\""))
    parser->function->dialect |= DIALECT_QUOTED_BLOCKS;
  else
    extend_name(parser, ": ");
  Str name = token_name(parser);
  advance(parser);
  if (accept(parser, '(')) {
    do {
      if (!parse_attribute(parser, block))
        return false;
    } while (accept(parser, ','));
    if (!expect(parser, ')'))
      return false;
  }
  if (!at_token(parser, ':'))
    return fail_expecting(parser, ':');
  if (name.size && !is_ir_block(parser, name))
    return fail_at(parser, block->offset_in_source,
                   "basic block '%.*s' is not defined in the function '%.*s'", STR_ARG(name),
                   STR_ARG(parser->function->name));
  if (name.size) {
    block->name = name;
    block->ir_block = STR("");
  }
  uint32_t *slot = number_slot(parser, &parser->block_numbers, block->number_in_source);
  if (*slot)
    return fail_at(parser, block->offset_in_source,
                   "redefinition of machine basic block with id #%u", block->number_in_source);
  vec_push(parser->scratch, &parser->blocks,
           (BlockText){block, str_end(parser->token.text), parser->end});
  *slot = parser->blocks.count;
  return true;
}

bool parse_block_labels(Parser *parser, Str body) {
  if (!body.size)
    return true;
  const char *end = str_end(body);
  parser_start(parser, body.data, end);
  while (accept(parser, '\n')) {
  }
  if (!at_token(parser, TOKEN_BLOCK_LABEL) && !at_token(parser, TOKEN_END))
    return fail(parser, "expected a basic block definition before instructions");
  uint32_t def_count = 0;
  for (const char *line = parser->token.text.data; line != end; line = next_line(line, end)) {
    const char *first = skip_blanks(line);
    def_count += *first == '%';
    if (first[0] != 'b' || first[1] != 'b' || first[2] != '.')
      continue;
    if (parser->blocks.count)
      vec_last(&parser->blocks).end = first;
    parser_resume(parser, first);
    if (!parse_label(parser))
      return false;
    line = parser->token.text.data;
  }
  // Growing would leave the old copies in the arena, whereas untouched pages cost nothing.
  vec_reserve(parser->arena, &parser->function->vregs,
              def_count * (def_count > MANY_REGISTERS ? 2 : 1));
  return true;
}

// ---- Faults of shape, which LLVM finds in a pass of its own ----

static bool fail_on_token(Parser *parser) {
  const Token *token = &parser->token;
  if (token->kind == TOKEN_METADATA_WORD)
    return str_is_among(token->name, "tbaa alias.scope noalias noalias.addrspace range "
                                     "DIExpression DILocation") ||
           fail(parser, "use of unknown metadata keyword '%.*s'", STR_ARG(token->text));
  if (token->kind != TOKEN_ERROR)
    return true;
  unsigned char c = (unsigned char)token->text.data[0];
  if (token->name.size)
    return fail(parser, "%s", token->name.data);
  return c >= ' ' && c <= '~' ? fail(parser, "unexpected character '%c'", c)
                              : fail(parser, "unexpected character '\\x%02X'", c);
}

static bool check_shape(Parser *parser, Str body) {
  parser_start(parser, body.data, str_end(body));
  size_t depth = 0;
  uint32_t next_block = 0;
  for (bool starts_line = true; fail_on_token(parser);) {
    bool is_label = at_token(parser, TOKEN_BLOCK_LABEL);
    if (is_label && !starts_line)
      return fail(parser, "basic block definition should be located at the start of the line");
    if (depth && (is_label || at_token(parser, TOKEN_END)))
      return fail_expecting(parser, '}');
    if (at_token(parser, '}') && !depth--)
      return fail(parser, "extraneous closing brace ('}')");
    if (at_token(parser, TOKEN_END))
      return true;
    depth += at_token(parser, '{');
    starts_line = at_token(parser, '\n');
    if (is_label && next_block < parser->blocks.count)
      parser_resume(parser, parser->blocks.items[next_block++].start);
    else
      advance(parser);
  }
  return false;
}

void prefer_shape_error(Parser *parser, Str body, bool only_if_earlier) {
  Parser checker = *parser;
  if (!body.size || check_shape(&checker, body) ||
      (only_if_earlier && parser->error.size && checker.error_offset > parser->error_offset))
    return;
  fail_at(parser, checker.error_offset, "%s", checker.error.data);
}

// ---- Blocks ----

// live-in ::= register (':' lanes)?
static bool parse_live_in(Parser *parser, Block *block) {
  LiveIn live_in = {.lanes = ALL_LANES};
  if (!token_physical_register(parser, &live_in.reg))
    return false;
  advance(parser);
  if (accept(parser, ':')) {
    if (!at_number(parser))
      return fail(parser, "expected a lane mask");
    if (!token_u64(parser, &live_in.lanes))
      return fail(parser, "invalid lane mask value");
    advance(parser);
  }
  vec_push(parser->arena, &block->live_ins, live_in);
  return true;
}

// successor ::= block ('(' weight ')')?
static bool parse_successor(Parser *parser, Block *block) {
  Block *successor;
  uint32_t weight = 0;
  if (!token_block(parser, &successor))
    return false;
  advance(parser);
  if (accept(parser, '(')) {
    if (!at_number(parser))
      return fail(parser, "expected an integer literal after '('");
    if (!token_u32(parser, &weight))
      return false;
    advance(parser);
    if (!expect(parser, ')'))
      return false;
  }
  block_add_successor(block, successor, weight);
  return true;
}

static bool parse_list(Parser *parser, Block *block, bool (*parse_item)(Parser *, Block *)) {
  if (!expect(parser, ':'))
    return false;
  for (bool more = !at_line_end(parser); more; more = accept(parser, ','))
    if (!parse_item(parser, block))
      return false;
  return at_line_end(parser) || fail(parser, "expected line break at the end of a list");
}

static bool parse_instrs(Parser *parser, Block *block) {
  bool in_bundle = false;
  while (!at_token(parser, TOKEN_END)) {
    if (accept(parser, '\n'))
      continue;
    if (in_bundle && accept(parser, '}')) {
      in_bundle = false;
      continue;
    }
    if (!parse_instr(parser, block))
      return false;
    block->last->bundled_with_previous = in_bundle;
    if (in_bundle && at_token(parser, '{'))
      return fail(parser, "nested instruction bundles are not allowed");
    if (accept(parser, '{'))
      in_bundle = true;
    else if (!at_line_end(parser))
      return fail(parser, "expected line break at the end of an instruction");
  }
  return !in_bundle || fail_expecting(parser, '}');
}

static void add_guessed_successors(Parser *parser, Block *block, bool *marks) {
  Blocks guessed = {0};
  guess_successors(block, parser->scratch, marks, &guessed);
  vec_each (successor, &guessed)
    block_add_successor(block, *successor, PROBABILITY_UNKNOWN);
  normalize_probabilities(block->successors.items, block->successors.count);
}

// block ::= label (('successors' | 'liveins') ':' list)* instruction*
static bool parse_block(Parser *parser, Block *block, bool *marks) {
  uint32_t successor_lists = 0;
  for (;;) {
    if (accept_word(parser, "successors")) {
      // As in LLVM, each list rescales all the probabilities so far.
      if (++successor_lists > LIMIT_SUCCESSOR_LISTS)
        return fail(parser, "a block may have at most %d lists of successors",
                    LIMIT_SUCCESSOR_LISTS);
      if (!parse_list(parser, block, parse_successor))
        return false;
      normalize_probabilities(block->successors.items, block->successors.count);
    } else if (accept_word(parser, "liveins")) {
      if (!parse_list(parser, block, parse_live_in))
        return false;
    } else if (!accept(parser, '\n')) {
      break;
    }
  }
  if (!parse_instrs(parser, block))
    return false;
  if (!successor_lists)
    add_guessed_successors(parser, block, marks);
  return true;
}

static void mark_addressed_block(Parser *parser, Block *block) {
  Str reference = block->ir_address_taken, name = str_drop(reference, strlen("%ir-block."));
  const IrGlobal *ir = parser->function->ir;
  block->is_in_block_address =
      map_find(&parser->addressed_blocks, reference) ||
      (ir && map_find(&parser->module->ir.block_addresses,
                      ir_block_address_key(parser->scratch, ir->name, name)));
}

bool parse_blocks(Parser *parser) {
  bool *marks = arena_array(parser->scratch, bool, parser->blocks.count);
  vec_each (text, &parser->blocks) {
    parser_start(parser, text->start, text->end);
    if (!parse_block(parser, text->block, marks))
      return false;
  }
  each_block (block, parser->function)
    if (block->ir_address_taken.size)
      mark_addressed_block(parser, block);
  return true;
}
