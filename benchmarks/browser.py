"""Headless Chromium, for the benchmarks and the tests of the pages."""

import os
import shutil

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --mute-audio --window-size=1280,1000""".split()


def is_installed():
    """Whether Chromium and its driver are on the path."""
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def chromium(logs=None):
    """A running browser, to use in a `with` block. `logs` maps kinds of log to levels."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", logs or {})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
