#include "filecheck/message.h"

enum { TAB_STOP = 8, FLUSH_BYTES = 64 * 1024 };

static void find_line_starts(Arena *arena, Text *text) {
  vec_push(arena, &text->line_starts, 0);
  for (size_t at = 0; at < text->content.size; at++)
    if (text->content.data[at] == '\n')
      vec_push(arena, &text->line_starts, at + 1);
}

Place text_place(Arena *arena, Text *text, const char *at) {
  if (!text->line_starts.count)
    find_line_starts(arena, text);
  size_t offset = at - text->content.data, low = 0;
  for (size_t high = text->line_starts.count; high - low > 1;) {
    size_t middle = low + (high - low) / 2;
    if (text->line_starts.items[middle] <= offset)
      low = middle;
    else
      high = middle;
  }
  // A carriage return restarts the columns, but is not counted as a line.
  const char *start = text->content.data + text->line_starts.items[low];
  const char *carriage_return = memrchr(start, '\r', at - start);
  return (Place){low + 1, carriage_return ? at - carriage_return : at - start + 1};
}

void printer_color(Printer *printer, const char *color) {
  if (printer->color)
    buf_text(&printer->out, color);
}

void printer_colored(Printer *printer, const char *color, const char *text) {
  printer_color(printer, color);
  buf_text(&printer->out, text);
  printer_color(printer, COLOR_RESET);
}

void printer_flush_if_full(Printer *printer) {
  if (printer->out.size >= FLUSH_BYTES)
    buf_flush(&printer->out, printer->stream);
}

static size_t width_at(Str line, size_t index, size_t column) {
  return index < line.size && line.data[index] == '\t' ? TAB_STOP - column % TAB_STOP : 1;
}

// Returns whether it is all ASCII.
static bool print_line(Buf *out, Str line) {
  bool ascii = true;
  for (size_t i = 0, column = 0; i < line.size; i++) {
    size_t width = width_at(line, i, column);
    if (line.data[i] == '\t')
      buf_repeat(out, ' ', width);
    else
      buf_char(out, line.data[i]);
    column += width;
    ascii &= (unsigned char)line.data[i] <= INT8_MAX;
  }
  buf_char(out, '\n');
  return ascii;
}

static void print_caret(Printer *printer, Str line, size_t caret, size_t size) {
  size_t end = MAX(caret + 1, MIN(caret + size, line.size));
  printer_color(printer, COLOR_GREEN);
  for (size_t i = 0, column = 0; i < end; i++) {
    size_t width = width_at(line, i, column);
    buf_repeat(&printer->out, i < caret ? ' ' : i == caret ? '^' : '~', width);
    column += width;
  }
  buf_char(&printer->out, '\n');
  printer_color(printer, COLOR_RESET);
}

void message_print(Printer *printer, Text *text, Str where, MessageKind kind, Str message) {
  static const struct {
    char color[12], label[12];
  } KINDS[] = {[MESSAGE_ERROR] = {COLOR_RED, "error: "},
               [MESSAGE_REMARK] = {COLOR_BLUE, "remark: "},
               [MESSAGE_NOTE] = {COLOR_GREY, "note: "}};
  Buf *out = &printer->out;
  Place place = text_place(printer->arena, text, where.data);
  printer_color(printer, COLOR_BOLD);
  buf_format(out, "%s:%zu:%zu: ", text->name, place.line, place.column);
  printer_color(printer, COLOR_RESET);
  printer_colored(printer, KINDS[kind].color, KINDS[kind].label);
  printer_color(printer, COLOR_BOLD);
  buf_str(out, message);
  buf_char(out, '\n');
  printer_color(printer, COLOR_RESET);

  const char *line_end = where.data;
  while (line_end < str_end(text->content) && !is_line_break(*line_end))
    line_end++;
  Str line = str_between(where.data - (place.column - 1), line_end);
  if (print_line(out, line))
    print_caret(printer, line, place.column - 1, where.size);
  printer_flush_if_full(printer);
}

static void print_error(Printer *printer, Text *text, const char *at, const char *format,
                        va_list arguments) {
  message_print(printer, text, (Str){at, 0}, MESSAGE_ERROR,
                str_vformat(printer->arena, format, arguments));
}

bool message_error(Printer *printer, Text *text, const char *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_error(printer, text, at, format, arguments);
  va_end(arguments);
  return false;
}

bool message_spaced_error(Printer *printer, Text *text, const char *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_error(printer, text, at, format, arguments);
  va_end(arguments);
  buf_char(&printer->out, '\n');
  return false;
}
