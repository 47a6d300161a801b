#include "base/diag.h"

static const char *const SEVERITY_NAMES[] = {"error", "warning", "note"};

// Longer lines are shown only around the caret.
enum { LONGEST_SHOWN_LINE = 1000 };

static void add(Diags *diags, Diag diag) {
  vec_push(&diags->arena, &diags->list, diag);
  diags->error_count += diag.severity == SEVERITY_ERROR;
}

void diag_vadd(Diags *diags, Severity severity, Location location, const char *format,
               va_list arguments) {
  add(diags, (Diag){severity, location, str_vformat(&diags->arena, format, arguments)});
}

#define ADD_WITH_OWN_ARGUMENTS(severity)                                                           \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  diag_vadd(diags, severity, location, format, arguments);                                         \
  va_end(arguments)

bool diag_error(Diags *diags, Location location, const char *format, ...) {
  ADD_WITH_OWN_ARGUMENTS(SEVERITY_ERROR);
  return false;
}

void diag_warning(Diags *diags, Location location, const char *format, ...) {
  ADD_WITH_OWN_ARGUMENTS(SEVERITY_WARNING);
}

void diag_note(Diags *diags, Location location, const char *format, ...) {
  ADD_WITH_OWN_ARGUMENTS(SEVERITY_NOTE);
}

void diags_move(Diags *diags, Diags *from) {
  vec_each (diag, &from->list)
    add(diags, (Diag){diag->severity, diag->location, str_copy(&diags->arena, diag->message)});
  diags_free(from);
}

void diags_free(Diags *diags) {
  arena_free(&diags->arena);
  *diags = (Diags){0};
}

typedef struct Cursor {
  const Source *source;
  Position position;
} Cursor;

static bool seek(Cursor *cursor, Location location) {
  if (!location.source || location.offset == NO_OFFSET)
    return false;
  if (cursor->source != location.source)
    *cursor = (Cursor){.source = location.source};
  source_seek(location.source, &cursor->position, location.offset);
  return true;
}

static bool is_utf8_continuation(char c) { return ((unsigned char)c & 0xC0) == 0x80; }

void diag_render_line(const Position *position, Buf *out) {
  size_t before = position->column - 1;
  size_t hidden = before > LONGEST_SHOWN_LINE ? before - LONGEST_SHOWN_LINE / 2 : 0;
  Str line = str_take(str_drop(position->line_text, hidden), LONGEST_SHOWN_LINE);
  for (size_t i = 0; i < line.size; i++) // a terminal would act on a control character
    buf_char(out, (unsigned char)line.data[i] < ' ' && line.data[i] != '\t' ? '?' : line.data[i]);
  buf_char(out, '\n');
  for (size_t i = 0; i < before - hidden; i++)
    if (!is_utf8_continuation(line.data[i]))
      buf_char(out, line.data[i] == '\t' ? '\t' : ' ');
  buf_text(out, "^\n");
}

void diags_render(const Diags *diags, Buf *out) {
  Cursor cursor = {0};
  vec_each (diag, &diags->list) {
    bool located = seek(&cursor, diag->location);
    buf_text(out, diag->location.source ? diag->location.source->name : "mirlab");
    if (located)
      buf_format(out, ":%zu:%zu", cursor.position.line, cursor.position.column);
    buf_format(out, ": %s: %.*s\n", SEVERITY_NAMES[diag->severity], STR_ARG(diag->message));
    if (located)
      diag_render_line(&cursor.position, out);
  }
}

void diags_flush(Diags *diags, FILE *stream) {
  Buf text = {0};
  diags_render(diags, &text);
  buf_flush(&text, stream);
  diags_free(diags);
}

void diags_to_json(const Diags *diags, Json *json) {
  Cursor cursor = {0};
  json_begin_array(json);
  vec_each (diag, &diags->list) {
    json_begin_object(json);
    json_text(json_key(json, "severity"), SEVERITY_NAMES[diag->severity]);
    if (diag->location.source)
      json_text(json_key(json, "file"), diag->location.source->name);
    if (seek(&cursor, diag->location)) {
      json_number(json_key(json, "line"), (int64_t)cursor.position.line);
      json_number(json_key(json, "column"), (int64_t)cursor.position.column);
    }
    json_str(json_key(json, "message"), diag->message);
    json_end_object(json);
  }
  json_end_array(json);
}
