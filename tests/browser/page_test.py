"""Drives the page of `mirlab explain --html` in headless Chromium.

usage: page_test.py MIRLAB [--screenshots FOLDER] [-k PATTERN]
"""

import subprocess

from browser import ROOT, BrowserTest, main
from selenium.webdriver import ActionChains, Keys

EXAMPLE = (ROOT / "examples/shifts.mir").read_text()


def long_function(count):
    lines = ["%v0:_(s32) = COPY $w0", "%four:_(s32) = G_CONSTANT i32 4"]
    for i in range(1, count // 2):
        lines += [f"%m{i}:_(s32) = G_MUL %v{i - 1}, %four",
                  f"%v{i}:_(s32) = G_UDIV %m{i}, %v0"]
    lines.append(f"$w0 = COPY %v{count // 2 - 1}")
    return "---\nname: long\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)


class PageTest(BrowserTest):
    def open(self, text):
        (self.folder / "shifts.mir").write_text(text)
        self.page = self.folder / f"{self._testMethodName}.html"
        subprocess.run([self.mirlab, "explain", "shifts.mir", "--html", self.page],
                       cwd=self.folder, check=True)
        self.site = self.page.as_uri()
        self.browser.get(self.site)

    def test_keys_and_clicks_step_through_the_rewrites(self):
        self.open(EXAMPLE)
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts("#details h1"), ["mul_to_shl"])
        self.assertEqual(self.texts("#rows .removed"), ["%high:_(s32) = G_MUL %x, %eight"])
        self.assertIn("%high:_(s32) = G_SHL %x, %7(s32)", self.texts("#rows .added"))
        self.all("#next")[0].click()
        self.assertEqual(self.texts("#details h1"), ["Dead code"])
        self.all("#steps button")[3].click()
        self.assertIn("C1 is 2", self.texts("#details td"))
        self.assertEqual(self.texts("#graph .removed text"), ["%scaled = G_SHL"])
        self.assertIn("%scaled = G_OR", self.texts("#graph .added text"))
        self.shoot("small")
        self.press(Keys.HOME)
        self.assertEqual(self.texts("#rows .added"), [])

    def test_pointing_at_a_value_describes_it(self):
        self.open(EXAMPLE)
        high = next(value for value in self.all(".value") if value.text == "%high")
        ActionChains(self.browser).move_to_element(high).perform()
        self.assertEqual(self.texts("#tip")[0].splitlines(),
                         ["def   %high:_(s32) = G_MUL %x, %eight", "bits  ?{24} ?????000",
                          "uses  %both:_(s32) = G_OR %high, %y"])
        self.shoot("hover")

    def test_names_stay_text(self):
        name = "</script><b>"
        self.open(EXAMPLE.replace("name: pack", f"name: '{name}'"))
        self.assertEqual(self.texts("#function option"), [name])
        self.assertEqual(self.all("b"), [])

    def test_a_fault_stands_under_its_line(self):
        self.open(EXAMPLE.replace("%both:_(s32)", "%both:_(s64)"))
        rows = self.texts(".row")
        line = next(i for i, row in enumerate(rows) if row.startswith("%both"))
        self.assertTrue(rows[line + 1].startswith("^ error: "), rows)
        self.shoot("fault")

    def test_a_value_with_many_users_is_drawn_legibly(self):
        users = "".join(f"    %u{i}:_(s32) = G_ADD %c, %c\n    $w0 = COPY %u{i}\n"
                        for i in range(30))
        start = "---\nname: {}\nbody: |\n  bb.0:\n"
        self.open(start.format("idle") + "    RET_ReallyLR\n" + start.format("busy")
                  + "    %x:_(s32) = COPY $w0\n    %c:_(s32) = COPY %x\n" + users)
        self.assertEqual(self.texts("#function option"), ["idle (unchanged)", "busy"])
        self.press(Keys.RIGHT)
        self.assertIn("%c = COPY", self.texts("#graph .removed text"))
        self.assertGreater(min(box.rect["height"] for box in self.all("#graph rect")), 14)
        self.assertRegex(self.texts("#graph figcaption")[0], r"and \d+ more")

    def test_postponed_changes_are_a_step(self):
        lines = ["%x:_(s32) = COPY $w0", *(f"%{i}:_(s32) = COPY %x" for i in range(300)),
                 "%v:_(<300 x s32>) = G_BUILD_VECTOR " + ", ".join(f"%{i}" for i in range(300)),
                 "RET_ReallyLR implicit %v"]
        self.open("---\nname: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines))
        self.press(Keys.END)
        self.assertEqual(self.texts("#details h1"), ["Postponed changes"])
        self.assertEqual(self.texts("#rows .added")[0].count("%x"), 300)

    def test_a_long_function_in_the_dark(self):
        self.open(long_function(2000))
        self.all("#theme")[0].click()
        self.press(Keys.END, Keys.LEFT)
        self.assertEqual(self.texts("#rows .removed"), ["%m999:_(s32) = G_MUL %v998, %four"])
        self.assertTrue(self.all("#rows .removed")[0].is_displayed())
        self.assertLess(len(self.all(".row")), 100)
        self.assertEqual(self.all("body")[0].value_of_css_property("color-scheme"), "dark")
        self.shoot("large")


if __name__ == "__main__":
    main()
