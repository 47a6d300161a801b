; Bugs of LLVM 22's GlobalISel, as IR. findings_llc.py checks each part, and `split-file` separates
; them. A wrong value is that of @f on the two arguments and a pointer to 256 bytes of 0x55.

;--- bswap
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: wrong value
; arguments: 0x100000000 0
; right: 0x1000000
; wrong: 0x10001000000
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %r = call i64 @llvm.bswap(i64 %a)
  ret i64 %r
}

;--- bitreverse-24
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: wrong value
; arguments: 0x100 0
; right: 0x8000
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = trunc i64 %a to i24
  %y = call i24 @llvm.bitreverse(i24 %x)
  %r = zext i24 %y to i64
  ret i64 %r
}

;--- fptosi-sat-128
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 0xbc00 0
; right: 0xffffffffffffffff
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = trunc i64 %a to i16
  %h = bitcast i16 %x to half
  %y = call i128 @llvm.fptosi.sat.i128.f16(half %h)
  %high = lshr i128 %y, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}

;--- fma-half
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 0x6156 0x400
; right: 0x6801
; wrong: 0x6800
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = trunc i64 %a to i16
  %y = trunc i64 %b to i16
  %g = bitcast i16 %x to half
  %h = bitcast i16 %y to half
  %s = call half @llvm.fma(half %g, half 3.0, half %h)
  %t = bitcast half %s to i16
  %r = zext i16 %t to i64
  ret i64 %r
}

;--- store-88
; llc: -mtriple=x86_64-linux-gnu
; shows: wrong value
; arguments: 1 0
; right: 0x55
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = zext i64 %a to i88
  store i88 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 11
  %y = load volatile i8, ptr %q
  %r = zext i8 %y to i64
  ret i64 %r
}

;--- borrow
; llc: -mtriple=x86_64-linux-gnu
; shows: wrong value
; arguments: 5 3
; right: 0
; wrong: 0xffffffffffffffff
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %d = sub i128 %x, %y
  %high = lshr i128 %d, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}

;--- branch-on-fcmp-false
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 0 0
; right: 0
; wrong: 0x1
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = bitcast i64 %a to double
  %k = icmp ne i64 %b, 0
  %c = fcmp false double %x, %x
  %d = or i1 %c, %k
  br i1 %d, label %yes, label %no
no:
  ret i64 0
yes:
  store volatile i64 1, ptr %p
  ret i64 1
}

;--- fcmp-true
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: wrong value
; arguments: -1 0
; right: 0x1
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = bitcast i64 %a to double
  %k = icmp ne i64 %b, 0
  %c = fcmp true double %x, %x
  %d = or i1 %c, %k
  br i1 %d, label %yes, label %no
no:
  ret i64 0
yes:
  store volatile i64 1, ptr %p
  ret i64 1
}

;--- ptrmask
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 0x11a0 0
; right: 0x11a0
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = inttoptr i64 %a to ptr
  %y = call ptr @llvm.ptrmask(ptr %x, i64 -1)
  %r = ptrtoint ptr %y to i64
  ret i64 %r
}

;--- scaled-index
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 1 -0x100000000
; right: 0x5555
; wrong: status -11
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %base = getelementptr i8, ptr %p, i64 %b
  %offset = mul i64 %a, 4294967298
  %q = getelementptr i8, ptr %base, i64 %offset
  %x = load i16, ptr %q
  %r = zext i16 %x to i64
  ret i64 %r
}

;--- volatile-load-twice
; llc: -mtriple=x86_64-linux-gnu
; shows: refuted in instruction-select
define i32 @f(i32 %a, ptr %p) {
  %x = load volatile i32, ptr %p
  %r = add i32 %a, %x
  ret i32 %r
}

;--- sext-inreg
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in regbankselect
define i64 @f(i64 %a) {
  %x = shl i64 %a, 4
  %r = ashr i64 %x, 4
  ret i64 %r
}

;--- store-48
; llc: -mtriple=x86_64-linux-gnu
; shows: wrong value
; arguments: 0 0
; right: 0x55
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  store i48 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 6
  %y = load volatile i8, ptr %q
  %r = zext i8 %y to i64
  ret i64 %r
}

;--- ctlz-of-bits
; llc: -mtriple=aarch64-linux-gnu
; shows: hang
define <2 x i1> @f(<2 x i1> %a) {
  %r = call <2 x i1> @llvm.ctlz(<2 x i1> %a, i1 false)
  ret <2 x i1> %r
}

;--- vector-ctlz
; llc: -mtriple=x86_64-linux-gnu
; shows: hang
define void @f(ptr %p) {
  %a = load <8 x i16>, ptr %p
  %r = call <8 x i16> @llvm.ctlz(<8 x i16> %a, i1 false)
  store <8 x i16> %r, ptr %p
  ret void
}

;--- bitreverse-constant
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: crash
define i8 @f() {
  %r = call i8 @llvm.bitreverse(i8 1)
  ret i8 %r
}

;--- half-fcmp
; llc: -mtriple=x86_64-linux-gnu
; shows: crash
define i1 @f(i16 %a, i16 %b) {
  %x = bitcast i16 %a to half
  %y = bitcast i16 %b to half
  %r = fcmp olt half %x, %y
  ret i1 %r
}

;--- ptrmask-vector
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: hang
define <2 x ptr> @f(<2 x ptr> %a, <2 x i64> %b) {
  %r = call <2 x ptr> @llvm.ptrmask(<2 x ptr> %a, <2 x i64> %b)
  ret <2 x ptr> %r
}

;--- store-of-48-bit-lanes
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: hang
define void @f(ptr %p, <2 x i64> %a) {
  %x = trunc <2 x i64> %a to <2 x i48>
  store <2 x i48> %x, ptr %p
  ret void
}

;--- rotate
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: refuted in legalizer
define i64 @f(i64 %a, i64 %b) {
  %r = call i64 @llvm.fshl(i64 %a, i64 %a, i64 %b)
  ret i64 %r
}

;--- widened-flags
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define i8 @f(i8 %a, i8 %b) {
  %r = add nuw i8 %a, %b
  ret i8 %r
}

;--- vector-smulo
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define <2 x i1> @f(<2 x i32> %a, <2 x i32> %b) {
  %x = call {<2 x i32>, <2 x i1>} @llvm.smul.with.overflow(<2 x i32> %a, <2 x i32> %b)
  %r = extractvalue {<2 x i32>, <2 x i1>} %x, 1
  ret <2 x i1> %r
}

;--- vector-select
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define <2 x i32> @f(<2 x i1> %c, <2 x i32> %a, <2 x i32> %b) {
  %r = select <2 x i1> %c, <2 x i32> %a, <2 x i32> %b
  ret <2 x i32> %r
}

;--- variable-lane
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define i32 @f(<4 x i32> %a, i64 %i) {
  %r = extractelement <4 x i32> %a, i64 %i
  ret i32 %r
}

;--- variable-insert
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in aarch64-postlegalizer-lowering
define <4 x i32> @f(<4 x i32> %a, i32 %b, i64 %i) {
  %r = insertelement <4 x i32> %a, i32 %b, i64 %i
  ret <4 x i32> %r
}

;--- samesign
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in aarch64-postlegalizer-lowering
define i1 @f(i64 %a) {
  %r = icmp samesign sgt i64 %a, -1
  ret i1 %r
}

;--- exp
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in legalizer
define float @f(float %a) {
  %r = call float @llvm.exp(float %a)
  ret float %r
}

;--- nnan-select
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define half @f(i1 %c, half %a, half %b) {
  %r = select nnan i1 %c, half %a, half %b
  ret half %r
}

;--- undef-operand
; llc: -mtriple=riscv64-linux-gnu -mattr=+m,+f,+d -target-abi=lp64d
; shows: refuted in legalizer
define i64 @f(i64 %a) {
  %r = call i64 @llvm.usub.sat(i64 undef, i64 %a)
  ret i64 %r
}

;--- uniform-shift
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in regbankselect
define <2 x i16> @f(<2 x i16> inreg %a, <2 x i16> inreg %b) {
  %r = shl <2 x i16> %a, %b
  ret <2 x i16> %r
}

;--- floor
; llc: -mtriple=amdgcn -mcpu=tahiti
; shows: refuted in legalizer
define double @f(double %a) {
  %r = call double @llvm.floor(double %a)
  ret double %r
}

;--- ceil
; llc: -mtriple=amdgcn -mcpu=tahiti
; shows: refuted in legalizer
define double @f(double %a) {
  %r = call double @llvm.ceil(double %a)
  ret double %r
}

;--- rint
; llc: -mtriple=amdgcn -mcpu=tahiti
; shows: refuted in legalizer
define double @f(double %a) {
  %r = call double @llvm.rint(double %a)
  ret double %r
}

;--- fminimum
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in legalizer
define float @f(float %a, float %b) {
  %x = fadd nnan float %b, %b
  %r = call float @llvm.minimum(float %x, float %a)
  ret float %r
}

;--- pow
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in legalizer
define half @f(half %a, half %b) {
  %r = call half @llvm.pow(half %a, half %b)
  ret half %r
}

;--- lround
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in legalizer
define i32 @f(float %a) {
  %r = call i32 @llvm.lround.i32.f32(float %a)
  ret i32 %r
}

;--- ldexp
; llc: -mtriple=riscv64
; shows: refuted in legalizer
define float @f(float %a, i64 %b) {
  %r = call float @llvm.ldexp.f32.i64(float %a, i64 %b)
  ret float %r
}

;--- seq-cst-store
; llc: -mtriple=x86_64-linux-gnu
; shows: refuted in instruction-select
define void @f(ptr %p) {
  store atomic volatile i32 1, ptr %p seq_cst, align 4
  ret void
}

;--- compress
; llc: -mtriple=aarch64-linux-gnu
; shows: refuted in legalizer
define <2 x i32> @f(<2 x i32> %a, <2 x i1> %m, <2 x i32> %b) {
  %r = call <2 x i32> @llvm.experimental.vector.compress(<2 x i32> %a, <2 x i1> %m, <2 x i32> %b)
  ret <2 x i32> %r
}

;--- shift-of-undef
; llc: -mtriple=x86_64-linux-gnu
; shows: refuted in instruction-select
define i8 @f() {
  %r = shl i8 undef, 1
  ret i8 %r
}
