#!/usr/bin/env bash
# mirlab validate, diff and reduce --against on the real tools of LLVM 22, and on bugs that it has.
source "$(dirname "$0")/../cli/lib.sh"

fails_with_counterexample() {
  expect 1 mirlab test "$1"
  has out counterexample
}

test_the_readme_shows_real_output() {
  cp -r "$ROOT/examples" .
  sed -n '/^\$ mirlab validate/,/^```/p' "$ROOT/README.md" | sed '$d' >shown
  eval "expect 1 $(sed -n '1s/^\$ //p' shown)"
  diff /dev/null <(sed '1d; /^\.\.\.$/d' shown | grep -vxFf out)
  fails_with_counterexample findings/load_or_combine.wrong-code.mir
  fails_with_counterexample findings/load_or_combine.wrong-code.ll
  sed -i 's/llc-22/& -aarch64prelegalizercombiner-disable-rule=154/' findings/*
  expect 0 mirlab test findings/*
}

# The other functions are tied to one another in each way that a declaration cannot be.
widened_add() {
  cat <<'EOF'
target triple = "aarch64-linux-gnu"
$shared = comdat any
@label = global ptr blockaddress(@jumps, %there)
@other = alias i32 (i32), ptr @shared
define linkonce_odr hidden i32 @shared(i32 %a) comdat personality ptr @jumps { ret i32 %a }
define internal void @jumps(ptr %to) {
  indirectbr ptr %to, [label %there]
there:
  ret void
}
define i8 @"an add"(i8 %a, i8 %b) {
  %s = add nuw i8 %a, %b
  ret i8 %s
}
EOF
}

test_bitcode_and_mir_give_the_same_cause() {
  widened_add | llvm-as-22 -o in.bc
  llc-22 -global-isel -stop-after=irtranslator in.bc -o in.mir
  expect 1 mirlab validate in.bc in.mir --llc llc-22 --json
  has out '"function":"an add","pass":"legalizer","kind":"wrong-code","summary":"new poison"'
  has out '"functions":2,'
  fails_with_counterexample findings/G_ADD*.mir
  fails_with_counterexample findings/G_ADD*.ll
  expect 0 mirlab reduce in.mir -o small.mir --against 'llc-22 -mtriple=aarch64 -run-pass=legalizer'
  has err 'cause: G_ADD'
  fails_with_counterexample small.mir
}

test_every_target_has_a_pipeline() {
  printf 'define i32 @f(i32 %%a) {\n  %%r = mul i32 %%a, 8\n  ret i32 %%r\n}\n' >in.ll
  local triple level
  for triple in aarch64 amdgcn arm mipsel riscv32 riscv64 x86_64; do
    for level in -O0 -O2; do
      mirlab validate in.ll --llc llc-22 --triple $triple -- $level >out || (($? == 3))
      has out instruction-select
    done
  done
  expect 2 mirlab validate in.ll --llc llc-22 --triple s390x
  has err 'has no GlobalISel for this target'
}

test_diff_sees_through_renumbering() {
  clang-22 --target=aarch64-linux-gnu -w -O2 -DSTB_SPRINTF_IMPLEMENTATION -S -emit-llvm -x c - -o - \
    <<<'#include <stb/stb_sprintf.h>' | llc-22 -global-isel -global-isel-abort=0 -stop-after=legalizer -o old.mir
  llc-22 -run-pass=none old.mir -o new.mir
  if cmp -s old.mir new.mir; then return 1; fi
  expect 0 mirlab diff old.mir new.mir --exit-code
}

run_tests
