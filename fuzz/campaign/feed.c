#include "fuzz/campaign/feed.h"

#include "fuzz/judge.h"
#include "fuzz/program.h"
#include "verifier/verifier.h"

void function_simplify_header(Function *function) {
  const Field *pool = field_find(&function->header, "constants");
  function->header = (Field){.kind = FIELD_MAP};
  if (pool && pool->count)
    field_set(&function->arena, &function->header, *pool);
  function->live_ins.count = 0;
}

// Invalid output is a finding against the earlier pass, and no input for this one.
static void take_outputs(const Feed *feed, Functions functions, Str text, Fed *fed) {
  ReadText *read = arena_new(&fed->arena, ReadText);
  vec_push(&fed->arena, &fed->outputs, read);
  ReadOptions options = feed->read;
  options.keeps_unreadable = true;
  read_text(read, text, &options, NULL);
  for (uint32_t i = 0; i < functions.count && read->module.functions.count == functions.count;
       i++) {
    Function *output = read->module.functions.items[i];
    function_drop_stale_flags(output);
    function_simplify_header(output);
    if (output->failed_isel)
      vec_push(&fed->arena, &fed->declined, functions.items[i]);
    else if (output->is_unreadable || !verify_function(output, &fed->arena, NULL))
      vec_push(&fed->arena, &fed->fatal, functions.items[i]);
    else
      vec_push(&fed->arena, &fed->inputs, output);
  }
}

static void run_earlier(const Feed *feed, Functions functions, Fed *fed) {
  if (!functions.count || fed->error.size || interrupts_pending() ||
      (functions.count > 1 && *feed->is_over))
    return;
  Llc llc = feed->earlier;
  llc.seconds += functions.count / LLC_FUNCTIONS_A_SECOND;
  Buf text = {0};
  program_print(&text, functions.items, functions.count);
  LlcRun run = llc_run_text(&llc, buf_view(&text), &fed->arena);
  buf_free(&text);
  if (run.ending == LLC_CANNOT_RUN)
    fed->error = run.output;
  if (run.ending == LLC_COMPLETE)
    take_outputs(feed, functions, run.output, fed);
  if (run.ending != LLC_DIED)
    return;
  if (run.fault.kind == FAULT_REFUSED && dialect_learn(feed->dialect, &run.fault, &functions)) {
    run_earlier(feed, functions, fed);
    return;
  }
  Functions before, after;
  Function *fatal = functions_split_at_death(functions, &run.fault, &before, &after);
  if (fatal)
    vec_push(&fed->arena, run.fault.kind == FAULT_HANG ? &fed->endless : &fed->fatal, fatal);
  run_earlier(feed, before, fed);
  run_earlier(feed, after, fed);
}

void feed_functions(const Feed *feed, Functions sources, Fed *fed) {
  Functions translated = {0};
  vec_each (source, &sources) {
    Function *function = feed->abi ? function_clone(*source) : *source;
    if (feed->abi)
      vec_push(&fed->arena, &fed->clones, function);
    if (!feed->abi || abi_conform(feed->abi, function))
      vec_push(&fed->arena, &translated, function);
  }
  if (feed->earlier.command)
    run_earlier(feed, translated, fed);
  else
    fed->inputs = translated;
}

void fed_free(Fed *fed) {
  vec_each (clone, &fed->clones)
    function_free(*clone);
  vec_each (read, &fed->outputs)
    read_text_free(*read);
  arena_free(&fed->arena);
}
