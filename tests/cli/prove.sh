#!/usr/bin/env bash
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# rule LINE...: writes a rule named `it`.
rule() { printf '%s\n' 'rule it' "$@" >it.rules; }

proves() {
  rule "$@"
  expect 0 mirlab prove it.rules --timeout 30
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

test_a_wrong_inbounds_shows_in_a_run() {
  refutes 'new poison' '  %r = nusw G_PTR_ADD %p, %x' '=>' '  %r = inbounds G_PTR_ADD %p, %x'
  expect 1 mirlab equiv --triple aarch64 wrong/it.mir wrong/it.wrong.mir
}

# mutant NAME SED-SCRIPT: a built-in rule with a change.
mutant() {
  cat "$ROOT"/combiner/rules/*.rules "$ROOT"/targets/*/*.rules | sed -n "/^rule $1\$/,/^\$/p" >original
  sed "$2" original >it.rules
  ! cmp -s original it.rules
}

# .ci/run proves them at all types.
test_the_built_in_rules_hold_at_narrow_types() {
  expect 3 mirlab prove --types 's1,s3,s8,s16,p0,<2 x s8>' --timeout 1
  has out 'proved        shift_of_shifted_logic_chain'
  has out 'in C and not proved'
  lacks out refuted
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
  has out '1-6,8,12,16,24,32,64,128 bits, vectors'
  expect 0 mirlab prove it.rules --thorough --undef --json
  has out '"widths":[[1,2,3,4,5,6,8,12,16,24,32,64,128]]'
  for type in s128 '16 x s8>' '8 x s16>' '4 x s32>' '2 x s64>'; do has out "$type\""; done
}

test_types_narrow_a_run() {
  rule '%r:_(T) = G_BSWAP %x' '=>' '%r = G_ROTL %x, 8:_(T)'
  refuted s32
  expect 0 mirlab prove it.rules --types 's16, <8 x s16>' --json
  has out '"holds_at":["s16","\u003c8 x s16>"]'
  expect 3 mirlab prove it.rules --types s8
  has out 'matches nothing of the types'
  expect 2 mirlab prove it.rules --types 's16,word'
  has err "not 'word'"
}

test_each_type_of_a_rule_takes_each_usual_width() {
  refutes '%x:_(s32) is 0x0' '%c = G_CTLZ %x' '%r = G_AND %c, 31' 'if bits(%x) >= 8' '=>' 'replace %r, %c'
  refutes s128 '%a = G_AND %y, 63' '%r:_(T) = G_ROTR %x, %a' 'if is_power_of_two(constant(s32, bits(T)))' \
    '=>' '%r = G_ROTR %x, %y'
  refutes 'wrong value' '%a = G_UITOFP %x' '%r = G_FPTRUNC %a' '=>' '%r = G_UITOFP %x'
  refutes 's128' '%a = G_SHL %x, %m' '%r = G_LSHR %a, %n' \
    '=> if bits(%x) == 4 * bits(%m) and bits(%n) == 2 * bits(%m) and bits(%m) > bits(s16)' 'replace %r, %x' \
    '=>' '%r = G_LSHR %a, %n'
}

test_tries_the_types_that_a_rule_names() {
  local guard
  for guard in 'T == vector(4, s32)' 'T == <9 x s7>' 'bits(T) mod 50 == 49' 'lanes(T) - 1 == 10'; do
    refutes 'wrong value' '%r:_(T) = G_ADD %x, %y' "=> if $guard" '%r = G_XOR %x, %y' '=>' '%r = G_ADD %y, %x'
  done
}

test_what_no_typing_reaches_is_reported() {
  rule 'for OP in G_ADD G_SUB' '%r:_(T) = OP %x, 0' 'if OP == G_ADD' '=> if bits(T) < 1' \
    '%r = G_CONSTANT 5' '=>' 'replace %r, %x'
  expect 3 mirlab prove it.rules
  has out 'partly proved it'
  has out 'nothing reaches the row on line 2: G_SUB'
  has out 'nothing reaches the arrow on line 5: => if bits(T) < 1'
  expect 3 mirlab prove it.rules --json
  has out '{"part":"row","line":2,"text":"G_SUB"}'
}

test_an_arrow_may_be_for_another_rule_of_the_same_text() {
  printf '%s\n' 'rule a b' 'for OP in G_ADD G_MUL' '%r = OP %x, 0' '=> if OP == G_ADD' 'replace %r, %x' \
    '=>' '%r = G_CONSTANT 0' >it.rules
  expect 0 mirlab prove it.rules
}

test_types_that_are_only_tested_are_listed() {
  expect 3 mirlab prove --only combine_shuffle_vector_to_build_vector
  has out 'partly proved'
  has out 'it holds at <'
  grep -q 'it is only tested at .*<16 x s8>' out
}

test_products_and_quotients_at_real_widths() {
  proves '%r:_(s64) = G_UDIV %x, 10' '=>' '%q = G_UMULH %x, 0xCCCCCCCCCCCCCCCD' '%r = G_LSHR %q, 3'
  refutes 'wrong value' '%r:_(s64) = G_UDIV %x, 7' '=>' '%q = G_UMULH %x, 0x924924924924924A' '%r = G_LSHR %q, 2'
  proves '%r:_(s32) = G_SDIV %x, 5' '=>' '%f = G_FREEZE %x' '%q = G_SMULH %f, 0x66666667' \
    '%h = G_ASHR %q, 1' '%s = G_LSHR %h, 31' '%r = G_ADD %h, %s'
  proves '%a = G_MUL %x, %y' '%b = G_MUL %x, %z' '%r = G_ADD %a, %b' '=>' '%s = G_ADD %y, %z' '%r = G_MUL %x, %s'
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

test_inputs_may_be_undef() {
  refutes '%x:_(s8) is undef' '%r = G_MUL %x, 2' '=>' '%r = G_ADD %x, %x'
  proves '%r = G_MUL %x, 2' 'if never_undef_or_poison(%x)' '=>' '%r = G_ADD %x, %x'
  proves '%r = G_MUL %x, 2' '=>' '%f = G_FREEZE %x' '%r = G_ADD %f, %f'
  refutes 'other reads may differ' '%r = G_FREEZE %x' 'if never_poison(%x)' '=>' 'replace %r, %x'
  refutes 'other reads may differ' '%u = G_IMPLICIT_DEF' '%r = G_FREEZE %u' '=>' 'replace %r, %u'
}

test_an_input_may_be_undef_in_some_bits() {
  rule '%r = G_MUL %x, 3' '=>' '%s = G_SHL %x, 1' '%r = G_ADD %s, %x'
  expect 3 mirlab prove it.rules --out wrong
  has out 'only some of its bits are undef'
  expect 1 mirlab equiv --triple aarch64 wrong/it.mir wrong/it.wrong.mir
}

test_equal_defs_that_make_choices_do_not_excuse_a_rule() {
  refutes 'wrong value' '%a = G_ANYEXT %x' '%b = G_ANYEXT %y' '%r = G_OR %a, %b' 'if same_value(%a, %b)' \
    '=>' '%r = G_CONSTANT 0'
}

test_a_condition_may_not_become_wide() {
  rule '%t:_(s1) = G_TRUNC %c' '%r = G_SELECT %t, %x, %y' '=>' '%r = G_SELECT %c, %x, %y'
  refuted 'wide condition'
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

test_any_lane_of_a_loose_splat_may_be_undef() {
  refutes G_IMPLICIT_DEF '%r:_(<2 x s32>) = G_MUL %x, %v is loose 0' '=>' \
    '%r = G_SHUFFLE_VECTOR %v, %v, shufflemask(each[2] 0)'
}

# undecided REASON LINE...
undecided() {
  rule "${@:2}"
  expect 3 mirlab prove it.rules
  has out "$1"
}

test_the_old_code_cannot_choose_to_break_an_assumption() {
  undecided 'partly undef' '%v = G_BUILD_VECTOR %a, %b' '%r = G_MUL %x, %v is loose 0' '=>' 'replace %r, %v'
  undecided 'partly undef' '%e = G_ANYEXT %y' '%r = G_AND %x, %e is 0' '=>' '%r = G_CONSTANT 1'
  undecided 'one name' '%f = G_FADD %x, %z' '%r = G_FCMP floatpred(oeq), %f, %y' 'if same_value(%f, %y)' \
    '=>' '%r = G_CONSTANT true_value(%r)'
  undecided 'one name' '%f = G_FREEZE %x' '%g = G_FREEZE %y' '%r = G_SUB %f, %g' 'if %f == %g' \
    '=>' '%r = G_CONSTANT 0'
  refutes 'wrong value' '%a = G_FMUL %x, 1.0' '%r:_(s1) = G_FCMP floatpred(uno), %a, %a' \
    'if never_signaling_nan(%a)' '=>' '%r = G_IS_FPCLASS %x, 2'
}

test_a_named_constant_has_no_undefined_bits() {
  proves '%r = G_AND %x, %c is via_anyext 0' '=>' 'replace %r, %c'
  expect 0 mirlab fuzz --rules it.rules --only it --functions 2000 --out found
}

test_a_cast_that_gives_poison_is_no_constant() {
  rule '%r = G_AND %x, %c is C' '=>' '%r = G_OR %x, %c'
  local cast
  for cast in 'G_OR:nuw G_TRUNC %1' 'G_AND:nsw G_TRUNC %1' 'G_AND:nuw G_TRUNC %2' 'G_OR:nsw G_TRUNC %2' \
    'G_AND:nneg G_ZEXT %3'; do
    printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    %0:_(s8) = COPY $b0' '    %1:_(s32) = G_CONSTANT i32 255' \
      '    %2:_(s32) = G_CONSTANT i32 -1' '    %3:_(s4) = G_CONSTANT i4 -1' "    %4:_(s8) = ${cast#*:}" \
      '    %5:_(s8) = G_AND %0, %4' '    $b0 = COPY %5' ... >in.mir
    expect 0 mirlab combine in.mir --rules it.rules --only it
    has out "${cast%:*}"
  done
}

test_an_assertion_among_the_copies_may_give_poison() {
  refutes G_ASSERT_ZEXT '%f = via_copies G_FREEZE %x' '%r = G_FREEZE %f' '=>' 'replace %r, %f'
  proves '%f = G_FREEZE %x' '%r = G_FREEZE %f' '=>' 'replace %r, %f'
}

test_one_use_must_hold_all_the_way_to_the_root() {
  local rest=('%r = G_XOR %a, -1' '=>' '%n = G_XOR %x, -2' '%r = G_FREEZE %n')
  proves '%f = one_use G_FREEZE %x' '%a = one_use G_XOR %f, 1' "${rest[@]}"
  refutes 'wrong value' '%f = one_use G_FREEZE %x' '%a = G_XOR %f, 1' "${rest[@]}"
  refutes 'without one_use' '%a = one_use G_XOR %x, %y' '%b = G_ADD %a, 1' '%r = G_XOR %b, 0' '=> in_place' \
    '%a = G_AND %x, %y' '%t = G_XOR %x, %y' '%r = G_ADD %t, 1'
}

test_a_dead_instruction_has_no_undefined_behaviour() {
  proves '%r = G_ADD %x, 0' '=>' '%t = on_demand G_UDIV 1, %x' 'replace %r, %x'
}

test_an_uncommon_type_gets_fitting_partners() {
  mutant trunc_shift 's/<= 32 - bits(T)/<= 16/'
  refuted s24
  mutant i2p_to_p2i 's/if \(bits.*\)/if (\1) or is_vector(%r)/'
  refuted 'x p270>'
  mutant propagate_undef_shuffle_mask 's/all(M < 0)/& or bits(%r) > 64/'
  refuted 'x s65>'
}

test_vscale_is_not_zero() {
  proves '%v = G_VSCALE 1' '%r:_(s1) = G_ICMP intpred(ne), %v:_(s64), 0' '=>' '%r = G_CONSTANT 1'
}

test_a_list_of_several_types_does_not_match() {
  proves 'each %p = G_ZEXT %q' '%r = G_BUILD_VECTOR %p...' '=>' \
    '%v:_(with_element(%r, %q[0])) = G_BUILD_VECTOR %q...' '%r = G_ZEXT %v'
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    %0:_(s8) = COPY $b0' '    %1:_(s16) = COPY $h1' \
    '    %2:_(s32) = G_ZEXT %0' '    %3:_(s32) = G_ZEXT %1' '    %4:_(<2 x s32>) = G_BUILD_VECTOR %2, %3' \
    '    $d0 = COPY %4' ... >mixed.mir
  expect 0 mirlab combine mixed.mir --rules it.rules --only it
  has out '(<2 x s32>) = G_BUILD_VECTOR'
  sed 's/s16) = COPY $h1/s8) = COPY $b1/' mixed.mir >alike.mir
  expect 0 mirlab combine alike.mir --rules it.rules --only it
  has out '(<2 x s8>) = G_BUILD_VECTOR'
}

test_tries_long_lists() {
  refutes 'wrong value' 'each %u = G_IMPLICIT_DEF' '%r = G_BUILD_VECTOR %p..., %u...' '=>' \
    '%r = G_BUILD_VECTOR each[count(%p...)] (count(%u...) > 4 ? %u[0] : %p[index]), %u...'
  refutes '(s1)' '%a, %p... = G_UNMERGE_VALUES %x:_(s32)' '%r:_(s32) = G_ZEXT %a' '=>' \
    '%r = G_AND %x, low_bits(%x, max(bits(%a), 2))'
}

test_tries_the_types_that_go_with_the_widest() {
  refutes s256 '%t:_(U) = G_TRUNC %x:_(T)' '%r:_(T) = G_ZEXT %t' '=>' '%r = G_AND %x, low_bits(T, min(bits(U), 64))'
  mutant funnel_shift_overshift 's/uint(C) mod/uint(constant(s64, C)) mod/'
  refuted s128
  local guard
  for guard in 'uint(C) == 64' 'uint(C) == bits(T) or bits(T) > 64'; do
    refutes 'wrong value' '%b = G_BITCAST %x:_(T)' '%s = G_LSHR %b, scalar C' \
      '%r:_(T) = G_BUILD_VECTOR_TRUNC %b, %s' "if not big_endian and ($guard)" '=>' 'replace %r, %x'
  done
}

test_tries_a_number_however_a_type_comes_to_it() {
  refutes s48 '%r:_(T) = G_ADD %x, 0' '=>' 'let W = bits(T)' '%r = G_ADD %x, W == 48 ? 1 : 0'
  refutes p1 '%r:_(T) = G_SELECT %c, %x, %y' '=>' \
    '%r = G_SELECT %c, %x, has_pointers(T) and address_space(T) == 1 ? %x : %y'
  refutes 'wrong value' '%r = G_ADD %x, 0' '=>' '%r = G_ADD %x, uses(%x) > 255 ? 1 : 0'
}

test_tries_a_width_that_the_rule_asks_about() {
  refutes 's64' '%r:_(T) = G_ADD %x, 0' '=>' '%r = G_ADD %x, bits(T) == 64 ? 1 : 0'
}

test_tries_a_width_at_which_the_numbers_matter() {
  refutes 's24' '%r = G_AND %x, 65535' '=>' 'replace %r, %x'
  refutes 's32' '%r = G_LSHR %x, C' 'if uint(C) == 31' '=>' '%r = G_CONSTANT 0'
}

test_a_lane_index_may_have_another_targets_width() {
  proves '%w = G_INSERT_VECTOR_ELT %v, %x, %i:_(s32)' '%r = G_EXTRACT_VECTOR_ELT %w, %i' '=>' 'replace %r, %x'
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

test_tries_each_value_of_a_number_from_the_mask() {
  local head=('%r:_(<4 x s8>) = G_SHUFFLE_VECTOR %a:_(<4 x s8>), %b, shufflemask(M...)')
  local rest=('if all(M == LANE)' '=>' '%r = G_SHUFFLE_VECTOR %a, %a, shufflemask(M...)')
  for lane in 'greatest(M)' 'M[1]'; do
    proves "${head[@]}" "let LANE = $lane" 'if LANE < 4' "${rest[@]}"
    refutes 'wrong value' "${head[@]}" "let LANE = $lane" 'if LANE < 4 or LANE == 7' "${rest[@]}"
  done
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
  local flags
  for flags in : contract: :contract; do
    refutes 'wrong value' "%m = ${flags%:*} G_FMUL %x, %y" "%r = ${flags#*:} G_FADD %m, %z" '=>' \
      '%r = G_FMA %x, %y, %z'
  done
}

allowed() {
  rule "$@"
  expect 0 mirlab prove it.rules
  has out '1 allowed by fast-math'
}

test_a_fast_math_flag_allows_only_its_own_rewrites() {
  local cancels=('=>' 'replace %r, %x')
  refutes 'wrong value' '%a = G_FADD %x, %y' '%r = contract arcp G_FSUB %a, %y' "${cancels[@]}"
  allowed '%a = reassoc G_FADD %x, %y' '%r = reassoc nsz G_FSUB %a, %y' "${cancels[@]}"
  refutes 'even where nothing rounds' '%a = reassoc G_FADD %x, %y' '%r = reassoc nsz G_FADD %a, %y' "${cancels[@]}"
  local lacking
  for lacking in 'reassoc:reassoc' ':reassoc nsz' 'contract:contract nsz' 'afn:afn nsz'; do
    rule "%a = ${lacking%:*} G_FADD %x, %y" "%r = ${lacking#*:} G_FSUB %a, %y" "${cancels[@]}"
    expect 3 mirlab prove it.rules --types s32
  done
  local reciprocal=('=>' '%i = G_FDIV 1.0, %y' '%r = G_FMUL %x, %i')
  allowed '%r = arcp G_FDIV %x, %y' "${reciprocal[@]}"
  refutes 'wrong value' '%r = contract G_FDIV %x, %y' "${reciprocal[@]}"
}

test_reassociating_may_not_add_nsz() {
  local start=('%a = reassoc G_FMUL %x, %y' '%r = reassoc G_FMUL %a, %z' '=>' '%b = G_FMUL %y, %z')
  allowed "${start[@]}" '%r = {flags(%r) & nsz} G_FMUL %x, %b'
  undecided 'has nsz' "${start[@]}" '%r = nsz G_FMUL %x, %b'
}

test_fusing_keeps_the_sign_of_zero() {
  refutes 'wrong value' '%m = contract G_FMUL %x, %y' '%n = G_FNEG %m' '%r = contract G_FSUB %n, %z' '=>' \
    '%f = G_FMA %x, %y, %z' '%r = G_FNEG %f'
}

test_a_flag_may_not_spread_to_another_operation() {
  local pattern=('%a = G_FADD %x, %y' '%r = G_FMUL %a, %z' '=>')
  proves "${pattern[@]}" '%b = {flags(%a)} G_FADD %y, %x' '%r = {flags(%r) & contract} G_FMUL %z, %b'
  rule "${pattern[@]}" '%b = {flags(%r) & reassoc} G_FADD %y, %x' '%r = G_FMUL %z, %b'
  expect 3 mirlab prove it.rules
  has out 'a line that it replaces lacks'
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

run_tests
