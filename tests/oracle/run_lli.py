#!/usr/bin/env python3
"""Checks `mirlab run` against lli on generated IR functions.

Each batch is one module. lli runs it natively; llc translates it to generic MIR for AArch64, which
mirlab interprets. The returned number and all of a buffer must agree. It needs a little-endian
64-bit host.
"""

import argparse
import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from random_ir import BUFFER_BYTES, GLOBALS, Function

ADDRESS = 0x10000
WORDS = BUFFER_BYTES // 8


def driver(count: int, initial: bytes, numbers: list[int]) -> str:
    table = ", ".join(f"ptr @f{i}" for i in range(count))
    data = "".join(f"\\{byte:02x}" for byte in initial)
    return f"""
@table = constant [{count} x ptr] [{table}]
@initial = constant [{BUFFER_BYTES} x i8] c"{data}"
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
entry:
  %buffer = alloca [{WORDS + 1} x i64], align 64
  br label %next
next:
  %i = phi i64 [0, %entry], [%later, %next]
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr @initial, i64 {BUFFER_BYTES}, i1 false)
  %slot = getelementptr ptr, ptr @table, i64 %i
  %f = load ptr, ptr %slot
  %result = call i64 %f(ptr %buffer, i64 {numbers[0]}, i32 {numbers[1]}, double 0x{numbers[2]:016X})
  %end = getelementptr i64, ptr %buffer, i64 {WORDS}
  store i64 %result, ptr %end
  call i64 @write(i32 1, ptr %buffer, i64 {BUFFER_BYTES + 8})
  %later = add i64 %i, 1
  %more = icmp ult i64 %later, {count}
  br i1 %more, label %next, label %done
done:
  ret i32 0
}}
"""


def final_state(initial: bytes, results: dict[str, str]) -> bytes:
    """The buffer and then the returned number. Poison or an unknown bit is a ValueError."""
    state = bytearray(initial)
    for place, value in results.items():
        if place.startswith("["):
            start = int(place[1:-1], 16) - ADDRESS
            written = bytes.fromhex(value.replace(",", ""))
            state[start:start + len(written)] = written
    return bytes(state) + int(results["$x0"], 16).to_bytes(8, "little")


def output_of(command: list[str], allowed: tuple[int, ...] = (0,)) -> bytes:
    done = subprocess.run(command, capture_output=True, timeout=120)
    if done.returncode not in allowed:
        sys.exit(f"{command[0]}: exit {done.returncode}\n{done.stderr.decode()[:2000]}")
    return done.stdout


def check_batch(options: argparse.Namespace, seed: int, folder: Path) -> int:
    """Returns how many functions agree."""
    rng = random.Random(seed)
    code = GLOBALS + "".join(Function(rng).text(f"f{i}") for i in range(options.batch))
    initial = rng.randbytes(BUFFER_BYTES)
    double = struct.unpack("Q", struct.pack("d", rng.uniform(-100, 100)))[0]
    numbers = [rng.getrandbits(63), rng.getrandbits(rng.choice([4, 31])), double]
    source, program, mir = (folder / f"{seed}.{end}" for end in ("ll", "main.ll", "mir"))
    source.write_text(code)
    program.write_text(code + driver(options.batch, initial, numbers))
    native = output_of([options.lli, "-O0", str(program)])
    # Only above -O0 does a switch become a jump table.
    output_of([options.llc, "-mtriple=aarch64", "-mattr=+lse", f"-O{seed % 2}", "-global-isel",
               "-aarch64-min-jump-table-entries=4", "-stop-after=irtranslator", str(source),
               "-o", str(mir)])
    inputs = [f"x0={ADDRESS}", f"x1={numbers[0]}", f"w2={numbers[1]}", f"d0={numbers[2]}",
              f"[{ADDRESS}]={initial.hex(',')}"]
    runs = json.loads(output_of([options.mirlab, "run", str(mir), "--all", "--json", *inputs],
                                (0, 1, 3)))
    agreed = 0
    for run in runs:
        index = int(run["function"][1:])
        wanted = native[index * (BUFFER_BYTES + 8):][:BUFFER_BYTES + 8]
        try:
            found = final_state(initial, run["results"])
        except (KeyError, ValueError):
            print(f"{mir} f{index}: {run['ending']}, with no definite result")
            continue
        differing = [i for i, byte in enumerate(found) if wanted[i] != byte]
        if differing:
            print(f"{mir} f{index}: bytes differ at {differing[:8]}")
        agreed += not differing
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=10000)
    parser.add_argument("--batch", type=int, default=250, help="functions in a module")
    parser.add_argument("--seed", type=int, default=0, help="of the first batch")
    parser.add_argument("--keep", type=Path, help="leave the modules in this folder")
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--lli", default="lli-22")
    parser.add_argument("--llc", default="llc-22")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + max(options.functions // options.batch, 1))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        agreed = sum(check_batch(options, seed, folder) for seed in seeds)
    print(f"{agreed} of {len(seeds) * options.batch} functions agree")
    return int(agreed != len(seeds) * options.batch)


if __name__ == "__main__":
    sys.exit(main())
