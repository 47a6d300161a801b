#!/usr/bin/env bash
# mirlab discover.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

DATA=$ROOT/tests/data/discover

# use: takes lines of patterns.txt, or others like them. The code to search goes to in.mir, the same
# with other constants and widths to other.mir, and the rules to switch off to OFF.
use() {
  cat >patterns
  awk -v version=1 -f "$DATA/patterns.awk" patterns >in.mir
  awk -v version=2 -f "$DATA/patterns.awk" patterns >other.mir
  OFF=$(cut -d'|' -f1 patterns | xargs | tr ' ' ,)
}
pick() { grep -E "^($(tr ' ' '|' <<<"$*")) " "$DATA/patterns.txt"; }

# A line for each function, with its opcodes. Which funnel shift it is does not matter.
opcodes() {
  mirlab combine "$@" | awk '/^name:/ { printf "\n%s", $2 }
    / = / && !/COPY|G_CONSTANT/ { match($0, /G_[A-Z_]+/); printf " %s", substr($0, RSTART, RLENGTH) }' |
    sed '1d; s/G_FSHR/G_FSHL/' | sort
}

test_finds_rules_that_are_switched_off() {
  local seed
  for seed in 1 2 3; do
    use < <(grep -v '^#' "$DATA/patterns.txt" | while read -r line; do
      echo "$(cksum <<<"$seed $line") $line"
    done | sort -n | sed -n 1,20p | cut -d' ' -f3-)
    expect 0 mirlab discover in.mir --disable "$OFF" --seconds 600 -o found.rules
    expect 0 mirlab prove found.rules
    opcodes other.mir >wanted
    opcodes other.mir --disable "$OFF" >without
    opcodes other.mir --disable "$OFF" --rules found.rules >with
    [[ $(comm -12 wanted without | wc -l) == 0 ]]
    (($(comm -12 wanted with | wc -l) >= 18)) || diff wanted with
  done
}

test_writes_general_rules_with_the_most_useful_first() {
  use < <(pick redundant_sext_inreg urem_pow2_to_mask shift_immed_chain not_cmp_fold zext_trunc)
  expect 0 mirlab discover in.mir --disable "$OFF" -o found.rules
  has out '5 proved rules'
  has err 'urem(x, C)  ->  x & (C - 1)'
  diff <(sed -n '4,/^$/p' found.rules) - <<'END'
# urem(x, C)  ->  x & (C - 1)
# Fires 1 time in 1 function.
# LLVM's urem_pow2_to_mask rewrites the same code, but this pass does not run it.
rule urem_to_and
  %r:_(T) = G_UREM %x, C
  if is_power_of_two(C)
  if allowed(G_AND, T)
=>
  %r = G_AND %x, C - 1

END
  has found.rules 'if sign_bits(%x) > bits(T) - N'
  has found.rules '%r = G_SHL %x, (uint(C1) + uint(C2)):_(A)'
  has found.rules '%r = G_ICMP inverse(P), %x, %y'
  has found.rules '%a = nuw G_TRUNC %x'
}

test_finds_what_no_built_in_rule_does() {
  use <<<'none | a = G_OR x, y; b = G_AND x, y; r = G_SUB a, b'
  expect 0 mirlab discover in.mir
  has out '# (x | y) - (x & y)  ->  x ^ y'
  lacks out "LLVM's"
  has err '1 proved rule,'
  mv out found.rules
  mirlab combine other.mir --rules found.rules >combined
  has combined G_XOR
  expect 0 mirlab discover in.mir --rules found.rules --json
  has out '"rules":[]'
  has out '"complete":true'
}

test_keeps_only_the_flags_and_uses_that_matter() {
  use <<'END'
redundant_and | a = G_XOR x, y; r = G_XOR a, y
hoist_logic_op_with_same_opcode_hands | a = G_AND x, z; b = G_AND y, z; r = G_XOR a, b
END
  expect 0 mirlab discover in.mir --disable "$OFF"
  has out '%a = one_use either G_AND'
  has out '%a = either G_XOR'
  use <<<'sub_add_reg | a = nsw G_ADD x, y; r = nsw nuw G_SUB a, y'
  expect 0 mirlab discover in.mir --disable "$OFF"
  has out '(x + y) - y  ->  x'
  lacks out nsw
}

test_makes_a_constant_that_is_passed_on_a_register() {
  use <<<'none | a = G_SEXT_INREG x, 16; b = G_XOR a, 7; r = G_SEXT_INREG b, 8'
  expect 0 mirlab discover in.mir
  has out 'sext_inreg(sext_inreg(x, N1) ^ y, N2)  ->  sext_inreg(x ^ y, N2)'
}

test_trusts_no_flag_on_undef_bits() {
  use <<<'reduce_shl_of_extend | a = G_ANYEXT n; r = nsw G_SHL a, 4'
  expect 0 mirlab discover in.mir --disable "$OFF"
  has err '0 proved rules'
}

test_searches_vectors() {
  cat >in.mir <<'END'
---
name: f
body: |
  bb.0:
    %x:_(<4 x s32>) = COPY $q0
    %c:_(s32) = G_CONSTANT i32 8
    %s:_(<4 x s32>) = G_BUILD_VECTOR %c, %c, %c, %c
    %r:_(<4 x s32>) = G_MUL %x, %s
    $q0 = COPY %r
END
  expect 0 mirlab discover in.mir
  has out 'x * C  ->  x << trailing_zeros(C)'
}

test_trusts_no_flag_after_the_legalizer() {
  use <<<'none | a = nuw G_SHL x, 3; r = G_LSHR a, 3'
  expect 0 mirlab discover in.mir --disable form_bitfield_extract
  has out 'nuw G_SHL'
  expect 0 mirlab discover in.mir --disable form_bitfield_extract --pass aarch64-postlegalizer-combiner
  has out 'G_AND'
  lacks out nuw
}

test_drops_a_rule_that_loops() {
  use < <(pick mul_to_shl)
  cat >back.rules <<'END'
rule back
  %r:_(T) = G_SHL %x, C
  if uint(C) < bits(T)
=>
  %r = G_MUL %x, constant(T, 1) << uint(C)
END
  expect 0 mirlab discover in.mir --disable "$OFF" --rules back.rules -v
  has err 'Not kept (the pass does not finish with it)'
  has err '0 proved rules'
}

test_drops_a_rule_that_another_subsumes() {
  use <<'END'
overlapping_and | a = G_AND x, 240; r = G_AND a, 15
redundant_and | a = G_LSHR x, 28; r = G_AND a, 240
END
  expect 0 mirlab discover in.mir --disable "$OFF,form_bitfield_extract"
  [[ $(grep -c '^rule ' out) == 1 ]]
}

test_keeps_only_what_shortens_the_selected_code() {
  use < <(pick mul_to_shl add_sub_reg funnel_shift_to_rotate)
  expect 0 mirlab discover in.mir --disable "$OFF" --llc "$DATA/llc" -v -o found.rules
  has err 'Not kept (llc selects more instructions): x * C  ->  x << trailing_zeros(C)'
  has err 'Not kept (llc cannot select what it builds): fshl(x, x, y)  ->  rotl(x, y)'
  has found.rules 'Saves 2 selected instructions, and 2 in the final code.'
  has out '1 proved rule'
}

test_keeps_nothing_that_lengthens_the_final_code() {
  use <<<'none | a:s1 = G_ICMP slt, x, 0; r = G_ZEXT a'
  expect 0 mirlab discover in.mir --llc "$DATA/llc" -v
  has err 'its final code is longer): zext(icmp(slt, x, 0))  ->  x u>> '
  lacks out G_LSHR
}

test_has_llc_translate_ir() {
  use < <(pick add_sub_reg)
  printf 'target triple = "aarch64"\ndefine void @add_sub_reg() {\n  ret void\n}\n' >in.ll
  TRANSLATION=$PWD/in.mir expect 0 mirlab discover in.ll --disable "$OFF" --llc "$DATA/llc" --json
  has out '"name":"needless_add_of_sub"'
  has out '"saved":2'
  TRANSLATION=$PWD/in.mir expect 2 mirlab discover in.ll --llc "$DATA/llc" --pass x86-prelegalizer-combiner
  has err 'does not run x86-prelegalizer-combiner on in.ll; give --pass aarch64-prelegalizer-combiner'
  expect 2 mirlab discover in.ll --llc no-such-llc
  has err "cannot find the program 'no-such-llc'"
}

test_gives_the_same_rules_with_any_number_of_jobs() {
  use < <(grep -v '^#' "$DATA/patterns.txt" | sed -n 10,25p)
  mirlab discover in.mir --disable "$OFF" --seconds 600 --jobs 1 >one 2>/dev/null
  mirlab discover in.mir --disable "$OFF" --seconds 600 --jobs 3 2>/dev/null | diff one -
}

# This llc interrupts mirlab when it is to measure the second rule.
test_an_interrupt_leaves_a_whole_file() {
  use < <(pick add_sub_reg sub_add_reg)
  cat >llc <<END
#!/usr/bin/env bash
[[ \$* != *=instruction-select* ]] || echo >>"$PWD/selections"
[[ \$(cat "$PWD/selections" 2>/dev/null | wc -l) != 3 ]] || { kill -TERM "\$(<"$PWD/pid")" && sleep 60; }
exec "$DATA/llc" "\$@"
END
  chmod +x llc
  expect 143 bash -c 'echo $$ >pid && exec "$@"' - mirlab discover in.mir --disable "$OFF" --llc ./llc -o found.rules
  has out 'cut short'
  expect 0 mirlab prove found.rules
  has out '1 rule: 1 proved'
}

test_replaces_only_its_own_rule_files() {
  use < <(pick add_sub_reg)
  echo '# mine' >mine.rules
  expect 2 mirlab discover in.mir -o mine.rules
  has mine.rules '# mine'
  expect 0 mirlab discover in.mir --disable "$OFF" -o found.rules
  expect 2 mirlab discover in.mir --rules found.rules -o found.rules
  has found.rules 'rule '
  expect 0 mirlab discover in.mir -o found.rules
  lacks found.rules 'replace'
}

test_the_examples_are_proved() {
  expect 0 mirlab prove "$ROOT/examples/discovered.rules" --pass riscv-postlegalizer-combiner
  has out '10 rules: 10 proved'
  lacks err warning
}

test_refuses_bad_input() {
  use < <(pick add_sub_reg)
  expect 2 mirlab discover in.mir --pass riscv-prelegalizer-combiner -o found.rules
  has err 'in.mir is for AArch64, but riscv-prelegalizer-combiner is a pass of RISCV'
  sed 's/G_ADD %x,/G_ADD %w,/' in.mir >bad.mir
  expect 2 mirlab discover bad.mir -o found.rules
  has err 'bad.mir:14:'
  expect 2 mirlab discover missing.mir -o found.rules
  [[ ! -e found.rules ]]
  expect 2 mirlab discover in.mir --disable "$OFF" -o /dev/full
  has out 'rule needless_add_of_sub'
  : >empty.mir
  expect 0 mirlab discover empty.mir
  has err 'empty.mir has no function'
}

run_tests
