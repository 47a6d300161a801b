"""The built-in rules, each with one line changed. Many of the changes do no harm."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

OWN_RULES = "../../targets/aarch64/aarch64.rules"  # the default pass's, from the generic ones
SIBLINGS = [
    ["G_ADD", "G_SUB"], ["G_AND", "G_OR", "G_XOR"], ["G_SHL", "G_LSHR", "G_ASHR"],
    ["G_ZEXT", "G_SEXT", "G_ANYEXT"], ["G_SMIN", "G_SMAX", "G_UMIN", "G_UMAX"],
    ["G_FSHL", "G_FSHR"], ["G_ROTL", "G_ROTR"], ["G_SBFX", "G_UBFX"], ["G_FADD", "G_FSUB"],
    ["G_FNEG", "G_FABS"], ["G_UADDO", "G_SADDO"], ["G_UMULH", "G_SMULH"],
]
TAKES_FLAGS = "G_ADD|G_SUB|G_MUL|G_SHL|G_LSHR|G_ASHR|G_OR|G_TRUNC|G_ZEXT|G_ICMP|G_PTR_ADD"
WIDTHS = (8, 16, 32, 64)
SOME_TYPES = ["bits(%r) == 1", "bits(%r) > 32", "bits(%r) > 64", "is_vector(%r)", "lanes(%r) > 8",
              "is_vector(%r) and size(%r) == 64", "is_vector(%r) and bits(%r) == 64"]
# What depends on a type, and what it comes to at one width.
AT_ONE_WIDTH = [
    ("width", r"\b(bits|size|width)\(%?\w+\)", [str(width) for width in WIDTHS]),
    ("width", r"\blanes\(%?\w+\)", ["2", "4", "8"]),
    ("width", r"\bsign_mask\((%?\w+)\)", [rf"constant(\1, {1 << width - 1})" for width in WIDTHS]),
    ("width", r"(?<![\w)])-1\b", [str((1 << width) - 1) for width in WIDTHS]),
    ("width", r"\b([su]int)\((\w+)\)", [rf"\1(constant(s{width}, \2))" for width in WIDTHS]),
    ("bound", r" ([<>]) ", [r" \1= "]),
    ("type", r"(?<=[(, ])[TUWA](?=[,)])", [f"s{width}" for width in WIDTHS]),
]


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
        rules += re.findall(r"^rule .*\n(?:(?:[ =]|or$|part |$).*\n)*", text, flags=re.M)
    return [rule for rule in rules if "\n=>" in rule]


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


def lines_for_some_types(line: str, is_result: bool) -> Iterator[tuple[str, str]]:
    """Changes that do harm at some types and none at others."""
    for kind, pattern, replacements in AT_ONE_WIDTH:
        for found in re.finditer(pattern, line):
            for new in replacements:
                yield kind, line[:found.start()] + found.expand(new) + line[found.end():]
    guard = re.fullmatch(r"(  |=>.*? )if (.*)", line)
    opcode = re.fullmatch(r"(.* = )(G_\w+)( .*)", line) if is_result else None
    for types in SOME_TYPES:
        if guard:
            yield "guard at some types", f"{guard[1]}if ({guard[2]}) or {types}"
        for family in SIBLINGS:
            if opcode and opcode[2] in family:
                other = family[family.index(opcode[2]) - 1]
                yield "opcode at some types", (f"  let CHOSEN = {types} ? {other} : {opcode[2]}\n"
                                               f"{opcode[1]}CHOSEN{opcode[3]}")


def faults_of(number: int, rule: str) -> Iterator[Fault]:
    lines = rule.splitlines()
    is_result = False
    for place, line in enumerate(lines):
        is_result = line.startswith("=>") or (is_result and line.startswith(" "))
        for kind, new in chain(changed_lines(line, is_result),
                               lines_for_some_types(line, is_result)):
            text = "\n".join(lines[:place] + ([new] if new else []) + lines[place + 1:]) + "\n"
            yield Fault(kind, number, f"{line.strip()}  ->  {new.strip() or 'nothing'}", text)


def all_faults(rules: list[str]) -> list[Fault]:
    return [fault for number, rule in enumerate(rules) for fault in faults_of(number, rule)]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)
