#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

rule() { printf '%s\n' 'rule it' "$@" >it.rules; }

# A loop whose counter is always even, with a store before the sum that it returns.
write_input() {
  cat >in.mir <<'END'
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x0, $w1, $w2
    %p:_(p0) = COPY $x0
    %x:_(s32) = COPY $w1
    %y:_(s32) = COPY $w2
    %two:_(s32) = G_CONSTANT i32 2
    %mask:_(s32) = G_CONSTANT i32 -2
    %start:_(s32) = G_AND %y, %mask
  bb.1:
    %i:_(s32) = G_PHI %start, %bb.0, %next, %bb.1
    %even:_(s32) = G_AND %i, %mask
    %twice:_(s32) = G_ADD %even, %two
    %next:_(s32) = G_AND %twice, %mask
    G_STORE %next, %p :: (store (s32))
    %again:_(s1) = G_ICMP intpred(ult), %next, %two
    G_BRCOND %again, %bb.1
  bb.2:
    %sum:_(s32) = nsw G_SUB %x, %i
    $w0 = COPY %sum
    RET_ReallyLR implicit $w0
...
END
}

test_right_rewrites_give_the_same_output() {
  write_input
  expect 0 mirlab combine in.mir -o plain.mir
  expect 0 mirlab combine in.mir -o checked.mir --check
  cmp plain.mir checked.mir
  has err 'no wrong rewrite:'
  has err '0 not checked'
}

test_an_inverted_branch_is_proved() {
  expect 0 mirlab combine "$ROOT/cases/rules/control.mir" --only opt_brcond_by_inverting_cond --check
  lacks err ' 0 proved'
  has err ' 0 only tested, 0 not checked'
}

test_a_long_chain_is_no_false_alarm() {
  {
    printf '%s\n' '---' 'name: f' 'body: |' '  bb.0:' '    %v0:_(<16 x s8>) = G_IMPLICIT_DEF'
    echo '    %w:_(s32) = COPY $w0'
    echo '    %x:_(s8) = G_TRUNC %w'
    for i in {0..15}; do
      echo "    %i$i:_(s64) = G_CONSTANT i64 $i"
      echo "    %v$((i + 1)):_(<16 x s8>) = G_INSERT_VECTOR_ELT %v$i, %x, %i$i"
    done
    echo '    $q0 = COPY %v16'
  } >in.mir
  expect 0 mirlab combine in.mir --check
  has out G_BUILD_VECTOR
  has err ' 0 only tested, 0 not checked'
}

test_a_fact_from_a_phi_is_no_false_alarm() {
  write_input
  expect 0 mirlab combine in.mir --only redundant_and --check
  lacks out '%even'
}

test_names_the_rule_and_writes_nothing() {
  write_input
  rule '%r = G_SUB %x, %y' '=>' '%n = G_XOR %y, -1' '%r = G_ADD %x, %n'
  expect 1 mirlab combine in.mir --rules it.rules --check -o out.mir
  has err "in.mir:22:5: error: rule it broke function 'f': wrong value"
  has err 'it.rules:1:6: note'
  has err '%sum:_(s32) = G_ADD'
  [[ ! -e out.mir ]]
}

test_finds_poison_that_one_input_in_billions_gives() {
  write_input
  rule '%r = G_SUB %x, %y' 'if not defined_by(%x, G_CONSTANT)' '=>' '%n = G_SUB 0, %y' \
    '%r = {flags(%r)} G_ADD %x, %n'
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err 'new poison'
}

test_finds_a_wrong_replacement() {
  write_input
  rule '%r = G_ADD %x, 2' '=>' 'replace %r, %x'
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err 'rule it broke'
}

test_a_splat_with_open_bits_does_not_stand_for_its_constant() {
  cat >in.mir <<'END'
---
name: f
body: |
  bb.0:
    %x:_(<2 x s32>) = COPY $d0
    %low:_(s8) = G_CONSTANT i8 0
    %lane:_(s32) = G_ANYEXT %low
    %splat:_(<2 x s32>) = G_BUILD_VECTOR %lane, %lane
    %r:_(<2 x s32>) = G_MUL %x, %splat
    $d0 = COPY %r
...
END
  expect 0 mirlab combine in.mir --only binop_right_to_zero --check
}

test_inputs_may_be_poison_unless_noundef() {
  printf '%s\n' '# RUN: llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner %s -o /dev/null' '---' 'name: f' \
    'body: |' '  bb.0:' '    %x:_(s32) = COPY $w0' '    %y:_(s32) = COPY $w1' '    %c:_(s1) = G_TRUNC %x' \
    '    %d:_(s1) = G_TRUNC %y' '    %n:_(s1) = G_CONSTANT i1 0' '    %r:_(s1) = G_SELECT %c, %d, %n' \
    '    %e:_(s32) = G_ZEXT %r' '    $w0 = COPY %e' '    RET_ReallyLR implicit $w0' >in.mir
  rule '%r = G_SELECT %c, %d, 0' 'if type(%c) == type(%d) and bits(%d) == 1' '=>' '%r = G_AND %c, %d'
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err "rule it broke function 'f': new poison"
  expect 1 mirlab test in.mir --rules it.rules --check
  has out 'new poison'
  expect 1 mirlab fuzz in.mir --rules it.rules --only it --out found --findings 1 --functions 200000
  has out 'new poison'
  sed -i '1a--- |\n  define void @f(i32 noundef %x, i32 noundef %y) { ret void }\n...' in.mir
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '1 proved'
}

test_the_rules_in_c_pass() {
  for name in loads control memory-calls aarch64; do
    expect 0 mirlab combine "$ROOT/cases/rules/$name.mir" --check
  done
}

test_looser_rounding_is_not_proved() {
  printf '%s\n' '---' 'name: f' 'body: |' '  bb.0:' "    %a:_(s32) = COPY \$w0" \
    '    %r:_(s32) = G_FDIV %a, %a' '    RET_ReallyLR implicit %r' >divide.mir
  printf '%s\n' 'rule it' '%r = G_FDIV %x, %y' 'if flags(%r) == no_flags' '=>' \
    '%r = arcp G_FDIV %x, %y' >it.rules
  expect 0 mirlab combine divide.mir --rules it.rules --check
  has err '0 proved, 1 only tested'
}

# long_function COUNT LINE...: repeats the lines, with @ as their number from 1 and ^ as one less.
long_function() {
  printf '%s\n' '---' 'name: f' 'tracksRegLiveness: true' 'body: |' '  bb.0:' \
    '    liveins: $x0, $w1' '    %p:_(p0) = COPY $x0' '    %v0:_(s32) = COPY $w1'
  printf '    %s\n' "${@:2}" | sed 's/^  *bb/  bb/' | awk -v count="$1" '{ text = text $0 "\n" } END {
    for (i = 1; i <= count; i++) { s = text; gsub(/@/, i, s); gsub(/\^/, i - 1, s); printf "%s", s } }'
}

test_thousands_of_divisions_are_checked() {
  long_function 3000 '%k@:_(s32) = G_CONSTANT i32 7' '%v@:_(s32) = G_LOAD %p :: (load (s32))' \
    '%q@:_(s32) = G_UDIV %v@, %k@' 'G_STORE %q@, %p :: (store (s32))' >in.mir
  ulimit -t 60
  expect 0 mirlab combine in.mir --check
  lacks out G_UDIV
  has err ' 0 not checked'
}

test_a_verdict_is_remembered_only_for_the_same_shape() {
  local lines=('%v@:_(s32) = G_LOAD %p :: (load (s32))' '%k@:_(s32) = G_CONSTANT i32 -1'
    '%r@:_(s32) = G_AND %v@, %k@' 'G_STORE %r@, %p :: (store (s32))')
  rule '%r = G_AND %x, %y' '=>' 'replace %r, %x'
  long_function 100 "${lines[@]}" >in.mir
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '100 proved'
  sed -i '/%k90:/s/-1/-2/' in.mir
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err "in.mir:367:5: error: rule it broke function 'f': wrong value"
  has err '%v90'
}

# Only the whole function shows whether the phi's value already fits the mask.
test_rewrites_that_need_the_whole_function_are_at_last_checked_together() {
  long_function 100 '%k@:_(s32) = G_CONSTANT i32 255' '%m@:_(s32) = G_AND %v0, %k@' 'bb.@:' \
    '%f@:_(s32) = G_PHI %m@, %bb.^' '%c@:_(s32) = G_CONSTANT i32 255' '%r@:_(s32) = G_AND %f@, %c@' \
    'G_STORE %r@, %p :: (store (s32))' >in.mir
  echo '    RET_ReallyLR' >>in.mir
  rule '%r = G_AND %x, %y' 'if defined_by(%x, G_PHI)' '=>' 'replace %r, %x'
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '100 proved, 0 only tested, 0 not checked'
  sed -i '/%c100:/s/255/127/' in.mir
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err "a rewrite broke function 'f': wrong value"
  has err 'rewrites of rule it were checked only together'
}

# short_function LINE...: a function of %p and %v0 that returns %r.
short_function() { long_function 1 "$@" '$w0 = COPY %r' 'RET_ReallyLR implicit $w0' >in.mir; }

test_loads_around_a_store_read_different_memory() {
  local load='_(s32) = G_LOAD %p :: (load (s32))'
  short_function "%a:$load" 'G_STORE %v0, %p :: (store (s32))' "%b:$load" '%r:_(s32) = G_SUB %a, %b'
  rule '%r = G_SUB %x, %y' '=>' '%r = G_CONSTANT 0'
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err 'wrong value'
  sed -i /G_STORE/d in.mir
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '1 proved'
}

test_all_readers_of_a_freeze_see_one_value() {
  short_function '%f:_(s32) = G_FREEZE %v0' '%r:_(s32) = G_AND %f, %f' 'G_STORE %f, %p :: (store (s32))'
  rule '%f = G_FREEZE %x' '%r = G_AND %f, %f' '=>' '%r = G_FREEZE %x'
  expect 1 mirlab combine in.mir --rules it.rules --only it --check
  has err 'wrong value'
  sed -i /G_STORE/d in.mir
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '1 proved'
}

test_undef_from_outside_the_region_is_not_overlooked() {
  local phi=('%u:_(s32) = G_IMPLICIT_DEF' '%k:_(s32) = G_CONSTANT i32 2' 'bb.1:' '%f:_(s32) = G_PHI %u, %bb.0')
  short_function "${phi[@]}" '%r:_(s32) = G_MUL %f, %k'
  rule '%r = G_MUL %x, 2' '=>' '%r = G_ADD %x, %x'
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '0 proved, 1 only tested'
  sed -i 's/G_PHI %u/G_PHI %v0/' in.mir
  expect 0 mirlab combine in.mir --rules it.rules --only it --check
  has err '1 proved'
  rule '%r = G_FREEZE %x' '=>' 'replace %r, %x'
  local source
  for source in %f %u; do
    short_function "${phi[@]}" "%r:_(s32) = G_FREEZE $source"
    expect 0 mirlab combine in.mir --rules it.rules --only it --check
    has err '0 proved, 1 only tested'
  done
}

run_tests
