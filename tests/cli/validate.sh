#!/usr/bin/env bash
# tests/data/scripted-llc says what goes wrong with which opcode.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# program FILE NAME=OPCODE...: IR, and the MIR that the scripted llc makes of it.
program() {
  local item
  export FUNCTIONS=$PWD/functions TMPDIR=$PWD/tmp
  mkdir -p bin functions tmp
  ln -sf "$ROOT/tests/data/scripted-llc" bin/llc-99
  [[ -e bin/llvm-reduce-99 ]] || tool llvm-reduce-99 'exit 0'
  PATH=$PWD/bin:$PATH
  for item in "${@:2}"; do
    printf 'define internal i32 @%s(i32 %%a) #0 {\n  ; spare\n  ret i32 %%a\n}\n' "${item%=*}"
    printf '%s\n' --- "name: ${item%=*}" 'body: |' '  bb.0:' '    %a:_(s32) = COPY $w0' '    %b:_(s32) = COPY $w1' \
      '    %c:_(s32) = G_OR %b, %b' "    %d:_(s32) = ${item#*=} %a, %c" '    %e:_(s32) = G_XOR %d, %b' \
      '    $w0 = COPY %e' '    RET_ReallyLR implicit $w0' ... >"functions/${item%=*}"
  done >"$1"
}
tool() { printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
validate() { mirlab validate --llc llc-99 "$@"; }
row() { tr -s ' ' <out | grep -qxF -- "$1" || { echo "no row: $1" && cat out && return 1; }; }

test_counts_the_verdicts_of_each_pass() {
  program in.ll f=G_ADD g=G_SUB
  expect 0 validate in.ll
  diff - out <<'EOF'
pass                           proved  refuted  undecided  unchanged
aarch64-prelegalizer-combiner       2        0          0          0
legalizer                           0        0          0          2
2 proved, 0 refuted, 0 undecided, 2 unchanged
EOF
  [[ ! -s err && ! -e findings && -z $(ls tmp) ]]
  expect 3 validate in.ll --timeout 0
  has out '2  only tests were tried'
}

test_leaves_one_failing_test_for_a_rule() {
  program in.ll f=G_UDIV fine=G_ADD g=G_UDIV
  expect 1 validate in.ll --json
  has out '"rule":"mul_by_neg_one (number 17)","kind":"wrong-code"'
  has out '"functions":2,"path":"findings/mul_by_neg_one.wrong-code.mir","instructions":5'
  local test=findings/mul_by_neg_one.wrong-code.mir
  [[ $(ls findings/*.mir) == "$test" ]]
  has $test '# pass: aarch64-prelegalizer-combiner'
  has $test '# origin: in.ll, function f'
  has $test '#   wrong value in $w0'
  expect 1 mirlab test findings/*.mir findings/*.ll
  (($(grep -c counterexample out) == 2))
  sed -i 's/llc-99/& -aarch64prelegalizercombiner-disable-rule=17/' findings/*
  expect 0 mirlab test findings/*.mir findings/*.ll
}

test_each_kind_of_failure_is_found_beside_the_others() {
  program in.ll fine=G_ADD crash=G_UMULH wrong=G_UREM hang=G_SMULH invalid=G_SMAX again=G_UMULH declined=G_UMIN
  expect 1 validate in.ll --out 'new/my tests' -v --junit results.xml --jobs 1
  has out 'in.ll: legalizer crashes on crash'
  has out 'in.ll: legalizer hangs on hang'
  has out 'in.ll: legalizer makes invalid MIR of invalid'
  has out 'in.ll: legalizer miscompiles wrong'
  has out 'in.ll: legalizer on declined: fell back: unable to legalize G_UMIN'
  row 'aarch64-prelegalizer-combiner 7 0 0 0 0 0'
  row 'legalizer 0 1 0 1 4 1'
  has out '; 4 causes'
  has results.xml 'tests="14" failures="5" skipped="1"'
  has results.xml '<failure message="&#60;a &#38; &#34;b&#34;&#62;">'
  mv out first
  expect 1 validate in.ll --out 'new/my tests' -v --jobs 3
  diff first out
  expect 1 mirlab test 'new/my tests'
  has out '0 passed, 4 failed'
  lacks out 'exit status 2'
}

test_one_cause_does_not_hide_another() {
  program in.ll both=G_UREM one=G_UREM
  sed -i 's/G_XOR/G_USUBSAT/' functions/both
  expect 1 validate in.ll --json --ir-seconds 0
  has out '"path":"findings/G_UREM'
  has out '"path":"findings/G_USUBSAT'
  program both.ll both=G_UREM
  sed -i 's/G_XOR/G_USUBSAT/' functions/both
  expect 1 validate both.ll --ir-seconds 0
  has out '1 refuted, 0 undecided, 0 unchanged; 2 causes'
}

test_poison_from_one_kind_of_place_is_reduced_once() {
  program in.ll f=G_MUL g=G_MUL
  CALLS=$PWD/calls expect 1 validate in.ll --ir-seconds 0 --json
  has out '"functions":2,"path":"findings/G_MUL'
  (($(grep -c -- -legalizer-disable-rule calls) == 1))
}

test_a_fallback_is_no_finding() {
  program in.ll f=G_UMIN
  expect 0 validate in.ll
  has out '1 fell back'
}

test_mir_starts_at_the_pass_that_it_is_ready_for() {
  program in.ll f=G_UDIV g=G_UREM
  { cat functions/f && sed 's/^name.*/&\nlegalized: true/' functions/g; } >in.mir
  expect 1 validate - --no-reduce <in.mir
  has out 'miscompiles f'
  lacks out 'miscompiles g'
  [[ ! -e findings ]]
  expect 0 validate in.mir -- -start-after=aarch64-prelegalizer-combiner
  lacks out combiner
  expect 2 validate in.mir -- -stop-after=greedy
  has err "-stop-after names 'greedy', which is no GlobalISel pass"
}

test_words_stay_words() {
  program ir f=G_UDIV
  local odd="a b;\$(touch owned)'%s"
  mkdir "$odd"
  ln -s "$ROOT/tests/data/scripted-llc" "$odd/llc-7"
  tool clang 'printf "%s\n" "$@" >clang-words; echo "target triple = \"aarch64\""; cat ir'
  mv bin/clang "$odd/clang-7"
  cp bin/llvm-reduce-99 "$odd/llvm-reduce-7"
  echo 'int f;' >"$odd.c"
  CALLS=$PWD/calls expect 1 mirlab validate "$odd.c" --llc "$odd/llc-7" --cflag "-D$odd" --triple aarch64 -- -O1 "-mcpu=$odd"
  [[ $(head -3 clang-words) == $'--target=aarch64-linux-gnu\n-O1\n'"-D$odd" ]]
  grep -qxF -- "-mcpu=$odd" calls
  rm calls
  CALLS=$PWD/calls expect 1 mirlab test findings
  has out counterexample
  grep -qxF -- "-mcpu=$odd" calls
  [[ -z $(find . -name owned) ]]
}

test_the_target_comes_from_the_file() {
  program body f=G_ADD
  { printf '\xef\xbb\xbf; RUN: llc -mtriple=arm64-apple-ios -mattr=+cssc < %%s\n' && cat body; } | sed 's/$/\r/' >in.ll
  CALLS=$PWD/calls expect 0 validate in.ll
  has calls -mtriple=arm64-apple-ios
  has calls -mattr=+cssc
  expect 2 validate in.ll --triple riscv64 -- -mtriple=aarch64
  has err disagree
}

test_a_target_without_a_description_still_shows_crashes() {
  program in.ll f=G_ADD g=G_UMULH
  expect 1 validate in.ll --triple mips
  has out "there is no description of the target 'mips'"
  has out 'legalizer crashes on g'
  has findings/*.crash.ll 'declare dso_local i32 @f(i32 %a) #0'
}

test_the_ir_is_reduced_while_the_cause_stays() {
  program in.ll f=G_UDIV
  tool llvm-reduce-99 'test=("${1#*=}" "${2#*=}" "${3#*=}")
    for edit in /define/d /spare/d; do sed $edit "$6" >"$TMPDIR/try.ll"; "${test[@]}" "$TMPDIR/try.ll" || :; done'
  expect 1 validate in.ll
  has findings/*.ll 'define internal i32 @f'
  lacks findings/*.ll spare
  rm -r findings
  tool llvm-reduce-99 'sleep 1000'
  expect 1 validate in.ll --ir-seconds 1
  has out 'llvm-reduce-99 was stopped early'
  [[ $(ls findings) == *.mir ]]
}

test_llc_need_not_read_its_own_mir() {
  program in.ll f=G_UREM 'g=exact G_UDIV'
  sed -i 's/G_OR %b, %b/disjoint G_OR %b, %a/' functions/f
  expect 1 validate in.ll
  lacks findings/G_UREM*.mir disjoint
  has out 'cannot be run, on the MIR that llc prints'
  expect 1 mirlab test findings/aarch64-prelegalizer-combiner-*.ll
  has out counterexample
}

test_another_release_is_held_to_its_own_verifier() {
  program in.ll f=G_SMAX g=G_UMAX
  RELEASE=16 expect 1 validate in.ll -v
  has out 'legalizer makes invalid MIR of g'
  has findings/*.invalid-output.mir 'not $noreg'
  has out 'legalizer on f: undecided: it is not valid in LLVM 22'
}

test_only_an_earlier_test_is_replaced() {
  program in.ll f=G_UDIV
  expect 1 validate in.ll --ir-seconds 0
  local test=findings/mul_by_neg_one.wrong-code.mir
  cp $test kept
  expect 1 validate $test
  cmp $test kept
  echo mine >$test
  expect 1 validate in.ll --ir-seconds 0
  [[ $(<$test) == mine && $(ls findings) == *-2.wrong-code.mir* ]]
  expect 2 validate in.ll --out kept/x
  has err 'cannot write to kept/x'
  has out 'miscompiles f'
}

test_a_bad_input_does_not_stop_the_others() {
  program good.ll f=G_ADD
  echo 'define nonsense' >bad.ll
  expect 2 validate bad.ll missing.ll good.ll --json
  has err 'llc: error: bad.ll:1:2: expected a type'
  has err 'cannot read missing.ll'
  has out '{"proved":1,'
  has out '{"file":"missing.ll","message":"cannot read'
}

test_missing_and_broken_tools() {
  program in.ll f=G_ADD
  echo 'int f;' >in.c
  tool silent 'exit 0'
  tool dies 'kill -SEGV $$'
  tool hangs 'while :; do :; done'
  tool complains 'echo "in.c:1:1: error: no such header" >&2; exit 1'
  refused() { expect 2 mirlab validate --llc-timeout 1 "${@:2}" && has err "$1" && [[ ! -s out ]]; }
  refused "cannot find the program 'no-llc'" in.ll --llc no-llc
  refused 'lists no GlobalISel passes' in.ll --llc silent
  refused 'Segmentation fault' in.ll --llc dies
  refused 'it does not finish' in.ll --llc hangs
  refused "Unknown command line argument '-bogus'" in.ll --llc llc-99 -- -bogus
  refused 'cannot be given -o' in.ll --llc llc-99 -- -o x
  refused 'cannot find no-clang to compile in.c' in.c --llc llc-99 --clang no-clang
  refused 'prints no LLVM IR' in.c --llc llc-99 --clang silent
  refused 'dies fails on in.c: Segmentation fault' in.c --llc llc-99 --clang dies
  refused 'in.c:1:1: error: no such header' in.c --llc llc-99 --clang complains
}

test_an_interruption_leaves_nothing_behind() {
  program first.ll f=G_UDIV
  program second.ll g=G_ROTR
  mkfifo held
  timeout 60 cat held & # which ends when every process that has inherited it has
  local watcher=$!
  mirlab validate first.ll second.ll --llc llc-99 --ir-seconds 0 >out 9>held &
  until [[ -e functions/asleep ]]; do sleep 0.05; done
  kill -TERM $!
  expect 143 wait $!
  [[ -z $(ls tmp) ]]
  wait $watcher
  mirlab verify findings/*.mir
}

test_reduce_names_the_rule_and_writes_the_run_line() {
  program in.ll f=G_ADD g=G_UDIV
  { echo '# RUN: old | FileCheck %s' && cat functions/*; } >in.mir
  mkdir small
  expect 0 mirlab reduce in.mir -o small/f.mir --against 'bin/llc-99 -run-pass=aarch64-prelegalizer-combiner'
  has err 'rule: mul_by_neg_one (number 17)'
  [[ $(head -1 small/f.mir) == '# RUN: %S/../bin/llc-99 -run-pass=aarch64-prelegalizer-combiner %s -o %t' ]]
  lacks small/f.mir FileCheck
  expect 1 mirlab test small/f.mir
  has out counterexample
}

run_tests
