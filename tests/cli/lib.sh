# shellcheck shell=bash
# Sourced by each command-line test. A test file defines functions named test_*, and ends with
# `run_tests`. Each runs under `set -e` in an empty directory, with mirlab on PATH and the checkout
# in $ROOT.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$(cd "$ROOT" && cd "${BUILD:-build}" && pwd):$PATH

# expect STATUS COMMAND...: runs the command with its output in the files `out` and `err`.
expect() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status == wanted)) || { echo "exit $status, not $wanted: $*" && cat out err && return 1; }
}

# has FILE TEXT, lacks FILE TEXT
has() { grep -qF -- "$2" "$1" || { echo "$1 lacks: $2" && cat "$1" && return 1; }; }
lacks() { ! grep -qF -- "$2" "$1" || { echo "$1 has: $2" && cat "$1" && return 1; }; }

# limit_memory MEGABYTES, for the rest of the test. A sanitizer's shadow memory allows no limit.
limit_memory() { grep -qE '__(a|t)san_init' "$(command -v mirlab)" || ulimit -v $(($1 * 1024)); }

run_tests() {
  local passed=0 failed=0 name scratch status
  for name in $(compgen -A function test_); do
    scratch=$(mktemp -d)
    (
      set -eo pipefail
      cd "$scratch"
      "$name"
    )
    status=$?
    rm -rf "$scratch"
    if ((status == 0)); then
      passed=$((passed + 1))
    else
      failed=$((failed + 1))
      echo "FAIL: $0 $name"
    fi
  done
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
