#!/usr/bin/env bash
# llc's flags: a test is skipped for what LLVM has and mirlab lacks, and fails where llc would.
# shellcheck disable=SC2016,SC1003
source "$(dirname "$0")/lib.sh"

PASS=-run-pass=aarch64-prelegalizer-combiner

# write_test FLAG...
write_test() {
  printf '%s\n' "# RUN: llc -mtriple=aarch64 $* %s -o -" --- 'name: f' 'body: |' '  bb.0:' \
    '    %0:_(s32) = COPY $w0' '    %1:_(s32) = G_CONSTANT i32 8' '    %2:_(s32) = G_MUL %0, %1' \
    '    $w0 = COPY %2' >a.mir
}
passes() { write_test "$@" && expect 0 mirlab test a.mir; }
skips() { write_test "$@" && expect 3 mirlab test a.mir; }
# fails MESSAGE FLAG...
fails() { write_test "${@:2}" && expect 1 mirlab test a.mir && has out "$1"; }

test_a_mistyped_name_fails() {
  fails 'run-pass aarch64-prelegalizer-combinr is not registered' ${PASS%er}r
  has out "Did you mean 'aarch64-prelegalizer-combiner'?"
  fails 'run-pass nothing-like-it is not' -run-pass=legalizer,nothing-like-it
  fails "unknown pass name 'machine-csee'" "-passes='function(machine-function(machine-csee))'"
  fails '"legalize" pass is not registered' -stop-after=legalize
  fails "Did you mean '--verify-machineinstrs'?" -run-pass=legalizer -verify-machineinstr
  fails "argument '-nothing-like-it'" $PASS -nothing-like-it
  fails 'Unknown command line' $PASS -aarch64prelegalisercombiner-disable-rule=mul_to_shl
  fails "unable to get target for 'aarch46-linux'" -run-pass=legalizer -mtriple=aarch46-linux
  fails "invalid target 'x86_64'" -run-pass=none -march=x86_64
  printf -- '--- |\n  target triple = "aarch46"\n' >b.mir
  expect 1 mirlab llc -run-pass=none b.mir
  has err "unable to get target for 'aarch46'"
}

test_a_bad_value_fails() {
  fails "Cannot find option named '7'" $PASS -global-isel-abort=7
  fails "Cannot find option named '7'" -run-pass=legalizer -global-isel-abort 7
  fails "Cannot find option named 'pick'" $PASS -relocation-model=pick
  fails 'invalid for uint' -run-pass=machine-scheduler -misched-limit=many
  fails 'invalid value for boolean' $PASS -enable-misched=maybe
  fails 'input language' $PASS -x c
  fails 'does not support the kernel CodeModel' $PASS -code-model=kernel
  fails 'does not support the tiny CodeModel' $PASS -code-model=tiny -mtriple=arm64-apple-ios
}

test_what_only_llvm_has_is_skipped() {
  skips -run-pass=legalizer
  skips -run-pass=none -mtriple=thumbv7m-none-eabi
  skips -run-pass=none -march=hexagon
  skips "-passes='require<machine-dom-tree>,greedy<sgpr>,si-a-pass-of-its-target'"
  skips $PASS -debug-only gi-combiner     # in builds with assertions
  skips $PASS -enable-unsafe-fp-math      # in LLVM 21
  skips -run-pass=legalizer -a-flag-of-that-pass=3
  skips -load plugin.so -run-pass=its-own
}

test_a_flag_that_changes_the_output_is_honoured_or_skipped() {
  passes $PASS -code-model=tiny -global-isel-abort=2 -relocation-model=pic
  skips $PASS -mtune=cortex-a53
  skips -run-pass=none -mtriple=riscv64 -target-abi=lp64e
  expect 0 mirlab llc -mtriple=aarch64 $PASS a.mir -o - \
    -aarch64prelegalizercombinerhelper-disable-rule=mul_to_shl
  has out G_MUL
}

test_every_reader_takes_the_last_triple_and_all_features() {
  printf '%s\n' '# RUN: llc -mtriple=aarch64 -mattr=+xnack --mtriple "amdgcn" \' \
    '# RUN:   -mattr +wavefrontsize64 -run-pass=none %s -o - | not false -mtriple=riscv64' \
    --- 'name: f' 'body: |' '  bb.0:' '    $vgpr0 = IMPLICIT_DEF' >a.mir
  expect 0 mirlab test --check a.mir
  expect 0 mirlab print a.mir
  has out '# target: -mtriple=amdgcn -mattr=+xnack,+wavefrontsize64'
}

test_the_names_are_sorted_and_up_to_date() {
  LC_ALL=C sort -c "$ROOT/llc/llvm.names"
  grep '^[a-z]' "$ROOT/llc/other.names" | grep -v ' choice ' >other
  [[ $(grep -cxFf other "$ROOT/llc/llvm.names") == $(wc -l <other) ]]
}

run_tests
