#include "filecheck/whole.h"

#include "filecheck/limits.h"

bool whole_regex_set(WholeRegex *whole, Buf *text, bool ignore_case) {
  if (str_equal(buf_view(text), buf_view(&whole->text))) {
    buf_free(text);
    return true;
  }
  whole_regex_free(whole);
  *whole = (WholeRegex){.text = *text, .ends = whole->ends};
  if (text->size > LIMIT_REGEX_ELEMENTS)
    return false;
  PosixTree tree = posix_parse(&whole->arena, buf_view(&whole->text), ignore_case);
  if (tree.error)
    return true;
  whole->has_backreference = posix_contains(tree.root, POSIX_BACKREFERENCE);
  vec_resize(&whole->arena, &whole->groups, tree.group_count + 1);
  whole->program = program_compile(tree.root, true);
  whole->automaton = automaton_build(&whole->arena, tree.root);
  return whole->program && whole->automaton;
}

bool whole_regex_divide(WholeRegex *whole, RegexEngine *engine, Str subject, Span *match) {
  if (!program_longest(engine, whole->program, subject, match->start, &whole->ends,
                       whole->groups.items, whole->groups.count - 1))
    return false;
  *match = whole->groups.items[0];
  return true;
}

bool whole_regex_find(WholeRegex *whole, RegexEngine *engine, Str subject, Span *match) {
  size_t start = 0;
  while (whole->automaton && start <= subject.size &&
         automaton_skip(engine, whole->automaton, subject, &start)) {
    whole->ends.count = 0;
    for (; !whole->ends.count; start++) {
      if (engine->steps_left < 0 || start > subject.size)
        return false;
      automaton_ends(engine, whole->automaton, subject, start, &whole->ends);
    }
    *match = (Span){start - 1, vec_last(&whole->ends)};
    if (!whole->has_backreference || whole_regex_divide(whole, engine, subject, match))
      return true;
  }
  return false;
}

void whole_regex_free(WholeRegex *whole) {
  program_free(whole->program);
  arena_free(&whole->arena);
  buf_free(&whole->text);
}
