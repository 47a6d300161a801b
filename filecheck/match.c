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

static MatchResult add_pieces(Session *session, const Pattern *pattern) {
  Search *search = &session->search;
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

// The last one is kept, as CHECK-DAG and CHECK-COUNT look for a pattern many times.
static MatchResult prepare_whole_regex(Session *session, const Pattern *pattern) {
  WholeRegex *whole = &session->whole;
  Buf text = {0};
  match_write_regex(session, pattern, true, &text);
  bool known = str_equal(buf_view(&text), buf_view(&whole->text));
  SWAP(text, whole->text);
  buf_free(&text);
  if (whole->text.size > LIMIT_REGEX_ELEMENTS)
    return MATCH_GAVE_UP;
  if (!known) {
    arena_clear(&whole->arena);
    PosixTree tree =
        posix_parse(&whole->arena, buf_view(&whole->text), session->options.ignore_case);
    program_free(whole->program);
    whole->program = tree.error ? NULL : program_compile(tree.root, true);
    whole->automaton = whole->program ? automaton_build(&whole->arena, tree.root) : NULL;
    if (!tree.error && !whole->automaton)
      return MATCH_GAVE_UP;
    vec_resize(&session->arena, &session->search.groups, tree.group_count + 1);
  }
  return whole->program ? MATCH_FOUND : MATCH_NOT_FOUND;
}

static MatchResult search_whole_regex(Session *session, const Pattern *pattern, Span range,
                                      Span *match) {
  MatchResult result = prepare_whole_regex(session, pattern);
  if (result != MATCH_FOUND)
    return result;
  session->search.whole = &session->whole;
  return search_run(&session->search, range, match);
}

static void define_variables(Session *session, const Pattern *pattern) {
  const Search *search = &session->search;
  for (uint32_t i = 0; i < pattern->piece_count; i++) {
    const Piece *piece = &pattern->pieces[i];
    if (!piece->defined)
      continue;
    const PieceMarks *marks = &session->marks.items[i];
    Span span = search->whole ? search->groups.items[piece->group]
                              : (Span){search_position(search, marks->start),
                                       search_position(search, marks->end)};
    variable_bind(&session->variables,
                  piece->defines_number ? &piece->defined->number : &piece->defined->string,
                  str_between(search->input.data + span.start, search->input.data + span.end));
  }
}

static MatchResult run_search(Session *session, const Pattern *pattern, Span range, Span *match) {
  Search *search = &session->search;
  MatchResult result = add_pieces(session, pattern);
  if (result != MATCH_FOUND)
    return result;
  if (pattern->has_numbered_backreference)
    return search_whole_regex(session, pattern, range, match);
  result = search_run(search, range, match);
  // With a back-reference LLVM, like PCRE2, prefers earlier alternatives to longer ones, and does
  // not match ^ at the end of the range.
  bool backtracks = search->last_backreference != 0;
  if (result != MATCH_FOUND ||
      !(pattern->has_fragile_anchor ||
        (backtracks && (search->program_had_choice || match->end == range.end))))
    return result;
  Span first = *match;
  result = search_whole_regex(session, pattern, range, match);
  if (!backtracks && first.start == match->start && first.end == match->end)
    search->whole = NULL; // the match stands, and the steps have divided it rightly
  return result;
}

MatchResult match_pattern(Session *session, const Pattern *pattern, Span range, Span *match) {
  if (pattern->kind == DIRECTIVE_END) {
    *match = (Span){range.end, range.end};
    return MATCH_FOUND;
  }
  if (pattern->has_substitutions && pattern->line)
    session->variables.line = pattern->line;
  MatchResult result = run_search(session, pattern, range, match);
  if (result == MATCH_FOUND) {
    define_variables(session, pattern);
    match->start += pattern->kind == DIRECTIVE_EMPTY; // past the newline that precedes the line
  } else if (result == MATCH_GAVE_UP) {
    message_error(&session->printer, pattern->source, pattern->location,
                  "pattern exceeds the limit on regex size or work");
    session->stopped = FILECHECK_ERROR;
  }
  return result;
}
