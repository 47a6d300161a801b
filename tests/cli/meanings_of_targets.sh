#!/usr/bin/env bash
# A sample of the meanings of RISC-V, X86 and AMDGPU. tests/oracle/run_qemu.py tries them all.
# shellcheck source=lib.sh disable=SC2016
source "$(dirname "$0")/lib.sh"

# write FILE LINE...: a function of those lines, after the keys in $header.
write() {
  printf -- '---\nname: f\n%b\nbody: |\n  bb.0:\n' "${header:-}" >"$1"
  printf '    %s\n' "${@:2}" | sed 's/^    bb/  bb/' >>"$1"
}

# gives RESULT INPUT...
gives() {
  expect 0 mirlab run a.mir --triple "$triple" "${@:2}"
  grep -qxF -- "$1" out || { echo "not $1 on ${*:2}:" && cat a.mir out && return 1; }
}

proved() { expect 0 mirlab equiv a.mir b.mir --triple "$triple"; }
refuted() { expect 1 mirlab equiv a.mir b.mir --triple "$triple" && has out counterexample; }

test_the_built_in_files_pass_the_checks_of_a_users() {
  for file in "$ROOT"/targets/{riscv,x86,amdgpu}/*.meanings; do
    expect 0 mirlab explain meanings --meanings "$file"
  done
}

test_riscv_division_does_not_trap() {
  triple=riscv64
  write a.mir '$x12 = DIV $x10, $x11' '$x13 = REMW $x10, $x11' '$x14 = DIVUW $x10, $x11'
  gives '$x12 = 0xffffffffffffffff' x10=7 x11=0
  gives '$x13 = 0x7' x10=7 x11=0x100000000
  gives '$x12 = 0x8000000000000000' x10=0x8000000000000000 x11=-1
  gives '$x14 = 0xffffffff80000000' x10=0x80000000 x11=1
  write b.mir '$x12 = DIV $x10, $x11'
  write a.mir '%0:_(s64) = COPY $x10' '%1:_(s64) = COPY $x11' '%2:_(s64) = G_SDIV %0, %1' \
    '$x12 = COPY %2'
  proved
  mv a.mir generic.mir && mv b.mir a.mir && mv generic.mir b.mir
  refuted
}

test_riscv_shifts_read_as_many_bits_as_the_word_needs() {
  write a.mir '$x12 = SLL $x10, $x11'
  triple=riscv64 gives '$x12 = 0x200000000' x10=1 x11=97
  triple=riscv32 gives '$x12 = 0x2' x10=1 x11=97
  write a.mir '%0:_(s64) = COPY $x10' '%1:_(s64) = G_SLLW %0, %0' '$x10 = COPY %1'
  triple=riscv64 gives '$x10 = 0xffffffff80000000' x10=63
}

test_riscv_conversions_round_and_saturate() {
  triple=riscv64
  write a.mir '$x10 = FCVT_W_S $f10_f, 2' '$x11 = FCVT_WU_S $f10_f, 1' '$x12 = FCLASS_S $f10_f' \
    '$f11_d = FCVT_D_S $f10_f, 0'
  gives '$x10 = 0xfffffffffffffffd' f10_f=-2.5
  gives '$x11 = 0x0' f10_f=-2.5
  gives '$x12 = 0x2' f10_f=-2.5
  gives '$x10 = 0x7fffffff' f10_f=0xffc00000
  gives '$f11_d = 0x7ff8000000000000' f10_f=0xffc00000
  write a.mir '$f10_f = FADD_S $f10_f, $f10_f, 3'
  expect 3 mirlab run a.mir --triple riscv64 f10_f=1.0
}

test_riscv_puts_the_address_of_a_global_together() {
  triple=riscv64
  write a.mir '%0:_(p0) = G_GLOBAL_VALUE @g' '$x10 = COPY %0'
  write b.mir '%0:gpr = LUI target-flags(riscv-hi) @g' '$x10 = ADDI %0, target-flags(riscv-lo) @g'
  sed -i '1i--- |\n  @g = external global [8 x i8]\n  define void @f() { ret void }\n...' a.mir b.mir
  proved
  sed -i 's/(riscv-lo) @g/& + 4/' b.mir
  refuted
}

test_riscv_call_results_are_independent() {
  write a.mir 'PseudoCALL &g, implicit-def $x10, implicit-def $x11' '%0:_(s64) = COPY $x10' \
    '%1:_(s64) = COPY $x11' '%2:_(s64) = G_ADD %0, %1' '$x10 = COPY %2' 'PseudoRET implicit $x10'
  sed -i 's/&g,/& implicit-def $x1,/' a.mir
  sed s/G_ADD/G_SUB/ a.mir >b.mir
  expect 1 mirlab equiv a.mir b.mir --triple riscv64 --tests 0
}

test_x86_borrows_through_eflags() {
  triple=x86_64
  write a.mir '%0:_(s64) = COPY $rdi' '%1:_(s64) = COPY $rsi' \
    '%2:_(s64), %3:_(s1) = G_USUBO %0, %1' '%4:_(s64), %5:_(s1) = G_USUBE %1, %0, %3' \
    '$rax = COPY %4' 'RET 0, implicit $rax'
  write b.mir '%0:gr64 = COPY $rdi' '%1:gr64 = COPY $rsi' \
    '%2:gr64 = SUB64rr %0, %1, implicit-def $eflags' '%3:gr8 = SETCCr 2, implicit $eflags' \
    '%5:gr8 = ADD8ri %3, -1, implicit-def $eflags' \
    '%4:gr64 = SBB64rr %1, %0, implicit-def $eflags, implicit $eflags' \
    '$rax = COPY %4' 'RET 0, implicit $rax'
  proved
  sed -i 's/%5:gr8 = ADD8ri %3, -1/CMP8ri %3, 1/' b.mir
  refuted
}

test_x86_shifts_by_zero_keep_the_flags() {
  triple=x86_64
  write a.mir '$dil = SHL8rCL $dil, implicit-def $eflags, implicit $cl' \
    '$al = SETCCr 2, implicit $eflags'
  gives '$al = 0x1' dil=1 cl=32 eflags=1
  gives '$al = 0x0' dil=1 cl=33 eflags=1
  gives '$dil = 0x0' dil=1 cl=8 eflags=1
}

test_x86_division_traps() {
  triple=x86_64
  write a.mir \
    'IDIV8r $dil, implicit-def $al, implicit-def $ah, implicit-def $eflags, implicit $ax'
  gives '$ax = 0x164' ax=301 dil=3
  expect 1 mirlab run a.mir --triple x86_64 ax=301 dil=2
  expect 1 mirlab run a.mir --triple x86_64 ax=1 dil=0
}

test_x86_addresses_of_32_bits_wrap() {
  triple=i386
  write a.mir '$eax = MOV32rm $ecx, 4, $edx, 8, $noreg'
  gives '$eax = 0x2a' ecx=0x100 edx=-1 '[0x104]=2a,00,00,00'
}

test_x86_movaps_needs_its_alignment() {
  triple=x86_64
  write a.mir '%0:_(p0) = COPY $rdi' '%1:_(<4 x s32>) = G_LOAD %0 :: (load (<4 x s32>), align 4)' \
    '$xmm0 = COPY %1'
  write b.mir '%0:gr64 = COPY $rdi' \
    '%1:vr128 = MOVUPSrm %0, 1, $noreg, 0, $noreg :: (load (<4 x s32>), align 4)' '$xmm0 = COPY %1'
  proved
  sed -i s/MOVUPS/MOVAPS/ b.mir
  expect 3 mirlab equiv a.mir b.mir --triple x86_64
  has out align
}

test_x86_scratch_registers_are_no_results() {
  triple=x86_64
  write a.mir '%0:_(s8) = COPY $dil' '%1:_(s8) = G_MUL %0, %0' '%2:_(s8) = G_SHL %1, %0' \
    '$al = COPY %2' 'RET 0, implicit $al'
  write b.mir '%0:gr8 = COPY $dil' '$al = COPY %0' \
    'IMUL8r %0, implicit-def $al, implicit-def $eflags, implicit-def $ax, implicit $al' \
    '%1:gr8 = COPY $al' '$cl = COPY %0' '%2:gr8 = SHL8rCL %1, implicit-def $eflags, implicit $cl' \
    '$al = COPY %2' 'RET 0, implicit $al'
  sed -i '1i--- |\n  define fastcc i8 @f(i8 %x) { ret i8 0 }\n...' a.mir b.mir
  proved
  sed -i s/fastcc/preserve_mostcc/ a.mir b.mir
  expect 3 mirlab equiv a.mir b.mir --triple x86_64
}

test_x86_defines_part_of_an_undefined_register() {
  triple=x86_64
  write a.mir '%0:vr128 = COPY $xmm1' 'undef %1.sub_xmm:vr256 = COPY %0' \
    '$xmm0 = VEXTRACTF128rri %1, 0'
  gives '$xmm0 = 0x5' xmm1=5
}

# only_with LINE GOOD BAD...: the line has a meaning with GOOD for its `#`, and none with a BAD.
only_with() {
  write a.mir "${1//#/$2}"
  expect 0 mirlab run a.mir --triple "$triple"
  diff /dev/null <(grep '^call ' out)
  for bad in "${@:3}"; do
    write a.mir "${1//#/$bad}"
    # An unknown access is listed among the calls.
    { mirlab run a.mir --triple "$triple" 2>err || echo "status $?"; } >out
    grep -qE '^(call 1:|status 3$)' out || { cat a.mir out err && return 1; }
  done
}

test_aarch64_operands_without_an_encoding_have_no_meaning() {
  triple=aarch64
  only_with '$x0 = ADDXri $x0, #, 0' 4095 4096 -1
  only_with '$x0 = ADDXrs $x0, $x1, #' 129 193
  only_with '$w0 = ANDWri $w0, #' 30 31 4096 62
  only_with '$w0 = MOVZWi 1, #' 16 32
  only_with '$w0 = UBFMWri $w0, #, 3' 31 32 33
  only_with '$q0 = SHLv4i32_shift $q0, #' 31 32 -1
  only_with '$q0 = USHRv4i32_shift $q0, #' 32 33
  only_with '$x0 = LDRXui $x0, #' 4095 4096 -1
  only_with '$x0 = LDURXi $x0, #' -256 256 -257
  only_with '$x0, $x1 = LDPXi $x0, #' -64 64
  only_with 'CCMPXi $x0, #, 0, 0, implicit-def $nzcv, implicit $nzcv' 31 32 -1
}

test_x86_operands_without_an_encoding_have_no_meaning() {
  triple=x86_64
  only_with '$rax = ADD64ri32 $rax, #, implicit-def $eflags' -2147483648 2147483648
  only_with '$rax = ADD64ri8 $rax, #, implicit-def $eflags' -128 128
  only_with '$rax = MOV64ri32 #' -1 4294967295
  only_with '$rax = LEA64r $rdi, 1, $noreg, #, $noreg' 2147483647 2147483648
  only_with '$rax = LEA64r $rdi, #, $rsi, 0, $noreg' 8 3
  only_with '$rax = LEA64r $rip, 1, #, &g, $noreg' '$noreg' '$rdi'
}

test_a_memory_operand_must_describe_the_access() {
  triple=aarch64
  only_with '$x0 = LDRXui $x0, 0 :: (#)' 'load (s128)' 'load (s8)' 'invariant load (s128)'
  only_with '$q0 = LDRQui $x0, 0 :: (load # (s128))' '' monotonic
}

test_a_verdict_names_an_access_that_has_no_meaning() {
  write a.mir '$x0 = LDURXi $x0, -8 :: (load (s64))'
  write b.mir '$x0 = LDRXui $x0, -1 :: (load (s64))'
  expect 3 mirlab equiv a.mir b.mir --triple aarch64
  has out 'it depends on what LDRXui does'
}

test_an_undef_implicit_use_has_no_meaning() {
  triple=aarch64 only_with '$x0 = CSINCXr $xzr, $xzr, 1, implicit # $nzcv' '' undef
}

test_aarch64_relocations_need_a_fitting_global() {
  triple=aarch64
  write a.mir '%0:_(p0) = G_GLOBAL_VALUE @g' '%1:_(s64) = G_LOAD %0 :: (load (s64), align 1)' \
    '$x0 = COPY %1'
  write b.mir '%0:gpr64common = ADRP target-flags(aarch64-page) @g' \
    '$x0 = LDRXui %0, target-flags(aarch64-pageoff, aarch64-nc) @g :: (load (s64), align 1)'
  sed -i '1i--- |\n  @g = global i64 0, align 8\n  define void @f() { ret void }\n...' a.mir b.mir
  proved
  sed -i 's/align 8/align 4/' a.mir b.mir
  refuted
  sed -i 's/global i64 0, align 4/thread_local global i64 0, align 8/' a.mir b.mir
  expect 3 mirlab equiv a.mir b.mir --triple aarch64
}

test_aarch64_does_not_acquire_into_the_zero_register() {
  triple=aarch64
  write a.mir '%0:_(p0) = COPY $x0' '%1:_(s64) = COPY $x1' \
    '%2:_(s64) = G_ATOMICRMW_ADD %0, %1 :: (load store acquire (s64))' RET_ReallyLR
  write b.mir '%0:gpr64 = LDADDAX $x1, $x0 :: (load store acquire (s64))' RET_ReallyLR
  proved
  sed -i 's/%0:gpr64/$xzr/' b.mir
  expect 3 mirlab equiv a.mir b.mir --triple aarch64
}

test_x86_pseudo_select_clears_no_high_bits() {
  triple=x86_64
  write a.mir '%0:_(s32) = COPY $edi' '%1:_(s64) = G_ZEXT %0' '$rax = COPY %1' 'RET 0, implicit $rax'
  write b.mir '%0:gr32 = COPY $edi' 'TEST32rr %0, %0, implicit-def $eflags' \
    '%1:gr32 = CMOV32rr %0, %0, 4, implicit $eflags' \
    '%2:gr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32bit' '$rax = COPY %2' 'RET 0, implicit $rax'
  proved
  sed -i s/CMOV32rr/CMOV_GR32/ b.mir
  refuted
}

test_a_library_call_must_define_the_link_register() {
  local frame='0, 0, implicit-def $sp, implicit $sp'
  write a.mir '%0:_(s64) = COPY $d0' '%1:_(s64) = G_FSQRT %0' '$d0 = COPY %1' 'RET_ReallyLR implicit $d0'
  write b.mir "ADJCALLSTACKDOWN $frame" \
    'BL &sqrt, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $d0, implicit-def $d0' \
    "ADJCALLSTACKUP $frame" 'RET_ReallyLR implicit $d0'
  triple=aarch64 proved
  sed -i 's/implicit-def $lr, //' b.mir
  expect 3 mirlab equiv a.mir b.mir --triple aarch64
}

# amdgpu LINE: it defines %r from %a, %b and %c.
amdgpu() {
  triple=amdgcn
  write a.mir '%a:_(s32) = COPY $vgpr0' '%b:_(s32) = COPY $vgpr1' '%c:_(s32) = COPY $vgpr2' \
    "%r:_(s32) = $1" '$vgpr0 = COPY %r'
}

test_amdgpu_integers() {
  amdgpu 'G_AMDGPU_SMED3 %a, %b, %c'
  gives '$vgpr0 = 0x2' vgpr0=9 vgpr1=-1 vgpr2=2
  amdgpu 'G_AMDGPU_UMED3 %a, %b, %c'
  gives '$vgpr0 = 0x9' vgpr0=9 vgpr1=-1 vgpr2=2
  amdgpu 'G_AMDGPU_FFBH_U32 %a'
  gives '$vgpr0 = 0xffffffff' vgpr0=0
  amdgpu 'G_INTRINSIC intrinsic(@llvm.amdgcn.sffbh), %a'
  gives '$vgpr0 = 0x1e' vgpr0=-3
  amdgpu 'G_INTRINSIC intrinsic(@llvm.amdgcn.sbfe), %a, %b, %c'
  gives '$vgpr0 = 0xfffffffa' vgpr0=0x1a0 vgpr1=36 vgpr2=4
  gives '$vgpr0 = 0x0' vgpr0=-1 vgpr1=0 vgpr2=32
  amdgpu 'G_INTRINSIC intrinsic(@llvm.amdgcn.mulhi.i24), %a, %b'
  gives '$vgpr0 = 0x4000' vgpr0=0x1800000 vgpr1=0x800000
}

test_amdgpu_floats_heed_the_mode_and_the_flags() {
  amdgpu 'G_AMDGPU_CVT_F32_UBYTE1 %a'
  gives '$vgpr0 = 0x40000000' vgpr0=0x30201
  amdgpu 'G_AMDGPU_CLAMP %a'
  gives '$vgpr0 = 0x3f800000' vgpr0=2.5
  gives '$vgpr0 = 0x0' vgpr0=0x7fc00000
  header='machineFunctionInfo: { mode: { dx10-clamp: false } }' amdgpu 'G_AMDGPU_CLAMP %a'
  gives '$vgpr0 = 0x7fc00000' vgpr0=0x7fc00000
  amdgpu 'nnan G_AMDGPU_CLAMP %a'
  gives '$vgpr0 = poison' vgpr0=0x7fc00000
  amdgpu 'G_AMDGPU_FMED3 %a, %b, %c'
  gives '$vgpr0 = 0x40000000' vgpr0=3.0 vgpr1=1.0 vgpr2=2.0
  gives '$vgpr0 = 0x40000000' vgpr0=0x7f800001 vgpr1=1.0 vgpr2=2.0
  header='machineFunctionInfo: { mode: { ieee: false } }' amdgpu 'G_AMDGPU_FMED3 %a, %b, %c'
  gives '$vgpr0 = 0x3f800000' vgpr0=0x7f800001 vgpr1=1.0 vgpr2=2.0
}

test_amdgpu_approximations_stay_unknown() {
  amdgpu 'G_AMDGPU_RCP_IFLAG %a'
  expect 3 mirlab run a.mir --triple amdgcn vgpr0=1.0
}

run_tests
