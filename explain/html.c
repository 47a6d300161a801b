#include "explain/html.h"

#include "base/embedded.h"
#include "explain/reference.h"

extern const EmbeddedFile page_files[];

static void write_line(Json *json, const Line *line) {
  json_begin_object(json);
  json_str(json_key(json, "text"), line->text);
  if (line->is_label)
    json_bool(json_key(json, "label"), true);
  json_number(json_key(json, "born"), line->born);
  if (line->died != STILL_THERE)
    json_number(json_key(json, "died"), line->died);
  json_begin_array(json_key(json, "results"));
  vec_each (result, &line->results) {
    json_begin_object(json);
    json_str(json_key(json, "name"), result->name);
    json_str(json_key(json, "bits"), result->known_bits);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json_key(json, "operands"));
  vec_each (operand, &line->operands)
    json_str(json, *operand);
  json_end_array(json);
  json_end_object(json);
}

static void write_facts(Json *json, const Facts *facts) {
  json_begin_array(json);
  vec_each (fact, facts) {
    json_begin_array(json);
    json_str(json, fact->subject);
    json_str(json, fact->value);
    json_end_array(json);
  }
  json_end_array(json);
}

static void write_numbers(Json *json, const Lines *lines) {
  json_begin_array(json);
  vec_each (line, lines)
    json_number(json, (*line)->number);
  json_end_array(json);
}

static void write_step(Json *json, const TraceStep *step) {
  json_begin_object(json);
  json_text(json_key(json, "kind"), trace_step_kind_name(step->kind));
  if (step->rule)
    json_str(json_key(json, "rule"), step->rule->name);
  write_facts(json_key(json, "bindings"), &step->bindings);
  write_facts(json_key(json, "guards"), &step->guards);
  write_numbers(json_key(json, "matched"), &step->matched);
  write_numbers(json_key(json, "changes"), &step->changes);
  json_end_object(json);
}

static void write_rules(Json *json, const Trace *trace, Arena *arena) {
  Map written = {0};
  json_begin_object(json);
  vec_each (step, &trace->steps) {
    if (!step->rule || map_slot(arena, &written, step->rule->name)->number++)
      continue;
    Buf text = {0};
    rule_print_text(&text, step->rule, "");
    json_str(json_key(json, str_copy(arena, step->rule->name).data), buf_finish(&text, arena));
  }
  json_end_object(json);
}

// The input's lines, which ascend in the source.
static Lines input_lines(const Trace *trace, Arena *arena) {
  Lines lines = {0};
  for (Line *line = trace->history.first; line != trace->history.end; line = line->next)
    if (!line->born && line->offset_in_source)
      vec_push(arena, &lines, line);
  return lines;
}

// The last one that starts at or before the offset, or NULL.
static const Line *line_at(const Lines *lines, uint32_t offset) {
  uint32_t low = 0, high = offset == NO_OFFSET ? 0 : lines->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (lines->items[middle]->offset_in_source <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? lines->items[low - 1] : NULL;
}

static void write_faults(Json *json, const Trace *trace, const Diags *faults, Arena *arena) {
  Lines lines = input_lines(trace, arena);
  json_begin_array(json);
  vec_each (fault, &faults->list) {
    const Line *line = line_at(&lines, fault->location.offset);
    json_begin_object(json);
    json_number(json_key(json, "line"), line ? line->number : 0);
    json_bool(json_key(json, "note"), fault->severity == SEVERITY_NOTE);
    json_str(json_key(json, "message"), fault->message);
    json_end_object(json);
  }
  json_end_array(json);
}

void trace_to_json(Json *json, const Trace *trace, const Diags *faults) {
  Arena arena = {0};
  json_begin_object(json);
  json_str(json_key(json, "name"), trace->function->name);
  json_begin_array(json_key(json, "lines"));
  for (const Line *line = trace->history.first; line != trace->history.end; line = line->next)
    write_line(json, line);
  json_end_array(json);
  json_begin_array(json_key(json, "steps"));
  vec_each (step, &trace->steps)
    write_step(json, step);
  json_end_array(json);
  write_rules(json_key(json, "rules"), trace, &arena);
  write_faults(json_key(json, "faults"), trace, faults, &arena);
  json_end_object(json);
  arena_free(&arena);
}

static Str page_file(Str name) {
  const EmbeddedFile *file = page_files;
  while (!str_is(name, file->name))
    file++;
  return str_between(file->start, file->end);
}

// The scripts are modules, and the page joins them into one, which needs no imports.
static void print_without_imports(Buf *out, Str text) {
  while (text.size) {
    Str line = str_cut(&text, '\n');
    if (!str_starts_with(line, "import "))
      buf_format(out, "%.*s\n", STR_ARG(line));
  }
}

// In page.html, a line `@NAME` stands for that file, or for the data.
void html_print_page(Buf *out, Str json) {
  for (Str rest = page_file(STR("page.html")); rest.size; buf_char(out, '\n')) {
    Str line = str_cut(&rest, '\n');
    if (!str_consume(&line, "@"))
      buf_str(out, line);
    else if (str_is(line, "data"))
      buf_str(out, json);
    else
      print_without_imports(out, page_file(line));
  }
}
