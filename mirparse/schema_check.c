// Checks a header against the tables of schema.c, with the order and messages of LLVM's reader.
#include "mirparse/schema.h"

#include "base/map.h"

#include <inttypes.h>

static bool fail(const SchemaCheck *check, const Field *field, const char *message) {
  return diag_error(check->diags, (Location){check->source, field->offset}, "%s", message);
}

static bool check_bool(const SchemaCheck *check, Field *field) {
  if (str_is(field->text, "false") || str_is(field->text, "true"))
    return true;
  bool is_true = str_is_among(field->text, "True TRUE y Y yes Yes YES on On ON");
  if (!is_true && !str_is_among(field->text, "False FALSE n N no No NO off Off OFF"))
    return fail(check, field, "invalid boolean");
  field->text = is_true ? STR("true") : STR("false");
  return true;
}

static bool read_magnitude(Str text, uint64_t *value) {
  unsigned base = str_consume(&text, "0x") || str_consume(&text, "0X")     ? 16
                  : str_consume(&text, "0b") || str_consume(&text, "0B")   ? 2
                  : str_consume(&text, "0o") || str_starts_with(text, "0") ? 8
                                                                           : 10;
  *value = 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned digit = char_digit_value(text.data[i]);
    if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
        __builtin_add_overflow(*value, digit, value))
      return false;
  }
  return text.size;
}

static bool check_number(const SchemaCheck *check, KeyType type, Field *field) {
  Str digits = field->text;
  bool is_signed = type == KEY_SIGNED || type == KEY_SIGNED_64;
  bool is_negative = is_signed && str_consume(&digits, "-");
  uint64_t value;
  if (!read_magnitude(digits, &value) || (is_signed && value > (uint64_t)INT64_MAX + is_negative))
    return fail(check, field, "invalid number");
  if ((type == KEY_UNSIGNED && value > UINT32_MAX) ||
      (type == KEY_SIGNED && value > (uint64_t)INT32_MAX + is_negative))
    return fail(check, field, "out of range number");
  if (type == KEY_ALIGNMENT && (value & (value - 1)))
    return fail(check, field, "must be 0 or a power of two");
  if (type == KEY_POWER_OF_TWO && (!value || (value & (value - 1))))
    return fail(check, field, "must be a power of two");
  if (digits.data[0] == '0' && field->text.size > 1)
    field->text = str_format(check->arena, "%s%" PRIu64, is_negative && value ? "-" : "", value);
  return true;
}

static bool check_frame_index(const SchemaCheck *check, const Field *field) {
  Str text = field->text;
  if (!str_consume(&text, "%stack.") && !str_consume(&text, "%fixed-stack."))
    return fail(check, field, "Invalid frame index, needs to start with %stack. or %fixed-stack.");
  str_consume(&text, "-");
  return (text.size && char_is_digit(text.data[0])) ||
         fail(check, field, "Invalid frame index, not a valid number");
}

static bool is_empty_value(const Field *field) {
  return field->kind == FIELD_SCALAR && !field->text.size && !field->is_quoted;
}

static bool check_scalar(const SchemaCheck *check, const Key *key, Field *field) {
  if (key->type == KEY_CHOICE)
    return str_is_among(field->text, key->choices) ||
           fail(check, field, "unknown enumerated scalar");
  if (field->kind != FIELD_SCALAR || is_empty_value(field))
    return fail(check, field, "unexpected scalar");
  switch (key->type) {
  case KEY_STRING: return true;
  case KEY_BOOL: return check_bool(check, field);
  case KEY_FRAME_INDEX: return check_frame_index(check, field);
  default: return check_number(check, key->type, field);
  }
}

static bool check_list(SchemaCheck *check, const Key *key, Field *field) {
  if (is_empty_value(field) || str_is_among(field->text, "null Null NULL ~"))
    *field = (Field){field->key, .key_offset = field->key_offset, field->offset, FIELD_LIST};
  if (field->kind == FIELD_SCALAR && (key->flags & KEY_ONCE_SCALAR))
    return check->saw_other_version = true;
  if (field->kind != FIELD_LIST)
    return fail(check, field, "not a sequence");
  each_field (item, field)
    if (!schema_check(check, key->inner, item))
      return false;
  return true;
}

static bool fail_on_key(const SchemaCheck *check, const Field *item, const char *what) {
  return diag_error(check->diags, (Location){check->source, item->key_offset}, "%s key '%.*s'",
                    what, STR_ARG(item->key));
}

static bool check_other_keys(SchemaCheck *check, const Key *keys, const Field *map) {
  Map seen = {0};
  each_field (item, map) {
    if (map_slot(check->arena, &seen, item->key)->number++)
      return fail_on_key(check, item, "duplicated mapping");
    const Key *key = schema_find_key(keys, item->key);
    if (key ? !schema_key_applies(key, map) : check->refuse_unknown_keys)
      return fail_on_key(check, item, "unknown");
  }
  return true;
}

static bool check_map(SchemaCheck *check, const Key *keys, Field *map) {
  if (is_empty_value(map))
    map->kind = FIELD_MAP;
  if (map->kind != FIELD_MAP)
    return fail(check, map, "not a mapping");
  uint32_t matched = 0;
  for (const Key *key = keys; key->name.size; key++) {
    if (!schema_key_applies(key, map))
      continue;
    Field *item = schema_find_item(key, map, matched);
    if (!item && (key->flags & KEY_REQUIRED))
      return diag_error(check->diags, (Location){check->source, map->offset},
                        "missing required key '%s'", key->name.data);
    if (!item)
      continue;
    if ((key->flags & KEY_IF_PRESENT) && str_is(item->text, "<none>")) {
      field_remove(check->arena, map, key->name.data);
      continue;
    }
    matched++;
    check->saw_other_version |= key->flags & KEY_OTHER_VERSION;
    if (!schema_check(check, key, item))
      return false;
  }
  return matched == map->count || check_other_keys(check, keys, map);
}

bool schema_check(SchemaCheck *check, const Key *key, Field *field) {
  switch ((KeyType)key->type) {
  case KEY_ANY: return true;
  case KEY_LIST: return check_list(check, key, field);
  case KEY_MAP: return check_map(check, key->inner, field);
  case KEY_TARGET_INFO: {
    const Key *keys = target_hooks(check->target)->info_keys;
    return !keys || check_map(check, keys, field);
  }
  default: return check_scalar(check, key, field);
  }
}
