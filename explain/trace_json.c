#include "explain/trace_json.h"

#include "explain/reference.h"

typedef struct TraceWriter {
  TraceFile *file;
  Json *json;
  const Trace *trace;
  Arena arena;
  Map arrow_numbers;             // by Arm, from 1
  VEC(const TraceStep *) arrows; // the first step of each
} TraceWriter;

static void write_result(Json *json, const LineResult *result) {
  json_begin_object(json);
  json_str(json_key(json, "name"), result->name);
  json_str(json_key(json, "bits"), result->known_bits);
  if (result->later.count) {
    json_begin_array(json_key(json, "later_bits"));
    vec_each (later, &result->later) {
      json_begin_array(json);
      json_number(json, later->step);
      json_str(json, later->known_bits);
      json_end_array(json);
    }
    json_end_array(json);
  }
  json_end_object(json);
}

// `position` is NULL unless the source is quoted.
static void write_line(TraceWriter *writer, const Line *line, Position *position) {
  Json *json = writer->json;
  const Function *function = writer->trace->function;
  json_begin_object(json);
  json_str(json_key(json, "text"), line->text);
  if (line->is_label)
    json_bool(json_key(json, "label"), true);
  else
    glossary_add(&writer->file->glossary, target_opcode_name(function->target, line->opcode));
  json_number(json_key(json, "born"), line->born);
  if (line->died != STILL_THERE)
    json_number(json_key(json, "died"), line->died);
  if (position && !line->born && line->offset_in_source) {
    source_seek(function->module->source, position, line->offset_in_source);
    json_number(json_key(json, "source_line"), (int64_t)position->line);
  }
  json_begin_array(json_key(json, "results"));
  vec_each (result, &line->results)
    write_result(json, result);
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

// Which line, from 0, of what rule_print_text prints.
static int64_t line_in_rule(const Rule *rule, const char *at) {
  Str comment = comment_above(rule->source, rule->text.data);
  int64_t line = 0;
  for (const char *c = comment.size ? comment.data : rule->text.data; c < at; c++)
    line += *c == '\n';
  return line;
}

static void write_span(Json *json, const Rule *rule, Str text) {
  json_begin_array(json);
  json_number(json, line_in_rule(rule, text.data));
  json_number(json, line_in_rule(rule, str_end(text) - 1));
  json_end_array(json);
}

static uint64_t arrow_number(TraceWriter *writer, const TraceStep *step) {
  MapValue *slot = map_slot_number(&writer->arena, &writer->arrow_numbers, (uintptr_t)step->arm);
  if (!slot->number) {
    vec_push(&writer->arena, &writer->arrows, step);
    slot->number = writer->arrows.count;
  }
  return slot->number - 1;
}

static void write_step(TraceWriter *writer, const TraceStep *step) {
  Json *json = writer->json;
  json_begin_object(json);
  json_text(json_key(json, "kind"), trace_step_kind_name(step->kind));
  if (step->rule)
    json_str(json_key(json, "rule"), step->rule->name);
  if (step->rule && step->arm)
    json_number(json_key(json, "arrow"), (int64_t)arrow_number(writer, step));
  if (step->rule && step->fault_in)
    write_span(json_key(json, "fault"), step->rule, step->fault_in->text);
  write_facts(json_key(json, "bindings"), &step->bindings);
  write_facts(json_key(json, "guards"), &step->guards);
  write_numbers(json_key(json, "matched"), &step->matched);
  write_numbers(json_key(json, "changes"), &step->changes);
  json_end_object(json);
}

// From its first line to its last guard.
static Str form_text(const Rule *rule, const Form *form) {
  const char *end = str_end(form_root(form)->text);
  vec_each (clause, &form->clauses)
    if (str_end(clause->expr->text) > end && str_end(clause->expr->text) <= str_end(rule->text))
      end = str_end(clause->expr->text);
  return str_between(rule->source->text.data + form->place.offset, end);
}

static void write_arrows(TraceWriter *writer) {
  Json *json = writer->json;
  json_begin_array(json);
  vec_each (step, &writer->arrows) {
    const Rule *rule = (*step)->rule;
    Rules parts = rule_parts((*step)->form->rule, &writer->arena);
    json_begin_object(json);
    vec_each (part, &parts)
      if ((*part)->parts & (*step)->form->place.part)
        json_str(json_key(json, "part"), (*part)->name);
    write_span(json_key(json, "form"), rule, form_text(rule, (*step)->form));
    write_span(json_key(json, "result"), rule, (*step)->arm->text);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_rules(TraceWriter *writer) {
  Json *json = writer->json;
  Arena *arena = &writer->arena;
  Map written = {0};
  json_begin_object(json);
  vec_each (step, &writer->trace->steps) {
    if (!step->rule || map_slot(arena, &written, step->rule->name)->number++)
      continue;
    Buf text = {0};
    rule_print_text(&text, step->rule, "");
    json_str(json_key(json, str_copy(arena, step->rule->name).data), buf_finish(&text, arena));
    glossary_add_words_of(&writer->file->glossary, step->rule->text);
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

static void write_faults(TraceWriter *writer, const Diags *faults) {
  Json *json = writer->json;
  Lines lines = faults->list.count ? input_lines(writer->trace, &writer->arena) : (Lines){0};
  Position position = writer->file->position;
  json_begin_array(json);
  vec_each (fault, &faults->list) {
    const Line *line = line_at(&lines, fault->location.offset);
    json_begin_object(json);
    json_number(json_key(json, "line"), line ? line->number : 0);
    json_bool(json_key(json, "note"), fault->severity == SEVERITY_NOTE);
    json_str(json_key(json, "message"), fault->message);
    if (fault->location.source && fault->location.offset != NO_OFFSET) {
      source_seek(fault->location.source, &position, fault->location.offset);
      json_number(json_key(json, "source_line"), (int64_t)position.line);
      json_number(json_key(json, "source_column"), (int64_t)position.column);
    }
    json_end_object(json);
  }
  json_end_array(json);
}

static int compare_with_document(const void *at, const void *document) {
  const Str *text = document;
  return (const char *)at < text->data ? -1 : (const char *)at >= str_end(*text);
}

// The printer would alter or drop some of what a fault can point at.
static void write_source(TraceFile *file, const Function *function) {
  const Source *source = function->module->source;
  if (!file->documents.count)
    file->documents = documents_cut(file->glossary.arena, source->text);
  const Str *found = bsearch(source->text.data + function->offset_in_source, file->documents.items,
                             file->documents.count, sizeof *found, compare_with_document);
  Str document = found ? *found : source->text;
  source_seek(source, &file->position, location_of(source, document.data).offset);
  json_begin_object(json_key(&file->json, "source"));
  json_number(json_key(&file->json, "line"), (int64_t)file->position.line);
  json_str(json_key(&file->json, "text"),
           str_trim_right(str_between(file->position.line_text.data, str_end(document))));
  json_end_object(&file->json);
}

void trace_file_add(TraceFile *file, const Trace *trace, const Diags *faults, const Diags *errors) {
  Json *json = &file->json;
  TraceWriter writer = {file, json, .trace = trace};
  json_begin_object(json);
  json_str(json_key(json, "name"), trace->function->name);
  if (faults->list.count)
    write_source(file, trace->function);
  Position position = file->position;
  json_begin_array(json_key(json, "lines"));
  for (const Line *line = trace->history.first; line != trace->history.end; line = line->next)
    write_line(&writer, line, faults->list.count ? &position : NULL);
  json_end_array(json);
  json_begin_array(json_key(json, "steps"));
  vec_each (step, &trace->steps)
    write_step(&writer, step);
  json_end_array(json);
  if (trace->omitted_steps)
    json_number(json_key(json, "omitted_steps"), trace->omitted_steps);
  if (trace->bits.followed_until < trace->steps.count)
    json_number(json_key(json, "bits_followed_until"), trace->bits.followed_until);
  json_key(json, "rules");
  write_rules(&writer);
  json_key(json, "arrows");
  write_arrows(&writer);
  json_key(json, "faults");
  write_faults(&writer, faults);
  diags_to_json(errors, json_key(json, "errors"));
  json_end_object(json);
  arena_free(&writer.arena);
}

void trace_file_begin(TraceFile *file, Buf *out, Arena *arena, const char *path,
                      const Module *module, const Pass *pass) {
  *file = (TraceFile){.json = {.out = out}, .glossary = {arena, module, .set = pass->set}};
  json_begin_object(&file->json);
  json_text(json_key(&file->json, "file"), path);
  json_str(json_key(&file->json, "pass"), pass->name);
  json_begin_array(json_key(&file->json, "functions"));
}

void trace_file_end(TraceFile *file) {
  json_end_array(&file->json);
  glossary_to_json(&file->glossary, json_key(&file->json, "glossary"));
  json_end_object(&file->json);
}
