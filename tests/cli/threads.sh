#!/usr/bin/env bash
# Output does not depend on the number of threads. CI also runs this file under TSan.
source "$(dirname "$0")/lib.sh"

gather() { cat "$ROOT"/cases/rules/{arithmetic,casts,compares,logic,selects,shifts,vectors}.mir >all.mir; }

# same STATUS COMMAND...
same() {
  expect "$@" --jobs 1
  cat out err >alone
  expect "$@" --jobs 4
  cat out err | cmp - alone
  [[ -s alone ]]
}

test_rewriting() {
  gather
  same 0 mirlab print all.mir
  same 0 mirlab combine all.mir
}

test_verifying() {
  gather
  sed -i 's/= G_ADD /= G_PTR_ADD /' all.mir
  same 1 mirlab verify all.mir
}

test_checking_and_comparing() {
  local before=$ROOT/cases/rules/identities.mir
  same 0 mirlab combine --check "$before"
  mirlab combine "$before" -o after.mir
  same 0 mirlab equiv -v "$before" after.mir
}

test_a_busy_machine_proves_as_much() {
  local file=$ROOT/cases/rules/identities.mir
  expect 0 mirlab combine --check "$file" --jobs 1
  mirlab combine --check "$file" --jobs 1 >/dev/null 2>busy &
  for _ in 1 2 3 4 5 6; do
    sleep 0.003
    kill -STOP $! || break
    sleep 0.3
    kill -CONT $! || break
  done
  wait $!
  cmp err busy
}

test_proving() {
  same 0 mirlab prove --only trivial_combines,bitreverse_shift
}

run_tests
