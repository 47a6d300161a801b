"""AArch64: registers, addressing modes and the values of immediates."""

import re

from .aarch64_generic import GENERIC_ROWS, POINTER
from .description import Instruction, Operand
from .machine import (CODE_ADDRESS, FLAGS_AT, GPRS_AT, VECTOR_BYTES, VECTORS_AT, Bank, Machine,
                      Place, Row, row, symbols)
from .values import mask, signed

LETTERS = {8: "b", 16: "h", 32: "s", 64: "d", 128: "q"}
CONDITIONS, FLAGS, BIT = range(16), range(16), range(2)
PAGE_OFFSETS = symbols("aarch64-pageoff, aarch64-nc", 0xfff)


def shifts(bits: int, kinds: int) -> list[int]:
    return [kind << 6 | amount for kind in range(kinds) for amount in range(bits)]


def extensions(*kinds: int) -> list[int]:
    return [kind << 3 | amount for kind in kinds for amount in range(5)]


def bitmasks(bits: int) -> list[int]:
    """The encodings of logical immediates: a run of ones, rotated, in each element."""
    return [(size == 64) << 12 | rotation << 6 | (-2 * size & 0x3f) | ones
            for size in (2, 4, 8, 16, 32, 64) if size <= bits
            for rotation in range(size) for ones in range(size - 1)
            for _ in range((64 // size) ** 2)]


def numbers(bits: int) -> list[int]:
    return [signed(value, bits) for value in (
        0, 1, -1, 0xffff, 0x10000, 1 << bits - 1, mask(bits - 1), 0x123456789abcdef0, -0x12345)]


def rows_of_width(letter: str, bits: int) -> list[Row]:
    return [
        row(f"(ADD|SUB)S?{letter}ri", range(4096), [0, 12]),
        row(f"(ADD|SUB)S?{letter}rs", shifts(bits, 3)),
        row(f"(ADD|SUB)S?{letter}rx", extensions(0, 1, 2, 4, 5, 6)),
        row(f"(ANDS?|BICS?|ORR|ORN|EOR|EON){letter}rs", shifts(bits, 4)),
        row(f"(ANDS?|ORR|EOR){letter}ri", bitmasks(bits)),
        row(f"[SU]?BFM{letter}ri", range(bits), range(bits)),
        row(f"EXTR{letter}rri", range(bits)),
        row(f"MOV[ZNK]{letter}i", range(1 << 16), range(0, bits, 16)),
        row(f"MOVi{bits}imm", numbers(bits)),
        row(f"(FCVTZ[SU]|[SU]CVTF)S{letter}[HSD]ri", range(1, bits + 1)),
    ]


def rows_of_lane(bits: int) -> list[Row]:
    lanes, vector = range(128 // bits), f"(v\\d+i{bits}_shift{'|d' * (bits == 64)})"
    return [
        row(f"DUP(v\\d+i{bits}lane|i{bits})|INSvi{bits}gpr|[SU]MOVvi{bits}(to\\d+)?", lanes),
        row(f"(LD|ST)[1-4]i{bits}(_POST)?|\\w+v\\d+i{bits}_indexed", lanes),
        row(f"[SU]MOVvi{bits}(to\\d+)?_idx0", [0]),
        row(f"INSvi{bits}lane", lanes, lanes),
        row(f"(SHL|SLI|[SU]SHLL|[SU]QSHLU?){vector}", range(bits)),
        row(f"([SU]R?S(HR|RA)|SRI|([SU]Q)?R?SHRU?N){vector}", range(1, bits + 1)),
    ]


ROWS = [
    *rows_of_width("W", 32), *rows_of_width("X", 64),
    *(each for bits in (8, 16, 32, 64) for each in rows_of_lane(bits)),
    row("(ADD|SUB)S?Xrx64", extensions(3, 7)),
    row("ADRP", symbols("aarch64-page")),
    row("ADR", [each for each in symbols() if abs(each.value - CODE_ADDRESS) < 1 << 19]),
    row("LOADgot", symbols("aarch64-got")),
    row("BRK", [0, 1, 0x5500, 0x55ff, 0xf000]),
    row("DMB", [9, 11]),
    row("PRFMui", range(32), range(4096)), row("PRFUMi", range(32), range(-256, 256)),
    row("ADDXri", PAGE_OFFSETS, [0]),
    row("(LDR|STR)\\w+ui", PAGE_OFFSETS),
    *(row("MOVaddr(CP|JT|BA|EXT)?", [page], [offset])
      for page, offset in zip(symbols("aarch64-page"), PAGE_OFFSETS)),
    row("Bcc|F?CS(EL|INC|INV|NEG)[WXHSD]r+", CONDITIONS),
    row("CCM[PN][WX]i", range(32), FLAGS, CONDITIONS),
    row("F?CCM[PN]E?[WXHSD]r+", FLAGS, CONDITIONS),
    row("TBN?ZW", range(32)), row("TBN?ZX", range(32, 64)),
    row("(LDR|STR)\\w+ui", range(4096)),
    row("(LDUR|STUR)\\w+i|(LDR|STR)\\w+(pre|post)", range(-256, 256)),
    row("(LDR|STR)\\w+ro[WX]", BIT, BIT),
    row("(LD|ST)N?P\\w+(i|pre|post)", range(-64, 64)),
    row("FMOV[HSD]i|FMOVv\\d+f\\d+_ns|MOVI(D|v2d_ns|v\\d+b_ns)", range(256)),
    row("(MOVI|MVNI|ORR|BIC)v[24]i32", range(256), range(0, 32, 8)),
    row("(MOVI|MVNI|ORR|BIC)v[48]i16", range(256), [0, 8]),
    row("(MOVI|MVNI)v[24]s_msl", range(256), [264, 272]),
    row("EXTv8i8", range(8)), row("EXTv16i8", range(16)),
]


class AArch64(Machine):
    folder, triple, emulator, word_bits = "aarch64", "aarch64", "qemu-aarch64", 64
    features = "+v8.6a,+fullfp16,+aes,+sha3,+i8mm"
    return_instruction = "RET_ReallyLR {}"
    rows = ROWS + GENERIC_ROWS
    take_address = "gpr64 = ADR {}"
    flags, flag_bits = Place("nzcv", FLAGS_AT, 32), 0xf0000000
    controls = ("fpcr",)
    assembly = f"""
        .macro move op
          .irp n, 0, 1, 2, 3, 4, 5, 6, 7
            \\op x\\n, [x19, {GPRS_AT} + 8 * \\n]
            \\op q\\n, [x19, {VECTORS_AT} + {VECTOR_BYTES} * \\n]
          .endr
        .endm
        call_with_record: stp x19, x30, [sp, -16]!; mov x9, x0; ldr x19, =record
          ldr x0, [x19, {FLAGS_AT}]; msr nzcv, x0; move ldr
          blr x9
          move str; mrs x0, nzcv; str x0, [x19, {FLAGS_AT}]
          ldp x19, x30, [sp], 16; ret
        system_call: mov x8, x4; svc 0; ret
        restart: ldr x0, =stack + 0x10000; mov sp, x0; b serve
    """

    def class_bank(self, register_class: str) -> Bank:
        if re.fullmatch("dd+|qq+", register_class):
            letter = register_class[0]
            return Bank(True, 64 if letter == "d" else 128,
                        tuple(f"{letter}sub{i}" for i in range(len(register_class))))
        found = re.match("([gf])pr(\\d+)|(tcgpr64)", register_class)
        if not found:
            raise LookupError(f"the test does not model {register_class}")
        return Bank(found[1] == "f", int(found[2] or 64))

    def place(self, bank: Bank, number: int) -> Place:
        if bank.is_vector:
            return Place(f"{LETTERS[bank.bits]}{number}", VECTORS_AT + VECTOR_BYTES * number,
                         bank.bits)
        return Place(f"{'x' if bank.bits == 64 else 'w'}{number}", GPRS_AT + 8 * number, bank.bits)

    def zero_register(self, operand: Operand) -> str | None:
        return {"gpr32": "wzr", "gpr64": "xzr"}.get(operand.register_class)

    def is_loose(self, instruction: Instruction) -> bool:
        return instruction.is_generic or bool(re.match("FM(AX|IN)(NM)?V", instruction.name))

    def is_base(self, operand: Operand) -> bool:
        return operand.register_class in ("gpr64sp", POINTER)

    def displacement(self, name: str, operands: list[int], is_symbolic: bool) -> int:
        found = re.fullmatch("(?:LD|ST)(?:R|UR|N?P)S?([BHWXSDQ])[BHWX]?(ui|i|pre|ro[WX])", name)
        if not found:
            return 0
        size, mode = {"B": 1, "H": 2, "W": 4, "S": 4, "X": 8, "D": 8, "Q": 16}[found[1]], found[2]
        if mode.startswith("ro"):
            index, is_signed, is_scaled = operands
            index = signed(index, 32) if is_signed and mode == "roW" else index
            return index * (size if is_scaled else 1)
        is_scaled = (mode == "ui" and not is_symbolic) or "P" in name
        return operands[0] * (size if is_scaled else 1)

    def widening(self, bank: Bank) -> tuple[str, str] | None:
        if bank.is_vector:
            is_part = bank.bits < 128 and not bank.parts
            return ("fpr128", f"{LETTERS[bank.bits]}sub") if is_part else None
        return ("gpr64all", "sub_32") if bank.bits == 32 else None
