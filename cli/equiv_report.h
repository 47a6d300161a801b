// What `mirlab equiv` prints of its verdicts.
#pragma once

#include "equiv/check_pair.h"

typedef struct CheckedPair {
  const Function *before, *after;
  PairCheck check; // in `arena`, with the commands that replay its counterexamples
  Arena arena;
  Diags diags;
} CheckedPair;

typedef VEC(CheckedPair) CheckedPairs;

void equiv_report_json(Buf *out, const CheckedPairs *pairs);
// Unless it is verbose, it leaves out what is proved, and shows each cause in full only once.
void equiv_report_text(Buf *out, const CheckedPairs *pairs, bool is_verbose);
