// Metadata in a body or a header. Nodes stay text: this checks references and fixes the spelling.
#include "mirparse/parser.h"

#include "base/limits.h"
#include "mirparse/spellings.h"

static bool at_metadata_word(const Parser *parser, const char *word) {
  return at_token(parser, TOKEN_METADATA_WORD) && str_is(parser->token.name, word);
}

// llc prints a node that nothing in the IR reaches as its address, <0x55d0>, and cannot read that.
#define ADDRESS_START "<0x"

static bool at_node_address(const Parser *parser) {
  return at_token(parser, '<') && !parser->options->as_llc &&
         str_starts_with(str_between(parser->token.text.data, parser->end), ADDRESS_START);
}

bool at_metadata(const Parser *parser) {
  return at_token(parser, '!') || at_node_address(parser) ||
         at_metadata_word(parser, "DIExpression") || at_metadata_word(parser, "DILocation");
}

static Str node_kind(const Parser *parser, Str text) {
  uint64_t number;
  if (str_to_u64(str_drop(text, 1), &number))
    text = ir_node(&parser->module->ir, number);
  ir_accept(&text, "distinct");
  return str_drop(ir_peek(text), 1);
}

bool metadata_is(const Parser *parser, Str text, const char *kinds) {
  return str_starts_with(text, ADDRESS_START) || str_is_among(node_kind(parser, text), kinds);
}

static bool token_node_number(Parser *parser, uint32_t *number) {
  return at_unsigned(parser) ? token_u32(parser, number)
                             : fail(parser, "expected metadata id after '!'");
}

static bool is_defined(const Parser *parser, uint32_t number) {
  return ir_node(&parser->module->ir, number).data || map_find_number(&parser->own_nodes, number);
}

static bool parse_expression(Parser *parser, Str *text);

// An expression is always printed in place.
static bool parse_expression_of_ir(Parser *parser, Str node, Str *text) {
  Parser inner = *parser;
  parser_start(&inner, node.data, str_end(node));
  accept_word(&inner, "distinct");
  if (parse_expression(&inner, text))
    return true;
  return fail_at(parser, inner.error_offset, "%s", inner.error.data);
}

static bool accept_node_address(Parser *parser, Str *text) {
  if (!at_node_address(parser))
    return false;
  Str rest = str_between(parser->token.text.data + strlen(ADDRESS_START), parser->end);
  str_cut_while(&rest, char_is_word);
  if (!str_consume(&rest, ">"))
    return false;
  *text = str_between(parser->token.text.data, rest.data);
  parser_resume(parser, rest.data);
  return true;
}

bool parse_metadata_reference(Parser *parser, Str *text) {
  const char *start = parser->token.text.data;
  uint32_t number;
  if (accept_node_address(parser, text))
    return true;
  if (!accept(parser, '!'))
    return fail(parser, "expected a metadata node");
  if (!token_node_number(parser, &number))
    return false;
  Str node = ir_node(&parser->module->ir, number);
  if (!node.data && !is_defined(parser, number))
    return fail_at(parser, offset_of(parser, start), "use of undefined metadata '!%u'", number);
  *text = parser->token.text.data == start + 1 ? str_between(start, str_end(parser->token.text))
                                               : str_format(parser->arena, "!%u", number);
  advance(parser);
  return !str_starts_with(node, "!DIExpression") || parse_expression_of_ir(parser, node, text);
}

static bool parse_expression_items(Parser *parser, Buf *out) {
  advance(parser);
  if (!accept(parser, '('))
    return fail(parser, "expected '(' here");
  buf_text(out, "!DIExpression(");
  for (bool more = !at_token(parser, ')'); more;) {
    Str item = parser->token.text;
    if (at_unsigned(parser) && parser->token.overflows)
      return fail(parser, "element too large, limit is 18446744073709551615");
    if (!at_unsigned(parser) && !str_starts_with(item, "DW_OP_") &&
        !str_starts_with(item, "DW_ATE_"))
      return fail(parser, "expected unsigned integer");
    buf_str(out, item);
    advance(parser);
    more = accept(parser, ',');
    buf_text(out, more ? ", " : "");
  }
  buf_char(out, ')');
  return accept(parser, ')') || fail(parser, "expected ')' here");
}

// expression ::= '!DIExpression' '(' (item (',' item)*)? ')'
static bool parse_expression(Parser *parser, Str *text) {
  Buf out = {0};
  bool ok = parse_expression_items(parser, &out);
  *text = buf_finish(&out, parser->arena);
  return ok;
}

// In the order in which they are printed.
enum { LINE, COLUMN, SCOPE, INLINED_AT, IS_IMPLICIT, ATOM_GROUP, ATOM_RANK, LOCATION_FIELDS };
static const char LOCATION_KEYS[LOCATION_FIELDS][16] = {
    "line", "column", "scope", "inlinedAt", "isImplicitCode", "atomGroup", "atomRank"};

static bool parse_location(Parser *parser, unsigned depth, Str *text);

static bool parse_location_value(Parser *parser, unsigned depth, int key, Str *value) {
  if (key == SCOPE) {
    if (!parse_metadata_reference(parser, value))
      return fail(parser, "expected metadata node");
    return metadata_is(parser, *value,
                       "DISubprogram DILexicalBlock DILexicalBlockFile DIFile DICompileUnit "
                       "DINamespace DIModule DICommonBlock DIBasicType DIDerivedType "
                       "DICompositeType DISubroutineType DIStringType") ||
           fail(parser, "expected DIScope node");
  }
  if (key == INLINED_AT) {
    if (at_metadata_word(parser, "DILocation"))
      return parse_location(parser, depth + 1, value);
    if (!at_token(parser, '!') && !at_node_address(parser))
      return fail(parser, "expected metadata node");
    return parse_metadata_reference(parser, value) &&
           (metadata_is(parser, *value, "DILocation") || fail(parser, "expected DILocation node"));
  }
  if (key == IS_IMPLICIT && !at_word(parser, "true") && !at_word(parser, "false"))
    return fail(parser, "expected true/false");
  if (key != IS_IMPLICIT && !at_unsigned(parser))
    return fail(parser, "expected unsigned integer");
  bool is_default = key != LINE && (at_word(parser, "false") || str_is(parser->token.text, "0"));
  *value = is_default ? STR("") : parser->token.text;
  advance(parser);
  return true;
}

// location ::= '!DILocation' '(' (key ':' value (',' key ':' value)*)? ')'
static bool parse_location(Parser *parser, unsigned depth, Str *text) {
  if (depth == LIMIT_NESTING)
    return fail(parser, "the location is nested too deeply");
  advance(parser);
  if (!expect(parser, '('))
    return false;
  Str values[LOCATION_FIELDS] = {0};
  for (bool more = !at_token(parser, ')'); more; more = accept(parser, ',')) {
    int key = 0;
    while (key < LOCATION_FIELDS && !at_word(parser, LOCATION_KEYS[key]))
      key++;
    if (key == LOCATION_FIELDS)
      return fail(parser, "invalid DILocation argument '%.*s'", STR_ARG(parser->token.text));
    advance(parser);
    if (!expect(parser, ':') || !parse_location_value(parser, depth, key, &values[key]))
      return false;
  }
  if (!expect(parser, ')'))
    return false;
  if (!values[LINE].size || !values[SCOPE].size)
    return fail(parser, "DILocation requires %s", values[LINE].size ? "a scope" : "line number");
  Buf out = {0};
  for (int key = 0; key < LOCATION_FIELDS; key++)
    if (values[key].size)
      buf_format(&out, "%s%s: %.*s", key ? ", " : "!DILocation(", LOCATION_KEYS[key],
                 STR_ARG(values[key]));
  buf_char(&out, ')');
  *text = buf_finish(&out, parser->arena);
  return true;
}

bool parse_metadata(Parser *parser, Str *text) {
  if (at_metadata_word(parser, "DIExpression"))
    return parse_expression(parser, text);
  if (at_metadata_word(parser, "DILocation"))
    return parse_location(parser, 0, text);
  return parse_metadata_reference(parser, text);
}

// ---- The header ----

typedef struct NodeUse {
  uint32_t number, offset;
} NodeUse;

typedef VEC(NodeUse) NodeUses;

// tuple ::= '{' (item (',' item)*)? '}', where item ::= '!' N | '!' string
static bool parse_tuple(Parser *parser, NodeUses *uses) {
  if (!accept(parser, '{'))
    return fail(parser, "expected '{' here");
  for (bool more = !at_token(parser, '}'); more; more = accept(parser, ',')) {
    if (!accept(parser, '!'))
      return fail(parser, "expected '!' here");
    if (accept(parser, TOKEN_STRING))
      continue;
    NodeUse use = {.offset = token_offset(parser)};
    if (!token_node_number(parser, &use.number))
      return false;
    vec_push(parser->scratch, uses, use);
    advance(parser);
  }
  return accept(parser, '}') || fail(parser, "expected end of metadata node");
}

// definition ::= '!' N '=' 'distinct'? '!' tuple
static bool parse_definition(Parser *parser, NodeUses *uses) {
  uint32_t number;
  if (!accept(parser, '!'))
    return fail(parser, "expected a metadata node");
  if (!token_node_number(parser, &number))
    return false;
  advance(parser);
  if (!expect(parser, '='))
    return false;
  accept_word(parser, "distinct");
  if (!accept(parser, '!'))
    return fail(parser, "expected a metadata node");
  return parse_tuple(parser, uses) &&
         (!map_slot_number(parser->scratch, &parser->own_nodes, number)->number++ ||
          fail(parser, "Metadata id is already used"));
}

bool parse_own_metadata(Parser *parser, const Field *nodes) {
  NodeUses uses = {0};
  each_field (node, nodes) {
    parser_start_on_field(parser, node);
    if (!parse_definition(parser, &uses))
      return false;
  }
  const NodeUse *lowest = NULL;
  vec_each (use, &uses)
    if (!is_defined(parser, use->number) && (!lowest || use->number < lowest->number))
      lowest = use;
  return !lowest ||
         fail_at(parser, lowest->offset, "use of undefined metadata '!%u'", lowest->number);
}

bool parse_debug_info_fields(Parser *parser, Field *entry) {
  static const char KINDS[][16] = {"DILocalVariable", "DIExpression", "DILocation"};
  for (size_t i = 0; i < COUNT_OF(DEBUG_INFO_KEYS); i++) {
    Field *field = field_find(entry, DEBUG_INFO_KEYS[i]);
    if (!field || !field->text.size)
      continue;
    parser_start_on_field(parser, field);
    if (!parse_metadata(parser, &field->text))
      return false;
    if (!at_token(parser, TOKEN_END))
      return fail(parser, "expected end of string after the metadata node");
  }
  for (size_t i = 0; i < COUNT_OF(DEBUG_INFO_KEYS); i++) {
    const Field *field = field_find(entry, DEBUG_INFO_KEYS[i]);
    if (field && field->text.size && !metadata_is(parser, field->text, KINDS[i]))
      return fail_at(parser, field->offset, "expected a reference to a '%s' metadata node",
                     KINDS[i]);
  }
  return true;
}
