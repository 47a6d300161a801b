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

;--- select-on-fcmp-false
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 7 1
; right: 0x7
; wrong: 0x1
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %less = fcmp olt double %x, %y
  %more = fcmp ogt double %x, %y
  %c = and i1 %less, %more
  %r = select i1 %c, i64 %b, i64 %a
  ret i64 %r
}

;--- fcmp-true-as-value
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 7 1
; right: 0x1
; wrong: 0
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = bitcast i64 %a to double
  %y = bitcast i64 %b to double
  %less = fcmp ult double %x, %y
  %more = fcmp oge double %x, %y
  %c = or i1 %less, %more
  %r = zext i1 %c to i64
  ret i64 %r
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
; arguments: 1 0x8000000000000000
; right: 0x5555
; wrong: 0x5555
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %base = getelementptr i8, ptr %p, i64 %b
  %offset = mul i64 %a, -9223372036854775806
  %q = getelementptr i8, ptr %base, i64 %offset
  %x = load i16, ptr %q
  %r = zext i16 %x to i64
  ret i64 %r
}

;--- zextload-uitofp
; llc: -mtriple=aarch64-linux-gnu
; shows: wrong value
; arguments: 0 0
; right: x
; wrong: x
define i64 @f(i64 %a, i64 %b, ptr %p) {
  %x = load i16, ptr %p
  %y = uitofp i16 %x to float
  %z = bitcast float %y to i32
  %r = zext i32 %z to i64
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

;--- fminimum
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in legalizer
define float @f(float %a) {
  %r = call float @llvm.minimum(float 0.0, float %a)
  ret float %r
}

;--- sext-inreg
; llc: -mtriple=amdgcn -mcpu=gfx900
; shows: refuted in regbankselect
define i64 @f(i64 %a) {
  %x = shl i64 %a, 4
  %r = ashr i64 %x, 4
  ret i64 %r
}

;--- vector-fcmp-false
; llc: -mtriple=aarch64-linux-gnu
; shows: crash
define <2 x i32> @f(<2 x float> %a, <2 x float> %b) {
  %less = fcmp olt <2 x float> %a, %b
  %more = fcmp ogt <2 x float> %a, %b
  %c = and <2 x i1> %less, %more
  %r = sext <2 x i1> %c to <2 x i32>
  ret <2 x i32> %r
}
