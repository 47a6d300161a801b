#!/usr/bin/env bash
# lint.sh [--fix] [PATH...]: checks the format and lints of every file, or of those under the paths.
# With --fix it only formats the C.
set -euo pipefail
cd "$(dirname "$0")/.."
fix=false
[[ ${1:-} != --fix ]] || { fix=true && shift; }
paths=("$@")

files() {
  git ls-files --cached --others --exclude-standard -- "${paths[@]}" | grep -E "$1" || true
}

if $fix; then
  files '\.(c|h|cpp)$' | xargs -r clang-format -i
  exit
fi
files '\.(c|h|cpp)$' | xargs -r clang-format --dry-run -Werror
files '\.(sh|bash)$|^\.ci/run$' | xargs -r shellcheck -x -P SCRIPTDIR
files '\.py$' | xargs -r flake8 --max-line-length 100
files '\.py$' | sed '/_test\.py$/d' | xargs -r mypy --strict --no-error-summary
if [[ $(files '\.c?js$') ]]; then
  modules=$(scripts/node-modules.sh)
  files '\.c?js$' | NODE_PATH=$modules xargs "$modules/.bin/eslint" --config scripts/eslint.config.cjs
fi
files '\.c$' | xargs -r -P "$(nproc)" -I '{}' \
  clang-tidy --quiet '{}' -- -std=gnu11 -D_GNU_SOURCE -I. -Ilibrary -Wall -Wextra 2>&1 |
  { grep -v 'warnings\? generated' || true; }
