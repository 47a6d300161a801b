#include "mirparse/yaml_read.h"

#include "base/limits.h"
#include "mirparse/documents.h"

#include <yaml.h>

enum { RECENT_MODELS = 16, LONGEST_ID_DIGITS = 9 };

typedef struct YamlReader {
  YamlDocument *document;
  const Source *source;
  Arena *arena, *scratch;
  Diags *diags;
  Buf shown;                 // what libyaml sees
  VEC(uint32_t) line_starts; // where each of its lines is in the source
  bool is_ascii;
  yaml_parser_t parser;
  yaml_event_t event;
  VEC(Field) pending; // the items of the collections that are open
} YamlReader;

// ---- Choosing what libyaml sees ----

static void start_line(YamlReader *reader, const char *line) {
  vec_push(reader->scratch, &reader->line_starts, (uint32_t)(line - reader->source->text.data));
}

static void show_line(YamlReader *reader, Str line) {
  start_line(reader, line.data);
  buf_str(&reader->shown, str_trim_right(line));
  buf_char(&reader->shown, '\n');
}

// What follows the colon, if the line holds this key at this indentation.
static inline const char *value_of_key(Str line, size_t indent, const char *key) {
  Str rest = str_drop(line, indent);
  if (!str_consume(&rest, key) || skip_blanks(line.data) != line.data + indent)
    return NULL;
  const char *colon = skip_blanks(rest.data);
  return *colon == ':' ? skip_blanks(colon + 1) : NULL;
}

// Splits a text that begins `- { id: 7, class: _ }` after the id.
static bool split_row(Str line, const char **id, uint32_t *number, Str *tail) {
  Str rest = str_between(skip_blanks(line.data), str_end(line));
  if (!str_consume(&rest, "- { id: ") || (rest.data[0] == '0' && rest.data[1] != ','))
    return false;
  const char *at = *id = rest.data;
  for (*number = 0; char_is_digit(*at) && at - *id < LONGEST_ID_DIGITS; at++)
    *number = *number * 10 + (uint32_t)(*at - '0');
  *tail = str_between(at, str_end(line));
  return at != *id && *at == ',';
}

static bool is_whole_entry(Str tail) {
  tail = str_trim_right(tail);
  return memchr(tail.data, '}', tail.size) == str_end(tail) - 1;
}

// Takes the entries of `registers` if each is one line in the form that llc prints.
static const char *show_distinct_rows(YamlReader *reader, const char *start, const char *end,
                                      size_t key_indent) {
  VEC(Str) tails = {0};
  VEC(Str) models = {0};
  const char *line = start, *id;
  size_t id_column = 0;
  for (const char *next; line != end; line = next) {
    RegisterRow row = {0};
    Str rest;
    if (!split_row(str_between(line, end), &id, &row.id, &rest) ||
        (id_column && (size_t)(id - line) != id_column))
      break;
    id_column = (size_t)(id - line);
    row.id_offset = (uint32_t)(id - reader->source->text.data);
    row.model = tails.count;
    for (uint32_t i = 0; i < MIN(tails.count, RECENT_MODELS); i++) {
      uint32_t model = i ? tails.count - i : 0; // the first is the commonest
      if (str_equal(tails.items[model], str_take(rest, tails.items[model].size))) {
        row.model = model;
        break;
      }
    }
    if (row.model == tails.count) {
      Str tail = str_between(rest.data, next_line(rest.data, end));
      if (!is_whole_entry(tail))
        break;
      vec_push(reader->scratch, &tails, tail);
      vec_push(reader->scratch, &models, str_between(line, str_end(tail)));
    }
    next = rest.data + tails.items[row.model].size;
    vec_push(reader->scratch, &reader->document->rows, row);
  }
  if (line != end &&
      (skip_blanks(line) != line + key_indent || !char_is_letter(line[key_indent]))) {
    reader->document->rows.count = 0;
    return start;
  }
  vec_each (model, &models)
    show_line(reader, *model);
  return line;
}

// llc prints the arguments of a call site as a block list inside a flow map, which is not YAML.
// This turns the dashes of such a list into a flow list's punctuation.
typedef struct CallSiteRepair {
  int depth;
  bool in_list;
} CallSiteRepair;

static void show_call_site_line(YamlReader *reader, Str line, CallSiteRepair *repair) {
  start_line(reader, line.data);
  const char *first = skip_blanks(line.data), *end = str_end(str_trim_right(line));
  for (const char *at = line.data; at < end; at++) {
    char c = *at;
    if (at == first && c == '-' && repair->depth == 1) {
      c = repair->in_list ? ',' : '[';
      repair->in_list = true;
    } else if (repair->in_list && repair->depth == 1 && (c == '}' || c == ',')) {
      buf_char(&reader->shown, ']');
      repair->in_list = false;
    }
    repair->depth += (c == '{') - (c == '}');
    buf_char(&reader->shown, c);
  }
  buf_char(&reader->shown, '\n');
}

static bool show_document(YamlReader *reader, Str text) {
  const char *end = str_end(text);
  size_t indent = (size_t)(skip_blanks(text.data) - text.data);
  CallSiteRepair repair = {0};
  bool in_call_sites = false;
  for (const char *at = text.data; at != end;) {
    Str line = str_between(at, next_line(at, end));
    at = str_end(line);
    if (line_is_blank_or_comment(line.data))
      continue;
    if (line.size > indent && char_is_letter(line.data[indent]))
      in_call_sites = value_of_key(line, indent, "callSites");
    const char *value = value_of_key(line, indent, "body");
    if (value && *value == '|') {
      show_line(reader, str_between(line.data, value));
      LiteralBlock body = literal_block(str_between(value, end), indent);
      if (body.error)
        return diag_error(reader->diags, location_of(reader->source, body.error_at), "%s",
                          body.error);
      reader->document->body = body.text;
      at = str_end(body.text);
    } else if (in_call_sites) {
      show_call_site_line(reader, line, &repair);
    } else {
      show_line(reader, line);
      value = value_of_key(line, indent, "registers");
      if (value && *value == '\n' && !reader->document->rows.count)
        at = show_distinct_rows(reader, at, end, indent);
    }
  }
  return true;
}

// ---- From events to a tree ----

static uint32_t offset_of(const YamlReader *reader, yaml_mark_t mark) {
  Str text = reader->source->text;
  bool is_shown = mark.line < reader->line_starts.count;
  size_t offset = is_shown ? reader->line_starts.items[mark.line] : vec_last(&reader->line_starts);
  if (is_shown && reader->is_ascii)
    return (uint32_t)MIN(offset + mark.column, text.size);
  // libyaml counts characters, not bytes.
  for (size_t left = is_shown ? mark.column : text.size;
       left && offset < text.size && text.data[offset] != '\n'; left--)
    for (offset++; (text.data[offset] & 0xC0) == 0x80;)
      offset++;
  return (uint32_t)offset;
}

static bool fail_at(YamlReader *reader, yaml_mark_t mark, const char *message) {
  return diag_error(reader->diags, (Location){reader->source, offset_of(reader, mark)}, "%s",
                    message);
}

static bool next_event(YamlReader *reader) {
  yaml_event_delete(&reader->event);
  yaml_parser_t *parser = &reader->parser;
  if (yaml_parser_parse(parser, &reader->event))
    return true;
  yaml_mark_t mark = parser->problem_mark;
  for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
    mark.line += reader->shown.data[i] == '\n';
  const char *problem = parser->problem ? parser->problem : "out of memory";
  if (!strcmp(problem, "found character that cannot start any token"))
    problem = "Unrecognized character while tokenizing.";
  return fail_at(reader, mark, problem);
}

static void read_scalar(const YamlReader *reader, Field *field) {
  const yaml_event_t *event = &reader->event;
  Str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
  field->is_quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
  Str in_source =
      str_take(str_drop(reader->source->text, field->offset + field->is_quoted), text.size);
  field->text = str_equal(text, in_source) ? in_source : str_copy(reader->arena, text);
}

static bool read_node(YamlReader *reader, unsigned depth, Field *field);

static bool read_items(YamlReader *reader, unsigned depth, Field *field) {
  uint32_t first = reader->pending.count;
  for (;;) {
    if (!next_event(reader))
      return false;
    if (reader->event.type == YAML_MAPPING_END_EVENT ||
        reader->event.type == YAML_SEQUENCE_END_EVENT)
      break;
    Field key = {0}, item = {0};
    if (field->kind == FIELD_MAP && reader->event.type != YAML_SCALAR_EVENT)
      return fail_at(reader, reader->event.start_mark, "Map key must be a scalar");
    if (field->kind == FIELD_MAP && !(read_node(reader, depth, &key) && next_event(reader)))
      return false;
    if (!read_node(reader, depth + 1, &item))
      return false;
    item.key = key.text;
    item.key_offset = key.offset;
    vec_push(reader->scratch, &reader->pending, item);
  }
  field->count = reader->pending.count - first;
  if (field->count)
    field->items =
        arena_copy(reader->arena, reader->pending.items + first, field->count * sizeof(Field));
  reader->pending.count = first;
  return true;
}

static bool read_node(YamlReader *reader, unsigned depth, Field *field) {
  const yaml_event_t *event = &reader->event;
  field->offset = offset_of(reader, event->start_mark);
  if (depth > LIMIT_NESTING)
    return fail_at(reader, event->start_mark, "the YAML is nested too deeply");
  switch (event->type) {
  case YAML_SCALAR_EVENT: read_scalar(reader, field); return true;
  case YAML_SEQUENCE_START_EVENT:
    field->kind = FIELD_LIST;
    field->is_flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    return read_items(reader, depth, field);
  case YAML_MAPPING_START_EVENT:
    field->kind = FIELD_MAP;
    field->is_flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    return read_items(reader, depth, field);
  default: return fail_at(reader, event->start_mark, "unknown node kind");
  }
}

static bool is_ascii(Str text) {
  unsigned char all = 0;
  for (size_t i = 0; i < text.size; i++)
    all |= (unsigned char)text.data[i];
  return all < 0x80;
}

static bool read_shown(YamlReader *reader) {
  Str shown = buf_view(&reader->shown);
  reader->is_ascii = is_ascii(shown);
  if (!yaml_parser_initialize(&reader->parser))
    return diag_error(reader->diags, NOWHERE, "out of memory");
  yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&reader->parser, (const unsigned char *)shown.data, shown.size);
  bool ok = true;
  for (int opening = 0; ok && opening < 3; opening++) // the stream, the document, the root
    ok = next_event(reader);
  ok = ok && read_node(reader, 0, &reader->document->root) && next_event(reader) &&
       next_event(reader);
  yaml_event_delete(&reader->event);
  yaml_parser_delete(&reader->parser);
  return ok;
}

bool yaml_read(YamlDocument *document, const Source *source, Str text, Arena *arena, Arena *scratch,
               Diags *diags) {
  YamlReader reader = {document, source, arena, scratch, .diags = diags};
  bool ok = show_document(&reader, text) && read_shown(&reader);
  buf_free(&reader.shown);
  return ok;
}
