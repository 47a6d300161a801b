"""Boundary and random values for registers."""

import functools
import random
import struct

FLOAT_CODES = {16: "e", 32: "f", 64: "d"}
FRACTION_BITS = {16: 10, 32: 23, 64: 52}
POOL_SIZE = 4096


def mask(bits: int) -> int:
    return (1 << bits) - 1


def signed(value: int, bits: int) -> int:
    return ((value + (1 << bits - 1)) & mask(bits)) - (1 << bits - 1)


def some_integer(rng: random.Random, bits: int) -> int:
    width = rng.choice([width for width in (8, 16, 32, 64, bits, bits) if width <= bits])
    nearby = rng.choice([-1, 0, 0, 1])
    value = rng.choice([
        nearby, (1 << width - 1) + nearby, -(1 << width - 1) + nearby, (1 << width) + nearby,
        (1 << rng.randrange(bits)) + nearby, -(1 << rng.randrange(bits)) + nearby,
        rng.randint(-8, 70), rng.getrandbits(rng.randint(1, bits)),
        signed(rng.getrandbits(width), width), rng.getrandbits(bits), rng.getrandbits(bits),
        rng.getrandbits(bits) << width | rng.choice([0, 1 << width - 1, mask(width)])])
    return value & mask(bits)


def some_float(rng: random.Random, bits: int) -> int:
    fraction = FRACTION_BITS[bits]
    infinity, quiet = mask(bits - 1) & ~mask(fraction), 1 << fraction - 1
    bias = infinity >> fraction + 1
    power = rng.choice([0, 7, 8, 15, 16, 31, 32, 63, 64, fraction, -14, -24, -126, 128])
    power = min(max(bias + power, 1), 2 * bias) << fraction

    def encoded(number: float) -> int:
        return int.from_bytes(struct.pack("<" + FLOAT_CODES[bits], number), "little")

    magnitude = rng.choice([
        0, rng.choice([1, mask(fraction), 1 << fraction, infinity - 1, rng.getrandbits(fraction)]),
        rng.choice([infinity, infinity, infinity | quiet, infinity | 1, mask(bits - 1)]),
        power + rng.choice([-1, 0, 0, 1]), power | rng.getrandbits(fraction),
        encoded(rng.randrange(24) / 4), encoded(rng.uniform(0, 1000)), rng.getrandbits(bits - 1)])
    return rng.getrandbits(1) << bits - 1 | magnitude


@functools.cache
def pool(bits: int, lane_bits: int, is_float: bool) -> list[int]:
    """Values of `bits` bits whose lanes are all of one kind."""
    rng = random.Random(f"{bits} {lane_bits} {is_float}")
    if lane_bits < bits:
        lanes = pool(lane_bits, lane_bits, is_float)
        return [sum(rng.choice(lanes) << low for low in range(0, bits, lane_bits))
                for _ in range(POOL_SIZE)]
    make = some_float if is_float and bits in FLOAT_CODES else some_integer
    return [make(rng, bits) for _ in range(POOL_SIZE)]


def is_among_choices(real: int, first: int, second: int, bits: int, is_loose: bool) -> bool:
    """Whether, at some width of lane, each lane is right or is a NaN that mirlab left open. Where
    the meaning may be loose, as G_FMAXNUM is, the lane of either of its two results will do, and so
    will any NaN for a NaN."""
    def fits(low: int, width: int) -> bool:
        wanted, *found = (value >> low & mask(width) for value in (real, first, second))
        infinity = mask(width - 1) & ~mask(FRACTION_BITS[width])
        nans = [value & mask(width - 1) > infinity for value in found]
        same = [value == wanted for value in found]
        enough = any if is_loose else all
        return enough(same) or (wanted & mask(width - 1) > infinity and enough(nans)
                                and (is_loose or found[0] != found[1]))

    return any(all(fits(low, width) for low in range(0, bits, width)) for width in FLOAT_CODES)
