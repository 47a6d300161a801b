"""Reads the instructions of a target's description; docs/targets.md has the format."""

import re
from pathlib import Path
from typing import NamedTuple


class Operand(NamedTuple):
    kind: str
    register_class: str = ""
    is_early: bool = False


class Instruction(NamedTuple):
    name: str
    defs: list[Operand]
    uses: list[Operand]
    properties: list[str]
    implicit_defs: list[str]
    implicit_uses: list[str]

    @property
    def is_generic(self) -> bool:
        return "generic" in self.properties

    @property
    def stage(self) -> str:
        """The pass at which llc takes it up."""
        if self.name.startswith("llvm."):
            return "legalizer"
        return "instruction-select" if self.is_generic else "finalize-isel"


def expand(names: str) -> list[str]:
    """ADD{32,64} is ADD32 and ADD64."""
    inner = re.search(r"\{([^{}]*)\}", names)
    if not inner:
        return [names]
    return [name for part in inner[1].split(",")
            for name in expand(names[:inner.start()] + part + names[inner.end():])]


def slots_of(statements: list[list[str]], mode: str) -> dict[str, str]:
    modes: dict[str, dict[str, str]] = {}
    for word, *rest in statements:
        if word == "mode":
            slots = modes[rest[0]] = dict(modes[rest[2]]) if rest[1:] else {}
        elif word == "slot":
            slots.update((f"@{number}", rest[-1]) for number in rest[:rest.index(":")])
    return modes[mode]


def read_instructions(path: Path, mode: str) -> dict[str, Instruction]:
    lines = re.sub(r"\n +", " ", path.read_text()).split("\n")
    statements = [line.split() for line in lines if line]
    slots = slots_of(statements, mode)
    behaviours: dict[str, list[list[str]]] = {}
    instructions = {}
    for word, *rest in statements:
        if word == "behaviour":
            behaviours[rest[0]] = [part.split() for part in " ".join(rest[1:]).split(":")]
        elif word == "operands":
            defs, operands = int(rest[0]), []
            for text in rest[2:]:
                kind, _, name = text.split(",")[0].partition("=")
                operands.append(Operand(kind, slots.get(name, name), ",early" in text))
        elif word == "instrs":
            for name in (name for names in rest[1:] for name in expand(names)):
                instructions[name] = Instruction(name, operands[:defs], operands[defs:],
                                                 *behaviours[rest[0]])
    return instructions
