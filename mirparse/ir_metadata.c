#include "mirparse/ir_metadata.h"

#include "base/limits.h"

// Takes the text up to and including the next `!N` that is outside strings and comments. The text
// must be NUL-terminated somewhere.
static bool take_reference(Str *text, Str *reference, uint64_t *number) {
  const char *end = str_end(*text);
  for (const char *at = text->data; at < end; at++) {
    if (*at == '"' || *at == ';') {
      const char *close = memchr(at + 1, *at == '"' ? '"' : '\n', (size_t)(end - at - 1));
      at = close ? close : end - 1;
    } else if (*at == '!') {
      const char *last = at + 1;
      while (last < end && char_is_digit(*last))
        last++;
      *reference = str_between(at, last);
      *text = str_between(last, end);
      if (str_to_u64(str_drop(*reference, 1), number))
        return true;
    } else {
      at += MIN(strcspn(at + 1, "!\";\n"), (size_t)(end - at - 1));
    }
  }
  return false;
}

static Str node_text(const IrModule *ir, uint64_t number) {
  Str text = ir_node(ir, number);
  str_consume(&text, "distinct ");
  return text;
}

// ---- Numbering ----

typedef struct Child {
  uint64_t number;
  unsigned rank;
} Child;

typedef struct Walk {
  Arena *arena, scratch;
  IrModule *ir;
  bool keeps_debug_info;
  VEC(uint64_t) pending;
  VEC(Child) children;
} Walk;

// The fields of debug nodes in the order in which LLVM stores them, which is not that of the text.
static const char FIELDS[][16] = {"scope",         "entity",         "inlinedAt",     "var",
                                  "file",          "type",           "unit",          "declaration",
                                  "retainedNodes", "containingType", "baseType",      "elements",
                                  "vtableHolder",  "enums",          "retainedTypes", "globals",
                                  "imports",       "macros",         "templateParams"};
enum { LAST_RANK = COUNT_OF(FIELDS) + 1 };

static unsigned rank_of(Str node, Str reference) {
  Str before = str_trim_right(str_between(node.data, reference.data));
  if (!str_ends_with(before, ":"))
    return LAST_RANK;
  const char *end = str_end(before) - 1, *start = end;
  while (start > node.data && char_is_letter(start[-1]))
    start--;
  Str field = str_between(start, end);
  if (str_is(field, "file") &&
      str_is_among(ir_peek(node), "!DISubprogram !DILexicalBlock !DILexicalBlockFile "
                                  "!DIDerivedType !DICompositeType !DIModule"))
    return 0;
  unsigned index = 0;
  while (index < COUNT_OF(FIELDS) && !str_is(field, FIELDS[index]))
    index++;
  return index + 1;
}

// The first child ends up on top.
static void push_children(Walk *walk, Str node) {
  uint32_t ranks = 0;
  Child child;
  walk->children.count = 0;
  for (Str rest = node, reference; take_reference(&rest, &reference, &child.number);) {
    child.rank = rank_of(node, reference);
    ranks |= UINT32_C(1) << child.rank;
    vec_push(&walk->scratch, &walk->children, child);
  }
  for (unsigned rank = LAST_RANK + 1; rank-- > 0;)
    for (uint32_t i = (ranks >> rank) & 1 ? walk->children.count : 0; i-- > 0;)
      if (walk->children.items[i].rank == rank)
        vec_push(&walk->scratch, &walk->pending, walk->children.items[i].number);
}

// False if it has a number already.
static bool give_number(Walk *walk, uint64_t number) {
  IrNumbering *numbering = &walk->ir->numbering;
  if (map_find_number(&numbering->new_by_old, number))
    return false;
  map_slot_number(walk->arena, &numbering->new_by_old, number)->number = numbering->old.count;
  numbering->changes |= number != numbering->old.count;
  vec_push(walk->arena, &numbering->old, number);
  return true;
}

static void visit(Walk *walk, uint64_t root) {
  vec_push(&walk->scratch, &walk->pending, root);
  while (walk->pending.count) {
    uint64_t number = vec_pop(&walk->pending);
    Str node = node_text(walk->ir, number);
    if (node.size && !str_starts_with(node, "!DIExpression") && give_number(walk, number))
      push_children(walk, node);
  }
}

static void visit_references(Walk *walk, Str text) {
  uint64_t number;
  for (Str reference; take_reference(&text, &reference, &number);)
    if (walk->keeps_debug_info || !str_starts_with(node_text(walk->ir, number), "!DI"))
      visit(walk, number);
}

// llc strips the debug information of a module that does not state its version.
static bool has_debug_version(const IrModule *ir) {
  return vec_any(number, &ir->node_numbers,
                 str_ends_with(node_text(ir, *number), "!\"Debug Info Version\", i32 3}"));
}

void ir_number_metadata(Arena *arena, IrModule *ir) {
  if (!ir->node_numbers.count)
    return;
  Walk walk = {.arena = arena, .ir = ir, .keeps_debug_info = has_debug_version(ir)};
  vec_each (global, &ir->globals)
    if ((*global)->kind == IR_VARIABLE)
      visit_references(&walk, (*global)->text);
  vec_each (named, &ir->named_nodes)
    visit_references(&walk, *named);
  vec_each (global, &ir->globals) {
    if ((*global)->kind < IR_DECLARATION)
      continue;
    visit_references(&walk, (*global)->text);
    visit_references(&walk, (*global)->attributes);
    visit_references(&walk, (*global)->body);
  }
  ir->numbering.reached_count = ir->numbering.old.count;
  vec_each (number, &ir->node_numbers)
    give_number(&walk, *number);
  arena_free(&walk.scratch);
}

// ---- Printing ----

// A function's own node keeps its number, or if that is now taken, gets one that has come free.
static uint64_t new_number(const IrNumbering *numbering, uint64_t number) {
  const MapValue *found = map_find_number(&numbering->new_by_old, number);
  if (found)
    return found->number;
  while (number < numbering->old.count)
    number = numbering->old.items[number];
  return number;
}

static bool is_unused_location(const IrModule *ir, uint64_t number) {
  const MapValue *found = map_find_number(&ir->numbering.new_by_old, number);
  return found && found->number >= ir->numbering.reached_count &&
         str_starts_with(node_text(ir, number), "!DILocation(");
}

// llc leaves a column of 0 out of a location. Prints what precedes one, and gives the rest.
static Str after_zero_column(Buf *out, Str text) {
  const char *column = str_find(text, STR(" column: 0,"));
  if (!column)
    return text;
  buf_str(out, str_between(text.data, column));
  return str_between(column + strlen(" column: 0,"), str_end(text));
}

// Locations are written in place while `depth` is below the limit.
static void print_references(Buf *out, const IrModule *ir, Str text, unsigned depth) {
  uint64_t number;
  bool has_inlined = false;
  for (Str rest = text, reference; take_reference(&rest, &reference, &number); text = rest) {
    Str before = str_between(text.data, reference.data);
    buf_str(out, depth < LIMIT_NESTING ? after_zero_column(out, before) : before);
    if (depth < LIMIT_NESTING && !has_inlined && is_unused_location(ir, number)) {
      Str location = node_text(ir, number);
      print_references(out, ir, str_trim(str_cut(&location, ';')), depth + 1);
      has_inlined = true;
    } else {
      buf_char(out, '!');
      buf_u64(out, new_number(&ir->numbering, number));
    }
  }
  buf_str(out, text);
}

void ir_print_renumbered(Buf *out, const IrModule *ir, Str text) {
  if (ir->numbering.changes)
    print_references(out, ir, text, LIMIT_NESTING);
  else
    buf_str(out, text);
}

void ir_print_node(Buf *out, const IrModule *ir, Str text) {
  if (ir->numbering.reached_count < ir->numbering.old.count)
    print_references(out, ir, text, 1);
  else
    ir_print_renumbered(out, ir, text);
}
