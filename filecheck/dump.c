#include "filecheck/dump.h"

#include "filecheck/report.h"

#include <stdlib.h>

enum { LABEL_MARGIN = 3, ELLIPSIS_LINES = 3 };

#define NO_LINE SIZE_MAX
#define LINE_END SIZE_MAX

typedef struct Style {
  char lead;
  bool is_error; // for --dump-input-filter=error
  char color[12], note[44];
} Style;

static const Style STYLES[] = {
    [OUTCOME_EXPECTED_FOUND] = {'^', false, COLOR_GREEN, ""},
    [OUTCOME_EXCLUDED_FOUND] = {'!', true, COLOR_RED, "error: no match expected"},
    [OUTCOME_WRONG_LINE] = {'!', true, COLOR_RED, "error: match on wrong line"},
    [OUTCOME_DISCARDED] = {'!', false, COLOR_CYAN, "discard: overlaps earlier match"},
    [OUTCOME_EXCLUDED_ABSENT] = {'X', false, COLOR_GREEN, ""},
    [OUTCOME_EXPECTED_ABSENT] = {'X', true, COLOR_RED, "error: no match found"},
    [OUTCOME_INVALID_PATTERN] = {'X', true, COLOR_RED, "error: match failed for invalid pattern"},
    [OUTCOME_FUZZY] = {'?', true, COLOR_MAGENTA, "possible intended match"},
};

// An annotation, placed. It has a row under each line from start.line to last_line.
typedef struct Marker {
  const Annotation *annotation;
  Str label;
  Place start;
  size_t last_line, end_column;
} Marker;

typedef struct Dump {
  Session *session;
  Printer *printer;
  Marker *markers;            // by first line
  size_t count, begun;        // the first `begun` of them start at or before the current line
  VEC(const Marker *) active; // those under the current line, in the order they were made
  size_t label_width;
  size_t line;
  size_t previous_chosen, next_chosen; // the nearest lines that the filter chooses
  Buf matched;                         // for each column of the line, whether a good match has it
} Dump;

static void write_label(Session *session, const Pattern *pattern, Buf *label) {
  static const char NAMES[][6] = {
      [DIRECTIVE_PLAIN] = "check", [DIRECTIVE_NEXT] = "next", [DIRECTIVE_SAME] = "same",
      [DIRECTIVE_NOT] = "not",     [DIRECTIVE_DAG] = "dag",   [DIRECTIVE_LABEL] = "label",
      [DIRECTIVE_EMPTY] = "empty", [DIRECTIVE_END] = "eof"};
  buf_format(label, "%s:", pattern->count > 1 ? "count" : NAMES[pattern->kind]);
  if (pattern->source->implicit_number)
    buf_format(label, "imp%u", pattern->source->implicit_number);
  else
    buf_u64(label, text_place(&session->arena, pattern->source, pattern->location).line);
}

static Marker place_marker(Session *session, const Annotation *annotation) {
  const char *input = session->input.content.data;
  Place start = text_place(&session->arena, &session->input, input + annotation->span.start);
  Place end = text_place(&session->arena, &session->input, input + annotation->span.end);
  // A range that ends where a line starts has nothing on that line.
  bool ends_earlier = end.line > start.line && end.column == 1;
  return (Marker){annotation, .start = start, .last_line = end.line - ends_earlier,
                  .end_column = ends_earlier ? LINE_END : end.column};
}

static int compare_markers(const void *first, const void *second) {
  const Marker *a = first, *b = second;
  return a->start.line != b->start.line ? COMPARE(a->start.line, b->start.line)
                                        : COMPARE(a->annotation, b->annotation);
}

static void make_markers(Dump *dump) {
  Session *session = dump->session;
  Arena *arena = &session->arena;
  Map totals = {0}, numbered = {0};
  vec_each (annotation, &session->annotations) {
    map_slot_number(arena, &totals, (uintptr_t)annotation->pattern->location)->number++;
  }
  dump->markers = arena_array(arena, Marker, session->annotations.count);
  vec_each (annotation, &session->annotations) {
    uintptr_t key = (uintptr_t)annotation->pattern->location;
    Buf label = {0};
    write_label(session, annotation->pattern, &label);
    if (map_find_number(&totals, key)->number > 1) {
      buf_char(&label, '\'');
      buf_u64(&label, map_slot_number(arena, &numbered, key)->number++);
    }
    dump->label_width = MAX(dump->label_width, label.size);
    Marker *marker = &dump->markers[dump->count++];
    *marker = place_marker(session, annotation);
    marker->label = buf_finish(&label, arena);
  }
  qsort(dump->markers, dump->count, sizeof(Marker), compare_markers);
}

// The first line that the filter chooses, from the current one on. `active` holds only markers
// that began on earlier lines.
static size_t find_chosen_line(const Dump *dump) {
  FileCheckFilter filter = dump->session->options.dump_filter;
  if (filter == FILECHECK_FILTER_ALL ||
      (filter == FILECHECK_FILTER_ANNOTATION_FULL && dump->active.count))
    return dump->line;
  for (size_t i = dump->begun; i < dump->count; i++)
    if (filter != FILECHECK_FILTER_ERROR || STYLES[dump->markers[i].annotation->outcome].is_error)
      return dump->markers[i].start.line;
  return NO_LINE;
}

static int compare_ages(const void *first, const void *second) {
  const Marker *a = *(const Marker *const *)first, *b = *(const Marker *const *)second;
  return COMPARE(a->annotation, b->annotation);
}

// Moves to the next line, and returns whether it is near enough to a chosen one to be shown.
static bool advance(Dump *dump) {
  size_t line = ++dump->line, context = dump->session->options.dump_context;
  vec_keep(marker, &dump->active, (*marker)->last_line >= line);
  uint32_t kept = dump->active.count;
  if (dump->next_chosen < line)
    dump->next_chosen = find_chosen_line(dump);
  if (dump->next_chosen == line)
    dump->previous_chosen = line;
  while (dump->begun < dump->count && dump->markers[dump->begun].start.line == line)
    vec_push(&dump->session->arena, &dump->active, &dump->markers[dump->begun++]);
  if (kept && dump->active.count > kept)
    vec_sort(&dump->active, compare_ages);
  return (dump->previous_chosen && line - dump->previous_chosen <= context) ||
         (dump->next_chosen != NO_LINE && dump->next_chosen - line <= context);
}

// The columns that the marker covers on the current line: at least one.
static Span columns_of(const Dump *dump, const Marker *marker, size_t width) {
  size_t start = marker->start.line == dump->line ? marker->start.column : 1;
  size_t end = MIN(marker->last_line == dump->line ? marker->end_column : LINE_END, width + 1);
  return (Span){start, MAX(start + 1, end)};
}

// Under -v, colour sets off the text that no directive matched.
static void print_highlighted(Dump *dump, Str line) {
  dump->matched.size = 0;
  buf_repeat(&dump->matched, false, line.size + 2);
  vec_each (marker, &dump->active) {
    Span columns = columns_of(dump, *marker, line.size);
    if ((*marker)->annotation->outcome == OUTCOME_EXPECTED_FOUND)
      memset(dump->matched.data + columns.start, true, columns.end - columns.start);
  }
  printer_color(dump->printer, COLOR_ON_CYAN);
  for (size_t i = 0; i < line.size; i++) {
    if (dump->matched.data[i + 1] != dump->matched.data[i])
      printer_color(dump->printer, dump->matched.data[i + 1] ? COLOR_RESET : COLOR_ON_CYAN);
    buf_char(&dump->printer->out, line.data[i] == '\n' ? ' ' : line.data[i]);
  }
}

static void print_marker(Dump *dump, const Marker *marker, size_t width) {
  Buf *out = &dump->printer->out;
  const Annotation *annotation = marker->annotation;
  const Style *style = &STYLES[annotation->outcome];
  Span columns = columns_of(dump, marker, width);
  bool first_row = marker->start.line == dump->line;
  // A note that has no range of its own, such as a variable's value, points at nothing.
  bool pointless = annotation->note.size && annotation->span.start == annotation->span.end;
  printer_color(dump->printer, style->color);
  buf_str(out, marker->label);
  buf_repeat(out, ' ', dump->label_width - marker->label.size + 1 + columns.start);
  buf_char(out, !first_row ? '~' : pointless ? ' ' : style->lead);
  buf_repeat(out, '~', columns.end - columns.start - 1);
  Str note = annotation->note.size ? annotation->note : str_from(style->note);
  if (first_row && note.size) {
    buf_repeat(out, ' ', MAX(width + 1, columns.end) - columns.end + 1);
    buf_str(out, note);
  }
  buf_char(out, '\n');
  printer_color(dump->printer, COLOR_RESET);
}

// The line includes its newline, which is shown as a space.
static void print_line(Dump *dump, Str line) {
  Printer *printer = dump->printer;
  printer_color(printer, COLOR_GREY);
  buf_format(&printer->out, "%*zu: ", (int)dump->label_width, dump->line);
  printer_color(printer, COLOR_RESET COLOR_BOLD);
  if (printer->color && dump->session->options.verbose) {
    print_highlighted(dump, line);
  } else {
    buf_str(&printer->out, line);
    if (str_ends_with(line, "\n"))
      printer->out.data[printer->out.size - 1] = ' ';
  }
  printer_color(printer, COLOR_RESET);
  buf_char(&printer->out, '\n');
  vec_each (marker, &dump->active)
    print_marker(dump, *marker, line.size);
}

static void print_ellipsis(Dump *dump) {
  for (int i = 0; i < ELLIPSIS_LINES; i++) {
    printer_color(dump->printer, COLOR_GREY);
    buf_format(&dump->printer->out, "%*s", (int)dump->label_width, ".");
    printer_color(dump->printer, COLOR_RESET);
    buf_char(&dump->printer->out, '\n');
  }
}

// Lines that are not to be shown are printed all the same, until they prove to take more rows
// than the ellipsis that then replaces them.
static void print_lines(Dump *dump) {
  Buf *out = &dump->printer->out;
  size_t hidden_rows = 0, hidden_start = out->size;
  for (Str rest = dump->session->input.content; rest.size || dump->begun < dump->count;) {
    const char *newline = memchr(rest.data, '\n', rest.size);
    Str line = newline ? str_between(rest.data, newline + 1) : rest;
    rest = str_drop(rest, line.size);
    if (advance(dump)) {
      print_line(dump, line);
      printer_flush_if_full(dump->printer);
      hidden_rows = 0;
      hidden_start = out->size;
    } else if (hidden_rows <= ELLIPSIS_LINES) {
      hidden_rows += 1 + dump->active.count;
      if (hidden_rows <= ELLIPSIS_LINES) {
        print_line(dump, line);
      } else {
        out->size = hidden_start;
        print_ellipsis(dump);
      }
    }
  }
}

void dump_annotated_input(Session *session) {
  Dump dump = {session, .printer = &session->printer};
  make_markers(&dump);
  Str input = session->input.content;
  const char *last = str_end(input) - (input.size > 0);
  size_t line_count = text_place(&session->arena, &session->input, last).line;
  size_t number_width = str_format(&session->arena, "%zu", line_count).size;
  dump.label_width = MAX(dump.label_width, number_width) + LABEL_MARGIN;
  buf_format(&session->printer.out,
             "\nInput file: %s\nCheck file: %s\n\n"
             "-dump-input=help explains the following input dump.\n\nInput was:\n<<<<<<\n",
             session->input.name, session->check_name);
  printer_colored(dump.printer, COLOR_BOLD, "");
  print_lines(&dump);
  buf_text(&session->printer.out, ">>>>>>\n");
  buf_free(&dump.matched);
}

static void explain_mark(Printer *printer, const char *mark, const char *meaning) {
  enum { MARK_WIDTH = 7 };
  buf_text(&printer->out, "  - ");
  printer_colored(printer, COLOR_BOLD, mark);
  buf_repeat(&printer->out, ' ', MARK_WIDTH - strlen(mark));
  for (Str rest = str_from(meaning); rest.size;) {
    Str line = str_cut(&rest, '\n');
    buf_format(&printer->out, "%.*s\n%s", STR_ARG(line), rest.size ? "           " : "");
  }
}

void dump_explain(Printer *printer) {
  static const struct {
    char color[12], meaning[16];
  } COLORS[] = {{COLOR_GREEN, "success"},
                {COLOR_RED, "error"},
                {COLOR_MAGENTA, "fuzzy match"},
                {COLOR_CYAN, "discarded match"},
                {COLOR_ON_CYAN, "unmatched input"}};
  buf_text(&printer->out, "The following description was requested by -dump-input=help to\n"
                          "explain the input dump printed by FileCheck.\n\n"
                          "Related command-line options:\n\n"
                          "  - -dump-input=<value> enables or disables the input dump\n"
                          "  - -dump-input-filter=<value> filters the input lines\n"
                          "  - -dump-input-context=<N> adjusts the context of filtered lines\n"
                          "  - -v and -vv add more annotations\n"
                          "  - -color forces colors to be enabled both in the dump and below\n"
                          "  - -help documents the above options in more detail\n\n"
                          "These options can also be set via FILECHECK_OPTS.  For example, for\n"
                          "maximum debugging output on failures:\n\n"
                          "  $ FILECHECK_OPTS='-dump-input-filter=all -vv -color' ninja check\n\n"
                          "Input dump annotation format:\n\n");
  explain_mark(printer, "L:",
               "labels line number L of the input file\n"
               "An extra space is added after each input line to represent the\n"
               "newline character");
  explain_mark(printer, "T:L",
               "labels the only match result for either (1) a pattern of type T from\n"
               "line L of the check file if L is an integer or (2) the I-th implicit\n"
               "pattern if L is \"imp\" followed by an integer I (index origin one)");
  explain_mark(printer, "T:L'N", "labels the Nth match result for such a pattern");
  explain_mark(printer, "^~~", "marks good match (reported if -v)");
  explain_mark(printer, "!~~",
               "marks bad match, such as:\n"
               "- CHECK-NEXT on same line as previous match (error)\n"
               "- CHECK-NOT found (error)\n"
               "- CHECK-DAG overlapping match (discarded, reported if -vv)");
  explain_mark(printer, "X~~",
               "marks search range when no match is found, such as:\n"
               "- CHECK-NEXT not found (error)\n"
               "- CHECK-NOT not found (success, reported if -vv)\n"
               "- CHECK-DAG not found after discarded matches (error)");
  explain_mark(printer, "?", "marks fuzzy match when no match is found");
  explain_mark(printer, "...",
               "indicates elided input lines and annotations, as specified by\n"
               "-dump-input-filter and -dump-input-context");
  for (size_t i = 0; i < COUNT_OF(COLORS); i++) {
    buf_text(&printer->out, i ? ", " : "  - colors ");
    printer_colored(printer, COLORS[i].color, COLORS[i].meaning);
  }
  buf_char(&printer->out, '\n');
}
