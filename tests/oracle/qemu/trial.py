"""One run of a probe: its inputs, as a record and as mirlab's settings, and its two outcomes."""

import random
from typing import Any, NamedTuple

from .machine import (ACCESS_ADDRESS, GLOBALS, MEMORY_ADDRESS, MEMORY_AT, MEMORY_BYTES,
                      RECORD_BYTES, SIGNAL_AT, VECTORS_AT, Machine, Place)
from .probe import Probe
from .values import is_among_choices, mask, pool

SIGILL, SIGTRAP, SIGFPE = 4, 5, 8
Outcome = dict[str, Any]  # as `mirlab run --json` prints it


class Trial(NamedTuple):
    probe: Probe
    record: bytes
    settings: str


def read(record: bytes, place: Place) -> int:
    return int.from_bytes(record[place.at:place.at + place.bits // 8], "little")


def write(record: bytearray, at: int, bits: int, value: int) -> None:
    record[at:at + bits // 8] = value.to_bytes(bits // 8, "little")


def choose_values(machine: Machine, probe: Probe, places: list[Place],
                  rng: random.Random) -> dict[Place, int]:
    """All vectors have one kind of lane. An operand is often close to an earlier one."""
    likely = machine.lane_bits(probe.instruction.name)
    lane_bits = rng.choice(likely if likely and rng.random() < 0.6 else (8, 16, 32, 64, 64))
    is_float = rng.random() < (0.9 if "fp-exception" in probe.instruction.properties else 0.35)
    values: dict[Place, int] = {}
    previous = 0
    for place in places:
        is_vector = place.at >= VECTORS_AT
        lanes = lane_bits if is_vector and (place.bits > 64 or rng.random() < 0.3) else place.bits
        if place == machine.flags:
            values[place] = rng.getrandbits(place.bits) & machine.flag_bits
            continue
        if values and rng.random() < 0.15:
            previous = rng.choice([previous, previous, previous + 1, previous - 1, -previous,
                                   ~previous, previous ^ 1 << place.bits - 1])
        else:
            previous = rng.choice(pool(place.bits, min(lanes, place.bits), is_vector and is_float))
        values[place] = previous & mask(place.bits)
    return values


def make_trial(machine: Machine, probe: Probe, function: int, rng: random.Random) -> Trial:
    record = bytearray(rng.randbytes(RECORD_BYTES))
    write(record, 0, 128, function)
    accessed = Place("", ACCESS_ADDRESS - MEMORY_ADDRESS + MEMORY_AT, rng.choice([32, 64, 256]))
    values = choose_values(machine, probe, probe.inputs + [accessed] * bool(probe.base), rng)
    if not machine.emulates_well(probe.instruction.name, list(values.values())):
        return make_trial(machine, probe, function, rng)
    if probe.base:
        rest = [values[each] if isinstance(each, Place) else each for each in probe.after_base]
        offset = machine.displacement(probe.instruction.name, rest, "@g" in probe.line)
        values[probe.base] = (ACCESS_ADDRESS - offset) & mask(probe.base.bits)
    settings = [f"f{function}"]
    for place, value in values.items():
        if machine.boxes_floats and VECTORS_AT <= place.at < MEMORY_AT:
            write(record, place.at, 64, mask(64))
        write(record, place.at, place.bits,
              value << machine.flag_shift if place == machine.flags else value)
        settings += [f"{place.name}={value:#x}"] * bool(place.name)
    if probe.base:
        settings.append(f"[{MEMORY_ADDRESS}]={record[MEMORY_AT:].hex(',')}")
    if "@g" in probe.body:
        settings += [f"@{name}={at}" for name, at in GLOBALS.items() if f"@{name}" in probe.body]
    return Trial(probe, bytes(record), " ".join(settings))


def number(text: str, bits: int) -> int:
    """Poison, or a digit that is not known, is a ValueError."""
    if not text.startswith("<"):
        return int(text[2:][-bits // 4:], 16)
    lanes = text[1:-1].split(", ")
    return sum(int(lane, 16) << i * bits // len(lanes) for i, lane in enumerate(lanes))


def memory_after(trial: Trial, results: dict[str, str]) -> bytes:
    memory = bytearray(trial.record[MEMORY_AT:])
    for name, text in results.items():
        if name.startswith("["):
            start, written = int(name[1:-1], 16) - MEMORY_ADDRESS, text.split(",")
            if not 0 <= start <= MEMORY_BYTES - len(written):
                raise ValueError(f"it writes {name}")
            memory[start:start + len(written)] = (int(byte, 16) for byte in written)
    return bytes(memory)


def traps(outcome: Outcome) -> bool:
    return any(call["name"].endswith("TRAP") for call in outcome["calls"])


def has_meaning(probe: Probe, outcome: Outcome) -> bool:
    if outcome["ending"] != "returned":
        return bool(outcome["ending"] == "undefined")
    if any(not call["name"].split()[-1].startswith("G_") for call in outcome["calls"]):
        return False
    return traps(outcome) or not any(
        set(outcome["results"][f"${place.name}"][2:][-place.bits // 4:]) == {"?"}
        for place in probe.outputs if place != probe.rest)


def difference(machine: Machine, trial: Trial, record: bytes, outcome: Outcome,
               other: Outcome | None = None) -> str:
    """How mirlab's outcome departs from the processor's record, or "". `other` is mirlab's outcome
    with the opposite choices: a flag or a NaN that differs between the two is left open."""
    signal, results = record[SIGNAL_AT], outcome["results"]
    ending = "trapped" if traps(outcome) else outcome["ending"]
    if signal or ending != "returned":
        expected = {SIGILL: "trapped", SIGTRAP: "trapped", SIGFPE: "undefined"}.get(signal)
        return "" if ending == expected else f"mirlab's run is {ending}; the signal is {signal}"
    try:
        if memory_after(trial, results) != record[MEMORY_AT:]:
            return f"memory is {record[MEMORY_AT:].hex(',')}, not as in {results}"
        for place in trial.probe.outputs:
            name = f"${place.name}"
            if place == trial.probe.rest and "?" in results[name]:
                continue
            real, found = read(record, place), number(results[name], place.bits)
            second = number(other["results"][name], place.bits) if other else found
            if place == machine.flags:
                real >>= machine.flag_shift
                left_open = found ^ second if machine.may_leave_flags_undefined else 0
                agree = not (real ^ found) & machine.flag_bits & ~left_open
            else:
                agree = real == found or is_among_choices(
                    real, found, second, place.bits, machine.is_loose(trial.probe.instruction))
            if not agree:
                return f"{name} is {real:#x}, not {found:#x}"
    except ValueError as error:
        return f"the result is not definite: {error}"
    return ""
