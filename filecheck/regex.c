#include "filecheck/regex.h"

#include "filecheck/limits.h"

#define TOO_LARGE "regular expression too large"

static void append(RegexCache *cache, Regex *regex, const Element *element) {
  cache->compiled_bytes += sizeof element;
  if (regex->elements.count >= LIMIT_REGEX_ELEMENTS ||
      cache->compiled_bytes > LIMIT_REGEX_COMPILED_BYTES)
    regex->error = TOO_LARGE;
  else
    vec_push(cache->arena, &regex->elements, element);
}

static void append_new(RegexCache *cache, Regex *regex, Element element) {
  append(cache, regex, arena_copy(cache->arena, &element, sizeof element));
}

static void append_program(RegexCache *cache, Regex *regex, const PosixNode *node) {
  Program *program = program_compile(node, false);
  if (!program) {
    regex->error = TOO_LARGE;
    return;
  }
  vec_push(cache->arena, &cache->programs, program);
  cache->compiled_bytes += program_size(program);
  Element element = {ELEMENT_PROGRAM, .program = program};
  element.least = !posix_first_bytes(node, &element.bytes);
  element.most = node->most;
  append_new(cache, regex, element);
}

static void append_repeated_program(RegexCache *cache, Regex *regex, PosixNode *body,
                                    uint32_t least, uint32_t most) {
  append_program(cache, regex,
                 &(PosixNode){POSIX_REPEAT, .child = body, .least = least, .most = most});
}

static void append_copies(RegexCache *cache, Regex *regex, Span elements, uint32_t copies) {
  for (uint32_t copy = 0; copy < copies && !regex->error; copy++)
    for (size_t i = elements.start; i < elements.end; i++)
      append(cache, regex, regex->elements.items[i]);
}

static void flatten(RegexCache *cache, Regex *regex, const PosixNode *node);

// LLVM divides x{3,} as x x x+, and x{2,4} as x x? x? x.
static void flatten_repeated_group(RegexCache *cache, Regex *regex, const PosixNode *node) {
  if (node->least == 0) {
    append_program(cache, regex, node);
    return;
  }
  Span body = {regex->elements.count, regex->elements.count};
  if (node->least > 1) {
    flatten(cache, regex, node->child);
    body.end = regex->elements.count;
    append_copies(cache, regex, body, node->least - 2);
  }
  if (node->most == POSIX_UNBOUNDED) {
    append_repeated_program(cache, regex, node->child, 1, POSIX_UNBOUNDED);
    return;
  }
  if (node->most > node->least) {
    size_t optional = regex->elements.count;
    append_repeated_program(cache, regex, node->child, 0, 1);
    append_copies(cache, regex, (Span){optional, optional + 1}, node->most - node->least - 1);
  }
  if (node->least > 1)
    append_copies(cache, regex, body, 1);
  else
    flatten(cache, regex, node->child);
}

static void flatten(RegexCache *cache, Regex *regex, const PosixNode *node) {
  switch (node->kind) {
  case POSIX_BYTES:
    append_new(cache, regex,
               (Element){node->is_literal ? ELEMENT_LITERAL : ELEMENT_RUN, node->literal,
                         .least = 1, .most = 1, .bytes = node->bytes});
    break;
  case POSIX_ANCHOR:
    append_new(cache, regex, (Element){ELEMENT_ANCHOR, .anchor = node->anchor});
    break;
  case POSIX_CHOICE: append_program(cache, regex, node); break;
  case POSIX_REPEAT:
    if (node->child->kind == POSIX_BYTES)
      append_new(cache, regex,
                 (Element){ELEMENT_RUN, .least = node->least, .most = node->most,
                           .bytes = node->child->bytes});
    else
      flatten_repeated_group(cache, regex, node);
    break;
  default:
    for (const PosixNode *part = node->child; part && !regex->error; part = part->next)
      flatten(cache, regex, part);
  }
}

static bool has_quirk(const PosixNode *node, bool counted) {
  for (const PosixNode *part = node->child; part; part = part->next)
    if (has_quirk(part, counted || node->counted))
      return true;
  if (node->kind == POSIX_CHOICE)
    return posix_first_bytes(node, &(ByteSet){0});
  return node->kind == POSIX_ANCHOR && (counted || node->anchor >= ANCHOR_WORD_START);
}

static Regex *compile(RegexCache *cache, Str text) {
  Regex *regex = arena_new(cache->arena, Regex);
  if (text.size > LIMIT_REGEX_ELEMENTS) {
    regex->error = TOO_LARGE;
    return regex;
  }
  arena_clear(&cache->scratch);
  PosixTree tree = posix_parse(&cache->scratch, text, cache->ignore_case);
  regex->error = tree.error;
  if (regex->error)
    return regex;
  regex->group_count = tree.group_count;
  regex->has_backreference = posix_contains(tree.root, POSIX_BACKREFERENCE);
  regex->has_anchor = posix_contains(tree.root, POSIX_ANCHOR);
  regex->has_quirk = has_quirk(tree.root, false);
  regex->may_match_newline = posix_may_match_newline(tree.root);
  if (!regex->has_backreference)
    flatten(cache, regex, tree.root);
  return regex;
}

bool regex_is_past_limit(const Regex *regex) {
  return strcmp(regex->error, TOO_LARGE) == 0 || strcmp(regex->error, POSIX_TOO_DEEP) == 0;
}

const Regex *regex_get(RegexCache *cache, Str text) {
  MapValue *slot = map_slot(cache->arena, &cache->by_text, text);
  if (!slot->pointer)
    slot->pointer = compile(cache, text);
  return slot->pointer;
}

void regex_cache_free(RegexCache *cache) {
  vec_each (program, &cache->programs)
    program_free(*program);
  arena_free(&cache->scratch);
}
