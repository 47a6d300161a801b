// The GICombineRules of a TableGen file, as rules that do what LLVM's generated matcher does.
// llvm-tblgen reads the file; this reads its JSON.
#pragma once

#include "prove/report.h"

typedef struct TableGenRequest {
  const char *path;    // of a .td file, or of the .json that llvm-tblgen --dump-json made
  const char *program; // or NULL to look for one
  const char *const *include_folders;
  uint32_t include_count;
  bool is_for_proof; // so a guard that is not understood is taken to hold; such rules must not be
                     // run
} TableGenRequest;

bool tablegen_is_path(const char *path);

// Adds each rule that can be translated to a set that has the built-in definitions, and lists the
// others as skipped. The list lives in the set's arena. False after a diagnostic.
bool tablegen_read_rules(const TableGenRequest *request, RuleSet *set, SkippedRules *skipped,
                         Diags *diags);
