#include "fuzz/campaign/stage.h"

#include "fuzz/tracking/claims.h"
#include "llc/command_line.h"
#include "llc/pipeline.h"

// Unlike LLC_FALLBACK_FLAG it prints no reason, which would take time in proportion to the module.
#define DECLINE_QUIETLY "-global-isel-abort=0"

static Llc running_before(const Llc *llc, const Pipeline *pipeline, uint32_t place, Arena *arena) {
  Llc plain = *llc;
  plain.command = llc_command_without_passes(arena, llc->command);
  Buf names = {0};
  for (uint32_t i = 1; i < place; i++) {
    buf_text(&names, i > 1 ? "," : "");
    buf_shell_word(&names, pipeline->items[i].name);
  }
  return llc_with_flags(&plain, arena, DECLINE_QUIETLY " -simplify-mir -run-pass=%s",
                        buf_finish(&names, arena).data);
}

Str stage_find(Subject *subject, Material *material, Feed *feed, const char **test_flags,
               Arena *arena) {
  Llc *llc = &subject->judge.llc;
  CommandLine line = command_line_of_text(str_from(llc->command));
  Str pass = str_before(flag_value(line, "run-pass"), ",");
  *feed = (Feed){.read = subject->judge.read};
  *test_flags = "";
  subject->judge.prints_claims = str_contains(str_from(llc->command), CLAIMS_PASS);
  if (subject->judge.prints_claims)
    material->aim = AIM_ANALYSIS;
  if (!pass.size || str_ends_with(pass, "prelegalizer-combiner"))
    return STR("");
  Pipeline pipeline;
  Str problem = llc_ask_pipeline(llc, arena, &pipeline);
  uint32_t place = pipeline_find(&pipeline, pass);
  if (problem.size || place == pipeline.count) // `mirlab llc` has such passes, and no pipeline
    return pass_exists(pass) ? STR("") : problem;
  bool is_legalizer = str_is(pass, "legalizer");
  material->aim = is_legalizer ? AIM_OPCODES : AIM_EXPRESSIONS;
  feed->abi = material->abi.registers ? &material->abi : NULL;
  if (place > 1 && !is_legalizer) // which at -O0 gets the IRTranslator's output nearly unchanged
    feed->earlier = running_before(llc, &pipeline, place, arena);
  Str abort = flag_value(line, "global-isel-abort");
  *test_flags = abort.size && !str_is(abort, "1") ? "" : " " DECLINE_QUIETLY;
  *llc = llc_with_flags(llc, arena, "-simplify-mir%s", *test_flags);
  return STR("");
}
