#!/usr/bin/env python3
"""Checks the meanings of the targets' instructions against QEMU.

Each opcode that a meaning file names is wrapped in small functions, one for each choice of
immediates. `mirlab run` interprets them; llc compiles the same text, and QEMU runs it. Results,
flags, memory and the way that a branch goes must agree. An opcode that cannot be exercised fails:
give it a row in its machine's file in qemu/.
"""

import argparse
import functools
import json
import multiprocessing
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from qemu.aarch64 import AArch64
from qemu.description import Instruction, read_instructions
from qemu.machine import CODE_ADDRESS, GLOBALS, RECORD_ADDRESS, RECORD_BYTES, Machine
from qemu.probe import OWN_NAME, Probe, make_probes
from qemu.riscv import RiscV
from qemu.trial import Outcome, Trial, difference, has_meaning, make_trial
from qemu.x86 import X86

HERE = Path(__file__).resolve().parent
TARGETS = HERE.parent.parent / "targets"
MACHINES = {machine.triple: machine for machine in (AArch64(), RiscV(64), RiscV(32), X86())}
OPCODES_IN_A_BATCH = 24
PROPERTIES = {"finalize-isel": "selected: true\n", "legalizer": "",
              "instruction-select": "legalized: true\nregBankSelected: true\n"}


class Failure(Exception):
    pass


class Result(NamedTuple):
    opcode: str
    agreed: int
    problem: str = ""


def output_of(*command: str | Path, allowed: tuple[int, ...] = (0,),
              feed: Path = Path("/dev/null")) -> bytes:
    with feed.open() as stream:
        done = subprocess.run(command, stdin=stream, capture_output=True, timeout=600)
    if done.returncode not in allowed:
        raise Failure(f"{command[0]}: exit {done.returncode}\n{done.stderr.decode()[:600]}")
    return done.stdout


def module(machine: Machine, probes: list[Probe]) -> str:
    blocks = "br label %b1\n  b1:\n    br label %b2\n  b2:\n"
    code = [f'target triple = "{machine.triple}"',
            *(f"@{name} = external dso_local global [64 x i8], align 16" for name in GLOBALS),
            f"@functions = constant [{len(probes)} x ptr] ["
            + ", ".join(f"ptr @f{i}" for i in range(len(probes))) + "]",
            *(f"define void @f{i}() nounwind {{\n    {blocks * (OWN_NAME in probe.body)}"
              "    ret void\n  }" for i, probe in enumerate(probes))]
    stage = PROPERTIES[probes[0].instruction.stage]
    return "\n  ".join(["--- |", *code]) + "\n...\n" + "".join(
        f"---\nname: f{i}\ntracksRegLiveness: true\n{stage}body: |\n"
        f"{probe.body.replace(OWN_NAME, f'f{i}')}\n...\n" for i, probe in enumerate(probes))


class Batch:
    def __init__(self, options: argparse.Namespace, machine: Machine, folder: Path):
        self.options, self.machine, self.folder = options, machine, folder
        self.mir = folder / "probes.mir"

    def interpret(self, trials: list[Trial], *settings: str) -> list[Outcome]:
        inputs = self.folder / "inputs"
        inputs.write_text("\n".join(trial.settings for trial in trials))
        outcomes: list[Outcome] = json.loads(output_of(
            self.options.mirlab, "run", self.mir, "--json", "--inputs", inputs,
            *self.options.meanings, *settings, allowed=(0, 1, 3)))
        return outcomes

    def execute(self, trials: list[Trial]) -> list[bytes]:
        machine = self.machine
        code, program, records = (self.folder / name for name in ("probes.o", "server", "records"))
        instruction = trials[0].probe.instruction
        selector = ["-global-isel", "-global-isel-abort=1"] * instruction.is_generic
        output_of("llc-22", "-O0", f"-mattr={machine.features}", *selector,
                  f"-start-before={instruction.stage}", "-filetype=obj", self.mir, "-o", code)
        output_of("ld.lld-22", "--no-relax", "-e", "restart", code,
                  *self.options.folder.glob(f"{machine.triple}-*.o"), "-o", program,
                  f"--section-start=.record={RECORD_ADDRESS:#x}", f"-Ttext={CODE_ADDRESS:#x}",
                  *(f"--defsym={name}={address}" for name, address in GLOBALS.items()))
        records.write_bytes(b"".join(trial.record for trial in trials))
        native = machine.triple == self.options.native
        emulator = [] if native else [machine.emulator, *machine.emulator_options]
        after = output_of(*emulator, program, feed=records)
        return [after[at:at + RECORD_BYTES] for at in range(0, len(after), RECORD_BYTES)]

    def probes_with_meaning(self, instructions: list[Instruction],
                            rng: random.Random) -> list[Probe]:
        """A meaning need not cover every value of an immediate, such as every rounding mode."""
        probes = [probe for each in instructions for probe in make_probes(self.machine, each, rng)]
        self.mir.write_text(module(self.machine, probes))
        outcomes = self.interpret([make_trial(self.machine, probe, i, rng)
                                   for i, probe in enumerate(probes)])
        return [probe for probe, outcome in zip(probes, outcomes) if has_meaning(probe, outcome)]

    def compare(self, instructions: list[Instruction]) -> list[Result]:
        machine, rng = self.machine, random.Random(f"{self.options.seed} {instructions[0].name}")
        probes = self.probes_with_meaning(instructions, rng)
        trials = []
        for instruction in instructions:
            own = [i for i, probe in enumerate(probes)
                   if probe.instruction.name == instruction.name]
            if not own:
                raise Failure("mirlab gives it no meaning on any operands that the test tries")
            trials += [make_trial(machine, probes[i], i, rng)
                       for i in own for _ in range(-(-self.options.inputs // len(own)))]
        self.mir.write_text(module(machine, probes))
        runs = zip(trials, self.execute(trials), self.interpret(trials), strict=True)
        doubtful = [run for run in runs if difference(machine, *run)]
        problems: dict[str, list[str]] = {}
        for run, other in zip(doubtful, self.interpret([run[0] for run in doubtful], "choices=-1")):
            if problem := difference(machine, *run, other):
                problems.setdefault(run[0].probe.instruction.name, []).append(
                    f"{problem}\n    {run[0].probe.line}\n    {run[0].settings}")
        counts = Counter(trial.probe.instruction.name for trial in trials)
        return [Result(name, count - len(problems.get(name, [])), problems.get(name, [""])[0])
                for name, count in counts.items()]


def check(options: argparse.Namespace, batch: tuple[str, list[Instruction]]) -> list[Result]:
    """If the batch cannot be run, finds the opcodes that are to blame."""
    triple, instructions = batch
    folder = options.folder / f"{triple}-{instructions[0].name}"
    folder.mkdir(exist_ok=True)
    try:
        results = Batch(options, MACHINES[triple], folder).compare(instructions)
    except (Failure, LookupError) as error:
        if len(instructions) == 1:
            return [Result(instructions[0].name, 0, f"cannot be exercised: {error}")]
        half = len(instructions) // 2
        return [result for part in (instructions[:half], instructions[half:])
                for result in check(options, (triple, part))]
    if not any(result.problem for result in results):
        shutil.rmtree(folder)
    return results


def build_server(machine: Machine, folder: Path) -> None:
    assembly = folder / f"{machine.triple}-glue.s"
    assembly.write_text(".globl call_with_record, system_call, restart\n" + machine.assembly)
    for source in (assembly, HERE / "qemu/server.c"):
        output_of("clang-22", f"--target={machine.triple}-linux-gnu", "-O1", "-ffreestanding",
                  "-fno-pic", "-w", "-c", source,
                  "-o", folder / f"{machine.triple}-{source.suffix}.o")


def with_meanings(options: argparse.Namespace, machine: Machine) -> list[Instruction]:
    folder = TARGETS / machine.folder
    known = read_instructions(folder / f"{machine.folder}.target", machine.triple)
    names = output_of(options.mirlab, "explain", "meanings", f"--triple={machine.triple}",
                      *options.meanings).decode().split()
    intrinsic = Instruction("", [], [], ["generic"], [], [])
    return [intrinsic._replace(name=name) if name.startswith("llvm.") else known[name]
            for name in names if re.fullmatch(options.only, name) and machine.has(name)]


def check_machine(options: argparse.Namespace, machine: Machine) -> bool:
    build_server(machine, options.folder)
    instructions = with_meanings(options, machine)
    kinds = [[each for each in instructions if each.stage == stage] for stage in PROPERTIES]
    batches = [(machine.triple, kind[start:start + OPCODES_IN_A_BATCH])
               for kind in kinds for start in range(0, len(kind), OPCODES_IN_A_BATCH)]
    with multiprocessing.Pool(options.jobs) as workers:
        results = [result for part in workers.imap(functools.partial(check, options), batches)
                   for result in part]
    failed = [result for result in results if result.problem]
    for result in failed:
        print(f"{machine.triple} {result.opcode} ({result.agreed} agree): {result.problem}")
    print(f"{machine.triple}: {len(results) - len(failed)} of {len(results)} opcodes agree, on "
          f"{sum(result.agreed for result in results)} inputs", flush=True)
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("triples", nargs="*", default=list(MACHINES), help=", ".join(MACHINES))
    parser.add_argument("--inputs", type=int, default=1000, help="at least so many for an opcode")
    parser.add_argument("--only", default=".*", help="a regular expression for the opcodes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--meanings", type="--meanings={}".format, action="append", default=[],
                        help="a meaning file of your own")
    parser.add_argument("--native", metavar="TRIPLE",
                        default="x86_64" * (platform.machine() == "x86_64"),
                        help="run its code on this processor instead (default: x86_64, if it can)")
    parser.add_argument("--keep", type=Path, help="leave the batches that fail in this folder")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--mirlab", default="build/mirlab")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.keep or Path(scratch)
        options.folder.mkdir(exist_ok=True)
        return int(not all([check_machine(options, MACHINES[name]) for name in options.triples]))


if __name__ == "__main__":
    sys.exit(main())
