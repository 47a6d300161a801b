#!/usr/bin/env bash
# Folders include only what docs/architecture.md says that they use.
source "$(dirname "$0")/lib.sh"

test_includes_follow_the_table() {
  local folder uses
  while IFS='|' read -r _ folder _ uses _; do
    folder=${folder//[ \`]/}
    # shellcheck disable=SC2086
    printf '#include "%s/\n' "$folder" $uses >allowed
    echo '#include "targets/defaults.h"' >>allowed
    # A folder inside it may have a row of its own.
    sed -n "s,^| \`\($folder/[a-z]*\)\`.*,$ROOT/\1/,p" "$ROOT/docs/architecture.md" >>allowed
    grep -r --include='*.[ch]' --include='*.def' '^#include "' "$ROOT/$folder" |
      grep -vFf allowed >stray || true
    diff /dev/null stray >&2
    echo "$folder"
  done < <(sed '/^## /,$d' "$ROOT/docs/architecture.md" | grep '^| `') >listed
  # Each folder that has C of the program is in the table.
  find "$ROOT" -name '*.[ch]' -printf '%P\n' | grep -vE '^(build|tests|bench|scripts|examples|targets)/' |
    grep -vf <(sed 's|.*|^&/|' listed) >unlisted || true
  diff /dev/null unlisted
}

test_only_one_file_depends_on_linux() {
  local calls='prctl|ppoll|pipe2|dup3|accept4|sched_[gs]etaffinity|fopencookie|madvise|mallopt|mremap'
  calls+='|memfd_create|close_range|clone|syscall|getauxval|(epoll|inotify|pidfd)_\w+|(event|signal|timer)fd\w*'
  grep -rnE --include='*.[ch]' --include=embed.sh --exclude-dir={build,tests} \
    -e "\b($calls|__asm__)\(" -e '"/proc/|\b(O_PATH|O_TMPFILE|F_SETSIG|__linux__)\b' \
    -e '#include <(malloc\.h|linux/)' "$ROOT" >uses
  has uses base/system.c
  # file.c only recognizes a name that a user may give.
  diff /dev/null <(grep -v -e "^$ROOT/base/system.c:" -e '/base/file.c:.*str_consume' uses)
}

test_that_file_compiles_for_other_systems() {
  "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -U__linux__ -Wall -Wextra -Werror -I"$ROOT" \
    -c "$ROOT/base/system.c" -o other.o
  "${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -I"$ROOT" -c "$ROOT/base/system.c" -o linux.o
  names() { nm -g --defined-only "$1" | awk '{ print $3 }'; }
  diff <(names linux.o) <(names other.o)
}

run_tests
