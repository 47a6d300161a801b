#include "filecheck/report.h"

#include "filecheck/fuzzy.h"

// One search's outcome, and where it is to be told.
typedef struct Report {
  Session *session;
  const Pattern *pattern;
  Outcome outcome;
  bool print;
} Report;

static bool annotates(const Session *session) {
  return session->options.dump != FILECHECK_DUMP_NEVER;
}

static void annotate(const Report *report, Span span, Str note) {
  Session *session = report->session;
  if (annotates(session))
    vec_push(&session->arena, &session->annotations,
             (Annotation){report->pattern, report->outcome, span, note});
}

static void print_note(Session *session, Span span, Str note) {
  Str where = {session->input.content.data + span.start, span.end - span.start};
  message_print(&session->printer, &session->input, where, MESSAGE_NOTE, note);
}

static void add_note(const Report *report, Span span, Str note) {
  annotate(report, span, note);
  if (report->print)
    print_note(report->session, span, note);
}

static Span point(size_t offset) { return (Span){offset, offset}; }

static void print_headline(const Report *report, uint32_t repetition, bool found) {
  const Pattern *pattern = report->pattern;
  bool excluded = pattern->kind == DIRECTIVE_NOT;
  Buf line = {0};
  if (pattern->kind == DIRECTIVE_END)
    buf_text(&line, "implicit EOF");
  else
    buf_format(&line, "%.*s%s%s", STR_ARG(*pattern->prefix),
               pattern->count > 1 ? "-COUNT" : directive_suffix(pattern->kind),
               pattern->literal_modifier ? "{LITERAL}" : "");
  buf_format(&line, ": %s string %s in input", excluded ? "excluded" : "expected",
             found ? "found" : "not found");
  if (pattern->count > 1)
    buf_format(&line, " (%u out of %u)", repetition, pattern->count);
  message_print(&report->session->printer, pattern->source, (Str){pattern->location, 0},
                found == excluded ? MESSAGE_ERROR : MESSAGE_REMARK, buf_view(&line));
  buf_free(&line);
}

static bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"'; }

static void write_quoted(Buf *out, Str text, bool escape) {
  buf_char(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (!escape || (is_plain(c) && c != '\\'))
      buf_char(out, c);
    else if (c == '\\' || c == '"' || c == '\t' || c == '\n')
      buf_format(out, "\\%c", c == '\t' ? 't' : c == '\n' ? 'n' : c);
    else
      buf_format(out, "\\%03o", (unsigned char)c);
  }
  buf_char(out, '"');
}

static void note_substitutions(const Report *report, size_t at) {
  for (uint32_t i = 0; i < report->pattern->piece_count; i++) {
    const Piece *piece = &report->pattern->pieces[i];
    Str value;
    if (!piece_is_substitution(piece) || !match_substitution(report->session, piece, &value))
      continue;
    bool escape = false;
    for (size_t j = 0; j < value.size; j++)
      escape |= !is_plain(value.data[j]);
    Buf note = {0};
    buf_text(&note, "with ");
    write_quoted(&note, piece->text, true);
    buf_text(&note, " equal to ");
    write_quoted(&note, value, escape);
    buf_text(&note, escape ? " (escaped value)" : "");
    add_note(report, point(at), buf_finish(&note, &report->session->arena));
  }
}

typedef struct Capture {
  const Binding *binding;
  bool is_number;
  Str name;
} Capture;

static int compare_captures(const void *first, const void *second) {
  const Capture *a = first, *b = second;
  if (a->binding->text != b->binding->text)
    return a->binding->text < b->binding->text ? -1 : 1;
  return a->is_number != b->is_number ? a->is_number - b->is_number : str_compare(a->name, b->name);
}

static void note_captures(const Report *report) {
  Session *session = report->session;
  VEC(Capture) captures = {0};
  for (uint32_t i = 0; i < report->pattern->piece_count; i++) {
    const Piece *piece = &report->pattern->pieces[i];
    if (piece->defined)
      vec_push(&session->arena, &captures,
               (Capture){piece->defines_number ? &piece->defined->number : &piece->defined->string,
                         piece->defines_number, piece->defined->name});
  }
  vec_sort(&captures, compare_captures);
  vec_each (capture, &captures) {
    if (capture > captures.items && capture[-1].binding == capture->binding)
      continue;
    size_t start = capture->binding->text - session->input.content.data;
    add_note(report, (Span){start, start + capture->binding->size},
             str_format(&session->arena, "captured var \"%.*s\"", STR_ARG(capture->name)));
  }
}

void report_found(Session *session, const Pattern *pattern, uint32_t repetition, Span match) {
  const FileCheckOptions *options = &session->options;
  bool failure = pattern->kind == DIRECTIVE_NOT;
  if (!failure && !(pattern->kind == DIRECTIVE_END ? options->very_verbose : options->verbose))
    return;
  Report report = {session, pattern, failure ? OUTCOME_EXCLUDED_FOUND : OUTCOME_EXPECTED_FOUND,
                   failure || !annotates(session)};
  annotate(&report, match, (Str){0});
  if (report.print) {
    print_headline(&report, repetition, true);
    print_note(session, match, STR("found here"));
  }
  note_substitutions(&report, match.start);
  note_captures(&report);
}

static void report_faults(const Report *report, size_t at) {
  Session *session = report->session;
  for (uint32_t i = 0; i < report->pattern->piece_count; i++) {
    const Piece *piece = &report->pattern->pieces[i];
    Str value;
    if (!piece_is_substitution(piece) || match_substitution(session, piece, &value))
      continue;
    vec_each (name, &session->calculator.faults) {
      Str message =
          name->size ? str_format(&session->arena, "undefined variable: %.*s", STR_ARG(*name))
                     : STR("unable to substitute variable or numeric expression: overflow error");
      message_print(&session->printer, report->pattern->source,
                    (Str){name->size ? name->data : piece->text.data, 0}, MESSAGE_ERROR, message);
      annotate(report, point(at), message);
    }
  }
}

static void suggest_match(Session *session, const Pattern *pattern, Span range) {
  Buf regex = {0};
  if (!pattern->fixed)
    match_write_regex(session, pattern, false, &regex);
  Str searched = span_text(session->input.content, range);
  size_t offset = fuzzy_find(&session->arena, searched,
                             pattern->fixed ? pattern->pieces[0].text : buf_view(&regex));
  buf_free(&regex);
  if (!offset)
    return;
  annotate(&(Report){session, pattern, OUTCOME_FUZZY, true}, point(range.start + offset), (Str){0});
  print_note(session, point(range.start + offset), STR("possible intended match here"));
}

void report_absent(Session *session, const Pattern *pattern, uint32_t repetition, Span range,
                   MatchResult result) {
  bool expected = pattern->kind != DIRECTIVE_NOT, invalid = result == MATCH_INVALID;
  if (result == MATCH_GAVE_UP || (!expected && !invalid && !session->options.very_verbose))
    return;
  Report report = {session, pattern, expected ? OUTCOME_EXPECTED_ABSENT : OUTCOME_EXCLUDED_ABSENT,
                   expected || invalid || !annotates(session)};
  if (invalid)
    report.outcome = OUTCOME_INVALID_PATTERN;
  annotate(&report, range, (Str){0});
  if (invalid) {
    report_faults(&report, range.start);
  } else if (report.print) {
    print_headline(&report, repetition, false);
    print_note(session, point(range.start), STR("scanning from here"));
  }
  note_substitutions(&report, range.start);
  if (expected)
    suggest_match(session, pattern, range);
}

// Changes the outcome of the latest annotations, which are all of one pattern.
static void revise_annotations(Session *session, Outcome outcome) {
  Annotation *items = session->annotations.items;
  uint32_t count = session->annotations.count;
  for (uint32_t i = count; i-- && items[i].pattern == items[count - 1].pattern;) {
    if (items[i].outcome == outcome)
      break;
    items[i].outcome = outcome;
  }
}

void report_wrong_line(Session *session, const Pattern *pattern, size_t previous_end, Span match,
                       unsigned line_breaks, size_t next_line) {
  bool same = pattern->kind == DIRECTIVE_SAME;
  message_error(&session->printer, pattern->source, pattern->location, "%.*s%s: is %s",
                STR_ARG(*pattern->prefix), directive_suffix(pattern->kind),
                same          ? "not on the same line as the previous match"
                : line_breaks ? "not on the line after the previous match"
                              : "on the same line as previous match");
  print_note(session, point(match.start), STR("'next' match was here"));
  print_note(session, point(previous_end), STR("previous match ended here"));
  if (!same && line_breaks)
    print_note(session, point(next_line), STR("non-matching line after previous match is here"));
  if (session->options.verbose)
    revise_annotations(session, OUTCOME_WRONG_LINE);
  else
    annotate(&(Report){session, pattern, OUTCOME_WRONG_LINE, true}, match, (Str){0});
}

void report_discarded(Session *session, Span earlier) {
  if (annotates(session))
    revise_annotations(session, OUTCOME_DISCARDED);
  else
    print_note(session, earlier, STR("match discarded, overlaps earlier DAG match here"));
}
