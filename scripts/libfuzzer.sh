#!/usr/bin/env bash
# libfuzzer.sh [SECONDS [TARGET...]]: runs each target of tests/fuzzers/ (mir, rules, meanings,
# target, filecheck) for that long under ASan and UBSan, or with 0 on its seeds alone. Corpora and crashes
# stay in build/libfuzzer/.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(mir rules meanings target filecheck)
build=build/libfuzzer
limit=-max_total_time=$seconds
((seconds)) || limit=-runs=0

# Small seeds are mutated best, so files are cut at each function or rule.
seed() {
  case $1 in
  mir) cp cases/syntax/*.mir "$2" && grep -hv '; CHECK' cases/verifier/*.mir cases/differences/*.mir |
    csplit -szf "$2/seed" -n4 - '/^---$/' '{*}' ;;
  rules) cat combiner/rules/*.rules targets/*/*.rules | csplit -szf "$2/seed" -n4 - '/^$/' '{*}' ;;
  meanings) cat targets/aarch64/*.meanings | csplit -szf "$2/seed" -n4 - '/^$/' '{*}' ;;
  target) cp tests/data/toy.target "$2" ;;
  filecheck) for file in cases/filecheck/* examples/*.mir; do
    { printf '\0' && cat "$file" && printf '\f' && cat "$file"; } >"$2/${file##*/}"
  done ;;
  esac
}

scripts/packages.sh build sanitizers
make -s -j"$(nproc)" BUILD=$build CC=clang \
  CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
  "${targets[@]/#/$build/fuzzers/}"
for target in "${targets[@]}"; do
  mkdir -p "$build/corpus/$target"
  seed "$target" "$build/corpus/$target"
  "$build/fuzzers/$target" "$limit" -max_len=8192 -timeout=25 -print_funcs=0 \
    -artifact_prefix="$build/$target-" "$build/corpus/$target"
done
