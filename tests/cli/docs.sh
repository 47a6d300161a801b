#!/usr/bin/env bash
# Runs the `console` blocks of the README and the docs, and compares the output that they show.
# There `...` stands for any text. It also checks the links between pages.
source "$(dirname "$0")/lib.sh"

compare() {
  local command=$1 shown=$2 pattern='' rest
  [[ -n $command ]] || return 0
  eval "$command" >"$output" 2>&1 </dev/null || true
  for ((rest = 1; rest; )); do
    pattern+=$(printf '%q' "${shown%%...*}")
    if [[ $shown == *...* ]]; then pattern+='*' shown=${shown#*...}; else rest=0; fi
  done
  eval "[[ \$(<\"\$output\") == $pattern ]]" || {
    printf '$ %s\n%s\n--- but the page shows:\n%s\n' "$command" "$(<"$output")" "$2"
    return 1
  }
}

follow() {
  local output=$PWD/output line command='' shown='' is_console=false
  cp -r "$ROOT/examples" .
  mkdir cases
  cp -r "$ROOT/cases/tutorial" "$ROOT/cases/differences" cases
  ln -s "$ROOT/demo.sh" .
  ln -s "$(dirname "$(command -v mirlab)")" build
  while IFS= read -r line; do
    if $is_console && [[ $line == '$ '* || $line == '```' ]]; then
      compare "$command" "${shown%$'\n'}"
      command=${line#'$ '} shown=''
      [[ $line != '```' ]] || is_console=false command=''
    elif $is_console; then
      shown+=$line$'\n'
    elif [[ $line == '```console' ]]; then
      is_console=true
    fi
  done <"$ROOT/$1"
}

for page in $(cd "$ROOT" && grep -l '^```console' README.md docs/*.md); do
  eval "test_${page//[^A-Za-z]/_}() { follow $page; }"
done

test_links_lead_somewhere() {
  local page link file
  for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
    for link in $(grep -oP '(^    .*|\x60[^\x60]*\x60)(*SKIP)(*FAIL)|\]\(\K[^):]+(?=\))' "$page" || true); do
      file=$(dirname "$page")/${link%%#*}
      [[ $link != '#'* ]] || file=$page
      [[ -e $file ]] || { echo "$page: no $link" && return 1; }
      [[ $link != *'#'* ]] || sed -n 's/^#* //p' "$file" | tr 'A-Z ' 'a-z-' | tr -dc 'a-z0-9_\n-' |
        grep -x -- "${link#*#}" >/dev/null || { echo "$page: no heading for $link" && return 1; }
    done
  done
}

# docs/playground.md describes this markup.
test_each_lesson_has_one_thing_to_try() {
  local tutorial=$ROOT/docs/tutorial.md file
  diff <(grep -oE '^(## |<!-- playground: |\*\*Try it\.\*\* )' "$tutorial" | cut -c1 | paste -d '' - - - | uniq) - <<<'#<*'
  while read -r file; do
    [[ -f $ROOT/cases/tutorial/$file ]] || { echo "a lesson opens $file" && return 1; }
  done < <(grep '^<!-- playground: ' "$tutorial" | grep -oP ' (mir|rules|after)=\K\S+')
}

run_tests
