// Whole files. Each function returns 0 or an errno value.
#pragma once

#include "base/buf.h"

// Appends the rest of the stream or file. EFBIG if that is more than LIMIT_FILE_BYTES.
int file_read_stream(FILE *stream, Buf *content);
int file_read(const char *path, Buf *content);

// Replaces the file atomically, keeping its permissions and following a symbolic link. On failure
// the old file is untouched and nothing is left behind. A device, a pipe or an open descriptor
// (/dev/stdout) is simply written to.
int file_replace(const char *path, Str content);
int file_replace_with_parts(const char *path, const Str *parts, size_t count);

// Like mkdir -p.
int file_make_directories(const char *path);
