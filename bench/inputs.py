"""The benchmark's inputs: real C libraries, and generated files of awkward shapes."""

import random
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

OPERATIONS = "G_ADD G_SUB G_MUL G_AND G_OR G_XOR G_SHL G_LSHR".split()


def compile_to_ir(folder: Path, name: str, level: str) -> Path:
    """One of the stb libraries, for AArch64."""
    path = folder / f"{name}-{level}.ll"
    if not path.exists():
        subprocess.run(
            ["clang-22", "--target=aarch64-linux-gnu", "-isystem", "/usr/aarch64-linux-gnu/include",
             "-idirafter", "/usr/include", "-w", f"-{level}", f"-D{name.upper()}_IMPLEMENTATION",
             "-S", "-emit-llvm", "-x", "c", "-", "-o", path],
            input=f"#include <stb/{name}.h>".encode(), check=True)
    return path


def compile_library(folder: Path, name: str, level: str) -> Path:
    """The same as generic MIR."""
    path = folder / f"{name}-{level}.mir"
    if not path.exists():
        subprocess.run(["llc-22", "-global-isel", "-stop-after=irtranslator",
                        compile_to_ir(folder, name, level), "-o", path], check=True)
    return path


def function(name: str, lines: Iterable[str]) -> str:
    body = "".join(f"  {line}\n" if line.endswith(":") else f"    {line}\n" for line in lines)
    return (f"---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n"
            f"    liveins: $w0, $x1\n    %0:_(s32) = COPY $w0\n    %p:_(p0) = COPY $x1\n"
            f"{body}    RET_ReallyLR\n...\n")


def arithmetic(count: int, chooser: random.Random) -> Iterable[str]:
    """Each value is used by the next, so none is dead to begin with."""
    for i in range(1, count, 2):
        other = i if chooser.random() < 0.5 else max(i - 1 - 2 * chooser.randrange(1, 6), 0)
        yield f"%{i}:_(s32) = G_CONSTANT i32 {chooser.randrange(1, 9)}"
        yield f"%{i + 1}:_(s32) = {chooser.choice(OPERATIONS[:8 if other == i else 6])} " \
              f"%{i - 1}, %{other}"
        if i % 16 == 15 or i + 2 >= count:
            yield f"G_STORE %{i + 1}, %p :: (store (s32))"


def long_function(size: int) -> str:
    return function("long", arithmetic(size, random.Random(1)))


def tiny_functions(size: int) -> str:
    chooser = random.Random(2)
    return "".join(function(f"f{i}", arithmetic(4, chooser)) for i in range(size))


def many_blocks(size: int) -> str:
    """A chain of triangles, each joined by a phi."""
    lines = []
    for i in range(0, size, 2):
        lines += [f"%c{i}:_(s1) = G_TRUNC %{i}", f"G_BRCOND %c{i}, %bb.{i + 2}",
                  f"G_BR %bb.{i + 1}", f"bb.{i + 1}:", f"%{i + 1}:_(s32) = G_MUL %{i}, %{i}",
                  f"bb.{i + 2}:", f"%{i + 2}:_(s32) = G_PHI %{i}, %bb.{i}, %{i + 1}, %bb.{i + 1}"]
    return function("blocks", [*lines, f"G_STORE %{size}, %p :: (store (s32))"])


def many_uses(size: int) -> str:
    lines = ["%k:_(s32) = G_CONSTANT i32 4", "%v:_(s32) = G_LOAD %p :: (load (s32))"]
    for i in range(1, size + 1):
        lines += [f"%{i}:_(s32) = G_MUL %v, %k", f"G_STORE %{i}, %p :: (store (s32))"]
    return function("uses", lines)


def many_predecessors(size: int) -> str:
    """One phi, each of whose sources is a copy that folds away."""
    lines = ["%c:_(s1) = G_TRUNC %0"]
    for i in range(size):
        lines += [f"%m{i}:_(s32) = COPY %0", f"G_BRCOND %c, %bb.{size}", f"bb.{i + 1}:"]
    lines[-2] = f"G_BR %bb.{size}"
    sources = ", ".join(f"%m{i}, %bb.{i}" for i in range(size))
    return function("join", [*lines, f"%r:_(s32) = G_PHI {sources}",
                             "G_STORE %r, %p :: (store (s32))"])


def pointer_chain(size: int) -> str:
    lines = ["%step:_(s64) = G_CONSTANT i64 4", "%q0:_(p0) = COPY %p"]
    for i in range(1, size + 1):
        lines += [f"%q{i}:_(p0) = G_PTR_ADD %q{i - 1}, %step",
                  f"G_STORE %0, %q{i} :: (store (s32))"]
    return function("chain", lines)


def read_insertions(size: int) -> str:
    """Each link of the chain is read, at a lane that none of them writes."""
    lines = [f"%k{lane}:_(s64) = G_CONSTANT i64 {lane}" for lane in range(4)]
    lines += ["%v0:_(<4 x s32>) = G_LOAD %p :: (load (<4 x s32>))"]
    for i in range(1, size + 1):
        lines += [f"%v{i}:_(<4 x s32>) = G_INSERT_VECTOR_ELT %v{i - 1}, %0, %k{i % 3}",
                  f"%e{i}:_(s32) = G_EXTRACT_VECTOR_ELT %v{i}, %k3",
                  f"G_STORE %e{i}, %p :: (store (s32))"]
    return function("insertions", lines)


def operations(opcode: str, constant: int, size: int, is_chained: bool) -> str:
    lines = [f"%k:_(s32) = G_CONSTANT i32 {constant}"]
    for i in range(1, size + 1):
        if is_chained:
            lines += [f"%{i}:_(s32) = {opcode} %{i - 1}, %k"]
        else:
            lines += [f"%v{i}:_(s32) = G_LOAD %p :: (load (s32))",
                      f"%{i}:_(s32) = {opcode} %v{i}, %k", f"G_STORE %{i}, %p :: (store (s32))"]
    return function("operations", [*lines, f"G_STORE %{size}, %p :: (store (s32))"])


def divisions(size: int) -> str:
    return operations("G_UDIV", 7, size, is_chained=False)


def division_chain(size: int) -> str:
    return operations("G_UDIV", 7, size, is_chained=True)


def multiplication_chain(size: int) -> str:
    return operations("G_MUL", 2, size, is_chained=True)


def rewritten_blocks(size: int) -> str:
    """A chain of triangles, in each of which a branch is inverted and a phi is widened."""
    lines = []
    for i in range(0, size, 2):
        lines += [f"%a{i}:_(s32) = G_LOAD %p :: (load (s32))", f"%c{i}:_(s1) = G_TRUNC %a{i}",
                  f"G_BRCOND %c{i}, %bb.{i + 1}", f"G_BR %bb.{i + 2}", f"bb.{i + 1}:",
                  f"%b{i}:_(s32) = G_CONSTANT i32 {i}", f"bb.{i + 2}:",
                  f"%n{i}:_(s32) = G_PHI %a{i}, %bb.{i}, %b{i}, %bb.{i + 1}",
                  f"%w{i}:_(s64) = G_ZEXT %n{i}", f"G_STORE %w{i}, %p :: (store (s64))"]
    return function("blocks", lines)


def byte_steps(size: int, ending: Callable[[int], list[str]]) -> list[str]:
    """Arithmetic on loaded bytes, which every legalizer widens. A step has ten instructions."""
    chooser = random.Random(4)
    lines = ["%y0:_(s8) = G_TRUNC %0"]
    for i in range(1, size // 10 + 1):
        lines += [f"%k{i}:_(s64) = G_CONSTANT i64 {chooser.randrange(200)}",
                  f"%q{i}:_(p0) = G_PTR_ADD %p, %k{i}",
                  f"%v{i}:_(s8) = G_LOAD %q{i} :: (load (s8))",
                  f"%x{i}:_(s8) = {chooser.choice(OPERATIONS[:6])} %y{i - 1}, %v{i}",
                  f"G_STORE %x{i}, %p :: (store (s8))", *ending(i)]
    return lines


def byte_arithmetic(size: int) -> str:
    return function("bytes", byte_steps(size, lambda i: [
        f"%z{i}:_(s16) = G_SEXT %x{i}", f"%m{i}:_(s16) = G_MUL %z{i}, %z{i}",
        f"G_STORE %m{i}, %q{i} :: (store (s16))", f"%n{i}:_(s8) = G_TRUNC %m{i}",
        f"%y{i}:_(s8) = G_UMAX %n{i}, %v{i}"]))


def byte_loops(size: int) -> str:
    return function("loops", byte_steps(size, lambda i: [
        f"bb.{2 * i - 1}:",
        f"%w{i}:_(s8) = G_PHI %x{i}, %bb.{2 * i - 2}, %y{i}, %bb.{2 * i - 1}",
        f"%y{i}:_(s8) = G_ADD %w{i}, %v{i}", f"%c{i}:_(s1) = G_ICMP intpred(ult), %y{i}, %x{i}",
        f"G_BRCOND %c{i}, %bb.{2 * i - 1}", f"G_BR %bb.{2 * i}", f"bb.{2 * i}:"]))


def users_rules(count: int) -> str:
    """Trees of the commonest opcodes, with the usual kinds of guard. They need not be right."""
    chooser = random.Random(5)
    binary = ["G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SHL", "G_LSHR", "G_ASHR"]
    rules = []
    for i in range(count):
        inner = chooser.choice([f"{chooser.choice(binary)} %x, %y", "G_ZEXT %x", "G_TRUNC %x",
                                f"one_use {chooser.choice(binary)} %x, {chooser.randrange(9)}", ""])
        root = chooser.choice([*binary, "G_PTR_ADD", "G_ICMP intpred(eq),", "G_ICMP intpred(P),"])
        guard = chooser.choice([f"uint(C) == {1000 + i}", f"uint(C) mod 8191 == {1000 + i}",
                                f"known_zero(%a) & C == {1000 + i}",
                                f"is_power_of_two(C + {i}) and sign_bits(%a) > 60"])
        lines = [f"%a = {inner}"] if inner else []
        lines += [f"%r:_(T) = {root} %a, C", f"if {guard}"]
        rules.append("\n  ".join([f"rule user_{i}", *lines]) + "\n=>\n  %r = G_CONSTANT 0\n")
    return "".join(rules)


def captured_lines(size: int) -> tuple[str, str]:
    """Checks and their input."""
    checks = ["CHECK: [[V0:%[0-9]+]]:_(s32) = COPY $w0"]
    checks += [f"CHECK-NEXT: [[V{i}:%[0-9]+]]:_(s32) = G_ADD [[V{i - 1}]], [[V0]]"
               for i in range(1, size)]
    text = ["%0:_(s32) = COPY $w0"] + [f"%{i}:_(s32) = G_ADD %{i - 1}, %0" for i in range(1, size)]
    return "\n".join(checks) + "\n", "\n".join(text) + "\n"


def dag_group(size: int) -> tuple[str, str]:
    order = random.Random(3).sample(range(size), size)
    return ("".join(f"CHECK-DAG: [[V{i}:%[0-9]+]]:_(s32) = G_CONSTANT i32 {i}{{{{$}}}}\n"
                    for i in order),
            "".join(f"%{i}:_(s32) = G_CONSTANT i32 {i}\n" for i in range(size)))


MIR_SHAPES: list[tuple[str, int, Callable[[int], str]]] = [
    ("instructions in a function", 200_000, long_function),
    ("blocks", 20_000, many_blocks),
    ("tiny functions", 50_000, tiny_functions),
    ("uses of a value", 100_000, many_uses),
    ("predecessors of a block", 10_000, many_predecessors),
    ("pointer adds in a chain", 50_000, pointer_chain),
    ("insertions in a chain, each read", 1_000, read_insertions),
]
# For the commands that follow each rewrite.
REWRITE_SHAPES: list[tuple[str, int, Callable[[int], str]]] = [
    ("divisions", 10_000, divisions),
    ("divisions in a chain", 10_000, division_chain),
    ("multiplications in a chain", 10_000, multiplication_chain),
    ("blocks with rewritten phis", 10_000, rewritten_blocks),
    ("predecessors of a block", 10_000, many_predecessors),
    ("stores", 10_000, many_uses),
]
LEGALIZER_SHAPES: list[tuple[str, int, Callable[[int], str]]] = [
    ("instructions in a block", 20_000, byte_arithmetic),
    ("instructions in loops", 20_000, byte_loops),
]
CHECK_SHAPES: list[tuple[str, int, Callable[[int], tuple[str, str]]]] = [
    ("CHECK-NEXT lines", 50_000, captured_lines),
    ("CHECK-DAG lines", 5_000, dag_group),
]
