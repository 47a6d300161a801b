"""Times each command of mirlab beside its peer in LLVM 22, and prints a Markdown table.

A time is the median wall time of hyperfine's runs; memory is the peak resident size. For a
generated shape, growth is the processor time and memory of the full size over those of a tenth.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import inputs

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "examples/shifts.mir"
LLVM = Path("/usr/lib/llvm-22")
COMBINE = ["-mtriple=aarch64", "-run-pass=aarch64-prelegalizer-combiner", "-verify-machineinstrs"]
SECONDS_FOR_A_COMMAND = 1.5
PEER_TIME_LIMIT = 120
FINE = (0, 3)

Command = Sequence[str | Path]


@dataclass
class Job:
    name: str
    ours: Command
    peer: Command = ()
    tenth: Command = ()
    statuses: Sequence[int] = FINE


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float


def measure(command: Command, folder: Path, statuses: Sequence[int] = FINE) -> Cost | None:
    """None if it runs out of time."""
    report = folder / "report"
    start = time.perf_counter()
    status = subprocess.run(["timeout", str(PEER_TIME_LIMIT), "/usr/bin/time", "-f%U %S %M", "-o",
                             report, *command], stdout=subprocess.DEVNULL).returncode
    seconds = time.perf_counter() - start
    if status == 124:
        return None
    if status not in statuses:
        raise SystemExit(f"exit status {status}: {shlex.join(map(str, command))}")
    user, system, kilobytes = map(float, report.read_text().split()[-3:])
    if seconds < 2 * SECONDS_FOR_A_COMMAND:
        runs = min(max(round(SECONDS_FOR_A_COMMAND / seconds), 5), 200)
        subprocess.run(["hyperfine", "-N", "-i", f"--runs={runs}", "--export-json", report,
                        shlex.join(map(str, command))], capture_output=True, check=True)
        result = json.loads(report.read_text())["results"][0]
        seconds, user, system = result["median"], result["user"], result["system"]
    return Cost(seconds, user + system, kilobytes / 1024)


def saved(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def file_jobs(mirlab: Path, path: Path, folder: Path) -> Iterator[Job]:
    out = folder / "out.mir"
    llc: Command = ["llc-22", *COMBINE, path, "-o", out]
    plain: Command = ["llc-22", "-mtriple=aarch64", "-run-pass=none", path, "-o", out]
    yield Job(f"combine {path.name}", [mirlab, "combine", path, "-o", out], llc)
    if path != EXAMPLE:  # which takes one core anyway, and little longer than taskset itself
        yield Job(f"combine {path.name}, one core",
                  ["taskset", "-c", "0", mirlab, "combine", path, "-o", out],
                  ["taskset", "-c", "0", *llc])
    yield Job(f"llc {path.name}", [mirlab, "llc", *llc[1:]], llc)
    yield Job(f"print {path.name}", [mirlab, "print", path, "-o", out], plain)
    yield Job(f"verify {path.name}", [mirlab, "verify", path], plain)
    yield Job(f"explain {path.name}", [mirlab, "explain", path])


def tenth_and_whole(write: Callable[[int], str], size: int, folder: Path) -> Iterator[Path]:
    for count in size // 10, size:
        yield saved(folder / f"{write.__name__}-{count}.mir", write(count))


def shape_jobs(mirlab: Path, folder: Path) -> Iterator[Job]:
    out = folder / "out.mir"
    for name, size, write in inputs.MIR_SHAPES:
        tenth, whole = tenth_and_whole(write, size, folder)
        yield Job(f"combine {size:,} {name}", [mirlab, "combine", whole, "-o", out],
                  ["llc-22", *COMBINE, whole, "-o", out], [mirlab, "combine", tenth, "-o", out])
    commands: dict[str, Command] = {
        "combine --check": [mirlab, "combine", "--check", "-o", out],
        "explain": [mirlab, "explain"],
        "explain --html": [mirlab, "explain", "--html", folder / "out.html"]}
    for name, size, write in inputs.REWRITE_SHAPES:
        tenth, whole = tenth_and_whole(write, size, folder)
        for title, command in commands.items():
            yield Job(f"{title} {size:,} {name}", [*command, whole], tenth=[*command, tenth])
    for name, size, write_pair in inputs.CHECK_SHAPES:
        arguments: list[Command] = []
        for count in (size // 10, size):
            checks, text = write_pair(count)
            stem = f"{write_pair.__name__}-{count}"
            arguments.append([saved(folder / f"{stem}.check", checks), "--input-file",
                              saved(folder / f"{stem}.txt", text)])
        yield Job(f"filecheck {size:,} {name}", [mirlab, "filecheck", *arguments[1]],
                  ["FileCheck-22", *arguments[1]], [mirlab, "filecheck", *arguments[0]])


def legalizer_jobs(mirlab: Path, folder: Path) -> Iterator[Job]:
    for name, size, write in inputs.LEGALIZER_SHAPES:
        commands: list[Command] = []
        for before in tenth_and_whole(write, size, folder):
            after = before.with_suffix(".legal.mir")
            llc: Command = ["llc-22", COMBINE[0], "-run-pass=legalizer", before, "-o", after]
            subprocess.run(llc, check=True)
            commands.append([mirlab, "equiv", before, after])
        yield Job(f"equiv across the legalizer, {size:,} {name}", commands[1], llc, commands[0],
                  statuses=(0,))


def suite_job(mirlab: Path, tests: Sequence[Path], folder: Path) -> Job:
    """On a copy of those tests that pass both with mirlab and with LLVM."""
    suite = folder / "suite"
    shutil.rmtree(suite, ignore_errors=True)
    suite.mkdir()
    for number, test in enumerate(tests):
        copy = Path(shutil.copy(test, suite / f"{number}-{test.name}"))
        if re.search(r"RUN:.*\bmirlab\b", copy.read_text()) or any(
                subprocess.run([mirlab, "test", copy, *llc], capture_output=True).returncode
                for llc in ((), ("--llc", "llc-22"))):
            copy.unlink()
    count = len(list(suite.iterdir()))
    saved(suite / "lit.cfg",
          "import lit.formats\nconfig.test_format = lit.formats.ShTest()\n"
          f"config.suffixes = ['.mir']\nconfig.environment['PATH'] = '{LLVM}/bin:/usr/bin:/bin'\n")
    return Job(f"test {count} files", [mirlab, "test", "--jobs", "2", suite],
               [LLVM / "bin/lit", "-j2", suite])


def pipeline_jobs(mirlab: Path, folder: Path) -> Iterator[Job]:
    code = inputs.compile_to_ir(folder, "stb_image_write", "O2")
    llc: Command = ["llc-22", "-global-isel", "-global-isel-abort=0", code]
    yield Job(f"validate {code.name}",
              [mirlab, "validate", code, "--llc", "llc-22", "--out", folder / "findings"],
              [*llc, "-o", folder / "out.s"], statuses=(0, 1, 3))
    old, new = folder / "uncombined.mir", folder / "legalized.mir"
    legalize: Command = [*llc, "-stop-after=legalizer"]
    subprocess.run([*legalize, "-aarch64prelegalizercombiner-disable-rule=0-30", "-o", old],
                   check=True)
    subprocess.run([*legalize, "-o", new], check=True)
    yield Job(f"diff --timeout 0 {code.stem}.mir", [mirlab, "diff", "--timeout", "0", old, new],
              statuses=(0, 1, 3))


def all_jobs(mirlab: Path, folder: Path, tests: Sequence[Path]) -> Iterator[Job]:
    yield from file_jobs(mirlab, EXAMPLE, folder)
    image = inputs.compile_library(folder, "stb_image", "O2")
    yield from file_jobs(mirlab, image, folder)
    rules = saved(folder / "users.rules", inputs.users_rules(300))
    yield Job(f"combine {image.name} with 300 more rules",
              [mirlab, "combine", image, "--rules", rules, "-o", folder / "out.mir"])
    for name, level in (("stb_vorbis", "O2"), ("stb_truetype", "O1"), ("stb_image_write", "O3"),
                        ("stb_ds", "Os")):
        yield next(file_jobs(mirlab, inputs.compile_library(folder, name, level), folder))
    combined = folder / "combined.mir"
    subprocess.run([mirlab, "llc", *COMBINE, EXAMPLE, "-o", combined], check=True)
    check: Command = [EXAMPLE, "--input-file", combined]
    yield Job(f"filecheck {EXAMPLE.name}", [mirlab, "filecheck", *check], ["FileCheck-22", *check])
    yield suite_job(mirlab, tests, folder)
    yield from shape_jobs(mirlab, folder)
    yield Job(f"run {EXAMPLE.name}", [mirlab, "run", EXAMPLE, "w0=1", "w1=2"])
    yield Job(f"equiv {EXAMPLE.name}", [mirlab, "equiv", EXAMPLE, combined])
    yield from legalizer_jobs(mirlab, folder)
    yield from pipeline_jobs(mirlab, folder)
    yield Job("prove the built-in rules", [mirlab, "prove"])
    script = saved(folder / "interesting", '#!/bin/sh\ngrep -q G_UMAX "$1"\n')
    script.chmod(0o755)
    arguments: Command = [inputs.compile_library(folder, "stb_ds", "Os"), "--test", script,
                          "-o", folder / "out.mir"]
    yield Job("reduce stb_ds-Os.mir", [mirlab, "reduce", *arguments],
              ["sh", "-c", '"$@" 2>/dev/null', "sh", "llvm-reduce-22", *arguments])


def cost_text(cost: Cost | None) -> str:
    if not cost:
        return f"over {PEER_TIME_LIMIT} s | "
    digits = 1 if cost.seconds < 0.1 else 0
    return f"{cost.seconds * 1000:,.{digits}f} ms | {cost.megabytes:.0f} MB"


def row(job: Job, folder: Path) -> str:
    ours = measure(job.ours, folder, job.statuses)
    peer = measure(job.peer, folder) if job.peer else None
    tenth = measure(job.tenth, folder) if job.tenth else None
    speed = peer.seconds / ours.seconds if ours and peer else 0
    ratio = f"{speed:.{1 if speed > 0.1 else 3}f}x" if speed else ""
    growth = (f"{ours.processor_seconds / tenth.processor_seconds:.1f}x, "
              f"{ours.megabytes / tenth.megabytes:.1f}x" if ours and tenth else "")
    return (f"| {job.name} | {cost_text(ours)} | {cost_text(peer) if job.peer else ' | '} "
            f"| {ratio} | {growth} |")


def pass_rows(timer: Path, path: Path) -> Iterator[str]:
    """The pass alone, by each program's own processor clock."""
    def output(*command: str | Path) -> str:
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              check=True).stdout

    def peer_seconds() -> float:
        report = output("llc-22", *COMBINE[:2], "-time-passes", path, "-o", "/dev/null")
        line = next(line for line in report.splitlines() if line.endswith("PreLegalizerCombiner"))
        return float(re.findall(r"([\d.]+) \(", line)[-2])

    runs = [[float(word) for word in output(timer, path).split()] for _ in range(9)]
    loading, ours = (statistics.median(column) for column in zip(*runs))
    peer = statistics.median(peer_seconds() for _ in range(5))
    yield f"| loading the built-in rules | {loading * 1000:.2f} ms | | | | | |"
    yield (f"| the pass alone, {path.name} | {ours * 1000:.1f} ms | | {peer * 1000:.1f} ms | "
           f"| {peer / ours:.1f}x | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirlab", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="for inputs and outputs")
    parser.add_argument("--only", default="", metavar="REGEX", help="the jobs whose names match")
    parser.add_argument("--tests", type=Path, nargs="+", metavar="FILE",
                        default=sorted((ROOT / "cases/rules").glob("*.mir")),
                        help="to time beside lit (default: cases/rules)")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print("| Job | mirlab | memory | LLVM 22 | memory | Speed | Growth of time, memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    if re.search(options.only, "the pass alone"):
        library = inputs.compile_library(folder, "stb_image", "O2")
        print(*pass_rows(options.mirlab.with_name("pass-timer"), library), sep="\n")
    for job in all_jobs(options.mirlab.resolve(), folder, options.tests):
        if re.search(options.only, job.name):
            print(row(job, folder), flush=True)


if __name__ == "__main__":
    main()
