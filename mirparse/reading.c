#include "mirparse/reading.h"

#include "mirparse/choose_target.h"
#include "mirparse/documents.h"
#include "mirparse/ir_metadata.h"
#include "mirparse/other_language.h"

static bool has_distinct_globals(const Module *module, Diags *diags) {
  vec_each (global, &module->ir.globals) {
    const IrGlobal *last = ir_find_global(&module->ir, (*global)->name);
    if (last != *global)
      return diag_error(diags, location_of(module->source, last->text.data),
                        "redefinition of global '@%.*s'", STR_ARG(last->name));
  }
  return true;
}

// Leaves in *document what follows the IR: a function may, with no marker before it.
static bool read_ir(Module *module, Str *document, Diags *diags) {
  LiteralBlock block = literal_block(str_trim_left(*document), 0);
  if (block.error)
    return diag_error(diags, location_of(module->source, block.error_at), "%s", block.error);
  const char *end = str_end(*document), *line = str_end(block.text);
  while (line != end && line_is_blank_or_comment(line))
    line = next_line(line, end);
  *document = str_between(line, end);
  module->ir.text = block.text;
  module->ir.indent = block.indent ? block.indent : 2;
  ir_scan_module(&module->arena, &module->ir);
  return has_distinct_globals(module, diags);
}

static bool is_text(const Source *source, Diags *diags) {
  const char *nul = source->text.size ? memchr(source->text.data, '\0', source->text.size) : NULL;
  return !nul || diag_error(diags, location_of(source, nul), "a NUL byte: this is not a text file");
}

static unsigned job_count(const Source *source, const ReadOptions *options) {
  enum { BYTES_FOR_A_THREAD = 32 * 1024 }; // less is done before the thread has started
  size_t useful = options->spares_threads ? source->text.size / BYTES_FOR_A_THREAD : SIZE_MAX;
  return (unsigned)MAX(MIN((size_t)options->jobs, useful), 1);
}

Status reading_start(Reading *reading, Module *module, const Source *source,
                     const ReadOptions *options, Diags *diags) {
  *reading = (Reading){.module = module,
                       .options = options,
                       .jobs = job_count(source, options),
                       .unreadable = SIZE_MAX};
  reading->workers = arena_array(&reading->arena, ReadingWorker, reading->jobs);
  module->source = source;
  if (refuse_other_language(source, diags) || !is_text(source, diags))
    return STATUS_BAD_INPUT;
  Documents documents = documents_cut(&reading->arena, source->text);
  bool has_ir = documents.count && *skip_blanks(documents.items[0].data) == '|';
  if (has_ir && !read_ir(module, &documents.items[0], diags))
    return STATUS_BAD_INPUT;
  if (options->as_llc)
    ir_number_metadata(&module->arena, &module->ir);
  module->code_model = options->code_model;
  module->granted_flags = options->granted_flags;
  module->meanings = options->meanings;
  if (!choose_target(module, options, diags))
    return STATUS_UNDECIDED;
  vec_reserve(&reading->arena, &reading->units, documents.count);
  vec_each (document, &documents)
    if (document->size)
      vec_push(&reading->arena, &reading->units, (Unit){.text = *document});
  return STATUS_OK;
}

// For a document whose header could not be read.
static void find_name(const Reading *reading, Unit *unit) {
  for (Str rest = unit->text; rest.size && !unit->name_offset;) {
    Str line = str_cut(&rest, '\n');
    if (!str_consume(&line, "name:") || !(line = str_trim(line)).size)
      continue;
    bool is_quoted = line.size > 2 && strchr("'\"", line.data[0]);
    unit->name = is_quoted ? str_take(str_drop(line, 1), line.size - 2) : line;
    unit->name_offset = location_of(reading->module->source, line.data).offset;
  }
}

Function *reading_parse(Reading *reading, size_t index, unsigned worker) {
  if (index > reading->unreadable)
    return NULL;
  Unit *unit = &reading->units.items[index];
  Arena *scratch = &reading->workers[worker].scratch, *kept = &reading->workers[worker].kept;
  GlobalUses uses = {0};
  Function *function = unit->text.size ? parse_function(reading->module, reading->options,
                                                        unit->text, scratch, &uses, &unit->diags)
                                       : empty_function(reading->module, unit->ir);
  unit->ir = function->ir;
  unit->name = str_copy(kept, function->name);
  unit->name_offset = function->offset_in_source;
  if (!unit->name_offset && reading->options->keeps_unreadable)
    find_name(reading, unit);
  vec_each (use, &uses)
    vec_push(kept, &unit->global_uses, (GlobalUse){str_copy(kept, use->name), use->offset});
  arena_clear(scratch);
  if (!unit->diags.error_count)
    return function;
  if (!reading->options->keeps_unreadable)
    reading->unreadable = index;
  function_free(function);
  return NULL;
}

static bool replace_error(const Reading *reading, Unit *unit, uint32_t offset, const char *format,
                          Str name) {
  diags_free(&unit->diags);
  return diag_error(&unit->diags, (Location){reading->module->source, offset}, format,
                    STR_ARG(name));
}

// Without IR, the globals are the file's functions; for llc, those that it has read so far.
static bool check_unit(Reading *reading, uint32_t index) {
  Unit *unit = &reading->units.items[index];
  bool as_llc = reading->options->as_llc;
  if (unit->name_offset && map_find(&reading->unit_by_name, unit->name)->number != index)
    return replace_error(reading, unit, as_llc ? NO_OFFSET : unit->name_offset,
                         "redefinition of machine function '%.*s'", unit->name);
  bool knows_all_names = as_llc || reading->unreadable == SIZE_MAX;
  vec_each (use, &unit->global_uses) {
    const MapValue *found =
        map_find(&reading->unit_by_name, ir_unquote(&reading->arena, use->name));
    if (found ? as_llc && found->number > index : knows_all_names)
      return replace_error(reading, unit, use->offset, "use of undefined global value '@%.*s'",
                           use->name);
  }
  return !unit->diags.error_count;
}

uint32_t reading_first_error(Reading *reading) {
  for (uint32_t i = reading->units.count; i-- > 0;)
    if (reading->units.items[i].name_offset)
      map_slot(&reading->arena, &reading->unit_by_name, reading->units.items[i].name)->number = i;
  uint32_t first = reading->units.count;
  for (uint32_t i = 0;
       i < reading->units.count && (i < first || reading->options->keeps_unreadable); i++)
    if (!check_unit(reading, i))
      first = MIN(first, i);
  return first;
}

static Map units_by_ir(Reading *reading) {
  Map units = {0};
  for (uint32_t i = 0; i < reading->units.count; i++)
    map_slot_number(&reading->arena, &units, (uintptr_t)reading->units.items[i].ir)->number = i;
  return units;
}

static bool follows_ir(const Reading *reading) {
  return reading->options->as_llc && reading->module->ir.indent;
}

void reading_add_empty_units(Reading *reading) {
  if (!follows_ir(reading))
    return;
  Map units = units_by_ir(reading);
  vec_each (global, &reading->module->ir.globals)
    if ((*global)->kind == IR_DEFINITION && !map_find_number(&units, (uintptr_t)*global))
      vec_push(&reading->arena, &reading->units, (Unit){.ir = *global});
}

const uint32_t *reading_order(Reading *reading) {
  uint32_t *order = arena_array(&reading->arena, uint32_t, reading->units.count), count = 0;
  if (!follows_ir(reading)) {
    for (; count < reading->units.count; count++)
      order[count] = count;
    return order;
  }
  Map units = units_by_ir(reading);
  vec_each (global, &reading->module->ir.globals) {
    const MapValue *unit = map_find_number(&units, (uintptr_t)*global);
    if (unit)
      order[count++] = (uint32_t)unit->number;
  }
  return order;
}

void reading_free(Reading *reading) {
  vec_each (unit, &reading->units)
    diags_free(&unit->diags);
  for (unsigned i = 0; i < reading->jobs; i++) {
    arena_free(&reading->workers[i].scratch);
    arena_free(&reading->workers[i].kept);
  }
  arena_free(&reading->arena);
}
