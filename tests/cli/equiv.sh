#!/usr/bin/env bash
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# write FILE INSTRUCTION: a function of %a and %b, which is 8.
write() {
  cat >"$1" <<END
---
name: f
body: |
  bb.0:
    %a:_(s32) = COPY \$w0
    %b:_(s32) = G_CONSTANT i32 8
    %c:_(s32) = G_CONSTANT i32 3
    %r:_(s32) = $2
    \$w0 = COPY %r
    RET_ReallyLR implicit \$w0
...
END
}

test_exit_statuses() {
  write a.mir 'G_MUL %a, %b'
  write b.mir 'G_SHL %a, %c'
  write c.mir 'nsw G_SHL %a, %c'
  expect 0 mirlab equiv a.mir - <b.mir
  has out 'f: proved'
  expect 1 mirlab equiv a.mir c.mir
  has out "new poison in \$w0"
  expect 3 mirlab equiv a.mir b.mir --timeout 0 --tests 7
  has out 'undecided: only tests were tried; 7 inputs passed'
  expect 2 mirlab equiv a.mir missing.mir
}

# Every counterexample's two commands give the two results that it states.
test_counterexamples_replay() {
  cp "$ROOT/cases/semantics/miscompiles.mir" 'be fore.mir'
  cp "$ROOT/cases/semantics/Inputs/miscompiles.mir" after.mir
  local tests command before count
  for tests in 500 0; do
    expect 1 mirlab equiv 'be fore.mir' after.mir --tests "$tests"
    count=0
    while read -r command; do
      before=$(eval "$command" 2>/dev/null)
      read -r command
      [[ $before != "$(eval "$command" 2>/dev/null)" ]]
      count=$((count + 1))
    done < <(grep -o 'mirlab run .*' out)
    ((count == 13))
  done
}

test_json() {
  write a.mir 'G_UDIV %a, %b'
  write b.mir 'G_ASHR %a, %c'
  expect 1 mirlab equiv a.mir b.mir --json
  has out '"verdict":"refuted"'
  has out '"failure":"wrong value"'
  has out '"replay_after":"mirlab run b.mir w0=0x'
}

test_poison_inputs() {
  write a.mir 'G_FREEZE %a'
  write b.mir 'COPY %a'
  expect 0 mirlab equiv a.mir b.mir
  has out 'f: proved, but wrong if an input is poison'
  expect 0 mirlab equiv b.mir a.mir
  lacks out poison
  expect 1 mirlab equiv a.mir b.mir --poison-inputs
  has out 'w0=poison'
}

# lines FILE LINE...: a function of the pointers %p and %q and of %a, after the text in $header.
lines() {
  printf '%s\n' "${header:----}" 'name: f' 'body: |' '  bb.0:' >"$1"
  printf '    %s\n' "%p:_(p0) = COPY \$x0" "%q:_(p0) = COPY \$x1" "%a:_(s32) = COPY \$w2" "${@:2}" >>"$1"
}

# answers STATUS TEXT EDIT: compares a.mir with what the sed script makes of it.
answers() {
  sed "$3" a.mir >b.mir
  expect "$1" mirlab equiv a.mir b.mir --tests 20
  has out "$2"
}

test_a_use_before_its_def_is_not_valid() {
  lines a.mir '%b:_(s32) = COPY %a' '%c:_(s32) = COPY %a' 'RET_ReallyLR implicit %a'
  answers 1 'AFTER is not valid' '/%b/s/%a/%c/'
  has err '%c is read before it is defined'
}

test_devices_and_threads_may_act() {
  lines a.mir 'G_STORE %a, %p :: (store (s32))' '%r:_(s32) = G_LOAD %p :: (volatile load (s32))' \
    'RET_ReallyLR implicit %r'
  answers 3 devices 's/implicit %r/implicit %a/'
  answers 0 proved '/RET/i\    %b:_(s32) = COPY %a'
  lines a.mir 'G_STORE %a, %p :: (store (s32))' 'G_STORE %a, %q :: (store release (s32))' \
    'G_STORE %a, %p :: (store (s32), align 1)' RET_ReallyLR
  answers 3 threads '/(store (s32))/d'
  answers 3 threads 's/release/syncscope("singlethread") &/'
  answers 3 'atomic' 's/release/seq_cst/'
  answers 0 proved '/RET/i\    %b:_(s32) = COPY %a'
  lines a.mir '%r:_(s32) = G_STRICT_FADD %a, %a' RET_ReallyLR
  answers 3 exceptions /STRICT/d
}

test_unknown_instructions_see_the_lanes() {
  lines a.mir "%v:_(<4 x s32>) = COPY \$q0" \
    'G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.aarch64.neon.st2), %v, %v, %p :: (store (s256))'
  answers 3 undecided 's/4 x s32/8 x s16/'
}

test_conventions_must_stay() {
  lines a.mir '%b:_(s32) = G_LOAD %p :: (load (s32))' '%r:_(s32) = G_FDIV %a, %b' "\$w0 = COPY %r" \
    "RET \$lr, implicit \$w0"
  answers 3 'BEFORE has no RET' 's/lr/x1/'
  answers 3 'BEFORE has no RET' 's/, implicit.*//'
  answers 3 'without a return' /RET/d
  answers 3 'stack pointer' "/RET/i\\    \$sp = COPY %p"
  answers 3 invariant 's/(load/(invariant load/'
}

test_leeway_counts_against_the_new_code() {
  local open='leaves open' touch='/RET/i\    %z:_(s32) = COPY %a'
  lines a.mir "%b:_(s32) = COPY \$w3" '%c:_(s32) = arcp afn G_FDIV %a, %b' '%d:_(s32) = G_FDIV %a, %b' \
    '%e:_(s32) = afn G_FMUL %c, %b' 'RET_ReallyLR implicit %c, implicit %d, implicit %e'
  answers 0 proved "$touch"
  answers 0 proved 's/arcp afn/arcp/'
  answers 0 proved 's/afn G_FMUL %c, %b/G_FMUL %b, %c/'
  answers 3 "$open" 's/= G_FDIV/= arcp G_FDIV/'
  answers 3 "$open" 's/afn G_FMUL/arcp &/'
  answers 3 "$open" 's/implicit %d/implicit %c/'
  lines a.mir '%t:_(s1) = G_TRUNC %a' '%r:_(p0) = G_SELECT %t, %p, %q' 'G_BRCOND %t, %bb.2' \
    $'\n  bb.1:' 'G_STORE %a, %q :: (store (s32))' $'\n  bb.2:' 'RET_ReallyLR implicit %r'
  answers 3 "$open" 's/G_SELECT %t/G_SELECT %a/'
  answers 3 "$open" 's/G_BRCOND %t/G_BRCOND %a/'
  answers 0 proved 's/%t, %/%w, %/; /G_SELECT/i\    %w:_(s32) = G_ZEXT %t'
  sed -i 's/%t, %/%a, %/' a.mir
  answers 0 proved "$touch"
  lines a.mir "%v:_(<4 x s32>) = COPY \$q0" '%m:_(s32) = G_FCONSTANT float -0.0' \
    '%r:_(s32) = G_VECREDUCE_FADD %v' 'RET_ReallyLR implicit %r'
  answers 0 proved "$touch"
  sed -i 's/FADD %v/SEQ_FADD %m, %v/' a.mir
  answers 3 undecided 's/SEQ_FADD %m,/FADD/'
}

test_accesses_must_be_safe() {
  lines a.mir '%r:_(s32) = G_LOAD %p :: (load (s32))' 'G_STORE %r, %q :: (store (s32))' RET_ReallyLR
  answers 3 alignment 's/(load (s32)/&, align 8/'
  answers 3 alignment 's/(store (s32)/&, align 8/'
  answers 0 proved 's/(load (s32)/&, align 2/'
  answers 3 'may read' 's/%r:.*/%w:_(s64) = G_LOAD %p :: (load (s64), align 4)\n    %r:_(s32) = G_TRUNC %w/'
  answers 3 'may write' '/G_STORE/i\    G_STORE %r, %p :: (store (s32))'
  lines a.mir '%c:_(s1) = G_TRUNC %a' 'G_BRCOND %c, %bb.2' $'\n  bb.1:' \
    '%r:_(s32) = G_LOAD %p :: (load (s32))' 'G_STORE %r, %q :: (store (s32))' $'\n  bb.2:' RET_ReallyLR
  answers 3 'may read' '/G_LOAD/d; /G_BRCOND/i\    %r:_(s32) = G_LOAD %p :: (load (s32))'
  expect 0 mirlab equiv b.mir a.mir
  lines a.mir '%n:_(s64) = G_ZEXT %a' 'G_MEMMOVE %p, %q, %n, 0 :: (store (s8)), (load (s8))' RET_ReallyLR
  answers 3 alignment 's/(load (s8)/&, align 2/'
  answers 0 proved '/RET/i\    %b:_(s32) = COPY %a'
  local header=$'---\nstack: [{id: 0, size: 8, alignment: 8}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' RET_ReallyLR
  answers 0 proved '/RET/i\    %r:_(s64) = G_LOAD %s :: (load (s64))'
  answers 3 'may read' '/RET/i\    %r:_(s128) = G_LOAD %s :: (load (s128), align 8)'
}

test_a_call_may_not_return() {
  local call="BL &g, csr_aarch64_aapcs, implicit \$w0"
  lines a.mir "\$w0 = COPY %a" "$call" '%r:_(s32) = G_UDIV %a, %a' 'RET_ReallyLR implicit %r'
  answers 3 'each call returns' '/G_UDIV/d; /BL/i\    %r:_(s32) = G_UDIV %a, %a'
  expect 0 mirlab equiv b.mir a.mir
  answers 0 proved 's/G_UDIV.*/G_CONSTANT i32 1/'
  answers 3 'each call returns' \
    "s/.w0 = COPY %a/%one:_(s32) = G_CONSTANT i32 1\n    %b:_(s32) = G_UMAX %a, %one\n    \$w0 = COPY %b/"
  lines a.mir "$call" '%r:_(s32) = G_LOAD %p :: (load (s32))' RET_ReallyLR
  answers 3 'may read' '/G_LOAD/d; /BL/i\    %r:_(s32) = G_LOAD %p :: (load (s32))'
}

test_stack_objects_may_be_renumbered() {
  local header=$'---\nstack: [{id: 0, size: 4}, {id: 1, size: 4}, {id: 2, size: 8}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' '%t:_(p0) = G_FRAME_INDEX %stack.1' \
    '%u:_(p0) = G_FRAME_INDEX %stack.2' 'G_STORE %a, %s :: (store (s32), align 1)' \
    "\$x0 = COPY %s" "\$x1 = COPY %t" "\$x2 = COPY %u" \
    "BL &g, csr_aarch64_aapcs, implicit \$x0, implicit \$x1, implicit \$x2" 'RET_ReallyLR implicit %a'
  local swap='s/stack.0/stack.9/; s/stack.1/stack.0/; s/stack.9/stack.1/'
  local rotate='s/size: 8/size: 4/; s/size: 4/size: 8/; s/stack.0/stack.9/; s/stack.2/stack.0/; s/stack.9/stack.2/'
  local wrong='s/implicit %a/implicit %b/; /RET/i\    %b:_(s32) = G_ADD %a, %a'
  answers 0 proved "$swap"
  answers 0 proved "$rotate"
  answers 1 'wrong value' "$wrong"
  answers 1 'wrong value' 's/%a, %s/%a, %t/'
  answers 3 'how the stack is laid out' "$rotate; $wrong"
  answers 3 'how the stack is laid out' 's/stack.1/stack.0/'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' '%r:_(s32) = G_LOAD %s :: (load (s32), align 1)' \
    'RET_ReallyLR implicit %r'
  answers 0 proved "$swap"
  answers 3 undecided 's/G_LOAD.*/G_CONSTANT i32 7/'
}

test_objects_must_stay() {
  local header=$'---\nconstants: [{id: 0, value: i32 1}]\nstack: [{id: 0, size: 8, alignment: 8}]'
  local load=('%r:_(s32) = G_LOAD %c :: (load (s32))' 'RET_ReallyLR implicit %r')
  lines a.mir '%c:_(p0) = G_CONSTANT_POOL %const.0' "${load[@]}"
  answers 3 'another constant' 's/i32 1/i32 2/'
  answers 3 smaller 's/size: 8/size: 4/'
  answers 3 '20 inputs passed' 's/G_LOAD.*/G_CONSTANT i32 1/'
  answers 1 'wrong value' 's/G_LOAD.*/G_CONSTANT i32 2/'
  header=$'--- |\n  @g = constant float 1.0\n  @h = alias float, ptr @g\n  @w = extern_weak global i32'
  header+=$'\n  define void @f() { ret void }\n...\n---'
  lines a.mir '%c:_(p0) = G_GLOBAL_VALUE @g' "${load[@]}"
  answers 0 proved 's/1\.0/1.000000e+00/'
  answers 3 'another constant' 's/1\.0/2.0/'
  answers 3 '@h is an alias' 's/VALUE @g/VALUE @h/'
  answers 3 '@w may be null' 's/VALUE @g/VALUE @w/'
}

test_constants_are_compared_by_their_bytes() {
  local header=$'--- |\n  @a = global i8 0\n  @b = global i8 0\n  @p = constant ptr @a\n'
  header+=$'  @v = constant <2 x i32> splat (i32 5)\n  @e = constant ptr getelementptr (i8, ptr @a, i64 1)\n'
  header+=$'  define void @f() { ret void }\n...\n---'
  lines a.mir '%c:_(p0) = G_GLOBAL_VALUE @v' '%d:_(p0) = G_GLOBAL_VALUE @p' '%e:_(p0) = G_GLOBAL_VALUE @e' \
    '%r:_(s64) = G_LOAD %c :: (load (s64))' 'RET_ReallyLR implicit %r'
  answers 3 '@p is another constant' 's/constant ptr @a/constant ptr @b/'
  answers 3 '@v is another constant' 's/i32 5/i32 6/'
  answers 3 '@e is another constant' 's/i64 1/i64 2/'
  answers 0 proved 's/splat (i32 5)/<i32 5, i32 5>/'
  answers 3 '20 inputs passed' 's/G_LOAD.*/G_CONSTANT i64 21474836485/'
}

test_invalid_and_missing_functions() {
  write a.mir 'G_MUL %a, %b'
  write b.mir 'G_ZEXT %a'
  expect 1 mirlab equiv a.mir b.mir
  has out 'AFTER is not valid'
  expect 3 mirlab equiv b.mir a.mir
  has out 'BEFORE is not valid'
  sed 's/name: f/name: g/' a.mir >g.mir
  expect 2 mirlab equiv a.mir g.mir
  cat a.mir g.mir >both.mir
  expect 3 mirlab equiv both.mir a.mir
  has out 'g: undecided: AFTER has no such function'
}

test_reads_the_node_addresses_that_llc_prints() {
  write a.mir 'G_LOAD %p :: (load (s32))'
  sed -i "s/^    %b:.*/    %p:_(p0) = COPY \$x1/" a.mir
  sed 's/(s32))/(s32), !range <0x55d0a0>)/' a.mir >b.mir
  expect 0 mirlab equiv a.mir b.mir
}

run_tests
