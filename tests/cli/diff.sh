#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# function_of NAME LINE...: it has arguments %a and %b, and returns %r.
function_of() {
  printf -- '---\nname: %s\nbody: |\n  bb.0:\n' "$1"
  printf '    %s\n' '%a:_(s32) = COPY $w0' '%b:_(s32) = COPY $w1' "${@:2}" '$w0 = COPY %r' \
    'RET_ReallyLR implicit $w0'
  echo ...
}

test_names_and_numbers_do_not_count() {
  cp "$ROOT/tests/data/reduce.mir" old.mir
  sed -E 's/%bb\.([0-9])/%bb.1\1/g; s/^  bb\.([0-9])/  bb.1\1/; s/%divisor/%777/g; s/$/\r/' old.mir >new.mir
  expect 0 mirlab diff old.mir new.mir --exit-code
  [[ $(<out) == '2 same, 0 different' ]]
  mirlab llc -run-pass=none old.mir -o - | expect 0 mirlab diff old.mir - --exit-code
}

test_a_replaced_def_does_not_change_its_uses() {
  function_of f '%0:_(s32) = G_CONSTANT i32 8' '%1:_(s32) = G_MUL %a, %0' '%r:_(s32) = G_ADD %1, %b' >old.mir
  function_of f '%1:_(s32) = G_CONSTANT i32 3' '%0:_(s32) = G_SHL %a, %1' '%r:_(s32) = G_ADD %0, %b' >new.mir
  expect 0 mirlab diff old.mir new.mir --context 0
  diff - out <<'EOF'
f: 7 -> 7 instructions, proved
@@ bb.0
-   %0:_(s32) = G_CONSTANT i32 8
-   %1:_(s32) = G_MUL %a, %0
+   %0:_(s32) = G_CONSTANT i32 3
+   %1:_(s32) = G_SHL %a, %0(s32)

opcode      removed    added      net
G_SHL             0        1       +1
G_MUL             1        0       -1
G_CONSTANT        1        1        0

0 same, 1 different; 1 proved, 0 refuted, 0 undecided
EOF
  expect 1 mirlab diff old.mir new.mir --exit-code
}

test_exchanged_operands_are_a_difference() {
  function_of f '%r:_(s32) = G_SUB %a, %b' >old.mir
  function_of f '%r:_(s32) = G_SUB %b, %a' >new.mir
  expect 1 mirlab diff old.mir new.mir
  has out 'f: 5 -> 5 instructions, refuted'
  has out 'wrong value in $w0'
  has out '+   %r:_(s32) = G_SUB %b, %a'
}

test_flags_count_unless_ignored() {
  function_of f '%r:_(s32) = G_ADD %a, %b' >old.mir
  function_of f '%r:_(s32) = nsw G_ADD %a, %b' >new.mir
  expect 1 mirlab diff old.mir new.mir
  has out 'new poison'
  expect 0 mirlab diff old.mir new.mir --ignore-flags --exit-code
}

test_stack_objects_count_and_the_order_of_a_phi_does_not() {
  cat >old.mir <<'EOF'
---
name: f
stack:
  - { id: 0, size: 4, alignment: 4 }
body: |
  bb.0:
    %0:_(s32) = COPY $w0
    %1:_(s32) = COPY $w1
    G_BRCOND %0, %bb.2
  bb.1:
  bb.2:
    %2:_(s32) = G_PHI %0, %bb.0, %1, %bb.1
    RET_ReallyLR implicit %2
...
EOF
  sed 's/G_PHI .*/G_PHI %1, %bb.1, %0, %bb.0/' old.mir >new.mir
  expect 0 mirlab diff old.mir new.mir --exit-code
  sed -i 's/size: 4/size: 8/' new.mir
  expect 1 mirlab diff old.mir new.mir --exit-code
  has out '+   - { id: 0, size: 8, alignment: 4 }'
}

test_a_long_function_gives_only_its_changes() {
  chain() {
    awk -v shift="$1" -v every="$2" 'BEGIN {
      print "%" shift ":_(s32) = COPY %a"
      for (i = 1; i <= 3000; i++)
        print "%" i + shift ":_(s32) = " (i % every ? i * i % 7 < 2 ? "G_ADD" : "G_XOR" : "G_OR") " %" i + shift - 1 ", %b"
      print "%r:_(s32) = COPY %" 3000 + shift }'
  }
  mapfile -t old < <(chain 0 9999)
  mapfile -t new < <(chain 50 100)
  function_of f "${old[@]}" >old.mir
  function_of f "${new[@]}" >new.mir
  expect 1 mirlab diff old.mir new.mir --lines 0
  (($(grep -c '^[-+] ' out) == 60))
  expect 1 mirlab diff old.mir new.mir
  has out '... and 52 more changed lines'
}

test_functions_that_come_and_go() {
  { function_of kept '%r:_(s32) = COPY %a' && function_of "'a \"b'" '%r:_(s32) = COPY %a'; } >old.mir
  { function_of new '%r:_(s32) = COPY %a' && function_of kept '%r:_(s32) = G_OR %a, %a'; } >new.mir
  expect 0 mirlab diff old.mir new.mir
  has out 'a "b: only in old.mir'
  has out 'new: only in new.mir'
  has out '0 same, 1 different, 1 removed, 1 added; 1 proved'
  expect 0 mirlab diff old.mir new.mir --json
  has out '{"function":"a \"b","change":"removed"}'
  has out '"verdict":"proved"'
  has out '{"opcode":"G_OR","removed":0,"added":1}'
  expect 0 mirlab diff old.mir new.mir --function new
  lacks out kept
  expect 2 mirlab diff old.mir new.mir --function kep
  has err "there is no function 'kep'"
}

test_invalid_and_unreadable_versions() {
  function_of f '%r:_(s32) = G_ADD %a, %b' >old.mir
  function_of f '%r:_(s32) = G_ZEXT %a' >new.mir
  expect 1 mirlab diff old.mir new.mir
  has out 'invalid: AFTER is not valid: '
  expect 3 mirlab diff new.mir old.mir
  function_of f '%r:_(s32) = G_NONSENSE %a' >new.mir
  expect 2 mirlab diff old.mir new.mir
  has err 'new.mir:7:'
}

run_tests
