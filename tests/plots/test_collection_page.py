"""The table of a collection, in headless Chromium."""

import math

import numpy as np
import pytest
from selenium.webdriver import Keys

from mpeg7audio.plots.page.collection import Listed, Reason, collection_page
from tests.examples import HOSTILE
from tests.plots.browsing import DESKTOP, PHONE
from tests.plots.tape import DROP_OUT

UNITS = {"loudness": "LUFS", "duration": "s"}


@pytest.fixture(scope="module")
def report(tape):
    """Ten thousand rows, of which one has a drop-out and leads to a real page."""
    rows = [
        Listed(f"box/{n}.wav", ["clipped"] * (n % 2), {"loudness": -10 - n / 1000, "duration": 61})
        for n in range(9997)
    ]
    times = [Reason("drop-out", "", *np.add(DROP_OUT, n).tolist()) for n in (0, 0, 1, 2, 3)]
    times.append(Reason("clipped", "in channel 2"))
    rows += [
        Listed("tape.wav", ["drop-out", "clipped"], {"loudness": math.nan}, times, link=tape.name),
        Listed("silent.wav", ["silent"], {"loudness": -math.inf}),
        Listed(HOSTILE[1], error=HOSTILE[1]),
    ]
    tape.with_name("report.html").write_text(collection_page("Box", rows, UNITS), "utf-8")
    return tape.with_name("report.html")


def test_it_counts_sorts_and_filters_by_mouse(visit, report):
    page = visit(report)
    assert page.texts("#totals") == [
        "10,000 recordings: 5,000 flagged, 1 failed, 4,999 with no flags."
    ]
    chips = ["drop-out 1", "silent 1", "failed 1", "clipped 4,999", "no flags 4,999"]
    assert page.texts("#kinds button") == chips
    page.click("#columns button", "Loudness")
    assert page.texts("#recordings tr")[:2] == [
        "silent.wav silent −∞",
        "box/9996.wav −20.0 1:01",
    ]
    page.click("#columns button", "Loudness")
    assert page.texts("#recordings th")[:2] == ["box/0.wav", "box/1.wav"]
    page.click("#columns button", "File")
    page.click("#pager button", "Later")
    assert page.texts("#recordings th")[:2] == ["box/99.wav", "box/100.wav"]
    page.click("#kinds button", "failed")
    page.click("#kinds button", "silent")
    assert page.texts("#recordings tr")[0] == f"{HOSTILE[1]} failed {HOSTILE[1]}"
    assert (len(page.all("#recordings tr")), page.all("img")) == (2, [])
    assert page.requests() == {report.as_uri()}


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_keyboard_leads_to_a_flagged_time_and_back(visit, browser, report, size):
    page = visit(report, size)
    assert page.value("document.documentElement.scrollWidth") <= size[0]
    page.tab_to("Find a file")
    page.press("TAP")
    page.tab_to("clipped")
    page.press(" ")
    assert page.texts(".flags") == ["drop-out 0:50.3 0:51.3 0:52.3 and more clipped in channel 2"]
    page.tab_to("0:50")
    page.press(Keys.ENTER)
    page.wait("document.title === 'Tape 1' && document.readyState === 'complete'")
    assert sum(page.view) / 2 == pytest.approx(sum(DROP_OUT) / 2, abs=0.002)
    browser.back()
    assert page.texts("#recordings th") == ["tape.wav"]
    assert page.texts("[aria-pressed=true]") == ["clipped 4,999"]
