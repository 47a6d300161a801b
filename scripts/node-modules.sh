#!/usr/bin/env bash
# node-modules.sh: installs the npm packages of playground/package.json under build/, unless they are
# there, and prints their folder, for NODE_PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$PWD/build/node

if ! cmp -s playground/package-lock.json "$folder/installed"; then
  command -v npm >/dev/null || scripts/packages.sh node
  install -Dm644 -t "$folder" playground/package.json playground/package-lock.json
  npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error >&2
  cp playground/package-lock.json "$folder/installed"
fi
echo "$folder/node_modules"
