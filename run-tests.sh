#!/usr/bin/env bash
# run-tests.sh [FILTER]: builds mirlab and runs the unit tests, the command-line tests and cases/,
# or those whose path contains FILTER. BUILD, CC and CFLAGS are passed on to make.
set -uo pipefail
cd "$(dirname "$0")" || exit 2
export BUILD=${BUILD:-build}
filter=${1:-}
passed=0
failed=0

# Runs one suite and adds the counts that it reports, in cmocka's form or in ours.
run_suite() {
  local name=$1 output status=0 good bad
  shift
  output=$("$@" 2>&1 </dev/null) || status=$?
  if [[ $output =~ ([0-9]+)\ passed,\ ([0-9]+)\ failed[^$'\n']*$ ]]; then
    good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
  else
    good=$(grep -c '^\[ *OK \]' <<<"$output")
    bad=$(($(grep -c '^\[ RUN' <<<"$output") - good))
  fi
  ((status == 0 || bad > 0)) || bad=1
  ((bad == 0)) || echo "$output"
  printf '%-48s %4d ok %4d failing\n' "$name" "$good" "$bad"
  passed=$((passed + good))
  failed=$((failed + bad))
}

unit_tests=()
for source in tests/unit/*_test.c; do
  [[ $source != *"$filter"* ]] || unit_tests+=("$BUILD/tests/$(basename "$source" .c)")
done

scripts/packages.sh build test || exit 2
make -s -j"$(nproc)" all "${unit_tests[@]}" || exit 2

for program in "${unit_tests[@]}"; do
  run_suite "tests/unit/${program##*/}.c" "$program"
done
for script in tests/cli/*.sh; do
  [[ $script == */lib.sh || $script != *"$filter"* ]] || run_suite "$script" bash "$script"
done
for folder in cases/*/; do
  [[ $folder != *"$filter"* ]] || run_suite "$folder" "$BUILD/mirlab" test "$folder"
done

echo "$passed passed, $failed failed"
((failed == 0))
