#include "discover/corpus.h"

#include "mirparse/other_language.h"
#include "validate/stages.h"
#include "verifier/verifier.h"

enum { MOST_RUNS = 4 };

typedef struct Repetition {
  const Observer *observer;
  bool has_fired;
} Repetition;

static void on_fired(void *context, Worklist *worklist, const Rule *rule, Instr *root) {
  Repetition *repetition = context;
  repetition->has_fired = true;
  if (repetition->observer && repetition->observer->fired)
    repetition->observer->fired(repetition->observer->context, worklist, rule, root);
}

static void on_matched(void *context, Match *match) {
  const Observer *observer = ((Repetition *)context)->observer;
  if (observer && observer->matched)
    observer->matched(observer->context, match);
}

bool combine_fully(const Pass *pass, Function *function, const Observer *observer, Diags *diags) {
  Repetition repetition = {observer, true};
  CombineOptions options = {
      .observer = &(Observer){.matched = on_matched, .fired = on_fired, .context = &repetition}};
  for (int run = 0; run < MOST_RUNS && repetition.has_fired; run++) {
    repetition.has_fired = false;
    if (!combine_function(pass, function, &options, diags))
      return false;
  }
  return true;
}

// ---- Through llc ----

static bool find_pass(const Corpus *corpus, CorpusFile *file) {
  Program *program = &file->program;
  file->place = pipeline_find(&program->pipeline, corpus->pass->name);
  if (file->place < program->pipeline.count)
    return true;
  Buf others = {0};
  vec_each (pass, &program->pipeline)
    if (pass_exists(pass->name))
      buf_format(&others, "%s%.*s", others.size ? " or " : "; give --pass ", STR_ARG(pass->name));
  if (!others.size)
    buf_text(&others, "; name a newer llc with --llc");
  return program_fail(program, VALIDATION_BAD_INPUT, "'%s' does not run %.*s on %s%s",
                      program->llc.command, STR_ARG(corpus->pass->name), file->path,
                      buf_finish(&others, &program->arena).data);
}

// The functions that llc gets as far as the pass. MIR that is there already is left as it is.
static bool compile(const Corpus *corpus, CorpusFile *file, Str *text) {
  Program *program = &file->program;
  Arena *arena = &program->arena;
  uint32_t count = program->functions.count, first = file->place;
  vec_each (function, &program->functions)
    first = MIN(first, function->first);
  bool *is_kept = arena_array(arena, bool, count);
  for (uint32_t i = 0; i < count; i++)
    is_kept[i] = MIN(program->functions.items[i].first, file->place) == first;
  *text = program_with_only(program, is_kept, arena);
  if (program->is_mir && (first == file->place || !corpus->pass->answers.after_legalizer))
    return true;
  program->last = file->place - 1;
  Llc llc = program->is_mir
                ? llc_running(&program->llc, &program->pipeline, first, program->last, arena)
                : llc_compiling_to(&program->llc, &program->pipeline, program->last, arena);
  LlcRun run = llc_run_text(&llc, *text, arena);
  if (run.ending == LLC_DIED && stages_sift(program, is_kept, first))
    run = llc_run_text(&llc, program_with_only(program, is_kept, arena), arena);
  *text = run.output;
  return run.ending == LLC_COMPLETE || (program_has_run(program, &run) &&
                                        program_refused(program, corpus->tools->llc, &run.fault));
}

static bool load_with_llc(Corpus *corpus, CorpusFile *file, FILE *in, ReadOptions *options,
                          Diags *diags) {
  Validation *tools = corpus->tools;
  if (!process_find_program(&corpus->arena, tools->llc))
    return diag_error(diags, NOWHERE, "cannot find the program '%s'; name LLVM's llc with --llc",
                      tools->llc);
  Str given = tools->read.triple, text;
  CommandLine flags = {tools->llc_flags.items, .count = tools->llc_flags.count};
  if (!given.size && language_of_name(file->path) == LANGUAGE_C &&
      !flag_value(flags, "mtriple").size && !flag_value(flags, "march").size)
    tools->read.triple = target_mode_name(corpus->pass->target);
  file->program = (Program){tools, diags, .path = file->path};
  bool is_loaded =
      program_load(&file->program, in) && find_pass(corpus, file) && compile(corpus, file, &text);
  tools->read.triple = given;
  if (!is_loaded)
    return false;
  *options = file->program.read;
  file->ir = mir_text_cut(&corpus->arena, text).ir;
  source_from_text(&file->read.source,
                   str_format(&corpus->arena, "llc's MIR for %s", file->path).data, text);
  return true;
}

// ---- Reading ----

static bool add_functions(Corpus *corpus, const CorpusFile *file, Diags *diags) {
  const Pass *pass = corpus->pass;
  const Module *module = &file->read.module;
  if (!target_shares_opcodes(module->target, pass->target))
    return diag_error(diags, NOWHERE,
                      "%s is for %s, but %.*s is a pass of %s; choose another with --pass",
                      file->path, target_name(module->target).data, STR_ARG(pass->name),
                      target_name(pass->target).data);
  uint32_t earlier = corpus->specimens.count;
  vec_each (each, &module->functions) {
    Function *function = *each;
    if (function->failed_isel || function->selected || !function->first)
      continue;
    if (!verify_function_leniently(function, &corpus->arena, diags) ||
        !combine_fully(pass, function, NULL, diags))
      return false;
    vec_push(&corpus->arena, &corpus->specimens,
             (Specimen){file, function, function, .selected = UNCOUNTED});
  }
  if (earlier == corpus->specimens.count)
    diag_warning(diags, NOWHERE, "%s has no function of generic MIR to search", file->path);
  return true;
}

bool corpus_add(Corpus *corpus, const char *path, FILE *in, Diags *diags) {
  CorpusFile *file = arena_new(&corpus->arena, CorpusFile);
  file->path = path;
  vec_push(&corpus->arena, &corpus->files, file);
  ReadOptions options = corpus->tools->read;
  Source *source = &file->read.source;
  bool is_piped = !strcmp(path, "-"), needs_llc = corpus->measures || language_of_name(path);
  if (!needs_llc) {
    int error = source_load(source, path, in);
    if (error)
      return diag_error(diags, NOWHERE, "cannot read %s: %s", path, source_error_text(error));
    if ((needs_llc = !is_piped && language_of(source)))
      source_free(source);
  }
  return (!needs_llc || load_with_llc(corpus, file, in, &options, diags)) &&
         mir_read(&file->read.module, source, &options, diags) == STATUS_OK &&
         add_functions(corpus, file, diags);
}

void corpus_free(Corpus *corpus) {
  while (corpus->versions.count)
    function_free(vec_pop(&corpus->versions));
  vec_each (file, &corpus->files) {
    read_text_free(&(*file)->read);
    arena_free(&(*file)->program.arena);
  }
  arena_free(&corpus->arena);
}
