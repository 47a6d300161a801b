#!/usr/bin/env bash
# words.sh MIRLAB: prints the words of the rule language for an editor, one on each line, as
# KIND <tab> WORD <tab> DESCRIPTION. The kinds are keyword, flag, opcode, function, rule and term. There is no
# list of them to keep up: they come from mirlab's own tables, and from what its parser asks for.
set -euo pipefail
mirlab=$(realpath "$1")
cd "$(dirname "$0")/.."

# table NAME FILE...: the quoted words in the initializer of that array.
table() { sed -n "/ $1\[.*= {/,/^};/p" "${@:2}" | grep -oP '"\K[a-z][a-z_-]+(?=")'; }
# listed KIND: an entry of `mirlab explain KINDs` is `NAME(PARAMETERS)  DESCRIPTION`, or a definition.
listed() {
  "$mirlab" explain "$1s" | sed -En "/^After /d; s/^(define )?([[:alnum:]_-]+)(\([^)]*\))? *(.*)/$1\t\2\t\3 \4/p" | sed 's/\t /\t/'
}

{
  grep -ohP '(parser_(at|accept|expect)\(parser|str_is(_among)?\(word), "\K[a-z_ ]{2,}(?=")' \
    language/parse_*.c | tr ' ' '\n'
  for name in STYLE_WORDS SEARCH_WORDS OPERATORS; do table $name language/parse_*.c; done
} | sort -u | sed 's/.*/keyword\t&\t/'
table flag_names mir/opcode.c | grep -vx speculated | sed 's/.*/flag\t&\t/'
listed opcode
listed function
listed rule
listed term
