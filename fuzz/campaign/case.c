#include "fuzz/campaign/case.h"

#include "fuzz/program.h"

// As a reader would have it.
static bool reread(Case *c, const Function *function, ReadText *read, Str *text) {
  Function *copy = function_clone(function);
  copy->name = STR("f");
  function_simplify_header(copy);
  function_detach_from_ir(copy);
  function_renumber(copy);
  vec_each (vreg, &copy->vregs)
    vreg->name = STR("");
  Buf printed = {0};
  program_print(&printed, &copy, 1);
  function_free(copy);
  *text = buf_finish(&printed, &c->arena);
  read_text_free(read);
  return read_text(read, *text, &c->worker->campaign->read, NULL);
}

bool case_load(Case *c, const Function *source) {
  if (!reread(c, source, &c->source, &c->source_text))
    return false;
  Fed fed = {0};
  feed_functions(&c->worker->feed, c->source.module.functions, &fed);
  bool is_loaded =
      fed.inputs.count && reread(c, fed.inputs.items[0], &c->input, &c->finding.function);
  fed_free(&fed);
  return is_loaded;
}

bool case_load_text(Case *c, Str text) {
  ReadText read;
  bool is_loaded = read_text(&read, text, &c->worker->campaign->read, NULL) &&
                   read.module.functions.count == 1 && case_load(c, read.module.functions.items[0]);
  read_text_free(&read);
  return is_loaded;
}

void case_free(Case *c) {
  read_text_free(&c->source);
  read_text_free(&c->input);
  arena_free(&c->arena);
}
