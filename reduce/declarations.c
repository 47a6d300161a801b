#include "reduce/declarations.h"

#include "base/buf.h"

static const char LOCAL_LINKAGES[] = "private internal";
static const char ONLY_FOR_DEFINITIONS[] =
    "available_externally linkonce linkonce_odr weak weak_odr dllexport";

static bool is_dropped(Arena *arena, const IrGlobal *global, const Map *kept) {
  return global && global->kind == IR_DEFINITION && !char_is_digit(*global->name.data) &&
         !map_find(kept, ir_unquote(arena, global->name));
}

static const IrGlobal *global_of_token(const IrModule *ir, Str token) {
  return str_consume(&token, "@") ? ir_find_global(ir, token) : NULL;
}

static void declare_function(Buf *out, const IrGlobal *function) {
  Str rest = function->text;
  ir_next(&rest);
  bool is_local = false;
  while (str_is_among(ir_peek(rest), LOCAL_LINKAGES) ||
         str_is_among(ir_peek(rest), ONLY_FOR_DEFINITIONS))
    is_local |= str_is_among(ir_next(&rest), LOCAL_LINKAGES);
  buf_text(out, is_local && !str_is(ir_peek(rest), "dso_local") ? "declare dso_local" : "declare");
  const char *copied = rest.data;
  for (Str token; (token = ir_next(&rest)).size;) {
    if (str_is_among(token, ONLY_FOR_DEFINITIONS)) {
      buf_str(out, str_trim_right(str_between(copied, token.data)));
      copied = rest.data;
    }
  }
  buf_format(out, "%.*s(%.*s)", STR_ARG(str_between(copied, str_end(function->text))),
             STR_ARG(function->parameters));
  if (function->address_space)
    buf_format(out, " addrspace(%u)", function->address_space);
  for (Str token, words = function->attributes; (token = ir_next(&words)).size;)
    if (str_starts_with(token, "#"))
      buf_format(out, " %.*s", STR_ARG(token));
}

// Whether it is such a function, or an alias of one, which needs a definition behind it.
static bool loses_definition(Arena *arena, const IrModule *ir, const IrGlobal *alias,
                             const Map *kept) {
  for (uint32_t steps = 0; alias && alias->kind == IR_ALIAS && steps < ir->globals.count; steps++) {
    Str rest = alias->text, token;
    while ((token = ir_next(&rest)).size && token.data[0] != '@')
      continue;
    alias = global_of_token(ir, token);
  }
  return is_dropped(arena, alias, kept);
}

// Copies text. The address of a block that is gone becomes a null pointer.
static void copy(Buf *out, Arena *arena, const IrModule *ir, const Map *kept, Str text) {
  const char *copied = text.data;
  for (Str rest = text, token; ir->block_addresses.count && (token = ir_next(&rest)).size;) {
    if (str_is(token, "blockaddress") && ir_accept(&rest, "(") &&
        is_dropped(arena, global_of_token(ir, ir_peek(ir_take_bracketed(&rest))), kept)) {
      buf_format(out, "%.*snull", STR_ARG(str_between(copied, token.data)));
      copied = rest.data;
    }
  }
  buf_str(out, str_between(copied, str_end(text)));
}

Str ir_defining_only(Arena *arena, const IrModule *ir, const Map *kept) {
  Buf out = {0};
  const char *copied = ir->text.data, *end = str_end(ir->text);
  vec_each (item, &ir->globals) {
    const IrGlobal *global = *item;
    bool is_alias = global->kind == IR_ALIAS;
    if (!loses_definition(arena, ir, global, kept))
      continue;
    copy(&out, arena, ir, kept, str_between(copied, global->text.data));
    if (is_alias)
      buf_format(&out, " external addrspace(%u) global i8", global->address_space);
    else
      declare_function(&out, global);
    copied = is_alias ? str_end(str_trim_right(global->text)) : MIN(str_end(global->body) + 1, end);
  }
  copy(&out, arena, ir, kept, str_between(copied, end));
  return buf_finish(&out, arena);
}
