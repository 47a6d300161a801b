#!/usr/bin/env bash
# mirlab test --rules, --coverage and --mutate.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

pass=aarch64-prelegalizer-combiner

write_rules() {
  cat >my.rules <<'RULES'
rule swap_twice
  %s = one_use G_BSWAP %x
  %r:_(T) = G_BSWAP %s
  if bits(T) == 32
=>
  replace %r, %x
RULES
}

# write_test NAME REGISTER TYPE CHECK [INSTRUCTION]
write_test() {
  printf '%s\n' "# RUN: llc -mtriple=aarch64 -run-pass=$pass %s -o - | FileCheck %s" \
    "# $4" --- 'name: f' 'body: |' '  bb.0:' "    %0:_($3) = COPY \$${2}0" \
    "    %1:_($3) = G_BSWAP %0" "    %2:_($3) = G_BSWAP %1" "    \$${2}0 = COPY %2" \
    "    ${5:-}" >"$1"
}

test_rules_reach_every_command() {
  write_rules
  write_test a.mir w s32 'CHECK-NOT: G_BSWAP'
  sed -i "1a # RUN: (llc -mtriple=aarch64 -run-pass=$pass %s -o -) | FileCheck %s" a.mir
  sed -i '1a # RUN: (mirlab combine %s) | FileCheck %s' a.mir
  sed -i '1a # RUN: mirlab combine %s --rules %S/my.rules | FileCheck %s' a.mir
  expect 1 mirlab test a.mir
  expect 0 mirlab test a.mir --rules my.rules
}

test_coverage_lists_the_rules_that_never_fire() {
  write_rules
  write_test wide.mir x s64 'CHECK: G_BSWAP'
  expect 1 mirlab test . --rules my.rules --coverage
  has err 'my.rules:1:6: error: no test fires swap_twice'
  write_test fires.mir w s32 'CHECK-NOT: G_BSWAP'
  expect 0 mirlab test . --rules my.rules --coverage
  expect 1 mirlab test . --coverage
  has err 'no test fires mul_to_shl'
}

test_mutation_lists_the_guards_that_no_test_misses() {
  write_rules
  write_test fires.mir w s32 'CHECK-NOT: G_BSWAP'
  expect 1 mirlab test . --rules my.rules --mutate
  has err "my.rules:2:3: error: no test fails if swap_twice loses 'one_use'"
  has err "my.rules:4:6: error: no test fails if swap_twice loses 'bits(T) == 32'"
  write_test wide.mir x s64 'CHECK: G_BSWAP'
  expect 1 mirlab test . --rules my.rules --mutate
  lacks err "loses 'bits(T)"
  write_test shared.mir w s32 'CHECK-COUNT-2: G_BSWAP' '$w1 = COPY %1'
  expect 0 mirlab test . --rules my.rules --mutate
}

test_every_command_that_combines_counts() {
  write_rules
  for command in combine 'combine --check' explain; do
    write_test a.mir w s32 'CHECK: COPY %0'
    sed -i "1c # RUN: mirlab $command %s | FileCheck %s" a.mir
    expect 0 mirlab test a.mir --rules my.rules --coverage
  done
}

run_tests
