#include "combiner/debug_info.h"

#include "base/limits.h"
#include "mir/module.h"

enum { MAX_EXPRESSION_ELEMENTS = 128 };

const InstrExtra *debug_inherit(Function *function, const Instr *model) {
  const InstrExtra *extra = model->extra;
  if (!extra)
    return NULL;
  if (!extra->pre_symbol.size && !extra->post_symbol.size && !extra->heap_alloc_marker.size &&
      !extra->deactivation_symbol.size && !extra->cfi_type && !extra->debug_number &&
      !extra->call_site && !extra->called_global)
    return extra;
  InstrExtra kept = {.debug_location = extra->debug_location,
                     .pc_sections = extra->pc_sections,
                     .mmra = extra->mmra};
  return arena_copy(&function->arena, &kept, sizeof kept);
}

// The value of `name:` in a node such as !DILocation(line: 3, scope: !7), or empty.
static Str node_field(const Function *function, Str node, const char *name) {
  Str text = function_metadata(function, node);
  while (text.size && !ir_accept(&text, "("))
    ir_next(&text);
  for (Str token; (token = ir_next(&text)).size;) {
    if (str_is(token, "("))
      ir_take_bracketed(&text);
    if (!str_is(token, name) || !ir_accept(&text, ":"))
      continue;
    text = str_trim_left(text);
    const char *start = text.data;
    ir_next(&text);
    if (ir_accept(&text, "("))
      ir_take_bracketed(&text);
    return str_between(start, text.data);
  }
  return STR("");
}

// Empty above a subprogram.
static Str enclosing_scope(const Function *function, Str scope) {
  if (!str_contains(function_metadata(function, scope), "!DILexicalBlock"))
    return STR("");
  return node_field(function, scope, "scope");
}

static Str common_scope(const Function *function, Str a, Str b) {
  Str around_a[LIMIT_NESTING];
  size_t count = 0;
  for (; a.size && count < LIMIT_NESTING; a = enclosing_scope(function, a))
    around_a[count++] = a;
  for (size_t depth = 0; b.size && depth < LIMIT_NESTING; depth++) {
    for (size_t i = 0; i < count; i++)
      if (str_equal(around_a[i], b))
        return b;
    b = enclosing_scope(function, b);
  }
  return STR("");
}

static Str common_field(const Function *function, Str a, Str b, const char *name) {
  Str value = node_field(function, a, name);
  return str_equal(value, node_field(function, b, name)) ? value : STR("");
}

// The place in the function itself to which an inlined location belongs.
static Str outermost_location(const Function *function, Str location) {
  for (size_t depth = 0; depth < LIMIT_NESTING; depth++) {
    Str call = node_field(function, location, "inlinedAt");
    if (!call.size)
      break;
    location = call;
  }
  return location;
}

static Str merged_location(Function *function, Str a, Str b) {
  if (!a.size || !b.size)
    return STR("");
  Str call = common_field(function, a, b, "inlinedAt");
  if (!call.size) {
    a = outermost_location(function, a);
    b = outermost_location(function, b);
  }
  if (str_equal(a, b))
    return a;
  Str scope =
      common_scope(function, node_field(function, a, "scope"), node_field(function, b, "scope"));
  if (!scope.size)
    return STR("");
  Str line = common_field(function, a, b, "line");
  Str column = line.size ? common_field(function, a, b, "column") : STR("");
  line = line.size ? line : STR("0");
  return str_format(&function->arena, "!DILocation(line: %.*s%s%.*s, scope: %.*s%s%.*s)",
                    STR_ARG(line), column.size ? ", column: " : "", STR_ARG(column), STR_ARG(scope),
                    call.size ? ", inlinedAt: " : "", STR_ARG(call));
}

void debug_merge_location(Instr *instr, const InstrExtra *other) {
  Str location = other ? other->debug_location : STR("");
  if (!instr->extra || str_equal(instr->extra->debug_location, location))
    return;
  Function *function = instr->block->function;
  InstrExtra *extra = arena_copy(&function->arena, instr->extra, sizeof *extra);
  extra->debug_location = merged_location(function, extra->debug_location, location);
  instr->extra = extra;
}

bool debug_expression_truncate(Function *function, Str *expression, uint32_t from_bits,
                               uint32_t to_bits) {
  Str text = str_trim(function_metadata(function, *expression));
  if (!str_consume(&text, "!DIExpression(") || !str_ends_with(text, ")"))
    return false;
  text.size--;
  // The result is a value, not a location. DW_OP_stack_value goes last, but before a fragment.
  const char *fragment_start = str_find(text, STR("DW_OP_LLVM_fragment"));
  Str fragment = str_between(fragment_start ? fragment_start : str_end(text), str_end(text));
  Str steps = str_trim(str_take(text, text.size - fragment.size));
  if (str_ends_with(steps, ","))
    steps.size--;
  Str result =
      str_format(&function->arena,
                 "!DIExpression(DW_OP_LLVM_convert, %u, DW_ATE_unsigned, DW_OP_LLVM_convert, %u, "
                 "DW_ATE_unsigned%s%.*s%s%s%.*s)",
                 from_bits, to_bits, steps.size ? ", " : "", STR_ARG(steps),
                 str_contains(steps, "DW_OP_stack_value") ? "" : ", DW_OP_stack_value",
                 fragment.size ? ", " : "", STR_ARG(fragment));
  size_t elements = 1;
  for (size_t i = 0; i < result.size; i++)
    elements += result.data[i] == ',';
  if (elements > MAX_EXPRESSION_ELEMENTS)
    return false;
  *expression = result;
  return true;
}
