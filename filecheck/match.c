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

// Has PCRE2 decide on the whole pattern. The last program is kept, as CHECK-DAG and CHECK-COUNT
// look for a pattern many times.
static MatchResult use_whole_program(Session *session, const Pattern *pattern) {
  Buf text = {0};
  match_write_regex(session, pattern, true, &text);
  bool known = str_equal(buf_view(&text), buf_view(&session->whole_text));
  SWAP(text, session->whole_text);
  buf_free(&text);
  if (session->whole_text.size > LIMIT_REGEX_ELEMENTS)
    return MATCH_GAVE_UP;
  if (!known) {
    Arena *scratch = &session->regexes.scratch;
    arena_clear(scratch);
    PosixTree tree =
        posix_parse(scratch, buf_view(&session->whole_text), session->options.ignore_case);
    program_free(session->whole_program);
    session->whole_program = tree.error ? NULL : program_compile(tree.root, true);
    if (!tree.error && !session->whole_program)
      return MATCH_GAVE_UP;
    vec_resize(&session->arena, &session->search.groups, tree.group_count + 1);
  }
  session->search.whole = session->whole_program;
  return session->whole_program ? MATCH_FOUND : MATCH_NOT_FOUND;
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
  if (result == MATCH_FOUND && !pattern->needs_whole_program) {
    result = search_run(search, range, match);
    // With a back-reference, LLVM divides a match by preferring earlier alternatives to longer
    // ones, as PCRE2 does.
    if (!search->last_backreference || !search->program_had_choice)
      return result;
  }
  if (result == MATCH_FOUND)
    result = use_whole_program(session, pattern);
  return result == MATCH_FOUND ? search_run(search, range, match) : result;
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

void match_write_key(const Session *session, const Pattern *pattern, Buf *key) {
  buf_char(key, (char)pattern->needs_whole_program);
  if (pattern->needs_whole_program)
    buf_str(key, (Str){session->whole_text.data, session->whole_text.size});
  else
    search_write_key(&session->search, key);
}
