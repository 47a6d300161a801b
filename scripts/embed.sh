#!/bin/sh
# embed.sh TABLE FILE...: prints C that defines `const EmbeddedFile TABLE[]` with the files' bytes.
set -eu
table=$1
shift
echo '#include "base/embedded.h"'
index=0
for file; do
  symbol=${table}_$((index += 1))
  printf '__asm__(".pushsection .rodata; .balign 16; %s: .incbin \\"%s\\"; %s_end: .byte 0; .popsection");\n' \
    "$symbol" "$file" "$symbol"
  printf 'extern const char %s[] __attribute__((visibility("hidden")));\n' "$symbol" "${symbol}_end"
done
echo "const EmbeddedFile ${table}[] = {"
index=0
for file; do
  symbol=${table}_$((index += 1))
  printf '  {"%s", %s, %s_end},\n' "${file##*/}" "$symbol" "$symbol"
done
echo '  {0, 0, 0}};'
