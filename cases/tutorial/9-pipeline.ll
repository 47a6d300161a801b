; The sign and exponent of (a + b) * f.
define i32 @exponent(i8 %a, i8 %b, float %f) {
  %sum = add i8 %a, %b
  %real = sitofp i8 %sum to float
  %scaled = fmul float %real, %f
  %bits = bitcast float %scaled to i32
  %high = lshr i32 %bits, 23
  ret i32 %high
}
