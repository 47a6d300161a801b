// The fuzzer's material for a triple, with the default pass.
#pragma once

#include "fuzz/generate/generator.h"
#include "tests/support/test.h"

typedef struct Bench {
  RuleSet set;
  Pass *pass;
  Material *material;
  ReadOptions read;
  Arena arena;
} Bench;

// The processor makes AMDGPU take a mode that no triple names; the other targets ignore it.
static inline void bench_open(Bench *bench, const char *triple, Aim aim) {
  Diags diags = {0};
  *bench = (Bench){.read.triple = str_from(triple)};
  rules_add_built_in(&bench->set);
  bench->pass = pass_new(&bench->set, STR(DEFAULT_PASS), NULL, &diags);
  const Target *target = target_for_cpu(target_find(bench->read.triple), STR("gfx900"), STR(""));
  bench->material = material_new(bench->pass, target, aim != AIM_ANALYSIS);
  bench->material->aim = aim;
  diags_free(&diags);
}

static inline void bench_close(Bench *bench) {
  material_free(bench->material);
  pass_free(bench->pass);
  rules_free(&bench->set);
  arena_free(&bench->arena);
}
