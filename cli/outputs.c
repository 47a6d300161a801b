#include "cli/outputs.h"

#include "base/file.h"
#include "discover/report.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

// An option's name says whether it is an output, and the name of its value whether it is an input.
static const char OUTPUT_OPTIONS[] = "-o --html --junit";
static const char INPUT_VALUES[] = "FILE SCRIPT PROGRAM WORD CMD";
// The suffixes of the files that only MIR may replace, and of those that nothing may.
static const char MIR_SUFFIXES[] = ".mir .test";
static const char SOURCE_SUFFIXES[] = ".rules .meanings .answers .target .td .ll .bc .c";

static bool is_output(const GivenOption *given) {
  return str_is_among(str_from(given->option->name), OUTPUT_OPTIONS) &&
         strcmp(given->value, "-") != 0;
}

static bool has_suffix(const char *path, const char *suffixes) {
  const char *dot = strrchr(path, '.');
  return dot && str_is_among(str_from(dot), suffixes);
}

static bool may_replace(Invocation *call, const char *path, bool is_mir) {
  char real[PATH_MAX];
  struct stat status;
  if (file_descriptor_named(path) >= 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
      !realpath(path, real))
    return true;
  const char *const names[] = {path, real};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (has_suffix(names[i], SOURCE_SUFFIXES) || (!is_mir && has_suffix(names[i], MIR_SUFFIXES)))
      return diag_error(&call->diags, NOWHERE,
                        "%s would replace %s; name another file, or remove it first",
                        is_mir ? "MIR" : "a report", names[i]);
  return true;
}

bool outputs_may_write_mir(Invocation *call, const char *path) {
  return may_replace(call, path, true);
}

static bool spares(Invocation *call, const GivenOption *output, const char *input) {
  bool is_standard = !strcmp(input, "-");
  if (is_standard && call->console->in != stdin)
    return true;
  return !file_is_same(output->value, is_standard ? "/dev/stdin" : input) ||
         diag_error(&call->diags, NOWHERE, "%s names the input %s, which is never changed",
                    output->option->name, is_standard ? output->value : input);
}

static bool spares_option(Invocation *call, const GivenOption *output, const GivenOption *other) {
  const char *kind = other->option->value;
  if (is_output(other))
    return !strcmp(other->option->name, output->option->name) ||
           !file_is_same_place(output->value, other->value) ||
           diag_error(&call->diags, NOWHERE, "%s and %s name the same file", output->option->name,
                      other->option->name);
  if (!kind || !str_is_among(str_from(kind), INPUT_VALUES))
    return true;
  for (Str rest = str_from(other->value), word;
       !strcmp(kind, "CMD") && (word = str_next_word(&rest)).size;)
    if (!spares(call, output, str_copy(&call->arena, word).data))
      return false;
  return spares(call, output, other->value);
}

static bool check_output(Invocation *call, const GivenOption *output) {
  CommandOutput kind = strcmp(output->option->name, "-o") != 0 || option_given(call, "--dot")
                           ? OUTPUT_REPORT
                           : call->command->output;
  bool may_be_input = kind == OUTPUT_MIR_IN_PLACE && call->operands.count == 1;
  vec_each (operand, &call->operands)
    if (!may_be_input && !spares(call, output, *operand))
      return false;
  vec_each (other, &call->given)
    if (!spares_option(call, output, other))
      return false;
  // It may come after minutes of work. The folder of a JUnit file may be one that the command
  // makes.
  int error = strcmp(output->option->name, "--junit") != 0 ? file_check_folder(output->value) : 0;
  if (error)
    return diag_error(&call->diags, NOWHERE, "cannot write %s: %s", output->value, strerror(error));
  if (kind == OUTPUT_RULES)
    return outputs_may_renew(call, output->value, DISCOVERED_START);
  return may_replace(call, output->value, kind != OUTPUT_REPORT);
}

bool outputs_check(Invocation *call) {
  vec_each (given, &call->given)
    if (is_output(given) && !check_output(call, given))
      return false;
  return true;
}

bool outputs_may_renew(Invocation *call, const char *path, const char *start) {
  Buf old = {0};
  struct stat status;
  bool is_ours = stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
                 (file_read(path, &old) == 0 && str_starts_with(buf_view(&old), start));
  buf_free(&old);
  return is_ours || may_replace(call, path, false);
}
