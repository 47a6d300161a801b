#!/usr/bin/env bash
# mirlab verify: statuses, options, and several files.
# shellcheck disable=SC2016 # the $ of a register is not the shell's
source "$(dirname "$0")/lib.sh"

# function_with NAME INSTRUCTION...
function_with() {
  printf -- '---\nname: %s\ntracksRegLiveness: true\nbody: |\n  bb.0:\n' "$1"
  printf '    %s\n' "${@:2}"
  printf '...\n'
}

write_files() {
  function_with f '%x:_(s8) = G_CONSTANT i8 30' >valid.mir
  function_with f '%x:_(s8) = G_CONSTANT i8 300' >strict.mir
  function_with f '$w0 = COPY $w1' >invalid.mir
  function_with f 'G_NO_SUCH_THING' >unreadable.mir
}

test_a_valid_file_is_silent() {
  write_files
  expect 0 mirlab verify valid.mir
  [[ ! -s out && ! -s err ]]
}

test_a_fault_has_a_place_a_line_and_a_caret() {
  write_files
  expect 1 mirlab verify invalid.mir
  has err 'invalid.mir:6:16: error: $w1 is read, but holds no value here'
  has err '    $w0 = COPY $w1'
  has err '               ^'
}

test_lenient_makes_only_the_checks_of_llvm() {
  write_files
  expect 1 mirlab verify strict.mir
  expect 0 mirlab verify --lenient strict.mir
  expect 1 mirlab verify --lenient invalid.mir
}

test_every_file_is_checked_and_the_worst_status_wins() {
  write_files
  expect 1 mirlab verify invalid.mir valid.mir
  expect 2 mirlab verify unreadable.mir missing.mir invalid.mir
  has err G_NO_SUCH_THING
  has err missing.mir
  has err invalid.mir:6:16
}

test_standard_input_and_triple() {
  function_with f 'liveins: $edi' '$eax = COPY $edi' >x86.mir
  expect 0 mirlab verify --triple x86_64 - <x86.mir
  expect 2 mirlab verify x86.mir
  expect 3 mirlab verify --triple mips x86.mir
}

test_json_gives_each_verdict() {
  write_files
  expect 2 mirlab verify --json valid.mir invalid.mir unreadable.mir
  [[ $(grep -o '"verdict": *"[a-z]*"' out | cut -d'"' -f4 | xargs) == 'valid invalid unreadable' ]]
  has out 'holds no value here'
  [[ ! -s err ]]
}

test_faults_come_in_file_order_on_any_number_of_threads() {
  for i in {1..40}; do function_with "f$i" '$w0 = COPY $w1'; done >many.mir
  expect 1 mirlab verify --jobs 1 many.mir
  mv err one_thread
  expect 1 mirlab verify --jobs 4 many.mir
  cmp err one_thread
  (($(grep -c error: err) == 40))
}

test_a_flood_of_faults_is_cut_short() {
  function_with f "RET_ReallyLR $(printf 'implicit $w1, %.0s' {1..1500})implicit \$w1" >flood.mir
  expect 1 mirlab verify flood.mir
  (($(grep -c 'holds no value' err) == 1000))
  has err 'more faults, which are not shown'
}

test_functions_marked_as_failing_are_skipped() {
  write_files
  for mark in failedISel failsVerification; do
    sed "/^name/a $mark: true" invalid.mir >marked.mir
    expect 0 mirlab verify marked.mir
  done
}

run_tests
