#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# A few sound rules, so that what is found is the fault that the test plants.
SOUND=(--only 'copy_prop,right_identity_zero,mul_to_shl')

wrong_rules() {
  cat >wrong.rules <<'EOF'
rule lacks_a_guard
  %r = G_UREM %x, C
=>
  %r = G_AND %x, C - 1
EOF
}
fuzz_wrong_rules() {
  mirlab fuzz --rules wrong.rules --only lacks_a_guard,copy_prop --functions 500 "$@"
}

# A compiler that is mirlab, but for one thing.
compiler() {
  printf '#!/bin/sh\n[ $# = 3 ] || exit 1\n%s\nmirlab combine --only copy_prop "$@"\n' "$1" >cc.sh
  chmod +x cc.sh
}

test_sound_rules_give_no_finding() {
  expect 0 mirlab fuzz --out found --functions 3000 "${SOUND[@]}" --json
  has out '"functions":3000'
  has out '"rules_fired":3,"rules_unfired":[]'
  [[ -z $(ls found) ]]
}

test_a_typed_constant_in_a_rule_gives_types_that_llvm_22_reads() {
  printf '%s\n' 'rule zero' '  %c = G_CONSTANT i32 0' '  %r = G_ADD %x, %c' '=>' '  replace %r, %x' >zero.rules
  compiler 'cat "$1" >>seen'
  expect 0 mirlab fuzz --out found --functions 200 --rules zero.rules --only zero --against ./cc.sh
  has seen 'G_CONSTANT i32 0'
  lacks seen '(i32)'
}

test_names_the_rules_that_never_fired() {
  expect 0 mirlab fuzz --out found --functions 200 --only mul_to_shl,emit_bzero --json
  grep -q '"rules_unfired":\[[^]]*"emit_bzero"' out
}

test_reaches_a_rule_of_one_system() {
  expect 0 mirlab fuzz --out found --functions 3000 --only emit_bzero --triple arm64-apple-darwin --json
  lacks out emit_bzero
}

test_functions_have_the_features_of_the_command() {
  expect 0 mirlab fuzz --out found --functions 1000 --only simplify_neg_minmax --json \
    --against 'mirlab llc -mtriple=aarch64 -mattr=+cssc -run-pass=aarch64-prelegalizer-combiner'
  lacks out simplify_neg_minmax
}

test_a_finding_is_a_small_test_that_fails() {
  wrong_rules
  expect 1 fuzz_wrong_rules --out found
  [[ $(ls found) == lacks_a_guard.wrong-code.mir ]]
  local file=found/lacks_a_guard.wrong-code.mir
  for line in 'mirlab-finding: 1' 'kind: wrong-code' 'rule: lacks_a_guard' 'reduced: yes' witness:; do
    has $file "# $line"
  done
  (($(grep -cE '^    (%|\$|[A-Z])' $file) <= 6))
  expect 1 mirlab test $file
  sed -i 's/^=>/=> if is_power_of_two(C)/' wrong.rules
  expect 0 mirlab test $file
}

test_a_seed_gives_the_same_findings() {
  wrong_rules
  expect 1 fuzz_wrong_rules --out a --seed 5
  expect 1 fuzz_wrong_rules --out b --seed 5 --jobs 3
  diff -r a b
}

test_resumes_on_new_functions_and_repeats_no_finding() {
  wrong_rules
  expect 1 fuzz_wrong_rules --out found
  cp -r found before
  expect 1 fuzz_wrong_rules --out found --json
  has out '"findings":[],"findings_in_folder":1'
  diff before/*.mir found/*.mir
  rm found/*.mir
  expect 1 fuzz_wrong_rules --out found
  has found/lacks_a_guard.wrong-code.mir 'stream 2,'
}

test_shards_differ_and_merge() {
  wrong_rules
  expect 1 fuzz_wrong_rules --out a --shard 1/2
  expect 1 fuzz_wrong_rules --out b --shard 2/2
  has a/lacks_a_guard.wrong-code.mir 'stream 0,'
  has b/lacks_a_guard.wrong-code.mir 'stream 1,'
  [[ $(ls a) == $(ls b) ]]
}

test_finds_rules_that_loop() {
  printf 'rule spins\n  %%r = G_UMULH %%x, %%y\n=>\n  %%r = G_UMULH %%y, %%x\n' >loop.rules
  expect 1 mirlab fuzz --out found --rules loop.rules --only spins --functions 4
  has found/spins.hang.mir G_UMULH
}

test_blames_a_rule_of_an_outside_combiner() {
  wrong_rules
  # Only the outside combiner has the rule's fault.
  sed -i 's/lacks_a_guard/urem_pow2_to_mask/' wrong.rules
  expect 1 mirlab fuzz --out found --against 'mirlab combine --rules wrong.rules' \
    --only urem_pow2_to_mask --functions 64
  has found/urem_pow2_to_mask.wrong-code.mir '# RUN: mirlab combine --rules %S/../wrong.rules %s -o %t'
}

# A compiler with llc's switches, whose rule 7 is a faulty urem_pow2_to_mask, and which has no other.
test_guesses_the_name_of_a_numbered_rule() {
  wrong_rules
  sed -i 's/lacks_a_guard/urem_pow2_to_mask/' wrong.rules
  cat >cc.sh <<'EOF'
#!/bin/bash
[[ $1 != --version ]] || exit 0
switch=(--only urem_pow2_to_mask)
if [[ $1 == -*-disable-rule=* ]]; then
  for range in $(tr , ' ' <<<"${1#*=}"); do
    ((${range%-*} > 7 || ${range#*-} < 7)) || switch+=(--disable urem_pow2_to_mask)
  done
  shift
fi
exec mirlab combine --rules wrong.rules "${switch[@]}" "$@"
EOF
  chmod +x cc.sh
  cp wrong.rules hint.rules
  expect 1 mirlab fuzz --out found --against ./cc.sh --rules hint.rules \
    --only urem_pow2_to_mask,mul_to_shl --functions 64
  has out 'resembles urem_pow2_to_mask'
  has found/rule-7.wrong-code.mir '# rule: number 7'
  has found/rule-7.wrong-code.mir '# resembles: urem_pow2_to_mask'
}

test_learns_that_an_opcode_takes_no_vectors() {
  compiler 'if grep -q ">) = G_MUL " "$1"; then echo >>refusals
    printf "*** Bad machine code: All register operands must have scalar types ***
- function: %s\n- instruction: %%0:_ = G_MUL\n" \
      "$(awk "/^name/ { name = \$2 } />\) = G_MUL / { print name; exit }" "$1")" >&2; exit 1; fi'
  expect 0 mirlab fuzz --out found --against ./cc.sh --only mul_to_shl --functions 400
  (($(wc -l <refusals) == 1))
}

test_bisects_a_batch_that_dies() {
  compiler 'grep -q "G_MUL " "$1" && kill -SEGV $$'
  expect 1 mirlab fuzz --out found --against ./cc.sh --only mul_to_shl --functions 6
  has found/unknown-Segmentation-fault.crash.mir G_MUL
  (($(grep -cE ' = (n.w )*G_(MUL|ADD|SUB|AND|OR|SHL)' found/unknown-Segmentation-fault.crash.mir) == 1))
}

test_finds_invalid_output() {
  compiler 'mirlab print "$1" | sed -E "s/(G_MUL %[0-9]+), %[0-9]+/\1/"; exit'
  expect 1 mirlab fuzz --out found --against ./cc.sh --only mul_to_shl --functions 4
  grep -q G_MUL found/*.invalid-output.mir
}

test_learns_what_an_older_compiler_lacks() {
  compiler 'if grep -q " nsw " "$1"; then
    echo "error: $1:1:1: unknown machine instruction name '"'nsw'"'" >&2; exit 1; fi'
  expect 0 mirlab fuzz --out found --against ./cc.sh --only mul_to_shl --functions 200 --json
  has out '"functions":200'
}

test_mutates_a_corpus() {
  cat >corpus.mir <<'EOF'
---
name: f
body: |
  bb.0:
    %0:_(s64) = COPY $x0
    %1:_(s64) = G_CONSTANT i64 81985529216486895
    %2:_(s64) = G_UMULH %0, %1
    $x0 = COPY %2
...
EOF
  compiler 'grep -q 81985529216486895 "$1" && kill -SEGV $$'
  expect 0 mirlab fuzz --out plain --against ./cc.sh --functions 64
  expect 1 mirlab fuzz --out found --against ./cc.sh --functions 12 corpus.mir
  grep -q 81985529216486895 found/*.crash.mir
}

test_an_interruption_leaves_the_findings_whole() {
  wrong_rules
  mirlab fuzz --out found --rules wrong.rules --only lacks_a_guard --seconds 0 >out &
  until grep -qs lacks_a_guard out; do kill -0 $! && sleep 0.05 || return; done
  kill -TERM $!
  wait $! || true
  has out '1 finding'
  mirlab verify found/lacks_a_guard.wrong-code.mir
}

test_a_loose_zero_with_two_uses_is_no_fault() {
  local file=$ROOT/cases/rules/fuzzed.mir
  mirlab combine "$file" -o after.mir
  expect 3 mirlab equiv "$file" after.mir --function uses_of_a_loose_zero_need_not_agree
}

test_wrong_usage() {
  expect 2 mirlab fuzz
  has err '--out DIR'
  expect 2 mirlab fuzz --out found --shard 3/2
  has err '--shard takes K/N'
  expect 2 mirlab fuzz --out found --against ./missing
  has err "cannot run './missing'"
  expect 2 mirlab fuzz --out found --against false
  has err 'fails on a function that does nothing'
  touch file
  expect 2 mirlab fuzz --out file/found
  has err 'cannot make'
}

run_tests
