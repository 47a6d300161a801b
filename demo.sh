#!/usr/bin/env bash
# Builds mirlab, installing what that needs, and takes an example through the main job.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")"
scripts/packages.sh build
make -s -j"$(nproc)"
PATH=$(realpath "${BUILD:-build}"):$PATH

for command in 'combine examples/shifts.mir' \
  'combine examples/shifts.mir | mirlab equiv examples/shifts.mir -' 'test examples/shifts.mir'; do
  echo "> mirlab $command"
  eval "mirlab $command"
done
