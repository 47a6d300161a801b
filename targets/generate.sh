#!/bin/sh
# With arguments, prints the description of one LLVM back end (see docs/targets.md).
# With none, rewrites the built-in descriptions. Needs a C++ compiler and LLVM's development files.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
make -s -C "$root" build/target-generator >&2
generator=$root/build/target-generator
[ $# -eq 0 ] || exec "$generator" "$@"

generate() {
  output=$root/$1
  shift
  "$generator" "$@" >"$output.new"
  mv "$output.new" "$output"
}

describe() {
  name=$1
  shift
  generate "targets/$name/$name.target" "$@"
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

# The opcodes whose legality rules ask about even before the legalizer, and those they ask after it.
early=G_MUL,G_SMULH,G_UMULH,G_SMIN,G_SMAX,G_UMIN,G_UMAX,G_SBFX,G_UBFX,G_FSHL,G_FSHR,G_ROTL,G_ROTR
early=$early,G_FMINNUM,G_FMAXNUM,G_FMINIMUM,G_FMAXIMUM,G_TRUNC_SSAT_S,G_TRUNC_SSAT_U,G_TRUNC_USAT_U
late=G_IMPLICIT_DEF,G_FREEZE,G_CONSTANT,G_FCONSTANT,G_ADD,G_SUB,G_AND,G_OR,G_XOR,G_SHL,G_LSHR,G_ASHR
late=$late,G_ABS,G_ICMP,G_FCMP,G_SELECT,G_PTR_ADD,G_ZEXT,G_SEXT,G_ANYEXT,G_TRUNC,G_SEXT_INREG,G_CTLZ
late=$late,G_UADDO,G_SADDO,G_USUBO,G_SSUBO,G_SDIVREM,G_UDIVREM,G_BSWAP,G_FADD,G_FSUB,G_FMUL,G_FMA
late=$late,G_FNEG,G_LOAD,G_SEXTLOAD,G_ZEXTLOAD,G_BUILD_VECTOR,G_CONCAT_VECTORS,G_SHUFFLE_VECTOR
late=$late,G_EXTRACT_VECTOR_ELT,G_FPTOUI_SAT
# No built-in rule asks about these, but a user's may.
late=$late,G_UADDSAT,G_SADDSAT,G_USUBSAT,G_SSUBSAT,G_USHLSAT,G_SSHLSAT,G_CTTZ,G_CTPOP,G_BITREVERSE
late=$late,G_CTLZ_ZERO_UNDEF,G_CTTZ_ZERO_UNDEF,G_UDIV,G_SDIV,G_UREM,G_SREM,G_ABDU,G_ABDS,G_UCMP,G_SCMP
late=$late,G_UAVGFLOOR,G_SAVGFLOOR,G_UAVGCEIL,G_SAVGCEIL,G_UMULO,G_SMULO,G_PTRMASK,G_FDIV,G_FABS
late=$late,G_FSQRT,G_FCOPYSIGN,G_FPEXT,G_FPTRUNC,G_SITOFP,G_UITOFP,G_FPTOSI,G_FPTOUI
generate targets/aarch64/aarch64-legality.answers aarch64 --legality=$early \
  --variant=fullfp16=,cssc=,strict-align,neon,fp-armv8,dotprod,slow-misaligned-128store
generate targets/aarch64/aarch64-late-legality.answers aarch64 --legality=$late --addition \
  --variant=fullfp16=,cssc=

families=16-bit-insts=fiji,vop3p=gfx900,gfx12-insts=gfx1200
generate targets/amdgpu/amdgpu-legality.answers amdgcn --legality=$early --variant=$families \
  --variant=mad-mac-f32-insts,fast-fmaf,dl-insts,mad-mix-insts,fma-mix-insts,flat-global-insts \
  --variant=inv-2pi-inline-imm,gfx10-insts,gfx11-insts,flat-segment-offset-bug,gfx9-insts \
  --variant=sramecc-support
generate targets/amdgpu/amdgpu-late-legality.answers amdgcn --legality=$late --addition \
  --variant=$families --spaces=1,3,4,5,6

extensions=zmmul=,m=,zbb=,zbkb=,f=,d=,zfh=,zfa=,zve32x=
generate targets/riscv/riscv64-legality.answers riscv64 --legality=$early --if=64-bit-pointers \
  --variant=$extensions,unaligned-scalar-mem
generate targets/riscv/riscv32-legality.answers riscv32 --legality=$early --if=!64-bit-pointers \
  --addition --variant=$extensions
generate targets/riscv/riscv64-late-legality.answers riscv64 --legality=$late --if=64-bit-pointers \
  --addition --variant=$extensions
generate targets/riscv/riscv32-late-legality.answers riscv32 --legality=$late --if=!64-bit-pointers \
  --addition --variant=$extensions

# unsupported NAME TRIPLE FLAGS...
unsupported() {
  output=$root/targets/$1/$1-unsupported.answers
  shift
  "$root/targets/generator/unsupported.py" "$root/build/mirlab" llc-22 "$@" >"$output.new"
  mv "$output.new" "$output"
}

make -s -C "$root" >&2
unsupported aarch64 aarch64 -mattr=+v9.5a -mattr=+neon
unsupported amdgpu amdgcn -mcpu=gfx1200 -mcpu=gfx900 -mcpu=tahiti
unsupported riscv riscv64 -mattr=+rva23u64,+zfh,+zbkb -mattr=+m
unsupported x86 x86_64 -mcpu=x86-64-v4
