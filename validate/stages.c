#include "validate/stages.h"

#include "base/file.h"
#include "base/parallel.h"

static uint32_t count_kept(const Program *program, const bool *is_kept) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < program->functions.count; i++)
    count += is_kept[i];
  return count;
}

// IR is given as it came, if all of it is wanted.
static bool write_input(Program *program, const bool *is_kept, Arena *arena, Llc *llc) {
  *llc = program->llc;
  if (!program->is_mir && count_kept(program, is_kept) == program->functions.count)
    return true;
  Str text = program_with_only(program, is_kept, arena);
  *llc = program_llc(program, program->is_mir ? "part.mir" : "part.ll", text.size, arena);
  int error = file_replace(llc->file, text);
  return !error || program_fail(program, VALIDATION_CANNOT_RUN, "cannot write %s: %s", llc->file,
                                strerror(error));
}

// The remarks say why a function falls back.
static LlcRun run_to(const Program *program, const Llc *llc, uint32_t first, uint32_t last,
                     bool verifies, Arena *arena) {
  Llc longer = !program->is_mir ? llc_compiling_to(llc, &program->pipeline, last, arena)
               : last < first   ? llc_with_flags(llc, arena, "-run-pass=none")
                                : llc_running(llc, &program->pipeline, first, last, arena);
  if (verifies)
    longer = llc_with_flags(&longer, arena, "%s -pass-remarks-missed=gisel",
                            program_verifier_flag(program));
  return llc_run(&longer, arena);
}

// ---- Functions that llc dies on ----

// Whether it dies, and then the place of the function that it names, or else their count.
static bool dies(Program *program, const bool *is_kept, uint32_t first, uint32_t *culprit) {
  Arena arena = {0};
  Llc llc;
  LlcRun run = {.ending = LLC_COMPLETE};
  if (write_input(program, is_kept, &arena, &llc))
    run = run_to(program, &llc, first, program->last, true, &arena);
  bool has_died = program_has_run(program, &run) && run.ending == LLC_DIED;
  if (has_died && !count_kept(program, is_kept))
    program_refused(program, program->validation->llc, &run.fault);
  Str name = ir_unquote(&arena, run.fault.function);
  for (*culprit = 0; *culprit < program->functions.count; ++*culprit)
    if (is_kept[*culprit] && str_equal(program->functions.items[*culprit].text.name, name))
      break;
  arena_free(&arena);
  return has_died && !program->ending;
}

static void sift(Program *program, bool *is_kept, uint32_t first, bool *is_cleared) {
  uint32_t count = program->functions.count, culprit;
  while (count_kept(program, is_kept) && dies(program, is_kept, first, &culprit)) {
    if (culprit < count) {
      is_kept[culprit] = false;
      continue;
    }
    // Without a name, the module itself may be at fault.
    bool *half = arena_array(&program->arena, bool, count);
    if (!*is_cleared && (dies(program, half, first, &culprit) || program->ending))
      return;
    *is_cleared = true;
    uint32_t kept = count_kept(program, is_kept);
    for (uint32_t i = 0, moved = 0; moved < (kept + 1) / 2; i++) {
      SWAP(half[i], is_kept[i]);
      moved += half[i];
    }
    if (kept == 1)
      return;
    sift(program, half, first, is_cleared);
    sift(program, is_kept, first, is_cleared);
    for (uint32_t i = 0; i < count; i++)
      is_kept[i] |= half[i];
    return;
  }
}

bool stages_sift(Program *program, bool *is_kept, uint32_t first) {
  validation_progress(program->validation, "%s: running llc", program->path);
  sift(program, is_kept, first, &(bool){false});
  return !program->ending;
}

// ---- The stages ----

typedef struct Staging {
  const Program *program;
  Stages *stages;
  uint32_t first;
  bool may_die;
} Staging;

static void run_stage(const Staging *staging, uint32_t place) {
  const Program *program = staging->program;
  Stage *stage = &staging->stages->items[place];
  validation_progress(program->validation, "%s: running %s", program->path,
                      program->pipeline.items[place].name.data);
  stage->run = run_to(program, &staging->stages->llc, staging->first, place,
                      staging->may_die || place == program->last, &stage->arena);
  if (stage->run.ending != LLC_COMPLETE)
    return;
  stage->text = mir_text_cut(&stage->arena, stage->run.output);
  for (uint32_t i = 0; i < stage->text.functions.count; i++)
    map_slot(&stage->arena, &stage->by_name, stage->text.functions.items[i].name)->number = i;
  ReadOptions options = program->read;
  options.keeps_unreadable = true;
  options.jobs = 1;
  read_text(&stage->read, stage->run.output, &options, &stage->error);
}

static void run_from_last(void *context, size_t index, unsigned worker) {
  (void)worker;
  const Staging *staging = context;
  run_stage(staging, staging->program->last - (uint32_t)index);
}

// A single function may be one that llc dies on, so its stages are run in turn.
bool stages_run(Stages *stages, Program *program, const bool *is_kept, uint32_t first) {
  *stages = (Stages){.is_kept = is_kept, .start = MAX(first, 1) - 1};
  stages->items = arena_array(&stages->arena, Stage, program->pipeline.count);
  if (!write_input(program, is_kept, &stages->arena, &stages->llc))
    return false;
  Staging staging = {program, stages, first, count_kept(program, is_kept) == 1};
  if (!staging.may_die)
    parallel_for(program->validation->jobs, program->last + 1 - stages->start, run_from_last,
                 &staging);
  for (stages->end = stages->start; stages->end <= program->last; stages->end++) {
    if (staging.may_die)
      run_stage(&staging, stages->end);
    const LlcRun *run = &stages->items[stages->end].run;
    if (run->ending != LLC_COMPLETE)
      return program_has_run(program, run) &&
             (staging.may_die || program_refused(program, program->validation->llc, &run->fault));
  }
  return true;
}

void stages_free(Stages *stages, const Program *program) {
  for (Stage *stage = stages->items; stage < stages->items + program->pipeline.count; stage++) {
    read_text_free(&stage->read);
    buf_free(&stage->error);
    arena_free(&stage->arena);
  }
  arena_free(&stages->arena);
}

const FunctionText *stage_text(const Stage *stage, Str name) {
  const MapValue *place = map_find(&stage->by_name, name);
  return place ? &stage->text.functions.items[place->number] : NULL;
}

const Function *stage_function(const Stage *stage, Str name) {
  const Functions *functions = &stage->read.module.functions;
  const FunctionText *text = stage_text(stage, name);
  const Function *function = text && !stage->error.size && text->place < functions->count
                                 ? functions->items[text->place]
                                 : NULL;
  return function && !function->is_unreadable ? function : NULL;
}
