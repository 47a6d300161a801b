#!/usr/bin/env bash
# arm64.sh [PATH...]: cross-compiles build/arm64/mirlab, and runs the tests of cases/, or those under
# the paths, with it under QEMU. It needs Debian.
set -euo pipefail
cd "$(dirname "$0")/.."
build=build/arm64
root=$PWD/$build/root
libraries=$root/usr/lib/aarch64-linux-gnu

# They are unpacked, not installed: the system's packages and its list of architectures stay as they are.
fetch_libraries() {
  local state=$PWD/$build/apt package
  local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$state"
    -o "Dir::State::Lists=$state" -o Dir::State::Status=/dev/null -o APT::Sandbox::User=root)
  rm -rf "$state"
  mkdir -p "$state/partial"
  apt-get "${options[@]}" update
  (cd "$state" && apt-get "${options[@]}" download lib{yaml,pcre2,gmp,mpfr,z3}-dev libz3-4)
  for package in "$state"/*.deb; do dpkg-deb -x "$package" "$state/root"; done
  mv "$state/root" "$root"
  rm -r "$state"
}

scripts/packages.sh build arm64
[[ -d $root ]] || fetch_libraries
make -s -j"$(nproc)" BUILD=$build CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CC_FOR_BUILD=cc \
  TOOLS=build CPPFLAGS="-isystem $root/usr/include -isystem $root/usr/include/aarch64-linux-gnu" \
  LDFLAGS="-L$libraries"

# mirlab starts itself again, as for the solver, and the kernel may not know to use QEMU for that.
printf '#!/usr/bin/env bash\nMIRLAB_PROGRAM=%q exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E %q %q "$@"\n' \
  "$PWD/$build/emulated" "LD_LIBRARY_PATH=/usr/aarch64-linux-gnu/lib:$libraries" "$PWD/$build/mirlab" \
  >$build/emulated
chmod +x $build/emulated
$build/emulated prove --only mul_to_shl
$build/emulated test --timeout 600 "${@:-cases}"
