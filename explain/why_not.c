// The rule is tried, without being applied, on the input and again whenever the pass visits an
// instruction. A match that would have applied but never did is looked up in the trace, to find the
// step that prevented it.
#include "explain/why_not.h"

#include "explain/miss_text.h"
#include "explain/trace.h"

typedef enum Closeness { NOT_TRIED, MISSED, MATCHED, FIRED } Closeness;

typedef struct Attempt {
  Closeness closeness;
  uint32_t progress; // of a miss
  Line *root;
  Str reason, rule_text; // of a miss
  Lines matched;
  PartSet part; // that matched
} Attempt;

typedef struct Inquiry {
  Trace trace; // first, as the observer's context is both
  Observer tracing;
  const WhyNot *question;
  Line *root;         // that is being tried, or NULL if it is not one in question
  bool is_other_part; // the last match was not of the part in question
  Attempt best;
  Match match;
} Inquiry;

static bool is_in_question(Inquiry *inquiry, const Instr *instr) {
  if (!rule_has_root(inquiry->question->rule, instr->opcode))
    return false;
  Str at = inquiry->question->at;
  return !at.size || vec_any(result, &history_line(&inquiry->trace.history, instr)->results,
                             str_equal(result->name, at));
}

static bool is_closer(const Inquiry *inquiry, Closeness closeness, uint32_t progress) {
  const Attempt *best = &inquiry->best;
  return closeness > best->closeness || (closeness == best->closeness && progress > best->progress);
}

static void on_miss(Match *match, const Miss *miss, void *context) {
  Inquiry *inquiry = context;
  // Past the pattern, any guard is closer than the longest pattern of another form.
  uint32_t progress = miss->progress | (uint32_t)(miss->kind >= MISS_USES) << 16;
  if (is_closer(inquiry, MISSED, progress))
    inquiry->best =
        (Attempt){MISSED, progress, inquiry->root, miss_text(&inquiry->trace.arena, match, miss),
                  .rule_text = miss_rule_text(match, miss)};
}

static void try_at(Inquiry *inquiry, Worklist *worklist, Instr *root) {
  inquiry->root =
      is_in_question(inquiry, root) ? history_line(&inquiry->trace.history, root) : NULL;
  if (!inquiry->root)
    return;
  if (inquiry->question->rule->native && is_closer(inquiry, MISSED, 0))
    inquiry->best = (Attempt){MISSED, .root = inquiry->root};
  Domain domain = {.arena = &worklist->scratch};
  vec_each (form, &inquiry->question->rule->forms) {
    if (!form_has_root(*form, root->opcode))
      continue;
    match_begin(&inquiry->match, worklist, &domain);
    inquiry->match.missed = on_miss;
    inquiry->match.context = inquiry;
    if (match_form(&inquiry->match, *form, root) == PLAN_READY && is_closer(inquiry, MATCHED, 0))
      inquiry->best = (Attempt){MATCHED, .root = inquiry->root, .part = (*form)->place.part,
                                .matched = trace_matched_lines(&inquiry->trace, &inquiry->match)};
  }
}

static void on_visit(void *context, Worklist *worklist, Instr *root) {
  Inquiry *inquiry = context;
  inquiry->tracing.visiting(context, worklist, root);
  try_at(inquiry, worklist, root);
}

static void on_decline(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  (void)root;
  Inquiry *inquiry = context;
  // A rule in C gives a reason only once the instruction has the shape that it looks for.
  uint32_t progress = worklist->declined ? 2 : 1;
  const char *reason =
      worklist->declined ? worklist->declined : "this is not the shape that it rewrites";
  if (rule == inquiry->question->rule && inquiry->root && is_closer(inquiry, MISSED, progress))
    inquiry->best = (Attempt){MISSED, progress, inquiry->root, .reason = str_from(reason)};
}

static void on_match(void *context, Match *match) {
  Inquiry *inquiry = context;
  inquiry->tracing.matched(context, match);
  inquiry->is_other_part = !(match->bindings.form->place.part & inquiry->question->rule->parts);
}

static void on_fire(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  Inquiry *inquiry = context;
  inquiry->tracing.fired(context, worklist, rule, root);
  if (rule->number == inquiry->question->rule->number && !inquiry->is_other_part && inquiry->root &&
      is_closer(inquiry, FIRED, 0))
    inquiry->best = (Attempt){FIRED, .root = inquiry->root};
}

static void try_on_input(Inquiry *inquiry, Function *function) {
  Worklist worklist;
  worklist_begin(&worklist, function, &inquiry->question->pass->worklist);
  each_function_instr (instr, function) {
    try_at(inquiry, &worklist, instr);
    arena_clear(&worklist.scratch);
  }
  worklist_end(&worklist);
}

static void print_rival(const Inquiry *inquiry, Buf *out) {
  const Line *lost = inquiry->best.root;
  vec_each (line, &inquiry->best.matched)
    if ((*line)->died < lost->died)
      lost = *line;
  const TraceStep *step =
      lost->died == STILL_THERE ? NULL : &inquiry->trace.steps.items[lost->died - 1];
  if (!step || step->kind == STEP_CATCH_UP) {
    buf_text(out, "  the pass does not try it there: the block is unreachable, or an earlier "
                  "rewrite has added a use\n");
    return;
  }
  if (step->kind == STEP_DEAD_CODE)
    buf_format(out, "  it is erased as dead code first, in step %u: %.*s\n", lost->died,
               STR_ARG(lost->text));
  else
    buf_format(out, "  %.*s got there first, and in step %u rewrote %.*s\n",
               STR_ARG(step->rule->name), lost->died, STR_ARG(lost->text));
}

static void print_rule_place(Buf *out, const Rule *rule, Str text) {
  const Source *source = rule->source;
  if (text.data < source->text.data || text.data >= str_end(source->text))
    return;
  Position position = {0};
  source_seek(source, &position, (size_t)(text.data - source->text.data));
  buf_format(out, "  %s:%zu: %.*s\n", source->name, position.line,
             STR_ARG(str_trim(position.line_text)));
}

static void print_answer(const Inquiry *inquiry, Buf *out) {
  const Attempt *best = &inquiry->best;
  const Rule *rule = inquiry->question->rule;
  const char *const verbs[] = {
      [MISSED] = "comes closest", [MATCHED] = "matches", [FIRED] = "fires"};
  buf_format(out, "function %.*s: %.*s %s at %.*s\n", STR_ARG(inquiry->trace.function->name),
             STR_ARG(rule->name), verbs[best->closeness], STR_ARG(best->root->text));
  RuleState state = inquiry->question->pass->states[rule->number];
  if (state == RULE_ENABLED && best->part & ~inquiry->question->pass->parts[rule->number])
    state = RULE_DISABLED;
  if (best->reason.size) {
    buf_format(out, "  %.*s\n", STR_ARG(best->reason));
    print_rule_place(out, rule, best->rule_text);
  } else if (state == RULE_ENABLED && best->closeness != FIRED) {
    print_rival(inquiry, out);
  }
  if (state != RULE_ENABLED)
    buf_format(out, "  the rule is %s %.*s\n", state == RULE_ABSENT ? "not part of" : "disabled in",
               STR_ARG(inquiry->question->pass->name));
}

bool why_not(const WhyNot *question, Function *function, Buf *out, Diags *diags) {
  Inquiry inquiry = {.question = question};
  trace_begin(&inquiry.trace, question->pass, function, false);
  Observer observer = inquiry.tracing = trace_observer(&inquiry.trace);
  observer.visiting = on_visit;
  observer.declined = on_decline;
  observer.matched = on_match;
  observer.fired = on_fire;
  try_on_input(&inquiry, function);
  bool succeeded = trace_run(&inquiry.trace, question->pass, &observer, diags);
  if (succeeded && inquiry.best.closeness != NOT_TRIED)
    print_answer(&inquiry, out);
  trace_free(&inquiry.trace);
  return succeeded;
}
