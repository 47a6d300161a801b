#!/usr/bin/env bash
# Files as people save them, and outputs that cannot be written.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

crlf() { sed 's/$/\r/'; }
bom() { printf '\xef\xbb\xbf' && cat; }
trailing_spaces() { sed 's/$/  /'; }
no_final_newline() { printf '%s' "$(cat)"; }
non_ascii_comment() { sed '$a # größer → 大'; }
everything() { non_ascii_comment | trailing_spaces | crlf | no_final_newline | bom; }

results() {
  mirlab combine in.mir --rules my.rules | tee combined
  mirlab print in.mir
  mirlab llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner in.mir -o -
  mirlab verify in.mir
  mirlab run in.mir w0=5 w1=3
  mirlab equiv in.mir combined
  mirlab prove my.rules
  mirlab filecheck in.mir <combined
  mirlab test in.mir --rules my.rules
  mirlab explain in.mir --rules my.rules
  mirlab explain in.mir --rules my.rules --json
  mirlab explain in.mir --rules my.rules --why-not right_identity_zero
  mirlab combine vectors.mir --answers my.answers
  mirlab print toy.mir --target-file my.target
  mirlab test --update stale.mir
  mirlab test stale.mir
  grep -o 'CHECK.*[^[:space:]]' stale.mir
}

# save WAY: the inputs of `results`, in the current folder.
save() {
  sed 's| --rules %S/3-first.rules||' "$ROOT/cases/tutorial/3-first.mir" | $1 >in.mir
  $1 <"$ROOT/cases/tutorial/3-first.rules" >my.rules
  $1 <"$ROOT/cases/rules/vectors.mir" >vectors.mir
  $1 <"$ROOT/targets/aarch64/aarch64.answers" >my.answers
  $1 <"$ROOT/tests/data/toy.target" >my.target
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    $r0 = COPY $r1' | $1 >toy.mir
  sed 's/i32 8/i32 16/' "$ROOT/examples/shifts.mir" | $1 >stale.mir
}

test_every_way_of_saving_gives_the_same_results() {
  for way in cat crlf bom trailing_spaces no_final_newline non_ascii_comment everything; do
    mkdir "saved as $way"
    (
      cd "saved as $way"
      save $way
      results
    ) >"$way"
    diff cat "$way"
  done
}

test_a_full_disk_is_an_error() {
  expect 2 mirlab combine "$ROOT/examples/shifts.mir" -o /dev/full
  has err 'No space left on device'
  expect 2 bash -c 'mirlab print "$0" >/dev/full' "$ROOT/examples/shifts.mir"
  has err 'No space left on device'
}

test_a_write_that_fails_leaves_the_old_file() {
  mkdir folder
  for option in -o --html; do
    echo old >folder/kept
    expect 2 bash -c 'ulimit -f 1; mirlab explain "$0" "$1" folder/kept' \
      "$ROOT/cases/rules/shifts.mir" "$option"
    has err 'cannot write'
    [[ $(cat folder/kept) == old && $(ls -A folder) == kept ]]
  done
}

test_an_update_that_cannot_be_written_leaves_the_test() {
  mkdir folder
  sed 's/i32 8/i32 16/' "$ROOT/examples/shifts.mir" | tee before >folder/a.mir
  expect 1 bash -c 'ulimit -f 1; mirlab test --update folder'
  has out 'File too large'
  cmp before folder/a.mir
  { sed -n '/^# RUN/p; /^---/,$p' "$ROOT/examples/shifts.mir" | grep -v '; CHECK' && echo '# CHECK: RET'; } |
    tee before >folder/a.mir
  printf '# %01000d\n' 0 | tee -a before >>folder/a.mir
  expect 0 mirlab test folder
  expect 1 bash -c 'ulimit -f 1; mirlab test --update folder'
  has out 'File too large'
  lacks out 'fails with the new checks'
  cmp before folder/a.mir
  [[ $(ls -A folder) == a.mir ]]
}

test_a_missing_temporary_folder_is_named() {
  TMPDIR=$PWD/absent expect 2 mirlab test "$ROOT/examples/shifts.mir"
  has err TMPDIR
}

test_a_dash_is_standard_output() {
  for command in 'test --junit' 'explain --html' 'combine -o'; do
    # shellcheck disable=SC2086
    expect 0 mirlab $command - "$ROOT/examples/shifts.mir"
    [[ ! -e - && $(wc -l <out) -gt 3 ]]
  done
}

test_an_open_descriptor_is_written_to_and_not_replaced() {
  mirlab print "$ROOT/examples/shifts.mir" >printed
  for path in /dev/stdout /dev/fd/1; do
    { echo first && mirlab print "$ROOT/examples/shifts.mir" -o $path && echo last; } >log
    cmp log <(echo first && cat printed && echo last)
  done
}

test_an_output_may_have_the_longest_name() {
  expect 0 mirlab print "$ROOT/examples/shifts.mir" -o "$(printf 'n%.0s' {1..255})"
  has n* 'name: '
}

test_a_closed_pipe_is_an_error() {
  cat "$ROOT"/cases/rules/{arithmetic,casts,compares,logic,selects,shifts,vectors}.mir >all.mir
  expect 2 bash -o pipefail -c 'mirlab print --as-llc all.mir | true'
  has err 'Broken pipe'
}

test_without_z3_what_needs_it_is_undecided() {
  echo 'int nothing;' | cc -shared -x c - -o libz3.so.4
  cp "$ROOT"/tests/data/needs-z3.* .
  mirlab combine needs-z3.mir --rules needs-z3.rules -o after.mir
  for command in 'prove needs-z3.rules' 'equiv needs-z3.mir after.mir'; do
    # shellcheck disable=SC2086
    LD_LIBRARY_PATH=$PWD expect 3 mirlab $command
    cat err >>out
    has out 'Z3'
    has out '0 proved'
  done
  for command in combine test; do
    LD_LIBRARY_PATH=$PWD expect 0 mirlab $command --check needs-z3.mir --rules needs-z3.rules
    has err 'warning: cannot load Z3'
    expect 0 mirlab $command --check needs-z3.mir --rules needs-z3.rules
    lacks err Z3
  done
}

test_bare_instructions_and_rules_are_not_taken_for_mir() {
  local text
  for text in '%0:_(s32) = G_CONSTANT i32 1' $'# a note\n\n  %0:_(s32) = G_IMPLICIT_DEF' $'bb.0:\n  G_TRAP'; do
    echo "$text" >bare.mir
    expect 2 mirlab verify bare.mir
    has err 'in no function'
  done
  expect 2 mirlab discover "$ROOT/examples/negate.rules"
  has err 'negate.rules:2:1: error: these are rules, not MIR'
  { echo '%YAML 1.2' && cat "$ROOT/examples/shifts.mir"; } >versioned.mir
  expect 0 mirlab verify versioned.mir
}

test_a_missing_folder_is_reported_before_the_work() {
  printf '#!/bin/sh\ntouch %q/ran\n' "$PWD" >test.sh
  chmod +x test.sh
  expect 2 mirlab reduce "$ROOT/examples/shifts.mir" --test ./test.sh -o missing/out.mir
  has err 'cannot write missing/out.mir'
  [[ ! -e ran ]]
}

test_ir_and_c_are_named_with_the_way_to_mir() {
  printf '; a test\ndefine i32 @f() {\n  ret i32 0\n}\n' >ir
  printf 'BC\xc0\xde\x35\x14\0\0\r' >bitcode
  printf '#include <stdio.h>\n' >header
  printf 'u8 f(u8 x) { return x; }\n' >a.c
  for input in ir:'LLVM IR' bitcode:'LLVM bitcode' header:C a.c:C; do
    for command in print verify combine run explain 'reduce --against false' 'reduce --test true' \
      "equiv $ROOT/examples/shifts.mir" 'fuzz --out found'; do
      # shellcheck disable=SC2086
      expect 2 mirlab $command "${input%:*}"
      has err "this is ${input#*:}, not MIR"
      has err 'llc -global-isel -stop-after=irtranslator'
    done
  done
  has err 'clang -O2'
  expect 3 mirlab llc -run-pass=none ir
  has err -stop-after=irtranslator
}

test_a_wide_encoding_is_named() {
  for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32; do
    iconv -t $encoding "$ROOT/examples/shifts.mir" >a.mir
    iconv -t $encoding "$ROOT/examples/negate.rules" >a.rules
    for command in 'print a.mir' 'prove a.rules' 'filecheck a.mir'; do
      # shellcheck disable=SC2086
      expect 2 mirlab $command </dev/null
      has err "encoded as ${encoding:0:6}"
    done
    expect 1 mirlab test a.mir
    has out "encoded as ${encoding:0:6}"
  done
  printf 'name: f\0\033[2J\n' >a.mir
  expect 2 mirlab print a.mir
  has err 'name: f??[2J'
}

test_an_unreadable_function_costs_only_its_own_verdict() {
  local name
  for name in f g h i; do
    printf '%s\n' --- "name: $name" 'legalized: false' 'body: |' '  bb.0:' "    \$w0 = COPY \$w1 ; $name" \
      '    RET_ReallyLR implicit $w0'
  done >a.mir
  sed 's/COPY $w1 ; f/G_FUTURE/; s/$w1 ; h/$w2/; /name: i/{n; s/false/perhaps/}' a.mir >b.mir
  expect 2 mirlab equiv a.mir b.mir -v
  has err "b.mir:6:11: error: unknown machine instruction name 'G_FUTURE'"
  has out 'f: undecided: AFTER cannot be read'
  has out 'g: proved'
  has out 'h: counterexample'
  has out 'i: undecided: AFTER cannot be read'
  expect 2 mirlab equiv b.mir b.mir --json
  has out 'BEFORE cannot be read'
  expect 0 mirlab equiv a.mir b.mir --function g
}

run_tests
