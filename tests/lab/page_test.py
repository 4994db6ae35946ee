"""The lab's page in Chromium, served and as a file."""

import http.client
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import Browser
from selenium.webdriver import ActionChains, Keys

TRIVENI = os.environ["TRIVENI"]
PROTOCOLS = Path(__file__).parents[2] / "configs/protocols"

# What each experiment's result says, stated again and read here from the page's table, not from its `expect`s:
# the state and values of a line at a place, the values that an agent has read, or a row of the traffic.
RESULTS = {
    "1.1": {"core1": "0, 0", "core0 x": "M x=1", "core1 x": "S x=0", "All messages": "13"},
    "1.2": {"memory x": "x=1"},
    "1.3": {"core1": "0, 1", "All messages": "28 13"},
    "2.1": {"core0 x": "S x=0", "core0": "0, 0", "All messages": "7"},
    "2.2": {"core0 x": "M x=1", "core1 x": "I", "core2 x": "I", "memory x": "x=0"},
    "2.3": {"core0 x": "S x=1", "core1 x": "S x=1", "memory x": "x=1"},
    "3.1": {"core0 x": "M x=1", "All messages": "7 12"},
    "3.2": {"core0 x": "O x=2", "memory x": "x=0", "Memory writes": "0 2"},
    "4.1": {"core1 x, y": "M x=3 y=3", "GetM": "6", "All messages": "42"},
    "4.2": {"core0 x": "M x=3", "core1 y": "M y=3", "All messages": "14"},
    "5.1": {"core0 x": "I", "core1 x": "M x=2"},
    "5.2": {"core1 x": "M x=2", "core1": "0, 1"},
    "5.3": {"core0 x": "I", "core1": "1", "DirtyData": "1"},
    "5.4": {"Inv": "1", "FwdGetS": ""},
    "6.1": {"core0": "0", "core1": "0"},
    "6.2": {"core0": "0", "core1": "1"},
    "6.3": {"core1": "0, 1, 42"},
    "7.1": {"cu1": "0, 1, 0", "l2 data": "M data=42"},
    "7.2": {"cu1": "1, 0"},
    "7.3": {"cu1": "0, 1, 42"},
    "8.1": {"cu0": "0, 1", "core0 x": "M x=1", "core0 y": "O y=1"},
    "8.2": {"core0": "0, 7"},
    "8.3": {"core0": "0, 3"},
}


def setUpModule():
    global browser, folder
    browser = Browser()
    unittest.addModuleCleanup(browser.close)
    scratch = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(scratch.cleanup)
    folder = Path(scratch.name)


class PageTest(unittest.TestCase):
    def serve(self, *arguments):
        server = subprocess.Popen([TRIVENI, "lab", *arguments], stdout=subprocess.PIPE, text=True)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        return next(word for word in server.stdout.readline().split() if word.startswith("http://"))

    def write_page(self, *arguments):
        subprocess.run([TRIVENI, "lab", *arguments, "--out", folder / "site"], check=True, capture_output=True)
        return folder / "site/index.html"

    def wait(self):
        browser.driver.execute_async_script("""
            const done = arguments[0];
            const look = () => document.body.getAttribute('aria-busy') === 'false' ? done() : setTimeout(look, 2);
            setTimeout(look, 2);""")

    def open(self, address):
        browser.open(address, 1440, 900)
        self.wait()

    def go(self, experiment):
        browser.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true}); location.hash = arguments[0]",
            experiment)
        self.wait()

    def press(self, *keys):
        ActionChains(browser.driver).send_keys(*keys).perform()
        self.wait()

    def click(self, name):
        browser.find(f'[aria-label="{name}"]').click()
        self.wait()

    def shown(self, what):
        place, _, line = what.partition(" ")
        return " ".join(browser.texts(
            f'td[data-place="{place}"][data-line="{line}"] :is(.state, .values), [data-agent="{what}"] b.read,'
            f'#traffic [data-name="{what}"] b')).strip()

    def position(self):
        return browser.texts("#story .count")[0]

    def test_every_lesson_shows_its_stated_result(self):
        for address in (self.serve(), self.write_page()):
            self.open(address)
            self.assertEqual(browser.evaluate("course.lessons.flatMap(lesson => lesson.experiments).length"),
                             len(RESULTS))
            for experiment, result in RESULTS.items():
                with self.subTest(address=address, experiment=experiment):
                    self.go(experiment)
                    self.assertEqual(browser.texts("#result"), [""])
                    browser.evaluate("document.getElementById('last').click()")
                    self.assertEqual({what: self.shown(what) for what in result}, result)
                    self.assertRegex(browser.texts("#result")[0], "^Result: ")
            self.assertEqual(browser.problems(), [])

    def test_an_answer_is_shown_on_the_bench(self):
        self.open(self.serve("5"))
        browser.find("#lesson summary").click()
        self.click("Show exercise 1 on the bench")
        self.press(Keys.END)
        self.assertEqual(self.shown("core0 x"), "M x=1")

    def test_steps_by_keyboard_and_lights_the_transition(self):
        self.open(self.serve("2"))
        self.press(Keys.RIGHT)
        self.assertEqual(self.shown("core0 x"), "IS_D")
        self.assertEqual(browser.find(".edge.lit").get_attribute("data-edge"), "I → IS_D")
        self.assertIn("sends GetS", browser.texts("#story")[0])
        ActionChains(browser.driver).key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).perform()
        self.assertEqual((self.position(), len(browser.texts("#chart .arrow"))), ("8 of 9", 7))
        self.press(Keys.LEFT)
        self.assertEqual(browser.texts(".flight strong"), ["Unblock"])
        self.press(Keys.END, "/", "core1 store x 5", Keys.ENTER)
        self.assertEqual((self.shown("core0 x"), self.shown("core1 x")), ("I", "M x=5"))
        self.press(Keys.ESCAPE, Keys.HOME)
        self.assertEqual(self.position(), "0 of 17")

    def test_tab_reaches_an_operation_and_the_focus_stays(self):
        self.open(self.serve("2"))
        focused = "document.activeElement.getAttribute('aria-label')"
        for _ in range(40):
            if browser.evaluate(focused) != "core1 load x":
                ActionChains(browser.driver).send_keys(Keys.TAB).perform()
        self.press(Keys.ENTER)
        self.assertEqual((self.shown("core1 x"), browser.evaluate(focused)), ("S x=0", "core1 load x"))

    def test_the_student_decides_a_race(self):
        for address in (self.serve("5"), self.write_page("5")):
            self.open(address)
            self.press(Keys.RIGHT, Keys.RIGHT, "2")
            self.assertIn("GetM for x from core1 reaches directory", browser.texts("#story h3")[0])
            self.press(Keys.END)
            self.assertEqual((self.shown("core0 x"), browser.texts("#result")), ("M x=1", [""]))
            self.click("Undo the last change")
            self.press(Keys.END)
            self.assertEqual(self.shown("core1 x"), "M x=2")

    def test_the_student_builds_a_machine(self):
        self.open(self.serve("--agents", "core0"))
        browser.find("#machine-setup summary").click()
        for name in ("cu0", "fpga", "core0 store x", "cu0 load x", "fpga add x 1", "cu0 load x"):
            self.click(name)
        self.assertEqual((self.shown("cu0"), self.shown("memory x")), ("1, 1", "x=2"))
        self.assertIn("That is stale: fpga has already stored 2", browser.texts("#story")[0])
        self.click("cu0")
        self.assertEqual(browser.texts("#steps .step"), ["core0 store x 1", "fpga add x 1"])
        self.press("/", "core0 laod x", Keys.ENTER)
        self.assertIn("did you mean 'load'?", browser.texts("#problem")[0])
        self.assertEqual(browser.find("#command").get_attribute("value"), "core0 laod x")

    def test_an_edited_table_shows_without_a_restart(self):
        table = folder / "mine.yaml"
        table.write_text((PROTOCOLS / "msi.yaml").read_text())
        self.open(self.serve("--protocol", table))
        self.click("core0 load x")
        self.assertEqual(self.shown("core0 x"), "S x=0")
        table.write_text((PROTOCOLS / "mesi.yaml").read_text())
        self.click("Read the protocol’s file again")
        self.assertEqual(self.shown("core0 x"), "E x=0")
        table.write_text("format: 2\nextends: msi\ncache: {transitions: [{state: Q, event: load}]}\n")
        self.click("Read the protocol’s file again")
        self.assertIn("mine.yaml:3: unknown state 'Q'", browser.texts("#problem")[0])
        self.assertEqual(self.shown("core0 x"), "E x=0")

    def test_kinds_of_state_differ_in_outline(self):
        self.open(self.serve("8"))
        outlines = browser.evaluate("""Array.from(document.querySelectorAll('#legend .state'), badge => {
            const style = getComputedStyle(badge);
            return style.borderTopStyle + style.borderTopLeftRadius;
        })""")
        self.assertEqual(len(set(outlines)), 5)

    def test_a_teachers_text_stays_text(self):
        title = "</script><img src=x> & <b>bold</b>"
        script = folder / "script.yaml"
        script.write_text(json.dumps({"format": 1, "title": title, "note": title, "agents": ["core0"],
                                      "variables": ["x"], "steps": ["core0 load x"]}))
        self.open(self.write_page(script))
        self.assertEqual(browser.texts("#title, #about"), [title, title])
        self.assertEqual(browser.problems(), [])

    def test_a_course_page_can_leave_out_the_answers(self):
        self.assertIn("The dirty line goes", self.write_page("2").read_text())
        page = self.write_page("1", "2", "--no-answers").read_text()
        self.assertNotIn("The dirty line goes", page)
        self.assertNotIn(str(Path(TRIVENI).parents[1]), page)

    def test_the_server_answers_only_its_own_page(self):
        host = self.serve("2").split("/")[2]

        def ask(method, path, body=None, **headers):
            connection = http.client.HTTPConnection(host)
            self.addCleanup(connection.close)
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        self.assertEqual(ask("GET", "/")[0], 200)
        self.assertEqual(ask("GET", "/", Host="course.example")[0], 403)
        self.assertEqual(ask("POST", "/play", "{}", Origin="http://course.example")[0], 403)
        self.assertEqual(ask("GET", "/style.css")[0], 404)
        self.assertEqual(ask("POST", "/play", **{"Content-Length": "10000000"})[0], 413)
        self.assertIn("nested deeper", ask("POST", "/play", "[" * 1000)[1])
        script = {"protocol": str(PROTOCOLS / "msi.yaml"), "agents": ["core0"], "variables": [{"name": "x"}],
                  "steps": []}
        self.assertIn("has no protocol", ask("POST", "/play", json.dumps({"script": script}))[1])
        second = subprocess.run([TRIVENI, "lab", "--port", host.split(":")[1]], capture_output=True, text=True)
        self.assertIn("cannot listen on port", second.stderr)
