#include "mirparse/yaml_write.h"

enum { WRAP_COLUMN = 70, KEY_WIDTH = 16, INDENT = 2 };

// ---- Scalars ----

static bool looks_like_number(Str text) {
  if (str_starts_with(text, "0x") || str_starts_with(text, "0o"))
    return true;
  size_t digits = str_cut_while(&text, char_is_digit).size;
  if (str_consume(&text, "."))
    digits += str_cut_while(&text, char_is_digit).size;
  if (digits && (str_consume(&text, "e") || str_consume(&text, "E"))) {
    str_consume(&text, "-");
    digits = str_cut_while(&text, char_is_digit).size;
  }
  return digits && !text.size;
}

static bool looks_like_other_type(Str text) {
  static const char WORDS[][6] = {"null",  "Null", "NULL", "true", "True", "TRUE", "false", "False",
                                  "FALSE", ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF"};
  for (size_t i = 0; i < COUNT_OF(WORDS); i++)
    if (text.data[0] == WORDS[i][0] && str_is(text, WORDS[i]))
      return true;
  return looks_like_number(text);
}

static void write_double_quoted(Buf *out, Str text) {
  buf_char(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    unsigned char c = (unsigned char)text.data[i];
    if (c == '"' || c == '\\')
      buf_char(out, '\\');
    if (c == '\n' || c == '\t')
      buf_text(out, c == '\n' ? "\\n" : "\\t");
    else if (c < ' ' || c == '\x7f')
      buf_format(out, "\\x%02X", c);
    else
      buf_char(out, (char)c);
  }
  buf_char(out, '"');
}

// Quoted if it must be.
static void write_string(Buf *out, Str text) {
  bool is_plain = text.size && !strchr("-, \t", text.data[0]) &&
                  !char_is_space(text.data[text.size - 1]) && !looks_like_other_type(text);
  for (size_t i = 0; i < text.size; i++) {
    unsigned char c = (unsigned char)text.data[i];
    if ((c < ' ' && c != '\t') || c > '~') {
      write_double_quoted(out, text);
      return;
    }
    is_plain &= char_is_word((char)c) || strchr("-^., \t", c);
  }
  if (is_plain) {
    buf_str(out, text);
    return;
  }
  buf_char(out, '\'');
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == '\'')
      buf_char(out, '\'');
    buf_char(out, text.data[i]);
  }
  buf_char(out, '\'');
}

// A value that is not in the schema, and so may be a number or a boolean.
static bool is_bare_word(const Field *field) {
  bool is_bare = !field->is_quoted && !str_is(field->text, "-");
  for (size_t i = 0; is_bare && i < field->text.size; i++)
    is_bare = char_is_word(field->text.data[i]) || field->text.data[i] == '-' ||
              field->text.data[i] == '.';
  return is_bare && field->text.size;
}

static void write_scalar(Buf *out, const Key *key, const Field *field) {
  Str text = field ? field->text : str_from(key->fallback ? key->fallback : "");
  KeyType type = key ? key->type : KEY_ANY;
  if (type == KEY_STRING || type == KEY_FRAME_INDEX || type == KEY_LIST ||
      (type == KEY_ANY && !(field && is_bare_word(field))))
    write_string(out, text);
  else
    buf_str(out, text);
}

// ---- Choosing keys ----

// The keys of a map in the order of the schema, then those that the schema lacks.
typedef struct Entries {
  const YamlWriter *writer;
  const Key *keys, *next_key;
  const Field *map;
  uint32_t next_item, matched;
  const Key *key;     // the current entry
  const Field *field; // likewise
} Entries;

static const Key *inner_of(const YamlWriter *writer, const Key *key) {
  return !key                           ? NULL
         : key->type == KEY_TARGET_INFO ? target_hooks(writer->target)->info_keys
                                        : key->inner;
}

static Entries entries_of(const YamlWriter *writer, const Key *key, const Field *map) {
  const Key *keys = inner_of(writer, key);
  return (Entries){writer, keys, keys, .map = map};
}

static FieldKind kind_of(const Key *key, const Field *field) {
  if (field)
    return field->kind;
  return key->type == KEY_LIST ? FIELD_LIST : key->type >= KEY_MAP ? FIELD_MAP : FIELD_SCALAR;
}

static bool next_entry(Entries *entries);

static bool is_chosen(const YamlWriter *writer, const Key *key, const Field *field) {
  FieldKind kind = kind_of(key, field);
  if (!key || writer->choice == KEYS_AS_READ || (key->flags & (KEY_IF_PRESENT | KEY_REQUIRED)))
    return field;
  if (writer->choice == KEYS_ALL ? !(key->flags & KEY_IF_NOT_EMPTY) : key->flags & KEY_ALWAYS)
    return true;
  if (!field || kind == FIELD_LIST)
    return field && field->count;
  if (kind == FIELD_SCALAR)
    return !str_is(field->text, key->fallback ? key->fallback : "");
  Entries entries = entries_of(writer, key, field);
  return next_entry(&entries);
}

static bool next_entry(Entries *entries) {
  const Field *map = entries->map;
  uint32_t count = map ? map->count : 0;
  while (entries->next_key && entries->next_key->name.size) {
    const Key *key = entries->key = entries->next_key++;
    if (!schema_key_applies(key, map))
      continue;
    entries->field = schema_find_item(key, map, entries->matched);
    entries->matched += entries->field != NULL;
    if (is_chosen(entries->writer, key, entries->field))
      return true;
  }
  entries->key = NULL;
  while (entries->matched < count && entries->next_item < count) {
    entries->field = &map->items[entries->next_item++];
    if (!schema_find_key(entries->keys, entries->field->key))
      return true;
  }
  return false;
}

// ---- Collections ----

static size_t column_of(const YamlWriter *writer) { return writer->out->size - writer->line_start; }

static void start_line(YamlWriter *writer, size_t indent) {
  yaml_end_line(writer);
  buf_repeat(writer->out, ' ', indent);
}

void yaml_write_comma(YamlWriter *writer, size_t column) {
  buf_text(writer->out, ", ");
  if (column_of(writer) > WRAP_COLUMN)
    start_line(writer, column + INDENT);
}

static void write_name(Buf *out, const Key *key, const Field *field) {
  if (key)
    buf_str(out, key->name);
  else
    write_string(out, field->key);
  buf_char(out, ':');
}

static bool is_flow(const Key *key, const Field *field) {
  return key && key->type != KEY_ANY ? key->flags & KEY_FLOW : field && field->is_flow;
}

// Whether the value goes on lines of its own.
static bool is_block(const YamlWriter *writer, const Key *key, const Field *field) {
  FieldKind kind = kind_of(key, field);
  if (kind == FIELD_SCALAR || is_flow(key, field))
    return false;
  Entries entries = entries_of(writer, key, field);
  return kind == FIELD_LIST ? field && field->count : next_entry(&entries);
}

// These start where the value starts, and leave the last line open.
static void write_value(YamlWriter *writer, const Key *key, const Field *field, size_t indent);

static void write_flow_map(YamlWriter *writer, const Key *key, const Field *map, size_t indent) {
  size_t column = column_of(writer);
  buf_text(writer->out, "{ ");
  bool is_first = true, after_block = false;
  for (Entries entries = entries_of(writer, key, map); next_entry(&entries); is_first = false) {
    if (!is_first)
      yaml_write_comma(writer, column);
    write_name(writer->out, entries.key, entries.field);
    buf_char(writer->out, ' ');
    after_block |= is_block(writer, entries.key, entries.field);
    if (after_block && kind_of(entries.key, entries.field) != FIELD_SCALAR)
      start_line(writer, indent + INDENT);
    write_value(writer, entries.key, entries.field, indent + INDENT);
  }
  buf_text(writer->out, " }");
}

static void write_flow_list(YamlWriter *writer, const Key *key, const Field *list, size_t indent) {
  size_t column = column_of(writer);
  buf_text(writer->out, "[ ");
  each_field (item, list) {
    if (item != list->items)
      yaml_write_comma(writer, column);
    write_value(writer, inner_of(writer, key), item, indent);
  }
  buf_text(writer->out, " ]");
}

static void write_entry(YamlWriter *writer, const Key *key, const Field *field, size_t indent) {
  size_t start = writer->out->size;
  write_name(writer->out, key, field);
  size_t width = writer->out->size - start - 1;
  if (is_block(writer, key, field))
    start_line(writer, indent + INDENT);
  else
    buf_repeat(writer->out, ' ', width < KEY_WIDTH ? KEY_WIDTH - width : 1);
  write_value(writer, key, field, indent + INDENT);
}

static void write_block_map(YamlWriter *writer, const Key *key, const Field *map, size_t indent) {
  bool is_first = true;
  for (Entries entries = entries_of(writer, key, map); next_entry(&entries); is_first = false) {
    if (!is_first)
      start_line(writer, indent);
    write_entry(writer, entries.key, entries.field, indent);
  }
  if (is_first)
    buf_text(writer->out, "{}");
}

static void write_block_list(YamlWriter *writer, const Key *key, const Field *list, size_t indent) {
  if (!list || !list->count)
    buf_text(writer->out, "[]");
  each_field (item, list) {
    if (item != list->items)
      start_line(writer, indent);
    buf_text(writer->out, "- ");
    write_value(writer, inner_of(writer, key), item, indent + INDENT);
  }
}

static void write_value(YamlWriter *writer, const Key *key, const Field *field, size_t indent) {
  switch (kind_of(key, field)) {
  case FIELD_SCALAR: write_scalar(writer->out, key, field); break;
  case FIELD_LIST:
    (is_flow(key, field) ? write_flow_list : write_block_list)(writer, key, field, indent);
    break;
  case FIELD_MAP:
    (is_flow(key, field) ? write_flow_map : write_block_map)(writer, key, field, indent);
    break;
  }
}

void yaml_write_entry(YamlWriter *writer, const Key *key, const Field *field) {
  if (!is_chosen(writer, key, field))
    return;
  write_entry(writer, key, field, 0);
  yaml_end_line(writer);
}
