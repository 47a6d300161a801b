#!/usr/bin/env bash
# The named parts of a rule, in each command that takes or shows a rule's name.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

write_files() {
  cat >my.rules <<'RULES'
rule twice
# Bytes.
part swap
  %s = G_BSWAP %x
  %r = G_BSWAP %s
=>
  replace %r, %x
# Bits.
part reverse
  %s = G_BITREVERSE %x
  %r = G_BITREVERSE %s
=>
  replace %r, %x
RULES
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    %0:_(s32) = COPY $w0' \
    '    %1:_(s32) = G_BSWAP %0' '    %2:_(s32) = G_BSWAP %1' '    %3:_(s32) = G_BITREVERSE %2' \
    '    %4:_(s32) = G_BITREVERSE %3' '    $w0 = COPY %4' >in.mir
}

test_switches_take_a_part_or_the_whole() {
  write_files
  expect 0 mirlab combine in.mir --rules my.rules --only twice --stats
  has err '2 twice'
  expect 0 mirlab combine in.mir --rules my.rules --only twice.swap
  lacks out G_BSWAP
  has out G_BITREVERSE
  expect 0 mirlab combine in.mir --rules my.rules --only twice --disable twice.swap
  has out G_BSWAP
  lacks out G_BITREVERSE
  expect 2 mirlab combine in.mir --rules my.rules --only twice.neither
  has err "there is no rule or group 'twice.neither'"
}

test_a_users_rule_replaces_all_parts() {
  write_files
  sed -i 's/twice/match_ands/' my.rules
  expect 0 mirlab combine in.mir --rules my.rules --only match_ands.swap
  expect 2 mirlab combine in.mir --rules my.rules --only match_ands.floats
}

test_explain_shows_one_part() {
  write_files
  expect 0 mirlab explain twice.swap --rules my.rules
  has out '# Bytes.'
  lacks out Bits
  expect 0 mirlab explain in.mir --rules my.rules --why-not twice.swap
  has out 'twice.swap fires'
  expect 0 mirlab explain in.mir --rules my.rules --why-not twice.swap --disable twice.swap
  has out 'the rule is disabled'
}

test_prove_counts_the_rule_once_and_names_the_wrong_part() {
  write_files
  sed -i '$s/%x/%s/' my.rules
  expect 1 mirlab prove my.rules
  has out '  proved        twice.swap'
  has out '  refuted       twice.reverse'
  has out '1 rule: 0 proved, 1 refuted'
  expect 0 mirlab prove my.rules --only twice.swap
}

test_coverage_names_a_part_that_never_fires() {
  write_files
  sed -i '1i # RUN: mirlab combine %s --disable twice.reverse' in.mir
  expect 1 mirlab test in.mir --rules my.rules --coverage
  has err 'my.rules:9:1: error: no test fires twice.reverse'
  lacks err twice.swap
}

test_parts_need_names_of_their_own() {
  write_files
  sed 's/part reverse/part swap/' my.rules >same.rules
  sed '/part swap/d' my.rules >unnamed.rules
  for file in same unnamed; do
    expect 2 mirlab prove $file.rules
    has err 'of different names, and no form above the first'
  done
}

test_older_files_may_use_the_new_words_as_names() {
  write_files
  printf '%s\n' 'define part = 32' 'define range_span(T) = bits(T)' 'group floats = part' \
    'rule part' '%s = G_BSWAP %x' '%r = G_BSWAP %s' 'if range_span(%r) == part' 'or' \
    '%s = G_BITREVERSE %x' '%r = G_BITREVERSE %s' '=>' 'replace %r, %x' >old.rules
  expect 0 mirlab combine in.mir --rules old.rules --only floats --stats
  has err '2 part'
}

run_tests
