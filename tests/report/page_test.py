"""The pages of runs and sweeps, in Chromium."""

import csv
import json
import re
import unittest

import runs
from browser import Browser
from runs import AWKWARD
from selenium.webdriver import ActionChains, Keys

NANOSECONDS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
PLOTS = "Object.values(Chart.instances)"


def setUpModule():
    global browser
    browser = Browser()
    unittest.addModuleCleanup(browser.close)


class PageTest(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(browser.problems(), [])

    def show(self, folder, **size):
        runs.triveni("report", folder)
        browser.open(folder / "report.html", **size)

    def assert_time(self, text, nanoseconds):
        number, unit = re.search(r"([\d.]+) (ns|µs|ms|s)\b", text).groups()
        self.assertAlmostEqual(float(number) * NANOSECONDS[unit], nanoseconds, delta=0.005 * nanoseconds)

    def assert_no_markup_got_in(self):
        self.assertEqual(browser.texts("img"), [])

    @staticmethod
    def text(selector):
        return " ".join(browser.texts(selector))

    @staticmethod
    def sections():
        return browser.evaluate("Array.from(document.querySelectorAll('section'), section => section.id)")

    @staticmethod
    def rows(section):
        """Of the section's first table, by the titles of its columns."""
        titles, *rows = browser.evaluate(
            "Array.from(document.querySelector(arguments[0]).rows,"
            "  row => Array.from(row.cells, cell => cell.textContent.replaceAll('\\u00a0', ' ')))", f"#{section} table")
        return [dict(zip(titles, row)) for row in rows]

    @staticmethod
    def plotted(section):
        """The series of the section's first plot."""
        return browser.evaluate("Chart.getChart(arguments[0]).data.datasets.map(({label, data}) => ({label, data}))",
                                browser.find(f"#{section} canvas"))

    @staticmethod
    def try_every_choice():
        browser.evaluate("""document.querySelectorAll('select').forEach(menu => {
            for (let index = 0; index < Math.min(menu.length, 5); ++index) {
                menu.selectedIndex = index;
                menu.dispatchEvent(new Event('change'));
            }})""")


class RunPage(PageTest):
    def test_a_run_on_three_devices_has_every_part(self):
        self.show(runs.three_devices())
        self.assertEqual(self.sections(), ["findings", "timeline", "stalls", "roofline", "source", "kernels",
                                           "activity", "machine", "latency", "energy", "counters", "configuration"])
        self.assertEqual([text.split(":")[0] for text in browser.texts("#stalls h3")], ["GPU", "FPGA", "CPU"])
        self.assertLessEqual({"gpu", "cpu", "fpga", "memory ×2"}, set(browser.texts(".node:not(.idle) .name")))
        self.assertIn("loading FPGA images", self.text("#findings"))
        browser.choose("#source select", "take_tasks (FPGA)")
        self.assertIn("atomic_fetch_add", self.text("#source .code"))
        self.try_every_choice()
        blank = f"{PLOTS}.filter(({{ctx, width, height}}) => !ctx.getImageData(0, 0, width, height).data.some(Boolean))"
        self.assertEqual(browser.evaluate(f"[{PLOTS}.length, {blank}.length]"), [9, 0])

    def test_its_figures_are_those_of_the_statistics(self):
        self.show(runs.scan())
        statistics = runs.read(runs.scan() / "stats.json")
        self.assert_time(self.text(".tile:first-child"), statistics["time_ns"])
        dots = {series.get("label"): series["data"][0] for series in self.plotted("roofline")}
        barriers = next(series["data"] for series in self.plotted("stalls") if series["label"] == "barrier")
        self.assertEqual([row["Kernel"] for row in self.rows("kernels")], ["scan_blocks", "add_offsets"])
        for row, barrier in zip(self.rows("kernels"), barriers):
            launches = [launch for launch in statistics["kernels"] if launch["name"] == row["Kernel"]]
            time = sum(launch["end_ns"] - launch["start_ns"] for launch in launches)
            total = {name: sum(launch["counters"][name] for launch in launches) for name in statistics["counters"]}
            self.assert_time(row["Time"], time)
            self.assertAlmostEqual(barrier, total["gpu.time.barrier"] / total["gpu.wavefront_cycles"], places=2)
            self.assertAlmostEqual(dots[row["Kernel"]]["y"], total["gpu.active_lanes"] / time)
            traffic = total["memory.bytes_read"] + total["memory.bytes_written"]
            self.assertAlmostEqual(dots[row["Kernel"]]["x"], total["gpu.active_lanes"] / traffic)

    def test_the_roof_is_that_of_two_channels_of_ddr3_2133_and_512_lanes_at_720_mhz(self):
        self.show(runs.scan())
        start, ridge, _ = self.plotted("roofline")[-1]["data"]
        self.assertAlmostEqual(start["y"] / start["x"], 2 * 8 * 2.133, delta=0.02)
        self.assertAlmostEqual(ridge["y"], 512 * 0.72)

    def test_findings_name_the_limit_of_kernels_that_are_built_to_reach_one(self):
        for test, limit in [("fp32", "arithmetic"), ("bandwidth", "DRAM bandwidth")]:
            self.show(runs.simulated("run", "--", runs.WORKLOADS / "peak", 64, test))
            self.assertIn("limited by " + limit, self.text("#findings"))

    def test_a_finding_leads_to_its_line(self):
        self.show(runs.scan())
        link = browser.find("#findings li:last-child a")
        link.click()
        self.assertEqual(browser.texts("#source option:checked"), ["add_offsets"])
        self.assertEqual(browser.texts(".hottest .line"), [link.text.split(":")[1]])

    def test_names_stay_text(self):
        folder = runs.with_awkward_kernel()
        profile = runs.read(folder / "profile.json")
        profile["sources"] = [re.sub("(?m)$", lambda _: AWKWARD, text) for text in profile["sources"]]
        (folder / "profile.json").write_text(json.dumps(profile))
        self.show(folder)
        self.try_every_choice()
        self.assertIn(AWKWARD, [row["Kernel"] for row in self.rows("kernels")])
        self.assertEqual(self.rows("regions")[0]["Region"], AWKWARD)
        for place in ["title", "h1", "#source .code"]:
            self.assertIn(AWKWARD, self.text(place))
        self.assert_no_markup_got_in()

    def test_an_estimate_is_marked_with_its_error(self):
        folder = runs.simulated("replay", runs.trace(), "--sample")
        estimate = runs.read(folder / "stats.json")["estimate"]
        self.assertGreater(estimate["error_ns"], 0)
        self.show(folder)
        self.assertIn("This is an estimate", self.text(".banner"))
        self.assert_time(self.text(".tile:first-child").split("±")[1], estimate["error_ns"])
        self.assert_time(self.rows("kernels")[0]["Time"].split("±")[1], estimate["kernels"][0]["error_ns"])

    def test_a_fast_forwarded_run_counts_only_its_timed_launches(self):
        folder = runs.scan("--kernels", "add_offsets")
        self.show(folder)
        self.assertIn("fast-forwarded", self.text(".banner"))
        self.assert_time(self.text(".tile:first-child"), runs.read(folder / "stats.json")["selection"]["timed_ns"])
        self.assertNotIn("scan_blocks", self.text("#findings"))

    def test_a_mix_lists_its_workloads(self):
        self.show(runs.simulated("replay", runs.trace(), "--mix", f"{runs.trace()},name=rival", "--slowdown"))
        self.assertIn("rival", [row["Workload"] for row in self.rows("kernels")])
        self.assertRegex(self.rows("workloads")[1]["Slowdown"], r"^[\d.]+×$")

    def test_what_a_run_lacks_is_said(self):
        self.show(runs.scan("--mode", "functional"))
        self.assertIn("nominal", self.text(".banner"))
        self.assertNotIn("findings", self.sections())
        bare = runs.edited(runs.scan(), lambda statistics: statistics.update(partial=True, reason="it was stopped"))
        for name in ["profile.json", "config.yaml"]:
            (bare / name).unlink()
        self.show(bare)
        self.assertRegex(self.text(".banner"), "it was stopped.*no profile.json")
        self.assertEqual(len(self.rows("kernels")), 2)

    def test_it_fits_a_telephone(self):
        self.show(runs.three_devices(), width=390)
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 390)

    def test_the_driver_notices_errors_and_requests(self):
        self.show(runs.scan())
        browser.evaluate("document.body.append(Object.assign(new Image(), {src: 'absent.png'}))")
        browser.settle()
        self.assertIn("Content Security Policy", " ".join(browser.problems()))

    def test_100000_kernels_can_be_searched_and_zoomed_down_to_one(self):
        def multiply(statistics):
            kept = {key: statistics["kernels"][0][key] for key in ["device", "cycles", "instructions", "occupancy"]}
            statistics["time_ns"] = 100_000 * 1000
            statistics["kernels"] = [
                {**kept, "name": f"k{n}", "number": n, "start_ns": 1000 * n, "end_ns": 1000 * n + 700, "counters": {}}
                for n in range(100_000)]

        self.show(runs.edited(runs.scan(), multiply))
        self.assertIn("100,000 of 100,000 kernels", self.text(".tiles"))
        self.assertLess(browser.evaluate("document.querySelectorAll('*').length"), 5000)
        browser.find("#kernels input").send_keys("k99999")
        self.assertEqual([row["Kernel"] for row in self.rows("kernels")], ["k99999"])
        timeline = browser.find(".timeline")
        timeline.send_keys("+" * 14, "n")
        self.assert_time(self.text("#in-view"), 1e8 / 2**14)
        self.assertRegex(self.text(".readout"), "^k49997 .* 700 ns .*launch 49,997$")
        timeline.send_keys(Keys.ARROW_RIGHT * 5)
        ActionChains(browser.driver).move_to_element_with_offset(timeline, 100, 0).perform()
        self.assertRegex(self.text(".readout"), "^k5000[3-9] ")


class SweepPage(PageTest):
    @staticmethod
    def sweep(**content):
        """Opens the page that the sweep itself has written, and returns the rows of its CSV."""
        folder = runs.new_folder()
        (folder / "sweep.yaml").write_text(json.dumps({"system": "kaveri", **content}))
        runs.attempt("sweep", folder / "sweep.yaml", "--out", folder, "--jobs", 1)
        browser.open(folder / "report.html")
        with open(folder / "results.csv", newline="") as file:
            return list(csv.DictReader(file))

    def test_its_plots_are_those_of_the_csv(self):
        rows = self.sweep(workload={"name": "scan", "args": [16384]},
                          sweep={"gpu.compute_units": [1, 2, 8], "memory.channels": [1, 2]})
        self.assertEqual(self.sections(), ["findings", "plot", "speedup", "energy", "points"])
        browser.choose("#plot select", "time_ns")
        self.assertEqual({(series["label"], dot["x"], dot["y"]) for series in self.plotted("plot")
                          for dot in series["data"]},
                         {("memory.channels = " + row["memory.channels"], int(row["gpu.compute_units"]),
                           int(row["time_ns"])) for row in rows})
        points = [(int(row["time_ns"]), float(row["energy_nj"])) for row in rows]
        unbeaten = {time for time, energy in points if not any(t < time and e < energy for t, e in points)}
        self.assertEqual({dot["y"] for dot in self.plotted("energy")[-1]["data"]}, unbeaten)
        self.try_every_choice()

    def test_workloads_are_shown_as_multiples_of_their_own_baselines(self):
        rows = self.sweep(sweep={"workload": [{"name": "scan", "args": [size]} for size in (4096, 16384)],
                                 "gpu.compute_units": [1, 8]}, baseline={"gpu.compute_units": 1})
        one, eight = self.plotted("energy")[:2]
        self.assertEqual([(dot["x"], dot["y"]) for dot in one["data"]], [(1, 1), (1, 1)])
        self.assertCountEqual([dot["y"] for dot in eight["data"]],
                              [int(rows[first + 1]["time_ns"]) / int(rows[first]["time_ns"]) for first in (0, 2)])

    def test_names_stay_text_and_a_failure_has_its_reason(self):
        rows = self.sweep(title=AWKWARD, workload={"program": str(runs.PHASES), "args": ["$step"]},
                          sweep={"step": ["add:8:1", AWKWARD.replace("$", "")]})
        self.assertEqual([row["status"] for row in rows], ["ok", "failed"])
        self.assertEqual(self.text("h1"), AWKWARD)
        [failure] = self.rows("failures")
        self.assertEqual((failure["step"], failure["Reason"]), (AWKWARD.replace("$", ""), rows[1]["reason"]))
        self.try_every_choice()
        self.assert_no_markup_got_in()

    def test_estimates_have_error_bars(self):
        rows = self.sweep(workload={"trace": str(runs.trace())}, sample=True, sweep={"gpu.compute_units": [2, 8]})
        self.assertIn("2 times are estimated", self.text(".banner"))
        browser.choose("#plot select", "time_ns")
        self.assertEqual([round(dot["error"]) for dot in self.plotted("plot")[0]["data"]],
                         [int(row["time_error_ns"]) for row in rows])
