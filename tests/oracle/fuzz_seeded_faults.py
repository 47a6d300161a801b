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
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rule_faults import Fault, all_faults, read_rules, run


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
    faults = all_faults(rules)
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
