#include "validate/causes.h"
#include "validate/steps.h"

void validation_progress(Validation *validation, const char *format, ...) {
  if (!validation->progress)
    return;
  Buf text = {0};
  va_list arguments;
  va_start(arguments, format);
  buf_vformat(&text, format, arguments);
  va_end(arguments);
  pthread_mutex_lock(&validation->progress_lock);
  validation->progress(validation->context, buf_view(&text));
  pthread_mutex_unlock(&validation->progress_lock);
  buf_free(&text);
}

const char *validation_companion(Validation *validation, const char *name) {
  Arena *arena = &validation->arena;
  const char *llc = process_find_program(arena, validation->llc), *file = llc ? basename(llc) : "";
  Str suffix = str_after(str_from(file), "llc");
  if (!suffix.data)
    return name;
  Str versioned = str_format(arena, "%s%s", name, suffix.data);
  const char *beside =
      str_format(arena, "%.*s%s", STR_ARG(str_between(llc, file)), versioned.data).data;
  if (strchr(validation->llc, '/') && process_find_program(arena, beside))
    return beside;
  return process_find_program(arena, versioned.data) ? versioned.data : name;
}

static bool validate_functions(Program *program, const bool *is_kept, uint32_t first) {
  Stages stages;
  uint32_t first_step = program->validation->steps.count;
  bool goes_on = stages_run(&stages, program, is_kept, first) && steps_judge(program, &stages) &&
                 (!program->validation->folder || causes_find(program, &stages, first_step));
  stages_free(&stages, program);
  return goes_on;
}

// A function that llc dies on would hide all others, so it goes alone.
static bool validate_from(Program *program, uint32_t first) {
  uint32_t count = program->functions.count, chosen = 0;
  bool *is_kept = arena_array(&program->arena, bool, count);
  bool *is_alone = arena_array(&program->arena, bool, count);
  for (uint32_t i = 0; i < count; i++)
    chosen += is_kept[i] = program->functions.items[i].first == first;
  if (chosen > 1 && !stages_sift(program, is_kept, first))
    return false;
  if (count && memchr(is_kept, true, count) && !validate_functions(program, is_kept, first))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    is_alone[i] = program->functions.items[i].first == first && !is_kept[i];
    if (is_alone[i] && !validate_functions(program, is_alone, first))
      return false;
    is_alone[i] = false;
  }
  return true;
}

ValidationEnding validate_file(Validation *validation, const char *path, FILE *in, Diags *diags) {
  Program program = {validation, diags, .path = path};
  uint32_t step_count = validation->steps.count;
  bool goes_on = program_load(&program, in);
  for (uint32_t first = 0; goes_on && first <= program.last; first++)
    goes_on = validate_from(&program, first);
  if (goes_on && step_count == validation->steps.count)
    diag_warning(diags, NOWHERE, "%s has no function for the passes to work on", path);
  arena_free(&program.arena);
  return program.ending;
}
