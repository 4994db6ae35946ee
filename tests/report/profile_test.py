"""profile.json, held against the counters that the models keep by themselves."""

import collections
import unittest
from pathlib import Path

import runs


def profile_and_statistics(folder):
    return runs.read(folder / "profile.json"), runs.read(folder / "stats.json")


def cycles_by_cause(profile, device):
    cycles = collections.Counter()
    for kernel in profile["stalls"]:
        for line in kernel["lines"] if kernel["device"] == device else []:
            cycles.update(line["cycles"])
    return cycles


class Profile(unittest.TestCase):
    def test_it_changes_no_result_and_is_repeatable(self):
        without = runs.scan("--no-profile")
        self.assertFalse((without / "profile.json").exists())
        self.assertEqual((without / "stats.json").read_bytes(), (runs.scan() / "stats.json").read_bytes())
        self.assertEqual(runs.read(runs.scan("--engine", "systemc") / "profile.json"),
                         runs.read(runs.scan() / "profile.json"))

    def test_samples_of_the_gpu_agree_with_its_counters(self):
        profile, statistics = profile_and_statistics(runs.scan())
        whole = statistics["counters"]["gpu.wavefront_cycles"]
        sampled = cycles_by_cause(profile, "gpu")
        for cause in ["vector_memory", "barrier", "local_memory", "issue_wait"]:
            self.assertAlmostEqual(sampled[cause], statistics["counters"]["gpu.time." + cause], delta=0.01 * whole)

    def test_waits_at_barriers_belong_to_the_lines_of_barriers(self):
        profile, _ = profile_and_statistics(runs.scan())
        texts = [profile["sources"][line["source"]].splitlines()[line["line"] - 1]
                 for kernel in profile["stalls"] for line in kernel["lines"] if "barrier" in line["cycles"]]
        self.assertGreater(len(texts), 1)
        for text in texts:
            self.assertIn("barrier(", text)

    def test_texts_follow_line_directives(self):
        # The build pastes a rung's headers into it.
        folder = runs.simulated("run", "--device", "fpga", "--", runs.WORKLOADS / "spmv", 64, "--rung", "channels")
        profile, _ = profile_and_statistics(folder)
        lines = [line for kernel in profile["stalls"] for line in kernel["lines"]]
        self.assertGreater(len({line["file"] for line in lines}), 1)
        for line in lines:
            original = (Path(__file__).parents[2] / "workloads/ladders/spmv" / line["file"]).read_text()
            self.assertEqual(profile["sources"][line["source"]].splitlines()[line["line"] - 1],
                             original.splitlines()[line["line"] - 1])

    def test_stalls_of_the_fpga_are_exact(self):
        profile, statistics = profile_and_statistics(runs.three_devices())
        counted = {name.removeprefix("fpga.stall."): cycles for name, cycles in statistics["counters"].items()
                   if name.startswith("fpga.stall.") and cycles > 0}
        self.assertIn("load", counted)
        self.assertEqual(cycles_by_cause(profile, "fpga"), counted)

    def test_traffic_into_memory_is_what_memory_served(self):
        profile, statistics = profile_and_statistics(runs.scan())
        self.assertEqual(sum(binding["requests"] for binding in profile["traffic"] if binding["to"] == "memory"),
                         statistics["counters"]["memory.row_hits"] + statistics["counters"]["memory.row_misses"])

    def test_a_long_run_has_a_bounded_profile_that_loses_nothing(self):
        copies = 20_000
        profile, statistics = profile_and_statistics(
            runs.simulated("run", "--set", "cpu.host_code=none", "--", runs.PHASES, f"{copies}x", "copy", "."))
        spans = [span for track in profile["tracks"] for span in track["spans"]]
        self.assertLessEqual(len(spans), 16384)
        self.assertGreaterEqual(sum(span[4] for span in spans), copies)
        self.assertEqual(sum(span[3] for span in spans), statistics["counters"]["dma.bytes"])
        self.assertIn(len(profile["history"]["times_ns"]), range(128, 513))
        self.assertEqual({name: sum(growth) for name, growth in profile["history"]["counters"].items()},
                         {name: total for name, total in statistics["counters"].items() if total > 0})
