#!/bin/sh
# embed.sh TABLE FILE...: prints C that defines `const EmbeddedFile TABLE[]` with the files' bytes.
# They are strings, which compile many times faster than lists of numbers.
set -eu
table=$1
shift
echo '#include "base/embedded.h"'
index=0
for file; do
  test -r "$file"
  echo "static _Alignas(16) const char file$((index += 1))[] = \"\""
  od -An -v -to1 "$file" | sed 's/ *$/"/; s/^/"/' | tr -s ' ' '\134'
  echo ';'
done
echo "const EmbeddedFile ${table}[] = {"
index=0
for file; do
  array=file$((index += 1))
  printf '  {"%s", %s, %s + sizeof %s - 1},\n' "${file##*/}" "$array" "$array" "$array"
done
echo '  {0, 0, 0}};'
