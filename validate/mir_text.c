#include "validate/mir_text.h"

#include "base/buf.h"
#include "mirparse/documents.h"
#include "mirparse/ir_scan.h"
#include "reduce/declarations.h"

// The rest of the document after a key of its own; no `data` if it lacks the key.
static Str after_key(Str document, const char *key) {
  size_t indent = document.size - str_trim_left(document).size;
  for (Str rest = document; rest.size;) {
    Str line = str_drop(str_cut(&rest, '\n'), indent);
    if (str_consume(&line, key) && str_consume(&line, ":"))
      return str_between(line.data, str_end(document));
  }
  return (Str){0};
}

static Str value_of(Str document, const char *key) {
  Str rest = after_key(document, key);
  return str_trim(str_cut(&rest, '\n'));
}

// Of YAML's escapes, it knows those that llc prints for symbols.
static Str without_quotes(Arena *arena, Str name) {
  if (name.size < 2 || !strchr("'\"", name.data[0]))
    return str_copy(arena, str_trim(str_before(name, " #")));
  enum { HEX = 16 };
  const char *escape = name.data[0] == '"' ? "\\" : "'";
  Buf plain = {0};
  for (Str rest = str_drop(str_take(name, name.size - 1), 1); rest.size; rest = str_drop(rest, 1)) {
    if (str_consume(&rest, escape) && rest.size > 2 && str_consume(&rest, "x")) {
      buf_char(&plain,
               (char)(char_digit_value(rest.data[0]) * HEX + char_digit_value(rest.data[1])));
      rest = str_drop(rest, 1);
    } else {
      buf_str(&plain, str_take(rest, 1));
    }
  }
  return buf_finish(&plain, arena);
}

MirText mir_text_cut(Arena *arena, Str text) {
  MirText cut = {0};
  Documents documents = documents_cut(arena, text);
  vec_each (document, &documents) {
    if (str_starts_with(str_trim_left(*document), "|"))
      cut.ir = str_trim_left(*document);
    else if (str_contains(after_key(*document, "body"), "bb."))
      vec_push(arena, &cut.functions,
               (FunctionText){without_quotes(arena, value_of(*document, "name")), *document,
                              (uint32_t)(document - documents.items) - !!cut.ir.size});
  }
  return cut;
}

Str mir_text_plain_ir(Arena *arena, const MirText *text) {
  LiteralBlock block = text->ir.size ? literal_block(text->ir, 0) : (LiteralBlock){0};
  Buf plain = {0};
  while (block.text.size) {
    buf_str(&plain, str_drop(str_cut(&block.text, '\n'), block.indent));
    buf_char(&plain, '\n');
  }
  return buf_finish(&plain, arena);
}

Str ir_text_for(Arena *arena, Str ir, const FunctionTexts *functions) {
  Arena scratch = {0};
  IrModule module = {.text = ir};
  ir_scan_module(&scratch, &module);
  Map names = {0};
  vec_each (function, functions)
    map_slot(&scratch, &names, function->name);
  Str text = ir_defining_only(arena, &module, &names);
  arena_free(&scratch);
  return text;
}

Str mir_text_join(Arena *arena, Str ir, const FunctionTexts *functions) {
  Buf out = {0};
  if (ir.size)
    buf_format(&out, "--- %.*s\n...\n", STR_ARG(str_trim_right(ir_text_for(arena, ir, functions))));
  vec_each (function, functions)
    buf_format(&out, "---\n%.*s\n...\n", STR_ARG(str_trim_right(function->document)));
  return buf_finish(&out, arena);
}

bool function_text_has(const FunctionText *function, const char *key) {
  return str_starts_with(value_of(str_before(function->document, "\nbody:"), key), "true");
}

static Str from_frame(const FunctionText *function) {
  Str rest = after_key(function->document, "liveins");
  return rest.data ? rest : function->document;
}

bool function_texts_agree(const FunctionText *a, const FunctionText *b) {
  return str_equal(from_frame(a), from_frame(b));
}
