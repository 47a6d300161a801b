"""Serves the playground beside MIRLAB, as the plainest of servers does, and drives its controls."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from selenium.webdriver import Keys

from browser import BrowserTest

IS_IDLE = """return document.getElementById('results')?.ariaBusy === 'false' &&
                    document.getElementById('rule-tests').ariaBusy === 'false'"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class PlaygroundTest(BrowserTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.folder / "some where").mkdir()
        (cls.folder / "some where/else").symlink_to(cls.mirlab.parent / "playground")
        handler = partial(QuietHandler, directory=str(cls.folder))
        server = cls.enterClassContext(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.shutdown)
        cls.site = f"http://127.0.0.1:{server.server_port}/some%20where/else/"

    def settle(self) -> None:
        self.wait_until(lambda: self.browser.execute_script(IS_IDLE))

    def open(self, address: str = "") -> None:
        self.browser.get("about:blank")
        self.browser.get(address or self.site + "index.html")
        self.settle()

    def click(self, selector: str) -> None:
        self.one(selector).click()
        self.settle()

    def choose(self, selector: str, value: str) -> None:
        self.click(f"{selector} option[value='{value}']")

    def tool(self, name: str) -> None:
        self.click(f"#tabs [value='{name}']")

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def source(self, editor: str) -> str:
        return self.text(f"#{editor}-editor .cm-line:not(:has(.cm-placeholder))")

    def paste(self, editor: str, text: str, settle: bool = True) -> None:
        """Replaces all of an editor's text."""
        self.one(f"#{editor}-editor .cm-content").send_keys(Keys.CONTROL, "a")
        self.browser.execute_script("""
            const clipboardData = new DataTransfer();
            clipboardData.setData('text/plain', arguments[0]);
            document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData}));
            """, text)
        if settle:
            self.settle()

    def edit(self, editor: str, old: str, new: str) -> None:
        self.assertIn(old, self.source(editor))
        self.paste(editor, self.source(editor).replace(old, new, 1))

    def fill(self, field: str, text: str) -> None:
        self.one(f"#{field}-field").send_keys(Keys.CONTROL, "a")
        self.one(f"#{field}-field").send_keys(text)
        self.settle()
