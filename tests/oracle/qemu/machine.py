"""What the test has to know of a processor, and the record that server.c reads and writes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .description import Instruction, Operand

# In bytes from the start of a record.
SIGNAL_AT, FLAGS_AT, GPRS_AT, VECTORS_AT, MEMORY_AT, RECORD_BYTES = 4, 8, 16, 96, 352, 448
VECTOR_BYTES, MEMORY_BYTES = 32, RECORD_BYTES - MEMORY_AT
RECORD_ADDRESS, CODE_ADDRESS = 0x30000000, 0x40020000
MEMORY_ADDRESS = RECORD_ADDRESS + MEMORY_AT
ACCESS_ADDRESS = MEMORY_ADDRESS + 32
# The linker puts globals here, around the places where the parts of an address carry.
GLOBALS = {f"g{i}": 0x40000000 + low for i, low in enumerate(
    [0, 0x7f0, 0x800, 0xff0, 0x1000, 0xfff0, 0x10000, 0x12345670, 0x2ffff800])}


class Place(NamedTuple):
    """A physical register, and where a record holds it."""
    name: str
    at: int
    bits: int


class Bank(NamedTuple):
    """What a register class holds: one value, or a tuple with these subregister indices."""
    is_vector: bool
    bits: int
    parts: tuple[str, ...] = ()


class Immediate(NamedTuple):
    """An operand that is not a plain number. `setup` is an instruction that it needs first."""
    text: str
    value: int = 0
    setup: str = ""


Pool = Sequence[int | Immediate]


class Row(NamedTuple):
    """For the opcodes that match: the values of each operand that is no register or block. For a
    generic opcode, every operand is listed, a register as its bank and type, and "=" after the
    results."""
    pattern: str
    operands: tuple[Pool | str, ...]


def row(pattern: str, *operands: Pool | str) -> Row:
    return Row(pattern, operands)


def symbols(flags: str = "", part: int = -1) -> list[Immediate]:
    """`part` has the bits of the address that the flags select."""
    prefix = f"target-flags({flags}) " if flags else ""
    return [Immediate(f"{prefix}@{name}" + f" + {offset}" * bool(offset), address + offset & part)
            for name, address in GLOBALS.items() for offset in (0, 16)]


class Machine:
    folder: str
    triple: str
    emulator: str
    emulator_options: tuple[str, ...] = ("-cpu", "max")
    features: str
    word_bits: int
    assembly: str  # the functions that server.c declares
    return_instruction: str
    take_address: str  # a class and an instruction that gives it the address {}
    rows: list[Row]
    bank_suffix = ""  # of the banks gpr and fpr
    flags: Place | None = None
    flag_bits = 0  # that are compared, as mirlab has them
    flag_shift = 0  # from mirlab's position to the processor's
    controls: tuple[str, ...] = ()  # registers that instructions read, left as Linux sets them
    may_leave_flags_undefined = False
    boxes_floats = False  # a narrow float is a NaN unless the rest of its register is ones

    def has(self, name: str) -> bool:
        """False for an instruction of the target's other word size."""
        return True

    def bank(self, register_class: str) -> Bank:
        """Of a class, or of a generic register's bank and type, such as fpr(<4 x s32>)."""
        typed = re.fullmatch(r"([gf])pr\(<?(?:(\d+) x )?(?:s(\d+)|p0)>?\)", register_class)
        if typed:
            return Bank(typed[1] == "f", int(typed[2] or 1) * int(typed[3] or self.word_bits))
        return self.class_bank(register_class)

    def class_bank(self, register_class: str) -> Bank:
        raise NotImplementedError

    def place(self, bank: Bank, number: int) -> Place:
        raise NotImplementedError

    def implicit_place(self, name: str) -> Place:
        raise LookupError(f"the test does not model ${name}")

    def zero_register(self, operand: Operand) -> str | None:
        return None

    def may_be_zero(self, name: str, index: int, operand: Operand) -> bool:
        return bool(self.zero_register(operand))

    def emulates_well(self, name: str, values: list[int]) -> bool:
        """False for inputs on which QEMU is known to be wrong."""
        return True

    def is_loose(self, instruction: Instruction) -> bool:
        """Whether its meaning makes several choices, which two runs cannot tell apart."""
        return instruction.is_generic

    def is_base(self, operand: Operand) -> bool:
        return operand.kind == "mem"

    def displacement(self, name: str, operands: list[int], is_symbolic: bool) -> int:
        """What an access adds to its base. `operands` are those after the base."""
        raise NotImplementedError

    def widening(self, bank: Bank) -> tuple[str, str] | None:
        """The class and index of a SUBREG_TO_REG that shows the rest of a result's register."""
        return None

    def lane_bits(self, name: str) -> list[int]:
        """The widths at which an opcode most likely reads a vector register."""
        return [int(bits) for bits in re.findall("8|16|32|64", name)]
