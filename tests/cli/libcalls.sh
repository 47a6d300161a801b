#!/usr/bin/env bash
# An operation and its library call mean the same, under each calling convention.
# shellcheck source=lib.sh disable=SC2016
source "$(dirname "$0")/lib.sh"

# write FILE LINE...: a function f of those instructions, after $IR, with $HEADER. A line may hold
# several, with `;` between them.
write() {
  local file=$1 line
  shift
  {
    [[ -z ${IR-} ]] || printf -- '--- |\n  %s\n...\n' "${IR//$'\n'/$'\n'  }"
    printf -- '---\nname: f\n%s\nbody: |\n  bb.0:\n' "${HEADER-}"
    for line; do
      echo "$line"
    done | tr ";" "\n" | sed -E "s/^ */    /; s/^  (  bb\.)/\1/; /^ *$/d"
    echo ...
  } >"$file"
}

# pair INPUTS OPERATION CALL OUTPUTS: the two versions, which must be equivalent.
pair() {
  write a.mir "$1" "$2" "$4"
  write b.mir "$1" "$3" "$4"
  judge 0 a.mir b.mir
}

judge() { expect "$1" mirlab equiv "$2" "$3" --triple "$TRIPLE"; }

edit() {
  sed "$1" b.mir >c.mir
  ! cmp -s b.mir c.mir || { echo "no change: $1" && return 1; }
}

# right, undecided, wrong SCRIPT: the verdict once sed has changed the version with the call. A
# counterexample must replay.
right() { edit "$1" && judge 0 a.mir c.mir; }
undecided() { edit "$1" && judge 3 a.mir c.mir; }
wrong() {
  local before after
  edit "$1"
  judge 1 a.mir c.mir
  { read -r before && read -r after; } < <(grep -o 'mirlab run .*' out)
  [[ $(eval "$before" 2>/dev/null) != "$(eval "$after" 2>/dev/null)" ]]
}

# operands USES DEFS
operands() {
  local reg
  for reg in $1; do printf ', implicit $%s' "$reg"; done
  for reg in ${2-}; do printf ', implicit-def $%s' "$reg"; done
}

# These take a routine, the instructions that pass its arguments, and the registers for `operands`.
aarch64() {
  local frame='0, 0, implicit-def $sp, implicit $sp'
  echo "ADJCALLSTACKDOWN $frame; $2; BL &$1, ${MASK-csr_aarch64_aapcs}, implicit-def \$lr," \
    "implicit \$sp$(operands "${@:3}"); ADJCALLSTACKUP $frame"
}

riscv() {
  local frame='0, 0, implicit-def $x2, implicit $x2'
  echo "ADJCALLSTACKDOWN $frame; $2; PseudoCALL target-flags(riscv-call) &$1," \
    "${MASK-csr_ilp32_lp64}, implicit-def \$x1$(operands "${@:3}"); ADJCALLSTACKUP $frame"
}

x86() {
  local bits=64 sp=rsp call=CALL64pcrel32 frame
  [[ $TRIPLE != i386* ]] || bits=32 sp=esp call=CALLpcrel32
  frame=$(operands "" "$sp eflags ssp")$(operands "$sp ssp")
  echo "ADJCALLSTACKDOWN$bits ${BYTES-0}, 0, 0$frame; $2;" \
    "$call &$1, csr_$bits$(operands "$sp ssp $3" "${4-}"); ADJCALLSTACKUP$bits ${BYTES-0}, 0$frame"
}

# push VALUE OFFSET TYPE
push() {
  echo "%sp$2:_(p0) = COPY \$${SP-esp}; %o$2:_(s${WORD-32}) = G_CONSTANT i${WORD-32} $2;" \
    "%at$2:_(p0) = G_PTR_ADD %sp$2, %o$2; G_STORE $1, %at$2 :: (store ($3) into stack + $2, align 1)"
}

TRIPLE=aarch64
RUN='%to:_(p0) = COPY $x0; %from:_(p0) = COPY $x1; %n:_(s64) = COPY $x2'
PASS_RUN='$x0 = COPY %to; $x1 = COPY %from; $x2 = COPY %n'
ACCESSES=':: (store (s8), align 8), (load (s8))'

test_aarch64_memory_functions() {
  pair "$RUN" "G_MEMMOVE %to, %from, %n, 0 $ACCESSES" \
    "$(aarch64 memmove "$PASS_RUN" 'x0 x1 x2')" RET_ReallyLR
  wrong 's/memmove/memcpy/'
  wrong 's/memmove/memset/'
  wrong 's/x0 = COPY %to/x0 = COPY %from/; s/x1 = COPY %from/x1 = COPY %to/'
  wrong 's/, implicit $x2//'
  undecided 's/memmove/my_move/'
  undecided 's/csr_aarch64_aapcs/csr_aarch64_allregs/'
  undecided '/ADJCALLSTACK/d'
  sed -i 's/(store/(volatile store/' a.mir
  judge 3 a.mir b.mir
  pair "$RUN; %byte:_(s8) = G_TRUNC %n" 'G_MEMSET %to, %byte, %n, 0 :: (store (s8))' \
    "%int:_(s32) = G_ANYEXT %byte; $(aarch64 memset '$w1 = COPY %int' 'x0 w1 x2')" RET_ReallyLR
  wrong 's/= G_ANYEXT %byte/= G_CONSTANT i32 0/'
}

test_the_returned_pointer() {
  local MASK=csr_aarch64_aapcs_thisreturn
  pair "$RUN" "G_MEMCPY %to, %from, %n, 0 $ACCESSES; \$x0 = COPY %to" \
    "$(aarch64 memcpy "$PASS_RUN" 'x0 x1 x2')" 'RET_ReallyLR implicit $x0'
  right 's/_thisreturn\(.*\)/\1, implicit-def $x0/'
  wrong 's/_thisreturn//'
  undecided 's/memcpy/bzero/'
}

test_tail_calls() {
  local tail='TCRETURNdi &memcpy, 0, csr_aarch64_aapcs, implicit $sp'
  tail+=$(operands 'x0 x1 x2')
  write b.mir "$RUN" "$PASS_RUN" "$tail"
  write a.mir "$RUN" "G_MEMCPY %to, %from, %n, 1 $ACCESSES" RET_ReallyLR
  judge 0 a.mir b.mir
  undecided 's/memcpy, 0/memcpy, 16/'
  write a.mir "$RUN" "G_MEMCPY %to, %from, %n, 1 $ACCESSES" '$x0 = COPY %to; RET_ReallyLR implicit $x0'
  judge 0 a.mir b.mir
  sed -i 's/x0 = COPY %to/x0 = COPY %from/' a.mir
  judge 1 a.mir b.mir
  # Without the mark, the pointers may lead into the frame.
  write a.mir "$RUN" "G_MEMCPY %to, %from, %n, 0 $ACCESSES" RET_ReallyLR
  judge 3 a.mir b.mir

  local IR='define preserve_mostcc void @f() { ret void }'
  write b.mir "$RUN" "$PASS_RUN" "$tail"
  write a.mir "$RUN" "G_MEMCPY %to, %from, %n, 1 $ACCESSES" RET_ReallyLR
  judge 3 a.mir b.mir
}

test_a_tail_call_gives_the_result() {
  write a.mir '%a:_(s32) = COPY $s0; %r:_(s32) = G_FSIN %a; $s0 = COPY %r; RET_ReallyLR implicit $s0'
  write b.mir 'TCRETURNdi &sinf, 0, csr_aarch64_aapcs, implicit $sp, implicit $s0'
  judge 0 a.mir b.mir
  judge 0 b.mir a.mir
  wrong 's/sinf/cosf/'
  judge 1 b.mir c.mir
  wrong 's/sinf/powf/'
}

test_a_stack_object_does_not_escape() {
  local HEADER='stack: [{ id: 0, size: 8, alignment: 8 }]' MASK=csr_aarch64_aapcs_thisreturn
  pair '%from:_(p0) = COPY $x1; %to:_(p0) = G_FRAME_INDEX %stack.0; %n:_(s64) = G_CONSTANT i64 8' \
    "G_MEMCPY %to, %from, %n, 0 $ACCESSES" "$(aarch64 memcpy "$PASS_RUN" 'x0 x1 x2')" \
    "$(aarch64 other '$x0 = COPY %n' x0); %r:_(s64) = G_LOAD %to :: (load (s64)); \$x0 = COPY %r;
    RET_ReallyLR implicit \$x0"
  wrong 's/i64 8/i64 7/'
}

test_what_a_call_clobbers() {
  local inputs='%a:_(s64) = COPY $d0; %b:_(s64) = COPY $d1; %k:_(s64) = COPY $x0' call
  call=$(aarch64 fmod '$d0 = COPY %a; $d1 = COPY %b' 'd0 d1' d0)
  write a.mir "$inputs" '%r:_(s64) = G_FREM %a, %b; $d0 = COPY %r; $x0 = COPY %k' \
    'RET_ReallyLR implicit $d0, implicit $x0'
  write b.mir "$inputs" "$call" 'G_BR %bb.1; bb.1:; $x0 = COPY %k' 'RET_ReallyLR implicit $d0, implicit $x0'
  judge 0 a.mir b.mir
  wrong '/x0 = COPY %k/d'
  wrong '/x0 = COPY %k/d; /bb.1/d'
  wrong 's/, implicit-def $d0//'
}

test_only_the_librarys_routines() {
  local IR='declare double @sin(double)
define void @f() { ret void }'
  pair '%a:_(s64) = COPY $d0' '%r:_(s64) = G_FSIN %a; $d0 = COPY %r' \
    "$(aarch64 sin '$d0 = COPY %a' d0 d0)" 'RET_ReallyLR implicit $d0'
  undecided 's/&sin/@sin/'
  undecided 's/declare.*/& nobuiltin/'
  undecided 's/declare.*/define double @sin(double %x) { ret double %x }/'
  undecided 's/@f()/& strictfp/'
}

test_comparisons() {
  pair '%a:_(s128) = COPY $q0; %b:_(s128) = COPY $q1' '%r:_(s1) = G_FCMP floatpred(olt), %a, %b' \
    "$(aarch64 __lttf2 '$q0 = COPY %a; $q1 = COPY %b' 'q0 q1' w0); %c:_(s32) = COPY \$w0;
    %k:_(s32) = G_CONSTANT i32 0; %r:_(s1) = G_ICMP intpred(slt), %c, %k" \
    '%w:_(s32) = G_ZEXT %r; $w0 = COPY %w; RET_ReallyLR implicit $w0'
  right 's/__lttf2/__letf2/'
  wrong 's/__lttf2/__getf2/'
  wrong 's/__lttf2/__netf2/'
  wrong 's/slt/sle/'
  wrong 's/slt/eq/; s/i32 0/i32 -1/'
  # The same call in both versions.
  edit 's/slt), %c, %k/sgt), %k, %c/'
  judge 0 b.mir c.mir
}

# Out of range, the routine gives some number, and the opcode gives poison.
test_a_routine_makes_no_poison() {
  pair '%a:_(s128) = COPY $q0' '%r:_(s32) = G_FPTOSI %a; $w0 = COPY %r' \
    "$(aarch64 __fixtfsi '$q0 = COPY %a' q0 w0)" 'RET_ReallyLR implicit $w0'
  wrong 's/__fix/__fixuns/'
  judge 1 b.mir a.mir
  sed -i 's/G_FPTOSI/G_FPTOSI_SAT/' a.mir
  judge 1 a.mir b.mir
}

test_darwin() {
  local TRIPLE=arm64-apple-ios MASK=csr_darwin_aarch64_aapcs
  pair "$RUN" 'G_BZERO %to, %n, 0 :: (store (s8))' "$(aarch64 bzero '$x1 = COPY %n' 'x0 x1')" RET_ReallyLR
  wrong 's/x1 = COPY %n/x1 = COPY %from/'
  pair '%a:_(s64) = COPY $d0' '%r:_(s64) = G_FFLOOR %a; $d0 = COPY %r' \
    "$(aarch64 floorl '$d0 = COPY %a' d0 d0)" 'RET_ReallyLR implicit $d0'
  wrong 's/floorl/floorf128/'
}

test_riscv64_extends_32_bits_by_the_sign() {
  local TRIPLE=riscv64
  pair '%x:_(s64) = COPY $x10; %a:_(s32) = G_TRUNC %x' '%r:_(s64) = G_UITOFP %a; $x10 = COPY %r' \
    "%wide:_(s64) = G_SEXT %a; $(riscv __floatunsidf '$x10 = COPY %wide' x10 x10)" \
    'PseudoRET implicit $x10'
  wrong 's/G_SEXT/G_ZEXT/'
  wrong 's/G_SEXT/G_ANYEXT/'
  wrong 's/floatunsi/floatsi/'
  undecided 's/riscv-call/riscv-lo/'
  pair '%a:_(s64) = COPY $x10' '%r:_(s32) = G_FPTOUI %a; %w:_(s64) = G_SEXT %r; $x10 = COPY %w' \
    "$(riscv __fixunsdfsi '$x10 = COPY %a' x10 x10)" 'PseudoRET implicit $x10'
  sed -i 's/G_SEXT/G_ZEXT/' a.mir
  judge 1 a.mir b.mir
}

test_riscv_float_abis() {
  local TRIPLE=riscv64 MASK=csr_ilp32d_lp64d
  pair '%a:_(s64) = COPY $f10_d; %x:_(s64) = COPY $x10; %n:_(s32) = G_TRUNC %x' \
    '%r:_(s64) = G_FLDEXP %a, %n; $f10_d = COPY %r' \
    "%w:_(s64) = G_SEXT %n; $(riscv ldexp '$x10 = COPY %w' 'f10_d x10' f10_d)" 'PseudoRET implicit $f10_d'
  wrong 's/x10 = COPY %w/x10 = COPY %x/'
  undecided 's/ilp32d_lp64d/ilp32f_lp64f/; s/, implicit $x10//'
  # A half in a wider register has ones above it.
  pair '%x:_(s32) = COPY $f10_f; %a:_(s16) = G_TRUNC %x' '%r:_(s32) = G_FPEXT %a; $f10_f = COPY %r' \
    "%box:_(s32) = G_CONSTANT i32 -65536; %boxed:_(s32) = G_OR %x, %box;
    $(riscv __extendhfsf2 '$f10_f = COPY %boxed' f10_f f10_f)" 'PseudoRET implicit $f10_f'
  wrong 's/COPY %boxed/COPY %x/'
  wrong 's/hfsf/bfsf/'
}

test_riscv_calls_follow_the_functions_abi() {
  local TRIPLE=riscv64 IR='define void @f() "target-features"="+m" { ret void }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"other", !"lp64d"}'
  pair '%a:_(s64) = COPY $x10' '%r:_(s64) = G_FSQRT %a; $x10 = COPY %r' \
    "$(riscv sqrt '$x10 = COPY %a' x10 x10)" 'PseudoRET implicit $x10'
  undecided 's/"+m"/"+m,+d"/'
  undecided 's/other/target-abi/'
  undecided 's/csr_ilp32_lp64/csr_ilp32f_lp64f/'
  right 's/"+m"/"+m,+d"/; s/other/target-abi/; s/lp64d/lp64/'
}

test_riscv32_splits_wide_values() {
  local TRIPLE=riscv32
  pair '%a0:_(s32) = COPY $x10; %a1:_(s32) = COPY $x11; %b0:_(s32) = COPY $x12; %b1:_(s32) = COPY $x13' \
    '%a:_(s64) = G_MERGE_VALUES %a0, %a1; %b:_(s64) = G_MERGE_VALUES %b0, %b1; %r:_(s64) = G_FSUB %a, %b;
    %r0:_(s32), %r1:_(s32) = G_UNMERGE_VALUES %r' \
    "$(riscv __subdf3 '$x10 = COPY %a0; $x11 = COPY %a1; $x12 = COPY %b0; $x13 = COPY %b1' \
      'x10 x11 x12 x13' 'x10 x11'); %r0:_(s32) = COPY \$x10; %r1:_(s32) = COPY \$x11" \
    '$x10 = COPY %r0; $x11 = COPY %r1; PseudoRET implicit $x10, implicit $x11'
  wrong 's/COPY %a/COPY %t/; s/COPY %b/COPY %a/; s/COPY %t/COPY %b/'
  wrong 's/r0:_(s32) = COPY $x10/r0:_(s32) = COPY $x11/'
  wrong 's/__subdf3/__subsf3/'
}

test_riscv32_passes_quads_by_address() {
  local TRIPLE=riscv32 HEADER='stack: [{ id: 0, size: 16, alignment: 16 }, { id: 1, size: 16, alignment: 16 }]'
  pair '%p:_(p0) = COPY $x10; %a:_(s128) = G_LOAD %p :: (load (s128))' '%r:_(s128) = G_FNEG %a' \
    "%in:_(p0) = G_FRAME_INDEX %stack.0; %out:_(p0) = G_FRAME_INDEX %stack.1;
    G_STORE %a, %in :: (store (s128)); $(riscv __negtf2 '$x10 = COPY %out; $x11 = COPY %in' 'x10 x11');
    %r:_(s128) = G_LOAD %out :: (load (s128))" \
    '%t:_(s32) = G_TRUNC %r; $x10 = COPY %t; PseudoRET implicit $x10'
  wrong 's/G_LOAD %out/G_LOAD %in/'
  # The callee may change its copy.
  wrong 's/x11 = COPY %in/x11 = COPY %p/'
}

test_x86_64() {
  local TRIPLE=x86_64-linux-gnu HEADER='stack: [{ id: 0, size: 8, alignment: 8 }, { id: 1, size: 8, alignment: 8 }]'
  pair '%a:_(s64) = COPY $xmm0' '%s:_(s64), %c:_(s64) = G_FSINCOS %a' \
    "%p:_(p0) = G_FRAME_INDEX %stack.0; %q:_(p0) = G_FRAME_INDEX %stack.1;
    $(x86 sincos '$xmm0 = COPY %a; $rdi = COPY %p; $rsi = COPY %q' 'xmm0 rdi rsi');
    %s:_(s64) = G_LOAD %p :: (load (s64) from %stack.0); %c:_(s64) = G_LOAD %q :: (load (s64) from %stack.1)" \
    '$xmm0 = COPY %s; $xmm1 = COPY %c; RET 0, implicit $xmm0, implicit $xmm1'
  wrong 's/rdi = COPY %p/rdi = COPY %q/; s/rsi = COPY %q/rsi = COPY %p/'
  local BYTES=16 SP=rsp WORD=64
  pair '%a:_(s80) = COPY $fp0' '%r:_(s80) = G_FCEIL %a; $fp0 = COPY %r' \
    "$(x86 ceill "$(push %a 0 s80)" '' fp0)" 'RET 0, implicit $fp0'
  wrong 's/ceill/floorl/'
}

test_i386_passes_on_the_stack() {
  local TRIPLE=i386-linux-gnu BYTES=16
  pair '%a0:_(s32) = COPY $eax; %a1:_(s32) = COPY $edx; %a:_(s64) = G_MERGE_VALUES %a0, %a1;
    %n:_(s32) = COPY $ecx; %b:_(s64) = G_ZEXT %n' \
    '%r:_(s64) = G_UDIV %a, %b; %r0:_(s32), %r1:_(s32) = G_UNMERGE_VALUES %r; $eax = COPY %r0; $edx = COPY %r1' \
    "$(x86 __udivdi3 "$(push %a0 0 s32); $(push %a1 4 s32); $(push %b 8 s64)" '' 'eax edx')" \
    'RET 0, implicit $eax, implicit $edx'
  wrong 's/__udivdi3/__umoddi3/'
  wrong 's/G_STORE %a1/G_STORE %a0/'
  wrong '/G_STORE %a1/d'
  right 's/%sp4:_(p0) = COPY $esp/%int:_(s32) = COPY $esp\n    %sp4:_(p0) = G_INTTOPTR %int/'
  undecided 's/32 16,/32 12,/'
  undecided 's/UP32 16, 0/UP32 16, 4/'
}

test_a_call_in_a_loop() {
  pair '%a:_(s64) = COPY $d0; %two:_(s32) = G_CONSTANT i32 2; %one:_(s32) = G_CONSTANT i32 1;
    $w20 = COPY %two; bb.1:; %seen:_(s64) = COPY $x19' '%r:_(s64) = G_FABS %a' \
    "$(aarch64 fabs '$d0 = COPY %a' d0 d0); %r:_(s64) = COPY \$d0" \
    '%i:_(s32) = COPY $w20; %n:_(s32) = G_SUB %i, %one; $w20 = COPY %n; %c:_(s1) = G_TRUNC %n;
    G_BRCOND %c, %bb.1; bb.2:; %sum:_(s64) = G_ADD %r, %seen; $x0 = COPY %sum; RET_ReallyLR implicit $x0'
  # The second round reads what the first call has clobbered.
  sed -i 's/COPY $x19/COPY $x9/' a.mir
  wrong 's/COPY $x19/COPY $x9/'
}

test_a_description_has_only_known_keys() {
  sed '/^counts/a libcall-abis modes=toy ints=r0' "$ROOT/tests/data/toy.target" >toy.target
  write a.mir ''
  expect 2 mirlab verify a.mir --target-file toy.target
  has err 'with a key of libcall-abis'
}

test_run() {
  write a.mir "$(aarch64 __divti3 '$x1 = COPY $xzr' 'x0 x1 x2 x3' 'x0 x1')" 'RET_ReallyLR implicit $x0'
  expect 0 mirlab run a.mir x0=42 x2=6 x3=0
  has out '$x0 = 0x7'
  lacks out call
  expect 1 mirlab run a.mir x0=42 x2=0 x3=0
  has err 'G_SDIV has undefined behaviour'
}

run_tests
