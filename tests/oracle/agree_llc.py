#!/usr/bin/env python3
"""Counts, for each suite of a manifest, the functions that `mirlab llc` gives as llc does, or the
files whose RUN lines pass under `mirlab test`."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from manifest import Entry, read_manifest

NUMBERED = re.compile(r"%\d+|!\d+|<0x[0-9a-f]+>")


def without_incidentals(body: list[str]) -> str:
    """Registers count from the first one seen, and metadata has no number."""
    seen: dict[str, int] = {}
    text = re.sub(r" ?/\*.*?\*/", "", "\n".join(body))
    return NUMBERED.sub(
        lambda word: f"%{seen.setdefault(word[0], len(seen))}" if word[0][0] == "%" else "!", text)


def bodies_from(command: list[str], entry: Entry) -> dict[str, str]:
    output = subprocess.run([*command, *entry.arguments, entry.path, "-o", "-"], timeout=60,
                            capture_output=True, text=True, errors="replace").stdout
    bodies: dict[str, list[str]] = {}
    name = key = ""
    for line in output.splitlines():
        if line and not line[0].isspace():
            key, _, value = line.partition(":")
            if key == "name":
                name = value.strip()
                bodies[name] = []
        elif key == "body" and line.strip() and not line.strip().startswith(";"):
            bodies[name].append(line.strip())
    return {name: without_incidentals(body) for name, body in bodies.items()}


def verdicts(entry: Entry, mirlab: str, llc: str) -> Iterator[tuple[str, bool]]:
    if entry.kind == "diff":
        ours, theirs = bodies_from([mirlab, "llc"], entry), bodies_from([llc], entry)
        if not theirs:
            yield "llc gives no function", False
        for name, body in theirs.items():
            yield name, ours.get(name) == body
    else:
        done = subprocess.run([mirlab, "test", entry.path], capture_output=True)
        yield "its RUN lines", b"1 passed, 0 failed" in done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with manifest.tsv")
    parser.add_argument("--suite", default=".*")
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--llc", default="llc-22")
    options = parser.parse_args()
    tried: Counter[str] = Counter()
    agreed: Counter[str] = Counter()
    for entry in read_manifest(options.root / "manifest.tsv", options.suite):
        for name, agrees in verdicts(entry, options.mirlab, options.llc):
            tried[entry.suite] += 1
            agreed[entry.suite] += agrees
            if not agrees:
                print(f"{entry.suite}: {entry.path.name}: {name}", flush=True)
    for suite, count in tried.items():
        print(f"{suite}: {agreed[suite]} of {count}")
    return int(not tried or agreed != tried)


if __name__ == "__main__":
    sys.exit(main())
