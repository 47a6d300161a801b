#!/bin/sh
# embed.sh TABLE FILE...: prints C that defines `const EmbeddedFile TABLE[]` with the files' bytes.
# Those of the first file are `TABLE_1`, and so on. They are strings, which compile many times faster than lists of numbers.
set -eu
table=$1
shift
echo '#include "base/embedded.h"'
index=0
for file; do
  test -r "$file"
  echo "_Alignas(16) const char ${table}_$((index += 1))[] = \"\""
  od -An -v -to1 "$file" | sed 's/ *$/"/; s/^/"/' | tr -s ' ' '\134'
  echo ';'
done
echo "const EmbeddedFile ${table}[] = {"
index=0
for file; do
  array=${table}_$((index += 1))
  printf '  {"%s", %s, %s + sizeof %s - 1},\n' "${file##*/}" "$array" "$array" "$array"
done
echo '  {0, 0, 0}};'
