"""What the browser tests share: headless Chromium, and the checks that end every test."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
FLAGS = ("headless disable-gpu disable-quic no-first-run disable-background-networking "
         "disable-component-update disable-sync")


class BrowserTest(unittest.TestCase):
    """A test fails if the console has a message, or if anything outside `site` was requested."""

    mirlab: Path
    screenshots: Path | None
    folder: Path
    browser: Any
    site: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options: Any = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = Service(shutil.which("chromedriver") or "chromedriver")
        cls.browser = webdriver.Chrome(service=service, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.browser.get("about:blank")
        self.resize(1280)
        self.prefer("light")
        self.browser.get_log("performance")

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"]
                  for entry in self.browser.get_log("performance")]
        requested = [event["params"]["request"]["url"] for event in events
                     if event["method"] == "Network.requestWillBeSent"]
        self.assertEqual([url for url in requested
                          if not url.startswith(("data:", "blob:", self.site))], [])

    def resize(self, width: int, height: int = 800) -> None:
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer(self, theme: str) -> None:
        """Sets the system's theme."""
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})

    def all(self, selector: str) -> Any:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> Any:
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)",
            selector)

    def actions(self) -> Any:
        return webdriver.ActionChains(self.browser, duration=0)  # type: ignore[no-untyped-call]

    def press(self, *keys: str) -> None:
        self.actions().send_keys(*keys).perform()

    def wait_until(self, condition: Callable[[], object]) -> None:
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def shoot(self, name: str) -> None:
        if self.screenshots:
            self.browser.save_screenshot(str(self.screenshots / f"{name}.png"))


def main() -> None:
    """Takes MIRLAB [--screenshots FOLDER], and leaves other arguments to unittest."""
    parser = argparse.ArgumentParser()
    parser.add_argument("mirlab", type=Path)
    parser.add_argument("--screenshots", type=Path)
    arguments, rest = parser.parse_known_args()
    BrowserTest.mirlab = arguments.mirlab.resolve()
    BrowserTest.screenshots = arguments.screenshots
    unittest.main(argv=[sys.argv[0], *rest])
