#include "mirparse/reader.h"

#include "base/parallel.h"
#include "mirparse/reading.h"

static void keep_function(void *context, size_t index, unsigned worker) {
  Reading *reading = context;
  reading->module->functions.items[index] = reading_parse(reading, index, worker);
}

static void put_in_order(Reading *reading) {
  Module *module = reading->module;
  uint32_t read_count = reading->units.count;
  reading_add_empty_units(reading);
  uint32_t count = reading->units.count;
  vec_resize(&module->arena, &module->functions, count);
  for (uint32_t i = read_count; i < count; i++)
    keep_function(reading, i, 0);
  if (!count)
    return;
  Function **as_read =
      arena_copy(&reading->arena, module->functions.items, count * sizeof(Function *));
  const uint32_t *order = reading_order(reading);
  for (uint32_t i = 0; i < count; i++)
    module->functions.items[i] = as_read[order[i]];
}

// False if a function is too broken to have a name, or shares it, as it could then be paired
// wrongly.
static bool stand_in_for_unreadable(Reading *reading, Diags *diags) {
  Module *module = reading->module;
  for (uint32_t i = 0; i < reading->units.count; i++) {
    const Unit *unit = &reading->units.items[i];
    if (!unit->name_offset || map_find(&reading->unit_by_name, unit->name)->number != i)
      return false;
  }
  for (uint32_t i = 0; i < reading->units.count; i++) {
    Unit *unit = &reading->units.items[i];
    if (!unit->diags.error_count)
      continue;
    diags_move(diags, &unit->diags);
    Function **function = &module->functions.items[i];
    function_free(*function);
    *function = function_new(module->target, unit->name);
    (*function)->module = module;
    (*function)->is_unreadable = true;
  }
  return true;
}

static Status read_functions(Reading *reading, Diags *diags) {
  Module *module = reading->module;
  vec_resize(&module->arena, &module->functions, reading->units.count);
  parallel_for(reading->jobs, reading->units.count, keep_function, reading);
  uint32_t failed = reading_first_error(reading);
  if (failed == reading->units.count ||
      (reading->options->keeps_unreadable && stand_in_for_unreadable(reading, diags))) {
    put_in_order(reading);
    return STATUS_OK;
  }
  diags_move(diags, &reading->units.items[failed].diags);
  while (module->functions.count)
    function_free(vec_pop(&module->functions));
  return STATUS_BAD_INPUT;
}

Status mir_read(Module *module, const Source *source, const ReadOptions *options, Diags *diags) {
  Reading reading;
  Status status = reading_start(&reading, module, source, options, diags);
  if (status == STATUS_OK)
    status = read_functions(&reading, diags);
  reading_free(&reading);
  return status;
}
