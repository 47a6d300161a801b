// The files from which `make` builds a plugin for llc.
#pragma once

#include "tablegen/export/combine_rule.h"
#include "tablegen/export_mark.h"

typedef struct ExportedFile {
  const char *path; // within the folder
  Str text;
} ExportedFile;

typedef VEC(ExportedFile) ExportedFiles;
typedef VEC(CombineRule) CombineRules;

// Adds them to `files`, which has the tests.
void add_plugin_files(const CombineRules *rules, ExportedFiles *files, Arena *arena);
