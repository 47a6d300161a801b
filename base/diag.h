// Diagnostics, collected instead of printed. A zeroed Diags is empty; one thread uses it at a time,
// so parallel work keeps one for each item and joins them in order with diags_move.
#pragma once

#include "base/json.h"
#include "base/source.h"
#include "base/vec.h"

// A note belongs to the error or warning before it.
typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct Location {
  const Source *source; // NULL if the message is about no file
  uint32_t offset;      // NO_OFFSET if it is about the whole file
} Location;

#define NO_OFFSET UINT32_MAX
#define NOWHERE ((Location){NULL, NO_OFFSET})

static inline Location location_of(const Source *source, const char *at) {
  return (Location){source, (uint32_t)(at - source->text.data)};
}

typedef struct Diag {
  Severity severity;
  Location location;
  Str message;
} Diag;

typedef struct Diags {
  Arena arena;
  VEC(Diag) list;
  uint32_t error_count;
} Diags;

void diag_vadd(Diags *diags, Severity severity, Location location, const char *format,
               va_list arguments);
// Returns false, for `return diag_error(...)`.
bool diag_error(Diags *diags, Location location, const char *format, ...) PRINTF_LIKE(3);
void diag_warning(Diags *diags, Location location, const char *format, ...) PRINTF_LIKE(3);
void diag_note(Diags *diags, Location location, const char *format, ...) PRINTF_LIKE(3);

// Appends `from` to `diags` and frees it.
void diags_move(Diags *diags, Diags *from);
void diags_free(Diags *diags);

// "file:line:column: error: message", the line, and a caret.
void diags_render(const Diags *diags, Buf *out);
// Only the line and the caret.
void diag_render_line(const Position *position, Buf *out);
// Renders to the stream and frees.
void diags_flush(Diags *diags, FILE *stream);
// An array of {severity, file, line, column, message}.
void diags_to_json(const Diags *diags, Json *json);
