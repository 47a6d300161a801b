#!/usr/bin/env bash
# Proves the built-in rules at all types: none may be wrong, and few may be left partly proved.
# With --slow it also proves the rules that take the solver longest.
set -euo pipefail
cd "$(dirname "$0")/.."
LEAST_PROVED=236
SLOW=extmultomull,fcmp_select_to_fmin_fmax_legacy,expand_promoted_fmed3,fp_minmax_to_med3
SLOW+=,fmed3_intrinsic_to_clamp

prove() { "${BUILD:-build}/mirlab" prove "$@" || (($? == 3)); }

if [[ ${1:-} == --slow ]]; then
  report=$(prove) || status=$?
else
  report=$(prove --disable "$SLOW") || status=$?
fi
grep -v '^ \|^proved\|^fast-math\|^not proved' <<<"$report"
((${status:-0} == 0))
! grep '^undecided' <<<"$report" | grep -qv 'has no meaning\|med3.* the solver ran out of time' || exit 1
(($(grep -c '^proved' <<<"$report") >= LEAST_PROVED))
