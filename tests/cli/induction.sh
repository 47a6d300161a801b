#!/usr/bin/env bash
# What passes do to functions with loops. None of these could be proved by unrolling.
# shellcheck disable=SC2016
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# looping FILE LINE...: a function that does the lines in a loop, with %i counting up to %n.
looping() {
  local file=$1
  shift
  {
    printf '%s\n' '---' 'name: f' 'tracksRegLiveness: true' "${header:-}" 'body: |' '  bb.0:' \
      'liveins: $x0, $x1, $x2, $x3' '%p:_(p0) = COPY $x0' '%q:_(p0) = COPY $x1' '%n:_(s64) = COPY $x2' \
      '%a:_(s32) = COPY $w3' '%zero:_(s64) = G_CONSTANT i64 0' '%one:_(s64) = G_CONSTANT i64 1' \
      '%eight:_(s64) = G_CONSTANT i64 8' "${entry[@]}" '  bb.1:' \
      '%i:_(s64) = G_PHI %zero, %bb.0, %next, %bb.8' "$@" 'G_BR %bb.8' '  bb.8:' \
      '%next:_(s64) = G_ADD %i, %one' '%more:_(s1) = G_ICMP intpred(ult), %next, %n' \
      'G_BRCOND %more, %bb.1' 'G_BR %bb.9' '  bb.9:' 'RET_ReallyLR'
  } | sed '/^body/,$ { /^body\|^  bb/! s/^/    / }' >"$file"
}

proved() {
  expect 0 mirlab equiv a.mir b.mir --unroll 0
  has out "${1:-f: proved}"
}

# refuted SED: AFTER with that edit has a counterexample, whose two commands give other results.
refuted() {
  sed "$1" b.mir >c.mir
  expect 1 mirlab equiv a.mir c.mir --unroll 0
  cp out report
  sed -n 's/^ *\(replay: *\)\?\(mirlab run\)/\2/p' report | head -2 >commands
  [[ $(eval "$(head -1 commands)" || true) != "$(eval "$(tail -1 commands)" || true)" ]]
}

test_a_phi_is_widened() {
  entry=('%start:_(s8) = G_TRUNC %a')
  looping a.mir '%s:_(s8) = G_PHI %start, %bb.0, %t, %bb.8' '%t:_(s8) = G_MUL %s, %s' 'G_STORE %t, %p :: (store (s8))'
  entry=()
  looping b.mir '%w:_(s32) = G_PHI %a, %bb.0, %u, %bb.8' '%u:_(s32) = G_MUL %w, %w' 'G_STORE %u, %p :: (store (s8))'
  proved
  refuted 's/%u, %bb.8/%w, %bb.8/'
}

test_a_phi_is_split() {
  entry=('%start:_(s128) = G_ZEXT %n' '%step:_(s128) = G_SEXT %a')
  looping a.mir '%s:_(s128) = G_PHI %start, %bb.0, %t, %bb.8' '%t:_(s128) = G_ADD %s, %step' \
    '%x:_(s64), %y:_(s64) = G_UNMERGE_VALUES %t' 'G_STORE %y, %p :: (store (s64))'
  entry=('%low:_(s64) = G_SEXT %a' '%top:_(s64) = G_CONSTANT i64 63' '%high:_(s64) = G_ASHR %low, %top')
  looping b.mir '%l:_(s64) = G_PHI %n, %bb.0, %x, %bb.8' '%h:_(s64) = G_PHI %zero, %bb.0, %y, %bb.8' \
    '%x:_(s64), %c:_(s1) = G_UADDO %l, %low' '%y:_(s64), %d:_(s1) = G_UADDE %h, %high, %c' \
    'G_STORE %y, %p :: (store (s64))'
  proved
  refuted 's/G_ASHR/G_LSHR/'
}

test_an_extension_moves_through_a_phi() {
  entry=('%start:_(s8) = G_TRUNC %a')
  looping a.mir '%s:_(s8) = G_PHI %start, %bb.0, %t, %bb.8' '%w:_(s64) = G_SEXT %s' \
    '%t:_(s8) = G_LOAD %q :: (load (s8))' 'G_STORE %w, %p :: (store (s64))'
  entry+=('%wide:_(s64) = G_SEXT %start')
  looping b.mir '%w:_(s64) = G_PHI %wide, %bb.0, %u, %bb.8' '%u:_(s64) = G_SEXTLOAD %q :: (load (s8))' \
    'G_STORE %w, %p :: (store (s64))'
  proved
  refuted 's/G_SEXTLOAD/G_ZEXTLOAD/'
}

test_a_constant_moves_and_a_branch_is_inverted() {
  entry=('%k:_(s32) = G_CONSTANT i32 7')
  looping a.mir 'G_STORE %k, %p :: (store (s32))' 'G_STORE %i, %q :: (store (s64))'
  entry=()
  looping b.mir '%c:_(s32) = G_CONSTANT i32 7' 'G_STORE %c, %p :: (store (s32))' 'G_STORE %i, %q :: (store (s64))'
  sed -i 's/(ult)/(uge)/; s/%more, %bb.1/%more, %bb.9/; s/G_BR %bb.9/G_BR %bb.1/' b.mir
  proved
  refuted 's/(uge)/(ugt)/'
}

test_a_branch_is_removed() {
  entry=('%true:_(s1) = G_CONSTANT i1 1')
  looping a.mir 'G_BRCOND %true, %bb.3' '  bb.2:' 'G_STORE %a, %q :: (store (s32))' '  bb.3:' 'G_STORE %i, %p :: (store (s64))'
  looping b.mir 'G_STORE %i, %p :: (store (s64))'
  proved
  refuted 's/G_STORE %i/G_STORE %n/'
}

test_a_lowering_adds_blocks() {
  local test='%c:_(s1) = G_ICMP intpred(eq), %i, %eight'
  looping a.mir "$test" '%v:_(s64) = G_SELECT %c, %n, %i' 'G_STORE %v, %p :: (store (s64))'
  looping b.mir "$test" 'G_BRCOND %c, %bb.21' '  bb.20:' '  bb.21:' '%v:_(s64) = G_PHI %n, %bb.1, %i, %bb.20' \
    'G_STORE %v, %p :: (store (s64))'
  proved
  refuted 's/%n, %bb.1, %i, %bb.20/%i, %bb.1, %i, %bb.20/'
  # No block keeps its number.
  sed -i 's/bb\.\([0-9]\)\b/bb.3\1/g' b.mir
  proved
}

test_stores_are_merged() {
  entry=('%r:_(p0) = G_PTR_ADD %p, %one')
  looping a.mir '%l:_(s8) = G_TRUNC %i' '%s:_(s64) = G_LSHR %i, %eight' '%h:_(s8) = G_TRUNC %s' \
    'G_STORE %h, %r :: (store (s8))' 'G_STORE %l, %p :: (store (s8))' 'BL &g, csr_aarch64_aapcs'
  looping b.mir '%w:_(s16) = G_TRUNC %i' 'G_STORE %w, %p :: (store (s16), align 1)' 'BL &g, csr_aarch64_aapcs'
  proved
  refuted 's/%w, %p/%w, %r/'
  sed -i 's/, align 1//' b.mir
  expect 3 mirlab equiv a.mir b.mir
  has out 'AFTER claims an alignment'
}

test_a_copy_is_expanded() {
  entry=('%size:_(s64) = G_CONSTANT i64 16' '%p8:_(p0) = G_PTR_ADD %p, %eight' '%q8:_(p0) = G_PTR_ADD %q, %eight')
  looping a.mir 'G_MEMCPY %p, %q, %size, 0 :: (store (s8)), (load (s8))'
  looping b.mir '%x:_(s64) = G_LOAD %q :: (load (s64), align 1)' 'G_STORE %x, %p :: (store (s64), align 1)' \
    '%y:_(s64) = G_LOAD %q8 :: (load (s64), align 1)' 'G_STORE %y, %p8 :: (store (s64), align 1)'
  proved 'f: proved, but poison'
  refuted 's/G_LOAD %q8/G_LOAD %q/'
  sed -i 's/G_MEMCPY/G_MEMMOVE/' a.mir
  refuted ''
}

test_a_stack_temporary_is_added() {
  entry=('%v:_(<2 x s64>) = G_BUILD_VECTOR %n, %eight')
  looping a.mir '%x:_(s64) = G_EXTRACT_VECTOR_ELT %v, %i' 'G_STORE %x, %p :: (store (s64))'
  header='stack: [{id: 0, size: 16, alignment: 16}]'
  looping b.mir '%t:_(p0) = G_FRAME_INDEX %stack.0' 'G_STORE %v, %t :: (store (<2 x s64>) into %stack.0)' \
    '%k:_(s64) = G_AND %i, %one' '%o:_(s64) = G_MUL %k, %eight' '%e:_(p0) = G_PTR_ADD %t, %o' \
    '%x:_(s64) = G_LOAD %e :: (load (s64))' 'G_STORE %x, %p :: (store (s64))'
  proved
  refuted 's/G_AND %i, %one/G_AND %i, %zero/'
}

test_a_jump_table_is_lowered() {
  header="jumpTable: {kind: label-difference32, entries: [{id: 0, blocks: ['%bb.2', '%bb.8', '%bb.2']}]}"
  local start=('  bb.5:' 'successors: %bb.2, %bb.8' '%t:_(p0) = G_JUMP_TABLE %jump-table.0')
  local rest=('  bb.2:' 'G_STORE %i, %p :: (store (s64))')
  looping a.mir "${start[@]}" 'G_BRJT %t, %jump-table.0, %i' "${rest[@]}"
  looping b.mir "${start[@]}" '%two:_(s64) = G_CONSTANT i64 2' '%o:_(s64) = G_SHL %i, %two' \
    '%e:_(p0) = G_PTR_ADD %t, %o' '%d:_(s64) = G_SEXTLOAD %e :: (load (s32) from jump-table)' \
    '%to:_(p0) = G_PTR_ADD %t, %d' 'G_BRINDIRECT %to' "${rest[@]}"
  proved
  refuted "s/'%bb.8', '%bb.2'\]/'%bb.8', '%bb.8']/"
}

test_wrong_rewrites_are_not_proved() {
  expect 1 mirlab equiv "$ROOT"/tests/data/induction/wrong{,.after}.mir --timeout 1
  grep -q '^0 proved' out
}

test_a_store_does_not_take_the_claims_of_a_dead_one() {
  looping a.mir 'G_STORE %i, %p :: (dereferenceable store (s64))' 'G_STORE %i, %q :: (store (s64))'
  sed -i 's/%q:_(p0) = COPY $x1/%q:_(p0) = G_PTR_ADD %p, %eight/; /%q:_/ {h; d}; /%eight:_/ G' a.mir
  sed 's/G_STORE %i, %p.*/&\n    G_STORE %n, %p :: (store (s64))/' a.mir >before.mir
  sed '/G_STORE %i, %p/ {s/%i/%n/; h; d}; /G_STORE %i, %q/ G' a.mir >after.mir
  expect 3 mirlab equiv before.mir after.mir --tests 20
  has out 'only AFTER says that memory is invariant'
}

# The sum is behind six tests that random inputs fail.
guarded() {
  local step lines=()
  for step in 1 2 3 4 5 6; do
    lines+=("%k$step:_(s64) = G_CONSTANT i64 $((step * 8))" "%e$step:_(p0) = G_PTR_ADD %q, %k$step"
      "%v$step:_(s32) = G_LOAD %e$step :: (load (s32))" "%m$step:_(s32) = G_CONSTANT i32 $((step * 1234567))"
      "%x$step:_(s32) = G_XOR %v$step, %a" "%c$step:_(s1) = G_ICMP intpred(ne), %x$step, %m$step"
      "G_BRCOND %c$step, %bb.8" "  bb.$((step + 1)):")
  done
  looping "$1" "${lines[@]}" '%r:_(s64) = G_ADD %i, %n' 'G_STORE %r, %p :: (store (s64))'
}

test_a_deep_fault_is_reached_and_placed() {
  guarded a.mir
  cp a.mir b.mir
  refuted 's/G_ADD %i, %n/G_SUB %i, %n/'
  has report '  in bb.7'
  has report '    - %r:_(s64) = G_ADD %i, %n'
  has report '    + %r:_(s64) = G_SUB %i, %n'
}

test_a_fault_that_is_not_reached_is_undecided_and_placed() {
  looping a.mir '%c:_(s1) = G_ICMP intpred(ult), %i, %far' 'G_BRCOND %c, %bb.8' '  bb.2:' \
    '%r:_(s64) = G_LSHR %n, %one' 'G_STORE %r, %p :: (store (s64))'
  sed -i 's/%zero:.*/&\n    %far:_(s64) = G_CONSTANT i64 1000000000000/' a.mir
  sed 's/G_LSHR/G_ASHR/' a.mir >b.mir
  expect 3 mirlab equiv a.mir b.mir --tests 20
  has out 'not proved: a stored value may differ, for %n = 0x'
  has out '  in bb.2'
  has out '+ %r:_(s64) = G_ASHR %n, %one'
  expect 3 mirlab equiv a.mir b.mir --tests 20 --json
  has out '"unproved":[{"reason":"a stored value may differ","block":"bb.2"'
}

test_one_fault_hides_no_other_and_a_cause_is_shown_once() {
  looping f.mir '%s:_(s32) = G_ADD %a, %a' 'G_STORE %s, %q :: (store (s32))' 'BL &g, csr_aarch64_aapcs' \
    '%r:_(s64) = G_OR %i, %n' 'G_STORE %r, %p :: (store (s64))'
  { cat f.mir && sed 's/name: f/name: g/' f.mir; } >a.mir
  sed 's/G_ADD %a/nsw &/; s/G_OR/G_XOR/' a.mir >b.mir
  expect 1 mirlab equiv a.mir b.mir --jobs 1
  (($(grep -c '^f: counterexample$' out) == 2 && $(grep -c 'inputs:' out) == 2))
  has out 'g: counterexample in bb.1, as in f: nsw on G_ADD'
  has out 'g: counterexample in bb.1, as in f: G_XOR for G_OR'
  cp out one
  expect 1 mirlab equiv a.mir b.mir --jobs 4
  cmp one out
  expect 1 mirlab equiv a.mir b.mir --json
  (($(grep -c '"other_counterexamples":\[{' out) == 2))
}

run_tests
