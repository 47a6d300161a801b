#include "library/mirlab.h"

#include "base/system.h"
#include "base/version.h"
#include "combiner/combine.h"
#include "filecheck/filecheck.h"
#include "mirparse/rewrite.h"
#include "verifier/verifier.h"

#include <stdlib.h>

struct MirlabCombiner {
  Source source;
  RuleSet set;
  Pass *pass;
};

const char *mirlab_version(void) { return MIRLAB_VERSION; }

static char *release(Buf *text) { return (char *)buf_view(text).data; }

static MirlabResult result_of(Status status, Buf *output, Diags *diags) {
  Buf messages = {0};
  diags_render(diags, &messages);
  return (MirlabResult){(MirlabStatus)status, release(output), release(&messages)};
}

void mirlab_result_free(MirlabResult *result) {
  free(result->output);
  free(result->messages);
  result->output = result->messages = NULL;
}

// Only verifies if there is no pass.
static Status step(void *pass, Function *function, Arena *scratch, StepReport *report) {
  if (pass)
    return combine_and_verify(pass, function, NULL, scratch, &report->diags);
  return verify_function(function, scratch, &report->diags) ? STATUS_OK : STATUS_FINDING;
}

static MirlabResult process(Pass *pass, MirlabText mir, const char *triple) {
  Source source;
  source_from_text(&source, mir.name, str_from(mir.text));
  Rewrite rewrite = {.read = &(ReadOptions){.triple = str_from(triple ? triple : "")},
                     .print = pass ? &(PrintOptions){0} : NULL,
                     .step = step,
                     .context = pass,
                     .keep_going = !pass};
  Status status = mir_rewrite(&rewrite, &source);
  Buf output = {0};
  vec_each (part, &rewrite.parts)
    buf_str(&output, *part);
  MirlabResult result = result_of(status, &output, &rewrite.report.diags);
  rewrite_free(&rewrite);
  source_free(&source);
  return result;
}

MirlabResult mirlab_verify(MirlabText mir, const char *triple) {
  return process(NULL, mir, triple);
}

MirlabResult mirlab_combine(const MirlabCombiner *combiner, MirlabText mir, const char *triple) {
  return process(combiner->pass, mir, triple);
}

MirlabResult mirlab_combiner_new(const char *pass, const MirlabText *rules,
                                 MirlabCombiner **combiner) {
  MirlabCombiner *made = heap_resize(NULL, sizeof *made);
  *made = (MirlabCombiner){0};
  Diags diags = {0};
  if (rules)
    source_from_text(&made->source, rules->name, str_from(rules->text));
  rules_add_built_in(&made->set);
  if (!rules || rules_read(&made->set, &made->source, false, &diags))
    made->pass = pass_new(&made->set, str_from(pass ? pass : DEFAULT_PASS), NULL, &diags);
  MirlabResult result = result_of(made->pass ? STATUS_OK : STATUS_BAD_INPUT, &(Buf){0}, &diags);
  diags_free(&diags);
  *combiner = made->pass ? made : NULL;
  if (!made->pass)
    mirlab_combiner_free(made);
  return result;
}

void mirlab_combiner_free(MirlabCombiner *combiner) {
  if (!combiner)
    return;
  pass_free(combiner->pass);
  rules_free(&combiner->set);
  source_free(&combiner->source);
  free(combiner);
}

MirlabResult mirlab_filecheck(MirlabText checks, MirlabText input) {
  Buf messages = {0};
  FILE *stream = buf_open_stream(&messages);
  FileCheckResult verdict = FILECHECK_ERROR;
  if (stream) {
    verdict =
        filecheck_texts(&(FileCheckOptions){0}, (FileCheckText){checks.name, str_from(checks.text)},
                        (FileCheckText){input.name, str_from(input.text)}, stream);
    fclose(stream);
  }
  return (MirlabResult){(MirlabStatus)verdict, release(&(Buf){0}), release(&messages)};
}
