// Finds a suite's test files, and the features that their REQUIRES lines and the like can name.
#include "base/process.h"
#include "combiner/pass.h"
#include "harness/regex.h"
#include "harness/suite.h"
#include "llc/names.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { VERSION_SECONDS = 60 };

static int compare_entries(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

// lit passes over the same ones.
static int is_searched(const struct dirent *entry) {
  return entry->d_name[0] != '.' && strcmp(entry->d_name, "Inputs") != 0 &&
         strcmp(entry->d_name, "Output") != 0;
}

static bool is_folder(const struct dirent *entry, const char *path) {
  struct stat status;
  return entry->d_type == DT_DIR ||
         (entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

// Links to folders are not followed, so the depth is bounded by the longest path.
static bool add_folder(Suite *suite, Arena *arena, const char *folder, Diags *diags) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_searched, compare_entries);
  if (count < 0)
    return diag_error(diags, NOWHERE, "cannot read %s: %s", folder, strerror(errno));
  const char *slash = str_ends_with(str_from(folder), "/") ? "" : "/";
  bool fine = true;
  for (int i = 0; i < count; i++) {
    Str path = str_format(arena, "%s%s%s", folder, slash, entries[i]->d_name);
    if (is_folder(entries[i], path.data))
      fine &= add_folder(suite, arena, path.data, diags);
    else if (str_ends_with(path, ".mir") || str_ends_with(path, ".test"))
      vec_push(arena, &suite->tests, (Test){.name = path.data});
    else if (str_ends_with(path, ".ll"))
      vec_push(arena, &suite->ir_tests, (Test){.name = path.data});
    free(entries[i]);
  }
  free(entries);
  return fine;
}

bool suite_add(Suite *suite, Arena *arena, const char *path, Diags *diags) {
  struct stat status;
  if (stat(path, &status) != 0)
    return diag_error(diags, NOWHERE, "cannot read %s: %s", path, strerror(errno));
  if (S_ISDIR(status.st_mode))
    return add_folder(suite, arena, path, diags);
  vec_push(arena, &suite->tests, (Test){.name = path});
  return true;
}

bool suite_filter(Suite *suite, const char *pattern, Diags *diags) {
  Regex *regex = regex_new(str_from(pattern));
  if (!regex)
    return diag_error(diags, NOWHERE, "'%s' is not a valid regular expression", pattern);
  vec_keep(test, &suite->tests, regex_finds(regex, test->name));
  vec_keep(test, &suite->ir_tests, regex_finds(regex, test->name));
  regex_free(regex);
  return true;
}

static void add_back_end(Suite *suite, Arena *arena, Str name) {
  for (size_t size = name.size; size && !llvm_name_find("back-end", str_take(name, size), &name);)
    size--;
  vec_push(arena, &suite->features,
           str_format(arena, "%.*s-registered-target", STR_ARG(name)).data);
}

static void add_version_features(Suite *suite, Arena *arena, Str version) {
  bool in_targets = false;
  while (version.size) {
    Str line = str_trim(str_cut(&version, '\n'));
    if (in_targets && line.size) {
      add_back_end(suite, arena, str_cut(&line, ' '));
    } else if (str_consume(&line, "Default target: ")) {
      vec_push(arena, &suite->features, "default_triple");
      vec_push(arena, &suite->features, str_format(arena, "target=%.*s", STR_ARG(line)).data);
    } else if (str_contains(line, "with assertions")) {
      vec_push(arena, &suite->features, "asserts");
    } else {
      in_targets = str_is(line, "Registered Targets:");
    }
  }
}

bool suite_add_features(Suite *suite, Arena *arena, Diags *diags) {
  vec_push(arena, &suite->features, "shell");
  vec_push(arena, &suite->features, "system-linux");
  if (!suite->tools.llc) {
    // Our llc selects rules by name, which is what tests of the combiner want `asserts` for.
    const char *own[] = {"mirlab", "asserts", "default_triple",
                         ("target=" DEFAULT_TRIPLE "-unknown-linux-gnu")};
    for (size_t i = 0; i < COUNT_OF(own); i++)
      vec_push(arena, &suite->features, own[i]);
    for (size_t i = 0; target_built_in(i); i++)
      add_back_end(suite, arena, str_in_case(arena, target_name(target_built_in(i)), false));
    return true;
  }
  const char *argv[] = {suite->tools.llc, "--version", NULL};
  ProcessResult result = process_run(&(Process){.argv = argv, .seconds = VERSION_SECONDS});
  add_version_features(suite, arena, buf_view(&result.out));
  process_result_free(&result);
  return result.ending != PROCESS_NOT_STARTED ||
         diag_error(diags, NOWHERE, "cannot run %s: %s", argv[0], strerror(result.code));
}
