// LLVM 22's FileCheck: the same directives, flags, messages and exit statuses (docs/filecheck.md).
// It keeps no global state, so any number of threads may call it at once.
#pragma once

#include "base/console.h"
#include "base/str.h"
#include "base/vec.h"

typedef enum FileCheckResult {
  FILECHECK_PASSED = 0,
  FILECHECK_FAILED = 1, // also a command line that cannot be parsed, as in LLVM
  FILECHECK_ERROR = 2,  // malformed checks, an unreadable or empty file, or a limit exceeded
} FileCheckResult;

// The whole tool, with FILECHECK_OPTS from the environment. argv[0] is its name in messages.
// Returns the exit status.
int filecheck_main(const Console *console, int argc, char **argv);

// When an option is repeated, the later constant of these two types wins.
typedef enum FileCheckDump {
  FILECHECK_DUMP_DEFAULT,
  FILECHECK_DUMP_NEVER,
  FILECHECK_DUMP_FAIL,
  FILECHECK_DUMP_ALWAYS,
  FILECHECK_DUMP_HELP,
} FileCheckDump;

typedef enum FileCheckFilter {
  FILECHECK_FILTER_DEFAULT,
  FILECHECK_FILTER_ERROR,
  FILECHECK_FILTER_ANNOTATION,
  FILECHECK_FILTER_ANNOTATION_FULL,
  FILECHECK_FILTER_ALL,
} FileCheckFilter;

typedef VEC(Str) FileCheckList;

// One field for each flag. Zeroed, they are the tool's defaults.
typedef struct FileCheckOptions {
  FileCheckList check_prefixes, comment_prefixes, implicit_check_not;
  FileCheckList defines; // "NAME=VALUE" or "#NAME=EXPRESSION"
  bool allow_empty, allow_unused_prefixes, allow_dag_overlap;
  bool enable_var_scope, ignore_case, match_full_lines, strict_whitespace;
  bool verbose, very_verbose, color;
  FileCheckDump dump;
  FileCheckFilter dump_filter;
  bool has_dump_context;
  uint32_t dump_context;
} FileCheckOptions;

typedef struct FileCheckText {
  const char *name;
  Str content;
} FileCheckText;

// Checks texts in memory, writing to `messages` what the tool would write to standard error.
FileCheckResult filecheck_texts(const FileCheckOptions *options, FileCheckText checks,
                                FileCheckText input, FILE *messages);
