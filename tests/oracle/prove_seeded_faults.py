#!/usr/bin/env python3
"""Seeds faults in the built-in rules, one at a time, and checks that `mirlab prove` passes none.

A fault counts if `mirlab fuzz` shows it: the combiner applies the rule to a generated function, and
the interpreter gets another result from what comes out. Each counterexample of the prover's must
also replay under `mirlab test`.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from rule_faults import all_faults, read_rules, run

FUNCTIONS = 1500  # for each fault
FAILURES = ("PASSED", "CRASHED", "NOT REPLAYED")


def shown_wrong(mirlab: Path, rules: Path, seed: int) -> str | None:
    """The name of the rule that made wrong code, as one text may define several."""
    heading = rules.read_text().replace(",\n", " ").splitlines()[0]
    names = heading.split()[1:]
    result = run(mirlab, "fuzz", "--rules", rules, "--only", ",".join(names), "--json",
                 "--out", rules.with_name("found"), "--findings", "1", "--jobs", "1",
                 "--functions", str(FUNCTIONS), "--seed", str(seed), "--timeout", "1")
    if result.returncode != 1:  # 2 if the change left no rule
        return None
    finding = json.loads(result.stdout)["findings"][0]
    name = Path(finding["path"]).name.split(".")[0]
    return name if finding["kind"] == "wrong-code" and name in names else None


def verdict(mirlab: Path, rules: Path, name: str) -> str:
    examples = rules.with_name("wrong")
    result = run(mirlab, "prove", rules, "--only", name, "--out", examples, "--timeout", "1",
                 "--jobs", "1")
    if result.returncode not in (1, 3):
        return "CRASHED" if result.returncode else "PASSED"
    if not result.stdout.startswith("refuted"):
        return result.stdout.split(f" {name}")[0].strip()
    return "NOT REPLAYED" if run(mirlab, "test", examples).returncode else "refuted"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirlab", type=Path)
    parser.add_argument("rules", type=Path, help="the folder of the built-in rules")
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    faults = all_faults(read_rules(arguments.rules))
    random.Random(arguments.seed).shuffle(faults)
    kinds: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    for fault in {fault.text: fault for fault in faults}.values():
        with tempfile.TemporaryDirectory() as scratch:
            rules = Path(scratch) / "fault.rules"
            rules.write_text(fault.text)
            name = shown_wrong(arguments.mirlab, rules, arguments.seed)
            if not name:
                continue
            outcome = verdict(arguments.mirlab, rules, name)
        kinds[fault.kind] += 1
        verdicts[outcome] += 1
        if outcome != "refuted":
            print(f"{outcome}: {name}: {fault.change}", flush=True)
        if kinds.total() == arguments.faults:
            break
    print(f"{kinds.total()} wrong rules")
    for counts in (kinds, verdicts):
        print(", ".join(f"{count} {what}" for what, count in counts.most_common()))
    return int(kinds.total() < arguments.faults or any(verdicts[each] for each in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
