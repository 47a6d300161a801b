// Whole files. Each function that can fail returns 0 or an errno value.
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

// The descriptor that a path such as /dev/stdout stands for, or -1.
int file_descriptor_named(const char *name);
// Whether both name one regular file, through whatever links.
bool file_is_same(const char *a, const char *b);
// Whether what is written to one would replace what is written to the other. They need not exist.
bool file_is_same_place(const char *a, const char *b);
// An errno if the folder that would hold the file is missing, and otherwise 0.
int file_check_folder(const char *path);

// Like mkdir -p.
int file_make_directories(const char *path);
