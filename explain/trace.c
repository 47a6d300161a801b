#include "explain/trace.h"

#include "base/limits.h"
#include "mir/module.h"

enum { STEPS_PER_INSTR = 10, KEPT_STEPS = 200 };

// One that knows what the pass's own does.
static void begin_worklist(Worklist *worklist, const Pass *pass, Function *function) {
  WorklistOptions options = pass->worklist;
  options.unoptimized |= function_has_attribute(function, "optnone", NULL);
  worklist_begin(worklist, function, &options);
}

void trace_begin(Trace *trace, const Pass *pass, Function *function, bool wants_known_bits) {
  *trace = (Trace){.function = function,
                   .most_steps =
                       LIMIT_TRACE_STEPS + (uint64_t)STEPS_PER_INSTR * function->instr_id_count};
  trace->history = (History){.arena = &trace->arena, .wants_known_bits = wants_known_bits};
  Worklist worklist;
  begin_worklist(&worklist, pass, function);
  history_begin(&trace->history, &worklist);
  bits_history_begin(&trace->bits, &trace->history, function);
  worklist_end(&worklist);
}

Lines trace_matched_lines(Trace *trace, const Match *match) {
  Lines lines = {0};
  for (uint32_t i = 0; i < match->bindings.form->lines.count; i++)
    if (match->bindings.instrs[i])
      vec_push(&trace->arena, &lines, history_line(&trace->history, match->bindings.instrs[i]));
  return lines;
}

static void end_step(Trace *trace, Worklist *worklist, TraceStep step) {
  history_commit(&trace->history, worklist, trace->steps.count + 1, &step.changes);
  bits_history_commit(&trace->bits, worklist, trace->steps.count + 1);
  vec_push(&trace->arena, &trace->steps, step);
}

static void end_dead_code(Trace *trace, Worklist *worklist) {
  if (trace->is_removing_dead_code)
    end_step(trace, worklist, (TraceStep){.kind = STEP_DEAD_CODE});
  trace->is_removing_dead_code = false;
}

static void on_visit(void *context, Worklist *worklist, Instr *root) {
  Trace *trace = context;
  end_dead_code(trace, worklist);
  trace->pending = (TraceStep){.root = history_line(&trace->history, root)};
}

static void add_guards(Trace *trace, Match *match, const Clauses *clauses) {
  vec_each (clause, clauses)
    if (clause->variable == NO_VARIABLE)
      vec_push(&trace->arena, &trace->pending.guards,
               (Fact){on_one_line(&trace->arena, clause->expr->text),
                      guard_parts(&trace->arena, match, clause->expr)});
}

static void on_match(void *context, Match *match) {
  Trace *trace = context;
  trace->pending.form = match->bindings.form;
  trace->pending.arm = match->plan.arm;
  trace->pending.bindings = bound_names(&trace->arena, match);
  trace->pending.matched = trace_matched_lines(trace, match);
  add_guards(trace, match, &match->bindings.form->clauses);
  add_guards(trace, match, &match->plan.arm->condition);
}

static void on_fault(void *context, Match *match) {
  Trace *trace = context;
  on_match(trace, match);
  trace->pending.kind = STEP_ILL_FORMED;
  trace->pending.rule = match->bindings.form->rule;
  trace->pending.fault_in = match->plan.fault_in;
  end_step(trace, match->evaluation.worklist, trace->pending);
  trace->last_headway = trace->steps.count;
}

// A trace keeps every step, and a pass can take quadratically many.
static void stop_if_too_long(Trace *trace, Worklist *worklist) {
  if (trace->steps.count > trace->most_steps)
    trace->is_too_long = worklist->stopped = true;
}

static void on_fire(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  Trace *trace = context;
  trace->pending.rule = rule;
  if (!trace->pending.matched.count)
    vec_push(&trace->arena, &trace->pending.matched, trace->pending.root);
  end_step(trace, worklist, trace->pending);
  if (!root->generation)
    trace->last_headway = trace->steps.count;
  if (trace->reused.count)
    end_step(trace, worklist, (TraceStep){STEP_REUSE, rule, .matched = trace->reused});
  trace->reused = (Lines){0};
  stop_if_too_long(trace, worklist);
}

static void on_worklist_event(void *context, Worklist *worklist, WorklistEvent event,
                              const Instr *instr) {
  Trace *trace = context;
  Line *line = history_line(&trace->history, instr);
  bits_history_note(&trace->bits, worklist->function, event, instr);
  if (event == WORKLIST_ERASING_DEAD)
    trace->is_removing_dead_code = true;
  if (event == WORKLIST_EDITED || event == WORKLIST_HOISTED)
    history_note(&trace->history, instr, event == WORKLIST_HOISTED);
  if (event == WORKLIST_REUSED && line)
    vec_push(&trace->arena, &trace->reused, line);
  if (event == WORKLIST_SETTLED)
    end_dead_code(trace, worklist);
}

Observer trace_observer(Trace *trace) {
  return (Observer){.visiting = on_visit,
                    .matched = on_match,
                    .faulted = on_fault,
                    .fired = on_fire,
                    .swept = on_worklist_event,
                    .context = trace};
}

static void catch_up(Trace *trace, Worklist *worklist) {
  TraceStep step = {.kind = STEP_CATCH_UP};
  history_catch_up(&trace->history, worklist, trace->steps.count + 1, &step.changes);
  if (step.changes.count)
    vec_push(&trace->arena, &trace->steps, step);
}

bool trace_run(Trace *trace, const Pass *pass, const Observer *observer, Diags *diags) {
  bool succeeded = !observer || combine_function(pass, trace->function,
                                                 &(CombineOptions){.observer = observer}, diags);
  if (trace->is_too_long)
    succeeded = diag_error(diags, function_location(trace->function, 0),
                           "function '%.*s' takes more than %llu steps, too many to explain",
                           STR_ARG(trace->function->name), (unsigned long long)trace->most_steps);
  // Where everything was dead there has been no visit to end that step.
  Worklist worklist;
  begin_worklist(&worklist, pass, trace->function);
  end_dead_code(trace, &worklist);
  catch_up(trace, &worklist);
  worklist_end(&worklist);
  history_finish(&trace->history);
  vec_each (step, &trace->steps) {
    lines_sort(&step->matched);
    lines_sort(&step->changes);
  }
  return succeeded;
}

void trace_shorten(Trace *trace) {
  uint32_t kept = KEPT_STEPS + (trace->is_too_long ? 0 : trace->last_headway);
  if (kept >= trace->steps.count)
    return;
  trace->omitted_steps = trace->steps.count - kept;
  trace->steps.count = kept;
  history_cut(&trace->history, kept);
}

void trace_free(Trace *trace) { arena_free(&trace->arena); }

const char *trace_step_kind_name(TraceStepKind kind) {
  static const char *const NAMES[] = {[STEP_REWRITE] = "rewrite",
                                      [STEP_REUSE] = "reuse",
                                      [STEP_DEAD_CODE] = "dead code",
                                      [STEP_CATCH_UP] = "postponed changes",
                                      [STEP_ILL_FORMED] = "ill-formed"};
  return NAMES[kind];
}

Str trace_step_title(const TraceStep *step) {
  return step->kind == STEP_REWRITE ? step->rule->name : str_from(trace_step_kind_name(step->kind));
}
