#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

INPUT=$ROOT/tests/data/reduce.mir

script() {
  printf '#!/bin/sh\n%s\n' "$1" >test.sh
  chmod +x test.sh
}
instructions() { grep -cE '^    (%|\$|[A-Z])' "$1"; }

test_comes_down_to_the_instruction_that_matters() {
  script 'mirlab verify "$1" || touch invalid; grep -q G_UDIV "$1"'
  cp "$INPUT" in.mir
  expect 0 mirlab reduce in.mir -o small.mir --test test.sh
  cmp in.mir "$INPUT"
  [[ ! -e invalid ]]
  has small.mir '= G_UDIV %x, %divisor'
  has small.mir '%divisor:_(s32) = COPY $w1'
  for gone in G_IMPLICIT_DEF exact define stack: bb.1 other frameInfo; do lacks small.mir "$gone"; done
  (($(instructions small.mir) == 5))
  has err 'reduced: 5 -> 1 blocks'
}

test_keeps_the_control_flow_that_matters() {
  script 'mirlab verify "$1" || touch invalid; grep -q "G_PHI.*,.*,.*," "$1"'
  expect 0 mirlab reduce "$INPUT" -o small.mir --test ./test.sh
  [[ ! -e invalid ]]
  (($(instructions small.mir) <= 9))
}

test_keeps_only_the_ir_that_is_used() {
  script 'grep -q "G_GLOBAL_VALUE @counter" "$1"'
  expect 0 mirlab reduce "$INPUT" --test ./test.sh
  has out '@counter = global i32 0'
  has out '{ unreachable }'
  for gone in @unused @other attributes tbaa; do lacks out "$gone"; done
}

test_keeps_only_the_feature_that_matters_and_declares_other_functions() {
  cat >in.mir <<'EOF'
--- |
  define void @f() #0 { ret void }
  define internal void @g(i32 %0) #0 { ret void }
  attributes #0 = { memory(argmem: read) "target-features"="+a,+m,-v" "b"="c" }
...
---
name: f
body: |
  bb.0:
    %0:_(p0) = G_GLOBAL_VALUE @g
...
---
name: g
body: |
  bb.0:
...
EOF
  script 'grep -q "VALUE @g" "$1" && grep -q "f() #0" "$1" && grep -q "+m" "$1"'
  expect 0 mirlab reduce in.mir --test ./test.sh
  has out 'attributes #0 = { "target-features"="+m" }'
  has out 'declare dso_local void @g(i32 %0)'
}

test_renumbers_stack_objects() {
  script 'grep -q "G_FRAME_INDEX" "$1"'
  expect 0 mirlab reduce "$INPUT" --test ./test.sh
  has out '{ id: 0, size: 4, alignment: 4 }'
  has out 'G_FRAME_INDEX %stack.0'
  lacks out 'id: 1'
}

test_selected_code_keeps_its_target() {
  cat >in.mir <<'EOF'
--- |
  target triple = "riscv64"
  define void @f() { ret void }
...
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $x10, $x11
    $x12 = ADD $x10, $x11
    $x13 = XOR killed $x12, $x11
    $x10 = SUB $x13, $x10
    PseudoRET implicit $x10
...
EOF
  script 'mirlab verify "$1" || touch invalid; grep -q XOR "$1"'
  expect 0 mirlab reduce in.mir --test ./test.sh
  [[ ! -e invalid ]]
  has out '-mtriple=riscv64'
  (($(instructions out) == 2))
}

test_keeps_the_verifiers_message_on_invalid_input() {
  sed 's/G_ADD %i, %one/G_ADD %i, %wide/' "$INPUT" >in.mir
  expect 0 mirlab reduce in.mir --against 'mirlab llc -run-pass=none'
  has err 'keeping error: Type mismatch in generic instruction'
  has out G_ADD
  (($(instructions out) <= 5))
}

test_keeps_a_miscompile() {
  printf 'rule wrong\n  %%r = G_UDIV %%x, %%y\n=>\n  %%r = G_SDIV %%x, %%y\n' >wrong.rules
  expect 0 mirlab reduce "$INPUT" -o small.mir --against 'mirlab combine --rules wrong.rules'
  has err 'keeping wrong-code'
  (($(instructions small.mir) <= 5))
  mirlab combine small.mir --rules wrong.rules -o after.mir
  expect 1 mirlab equiv small.mir after.mir
}

test_keeps_the_same_crash() {
  script 'grep -q G_UDIV "$1" && echo "LLVM ERROR: division" >&2 && kill -ABRT $$
          echo "LLVM ERROR: another" >&2; kill -ABRT $$'
  expect 0 mirlab reduce "$INPUT" --against ./test.sh
  has err 'keeping crash: division'
  has out G_UDIV
}

test_cuts_unreadable_input_as_lines() {
  sed 's/G_UDIV/G_NONSENSE/' "$INPUT" >in.mir
  script 'grep -q G_NONSENSE "$1"'
  expect 0 mirlab reduce in.mir --test ./test.sh
  (($(wc -l <out) == 1))
}

test_says_when_the_input_is_not_interesting() {
  script 'exit 7'
  expect 2 mirlab reduce "$INPUT" -o small.mir --test ./test.sh
  has err 'is not interesting to begin with: the test exits with status 7'
  [[ ! -e small.mir ]]
  expect 2 mirlab reduce "$INPUT" --against 'mirlab print'
  has err 'no fault was found'
}

test_quotes_a_test_that_is_broken() {
  script 'echo "llc: not found" >&2; exit 127'
  expect 2 mirlab reduce "$INPUT" --test ./test.sh
  has err 'llc: not found'
}

test_a_mistyped_command_is_no_fault_to_keep() {
  expect 2 mirlab reduce "$INPUT" -o small.mir --against 'mirlab combine --bogus'
  has err 'fails in the same way on an empty file'
  has err --bogus
  [[ ! -e small.mir ]]
}

test_gives_the_script_its_arguments() {
  sed 's/$/\r/' "$INPUT" >'my input.mir'
  expect 0 mirlab reduce 'my input.mir' -o 'my output.mir' --test grep --test-arg=-q \
    --test-arg '= exact G_UDIV'
  (($(instructions 'my output.mir') == 5))
}

test_an_empty_result_is_reported() {
  touch in.mir
  expect 0 mirlab reduce in.mir --test true
  has err 'reduced:'
}

test_drops_the_debug_information_of_a_declaration() {
  cat >in.mir <<'EOF'
--- |
  declare !dbg !0 void @g()
  define void @f() { ret void }
  !0 = !DISubprogram(name: "g")
...
---
name: f
body: |
  bb.0:
    %0:_(p0) = G_GLOBAL_VALUE @g
...
EOF
  expect 0 mirlab reduce in.mir --test grep --test-arg 'G_GLOBAL_VALUE @g'
  has out 'declare void @g()'
  lacks out DISubprogram
}

test_shortens_a_jump_table() {
  cat >in.mir <<'EOF'
---
name: f
jumpTable:
  kind: block-address
  entries:
    - { id: 0, blocks: [ '%bb.1', '%bb.1', '%bb.1' ] }
body: |
  bb.0:
    successors: %bb.1
    %0:_(s64) = COPY $x0
    %1:_(p0) = G_JUMP_TABLE %jump-table.0
    G_BRJT %1, %jump-table.0, %0
  bb.1:
    RET_ReallyLR
...
EOF
  expect 0 mirlab reduce in.mir --test grep --test-arg G_BRJT
  has out "[ '%bb.1' ]"
}

test_widens_bits_that_are_no_conditions() {
  cat >in.mir <<'EOF'
---
name: f
body: |
  bb.0:
    %0:_(s32) = COPY $w0
    %1:_(s1) = G_TRUNC %0
    %2:_(s1) = G_MUL %1, %1
    RET_ReallyLR implicit %2
...
EOF
  expect 0 mirlab reduce in.mir --test grep --test-arg G_MUL
  has out '(s32) = G_MUL'
}

test_times_out_a_hung_test() {
  script 'exec sleep 100'
  expect 2 mirlab reduce "$INPUT" --test ./test.sh --timeout 1
  has err 'ran past its --timeout'
}

test_an_interruption_leaves_the_best_so_far() {
  script 'echo >>calls; [ "$(wc -l <calls)" -lt 5 ] || kill -TERM $PPID; grep -q G_UDIV "$1"'
  expect 143 mirlab reduce "$INPUT" -o small.mir --test ./test.sh
  has err 'stopped early'
  lacks small.mir other
  mirlab verify small.mir
}

test_wrong_usage() {
  cp "$INPUT" in.mir
  expect 2 mirlab reduce in.mir
  has err 'give either --test'
  expect 2 mirlab reduce in.mir -o ./in.mir --test true
  has err 'never changed'
  expect 2 mirlab reduce in.mir --test ./missing.sh
  has err 'cannot run ./missing.sh'
  expect 2 mirlab reduce in.mir --test true -o missing/out.mir
  has err 'cannot write'
}

run_tests
