// Steps that shrink the embedded IR. It is text, so it is cut only in ways that keep it valid:
// whole bodies, attributes, and the definitions that nothing refers to.
#include "mirparse/printer.h"
#include "reduce/edit.h"
#include "reduce/text.h"

void remove_ir(Edit *edit) {
  if (!edit->module->ir.indent || !edit_takes(edit))
    return;
  edit->module->ir.indent = 0;
  vec_each (function, &edit->module->functions) {
    function_detach_from_ir(*function);
    each_function_instr (instr, *function)
      each_operand (operand, instr)
        if (operand->kind == OPERAND_GLOBAL && instr_has_property(instr, DESC_CALL))
          operand->kind = OPERAND_EXTERNAL_SYMBOL;
  }
}

// ---- The module as a list of definitions ----

typedef struct Entity {
  Str text; // whole lines
  Str name; // with its sigil; empty for a line that defines nothing
  bool is_needed;
} Entity;

typedef VEC(Entity) Entities;

static bool is_reference(Str token) { return token.size > 1 && strchr("@#!%$", token.data[0]); }

static Str defined_name(Str text) {
  Str first = ir_next(&text);
  if (is_reference(first))
    return first.data[0] == '!' && !char_is_digit(first.data[1]) ? STR("") : first;
  if (str_is(first, "attributes"))
    return ir_next(&text);
  if (!str_is(first, "define") && !str_is(first, "declare"))
    return STR("");
  Str token;
  while ((token = ir_next(&text)).size && token.data[0] != '@')
    continue;
  return token;
}

static int brace_balance(Str line) {
  int balance = 0;
  for (Str token; (token = ir_next(&line)).size;)
    balance += str_is(token, "{") - str_is(token, "}");
  return balance;
}

// Without comments and blank lines.
static Entities split_entities(Edit *edit) {
  Entities entities = {0};
  for (Str rest = edit->module->ir.text; rest.size;) {
    Str line = str_cut(&rest, '\n');
    if (!ir_peek(line).size || str_is(ir_peek(line), "source_filename"))
      continue;
    Str last = line;
    for (int depth = brace_balance(line); depth > 0 && rest.size;)
      depth += brace_balance(last = str_cut(&rest, '\n'));
    Str text = str_between(line.data, str_end(last));
    vec_push(edit->arena, &entities, (Entity){text, defined_name(text), false});
  }
  return entities;
}

static void mark_needed(Arena *arena, Entities *entities, Str root_text) {
  Map by_name = {0};
  VEC(Str) pending = {0};
  vec_push(arena, &pending, root_text);
  vec_each (entity, entities) {
    if (entity->name.size) {
      map_slot(arena, &by_name, entity->name)->pointer = entity;
    } else {
      entity->is_needed = true;
      vec_push(arena, &pending, entity->text);
    }
  }
  while (pending.count) {
    Str text = vec_pop(&pending);
    for (Str token; (token = ir_next(&text)).size;) {
      Entity *entity = is_reference(token) ? map_get(&by_name, token) : NULL;
      if (entity && !entity->is_needed) {
        entity->is_needed = true;
        vec_push(arena, &pending, entity->text);
        // A bare `comdat` means the one of the entity's own name.
        vec_push(arena, &pending, str_format(arena, "$%.*s", STR_ARG(str_drop(token, 1))));
      }
    }
  }
}

// Puts the entities that the functions need in the module's place.
static void join_entities(Edit *edit, Entities *entities) {
  Module *module = edit->module;
  Buf text = {0};
  vec_each (function, &module->functions) {
    if ((*function)->ir)
      buf_format(&text, "@%.*s\n", STR_ARG((*function)->ir->name));
    mir_print_function(&text, *function, &(PrintOptions){.simplify = true});
  }
  mark_needed(edit->arena, entities, buf_view(&text));
  text.size = 0;
  vec_each (entity, entities)
    if (entity->is_needed && entity->text.size)
      buf_format(&text, "%.*s\n", STR_ARG(entity->text));
  module->ir.text = buf_finish(&text, edit->arena);
}

void drop_unused_ir(Edit *edit) {
  if (!edit->module->ir.indent || !edit_takes(edit))
    return;
  Entities entities = split_entities(edit);
  join_entities(edit, &entities);
}

// The text without the tokens that start with the sigil, among those after a function's parameters.
static Str without_trailing(Arena *arena, Str text, char sigil) {
  Buf kept = {0};
  int depth = 0;
  bool after_parameters = false;
  const char *copied = text.data;
  for (Str rest = text, token; (token = ir_next(&rest)).size;) {
    depth += str_is(token, "(") - str_is(token, ")");
    after_parameters |= str_is(token, ")") && !depth;
    if (after_parameters && !depth && str_is(token, "{"))
      break;
    if (after_parameters && !depth && token.data[0] == sigil) {
      buf_str(&kept, str_trim_right(str_between(copied, token.data)));
      copied = str_end(token);
    }
  }
  buf_str(&kept, str_between(copied, str_end(text)));
  return buf_finish(&kept, arena);
}

void empty_ir_bodies(Edit *edit) {
  Module *module = edit->module;
  Entities entities = split_entities(edit);
  bool is_changed = false;
  vec_each (entity, &entities) {
    const IrGlobal *global = str_starts_with(entity->name, "@")
                                 ? ir_find_global(&module->ir, str_drop(entity->name, 1))
                                 : NULL;
    if (!global || global->kind != IR_DEFINITION || global->body.data <= entity->text.data ||
        global->body.data > str_end(entity->text) ||
        str_is(str_trim(global->body), "unreachable") || !edit_takes(edit))
      continue;
    Str head =
        without_trailing(edit->arena, str_between(entity->text.data, global->body.data), '!');
    entity->text = str_format(edit->arena, "%.*s unreachable }", STR_ARG(head));
    vec_each (function, &module->functions)
      if ((*function)->ir == global)
        function_detach_from_ir(*function);
    is_changed = true;
  }
  if (is_changed)
    join_entities(edit, &entities);
}

// `declare !dbg !1 i32 @f()` has its attachments in front.
static Str without_leading_attachments(Arena *arena, Str text) {
  Str rest = text, keyword = ir_next(&rest);
  while (str_starts_with(ir_peek(rest), "!"))
    ir_next(&rest);
  return str_format(arena, "%.*s%.*s", STR_ARG(str_between(text.data, str_end(keyword))),
                    STR_ARG(rest));
}

// Attribute groups of functions, attachments of declarations and variables, named metadata and the
// data layout.
void drop_ir_attributes(Edit *edit) {
  Entities entities = split_entities(edit);
  bool is_changed = false;
  vec_each (entity, &entities) {
    Str first = ir_peek(entity->text), shorter = entity->text;
    if (str_is(first, "define") || str_is(first, "declare"))
      shorter = without_trailing(edit->arena,
                                 without_leading_attachments(edit->arena, entity->text), '#');
    else if (str_starts_with(first, "@") && str_contains(entity->text, ", !"))
      shorter = str_before(entity->text, ", !");
    else if (!entity->name.size && !str_starts_with(str_trim(entity->text), "target triple"))
      shorter = STR("");
    if (shorter.size < entity->text.size && edit_takes(edit)) {
      entity->text = shorter;
      is_changed = true;
    }
  }
  if (is_changed)
    join_entities(edit, &entities);
}

// `word`, `word(...)`, `word=N`, `"key"` or `"key"="value"`; empty at the end.
static Str next_attribute(Str *rest) {
  Str first = ir_next(rest);
  if (ir_accept(rest, "("))
    ir_take_bracketed(rest);
  else if (ir_accept(rest, "="))
    ir_next(rest);
  return first.size ? str_between(first.data, rest->data) : first;
}

static void thin_features(Edit *edit, Str features, Buf *out) {
  buf_text(out, " \"target-features\"=\"");
  for (bool is_first = true; features.size;) {
    Str feature = str_cut(&features, ',');
    if (edit_takes(edit))
      continue;
    buf_format(out, "%s%.*s", is_first ? "" : ",", STR_ARG(feature));
    is_first = false;
  }
  buf_char(out, '"');
}

// Single attributes, and single features, of which clang lists hundreds for RISC-V.
void thin_attribute_groups(Edit *edit) {
  IrModule *ir = &edit->module->ir;
  Buf out = {0};
  const char *copied = ir->text.data;
  vec_each (group, &ir->attribute_groups) {
    buf_str(&out, str_trim_right(str_between(copied, group->text.data)));
    for (Str rest = group->text, attribute; (attribute = next_attribute(&rest)).size;) {
      Str features = attribute;
      if (str_consume(&features, "\"target-features\"=\"") && str_consume_end(&features, "\"") &&
          features.size)
        thin_features(edit, features, &out);
      else if (!edit_takes(edit))
        buf_format(&out, " %.*s", STR_ARG(attribute));
    }
    copied = str_end(group->text);
  }
  buf_str(&out, str_between(copied, str_end(ir->text)));
  ir->text = buf_finish(&out, edit->arena);
}
