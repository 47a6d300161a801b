#!/usr/bin/env bash
# The words that editors highlight come from the language's own tables.
source "$(dirname "$0")/lib.sh"

test_each_table_gives_its_words() {
  "$ROOT/scripts/words.sh" "$(command -v mirlab)" | cut -f1,2 | tr '\t' ' ' >words
  local word
  for word in keyword\ {rule,either,in_place,via_anyext,mod,greatest} flag\ {nsw,frame-setup} \
    'opcode G_ADD' function\ {known_zero,is_power_of_two,big_endian} 'rule mul_to_shl' \
    term\ {nsw,known-bits}; do
    grep -qxF "$word" words || { echo "no $word" && return 1; }
  done
  diff /dev/null <(grep -xE 'function (define|After)|flag speculated' words)
}

run_tests
