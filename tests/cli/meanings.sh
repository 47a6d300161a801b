#!/usr/bin/env bash
# What single opcodes mean, where LLVM's sources are subtle or disagree.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# write FILE 'INSTRUCTION; ...': a function of %x, %y, %v and %p that returns %r.
# A def is an s32 unless it has a type.
write() {
  local body="%x = COPY \$w0; %y = COPY \$w1; %p:_(p0) = COPY \$x2; %v:_(<2 x s32>) = COPY \$d0; $2"
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' >"$1"
  sed -E 's/(%[a-z]+) =/\1:_(s32) =/g; s/(^|; )/\n    /g' <<<"$body; RET_ReallyLR implicit %r" >>"$1"
}

# judged STATUS BEFORE AFTER
judged() {
  write a.mir "$2"
  write b.mir "$3"
  expect "$1" mirlab equiv a.mir b.mir || { echo "$2  ->  $3" && return 1; }
}
holds() { judged 0 "$@"; }
fails() { judged 1 "$@"; }
is_open() { judged 3 "$@"; }

ONE='%k = G_FCONSTANT float 1.0'

test_canonicalize_makes_a_nan_quiet() {
  fails '%r = G_FCANONICALIZE %x' '%r = COPY %x'
  fails '%r = G_FCANONICALIZE %x' "$ONE; %r = G_FMUL %x, %k"
  holds '%r = G_FCANONICALIZE %x' '%r = G_FMINNUM_IEEE %x, %x'
  holds '%a = G_FADD %x, %y; %r = G_FCANONICALIZE %a' '%r = G_FADD %x, %y'
  holds '%a = G_FCANONICALIZE %x; %r = G_FADD %a, %y' '%r = G_FADD %x, %y'
}

test_arithmetic_signals_only_if_an_operand_does() {
  local zero='%z = G_FCONSTANT float 0.0' signaling='%r = G_CONSTANT i32 2139095041'
  holds "$ONE; %r = G_FMUL %x, %k" '%r = COPY %x'
  fails "$zero; %r = G_FDIV %z, %z" "$signaling"
  holds "$zero; %r = G_FDIV %z, %z" '%r = G_CONSTANT i32 -1'
  write a.mir "$ONE; %r = G_STRICT_FMUL %x, %k"
  write b.mir '%r = COPY %x'
  expect 1 mirlab equiv a.mir b.mir
}

test_minimums_on_signaling_nans() {
  fails '%r = G_FMINNUM_IEEE %x, %x' '%r = COPY %x'
  fails '%r = G_FMAXNUM_IEEE %x, %y' '%r = G_FMAXNUM %x, %y'
  holds '%r = G_FMAXNUM %x, %y' '%r = G_FMAXNUM_IEEE %x, %y'
  fails '%r = G_FMINIMUMNUM %x, %y' '%r = G_FMINNUM_IEEE %x, %y'
  holds '%r = G_FMINIMUMNUM %x, %y' \
    '%a = G_FCANONICALIZE %x; %b = G_FCANONICALIZE %y; %r = G_FMINNUM_IEEE %a, %b'
  holds "$ONE; %a = G_FMUL %x, %k; %r = G_FMINNUM_IEEE %a, %y" '%r = G_FMINNUM_IEEE %x, %y'
}

test_minimums_on_zeros() {
  local by_select='%c:_(s1) = G_FCMP floatpred(olt), %x, %y; %r = G_SELECT %c, %x, %y'
  holds '%r = nnan G_FMINNUM %x, %y' "$by_select"
  fails '%r = nnan G_FMINNUM_IEEE %x, %y' "$by_select"
  fails '%r = nnan G_FMINIMUM %x, %y' '%r = G_FMINNUM %x, %y'
  holds '%r = nnan nsz G_FMINIMUM %x, %y' '%r = G_FMINNUM %x, %y'
}

test_no_proof_lets_the_uses_of_an_nsz_zero_disagree() {
  is_open '%a = nsz G_FNEG %x; %r = G_XOR %a, %a' '%a = nsz G_FNEG %x; %b = G_FNEG %x; %r = G_XOR %a, %b'
  is_open '%z = G_FCONSTANT float -0.0; %r = nsz G_FABS %z' '%r = G_FCONSTANT float -0.0'
}

test_a_narrow_pointer_mask_clears_the_high_bits() {
  holds '%r:_(p0) = G_PTRMASK %p, %x' '%m:_(s64) = G_ZEXT %x; %r:_(p0) = G_PTRMASK %p, %m'
}

test_an_object_may_cross_the_middle_of_the_address_space() {
  printf '%s\n' 'rule compare_offsets' '  %q = inbounds G_PTR_ADD %p, %a' \
    '  %r = G_ICMP intpred(slt), %q, %p' '=>' '  %r = G_ICMP intpred(slt), %a, 0' >signed.rules
  expect 1 mirlab prove signed.rules
  has out 'wrong value'
  local moved backwards
  for moved in '%a:_(p270) = G_INTTOPTR %x; %b:_(p270) = inbounds G_PTR_ADD %a, %y' \
    '%a:_(p0) = COPY %p; %o:_(s64) = G_SEXT %y; %b:_(p0) = inbounds G_PTR_ADD %a, %o'; do
    backwards="$moved; %z = G_CONSTANT i32 0; %r:_(s1) = G_ICMP intpred(slt), %y, %z"
    holds "$moved; %r:_(s1) = G_ICMP intpred(ult), %b, %a" "$backwards"
    is_open "$moved; %r:_(s1) = G_ICMP intpred(slt), %b, %a" "$backwards"
  done
}

test_the_rest_of_a_byte_is_zero() {
  local bit='%r:_(s1) = G_TRUNC %x'
  holds '%r:_(s1) = G_LOAD %p :: (load (s1))' \
    '%b:_(s8) = G_LOAD %p :: (load (s8)); %z:_(s8) = G_ASSERT_ZEXT %b, 1; %r:_(s1) = G_TRUNC %z'
  fails '%b:_(s8) = G_LOAD %p :: (load (s8)); %r:_(s1) = G_TRUNC %b' '%r:_(s1) = G_LOAD %p :: (load (s1))'
  holds "$bit; G_STORE %r, %p :: (store (s1))" "$bit; %z = G_ZEXT %r; G_STORE %z, %p :: (store (s8))"
  fails "$bit; G_STORE %r, %p :: (store (s1))" "$bit; G_STORE %x, %p :: (store (s8))"
}

test_a_vector_with_a_smaller_memory_type() {
  local first='%r:_(s32), %s = G_UNMERGE_VALUES %v' narrow='%r:_(<2 x s16>) = G_TRUNC %v'
  holds '%r:_(<2 x s32>) = G_LOAD %p :: (load (<2 x s16>))' \
    '%a = G_LOAD %p :: (load (s32)); %f = G_FREEZE %y; %r:_(<2 x s32>) = G_BUILD_VECTOR %a, %f'
  fails '%r:_(<2 x s32>) = G_LOAD %p :: (load (<2 x s16>))' \
    '%a:_(<2 x s16>) = G_LOAD %p :: (load (<2 x s16>)); %r:_(<2 x s32>) = G_ZEXT %a'
  holds "$first; G_STORE %v, %p :: (store (s32))" "$first; G_STORE %r, %p :: (store (s32))"
  holds "$narrow; G_STORE %v, %p :: (store (<2 x s16>))" "$narrow; G_STORE %r, %p :: (store (<2 x s16>))"
  is_open "$first; G_STORE %v, %p :: (store (<2 x s16>))" "$first; G_STORE %r, %p :: (store (s32))"
}

test_a_dynamic_allocation_is_aligned_only_as_it_asks() {
  write a.mir '%n:_(s64) = G_ZEXT %x; %r:_(p0) = G_DYN_STACKALLOC %n, 1'
  expect 0 mirlab run a.mir sp=0x1000 w0=3
  has out 0xffd
}

run_tests
