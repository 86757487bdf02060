"""The page in headless Chromium."""

import json
import os
import select
import shutil
import socket
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

import mpeg7audio
from mpeg7audio import show
from tests.examples import HOSTILE, hostile, labelled

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --mute-audio --window-size=1200,1000
    --autoplay-policy=no-user-gesture-required""".split()


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get("about:blank")
        self.requests(), self.errors()
        browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.all(selector)[0]

    def value(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def wait(self, condition):
        WebDriverWait(self.browser, 20, 0.05).until(lambda _: self.value(condition))

    @property
    def time(self):
        return self.value("player.currentTime")

    def click_plot(self, share):
        view = self.one(".timed:has(img) .view")
        offset = round((share - 0.5) * view.size["width"])
        ActionChains(self.browser, 0).move_to_element_with_offset(view, offset, 0).click().perform()

    def playhead(self):
        """How far across the visible plot it is."""
        view, line = self.one(".timed .view").rect, self.one(".playhead").rect
        return (line["x"] - view["x"]) / view["width"]

    def errors(self):
        return self.browser.get_log("browser")

    def requests(self):
        events = (json.loads(e["message"])["message"] for e in self.browser.get_log("performance"))
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        urls = {event["params"]["request"]["url"] for event in sent}
        return {url for url in urls if not url.startswith("data:")}


@pytest.fixture
def scene(samples, tmp_path):
    """Seven seconds in three segments, with the audio beside the document."""
    description = mpeg7audio.describe(shutil.copy(samples / "scene.wav", tmp_path / "a #1.wav"))
    segments = labelled(0, 2, "rain"), labelled(2, 2, "bird"), labelled(5, 2, "bell")
    replace(description, segments=segments).write(tmp_path / "a.xml")
    return tmp_path / "a.xml"


@pytest.fixture
def page(browser, scene, tmp_path):
    show(scene, tmp_path / "a.html")
    opened = Page(browser, tmp_path / "a.html")
    opened.wait("player.readyState > 0")
    return opened


def test_everything_is_drawn_from_the_one_file(page, tmp_path):
    assert page.value("[...document.images].map(image => image.naturalWidth)") == [
        698,
        698,
        7,
        7,
        8,
    ]
    assert page.value("document.querySelector('path[fill=none]').getBBox().height") > 100
    assert page.value("player.duration") == 7
    assert "The document is valid." in page.one("#validation").text
    assert page.requests() <= {(tmp_path / name).as_uri() for name in ("a.html", "a #1.wav")}
    assert page.errors() == []


def test_a_click_on_a_plot_a_segment_or_its_row_seeks(page):
    page.click_plot(0.5)
    assert (page.time, page.playhead()) == pytest.approx((3.5, 0.5), abs=0.02)
    page.one("b[title=bell]").click()
    assert page.time == 5
    page.all("#segments button")[1].send_keys("\n")
    assert (page.time, page.one("#position").text) == (2, "0:02.00")


def test_a_click_lands_under_the_pointer_when_zoomed(page):
    page.click_plot(0.5)
    Select(page.one("#zoom")).select_by_value("4")
    page.click_plot(0.75)
    assert (page.time, page.playhead()) == pytest.approx((3.5 + 7 / 16, 0.75), abs=0.02)
    assert [
        ruler.get_attribute("data-zoom")
        for ruler in page.all(".timed:first-child .x")
        if ruler.is_displayed()
    ] == ["4"]


def test_the_playhead_follows_the_sound(page):
    page.value("void player.play()")
    page.wait("player.currentTime > 0.3")
    page.value("player.pause()")
    assert page.playhead() == pytest.approx(page.time / 7, abs=0.02)
    assert page.playhead() > 0.02


def test_audio_that_has_moved_can_be_picked(browser, scene, tmp_path):
    show(scene, tmp_path / "a.html")
    moved = (tmp_path / "a #1.wav").rename(tmp_path / "moved.wav")
    page = Page(browser, tmp_path / "a.html")
    page.wait("player.hidden")
    assert "has moved" in page.one("#status").text
    page.one("b[title=bird]").click()
    page.one("#pick").send_keys(str(moved))
    page.wait("player.currentTime == 2 && !player.hidden")
    assert not page.one("#status").is_displayed()


def test_hostile_text_stays_text_and_a_remote_locator_is_not_followed(browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        hostile(f"http://127.0.0.1:{server.getsockname()[1]}/a.wav").write(tmp_path / "a.xml")
        show(tmp_path / "a.xml", tmp_path / "a.html")
        page = Page(browser, tmp_path / "a.html")
        assert select.select([server], [], [], 0.2)[0] == []
    assert browser.title == page.one("h1").text == HOSTILE[1]
    labels = [cell.text for cell in page.all("#segments td:nth-child(3)")]
    assert labels == [" ".join(text.split()) for text in HOSTILE]
    assert (len(page.all("script")), page.all("img")) == (1, [])
    assert page.requests() == {(tmp_path / "a.html").as_uri()}
    assert page.errors() == []
