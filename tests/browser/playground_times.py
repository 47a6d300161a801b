"""Measures the playground beside MIRLAB: its size, its start, and its answer to an edit.

usage: playground_times.py MIRLAB
"""

import contextlib
import gzip
import os
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from selenium.webdriver import Keys

import browser
from served import PlaygroundTest

STARTS, EDITS, INSTRUCTIONS = 5, 20, 100

# Gives the time of the first frame after the results have come in.
WATCH = """window.answered = () => new Promise(resolve => {
  const observer = new MutationObserver(() => {
    if (document.getElementById('results').ariaBusy !== 'false') return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  observer.observe(document, {subtree: true, attributeFilter: ['aria-busy']});
});
window.ready = answered();
addEventListener('keydown',
  ({timeStamp}) => window.edit = answered().then(end => end - timeStamp), true);
"""


def long_function() -> str:
    """Two of every five instructions are rewritten. Line 7 ends in a constant."""
    lines = ["%v0:_(s32) = COPY $w0", "%y:_(s32) = COPY $w1", "%k:_(s32) = G_CONSTANT i32 8"]
    for i in range((INSTRUCTIONS - 5) // 5):
        lines += [f"%m{i}:_(s32) = G_MUL %v{i}, %k", f"%o{i}:_(s32) = G_OR %m{i}, %y",
                  f"%a{i}:_(s32) = G_AND %m{i}, %y", f"%d{i}:_(s32) = G_SUB %o{i}, %a{i}",
                  f"%v{i + 1}:_(s32) = G_ADD %d{i}, %v{i}"]
    lines += [f"$w0 = COPY %v{i + 1}", "RET_ReallyLR implicit $w0"]
    return "---\nname: long\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)


def renderer_milliseconds(driver: int) -> dict[int, float]:
    """The processor time of each process that runs pages and workers in the driver's browser."""
    rows = subprocess.check_output(["ps", "-ewwo", "pid=,ppid=,args="], text=True).splitlines()
    parents = {int(row.split()[0]): int(row.split()[1]) for row in rows}
    times = {}
    for pid in (int(row.split()[0]) for row in rows if "--type=renderer" in row):
        ancestor = pid
        while ancestor not in (0, driver):
            ancestor = parents.get(ancestor, 0)
        with contextlib.suppress(FileNotFoundError):
            user, system = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
            if ancestor:
                times[pid] = (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")
    return times


def report(what: str, samples: list[tuple[float, float]]) -> None:
    wall, processor = zip(*samples)
    print(f"{what}: median {statistics.median(wall):.0f} ms, slowest {max(wall):.0f} ms; "
          f"mean processor time {statistics.mean(processor):.0f} ms")


class Times(PlaygroundTest):
    def timed(self, action: Callable[[], object], promise: str) -> tuple[float, float]:
        """The wall time that the page's promise gives, and the processor time."""
        before = renderer_milliseconds(self.browser.service.process.pid)
        action()
        wall = self.browser.execute_async_script(f"{promise}.then(arguments[0])")
        after = renderer_milliseconds(self.browser.service.process.pid)
        return wall, sum(time - before.get(pid, 0) for pid, time in after.items())

    def test_times(self) -> None:
        files = [path.read_bytes() for path in (self.mirlab.parent / "playground").rglob("*")
                 if path.is_file()]
        print(f"size: {sum(map(len, files)) / 1e6:.2f} MB, "
              f"{sum(len(gzip.compress(file)) for file in files) / 1e6:.2f} MB with gzip")
        self.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        self.browser.execute_cdp_cmd("Network.setCacheDisabled", {"cacheDisabled": True})
        starts = []
        for _ in range(STARTS):
            self.browser.get("about:blank")
            starts.append(self.timed(lambda: self.browser.get(self.site), "ready"))
        report("ready", starts)
        self.paste("mir", long_function())
        for tool in ("rewrites", "output", "why-not", "run", "compare"):
            self.tool(tool)
            self.one("#mir-editor .cm-content").send_keys(Keys.CONTROL, Keys.HOME)
            self.press(Keys.DOWN * 6, Keys.END)
            edits = [self.timed(lambda: self.press(key), "edit")
                     for key in ("0", Keys.BACKSPACE) * (EDITS // 2)]
            self.assertEqual(self.texts(".pg-problem.error"), [])
            report(f"an edit, in {tool}", edits)


if __name__ == "__main__":
    browser.main()
