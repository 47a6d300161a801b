#include "filecheck/variable.h"

Variable *variable_named(Variables *variables, Str name) {
  MapValue *slot = map_slot(variables->arena, &variables->by_name, name);
  if (!slot->pointer) {
    Variable *variable = slot->pointer = arena_new(variables->arena, Variable);
    variable->name = name;
  }
  return slot->pointer;
}

void variable_bind(const Variables *variables, Binding *binding, Str value) {
  *binding = (Binding){value.data, value.size, variables->scope};
}

bool variable_read(const Variables *variables, const Variable *variable, const Binding *binding,
                   Str *value) {
  *value = (Str){binding->text, binding->size};
  return binding->text && (binding->scope == variables->scope || variable->name.data[0] == '$');
}

NameResult variable_parse_name(Str *rest) {
  if (!rest->size)
    return (NameResult){*rest, "empty variable name"};
  bool pseudo = rest->data[0] == '@';
  size_t size = pseudo || rest->data[0] == '$';
  if (size == rest->size)
    return (NameResult){str_drop(*rest, size),
                        pseudo ? "empty pseudo variable name" : "empty global variable name"};
  if (!char_is_word(rest->data[size]) || char_is_digit(rest->data[size]))
    return (NameResult){*rest, "invalid variable name"};
  while (size < rest->size && char_is_word(rest->data[size]))
    size++;
  Str name = str_take(*rest, size);
  *rest = str_drop(*rest, size);
  return (NameResult){name, NULL};
}
