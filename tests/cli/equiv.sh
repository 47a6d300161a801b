#!/usr/bin/env bash
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# write FILE INSTRUCTION: a function of %a and %b, which is 8.
write() {
  cat >"$1" <<END
---
name: f
body: |
  bb.0:
    %a:_(s32) = COPY \$w0
    %b:_(s32) = G_CONSTANT i32 8
    %c:_(s32) = G_CONSTANT i32 3
    %r:_(s32) = $2
    \$w0 = COPY %r
    RET_ReallyLR implicit \$w0
...
END
}

test_exit_statuses() {
  write a.mir 'G_MUL %a, %b'
  write b.mir 'G_SHL %a, %c'
  write c.mir 'nsw G_SHL %a, %c'
  expect 0 mirlab equiv a.mir - <b.mir
  has out 'f: proved'
  expect 1 mirlab equiv a.mir c.mir
  has out "new poison in \$w0"
  expect 3 mirlab equiv a.mir b.mir --timeout 0 --tests 7
  has out 'undecided: only tests were tried; 7 inputs passed'
  expect 2 mirlab equiv a.mir missing.mir
}

# Every counterexample's two commands give the two results that it states.
test_counterexamples_replay() {
  cp "$ROOT/cases/semantics/miscompiles.mir" 'be fore.mir'
  cp "$ROOT/cases/semantics/Inputs/miscompiles.mir" after.mir
  local tests command before count
  for tests in 500 0; do
    expect 1 mirlab equiv 'be fore.mir' after.mir --tests "$tests"
    count=0
    while read -r command; do
      before=$(eval "$command" 2>/dev/null)
      read -r command
      [[ $before != "$(eval "$command" 2>/dev/null)" ]]
      count=$((count + 1))
    done < <(grep -o 'mirlab run .*' out)
    ((count == 13))
  done
}

test_json() {
  write a.mir 'G_UDIV %a, %b'
  write b.mir 'G_ASHR %a, %c'
  expect 1 mirlab equiv a.mir b.mir --json
  has out '"verdict":"refuted"'
  has out '"failure":"wrong value"'
  has out '"replay_after":"mirlab run b.mir w0=0x'
}

test_poison_inputs() {
  write a.mir 'G_FREEZE %a'
  write b.mir 'COPY %a'
  expect 0 mirlab equiv a.mir b.mir
  expect 1 mirlab equiv a.mir b.mir --poison-inputs
  has out 'w0=poison'
}

test_invalid_and_missing_functions() {
  write a.mir 'G_MUL %a, %b'
  write b.mir 'G_ZEXT %a'
  expect 1 mirlab equiv a.mir b.mir
  has out 'AFTER is not valid'
  expect 3 mirlab equiv b.mir a.mir
  has out 'BEFORE is not valid'
  sed 's/name: f/name: g/' a.mir >g.mir
  expect 2 mirlab equiv a.mir g.mir
  cat a.mir g.mir >both.mir
  expect 3 mirlab equiv both.mir a.mir
  has out 'g: undecided: AFTER has no such function'
}

test_reads_the_node_addresses_that_llc_prints() {
  write a.mir 'G_LOAD %p :: (load (s32))'
  sed -i "s/^    %b:.*/    %p:_(p0) = COPY \$x1/" a.mir
  sed 's/(s32))/(s32), !range <0x55d0a0>)/' a.mir >b.mir
  expect 0 mirlab equiv a.mir b.mir
}

run_tests
