#!/usr/bin/env bash
# `mirlab export`. tests/oracle/export_llc.py builds and runs what it writes.
source "$(dirname "$0")/lib.sh"

# rule NAME LINE...: adds a rule to my.rules.
rule() { printf '%s\n' "rule $1" "${@:2}" >>my.rules; }

swap_rule() {
  rule swap '%m = one_use G_FSUB %x, %y' '%r = nsz G_FNEG %m' '=>' '%r = G_FSUB %y, %x'
}

masks_rule() {
  rule masks '%a = either G_AND %x, C1' '%r:_(T) = G_AND %a, C2' \
    'if C1 & C2 != 0 and allowed(G_AND, T)' '=>' '%r = G_AND %x, C1 & C2'
}

test_the_files_of_a_plugin() {
  swap_rule
  expect 0 mirlab export my.rules --out 'my plugin'
  has out '1 rule: 1 exported'
  has out "make -C 'my plugin' check"
  cd 'my plugin'
  has Plugin.cpp exported-combiner
  has Makefile tests/swap.mir
  has tests/swap.mir '-load %S/../plugin.so -run-pass=exported-combiner'
  has CombineHelpers.h 'bool isDirect('
  lacks CombineHelpers.h 'struct Number'
}

test_the_exported_cpp_is_proved_when_read_back() {
  expect 0 mirlab export "$ROOT/examples/discovered.rules" --pass riscv-postlegalizer-combiner \
    --only sext_inreg_of_add_absorbs_sext_inreg --out plugin
  expect 0 mirlab prove plugin/Combines.td
}

test_a_pattern_applies_only_if_the_flags_are_the_roots() {
  swap_rule
  expect 0 mirlab export my.rules --out dropped
  has dropped/Combines.td "(G_FNEG \$r, \$m, (MIFlags FmNsz))"
  has dropped/Combines.td 'B.buildFSub('
  lacks dropped/Combines.td '(apply'
  rm my.rules
  rule kept '%a = G_AND %x, %y' '%o = G_OR %x, %y' '%r = G_ADD %a, %o' '=>' '%r = {flags(%r)} G_ADD %x, %y'
  expect 0 mirlab export my.rules --out kept
  has kept/Combines.td "(apply (G_ADD \$r, \$x, \$y))"
}

test_a_pattern_reads_no_result_that_the_match_does_not() {
  rule other '%v = G_BUILD_VECTOR %x, %x' '%a, %b = G_UNMERGE_VALUES %v' '%r = G_BSWAP %b' \
    '=> pattern' '%r = G_BSWAP %a'
  expect 0 mirlab export my.rules --out out.d
  lacks out.d/Combines.td '(apply'
}

# LLVM turns `nsw G_SUB 0, (x & 1)` into `nsw G_SEXT_INREG`.
test_a_stray_flag_of_the_root_is_not_copied() {
  rule stray '%a = G_AND %x, 1' '%r = G_SEXT_INREG %a, 1' '=>' '%r = G_SUB 0, %a'
  expect 0 mirlab export my.rules --out out.d
  has out.d/Combines.td 'B.buildSub('
}

test_copies_are_passed_only_on_request_and_where_that_is_safe() {
  rule spread '%o = G_OR %x, %y' '%a = G_AND %x, %z' '%r = either G_AND %o, %a' '=>' 'replace %r, %a'
  expect 0 mirlab export my.rules --out exact
  has exact/Combines.td "isDirect(\${o}, \${a}) && isSame(\${x}, \${x2})"
  lacks exact/Combines.td GICombinePatFrag # its C++ would see the first order's operands
  expect 0 mirlab export my.rules --out plain --idiomatic
  has plain/Combines.td GICombinePatFrag
  lacks plain/Combines.td '[{'
  rule early '%o = G_OR %x, %y' '%r = G_AND %o, %x' '=>' 'replace %r, %x'
  expect 0 mirlab export my.rules --out plain --idiomatic --only early
  has plain/Combines.td "isSame(\${x}, \${x2})" # TableGen could compare before it has the G_OR
  rule hidden '%r = G_SELECT %c, %x, %x' '=>' 'replace %r, %x'
  expect 0 mirlab export my.rules --out plain --idiomatic --only hidden
  has plain/Combines.td "isSame(\${x}, \${x2})"
}

test_a_pattern_has_no_number_where_the_rule_is_for_wide_types() {
  local number=0 root
  for root in '%r:_(s128) = G_SUB -1, %x' $'%r:_(T) = G_SUB -1, %x\nif bits(T) > 64' '%r = G_SUB -1, %x'; do
    rule "not$((++number))" "$root" '=>' '%r = G_XOR %x, -1'
    expect 0 mirlab export my.rules --out "$number" --idiomatic --only "not$number"
  done
  has 1/Combines.td isConst
  has 2/Combines.td isConst
  has 3/Combines.td "(G_SUB \$r, -1, \$x)"
}

test_numbers_never_wrap_and_may_have_no_value() {
  rule odd '%r:_(T) = G_ADD %x, C' 'if bits(T) - 65 < 0 and 7 / uint(C) > uint(C) * uint(C)' '=>' \
    '%r = G_SUB %x, -C'
  expect 0 mirlab export my.rules --out out.d
  tr -s ' \n' ' ' <out.d/Combines.td >code
  has code 'int64_t(T.getScalarSizeInBits()) - 65 >= 0'
  has code 'asUnsigned(C) * asUnsigned(C) >= quotient(7, asUnsigned(C), NoValue) || NoValue'
}

test_the_tests_cover_each_order_and_guard() {
  masks_rule
  swap_rule
  expect 0 mirlab export my.rules --tests --out cases
  lacks out 'no function'
  for name in masks masks_vector masks_commuted_a masks_not_guard1; do
    has cases/masks.mir "CHECK-LABEL: name: $name"
  done
  has cases/masks.aarch64-postlegalizer-combiner.mir '# Stopped by allowed(G_AND, T)'
  [[ ! -e cases/Makefile ]]
  expect 0 mirlab test cases --rules my.rules --coverage --mutate
  cp -r cases before
  expect 0 mirlab test cases --rules my.rules --update
  diff -r before cases
}

test_a_case_that_has_no_function_is_named() {
  rule implied '%r:_(s32) = G_ADD %x, 0' 'if is_scalar(%x)' '=>' 'replace %r, %x'
  rule elsewhere '%r = G_SUB %x, 0' 'if target_has(zbb)' '=>' 'replace %r, %x'
  expect 0 mirlab export my.rules --tests --out cases
  has out "no function was found for 2 of the tests' cases"
  has cases/implied.mir 'implied_not_guard1, which only this would stop: is_scalar(%x)'
  has err 'my.rules:6:6: warning: elsewhere has no test'
}

test_the_tests_of_built_in_rules_pass() {
  expect 0 mirlab export --only sub_to_add,match_selects.sum,redundant_and,mulo_by_0 --tests --out cases
  has out '4 rules: 4 exported'
  expect 0 mirlab test cases
  has cases/match_selects_sum.mir G_SELECT
}

test_another_target_and_its_features() {
  rule bits '%r = G_UREM %x, C' 'if is_power_of_two(C) and target_has(zbb)' '=>' '%r = G_AND %x, C - 1'
  expect 0 mirlab export my.rules --tests --out cases --pass riscv-postlegalizer-combiner --mattr +zbb
  has cases/bits.mir '-mtriple=riscv64 -mattr=+zbb -run-pass=riscv-postlegalizer-combiner'
  expect 0 mirlab test cases --rules my.rules --coverage --mutate
  expect 2 mirlab export my.rules --out cases --mattr '+zbb; date'
}

test_a_refuted_rule_is_refused() {
  rule wrong '%r = G_SUB %x, %y' '=>' '%r = G_SUB %y, %x'
  expect 1 mirlab export my.rules --out none
  has err 'error: cannot export wrong: it is refuted'
  [[ ! -e none ]]
  swap_rule
  expect 1 mirlab export my.rules --out some --json
  has out '{"name":"swap","exported":true,"proved":true,"records":["swap_rule"]}'
  lacks some/Combines.td wrong
}

test_what_has_no_translation_is_refused_at_its_place() {
  rule list '%r = G_BUILD_VECTOR %p...' '=>' '%r = G_BUILD_VECTOR %p...'
  rule guard '%r = G_ADD %x, 0' 'if bits(%x) > 1 and shows_undef(%x)' '=>' 'replace %r, %x'
  rule query '%r = G_ADD %x, 0' 'if legal(G_ZEXT, %x)' '=>' 'replace %r, %x'
  expect 3 mirlab export my.rules --out none
  has err 'my.rules:2:21: error: cannot export list: lists'
  has err "my.rules:7:21: error: cannot export guard: 'shows_undef(%x)' has no translation"
  has err 'my.rules:12:4: error: cannot export query: LLVM must be asked'
  has out '3 rules: 0 exported, 3 refused'
}

test_a_rule_that_is_not_fully_proved_says_so() {
  expect 0 mirlab export --only simplify_neg_minmax --out out.d
  has err 'simplify_neg_minmax is exported, but NOT fully proved'
  has out '(1 not fully proved)'
  has out.d/Combines.td '// NOT FULLY PROVED'
}

test_names_and_comments_stay_text() {
  printf '# }] \rdef x;\r\n' >my.rules
  rule def '%root = G_XOR %0, MRI' '%class = G_XOR %root, CHECK' 'if (MRI != 0 # RUN: false' ')' \
    '=>' '%class = G_XOR %0, MRI ^ CHECK'
  expect 0 mirlab export my.rules --out out.d
  has out.d/Combines.td '// }]  def x;'
  has out.d/Combines.td 'def def_rule :'
  has out.d/Combines.td "(G_XOR \$root2, \$v0, \$mri)"
  has out.d/Combines.td 'APInt Mri;'
  lacks out.d/tests/def.mir 'RUN: false'
}

test_no_name_hides_one_of_llvms() {
  rule hiding '%l_l_t = G_XOR %a_p_int, C' '%n_a_n = G_XOR %l_l_t, D' \
    'if uses(%l_l_t) > uses(%a_p_int) and uses(%l_l_t) < uses(%n_a_n)' '=>' '%n_a_n = G_XOR %a_p_int, C ^ D'
  expect 0 mirlab export my.rules --out out.d
  for name in Llt APInt2 Nan; do has out.d/Combines.td "Register $name ="; done
}

test_a_rule_that_would_hang_llc_gets_a_warning() {
  rule endless '%r = G_MUL %x, %y' '=>' '%r = G_MUL %y, %x'
  expect 0 mirlab export my.rules --out out.d
  has err 'my.rules:1:6: warning: endless loops with itself'
}

test_make_names_the_llvm_that_it_lacks() {
  swap_rule
  expect 0 mirlab export my.rules --out out.d
  expect 2 make -C out.d LLVM_CONFIG=false
  has err "'false' finds no llvm-tblgen of LLVM 22"
}

test_only_its_own_files_are_replaced() {
  swap_rule
  echo mine >Makefile
  expect 2 mirlab export my.rules --out .
  has err "./Makefile was not written by 'mirlab export'"
  has Makefile mine
  [[ ! -e Combines.td && ! -e tests ]]
  expect 0 mirlab export my.rules --out out.d
  touch -d 2000-01-01 out.d/Plugin.cpp
  masks_rule
  expect 0 mirlab export my.rules --out out.d
  has out.d/Combines.td masks
  [[ out.d/Plugin.cpp -ot my.rules ]]
  expect 2 mirlab export my.rules
}

run_tests
