#include "discover/selection.h"

#include "base/parallel.h"
#include "mirparse/printer.h"

enum { MOST_SPLITS = 3 }; // of a batch that llc dies on

// Every target runs this pass near the end. Stack coloring can crash on MIR that was read from
// text.
#define FINAL_FLAGS                                                                                \
  "-global-isel " LLC_FALLBACK_FLAG " -no-stack-coloring -stop-after=livedebugvalues"

// Functions of one file, for one run of llc.
typedef struct Batch {
  const CorpusFile *file;
  CountingPoint point;
  Countings countings;
  FunctionTexts texts;
  Arena arena;
  Str fault;
} Batch;

static bool emits_code(Str line) {
  static const char *const MARKERS[] = {
      "COPY", "PHI",  "IMPLICIT_DEF", "SUBREG",   "CFI_INSTRUCTION",
      "DBG_", "KILL", "ADJCALLSTACK", "LIFETIME_"};
  line = str_trim(line);
  if (!line.size || *line.data == ';' || str_starts_with(line, "bb.") ||
      str_starts_with(line, "successors:") || str_starts_with(line, "liveins:"))
    return false;
  for (size_t i = 0; i < COUNT_OF(MARKERS); i++)
    if (str_contains(line, MARKERS[i]))
      return false;
  return true;
}

static int64_t count_in(const FunctionText *text) {
  if (function_text_has(text, "failedISel"))
    return UNSELECTABLE;
  int64_t count = 0;
  Str rest = str_after(text->document, "\nbody:");
  for (str_cut(&rest, '\n'); rest.size;) {
    Str line = str_cut(&rest, '\n');
    count += str_starts_with(line, " ") && emits_code(line);
  }
  return count;
}

static FunctionText text_of(const Function *function, Arena *arena) {
  Buf out = {0};
  mir_print_function(&out, function, &(PrintOptions){.style = PRINT_PLAIN});
  return mir_text_cut(arena, buf_finish(&out, arena)).functions.items[0];
}

static void run_llc(Batch *batch, uint32_t first, uint32_t count, unsigned worker, int splits) {
  Arena *arena = &batch->arena;
  const CorpusFile *file = batch->file;
  const Program *program = &file->program;
  Str text = mir_text_join(arena, file->ir, &(FunctionTexts){batch->texts.items + first, count, 0});
  Llc llc = program_llc(program, str_format(arena, "select-%u.mir", worker).data, text.size, arena);
  if (batch->point == AFTER_SELECTION)
    llc =
        llc_running(&llc, &program->pipeline, file->place + 1, program->pipeline.count - 1, arena);
  else
    llc = llc_with_flags(&llc, arena, FINAL_FLAGS " -start-after=%s",
                         program->pipeline.items[file->place].name.data);
  LlcRun run = llc_run_text(&llc, text, arena);
  if (run.ending != LLC_COMPLETE) {
    batch->fault = run.ending == LLC_DIED ? fault_message(&run.fault) : run.output;
    if (run.ending == LLC_DIED && count > 1 && splits < MOST_SPLITS) {
      run_llc(batch, first, count / 2, worker, splits + 1);
      run_llc(batch, first + count / 2, count - count / 2, worker, splits + 1);
    }
    return;
  }
  MirText selected = mir_text_cut(arena, run.output);
  Map by_name = {0};
  vec_each (function, &selected.functions)
    map_slot(arena, &by_name, function->name)->pointer = function;
  for (uint32_t i = first; i < first + count; i++) {
    const FunctionText *function = map_get(&by_name, batch->texts.items[i].name);
    *batch->countings.items[i].selected = function ? count_in(function) : UNSELECTABLE;
  }
}

static void run_batch(void *context, size_t index, unsigned worker) {
  Batch *batch = (Batch *)context + index;
  run_llc(batch, 0, batch->texts.count, worker, 0);
}

static uint64_t key_of(const Corpus *corpus, const Counting *counting, CountingPoint point,
                       const FunctionText *text) {
  return hash_combine(hash_pair(str_hash(text->document), point),
                      counting->specimen - corpus->specimens.items);
}

// Rules that differ a little often give the same code, so what llc has seen is remembered.
Str count_selected(Corpus *corpus, const Countings *countings, CountingPoint point, unsigned jobs,
                   Arena *arena) {
  VEC(Batch) batches = {0};
  vec_each (counting, countings) {
    FunctionText text = text_of(counting->function, arena);
    const MapValue *known =
        map_find_number(&corpus->selected_by_text, key_of(corpus, counting, point, &text));
    *counting->selected = known ? (int64_t)known->number : UNSELECTABLE;
    if (known)
      continue;
    uint32_t place = 0;
    while (place < batches.count && batches.items[place].file != counting->specimen->file)
      place++;
    if (place == batches.count)
      vec_push(arena, &batches, (Batch){counting->specimen->file, .point = point});
    vec_push(arena, &batches.items[place].countings, *counting);
    vec_push(arena, &batches.items[place].texts, text);
  }
  parallel_for(jobs, batches.count, run_batch, batches.items);
  Str fault = STR("");
  vec_each (batch, &batches) {
    for (uint32_t i = 0; i < batch->texts.count && !batch->fault.size; i++) {
      const Counting *counting = &batch->countings.items[i];
      map_slot_number(&corpus->arena, &corpus->selected_by_text,
                      key_of(corpus, counting, point, &batch->texts.items[i]))
          ->number = *counting->selected;
    }
    fault = batch->fault.size ? str_copy(arena, batch->fault) : fault;
    arena_free(&batch->arena);
  }
  return fault;
}
