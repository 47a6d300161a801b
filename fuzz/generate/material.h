// The read-only inputs that all streams of functions are generated from.
#pragma once

#include "combiner/combine.h"
#include "fuzz/generate/draft.h"
#include "reduce/text.h"

// One way for a rule to fire.
typedef struct Shape {
  const Rule *rule;
  const Form *form; // NULL for a rule in C
  uint32_t weight;  // how often it is drawn, relative to the others
} Shape;

// Numbers of shapes, each as many times as it is to be drawn.
typedef VEC(uint32_t) Tickets;

// What the functions are meant to exercise.
typedef enum Aim {
  AIM_RULES,       // of the pass
  AIM_OPCODES,     // each of them, mostly alone, at all kinds of type
  AIM_EXPRESSIONS, // trees of opcodes, with branches and memory, and the patterns of the rules
  AIM_ANALYSIS,    // opcodes on operands of which some bits are known, at any stage
} Aim;

// Then the functions are as the IRTranslator and the first combiner leave them, whatever the pass.
static inline bool aim_is_pipeline(Aim aim) { return aim == AIM_OPCODES || aim == AIM_EXPRESSIONS; }

typedef struct Material {
  Arena arena;
  const Pass *pass;
  const Target *target;
  Str cpu, features; // of the subject; its maker may set them
  Aim aim;           // likewise
  bool is_usual_only;
  Abi abi;
  ReadText program; // the module that the functions belong to
  ArgumentsAndResults interface;
  Vocabulary vocabulary;
  VEC(Shape) shapes;
  Map shape_numbers;            // from the address of a form, or of a rule in C
  Tickets tickets, own_tickets; // for all shapes, and for those of the user's rules
  Functions idioms, examples;
  Instrs corpus_roots;
  VEC(ReadText *) idiom_files;
} Material;

// The pass must outlive it. `is_usual_only` leaves out types that LLVM's verifier lets pass but
// that nothing emits, such as a pointer taken from a vector of integers.
Material *material_new(const Pass *pass, const Target *target, bool is_usual_only);
// Whether a valid function keeps to that, and is legal if the pass runs after the legalizer.
bool material_admits(const Material *material, const Function *function);
// Adds a function of a corpus, which must outlive the material and is changed. False if it has
// nothing to offer: it is invalid, or has no generic code.
bool material_add_example(Material *material, Function *function);
void material_free(Material *material);

// Closes the draft's function. False if that is not valid, or not admitted (finish.c).
bool draft_finish(Draft *draft, const Material *material);
