#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# rule LINE...: writes a rule named `it`.
rule() { printf '%s\n' 'rule it' "$@" >it.rules; }

proves() {
  rule "$@"
  expect 0 mirlab prove it.rules
  has out '1 rule: 1 proved'
}

# refuted FAULT: it.rules is refuted, and the counterexample's own RUN lines replay it.
refuted() {
  rm -rf wrong
  expect 1 mirlab prove it.rules --out wrong "${@:2}"
  has out "$1"
  has out '1 refuted'
  cp out report
  expect 0 mirlab test wrong
}

refutes() {
  rule "${@:2}"
  refuted "$1"
}

# mutant NAME SED-SCRIPT: a built-in rule with a change.
mutant() {
  cat "$ROOT"/combiner/rules/*.rules "$ROOT"/targets/*/*.rules | sed -n "/^rule $1\$/,/^\$/p" >original
  sed "$2" original >it.rules
  ! cmp -s original it.rules
}

test_the_built_in_rules_hold() {
  expect 0 mirlab prove
  has out 'proved        shift_of_shifted_logic_chain'
  has out 'in C and not proved'
}

test_saturating_shifts_do_not_distribute() {
  mutant shift_of_shifted_logic_chain 's/G_ASHR/& G_USHLSAT/'
  refuted 'wrong value'
  has report 'SHIFT = G_USHLSAT'
}

test_the_shifts_must_sum_to_less_than_the_width() {
  mutant shift_of_shifted_logic_chain 's/SUM < bits(T) and //'
  refuted 'new poison'
}

test_the_sum_of_the_shifts_must_fit_its_type() {
  mutant shift_of_shifted_logic_chain 's/ and fits(A, SUM)//'
  refuted 'wrong value'
}

test_negation_may_not_keep_nuw() {
  mutant mul_by_neg_one 's/ & ~nuw//'
  refuted 'new poison'
  has report '%r:_(s8) = nuw G_SUB'
  expect 0 mirlab run wrong/mul_by_neg_one.wrong.mir
  has out poison
  expect 1 mirlab combine wrong/mul_by_neg_one.mir --rules it.rules --check
  has err 'rule mul_by_neg_one broke'
}

test_reports_the_widths() {
  proves '%r = G_XOR %x, %x' '=>' '%r = G_CONSTANT 0'
  has out '1-4,8 bits, vectors'
  expect 0 mirlab prove it.rules --thorough --json
  has out '"widths":[[1,2,3,4,8,16,32,64]]'
}

test_tries_the_sizes_that_a_rule_compares_with() {
  local guard
  for guard in 'bits(T) == 24' 'bits(T) > 64' 'lanes(T) == 8'; do
    refutes 'wrong value' '%r:_(T) = G_ADD %x, %y' "if $guard or bits(T) == 1" '=>' '%r = G_XOR %x, %y'
  done
  refutes 'wrong value' '%r:_(T) = G_SHL %x, C' 'if uint(C) < bits(T)' '=>' '%r = G_SHL %x, C & 31'
  refutes 'wrong value' '%r = G_ADD %x, C...' 'if C[0] == 0 and C[1] == 0' '=>' 'replace %r, %x'
}

test_rounding_may_not_become_looser() {
  rule '%r = G_FDIV %x, %y' '=>' '%r = arcp G_FDIV %x, %y'
  expect 1 mirlab prove it.rules
  has out 'loosens rounding'
  proves '%r = G_FADD %x, %y' '=>' '%r = {flags(%r)} G_FADD %y, %x'
}

test_finds_new_undefined_behaviour() {
  refutes 'new undefined behaviour' '%r = G_SUB %x, %x' '=>' '%r = G_UREM %x, %x'
}

test_inputs_may_be_poison() {
  refutes 'new poison' '%r:_(s1) = G_SELECT %c:_(s1), %x, 0' '=>' '%r = G_AND %c, %x'
  has report '%x:_(s1) is poison'
  proves '%r:_(s1) = G_SELECT %c:_(s1), %x, 0' 'if never_poison(%x)' '=>' '%r = G_AND %c, %x'
}

test_inputs_may_be_undef_on_request() {
  proves '%r:_(s8) = G_MUL %x, 2' '=>' '%r = G_ADD %x, %x'
  refuted '%x:_(s8) is undef' --undef
}

test_a_loose_splat_may_have_undef_lanes() {
  proves '%r = G_MUL %x, %zero is 0' '=>' 'replace %r, %zero'
  refutes G_IMPLICIT_DEF '%r = G_MUL %x, %zero is loose 0' '=>' 'replace %r, %zero'
  has report 'and replaces %r by %zero'
}

test_constants_differ_by_lane() {
  refutes 'wrong value' '%r = G_ADD %x, C...' '=>' '%r = G_ADD %x, C[0]'
  has report '<2 x s8>'
}

test_tries_a_width_that_the_rule_asks_about() {
  refutes 's64' '%r:_(T) = G_ADD %x, 0' '=>' '%r = G_ADD %x, bits(T) == 64 ? 1 : 0'
}

test_tries_a_width_at_which_the_numbers_matter() {
  refutes 's32' '%r = G_AND %x, 65535' '=>' 'replace %r, %x'
  refutes 's32' '%r = G_LSHR %x, C' 'if uint(C) == 31' '=>' '%r = G_CONSTANT 0'
}

test_tries_pointers() {
  refutes 'ill-formed' '%r = G_ICMP intpred(eq), %x, %y' '=>' '%a = G_UMAX %x, %y' \
    '%b = G_UMIN %x, %y' '%r = G_ICMP intpred(eq), %a, %b'
  has report '(p'
}

test_tries_both_byte_orders() {
  local pattern=('%v:_(<2 x s8>) = G_BUILD_VECTOR %a, %b' '%r:_(s16) = G_BITCAST %v')
  refutes 'big-endian' "${pattern[@]}" '=>' '%r = G_MERGE_VALUES %a, %b'
  proves "${pattern[@]}" 'if not big_endian' '=>' '%r = G_MERGE_VALUES %a, %b'
}

test_tries_each_predicate_and_order() {
  proves '%r = G_ICMP intpred(P), %x, %y' '=>' '%r = G_ICMP swapped(P), %y, %x'
  refutes 'wrong value' '%r = G_ICMP intpred(P), %x, %y' '=>' '%r = G_ICMP P, %y, %x'
  refutes 'wrong value' '%r = either G_SUB %x, 0' '=>' 'replace %r, %x'
}

test_tries_each_mask() {
  local shuffle='%r = G_SHUFFLE_VECTOR %a:_(T), %b, shufflemask(M...)'
  local result='%r = G_SHUFFLE_VECTOR %a, %a, shufflemask(M...)'
  proves "$shuffle" 'if all(M < lanes(T))' '=>' "$result"
  refutes 'wrong value' "$shuffle" 'if all(M <= lanes(T))' '=>' "$result"
}

test_trusts_only_what_a_question_promises() {
  proves '%r = G_AND %x, %y' 'if known_one(%y) == -1' '=>' 'replace %r, %x'
  refutes 'wrong value' '%r = G_AND %x, %y' 'if known_zero(%y) == 0' '=>' 'replace %r, %x'
  refutes 'is true' '%r = G_FREEZE %x' 'if defined_by(%x, G_FREEZE)' '=>' 'replace %r, %x'
}

test_others_may_read_a_frozen_value() {
  local rest=('%r = G_XOR %f, -1' '=>' '%n = G_XOR %x, -1' '%r = G_FREEZE %n')
  proves '%f = one_use G_FREEZE %x' "${rest[@]}"
  refutes 'wrong value' '%f = G_FREEZE %x' "${rest[@]}"
}

test_finds_ill_formed_results() {
  refutes 'ill-formed' '%r:_(T) = G_ADD %x, 0' '=>' '%r = G_SEXT_INREG %x, bits(T)'
  refutes 'old value' '%a = one_use G_XOR %x, %y' '%r = G_XOR %a, %z' '=> in_place' \
    '%t = G_XOR %a, %z' '%a = G_XOR %y, %x' '%r = COPY %t'
}

test_floats() {
  proves '%r = G_FADD %x, -0.0' '=>' 'replace %r, %x'
  refutes 'wrong value' '%r = G_FADD %x, 0.0' '=>' 'replace %r, %x'
}

test_fusing_needs_its_flag_and_the_right_sum() {
  rule '%m = contract G_FMUL %x, %y' '%r = contract G_FADD %m, %z' '=>' '%r = G_FMA %x, %y, %z'
  expect 0 mirlab prove it.rules
  has out '0 proved, 1 allowed by fast-math'
  sed -i 's/G_FADD/G_FSUB/' it.rules
  expect 1 mirlab prove it.rules
  has out 'even where nothing rounds'
  refutes 'wrong value' '%m = G_FMUL %x, %y' '%r = G_FADD %m, %z' '=>' '%r = G_FMA %x, %y, %z'
}

test_a_rule_that_can_never_match() {
  rule '%r = G_ADD %x, C' 'if C & 1 == 0 and C & 3 == 3' '=>' 'replace %r, %x'
  expect 1 mirlab prove it.rules
  has out 'never matches'
  rule '%e = G_ZEXT %x:_(T)' '%r:_(T) = G_ADD %e, 0' '=>' 'replace %r, %x'
  expect 1 mirlab prove it.rules
  has out 'never matches'
}

test_what_is_not_decided_is_not_proved() {
  rule '%r = G_ADDRSPACE_CAST %x' '=>' '%r = G_ADDRSPACE_CAST %x'
  expect 3 mirlab prove it.rules
  has out 'has no meaning'
  rule "for "{A,B,C,D}" in $(seq -s ' ' 64)" '%r = G_ADD %x, 0' '=>' 'replace %r, %x'
  expect 3 mirlab prove it.rules
  rule '%r:_(<60000 x s64>) = G_ADD %x, 0' '=>' 'replace %r, %x'
  expect 3 mirlab prove it.rules
  expect 3 mirlab prove --only load_or_combine
  has out 'it is written in C'
}

test_the_report_does_not_depend_on_the_jobs() {
  mutant shift_of_shifted_logic_chain 's/SUM < bits(T) and //'
  expect 1 mirlab prove it.rules --json --jobs 1
  mv out one
  expect 1 mirlab prove it.rules --json --jobs 3
  cmp one out
}

test_bad_input() {
  expect 2 mirlab prove --only no_such_rule
  expect 2 mirlab prove missing.rules
  rule '%r = G_ADD %x' '=>' 'replace %r, %x'
  expect 2 mirlab prove it.rules
  has err 'it.rules:2:'
  echo '[1, 2' >bad.json
  expect 2 mirlab prove bad.json
  expect 2 mirlab prove "$ROOT/tests/data/combine.td" --tblgen ./missing
  has err 'cannot find'
}

test_tablegen_rules() {
  expect 1 mirlab prove "$ROOT/tests/data/combine.json" --out wrong
  for proved in absorbs masks_a_byte refuses_flags; do has out "proved        $proved"; done
  for wrong in keeps_root_flags clears_flags_in_vain; do has out "refuted       $wrong"; done
  has out 'at combine.td:4,'
  has out 'does not cover G_LOAD'
  has out '7 rules: 3 proved, 2 refuted, 2 skipped'
  expect 0 mirlab test wrong
  expect 2 mirlab prove "$ROOT/tests/data/combine.json" --only has_code
  has err 'it has C++'
}

test_tablegen_is_given_what_the_file_lacks() {
  printf '#!/bin/sh\ncat >input; echo "$@" >words; cat "%s"\n' "$ROOT/tests/data/combine.json" >tblgen
  chmod +x tblgen
  touch my.td
  expect 0 mirlab prove my.td --tblgen ./tblgen -I headers --only absorbs
  has words '--dump-json -Iheaders'
  has input 'include "llvm/Target/GlobalISel/Combine.td"'
  printf '#!/bin/sh\necho "my.td:1:1: error: no" >&2; exit 1\n' >tblgen
  expect 2 mirlab prove my.td --tblgen ./tblgen
  has err 'my.td:1:1: error: no'
}

run_tests
