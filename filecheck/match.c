#include "filecheck/match.h"

#include "filecheck/limits.h"

bool match_substitution(Session *session, const Piece *piece, Str *value) {
  Calculator *calculator = &session->calculator;
  if (piece->kind == PIECE_EXPRESSION) {
    session->scratch.size = 0;
    bool known = numeric_evaluate(calculator, &session->variables, piece->expression, false,
                                  &session->scratch);
    *value = buf_view(&session->scratch);
    return known;
  }
  if (variable_read(&session->variables, piece->used, &piece->used->string, value))
    return true;
  calculator->faults.count = 0;
  vec_push(&session->arena, &calculator->faults, piece->text);
  return false;
}

static void write_escaped(Buf *out, Str text) {
  for (size_t i = 0; i < text.size; i++) {
    if (strchr("()^$|*+?.[]\\{}", text.data[i]))
      buf_char(out, '\\');
    buf_char(out, text.data[i]);
  }
}

void match_write_regex(Session *session, const Pattern *pattern, bool substitute, Buf *out) {
  for (uint32_t i = 0; i < pattern->piece_count; i++) {
    const Piece *piece = &pattern->pieces[i];
    Str value;
    if (piece->group)
      buf_char(out, '(');
    if (piece->kind == PIECE_LITERAL)
      write_escaped(out, piece->text);
    else if (piece->kind == PIECE_REGEX)
      buf_str(out, piece->text);
    else if (piece->kind == PIECE_BACKREFERENCE)
      buf_format(out, "\\%u", pattern->pieces[piece->referenced_piece].group);
    else if (substitute && match_substitution(session, piece, &value))
      write_escaped(out, value);
    if (piece->group)
      buf_char(out, ')');
  }
}

// MATCH_FOUND means that the search is ready to run.
static MatchResult add_pieces(Session *session, const Pattern *pattern) {
  TextSearch *search = &session->search;
  search_clear(search);
  vec_reserve(&session->arena, &session->marks, pattern->piece_count);
  PieceMarks *marks = session->marks.items;
  bool empty = true;
  for (uint32_t i = 0; i < pattern->piece_count; i++) {
    const Piece *piece = &pattern->pieces[i];
    Str value = piece->text;
    if (piece->defined)
      marks[i].start = search_mark(search);
    if (piece->kind == PIECE_BACKREFERENCE) {
      search_add_backreference(search, marks[piece->referenced_piece].start,
                               marks[piece->referenced_piece].end);
    } else if (piece->kind == PIECE_REGEX) {
      if (piece->regex)
        search_add_regex(search, piece->regex);
    } else if (piece->kind == PIECE_LITERAL || match_substitution(session, piece, &value)) {
      search_add_literal(search, value);
    } else {
      return MATCH_INVALID;
    }
    if (piece->defined)
      marks[i].end = search_mark(search);
    empty &= !value.size && !piece->group;
    if (search->steps.count > LIMIT_REGEX_ELEMENTS)
      return MATCH_GAVE_UP;
  }
  // To LLVM an empty regex is invalid, and an invalid one matches nothing.
  return empty || pattern->never_matches || search->too_long ? MATCH_NOT_FOUND : MATCH_FOUND;
}

// `groups` are those of the whole regex in the range; without them the search's marks are used.
static void define_variables(Session *session, const Pattern *pattern, Span range,
                             const Span *groups) {
  const TextSearch *search = &session->search;
  const char *base = search->input.data + (groups ? range.start : 0);
  for (uint32_t i = 0; i < pattern->piece_count; i++) {
    const Piece *piece = &pattern->pieces[i];
    if (!piece->defined)
      continue;
    const PieceMarks *marks = &session->marks.items[i];
    Span span =
        groups ? groups[piece->group]
               : (Span){search_position(search, marks->start), search_position(search, marks->end)};
    variable_bind(&session->variables,
                  piece->defines_number ? &piece->defined->number : &piece->defined->string,
                  str_between(base + span.start, base + span.end));
  }
}

static bool find_as_whole_regex(Session *session, const Pattern *pattern, Span range, Span *match) {
  WholeRegex *whole = &session->whole;
  RegexEngine *engine = &session->search.engine;
  Str subject = span_text(session->input.content, range);
  Buf text = {0};
  match_write_regex(session, pattern, true, &text);
  if (!whole_regex_set(whole, &text, session->options.ignore_case))
    engine->steps_left = -1;
  Span found, again;
  if (engine->steps_left < 0 || !whole_regex_find(whole, engine, subject, &found))
    return false;
  *match = (Span){range.start + found.start, range.start + found.end};
  // Without a back-reference, LLVM divides a match as the search does.
  bool by_search = !whole->has_backreference &&
                   search_run(&session->search, range, match->start, &again) &&
                   again.start == match->start && again.end == match->end;
  if (!by_search && !whole->has_backreference &&
      !whole_regex_divide(whole, engine, subject, &found))
    return false;
  define_variables(session, pattern, range, by_search ? NULL : whole->groups.items);
  return true;
}

static bool find_and_define(Session *session, const Pattern *pattern, Span range, Span *match) {
  TextSearch *search = &session->search;
  if (pattern->has_numbered_backreference)
    return find_as_whole_regex(session, pattern, range, match);
  if (!search_run(search, range, range.start, match))
    return false;
  // With a back-reference LLVM, like PCRE2, prefers earlier alternatives to longer ones, and does
  // not match ^ at the end of the range.
  if (pattern->has_quirk ||
      (search->last_backreference && (search->program_had_choice || match->end == range.end)))
    return find_as_whole_regex(session, pattern, range, match);
  define_variables(session, pattern, range, NULL);
  return true;
}

static MatchResult find_within_limit(Session *session, const Pattern *pattern, Span range,
                                     Span *match) {
  RegexEngine *engine = &session->search.engine;
  int64_t spare = engine->steps_left;
  engine->steps_left += (int64_t)(range.end - range.start) * LIMIT_REGEX_STEPS_PER_BYTE;
  bool found = find_and_define(session, pattern, range, match);
  engine->steps_left = MIN(spare, engine->steps_left);
  if (engine->steps_left < 0)
    return MATCH_GAVE_UP;
  return found ? MATCH_FOUND : MATCH_NOT_FOUND;
}

MatchResult match_pattern(Session *session, const Pattern *pattern, Span range, Span *match) {
  if (pattern->kind == DIRECTIVE_END) {
    *match = (Span){range.end, range.end};
    return MATCH_FOUND;
  }
  if (pattern->has_substitutions && pattern->line)
    session->variables.line = pattern->line;
  MatchResult result = add_pieces(session, pattern);
  if (result == MATCH_FOUND)
    result = find_within_limit(session, pattern, range, match);
  if (result == MATCH_FOUND) {
    match->start += pattern->kind == DIRECTIVE_EMPTY; // past the newline that precedes the line
  } else if (result == MATCH_GAVE_UP) {
    message_error(&session->printer, pattern->source, pattern->location,
                  "pattern exceeds the limit on regex size or work");
    session->stopped = FILECHECK_ERROR;
  }
  return result;
}
