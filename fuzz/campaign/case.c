#include "fuzz/campaign/case.h"

#include "fuzz/program.h"

bool case_load(Case *c, const Function *function) {
  Function *copy = function_clone(function);
  copy->name = STR("f");
  copy->header = (Field){.kind = FIELD_MAP};
  function_detach_from_ir(copy);
  function_renumber(copy);
  vec_each (vreg, &copy->vregs)
    vreg->name = STR("");
  Buf text = {0};
  program_print(&text, &copy, 1);
  function_free(copy);
  c->finding.function = buf_finish(&text, &c->arena);
  read_text_free(&c->read);
  return read_text(&c->read, c->finding.function, &c->worker->campaign->read, NULL);
}

bool case_load_text(Case *c, Str text) {
  ReadText read;
  bool is_loaded = read_text(&read, text, &c->worker->campaign->read, NULL) &&
                   read.module.functions.count == 1 && case_load(c, read.module.functions.items[0]);
  read_text_free(&read);
  return is_loaded;
}
