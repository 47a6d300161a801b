"""X86: registers, addressing modes and the values of immediates."""

import re

from .description import Operand
from .machine import (FLAGS_AT, GPRS_AT, VECTOR_BYTES, VECTORS_AT, Bank, Machine, Place, Pool, Row,
                      row, symbols)
from .values import pool, signed

# By width. Instructions name the last three implicitly, so operands take those only if they must.
NAMES = {64: [f"r{n}" for n in ("di", "si", 8, 9, 10, 11, "ax", "cx", "dx")],
         32: ["edi", "esi", "r8d", "r9d", "r10d", "r11d", "eax", "ecx", "edx"],
         16: ["di", "si", "r8w", "r9w", "r10w", "r11w", "ax", "cx", "dx"],
         8: ["dil", "sil", "r8b", "r9b", "r10b", "r11b", "al", "cl", "dl"]}


def numbers(bits: int) -> list[int]:
    return [signed(value, bits) for value in pool(bits, bits, False)]


def rows(pattern: str, *pools: Pool) -> list[Row]:
    """For the forms with an address and those without."""
    return [row(pattern, *pools), row(pattern, [1, 2, 4, 8], numbers(32), *pools)]


ARITHMETIC = "(ADD|ADC|SUB|SBB|AND|OR|XOR|CMP|TEST|IMUL|MOV)"
ROWS = [
    *rows(".*"),
    row("LEA.*|MOV\\d+(rm|mr)", [1, 8], symbols()),
    row("MOV(32|64)ri\\d*|(ADD|CMP)64ri32", symbols()),
    *rows("(SH[LR]D?|SAR|RO[LR]|RORX)\\d+[rm]+i8?", range(256)),
    *rows(f"{ARITHMETIC}(8[rm]+i|\\d+[rm]+i8)", range(-128, 128)),
    *rows(f"{ARITHMETIC}16[rm]+i", numbers(16)),
    *rows(f"{ARITHMETIC}(32[rm]+i|64[rm]+i32)", numbers(32)),
    row("MOV32ri64", pool(32, 32, False)),
    row("MOV64ri", numbers(64)),
    *rows("JCC_1|SETCC[rm]|CMOV\\d+r[rm]|CMOV_\\w+", range(16)),
    *rows("V(INSERT|EXTRACT)[FI]128[rm]+i", range(2)),
]


class X86(Machine):
    folder, triple, emulator, word_bits = "x86", "x86_64", "qemu-x86_64", 64
    features = "+avx2,+bmi,+bmi2,+lzcnt,+popcnt,+fma"
    return_instruction = "RET 0, {}"
    rows = ROWS
    take_address = "gr64 = LEA64r $rip, 1, $noreg, {}, $noreg"
    flags, flag_bits = Place("eflags", FLAGS_AT, 32), 0x8c5  # OF, SF, ZF, PF and CF
    controls = ("mxcsr",)
    may_leave_flags_undefined = True
    assembly = f"""
        .intel_syntax noprefix
        call_with_record: push rbx; mov rbx, rdi
          push [record + {FLAGS_AT}]; popfq
          {"; ".join(f"mov {r}, [record + {GPRS_AT + 8 * i}]" for i, r in enumerate(NAMES[64]))}
          .irp n, 0, 1, 2, 3; vmovups ymm\\n, [record + {VECTORS_AT} + {VECTOR_BYTES} * \\n]; .endr
          call rbx
          .irp n, 0, 1, 2, 3; vmovups [record + {VECTORS_AT} + {VECTOR_BYTES} * \\n], ymm\\n; .endr
          {"; ".join(f"mov [record + {GPRS_AT + 8 * i}], {r}" for i, r in enumerate(NAMES[64]))}
          pushfq; pop [record + {FLAGS_AT}]
          pop rbx; ret
        system_call: mov rax, r8; mov r10, rcx; syscall; ret
        restart: lea rsp, [stack + 0x10000]; call serve
    """

    def class_bank(self, register_class: str) -> Bank:
        found = re.fullmatch("(gr|fr|vr)(8|16|32|64|128|256)(_nosp)?", register_class)
        if not found:
            raise LookupError(f"the test does not model {register_class}")
        return Bank(found[1] != "gr", int(found[2]))

    def place(self, bank: Bank, number: int) -> Place:
        if bank.is_vector:
            return Place(f"{'y' if bank.bits == 256 else 'x'}mm{number}",
                         VECTORS_AT + VECTOR_BYTES * number, bank.bits)
        return Place(NAMES[bank.bits][number], GPRS_AT + 8 * number, bank.bits)

    def implicit_place(self, name: str) -> Place:
        if name == "ah":
            return Place(name, self.implicit_place("al").at + 1, 8)
        for bits, names in NAMES.items():
            if name in names:
                return self.place(Bank(False, bits), names.index(name))
        return super().implicit_place(name)

    def zero_register(self, operand: Operand) -> str | None:
        return "noreg" if operand.register_class and operand.kind != "reg" else None

    def is_base(self, operand: Operand) -> bool:
        return operand.kind == "mem" and operand.register_class == "gr64"

    def displacement(self, name: str, operands: list[int], is_symbolic: bool) -> int:
        scale, index, offset = operands[:3]
        return scale * index + offset

    def widening(self, bank: Bank) -> tuple[str, str] | None:
        return ("gr64", "sub_32bit") if bank == Bank(False, 32) else None

    def lane_bits(self, name: str) -> list[int]:
        packed = re.match("V?P[A-Z]*?([BWDQ])Y?[rm]", name)
        if packed:
            return [8 << "BWDQ".index(packed[1])]
        return [32 if letter == "S" else 64 for letter in re.findall("[SP]([SD])", name)]
