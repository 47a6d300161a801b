"""Checks that the playground's WebAssembly module prints what the native program does.

usage: wasm_test.py MIRLAB
"""

import os
import re
import shlex
import subprocess

import browser
from browser import ROOT
from served import PlaygroundTest

RUN = """const [files, commands, done] = arguments;
  window.engine ??= import('./engine.js')
    .then(async ({Engine, loadModule}) => new Engine(await loadModule(), 600));
  engine.then(started => started.run(files, commands)).then(done);"""


def run_lines(path):
    """The commands of a file's RUN lines that run mirlab, without what they are piped to."""
    text = re.sub(r"\\\n# RUN:", "", path.read_text())
    for line in re.findall(r"^# RUN: *(?:not )?(?:mirlab |(?=llc ))([^|\n]*)", text, re.M):
        line = line.replace("%s", path.name).replace("%S/", "").replace("2>&1", "")
        yield shlex.split(line)


class WasmTest(PlaygroundTest):
    maxDiff = 3000

    def compare(self, folder, commands):
        files = {path.name: path.read_text() for path in (ROOT / folder).glob("*.*")}
        self.open()
        self.browser.set_script_timeout(600)
        results = self.browser.execute_async_script(RUN, files, commands)
        self.assertEqual(len(results), len(commands))
        for command, result in zip(commands, results):
            native = subprocess.run([self.mirlab, *command], cwd=ROOT / folder, capture_output=True,
                                    text=True, env={**os.environ, "MIRLAB_Z3": "none"})
            with self.subTest(shlex.join(command)):
                self.assertTrue(native.stdout or native.stderr)
                # Line by line, as a diff of two long texts takes minutes.
                for stream, text in (("err", native.stderr), ("out", native.stdout)):
                    for lines in zip(result[stream].split("\n"), text.split("\n")):
                        self.assertTrue(lines[0] == lines[1], [line[:500] for line in lines])
                    self.assertEqual(len(result[stream]), len(text))
                self.assertEqual(result["status"], native.returncode)

    def test_every_case_of_the_rules(self):
        commands = []
        for path in sorted((ROOT / "cases/rules").glob("*.mir")):
            own = list(run_lines(path))
            self.assertTrue(own, f"{path} has no RUN line that this test can read")
            commands += [*own, ["explain", path.name, "--json"]]
        self.compare("cases/rules", commands)

    def test_the_interpreter(self):
        paths = sorted((ROOT / "cases/semantics").glob("*.mir"))
        commands = [words for path in paths for words in run_lines(path) if words[0] == "run"]
        self.assertGreater(len(commands), 10)
        self.compare("cases/semantics", commands)

    def test_tests_of_rules(self):
        for folder in ("cases/tutorial", "examples"):
            self.compare(folder, [["prove", path.name, "--timeout", "0", "--json"]
                                  for path in sorted((ROOT / folder).glob("*.rules"))])


if __name__ == "__main__":
    browser.main()
