#!/usr/bin/env bash
# A few minutes of the comparisons with LLVM 22, on fixed seeds. Any disagreement fails it, and
# leaves its inputs in build/oracle.
set -euo pipefail
cd "$(dirname "$0")/../.."
scripts/packages.sh build oracle
make -s -j"$(nproc)"
folder=build/oracle
rm -rf $folder
mkdir -p $folder

compare() {
  echo "-- $1"
  python3 -B "tests/oracle/$1.py" "${@:2}"
}

# add SUITE FILE FLAG...
add() { printf '%s\tdiff\t%s\t%s\n' "$1" "$2" "${*:3}" >>$folder/manifest.tsv; }

# add_stage IR TRIPLE PASS: what the pass gets from the pipeline, to be printed and to be run.
add_stage() {
  local file=${1%.ll}-$3.mir
  llc-22 -mtriple="$2" -global-isel -global-isel-abort=0 -stop-before="$3" "$folder/$1" -o "$folder/$file"
  add reprint "$file" -run-pass=none
  [[ $3 != *-combiner ]] || add "$3" "$file" -run-pass="$3" -verify-machineinstrs
}

for library in sprintf image_write truetype; do
  clang-22 --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include \
    -w -O1 "-DSTB_${library^^}_IMPLEMENTATION" -S -emit-llvm -x c - -o $folder/$library.ll \
    <<<"#include <stb/stb_$library.h>"
  for pass in aarch64-{pre,post}legalizer-combiner prologepilog; do
    add_stage $library.ll aarch64-linux-gnu "$pass"
  done
done
add print ../../tests/data/0.1/built-in.mir -mtriple=aarch64 -run-pass=none # also to be mutated

compare agree_llc $folder
compare verify_real_code constructs-{plain,optimized} --cache $folder/stages
compare verify_mutations $folder/manifest.tsv --count 1000 --least 100 --cache $folder/verdicts \
  --keep $folder/mutations
compare run_lli --functions 2000 --keep $folder/modules
compare filecheck_diff --count 4000 --out $folder/filecheck
compare export_llc tests/data/export.rules --functions 3000 --pass aarch64-prelegalizer-combiner
echo "-- validate_llc"
tests/oracle/validate_llc.sh
echo "-- discover_llc"
tests/oracle/discover_llc.sh
compare run_qemu --inputs 100 --keep $folder/instructions

echo "-- run_qemu, on meanings that are wrong"
python3 -B tests/oracle/run_qemu.py x86_64 --meanings tests/data/wrong.meanings \
  --only 'ADD32rr|INC8r|MOV16mr|JCC_1|MINSSrr|DIV8r|MOV8rr|PAUSE' >$folder/wrong.txt || true
grep -F 'x86_64: 0 of 8 opcodes agree' $folder/wrong.txt
