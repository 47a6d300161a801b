#!/usr/bin/env bash
# Arithmetic that a legalizer does at another width is proved, and its near misses are refuted.
# shellcheck source=lib.sh disable=SC2016
source "$(dirname "$0")/lib.sh"

# versions INPUTS BEFORE AFTER OUTPUTS, with `;` between instructions. They must be equivalent.
versions() {
  local file body=$2
  for file in a.mir b.mir; do
    printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' >"$file"
    tr ';' '\n' <<<"$1; $body; $4" | sed -E '/^ *$/d; s/^ */    /' >>"$file"
    body=$3
  done
  expect 0 mirlab equiv a.mir b.mir --triple "${TRIPLE-aarch64}"
}

# changed STATUS SCRIPT: the verdict once sed has changed both versions, or only one.
changed() {
  sed "$2" a.mir >c.mir
  sed "$2" b.mir >d.mir
  expect "$1" mirlab equiv c.mir d.mir --triple "${TRIPLE-aarch64}"
}

test_promoted_halves() {
  versions '%a:_(s16) = COPY $h0; %b:_(s16) = COPY $h1' '%r:_(s16) = G_FDIV %a, %b' \
    '%x:_(s32) = G_FPEXT %a; %y:_(s32) = G_FPEXT %b; %z:_(s32) = G_FDIV %x, %y; %r:_(s16) = G_FPTRUNC %z' \
    '$h0 = COPY %r'
  changed 0 's/G_FDIV/G_FMAXNUM/'
  changed 0 's/G_FDIV/G_FATAN2/'
  changed 1 's/%x, %y/%y, %x/'
  changed 1 's/G_FDIV %x/G_FPOW %x/; s/G_FDIV/G_FATAN2/'
  # The wide product is not rounded as the narrow one is.
  changed 1 's/G_FDIV %x, %y/G_FMAD %x, %y, %y/; s/G_FDIV %a, %b/G_FMAD %a, %b, %b/'
}

test_widened_remainders() {
  versions '%p:_(s32) = COPY $w0; %q:_(s32) = COPY $w1; %a:_(s16) = G_TRUNC %p; %b:_(s16) = G_TRUNC %q' \
    '%r:_(s16) = G_SREM %a, %b' \
    '%x:_(s64) = G_SEXT %a; %y:_(s64) = G_SEXT %b; %z:_(s64) = G_SDIV %x, %y; %t:_(s32) = G_TRUNC %z;
    %m:_(s32) = G_MUL %t, %q; %d:_(s32) = G_SUB %p, %m; %r:_(s16) = G_TRUNC %d' '$h0 = COPY %r'
  changed 0 's/G_SREM/G_UREM/; s/G_SDIV/G_UDIV/; s/G_SEXT/G_ZEXT/'
  changed 1 's/G_SEXT %b/G_ZEXT %b/'
  changed 1 's/G_SDIV/G_UDIV/'
}

test_long_multiplication() {
  versions '%a0:_(s64) = COPY $x0; %a1:_(s64) = COPY $x1; %b0:_(s64) = COPY $x2; %b1:_(s64) = COPY $x3' \
    '%a:_(s128) = G_MERGE_VALUES %a0, %a1; %b:_(s128) = G_MERGE_VALUES %b0, %b1; %r:_(s128) = G_MUL %a, %b' \
    '%low:_(s64) = G_MUL %a0, %b0; %x:_(s64) = G_MUL %a1, %b0; %y:_(s64) = G_MUL %a0, %b1;
    %z:_(s64) = G_UMULH %a0, %b0; %s:_(s64) = G_ADD %x, %y; %high:_(s64) = G_ADD %s, %z;
    %r:_(s128) = G_MERGE_VALUES %low, %high' '$q0 = COPY %r'
  changed 1 's/G_UMULH/G_SMULH/'
  changed 1 's/G_MUL %a0, %b1/G_MUL %a1, %b1/'
}

test_amdgpu_casts_and_exchanges() {
  local TRIPLE=amdgcn access=':: (load store seq_cst (s32), addrspace 1)'
  versions '%flat:_(p0) = COPY $vgpr0_vgpr1; %old:_(s32) = COPY $vgpr2; %new:_(s32) = COPY $vgpr3' \
    "%p:_(p1) = G_ADDRSPACE_CAST %flat; %r:_(s32) = G_ATOMIC_CMPXCHG %p, %old, %new $access" \
    "%p:_(p1) = G_BITCAST %flat; %both:_(<2 x s32>) = G_BUILD_VECTOR %new, %old;
    %r:_(s32) = G_AMDGPU_ATOMIC_CMPXCHG %p, %both $access" '$vgpr0 = COPY %r'
  changed 1 's/%new, %old/%old, %new/'
}

# What a jump table holds is no input, so no counterexample may choose it.
test_a_jump_table_holds_no_poison() {
  local file
  for file in a b; do
    cat >$file.mir <<END
---
name: f
jumpTable: { kind: block-address, entries: [{ id: 0, blocks: ['%bb.1'] }] }
body: |
  bb.0:
    successors: %bb.1
    %table:_(p0) = G_JUMP_TABLE %jump-table.0
    %zero:_(s64) = G_CONSTANT i64 0
    G_BRJT %table, %jump-table.0, %zero
  bb.1:
    RET_ReallyLR
END
  done
  sed -i 's/G_BRJT.*/%to:_(p0) = G_LOAD %table :: (load (p0) from jump-table)\n    G_BRINDIRECT %to/' b.mir
  mirlab equiv a.mir b.mir >out || (($? == 3))
  lacks out counterexample
}

run_tests
