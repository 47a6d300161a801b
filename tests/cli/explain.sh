#!/usr/bin/env bash
# mirlab explain. The page has its own tests in tests/browser/.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

write_function() {
  printf '%s\n' --- 'name: f' 'body: |' '  bb.0:' '    %x:_(s32) = COPY $w0' "${@/#/    }" >f.mir
}

test_reuse_and_dead_code_are_steps() {
  write_function '%two:_(s32) = G_CONSTANT i32 2' '%r:_(s32) = G_ADD %two, %two' '$w0 = COPY %r' \
    '%four:_(s32) = G_CONSTANT i32 4' '$w1 = COPY %four'
  expect 0 mirlab explain f.mir
  has out '1. dead code'
  has out '2. constant_fold_binop'
  has out '3. reuse: constant_fold_binop took this'
  has out '+ %four:_(s32) = G_CONSTANT i32 4'
}

test_a_reused_instruction_that_stays_is_no_change() {
  write_function '%k:_(s32) = G_CONSTANT i32 7' '%a:_(s32) = G_UDIV %x, %k' '$w0 = COPY %a' \
    '%y:_(s32) = COPY $w1' '%b:_(s32) = G_UDIV %y, %k' '$w1 = COPY %b'
  expect 0 mirlab explain f.mir
  (($(grep -c '+ .*G_CONSTANT i32 613566757' out) == 1))
}

test_why_not_counts_uses() {
  sed 's/^    $w0 = COPY %scaled/&\n    $w1 = COPY %both/' "$ROOT/examples/shifts.mir" >f.mir
  expect 0 mirlab explain f.mir --why-not shift_of_shifted_logic_chain --at %scaled
  has out '%both has 2 uses'
}

test_why_not_names_one_part_of_a_guard() {
  write_function '%c:_(s32) = G_CONSTANT i32 5' '%r:_(s32) = G_XOR %x, %c' '$w0 = COPY %r'
  printf '%s\n' 'rule r' '  %r = G_XOR %x, C' '  if (C != 5) and (C == 1 or C == 5)' '=>' \
    '  replace %r, %x' >my.rules
  expect 0 mirlab explain f.mir --rules my.rules --why-not r
  has out '  C != 5 fails'
}

test_why_not_names_the_rule_that_came_first() {
  write_function '%one:_(s32) = G_CONSTANT i32 1' '%r:_(s32) = G_MUL %x, %one' '$w0 = COPY %r'
  expect 0 mirlab explain f.mir --why-not mul_to_shl
  has out 'right_identity_one_int got there first'
  expect 0 mirlab explain f.mir --why-not mul_to_shl --disable mul_to_shl
  has out 'the rule is disabled'
  expect 0 mirlab explain "$ROOT/examples/shifts.mir" --why-not mul_const
  has out 'comes closest'
  has out 'the rule is not part of aarch64-prelegalizer-combiner'
  expect 1 mirlab explain f.mir --why-not mul_to_shl --at %x
  has err 'no such instruction defines %x'
}

test_every_opcode_and_rule_has_an_entry() {
  local name summary
  for list in opcodes rules; do
    mirlab explain "$list" >names
    (($(wc -l <names) > 200))
    while read -r name summary; do
      [[ -n $summary ]] || { echo "$name has no summary" && return 1; }
      expect 0 mirlab explain "$name"
      has out "$name"
    done <names
  done
}

test_an_opcode_has_computed_examples() {
  expect 0 mirlab explain G_SDIV
  has out 'G_SDIV -13(s8), 3(s8) gives -4(s8)'
  has out 'G_SDIV -13(s8), 0(s8) is undefined behaviour'
  has out 'exact G_SDIV -13(s8), 3(s8) gives poison'
  expect 0 mirlab explain G_ATOMICRMW_SUB
  grep -q '%new:.*; 0xf0$' out
}

test_functions_and_definitions_have_entries() {
  expect 0 mirlab explain functions
  has out 'known_zero(%x)'
  has out 'define is_power_of_two(C)'
  expect 0 mirlab explain is_mask
  has out 'Ones in the low bits'
  expect 0 mirlab explain known_zero
  has out 'known to be 0'
}

test_a_test_is_explained_under_its_own_pass() {
  write_function '$w0 = COPY %x'
  sed -i '1i # RUN: llc -mtriple=aarch64 -run-pass=aarch64-postlegalizer-combiner %s' f.mir
  expect 0 mirlab explain f.mir --json
  has out '"pass":"aarch64-postlegalizer-combiner"'
  expect 0 mirlab explain f.mir --json --pass aarch64-prelegalizer-combiner
  has out '"pass":"aarch64-prelegalizer-combiner"'
}

test_code_that_llvm_does_not_check_is_survived() {
  write_function '%p:_(p0) = G_FRAME_INDEX 1' '$x0 = COPY %p'
  expect 0 mirlab explain f.mir --known-bits
  has out '; ?{64}'
  write_function '%r:_(s32) = G_ADD %x' '$w0 = COPY %r'
  sed '/^name/a failedISel: true' f.mir >marked.mir
  expect 0 mirlab explain marked.mir --known-bits
  lacks out ';'
  sed '/^name/a failsVerification: true' f.mir >marked.mir
  expect 1 mirlab explain marked.mir --known-bits
}

test_a_misspelt_name_gets_a_suggestion() {
  expect 2 mirlab explain G_SHLL
  has err "did you mean 'G_SHL'?"
  expect 2 mirlab explain mul_to_sh
  has err "did you mean 'mul_to_shl'?"
}

test_the_graph_has_both_kinds_of_edge_and_quotes_names() {
  sed "s/name: sum_to/name: 'a\"b\\\\'/" "$ROOT/cases/tutorial/6-loop.mir" >f.mir
  expect 0 mirlab print --dot f.mir
  has out 'label="a\"b\\";'
  (($(grep -c penwidth out) == 3 && $(grep -c steelblue out) == 12))
}

test_dot_draws_one_function() {
  write_function
  { cat f.mir && sed 's/name: f/name: other/' f.mir; } >two.mir
  expect 0 mirlab print --dot two.mir --function other
  has out 'label="other"'
  lacks out 'label="f"'
}

test_a_long_instruction_is_not_shown_again_for_each_operand() {
  local lines=()
  for i in {1..300}; do lines+=("%c$i:_(s32) = COPY %x"); done
  write_function "${lines[@]}" "%v:_(<300 x s32>) = G_BUILD_VECTOR $(printf '%%c%d, ' {1..299})%c300" \
    'RET_ReallyLR implicit %v'
  expect 0 mirlab explain f.mir
  (($(grep -c '+ %v' out) == 8))
  tail -3 out >last
  has last '. postponed changes'
  [[ $(tail -1 last) == "   + $(mirlab combine f.mir | grep -o '%v.*G_BUILD.*')" ]]
}

# The product soon becomes a zero, which each later link reuses across all the erased lines.
test_a_long_chain_of_multiplications_is_explained() {
  write_function '%k:_(s32) = G_CONSTANT i32 8' '%0:_(s32) = COPY %x'
  seq 80000 | awk '{ print "    %" $1 ":_(s32) = G_MUL %" $1 - 1 ", %k" }' >>f.mir
  echo '    $w0 = COPY %80000' >>f.mir
  ulimit -t 20
  mirlab explain f.mir | tail -1 >out
  has out '+ $w0 = COPY'
}

test_copies_show_the_known_bits_of_their_source() {
  write_function '%0:_(s32) = G_CONSTANT i32 5' '%1:_(s32) = COPY %0' '%2:_(s32) = COPY %1' \
    '%3:_(s32) = COPY %x' '%4:_(s32) = COPY %2'
  expect 0 mirlab explain f.mir --known-bits
  (($(grep -c '0{24} 00000101' out) == 4 && $(grep -cF '?{32}' out) == 2))
}

test_a_pass_that_fails_still_gives_its_trace() {
  printf '%s\n' 'rule back' '  %r = G_SHL %x, 3' '=>' '  %r = G_MUL %x, 8' >loop.rules
  expect 2 mirlab explain "$ROOT/examples/shifts.mir" --rules loop.rules --json
  has out '"omitted_steps":'
  has err 'these keep firing'
  printf '%s\n' 'rule widen' '  %r = G_OR %x, %y' '=>' '  %r = G_ZEXT %x' >bad.rules
  expect 2 mirlab explain "$ROOT/examples/shifts.mir" --rules bad.rules
  has out '3. ill-formed: widen cannot build its result'
}

test_an_unoptimized_function_has_the_known_bits_that_its_rules_see() {
  write_function '%a:_(s8) = G_TRUNC %x' '%b:_(s32) = G_ZEXT %a' '%c:_(s32) = G_BSWAP %b' \
    '%d:_(s32) = G_BITREVERSE %c' '$w0 = COPY %d'
  expect 0 mirlab explain f.mir --json
  has out '"name":"%d","bits":"0{24} ????????"'
  printf '%s\n' '--- |' '  define void @f() noinline optnone { ret void }' | cat - f.mir >slow.mir
  expect 0 mirlab explain slow.mir --json
  has out '"name":"%d","bits":"?{32}"'
}

test_a_name_in_json() {
  expect 0 mirlab explain G_SHL --json
  has out '{"name":"G_SHL","kind":"opcode","text":"'
  expect 0 mirlab explain mul_to_shl --json
  has out '"kind":"rule"'
  expect 2 mirlab explain G_SHL --known-bits
  has err '--known-bits goes with a .mir file'
}

test_terms() {
  expect 0 mirlab explain nsw
  has out 'No signed wrap'
  grep -qE '^opcodes .*G_ADD' out
  lacks out G_AND
  for term in poison undef llt 'known bits' register_bank either s32 '<4 x p0>'; do
    expect 0 mirlab explain "$term" --json
    has out '"term"'
  done
  expect 2 mirlab explain '<4 x>'
  expect 2 mirlab explain poisen
  has err "did you mean 'poison'"
}

test_every_term_and_what_it_refers_to_has_an_entry() {
  mirlab explain terms | cut -d' ' -f1 | xargs -n1 mirlab explain >entries
  sed -n 's/^see also//p' entries | xargs -n1 | sort -u >names
  has names G_FREEZE
  xargs -n1 mirlab explain <names >/dev/null
}

run_tests
