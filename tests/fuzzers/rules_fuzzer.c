// libFuzzer target for the rule parser. The data is a rule file; if it is accepted, its rules are
// run on a function that has a little of everything.
#include "combiner/combine.h"
#include "mirparse/reader.h"

#include <stdlib.h>

static const char SAMPLE[] = "---\nname: f\nbody: |\n  bb.0:\n"
                             "    %0:_(s32) = COPY $w0\n"
                             "    %1:_(s32) = G_CONSTANT i32 3\n"
                             "    %2:_(s32) = nuw G_SHL %0, %1\n"
                             "    %3:_(s32) = G_AND %2, %0\n"
                             "    %4:_(s32) = G_ADD %3, %1\n"
                             "    %5:_(s1) = G_ICMP intpred(ult), %4, %1\n"
                             "    %6:_(s32) = G_FCONSTANT float 1.0\n"
                             "    %7:_(s32) = G_FMUL %4, %6\n"
                             "    %8:_(s32) = G_SELECT %5, %7, %1\n"
                             "    %9:_(s128) = G_ZEXT %8\n"
                             "    %10:_(s64), %11:_(s64) = G_UNMERGE_VALUES %9\n"
                             "    %12:_(<2 x s64>) = G_BUILD_VECTOR %10, %11\n"
                             "    %13:_(<2 x s64>) = G_SHUFFLE_VECTOR %12, %12, shufflemask(3, 0)\n"
                             "    $q0 = COPY %13\n";

static void run_rules(const RuleSet *set, Diags *diags) {
  Pass *pass = pass_new(set, STR(DEFAULT_PASS), NULL, diags);
  Source source = {.name = "sample.mir", .text = str_from(SAMPLE)};
  Module module = {0};
  if (mir_read(&module, &source, &(ReadOptions){0}, diags) != STATUS_OK)
    abort();
  if (pass)
    combine_function(pass, module.functions.items[0], NULL, diags);
  diags_free(diags);
  module_free(&module);
  pass_free(pass);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source;
  source_from_text(&source, "input.rules", (Str){(const char *)data, size});
  RuleSet set = {0};
  Diags diags = {0};
  rules_add_built_in(&set);
  if (rules_read(&set, &source, false, &diags))
    run_rules(&set, &diags);
  else if (!diags.error_count)
    abort();
  Buf messages = {0};
  diags_render(&diags, &messages);
  buf_free(&messages);
  diags_free(&diags);
  rules_free(&set);
  source_free(&source);
  return 0;
}
