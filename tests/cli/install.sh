#!/usr/bin/env bash
# What `make install` and `make deb` put in place works outside the checkout.
source "$(dirname "$0")/lib.sh"

make_in_checkout() { expect 0 make -s -C "$ROOT" "$@"; }

uses_installation() {
  local mirlab=$1/bin/mirlab
  cp "$1/share/doc/mirlab/examples/shifts.mir" .
  has "$1/share/mirlab/editors/vim/syntax/mirlab.vim" G_SHUFFLE_VECTOR
  has "$1/share/mirlab/editors/vscode/package.json" '".rules"'
  has "$1/share/doc/mirlab/NOTICE" 'LLVM Exceptions'
  expect 0 env -i "$mirlab" combine shifts.mir
  has out 'G_CONSTANT i32 5'
  expect 0 env -i "$mirlab" test shifts.mir
  expect 0 env -i "$mirlab" prove --only mul_to_shl
  has out proved
}

test_install_and_uninstall() {
  local prefix="$PWD/a prefix"
  make_in_checkout install PREFIX="$prefix"
  uses_installation "$prefix"
  has "$prefix/share/man/man1/mirlab.1" '\fB\-\-why\-not\fR'
  PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs mirlab >flags
  # shellcheck disable=SC2086
  xargs "${CC:-cc}" ${CFLAGS:-} "$ROOT/examples/library.c" -o example <flags
  expect 0 ./example
  has out G_SHL
  nm -g --defined-only "$prefix/lib/libmirlab.a" | awk 'NF == 3 && $3 !~ /^mirlab_/' >names
  diff /dev/null names
  make_in_checkout uninstall PREFIX="$prefix"
  diff /dev/null <(find "$prefix" -type f)
}

test_package() {
  command -v dpkg-deb >/dev/null || return 0
  umask 077
  make_in_checkout deb
  dpkg-deb -x "$(dirname "$(command -v mirlab)")"/mirlab_*.deb tree
  uses_installation tree/usr
}

completions() {
  COMP_WORDS=(mirlab "$@") COMP_CWORD=$#
  _mirlab mirlab
  echo "${COMPREPLY[*]}"
}

test_completion() {
  # shellcheck source=/dev/null
  source <(mirlab --bash-completion)
  [[ $(completions com) == combine ]]
  [[ $(completions combine in.mir --dis) == --disable ]]
  [[ $(completions llc -verify-m) == -verify-machineinstrs ]]
  [[ $(completions combine --only mul_to_s) == mul_to_shl ]]
  [[ $(completions combine --pass amdgpu-pre) == amdgpu-prelegalizer-combiner ]]
}

test_every_command_has_help_with_an_example() {
  for command in $(mirlab --help | awk '/^  [a-z]/ { print $1 }'); do
    expect 0 mirlab "$command" --help
    grep -q "^example: .*mirlab" out
    lacks out --stub
    mirlab help "$command" | cmp - out
  done
  expect 0 mirlab --version
  has out 'LLVM 22'
}

test_the_examples_of_the_help_work() {
  cp "$ROOT/cases/tutorial/3-first.rules" my.rules
  mkdir -p llvm/test/CodeGen/AArch64/GlobalISel
  for name in {in,f,test,before,after,llvm/test/CodeGen/AArch64/GlobalISel/combine}.mir; do
    sed '/CHECK/!s/%scaled/%5/; s/%scaled/%{{.*}}/' "$ROOT/examples/shifts.mir" >"$name"
  done
  ln -s "$(command -v mirlab)" llc
  for command in print verify combine run equiv llc filecheck test explain prove; do
    PATH=$PWD:$PATH expect 0 bash -o pipefail -c "$(mirlab $command --help | sed -n 's/^example: //p')"
  done
}

run_tests
