"""Results for the tests to look at. Each is simulated once, when it is first asked for."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

TRIVENI = Path(os.environ["TRIVENI"])
WORKLOADS = TRIVENI.parents[1] / "libexec/triveni/workloads"
PHASES = TRIVENI.parents[1] / "tests/bin/phases"
SCRATCH = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SCRATCH)

AWKWARD = "=1+1</script><img src=x onerror=alert(1)>\"'&amp;<!--$end\\"


def attempt(*words):
    return subprocess.run([TRIVENI, *map(str, words)], cwd=SCRATCH, capture_output=True, text=True, check=False)


def triveni(*words):
    finished = attempt(*words)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


@functools.cache
def simulated(command, *words):
    folder = new_folder()
    triveni(command, "--quiet", "--out", folder, *words)
    return folder


def scan(*options):
    return simulated("run", *options, "--", WORKLOADS / "scan", 32768)


def three_devices():
    return simulated("run", "--", WORKLOADS / "three_devices", 64)


def with_regions():
    return simulated("run", "--", PHASES, "[" + AWKWARD, "add:8:1", "triple:8:0", "]" + AWKWARD, "copy", "add:8:1")


@functools.cache
def trace():
    file = SCRATCH / "phases.trace"
    simulated("record", "--to", file, "--", PHASES, "300x", "erratic:8:i", ".")
    return file


def read(file):
    return json.loads(file.read_text())


def edited(folder, edit):
    """A copy of a run, whose statistics have passed through `edit`."""
    copy = shutil.copytree(folder, new_folder(), dirs_exist_ok=True)
    statistics = read(copy / "stats.json")
    edit(statistics)
    (copy / "stats.json").write_text(json.dumps(statistics))
    return copy


def with_awkward_kernel():
    return edited(with_regions(), lambda statistics: statistics["kernels"][0].update(name=AWKWARD))
