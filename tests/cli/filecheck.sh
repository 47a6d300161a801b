#!/usr/bin/env bash
# How FileCheck reads its command line and environment, and its exit statuses.
source "$(dirname "$0")/lib.sh"

prepare() {
  printf 'A: one\nB: [[X]]\n' >checks
  printf 'one\ntwo words\n' >input
}

test_every_spelling_of_a_flag() {
  prepare
  expect 0 mirlab filecheck checks --check-prefix=A --input-file input
  expect 0 mirlab filecheck -check-prefix A -input-file=input -- checks
  expect 0 mirlab filecheck checks -check-prefixes A,B -vDX=two --dump-input never <input
  has err 'remark: B: expected string found in input'
  expect 0 mirlab filecheck checks --check-prefix=A -v -v=false --dump-input=never <input
  lacks err remark
}

test_arguments_come_from_the_environment_and_from_files() {
  prepare
  echo "-DX='two words'" >flags
  FILECHECK_OPTS='--check-prefixes "A,B"' expect 0 mirlab filecheck @flags checks <input
  echo @loop >loop
  expect 2 mirlab filecheck @loop checks <input
  has err recursive
}

test_a_link_named_filecheck_is_the_tool() {
  prepare
  ln -s "$(command -v mirlab)" FileCheck
  expect 0 ./FileCheck checks --check-prefix=A <input
  expect 1 ./FileCheck checks --chek-prefix=A <input
  has err "FileCheck: Did you mean '--check-prefix=A'?"
  expect 0 ./FileCheck --help
  has out --implicit-check-not
}

test_files_that_cannot_be_checked() {
  prepare
  expect 2 mirlab filecheck
  has err '<check-file> not specified'
  expect 2 mirlab filecheck absent
  has err "Could not open check file 'absent': No such file or directory"
  expect 2 mirlab filecheck checks <input
  has err "no check strings found with prefix 'CHECK:'"
  expect 2 mirlab filecheck checks --check-prefix=A </dev/null
  has err "'<stdin>' is empty."
  expect 1 mirlab filecheck checks --check-prefix=A --allow-empty </dev/null
}

test_colour_only_on_request_when_piped() {
  prepare
  TERM=xterm expect 1 mirlab filecheck checks --check-prefix=B -DX=three <input
  lacks err $'\e'
  expect 1 mirlab filecheck checks --check-prefix=B -DX=three --color <input
  has err $'\e[0;1;31merror: \e[0m'
}

test_dos_line_endings_are_ignored() {
  printf 'CHECK: one{{$}}\r\nCHECK-EMPTY:\r\nCHECK-NEXT: two\r\n' >checks
  printf 'one\r\n\r\ntwo' >input
  expect 0 mirlab filecheck checks <input
}

run_tests
