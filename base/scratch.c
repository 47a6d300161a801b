#include "base/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

const char *scratch_create(Arena *arena) {
  const char *parent = getenv("TMPDIR");
  parent = parent && parent[0] == '/' ? parent : "/tmp";
  return mkdtemp((char *)str_format(arena, "%s/mirlab-XXXXXX", parent).data);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status;
  (void)kind;
  if (place->level > 0)
    remove(path);
  return 0;
}

void scratch_empty(const char *path) {
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void scratch_remove(const char *path) {
  scratch_empty(path);
  rmdir(path);
}
