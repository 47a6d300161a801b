#!/usr/bin/env python3
"""Shows, from IR, the bugs of docs/llvm-findings.md that llvm_findings.ll has a function for.

Each is compiled by llc's whole pipeline with -global-isel. A wrong value is run under QEMU, or
natively on its own architecture, and the same function must give the right value without
-global-isel. It fails if a bug no longer shows, so that the page can be corrected.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
GLOBAL_ISEL = ["-global-isel", "-global-isel-abort=1"]
HANG_SECONDS = 5
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned long long u64;
u64 f(u64, u64, void *);
int main(int count, char **words) {
  _Alignas(64) static char memory[256];
  memset(memory, 0x55, sizeof memory);
  printf("%#llx", f(strtoull(words[1], 0, 0), strtoull(words[2], 0, 0), memory));
}
"""


def compile_ir(llc: list[str], source: Path, out: Path) -> str:
    """Gives "ok", "crash", "hang", "invalid" or "declined"."""
    try:
        done = subprocess.run([*llc, "-filetype=obj", source, "-o", out], capture_output=True,
                              text=True, timeout=HANG_SECONDS,
                              env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"})
    except subprocess.TimeoutExpired:
        return "hang"
    if "Bad machine code" in done.stderr:
        return "invalid"
    if re.search("LLVM ERROR: (unable to|cannot select)", done.stderr):
        return "declined"
    return "crash" if done.returncode < 0 else done.stderr.strip() if done.returncode else "ok"


def execute(llc: list[str], architecture: str, source: Path, arguments: list[str]) -> str:
    code, program = source.with_suffix(".o"), source.with_suffix(".out")
    ending = compile_ir(llc, source, code)
    if ending != "ok":
        return ending
    subprocess.run(["clang-22", f"--target={architecture}-linux-gnu", "-fuse-ld=lld", "-static",
                    "-x", "c", "-", "-x", "none", code, "-lm", "-o", program],
                   input=DRIVER, text=True, check=True)
    emulator = [] if architecture == platform.machine() else [f"qemu-{architecture}"]
    done = subprocess.run([*emulator, program, *arguments], capture_output=True, text=True,
                          timeout=60)
    return done.stdout or f"status {done.returncode}"


def check(fields: dict[str, str], source: Path, options: argparse.Namespace) -> tuple[bool, str]:
    flags, shows = fields["llc"].split(), fields["shows"]
    triple = flags[0].removeprefix("-mtriple=")
    llc = [options.llc, *flags]
    if shows == "wrong value":
        architecture, arguments = triple.split("-")[0], fields["arguments"].split()
        right = execute(llc, architecture, source, arguments)
        wrong = execute(llc + GLOBAL_ISEL, architecture, source, arguments)
        return (right, wrong) == (fields["right"], fields["wrong"]), f"{right} becomes {wrong}"
    if shows in ("crash", "hang", "invalid"):
        ending = compile_ir([*llc, *GLOBAL_ISEL, "-verify-machineinstrs"], source,
                            source.with_suffix(".o"))
        return ending == shows, ending
    # Poison shows on no processor, and nothing here runs a GPU's code.
    folder = source.with_suffix("")
    subprocess.run([options.mirlab, "validate", source, "--llc", options.llc, "--triple", triple,
                    "--out", folder, "--", *flags[1:]], capture_output=True)
    passes = [re.findall("^# pass: (.*)", path.read_text(), re.M)[0]
              for path in folder.glob("*.wrong-code.mir")]
    seen = f"refuted in {', '.join(passes) or 'no pass'}"
    return shows.removeprefix("refuted in ") in passes, seen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--mirlab", default=str(HERE / "../../build/mirlab"))
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for part in (HERE / "llvm_findings.ll").read_text().split("\n;--- ")[1:]:
            name, _, text = part.partition("\n")
            if options.names and name not in options.names:
                continue
            source = Path(scratch, f"{name}.ll")
            source.write_text(text)
            holds, seen = check(dict(re.findall(r"^; (\w+): (.*)", text, re.M)), source, options)
            failures += not holds
            print(f"{'shows' if holds else 'DIFFERS':8}{name}: {seen}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
