// Reads a .mir file of any dialect into a Module, computing what LLVM's parser computes: register
// and block numbers, successors, probabilities, ties and function properties. It does not verify.
// Errors have LLVM's messages and locations; reading stops at the first in file order.
#pragma once

#include "base/diag.h"
#include "base/status.h"
#include "mir/module.h"

// Zeroed options are right for most callers.
typedef struct ReadOptions {
  Str triple;                // else the embedded IR's, else the first RUN line's, else AArch64
  Str arch;                  // as -march: replaces the first part of the triple
  Str cpu, features;         // as -mcpu and -mattr; with no `triple`, else the first RUN line's
  Str code_model;            // as -code-model
  Flags granted_flags;       // see Module
  const Target *description; // a user's, tried before the built-in targets
  const struct MeaningSet *meanings; // see Module
  unsigned jobs;                     // 0 means 1
  bool spares_threads;               // `jobs` is only the most, and a small file gets fewer
  // Report a function that has an error and go on, keeping it as one marked `is_unreadable`.
  bool keeps_unreadable;
  // Refuse what llc refuses but other commands keep: keys that no LLVM has, and call sites without
  // `call_site_info`. Functions then follow the IR's order, with empty ones for those it alone has.
  // RUN lines are ignored, and the last resort for a triple is the host's.
  bool as_llc, call_site_info;
  const Source *yaml_source; // if set, the same text under the name that errors of YAML get
} ReadOptions;

// Fills a zeroed module, which borrows the source. Call module_free whatever the result: STATUS_OK,
// STATUS_BAD_INPUT, or STATUS_UNDECIDED for a target that has no description.
Status mir_read(Module *module, const Source *source, const ReadOptions *options, Diags *diags);
