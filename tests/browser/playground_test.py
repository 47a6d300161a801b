"""Drives the playground that `make playground` wrote beside MIRLAB, in headless Chromium.

usage: playground_test.py MIRLAB [--screenshots FOLDER]
"""

import gzip
import re
import shlex
import subprocess

from selenium.webdriver import Keys

import browser
from browser import ROOT
from served import PlaygroundTest

LOOPING_RULE = "rule swap\n  %r = G_OR %x, %y\n=>\n  %r = G_OR %y, %x\n"
WRONG_RULE = (ROOT / "examples/negate.rules").read_text()
# Its guard takes minutes.
SLOW_RULE = """rule slow
  %r = G_OR %x, %y
  if all[1000](all[1000](all[1000](all[1000](index >= 0))))
=>
  %r = G_XOR %x, %y
"""
SNAPSHOT = """return [
  [...document.querySelectorAll('.cm-line, #answer, #rule-tests, #lesson:not([hidden]) .prose')]
    .map(part => part.textContent),
  [...document.querySelectorAll('.pg-input')].map(field => field.offsetParent && field.value),
  document.documentElement.dataset.theme]"""


class Test(PlaygroundTest):
    def snapshot(self):
        self.settle()
        return self.browser.execute_script(SNAPSHOT)

    def lesson(self, number):
        if not self.one("#lesson").is_displayed():
            self.click("#tutorial")
        self.choose("#lesson-list", str(number))

    def marked_lines(self, editor):
        return self.texts(f"#{editor}-editor .cm-line:has(.cm-lintRange-error)")

    def shows(self, selector, *texts):
        for text in texts:
            self.assertIn(text, self.text(selector))

    def test_the_first_example_fires_on_every_target(self):
        self.open()
        self.shows(".viewer .details", "or_minus_and")
        self.assertEqual(self.texts("#rules-editor .tok-keyword"), ["rule", "either"])
        self.shows("#mir-editor .tok-opcode", "G_SUB")
        self.tool("output")
        for target, register in (("amdgcn", "$vgpr0"), ("riscv64", "$x10"), ("s390x", "$r2d"),
                                 ("x86_64", "$edi"), ("aarch64", "$w0")):
            self.choose("#target", target)
            self.shows("#answer", register, "G_XOR")
            self.assertEqual(self.texts(".pg-problem.error"), [])
        self.shows("#answer", "G_SHL")
        self.choose("#pass", "aarch64-postlegalizer-lowering")
        self.shows("#command", "--pass aarch64-postlegalizer-lowering")

    def test_another_target_keeps_the_users_function(self):
        self.open()
        self.edit("mir", "i32 8", "i32 16")
        self.choose("#target", "riscv64")
        self.shows("#mir-editor", "i32 16")
        self.assertTrue(all(name.startswith("riscv") for name in self.texts("#pass option")))

    def test_errors_are_at_their_lines_as_one_types(self):
        self.open()
        self.all("#mir-editor .cm-line")[8].click()
        self.press(Keys.END, "ogus")
        self.settle()
        self.assertEqual(self.marked_lines("mir"), ["    %or:_(s32) = G_OR %a, %bogus"])
        self.shows("#mir-problems", "input.mir:9", "%bogus")
        self.press(*[Keys.BACKSPACE] * 4)
        self.settle()
        self.assertEqual(self.texts(".pg-problem, .cm-lintRange"), [])
        self.edit("rules", "G_XOR", "G_EXOR")
        self.assertEqual(self.texts("#rules-editor .cm-lintRange-error"), ["G_EXOR"])
        self.assertTrue(self.one("#answer").get_property("inert"))
        self.click("#remarks button")
        self.press(Keys.DELETE * 3, "G_")
        self.settle()
        self.assertFalse(self.one("#answer").get_property("inert"))

    def test_a_rule_is_tested_and_never_called_proved(self):
        self.open()
        self.shows("#rule-tests", "or_minus_and passed its tests", "mirlab prove my.rules")
        self.assertNotIn("proved", self.text("body"))
        self.paste("rules", WRONG_RULE)
        self.shows("#rule-tests", "negate has a counterexample: new poison", "nuw G_SUB",
                   "%r was 0xff and becomes poison")
        self.assertEqual(self.marked_lines("rules"), ["  %r = G_MUL %x, -1"])
        self.edit("rules", "{flags(%r)} ", "")
        self.shows("#rule-tests", "negate passed its tests")
        self.edit("rules", "=>", "  if bits(%x) < 0\n=>")
        self.shows("#rule-tests", "negate never matches")

    def test_a_rule_that_is_not_fully_tested_says_why(self):
        self.open()
        self.paste("rules", "rule thrice\n  %r = G_MUL %x, 3\n=>\n"
                            "  %d = G_SHL %x, 1\n  %r = G_ADD %d, %x\n")
        self.shows("#rule-tests", "thrice is in doubt", "undef", "and makes")
        self.paste("rules", "rule same\n  %r = G_OR %x, %x\n=> if bits(%x) < 0\n"
                            "  %r = G_CONSTANT 0\n=>\n  replace %r, %x\n")
        self.shows("#rule-tests", "same is in doubt: no test reaches", "on line 3")
        self.assertNotIn("proved", self.text("body"))

    def test_a_rule_that_loops_is_named(self):
        self.open()
        self.paste("rules", LOOPING_RULE)
        self.shows("#rules-problems", "swap loops with itself")
        self.shows(".viewer", "keep firing: swap")

    def test_a_command_that_does_not_end_gives_way_to_the_next_edit(self):
        self.open()
        self.paste("rules", SLOW_RULE, settle=False)
        self.assertEqual(self.one("#results").get_attribute("aria-busy"), "true")
        self.paste("rules", WRONG_RULE)
        self.shows("#rule-tests", "negate")
        self.shows(".viewer", "mul_to_shl")

    def test_a_command_that_does_not_end_is_stopped(self):
        self.open()
        stopped, following = self.browser.execute_async_script("""
            const [files, done] = arguments;
            import('./engine.js').then(async ({Engine, loadModule}) => {
              const module = await loadModule(), engine = new Engine(module, 2);
              const [stopped] = await engine.run(files, [['combine', 'f.mir', '--rules', 'slow']]);
              let following;
              do [following] = await engine.run(files, [['verify', 'f.mir']]);
              while (following.status === null);
              done([stopped, following]);
            });""", {"f.mir": self.source("mir"), "slow": SLOW_RULE})
        self.assertIn("had not finished after 2 seconds", stopped["err"])
        self.assertEqual(following["status"], 0)

    def test_run_and_look_up(self):
        self.open()
        self.tool("run")
        example = self.source("mir")
        self.paste("mir", example + example.replace("example", "other"))
        self.assertEqual(self.text("#remarks").count("$w0 was not given"), 1)
        self.fill("inputs", "w0=6 w1=3")
        self.shows("#answer", "$w0 = 0x28", "%diff:_(s32) = G_SUB %or, %and0x5")
        self.assertEqual(self.texts("#remarks *"), [])
        self.fill("inputs", "--help")
        self.shows("#remarks", "an input is NAME=VALUE")
        self.tool("look-up")
        self.fill("name", "G_SEXT")
        self.shows("#answer", "sign-extended")
        offered = [option.get_property("value") for option in self.all("#all-names [value^=p]")]
        self.assertIn("poison", offered)

    def test_a_trace_that_is_cut_short_says_so(self):
        self.open()
        self.lesson(6)
        for count, title in ((4, "Trace"), (1000, "Trace of the first 1000 steps"),
                             (0, "Trace of the first 1000 steps")):
            self.fill("inputs", f"w0={count}")
            self.assertEqual(self.texts("#answer h3")[1], title)

    def test_pointing_at_a_flag_describes_it(self):
        self.open()
        self.lesson(2)
        self.actions().move_to_element(self.one("#mir-editor .tok-keyword")).perform()
        self.wait_until(lambda: "No signed wrap" in self.text(".pg-tip"))

    def test_why_not_asks_about_the_users_first_rule(self):
        self.open()
        self.tool("why-not")
        self.paste("rules", "\ufeffrule\tsame\r\n  %r = G_OR %x, %x\r\n=>\r\n  replace %r, %x\r\n")
        self.shows("#answer", "same comes closest")

    def test_compare_takes_the_output_until_it_is_given_a_function(self):
        self.open()
        self.tool("compare")
        self.shows("#answer", "example: no counterexample", "-o after.mir and mirlab equiv input")
        self.click("#copy-output")
        self.shows("#after-editor", "example")
        self.click("#copy-input")
        self.shows("#answer", "example is unchanged")
        self.edit("after", "G_SUB", "G_ADD")
        self.shows("#answer", "example: wrong value in $w0", "w0=")
        self.assertNotIn("mirlab", self.text("#answer"))
        self.edit("after", "G_ADD %or", "G_ADD %diff")
        self.assertEqual(self.text("#answer"), "example is not valid in after.mir")
        self.edit("after", "G_ADD", "G_NONE")
        self.assertEqual(self.texts("#after-editor .cm-lintRange-error"), ["G_NONE"])

    def test_the_saved_files_and_the_command_give_what_is_shown(self):
        self.open()
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(self.folder)})
        self.tool("output")
        for editor, name in (("mir", "input.mir"), ("rules", "my.rules")):
            self.click(f"#{editor}-save")
            self.wait_until((self.folder / name).exists)
        words = shlex.split(self.text("#command"))
        printed = subprocess.check_output([self.mirlab, *words[1:]], cwd=self.folder, text=True)
        self.assertEqual(self.text("#answer"), printed.rstrip())

    def test_a_link_and_a_reload_keep_everything(self):
        self.open()
        self.lesson(3)
        self.click("#switch-theme")
        self.edit("mir", "difference", "différence")
        self.click(".viewer .next")
        shown = self.snapshot()
        self.shows(".viewer .position", "2")
        self.click("#copy-link")
        self.open(self.browser.current_url)
        self.assertEqual(self.snapshot(), shown)
        self.tool("run")
        self.one("#inputs-field").send_keys("w0=7")
        self.browser.refresh()
        self.settle()
        self.assertEqual(self.one("#inputs-field").get_property("value"), "w0=7")
        self.shows("#answer", "$w0 = 0x7")
        shown = self.snapshot()
        self.open(self.browser.current_url)
        self.assertEqual(self.snapshot(), shown)

    def test_back_returns_to_the_users_work(self):
        self.open()
        self.edit("mir", "i32 8", "i32 32")
        visited = [self.snapshot()]
        for move in (lambda: self.click("#tutorial"), lambda: self.click("#lesson-next"),
                     lambda: self.tool("output")):
            move()
            visited.append(self.snapshot())
        self.edit("mir", "i32 1", "i32 2")
        edited = self.snapshot()
        for shown in reversed(visited[:-1]):
            self.browser.back()
            self.wait_until(lambda: self.snapshot() == shown)
        for _ in visited[1:]:
            self.browser.forward()
        self.wait_until(lambda: self.snapshot() == edited)

    def test_a_theme_outlasts_back_and_a_reload(self):
        self.open()
        self.tool("output")
        self.click("#switch-theme")
        self.browser.back()
        self.wait_until(lambda: self.all(".viewer"))
        self.assertEqual(self.snapshot()[-1], "dark")
        self.browser.refresh()
        self.assertEqual(self.snapshot()[-1], "dark")

    def test_a_closed_lesson_comes_back_with_its_edits(self):
        self.open()
        self.lesson(3)
        self.edit("rules", "either ", "")
        shown = self.snapshot()
        self.click("#lesson-close")
        self.browser.refresh()
        self.settle()
        self.assertFalse(self.one("#lesson").is_displayed())
        self.click("#tutorial")
        self.assertEqual(self.snapshot(), shown)

    def test_a_damaged_link_says_so(self):
        self.open()
        self.click("#copy-link")
        self.open(self.browser.current_url[:-40])
        self.assertTrue(self.one("#damaged").is_displayed())
        self.shows(".viewer", "or_minus_and")

    def test_markup_stays_text(self):
        markup = "<img src=x onerror=alert(1)>"
        self.open()
        self.edit("mir", "name: example", f"name: '{markup}'")
        self.edit("rules", "# ", f"# {markup}")
        self.shows(".viewer .details", markup)
        for tool, field in (("output", ""), ("compare", ""), ("why-not", "rule"), ("run", "inputs"),
                            ("look-up", "name")):
            self.tool(tool)
            if field:
                self.fill(field, markup)
            self.shows("#answer, #remarks", markup)
            self.assertEqual(self.all("img[onerror]"), [])
        self.click("#copy-link")
        self.open(self.browser.current_url)
        self.shows("#mir-editor", markup)
        self.assertEqual(self.all("img[onerror]"), [])

    def test_the_keyboard_reaches_everything(self):
        self.open()
        reached = []
        while "tab" not in reached and len(reached) < 30:
            self.press(Keys.TAB)
            focused = self.browser.switch_to.active_element
            reached.append(focused.get_attribute("id") or focused.get_attribute("aria-label")
                           or focused.get_attribute("role"))
        for name in ("tutorial", "target", "pass", "copy-link", "input.mir", "my.rules", "tab"):
            self.assertIn(name, reached)
        self.press(Keys.RIGHT, Keys.RIGHT)
        self.settle()
        self.press(Keys.TAB, "mul_to_shl")
        self.settle()
        self.shows("#answer", "mul_to_shl fires")
        self.one("#tabs [aria-selected=true]").send_keys(Keys.HOME)
        self.settle()
        self.one(".viewer .next").send_keys(Keys.RIGHT, Keys.RIGHT)
        self.shows(".viewer .details", "mul_to_shl")

    def test_every_lesson_opens_with_an_answer(self):
        titles = re.findall(r"^## (.*)", (ROOT / "docs/tutorial.md").read_text(), re.M)
        self.open()
        self.click("#tutorial")
        for title in titles:
            self.assertEqual(self.text("#lesson-list :checked"), title.replace("`", ""))
            self.shows("#lesson-exercise", "Try it.")
            self.assertTrue(self.text("#answer") or self.text("#mir-problems"), title)
            for link in self.all("#lesson a[href^=manual]"):
                page = link.get_dom_attribute("href").split("#")[0]
                self.assertTrue((self.mirlab.parent / "playground" / page).exists(), page)
            self.click("#lesson-next")
        self.assertFalse(self.one("#lesson-next").is_enabled())

    def test_the_exercises_do_what_they_say(self):
        self.open()
        for number, editor, old, new, place, before, after in (
            (2, "mir", "nsw ", "", "#answer", "is unchanged", "new poison"),
            (2, "after", "nsw ", "", "#answer", "is unchanged", "no counterexample"),
            (3, "rules", "either ", "", ".viewer .function", "2 steps", "unchanged"),
            (4, "rules", "G_SHL", "nuw G_SHL", "#rule-tests", "wrong value", "passed its tests"),
            (5, "mir", "i32 0", "i32 2", "#answer", "C1 != 0 fails", "fires"),
            (5, "mir", "i32 0", "i32 29", "#answer", "C1 != 0 fails", "32"),
            (6, "mir", ", %more, %bb.1", "", "#answer, #mir-problems", "0xa", "G_PHI has no value"),
            (7, "mir", "t:gr64bit", "t:addr64bit", ".pg-findings, #answer", "needs a", "STG %"),
            (9, "mir", "G_SITOFP", "G_UITOFP", "#answer", "$w0 = 0x184", "$w0 = 0x86"),
            (10, "after", "%14, 8", "%14, 16", "#answer", "no counterexample", "wrong value"),
            (10, "after", "G_ADD", "nsw G_ADD", "#answer", "no counterexample", "new poison"),
            (11, "after", "LSHR %15", "LSHR %7", "#answer", "no counter", "no counter"),
            (12, "after", "UBFMWri", "SBFMWri", "#answer", "no counterexample", "wrong value"),
            (13, "mir", "i64 1", "i64 2", "#answer", "wrong value", "no counterexample"),
            (15, "rules", "=>", "=> pattern", "#rule-tests", "passed its tests", "new poison"),
        ):
            with self.subTest(number=number, new=new):
                self.lesson(number)
                self.click("#lesson-reset")
                self.shows(place, before)
                self.edit(editor, old, new)
                self.shows(place, after)
        self.lesson(8)
        self.edit("mir", "nuw ", "")
        self.assertNotIn("G_LSHR", self.text("#answer"))
        self.edit("rules", "G_SHL", "nuw G_SHL")
        self.shows("#answer", "G_LSHR")

    def test_nothing_is_wider_than_the_window(self):
        for width in (1280, 800, 390):
            self.resize(width)
            self.open()
            for name, move in (("first", self.settle), ("lesson", lambda: self.lesson(4)),
                               ("compare", lambda: self.lesson(2)), ("run", lambda: self.lesson(6)),
                               ("why-not", lambda: self.lesson(5))):
                move()
                self.assertLessEqual(self.one("html").get_property("scrollWidth"), width)
                self.assertGreater(self.one("#answer").size["width"], 360)
                self.assertGreater(self.one("#mir-editor").size["height"], 200)
                for theme in ("light", "dark") if self.screenshots else ():
                    self.prefer(theme)
                    self.resize(width, self.one("html").get_property("scrollHeight"))
                    self.shoot(f"playground-{name}-{width}-{theme}")
                    self.resize(width)

    def test_the_manual_fits_a_narrow_window(self):
        self.resize(390)
        for page in (self.mirlab.parent / "playground/manual").glob("*.html"):
            self.browser.get(f"{self.site}manual/{page.name}")
            self.assertLessEqual(self.one("html").get_property("scrollWidth"), 390, page.name)

    def test_typing_in_a_narrow_window_does_not_scroll_it(self):
        self.resize(390)
        self.open()
        self.all("#mir-editor .cm-line")[11].click()
        self.press(Keys.END, "0")
        self.settle()
        self.shows(".viewer", "i32 80")
        self.assertEqual(self.browser.execute_script("return scrollY"), 0)

    def test_the_site_is_small_and_has_its_licences(self):
        site = self.mirlab.parent / "playground"
        files = [path for path in site.rglob("*") if path.is_file()]
        self.assertLess(sum(len(gzip.compress(path.read_bytes())) for path in files), 3_000_000)
        licences = (site / "licences.txt").read_text()
        for name in ("gmp (", "mpfr4 (", "libyaml (", "LESSER", "@codemirror/view", "fflate",
                     "xz-decompress", "musl", "LLVM Exceptions"):
            self.assertIn(name, licences)


if __name__ == "__main__":
    browser.main()
