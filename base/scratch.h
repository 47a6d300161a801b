// Temporary folders.
#pragma once

#include "base/str.h"

// Makes a private folder under $TMPDIR, or /tmp. Returns its absolute path, or NULL with errno set.
const char *scratch_create(Arena *arena);
// These follow no symbolic link.
void scratch_empty(const char *path);
void scratch_remove(const char *path);
