"""Wraps one instruction in a function that takes its operands and returns its results."""

import itertools
import math
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from .description import Instruction, Operand
from .machine import Bank, Immediate, Machine, Place, Pool

MOST_VARIANTS = 96
OWN_NAME = "own_name"  # stands for the name of a probe's function


class Probe(NamedTuple):
    instruction: Instruction
    line: str
    body: str
    inputs: list[Place]
    outputs: list[Place]
    base: Place | None
    after_base: list[Place | int]
    rest: Place | None  # the whole register of the first result, if SUBREG_TO_REG shows it


Variant = tuple[Instruction, tuple[int | Immediate, ...]]


def combinations(pools: list[Pool], rng: random.Random) -> list[tuple[int | Immediate, ...]]:
    """All of them, or a sample in which the ends and the middle of each pool are frequent."""
    if math.prod(map(len, pools)) <= MOST_VARIANTS:
        return list(itertools.product(*pools))

    def pick(pool: Pool) -> int | Immediate:
        middle = len(pool) // 2
        edge = rng.choice([0, 1, middle - 1, middle, middle + 1, -2, -1]) % len(pool)
        return pool[edge] if len(pool) > 16 and rng.random() < 0.3 else rng.choice(pool)

    return [tuple(map(pick, pools)) for _ in range(MOST_VARIANTS)]


def is_block(instruction: Instruction, operand: Operand) -> bool:
    return operand.kind == "pcrel" and "branch" in instruction.properties


def variants(machine: Machine, instruction: Instruction, rng: random.Random) -> Iterator[Variant]:
    rows = [row.operands for row in machine.rows if re.fullmatch(row.pattern, instruction.name)]
    if instruction.is_generic:
        if not rows:
            raise LookupError("no row gives its types")
        for row in rows:
            operands = [Operand("reg", each) if isinstance(each, str) else Operand("imm")
                        for each in row]
            count = row.index("=")
            typed = instruction._replace(defs=operands[:count], uses=operands[count + 1:])
            if instruction.stage == "legalizer" and "gpr(p0)" in row:
                typed = typed._replace(properties=["generic", "load" if count else "store"])
            pools = [each for each in row if not isinstance(each, str)]
            yield from ((typed, values) for values in combinations(pools, rng))
        return
    wanted = sum(not operand.register_class and not is_block(instruction, operand)
                 for operand in instruction.uses)
    fitting = [row for row in rows if len(row) == wanted] if wanted else [()]
    if not fitting:
        raise LookupError(f"no row gives its {wanted} immediates")
    for row in fitting:
        pools = [each for each in row if not isinstance(each, str)]
        yield from ((instruction, values) for values in combinations(pools, rng))


class Builder:
    def __init__(self, machine: Machine, instruction: Instruction):
        self.machine, self.instruction = machine, instruction
        self.before: list[str] = []
        self.after: list[str] = []
        self.inputs: list[Place] = []
        self.outputs: list[Place] = []
        self.counts = {(is_input, is_vector): itertools.count()
                       for is_input in (False, True) for is_vector in (False, True)}
        self.numbers = itertools.count()

    def new(self, register_class: str) -> tuple[str, str]:
        """A virtual register, as a use and as a def."""
        name = f"%{next(self.numbers)}"
        bank = "_(" if self.instruction.stage == "legalizer" else rf"\1{self.machine.bank_suffix}("
        return name, f"{name}:{re.sub('^([gf]pr)[(]', bank, register_class)}"

    def next_place(self, bank: Bank, is_input: bool) -> Place:
        place = self.machine.place(bank, next(self.counts[is_input, bank.is_vector]))
        (self.inputs if is_input else self.outputs).append(place)
        return place

    def take(self, register_class: str) -> str:
        bank = self.machine.bank(register_class)
        if bank.parts:
            text = "REG_SEQUENCE " + ", ".join(
                f"{self.take(f'fpr{bank.bits}')}, %subreg.{part}" for part in bank.parts)
        else:
            text = f"COPY ${self.next_place(bank, True).name}"
        use, definition = self.new(register_class)
        self.before.append(f"{definition} = {text}")
        return use

    def give(self, register_class: str) -> tuple[str, str]:
        bank = self.machine.bank(register_class)
        use, definition = self.new(register_class)
        for part in [f".{part}" for part in bank.parts] or [""]:
            self.after.append(f"${self.next_place(bank, False).name} = COPY {use}{part}")
        return use, definition

    def give_rest(self, use: str, register_class: str) -> Place | None:
        widening = self.machine.widening(self.machine.bank(register_class))
        if not widening:
            return None
        whole = self.give(widening[0])[1]
        self.after.insert(0, f"{whole} = SUBREG_TO_REG 0, {use}, %subreg.{widening[1]}")
        return self.outputs[-1]

    def implicit_operands(self) -> list[str]:
        """Flags always go in and come out, so that the test sees those that are left alone."""
        machine, instruction = self.machine, self.instruction
        flags = [machine.flags] if machine.flags else []
        known = [place.name for place in flags] + list(machine.controls)
        for places, names in ((self.inputs, instruction.implicit_uses),
                              (self.outputs, instruction.implicit_defs)):
            places += [machine.implicit_place(name) for name in names if name not in known]
            places += flags
        return [*(f"implicit-def ${name}" for name in instruction.implicit_defs),
                *(f"implicit ${name}" for name in instruction.implicit_uses)]

    def body(self, line: str) -> str:
        is_branch = "branch" in self.instruction.properties
        endings = [self.after]
        if is_branch:  # each way returns another input
            word = Bank(False, self.machine.word_bits)
            result = self.next_place(word, False).name
            endings = [[f"${result} = COPY ${self.next_place(word, True).name}"] for _ in range(2)]
        live = "liveins: " + ", ".join(f"${place.name}" for place in self.inputs)
        returned = ", ".join(f"implicit ${place.name}" for place in self.outputs)
        leave = self.machine.return_instruction.format(returned).rstrip(", ")
        if not is_branch:
            return "\n    ".join(["  bb.0:", live, *self.before, line, *self.after, leave])
        is_indirect = "indirect-branch" in self.instruction.properties
        is_jump = "barrier" in self.instruction.properties and not is_indirect
        successors = "%bb.2" if is_jump else "%bb.1, %bb.2"
        taken = " (ir-block-address-taken %ir-block.b{})" * is_indirect
        labels = ["  bb.0", *(f"  bb.{i}{taken.format(i)}" for i in (1, 2))]
        blocks = [[f"successors: {successors}", live, *self.before, line]]
        blocks += [[live, *ending, leave] for ending in endings]
        return "\n".join("\n    ".join([f"{label}:", *lines])
                         for label, lines in zip(labels, blocks))


def make_probe(machine: Machine, variant: Variant, zero_at: int | None = None,
               block: int = 0) -> Probe:
    """`zero_at` is a use that reads the zero register. An indirect branch goes to `block`."""
    instruction, immediates = variant[0], iter(variant[1])
    builder = Builder(machine, instruction)
    accesses = {"load", "store"} & set(instruction.properties)
    uses: list[str] = []
    base, after_base = None, list[Place | int]()
    for index, operand in enumerate(instruction.uses):
        value: Place | int = 0
        if is_block(instruction, operand):
            uses.append("%bb.2")
        elif not operand.register_class:
            given = next(immediates)
            given = Immediate(str(given), given) if isinstance(given, int) else given
            builder.before += given.setup.splitlines()
            uses.append(given.text)
            value = given.value
        elif block:
            take = machine.take_address.format(f"blockaddress(@{OWN_NAME}, %ir-block.b{{}})")
            builder.before += [f"%to{i}:{take.format(i)}" for i in (1, 2)]
            uses.append(f"%to{block}")
        elif index == zero_at or operand.register_class == "segment_reg":
            uses.append(f"${machine.zero_register(operand)}")
        else:
            uses.append(builder.take(operand.register_class))
            value = builder.inputs[-1]
        if base:
            after_base.append(value)
        elif accesses and machine.is_base(operand) and isinstance(value, Place):
            base = value
    defs = [builder.give(operand.register_class) for operand in instruction.defs]
    rest = None
    if len(defs) == 1 and not instruction.is_generic:
        rest = builder.give_rest(defs[0][0], instruction.defs[0].register_class)
    left = ", ".join("early-clobber " * operand.is_early + definition
                     for operand, (_, definition) in zip(instruction.defs, defs))
    intrinsic = "G_INTRINSIC_W_SIDE_EFFECTS" if accesses else "G_INTRINSIC"
    opcode = re.sub("^llvm.*", rf"{intrinsic} intrinsic(@\g<0>),", instruction.name)
    right = f"{opcode} {', '.join(uses + builder.implicit_operands())}"
    line = f"{left} = {right}" if left else right
    return Probe(instruction, line, builder.body(line), builder.inputs, builder.outputs, base,
                 after_base, rest)


def make_probes(machine: Machine, instruction: Instruction, rng: random.Random) -> list[Probe]:
    chosen = list(variants(machine, instruction, rng))
    if "indirect-branch" in instruction.properties:
        return [make_probe(machine, variant, block=block) for variant in chosen for block in (1, 2)]
    probes = [make_probe(machine, variant) for variant in chosen]
    for index, operand in enumerate(instruction.uses):
        is_base = probes[0].base and machine.is_base(operand)
        if machine.may_be_zero(instruction.name, index, operand) and not is_base:
            probes += [make_probe(machine, rng.choice(chosen), index)
                       for _ in range(1 + len(chosen) // 16)]
    return probes
