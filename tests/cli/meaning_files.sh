#!/usr/bin/env bash
# Meaning files: a user's own, their errors, and the commands that read them.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

function_of() {
  printf -- '---\nname: f\nbody: |\n  bb.0:\n'
  printf '    %s\n' "$@"
}

meanings_of() { printf '%s\n' 'format 1' 'target AArch64' "$@"; }

# UQXTNv1i8 saturates 16 bits to 8, and has no built-in meaning.
write_saturation() {
  function_of '%x:_(s16) = COPY $h0' '%r:_(s8) = G_TRUNC_USAT_U %x' '$b0 = COPY %r' \
    'RET_ReallyLR implicit $b0' >before.mir
  function_of '%x:fpr16 = COPY $h0' '%r:fpr8 = UQXTNv1i8 %x' '$b0 = COPY %r' \
    'RET_ReallyLR implicit $b0' >after.mir
  meanings_of meaning '%r = UQXTNv1i8 %x' '=>' '%r = trunc(s8, G_UMIN(%x, 255))' >my.meanings
}

test_a_users_meaning_decides_a_function() {
  write_saturation
  expect 3 mirlab equiv before.mir after.mir
  has out 'what UQXTNv1i8 does'
  expect 0 mirlab equiv before.mir after.mir --meanings my.meanings
  expect 0 mirlab run after.mir h0=0x1234 --meanings my.meanings
  has out '$b0 = 0xff'
  printf '\xef\xbb\xbf%s' "$(sed 's/$/ \r/' my.meanings)" >saved.meanings
  expect 0 mirlab equiv before.mir after.mir --meanings saved.meanings
}

test_a_later_file_is_tried_first_and_replays() {
  write_saturation
  sed 's/255/254/' my.meanings >wrong.meanings
  expect 0 mirlab equiv before.mir after.mir --meanings wrong.meanings --meanings my.meanings
  expect 1 mirlab equiv before.mir after.mir --meanings my.meanings --meanings wrong.meanings
  expect 0 sh -c "$(grep -o 'mirlab run after.*' out)"
  has out '$b0 = 0xfe'
}

test_a_guard_leaves_the_rest_to_the_built_in_meaning() {
  meanings_of meaning '%r = MOVi32imm N' 'if N == 7' '=>' '%r = bit_mask(2) + 1' >my.meanings
  function_of '$w0 = MOVi32imm 7' '$w1 = MOVi32imm 9' >f.mir
  expect 0 mirlab run f.mir --meanings my.meanings
  has out '$w0 = 0x8'
  has out '$w1 = 0x9'
}

test_a_target_of_ones_own() {
  printf '%s\n' 'target Toy' meaning '%r = G_TOY_SPLAT %x' '=>' '%r = splat(%r, %x)' >toy.meanings
  function_of '%x:_(s16) = G_CONSTANT i16 5' '%v:_(<2 x s16>) = G_TOY_SPLAT %x' '$r0 = COPY %v' >f.mir
  expect 0 mirlab run f.mir --target-file "$ROOT/tests/data/toy.target" --meanings toy.meanings
  has out '<0x5, 0x5>'
  expect 2 mirlab run f.mir --meanings toy.meanings
  has err "toy.meanings:1:8: error: there is no target 'Toy'"
}

test_a_misspelt_target_gets_a_suggestion() {
  echo 'target aarch64' >my.meanings
  expect 2 mirlab explain meanings --meanings my.meanings
  has err "did you mean 'AArch64'?"
}

test_results_are_written_at_once_outside_ssa_form() {
  meanings_of meaning '%a, %b = LDRXpost %base, N' '=>' '%a = N' '%b = %base' >my.meanings
  function_of '%x:gpr64common = COPY $x0' 'early-clobber %x, %y:gpr64 = LDRXpost %x, 8' '$x0 = COPY %y' >f.mir
  expect 0 mirlab run f.mir x0=5 --meanings my.meanings
  has out '$x0 = 0x5'
}

# refused MESSAGE LINE...
refused() {
  meanings_of "${@:2}" >bad.meanings
  expect 2 mirlab run f.mir w0=1 --meanings bad.meanings
  has err "bad.meanings:$1"
}

test_errors_have_a_place() {
  function_of '%x:gpr32 = COPY $w0' '%r:gpr32 = ADDSWrr %x, %x, implicit-def $nzcv' '$w0 = COPY %r' >f.mir
  local add=(meaning '%r = ADDSWrr %a, %b' '=>')
  refused "4:6: error: AArch64 has no opcode 'ADDSWrq'; did you mean" meaning '%r = ADDSWrq %a, %b' '=>' '%r = %a'
  refused '4:3: error: a meaning names no class' meaning '%r:gpr32 = ADDSWrr %a, %b' '=>' '%r = %a'
  refused '4:6: error: ADDSWrr has 1 results and 2 other' meaning '%r = ADDSWrr %a' '=>' '%r = %a'
  refused '4:1: error: no line below the arrow defines this result' "${add[@]}" '%s = %a'
  refused "6:11: error: '%c' is not defined" "${add[@]}" '%r = %a + %c'
  refused "6:6: error: 'G_ADDD' is not defined; did you mean 'G_ADD'?" "${add[@]}" '%r = G_ADDD %a, %b'
  refused "6:6: error: a meaning is written in LLVM's generic opcodes" "${add[@]}" '%r = ADDWrr %a, %b'
  refused '6:6: error: shifted takes 2 arguments' "${add[@]}" '%r = shifted(%a)'
  refused '6:1: error: $q is neither a flag nor a register' "${add[@]}" '$q = 1'
  refused '4:19: error: expected a row of 2 cells' meaning 'for A B in (1, 2) 3'
  refused '4:6: error: a name in braces' meaning '%r = ADD{R}rr %a, %b' '=>' '%r = %a'
  refused '4:1: error: a call or a return' meaning RET_ReallyLR '=>'
  refused '3:1: error: expected meaning, define' 'rule r'
  refused '3:' "define deep(%x) = $(printf '(%.0s' {1..5000})"
  # These show when the meaning is applied.
  refused '6:1: error: this is s64, where s32 is needed' "${add[@]}" '%r = zext(s64, %a)'
  has err 'f.mir:6:5: note: in the meaning of this ADDSWrr'
  refused '6:9: error: a register has no sign' "${add[@]}" '%r = %a < %b'
  refused '3:1: error: the instruction also defines $nzcv' "${add[@]}" '%r = %a + %b'
  expect 2 mirlab equiv f.mir f.mir --meanings bad.meanings
  refused '3:' 'define again(F) = F(F)' "${add[@]}" '%r = again(again)'
  has err 'takes too many steps'
  printf 'format 2\ntarget AArch64\n' >bad.meanings
  expect 2 mirlab run f.mir --meanings bad.meanings
  has err 'bad.meanings:1:8: error: this mirlab reads meaning files of format 1'
}

# flags_agree TRIPLE REGISTER CLASS PROLOGUE READER CONDITIONS RETURN SETTER...
# The emulator sees only the register's own flags. Copying the register forgets the derived ones.
flags_agree() {
  local setter condition count=0
  for setter in "${@:8}"; do
    for condition in $6; do
      count=$((count + 1))
      function_of "${4//;/$'\n    '}" "$setter, implicit-def $2" "%saved:$3 = COPY $2" "$2 = COPY %saved" \
        "$5 $condition, implicit $2" "$7" | sed "s/name: f/&$count\nselected: true/"
    done
  done >copied.mir
  grep -v %saved copied.mir >direct.mir
  expect 0 mirlab equiv copied.mir direct.mir --triple "$1"
  has out "$count proved"
}

test_derived_flags_agree_with_the_register() {
  local flags setters=('%d:gpr32 = '{SUBS,ANDS,ADDS}'Wrr %a, %b' 'FCMPSrr %x, %y, implicit $fpcr')
  for flags in {0..15}; do
    setters+=("CCMPWr %a, %b, $flags, 0, implicit \$nzcv"
      "FCCMPSrr %x, %y, $flags, 1, implicit \$nzcv, implicit \$fpcr")
  done
  flags_agree aarch64 '$nzcv' gpr32 \
    '%a:gpr32 = COPY $w0;%b:gpr32 = COPY $w1;%x:fpr32 = COPY $s0;%y:fpr32 = COPY $s1' \
    '$w0 = CSINCWr $wzr, $wzr,' '8 10 12' 'RET_ReallyLR implicit $w0' "${setters[@]}"
  flags_agree x86_64 '$eflags' gr32 \
    '%a:gr32 = COPY $edi;%b:gr32 = COPY $esi;%x:fr32 = COPY $xmm0;%y:fr32 = COPY $xmm1' \
    '$al = SETCCr' '6 12 14' 'RET 0, implicit $al' \
    {CMP,TEST}'32rr %a, %b' '%d:gr32 = '{SUB,ADD,AND,XOR}'32rr %a, %b' \
    '%d:gr32 = '{NEG,DEC}'32r %a' '%d:gr32 = SBB32rr %a, %b, implicit $eflags' \
    'UCOMISSrr %x, %y, implicit $mxcsr'
}

test_explain_prints_a_meaning_and_its_definitions() {
  expect 0 mirlab explain SUBSWrs
  has out '%r = {OP}{R}rs %a, %b, SHIFT'
  has out 'OP = SUBS, F = subtract_and_set_flags, R = W'
  has out 'define shifted(%x, SHIFT)'
  expect 0 mirlab explain llvm.aarch64.neon.abs --json
  has out '"kind":"opcode"'
  write_saturation
  expect 0 mirlab explain UQXTNv1i8
  has out 'has no meaning'
  expect 0 mirlab explain UQXTNv1i8 --meanings my.meanings
  has out '# my.meanings:3'
}

test_rules_are_proved_by_meanings() {
  cat >a.rules <<'END'
target AArch64
rule splat
  %r = G_BUILD_VECTOR %x, %x, %x, %x
=>
  %r = G_DUP %x
rule unzip
  %low = G_ZIP1 %x, %y
  %high = G_ZIP2 %x, %y
  %r = G_UZP1 %low, %high
=>
  replace %r, %x
rule product
  %r:_(T) = G_UMULL %a, %b
=>
  %r = G_UMULL %b, %a
rule whole_width
  %r = G_VASHR %v, N
=>
  %r = G_ASHR %v, N
rule other_lane
  %r = G_EXT %a, %b, %n
=>
  replace %r, %a
rule too_far
  %r:_(T) = G_AND %x, 0
=>
  %r = G_VLSHR %x, bits(T) + 1
rule maximum
  %r = G_INTRINSIC intrinsic(@llvm.aarch64.neon.smax), %a, %b
=>
  %r = G_SMAX %a, %b
rule minimum
  %r = G_SMIN %a, %b
=>
  %r = G_INTRINSIC intrinsic(@llvm.aarch64.neon.umin), %a, %b
rule odd
  %r = G_FPTRUNC_ODD %x
=>
  %r = G_FPTRUNC %x
END
  expect 1 mirlab prove a.rules --types '<4 x s16>,<4 x s32>,s32'
  for line in 'proved +splat' 'proved +unzip' 'proved +product' 'refuted +whole_width +new poison' \
    'refuted +other_lane +wrong value' 'undecided +too_far .* to which no meaning applies' \
    'proved +maximum' 'refuted +minimum +wrong value' \
    'undecided +odd +G_FPTRUNC_ODD has no meaning'; do
    grep -qE "^$line" out || has out "$line"
  done
}

test_check_blames_a_rule_that_builds_the_wrong_opcode() {
  printf '%s\n' 'target AArch64' 'rule zip' '%r = G_ZIP1 %a, %b' '=>' '%r = G_ZIP2 %a, %b' >a.rules
  function_of '%a:_(<4 x s32>) = COPY $q0' '%r:_(<4 x s32>) = G_ZIP1 %a, %a' '$q0 = COPY %r' >f.mir
  expect 1 mirlab combine f.mir --rules a.rules --check
  has err 'rule zip broke'
}

run_tests
