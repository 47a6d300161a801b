#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

rule() { printf '%s\n' 'rule it' "$@" >it.rules; }

average() {
  rule '%or = G_OR %x, %y' '%xor = G_XOR %x, %y' '%half = G_LSHR %xor, 1' '%d(T) = G_SUB %or, %half' \
    "$@" '=>' '%d = G_UAVGCEIL %x, %y'
}

is_quiet() {
  expect 0 mirlab prove it.rules --types s32 "$@"
  lacks err warning
}

test_a_rule_that_undoes_a_built_in_one_is_proved_with_a_warning() {
  rule '%d = G_SHL %x, 1' '=>' '%d = G_MUL %x, 2'
  expect 0 mirlab prove it.rules --types s32
  has out '1 proved'
  has err 'it.rules:1:6: warning: it loops with mul_to_shl in aarch64-prelegalizer-combiner'
  is_quiet --pass aarch64-postlegalizer-lowering
  expect 2 mirlab prove it.rules --pass no-such-pass
}

test_a_rule_that_matches_its_own_result_loops() {
  rule '%d = G_SMULH %x, %y' '=>' '%d = G_SMULH %y, %x'
  expect 0 mirlab prove it.rules --types s8
  has err 'it loops with'
}

test_a_rule_must_not_build_what_the_legalizer_gives_up_on() {
  average 'if allowed(G_UAVGCEIL, T)'
  expect 0 mirlab prove it.rules --types s32
  has err 'warning: it builds a G_UAVGCEIL of'
  has err 'cannot legalize for AArch64'
  expect 0 mirlab prove it.rules --types s32 --pass amdgpu-prelegalizer-combiner
  has err 'cannot legalize for AMDGPU'
  average 'if legal(G_UAVGCEIL, T)'
  is_quiet
}

test_disabled_rules_are_neither_proved_nor_warned_of() {
  rule '%d = G_SHL %x, 1' '=>' '%d = G_MUL %x, 2' 'rule other' '%d = G_OR %x, %x' '=>' '%d = COPY %x'
  is_quiet --disable it
  has out '1 rule: 1 proved'
  expect 2 mirlab prove it.rules --disable no_such_rule
}

run_tests
