#include "fuzz/program.h"

static const char DECLARATIONS[] =
    "--- |\n"
    "  @near = dso_local global [256 x i8] zeroinitializer, align 16\n"
    "  @far = external global [256 x i8], align 4\n"
    "  declare dso_local i64 @callee(i64)\n"
    "...\n";

Str program_variable(uint32_t number) { return number % 4 ? STR("near") : STR("far"); }

bool read_for_target(ReadText *read, Str text, const Target *target) {
  ReadOptions options = {.triple = str_before(target_mode_name(target), ":"),
                         .description = target};
  bool is_read = read_text(read, text, &options, NULL);
  vec_each (function, &read->module.functions)
    (*function)->target = target;
  return is_read;
}

void program_read(ReadText *read, const Target *target) {
  read_for_target(read, str_from(DECLARATIONS), target);
}

static void declare(Buf *out, const IrGlobal *global) {
  if (global->kind == IR_VARIABLE || global->kind == IR_ALIAS)
    buf_format(out, "  @%.*s = %.*s\n", STR_ARG(global->name), STR_ARG(str_trim(global->text)));
  else if (global->kind == IR_DECLARATION)
    buf_format(out, "  %.*s(%.*s)\n", STR_ARG(str_trim(global->text)), STR_ARG(global->parameters));
}

static void declare_globals(Buf *out, const Function *function, Map *declared, Arena *arena) {
  each_function_instr (instr, function) {
    each_operand (operand, instr) {
      const IrGlobal *global = operand->kind == OPERAND_GLOBAL && function->module
                                   ? ir_find_global(&function->module->ir, operand->text)
                                   : NULL;
      if (global && !map_slot(arena, declared, global->name)->number++)
        declare(out, global);
    }
  }
}

void program_print(Buf *out, Function *const *functions, size_t count) {
  Arena arena = {0};
  Map declared = {0};
  Buf declarations = {0};
  for (size_t i = 0; i < count; i++)
    declare_globals(&declarations, functions[i], &declared, &arena);
  if (declarations.size) {
    buf_format(out, "--- |\n%.*s", STR_ARG(buf_view(&declarations)));
    for (size_t i = 0; i < count; i++)
      buf_format(out, "  define void @%.*s() { unreachable }\n", STR_ARG(functions[i]->name));
    buf_text(out, "...\n");
  }
  for (size_t i = 0; i < count; i++)
    function_print_briefly(out, functions[i]);
  buf_free(&declarations);
  arena_free(&arena);
}
