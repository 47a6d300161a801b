#!/usr/bin/env python3
"""Checks that `--rules FILE.td` does what LLVM 22 does. Needs llvm-22-dev and clang-22.

usage: compare.py MIRLAB FOLDER [REGEX]

Builds a plugin in FOLDER from probes.td and from each rule of LLVM's Combine.td that mirlab can
run. Then each rule runs alone, in llc and in mirlab, on every pair of some kinds of operand.
"""
import itertools
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Iterator

from dump import HEAD, TBLGEN, dump, own_rules, read_records, run

HERE = Path(__file__).resolve().parent
VECTOR = "<2 x s32>"
INTEGERS = ["s8", "s32", "s64", "s128", VECTOR]
FLOATS = {"s32": "float", "s64": "double", VECTOR: "float"}


def operands(name: str, llt: str, is_float: bool) -> Iterator[str]:
    """Ways to define the register."""
    lane = "s32" if llt == VECTOR else llt
    bits = int(lane[1:]) if lane[0] == "s" else 64
    new, other = f"%{name}:_({llt}) =", f"%{name}1:_({llt}) ="
    unknown = f"G_LOAD %p(p0) :: (volatile load ({llt}))"
    yield f"{new} {unknown}"
    yield f"{new} G_IMPLICIT_DEF"
    yield f"{other} G_IMPLICIT_DEF\n{new} COPY %{name}1"
    yield f"{other} {unknown}\n{new} G_FREEZE %{name}1"
    if llt == "p0" or llt[:4] == "<4 x":
        return
    constants = ([f"G_FCONSTANT {FLOATS[llt]} {n}" for n in ("0.0", "-0.0", "1.0", "-1.0")]
                 if is_float else
                 [f"G_CONSTANT i{bits} {n}"
                  for n in (1, 0, -1, 4, -4, -1 << bits - 1, (1 << bits - 1) - 1)
                  if bits > 1 or n in (0, -1)])
    for constant in constants:
        first = f"%{name}1:_({lane}) = {constant}\n"
        if llt != VECTOR:
            yield f"{new} {constant}"
        else:
            yield f"{first}{new} G_BUILD_VECTOR %{name}1, %{name}1"
        if constant not in (constants[0], constants[min(2, len(constants) - 1)]):
            continue
        if llt != VECTOR:
            yield f"{first}{new} COPY %{name}1"
        else:
            yield (f"{first}%{name}2:_(s32) = G_IMPLICIT_DEF\n"
                   f"{new} G_BUILD_VECTOR %{name}1, %{name}2")
    if llt != VECTOR and bits > 4 and not is_float:
        yield f"%{name}1:_(s4) = G_CONSTANT i4 1\n{new} G_ZEXT %{name}1"
        yield (f"{other} {unknown}\n%{name}2:_({llt}) = G_CONSTANT i{bits} 12\n"
               f"{new} G_AND %{name}1, %{name}2")


def bodies(opcode: str) -> Iterator[tuple[str, str]]:
    """Code that defines %r with the opcode, and the type of %r."""
    casts = {"G_ANYEXT": ("s8", "s32", "G_TRUNC"), "G_ZEXT": ("s8", "s32", "G_TRUNC"),
             "G_TRUNC": ("s32", "s8", "G_ZEXT"), "G_BITCAST": (VECTOR, "s64", "G_BITCAST"),
             "G_INTTOPTR": ("s64", "p0", "G_PTRTOINT"), "G_PTRTOINT": ("p0", "s64", "G_INTTOPTR"),
             "G_FPTRUNC": ("s64", "s32", "G_FPEXT")}
    unary = ("G_ABS G_FREEZE G_FABS G_FNEG G_FCANONICALIZE G_SITOFP G_UITOFP G_FPTOSI G_FPTOUI "
             "G_BITREVERSE COPY G_SEXT_INREG")
    if opcode in casts or opcode in unary.split():
        source, result, inverse = casts.get(opcode, ("s32", "s32", opcode))
        tail = ", 8" if opcode == "G_SEXT_INREG" else ""
        for x in operands("x", source, False):
            yield f"{x}\n%r:_({result}) = {opcode} %x{tail}", result
        for x in operands("x", result, False):
            yield (f"{x}\n%y:_({source}) = {inverse} %x{tail}\n"
                   f"%r:_({result}) = {opcode} %y{tail}"), result
        return
    is_float = opcode in ("G_FADD", "G_FMUL")
    shapes = {
        "G_PTR_ADD": [("p0", "s64", "p0", "%x, %y")],
        "G_SELECT": [("s1", "s32", "s32", "%x, %y, %y"), ("s1", "s64", "s64", "%x, %y, %z")],
        "G_BUILD_VECTOR": [("s32", "s32", VECTOR, "%x, %y")],
        "G_SHUFFLE_VECTOR": [(VECTOR, VECTOR, VECTOR, f"%x, %y, shufflemask(undef, {lane})")
                             for lane in ("undef", "2")],
        "G_EXTRACT_VECTOR_ELT": [("<4 x s64>", "s64", "s64", "%x, %y")],
        "G_INSERT_VECTOR_ELT": [("<4 x s64>", "s64", "<4 x s64>", f"%x, {rest}")
                                for rest in ("%z, %y", "%y, %z")],
        "G_FSHL": [("s32", "s32", "s32", "%x, %x, %y")],
        "G_FSHR": [("s32", "s32", "s32", "%x, %x, %y")],
    }.get(opcode, [(llt, llt, llt, "%x, %y") for llt in (FLOATS if is_float else INTEGERS)]
          + [("s32", "s32", "s32", "%y, %y")])
    flags = itertools.cycle({"G_FADD": ["", "nsz "], "G_SUB": ["", "nsw ", "nuw "]}
                            .get(opcode, [""]))
    for left, right, result, uses in shapes:
        for x, y in itertools.product(operands("x", left, is_float),
                                      operands("y", right, is_float)):
            yield (f"{x}\n{y}\n%z:_(s64) = G_LOAD %p(p0) :: (load (s64))\n"
                   f"%r:_({result}) = {next(flags)}{opcode} {uses}"), result


def functions(opcodes: list[str]) -> str:
    text = ""
    for number, (body, llt) in enumerate(itertools.chain(*map(bodies, opcodes))):
        lines = f"%p:_(p0) = COPY $x0\n{body}\nG_STORE %r, %p(p0) :: (store ({llt}))\nRET_ReallyLR"
        text += f"---\nname: f{number}\nbody: |\n  bb.0:\n{textwrap.indent(lines, ' ' * 4)}\n...\n"
    return text


def main(mirlab: str, folder: Path, wanted: str) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    source = HEAD + (HERE / "probes.td").read_text()
    records = read_records(HERE / "probes.td")
    rules, probes = records["!instanceof"]["GICombineRule"], own_rules(records)
    one = folder / "one.json"
    roots = {}
    for name in filter(re.compile(wanted).search, rules):
        one.write_text(dump(records, [name]))
        told = subprocess.run([mirlab, "explain", name, "--rules", one],
                              capture_output=True, text=True)
        if told.returncode == 0:
            roots[name] = re.split(r"\n\w", told.stdout.split("tried on")[1])[0].split()
        elif name in probes:
            sys.exit(told.stderr)
    (folder / "probes.inc").write_text(run(
        *TBLGEN, "-gen-global-isel-combiner", "-combiners=Probes",
        text=f'{source}def Info : InstrInfo;\ndef Probe : Target {{ let InstructionSet = Info; }}\n'
             f'def Probes : GICombiner<"Probes", [{", ".join(roots)}]>;\n'))
    run("clang++-22", *run("llvm-config-22", "--cxxflags").split(), "-DNDEBUG", "-fPIC", "-shared",
        f"-I{folder}", HERE / "plugin.cpp", "-o", folder / "plugin.so")
    failures = 0
    for number, (name, opcodes) in enumerate(roots.items()):
        given, theirs, ours = (folder / f"{name}.{kind}.mir" for kind in ("in", "llc", "mirlab"))
        one.write_text(dump(records, [name]))
        given.write_text(functions(opcodes))
        run("llc-22", "-mtriple=aarch64", "-load", folder / "plugin.so", "-run-pass=probes",
            f"-probes-only-enable-rule={number}", given, "-o", theirs)
        run(mirlab, "combine", given, "--rules", one, "--only", name, "-o", ours)
        for path in (theirs, ours):  # LLVM's builder leaves a copy of a constant that it reuses
            path.write_text(run(mirlab, "combine", path, "--only", "copy_prop"))
        diff = subprocess.run([mirlab, "diff", theirs, ours, "--exit-code", "--timeout", "0"],
                              capture_output=True, text=True)
        if diff.returncode:
            failures += 1
            print(f"{name} differs:", *diff.stdout.splitlines()[:12], sep="\n  ", flush=True)
        else:
            for path in (given, theirs, ours):
                path.unlink()
    print(f"{len(roots)} rules, {failures} differ")
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else ""))
