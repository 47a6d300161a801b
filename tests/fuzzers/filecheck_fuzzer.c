// libFuzzer target for FileCheck. The data is a byte of flags, the checks, a form feed, and the
// input; further form feeds give a -D definition and an --implicit-check-not pattern.
#include "filecheck/filecheck.h"

#include <stdlib.h>

static bool take_bit(unsigned *bits) {
  bool bit = *bits & 1;
  *bits >>= 1;
  return bit;
}

static FileCheckOptions options_from(unsigned bits) {
  FileCheckOptions options = {.allow_empty = true};
  options.match_full_lines = take_bit(&bits);
  options.strict_whitespace = take_bit(&bits);
  options.ignore_case = take_bit(&bits);
  options.enable_var_scope = take_bit(&bits);
  options.allow_dag_overlap = take_bit(&bits);
  options.color = options.very_verbose = take_bit(&bits);
  options.dump = (FileCheckDump)bits;
  return options;
}

// Messages must not change the verdict, so a quiet run has to agree with a talkative one.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  FileCheckOptions options = options_from(data[0]);
  Str rest = {(const char *)data + 1, size - 1};
  FileCheckText checks = {"checks", str_cut(&rest, '\f')};
  FileCheckText input = {"input", str_cut(&rest, '\f')};
  Str definition = str_cut(&rest, '\f');
  options.defines = (FileCheckList){&definition, definition.size > 0, 1};
  options.implicit_check_not = (FileCheckList){&rest, rest.size > 0, 1};

  FILE *discard = fopen("/dev/null", "w");
  FileCheckResult result = filecheck_texts(&options, checks, input, discard);
  if (options.very_verbose && result != FILECHECK_ERROR) {
    options.very_verbose = false;
    if (filecheck_texts(&options, checks, input, discard) != result)
      abort();
  }
  fclose(discard);
  return 0;
}
