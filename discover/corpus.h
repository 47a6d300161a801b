// The code in which rules are sought: the functions of the input files, as the pass leaves them.
#pragma once

#include "combiner/combine.h"
#include "discover/collect.h"
#include "reduce/text.h"
#include "validate/program.h"

enum { UNCOUNTED = -1, UNSELECTABLE = -2 };

typedef struct CorpusFile {
  const char *path;
  ReadText read;
  Program program; // if llc has a part in it
  uint32_t place;  // of the pass in the program's pipeline
  Str ir;          // the document, as llc will need it
} CorpusFile;

typedef struct Specimen {
  const CorpusFile *file;
  const Function *original; // as the pass leaves it
  Function *current;        // with the rules that have been found so far
  int64_t selected; // the instructions that llc selects for that, or UNCOUNTED or UNSELECTABLE
  Sightings sightings;
} Specimen;

typedef struct Corpus {
  Validation *tools; // llc, clang, their flags and the scratch folder
  bool measures;     // llc judges the rules
  const Pass *pass;
  Arena arena;
  VEC(CorpusFile *) files;
  VEC(Specimen) specimens;
  Map selected_by_text; // from a hash of a function to what llc made of it
  Functions versions;   // each may borrow from an earlier one, so all stay until the end
} Corpus;

// Reads MIR, or has llc take the input up to the pass; then runs the pass. `in` is read for the
// path "-". False after a diagnostic or an interrupt. Flush the diagnostics before corpus_free.
bool corpus_add(Corpus *corpus, const char *path, FILE *in, Diags *diags);
void corpus_free(Corpus *corpus);

// Runs the pass until it has nothing left to do, which a second run may have. False if it loops.
// The observer, which may be NULL, hears only of rules that match and fire.
bool combine_fully(const Pass *pass, Function *function, const Observer *observer, Diags *diags);
