#!/usr/bin/env bash
# `fuzz --against` on the passes after the first combiner, and on value tracking.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# An llc whose legalizer declines s8 and multiplications. $1 is a sed script for its legalizer's
# output, and $2 one for that of its last pass.
scripted_llc() {
  echo "$1" >legalizer.sed
  echo "${2:-}" >regbankselect.sed
  cat >llc.sh <<'EOF'
#!/bin/bash
passes='' abort=1
for word; do
  case $word in
  --version) exit ;;
  -print-after-all) printf '# *** IR Dump After Pass (%s) ***:\n' irtranslator legalizer regbankselect >&2 && exit ;;
  -run-pass=*) passes=${word#*=} ;;
  -global-isel-abort=*) abort=${word#*=} ;;
  *disable*) exit 1 ;;
  esac
done
here=$(dirname "$0")
file=${*: -3:1} output=${*: -1}
[[ $output == - ]] || exec >"$output"
declined='s8[)>]|G_MUL '
if [[ $passes == regbankselect ]]; then
  ! grep -qE "$declined" "$file" || kill -SEGV $$
  exec sed -E -f "$here/regbankselect.sed" "$file"
fi
if ((abort)) && grep -qE "$declined" "$file"; then echo 'LLVM ERROR: unable to legalize' >&2 && exit 1; fi
awk -v declined="$declined" '{ text = text $0 "\n" }
  /^\.\.\.$/ { if (text ~ declined) sub(/\nbody:/, "\nfailedISel: true&", text); printf "%s", text; text = "" }' \
  "$file" | sed -E -f "$here/legalizer.sed"
EOF
  chmod +x llc.sh
}

fuzz_pass() { mirlab fuzz --out found --against "./llc.sh -mtriple=riscv64 -run-pass=$1" "${@:2}"; }
json_number() { grep -oP "\"$1\":\K\d+" out; }

test_a_declined_function_is_no_finding_and_is_learnt_from() {
  scripted_llc ''
  expect 0 fuzz_pass legalizer --functions 6000 --json
  (($(json_number declined) > 0 && $(json_number declined) < $(json_number functions) / 5))
}

test_a_cause_is_an_opcode_and_the_way_it_was_handled() {
  scripted_llc 's/= G_UREM/= G_SREM/; s/= G_XOR/= disjoint G_OR/'
  expect 1 fuzz_pass legalizer --functions 1500 --json
  local file=found/G_UREM-lowered.wrong-code.mir
  has $file '# pass: legalizer'
  has $file '# rank: 1'
  has $file '= COPY $x10'
  has found/G_XOR-lowered-poison.wrong-code.mir '# rank: 3'
  has out "\"ranking\":[\"$file\""
  expect 1 mirlab test $file
  echo >legalizer.sed
  expect 0 mirlab test $file
}

test_a_later_pass_gets_only_what_the_earlier_ones_give() {
  scripted_llc 's/= G_LSHR/= G_UDIV/' 's/= G_UDIV/= G_SDIV/'
  expect 1 fuzz_pass regbankselect --functions 600
  has found/G_UDIV-lowered.wrong-code.mir '# source:'
  ls found >names
  lacks names crash
  lacks names G_LSHR
}

test_a_pass_needs_an_llc_with_a_pipeline() {
  expect 2 mirlab fuzz --out found --against 'true -run-pass=legalizer'
  has err 'lists no GlobalISel passes'
}

TRACKING="-mtriple=aarch64 -passes='print<gisel-value-tracking>'"

test_own_value_tracking_is_sound_but_not_the_best() {
  expect 0 mirlab fuzz --out found --functions 2000 --against "mirlab llc $TRACKING" --json
  has out '{"opcode":"G_UDIV","cases":'
}

# It says that every s8 has two sign bits.
test_finds_a_false_claim() {
  cat >llc.sh <<'EOF'
#!/bin/bash
{ mirlab llc "$@" 2>&1 >/dev/null | sed -E -f "$(dirname "$0")/edit.sed"; } >&2
EOF
  chmod +x llc.sh
  printf '%s\n' 's/(KnownBits:\?{8} SignBits:)1/\12/' >edit.sed
  expect 1 mirlab fuzz --out found --functions 64 --findings 1 --against "./llc.sh $TRACKING"
  has found/COPY-sign-bits.wrong-code.mir 'KnownBits:???????? SignBits:2{{$}}'
  expect 1 mirlab test found
  echo >edit.sed
  expect 0 mirlab test found
}

run_tests
