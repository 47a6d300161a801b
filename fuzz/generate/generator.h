// Makes valid generic functions that are likely to set off a combiner's rules, or nearly to.
//
// Functions come in streams. A stream learns, from running mirlab's own combiner, which of its
// functions fire which rules, and depends on nothing else but its seed.
#pragma once

#include "combiner/combine.h"
#include "fuzz/ports.h"

// What all streams draw on. Once filled, it is constant.
typedef struct Material Material;

// The pass must outlive it. `is_usual_only` leaves out types that LLVM's verifier lets pass but
// that nothing emits, such as a pointer taken from a vector of integers.
Material *material_new(const Pass *pass, const Target *target, bool is_usual_only);
// Whether a valid function keeps to that, and is legal if the pass runs after the legalizer.
bool material_admits(const Material *material, const Function *function);
// Adds a function of a corpus, which must outlive the material and is changed. False if it has
// nothing to offer: it is invalid, or has no generic code.
bool material_add_example(Material *material, Function *function);
// One that only returns. The caller frees it.
Function *material_trivial_function(const Material *material);
void material_free(Material *material);

typedef struct Generator Generator;

Generator *generator_new(const Material *material, uint64_t seed);
void generator_free(Generator *generator);
// The caller frees the function, before the next call.
Function *generator_next(Generator *generator);
// Watches the combiner at work on a clone of the latest function.
const Observer *generator_observer(Generator *generator);
// How often the rule has fired under that observer.
uint64_t generator_firings(const Generator *generator, const Rule *rule);
