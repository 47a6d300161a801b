"""RISC-V: registers, addressing modes and the values of immediates."""

import re

from .description import Operand
from .machine import GPRS_AT, VECTOR_BYTES, VECTORS_AT, Bank, Machine, Place, row, symbols
from .values import pool, signed

SUFFIXES = {16: "h", 32: "f", 64: "d"}
ROUNDING = [0, 1, 2, 3, 4, 7]
SIMM12 = range(-2048, 2048)
ONLY_RV64 = ("(G_)?(ADDI?|SUB|MUL|DIVU?|REMU?|S(LL|RL|RA)I?|ROL|RORI?|CLZ|CTZ|CPOP|PACK)W|"
             "LD|LWU|SD|.*_UW|.*_RV64|FCVT_(LU?_.|._LU?)|FMV_(X_D|D_X)")
ONLY_RV32 = ".*_RV32|BuildPairF64Pseudo|SplitF64Pseudo"


class RiscV(Machine):
    folder = "riscv"
    features = "+m,+f,+d,+zba,+zbb,+zbs,+zbkb,+zfh"
    return_instruction = "PseudoRET {}"
    controls = ("frm",)
    boxes_floats = True
    bank_suffix = "b"
    take_address = "gprjalr = PseudoLLA {}"

    def __init__(self, bits: int):
        self.word_bits, self.triple, self.emulator = bits, f"riscv{bits}", f"qemu-riscv{bits}"
        self.emulator_options = ("-cpu", f"rv{bits},Zfh=true,zbkb=true")
        word = f"gpr(s{bits})"
        self.rows = [
            row("(ADD|AND|OR|XOR|SLT)I|SLTIU|ADDIW|F?[LS][BHWD]U?", SIMM12),
            row("(SLL|SRL|SRA|ROR|BCLR|BSET|BINV|BEXT)I|SLLI_UW", range(bits)),
            row("(SLL|SRL|SRA|ROR)IW", range(32)),
            row("ADDI|F?[LS][BHWD]U?", symbols("riscv-lo", 0xfff)),
            row("LUI", range(1 << 20)),
            row("PseudoBRIND", [0]),
            row("PseudoLLA", symbols()),
            *(row("PseudoMovAddr", [high], [low])
              for high, low in zip(symbols("riscv-hi"), symbols("riscv-lo"))),
            row("LUI", symbols("riscv-hi")),
            row("PseudoMovImm", [signed(value, bits) for value in pool(bits, bits, False)]),
            row("F(N?M(ADD|SUB)|ADD|SUB|MUL|DIV|SQRT|CVT)_\\w+", ROUNDING),
            row("Select_\\w+_Using_CC_GPR", range(6)),
            row("G_(DIVU?|REMU|RO[LR]|SLL|SRL|SRA)W", word, "=", word, word),
            row("G_C[LT]ZW", word, "=", word),
            *(row("G_FCLASS", word, "=", f"fpr(s{size})") for size in SUFFIXES),
            *(row("G_FCVT_WU?_RV64", word, "=", f"fpr(s{size})", ROUNDING)
              for size in SUFFIXES),
        ]
        load, store = ("ld", "sd") if bits == 64 else ("lw", "sw")
        self.assembly = f"""
            .option arch, +d
            .macro move op, fop
              .irp n, 0, 1, 2, 3, 4, 5, 6, 7
                \\op a\\n, {GPRS_AT} + 8 * \\n(s1)
                \\fop fa\\n, {VECTORS_AT} + {VECTOR_BYTES} * \\n(s1)
              .endr
            .endm
            call_with_record: addi sp, sp, -16; {store} ra, (sp); {store} s1, 8(sp)
              mv t1, a0; lla s1, record; move {load}, fld
              jalr t1
              move {store}, fsd
              {load} ra, (sp); {load} s1, 8(sp); addi sp, sp, 16; ret
            system_call: mv a7, a4; ecall; ret
            restart: lla sp, stack + 0x10000; tail serve
        """

    def has(self, name: str) -> bool:
        return not re.fullmatch(ONLY_RV32 if self.word_bits == 64 else ONLY_RV64, name)

    def class_bank(self, register_class: str) -> Bank:
        found = re.fullmatch("gpr(?:nox0|jalr)?|fpr(16|32|64)", register_class)
        if not found:
            raise LookupError(f"the test does not model {register_class}")
        return Bank(True, int(found[1])) if found[1] else Bank(False, self.word_bits)

    def place(self, bank: Bank, number: int) -> Place:
        if bank.is_vector:
            return Place(f"f{10 + number}_{SUFFIXES[bank.bits]}",
                         VECTORS_AT + VECTOR_BYTES * number, bank.bits)
        return Place(f"x{10 + number}", GPRS_AT + 8 * number, self.word_bits)

    def zero_register(self, operand: Operand) -> str | None:
        return "x0" if operand.register_class == "gpr" else None

    def may_be_zero(self, name: str, index: int, operand: Operand) -> bool:
        is_for_phi = name.startswith("Select") and index > 1
        return super().may_be_zero(name, index, operand) and not is_for_phi

    def emulates_well(self, name: str, values: list[int]) -> bool:
        """QEMU 7.2's CTZW goes on counting in the high word."""
        return "CTZW" not in name or all(value % (1 << 32) or not value for value in values)

    def displacement(self, name: str, operands: list[int], is_symbolic: bool) -> int:
        return signed(operands[0], 12)
