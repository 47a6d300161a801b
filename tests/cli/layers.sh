#!/usr/bin/env bash
# Folders include only what docs/architecture.md says that they use.
source "$(dirname "$0")/lib.sh"

test_includes_follow_the_table() {
  local folder uses count=0
  while IFS='|' read -r _ folder _ uses _; do
    folder=${folder//[ \`]/}
    # shellcheck disable=SC2086
    printf '#include "%s/\n' "$folder" $uses >allowed
    echo '#include "targets/defaults.h"' >>allowed
    grep -r '^#include "' "$ROOT/$folder" | grep -vFf allowed >stray || true
    diff /dev/null stray
    count=$((count + 1))
  done < <(sed '/^## /,$d' "$ROOT/docs/architecture.md" | grep '^| `')
  ((count == $(sed -n 's/^LAYERS =//p' "$ROOT/Makefile" | wc -w) + 1))
}

run_tests
