// A trace as text.
#include "explain/reference.h"
#include "explain/trace.h"

static void print_grounds(Buf *out, const TraceStep *step) {
  vec_each (binding, &step->bindings)
    buf_format(out, "%s%.*s = %.*s", binding == step->bindings.items ? "   with " : ", ",
               STR_ARG(binding->subject), STR_ARG(binding->value));
  if (step->bindings.count)
    buf_char(out, '\n');
  vec_each (guard, &step->guards)
    buf_format(out, "   %.*s holds%s%.*s\n", STR_ARG(guard->subject), guard->value.size ? ": " : "",
               STR_ARG(guard->value));
}

static void print_diff(Buf *out, const TraceStep *step, uint32_t number, Arena *arena) {
  ArenaMark mark = arena_mark(arena);
  Lines lines = {0};
  vec_append(arena, &lines, &step->matched);
  vec_append(arena, &lines, &step->changes);
  lines_sort(&lines);
  vec_each (line, &lines) {
    char sign = (*line)->born == number ? '+' : (*line)->died == number ? '-' : ' ';
    buf_format(out, "   %c %.*s\n", sign, STR_ARG((*line)->text));
  }
  arena_rewind(arena, mark);
}

void trace_print(Buf *out, const Trace *trace, Arena *arena, Map *shown) {
  buf_format(out, "function %.*s%s\n", STR_ARG(trace->function->name),
             trace->steps.count ? "" : ": nothing changes");
  for (uint32_t number = 1; number <= trace->steps.count; number++) {
    const TraceStep *step = &trace->steps.items[number - 1];
    buf_format(out, "%u. %.*s", number, STR_ARG(trace_step_title(step)));
    if (step->kind == STEP_REUSE)
      buf_format(out, ": %.*s took this instead of building it again", STR_ARG(step->rule->name));
    if (step->kind == STEP_ILL_FORMED)
      buf_format(out, ": %.*s cannot build its result", STR_ARG(step->rule->name));
    buf_char(out, '\n');
    if (step->rule && step->kind != STEP_REUSE &&
        !map_slot(arena, shown, step->rule->name)->number++)
      rule_print_text(out, step->rule, "   | ");
    print_grounds(out, step);
    print_diff(out, step, number, arena);
  }
}
