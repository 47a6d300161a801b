#!/usr/bin/env bash
# TableGen files, in `prove` and in --rules.
source "$(dirname "$0")/lib.sh"

PATTERNS=$ROOT/tests/data/combine.json
CODE=$ROOT/tests/data/combine-code.json

test_patterns() {
  expect 1 mirlab prove "$PATTERNS" --out wrong
  for proved in absorbs masks_a_byte refuses_flags; do has out "proved        $proved"; done
  for wrong in keeps_root_flags clears_flags_in_vain; do has out "refuted       $wrong"; done
  has out 'at combine.td:4,'
  has out 'does not cover G_LOAD'
  has out '7 rules: 3 proved, 1 undecided, 2 refuted, 1 skipped'
  expect 0 mirlab test wrong
  expect 2 mirlab prove "$PATTERNS" --only has_load
  has err 'does not cover G_LOAD'
}

test_tablegen_is_given_what_the_file_lacks() {
  printf '#!/bin/sh\ncat >input; echo "$@" >words; cat "%s"\n' "$PATTERNS" >tblgen
  chmod +x tblgen
  touch my.td
  expect 0 mirlab prove my.td --tblgen ./tblgen -I headers --only absorbs
  has words '--dump-json -Iheaders'
  has input 'include "llvm/Target/GlobalISel/Combine.td"'
  printf '#!/bin/sh\necho "my.td:1:1: error: no" >&2; exit 1\n' >tblgen
  expect 2 mirlab prove my.td --tblgen ./tblgen
  has err 'my.td:1:1: error: no'
}

test_timeout_zero_needs_no_solver() {
  MIRLAB_Z3=/no/such/library expect 1 mirlab prove --timeout 0 --json "$ROOT/examples/negate.rules"
  has out '"matches":"%2:_(s8) = G_CONSTANT i8 -1'
  has out 'nuw G_SUB %3, %x\n","replaces":""'
}

test_each_rule_with_code_gets_the_result_in_its_name() {
  expect 1 mirlab prove "$CODE" --out wrong
  local result name
  grep -oP '^def \K(proved|refuted|undecided|skipped)\w+' "${CODE%.json}.td" >names
  while read -r name; do
    result=${name%%_*}
    grep -qE "^$result +$name " out || { echo "$name is not $result" && cat out && return 1; }
  done <names
  has out '65 rules: '
  has out "a guard that mirlab does not understand makes it so: 'isCheap("
  ! ls wrong/undecided* 2>/dev/null || return 1
  expect 0 mirlab test wrong
  expect 3 mirlab prove "$CODE" --only undecided_under_not --json
  lacks out counterexample
}

test_the_helpers_of_export_count_only_in_its_files() {
  printf '#!/bin/sh\ncat >/dev/null; cat "%s"\n' "$CODE" >tblgen
  chmod +x tblgen
  echo '// Written by mirlab export.' >my.td
  expect 0 mirlab prove my.td --tblgen ./tblgen --only undecided_unless_exported
  has out '1-6,8,12,16,24,32,64 bits ('
  expect 0 mirlab prove my.td --tblgen ./tblgen --only undecided_unless_result_is_known
  echo '// Mine.' >my.td
  expect 3 mirlab prove my.td --tblgen ./tblgen --only undecided_unless_exported
}

write_input() {
  cat >in.mir <<'EOF'
---
name: f
body: |
  bb.0:
    %x:_(s32) = COPY $w0
    %zero:_(s32) = G_CONSTANT i32 0
    %one:_(s32) = G_CONSTANT i32 1
    %a:_(s32) = G_SUB %x, %zero
    %b:_(s32) = G_SUB %a, %one
    %c:_(s32) = nsw G_ADD %b, %x
    $w0 = COPY %c
...
EOF
}

test_rules_run() {
  write_input
  expect 0 mirlab combine in.mir --rules "$CODE" --only proved_by_constant,proved_by_builder
  lacks out '%a:'
  has out 'G_SUB %x, %one'
  has out '%c:_(s32) = G_SUB %b,'
  expect 1 mirlab combine in.mir --rules "$CODE" --only refuted_by_constant --check
  has err 'rule refuted_by_constant broke'
  expect 0 mirlab explain proved_by_data --rules "$PATTERNS" --rules "$CODE" --only proved_by_data
  has out 'if sint(C'
}

test_a_rule_that_is_not_understood_is_never_run() {
  write_input
  expect 2 mirlab combine in.mir --rules "$PATTERNS"
  has err "combine.td:34: cannot run has_code: it has a guard that mirlab does not understand: 'isCheap("
  expect 0 mirlab combine in.mir --rules "$PATTERNS" --disable has_code,has_load
  has out '%c:_(s32) = '
  for name in proved_despite_unknown undecided_under_not undecided_by_apply undecided_by_predicate; do
    expect 2 mirlab combine in.mir --rules "$CODE" --only $name
    has err "cannot run $name: "
  done
}

test_long_code_is_refused_quickly() {
  local open close
  open=$(printf '(%.0s' {1..5000}) close=$(printf ')%.0s' {1..5000})
  sed "s/return isCheap(\${y});/return ${open}true$close;/" "$PATTERNS" >deep.json
  expect 3 mirlab prove deep.json --only has_code
  sed "s/return isCheap(\${y});/$(printf 'if (f()) {} %.0s' {1..40}) return true;/" "$PATTERNS" >wide.json
  expect 2 mirlab prove wide.json --only has_code
  has err 'too many alternatives'
}

run_tests
