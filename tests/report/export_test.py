"""The exports, read back and held against the statistics."""

import collections
import decimal
import json
import subprocess
import unittest

import runs


def exported(folder, kind):
    file = runs.new_folder() / kind
    runs.triveni("report", folder, "--" + kind, file)
    return file


def area_under(steps):
    """Of a rate that holds from each time to the next."""
    return sum(float(rate) * float(end - start) for (start, rate), (end, _) in zip(steps, steps[1:]))


class Perfetto(unittest.TestCase):
    @staticmethod
    def events(folder, phase):
        trace = json.loads(exported(folder, "perfetto").read_text(), parse_float=decimal.Decimal)
        return [event for event in trace["traceEvents"] if event["ph"] == phase]

    def test_each_launch_is_a_slice_of_its_device_to_the_nanosecond(self):
        for folder in [runs.three_devices(), runs.with_awkward_kernel()]:
            names = {event["pid"]: event["args"]["name"] for event in self.events(folder, "M")
                     if event["name"] == "process_name"}
            self.assertCountEqual(
                [(names[event["pid"]].lower(), event["name"], 1000 * event["ts"], 1000 * (event["ts"] + event["dur"]))
                 for event in self.events(folder, "X") if event["cat"] == "kernel"],
                [(launch["device"], launch["name"], launch["start_ns"], launch["end_ns"])
                 for launch in runs.read(folder / "stats.json")["kernels"]])

    def test_launches_that_overlap_go_to_different_threads(self):
        folder = runs.simulated("run", "--", runs.PHASES, "work:2:900", "switch", "work:2:900", "work:2:10")
        threads = collections.defaultdict(list)
        for event in self.events(folder, "X"):
            threads[event["cat"], event["tid"]] += [event["ts"], event["ts"] + event["dur"]]
        self.assertEqual([kind for kind, _ in threads].count("kernel"), 2)
        for times in threads.values():
            self.assertEqual(times, sorted(times))

    def test_rates_add_up_to_the_counters(self):
        steps = collections.defaultdict(list)
        for event in self.events(runs.scan(), "C"):
            steps[event["name"]].append((event["ts"], event["args"]["per us"]))
        for name, total in runs.read(runs.scan() / "stats.json")["counters"].items():
            self.assertAlmostEqual(area_under(steps[name]), total, delta=1e-6 * total, msg=name)


class ValueChangeDump(unittest.TestCase):
    def waves(self, folder):
        """Each variable's changes, as GTKWave's tools understand the file."""
        file = exported(folder, "vcd")
        subprocess.run(["vcd2fst", file, f"{file}.fst"], check=True, capture_output=True)
        text = subprocess.run(["fst2vcd", f"{file}.fst"], check=True, capture_output=True, text=True).stdout
        self.assertRegex(text, r"\$timescale\s+1ns")
        scopes, names, waves, time = [], {}, collections.defaultdict(dict), 0
        head, body = text.split("$enddefinitions $end")
        for words in map(str.split, head.splitlines()):
            if words[:1] == ["$scope"]:
                scopes.append(words[2])
            elif words[:1] == ["$upscope"]:
                scopes.pop()
            elif words[:1] == ["$var"]:
                names[words[3]] = ".".join(scopes[1:] + [words[4]])
        for line in body.splitlines():
            if line.startswith("#"):
                time = int(line[1:])
            elif line and not line.startswith("$"):
                value, code = line[1:].split() if line[0] in "br" else (line[0], line[1:])
                waves[names[code]][time] = value
        return waves

    def test_a_wire_is_high_while_its_kernel_runs(self):
        waves = self.waves(runs.three_devices())
        expected = collections.defaultdict(lambda: {0: "0"})
        for launch in runs.read(runs.three_devices() / "stats.json")["kernels"]:
            expected[launch["device"]].update({launch["start_ns"]: "1", launch["end_ns"]: "0"})
            self.assertEqual(int(waves[launch["device"] + "_kernels.number"][launch["start_ns"]], 2), launch["number"])
        for device in ["gpu", "cpu", "fpga"]:
            self.assertEqual(waves[device + "_kernels.take_tasks"], expected[device])

    def test_rates_add_up_to_the_counters(self):
        waves = self.waves(runs.scan())
        for name, total in runs.read(runs.scan() / "stats.json")["counters"].items():
            steps = list(waves["counters_per_us." + name.replace(".", "_")].items())
            self.assertAlmostEqual(area_under(steps) / 1000, total, delta=1e-6 * total, msg=name)

    def test_any_names_become_distinct_identifiers(self):
        def rename(statistics):
            for launch, name in zip(statistics["kernels"], [runs.AWKWARD, "a b", "a.b"], strict=True):
                launch["name"] = name

        wires = [name for name in self.waves(runs.edited(runs.scan(), rename)) if name.startswith("gpu_kernels.")]
        self.assertEqual(len(wires), len(["busy", "number"]) + 3)
        for name in wires:
            self.assertRegex(name, r"^gpu_kernels\.[A-Za-z_]\w*$")
