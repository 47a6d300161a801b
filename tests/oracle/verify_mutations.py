#!/usr/bin/env python3
"""Compares the verdicts of `mirlab llc` and llc-22 on single mutations of valid functions.

MANIFEST lists the valid files, one a line: suite, kind, path and llc's options, between tabs; the
lines of the suite `print` are used. llc-22's answers are kept in --cache.
"""

import argparse
import hashlib
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from manifest import read_manifest

LONGEST_INPUT = 20_000
TYPES = ["s1", "s8", "s16", "s32", "s64", "s128", "p0", "p1", "<2 x s32>", "<4 x s16>", "<2 x p0>"]
NUMBERS = ["0", "1", "-1", "2", "7", "64", "300", "65536"]
MARKS = ["killed", "undef", "implicit", "dead", "renamable", "early-clobber", "internal"]
FLAGS = ["nsw", "exact", "nnan", "frame-setup", "noconvergent"]
ACCESSES = [" :: (load (s32))", " :: (store (s64))", " :: (load release (s8))"]
PROPERTIES = ["tracksRegLiveness", "legalized", "regBankSelected", "selected", "isSSA", "noPhis"]
OPCODE = r"(?<![%$@.&\w-])[A-Z]\w+"

Lines = list[str]
Mutation = Callable[[random.Random, Lines, int], bool]


def replace(pattern: str, choices: list[str] | None = None) -> Mutation:
    """Replaces one match in the line with one of the choices, or with a match from elsewhere."""
    def mutate(rng: random.Random, lines: Lines, at: int) -> bool:
        matches = list(re.finditer(pattern, lines[at]))
        if not matches:
            return False
        match = rng.choice(matches)
        new = rng.choice(choices or re.findall(pattern, "\n".join(lines)))
        lines[at] = lines[at][:match.start()] + new + lines[at][match.end():]
        return True
    return mutate


def delete_line(rng: random.Random, lines: Lines, at: int) -> bool:
    del lines[at]
    return True


def repeat_line(rng: random.Random, lines: Lines, at: int) -> bool:
    lines.insert(at, lines[at])
    return True


def move_line(rng: random.Random, lines: Lines, at: int) -> bool:
    lines.insert(rng.randrange(1, len(lines) + 1), lines.pop(at))
    return True


def edit_operands(edit: Callable[[random.Random, Lines], None]) -> Mutation:
    def mutate(rng: random.Random, lines: Lines, at: int) -> bool:
        match = re.match(rf"(.*?(?:{OPCODE}|liveins:|successors:) )(.+?)( ::.*| \{{)?$", lines[at])
        if not match:
            return False
        operands = re.split(r", (?![^(]*\))", match[2])
        edit(rng, operands)
        lines[at] = match[1] + ", ".join(operands) + (match[3] or "")
        return True
    return mutate


def drop_operand(rng: random.Random, operands: Lines) -> None:
    del operands[rng.randrange(len(operands))]


def add_operand(rng: random.Random, operands: Lines) -> None:
    operands.insert(rng.randrange(len(operands) + 1), rng.choice([*operands, "0"]))


def swap_operands(rng: random.Random, operands: Lines) -> None:
    first, second = rng.randrange(len(operands)), rng.randrange(len(operands))
    operands[first], operands[second] = operands[second], operands[first]


MUTATIONS: dict[str, Mutation] = {
    "delete-line": delete_line,
    "repeat-line": repeat_line,
    "move-line": move_line,
    "drop-operand": edit_operands(drop_operand),
    "add-operand": edit_operands(add_operand),
    "swap-operands": edit_operands(swap_operands),
    "opcode": replace(OPCODE),
    "virtual-register": replace(r"%(?!bb\.|ir|stack|fixed|subreg|const|jump)\w+"),
    "physical-register": replace(r"\$\w+"),
    "type": replace(r"<[^<>]* x \w+>|\b[sp]\d+(?=\))", TYPES),
    "class": replace(r"(?<=\w:)[a-z_]\w*"),
    "number": replace(r"(?<= )-?\d+(?=,|$)", NUMBERS),
    "block": replace(r"%bb\.\d+"),
    "add-mark": replace(r"(?<= )(?=[%$])", [f"{mark} " for mark in MARKS]),
    "drop-mark": replace(rf"\b(?:implicit-def|{'|'.join(MARKS)}) ", [""]),
    "flag": replace(rf"(?={OPCODE})", [f"{flag} " for flag in FLAGS]),
    "drop-memory": replace(r" ::.*", [""]),
    "memory": replace(r" ::.*", ACCESSES),
}


class Case(NamedTuple):
    kind: str
    options: list[str]
    text: str


def toggle_property(rng: random.Random, header: str) -> str:
    name = rng.choice(PROPERTIES)
    was_set = re.search(rf"(?m)^{name}: +true", header)
    return re.sub(rf"(?m)^{name}:.*\n", "", header) + f"{name}: {'false' if was_set else 'true'}\n"


def mutate_file(rng: random.Random, text: str, options: list[str]) -> Case | None:
    """One function of the file, mutated, after the file's IR. None if the attempt fails."""
    text = re.sub(r"(?m)^\s*#.*\n", "", text)
    documents = re.findall(r"(?ms)^---.*?(?=^---|^\.\.\.|\Z)", text)
    ir = "".join(f"{each}...\n" for each in documents[:1] if re.match(r"--- *\|", each))
    functions = documents[1:] if ir else documents
    if not functions:
        return None
    parts = re.fullmatch(r"(?ms)(.*?)^body:[^\n]*\n(.*?)(^\S.*)?", rng.choice(functions))
    if not parts or len(ir) + len(parts[0]) > LONGEST_INPUT:
        return None
    header = parts[1] + (parts[3] or "")
    lines = [code for line in parts[2].splitlines()
             if (code := re.sub(r"\s*;.*", "", line)).strip()]
    original, kind = list(lines), rng.choice([*MUTATIONS, "property"])
    if kind == "property":
        header = toggle_property(rng, header)
    else:
        places = rng.sample(range(1, len(lines)), max(len(lines) - 1, 0))
        if not any(MUTATIONS[kind](rng, lines, at) for at in places) or lines == original:
            return None
    return Case(kind, options, f"{ir}{header}body: |\n" + "\n".join(lines) + "\n...\n")


def cases(manifest: Path, seed: int) -> Iterator[Case]:
    entries = read_manifest(manifest, "print")
    rng = random.Random(seed)
    while True:
        entry = rng.choice(entries)
        if case := mutate_file(rng, entry.path.read_text(errors="replace"), entry.arguments):
            yield case


def verdict(command: list[str], case: Case) -> str:
    """One of `accept`, `crash`, or `refuse: ` and the first reason."""
    try:
        done = subprocess.run([*command, "-x", "mir", *case.options, "-o", "/dev/null"],
                              input=case.text, capture_output=True, text=True, errors="replace",
                              timeout=10,
                              env={"PATH": "/usr/bin", "LLVM_DISABLE_SYMBOLIZATION": "1"})
    except subprocess.TimeoutExpired:
        return "crash"
    if done.returncode == 0:
        return "accept"
    if done.returncode == 1 or "machine code errors" in done.stderr:
        reason = re.search(r"(?:Bad machine code|error): (?:\S+:\d+: )?(.*?)( \*\*\*)?$",
                           done.stderr, re.M)
        return f"refuse: {reason[1] if reason else ''}"
    return "crash"


def reference(cache: Path, case: Case) -> str:
    kept = cache / hashlib.sha256(repr(case[1:]).encode()).hexdigest()
    if not kept.exists():
        kept.write_text(verdict(["llc-22"], case))
    return kept.read_text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--least", type=float, default=99, help="the percentage that must agree")
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--cache", type=Path,
                        default=Path(tempfile.gettempdir(), "mirlab-mutations"))
    parser.add_argument("--keep", type=Path, help="a folder for the inputs on which the two differ")
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    tally: Counter[str] = Counter()
    for number, case in zip(range(options.count), cases(options.manifest, options.seed)):
        theirs, ours = reference(options.cache, case), verdict([options.mirlab, "llc"], case)
        tally["mirlab crashes"] += ours == "crash"
        if theirs == "crash" and ours != "crash":
            tally["llc crashes"] += 1
            continue
        agree = theirs != "crash" and theirs.split(":")[0] == ours.split(":")[0]
        tally["compared"] += 1
        tally["agree"] += agree
        tally["llc refuses"] += theirs.startswith("refuse")
        tally["same first message"] += theirs.startswith("refuse") and theirs == ours
        if options.keep and theirs != ours:
            options.keep.mkdir(exist_ok=True)
            (options.keep / f"{number}.mir").write_text(
                f"# RUN: llc {shlex.join(case.options)}\n# llc: {theirs}\n# mirlab: {ours}\n"
                + case.text)
        if not agree:
            print(f"{number} {case.kind}: llc: {theirs}; mirlab: {ours}")
    share = 100 * tally["agree"] / tally["compared"]
    print(f"{share:.2f}% agree; " + ", ".join(f"{name} {count}" for name, count in tally.items()))
    return int(share < options.least or tally["mirlab crashes"] > 0)


if __name__ == "__main__":
    sys.exit(main())
