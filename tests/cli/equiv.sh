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

# lines FILE LINE...: a function of the pointers %p and %q and of %a, after the text in $header.
lines() {
  printf '%s\n' "${header:----}" 'name: f' 'body: |' '  bb.0:' >"$1"
  printf '    %s\n' "%p:_(p0) = COPY \$x0" "%q:_(p0) = COPY \$x1" "%a:_(s32) = COPY \$w2" "${@:2}" >>"$1"
}

# with_ir PARAMETERS [LINE...]: a header whose IR gives f these parameters, with lines beside it.
with_ir() { printf '%s\n' '--- |' "${@:2}" "  define void @f($1) { ${body:-}"$'\n  ret void }' ... ---; }
DEFINITE=$(with_ir 'ptr noundef %p, ptr noundef %q, i32 noundef %a')
TOUCH='/RET/i\    %z:_(s32) = COPY %a'
CALL='BL &g, csr_aarch64_aapcs'

# answers STATUS TEXT EDIT [OPTION...]: compares a.mir with what the sed script makes of it.
answers() {
  sed "$3" a.mir >b.mir
  expect "$1" mirlab equiv a.mir b.mir --tests 20 "${@:4}"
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
    'G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.aarch64.neon.st1x2), %v, %v, %p :: (store (s256))'
  answers 3 undecided 's/4 x s32/8 x s16/'
}

test_conventions_must_stay() {
  lines a.mir '%b:_(s32) = G_LOAD %p :: (load (s32))' '%r:_(s32) = G_FDIV %a, %b' "\$w0 = COPY %r" \
    "RET \$lr, implicit \$w0"
  answers 3 'another way' 's/lr/x1/'
  answers 3 'another way' 's/, implicit.*//'
  answers 3 'or not at all' /RET/d
  answers 3 "differ in \$sp" "/RET/i\\    \$sp = COPY %p"
  answers 3 invariant 's/(load/(invariant load/'
}

test_leeway_counts_against_the_new_code() {
  local open='leaves open'
  lines a.mir "%b:_(s32) = COPY \$w3" '%c:_(s32) = arcp afn G_FDIV %a, %b' '%d:_(s32) = G_FDIV %a, %b' \
    '%e:_(s32) = afn G_FMUL %c, %b' 'RET_ReallyLR implicit %c, implicit %d, implicit %e'
  answers 0 proved "$TOUCH"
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
  answers 0 proved "$TOUCH"
  lines a.mir "%v:_(<4 x s32>) = COPY \$q0" '%m:_(s32) = G_FCONSTANT float -0.0' \
    '%r:_(s32) = G_VECREDUCE_FADD %v' 'RET_ReallyLR implicit %r'
  answers 0 proved "$TOUCH"
  sed -i 's/FADD %v/SEQ_FADD %m, %v/' a.mir
  answers 3 undecided 's/SEQ_FADD %m,/FADD/'
}

test_accesses_must_be_safe() {
  local header=$DEFINITE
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
  header=$'---\nstack: [{id: 0, size: 8, alignment: 8}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' RET_ReallyLR
  answers 0 proved '/RET/i\    %r:_(s64) = G_LOAD %s :: (load (s64))'
  answers 3 'may read' '/RET/i\    %r:_(s128) = G_LOAD %s :: (load (s128), align 8)'
}

test_a_call_may_not_return() {
  local call="$CALL, implicit \$w0" header=$DEFINITE
  lines a.mir "\$w0 = COPY %a" "$call" '%r:_(s32) = G_UDIV %a, %a' 'RET_ReallyLR implicit %r'
  answers 3 'each call returns' '/G_UDIV/d; /BL/i\    %r:_(s32) = G_UDIV %a, %a'
  expect 0 mirlab equiv b.mir a.mir
  answers 0 proved 's/G_UDIV.*/G_CONSTANT i32 1/'
  answers 3 'each call returns' \
    "s/.w0 = COPY %a/%one:_(s32) = G_CONSTANT i32 1\n    %b:_(s32) = G_UMAX %a, %one\n    \$w0 = COPY %b/"
  lines a.mir "$call" '%r:_(s32) = G_LOAD %p :: (load (s32))' RET_ReallyLR
  answers 3 'may read' '/G_LOAD/d; /BL/i\    %r:_(s32) = G_LOAD %p :: (load (s32))'
}

test_inputs_may_be_poison() {
  local thaw='s/G_FREEZE/COPY/' frozen=('%r:_(s32) = G_FREEZE %v' 'RET_ReallyLR implicit %r') header
  lines a.mir '%v:_(s32) = COPY %a' "${frozen[@]}"
  answers 1 w2=poison "$thaw"
  answers 1 w2=poison "$thaw" --poison-inputs
  answers 1 '"fails_on_poison":true' "$thaw" --json
  answers 1 '"fails_on_poison":false' 's/G_FREEZE/G_ADD %v,/' --json
  header=$DEFINITE
  lines a.mir '%v:_(s32) = COPY %a' "${frozen[@]}"
  answers 0 proved "$thaw"
  lines a.mir "$CALL, implicit-def \$w0" "%v:_(s32) = COPY \$w0" "${frozen[@]}"
  answers 1 call1.w0=poison "$thaw"
  lines a.mir '%v:_(s32) = G_LOAD %p :: (load (s32) from %ir.p)' "${frozen[@]}"
  answers 1 'poison' "$thaw"
}

test_noundef_is_followed_where_mir_can_tell() {
  local thaw='s/G_FREEZE/COPY/' frozen=('%r:_(s32) = G_FREEZE %v' 'RET_ReallyLR implicit %r') header body
  local registers=$'\nliveins: [{reg: $x0}, {reg: $x1}, {reg: $w2}]'
  header=$(with_ir 'ptr %p, ptr initializes((0, 4)) %q, i32 noundef %a')$registers
  lines a.mir '%v:_(s32) = COPY %a' "${frozen[@]}"
  answers 0 proved "$thaw"
  header=$(with_ir 'ptr noundef %p, ptr noundef %q, i32 %a')$registers
  lines a.mir '%v:_(s32) = COPY %a' "${frozen[@]}"
  answers 1 w2=poison "$thaw"
  header=$(with_ir 'i128 %p, i32 noundef %a')$registers
  lines a.mir '%v:_(s32) = COPY %a' "${frozen[@]}"
  answers 3 undecided "$thaw"
  body=$'%x = load i32, ptr %p, !noundef !0\n  %y = load i32, ptr %q\n  %z = call noundef i32 @h()'
  header=$(with_ir 'ptr %p, ptr %q' '  declare noundef i32 @g()' '  declare i32 @h()' '  declare i32 @k()' '  !0 = !{}')
  local source status
  for source in p:0 q:1; do
    lines a.mir "%v:_(s32) = G_LOAD %p :: (load (s32) from %ir.${source%:*})" "${frozen[@]}"
    answers "${source#*:}" f: "$thaw"
  done
  for source in g:0 h:0 k:1; do
    status=${source#*:}
    lines a.mir "BL @${source%:*}, csr_aarch64_aapcs, implicit-def \$w0" "%v:_(s32) = COPY \$w0" "${frozen[@]}"
    answers "$status" f: "$thaw"
  done
}

test_only_packing_may_spread_poison() {
  local spreads='proved, but poison in one lane'
  lines a.mir "%b:_(s32) = COPY \$w3" '%r:_(s32) = COPY %a' 'RET_ReallyLR implicit %r'
  local merge='s/%r:.*/%m:_(s64) = G_MERGE_VALUES %a, %b\n    %r:_(s32) = G_TRUNC %m/'
  answers 0 "$spreads" "$merge"
  answers 0 '"fails_on_poison":true' "$merge" --json
  answers 1 w3=poison "$merge" --poison-inputs --tests 500
  answers 0 "$spreads" 's/%r:.*/%l:_(s64) = G_ZEXT %a\n    %e:_(s64) = G_ANYEXT %b\n    %n:_(s64) = G_CONSTANT i64 32\n    %h:_(s64) = G_SHL %e, %n\n    %m:_(s64) = G_OR %l, %h\n    %r:_(s32) = G_TRUNC %m/'
  answers 1 w3=poison 's/%r:.*/%n:_(s32) = G_CONSTANT i32 0\n    %m:_(s32) = G_AND %b, %n\n    %r:_(s32) = G_OR %a, %m/'
  answers 1 w3=poison 's/%r:.*/%n:_(s32) = G_CONSTANT i32 0\n    %r:_(s32) = G_FSHL %a, %b, %n/'
  answers 1 w3=poison 's/%r:.*/%m:_(s32) = G_XOR %a, %b\n    %r:_(s32) = G_XOR %m, %b/'
  local value
  for value in 'G_LOAD %p :: (load (s64))' 'G_ZEXT %b' 'G_MERGE_VALUES %b, %a'; do
    lines a.mir "%b:_(s32) = COPY \$w3" "%d:_(s64) = $value" '%c:_(s1) = G_TRUNC %a' '%m:_(s64) = G_SEXT %c' \
      '%n:_(s64) = G_CONSTANT i64 0' '%r:_(s64) = G_SELECT %c, %d, %n' 'RET_ReallyLR implicit %r'
    answers 1 'new poison' 's/G_SELECT.*/G_AND %m, %d/'
  done
  lines a.mir "%v:_(<2 x s32>) = COPY \$d0" '%l:_(s32), %h:_(s32) = G_UNMERGE_VALUES %v' '%u:_(s32) = G_IMPLICIT_DEF' \
    '%r:_(s64) = G_ANYEXT %l' '%w:_(<2 x s32>) = G_BUILD_VECTOR %l, %u' 'RET_ReallyLR implicit %r, implicit %w, implicit %u'
  answers 0 "$spreads" 's/G_ANYEXT %l/G_BITCAST %v/'
  answers 1 'new poison' 's/implicit %w/implicit %v/'
  answers 0 "$spreads" 's/implicit %w/implicit %v/; /^name/a legalized: true'
  answers 1 'new poison' 's/implicit %u/implicit %h/; /^name/a legalized: true'
}

test_unknown_bits_may_be_packed() {
  lines a.mir '%u:_(s32) = G_REV16 %a' '%r:_(s64) = G_ZEXT %u' 'RET_ReallyLR implicit %r'
  answers 0 proved "$TOUCH"
}

test_only_live_registers_give_counterexamples() {
  lines a.mir '%b:_(s32) = G_ADD %a, %a' "\$w8 = COPY %a" "\$w0 = COPY %a" "RET_ReallyLR implicit \$w0"
  answers 0 proved /w8/d
  answers 0 proved "/RET/i\\    \$w9 = COPY %a"
  answers 3 "\$w8, which no return reads" 's/w8 = COPY %a/w8 = COPY %b/'
  answers 3 "\$w19, which no return reads" "/RET/i\\    \$w19 = COPY %a"
  answers 3 "\$lr, which no return reads" "/RET/i\\    \$lr = COPY %p"
  answers 1 'wrong value' "/RET/i\\    \$w0 = COPY %b"
  sed -i /RET/d a.mir
  answers 1 'wrong value' /w8/d
  answers 3 "\$w9" "\$a\\    \$w9 = COPY %a"
  lines a.mir "\$w19 = COPY %a" "$CALL"
  answers 3 "\$w19" /w19/d
  lines a.mir '%n:_(s64) = G_CONSTANT i64 16' '%s:_(p0) = G_DYN_STACKALLOC %n, 1' 'G_STORE %a, %s :: (store (s32))' RET_ReallyLR
  answers 3 'below the stack pointer' /G_STORE/d
  lines a.mir "%s:_(p0) = COPY \$sp" "\$sp = COPY %p" "$CALL" "\$sp = COPY %s" RET_ReallyLR
  answers 3 "\$sp, which a call may read" 's/sp = COPY %p/sp = COPY %q/'
  answers 0 proved "$TOUCH"
}

test_library_calls_are_no_counterexample() {
  lines a.mir '%r:_(s32) = G_FSIN %a' "$CALL" 'RET_ReallyLR implicit %r'
  answers 3 'what sinf does' "s/%r:.*/\$s0 = COPY %a\n    BL \&sinf, csr_aarch64_aapcs, implicit \$s0, implicit-def \$s0\n    %r:_(s32) = COPY \$s0/"
  expect 3 mirlab equiv b.mir a.mir
  answers 1 'call 1' 's/&g/\&h/'
  answers 1 'call' /BL/d
}

test_a_function_that_llc_gave_up_on_is_skipped() {
  lines a.mir 'RET_ReallyLR implicit %a'
  local give_up='/^name/a failedISel: true'$'\n''s/COPY .w2/G_ZEXT %p/'
  answers 0 '0 undecided, 1 skipped' "$give_up"
  answers 0 '"verdict":"skipped"' "$give_up" --json
}

test_no_counterexample_has_an_input_that_accesses_rule_out() {
  local header=$DEFINITE
  lines a.mir '%v:_(s32) = G_LOAD %p :: (load (s32))' '%i:_(s64) = G_PTRTOINT %p' '%n:_(s64) = G_CONSTANT i64 3' \
    '%r:_(s64) = G_AND %i, %n' '%c:_(s1) = G_ICMP intpred(eq), %i, %r' 'RET_ReallyLR implicit %r, implicit %c'
  answers 0 proved 's/i64 3/i64 0/'
  answers 1 'wrong value' 's/i64 3/i64 7/'
  answers 3 'rule out' 's/G_ICMP.*/G_CONSTANT i1 0/'
  local hoist='/G_STORE/{h;d}; /G_LOAD/G' claims
  header=$(with_ir 'ptr noundef %p, ptr noundef %q' '  !0 = !{!"a"}' '  !1 = !{!"b"}')
  for claims in '!tbaa !0/!tbaa !1' '!alias.scope !0/!noalias !0'; do
    lines a.mir "G_STORE %a, %p :: (store (s32), ${claims%/*})" \
      "%r:_(s32) = G_LOAD %q :: (load (s32), ${claims#*/})" 'RET_ReallyLR implicit %r'
    answers 3 'rule out' "$hoist" --tests 500
  done
  lines a.mir "%g:_(p1) = COPY \$x3" 'G_STORE %a, %p :: (store (s32))' \
    '%r:_(s32) = G_LOAD %g :: (load (s32), addrspace 1)' 'RET_ReallyLR implicit %r'
  answers 3 'address spaces' "$hoist" --tests 500
  lines a.mir 'G_STORE %a, %p :: (store (s32))' '%r:_(s32) = G_LOAD %q :: (load (s32))' 'RET_ReallyLR implicit %r'
  answers 1 'wrong value' "$hoist"
}

test_memory_operands_may_not_claim_more() {
  local header claim
  header=$(with_ir 'ptr noundef %p, ptr noundef %q, i32 noundef %a' '  @g = global i32 0' '  !0 = !{!"a"}')
  header+=$'\nstack: [{id: 0, size: 8, alignment: 4}]'
  for claim in 'invariant &' 'dereferenceable &' '&, !tbaa !0' '&, !noalias !0' '&, addrspace 1' \
    '& from %ir.q' '& from @g' '& from got' '& from constant-pool' '& from %stack.0'; do
    lines a.mir '%x:_(s32) = G_LOAD %q :: (load (s32))' 'G_STORE %a, %q :: (store (s32))' \
      '%y:_(s32) = G_LOAD %p :: (load (s32))' 'RET_ReallyLR implicit %x, implicit %y'
    sed -i "/%x:/s/load (s32)/$claim/" a.mir
    answers 3 undecided "/%y:/s/load (s32)/$claim/"
    expect 0 mirlab equiv b.mir a.mir --tests 20
  done
  lines a.mir '%x:_(s32) = G_LOAD %p :: (load (s32), !tbaa !0)' 'G_STORE %a, %q :: (store (s32))' \
    '%y:_(s32) = G_LOAD %p :: (load (s32))' 'RET_ReallyLR implicit %x, implicit %y'
  answers 3 'apart from other memory' '/%y:/s/load (s32)/&, !tbaa !0/'
  answers 0 proved "$TOUCH"
  lines a.mir '%n:_(s64) = G_CONSTANT i64 4' '%h:_(p0) = G_PTR_ADD %p, %n' \
    '%w:_(s64) = G_LOAD %p :: (invariant load (s64) from %ir.p, !tbaa !0)' \
    '%x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %w' 'RET_ReallyLR implicit %y'
  answers 0 proved 's/%x:.*/%y:_(s32) = G_LOAD %h :: (invariant load (s32) from %ir.p + 4, !tbaa !0)/'
  answers 3 'base or an offset' 's/%x:.*/%y:_(s32) = G_LOAD %h :: (load (s32) from %ir.p + 8)/'
  lines a.mir "%r:gpr32 = LDRWui \$x0, 0 :: (load (s32))" 'RET_ReallyLR implicit %r'
  answers 3 undecided 's/(load/(invariant load/'
  answers 0 proved "$TOUCH"
}

test_lifetimes_count() {
  local header=$DEFINITE$'\nstack: [{id: 0, size: 4, alignment: 4}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' 'LIFETIME_START %stack.0' 'G_STORE %a, %s :: (store (s32))' \
    "\$x0 = COPY %s" "$CALL, implicit \$x0, implicit-def \$x0" "%t:_(p0) = COPY \$x0" \
    '%r:_(s32) = G_LOAD %t :: (load (s32))' 'LIFETIME_END %stack.0' 'RET_ReallyLR implicit %r'
  answers 0 proved "$TOUCH"
  answers 0 proved /LIFETIME/d
  answers 3 'outside its lifetime' '/G_LOAD/{h;d}; /_END/G'
  answers 3 undecided '/_START/{h;d}; /G_STORE/G'
  answers 3 undecided '/BL/i\    LIFETIME_END %stack.0'
  answers 1 'wrong value' '/G_LOAD/i\    LIFETIME_END %stack.0\n    LIFETIME_START %stack.0'
  lines a.mir '%v:_(s32) = G_LOAD %p :: (load (s32))' "$CALL" RET_ReallyLR
  answers 3 'may read' '/G_LOAD/{h;d}; /BL/G'
  lines a.mir 'G_STORE %a, %p :: (store (s32))' 'G_STORE %a, %q :: (store release (s32))' \
    '%v:_(s32) = G_LOAD %p :: (load (s32))' RET_ReallyLR
  answers 3 'may write' '/RET/i\    G_STORE %v, %p :: (store (s32))'
}

test_the_stack_starts_undef() {
  local header=$'---\nstack: [{id: 0, size: 4, alignment: 4}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' '%v:_(s32) = G_LOAD %s :: (load (s32))' '%f:_(s32) = G_FREEZE %v' \
    '%r:_(s32) = G_SUB %f, %f' 'RET_ReallyLR implicit %r'
  answers 0 proved "$TOUCH"
  answers 1 'wrong value' 's/G_FREEZE/COPY/'
}

test_objects_may_lie_anywhere() {
  local header
  header=$(with_ir '' '  @g = global i32 0' '  @h = global i32 0')
  lines a.mir '%g:_(p0) = G_GLOBAL_VALUE @g' '%h:_(p0) = G_GLOBAL_VALUE @h' '%i:_(s64) = G_PTRTOINT %g' \
    '%j:_(s64) = G_PTRTOINT %h' '%l:_(s32), %m:_(s32) = G_UNMERGE_VALUES %i' '%c:_(s1) = G_ICMP intpred(ult), %g, %h' \
    '%d:_(s1) = G_ICMP intpred(eq), %g, %h' '%k:_(s64) = G_SUB %j, %i' '%e:_(p0) = G_PTR_ADD %g, %k' \
    '%r:_(s32) = G_LOAD %h :: (load (s32))' 'RET_ReallyLR implicit %m, implicit %c, implicit %d, implicit %r'
  answers 3 'where objects lie' 's/G_ICMP intpred(ult).*/G_CONSTANT i1 1/'
  answers 3 'where objects lie' 's/VALUES %i/VALUES %j/'
  answers 0 proved 's/G_ICMP intpred(eq).*/G_CONSTANT i1 0/'
  answers 3 'outside the object' 's/G_LOAD %h/G_LOAD %e/'
}

test_flags_and_marks_are_claims() {
  local header
  lines a.mir '%r:_(s32) = G_STRICT_FADD %a, %a' 'RET_ReallyLR implicit %r'
  answers 3 'new flag' 's/G_STRICT/nofpexcept &/'
  expect 0 mirlab equiv b.mir a.mir
  lines a.mir "\$w0 = COPY %a" "$CALL, implicit \$w0" "RET_ReallyLR implicit \$w0"
  answers 1 'call 1' '/BL/s/implicit/& undef/'
  answers 3 undecided '/RET/s/implicit/& undef/'
  header=$DEFINITE$'\nstack: [{id: 0, size: 8}]\nfixedStack: [{id: 0, size: 8, isImmutable: false}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' '%n:_(s64) = G_CONSTANT i64 8' '%b:_(s8) = G_TRUNC %a' \
    '%i:_(s64) = G_ZEXT %b' '%e:_(p0) = G_PTR_ADD %s, %n' '%f:_(p0) = G_PTR_ADD %e, %n' '%g:_(p0) = G_PTR_ADD %s, %i' \
    'G_MEMCPY %p, %s, %n, 0 :: (store (s8)), (load (s8))' 'RET_ReallyLR implicit %e, implicit %f, implicit %g'
  answers 3 undecided 's/%n, 0/%n, 1/'
  answers 3 immutable s/false/true/
  answers 0 proved '/%e:/s/G_PTR/inbounds &/'
  answers 3 'where objects lie' '/%f:/s/G_PTR/inbounds &/'
  answers 3 'where objects lie' '/%g:/s/G_PTR/inbounds &/'
  cp b.mir a.mir
  answers 0 proved "$TOUCH"
  header=---
  lines a.mir 'successors: %bb.1, %bb.2' 'EH_LABEL <mcsymbol .La>' "$CALL" 'EH_LABEL <mcsymbol .Lb>' 'G_BR %bb.2' \
    $'\n  bb.1 (landing-pad):' RET_ReallyLR $'\n  bb.2:' RET_ReallyLR
  sed -i '/^    %[pqa]:/d' a.mir
  answers 3 labels '/BL /{h;d}; /[.]Lb/G'
}

test_no_counterexample_rests_on_what_the_ir_forbids() {
  local header
  header=$(with_ir 'ptr noundef %p, ptr noundef %q, i32 %a' '  declare void @g(i32 noundef)')$'\nliveins: [{reg: $x0}, {reg: $x1}, {reg: $w2}]'
  lines a.mir "\$w0 = COPY %a" "BL @g, csr_aarch64_aapcs, implicit \$w0, implicit-def \$w0" '%r:_(s32) = G_FREEZE %a' 'RET_ReallyLR implicit %r'
  answers 3 'rule out' s/G_FREEZE/COPY/
  cp a.mir call.mir
  header=${header/ptr noundef %q/ptr align 8 %q}
  lines a.mir '%r:_(s3) = G_PTRTOINT %q' 'RET_ReallyLR implicit %r'
  answers 3 'rule out' 's/G_PTRTOINT %q/G_CONSTANT i3 0/'
  sed -i 's/align 8/align 4/' a.mir
  answers 1 'wrong value' 's/G_PTRTOINT %q/G_CONSTANT i3 0/'
  cp call.mir a.mir
  answers 3 'other operands' "s/, implicit-def \$w0//"
  header=$DEFINITE
  lines a.mir '%c:_(s1) = G_TRUNC %a' 'G_BRCOND %c, %bb.2' $'\n  bb.1:' 'G_STORE %a, %p :: (store (s32))' RET_ReallyLR $'\n  bb.2:'
  answers 3 undecided /G_BRCOND/d
}

test_exact_operations_may_not_gain_leeway() {
  lines a.mir "%v:_(<4 x s32>) = COPY \$q0" '%c:_(<4 x s1>) = G_TRUNC %v' '%m:_(<4 x s32>) = G_SEXT %c' \
    '%s:_(<4 x s32>) = G_SELECT %m, %v, %m' '%r:_(s32) = G_FNEG %a' 'RET_ReallyLR implicit %r, implicit %s'
  answers 3 'leaves open' 's/G_FNEG/reassoc &/'
  expect 0 mirlab equiv b.mir a.mir --tests 20
  answers 0 proved 's/G_SELECT %m/G_SELECT %c/'
  answers 3 'leaves open' 's/%s:.*/%z:_(<4 x s32>) = G_ZEXT %c\n    %s:_(<4 x s32>) = G_SELECT %z, %v, %m/'
}

test_a_subregister_may_clear_the_rest() {
  lines a.mir '%i:_(s64) = G_PTRTOINT %p' '%t:_(s32) = G_TRUNC %i' "\$x0 = COPY %p" "RET_ReallyLR implicit \$x0"
  answers 3 undecided "/RET/i\\    \$w0 = COPY %t"
  lines a.mir '%i:_(s64) = G_ANYEXT %a' "\$x5 = COPY %i" "RET_ReallyLR implicit \$x5"
  answers 0 proved 's/x5 = COPY %i/w5 = COPY %a/'
}

test_the_rest_of_a_register_may_be_kept_or_cleared() {
  local header=$DEFINITE
  lines a.mir "\$x0 = COPY %p" "\$w0 = COPY %a" "RET_ReallyLR implicit \$x0"
  answers 3 'leaves in the rest' '/x0 = COPY/s/%p/%q/'
  has out 'both have'
  lines a.mir "\$x0 = COPY %p" "RET_ReallyLR implicit \$x0"
  answers 1 "wrong value in \$x0" "/RET/i\\    \$w0 = COPY %a"
}

test_a_callee_sees_only_what_it_may() {
  local header=$DEFINITE$'\nstack: [{id: 0, size: 4, alignment: 4}]\nfixedStack: [{id: 0, size: 4, alignment: 4}]'
  local store='G_STORE %a, %s :: (store (s32))'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %stack.0' 'LIFETIME_START %stack.0' "\$x0 = COPY %s" "$CALL, implicit \$x0" \
    "$store" 'LIFETIME_END %stack.0' "$CALL" RET_ReallyLR
  answers 0 proved /G_STORE/d
  answers 0 proved "/x0 = COPY/i\\    $store"
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %fixed-stack.0' "$store" RET_ReallyLR
  answers 3 'fixed stack object' /G_STORE/d
  header=$(with_ir 'ptr noundef %p' '  declare void @n() memory(none)' '  @k = constant i32 5')
  lines a.mir '%k:_(p0) = G_GLOBAL_VALUE @k' 'G_STORE %a, %p :: (store (s32))' 'BL @n, csr_aarch64_aapcs' \
    '%r:_(s32) = G_LOAD %k :: (load (s32))' 'RET_ReallyLR implicit %r'
  answers 3 'memory attribute' '/G_STORE/{h;d}; /BL/G'
  answers 3 undecided 's/G_LOAD.*/G_CONSTANT i32 5/'
}

test_address_spaces_are_told_apart() {
  lines a.mir '%i:_(s64) = G_PTRTOINT %p' '%g:_(p1) = G_INTTOPTR %i' 'G_STORE %a, %p :: (store (s32))' \
    '%r:_(s32) = G_LOAD %g :: (load (s32), addrspace 1)' 'RET_ReallyLR implicit %r'
  answers 0 proved "$TOUCH"
  answers 3 'address spaces' 's/implicit %r/implicit %a/'
  answers 3 'address spaces' 's/p1/p2/; s/addrspace 1/addrspace 2/'
}

test_the_float_environment_counts() {
  local header mode times_one=('%b:_(s32) = G_FCONSTANT float 0.0' '%r:_(s1) = G_FCMP floatpred(oeq), %a, %b' 'RET_ReallyLR implicit %r')
  local by_class='s/G_FCMP.*/G_IS_FPCLASS %a, 96/'
  lines a.mir "${times_one[@]}"
  answers 0 proved "$by_class"
  for mode in '"denormal-fp-math"="preserve-sign"' '"denormal-fp-math-f32"="ieee,dynamic"' strictfp; do
    header=$(with_ir '' | sed "s/) {/) $mode {/")
    lines a.mir "${times_one[@]}"
    answers 3 subnormals "$by_class"
    answers 0 proved "$TOUCH"
  done
  header=---
  lines a.mir '%r:_(s32) = G_FADD %a, %a' 'G_SET_ROUNDING %a' 'RET_ReallyLR implicit %r'
  answers 3 'rounding mode' '/G_FADD/{h;d}; /G_SET/G'
  lines a.mir "%b:_(s32) = COPY \$w3" '%m:_(s32) = G_FMUL %a, %a' '%r:_(s32) = G_FADD %m, %b' 'RET_ReallyLR implicit %r'
  answers 1 'wrong value' 's/G_FADD %m/G_FMA %a, %a/' --tests 500 --timeout 0
  answers 3 undecided 's/G_FADD %m/G_FMA %a, %a/' --tests 500 --timeout 0 --fp-contract-fast
}

test_other_lanes_count() {
  printf '%s\n' '---' 'name: f' 'body: |' '  bb.0:' "    %a:_(s32) = COPY \$vgpr0" '    %c:_(s1) = G_TRUNC %a' \
    '    G_BRCOND %c, %bb.2' '  bb.1:' '    %r:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %a' \
    '    SI_RETURN implicit %r' '  bb.2:' '    SI_RETURN implicit %a' >a.mir
  answers 0 proved '/G_TRUNC/a\    %z:_(s32) = COPY %a' --triple amdgcn
  answers 3 'other lanes' '/G_BRCOND/{h;N;N;s/\(.*\)\n\(.*\)\n\(.*\)/\3\n\1\n\2/}' --triple amdgcn
  answers 3 "GPU's lanes" 's/%a:_/%a:sgpr/' --triple amdgcn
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
  answers 0 proved 's/G_LOAD.*/G_CONSTANT i32 7/'
}

test_a_lowered_shuffle_may_fill_an_undef_lane() {
  local header=$'---\nlegalized: true'
  lines a.mir "%v:_(<4 x s32>) = COPY \$q0" "%w:_(<4 x s32>) = COPY \$q1" \
    '%r:_(<4 x s32>) = G_SHUFFLE_VECTOR %v, %w, shufflemask(0, undef, 4, 6)' 'RET_ReallyLR implicit %r'
  answers 0 'proved, but' 's/G_SHUFFLE.*/G_UZP1 %v, %w/'
  expect 3 mirlab equiv a.mir b.mir --poison-inputs
  answers 1 'wrong value' 's/G_SHUFFLE.*/G_UZP2 %v, %w/'
}

test_a_flag_that_the_legalizer_kept_excuses_nothing() {
  local header=$'---\nlegalized: true'
  lines a.mir '%k:_(s32) = G_CONSTANT i32 31' '%n:_(s32) = G_AND %a, %k' '%w:_(s64) = G_ANYEXT %n' \
    '%c:_(s64) = G_CONSTANT i64 33' '%d:_(s64) = nsw G_SUB %c, %w' 'G_STORE %d, %p :: (store (s16))' RET_ReallyLR
  answers 3 'can turn undef into poison' s/G_SUB/G_ADD/
  answers 0 proved 's/nsw //'
}

test_objects_must_stay() {
  local header=$'---\nconstants: [{id: 0, value: i32 1}]\nstack: [{id: 0, size: 8, alignment: 8}]'
  local load=('%r:_(s32) = G_LOAD %c :: (load (s32))' 'RET_ReallyLR implicit %r')
  lines a.mir '%c:_(p0) = G_CONSTANT_POOL %const.0' "${load[@]}"
  answers 3 'another constant' 's/i32 1/i32 2/'
  answers 3 smaller 's/size: 8/size: 4/'
  answers 0 proved 's/G_LOAD.*/G_CONSTANT i32 1/'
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

test_attributes_rule_out_their_inputs_and_no_others() {
  local header body mask=('%k:_(s32) = G_CONSTANT i32 15' '%r:_(s32) = G_AND %v, %k' "\$w0 = COPY %r" "RET_ReallyLR implicit \$w0")
  local unmask='s/G_AND %v, %k/COPY %v/' registers=$'\nliveins: [{reg: $x0}, {reg: $x1}, {reg: $w2}]' end status
  for end in 16:3 17:1; do
    local range="range(i32 0, ${end%:*})"
    status=${end#*:} body=
    header=$(with_ir "ptr %p, ptr %q, i32 $range %a")$registers
    lines a.mir '%v:_(s32) = COPY %a' "${mask[@]}"
    answers "$status" f: "$unmask"
    header=$(with_ir "i32 $range %a")$'\nfixedStack: [{id: 0, size: 4, alignment: 4}]'
    lines a.mir '%s:_(p0) = G_FRAME_INDEX %fixed-stack.0' '%v:_(s32) = G_LOAD %s :: (load (s32) from %fixed-stack.0)' "${mask[@]}"
    answers "$status" f: "$unmask"
    header=$(with_ir '' | sed "s/void @f/$range i32 @f/; s/ret void/ret i32 0/")
    lines a.mir '%v:_(s32) = COPY %a' "${mask[@]}"
    cp a.mir masked.mir
    sed -i "$unmask" a.mir
    expect "$status" mirlab equiv a.mir masked.mir
    for header in "$(with_ir '' "  declare $range i32 @g()")" \
      "$(body="%x = call $range i32 @g()" with_ir '' '  declare i32 @g()')"; do
      lines a.mir "BL @g, csr_aarch64_aapcs, implicit-def \$w0" "%v:_(s32) = COPY \$w0" "${mask[@]}"
      answers "$status" f: "$unmask"
    done
  done
  for end in nan:3 'snan inf:1'; do
    header=$(with_ir "ptr %p, ptr %q, float nofpclass(${end%:*}) %a")$registers
    lines a.mir '%r:_(s1) = G_FCMP floatpred(uno), %a, %a' 'RET_ReallyLR implicit %r'
    answers "${end#*:}" f: 's/G_FCMP.*/G_CONSTANT i1 0/'
  done
  header=$(body='%x = load ptr, ptr %p, !nonnull !0' with_ir 'ptr %p' '  !0 = !{}')
  lines a.mir '%v:_(s64) = G_LOAD %p :: (load (s64) from %ir.p)' '%r:_(s64) = G_CTTZ %v' 'RET_ReallyLR implicit %r'
  answers 3 'rule out' 's/G_CTTZ/&_ZERO_UNDEF/'
  header=$(body='%x = load ptr, ptr %p, !align !0' with_ir 'ptr %p' '  !0 = !{i64 8}')
  lines a.mir '%v:_(s64) = G_LOAD %p :: (load (s64) from %ir.p)' '%r:_(s1) = G_TRUNC %v' 'RET_ReallyLR implicit %r'
  answers 3 'rule out' 's/G_TRUNC %v/G_CONSTANT i1 0/'
  header=$(with_ir '' | sed 's/) {/) vscale_range(2,2) {/')
  lines a.mir '%r:_(s32) = G_VSCALE i32 1' 'RET_ReallyLR implicit %r'
  answers 3 'rule out' 's/G_VSCALE i32 1/G_CONSTANT i32 2/'
  answers 1 'wrong value' 's/G_VSCALE i32 1/G_CONSTANT i32 1/'
}

test_no_counterexample_has_a_callee_break_its_word() {
  local header says call='BL @g, csr_aarch64_aapcs' hoist='/BL/{h;d}; /G_LOAD/G'
  local reload=("$call" '%r:_(s32) = G_LOAD %p :: (load (s32) from %ir.p)' 'RET_ReallyLR implicit %r')
  for says in 'memory(argmem: readwrite)/3' readnone/3 noreturn/3 nounwind/1; do
    header=$(with_ir 'ptr noundef %p' "  declare void @g() ${says%/*}")
    lines a.mir "${reload[@]}"
    answers "${says#*/}" f: "$hoist"
  done
  for header in "$(with_ir 'ptr noundef noalias %p' '  declare void @g()')" \
    "$(body='call void @g() memory(none)' with_ir 'ptr noundef %p' '  declare void @g()')"; do
    lines a.mir "${reload[@]}"
    answers 3 undecided "$hoist"
  done
  header=$(with_ir '' '  declare void @g() memory(none) nounwind willreturn')
  lines a.mir "$call" RET_ReallyLR
  answers 3 callees /BL/d
  lines a.mir 'successors: %bb.1, %bb.2' "$call" 'G_BR %bb.2' $'\n  bb.1 (landing-pad):' G_TRAP $'\n  bb.2:' RET_ReallyLR
  sed -i '/^    %[pqa]:/d' a.mir
  answers 3 undecided s/G_TRAP/RET_ReallyLR/
  header=$(with_ir '' '  declare i32 @g(i32 returned)')
  lines a.mir "\$w0 = COPY %a" "$call, implicit \$w0, implicit-def \$w0" "%r:_(s32) = COPY \$w0" 'RET_ReallyLR implicit %r'
  answers 3 'rule out' 's/implicit %r/implicit %a/'
}

test_noundef_covers_only_arguments_and_results() {
  local header unfreeze='s/G_FREEZE/COPY/'
  header=$(with_ir 'ptr noundef %p, ptr noundef %q, i32 noundef %a' '  declare noundef i32 @g()')
  header+=$'\nliveins: [{reg: $x0}, {reg: $x1}, {reg: $w2}]'
  local call="BL @g, csr_aarch64_aapcs, implicit-def \$w0" row status before register
  for row in "0//\$w2" "3//\$w9" "0/$call/\$w0" "3/$call/\$w9"; do
    IFS=/ read -r status before register <<<"$row"
    lines a.mir "$before" "%v:_(s32) = COPY $register" '%r:_(s32) = G_FREEZE %v' 'RET_ReallyLR implicit %r'
    answers "$status" f: "$unfreeze"
  done
}

test_noundef_covers_only_the_bytes_that_the_ir_loads() {
  local header
  header=$(body='%x = load i32, ptr %p, !noundef !0' with_ir 'ptr %p' '  !0 = !{}')
  lines a.mir '%v:_(s32) = G_LOAD %p :: (load (s32) from %ir.p + 4)' '%r:_(s32) = G_FREEZE %v' 'RET_ReallyLR implicit %r'
  answers 1 poison s/G_FREEZE/COPY/
}

test_a_frozen_result_may_not_become_undef() {
  lines a.mir '%u:_(s32) = G_IMPLICIT_DEF' '%f:_(s32) = G_FREEZE %u' '%r:_(s64) = G_ANYEXT %f' 'RET_ReallyLR implicit %r'
  answers 3 'frozen value' s/G_FREEZE/COPY/
  answers 0 proved 's/G_FREEZE %u/G_CONSTANT i32 0/'
  answers 0 proved "$TOUCH"
}

test_poison_may_spread_only_by_new_packing() {
  lines a.mir '%b:_(s8) = G_TRUNC %a' '%f:_(s8) = G_FREEZE %b' '%z:_(s32) = G_ZEXT %f' '%k:_(s32) = G_CONSTANT i32 256' \
    '%o:_(s32) = G_OR %z, %k' '%r:_(s32) = G_AND %o, %k' 'RET_ReallyLR implicit %r'
  answers 3 'packs nothing new' s/G_FREEZE/COPY/
}

test_each_path_keeps_its_return_and_frames() {
  lines a.mir '%c:_(s1) = G_TRUNC %a' 'G_BRCOND %c, %bb.2' $'\n  bb.1:' "RET \$lr" $'\n  bb.2:' "RET \$x1"
  answers 3 'another way' '/RET/{s/lr/x9/; s/x1/lr/; s/x9/x1/}'
  local frame=", 0, implicit-def \$sp, implicit \$sp"
  lines a.mir "ADJCALLSTACKDOWN 16$frame" "$CALL" "ADJCALLSTACKUP 16$frame" RET_ReallyLR
  answers 3 undecided /ADJ/d
  answers 0 proved "$TOUCH"
}

test_other_conventions_keep_other_registers() {
  local header
  for header in "$(with_ir '' | sed 's/define/& preserve_mostcc/')" $'---\ncalleeSavedRegisters: [$x9]'; do
    lines a.mir RET_ReallyLR
    answers 3 "\$x9" "/RET/i\\    \$x9 = COPY %p"
  done
  header=$(with_ir '' | sed 's/define/& dso_local/')
  lines a.mir RET_ReallyLR
  answers 0 proved "/RET/i\\    \$x9 = COPY %p"
}

test_volatile_and_atomic_sequences() {
  local header=$DEFINITE set='G_MEMSET %p, %b, %n, 0 :: (volatile store (s8))'
  lines a.mir '%n:_(s64) = G_CONSTANT i64 4' '%b:_(s8) = G_TRUNC %a' '%z:_(s8) = G_CONSTANT i8 0' "$set" "${set/\%b/%z}" RET_ReallyLR
  answers 1 'call 1' '/G_MEMSET/s/%b/%z/'
  answers 0 proved 's/G_MEMSET %p, %z/G_BZERO %p/'
  lines a.mir '%l:_(s16), %h:_(s16) = G_UNMERGE_VALUES %a' '%n:_(s64) = G_CONSTANT i64 2' '%u:_(p0) = G_PTR_ADD %p, %n' \
    'G_STORE %a, %p :: (volatile store (s32))' RET_ReallyLR
  answers 3 'is split' 's/G_STORE.*/G_STORE %l, %p :: (volatile store (s16))\n    G_STORE %h, %u :: (volatile store (s16))/'
  lines a.mir '%x:_(s32) = G_LOAD %p :: (load monotonic (s32))' '%y:_(s32) = G_LOAD %q :: (load monotonic (s32))' RET_ReallyLR
  answers 3 atomic '/%x:/{h;d}; /%y:/G'
  sed -i 's/load monotonic/volatile load/' a.mir
  answers 1 'call 1' '/%x:/{h;d}; /%y:/G'
}

test_after_may_not_take_liberties() {
  local header=$'---\nfixedStack: [{id: 0, size: 4, alignment: 4}]'
  lines a.mir '%s:_(p0) = G_FRAME_INDEX %fixed-stack.0' '%n:_(s64) = G_CONSTANT i64 4' '%f:_(s32) = ARITH_FENCE %a' \
    'G_MEMCPY_INLINE %p, %q, %n :: (store (s8)), (load (s8))' '%one:_(s32) = G_CONSTANT i32 1' \
    '%r:_(s32), %c:_(s32) = G_UADDE %a, %a, %one' 'RET_ReallyLR implicit %r'
  answers 3 'fixed stack object' 's/alignment: 4/alignment: 64/'
  answers 3 'fixed stack object' 's/size: 4/size: 8/'
  answers 3 ARITH_FENCE s/ARITH_FENCE/COPY/
  answers 3 inline 's/_INLINE %p, %q, %n/ %p, %q, %n, 0/'
  answers 3 'leaves open' 's/i32 1/i32 3/'
  header=$(with_ir '' '  @g = external global i32, !absolute_symbol !0' '  !0 = !{i64 4096, i64 4097}')
  lines a.mir '%g:_(p0) = G_GLOBAL_VALUE @g' RET_ReallyLR
  answers 3 'absolute symbol' "$TOUCH"
}

test_calls_that_a_replay_cannot_tell_apart_are_no_counterexample() {
  lines a.mir 'INLINEASM &nop, 1' RET_ReallyLR
  answers 3 undecided 's/nop, 1/nop, 0/'
  answers 1 'call 1' 's/nop/wfi/'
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
