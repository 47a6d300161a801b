// Generates valid generic functions that are likely to trigger a combiner's rules, or nearly do.
//
// Functions come in streams. A stream learns, from running mirlab's own combiner, which of its
// functions fire which rules, and depends on nothing else but its seed.
#pragma once

#include "fuzz/generate/material.h"

typedef struct Generator Generator;

Generator *generator_new(const Material *material, uint64_t seed);
void generator_free(Generator *generator);
// The caller frees the function, before the next call.
Function *generator_next(Generator *generator);
// Watches the combiner at work on a clone of the latest function.
const Observer *generator_observer(Generator *generator);
// How often the rule has fired under that observer.
uint64_t generator_firings(const Generator *generator, const Rule *rule);
