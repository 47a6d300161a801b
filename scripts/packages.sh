#!/usr/bin/env bash
# packages.sh GROUP...: installs the missing Debian or Ubuntu packages of each group, saying which.
# On another system it names them instead.
set -euo pipefail

packages_of() {
  case $1 in
  build) echo gcc make libc6-dev libyaml-dev libpcre2-dev libgmp-dev libmpfr-dev libz3-dev ;;
  test) echo libcmocka-dev pkg-config vim ;;
  lint) echo clang clang-format clang-tidy shellcheck mypy flake8 ;;
  browser) echo chromium chromium-driver python3-selenium ;;
  playground) echo emscripten dpkg-dev xz-utils ;;
  node) echo nodejs npm ;;
  sanitizers) echo clang libclang-rt-dev ;;
  arm64) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++6-arm64-cross qemu-user ;;
  oracle) echo python3 llvm-22 llvm-22-dev llvm-22-runtime llvm-22-tools clang-22 lld-22 qemu-user libstb-dev libc6-dev-{arm64,riscv64,s390x}-cross ;;
  bench) echo python3 hyperfine time llvm-22 llvm-22-tools clang-22 libc6-dev-arm64-cross libstb-dev ;;
  *) echo "unknown group: $1" >&2 && return 2 ;;
  esac
}

wanted=()
for group; do
  names=$(packages_of "$group")
  read -ra listed <<<"$names"
  wanted+=("${listed[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "mirlab needs your system's equivalents of these Debian packages: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing: ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
