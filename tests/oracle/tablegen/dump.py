#!/usr/bin/env python3
"""Prints a file's rules as `llvm-tblgen-22 --dump-json` does, less what mirlab does not read.

usage: dump.py FILE.td >FILE.json
"""
import json
import subprocess
import sys
from typing import Any

HEAD = 'include "llvm/Target/Target.td"\ninclude "llvm/Target/GlobalISel/Combine.td"\n'
TBLGEN = ["llvm-tblgen-22", "-I/usr/lib/llvm-22/include"]


def run(*words: object, text: str = "") -> str:
    return subprocess.run([str(word) for word in words], input=text, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def read_records(path: object) -> Any:
    return json.loads(run(*TBLGEN, "--dump-json", text=f'{HEAD}include "{path}"\n'))


def own_rules(records: Any) -> list[str]:
    return [name for name in records["!instanceof"]["GICombineRule"]
            if not records[name]["!locs"][-1].startswith("Combine.td")]


def dump(records: Any, rules: list[str]) -> str:
    """The rules, and the records that they use."""
    kept = {"!tablegen_json_version": 1}

    def trimmed(value: Any) -> Any:
        if isinstance(value, list):
            return [trimmed(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "def" in value:
            keep(value["def"])
        return {key: trimmed(item) for key, item in value.items()
                if key not in ("printable", "kind", "!anonymous", "!fields", "!name")}

    def keep(name: str) -> None:
        classes = records[name]["!superclasses"]
        if name not in kept and classes and "Instruction" not in classes:
            kept[name] = 0
            kept[name] = trimmed(records[name])

    for rule in rules:
        keep(rule)
    lines = (f'"{name}":{json.dumps(record, separators=(",", ":"))}'
             for name, record in kept.items())
    return "{" + ",\n".join(lines) + "}"


if __name__ == "__main__":
    RECORDS = read_records(sys.argv[1])
    print(dump(RECORDS, own_rules(RECORDS)))
