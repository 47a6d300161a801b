#!/usr/bin/env python3
"""Seeds faults in the built-in rules, one at a time, and counts those that `mirlab fuzz` finds.

A fault is a guard dropped, an opcode swapped or a flag kept. It counts if it changes behaviour,
which is decided without the fuzzer: `mirlab prove` refutes the faulty rule, and `mirlab combine`
goes wrong on the prover's counterexample.

The fuzzer favours the rules of a `--rules` file. So that this is no help, the file restates all
the other rules too, unless --alone is given.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OWN_RULES = "../../targets/aarch64/aarch64.rules"  # the default pass's, from the generic ones
SIBLINGS = [
    ["G_ADD", "G_SUB"], ["G_AND", "G_OR", "G_XOR"], ["G_SHL", "G_LSHR", "G_ASHR"],
    ["G_ZEXT", "G_SEXT", "G_ANYEXT"], ["G_SMIN", "G_SMAX", "G_UMIN", "G_UMAX"],
    ["G_FSHL", "G_FSHR"], ["G_ROTL", "G_ROTR"], ["G_SBFX", "G_UBFX"], ["G_FADD", "G_FSUB"],
    ["G_FNEG", "G_FABS"], ["G_UADDO", "G_SADDO"], ["G_UMULH", "G_SMULH"],
]
TAKES_FLAGS = "G_ADD|G_SUB|G_MUL|G_SHL|G_LSHR|G_ASHR|G_OR|G_TRUNC|G_ZEXT|G_ICMP|G_PTR_ADD"


@dataclass
class Fault:
    kind: str
    rule: int  # its place among the rules
    change: str
    text: str


def read_rules(folder: Path) -> list[str]:
    """The text of each rule that is written in the rule language."""
    rules = []
    for path in [folder / OWN_RULES, *sorted(folder.glob("*.rules"))]:
        text = re.sub(r"^ *#.*\n", "", path.read_text(), flags=re.M)
        rules += re.findall(r"^rule .*\n(?:(?:[ =]|or$).*\n)*", text, flags=re.M)
    return [rule for rule in rules if not re.search(r"^  native", rule, flags=re.M)]


def conjuncts(condition: str) -> list[str]:
    parts = [""]
    for word in condition.split(" "):
        if word == "and" and parts[-1].count("(") == parts[-1].count(")"):
            parts.append("")
        else:
            parts[-1] = f"{parts[-1]} {word}".strip()
    return parts


def changed_lines(line: str, is_result: bool) -> Iterator[tuple[str, str]]:
    guard = re.fullmatch(r"(  |=>.*? )if (.*)", line)
    if guard:
        parts = conjuncts(guard[2])
        for dropped in range(len(parts)):
            rest = " and ".join(parts[:dropped] + parts[dropped + 1:])
            yield "guard", f"{guard[1]}if {rest}" if rest else guard[1].rstrip()
    elif is_result:
        for family in SIBLINGS:
            for opcode in (each for each in family if re.search(rf"\b{each}\b", line)):
                for other in (each for each in family if each != opcode):
                    yield "opcode", re.sub(rf"\b{opcode}\b", other, line, count=1)
        kept = re.sub(rf"= (\{{.*\}} )?({TAKES_FLAGS}|[A-Z]+)\b", r"= {flags(%r)} \2", line)
        if kept != line:
            yield "flag", kept


def faults_of(number: int, rule: str) -> Iterator[Fault]:
    lines = rule.splitlines()
    is_result = False
    for place, line in enumerate(lines):
        is_result = line.startswith("=>") or (is_result and line != "or")
        for kind, new in changed_lines(line, is_result):
            text = "\n".join(lines[:place] + ([new] if new else []) + lines[place + 1:]) + "\n"
            yield Fault(kind, number, f"{line.strip()}  ->  {new.strip() or 'nothing'}", text)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def changes_behaviour(mirlab: Path, fault: Fault, folder: Path) -> bool:
    rules, output = folder / "fault.rules", folder / "output.mir"
    rules.write_text(fault.text)
    run(mirlab, "prove", rules, "--out", folder, "--timeout", "1", "--jobs", "1")
    options: list[list[str]] = [[], ["--rules", str(rules)]]
    for wrong in folder.glob("*.wrong.mir"):
        example = wrong.with_name(wrong.name.replace(".wrong", ""))
        verdicts = [
            run(mirlab, "combine", example, "-o", output, *extra).returncode
            or run(mirlab, "equiv", example, output).returncode
            for extra in options]
        if verdicts[0] != 1 and verdicts[1] == 1:
            return True
    return False


def fuzz(arguments: argparse.Namespace, text: str, folder: Path) -> float | None:
    """The seconds until the first finding."""
    rules = folder / "all.rules"
    rules.write_text(text)
    result = run(arguments.mirlab, "fuzz", "--rules", rules, "--out", folder / "found", "--json",
                 "--findings", "1", "--seconds", str(arguments.seconds),
                 "--seed", str(arguments.seed), "--jobs", str(arguments.jobs))
    if result.returncode > 1:
        sys.exit(result.stderr)
    findings = json.loads(result.stdout)["findings"]
    return findings[0]["milliseconds"] / 1000 if findings else None


def shuffled_faults(rules: list[str], seed: int) -> Iterator[Fault]:
    """The three kinds in turn."""
    faults = [fault for number, rule in enumerate(rules) for fault in faults_of(number, rule)]
    generator = random.Random(seed)
    generator.shuffle(faults)
    kinds = [[each for each in faults if each.kind == kind] for kind in ("guard", "flag", "opcode")]
    while any(kinds):
        # Most dropped guards and kept flags do no harm, so more of them are drawn.
        for kind, share in zip(kinds, (3, 2, 1)):
            yield from (kind.pop() for _ in range(min(share, len(kind))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirlab", type=Path)
    parser.add_argument("rules", type=Path, help="the folder of the built-in rules")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--alone", action="store_true", help="give the faulty rule by itself")
    arguments = parser.parse_args()
    rules = read_rules(arguments.rules)
    with tempfile.TemporaryDirectory() as scratch:
        if fuzz(arguments, "\n".join(rules), Path(scratch)) is not None:
            sys.exit("the fuzzer finds a fault in the rules as they are")
    seeded = found = 0
    for fault in shuffled_faults(rules, arguments.seed):
        with tempfile.TemporaryDirectory() as scratch:
            if not changes_behaviour(arguments.mirlab, fault, Path(scratch)):
                continue
            others = [] if arguments.alone else rules[:fault.rule] + rules[fault.rule + 1:]
            seconds = fuzz(arguments, "\n".join(others + [fault.text]), Path(scratch))
        seeded += 1
        found += seconds is not None
        outcome = "MISSED" if seconds is None else f"{seconds:.1f} s"
        print(f"{outcome:>7} {fault.kind:6} {fault.text.split()[1]}: {fault.change}", flush=True)
        if seeded == arguments.faults:
            break
    print(f"{found} of {seeded} faults found within {arguments.seconds} s each")
    return 0 if seeded and found * 50 >= seeded * 47 else 1


if __name__ == "__main__":
    sys.exit(main())
