// A running command's access to its Invocation: option values, input, output and errors.
#include "cli/command.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "base/system.h"
#include "semantics/smt/solver.h"

#include <errno.h>
#include <inttypes.h>

const char *option_text(const Invocation *call, const char *name, const char *fallback) {
  vec_each (given, &call->given)
    if (!strcmp(given->option->name, name))
      fallback = given->value;
  return fallback;
}

bool option_given(const Invocation *call, const char *name) {
  return option_text(call, name, NULL) != NULL;
}

Arguments option_all(Invocation *call, const char *name) {
  Arguments values = {0};
  vec_each (given, &call->given)
    if (!strcmp(given->option->name, name))
      vec_push(&call->arena, &values, given->value);
  return values;
}

bool option_number(Invocation *call, const char *name, uint64_t least, uint64_t most,
                   uint64_t *value) {
  const char *text = option_text(call, name, NULL);
  if (!text || (str_to_u64(str_from(text), value) && *value >= least && *value <= most))
    return true;
  return diag_error(&call->diags, NOWHERE,
                    "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                    least, most, text);
}

bool option_jobs(Invocation *call, unsigned *jobs) {
  uint64_t count = system_default_jobs();
  bool valid = option_number(call, "--jobs", 1, LIMIT_THREADS, &count);
  *jobs = (unsigned)count;
  return valid;
}

Status call_fail(Invocation *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_vadd(&call->diags, SEVERITY_ERROR, NOWHERE, format, arguments);
  va_end(arguments);
  return STATUS_BAD_INPUT;
}

void call_flush_diags(Invocation *call) { diags_flush(&call->diags, call->console->err); }

void call_warn_without_solver(Invocation *call) {
  const char *fault = solver_load_fault();
  if (fault)
    diag_warning(&call->diags, NOWHERE, "%s, so --check tests what it would have proved", fault);
}

bool call_load_source(Invocation *call, const char *path, Source *source) {
  int error = source_load(source, path, call->console->in);
  if (error)
    call_fail(call, "cannot read %s: %s", source->name, source_error_text(error));
  return !error;
}

Status call_write_output(Invocation *call, const Str *parts, size_t count) {
  return call_write_to(call, option_text(call, "-o", "-"), parts, count);
}

Status call_flush_output(Invocation *call, Buf *text) {
  Status status = call_write_output(call, &(Str){text->data, text->size}, 1);
  buf_free(text);
  return status;
}

Status call_write_to(Invocation *call, const char *path, const Str *parts, size_t count) {
  if (strcmp(path, "-") != 0) {
    int error = file_replace_with_parts(path, parts, count);
    return error ? call_fail(call, "cannot write %s: %s", path, strerror(error)) : STATUS_OK;
  }
  for (size_t i = 0; i < count; i++)
    if (parts[i].size)
      fwrite(parts[i].data, 1, parts[i].size, call->console->out);
  return STATUS_OK;
}

const char *call_scratch(Invocation *call) {
  const char *folder = scratch_create(&call->arena);
  if (!folder)
    call_fail(call, "cannot make a temporary folder: %s", strerror(errno));
  return folder;
}
