// A file being read: what mir_read and mir_rewrite share. Its documents are independent, so they
// are read on several threads, and what relates them is checked afterwards.
#pragma once

#include "mirparse/parser.h"

// One function of the file.
typedef struct Unit {
  Str text;           // its document; empty for a function that only the IR has
  const IrGlobal *ir; // set once it is read
  Str name;
  uint32_t name_offset;
  GlobalUses global_uses;
  Diags diags; // its reading error
} Unit;

typedef struct ReadingWorker {
  Arena scratch, kept;
} ReadingWorker;

typedef struct Reading {
  Module *module;
  const ReadOptions *options;
  Arena arena;
  VEC(Unit) units; // in file order
  unsigned jobs;
  ReadingWorker *workers;
  _Atomic size_t unreadable; // a unit with an error, after which none need be read; or SIZE_MAX
  Map unit_by_name;          // to the index of the first
} Reading;

// Finds the IR, the target and the documents. Call reading_free whatever the result.
Status reading_start(Reading *reading, Module *module, const Source *source,
                     const ReadOptions *options, Diags *diags);
// The function of a unit, or NULL if it or an earlier one has an error.
// Each worker's calls must not overlap.
Function *reading_parse(Reading *reading, size_t index, unsigned worker);
// Once all are parsed: the index of the first unit that has an error, or their count.
uint32_t reading_first_error(Reading *reading);
// With `as_llc`, appends a unit for each function that only the IR defines.
void reading_add_empty_units(Reading *reading);
// The indices of all units, in the order in which their functions are kept.
const uint32_t *reading_order(Reading *reading);
void reading_free(Reading *reading);
