#!/usr/bin/env bash
# Rules, answers, a target description and findings of version 0.1 give the results that they gave.
source "$(dirname "$0")/lib.sh"

STORED=$ROOT/tests/data/0.1

# code_from NAME OPTION...: combines NAME.mir with the rules of NAME.rules alone, into `code`.
code_from() {
  local stem=$STORED/$1
  shift
  expect 0 mirlab combine "$stem.mir" --rules "$stem.rules" "$@" \
    --only "$(sed -n 's/^rule //p' "$stem.rules" | xargs | tr ' ' ,)"
  diff /dev/null err
  grep -E '^(name:|    [^ ])' out >code
}

test_built_in_rules_with_answers() {
  code_from built-in --answers "$STORED/aarch64.answers"
  diff "$STORED/built-in.expected" code
  code_from built-in --answers "$STORED/amdgpu.answers"
  diff "$STORED/built-in.expected" code >changes || true
  diff "$STORED/amdgpu.expected-diff" changes
}

test_the_rest_of_the_rule_language() {
  code_from other
  diff "$STORED/other.expected" code
  expect 0 mirlab combine "$STORED/other.mir" --rules "$STORED/other.rules" --only stored_group
  has out 'G_SUB %v, %v'
  lacks out G_FMUL
}

test_target_description() {
  expect 0 mirlab print "$STORED/toy.mir" --target-file "$STORED/toy.target"
  diff "$STORED/toy.expected" out
}

test_findings_still_show_their_faults() {
  expect 1 mirlab test "$STORED/findings/swapped_difference.wrong-code.mir"
  has out 'wrong value'
  expect 1 mirlab test "$STORED/findings/endless_swap.hang.mir"
  has out "endless_swap"
}

test_a_campaign_resumes() {
  cp -R "$STORED/findings" "$STORED/faulty.rules" .
  expect 1 mirlab fuzz --out findings --rules faulty.rules --only swapped_difference,endless_swap \
    --functions 300 --jobs 1
  has findings/.progress-1-1of1 'next-stream: 2'
  diff -r -x '.progress*' "$STORED/findings" findings
}

run_tests
