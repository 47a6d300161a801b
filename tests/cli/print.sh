#!/usr/bin/env bash
# mirlab print and mirlab llc: choosing the target, bad input, limits and exit statuses.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# function_of NAME LINE...
function_of() { printf -- '---\nname: %s\nbody: |\n  bb.0:\n' "$1" && printf '    %s\n' "${@:2}"; }
llc_none() { mirlab llc -mtriple=aarch64 -run-pass=none "$@"; }

# refuses LINE MESSAGE
refuses() { function_of f "$1" >a.mir && expect 2 mirlab print a.mir && has err "$2"; }

test_errors_have_a_place_the_line_and_a_caret() {
  refuses '%0:_(s32) = G_FUTURISTIC %1' "a.mir:5:17: error: unknown machine instruction name 'G_FUTURISTIC'"
  has err '    %0:_(s32) = G_FUTURISTIC %1'
  has err '                ^'
  has err 'newer'
  [[ ! -s out ]]
  refuses '%0:_(s32) = G_ADDD %0, %0' "did you mean 'G_ADD"
  refuses '$w0 = COPY $rax' "5:16: error: unknown register name 'rax'"
  refuses 'G_BR %bb.9' 'undefined machine basic block #9'
  refuses '%0:_(p0) = G_GLOBAL_VALUE @absent' "undefined global value '@absent'"
  refuses '%0:_(s32) = G_ADD %0(s64), %0' 'inconsistent type'
  refuses '%0:_(s16) = G_FCONSTANT half 0xH13C00' 'floating point constant invalid for type'
  refuses 'BUNDLE {' "expected '}'"
  refuses 'BL &"open' 'before the closing'
}

test_header_errors() {
  { printf -- '--- |\n' && printf '  define void @%s() { ret void }\n' f f; } >a.mir
  expect 2 mirlab print a.mir
  has err "a.mir:3:3: error: redefinition of global '@f'"
  printf 'name: f\nbody: | bb.0:\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'a.mir:2:9: error: Expected a line break'
  printf 'name: f\nbody: |\n    bb.0:\n  RET_ReallyLR\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'a.mir:4:3: error: A text line is less indented'
  printf 'name: f\nlegalized: maybe\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'a.mir:2:12: error: invalid boolean'
  printf 'name: f\nstack: [ {\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'a.mir:2:'
  { function_of f RET_ReallyLR && function_of f RET_ReallyLR; } >a.mir
  expect 2 mirlab print a.mir
  has err "7:7: error: redefinition of machine function 'f'"
  expect 2 mirlab print absent.mir
  has err 'cannot read absent.mir'
}

test_limits() {
  refuses '%0:_(s65536) = G_IMPLICIT_DEF' 'invalid size for scalar type'
  refuses '%0:_(<65536 x s1>) = G_IMPLICIT_DEF' 'invalid number of vector elements'
  refuses '%4294967296:_(s1) = G_IMPLICIT_DEF' 'too large'
  refuses "$(printf 'successors: %%bb.0\n    %.0s' {0..256})" 'at most 256 lists'
  refuses "RET_ReallyLR debug-location $(printf '!DILocation(inlinedAt: %.0s' {1..300})" 'too deeply'
  printf 'name: f\nx: %s\n' "$(printf '[%.0s' {1..300})" >a.mir
  expect 2 mirlab print a.mir
  has err 'nested too deeply'
  printf 'name: f\0\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'not a text file'
}

test_line_ends_change_nothing() {
  local file style
  for file in "$ROOT"/cases/syntax/*.mir; do
    for style in --as-llc --simplify; do
      # The embedded IR is kept as it stands, so its trailing spaces are too.
      mirlab print $style - <"$file" | sed 's/ *$//' >wanted
      sed 's/$/\r/' "$file" | mirlab print $style - | sed 's/ *$//' | cmp - wanted
      sed 's/$/  /' "$file" | mirlab print $style - | sed 's/ *$//' | cmp - wanted
      printf '\xEF\xBB\xBF%s' "$(<"$file")" | mirlab print $style - | sed 's/ *$//' | cmp - wanted
    done
  done
}

test_choice_of_target() {
  function_of f RET64 >body
  expect 2 mirlab print body
  has err '--triple'
  expect 0 mirlab print body --triple x86_64
  { printf '# RUN: llc -run-pass=none \\\n# RUN:   -march=x86-64 %%s\n' && cat body; } >run.mir
  expect 0 mirlab print run.mir
  expect 2 mirlab print run.mir --triple riscv64
  { printf '# RUN: llc -mtriple=aarch64\n--- |\n  target triple = "x86_64--"\n' &&
    printf '  define void @f() { ret void }\n' && cat body; } >ir.mir
  expect 0 mirlab print ir.mir
  expect 3 mirlab print body --triple vax
  has err "no description of the target 'vax'"
}

test_a_users_own_target() {
  function_of f '%0:pair = COPY $r0_r1' '%1:main(p1) = G_TOY_SPLAT target-flags(toy-low) &x' \
    '%2:gpr = ADD %0.low, $r2, $r3, implicit-def $flags' 'RET implicit $r0' >a.mir
  expect 0 mirlab print a.mir --target-file "$ROOT/tests/data/toy.target"
  cmp <(grep '^    ' a.mir) <(grep '^    ' out)
  expect 2 mirlab print a.mir --target-file a.mir
}

test_threads_change_nothing() {
  local i
  for i in {1..200}; do function_of "f$i" "%0:_(s32) = G_CONSTANT i32 $i"; done >a.mir
  mirlab print a.mir --jobs 1 >wanted
  mirlab print a.mir --jobs 4 | cmp - wanted
  sed -i 's/i32 1[0-9]0$/oops/' a.mir
  expect 2 mirlab print a.mir --jobs 4
  has err 'a.mir:500:'
  (($(grep -c error: err) == 1))
}

test_output_is_replaced_only_on_success() {
  function_of f 'RET_ReallyLR  ; gone' >a.mir
  expect 0 mirlab print a.mir -o a.mir
  has a.mir RET_ReallyLR
  lacks a.mir gone
  function_of f G_NOTHING >bad.mir
  expect 2 mirlab print bad.mir -o a.mir
  has a.mir RET_ReallyLR
}

test_llc_output() {
  function_of f '%9:_(s32) = G_IMPLICIT_DEF' >a.mir
  expect 0 llc_none a.mir
  has a.s '%0:_(s32) = G_IMPLICIT_DEF'
  has a.s 'define void @f()'
  ln -s "$(command -v mirlab)" llc
  ./llc --mtriple aarch64 -run-pass machineverifier -O0 a.mir -o=- | cmp - a.s
  expect 0 llc_none -x mir <a.mir
  has out 'name:            f'
}

test_llc_follows_the_order_of_the_ir() {
  { printf -- '--- |\n' && printf '  define void @%s() { ret void }\n' a b c &&
    function_of c RET_ReallyLR && function_of a RET_ReallyLR; } >a.mir
  [[ $(llc_none a.mir -o - | sed -n 's/^name: *//p' | xargs) == 'a b c' ]]
  [[ $(mirlab print a.mir | sed -n 's/^name: *//p' | xargs) == 'c a' ]]
}

test_llc_reads_back_a_numbered_function() {
  printf -- '--- |\n  define void @0() { ret void }\n' >a.mir
  expect 0 llc_none a.mir -o b.mir
  expect 0 llc_none b.mir -o -
  has out "name:            '0'"
}

test_llc_failures() {
  function_of f G_NOTHING >a.mir
  expect 1 llc_none a.mir
  has err "error: a.mir:5:5: unknown machine instruction name"
  printf 'name: f\nnovel: 1\n' >a.mir
  expect 1 llc_none a.mir
  has err "error: YAML:2:1: unknown key 'novel'"
  expect 1 llc_none absent.mir
  has err 'Could not open input file'
  expect 1 llc_none a.mir -O7
  expect 1 llc_none a.mir -mcpu
  has err 'requires a value'
  function_of f '%0:_(s32) = G_IMPLICIT_DEF' '%1:_(s64) = G_ADD %0, %0' >a.mir
  { expect 134 llc_none a.mir; } 2>/dev/null
  has err 'Bad machine code: Type mismatch'
  has err 'LLVM ERROR: Found 2 machine code errors.'
  [[ ! -e a.s ]]
}

test_llc_says_what_it_lacks() {
  function_of f RET_ReallyLR >a.mir
  expect 3 mirlab llc -mtriple=aarch64 -run-pass=legalizer a.mir
  has err "no pass 'legalizer'"
  expect 3 mirlab llc -mtriple=aarch64 a.mir
  has err 'needs -run-pass'
  expect 3 mirlab llc -mtriple=sparc -run-pass=none a.mir
  has err "target 'sparc'"
  expect 3 llc_none a.mir -enable-misched
  has err "no flag '-enable-misched'"
}

test_llc_fuses_unmarked_instructions_only_if_told_to() {
  function_of f '%0:_(s32) = COPY $vgpr0' '%1:_(s32) = COPY $vgpr1' '%2:_(s32) = G_FMUL %0, %1' \
    '%3:_(s32) = G_FADD %2, %0' '$vgpr0 = COPY %3' >a.mir
  local llc=(llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=amdgpu-prelegalizer-combiner -o -)
  expect 0 mirlab "${llc[@]}" a.mir -fp-contract=fast
  has out '= G_FMA %0, %1, %0'
  expect 0 mirlab "${llc[@]}" a.mir -fp-contract=on --denormal-fp-math=preserve-sign -denormal-fp-math-f32=ieee
  lacks out G_FMA
  expect 1 mirlab "${llc[@]}" a.mir -fp-contract=quick
  has err "for the --fp-contract option: Cannot find option named 'quick'!"
  sed -i "1i # RUN: ${llc[*]} -fp-contract=fast %s" a.mir
  expect 0 mirlab test --check -v a.mir
  has out ' 0 wrong'
  lacks out 'not checked'
}

test_the_target_survives_a_pipe() {
  function_of f '%0:_(s32) = COPY $vgpr0' '$vgpr1 = COPY %0' >a.mir
  mirlab print --triple amdgcn a.mir | mirlab combine - | mirlab verify -
  sed -i '1i # RUN: llc -mtriple=amdgcn -mcpu=gfx900 -mattr=+xnack %s' a.mir
  mirlab print a.mir -o once.mir
  [[ $(head -1 once.mir) == '# target: -mtriple=amdgcn -mcpu=gfx900 -mattr=+xnack' ]]
  mirlab print once.mir | cmp - once.mir
  expect 2 mirlab print --triple aarch64 once.mir
  function_of f '$w0 = COPY $w1' | expect 0 mirlab print -
  lacks out '#'
}

test_llc_gives_its_own_ir_functions_the_processor() {
  function_of f RET_ReallyLR >a.mir
  expect 0 llc_none -mcpu=cortex-a57 -mattr=+cssc a.mir -o -
  has out 'define void @f() #0 {'
  has out 'attributes #0 = { "target-cpu"="cortex-a57" "target-features"="+cssc" }'
}

test_names_that_are_not_words_are_printed_so_that_llc_reads_them() {
  cat >a.mir <<'END'
--- |
  define void @f() {
  "left, up":
    %"é" = alloca i32
    %"x y" = alloca i32
    br label %"a\0Ab"
  "a\0Ab":
    br label %"c (d): e"
  "c (d): e":
    ret void
  }
...
---
name: f
stack:
  - { id: 0, name: 'é', size: 4 }
  - { id: 1, name: 'x y', size: 4 }
body: |
  bb.0 (%ir-block."left, up"):
    %0:_(p0) = G_FRAME_INDEX %stack.0
    %1:_(s32) = G_LOAD %0 :: (load (s32) from %stack.1)
    BL <mcsymbol "-[A b:]">, pre-instr-symbol <mcsymbol "x, y">
  bb.1 (%ir-block."a\0Ab"):
  bb.2 (%ir-block."c (d): e", ir-block-address-taken %ir-block."c (d): e"):
...
END
  mirlab print a.mir -o plain.mir
  has plain.mir 'bb.0 (%ir-block."left, up"):'
  has plain.mir 'bb.1 (%ir-block."a\0Ab"):'
  grep -qx '.*G_FRAME_INDEX %stack.0' plain.mir
  has plain.mir 'from %stack.1)'
  has plain.mir 'BL <mcsymbol "-[A b:]">, pre-instr-symbol <mcsymbol "x, y">'
  # llc prints them bare, and we read that too.
  mirlab print --as-llc a.mir | sed 's/taken %ir-block."\(.*\)")/taken %ir-block.\1)/' >bare.mir
  has bare.mir 'bb.0.left, up:'
  has bare.mir '%stack.0.é'
  has bare.mir 'taken %ir-block.c (d): e):'
  diff <(mirlab print bare.mir | sed -n '/^body/,$p') <(sed -n '/^body/,$p' plain.mir)
}

test_what_llc_prints_and_cannot_read_is_read() {
  function_of f \
    '%0:_(s32) = COPY $w0, debug-location !DILocation(line: 4, scope: <0x5a0>, inlinedAt: <0x5b0>)' \
    'DBG_VALUE %0(s32), $noreg, <0x5c0>, !DIExpression(), debug-location <0x5d0>' >a.mir
  expect 0 mirlab print a.mir
  has out 'scope: <0x5a0>, inlinedAt: <0x5b0>)'
  has out '$noreg, <0x5c0>, !DIExpression()'
  expect 1 llc_none a.mir
  function_of f '%0:vr128 = IMPLICIT_DEF' 'undef %1.sub_xmm:vr256 = COPY %0' |
    sed '2a selected: true\nisSSA: true' >a.mir
  expect 0 mirlab print --triple x86_64 a.mir
  has out 'isSSA:           false'
  expect 1 llc_none -mtriple=x86_64 a.mir
  function_of f 'S_ENDPGM 0' | sed "2a machineFunctionInfo: { scavengeFI: '%stack.2' }" >a.mir
  expect 0 mirlab print --triple amdgcn a.mir
}

test_floats_of_later_versions_print_as_they_came() {
  local literal
  for literal in 'half 1.000000e+00' 'bfloat -2.500000e-01' 'half 1.000000e-01' 'half 0xH3C00' \
    'half -snan(0x1)' 'bfloat +nan(0x3)' 'half -inf'; do
    function_of f "%0:_(s16) = G_FCONSTANT $literal" | expect 0 mirlab print -
    has out "G_FCONSTANT $literal"
  done
  function_of f '%0:_(s32) = G_FCONSTANT float -snan(0x1)' '$w0 = COPY %0' \
    'RET_ReallyLR implicit $w0' | expect 0 mirlab run -
  has out 0xff800001
  refuses '%0:_(s16) = G_FCONSTANT half +snan(0x0)' 'expected a floating point literal'
  function_of f '%0:_(s16) = G_FCONSTANT half 1.000000e+00' | expect 0 llc_none -x mir
  has out 'half 0xH3C00'
  function_of f '%0:_(f16) = G_FCONSTANT half 1.000000e+00' | expect 0 llc_none -x mir
  has out 'half 1.000000e+00'
}

run_tests
