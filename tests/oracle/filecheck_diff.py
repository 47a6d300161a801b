#!/usr/bin/env python3
"""Compare `mirlab filecheck` with LLVM's FileCheck on seeded pairs of checks and input.

Both must give the same exit status and the same standard error. The messages include what each
variable captured, as many pairs run with -v. Pairs are generated, or are mutations of the tests
under --corpus. Pair N depends only on N and the corpus, so `--first N --count 1` repeats it.
"""

import argparse
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

SUFFIXES = ["", "", "", "-NEXT", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-DAG", "-LABEL",
            "-COUNT-2", "{LITERAL}"]
ODD_SUFFIXES = ["-COUNT-0", "-COUNT-x", "-COUNT--1", "-COUNT-1", "-COUNT-3{LITERAL}", "_NEXT",
                "-DAG-NOT", "-NOT-SAME", "-NOT-LABEL", "-NEXT{ LITERAL, LITERAL }", "{LITERAL",
                "-EMPTY", "X", "-NEXTT", "_NOT-DAG", "-COUNT-99999999999999999999"]
FLAGS = ["--match-full-lines", "--strict-whitespace", "--ignore-case", "--enable-var-scope",
         "--allow-deprecated-dag-overlap", "--allow-empty", "--color", "--dump-input=always",
         "--dump-input=never", "--dump-input-filter=annotation", "--dump-input-filter=all",
         "--dump-input-filter=annotation-full", "--dump-input-context=0", "-dump-input-context=1"]
WORDS = ["a", "b", "ab", "Ab", "add", "r1", "r2", "r10", "7", "8", "-3", "007", "0x1f", "1F", "(",
         "x.y", "[0]", ",", '"', "\\", "é", "18446744073709551616"]
ATOMS = ["a", "a", "b", "b", "c", "A", " ", ".", "[ab]", "[^a]", "[a-c]", "[[:space:]]",
         "[[:alpha:]]", "[^[:upper:]b]", "\\a", "[[.a.]-b]"]
REPEATS = ["", "", "", "", "*", "*", "+", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{2,3}", "{0}"]
NOISE = ["{{", "}}", "[[", "]]", "[", "]", "(", ")", "{", "}", "#", ":", ",", "%", "$", "@", "+",
         "-", "*", "?", "|", "\\", "^", " ", "\t", "\n", "\r", "\r\n", "0", "1", "9", "x", "==",
         ".", "[:", "[.", "[=", "\\1", "\0", "@LINE"]
FORMATS = ["", "", "", "%u,", "%d,", "%d,", "%x,", "%X,", "%#x,", "%.3d,", "%.2X,", "%.3,",
           "%#.4X,"]


@dataclass
class Pair:
    checks: str
    text: str
    flags: list[str]


def mutate(rng: random.Random, text: str) -> str:
    """Make one small change to a character or a line."""
    lines = text.split("\n")
    line, at = rng.randrange(len(lines)), rng.randrange(len(text) + 1)
    kind = rng.randrange(6)
    if kind == 0:
        return text[:at] + text[at + 1:]
    if kind <= 2:
        return text[:at] + rng.choice(NOISE) + text[at:]
    if kind == 3:
        del lines[line]
    else:
        lines.insert(rng.randrange(len(lines)), lines[line] if kind == 4 else lines.pop(line))
    return "\n".join(lines)


def regex(rng: random.Random, depth: int = 0) -> str:
    items = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.06:
            items.append(rng.choice(["^", "$", "^", "$", "[[:<:]]", "[[:>:]]"]))
        elif depth < 2 and rng.random() < 0.3:
            items.append(f"({regex(rng, depth + 1)}){rng.choice(REPEATS)}")
        else:
            items.append(rng.choice(ATOMS) + rng.choice(REPEATS))
    if depth < 3 and rng.random() < 0.25:
        items.append("|" + regex(rng, depth + 1))
    return "".join(items)


def regex_pair(rng: random.Random) -> Pair:
    """Ambiguous regexes over a tiny alphabet, to compare what they capture."""
    def piece() -> str:
        name, body = rng.choice("XYZ"), regex(rng)
        if rng.random() < 0.04:
            body = mutate(rng, body)
        if rng.random() < 0.03:
            body = f"({body})\\1"
        body = f"({body})" if body.endswith("}") else body
        return rng.choice([f"[[{name}:{body}]]", f"[[{name}:{body}]]", "{{" + body + "}}",
                           f"[[{name}]]", rng.choice("abc")])
    checks = "".join(f"CHECK{rng.choice(['', '', '-DAG', '-COUNT-2'])}: "
                     + "".join(piece() for _ in range(rng.randint(1, 3))) + "\n"
                     for _ in range(rng.randint(1, 3)))
    text = "".join(rng.choice("aaaabbbcA \n") for _ in range(rng.randint(1, 40)))
    return Pair(checks, text, ["-v", "-DX=a", "-DY=", "-DZ=ab"])


def expression(rng: random.Random, depth: int = 0) -> str:
    kind = rng.randrange(8 if depth < 3 else 4)
    if kind < 2:
        return rng.choice(["N", "M", "$G", "@LINE", "N", "M", "U"])
    if kind < 4:
        return rng.choice(["0", "1", "2", "-5", "0x10", "017", "0b11", "9223372036854775807",
                           "18446744073709551615", "-9223372036854775808"])
    left, right = expression(rng, depth + 1), expression(rng, depth + 1)
    function = rng.choice(["add", "sub", "mul", "div", "min", "max"])
    forms = [f"{left}+{right}", f"{left} - {right}", f"({left})", f"{function}({left}, {right})"]
    return forms[kind - 4]


def numeric_pair(rng: random.Random) -> Pair:
    def block() -> str:
        body = (rng.choice(FORMATS) + rng.choice(["", "", "P:", "Q:", "N:"])
                + rng.choice(["", "== " + expression(rng), expression(rng), expression(rng)]))
        body = mutate(rng, body) if rng.random() < 0.2 else body
        legacy = "@LINE" + rng.choice(["", "+1", "-1", "+N", "+1+1", "(1)", "-0x1"])
        return f"[[{legacy}]]" if rng.random() < 0.1 else f"[[#{body}]]"
    checks = f"CHECK: n [[#{rng.choice(FORMATS)}N:]]\nCHECK: m [[#{rng.choice(FORMATS)}M:]]\n"
    for _ in range(rng.randint(1, 2)):
        checks += f"CHECK{rng.choice(['', '-NOT', '-DAG'])}: {block()} {rng.choice(['', block()])}"
        checks += "\n"
    numbers = ["0012", "-007", "0x00ff", "0x00FF", "1A", "5", "99999999999999999999", "0X1F"]
    text = "".join(f"{name} {number}\n" for name in "nm" for number in rng.sample(numbers, 6))
    define = f"#{rng.choice(FORMATS)}$G={rng.choice(['3', '-4', '0xA+1', expression(rng)])}"
    return Pair(checks, text + " ".join(map(str, range(-9, 30))) + "\n", ["-D" + define])


def pattern_for(rng: random.Random, words: list[str], plain: bool) -> str:
    def piece(word: str) -> str:
        name = rng.choice(["A", "B", "$C"])
        if plain or rng.random() < 0.7:
            return word
        return rng.choice(["{{.*}}", "{{[^ ]+}}", f"[[{name}:[^ ]+]]", f"[[{name}:.*]]",
                           f"[[{name}]]", "{{^}}" + word, word + "{{$}}", "{{a|ab|r[0-9]+}}",
                           "{{.*[[:space:]].*}}", "[[#N:]]", "[[#N+1]]", "{{ *}}"])
    start = rng.randrange(len(words)) if rng.random() < 0.4 else 0
    return " ".join(piece(word) for word in words[start:start + rng.randint(1, 4)])


def directive_pair(rng: random.Random) -> Pair:
    """Directives written from the input's own lines, so that many of them match."""
    vocabulary = rng.sample(WORDS, rng.randint(2, 8))
    lines = [rng.choices(vocabulary, k=rng.randrange(5)) for _ in range(rng.randint(1, 20))]
    prefixes = rng.choice([["CHECK"], ["CHECK"], ["A", "A-B", "AA"]])
    checks = [f"; {prefixes[0]}: {{{{^}}}}"] if rng.random() < 0.8 else []
    for words in lines:
        if rng.random() < 0.4:
            continue
        suffixes = ODD_SUFFIXES if rng.random() < 0.02 else SUFFIXES
        suffix = rng.choice(suffixes) if words else "-EMPTY"
        pattern = pattern_for(rng, words, suffix == "-LABEL") if words else ""
        lead = rng.choice(["; "] * 12 + ["COM: ", "x", "RUN-", ""])
        checks.append(f"{lead}{rng.choice(prefixes)}{suffix}: {pattern}")
    flags = ["-DA=" + vocabulary[0], "-DB=" + vocabulary[1], "-D$C=a"][:rng.randint(1, 5)]
    if prefixes != ["CHECK"]:
        flags += ["--check-prefixes", ",".join(prefixes)]
        flags += ["-allow-unused-prefixes"] if rng.random() < 0.9 else []
    while rng.random() < 0.2:
        excluded = rng.choice([pattern_for(rng, WORDS, False), "[[@LINE]]",
                               mutate(rng, "a{{b}}[[D:7]]")])
        flags.append("--implicit-check-not=" + excluded.replace("\0", ""))
    text = "".join(rng.choice([" ", " ", " ", "  ", "\t"]).join(words) + "\n" for words in lines)
    return Pair("\n".join(checks) + "\n", text, flags)


def dag_pair(rng: random.Random) -> Pair:
    """Long groups with equal and overlapping patterns, on input long enough to be indexed."""
    size = rng.choice([10, 30, 300])
    names = [f"op{number}" for number in range(rng.choice([2, 5, 200]))]
    lines = [f"%{rng.randrange(9)} = {rng.choice(names)} {rng.choice(names)}" for _ in range(size)]
    checks = []
    for line in rng.sample(lines, rng.randint(1, size // 2)):
        result, _, first, second = line.split()
        pattern = rng.choice([line, result, first, f"{first} {second}", f"[[R:%.]] = {first}",
                              "= {{op[0-9]+}}", "{{.}} " + second, "{{^ *}}", "{{p.*}}"])
        checks.append(f"CHECK-DAG: {pattern}\n" if rng.random() < 0.99 else "CHECK-NOT: none\n")
    return Pair("".join(checks), "\n".join(lines) + "\n", [])


def corpus_pair(rng: random.Random, path: Path) -> Pair:
    """A real test's checks, on the test itself or on the text that they describe."""
    checks = path.read_text(errors="replace")
    found = re.findall(r"([A-Z][\w-]*?)(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?: ", checks)
    prefix = rng.choice([name for name in found if name not in ("RUN", "COM")] or ["CHECK"])
    lines = checks.splitlines()
    start = rng.choice([0] + [i for i, line in enumerate(lines) if line == "---"])
    checks = text = "\n".join(lines[start:start + 200]) + "\n"
    if rng.random() < 0.8:
        patterns = re.findall(rf"\b{prefix}(-NEXT|-SAME|-DAG|-LABEL|-EMPTY|):(.*)", checks)
        text = "".join(("" if kind == "-SAME" else "\n") + line for kind, line in patterns) + "\n"
        text = re.sub(r"\[\[(\w+)(:.*?\]?)?\]\]", lambda use: f"%{sum(use[1].encode())}", text)
        text = re.sub(r"\{\{.*?\}\}", lambda block: "" if "$" in block[0] else "1", text)
    for _ in range(rng.randint(0, 2)):
        if rng.random() < 0.5:
            checks = mutate(rng, checks)
        else:
            text = mutate(rng, text)
    return Pair(checks, text, ["--check-prefix=" + prefix])


def make_pair(seed: int, corpus: list[Path]) -> Pair:
    rng = random.Random(seed)
    makers: list[Callable[[random.Random], Pair]] = [
        regex_pair, regex_pair, numeric_pair, numeric_pair, directive_pair, directive_pair,
        dag_pair]
    if corpus:
        makers += [lambda rng: corpus_pair(rng, rng.choice(corpus))] * 3
    pair = rng.choice(makers)(rng)
    if rng.random() < 0.15:
        pair.checks = mutate(rng, pair.checks)
    if rng.random() < 0.15:
        pair.text = mutate(rng, pair.text)
    pair.flags += rng.choice([[], [], ["-v"], ["-vv"]])
    pair.flags += [flag for flag in FLAGS if rng.random() < 0.08]
    return pair


def run(tool: str, pair: Pair, folder: str) -> tuple[int, bytes]:
    arguments = ["FileCheck", "checks", *(flag.replace("\0", "") for flag in pair.flags)]
    try:
        done = subprocess.run(arguments, executable=tool, input=pair.text.encode(), cwd=folder,
                              env={"LLVM_DISABLE_SYMBOLIZATION": "1"}, capture_output=True,
                              timeout=10)
    except subprocess.TimeoutExpired:
        return -1, b"timed out"
    return done.returncode, done.stderr


def save(pair: Pair, folder: Path, ours: bytes, theirs: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (("checks", pair.checks.encode()), ("input", pair.text.encode()),
                          ("flags", shlex.join(pair.flags).encode()), ("mirlab.err", ours),
                          ("llvm.err", theirs)):
        (folder / name).write_bytes(content)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--corpus", type=Path, help="a folder of real tests to mutate")
    parser.add_argument("--mirlab", type=Path, default=Path("build/mirlab"))
    parser.add_argument("--reference", default="FileCheck-22")
    parser.add_argument("--out", type=Path, default=Path("build/filecheck-diff"),
                        help="where pairs that differ are kept")
    options = parser.parse_args()
    reference = shutil.which(options.reference) or sys.exit(f"cannot find {options.reference}")
    corpus = sorted(path for path in options.corpus.rglob("*")
                    if path.suffix in (".mir", ".ll", ".txt")) if options.corpus else []
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.first, options.first + options.count):
            pair = make_pair(seed, corpus)
            Path(folder, "checks").write_bytes(pair.checks.encode())
            status, ours = run(str(options.mirlab.resolve()), pair, folder)
            wanted, theirs = run(reference, pair, folder)
            if (status, ours) == (wanted, theirs) and status >= 0:
                tally[f"agree with status {status}"] += 1
                continue
            kind = ("the reference crashed or timed out" if wanted < 0 <= status
                    else "messages differ" if status == wanted >= 0 else "verdicts differ")
            tally[kind] += 1
            print(f"{seed}: {kind} (mirlab {status}, reference {wanted})", flush=True)
            save(pair, options.out / str(seed), ours, theirs)
    for kind, count in sorted(tally.items()):
        print(f"{count:6} {kind}")
    return 1 if tally["verdicts differ"] or tally["messages differ"] else 0


if __name__ == "__main__":
    sys.exit(main())
