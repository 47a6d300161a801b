#!/usr/bin/env python3
"""Rewrites llc/llvm.names: the flags, passes and architectures that LLVM's llc knows.

usage: llc/generate.py LLVM-CONFIG...

Name the newest LLVM first, as its word on a flag's value counts. Each needs its development files,
since only a plug-in can list the passes. llc/other.names adds what these builds lack.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

# By the time that llc reads -load, it has registered everything.
PLUGIN = r"""
#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>
using namespace llvm;
static struct Lister : PassRegistrationListener {
  void passEnumerate(const PassInfo *pass) override {
    outs() << "pass " << pass->getPassArgument() << "\n";
  }
  Lister() {
    enumeratePasses();
    for (auto &entry : cl::getRegisteredOptions()) {
      bool needs_value = entry.second->getValueExpectedFlag() == cl::ValueRequired;
      if (entry.second->hasArgStr())
        outs() << "flag " << entry.second->ArgStr << (needs_value ? " text\n" : " optional\n");
    }
  }
} lister;
"""

KINDS = {"uint": "unsigned", "ulong": "unsigned", "int": "integer", "long": "integer",
         "value": "choice"}

Names = dict[tuple[str, str], list[str]]


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def parse(text: str) -> Names:
    rows = [line.split() for line in text.split("\n") if not line.startswith("#")]
    return {(row[0], row[1]): row[2:] for row in rows if len(row) > 1}


def registered(config: str, llc: str) -> Names:
    with tempfile.TemporaryDirectory() as folder:
        plugin = f"{folder}/lister.so"
        subprocess.run(["c++", *output(config, "--cxxflags").split(), "-w", "-fPIC", "-shared",
                        "-xc++", "-", "-o", plugin], input=PLUGIN, text=True, check=True)
        listed = output(llc, "-load", plugin, "--version")
    return parse("\n".join(re.findall(r"(?m)^(?:pass|flag) .*", listed)))


def add_kinds_of_values(names: Names, help_text: str) -> None:
    entries = re.findall(r"(?m)^ +--?([^\s=\[]+)(\[?[= ]<[^>]*>)?.*\n((?: +=.*\n)*)", help_text)
    for name, value, choices in entries:
        key, words = ("flag", name), re.findall(r"(?m)^ +=(\S+)", choices)
        kind = KINDS.get(value[2:-1], "text")
        if not value and names.get(key) != ["text"]:
            names[key] = ["boolean"]
        elif value and names.get(key) != ["text"]:
            names[key] = ["optional"]
        elif words or kind != "choice":
            names[key] = ["choice", *words] if words else [kind]


def names_of(config: str) -> Names:
    folder = output(config, "--bindir").strip()
    llc = f"{folder}/llc"
    names = registered(config, llc)
    add_kinds_of_values(names, output(llc, "--help-list-hidden"))
    for name in re.findall(r"(?m)^  ([^\s<]+)", output(f"{folder}/opt", "--print-passes")):
        names["new-pass", name] = []
    # opt leaves out the machine passes that take parameters.
    headers = Path(output(config, "--includedir").strip())
    for registry in headers.glob("llvm/*/MachinePassRegistry.def"):
        for name in re.findall(r'(?m)^\w+\(\s*"([^"<]+)', registry.read_text()):
            names["new-pass", name] = []
    for name in re.findall(r"(?m)^    (\S+) +- ", output(llc, "--version")):
        names["march", name] = []
        probe = subprocess.run([llc, f"-mtriple={name}", "-filetype=null"], input="", text=True,
                               capture_output=True)
        if "unable to get target" not in probe.stderr:
            names["arch", name] = []
    return names


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    names: Names = {}
    for more in [parse((HERE / "other.names").read_text()), *map(names_of, sys.argv[1:])]:
        for key, rest in more.items():
            kept = names.setdefault(key, rest)
            if kept[:1] == rest[:1] == ["choice"]:
                kept += [word for word in rest if word not in kept]
    versions = " ".join(output(config, "--version").strip() for config in sys.argv[1:])
    lines = sorted(" ".join([*key, *rest]) for key, rest in names.items())
    head = f"# Written by llc/generate.py from LLVM {versions}. Sorted, for a binary search."
    (HERE / "llvm.names").write_text("\n".join([head, *lines, ""]))


if __name__ == "__main__":
    main()
