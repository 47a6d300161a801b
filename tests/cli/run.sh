#!/usr/bin/env bash
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

write_divide() {
  cat >f.mir <<'END'
---
name: divide
body: |
  bb.0:
    %a:_(s32) = COPY $w0
    %b:_(s32) = COPY $w1
    %q:_(s32) = G_SDIV %a, %b
    $w0 = COPY %q
    RET_ReallyLR implicit $w0
...
END
}

test_prints_results_and_traces() {
  write_divide
  expect 0 mirlab run f.mir w0=-12 w1=4
  [[ $(cat out) == "\$w0 = 0xfffffffd" && ! -s err ]]
  expect 0 mirlab run - --trace w0=12 x1=0x500000004 <f.mir
  grep -q 'G_SDIV %a, %b  *; 0x3$' out
}

test_a_file_of_inputs() {
  write_divide
  printf '# w1 is 2\r\nw0=12\r\n\r\ndivide w0=12 w1=0\r\nw0=-2' >inputs
  expect 1 mirlab run f.mir w1=2 --inputs inputs
  [[ $(grep -v divide: out) == "\$w0 = 0x6
stopped: G_SDIV has undefined behaviour
\$w0 = 0xffffffff" ]]
  expect 1 mirlab run f.mir w1=2 --inputs inputs --json
  has out '[{"function":"divide","ending":"returned"'
  printf 'w0=1 w1=1\n  multiply w0=1\n' >inputs
  expect 2 mirlab run f.mir --inputs inputs
  has err 'inputs:2:3: error: expected the name of a function'
  echo 'w0=one' >inputs
  expect 2 mirlab run f.mir --inputs inputs
  has err 'inputs:1:1: error: w0=one:'
}

test_json() {
  write_divide
  expect 0 mirlab run f.mir --json --trace w0=12 w1=4
  has out '"ending":"returned"'
  has out "\"results\":{\"\$w0\":\"0x3\"}"
  has out '"values":["0x3"]'
}

test_undefined_behaviour_is_a_finding() {
  write_divide
  expect 1 mirlab run f.mir w0=1
  has err 'f.mir:7:'
  has err 'G_SDIV has undefined behaviour'
  has err 'w1 was not given, so it is 0'
}

test_what_it_cannot_run_is_undecided() {
  write_divide
  expect 3 mirlab run f.mir w0=1 w1=1 --steps 2
  has err 'step limit'
  sed -i 's/G_SDIV/G_INTRINSIC intrinsic(@llvm.aarch64.sdiv),/' f.mir
  expect 3 mirlab run f.mir w0=1 w1=1
  has out '0x????????'
  has err 'no meaning here'
}

test_huge_vectors_are_refused() {
  write_divide
  sed -i 's/^    %b:/    %v:_(<65535 x s65535>) = G_IMPLICIT_DEF\n&/' f.mir
  expect 3 mirlab run f.mir
  has err 'over a million bits'
}

test_bad_inputs() {
  write_divide
  local input
  while IFS='|' read -r input message; do
    expect 2 mirlab run f.mir "$input"
    has err "$message"
  done <<'END'
w0|an input is NAME=VALUE
w0=|is not a number
w0=0x100000000|does not fit in 32 bits
w0=<1,2,3>|3 lanes cannot share 32 bits
r77=1|AArch64 has no such register
%nine=1|defines no such register
[8]=zz|bytes are written in hexadecimal
[8]x=00|memory is named
END
}

test_choosing_a_function() {
  write_divide
  sed 's/divide/second/' f.mir | cat f.mir - >two.mir
  expect 2 mirlab run two.mir
  has err --function
  expect 2 mirlab run two.mir --function secnod
  has err "did you mean 'second'"
  expect 0 mirlab run two.mir --all w0=6 w1=3
  [[ $(grep -c 'w0 = 0x2' out) == 2 ]]
}

test_invalid_code_is_refused() {
  write_divide
  sed -i 's/%q:_(s32)/%q:_(s64)/' f.mir
  expect 2 mirlab run f.mir
  has err 'f.mir:7:'
}

run_tests
