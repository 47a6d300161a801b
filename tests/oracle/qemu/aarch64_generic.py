"""The types at which AArch64's generic opcodes and intrinsics go through llc's selector."""

from collections.abc import Iterator

from .machine import Immediate, Row, row, symbols

NEON = "llvm.aarch64.neon."
POINTER = "gpr(p0)"


def vector(size: int, bits: int) -> str:
    return f"fpr(<{size // bits} x s{bits}>)"


def constants(bits: int, values: range) -> list[Immediate]:
    return [Immediate("%c", value, f"%c:gpr(s{bits}) = G_CONSTANT i{bits} {value}")
            for value in values]


def rows_of_type(size: int, bits: int) -> Iterator[Row]:
    same, word = vector(size, bits), f"gpr(s{max(bits, 32)})"
    yield row("G_DUP", same, "=", word)
    yield row(f"G_DUPLANE{bits}", same, "=", vector(128, bits), constants(64, range(128 // bits)))
    yield row(f"G_(ZIP|UZP|TRN)[12]|{NEON}([su]q(add|sub)|[su]shl|addp)", same, "=", same, same)
    yield row("G_EXT", same, "=", same, same, constants(32, range(size // 8)))
    yield row("G_V[LA]SHR|G_[SU]RSHR_I", same, "=", same, range(1, bits + 1))
    yield row("G_SRI", same, "=", same, same, range(1, bits + 1))
    yield row("G_SLI", same, "=", same, same, range(bits))
    yield row("G_BSP", same, "=", same, same, same)
    yield row(f"{NEON}abs", same, "=", same)
    for count in (2, 3, 4):
        yield row(f"{NEON}ld{count}", *[same] * count, "=", POINTER)
        yield row(f"{NEON}st{count}", "=", *[same] * count, POINTER)
    for group in (16, 32, 64):
        yield from [row(f"G_REV{group}", same, "=", same)] * (bits < group)
    if bits > 8:
        yield row(f"G_FCM(EQ|GE|GT)|{NEON}f((max|min)(nm)?|addp)", same, "=", same, same)
    if bits < 64:
        yield row(f"{NEON}[su](maxp?|minp?|abd|r?hadd)", same, "=", same, same)
    if bits < 64 and size > 2 * bits:
        yield row(f"G_[SU]ADDLP|{NEON}[su]addlp", vector(size, 2 * bits), "=", same)
        yield row("G_[SU]ADDLV", vector(128, max(2 * bits, 32)), "=", same)
        yield row(f"{NEON}[su]addlv", f"gpr(s{max(2 * bits, 32)})", "=", same)
        yield row(f"{NEON}[su](add|max|min)v", word, "=", same)
    if size == 64:
        yield row(f"G_[SU]MULL|{NEON}[su]mull", vector(128, 2 * bits), "=", same, same)
        yield row(f"{NEON}(sqxtu?n|uqxtn)", same, "=", vector(128, 2 * bits))
    if bits == 8:
        sums = vector(size, 32)
        yield row(f"G_(S|U|US)DOT|{NEON}(s|u|us)dot", sums, "=", sums, same, same)
        for count in (1, 2, 3, 4):
            yield row(f"{NEON}tbl{count}", same, "=", *[vector(128, 8)] * count, same)


GENERIC_ROWS = [
    *(each for size in (64, 128) for bits in (8, 16, 32, 64) if bits < size
      for each in rows_of_type(size, bits)),
    *(row("G_[SU]ITOF", f"fpr(s{bits})", "=", f"fpr(s{bits})") for bits in (32, 64)),
    *(row("G_ADD_LOW", POINTER, "=", [Immediate("%c", 0, f"%c:gpr64(p0) = ADRP {page.text}")],
          [low])
      for page, low in zip(symbols("aarch64-page"), symbols("aarch64-pageoff, aarch64-nc"))),
    row("G_AARCH64_PREFETCH", "=", range(6), POINTER),
]
