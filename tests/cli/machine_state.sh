#!/usr/bin/env bash
# What `mirlab equiv` assumes of addresses and of overlapping physical registers, and what it must not.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

triple=aarch64 globals='' signature='void @f()' header=''

# judged STATUSES 'LINE; ...': a function in which {OLD|NEW} marks what the two versions have.
judged() {
  local version status=0
  for version in 1 2; do
    printf '%s\n' '--- |' "  $globals" '  declare void @g()' "  define $signature { ret void }" ... --- \
      'name: f' "$header" 'body: |' '  bb.0:' >$version.mir
    sed -E "s/\{([^|]*)\|([^}]*)\}/\\$version/g; s/(^|; *)/\n    /g" <<<"$2" >>$version.mir
  done
  mirlab equiv --triple "$triple" 1.mir 2.mir >out 2>&1 || status=$?
  [[ $1 == *$status* ]] || { echo "exit $status: $2" && cat out && return 1; }
}
holds() { judged 0 "$@"; }
fails() { judged 1 "$@"; }
is_open() { judged 3 "$@"; }
expect_no_proof() { judged '1 3' "$@"; }
expect_no_counterexample() { judged '0 3' "$@"; }

INPUTS='%p:_(p0) = COPY $x0; %n:_(s64) = COPY $x1; %z:_(s8) = G_CONSTANT i8 0'
CALL='BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp'
RETURN='RET_ReallyLR implicit %r'
OBJECT='stack: [{id: 0, size: 4, alignment: 4}]'

test_an_access_of_afters_rules_out_nothing() {
  is_open "$INPUTS; %t:_(s8) = G_TRUNC %n; %s:_(s64) = {G_ZEXT|G_SEXT} %t;
    G_MEMSET %p, %z, %s, 0 :: (store (s8)); RET_ReallyLR"
  fails "%k:_(s64) = G_CONSTANT i64 -4; %p:_(p0) = G_INTTOPTR %k;
    {|%v:_(s64) = G_LOAD %p :: (load (s64), align 1);} %r:_(s32) = G_CONSTANT i32 {1|2}; $RETURN"
}

test_an_access_rules_out_nothing_before_a_call() {
  is_open "$INPUTS; %m:_(s64) = {COPY|G_ABS} %n; \$x0 = COPY %m; $CALL, implicit \$x0;
    G_MEMSET %p, %z, %n, 0 :: (store (s8)); RET_ReallyLR"
  has out 'only if each call returns'
}

test_nothing_after_a_call_excuses_its_argument() {
  local signature='void @f(ptr noundef %p, i64 noundef %n)' header='tracksRegLiveness: true'
  local start="liveins: \$x0, \$x1; $INPUTS; %o:_(s64) = G_CONSTANT i64 1"
  is_open "$start; %i:_(s64) = G_PTRTOINT %p; %k:_(s64) = G_CONSTANT i64 -8; %m:_(s64) = {COPY %i|G_AND %i, %k};
    \$x0 = COPY %m; $CALL, implicit \$x0; %v:_(s8) = G_LOAD %p :: (load (s8), align 8); RET_ReallyLR"
  # Only if %n is %k does AFTER go round often, and BEFORE then divides by zero.
  is_open "$start; %k:_(s64) = G_CONSTANT i64 305419897; %c:_(s1) = G_ICMP intpred(eq), %n, %k;
    {|%e:_(s64) = G_SELECT %c, %k, %o; G_BR %bb.1; bb.1:; %i:_(s64) = G_PHI %o, %bb.0, %j, %bb.1;} %j:_(s64) = G_ADD {%o|%i}, %o;
    {|%d:_(s1) = G_ICMP intpred(ult), %j, %e; G_BRCOND %d, %bb.1; G_BR %bb.2; bb.2:;} \$x0 = COPY %j;
    $CALL, implicit \$x0; %x:_(s64) = G_SUB %n, %k; %q:_(s64) = G_UDIV %o, %x; RET_ReallyLR"
}

test_how_an_address_on_the_stack_escapes() {
  local header=$OBJECT start="$INPUTS; %s:_(p0) = G_FRAME_INDEX %stack.0; %v:_(s8) = G_CONSTANT i8 5"
  local store='G_STORE %v, %s :: (store (s8))' overwrite='G_STORE %z, %q :: (store (s8))'
  local forward="%r:_(s8) = {G_LOAD %s :: (load (s8))|COPY %v}; $RETURN"
  fails "$start; {$store;|} G_VASTART %p :: (store (s256)); $CALL; RET_ReallyLR"
  fails "$start; \$x0 = COPY %s; $CALL, implicit \$x0, implicit-def \$x0; %q:_(p0) = COPY \$x0;
    $store; $overwrite; $forward"
  expect_no_proof "$start; $store; G_STORE %s, %p :: (volatile store (p0));
    %q:_(p0) = G_LOAD %p :: (volatile load (p0)); %k:_(s64) = G_CONSTANT i64 6364136223846793005;
    %h:_(s64) = G_MUL %n, %k; %l:_(s64) = G_CONSTANT i64 987654321987654321;
    %c:_(s1) = G_ICMP intpred(eq), %h, %l; %w:_(s8) = G_SELECT %c, %z, %v; G_STORE %w, %q :: (store (s8)); $forward"
  # No input points to it.
  expect_no_counterexample "$start; $store; %q:_(p0) = G_LOAD %p :: (load (p0)); $overwrite; $forward"
  expect_no_counterexample "$start; $store; %k:_(s64) = G_CONSTANT i64 200;
    G_MEMSET %p, %z, %k, 0 :: (store (s8)); $forward"
  expect_no_counterexample "$start; \$x0 = COPY %s; $CALL, implicit \$x0; %q:_(p0) = COPY %p;
    $store; $overwrite; $forward"
  header+=$'\nfixedStack: [{id: 0, size: 8}]' expect_no_counterexample "$start; $store;
    %a:_(p0) = G_FRAME_INDEX %fixed-stack.0; %q:_(p0) = G_LOAD %a :: (load (p0)); $overwrite; $forward"
  # Nor does a call know of it yet.
  expect_no_counterexample "$start; $store; $CALL; ${forward%;*}; \$x0 = COPY %s; $CALL, implicit \$x0; $RETURN"
  fails "$start; $store; G_STORE %s, %p :: (store (p0)); $CALL; $forward"
  expect_no_counterexample "$INPUTS; %s:_(p0) = G_DYN_STACKALLOC %n, 1; %v:_(s8) = G_CONSTANT i8 5;
    %q:_(p0) = COPY %p; $store; $overwrite; $forward"
}

FRAME='16, 0, implicit-def $sp, implicit $sp'
DOWN="ADJCALLSTACKDOWN $FRAME;" UP="ADJCALLSTACKUP $FRAME;"
READ_SP='%s:_(p0) = COPY $sp;' ARGUMENT='G_STORE %n, %s :: (store (s64) into stack);'

test_an_argument_is_stored_in_the_frame_of_its_call() {
  local store=$ARGUMENT
  is_open "$INPUTS; {|$READ_SP} $DOWN {$READ_SP|} $store $CALL; $UP RET_ReallyLR"
  is_open "$INPUTS; $DOWN $READ_SP $store {|$UP $DOWN} $CALL; $UP RET_ReallyLR"
  for store in "$READ_SP $store" "$READ_SP G_MEMSET %s, %z, %n, 0 :: (store (s8));" 'STRXui $x1, $sp, 0;'; do
    is_open "$INPUTS; {|$store} $DOWN {$store|} $CALL; $UP RET_ReallyLR"
  done
  local allocate='%a:_(p0) = G_DYN_STACKALLOC %n, 1;'
  is_open "$INPUTS; {$allocate|} $DOWN {|$allocate} $CALL; $UP RET_ReallyLR"
}

test_no_access_passes_a_move_of_the_stack_pointer() {
  local start="$INPUTS; %o:_(p0) = G_STACKSAVE; %s:_(p0) = G_DYN_STACKALLOC %n, 1; G_STORE %z, %s :: (store (s8))"
  local load='%r:_(s8) = G_LOAD %s :: (load (s8));'
  is_open "$start; {$load|} G_STACKRESTORE %o; {|$load} $RETURN"
  holds "$start; $load {G_STACKRESTORE|\$sp = COPY} %o; $RETURN"
}

ALLOCATE="$INPUTS; %k:_(s64) = G_CONSTANT i64 32; %o:_(p0) = G_STACKSAVE; %a:_(p0) = G_DYN_STACKALLOC %k, 1"

test_a_call_frame_lies_below_the_last_allocation() {
  local store='G_STORE %z, %a :: (store (s8));'
  local call="\$x0 = COPY %a; $CALL, implicit \$x0; $UP RET_ReallyLR"
  fails "$ALLOCATE; {$store|} $DOWN $READ_SP $ARGUMENT $call"
  fails "$ALLOCATE; $DOWN %s:_(p0) = COPY {\$sp|%a}; $ARGUMENT $call"
  expect_no_counterexample "$ALLOCATE; {$store|} $DOWN $READ_SP $ARGUMENT {|$store} $call"
  holds "$ALLOCATE; $DOWN $READ_SP {$store|} $ARGUMENT {|$store} $call"
  local load='%r:_(s64) = G_LOAD %s :: (load (s64));'
  expect_no_proof "$ALLOCATE; $DOWN $READ_SP $CALL; {$load|} $UP {|$load} $RETURN"
  fails "$ALLOCATE; $DOWN $READ_SP {$ARGUMENT|} $call"
}

test_the_stack_pointer_moves_to_the_same_place() {
  is_open "$ALLOCATE; G_STORE %z, %a :: (store (s8)); G_STACKRESTORE {%a|%o};
    %r:_(s8) = G_LOAD %a :: (load (s8)); G_STACKRESTORE %o; $RETURN"
}

test_a_call_preserves_the_stack_pointer() {
  holds "%o:_(p0) = G_STACKSAVE; $CALL; %r:_(p0) = {G_STACKSAVE|COPY %o}; $RETURN"
}

test_a_dynamic_allocation_is_like_a_stack_object() {
  local store='G_STORE %z, %a :: (store (s8));' load='G_LOAD %a :: (load (s8))'
  local pass="\$x0 = COPY %a; $CALL, implicit \$x0" again='G_STACKRESTORE %o; %b:_(p0) = G_DYN_STACKALLOC %k, 1'
  expect_no_counterexample "$ALLOCATE; $store $CALL; %r:_(s8) = {$load|COPY %z}; $RETURN"
  fails "$ALLOCATE; $store $pass; %r:_(s8) = {$load|COPY %z}; $RETURN"
  expect_no_counterexample "$ALLOCATE; $pass; {$store|} G_STACKRESTORE %o; $CALL; RET_ReallyLR"
  expect_no_counterexample "$ALLOCATE; %r:_(s8) = {$load|G_IMPLICIT_DEF}; $RETURN"
  expect_no_counterexample "$ALLOCATE; $store $again; %r:_(s8) = {${load/\%a/%b}|G_IMPLICIT_DEF}; $RETURN"
  fails "$ALLOCATE; $store %r:_(s8) = {$load|G_CONSTANT i8 1}; $RETURN"
  expect_no_counterexample "$ALLOCATE; %r:_(s8) = $load; {|%b:_(p0) = G_DYN_STACKALLOC %k, 1;}
    G_STACKRESTORE %o; $RETURN"
  # A number that equals its address is no pointer to it, and nothing is beyond its end or life.
  expect_no_counterexample "$ALLOCATE; {G_STORE %k, %a :: (store (s64));|} $CALL; RET_ReallyLR"
  expect_no_counterexample "$ALLOCATE; %q:_(p0) = inbounds G_PTR_ADD %a, %n; {${store/\%a/%q}|} RET_ReallyLR"
  expect_no_counterexample "$ALLOCATE; $store G_STACKRESTORE %o; %r:_(s8) = {$load|G_CONSTANT i8 1}; $RETURN"
  expect_no_counterexample "$ALLOCATE; $pass; %r:_(s1) = {G_ICMP intpred(eq), %a, %p|G_CONSTANT i1 0}; $RETURN"
}

test_a_stack_that_grows_up_is_opaque() {
  triple=amdgcn is_open '%n:_(s32) = COPY $sgpr4; %r:_(p5) = {G_DYN_STACKALLOC %n, 1|COPY $sgpr32};
    $vgpr0 = COPY %r; SI_RETURN implicit $vgpr0'
  triple=amdgcn is_open '%n:_(s32) = COPY $sgpr4; %o:_(s32) = COPY $sgpr32; %a:_(p5) = G_DYN_STACKALLOC %n, 1;
    $vgpr0 = COPY {$sgpr32|%o}; SI_RETURN implicit $vgpr0'
}

test_an_opaque_instruction_may_move_the_stack_pointer() {
  local start='%t:gpr64common = COPY $x0; %o:_(s64) = COPY $sp'
  local probe='PROBED_STACKALLOC_DYN %t, implicit-def $sp, implicit-def $nzcv, implicit $sp'
  is_open "$start; $probe; %r:_(s64) = COPY {\$sp|%o}; $RETURN"
  is_open "$start; $probe; %r:_(s64) = COPY {\$sp|%t}; $RETURN"
  holds "$start; $probe; %s:_(s64) = COPY \$sp; %r:_(s64) = COPY {\$sp|%s}; $RETURN"
}

test_no_one_knows_of_the_stack_before_it_escapes() {
  local header=$OBJECT start="$INPUTS; %s:_(p0) = G_FRAME_INDEX %stack.0"
  local store='G_STORE %z, %s :: (store (s8));' pass="\$x0 = COPY %s; $CALL, implicit \$x0"
  local load='%r:_(s8) = G_LOAD %s :: (load (s8));' tail='TCRETURNdi @g, 0, csr_aarch64_aapcs, implicit $sp'
  expect_no_counterexample "$start; $store $CALL, implicit-def \$x0; %q:_(p0) = COPY \$x0;
    G_STORE %n, %q :: (store (s64)); {$load|%r:_(s8) = COPY %z;} $pass; $RETURN"
  expect_no_counterexample "$start; %r:_(s1) = {G_ICMP intpred(eq), %s, %p|G_CONSTANT i1 0}; $RETURN"
  expect_no_counterexample "$start; $pass; {$store|} $tail"
  header='fixedStack: [{id: 0, size: 8}]' start=${start/stack/fixed-stack}
  expect_no_counterexample "$start; {$load|} $CALL; {|$load} $RETURN"
  fails "$start; {$load|} $pass; {|$load} $RETURN"
  fails "$start; {$store|} $tail"
}

test_a_register_without_a_width_can_be_given() {
  triple=x86_64 fails '%r:_(s32) = G_CONSTANT i32 {4|5}; CALL64pcrel32 @g, csr_64, implicit $rsp, implicit $ssp;
    RET 0, implicit %r'
  has out ssp=
  expect 0 mirlab run --triple x86_64 1.mir ssp=0x1
}

test_a_constant_address_may_be_anywhere() {
  local triple=riscv32 header=$OBJECT address
  for address in $((0x7ffffffc)) -4 $((0x50000000)); do
    is_open "%k:_(s32) = G_CONSTANT i32 $address; %p:_(p0) = G_INTTOPTR %k;
      %v:_(s32) = G_CONSTANT i32 {1|2}; G_STORE %v, %p :: (store (s32)); PseudoRET"
    expect_no_proof "%k:_(s32) = G_CONSTANT i32 $address; %p:_(p0) = G_INTTOPTR %k; %n:_(s32) = G_CONSTANT i32 4;
      %c:_(s32) = COPY \$x10; %s:_(p0) = G_FRAME_INDEX %stack.0; %q:_(p0) = G_SELECT %c, %s, %p;
      %v:_(s8) = G_CONSTANT i8 {1|2}; G_MEMSET %q, %v, %n, 0 :: (store (s8)); PseudoRET"
  done
}

test_an_object_may_be_anywhere() {
  local globals='@v = global [16 x i8] zeroinitializer' start='%p:_(p0) = G_GLOBAL_VALUE @v'
  local ahead="$start; %k:_(s64) = G_CONSTANT i64 8; %q:_(p0) = {|inbounds} G_PTR_ADD %p, %k"
  holds "$ahead; %r:_(s1) = {G_ICMP intpred(ult), %p, %q|G_CONSTANT i1 1}; $RETURN"
  is_open "$ahead; %r:_(s1) = G_ICMP intpred({ult|slt}), %p, %q; $RETURN"
  local changed="%r:_(s32) = G_CONSTANT i32 {1|2}; $RETURN"
  expect_no_proof "$start; %v:_(s8) = G_LOAD %p :: (load (s8), align 8192); $changed"
  header='fixedStack: [{id: 0, size: 4, offset: 8, alignment: 16}]' \
    expect_no_proof "%p:_(p0) = G_FRAME_INDEX %fixed-stack.0; %v:_(s8) = G_LOAD %p :: (load (s8), align 16); $changed"
  globals=$'@v = external global [33554432 x i8]\n  @w = external global i8' \
    expect_no_counterexample "$start; %n:_(s64) = COPY \$x1; %w:_(p0) = G_GLOBAL_VALUE @w; %a:_(s8) = G_CONSTANT i8 5;
      %b:_(s8) = G_CONSTANT i8 1; G_STORE %a, %w :: (store (s8)); %q:_(p0) = inbounds G_PTR_ADD %p, %n;
      G_STORE %b, %q :: (store (s8)); %r:_(s8) = {G_LOAD %w :: (load (s8))|COPY %a}; $RETURN"
  local triple=riscv32 globals='@v = external global [2147483648 x i8]'
  fails "$start; %i:_(s32) = G_PTRTOINT %p; %k:_(s32) = G_CONSTANT i32 {1|2}; %r:_(s32) = G_ADD %i, %k;
    PseudoRET implicit %r"
  local triple=amdgcn globals='@v = addrspace(1) global i32 0'
  is_open '%p:_(p1) = G_GLOBAL_VALUE @v; $vgpr0_vgpr1 = COPY %p;
    {|%k:_(s32) = G_CONSTANT i32 32512; $vgpr1 = COPY %k;} SI_RETURN implicit $vgpr0_vgpr1'
}

test_some_objects_may_be_at_null() {
  local is_null='%i:_(s64) = G_PTRTOINT %p; %z:_(s64) = G_CONSTANT i64 0;
    %r:_(s1) = {G_ICMP intpred(eq), %i, %z|G_CONSTANT i1 0}'
  local globals='@v = external global i32' body="%p:_(p0) = G_GLOBAL_VALUE @v; $is_null; $RETURN"
  holds "$body"
  signature='void @f() null_pointer_is_valid' is_open "$body"
  globals='@v = extern_weak global i32' is_open "$body"
  triple=amdgcn header=$OBJECT is_open "%p:_(p5) = G_FRAME_INDEX %stack.0; $is_null; SI_RETURN implicit %r"
}

test_no_counterexample_leaves_an_object_inbounds() {
  local globals='@v = global [16 x i8] zeroinitializer' eight='%k:_(s64) = G_CONSTANT i64 8'
  is_open "$INPUTS; %k:_(p0) = G_CONSTANT i64 0; %q:_(p0) = inbounds G_PTR_ADD %p, %n;
    %r:_(s1) = G_ICMP intpred(eq), {%q|%p}, %k; $RETURN"
  is_open "$INPUTS; %v:_(p0) = G_GLOBAL_VALUE @v; %k:_(s64) = G_CONSTANT i64 255; %m:_(s64) = G_AND %n, %k;
    %r:_(p0) = inbounds G_PTR_ADD %v, {%n|%m}; $RETURN"
  signature='void @f(ptr noundef dereferenceable(16) %p)' \
    is_open "$INPUTS; $eight; %r:_(p0) = {|nuw inbounds} G_PTR_ADD %p, %k; $RETURN"
  header='fixedStack: [{id: 0, size: 4, offset: 0}, {id: 1, size: 8, offset: 8}]' \
    is_open "%p:_(p0) = G_FRAME_INDEX %fixed-stack.0; $eight; %r:_(p0) = {|inbounds} G_PTR_ADD %p, %k; $RETURN"
  printf '%s\n' 'rule null' '  %q = inbounds G_PTR_ADD %p, %x' '  %r = G_ICMP intpred(eq), %q, 0' '=>' \
    '  %r = G_ICMP intpred(eq), %p, 0' >null.rules
  expect 3 mirlab prove null.rules
  has out 'at null'
}

test_all_of_a_callee_saved_register_is_kept() {
  is_open '{|$w19 = ORRWrs $wzr, $w19, 0;} RET_ReallyLR'
  has out '$x19'
  triple=riscv64 is_open '{|$f8_f = FSGNJ_S $f8_f, $f8_f;} PseudoRET'
  triple=x86_64 is_open '{|$ebx = COPY $ebx;} RET64'
  holds "$INPUTS; %o:_(s64) = COPY \$d8; \$d8 = COPY %n; $CALL;
    {%r:_(s64) = COPY \$d8|%v:_(s128) = COPY \$q8; %r:_(s64) = G_TRUNC %v}; \$d8 = COPY %o; $RETURN"
}

test_the_targets_instructions_clear_the_rest_of_a_register() {
  holds '{$x0 = MOVi64imm 5|$w0 = MOVZWi 5, 0, implicit-def $x0}; RET_ReallyLR implicit $x0'
  fails '$w0 = {ORRWrs $wzr, $w0, 0|COPY $w0}; RET_ReallyLR implicit $x0'
  holds '$w0 = ORRWrs $wzr, $w1, 0; {|$w2 = COPY $w0;} RET_ReallyLR implicit $x0'
  is_open '$w0 = ORRWrs $wzr, $w1, 0; {|$w0 = COPY $w0;} RET_ReallyLR implicit $x0'
  fails '{|$d0 = FMOVDr $d0;} RET_ReallyLR implicit $q0_q1'
}

test_the_members_of_a_tuple_lie_side_by_side() {
  fails "\$q0_q1 = COPY \$q2_q3; %r:_(s128) = COPY {\$q0|\$q1}; $RETURN"
  holds "\$q0_q1 = COPY \$q2_q3; %r:_(s32) = COPY {\$s1|\$s3}; $RETURN"
  triple=aarch64_be is_open "%v:_(<2 x s32>) = COPY \$d0; %l:_(s32), %h:_(s32) = G_UNMERGE_VALUES %v;
    %r:_(s32) = COPY {\$s0|%h}; $RETURN"
}

test_no_reader_decides_which_lanes_may_be_poison() {
  local lanes='%v:_(<2 x s64>) = COPY $q0; %a:_(s64), %b:_(s64) = G_UNMERGE_VALUES %v'
  local tied="%x:_(s64) = G_XOR %a, %b; %r:_(s64) = {COPY %a|G_XOR %x, %b}; $RETURN"
  expect_no_proof "{|%d:_(s32) = COPY \$s0;} $lanes; %r:_(s64) = {G_FREEZE|COPY} %b; $RETURN"
  expect_no_proof "{|%d:_(s128) = COPY \$q0;} $lanes; $tied"
  expect_no_proof "$CALL, implicit-def \$q0; ${lanes/\%a:/%l:}; %a:_(s64) = COPY \$d0; $tied"
}

test_each_part_of_a_register_has_its_own_poison() {
  local triple=amdgcn poison='%c:_(s32) = G_CONSTANT i32 64; %p:_(s32) = G_SHL %c, %c'
  local changed='%a:_(s32) = G_CONSTANT i32 {1|2}' tuple='$vgpr0_vgpr1'
  fails "$poison; $changed; %w:_(s64) = G_ZEXT %p; $tuple = COPY %w; \$vgpr0 = COPY %a; \$vgpr1 = COPY %a;
    %r:_(s64) = COPY $tuple; SI_RETURN implicit %r"
  fails "$poison; $changed; %v:_(<2 x s32>) = G_BUILD_VECTOR %p, %a; $tuple = COPY %v;
    %r:_(s32) = COPY \$vgpr1; SI_RETURN implicit %r"
  holds "%a:_(s32) = COPY \$vgpr2; %b:_(s32) = COPY \$vgpr3; %m:_(s64) = G_MERGE_VALUES %a, %b;
    {$tuple = COPY %m|\$vgpr0 = COPY %a; \$vgpr1 = COPY %b}; SI_RETURN implicit $tuple"
  is_open "%t:_(s64) = COPY $tuple; %a:_(s32) = COPY \$vgpr0; %b:_(s32) = COPY \$vgpr1;
    %f:_(s32) = {G_FREEZE|COPY} %b; %r:_(s32) = G_ADD %a, %f; SI_RETURN implicit %r"
  triple=x86_64 is_open '%x:_(s32) = COPY $edi; %s:_(s32) = {|nsw} G_ADD %x, %x; $eax = COPY %s;
    %a:_(s16) = G_CONSTANT i16 1; $ax = COPY %a; RET64 implicit $eax'
}

run_tests
