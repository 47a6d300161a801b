"""Drives the page of `mirlab explain --html` in headless Chromium.

usage: page_test.py MIRLAB [--screenshots FOLDER] [-k PATTERN]
"""

import json
import subprocess

from browser import ROOT, BrowserTest, main
from selenium.webdriver import Keys

EXAMPLE = (ROOT / "examples/shifts.mir").read_text()
WIDTHS = 1280, 800, 390
LOOPING_RULE = "rule back\n  %r = G_SHL %x, 3\n=>\n  %r = G_MUL %x, 8\n"
ILL_FORMED_RULE = "# Wrong.\nrule widen\n  %r = G_OR %x, %y\n=>\n  %r = G_ZEXT %x\n"
AFTER_NEXT_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"
# Whether the element is the one that shows at its two ends, and so neither cut off nor covered.
IS_IN_SIGHT = """
    const found = arguments[0], boxes = [...found.getClientRects()];
    const shows = (x, y) => found.contains(document.elementFromPoint(x, y));
    return boxes.length > 0 && shows(boxes[0].left + 2, boxes[0].top + 2) &&
        shows(boxes.at(-1).right - 2, boxes.at(-1).bottom - 2);"""


def function(name, *lines):
    return f"---\nname: {name}\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)


def multiplies(name, times=1):
    lines = ["%v0:_(s32) = COPY $w0", "%four:_(s32) = G_CONSTANT i32 4"]
    for i in range(1, times + 1):
        lines += [f"%m{i}:_(s32) = G_MUL %v{i - 1}, %four", f"%v{i}:_(s32) = G_UDIV %m{i}, %v0"]
    return function(name, *lines, f"$w0 = COPY %v{times}")


def filler(count):
    return ["$w1 = COPY %x"] * count


THREE_FUNCTIONS = multiplies("first") + multiplies("jam", 2) + multiplies("kettle", 3)


class Page(BrowserTest):
    def open(self, text, *options, rules=None, status=0, at=""):
        (self.folder / "shifts.mir").write_text(text)
        if rules:
            (self.folder / "my.rules").write_text(rules)
            options += "--rules", "my.rules"
        page = self.folder / f"{self._testMethodName}.html"
        run = subprocess.run([self.mirlab, "explain", "shifts.mir", "--html", page, *options],
                             cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr)
        self.site = page.as_uri()
        self.visit(at)

    def visit(self, at):
        self.browser.get("data:,")
        self.browser.get(self.site + at)

    def find(self, selector, text):
        return self.browser.execute_script(
            "return document.querySelectorAll(arguments[0])[arguments[1]]",
            selector, self.texts(selector).index(text))

    def point_at(self, selector, text):
        self.actions().move_to_element(self.find(selector, text)).perform()
        return self.texts(".tip:not([hidden])")[0]

    def place(self):
        """The function that the selector names, which must be that of the title, and the step."""
        name = self.texts(".function :checked")[0].rpartition(" (")[0]
        self.assertEqual(self.browser.title, f"{name} · mirlab explain")
        return name, int(self.one(".position").text.split()[1])

    def theme(self):
        colour = self.one(".viewer").value_of_css_property("background-color")
        return "light" if colour == "rgba(255, 255, 255, 1)" else "dark"

    def assert_in_sight(self, selector):
        self.assertTrue(self.all(selector), selector)
        for found in self.all(selector):
            self.assertTrue(self.browser.execute_script(IS_IN_SIGHT, found), found.text)


class Steps(Page):
    def test_keys_and_clicks_step_through_the_rewrites(self):
        self.open(EXAMPLE)
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts(".details h2"), ["mul_to_shl"])
        self.assertEqual(self.texts(".removed .text"), ["%high:_(s32) = G_MUL %x, %eight"])
        self.assertIn("%high:_(s32) = G_SHL %x, %7(s32)", self.texts(".added .text"))
        self.one(".next").click()
        self.assertEqual(self.texts(".details h2"), ["Dead code"])
        self.all(".steps button")[3].click()
        self.assertIn("C1 is 2", self.texts(".guards dd"))
        self.assertEqual(self.texts(".flow .removed text"), ["%scaled = G_SHL"])
        self.assertIn("%scaled = G_OR", self.texts(".flow .added text"))
        self.press(Keys.UP, "k", "j")
        self.assertEqual(self.place(), ("pack", 2))
        self.press(Keys.HOME)
        self.assertEqual(self.all(".added"), [])

    def test_the_part_form_and_arrow_that_fired_are_marked(self):
        rules = ("rule r\n# First.\npart one\n  %r = G_XOR %x, 1\n=>\n  %r = G_SUB %x, %x\n"
                 "# Second é.\npart two\n  %r = G_AND %x, 5\n=>\n  replace %r, %x\nor\n"
                 "  %r = G_MUL %x, C\n  if C != 0\n=> if C == 7\n  %r = G_OR %x, %x\n"
                 "=> if C == 8\n  %r = G_FREEZE %x\n=>\n  %r = G_ABS %x\n")
        for options in (), ("--only", "r.two"), ("--disable", "r.one"):
            self.open(EXAMPLE, *options, rules=rules, at="#step=1")
            self.assertEqual(self.texts(".details h2, .summary"), ["r.two", "Second é."])
            self.assertEqual(self.texts(".rule-text .matched"),
                             ["  %r = G_MUL %x, C", "  if C != 0"])
            self.assertEqual(self.texts(".rule-text .added"),
                             ["=> if C == 8", "  %r = G_FREEZE %x"])
        self.one(".rule-text .fold").click()
        self.assertIn("part one", self.texts(".rule-text .idle"))
        self.shoot("part")

    def test_a_value_with_many_users_is_drawn_legibly(self):
        users = [line for i in range(30)
                 for line in (f"%u{i}:_(s32) = G_ADD %c, %c", f"$w0 = COPY %u{i}")]
        self.open(function("idle", "RET_ReallyLR")
                  + function("busy", "%x:_(s32) = COPY $w0", "%c:_(s32) = COPY %x", *users))
        self.assertEqual(self.texts(".function option"), ["idle (unchanged)", "busy (1 step)"])
        self.press(Keys.RIGHT)
        self.assertIn("%c = COPY", self.texts(".flow .removed text"))
        self.assertGreater(min(box.rect["height"] for box in self.all(".flow rect")), 14)
        self.assertRegex(self.texts(".flow figcaption")[0], r"\d+ of 31 lines")

    def test_postponed_changes_are_a_step(self):
        self.open(function(
            "f", "%x:_(s32) = COPY $w0", *(f"%{i}:_(s32) = COPY %x" for i in range(300)),
            "%v:_(<300 x s32>) = G_BUILD_VECTOR " + ", ".join(f"%{i}" for i in range(300)),
            "RET_ReallyLR implicit %v"))
        self.press(Keys.END)
        self.assertEqual(self.texts(".details h2"), ["Postponed changes"])
        self.assertEqual(self.texts(".added .text")[0].count("%x"), 300)

    def test_a_long_function_is_drawn_only_near_the_view(self):
        self.open(multiplies("long", 1000))
        self.press(Keys.END, Keys.LEFT)
        self.assertEqual(self.texts(".removed .text"), ["%m1000:_(s32) = G_MUL %v999, %four"])
        self.assert_in_sight(".removed .text, .steps [aria-current]")
        self.assertLess(len(self.all(".row, .steps button")), 400)
        self.browser.execute_script("arguments[0].scrollTop = 0", self.one(".code"))
        self.wait_until(lambda: self.all(".label"))
        self.assert_in_sight(".label .text")

    def test_users_text_stays_text(self):
        name = "</script><b>&step=9#"
        self.open(EXAMPLE.replace("name: pack", f"name: '{name}'") + multiplies("__proto__")
                  + function("bad", "%x:_(s8) = G_CONSTANT i16 1 ; <b>"),
                  rules="# <b>\nrule constructor\n  %r = G_MUL %x, 8 # <b>\n=>\n  replace %r, %x\n")
        self.press(Keys.RIGHT, "/")
        self.assertEqual(self.texts(".summary"), ["<b>"])
        self.assertIn(name, self.texts(".results code"))
        self.assertEqual(self.all("b"), [])
        self.browser.refresh()
        self.assertEqual(self.place(), (name, 1))
        self.visit("#function=bad")
        self.assertEqual(self.texts(".faulty .comment"), ["; <b>"])

    def test_a_file_without_functions(self):
        self.open("--- |\n  declare void @f()\n...\n")
        self.press(Keys.RIGHT, "/")
        message, sample = self.texts(".viewer > *")
        self.assertIn("The file has no functions.", message)
        self.open(sample)
        self.assertEqual(self.texts(".function option"), ["f (1 step)"])


class Meanings(Page):
    def test_pointing_at_a_value_describes_it(self):
        self.open(EXAMPLE)
        self.assertIn("?{24} stands for 24 unknown bits", self.point_at(".value", "%high"))
        self.assertEqual(self.texts(".tip dd"), ["%high:_(s32) = G_MUL %x, %eight",
                                                 "?{24} ?????000", "%both:_(s32) = G_OR %high, %y"])
        self.wait_until(self.one(".tip").is_displayed)
        self.shoot("value")

    def test_known_bits_are_those_of_the_step(self):
        self.open((ROOT / "cases/rules/known-bits-after-edits.mir").read_text())
        for name, value, before, after in (
                ("a_source_is_folded", "%i", "?{32}", "0{24} 0000000?"),
                ("an_object_is_aligned", "%address", "?{64}", "?{56} ?????000")):
            self.visit(f"#function=redundant_and_after_{name}")
            shown = []
            while self.one(".next").get_attribute("aria-disabled") == "false":
                self.press(Keys.RIGHT)
                self.point_at(".row:not(.removed) .value", value)
                shown.append((self.one(".details h2").text, self.texts(".tip dd")[1:-1]))
                self.actions().move_to_element(self.one(".position")).perform()
            self.assertIn([before, after], [bits for _, bits in shown])
            self.assertEqual({tuple(bits) for rule, bits in shown if rule == "redundant_and"},
                             {(after,)})

    def test_known_bits_that_are_no_longer_followed_say_so(self):
        self.open(function("f", "%0:_(s32) = COPY $w0",
                           *(f"%{i + 1}:_(s32) = COPY %{i}" for i in range(1500)),
                           "%r:_(s64) = G_ZEXT %1500", "%s:_(s64) = G_CTPOP %r", "$x0 = COPY %s"))
        self.press(Keys.END)
        self.assertRegex(self.point_at(".value", "%s"), r"bits at step \d+")

    def test_opcodes_flags_and_notation_are_explained(self):
        self.open(EXAMPLE.replace("= G_MUL", "= nuw G_MUL"), at="#step=1")
        for selector, word, meaning in (
                (".code .term", "G_MUL", "lhs * rhs, wrapping"),
                (".code .term", "nuw", "No unsigned wrap"),
                (".code .term", "s32", "a scalar of 32 bits"),
                (".code .term", "$w0", "physical register"),
                (".code .term", "RET_ReallyLR", "An instruction of AArch64. It returns."),
                (".bits", "?{24} ?????000", "?{24} stands for 24 unknown bits"),
                (".rule-text .term", "is_power_of_two", "define is_power_of_two(C)")):
            self.assertIn(meaning, self.point_at(selector, word))
        self.assertEqual(self.texts(".glossary dt"), ["nuw", "G_MUL", "G_CONSTANT", "G_SHL"])

    def test_a_targets_opcode_and_a_predicate_are_explained(self):
        self.open(function("f", "%x:_(s32) = COPY $w0", "%v:_(<4 x s32>) = G_DUP %x",
                           "%c:_(<4 x s32>) = G_ICMP intpred(ule), %v, %v", "$q0 = COPY %c"))
        self.assertIn("unsigned integers: less than or equal",
                      self.point_at(".term", "intpred(ule)"))
        self.assertIn("a vector of 4 lanes", self.point_at(".term", "<4 x s32>"))
        self.assertIn("%r = splat(", self.point_at(".term", "G_DUP"))

    def test_flags_are_shown_by_name(self):
        rules = ("rule r\n  %r = G_MUL %x, C\n  let F = flags(%r) & (nuw | nsw)\n  let G = F\n"
                 "  let MASK = ~nsw\n  let N = constant(s24, 8192)\n  if has(G, nuw)\n"
                 "=>\n  %r = {G & MASK} G_ADD %x, %x\n")
        self.open(EXAMPLE.replace("= G_MUL", "= nuw nsw G_MUL"), rules=rules, at="#step=1")
        self.assertEqual(self.texts(".bound code")[-4:],
                         ["F = nuw nsw", "G = nuw nsw", "MASK = ~(nsw)", "N = 0x2000"])
        self.assertEqual(self.texts(".guards dd"), ["G is nuw nsw"])


class Navigation(Page):
    def test_reloading_or_sharing_keeps_function_step_and_theme(self):
        self.open(THREE_FUNCTIONS)
        self.one(".theme").click()
        self.press("/", "kettle", Keys.ENTER, Keys.RIGHT, Keys.RIGHT)
        at = "#function=kettle&step=2&theme=dark"
        self.wait_until(lambda: self.browser.current_url == self.site + at)
        for arrive in self.browser.refresh, lambda: self.visit(at):
            arrive()
            self.assertEqual((self.place(), self.theme()), (("kettle", 2), "dark"))
            self.assertEqual(self.texts(".removed .text"), ["%m2:_(s32) = G_MUL %v1, %four"])

    def test_the_theme_is_the_systems_until_one_is_chosen(self):
        self.prefer("dark")
        self.open(EXAMPLE)
        self.assertEqual(self.theme(), "dark")
        self.one(".theme").click()
        self.browser.refresh()
        self.assertEqual(self.theme(), "light")

    def test_a_theme_outlasts_back_and_a_reload(self):
        self.open(THREE_FUNCTIONS)
        self.press("/", "jam", Keys.ENTER)
        self.one(".theme").click()
        self.browser.back()
        self.wait_until(lambda: self.browser.current_url.endswith("first&step=0&theme=dark"))
        self.browser.refresh()
        self.assertEqual((self.place(), self.theme()), (("first", 0), "dark"))

    def test_a_stale_link_opens_what_there_is(self):
        self.open(THREE_FUNCTIONS)
        for at, place in (("#function=gone&step=2&theme=x", ("first", 0)),
                          ("#function=jam&step=99", ("jam", 3)), ("#step=-1&%", ("first", 0))):
            self.visit(at)
            self.assertEqual(self.place(), place)

    def test_back_shows_the_function_that_the_selector_names(self):
        self.open(THREE_FUNCTIONS)
        self.press(Keys.RIGHT)
        self.all(".function option")[2].click()
        self.browser.get("data:,")
        for move, place, count in ((self.browser.back, ("kettle", 0), 3),
                                   (self.browser.back, ("first", 1), 1),
                                   (self.browser.forward, ("kettle", 0), 3)):
            move()
            self.wait_until(lambda: self.texts(".code .opcode").count("G_UDIV") == count)
            self.assertEqual(self.place(), place)

    def test_stepping_very_fast_leaves_the_right_url(self):
        self.open(EXAMPLE)
        self.browser.execute_script("""for (const key of 'jk'.repeat(110) + 'jjj')
            document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));""")
        self.wait_until(lambda: self.browser.current_url.endswith("step=3"))

    def test_typing_in_the_selector_and_the_search_is_not_stepping(self):
        self.open(THREE_FUNCTIONS)
        self.one(".function").send_keys("ket")
        self.assertEqual(self.place(), ("kettle", 0))
        self.one(".search input").send_keys("jk", Keys.LEFT, Keys.END, "n")
        self.assertEqual(self.one(".search input").get_property("value"), "jkn")
        self.assertIn("No function", self.one(".results").text)
        self.press(Keys.ESCAPE, "j")
        self.assertEqual(self.place(), ("kettle", 1))

    def test_searching_for_where_a_rule_fired(self):
        self.open(THREE_FUNCTIONS)
        self.press("/", "TO_SH")
        self.assertEqual(self.texts(".results code"), ["first"] + ["jam"] * 2 + ["kettle"] * 3)
        self.shoot("search")
        self.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
        self.assertEqual(self.place(), ("jam", 2))
        self.assertIn("Firing 3 of 6", self.one(".firings").text)
        self.press("n")
        self.assertEqual(self.place(), ("kettle", 1))
        self.find(".firings button", "previous").click()
        self.press("ppp")
        self.assertEqual(self.place(), ("kettle", 3))

    def test_the_search_lists_the_rules_that_fire(self):
        self.open(THREE_FUNCTIONS + EXAMPLE)
        self.one(".search input").click()
        self.find(".results code", "shift_of_shifted_logic_chain").click()
        self.find(".results code", "pack").click()
        self.assertEqual(self.place(), ("pack", 3))

    def test_going_from_a_value_to_its_def_and_on_to_a_use(self):
        self.open(function("f", "%x:_(s32) = COPY $w0", "%y:_(s32) = COPY $w1", *filler(400),
                           "%r:_(s32) = G_AND %y, %y", "$w0 = COPY %r"), at="#step=1")
        for choose in lambda value: value.click(), lambda value: value.send_keys(Keys.ENTER):
            choose(self.find(".removed .value", "%y"))
            self.assertEqual(self.texts(".sought .text"), ["%y:_(s32) = COPY $w1"])
            self.assert_in_sight(".sought .text")
            self.find(".tip button", "%r:_(s32) = G_AND %y, %y").click()
            self.assert_in_sight(".sought.removed .text")


class Layout(Page):
    def test_nothing_is_cut_off_at_any_width(self):
        name = "%an_address_with_a_name_that_is_long_enough_to_need_more_than_a_narrow_window"
        self.open(function(
            "a_function_with_a_long_name" * 3, f"{name}:_(p0) = COPY $x0",
            f"%c:_(p0) = COPY {name}", "%x:_(s32) = COPY $w1",
            "G_STORE %x, %c :: (volatile store (s32) into unknown-address + 16, align 16)"))
        for width in WIDTHS:
            self.resize(width)
            self.visit("#step=1")
            self.assertEqual(self.texts(".added mark"), [name])
            self.assert_in_sight(".text, .toolbar select, .toolbar input, .position, .details h2")
            self.assertEqual(self.one("html").get_property("scrollWidth"), width)
            self.shoot(f"long-{width}")

    def test_many_steps_leave_the_code_its_room(self):
        self.open(multiplies("few") + multiplies("many", 100))
        for width in WIDTHS:
            self.resize(width)
            heights = []
            for name in "few", "many":
                self.visit(f"#function={name}&step=1")
                heights.append(self.one(".code").size["height"])
                self.assert_in_sight(".added .text, .removed .text, .details h2")
            self.assertAlmostEqual(*heights, delta=50)

    def test_every_pane_can_be_reached_in_a_narrow_window(self):
        self.resize(390)
        self.open(EXAMPLE)
        self.find(".tabs button", "Steps").click()
        self.all(".steps button")[3].click()
        self.find(".tabs button", "Data flow").click()
        self.assert_in_sight(".flow figure:first-child svg")
        self.find(".tabs button", "Details").click()
        self.assert_in_sight(".details h2, .added .text")
        self.find(".code .term", "G_OR").click()
        self.assertIn("Bitwise", self.one(".tip").text)
        self.press("/")
        self.assert_in_sight(".results code")

    def test_changes_that_lie_far_apart_are_seen_together(self):
        self.open(function("f", "%x:_(s32) = COPY $w0", *filler(200), "%c:_(s32) = COPY %x",
                           *filler(200), "%r:_(s32) = G_ABS %c", *filler(200),
                           "%s:_(s32) = G_ADD %r, %c", "$w0 = COPY %s", *filler(200)))
        self.press(Keys.RIGHT)
        for width in WIDTHS:
            self.resize(width)
            self.browser.execute_async_script(AFTER_NEXT_FRAME)
            self.assertEqual(len(self.all(".row.added, .row.removed")), 5)
            self.assert_in_sight(".added .text, .removed .text")
        self.shoot("folds")
        self.find(".code .fold", "198 unchanged lines").click()
        self.assertEqual(self.one(".more.below").text, "↓ 4 changed lines")
        self.one(".more.below").click()
        self.assert_in_sight(".added .text")

    def test_the_changed_operand_of_a_very_long_line_is_in_sight(self):
        self.open(function("f", "%x:_(s32) = COPY $w0", "%c:_(s32) = COPY %x",
                           "%v:_(<900 x s32>) = G_BUILD_VECTOR " + "%x, " * 899 + "%c",
                           "RET_ReallyLR implicit %v"))
        for width in WIDTHS:
            self.resize(width)
            self.visit("#step=1")
            self.assert_in_sight(".added mark")


class Failures(Page):
    def test_a_fault_points_at_the_users_own_text(self):
        text = (multiplies("fine") + "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n"
                "    successors: %bb.1\n    liveins: $w0\n    %x:_(s32) = COPY $w0\n"
                "    %c:_(s32) = G_CONSTANT i8 300\n" + "    $w1 = COPY %x\n" * 200
                + "    RET_ReallyLR /* é */ implicit $w2\n  bb.1:\n    RET_ReallyLR\n")
        self.open(text.replace("\n", "\r\n"), at="#function=f")
        self.assertEqual(self.texts(".text")[3:8], text.splitlines()[13:18])
        self.assertIn("    successors: %bb.1", self.texts(".text"))
        self.shoot("fault")
        pointed = set()
        for fault in self.all(".details .fault"):
            fault.click()
            number = int(self.one(".sought").get_attribute("data-number"))
            self.assertIn(fault.text.split(": ", 1)[1], self.one(".sought").text)
            self.assertEqual(self.texts(".sought .text"), [text.splitlines()[number - 1]])
            self.assert_in_sight(".sought .text")
            pointed.update(self.texts(".sought mark"))
        self.assertEqual(pointed, {"bb.0", "%c", "i8 300", "implicit"})

    def test_a_rule_that_loops_gives_a_page(self):
        self.open(multiplies("before") + EXAMPLE + multiplies("after"),
                  rules=LOOPING_RULE, status=2)
        self.assertEqual(self.place()[0], "pack")
        self.assertRegex(self.one(".errors").text, r"(?s)keep firing: .*my.rules:1:6.*more steps")
        self.assertLessEqual({"back", "mul_to_shl"},
                             {step.get_attribute("title") for step in self.all(".steps button")})
        self.assertTrue(self.all(".row.added"))
        self.assertEqual(self.texts(".function option"),
                         ["before (2 steps)", "pack (error)", "after (2 steps)"])
        self.shoot("loop")
        self.press("/", "after", Keys.ENTER)
        self.assertEqual(self.texts(".errors"), [""])

    def test_a_rule_that_builds_something_ill_formed_gives_a_page(self):
        self.open(EXAMPLE, rules=ILL_FORMED_RULE, status=2)
        self.assertEqual(self.texts(".steps button"),
                         ["0input", "1mul_to_shl", "2dead code", "3ill-formed"])
        self.assertEqual(self.texts(".details h2, .rule-text .faulty"),
                         ["widen", "  %r = G_ZEXT %x"])
        self.assertEqual(self.texts(".matched .text"), ["%both:_(s32) = G_OR %high, %y"])
        self.assertIn("my.rules:5:3 error: in rule widen", self.one(".errors").text)
        self.shoot("ill-formed")

    def test_a_function_that_cannot_be_combined_gives_a_page(self):
        self.open(function("f", "%x:_(s32) = COPY $w0", "%x:_(s32) = G_ADD %x, %x",
                           "$w0 = COPY %x"), status=2)
        self.assertIn("not in SSA form", self.one(".errors").text)
        self.assertIn("    %x:_(s32) = G_ADD %x, %x", self.texts(".text"))


class Mounting(Page):
    """The viewer as another page uses it."""

    def test_viewers_keep_to_their_elements(self):
        self.open(EXAMPLE)
        (self.folder / "bad.mir").write_text(function("bad", "%x:_(s8) = G_CONSTANT i16 1"))
        bad = subprocess.check_output([self.mirlab, "explain", "bad.mir", "--json"],
                                      cwd=self.folder)
        script = self.texts("script[type=module]")[0].partition("// The stand-alone page")[0]
        self.browser.execute_script(script.replace("export ", "") + """
            const data = JSON.parse(document.getElementById('data').textContent);
            document.body.innerHTML = '<div id="a" style="width: 500px; height: 50%"></div>' +
                '<div id="b" style="height: 50%"></div>';
            window.heard = [];
            const options = {onChange: state => heard.push(state), onLocate: at => heard.push(at)};
            mountViewer(document.getElementById('a'), data, {...options, state: {step: 2}});
            mountViewer(document.getElementById('b'), data, options);
            mountViewer(document.getElementById('b'), arguments[0], options);""", json.loads(bad))
        self.assertEqual([tabs.is_displayed() for tabs in self.all(".tabs")], [True, False])
        self.one("#a .label").click()
        self.press(Keys.RIGHT)
        self.one("#b .code .fault").click()
        self.assertEqual(self.texts(".position"), ["step 3 of 4", "step 0 of 0"])
        self.assertEqual(self.browser.execute_script("return heard"), [
            {"function": "pack", "step": 3}, {"file": "bad.mir", "line": 5, "column": 5}])
        self.assertEqual(self.browser.current_url, self.site)


if __name__ == "__main__":
    main()
