#!/usr/bin/env bash
# The solver's limits hold whatever Z3 does.
# shellcheck disable=SC2016
source "$(dirname "$0")/lib.sh"

# A Z3 that notes its process in `pids` and then runs the C statements in place of each search.
misbehave() {
  cc -shared -fPIC -x c - -o bad-z3.so -Wl,--no-as-needed -lz3 <<END
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int Z3_solver_check(void) {
  FILE *pids = fopen("pids", "a");
  fprintf(pids, "%d\n", getpid());
  fclose(pids);
  $1
}
END
  export MIRLAB_Z3=$PWD/bad-z3.so
  cp "$ROOT"/tests/data/needs-z3.* .
  mirlab combine needs-z3.mir --rules needs-z3.rules -o after.mir
}

SPIN='sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, NULL); for (;;) {}'

is_running() { grep -qs '^State:.[^Z]' "/proc/$1/status"; }

none_is_left() {
  local pid
  [[ -s pids ]]
  while read -r pid; do
    ! is_running "$pid" || { echo "process $pid is left" && return 1; }
  done <pids
}

test_a_search_that_never_ends_is_ended() {
  misbehave "$SPIN"
  ulimit -t 20
  expect 3 mirlab equiv --timeout 1 needs-z3.mir after.mir
  has out 'the solver ran out of time'
  expect 3 mirlab prove --timeout 1 --jobs 2 needs-z3.rules
  has out 'the solver ran out of time'
  expect 0 mirlab combine --check needs-z3.mir --rules needs-z3.rules
  has err '0 proved'
  none_is_left
}

test_a_search_that_allocates_without_end_is_ended() {
  misbehave 'for (int i = 0; i < 1000; i++) memset(malloc(1 << 20), 1, 1 << 20), usleep(100);
             fclose(fopen("too-much", "w")); abort();'
  expect 3 mirlab equiv --timeout 100 needs-z3.mir after.mir
  has out 'the solver ran out of memory'
  [[ ! -e too-much ]]
  none_is_left
}

test_a_crash_leaves_one_question_undecided() {
  misbehave 'abort();'
  expect 3 mirlab equiv needs-z3.mir after.mir
  has out 'the solver crashed'
  expect 0 mirlab test --check needs-z3.mir --rules needs-z3.rules
  none_is_left
}

test_the_solver_dies_with_mirlab() {
  misbehave "$SPIN"
  mirlab equiv --timeout 100 needs-z3.mir after.mir &
  until [[ -s pids ]]; do kill -0 $! && sleep 0.01 || return 1; done
  kill -KILL $!
  wait $! 2>/dev/null || true
  for _ in {1..500}; do
    is_running "$(head -1 pids)" || break
    sleep 0.01
  done
  none_is_left
}

# Each byte that is stored is a question of its own, and none may get the whole time.
test_the_limits_hold_for_the_work_before_z3() {
  local stored
  for stored in 'G_UREM %x, %y' 'G_ADD %x, %m'; do
    printf '%s\n' '---' 'name: f' 'body: |' '  bb.0:' '    %p:_(p0) = COPY $x0' '    %q:_(p0) = COPY $x1' \
      '    %x:_(s1024) = G_LOAD %p :: (load (s1024))' '    %y:_(s1024) = G_LOAD %q :: (load (s1024))' \
      '    %d:_(s1024) = G_UDIV %x, %y' '    %z:_(s1024) = G_CONSTANT i1024 0' \
      '    %n:_(s1024) = G_SUB %z, %y' '    %m:_(s1024) = G_MUL %n, %d' "    %r:_(s1024) = $stored" \
      '    G_STORE %r, %p :: (store (s1024))' '    RET_ReallyLR' >"${stored%% *}.mir"
  done
  ulimit -t 10
  expect 3 mirlab equiv --triple aarch64 --timeout 1 G_UREM.mir G_ADD.mir
  has out 'the solver ran out of'
}

test_a_variable_names_the_library() {
  misbehave 'return 0;'
  expect 3 mirlab equiv needs-z3.mir after.mir
  has out 'the solver gave up'
  MIRLAB_Z3=$PWD/absent.so expect 3 mirlab equiv needs-z3.mir after.mir
  cat err >>out
  has out "$PWD/absent.so"
  MIRLAB_Z3='' expect 0 mirlab equiv needs-z3.mir after.mir
}

run_tests
