#!/usr/bin/env bash
# mirlab combine, and what it says of bad rules.
source "$(dirname "$0")/lib.sh"

EXAMPLE=$ROOT/examples/shifts.mir

# refuses PLACE MESSAGE LINE...
refuses() {
  printf '%s\n' "${@:3}" >my.rules
  expect 2 mirlab combine "$EXAMPLE" --rules my.rules
  has err "my.rules:$1: error: "
  has err "$2"
  has err '^'
  [[ ! -s out ]]
}

test_a_malformed_rule_is_located() {
  refuses 2:8 "did you mean 'G_ADD'" 'rule r' '  %r = G_ADDD %x, %y' '=>' '  replace %r, %x'
  refuses 4:15 "'%z' is not defined" 'rule r' '  %r = G_ADD %x, %y' '=>' '  replace %r, %z'
  refuses 3:6 'a constant has no sign' 'rule r' '  %r = G_ADD %x, C' '  if C < 3' '=>' '  replace %r, %x'
  refuses 1:8 'the file needs a later one' 'format 2'
  refuses 3:262 'nest at most 256' 'rule r' '  %r = G_ADD %x, C' "  if $(printf '(%.0s' {1..300})"
}

test_a_rule_that_builds_invalid_code_is_located() {
  refuses 4:3 'ill-formed' 'rule r' '  %r = G_OR %x, %y' '=>' '  %r = G_ZEXT %x'
  has err 'shifts.mir:'
}

test_rules_that_loop_are_named() {
  printf '%s\n' 'rule there' '  %r = G_OR %x, %y' '=>' '  %r = G_XOR %x, %y' \
    'rule back' '  %r = G_XOR %x, %y' '=>' '  %r = G_OR %x, %y' >my.rules
  expect 2 mirlab combine "$EXAMPLE" --rules my.rules
  has err 'keep firing'
  has err 'rule there'
  has err 'rule back'
}

test_switches_take_names_groups_and_numbers() {
  for rules in mul_to_shl trivial_combines 14 13-15; do
    expect 0 mirlab combine "$EXAMPLE" --only "$rules"
    has out '%high:_(s32) = G_SHL'
    expect 0 mirlab combine "$EXAMPLE" --disable "$rules"
    has out G_MUL
  done
  expect 2 mirlab combine "$EXAMPLE" --only mul_to_sh
  has err "did you mean 'mul_to_shl'"
}

test_a_users_rule_replaces_the_built_in_one() {
  printf '%s\n' 'rule mul_to_shl' '  %r = G_MUL %x, 2' '=>' '  %r = G_ADD %x, %x' >my.rules
  expect 0 mirlab combine "$EXAMPLE" --rules my.rules
  has out G_MUL
}

test_a_users_definition_does_not_reach_the_built_in_rules() {
  echo 'define is_power_of_two(C) = false' >my.rules
  expect 0 mirlab combine "$EXAMPLE" --rules my.rules
  lacks out G_MUL
}

test_a_group_names_only_what_exists() {
  echo 'group mine = mul_to_shl no_such_rule' >my.rules
  expect 2 mirlab combine "$EXAMPLE" --rules my.rules --only mine
  has err "my.rules:1:25: error: there is no rule or group 'no_such_rule'"
}

test_invalid_input_is_not_combined() {
  sed 's/%both:_(s32)/%both:_(s64)/' "$EXAMPLE" >bad.mir
  expect 1 mirlab combine bad.mir -o result
  [[ ! -e result ]]
}

test_the_cases_fire_every_rule_and_need_every_guard() {
  expect 0 mirlab test "$ROOT/cases/rules" "$ROOT/cases/differences" --coverage --mutate
}

run_tests
