// The traces of a file's functions, as the JSON that docs/explain.md describes.
#pragma once

#include "explain/glossary.h"
#include "explain/trace.h"
#include "mirparse/documents.h"

typedef struct TraceFile {
  Json json;
  Glossary glossary;
  Documents documents; // cut when a function first has a fault
  Position position;   // of the last document that was quoted
} TraceFile;

void trace_file_begin(TraceFile *file, Buf *out, Arena *arena, const char *path,
                      const Module *module, const Pass *pass);
// `faults` are the verifier's errors on the input, and `errors` say why the pass stopped.
void trace_file_add(TraceFile *file, const Trace *trace, const Diags *faults, const Diags *errors);
void trace_file_end(TraceFile *file);
