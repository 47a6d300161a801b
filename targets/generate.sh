#!/bin/sh
# With arguments, prints the description of one LLVM back end (see docs/targets.md).
# With none, rewrites the built-in descriptions. Needs a C++ compiler and LLVM's development files.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
make -s -C "$root" build/target-generator >&2
generator=$root/build/target-generator
[ $# -eq 0 ] || exec "$generator" "$@"

describe() {
  output=$root/targets/$1.target
  shift
  "$generator" "$@" >"$output.new"
  mv "$output.new" "$output"
}

darwin=--system=darwin,macos,ios,tvos,watchos,xros,visionos,bridgeos,driverkit
windows=--system=windows,win32,mingw,cygwin
describe aarch64 aarch64,arm64,arm64e,arm64ec aarch64_be,arm64eb arm64_32,aarch64_32 \
  $darwin $windows --system=android,fuchsia,ohos
describe amdgpu amdgcn --switch=+wavefrontsize32 --switch=+wavefrontsize64 --vreg-flag=WWM_REG
describe riscv riscv64 riscv32
describe systemz s390x,systemz --system=zos
describe x86 x86_64,x86_64h,amd64,x86-64 i386,i486,i586,i686,i786,i886,i986,x86 \
  --system=linux $darwin $windows --system=gnux32,muslx32 --switch=+egpr
