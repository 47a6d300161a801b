"""The list of a folder of tests. Each line is: suite, kind, path below the folder, and llc's
arguments, separated by tabs."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Entry:
    suite: str
    kind: str  # "diff" if the output is to be compared with llc's; else it has RUN lines
    path: Path
    arguments: list[str]


def read_manifest(manifest: Path, suites: str = ".*") -> list[Entry]:
    """`suites` is a regular expression."""
    rows = ((line.split("\t") + [""] * 3)[:4] for line in manifest.read_text().splitlines())
    return [Entry(suite, kind, manifest.parent / path, shlex.split(arguments))
            for suite, kind, path, arguments in rows if re.fullmatch(suites, suite)]
