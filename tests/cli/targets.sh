#!/usr/bin/env bash
# A target is one folder, no other code names it, and rules reach its opcodes.
source "$(dirname "$0")/lib.sh"

# function_of LINE...: a function with those instructions.
function_of() {
  printf -- '---\nname: f\nbody: |\n  bb.0:\n'
  printf '    %s\n' "$@"
}

# shellcheck disable=SC2016
write_toy_function() {
  function_of '%x:_(s32) = COPY $r0' '%h:_(s16) = G_TRUNC %x' '%v:_(<2 x s16>) = G_TOY_SPLAT %h' \
    '%i:_(s16) = G_CONSTANT i16 1' '%e:_(s16) = G_EXTRACT_VECTOR_ELT %v, %i' \
    '%w:_(<2 x s16>) = G_BUILD_VECTOR %e, %e' '$r0 = COPY %w' 'RET implicit $r0' >toy.mir
}

write_toy_rules() {
  cat >"$1" <<'END'
target Toy
rule toy_lane_of_splat
  %v = G_TOY_SPLAT %x
  %r = G_EXTRACT_VECTOR_ELT %v, %i
=>
  replace %r, %x

rule toy_splat
  %r = G_BUILD_VECTOR %x, %x
=>
  %r = G_TOY_SPLAT %x

rule toy_splat_of_undef
  %u = G_IMPLICIT_DEF
  %r = G_TOY_SPLAT %u
=>
  %r = G_IMPLICIT_DEF
END
}

test_a_target_is_one_folder() {
  mkdir toy build
  cp "$ROOT/tests/data/toy.target" toy/
  echo 'vector-index-bits 16' >toy/toy.conventions
  write_toy_rules toy/toy.rules
  cat >toy/toy-combiner.pass <<'END'
target Toy
rules toy_lane_of_splat toy_splat toy_splat_of_undef
order G_TOY_SPLAT toy_splat_of_undef
END
  cat >toy/hooks.c <<'END'
#include "combiner/analysis/search.h"
#include "mir/target_hooks.h"

static uint32_t sign_bits(struct BitSearch *search, const Instr *def, struct Probe probe) {
  (void)search, (void)def, (void)probe;
  return 7;
}

const TargetHooks toy_hooks = {.sign_bits = sign_bits};
END
  printf '%s\n' 'target Toy' meaning '%r = G_TOY_SPLAT %x' '=>' '%r = splat(%r, %x)' >toy/toy.meanings
  cp -pR "$(dirname "$(command -v mirlab)")"/{obj,embedded,targets,target-compiler} build/
  expect 0 make -s -C "$ROOT" BUILD="$PWD/build" MORE_TARGETS="$PWD/toy"

  write_toy_function
  expect 0 build/mirlab combine toy.mir --triple toy --pass toy-combiner --check -o after.mir
  has after.mir '%w:_(<2 x s16>) = G_TOY_SPLAT %h'
  lacks after.mir G_EXTRACT_VECTOR_ELT
  expect 0 build/mirlab run after.mir --triple toy r0=0x70005
  has out '<0x5, 0x5>'
  expect 0 build/mirlab explain after.mir --triple toy --known-bits
  has out '7 sign bits'
  # shellcheck disable=SC2016
  function_of '%u:_(s16) = G_IMPLICIT_DEF' '%v:_(<2 x s16>) = G_TOY_SPLAT %u' '$r0 = COPY %v' >undef.mir
  expect 0 build/mirlab combine undef.mir --triple toy --pass toy-combiner
  has out '%v:_(<2 x s16>) = G_IMPLICIT_DEF'
  sed -i 's/%i:_(s16) = G_CONSTANT i16/%i:_(s32) = G_CONSTANT i32/' toy.mir
  expect 1 build/mirlab verify toy.mir --triple toy
}

test_only_its_folder_names_a_target() {
  local names='aarch64|arm64|amdgpu|amdgcn|riscv|systemz|s390x|x86[-_]64|"x86"|ReallyLR|PseudoRET'
  # After a dollar sign, only a lower-case name is a register.
  names+='|"(?![$](?-i:[A-Z]))[$]?(vcc|vcc_lo|nzcv|eflags|[sva]gpr[0-9_]*|[xw]zr|[xw][0-9]+)"|wavefrontsize|"S_[A-Z]+|"G_DUP'
  local folders
  read -ra folders < <(sed -n 's/^LAYERS =//p' "$ROOT/Makefile")
  # Comments, and the examples of a command's help, may.
  (cd "$ROOT" && find "${folders[@]}" cli -name '*.[ch]' -o -name '*.def') | while read -r file; do
    sed -E 's://.*::; s:/\*.*\*/::; /\.example = /{:more; /",$/!{N; b more}; d}' "$ROOT/$file" |
      { grep -iP "$names" || true; } | sed "s|^|$file: |"
  done >named
  diff /dev/null named
}

test_a_copy_of_a_description_keeps_its_conventions_and_hooks() {
  # shellcheck disable=SC2016
  function_of '%v:_(<4 x s32>) = G_IMPLICIT_DEF' '%i:_(s64) = G_CONSTANT i64 1' \
    '%e:_(s32) = G_EXTRACT_VECTOR_ELT %v, %i' 'S_DELAY_ALU .id0_VALU_DEP_1' >a.mir
  cp "$ROOT/targets/amdgpu/amdgpu.target" my.target
  expect 1 mirlab verify a.mir --triple amdgcn --target-file my.target
  has err 32
  sed -i '/^counts /a vector-index-bits 64' my.target
  expect 0 mirlab verify a.mir --triple amdgcn --target-file my.target
  sed -i '/^counts /a vector-booleans two' my.target
  expect 2 mirlab verify a.mir --triple amdgcn --target-file my.target
  has err "'two' is not a kind of boolean"
}

test_rules_for_a_loaded_description() {
  write_toy_function
  write_toy_rules toy.rules
  sed '/^counts /a vector-index-bits 16' "$ROOT/tests/data/toy.target" >toy.target
  expect 0 mirlab combine toy.mir --rules toy.rules --target-file toy.target
  has out '%w:_(<2 x s16>) = G_TOY_SPLAT %h'
  expect 3 mirlab prove toy.rules --target-file toy.target
  has out 'G_TOY_SPLAT has no meaning'
  expect 2 mirlab combine toy.mir --rules toy.rules
  has err "toy.rules:1:8: error: there is no target 'Toy'; name AArch64,"
}

# shellcheck disable=SC2016
write_aarch64_files() {
  cat >a.rules <<'END'
format 1
target AArch64
rule to_dup
  %r = G_BUILD_VECTOR %x, %x, %x, %x
=>
  %r = G_DUP %x

rule lane_of_dup
  %v = G_DUP %x:_(T)
  %r:_(T) = G_EXTRACT_VECTOR_ELT %v, %i
=>
  replace %r, %x

rule two_shifts
  for OP in G_VLSHR G_VASHR
  %a = OP %x, N
  %r = OP %a, M
  if N + M < 32 and legal(OP, %r)
=>
  %r = OP %x, N + M

rule ext_by_zero
  %r = G_EXT %a, %b, %c is 0
=>
  replace %r, %a

rule asks_of_dup
  %r = G_UMULH %a, 1
  if defined_by(%a, G_DUP)
=>
  %r = G_CONSTANT 0
END
  local v='_(<4 x s32>)'
  function_of '%x:_(s32) = COPY $w0' '%i:_(s64) = COPY $x1' "%q:$v = COPY \$q0" \
    "%v:$v = G_BUILD_VECTOR %x, %x, %x, %x" '%e:_(s32) = G_EXTRACT_VECTOR_ELT %v, %i' \
    "%a:$v = G_VLSHR %q, 3" "%b:$v = G_VLSHR %a, 4" '%z:_(s32) = G_CONSTANT i32 0' \
    "%t:$v = G_EXT %b, %v, %z" '$w0 = COPY %e' '$q0 = COPY %t' '$q1 = COPY %v' \
    'RET_ReallyLR implicit $w0, implicit $q0, implicit $q1' >a.mir
}

# shellcheck disable=SC2016
test_rules_match_and_build_a_targets_opcodes() {
  write_aarch64_files
  expect 0 mirlab combine a.mir --rules a.rules --check
  has out '%v:_(<4 x s32>) = G_DUP %x'
  has out '$w0 = COPY %x'
  has out '%b:_(<4 x s32>) = G_VLSHR %q, 7'
  has out '$q0 = COPY %b'
  expect 0 mirlab explain a.mir --rules a.rules
  has out 'OP = G_VLSHR'
  expect 0 mirlab explain two_shifts --rules a.rules
  has out 'G_VLSHR G_VASHR'
  expect 0 mirlab fuzz --rules a.rules --only to_dup,lane_of_dup,two_shifts,asks_of_dup \
    --functions 300 --jobs 1 --out found
}

test_a_rule_fires_only_on_its_target() {
  write_aarch64_files
  # shellcheck disable=SC2016
  function_of '%x:_(s32) = COPY $edi' '%v:_(<4 x s32>) = G_BUILD_VECTOR %x, %x, %x, %x' \
    '$xmm0 = COPY %v' >x86.mir
  expect 0 mirlab combine x86.mir --triple x86_64 --rules a.rules
  has out G_BUILD_VECTOR
  expect 0 mirlab explain x86.mir --triple x86_64 --rules a.rules --why-not to_dup
  has out 'the rule is for AArch64'
}

# refused SED-SCRIPT MESSAGE
refused() {
  sed "$1" a.rules >bad.rules
  expect 2 mirlab combine a.mir --rules bad.rules
  has err "$2"
}

test_mistakes_with_a_targets_opcodes() {
  write_aarch64_files
  refused '/^target/d' "bad.rules:5:8: error: 'G_DUP' needs the line 'target AArch64'"
  refused 's/AArch64/X86/' "'G_DUP' needs the line 'target AArch64'"
  refused 's/G_DUP/G_DUPLAN8/' G_DUPLANE8
  refused 's/G_DUP %x$/&, %x/' 'G_DUP has 1 operand, not 2'
  refused 's/G_DUP/G_AARCH64_PREFETCH/' 'a rule cannot use G_AARCH64_PREFETCH'
  refused 's/G_DUP %x$/G_DUP 1/' "nothing gives the type of '1'"
}

run_tests
