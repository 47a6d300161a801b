#include "harness/test_layout.h"

#include "harness/expectation.h"

enum { BODY_INDENT = 2, BLOCK_INDENT = 4 };

static bool is_comment_or_blank(Str line) {
  line = str_trim(line);
  return !line.size || line.data[0] == ';';
}

static bool is_block_label(Str line) {
  line = str_trim(line);
  return str_consume(&line, "bb.") && line.size && char_is_digit(line.data[0]);
}

static bool precedes_instructions(Str line) {
  line = str_trim(line);
  return is_comment_or_blank(line) || is_block_label(line) || str_starts_with(line, "liveins:") ||
         str_starts_with(line, "successors:");
}

// Checks are part of a YAML block, whose first line sets the least indentation of the rest.
static void place_in_body(const Lines *lines, uint32_t key, CheckSite *site) {
  uint32_t blocks = 0, least_indent = UINT32_MAX, first_indent = 0, end = key + 1;
  for (uint32_t i = key + 1; i < lines->count; i++) {
    Str line = lines->items[i];
    if (!str_trim(line).size)
      continue;
    if (indent_of(line) <= indent_of(lines->items[key]))
      break;
    blocks += is_block_label(line);
    least_indent = MIN(least_indent, indent_of(line));
    first_indent = first_indent ? first_indent : indent_of(line);
    end = i + 1;
  }
  site->inside_block = blocks == 1;
  site->place = key + 1;
  while (site->inside_block && site->place < end &&
         precedes_instructions(lines->items[site->place]))
    site->place++;
  uint32_t usual_indent = indent_of(lines->items[key]) + BODY_INDENT;
  site->indent =
      site->inside_block ? MAX(BLOCK_INDENT, first_indent) : MIN(usual_indent, least_indent);
}

static bool is_document_mark(Str line) {
  return str_starts_with(line, "---") || str_is(str_trim_right(line), "...");
}

// Returns the line after the document.
static uint32_t read_document(TestLayout *outline, uint32_t first, Arena *arena) {
  const Lines *lines = &outline->lines;
  CheckSite site = {.first = first, .end = first};
  uint32_t key_indent = UINT32_MAX;
  for (; site.end < lines->count && !is_document_mark(lines->items[site.end]); site.end++) {
    Str line = lines->items[site.end], key = str_trim(line);
    if (!key.size || key.data[0] == '#' || indent_of(line) > key_indent)
      continue;
    key_indent = indent_of(line);
    if (str_starts_with(key, "name:"))
      site.name = expectation_function_name(key);
    else if (str_consume(&key, "body:") && str_starts_with(str_trim(key), "|"))
      place_in_body(lines, site.end, &site);
  }
  if (site.name.size && site.place)
    vec_push(arena, &outline->sites, site);
  return site.end;
}

static uint32_t read_ir_function(TestLayout *outline, uint32_t first, Arena *arena) {
  const Lines *lines = &outline->lines;
  Str rest = lines->items[first];
  str_cut(&rest, '@');
  CheckSite site = {.first = first, .place = first, .indent = BODY_INDENT};
  site.name = str_consume(&rest, "\"") ? str_cut(&rest, '"') : str_trim(str_cut(&rest, '('));
  while (site.place + 1 < lines->count && !str_contains(lines->items[site.place], "{"))
    site.place++;
  site.end = ++site.place;
  while (site.place < lines->count && is_comment_or_blank(lines->items[site.place]))
    site.place++;
  while (site.end < lines->count && !str_starts_with(lines->items[site.end], "}"))
    site.end++;
  vec_push(arena, &outline->sites, site);
  return site.end;
}

TestLayout test_layout_read(Str text, Arena *arena) {
  TestLayout outline = {.is_ir = true};
  while (text.size) {
    const char *start = text.data;
    Str line = str_cut(&text, '\n');
    outline.is_ir &= !str_starts_with(line, "---") && !str_starts_with(line, "body:");
    vec_push(arena, &outline.lines, str_between(start, text.data));
  }
  for (uint32_t i = 0; i < outline.lines.count; i++) {
    if (!outline.is_ir)
      i = read_document(&outline, i, arena);
    else if (str_starts_with(outline.lines.items[i], "define "))
      i = read_ir_function(&outline, i, arena);
  }
  return outline;
}
