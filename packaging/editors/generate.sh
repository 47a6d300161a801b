#!/usr/bin/env bash
# generate.sh MIRLAB FOLDER: writes the editors' files there, with each @KIND@ replaced by the rule
# language's words of that kind.
set -euo pipefail
here=$(dirname "$0")
words=$("$here/../../scripts/words.sh" "$1")
version=$("$1" --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | sed -n 1p)

fill() {
  local text kind
  text=$(<"$1")
  for kind in keyword flag opcode function; do
    text=${text//"@$kind@"/$(awk -F'\t' -v kind=$kind '$1 == kind { print $2 }' <<<"$words" | paste -sd'|')}
  done
  printf '%s\n' "${text//@version@/$version}"
}

for file in "$here"/vim/{,*/}*.vim "$here"/vscode/*; do
  mkdir -p "$(dirname "$2/${file#"$here"/}")"
  fill "$file" >"$2/${file#"$here"/}"
done
