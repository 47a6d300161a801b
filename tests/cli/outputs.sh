#!/usr/bin/env bash
# No output replaces an input, or a file that someone wrote.
# shellcheck disable=SC2086
source "$(dirname "$0")/lib.sh"

write_inputs() {
  mkdir in
  cp "$ROOT/examples/shifts.mir" in/a.mir
  cp in/a.mir in/b.mir
  cp in/a.mir in/plain
  cp "$ROOT/examples/negate.rules" in/r.rules
  cp in/r.rules in/my-rules
  printf '#!/bin/sh\n' >in/script && chmod +x in/script
  cp -r in kept
  cd in
  ln -s plain soft
  ln plain hard
  ln -s b.mir soft.xml
}

# refuses MESSAGE WORDS
refuses() {
  expect 2 mirlab $2
  has err "$1"
  for file in ../kept/*; do cmp "$file" "${file##*/}"; done
}

test_an_output_never_replaces_an_input() {
  write_inputs
  for output in plain ./plain ../in/plain soft hard; do
    for command in 'test plain --junit' 'explain plain --html' 'explain plain --json -o' \
      'equiv plain b.mir -o' 'equiv b.mir plain -o' 'run plain -o' 'print --dot plain -o' \
      'reduce plain --test script -o' 'combine plain a.mir -o' 'combine a.mir --answers plain -o' \
      'print a.mir --target-file plain -o' 'reduce a.mir --test script --test-arg plain -o'; do
      refuses 'names the input' "$command $output"
    done
  done
  refuses 'names the input' 'combine a.mir --rules my-rules -o my-rules'
  refuses 'names the input' 'reduce a.mir --test script -o script'
  refuses 'names the input' 'test a.mir --llc script --junit script'
  refuses 'names the input' 'run - -o plain' <plain
  expect 2 mirlab reduce a.mir --against 'sh script' -o script
  has err 'names the input'
}

test_a_report_never_replaces_mir_or_rules() {
  write_inputs
  for output in b.mir r.rules soft.xml; do
    for command in 'test a.mir --junit' 'explain a.mir --html' 'explain G_SHL -o' 'run a.mir -o' \
      'equiv a.mir a.mir -o' 'print --dot a.mir -o'; do
      refuses 'a report would replace' "$command $output"
    done
  done
  refuses 'a report would replace' 'test . --junit b.mir'
  refuses 'MIR would replace' 'combine a.mir -o r.rules'
  expect 1 mirlab llc -mtriple=aarch64 -run-pass=none a.mir -o r.rules
  cmp r.rules ../kept/r.rules
}

test_a_counterexample_replaces_only_an_earlier_one() {
  expect 1 mirlab prove "$ROOT/examples/negate.rules" --out .
  expect 1 mirlab prove "$ROOT/examples/negate.rules" --out .
  echo '# my test' >negate.mir
  expect 2 mirlab prove "$ROOT/examples/negate.rules" --out .
  has negate.mir 'my test'
}

test_two_outputs_are_not_one_file() {
  write_inputs
  refuses 'name the same file' 'explain a.mir --json -o page --html ../in/page'
  [[ ! -e page ]]
  expect 0 mirlab explain a.mir --json -o /dev/null --html /dev/null
  expect 0 mirlab explain a.mir --json -o data --html page
}

test_mir_is_rewritten_in_place() {
  write_inputs
  mirlab combine a.mir >combined
  expect 0 mirlab combine a.mir -o a.mir
  cmp a.mir combined
  expect 0 mirlab print soft -o plain
  lacks plain RUN
  expect 0 mirlab combine a.mir -o b.mir
}

run_tests
