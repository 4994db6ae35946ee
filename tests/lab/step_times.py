"""Prints how long the lab's page takes from a click until it is drawn. docs/lab.md has the command."""

import os
import statistics
import subprocess
from pathlib import Path

from browser import Browser

# The time until the page is no longer busy and the frame after that has been painted.
TIME_A_CLICK = """
const [selector, done] = arguments;
const start = performance.now();
document.querySelector(selector).click();
session.queue.then(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
"""


def report(what, times):
    elapsed, busy = (f"median {statistics.median(kind):.0f} ms, most {max(kind):.0f} ms" for kind in zip(*times))
    print(f"{what}, {len(times)} clicks: elapsed {elapsed}; CPU {busy}")


def measure(browser, server):
    def cpu_time():
        """Of the page's main thread and the server, which other work on the computer does not inflate."""
        metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        page = next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
        return page * 1e3 + int(Path(f"/proc/{server.pid}/schedstat").read_text().split()[0]) / 1e6

    def click(selector):
        before = cpu_time()
        return browser.driver.execute_async_script(TIME_A_CLICK, selector), cpu_time() - before

    def go(experiment):
        browser.evaluate("location.hash = arguments[0]", experiment)
        browser.settle()
        browser.driver.execute_async_script("session.queue.then(arguments[0])")

    browser.open(next(word for word in server.stdout.readline().split() if word.startswith("http://")), 1440, 900)
    browser.driver.execute_cdp_cmd("Performance.enable", {})
    steps, additions = [], []
    for lesson, count in enumerate(browser.evaluate("course.lessons.map(lesson => lesson.experiments.length)"), 1):
        for experiment in range(1, count + 1):
            go(f"{lesson}.{experiment}")
            steps += [click("#next") for _ in range(browser.evaluate("last_frame()"))]
            additions.append(click('#machine [aria-label*=" store "]'))
    report("A step through a lesson", steps)
    report("An operation added to a lesson", additions)
    go("9")
    times = [click(f'[aria-label="core{count % 2} store x"]') for count in range(200)]
    for length in (20, 200):
        report(f"An operation added to {length}", times[length - 10:length])
    report("A step back through those", [click("#previous") for _ in range(20)])


if __name__ == "__main__":
    with subprocess.Popen([os.environ["TRIVENI"], "lab"], stdout=subprocess.PIPE, text=True) as lab:
        chromium = Browser()
        try:
            measure(chromium, lab)
        finally:
            chromium.close()
            lab.terminate()
