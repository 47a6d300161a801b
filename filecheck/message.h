// Writes FileCheck's messages exactly as LLVM does. Its layout (tabs, colours, no caret under a
// line that is not ASCII) is tested by users' own checks, so base/diag.h cannot stand in.
#pragma once

#include "base/buf.h"
#include "base/vec.h"

// A check file, the input, or a piece of the command line.
typedef struct Text {
  const char *name;
  Str content;
  uint32_t implicit_number;  // from 1, if it is an --implicit-check-not
  VEC(uint32_t) line_starts; // filled when first needed
} Text;

typedef struct Place {
  size_t line, column; // from 1
} Place;

static inline bool is_line_break(char c) { return c == '\n' || c == '\r'; }

Place text_place(Arena *arena, Text *text, const char *at);

#define COLOR_BOLD "\33[1m"
#define COLOR_GREY "\33[0;1;30m"
#define COLOR_RED "\33[0;1;31m"
#define COLOR_GREEN "\33[0;1;32m"
#define COLOR_BLUE "\33[0;1;34m"
#define COLOR_MAGENTA "\33[0;1;35m"
#define COLOR_CYAN "\33[0;1;36m"
#define COLOR_ON_CYAN "\33[0;1;46m"
#define COLOR_RESET "\33[0m"

typedef struct Printer {
  Arena *arena;
  FILE *stream;
  bool color;
  Buf out; // not yet written to the stream
} Printer;

// Does nothing unless colour is on.
void printer_color(Printer *printer, const char *color);
void printer_colored(Printer *printer, const char *color, const char *text);
void printer_flush_if_full(Printer *printer);

typedef enum MessageKind { MESSAGE_ERROR, MESSAGE_REMARK, MESSAGE_NOTE } MessageKind;

// "name:line:column: kind: message", then the line, with a caret under the start of `where` and
// tildes under the rest.
void message_print(Printer *printer, Text *text, Str where, MessageKind kind, Str message);
// The same for one point. Returns false, for `return message_error(...)`.
bool message_error(Printer *printer, Text *text, const char *at, const char *format, ...)
    PRINTF_LIKE(4);
// LLVM leaves a blank line after an error in a variable's name, an expression or a -D flag.
bool message_spaced_error(Printer *printer, Text *text, const char *at, const char *format, ...)
    PRINTF_LIKE(4);
