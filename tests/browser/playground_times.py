"""Measures the playground beside MIRLAB: its size, its start, and its answer to an edit.

usage: playground_times.py MIRLAB
"""

import gzip
import statistics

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


def report(what: str, times: list[float]) -> None:
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


class Times(PlaygroundTest):
    def awaited(self, promise: str) -> float:
        return float(self.browser.execute_async_script(f"{promise}.then(arguments[0])"))

    def test_times(self) -> None:
        files = [path.read_bytes() for path in (self.mirlab.parent / "playground").rglob("*")
                 if path.is_file()]
        print(f"size: {sum(map(len, files)) / 1e6:.2f} MB, "
              f"{sum(len(gzip.compress(file)) for file in files) / 1e6:.2f} MB with gzip")
        self.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        self.browser.execute_cdp_cmd("Network.setCacheDisabled", {"cacheDisabled": True})
        starts = []
        for _ in range(STARTS):
            self.open()
            starts.append(self.awaited("ready"))
        report("ready", starts)
        self.paste("mir", long_function())
        for tool in ("rewrites", "output", "why-not", "run", "compare"):
            self.tool(tool)
            self.one("#mir-editor .cm-content").send_keys(Keys.CONTROL, Keys.HOME)
            self.press(Keys.DOWN * 6, Keys.END)
            edits = []
            for i in range(EDITS):
                self.press("0" if i % 2 == 0 else Keys.BACKSPACE)
                edits.append(self.awaited("edit"))
            self.assertEqual(self.texts(".pg-problem.error"), [])
            report(f"an edit, in {tool}", edits)


if __name__ == "__main__":
    browser.main()
