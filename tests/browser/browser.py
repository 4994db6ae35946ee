"""Real Chromium for the tests of self-contained pages. It reaches only files and loopback."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",  # a chroot may have no /dev/shm
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
    "--hide-scrollbars",
]


def find_program(name):
    path = shutil.which(name)
    if path is None:
        raise RuntimeError(f"{name} is not in PATH; scripts/test installs it")
    return path


class Browser:
    """Close it when done. `driver` is Selenium's own object."""

    def __init__(self):
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        options = webdriver.ChromeOptions()
        options.binary_location = find_program("chromium")
        # Chromium refuses to start its sandbox as root.
        for flag in FLAGS + [f"--user-data-dir={self._home.name}"] + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.ignore_local_proxy_environment_variables()
        environment = {**os.environ, "HOME": self._home.name}
        self.driver = webdriver.Chrome(service=Service(find_program("chromedriver"), env=environment), options=options)
        self._page = None

    def close(self):
        self.driver.quit()
        self._home.cleanup()

    def open(self, path, width=1280, height=900):
        """A file, or the address of a test's own server."""
        self.driver.get("about:blank")
        self.problems()
        self.resize(width, height)
        self._page = path if str(path).startswith("http://127.0.0.1:") else Path(path).resolve().as_uri()
        self.driver.get(self._page)
        self.settle()

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def settle(self):
        """Waits until the page has been drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def problems(self):
        """Since the last call: the console's errors and warnings, and requests for anything outside the page."""
        console = self.driver.get_log("browser")
        found = [entry["message"] for entry in console if entry["level"] in ("WARNING", "SEVERE")]
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url = event["params"]["request"]["url"].partition("#")[0]
                if not url.startswith((str(self._page).partition("#")[0], "data:")):
                    found.append(f"a request for {url}")
        return found

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of all that match, with plain spaces."""
        texts = self.evaluate("Array.from(document.querySelectorAll(arguments[0]), node => node.textContent)", selector)
        return [text.replace("\N{NO-BREAK SPACE}", " ") for text in texts]

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def screenshot(self, path):
        """Of the whole page."""
        self.resize(*self.evaluate("[innerWidth, document.documentElement.scrollHeight]"))
        self.settle()
        self.driver.save_screenshot(str(path))
