// libFuzzer target for meaning files. The data is one for AArch64, without its `target` line; if it
// is accepted, it is applied to a function that has a little of everything, which is then run.
#include "meanings/expand.h"
#include "mirparse/reader.h"
#include "semantics/interpreter/interpreter.h"

#include <stdlib.h>

enum { STEPS = 10000 };

static const char SAMPLE[] = "---\nname: f\nstack:\n  - { id: 0, size: 16 }\nbody: |\n  bb.0:\n"
                             "    %0:gpr32 = COPY $w0\n"
                             "    %1:gpr32 = SUBSWrs %0, %0, 3, implicit-def $nzcv\n"
                             "    %2:gpr32 = CSINCWr %1, $wzr, 11, implicit $nzcv\n"
                             "    %3:gpr64 = SUBREG_TO_REG 0, %2, %subreg.sub_32\n"
                             "    %4:fpr128 = LDRQui %stack.0, 0 :: (load (<4 x s32>))\n"
                             "    %5:fpr128 = ZIP1v4i32 %4, %4\n"
                             "    %6:fpr128 = INSvi64gpr %5, 1, %3\n"
                             "    STRQroX %6, %3, %3, 0, 1 :: (store (s128))\n"
                             "    %7:_(<4 x s32>) = COPY %6\n"
                             "    %8:_(<4 x s32>) = G_VLSHR %7, 3\n"
                             "    Bcc 1, %bb.1, implicit $nzcv\n"
                             "  bb.1:\n"
                             "    $q0 = COPY %8\n";

static void run_sample(Arena *arena, const MeaningSet *set, Diags *diags) {
  Source source = {.name = "sample.mir", .text = str_from(SAMPLE)};
  Module module = {0};
  if (mir_read(&module, &source, &(ReadOptions){.meanings = set}, diags) != STATUS_OK)
    abort();
  Function *expanded = meanings_expand(module.functions.items[0], diags);
  Domain d = {.arena = arena};
  Environment environment = {.d = &d, .function = expanded};
  Interpreter m = interpreter_new(&d, &environment, expanded, STEPS);
  interpreter_run(&m);
  diags_free(diags);
  function_free(expanded);
  module_free(&module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Source source;
  source_from_text(&source, "input.meanings",
                   str_format(&arena, "target AArch64\n%.*s", (int)size, (const char *)data));
  const MeaningSet *set = NULL;
  Diags diags = {0};
  if (meanings_read(&arena, &set, &source, NULL, &diags))
    run_sample(&arena, set, &diags);
  else if (!diags.error_count)
    abort();
  diags_free(&diags);
  source_free(&source);
  arena_free(&arena);
  return 0;
}
