// Runs a pass on a function.
#pragma once

#include "base/status.h"
#include "combiner/match.h"
#include "combiner/pass.h"

// Watches a run. Any of the calls may be NULL.
typedef struct Observer {
  // Before any rule is tried on the instruction.
  void (*visiting)(void *context, Worklist *worklist, Instr *root);
  // A rule of the rule language is about to change the function.
  void (*matched)(void *context, Match *match);
  // It would build something ill-formed instead, which ends the pass.
  void (*faulted)(void *context, Match *match);
  // One way of matching a rule of the rule language has failed.
  void (*missed)(Match *match, const Miss *miss, void *context);
  // A rule in C has changed nothing.
  void (*declined)(void *context, Worklist *worklist, const Rule *rule, Instr *root);
  // A rule has changed the function; what that left dead is still there. `root` may be erased.
  void (*fired)(void *context, Worklist *worklist, const Rule *rule, Instr *root);
  void (*swept)(void *context, Worklist *worklist, WorklistEvent event, const Instr *instr);
  // The pass has finished, and the rules neither looped nor were ill-formed.
  void (*finished)(void *context);
  void *context;
} Observer;

typedef struct CombineOptions {
  bool unoptimized;         // as at -O0; a function marked optnone always is
  const Observer *observer; // or NULL
} CombineOptions;

// False, with a diagnostic, if a rule could match a register that has several defs. Rules are sound
// only in SSA form.
bool combine_accepts(const Function *function, Diags *diags);
// The function must be valid. False, with a diagnostic, if it is not accepted, or if the rules loop
// or would build something ill-formed; the function is then still valid. `options` may be NULL.
bool combine_function(const Pass *pass, Function *function, const CombineOptions *options,
                      Diags *diags);
// The same on any function, between two runs of LLVM's checks. STATUS_FINDING if one of those
// fails.
Status combine_and_verify(const Pass *pass, Function *function, const CombineOptions *options,
                          Arena *scratch, Diags *diags);
