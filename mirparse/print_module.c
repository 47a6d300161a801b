// The documents of a file: the IR module, then each function.
#include "mirparse/print.h"

enum { USUAL_INDENT = 2 };

void mir_print_function(Buf *out, const Function *function, const PrintOptions *options) {
  buf_text(out, "---\n");
  print_header(out, function, options);
  if (function->first || !options->simplify)
    buf_text(out, "body:             |\n");
  mir_print_body(out, function, options);
  buf_text(out, "...\n");
}

// ---- The IR ----

static void print_setting(Buf *out, Arena *arena, uint32_t indent, const char *key, Str value) {
  if (!value.size)
    return;
  buf_repeat(out, ' ', indent);
  buf_text(out, key);
  print_between(out, " = \"", ir_escape(arena, value), "\"\n");
}

// The lines that llc starts any module with.
static void print_preamble(Buf *out, Arena *arena, const Module *module) {
  uint32_t indent = module->ir.indent ? module->ir.indent : USUAL_INDENT;
  Str path = str_from(module->source ? module->source->name : "");
  buf_repeat(out, ' ', indent);
  print_between(out, "; ModuleID = '", ir_escape(arena, path), "'\n");
  print_setting(out, arena, indent, "source_filename",
                module->ir.source_name.size ? module->ir.source_name : path);
  print_setting(out, arena, indent, "target datalayout", module->data_layout);
  print_setting(out, arena, indent, "target triple", module->triple);
}

// llc drops comments, and tests rely on it: a CHECK line in the IR would otherwise match itself.
static void print_without_incidentals(Buf *out, const IrModule *ir) {
  const char *at = ir->text.data;
  vec_each (line, &ir->incidental) {
    if (line->data > at)
      ir_print_renumbered(out, ir, str_between(at, line->data));
    at = MAX(at, str_end(*line));
  }
  if (at < str_end(ir->text))
    ir_print_renumbered(out, ir, str_between(at, str_end(ir->text)));
}

// The IR that llc makes up for a file that has none.
static void print_stubs(Buf *out, Arena *arena, const Module *module, const Str *names,
                        size_t count) {
  bool has_attributes = module->cpu.size || module->features.size;
  for (size_t i = 0; i < count; i++) {
    print_between(out, "  \n  define void @", ir_quote(arena, names[i]),
                  has_attributes ? "() #0" : "()");
    buf_text(out, " {\n  entry:\n    unreachable\n  }\n");
  }
  if (!has_attributes)
    return;
  buf_text(out, "  \n  attributes #0 = {");
  if (module->cpu.size)
    print_between(out, " \"target-cpu\"=\"", ir_escape(arena, module->cpu), "\"");
  if (module->features.size)
    print_between(out, " \"target-features\"=\"", ir_escape(arena, module->features), "\"");
  buf_text(out, " }\n");
}

void mir_print_ir(Buf *out, const Module *module, const Str *function_names, size_t count,
                  const PrintOptions *options) {
  const IrModule *ir = &module->ir;
  if (!ir->indent && options->style != PRINT_AS_LLC)
    return;
  Arena arena = {0};
  buf_text(out, "--- |\n");
  if (options->style == PRINT_AS_LLC) {
    print_preamble(out, &arena, module);
    print_without_incidentals(out, ir);
  } else {
    buf_str(out, ir->text);
  }
  if (!ir->indent && count)
    print_stubs(out, &arena, module, function_names, count);
  buf_text(out, out->data[out->size - 1] == '\n' ? "...\n" : "\n...\n");
  arena_free(&arena);
}
