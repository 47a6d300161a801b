#!/usr/bin/env python3
"""Checks that `mirlab verify` raises no false alarm on real C, at each stage of llc-22.

Needs clang-22, llvm-22, libstb-dev and the cross libc headers for arm64, riscv64 and s390x.
The compiled inputs are kept in --cache.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

TARGETS: dict[str, list[str]] = {
    "aarch64": [],
    "riscv64": ["-march=rv64gcv"],
    "s390x": ["-march=z14"],
    "x86_64": ["-march=x86-64-v3"],
}
# Each library with its options, so that between them they cover -O0, -Os, -O2 and debug info.
LIBRARIES = {
    "stb_truetype": ["-DSTB_TRUETYPE_IMPLEMENTATION", "-O1"],
    "stb_image": ["-DSTB_IMAGE_IMPLEMENTATION", "-DSTBI_NO_SIMD", "-Os"],
    "stb_image_write": ["-DSTB_IMAGE_WRITE_IMPLEMENTATION", "-O2"],
    "stb_sprintf": ["-DSTB_SPRINTF_IMPLEMENTATION", "-O2", "-g", "-fstack-protector-all"],
    "stb_ds": ["-DSTB_DS_IMPLEMENTATION", "-O0", "-g"],
    "stb_c_lexer": ["-DSTB_C_LEXER_IMPLEMENTATION", "-O2", "-fPIC"],
    "stb_dxt": ["-DSTB_DXT_IMPLEMENTATION", "-include", "string.h", "-O2", "-ffast-math"],
    "constructs-plain": ["-O0", "-fexceptions"],
    "constructs-optimized": ["-O2", "-g", "-fexceptions", "-fPIC"],
    "constructs-fast": ["-O3", "-ffast-math", "-fno-omit-frame-pointer"],
    "constructs-strict": ["-Oz", "-ffp-model=strict", "-ftrapv", "-fstack-clash-protection"],
}
CONSTRUCTS = Path(__file__).resolve().with_name("constructs.inc")
COMMON_STAGES = ["finalize-isel", "virtregrewriter", "regallocfast", "prologepilog",
                 "livedebugvalues"]
GENERIC_STAGES = re.compile(
    r"irtranslator|legalizer|regbankselect|localizer|instruction-select|loadstore-opt|"
    r".*legalizer-(combiner|lowering)|.*-post-select-optimize")


def compile_to_ir(cache: Path, library: str, target: str) -> Path:
    output = cache / f"{library}-{target}.ll"
    if not output.exists():
        triple = f"{target}-linux-gnu"
        source = f"stb/{library}.h" if library.startswith("stb") else CONSTRUCTS
        subprocess.run(["clang-22", f"--target={triple}", "-isystem", f"/usr/{triple}/include",
                        "-idirafter", "/usr/include", "-w", *TARGETS[target], *LIBRARIES[library],
                        "-S", "-emit-llvm", "-x", "c", "-", "-o", str(output)],
                       input=f"#include <{source}>", text=True, check=True)
    return output


def passes_of(options: list[str], target: str) -> list[str]:
    done = subprocess.run(["llc-22", f"-mtriple={target}-linux-gnu", *options, "-o", "/dev/null",
                           "-debug-pass=Arguments"], input="", capture_output=True, text=True)
    return list(dict.fromkeys(word[1:] for word in done.stderr.split() if word.startswith("-")))


def stages(library: str, target: str) -> Iterator[tuple[str, list[str]]]:
    level = ["-O0"] if "-O0" in LIBRARIES[library] else []
    selection_dag = [*level, "-global-isel=0"]
    for name in passes_of(selection_dag, target):
        if name in COMMON_STAGES:
            yield name, [*selection_dag, f"-stop-after={name}"]
    if target == "s390x":
        return
    # A function that GlobalISel gives up on is marked failedISel, and is not checked.
    global_isel = [*level, "-global-isel", "-global-isel-abort=0"]
    for name in passes_of(global_isel, target):
        if name == "finalize-isel":
            break
        if GENERIC_STAGES.fullmatch(name):
            yield f"gisel-{name}", [*global_isel, f"-stop-after={name}"]


def inputs(cache: Path, libraries: list[str]) -> Iterator[Path]:
    for library in libraries:
        for target in TARGETS:
            ir = compile_to_ir(cache, library, target)
            for name, options in stages(library, target):
                output = cache / f"{library}-{target}-{name}.mir"
                if not output.exists():
                    done = subprocess.run(["llc-22", *options, str(ir), "-o", "-"],
                                          capture_output=True)
                    output.write_bytes(b"" if done.returncode else done.stdout)
                if b"\nbody:" in output.read_bytes():
                    yield output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=list(LIBRARIES))
    parser.add_argument("--mirlab", default="build/mirlab")
    parser.add_argument("--cache", type=Path,
                        default=Path(tempfile.gettempdir(), "mirlab-real-code"))
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    files = functions = refused = 0
    for path in inputs(options.cache, options.libraries):
        text = path.read_bytes()
        files += 1
        functions += text.count(b"\nbody:") - len(re.findall(rb"\nfailedISel: +true", text))
        done = subprocess.run([options.mirlab, "verify", str(path)], capture_output=True, text=True)
        if done.returncode:
            refused += 1
            print("\n".join(done.stderr.splitlines()[:2]) or f"{path}: exit {done.returncode}")
    print(f"{refused} of {files} files refused ({functions} functions)")
    return int(refused > 0)


if __name__ == "__main__":
    sys.exit(main())
