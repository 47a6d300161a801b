// Files built into the program by scripts/embed.sh. A table ends with an entry that has no name.
#pragma once

typedef struct EmbeddedFile {
  const char *name;
  const char *start; // aligned to 16 bytes
  const char *end;   // points at a NUL
} EmbeddedFile;
