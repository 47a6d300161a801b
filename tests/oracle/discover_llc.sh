#!/usr/bin/env bash
# Follows docs/discovering.md from a C file to discovered rules that fire in llc-22, and checks that
# the code is then still right, and shorter.
# shellcheck disable=SC2016
source "$(dirname "$0")/../cli/lib.sh"

count_instructions() { grep -cP '^\t[a-z]' "$1"; }

test_the_steps_of_the_manual() {
  cp -r "$ROOT/examples" .
  # `mirlab diff` tells a difference by its status.
  sed -n '/^```sh$/,/^```$/{/^```/d; s/^mirlab diff .*/& || true/; p}' "$ROOT/docs/discovering.md" >steps.sh
  expect 0 bash -e steps.sh
  has found.rules 'sext_inreg(sext_inreg(x, N1) + y, N2)  ->  sext_inreg(x + y, N2)'
  expect 0 mirlab equiv before.mir after.mir
  llc-22 -global-isel pixels.ll -o plain.s
  (($(count_instructions pixels.s) < $(count_instructions plain.s)))
}

run_tests
