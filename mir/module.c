#include "mir/module.h"

void module_free(Module *module) {
  vec_each (function, &module->functions)
    function_free(*function);
  arena_free(&module->arena);
  *module = (Module){0};
}

// As in llc, the target's data layout overrides the one that the IR states.
bool function_is_big_endian(const Function *function) {
  return target_is_big_endian(function->target);
}

Type function_pointer_type(const Function *function, uint32_t address_space) {
  return type_pointer(address_space, target_pointer_bits(function->target, address_space));
}

uint32_t function_index_bits(const Function *function, uint32_t address_space) {
  return target_index_bits(function->target, address_space);
}

bool function_is_non_integral_space(const Function *function, uint32_t address_space) {
  Str layout =
      function->module ? function->module->data_layout : target_data_layout(function->target);
  while (layout.size) {
    Str entry = str_cut(&layout, '-');
    if (!str_consume(&entry, "ni:"))
      continue;
    for (uint64_t listed; str_to_u64(str_cut(&entry, ':'), &listed);)
      if (listed == address_space)
        return true;
  }
  return false;
}

bool function_has_attribute(const Function *function, const char *name, Str *value) {
  const Str *own = !strcmp(name, "target-cpu")        ? &function->cpu
                   : !strcmp(name, "target-features") ? &function->features
                                                      : NULL;
  if (own && value)
    *value = *own;
  if (own)
    return own->size;
  return function->ir &&
         ir_find_attribute(&function->module->ir, function->ir->attributes, name, value);
}

Str function_calling_convention(const Function *function) {
  if (function_has_attribute(function, "interrupt", NULL))
    return STR("interrupt");
  if (function_has_attribute(function, "no_caller_saved_registers", NULL))
    return STR("no_caller_saved_registers");
  Str rest = function->ir ? function->ir->text : STR("");
  for (Str word; (word = ir_next(&rest)).size && word.data[0] != '@';)
    if ((str_contains(word, "cc") && !str_is(word, "ccc")) ||
        (str_contains(word, "_") && word.data[0] != '%' &&
         !str_is_among(word, "dso_local dso_preemptable linkonce_odr weak_odr available_externally "
                             "x86_fp80 ppc_fp128 dereferenceable_or_null")))
      return word;
  return STR("");
}

bool function_has_debug_info(const Function *function) {
  return function->ir && ir_find_attribute(NULL, function->ir->attributes, "!dbg", NULL);
}

Str function_personality(const Function *function) {
  Str text = function->ir ? function->ir->attributes : STR("");
  bool follows_keyword = false;
  for (Str token; (token = ir_next(&text)).size; follows_keyword |= str_is(token, "personality"))
    if (follows_keyword && token.data[0] == '@')
      return str_drop(token, 1);
  return STR("");
}

Str function_metadata(const Function *function, Str reference) {
  uint64_t number;
  if (!str_to_u64(str_drop(reference, 1), &number))
    return reference;
  Str node = function->module ? ir_node(&function->module->ir, number) : (Str){0};
  if (node.data)
    return node;
  const Field *own_nodes = field_find(&function->header, "machineMetadataNodes");
  each_field (own, own_nodes) {
    Str definition = own->text;
    if (str_equal(str_trim(str_cut(&definition, '=')), reference))
      return str_trim(definition);
  }
  return STR("");
}
