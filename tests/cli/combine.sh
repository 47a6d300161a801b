#!/usr/bin/env bash
# mirlab combine, and what it says of bad rules.
# shellcheck disable=SC2016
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

test_habits_from_elsewhere_get_advice() {
  local add='  %r = G_ADD %x, C'
  refuses 3:3 "is the line '=>' missing" 'rule r' "$add" '  %r = G_SUB %x, -C'
  refuses 3:3 'the root comes last' 'rule r' "$add" '  %x = G_SUB %y, %z'
  refuses 3:1 "the arrow is '=>'" 'rule r' "$add" '->'
  refuses 2:20 'a line of its own' 'rule r' "$add => replace %r, %x"
  refuses 1:3 "'rule my_name'" "$add"
  refuses 3:13 "write 'and'" 'rule r' "$add" '  if C != 0 && C != 1'
  refuses 3:6 "write 'not'" 'rule r' "$add" '  if !is_mask(C)'
  refuses 3:8 "expected '=='" 'rule r' "$add" '  if C = 0'
  refuses 3:6 "did you mean 'is_power_of_two'" 'rule r' "$add" '  if is_power_of_tw(C)'
  refuses 4:3 'a guard goes between' 'rule r' "$add" '=>' '  if C == 0'
  refuses 4:8 "write 'replace %r, %x'" 'rule r' "$add" '=>' '  %r = %x'
  refuses 2:14 'flags go before the opcode' 'rule r' '  %r = G_ADD nsw %x, %y'
  refuses 4:14 'flags go before the opcode' 'rule r' "$add" '=>' '  %r = G_SUB nsw %x, -C'
  refuses 2:6 "a bank needs a line 'target NAME'" 'rule r' '  %r:vgpr(s32) = G_ADD %x, %y'
  refuses 2:13 'no physical registers' 'rule r' "  %r = COPY \$w0"
  refuses 2:8 "a pointer's size" 'rule r' '  %r:_(p0) = G_PTR_ADD %p, 0'
  refuses 2:8 'G_SUB has 2 operands, not 1' 'rule r' '  %r = G_SUB %x'
}

# What is printed can be pasted on both sides of the arrow.
test_a_rule_may_be_pasted_mir() {
  local old=('%1:_(s1) = G_CONSTANT i1 true ; a comment'
    '%2:_(s32) = G_FCONSTANT float 0x3FB99999A0000000'
    '%3:_(s32) = G_FCONSTANT float 1.500000e+00'
    '%4:_(s32) = G_SELECT %1(s1), %2, %3')
  local new=('%5:_(s1) = G_CONSTANT i1 false' '%6:_(s16) = G_FCONSTANT half 0xH3C01'
    '%7:_(s32) = G_FPEXT %6(s16)' '%4:_(s32) = G_SELECT %5(s1), %7, %3')
  printf '%s\n' 'rule pasted' "${old[@]}" '=> private' "${new[@]}" >my.rules
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' "${old[@]/#/    }" "    \$s0 = COPY %4" >f.mir
  expect 0 mirlab combine f.mir --rules my.rules --only pasted
  for line in "${new[@]}"; do has out "$line"; done
  sed -i 's/A0000000/C0000000/' f.mir
  expect 0 mirlab combine f.mir --rules my.rules --only pasted
  lacks out G_FPEXT
}

test_shared_text_and_optional_lines_are_checked() {
  local result=('=>' '  replace %r, %x') root='  %r = G_ADD %a, 0'
  refuses 2:3 "a row for each of the rule's names" 'rule a b' '  %r = G_ADD %x, 0' "${result[@]}"
  refuses 2:13 'needs as many rows' 'rule a b' '  for OP in G_ADD' '  %r = OP %x, 0' "${result[@]}"
  refuses 5:1 "expected 'if', 'let' or '=>'" 'rule a' "$root" or "$root" 'rule b' "$root" '=>'
  refuses 2:3 'cannot be optional' 'rule a' '  %r = optional G_FREEZE %x' "${result[@]}"
  refuses 2:27 'may name one register' 'rule a' '  %a = optional G_ADD %x, %y' "$root"
  refuses 2:17 'cannot have an immediate' 'rule a' '  %a = optional G_SEXT_INREG %x, N' "$root"
  refuses 2:23 'no list of operands here' 'rule a' '  %r = G_BUILD_VECTOR %p..., %u...'
}

test_a_rule_that_builds_invalid_code_is_located() {
  refuses 4:3 'ill-formed' 'rule r' '  %r = G_OR %x, %y' '=>' '  %r = G_ZEXT %x'
  has err 'shifts.mir:'
}

test_lines_that_end_in_a_return_are_not_one_comment() {
  tr '\n' '\r' <"$ROOT/examples/negate.rules" >my.rules
  expect 2 mirlab combine "$EXAMPLE" --rules my.rules
  has err 'end in CR alone'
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
  sed -i '/^name:/a failsVerification: true' bad.mir
  expect 1 mirlab combine bad.mir
}

test_every_source_of_a_huge_phi_is_folded() {
  awk -v n=20000 'BEGIN {
    print "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $w0"
    print "    %x:_(s32) = COPY $w0\n    %c:_(s1) = G_TRUNC %x"
    for (i = 0; i < n; i++) {
      printf "    %%m%d:_(s32) = COPY %%x\n    G_BRCOND %%c, %%bb.%d\n  bb.%d:\n", i, n + 1, i + 1
    }
    printf "    RET_ReallyLR\n  bb.%d:\n    %%r:_(s32) = G_PHI %%m0, %%bb.0", n + 1
    for (i = 1; i < n; i++) printf ", %%m%d, %%bb.%d", i, i
    print "\n    $w0 = COPY %r\n    RET_ReallyLR implicit $w0\n..."
  }' >join.mir
  expect 0 mirlab combine join.mir
  has out '%x(s32), %bb.19999'
  lacks out 'COPY %x'
}

test_a_crowd_of_debug_uses_keeps_nothing_from_folding() {
  awk -v n=20000 'BEGIN {
    print "---\nname: f\nbody: |\n  bb.0:\n    %x:_(s32) = COPY $w0\n    %z:_(s32) = G_CONSTANT i32 0"
    for (i = 0; i < n; i++) print "    DBG_PHI %z, 1"
    for (i = 0; i < n; i++) printf "    %%a%d:_(s32) = G_ADD %%x, %%z\n    $w0 = COPY %%a%d\n", i, i
  }' >f.mir
  expect 0 mirlab combine f.mir
  lacks out G_ADD
  lacks out G_CONSTANT
}

test_a_copy_without_a_type_may_be_the_first_to_be_tried() {
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' "    %0:gpr32 = COPY \$w0" \
    '    %1:gpr32 = COPY %0' "    \$w0 = COPY %1" >f.mir
  expect 0 mirlab combine f.mir
  has out "\$w0 = COPY %0"
}

test_an_opcode_may_have_hundreds_of_rules() {
  local n
  for ((n = 300; n >= 100; n--)); do
    printf '%s\n' "rule times_$n" "  %r = G_MUL %x, $n" '=>' "  %r = G_UMAX %x, $n"
  done >my.rules
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' "    %0:_(s32) = COPY \$w0" \
    '    %1:_(s32) = G_CONSTANT i32 128' '    %2:_(s32) = G_MUL %0, %1' "    \$w0 = COPY %2" >f.mir
  expect 0 mirlab combine f.mir --rules my.rules
  has out G_UMAX
}

test_the_cases_fire_every_rule_and_need_every_guard() {
  expect 0 mirlab test "$ROOT/cases/rules" "$ROOT/cases/differences" --coverage --mutate
}

test_a_register_with_two_defs_stops_only_rules_that_could_meet_it() {
  local llc='llc -mtriple=aarch64 -run-pass=aarch64-prelegalizer-combiner -o -'
  sed '/^name/a isSSA: false' "$EXAMPLE" >marked.mir
  expect 0 mirlab combine marked.mir
  has out 'G_CONSTANT i32 5'
  before_return() { sed "s/^    RET_/    %a:_(s32) = COPY \$w0\n    $1\n    $2\n&/" "$EXAMPLE"; }
  before_return '%a:_(s32) = COPY $w1' '$w2 = COPY %a' >apart.mir
  for command in combine 'combine --check' explain "$llc"; do
    # shellcheck disable=SC2086
    expect 0 mirlab $command apart.mir
    has out 'G_CONSTANT i32 5'
  done
  before_return '%b:_(s32) = COPY %a' '%a:_(s32) = COPY $w1' >read.mir
  before_return '%a:_(s32) = G_CONSTANT i32 1' '$w2 = COPY %a' >written.mir
  for file in read.mir written.mir; do
    expect 2 mirlab explain $file
    expect 2 mirlab combine $file
    has err "error: cannot combine 'pack', which is not in SSA form: %a has more than one def"
    expect 3 mirlab test $file
    has out 'not in SSA form'
  done
}

test_a_function_that_failed_selection_is_said_to_be_left_alone() {
  sed '/^name/a failedISel: true' "$EXAMPLE" >failed.mir
  expect 0 mirlab combine failed.mir
  has err "'pack' is marked failedISel, so it is not combined"
}

# Each extraction passes every insertion above it, one rewrite at a time.
test_a_long_run_is_no_loop_and_takes_little_memory() {
  {
    printf '%s\n' '---' 'name: f' 'body: |' '  bb.0:' '    %v0:_(<4 x s32>) = COPY $q0' \
      '    %x:_(s32) = COPY $w0' '    %i:_(s64) = G_CONSTANT i64 0' '    %j:_(s64) = G_CONSTANT i64 1'
    for i in {1..1000}; do
      echo "    %v$i:_(<4 x s32>) = G_INSERT_VECTOR_ELT %v$((i - 1)), %x, %i"
      echo "    %e$i:_(s32) = G_EXTRACT_VECTOR_ELT %v$i, %j"
      echo "    \$w1 = COPY %e$i"
    done
    echo '    $q0 = COPY %v1000'
  } >chain.mir
  printf '%s\n' 'rule step' '  %w = G_INSERT_VECTOR_ELT %v, %x, 0' \
    '  %r = G_EXTRACT_VECTOR_ELT %w, %i is 1' '=>' '  %r = G_EXTRACT_VECTOR_ELT %v, %i' >step.rules
  limit_memory 64
  expect 0 mirlab combine chain.mir --rules step.rules --only step --jobs 1
  (($(grep -c 'G_EXTRACT_VECTOR_ELT %v0' out) == 1000))
  mv out stepped
  expect 0 mirlab combine chain.mir --only extract_vector_element_different_indices --stats
  cmp out stepped
  has err ' 1000 in all'
}

test_rules_that_grow_or_count_without_end_are_named() {
  printf '%s\n' 'rule grow' '  %r = G_OR %x, %y' '=>' '  %a = private G_OR %x, %y' \
    '  %b = private G_OR %y, %x' '  %r = G_OR %a, %b' >grow.rules
  printf '%s\n' 'rule count' '  %r = G_MUL %x, C' '=>' '  %r = G_MUL %x, C + 1' >count.rules
  limit_memory 256
  for name in grow count; do
    expect 2 mirlab combine "$EXAMPLE" --rules $name.rules --only $name --jobs 1
    has err "keep firing: $name"
  done
}

test_several_files_and_their_firings() {
  cp "$ROOT/examples/shifts.mir" a.mir
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    %0:_(s32) = COPY $w0' \
    '    %1:_(s32) = G_CONSTANT i32 8' '    %2:_(s32) = G_MUL %0, %1' '    $w0 = COPY %2' >b.mir
  expect 0 mirlab combine a.mir b.mir
  cmp out <(mirlab combine a.mir && mirlab combine b.mir)
  expect 0 mirlab combine b.mir b.mir b.mir --stats -o all
  diff err <(printf '%8d %s\n' 3 mul_to_shl 3 'in all')
  [[ $(grep -c G_SHL all) == 3 ]]
  expect 0 mirlab combine b.mir b.mir --stats --check
  has err '2 mul_to_shl'
  expect 2 mirlab combine absent.mir b.mir
  has out G_SHL
  expect 2 mirlab combine absent.mir b.mir -o none
  [[ ! -e none ]]
}

run_tests
