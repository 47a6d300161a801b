#!/usr/bin/env python3
"""Runs `mirlab combine --check` on each file that a manifest gives to a combiner pass."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from manifest import read_manifest

TALLY = re.compile(r"(\d+) proved, (\d+) only tested, (\d+) not checked")
OPTIONS = {"-mtriple": "--triple", "-run-pass": "--pass"}


def arguments(llc_arguments: list[str]) -> list[str]:
    pairs = (word.partition("=") for word in llc_arguments)
    return [f"{OPTIONS[name]}={value}" for name, _, value in pairs if name in OPTIONS]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with manifest.tsv")
    parser.add_argument("--suite", default="combine(?!-tests).*|real")
    parser.add_argument("--mirlab", default="build/mirlab")
    options = parser.parse_args()
    totals = [0, 0, 0]
    files = failures = 0
    for entry in read_manifest(options.root / "manifest.tsv", options.suite):
        command = [options.mirlab, "combine", "--check", str(entry.path)]
        done = subprocess.run(command + arguments(entry.arguments), capture_output=True, text=True)
        tally = TALLY.search(done.stderr)
        files += 1
        if done.returncode or not tally:
            failures += 1
            print(f"{entry.path}: exit {done.returncode}\n{done.stderr}", flush=True)
        else:
            totals = [total + int(count) for total, count in zip(totals, tally.groups())]
    print(f"{files} files, {failures} with findings; rewrites in the others:", end=" ")
    print(f"{totals[0]} proved, {totals[1]} only tested, {totals[2]} not checked")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
