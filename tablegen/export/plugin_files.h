// The files from which `make` builds a plugin for llc.
#pragma once

#include "tablegen/export/combine_rule.h"

// Each exported file has this near its start, and so may be replaced by the next export.
#define EXPORT_MARK "Written by mirlab export."

typedef struct ExportedFile {
  const char *path; // within the folder
  Str text;
} ExportedFile;

typedef VEC(ExportedFile) ExportedFiles;
typedef VEC(CombineRule) CombineRules;

// Adds them to `files`, which has the tests.
void add_plugin_files(const CombineRules *rules, ExportedFiles *files, Arena *arena);
