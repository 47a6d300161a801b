#include "cli/input.h"

#include "base/suggest.h"
#include "llc/run_line.h"
#include "meanings/set.h"

bool input_description(Invocation *call, const Target **description) {
  const char *path = option_text(call, "--target-file", NULL);
  Source source;
  if (path && !call->description && call_load_source(call, path, &source)) {
    call->description = target_read(&call->arena, &source, &call->diags);
    call_flush_diags(call);
    source_free(&source);
  }
  *description = call->description;
  return !path || *description;
}

bool input_meanings(Invocation *call) {
  Arguments paths = call->meanings ? (Arguments){0} : option_all(call, "--meanings");
  const Target *description;
  vec_each (path, &paths) {
    Source loaded;
    if (!input_description(call, &description) || !call_load_source(call, *path, &loaded))
      return false;
    Source *source = arena_new(&call->arena, Source);
    *source = (Source){.name = loaded.name, .text = str_copy(&call->arena, loaded.text)};
    source_free(&loaded);
    if (!meanings_read(&call->arena, &call->meanings, source, description, &call->diags))
      return false;
  }
  return true;
}

Str input_target_options(Invocation *call, const char *folder) {
  Buf options = {0};
  vec_each (given, &call->given) {
    if (str_is_among(str_from(given->option->name), TARGET_OPTIONS)) {
      buf_format(&options, " %s ", given->option->name);
      run_line_add_word(&options, given->value, folder);
    }
  }
  return buf_finish(&options, &call->arena);
}

bool input_options(Invocation *call, ReadOptions *options) {
  *options = (ReadOptions){.triple = str_from(option_text(call, "--triple", "")),
                           .keeps_unreadable = call->command->keeps_unreadable,
                           .spares_threads =
                               !option_given(call, "--jobs") && !option_given(call, "--check")};
  bool is_read = option_jobs(call, &options->jobs) &&
                 input_description(call, &options->description) && input_meanings(call);
  options->meanings = call->meanings;
  return is_read;
}

Status input_load(Invocation *call, const char *path, Input *input) {
  *input = (Input){0};
  if (!input_options(call, &input->options) || !call_load_source(call, path, &input->source))
    return STATUS_BAD_INPUT;
  return mir_read(&input->module, &input->source, &input->options, &call->diags);
}

Status input_load_two(Invocation *call, Input *first, Input *second) {
  *first = *second = (Input){0};
  if (!strcmp(call->operands.items[0], "-") && !strcmp(call->operands.items[1], "-"))
    return call_fail(call, "only one of the files can be standard input");
  Status status = input_load(call, call->operands.items[0], first);
  if (status != STATUS_OK)
    return status;
  // llc's output has lost the RUN lines that may have named the target.
  second->options = first->options;
  second->options.triple = first->module.triple;
  second->options.cpu = first->module.cpu;
  second->options.features = first->module.features;
  return call_load_source(call, call->operands.items[1], &second->source)
             ? mir_read(&second->module, &second->source, &second->options, &call->diags)
             : STATUS_BAD_INPUT;
}

bool input_pick_functions(Invocation *call, const Module *module, Functions *picked) {
  const char *name = option_text(call, "--function", NULL);
  *picked = (Functions){0};
  vec_each (function, &module->functions)
    if (!name || (!picked->count && str_is((*function)->name, name)))
      vec_push(&call->arena, picked, *function);
  if (picked->count || !name)
    return true;
  Suggestion suggestion = {.typed = str_from(name)};
  vec_each (other, &module->functions)
    suggestion_offer(&suggestion, (*other)->name);
  return diag_error(&call->diags, (Location){module->source, NO_OFFSET},
                    "there is no function '%s'%s", name,
                    suggestion_hint(&suggestion, &call->arena));
}

void input_free(Invocation *call, Input *input) {
  call_flush_diags(call);
  module_free(&input->module);
  source_free(&input->source);
}

// The output goes to `gathered` if that is given.
static Status rewrite_file(Invocation *call, const char *path, Rewrite rewrite, Buf *gathered) {
  Source source = {0};
  Status status =
      call_load_source(call, path, &source) ? mir_rewrite(&rewrite, &source) : STATUS_BAD_INPUT;
  buf_flush(&rewrite.report.log, call->console->err);
  diags_move(&call->diags, &rewrite.report.diags);
  if (gathered)
    vec_each (part, &rewrite.parts)
      buf_str(gathered, *part);
  else if (status == STATUS_OK)
    status = call_write_output(call, rewrite.parts.items, rewrite.parts.count);
  call_flush_diags(call);
  rewrite_free(&rewrite);
  source_free(&source);
  return status;
}

Status input_rewrite(Invocation *call, Rewrite rewrite) {
  ReadOptions options;
  if (!input_options(call, &options))
    return STATUS_BAD_INPUT;
  rewrite.read = &options;
  bool gathers = call->operands.count > 1 && strcmp(option_text(call, "-o", "-"), "-") != 0;
  Buf gathered = {0};
  Status status = STATUS_OK;
  vec_each (path, &call->operands)
    status = status_worse(status, rewrite_file(call, *path, rewrite, gathers ? &gathered : NULL));
  if (gathers && status == STATUS_OK)
    status = call_write_output(call, (Str[]){buf_view(&gathered)}, 1);
  buf_free(&gathered);
  return status;
}
