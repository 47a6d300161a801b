#include "filecheck/search.h"

#include "filecheck/limits.h"

enum { MOST_VISITED_BYTES = 64 * 1024 * 1024, BYTES_COMPARED_PER_STEP = 32 };

#define NO_RUN UINT32_MAX

static void fold_text(char *text, size_t size) {
  for (size_t i = 0; i < size; i++)
    text[i] = fold_case(text[i]);
}

void search_init(TextSearch *search, Arena *arena, Str input, bool ignore_case) {
  *search = (TextSearch){arena, input, ignore_case, .finder = {arena, .text = input},
                         .engine = {arena, .steps_left = LIMIT_REGEX_SPARE_STEPS}};
  if (ignore_case) {
    char *folded = arena_copy(arena, input.data, input.size);
    fold_text(folded, input.size);
    search->finder.text.data = folded;
  }
}

void search_free(TextSearch *search) {
  engine_free(&search->engine);
  buf_free(&search->literals);
  buf_free(&search->visited);
}

void search_clear(TextSearch *search) {
  search->steps.count = search->choice_count = search->last_backreference = 0;
  search->literals.size = 0;
  search->may_match_newline = search->too_long = false;
}

static DirectiveStep *add_step(TextSearch *search, ElementKind kind, const Element *element) {
  // One more holds the end of the match.
  vec_reserve(search->arena, &search->steps, search->steps.count + 2);
  DirectiveStep *step = &search->steps.items[search->steps.count++];
  *step = (DirectiveStep){kind, .element = element};
  return step;
}

static bool ends_in_literal(const TextSearch *search) {
  return search->steps.count && vec_last(&search->steps).kind == ELEMENT_LITERAL;
}

static Str literal_of(const TextSearch *search, const DirectiveStep *step) {
  return (Str){search->literals.data + step->from.offset, step->to.offset - step->from.offset};
}

void search_add_literal(TextSearch *search, Str text) {
  size_t start = search->literals.size;
  search->too_long |= start + text.size > search->input.size;
  if (!text.size || search->too_long)
    return;
  if (!ends_in_literal(search))
    add_step(search, ELEMENT_LITERAL, NULL)->from.offset = start;
  buf_str(&search->literals, text);
  vec_last(&search->steps).to.offset = search->literals.size;
  if (search->ignore_case)
    fold_text(search->literals.data + start, text.size);
}

void search_add_regex(TextSearch *search, const Regex *regex) {
  search->may_match_newline |= regex->may_match_newline;
  vec_each (entry, &regex->elements) {
    const Element *element = *entry;
    if (element->kind == ELEMENT_LITERAL)
      search_add_literal(search, (Str){&element->literal, 1});
    else if (element->kind == ELEMENT_ANCHOR)
      add_step(search, element->kind, element);
    else
      add_step(search, element->kind, element)->choice_index = search->choice_count++;
  }
}

void search_add_backreference(TextSearch *search, Mark start, Mark end) {
  search->last_backreference = search->steps.count + 1;
  DirectiveStep *step = add_step(search, ELEMENT_BACKREFERENCE, NULL);
  step->from = start;
  step->to = end;
}

Mark search_mark(const TextSearch *search) {
  if (!ends_in_literal(search))
    return (Mark){search->steps.count, 0};
  return (Mark){search->steps.count - 1, literal_of(search, &vec_last(&search->steps)).size};
}

void search_write_key(const TextSearch *search, Buf *key) {
  buf_u64(key, search->steps.count);
  buf_char(key, ':');
  vec_each (step, &search->steps) {
    uint64_t fields[] = {step->kind,      (uintptr_t)step->element,
                         step->from.step, step->from.offset,
                         step->to.step,   step->to.offset};
    buf_str(key, (Str){(const char *)fields, sizeof fields});
  }
  buf_str(key, (Str){search->literals.data, search->literals.size});
}

size_t search_position(const TextSearch *search, Mark mark) {
  return search->steps.items[mark.step].matched + mark.offset;
}

static Str subject_of(const TextSearch *search) {
  return str_between(search->input.data + search->range.start,
                     search->input.data + search->range.end);
}

static bool at_anchor(const TextSearch *search, const DirectiveStep *step, size_t at) {
  return anchor_holds(step->element->anchor, subject_of(search), at - search->range.start);
}

static bool may_start_at(const TextSearch *search, const Element *element, size_t at) {
  return element->least == 0 ||
         (at < search->range.end && byte_set_has(&element->bytes, search->input.data[at]));
}

// Whether the step has been tried here before. Whatever could follow has then been seen already,
// by a way that takes precedence.
static bool visit(TextSearch *search, const DirectiveStep *step, size_t position) {
  size_t bit = (position - search->visited_span.start) * search->choice_count + step->choice_index;
  Buf *visited = &search->visited;
  if (bit / 8 >= MOST_VISITED_BYTES)
    return false;
  if (bit / 8 >= visited->size) {
    size_t extra = bit / 8 + sizeof(uint64_t) - visited->size;
    search->engine.steps_left -= (int64_t)(extra / BYTES_COMPARED_PER_STEP);
    buf_repeat(visited, 0, extra);
  }
  search->visited_span.end = MAX(search->visited_span.end, position);
  bool seen = visited->data[bit / 8] >> (bit % 8) & 1;
  visited->data[bit / 8] |= (char)(1 << (bit % 8));
  return seen;
}

static size_t scan_run(TextSearch *search, const ByteSet *bytes, size_t start, size_t limit) {
  size_t end = start;
  while (end < limit && byte_set_has(bytes, search->input.data[end]))
    end++;
  search->engine.steps_left -= (int64_t)(end - start);
  return end;
}

// Starting anywhere in one run gives the same ends, so each is offered only once. This keeps
// {{.*}} linear in the length of a line.
static void offer_new_run_ends(TextSearch *search, DirectiveStep *step) {
  size_t at = step->position;
  if (at < step->run_start || at > step->run_end) {
    size_t limit =
        at < step->run_start ? MIN(step->run_start, search->range.end) : search->range.end;
    size_t end = scan_run(search, &step->element->bytes, at, limit);
    if (end != step->run_start) {
      step->run_end = end;
      step->lowest_tried = end + 1;
    }
    step->run_start = at;
  }
  step->high = step->lowest_tried;
  step->lowest_tried = MIN(step->lowest_tried, step->low);
}

static void offer_run_ends(TextSearch *search, DirectiveStep *step, bool memoize) {
  const Element *run = step->element;
  step->low = step->position + run->least;
  size_t limit = search->range.end;
  if (run->most != POSIX_UNBOUNDED)
    limit = MIN(limit, step->position + run->most);
  if (memoize && run->most == POSIX_UNBOUNDED)
    offer_new_run_ends(search, step);
  else
    step->high = scan_run(search, &run->bytes, step->position, limit) + 1;
}

// Here `low` and `high` index the stack of ends.
static void offer_program_ends(TextSearch *search, DirectiveStep *step, bool memoize) {
  program_ends(&search->engine, step->element->program, subject_of(search),
               step->position - search->range.start, &search->ends);
  step->high = search->ends.count;
  search->program_had_choice |= step->high - step->low > 1;
  // Starting x+ again from one of its ends reaches no new one.
  if (memoize && step->element->most == POSIX_UNBOUNDED)
    for (uint32_t i = step->low; i < step->high; i++)
      visit(search, step, search->range.start + search->ends.items[i]);
}

static void offer_end_of_text(TextSearch *search, DirectiveStep *step, const char *input,
                              Str text) {
  const char *at = input + step->position;
  if (text.size > search->range.end - step->position || (text.size && *at != *text.data))
    return;
  search->engine.steps_left -= (int64_t)(text.size / BYTES_COMPARED_PER_STEP);
  if (memcmp(at, text.data, text.size) == 0) {
    step->low = step->position + text.size;
    step->high = step->low + 1;
  }
}

static Str referenced_text(const TextSearch *search, const DirectiveStep *step) {
  const DirectiveStep *steps = search->steps.items;
  return str_between(search->input.data + steps[step->from.step].position + step->from.offset,
                     search->input.data + steps[step->to.step].position + step->to.offset);
}

// Works out where the step can end if it starts at the position.
static void enter(TextSearch *search, uint32_t index, size_t position) {
  DirectiveStep *step = &search->steps.items[index];
  bool memoize = index >= search->last_backreference;
  step->position = position;
  step->low = step->high = search->ends.count;
  switch (step->kind) {
  case ELEMENT_LITERAL:
    offer_end_of_text(search, step, search->finder.text.data, literal_of(search, step));
    break;
  case ELEMENT_BACKREFERENCE: // LLVM compares these with their case, whatever the flags
    offer_end_of_text(search, step, search->input.data, referenced_text(search, step));
    break;
  case ELEMENT_ANCHOR:
    step->low = position;
    step->high = position + at_anchor(search, step, position);
    break;
  case ELEMENT_RUN:
  case ELEMENT_PROGRAM:
    if (!may_start_at(search, step->element, position) ||
        (memoize && visit(search, step, position)))
      break;
    if (step->kind == ELEMENT_RUN)
      offer_run_ends(search, step, memoize);
    else
      offer_program_ends(search, step, memoize);
    break;
  }
}

// Takes the longest of the step's remaining ends.
static size_t take_end(TextSearch *search, DirectiveStep *step) {
  step->high--;
  if (step->kind != ELEMENT_PROGRAM)
    return step->high;
  return search->range.start + vec_pop(&search->ends);
}

static void keep_match(TextSearch *search, size_t end) {
  search->steps.items[search->steps.count].matched = end;
  vec_each (step, &search->steps)
    step->matched = step->position;
  search->engine.steps_left -= search->steps.count;
}

// A depth-first search that tries each step's longest end first. The first way found to reach the
// furthest end is then the one that POSIX prescribes.
static size_t longest_end(TextSearch *search, size_t start) {
  if (start > search->visited_span.end || !search->visited.size) {
    search->visited.size = 0;
    search->visited_span = (Span){start, start};
  }
  size_t best = NOT_FOUND;
  uint32_t depth = 1;
  search->ends.count = 0;
  search->program_had_choice = false;
  enter(search, 0, start);
  while (depth && best != search->range.end && --search->engine.steps_left >= 0) {
    DirectiveStep *step = &search->steps.items[depth - 1];
    if (step->low >= step->high) {
      depth--;
      continue;
    }
    size_t end = take_end(search, step);
    if (depth < search->steps.count)
      enter(search, depth++, end);
    else if (best == NOT_FOUND || end > best)
      keep_match(search, best = end);
  }
  return best;
}

static bool may_match_at(const TextSearch *search, size_t at) {
  const DirectiveStep *first = search->steps.items;
  switch (first->kind) {
  case ELEMENT_LITERAL:
    return at < search->range.end && search->finder.text.data[at] == search->literals.data[0];
  case ELEMENT_ANCHOR: return at_anchor(search, first, at);
  case ELEMENT_BACKREFERENCE: return true;
  default: return may_start_at(search, first->element, at);
  }
}

// Every match holds every literal; this is the one that is quickest to look for.
static Needle choose_needle(const TextSearch *search) {
  Needle best = {.cost = UINT64_MAX};
  vec_each (step, &search->steps) {
    if (step->kind != ELEMENT_LITERAL)
      continue;
    Needle needle = finder_prepare(&search->finder, literal_of(search, step));
    if (needle.cost < best.cost)
      best = needle;
  }
  return best;
}

// The next stretch in which a match may start, from `start` on; its end is included.
static bool next_starts(TextSearch *search, const Needle *needle, size_t start, Span *starts) {
  *starts = (Span){start, search->range.end};
  if (start > search->range.end)
    return false;
  if (!needle->text.size)
    return true;
  starts->end = finder_find(&search->finder, needle, *starts);
  if (starts->end == NOT_FOUND)
    return false;
  if (search->steps.items[0].kind == ELEMENT_LITERAL &&
      needle->text.data == search->literals.data) {
    starts->start = starts->end;
  } else if (!search->may_match_newline) {
    const char *newline = memrchr(search->input.data + start, '\n', starts->end - start);
    if (newline)
      starts->start = newline + 1 - search->input.data;
  }
  return true;
}

bool search_run(TextSearch *search, Span range, size_t from, Span *match) {
  if (!search->steps.count)
    add_step(search, ELEMENT_BACKREFERENCE, NULL); // to nothing, so it matches the empty text
  if (search->literals.size && memchr(search->literals.data, '\n', search->literals.size))
    search->may_match_newline = true;
  vec_each (step, &search->steps)
    step->run_start = NO_RUN;
  search->range = range;
  search->visited.size = 0;

  Needle needle = choose_needle(search);
  Span starts = {0};
  for (size_t at = from; next_starts(search, &needle, at, &starts);)
    for (at = starts.start; at <= starts.end; at++) {
      if (!may_match_at(search, at))
        continue;
      *match = (Span){at, longest_end(search, at)};
      if (match->end != NOT_FOUND || search->engine.steps_left < 0)
        return match->end != NOT_FOUND;
    }
  return false;
}
