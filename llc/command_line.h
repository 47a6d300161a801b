// Command lines in LLVM's style, such as llc's and those of RUN lines. A flag has one dash or two,
// and `=` or a space before its value. Of a flag that is repeated, the last counts, unless it is a
// list.
#pragma once

#include "base/str.h"

#define MIR_FROM_IR_FLAGS "-global-isel -stop-after=irtranslator"

// The arguments that are still to be read: words, or else shell text.
typedef struct CommandLine {
  const char *const *words;
  size_t count;
  Str text;
} CommandLine;

// The first word names the program.
static inline CommandLine command_line_of_words(const char *const *words, size_t count) {
  return (CommandLine){words + 1, count - 1, {0}};
}
static inline CommandLine command_line_of_text(Str text) { return (CommandLine){.text = text}; }

// Text that comes from words is NUL-terminated.
typedef struct Argument {
  Str word;  // as it was given
  Str name;  // of a flag, without dashes; empty for an operand
  Str value; // `data` is NULL if the flag has none
} Argument;

// Takes the next flag or operand; false at the end. The word after a flag is its value if llc
// requires one for that flag.
bool llc_next_argument(CommandLine *line, Argument *argument);

// These are for a flag that requires a value, of any tool. Of shell text with several commands,
// they read the first that has the flag.
bool flag_next_value(CommandLine *line, const char *name, Str *value);
Str flag_value(CommandLine line, const char *name);              // empty if it is absent
Str flag_list(Arena *arena, CommandLine line, const char *name); // joined by commas
