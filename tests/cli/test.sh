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

run_tests
