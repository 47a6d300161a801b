#!/usr/bin/env python3
"""Exports rules, and compares the plugin in llc with mirlab, one rule at a time.

The plugin must pass its tests. On fuzzed functions it must fire exactly where mirlab does, and
`mirlab equiv` must refute none of its rewrites.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TRIPLES = {"aarch64": "aarch64", "riscv": "riscv64", "x86": "x86_64", "amdgpu": "amdgcn"}
# Stands in for the fuzzer's subject, and only keeps what it is given.
COLLECTOR = '#!/bin/sh\ncp "$1" "$(mktemp "$(dirname "$0")/XXXXXXXX.batch")"\ncat "$1"\n'


def run(*command: object, statuses: tuple[int, ...] = (0,)) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=3600)
    if done.returncode not in statuses:
        raise RuntimeError(f"{' '.join(words)}: exit {done.returncode}\n{done.stderr[:2000]}")
    return done.stdout


def bodies(text: str) -> dict[str, str]:
    """Each function's code, with its registers numbered in the order of the text."""
    found = {}
    for name, body in re.findall(r"^name: +(\S+)$.*?^body:(.*?)^\.\.\.$", text, re.M | re.S):
        numbers = {reg: i for i, reg in enumerate(dict.fromkeys(re.findall(r"%\d+", body)))}
        found[name] = "".join(str(numbers.get(part, part)) for part in re.split(r"(%\d+)", body))
    return found


class Comparison:
    def __init__(self, options: argparse.Namespace, combiner: str, rule: str, records: list[str]):
        self.options, self.rule, self.records = options, rule, records
        self.folder = options.out / "fuzzed" / f"{rule}-{combiner}"
        self.triple = TRIPLES[combiner.split("-")[0]]
        self.chosen = ["--pass", combiner, "--only", rule, "--triple", self.triple, "--jobs", "1"]
        self.chosen += [f"--rules={path}" for path in options.rules]
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []

    def llc(self, path: Path, switch: str) -> str:
        plugin = (self.options.out / "plugin.so").resolve()
        flags = ["-run-pass=exported-combiner", f"-exportedcombiner-{switch}", "-simplify-mir"]
        flags += [f"-mtriple={self.triple}", "-verify-machineinstrs"]
        return run(self.options.llc, "-load", plugin, *flags, path, "-o", "-")

    def fault(self, kind: str, batch: Path, name: str) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= 2 and not (self.options.idiomatic and kind.endswith("fires")):
            self.faults.append(f"{self.rule}: {kind}: {name} of {batch}")

    def compare_batch(self, batch: Path) -> None:
        mirlab = self.options.mirlab
        ours, theirs = batch.with_suffix(".mirlab.mir"), batch.with_suffix(".plugin.mir")
        run(mirlab, "combine", batch, *self.chosen, "-o", ours)
        theirs.write_text(self.llc(batch, "only-enable-rule=" + ",".join(self.records)))
        # With no rule, llc only erases dead code, and prints the rest in its own way.
        before, expected = (bodies(self.llc(path, "disable-rule=*")) for path in (batch, ours))
        for name, actual in bodies(theirs.read_text()).items():
            self.counts["functions"] += 1
            fires = actual != before[name]
            self.counts["rewritten"] += fires
            self.counts["rewritten to the same text"] += fires and actual == expected[name]
            if fires != (expected[name] != before[name]):
                self.fault("only llc fires" if fires else "only mirlab fires", batch, name)
        flags = ["--triple", self.triple, "--timeout", self.options.timeout, "--jobs", "1"]
        answers = run(mirlab, "equiv", batch, theirs, "--json", *flags, statuses=(0, 1, 3))
        for answer in json.loads(answers):
            if answer["verdict"] not in ("proved", "undecided"):
                self.fault(answer["verdict"], batch, answer["function"])

    def compare(self, count: int) -> "Comparison":
        self.folder.mkdir(parents=True)
        collector = self.folder / "collect"
        collector.write_text(COLLECTOR)
        collector.chmod(0o755)
        try:
            limits = ["--functions", count, "--seconds", 0, "--seed", self.options.seed]
            places = ["--against", collector.resolve(), "--out", self.folder / "found"]
            run(self.options.mirlab, "fuzz", *self.chosen, *limits, *places)
            for batch in self.folder.glob("*.batch"):
                if batch.read_text().count("\nbody:") > 1:  # the others only probe the subject
                    self.compare_batch(batch.rename(batch.with_suffix(".mir")))
        except RuntimeError as error:
            self.faults.append(f"{self.rule}: {error}")
        if not self.faults:
            shutil.rmtree(self.folder)
        return self


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", type=Path, help="default: the built-in rules")
    parser.add_argument("--only", help="as for mirlab export")
    parser.add_argument("--idiomatic", action="store_true", help="it may then fire elsewhere")
    parser.add_argument("--functions", type=int, default=100000, help="in all, at least")
    parser.add_argument("--pass", dest="passes", action="append", help="may be repeated")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", default="0", help="as for mirlab equiv")
    parser.add_argument("--out", type=Path, default=Path("build/oracle/export"))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--llc", default="llc-22")
    options = parser.parse_args()
    passes = options.passes or ["aarch64-prelegalizer-combiner", "riscv-postlegalizer-combiner"]

    flags = ["--out", options.out, "--json", *(["--only", options.only] if options.only else [])]
    flags += ["--timeout", 1, *["--idiomatic"] * options.idiomatic]
    statuses = (0,) if options.rules or options.only else (0, 3)
    listed = json.loads(run(options.mirlab, "export", *options.rules, *flags, statuses=statuses))
    rules = {rule["name"]: rule["records"] for rule in listed if rule["exported"]}
    tests = subprocess.run(["make", "-s", "-k", "-C", options.out, "check"], stderr=subprocess.PIPE)
    failed = re.findall(r".*(?:error:|\*\*\*).*", tests.stderr.decode(errors="replace"))
    print(*failed, sep="\n", end="\n" * bool(failed))
    if not (options.out / "plugin.so").exists():
        return 1

    shutil.rmtree(options.out / "fuzzed", ignore_errors=True)
    jobs = [Comparison(options, combiner, *rule) for rule in rules.items() for combiner in passes]
    counts: Counter[str] = Counter()
    fired = set()
    share = options.functions // len(jobs) + 2  # a last batch of one function is not compared
    with ThreadPoolExecutor(options.jobs) as pool:
        for job in pool.map(Comparison.compare, jobs, [share] * len(jobs)):
            counts.update(job.counts)
            fired |= {job.rule} if job.counts["rewritten"] else set()
            for fault in job.faults:
                print(fault, flush=True)
    if rules.keys() - fired:
        print("never fired:", *sorted(rules.keys() - fired))
    print(f"{len(rules)} of {len(listed)} rules exported, {len(fired)} fired; {dict(counts)}")
    return int(tests.returncode != 0 or not fired or any(job.faults for job in jobs))


if __name__ == "__main__":
    sys.exit(main())
