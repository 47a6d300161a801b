// The .mir tests of rules, with the CHECK lines of what mirlab makes of them.
#pragma once

#include "tablegen/export/plugin_files.h"

typedef struct TestRequest {
  const RuleSet *set;
  Str pass;        // whose target and stage are preferred
  Str features;    // likewise, as for -mattr
  bool for_plugin; // else they run in mirlab's own passes
} TestRequest;

// Adds a file for each rule, and more where a case needs another pass. Counts the cases for which
// no function was found. False after an error.
bool add_test_files(const TestRequest *request, const CombineRules *rules, ExportedFiles *files,
                    uint32_t *gap_count, Arena *arena, Diags *diags);
// In the rule's file.
Location location_in_rule(const Rule *rule, Str text);
