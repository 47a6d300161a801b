// The top level of an IR module. Function bodies are only skipped here; see ir_locals.c.
#include "mirparse/ir_scan.h"

#include "mirparse/documents.h"

typedef struct Scanner {
  Arena *arena;
  IrModule *ir;
  const char *end;
} Scanner;

static const char *start_of_line(const Scanner *scanner, const char *at) {
  while (at > scanner->ir->text.data && (at[-1] == ' ' || at[-1] == '\t'))
    at--;
  return at == scanner->ir->text.data || at[-1] == '\n' ? at : NULL;
}

static const char *skip_comment(Scanner *scanner, const char *at) {
  const char *line = start_of_line(scanner, at), *next = next_line(at, scanner->end);
  if (line && !str_starts_with(str_between(at, next), "; Function Attrs:"))
    vec_push(scanner->arena, &scanner->ir->incidental, str_between(line, next));
  return next[-1] == '\n' ? next - 1 : next;
}

// The first character of `stops` that is outside brackets, strings and comments, or the end.
// `stops` includes the brackets that count.
static const char *find_outside_brackets(Scanner *scanner, const char *at, const char *stops) {
  for (size_t depth = 0; (at += strcspn(at, stops)) < scanner->end;) {
    char c = *at;
    if (c == ';') {
      at = skip_comment(scanner, at);
    } else if (c == '"') {
      const char *close = memchr(at + 1, '"', (size_t)(scanner->end - at - 1));
      at = close ? close + 1 : scanner->end;
    } else if (c == '{' || c == '(' || c == '[') {
      depth++, at++;
    } else if (c && !depth) {
      return at;
    } else {
      depth -= c && c != '\n';
      at++;
    }
  }
  return scanner->end;
}

static const char *end_of_entity(Scanner *scanner, const char *at) {
  return find_outside_brackets(scanner, at, "\n;\"{}()[]");
}

static IrGlobal *add_global(Scanner *scanner, IrGlobalKind kind, Str token) {
  IrModule *ir = scanner->ir;
  IrGlobal *global = arena_new(scanner->arena, IrGlobal);
  global->kind = kind;
  global->name = str_drop(token, 1);
  if (!global->name.size || char_is_digit(global->name.data[0]))
    vec_push(scanner->arena, &ir->unnamed_globals, global);
  else
    global->name = ir_quote(scanner->arena, ir_unquote(scanner->arena, global->name));
  vec_push(scanner->arena, &ir->globals, global);
  map_slot(scanner->arena, &ir->global_by_name, global->name)->constant = global;
  return global;
}

static void scan_variable(Scanner *scanner, Str token, Str text) {
  IrGlobal *global = add_global(scanner, IR_VARIABLE, token);
  global->text = text;
  for (;;) {
    ir_take_address_space(&text, &global->address_space);
    Str word = ir_next(&text);
    IrType type;
    if (str_is(word, "alias") || str_is(word, "ifunc")) {
      global->kind = IR_ALIAS;
      if (ir_take_type(scanner->ir, STR(""), &text, &type) && ir_accept(&text, ",") &&
          ir_take_type(scanner->ir, STR(""), &text, &type))
        global->address_space = type.address_space;
    }
    if (!word.size || global->kind == IR_ALIAS || str_is(word, "global") ||
        str_is(word, "constant"))
      return;
  }
}

// Returns where the function ends.
static const char *scan_function(Scanner *scanner, Str keyword) {
  Str text = str_between(str_end(keyword), scanner->end), token;
  while ((token = ir_next(&text)).size && token.data[0] != '@') {
  }
  bool is_definition = str_is(keyword, "define");
  if (!ir_accept(&text, "("))
    return text.data;
  IrGlobal *function = add_global(scanner, is_definition ? IR_DEFINITION : IR_DECLARATION, token);
  function->text = str_between(keyword.data, str_end(token));
  function->parameters = ir_take_bracketed(&text);
  const char *start = text.data;
  if (!is_definition) {
    function->attributes = str_between(start, end_of_entity(scanner, start));
    return str_end(function->attributes);
  }
  while ((token = ir_next(&text)).size && !str_is(token, "{"))
    if (str_is(token, "!") && ir_accept(&text, "{"))
      ir_take_bracketed(&text);
  function->attributes = str_between(start, token.data);
  function->body = str_between(text.data, find_outside_brackets(scanner, text.data, ";\"{}"));
  return MIN(str_end(function->body) + 1, scanner->end);
}

static const Str *keep(Scanner *scanner, Str text) {
  text = str_trim(text);
  return arena_copy(scanner->arena, &text, sizeof text);
}

static void scan_setting(Scanner *scanner, Str line, Str text, Str *setting) {
  if (!ir_accept(&text, "="))
    return;
  *setting = ir_unquote(scanner->arena, ir_next(&text));
  const char *start = start_of_line(scanner, line.data);
  bool has_comment = memchr(text.data, ';', text.size);
  if (start && (has_comment || !ir_peek(text).size))
    vec_push(scanner->arena, &scanner->ir->incidental,
             str_between(start, next_line(str_end(line), scanner->end)));
}

static void scan_attribute_group(Scanner *scanner, Str text) {
  IrAttributeGroup group;
  if (!str_to_u64(str_drop(ir_next(&text), 1), &group.number) || !ir_accept(&text, "=") ||
      !ir_accept(&text, "{"))
    return;
  const char *close = memrchr(text.data, '}', text.size);
  group.text = str_trim(close ? str_between(text.data, close) : text);
  vec_push(scanner->arena, &scanner->ir->attribute_groups, group);
  map_slot_number(scanner->arena, &scanner->ir->group_by_number, group.number)->constant =
      keep(scanner, group.text);
}

static void scan_node(Scanner *scanner, Str name, Str text) {
  IrModule *ir = scanner->ir;
  uint64_t number;
  if (!str_to_u64(name, &number)) {
    vec_push(scanner->arena, &ir->named_nodes, text);
    return;
  }
  map_slot_number(scanner->arena, &ir->node_by_number, number)->constant = keep(scanner, text);
  vec_push(scanner->arena, &ir->node_numbers, number);
}

static void scan_line(Scanner *scanner, Str line) {
  IrModule *ir = scanner->ir;
  Str text = line, first = ir_next(&text);
  if (str_is(first, "source_filename"))
    scan_setting(scanner, line, text, &ir->source_name);
  else if (str_is(first, "target") && ir_accept(&text, "triple"))
    scan_setting(scanner, line, text, &ir->triple);
  else if (str_is(first, "target") && ir_accept(&text, "datalayout"))
    scan_setting(scanner, line, text, &ir->data_layout);
  else if (str_is(first, "attributes"))
    scan_attribute_group(scanner, text);
  else if (!ir_accept(&text, "="))
    return;
  else if (first.data[0] == '@')
    scan_variable(scanner, first, text);
  else if (first.data[0] == '%' && ir_accept(&text, "type"))
    map_slot(scanner->arena, &ir->type_by_name, str_drop(first, 1))->constant = keep(scanner, text);
  else if (first.data[0] == '!')
    scan_node(scanner, str_drop(first, 1), text);
}

Str ir_block_address_key(Arena *arena, Str function, Str block) {
  return str_format(arena, "%.*s %.*s", STR_ARG(function), STR_ARG(block));
}

static void scan_block_addresses(Scanner *scanner) {
  Str text = scanner->ir->text, opening = STR("blockaddress(");
  for (const char *found; (found = find_by_rare_char(text, opening, 'k'));) {
    text = str_between(found + opening.size, scanner->end);
    Str function = str_drop(ir_next(&text), 1);
    if (!ir_accept(&text, ","))
      continue;
    Str key = ir_block_address_key(scanner->arena, function, str_drop(ir_next(&text), 1));
    map_slot(scanner->arena, &scanner->ir->block_addresses, key)->number = true;
  }
}

void ir_scan_module(Arena *arena, IrModule *ir) {
  Scanner scanner = {arena, ir, str_end(ir->text)};
  for (const char *at = ir->text.data; at != scanner.end;) {
    if (char_is_space(*at)) {
      at++;
      continue;
    }
    if (*at == ';') {
      at = skip_comment(&scanner, at);
      continue;
    }
    Str first = ir_peek(str_between(at, scanner.end));
    if (str_is(first, "define") || str_is(first, "declare")) {
      at = scan_function(&scanner, first);
      continue;
    }
    Str line = str_between(at, end_of_entity(&scanner, str_end(first)));
    scan_line(&scanner, line);
    at = str_end(line);
  }
  scan_block_addresses(&scanner);
}
