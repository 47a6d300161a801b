#!/usr/bin/env bash
# The highlighting of .rules files.
source "$(dirname "$0")/lib.sh"

write_files() {
  "$ROOT/packaging/editors/generate.sh" "$(command -v mirlab)" editors
  cat >my.rules <<'EOF'
# rule G_ADD
rule scalar_sum
  %if:_(s32) = either nsw G_ADD %x, C
  if is_power_of_two(C) and is_power(C) > 1.5
=>
  %if = G_ADDD %x, COPY
EOF
}

# in_vim FILE EXPRESSION: prints its value.
in_vim() {
  vim -Nes -u NONE -i NONE --cmd 'set runtimepath^=editors/vim' --cmd 'filetype plugin on' \
    --cmd 'syntax on' "$1" -c 1 -c "call writefile([$2], 'value')" -c 'qa!' </dev/null
  cat value
}

test_vim_colours_each_kind_of_word() {
  command -v vim >/dev/null || return 0
  write_files
  local text group
  while read -r text group; do
    in_vim my.rules "search('\\V$text', 'c') ? synIDattr(synID(line('.'), col('.'), 1), 'name') : '?'" >found
    diff <(echo "$group") found || { echo "at $text" && return 1; }
  done <<'EOF'
G_ADD mirlabComment
scalar_sum mirlabName
if: mirlabRegister
s32 mirlabType
either mirlabKeyword
nsw mirlabFlag
COPY mirlabOpcode
C) mirlabVariable
is_power_of mirlabFunction
.5 mirlabNumber
=> mirlabArrow
is_power(
G_ADDD
EOF
}

test_vim_leaves_other_rules_files_alone() {
  command -v vim >/dev/null || return 0
  write_files
  echo 'alert tcp any any -> any 80 (sid:1;)' >snort.rules
  [[ $(in_vim snort.rules '&filetype') == hog ]]
  [[ $(in_vim new.rules '&filetype . &commentstring') == 'mirlab# %s' ]]
}

# matches SCOPE: what that pattern of the grammar finds.
matches() {
  grep -oP "$(sed -n "s/.*\"$1.mirlab\", \"match\": \"\(.*\)\" },\?/\1/p" editors/vscode/*.tmLanguage.json |
    sed 's/\\\\/\\/g')" my.rules | xargs
}

test_the_grammar_for_vs_code_has_the_words() {
  write_files
  [[ $(matches support.class.opcode) == 'G_ADD G_ADD COPY' ]]
  [[ $(matches support.function) == is_power_of_two ]]
  [[ $(matches storage.modifier.flag) == nsw ]]
  grep -qE '"version": "[0-9]+\.[0-9]+\.[0-9]+"' editors/vscode/package.json
}

run_tests
