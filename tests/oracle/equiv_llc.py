#!/usr/bin/env python3
"""Runs `mirlab equiv` on llc's input and output, and replays every counterexample."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from manifest import read_manifest


def replays(mirlab: str, answer: dict[str, Any]) -> bool:
    """Whether the two commands of a counterexample give different results."""
    runs = [
        subprocess.run([mirlab, *shlex.split(answer[key])[1:]], capture_output=True, text=True)
        for key in ("replay_before", "replay_after")
    ]
    if any(run.returncode == 2 for run in runs) or runs[0].returncode == 1:
        return False
    return (runs[0].returncode, runs[0].stdout) != (runs[1].returncode, runs[1].stdout)


def compare(options: argparse.Namespace, before: Path, flags: list[str], after: Path) -> Any:
    if not after.exists():
        subprocess.run([options.llc, *flags, str(before), "-o", str(after)], check=True)
    triple = [f"--triple={flag.split('=')[1]}" for flag in flags if "-mtriple=" in flag]
    command = [options.mirlab, "equiv", str(before), str(after), "--json", *triple]
    done = subprocess.run([*command, "--timeout", options.timeout], capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"{shlex.join(command)}: exit {done.returncode}\n{done.stderr}")
    return json.loads(done.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a folder with manifest.tsv")
    parser.add_argument("--suite", default="combine")
    parser.add_argument("--only", default="", help="a regular expression for paths")
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--timeout", default="10")
    parser.add_argument("--keep", type=Path, help="keep and reuse llc's output in this folder")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for entry in read_manifest(options.root / "manifest.tsv", options.suite):
            path = str(entry.path.relative_to(options.root))
            if not re.search(options.only, path):
                continue
            after = folder / f"{entry.suite}-{path.replace('/', '-')}"
            for answer in compare(options, entry.path, entry.arguments, after):
                verdict = answer["verdict"]
                if verdict == "refuted" and not replays(options.mirlab, answer):
                    verdict = "no replay"
                counts[verdict] += 1
                counts["of those unchanged"] += answer["unchanged"]
                if verdict != "proved":
                    detail = answer.get("reason") or f"{answer['failure']} in {answer['place']}"
                    print(f"{entry.path.name} {answer['function']}: {verdict}: {detail}")
    unchanged = counts.pop("of those unchanged", 0)
    decided = counts["proved"] + counts["refuted"]
    print(f"{dict(counts)}; {unchanged} unchanged; {decided} of {counts.total()} decided")
    return 1 if counts["no replay"] or not counts else 0


if __name__ == "__main__":
    sys.exit(main())
