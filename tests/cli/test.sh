#!/usr/bin/env bash
# mirlab test: RUN lines, verdicts and reports.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# write FILE LINE...
write() { printf '%s\n' "${@:2}" >"$1"; }
passes() { write a.test "$@" && expect 0 mirlab test a.test; }
fails() { write a.test "$@" && expect 1 mirlab test a.test; }
skips() { write a.test "$@" && expect 3 mirlab test a.test && has out '0 failed, 1 skipped'; }

test_pipes_and_redirections() {
  passes 'RUN: echo one > %t && echo two >> %t' 'RUN: cat < %t | FileCheck %s' \
    'CHECK: one' 'CHECK-NEXT: two'
  passes 'RUN: not ls %t.absent 2>&1 >/dev/null | count 1'
  passes 'RUN: not ls %t.absent >/dev/null 2>&1 | count 0'
  passes 'RUN: not ls %t.absent &> %t; count 1 < %t'
  passes 'RUN: echo one > /dev/stderr | count 0'
  fails 'RUN: false | true'
  fails 'RUN: true > %t/absent/file'
}

test_lists() {
  passes 'RUN: false || true' 'RUN: false; true' 'RUN: false && false || true'
  fails 'RUN: true && false'
  fails 'RUN: false' 'RUN: true'
}

test_not() {
  passes 'RUN: not false' 'RUN: not not true' "RUN: not --crash sh -c 'kill -ABRT \$\$'"
  fails 'RUN: not true'
  fails 'RUN: not --crash false'
  fails "RUN: not sh -c 'kill -ABRT \$\$'"
  fails 'RUN: not no-such-program'
  has out 'cannot run no-such-program'
}

test_continuations_and_end() {
  passes "RUN: echo one \\" 'RUN:   two | FileCheck %s' 'CHECK: one two' 'END.' 'RUN: false'
  fails "RUN: echo one \\"
  has out 'a.test:1:1: error: no RUN: line continues'
  fails 'no directive'
  has out 'has no RUN: line'
}

test_substitutions() {
  passes 'DEFINE: %{word} = one' 'DEFINE: %{say} = echo %{word}' 'RUN: %{say} > %t' \
    'REDEFINE: %{word} = two' 'RUN: %{say} %(line) %(line+2) 5%%s %basename_t >> %t' \
    'RUN: echo %if shell %{ yes %if absent %{ no %} %} %else %{ no %} end >> %t' \
    'RUN: FileCheck --match-full-lines --input-file %t %S/%{s:basename}' \
    'CHECK: one' 'CHECK: two 5 7 5%s a.test' 'CHECK: yes end'
  fails 'REDEFINE: %{word} = two' 'RUN: true'
  fails 'RUN: %if shell %{ true'
}

test_environment_and_directory_last_for_one_test() {
  write a.test 'RUN: env A=1 printenv A | count 1' 'RUN: not printenv A' 'RUN: export B=2' \
    'RUN: C=$(echo 3)' 'RUN: mkdir d && cd d && touch here' 'RUN: test "$B$C" = 23 -a -f here'
  write b.test 'RUN: not printenv B' 'RUN: ls | count 0'
  expect 0 mirlab test --jobs 1 .
}

test_tools_mean_us_inside_a_shell() {
  passes 'RUN: for i in 1 2; do echo $i; done | not FileCheck %s' 'CHECK: 3' \
    'RUN: (mirlab --version | not count 0)' "RUN: sh -c 'echo 3 | FileCheck %s'"
}

test_split_file() {
  passes 'RUN: split-file --leading-lines %s %t' 'RUN: FileCheck %t/d/checks < %t/input' \
    'RUN: count 5 < %t/input' '#--- input' 'one' '//--- d/checks' 'CHECK: one'
  fails 'RUN: split-file %s %t' '#--- a' '#--- a'
  has out 'more than once'
}

test_file_names_stay_text() {
  local folder=$'a b\'c"d;$(touch bad)`x`*%t\\'
  mkdir "$folder"
  write "$folder/$folder.test" 'RUN: cmp %s "%s"' "RUN: cp '%s' %t" 'RUN: test -d %S' \
    "RUN: sh -c 'cmp %s %t'" 'RUN: test -n "$(cat %s)" && (cmp "%s" %t)' 'RUN: test ! -e bad'
  expect 0 mirlab test .
}

test_conditions() {
  skips 'REQUIRES: shell, absent || !shell' 'RUN: true'
  has out 'UNSUPPORTED: a.test: REQUIRES: absent || !shell'
  expect 0 mirlab test a.test --feature absent
  skips 'UNSUPPORTED: target={{aarch64-.*}}' 'RUN: true'
  passes 'REQUIRES: aarch64-registered-target && (asserts)' 'XFAIL: *' 'RUN: false'
  fails 'XFAIL: shell' 'RUN: true'
  has out XPASS
  fails 'REQUIRES: a &&' 'RUN: true'
  passes 'ALLOW_RETRIES: 1' 'RUN: test -e %s.seen || not touch %s.seen'
}

test_an_unknown_pass_is_never_a_pass() {
  local command='llc -mtriple=aarch64 -run-pass=machine-cse -x mir %s -o -'
  skips "# RUN: not $command"
  has out machine-cse
  skips "# RUN: $command || true" '# XFAIL: *'
  skips "# RUN: (not $command) || true"
  has out machine-cse
}

test_a_hang_or_a_crash_ends_one_test() {
  write a.test 'RUN: sleep 100'
  write b.test 'RUN: mkfifo %t' 'RUN: FileCheck %t'
  write c.test 'RUN: true' 'RUN: kill -SEGV $PPID'
  write d.test 'RUN: true'
  expect 1 mirlab test --timeout 1 --jobs 2 .
  has out 'TIMEOUT: ./a.test:1'
  has out 'TIMEOUT: ./b.test:2'
  has out 'CRASH: ./c.test:2'
  has out '1 passed, 3 failed'
}

test_a_failure_shows_the_check_and_how_to_repeat_it() {
  write 'a b.test' 'RUN: echo actual | FileCheck %s' 'CHECK: wanted'
  expect 1 mirlab test . --feature x --keep kept
  has out 'CHECK: wanted'
  has out actual
  has out "to repeat: mirlab test --feature x './a b.test'"
  test -d 'kept/a b.test.1'
}

LLC='llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner %s -o -'

test_check_catches_an_expected_miscompile() {
  write wrong.rules 'rule wrong' '  %r = G_OR %x, %y' '=>' '  %r = G_XOR %x, %y'
  write llc '#!/bin/sh' "exec mirlab combine '$PWD/a.mir' --rules '$PWD/wrong.rules' -o \"\$5\""
  chmod +x llc
  for run in "$LLC" "for i in 1; do $LLC; done"; do
    write a.mir "# RUN: $run" --- 'name: f' 'body: |' '  bb.0:' '    %0:_(s32) = COPY $w0' \
      '    %1:_(s32) = COPY $w1' '    %2:_(s32) = G_OR %0, %1' '    $w0 = COPY %2' \
      '    RET_ReallyLR implicit $w0'
    expect 0 mirlab test a.mir --check
    expect 0 mirlab test a.mir --llc ./llc
    expect 1 mirlab test a.mir --llc ./llc --check
    has out 'does not refine its input'
    bash -c "$(grep -F '| mirlab run -' out)" >replayed
    has replayed "\$w0 = $(sed -n 's/^  after: *//p' out)"
  done
}

test_check_leaves_what_is_hard_undecided() {
  expect 0 mirlab test --check --timeout 6 "$ROOT/cases/rules/division-by-constant.mir"
  has out 'equiv left functions undecided'
}

test_discovery_and_filter() {
  mkdir -p d/Inputs d/e
  write d/e/a.mir '# RUN: true'
  write d/b.test 'RUN: true'
  write d/c.txt 'RUN: true'
  write d/Inputs/d.test 'RUN: false'
  expect 0 mirlab test -v d d/c.txt
  diff out <(printf 'PASS: %s\n' d/b.test d/e/a.mir d/c.txt && echo '3 passed, 0 failed')
  expect 0 mirlab test d --filter 'mir$'
  has out '1 passed'
  expect 2 mirlab test d --filter absent
  expect 2 mirlab test absent
  expect 2 mirlab test d --llc absent
}

test_junit_and_json() {
  write '<&>.test' "RUN: printf '\\001\\377]]>'; false"
  write b.test 'REQUIRES: absent' 'RUN: true'
  expect 1 mirlab test . --junit results.xml --json
  has out '{"passed":0,"failed":1,"skipped":1,'
  has results.xml 'name="&#60;&#38;&#62;.test"'
  has results.xml '<skipped message="REQUIRES: absent"/>'
  lacks results.xml $'\001'
}

test_an_interrupt_leaves_nothing_behind() {
  mkdir tmp
  write a.test 'RUN: echo $$ > %S/pid; kill -TERM $(cut -d" " -f4 /proc/$PPID/stat); exec sleep 100'
  TMPDIR=$PWD/tmp expect 143 mirlab test a.test
  rmdir tmp
  test ! -d "/proc/$(cat pid)"
}

test_regexes_are_lits() {
  passes 'REQUIRES: target={{aarch\d+.*}}' 'RUN: true'
  skips 'UNSUPPORTED: {{(?!x86)\w+}}-registered-target' 'RUN: true'
  skips 'REQUIRES: {{aarch|x86}}' 'RUN: true'
  write b1.test 'RUN: true'
  expect 0 mirlab test . --filter 'b\d\.test'
}

test_skipped_tests_are_tallied() {
  for i in 1 2 3; do write "pass$i.mir" '# RUN: llc -run-pass=legalizer %s'; done
  for i in 1 2; do write "target$i.mir" '# RUN: llc -mtriple=sparc -run-pass=none %s'; done
  write a.test 'RUN: true'
  touch a.ll b.ll
  expect 0 mirlab test .
  diff - out <<'END'
Skipped (-v lists them):
     3  mirlab has no pass 'legalizer'
     2  mirlab has no description of the target 'sparc'
Passed over: 2 .ll tests; one is run only if you name it
1 passed, 0 failed, 5 skipped
END
  expect 0 mirlab test . -v
  has out 'UNSUPPORTED: ./pass2.mir'
  expect 0 mirlab test . --json --filter 'a\.|pass'
  has out "\"count\":3}],\"ll_tests_passed_over\":1,"
  for i in {1..20}; do write "$i.test" "REQUIRES: feature$i" 'RUN: true'; done
  expect 0 mirlab test .
  has out '12  for 12 other reasons'
}

# expects LINE... -- CHECK...: a test of the combiner on a function of %x and %y that returns %r.
expects() {
  local all=$* start=('%x:_(s32) = COPY $w0' '%y:_(s32) = COPY $w1') lines
  local end=('$w0 = COPY %r(s32)' 'RET_ReallyLR implicit $w0')
  {
    printf '%s\n' "# RUN: $LLC | FileCheck %s" --- 'name: f' 'body: |' '  bb.0:' \
      '    ; CHECK-LABEL: name: f' "    ; CHECK: ${start[0]}"
    IFS=';' read -ra lines <<<"${all#* -- }"
    printf '    ; CHECK-NEXT: %s\n' "${start[1]}" "${lines[@]}" "${end[@]}"
    IFS=';' read -ra lines <<<"${all% -- *}"
    printf '    %s\n' "${start[@]}" "${lines[@]}" "${end[@]}"
  } >a.mir
  expect 1 mirlab test a.mir
}

test_an_expected_miscompile_is_named() {
  expects '%k:_(s32) = G_CONSTANT i32 -1;%a:_(s32) = G_OR %x, %y;%r:_(s32) = nuw G_MUL %a, %k' -- \
    '%a:_(s32) = G_OR %x, %y;[[C:%[0-9]+]]:_(s32) = G_CONSTANT i32 0;%r:_(s32) = nuw G_SUB [[C]], %a'
  has out "the checks of 'f' expect a miscompile, probably by LLVM's rule mul_by_neg_one ("
  has out 'new poison'
  expects '%r:_(s32) = G_USHLSAT %x, %y' -- '%r:_(s32) = G_SHL %x, %y(s32)'
  has out "rule shift_of_shifted_logic_chain ("
  expects '%r:_(s32) = G_OR %x, %y' -- '%r:_(s32) = G_XOR %x, %y'
  has out 'expect a miscompile'
  lacks out "LLVM's rule"
  expects '%r:_(s32) = G_OR %x, %y' -- '%r:_(s32) = G_OR %y, %x'
  lacks out miscompile
}

test_check_gives_fields_and_may_be_strict() {
  local body=(--- 'name: f' 'body: |' '  bb.0:' '    %0:_(s32) = COPY $w0' '    %1:_(s32) = COPY %0'
    '    $w0 = COPY %1' '    RET_ReallyLR implicit $w0')
  for run in "$LLC; $LLC" "for i in 1 2; do $LLC; done"; do
    write a.mir "# RUN: $run" "${body[@]}"
    expect 0 mirlab test a.mir --check=strict --json
    has out '"proved":2,"refuted":0,"invalid":0,"undecided":0,'
    has out '"checked":[{"function":"f","verdict":"proved"},{'
    write llc '#!/bin/sh' "sed 's/name: f/name: g/' '$PWD/a.mir' >\"\$5\""
    chmod +x llc
    expect 0 mirlab test a.mir --llc ./llc --check --json
    has out '"undecided":2,'
    expect 1 mirlab test a.mir --llc ./llc --check=strict
    has out 'fails on what is undecided'
    has out 'to repeat: mirlab test --llc ./llc --check=strict a.mir'
  done
  expect 2 mirlab test a.mir --check=stern
}

run_tests
