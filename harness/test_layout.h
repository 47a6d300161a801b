// A test file as the updater sees it: its lines, and for each function the place for its checks.
// The file need not be valid MIR, and its lines keep their own endings.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef VEC(Str) Lines;

typedef struct CheckSite {
  Str name;
  uint32_t first, end; // its lines
  uint32_t place;      // checks go before this line
  uint32_t indent;
  bool inside_block; // the function has one block, whose label is then not checked
} CheckSite;

typedef struct TestLayout {
  Lines lines;
  VEC(CheckSite) sites;
  bool is_ir; // an .ll file, whose output is MIR
} TestLayout;

TestLayout test_layout_read(Str text, Arena *arena);

static inline uint32_t indent_of(Str line) {
  return (uint32_t)(line.size - str_trim_left(line).size);
}
