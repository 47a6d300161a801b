# Writes a function for each line of patterns.txt. With -v version=1 it has the first of each pair of
# constants, at 32 bits; with version=2 the second, at 64.
function choose(text, halves) { return split(text, halves, "/") == 2 ? halves[version] : text }

function write_statement(statement, sides, def, words, count, i, word, line, type) {
  split(statement, sides, " = ")
  type = split(sides[1], def, ":") == 1 ? T : def[2] == "N" ? N : def[2]
  count = split(sides[2], words, " ")
  for (i = 1; i <= count; i++) {
    word = words[i]
    sub(/,$/, "", word)
    word = choose(word)
    if (word ~ /^-?[0-9]+$/ && sides[2] !~ /G_SEXT_INREG/) {
      printf "    %%k%d:_(%s) = G_CONSTANT i%s %s\n", ++constants, T, substr(T, 2), word
      word = "%k" constants
    } else if (words[i - 1] == "G_ICMP") {
      word = "intpred(" word ")"
    } else if (word ~ /^[a-z]$/) {
      word = "%" word
    }
    line = line " " word (words[i] ~ /,$/ ? "," : "")
  }
  printf "    %%%s:_(%s) =%s\n", def[1], type, line
  return type
}

BEGIN {
  FS = " \\| "
  T = version == 1 ? "s32" : "s64"
  N = version == 1 ? "s8" : "s16"
  R = version == 1 ? "$w" : "$x"
}

!/^#/ {
  split($1, names, " ")
  printf "---\nname: %s\nbody: |\n  bb.0:\n", names[1]
  printf "    %%x:_(%s) = COPY %s0\n    %%y:_(%s) = COPY %s1\n", T, R, T, R
  printf "    %%z:_(%s) = COPY %s2\n    %%p:_(p0) = COPY $x3\n    %%w:_(s64) = COPY $x4\n", T, R
  printf "    %%n:_(%s) = COPY %s5\n", N, version == 1 ? "$b" : "$h"
  printf "    %%f:_(s32) = COPY $s6\n    %%c:_(s1) = G_FCMP floatpred(uno), %%f, %%f\n"
  count = split($2, statements, "; ")
  for (i = 1; i <= count; i++)
    type = write_statement(statements[i])
  printf "    G_STORE %%r, %%p :: (store (%s))\n...\n", type
}
