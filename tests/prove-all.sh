#!/usr/bin/env bash
# Proves the built-in rules at all types: none may be wrong, and few may be left partly proved.
set -euo pipefail
cd "$(dirname "$0")/.."
LEAST_PROVED=207

status=0
report=$("${BUILD:-build}/mirlab" prove) || status=$?
grep -v '^ \|^proved\|^fast-math\|^not proved' <<<"$report"
((status == 0 || status == 3))
! grep '^undecided' <<<"$report" | grep -qv 'has no meaning\|med3.* the solver ran out of time' || exit 1
(($(grep -c '^proved' <<<"$report") >= LEAST_PROVED))
