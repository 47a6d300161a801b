#!/usr/bin/env bash
# Rules with expressions as operands, loads and stores, banks and intrinsics.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# rules LINE...
rules() { printf '%s\n' "$@" >my.rules; }

# function_of HEADER LINE...
function_of() {
  printf -- '---\nname: f\n%b\nbody: |\n  bb.0:\n' "$1" >in.mir
  printf '    %s\n' "${@:2}" >>in.mir
}

combined() { expect 0 mirlab combine in.mir --rules my.rules --only r "$@"; }

# refuses PLACE MESSAGE LINE...
refuses() {
  rules "${@:3}"
  expect 2 mirlab prove my.rules
  has err "my.rules:$1: error: "
  has err "$2"
}

# is_refuted FAULT LINE...: the counterexample must replay.
is_refuted() {
  rules 'rule r' "${@:2}"
  expect 1 mirlab prove my.rules --out wrong
  has out "$1"
  [[ ! -e wrong/r.wrong.mir ]] || expect 0 mirlab test wrong/r.mir
}

test_an_operand_may_be_an_expression() {
  local rest=('  %r:_(T) = G_AND %s, 1' '=>' '  %r = G_LSHR %x, bits(%x) - 1')
  rules 'rule r' '  %s = G_ASHR %x, bits(T) - 1' "${rest[@]}"
  expect 0 mirlab prove my.rules
  for amount in 31 30; do
    function_of '' '%x:_(s32) = COPY $w0' "%n:_(s32) = G_CONSTANT i32 $amount" \
      '%one:_(s32) = G_CONSTANT i32 1' '%s:_(s32) = G_ASHR %x, %n' '%r:_(s32) = G_AND %s, %one' \
      '$w0 = COPY %r'
    combined
    if ((amount == 31)); then has out G_LSHR; else lacks out G_LSHR; fi
  done
  expect 0 mirlab explain in.mir --rules my.rules --only r --why-not r
  has out 'bits(T) - 1 fails: what was matched is 30'
  is_refuted 'wrong value' '  %s = G_ASHR %x, bits(T) - 2' "${rest[@]}"
}

test_an_expression_may_be_an_immediate_or_use_a_later_constant() {
  rules 'rule r' '  %a = G_ADD %x, -C' '  %r = G_ADD %a, C' '=>' '  replace %r, %x' \
    'rule half' '  %r = G_SEXT_INREG %x, bits(%x) / 2' '  if bits(%x) mod 2 == 0' '=>' \
    '  %s = G_SHL %x, bits(%x) / 2' '  %r = G_ASHR %s, bits(%x) / 2'
  expect 0 mirlab prove my.rules
  refuses 2:19 "'D' is not defined" 'rule r' '  %r = G_ADD %x, -D' '=>' '  replace %r, %x'
  refuses 2:24 'expected an operator' 'rule r' '  %r = G_ADD %x, 1 + 2 3' '=>' '  replace %r, %x'
  refuses 2:24 "write 'float'" 'rule r' '  %r = G_FADD float F, -F' '=>' '  %r = G_FCONSTANT 0.0'
}

test_a_float_can_be_negated() {
  rules 'rule r' '  %r = G_FSUB %x, float F' '=>' '  %r = G_FADD %x, -F'
  expect 0 mirlab prove my.rules
  function_of '' '%x:_(s32) = COPY $s0' '%c:_(s32) = G_FCONSTANT float 2.5' \
    '%r:_(s32) = G_FSUB %x, %c' '$s0 = COPY %r'
  combined
  has out 'float -2.500000e+00'
  is_refuted 'wrong value' '  %r = G_FMUL %x, float F' '=>' '  %r = G_FMUL %x, -F'
}

HIGH_BYTE=('rule r' '  %v = G_LOAD %p :: (load (s32))' '  %r:_(s32) = G_LSHR %v, 24' '=>'
  '  %q = G_PTR_ADD %p, big_endian ? 0 : 3:_(scalar(bits(%p)))'
  '  %r = G_ZEXTLOAD %q :: (load (s8))')

# load_then_store MEMORY-OPERAND
load_then_store() {
  function_of '' '%p:_(p0) = COPY $x0' '%n:_(s32) = G_CONSTANT i32 24' "%v:_(s32) = G_LOAD %p :: $1" \
    'G_STORE %n, %p :: (store (s32))' '%r:_(s32) = G_LSHR %v, %n' '$w0 = COPY %r' \
    'RET_ReallyLR implicit $w0'
}

test_a_new_load_stands_where_the_old_one_did() {
  rules "${HIGH_BYTE[@]}"
  expect 0 mirlab prove my.rules
  load_then_store '(load (s32))'
  combined --check
  grep -A1 G_ZEXTLOAD out >pair
  has pair '(load (s8) from unknown-address + 3)'
  has pair G_STORE
  lacks out ' G_LOAD'
}

test_a_volatile_or_atomic_access_keeps_its_size() {
  rules "${HIGH_BYTE[@]}"
  for access in '(volatile load (s32))' '(load monotonic (s32))'; do
    load_then_store "$access"
    combined
    lacks out G_ZEXTLOAD
  done
  expect 0 mirlab explain in.mir --rules my.rules --only r --why-not r
  has out 'a volatile or atomic access must be replaced by one access of the same size'
}

test_a_volatile_load_is_never_made_twice() {
  rules 'rule r' '  %v = G_LOAD %p :: (load (s16))' '  %r:_(s32) = G_ZEXT %v:_(s16)' '=>' \
    '  %r = G_ZEXTLOAD %p'
  local lines=('%p:_(p0) = COPY $x0' '%v:_(s16) = G_LOAD %p :: (volatile load (s16))'
    '%r:_(s32) = G_ZEXT %v' '$w0 = COPY %r')
  function_of '' "${lines[@]}"
  combined
  has out 'G_ZEXTLOAD %p(p0) :: (volatile load (s16))'
  lacks out ' G_LOAD'
  function_of '' "${lines[@]}" '$h1 = COPY %v'
  combined
  lacks out G_ZEXTLOAD
}

test_wrong_loads_and_stores_are_refuted() {
  local load='  %v = G_LOAD %p :: (load (s32))'
  is_refuted big-endian "$load" '  %r:_(s32) = G_AND %v, 255' '=>' '  %r = G_ZEXTLOAD %p :: (load (s8))'
  is_refuted 'wrong value' '  %r = G_SEXTLOAD %p' '=>' '  %r = G_ZEXTLOAD %p'
  is_refuted 'past the end' "$load" '  %r:_(s64) = G_ANYEXT %v' '=>' '  %r = G_LOAD %p :: (load (s64))'
  is_refuted 'at the matched address' '  %q = G_PTR_ADD %p, 4' '  %r = G_LOAD %q' '=>' '  %r = G_LOAD %p'
  is_refuted 'new-bytes was' '  G_STORE %x:_(s32), %p :: (store (s32))' '=>' \
    '  G_STORE %x, %p :: (store (s16))'
  is_refuted 'new-bytes was' '  G_STORE 0, %p' '=>' '  erase'
  is_refuted 'new-bytes was' '  %u = G_IMPLICIT_DEF' '  %v:_(<2 x s8>) = G_BUILD_VECTOR %u, %x' \
    '  G_STORE %v, %p' '=>' '  erase'
}

test_accesses_that_a_rule_cannot_have() {
  refuses 3:8 'only one load or store' 'rule r' '  %q = G_LOAD %p' '  %r = G_LOAD %q'
  refuses 4:8 'only in the place of one' 'rule r' '  %r = G_PTRTOINT %p' '=>' '  %r = G_LOAD %p'
  refuses 4:3 'only a store can be erased' 'rule r' '  %r = G_LOAD %p' '=>' '  erase'
  refuses 2:32 'only the type in memory' 'rule r' '  %r = G_LOAD %p :: (load (s32), align 4)'
  refuses 3:1 "a G_STORE or 'erase'" 'rule r' '  G_STORE %x, %p' '=>' '  %y = COPY %x'
  refuses 2:8 'cannot use G_ATOMICRMW_ADD' 'rule r' '  %r = G_ATOMICRMW_ADD %p, %x'
}

test_banks_are_matched_and_given() {
  rules 'target AMDGPU' 'rule r' '  %r:vgpr(T) = G_SUB %x, %y:B' '=>' '  %n:B = G_SUB 0:B, %y' \
    '  %m = COPY %x' '  %r = G_ADD %m, %n'
  expect 0 mirlab prove my.rules
  for bank in vgpr sgpr; do
    function_of 'legalized: true\nregBankSelected: true' "%x:$bank(s32) = COPY \$sgpr0" \
      '%y:sgpr(s32) = COPY $sgpr1' "%r:$bank(s32) = G_SUB %x, %y" '$vgpr0 = COPY %r'
    combined --triple amdgcn --pass amdgpu-regbank-combiner
    [[ $bank == vgpr ]] || { lacks out G_ADD && continue; }
    has out ':sgpr(s32) = G_CONSTANT i32 0'
    has out ':sgpr(s32) = G_SUB'
    has out ':vgpr(s32) = COPY %x'
  done
  refuses 3:6 'a rule has no classes' 'target AArch64' 'rule r' '  %r:gpr32 = G_ADD %x, %y'
}

test_intrinsics_are_matched_and_built() {
  rules 'target AMDGPU' 'rule r' \
    '  for F in intrinsic(@llvm.amdgcn.sin) intrinsic(@llvm.amdgcn.rcp)' '  %n = G_FNEG %x' \
    '  %r:_(T) = G_INTRINSIC intrinsic(F), %n' '=>' '  %t:_(T) = G_INTRINSIC intrinsic(F), %x' \
    '  %r = G_FNEG %t'
  for name in rcp cos; do
    function_of '' '%x:_(s32) = COPY $vgpr0' '%n:_(s32) = G_FNEG %x' \
      "%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.$name), %n" '$vgpr0 = COPY %r'
    combined --triple amdgcn --pass amdgpu-prelegalizer-combiner
    if [[ $name == rcp ]]; then has out 'rcp), %x'; else has out 'cos), %n'; fi
  done
  local line='  %r = G_INTRINSIC intrinsic'
  refuses 2:30 "needs a line 'target NAME'" 'rule r' "$line(@llvm.sin), %x"
  refuses 3:30 'has no intrinsic' 'target AMDGPU' 'rule r' "$line(@llvm.amdgcn.rpc), %x"
  refuses 3:30 'convergent' 'target AMDGPU' 'rule r' "$line(@llvm.amdgcn.readfirstlane), %x"
}

test_either_exchanges_the_arguments_of_an_intrinsic() {
  local line='  %r:_(s32) = either G_INTRINSIC intrinsic'
  rules 'target AArch64' 'rule r' "$line(@llvm.aarch64.neon.sqadd), %x, %y" '=>' '  %r = G_SADDSAT %x, %y'
  expect 0 mirlab prove my.rules
  rules 'target AArch64' 'rule r' "$line(@llvm.aarch64.neon.sqsub), %x, %y" '=>' '  %r = G_SSUBSAT %x, %y'
  expect 1 mirlab prove my.rules
  has out 'sqsub), %y'
}

test_a_copy_in_a_bank_may_be_another_register() {
  local copy='copy_in_bank(%x, vgpr)' head=('target AMDGPU' 'rule r' '  %r:_(s32) = G_ADD %x, 0' '=>')
  for truth in "$copy == %x" "bank($copy) == bank(%x)" "not is_unused($copy)"; do
    rules "${head[@]}" "  %r = G_XOR %x, ($truth ? 0 : 1)"
    expect 1 mirlab prove my.rules
    has out 'wrong value'
  done
  rules "${head[@]}" "  %r = G_XOR $copy, 0"
  expect 0 mirlab prove my.rules
}

test_an_infeasible_width_is_never_built() {
  rules 'rule r' '  %v = one_use G_LOAD %p :: (load (M))' '  %r:_(T) = G_SEXT_INREG %v, W' \
    '  let N = min(W, size(M))' \
    '  if is_scalar(T) and can_narrow_load(T, M, N) and allowed(G_SEXTLOAD, T, %p, with_bits(T, N)) or' \
    '    is_vector(T)' '=>' '  %r = G_SEXTLOAD %p :: (load (with_bits(T, N)))'
  expect 1 mirlab prove my.rules --timeout 1 --jobs 1
  has out refuted
}

test_a_lane_source_is_known_only_in_its_lane() {
  local head=('rule r' '  %r:_(s32) = G_EXTRACT_VECTOR_ELT %v:_(<4 x s32>), %i is scalar I')
  rules "${head[@]}" '=>' '  %r = G_EXTRACT_VECTOR_ELT lane_source(%v, I), %i'
  expect 0 mirlab prove my.rules
  for wrong in 'lane_source(%v, I + 1)' 'lane_source(lane_source(%v, I + 1), I)'; do
    rules "${head[@]}" '=>' "  %r = G_EXTRACT_VECTOR_ELT $wrong, %i"
    expect 3 mirlab prove my.rules
  done
  rules "${head[@]}" '  if known_zero(lane_source(%v, I + 1)) == -1' '=>' '  %r = G_CONSTANT 0'
  expect 3 mirlab prove my.rules
  rules 'rule r' '  %r = G_FREEZE %v:_(<4 x s32>)' '=>' '  %r = G_FREEZE lane_source(%v, constant(s64, 0))'
  expect 3 mirlab prove my.rules
}

test_a_lane_number_must_be_a_constant_and_not_just_equal_one() {
  local head=('target AArch64' 'rule r' '  %r:_(<4 x s32>) = G_DUPLANE32 %v:_(<4 x s32>), %n:_(s64)')
  rules "${head[@]}" '=>' '  %r = G_DUPLANE32 %v, %n'
  expect 0 mirlab prove my.rules
  rules "${head[@]}" '=>' '  %i = G_FREEZE %n' '  %r = G_DUPLANE32 %v, %i'
  expect 3 mirlab prove my.rules
  has out 'that no G_CONSTANT defines'
}

test_a_users_meaning_may_accept_any_numbers() {
  printf '%s\n' 'target AArch64' 'meaning' '  %r:_(s8) = G_VLSHR %x:_(s8), N' '  if N == 200' '=>' \
    '  %r = ~%x' >my.meanings
  local head=('target AArch64' 'rule r' '  %r:_(s8) = G_VLSHR %x, N') rest=('=>' '  %r = G_LSHR %x, N')
  rules "${head[@]}" '  if N != 8' "${rest[@]}"
  expect 0 mirlab prove my.rules
  expect 3 mirlab prove my.rules --meanings my.meanings
  has out 'your meaning may accept others'
  rules "${head[@]}" '  if N >= 0 and N < 8' "${rest[@]}"
  expect 0 mirlab prove my.rules --meanings my.meanings
}

test_a_range_stays_only_on_the_same_lanes() {
  rules 'rule r' '  %v = G_LOAD %p' '  %r = G_BITCAST %v' '=>' '  %r = G_LOAD %p' 'or' \
    '  %v = G_LOAD %p' '  %r = G_INTTOPTR %v' '=>' '  %r = G_LOAD %p' 'or' \
    '  %v = G_LOAD %p' '  %r = G_ANYEXT %v' '=>' '  %r = G_LOAD %p'
  local row from cast to
  for row in '<2 x s32>,G_BITCAST,s64' 's64,G_INTTOPTR,p0' 's32,G_ANYEXT,s64'; do
    IFS=, read -r from cast to <<<"$row"
    function_of '' '%p:_(p0) = COPY $x0' "%v:_($from) = G_LOAD %p :: (load ($from), !range !0)" \
      "%r:_($to) = $cast %v" '$x0 = COPY %r' 'RET_ReallyLR implicit $x0'
    local int=i32
    [[ $from != s64 ]] || int=i64
    sed -i "1i --- |\\n  define void @f() { ret void }\\n  !0 = !{$int 0, $int 10}\\n..." in.mir
    combined --check
    lacks out "$cast"
    if [[ $cast == G_ANYEXT ]]; then has out '!range'; else lacks out '!range'; fi
  done
}

test_an_address_inside_the_access_may_be_inbounds() {
  rules "${HIGH_BYTE[@]/G_PTR_ADD/nuw inbounds G_PTR_ADD}"
  expect 0 mirlab prove my.rules
  is_refuted 'new poison' '  %v:_(s64) = G_LOAD %p :: (load (s64))' '  %q = G_PTR_ADD %p, 100' \
    '  %r = G_PTR_ADD %q, %v' '=>' '  %s = nuw G_PTR_ADD %p, 100:_(scalar(bits(%p)))' '  %r = G_PTR_ADD %s, %v'
}

test_a_guard_asks_for_a_feature() {
  rules 'rule r' '  %r = G_ADD %x, %x' '  if target_has(fullfp16)' '=>' '  %r = G_SHL %x, 1'
  function_of '' '%x:_(s32) = COPY $w0' '%r:_(s32) = G_ADD %x, %x' '$w0 = COPY %r'
  combined
  lacks out G_SHL
  sed -i '1i # RUN: llc -mtriple=aarch64 -mcpu=neoverse-n1' in.mir
  combined
  has out G_SHL
}

# Such names were free in files that are older than the targets' later passes.
test_a_rule_or_group_may_have_the_name_of_a_targets_rule() {
  rules 'rule ext' '  %r = G_ADD %x, %x' '=>' '  %r = G_SHL %x, 1' 'group zip = ext'
  function_of '' '%x:_(s32) = COPY $w0' '%r:_(s32) = G_ADD %x, %x' '$w0 = COPY %r'
  expect 0 mirlab combine in.mir --rules my.rules
  has out G_SHL
  expect 0 mirlab combine in.mir --rules my.rules --disable zip
  lacks out G_SHL
}

run_tests
