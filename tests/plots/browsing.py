"""A page in the browser, used as a person would use it."""

import json
import re

import numpy as np
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import WebDriverWait

DESKTOP, PHONE = (1280, 900), (390, 800)

# Collects the samples that the audio element puts out, from its first channel.
LISTEN = """
window.heard = [];
const [track] = document.querySelector("audio").captureStream().getAudioTracks();
new MediaStreamTrackProcessor({track, maxBufferSize: 10000}).readable.pipeTo(new WritableStream({
  write(block) {
    const samples = new Float32Array(block.numberOfFrames);
    block.copyTo(samples, {planeIndex: 0, format: "f32-planar"});
    heard.push(...samples);
    block.close();
  }
}));
"""


def seconds_in(clock):
    parts = re.search(r"[\d:.]+", clock)[0].split(":")
    return sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))


class Page:
    def __init__(self, browser, address, size=DESKTOP):
        self.browser = browser
        browser.get("about:blank")
        width, height = size
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": size == PHONE}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": size == PHONE})
        self.requests(), self.errors()
        browser.get(address if isinstance(address, str) else address.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])].map(each => each.innerText)"
        return [" ".join(text.split()) for text in self.value(found, selector)]

    def value(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def wait(self, condition):
        """Until a JavaScript expression or a function is true."""
        check = condition if callable(condition) else lambda: self.value(condition)
        WebDriverWait(self.browser, 30, 0.03).until(lambda _: check())

    def ready(self):
        self.wait("source.state === 'ready'")
        return self

    def painted(self):
        self.value("Promise.all(timeline.plots.map(plot => plot.load())).then(() => null)")
        self.value("new Promise(end => requestAnimationFrame(() => requestAnimationFrame(end)))")
        return self

    def errors(self):
        return self.browser.get_log("browser")

    def requests(self):
        events = (json.loads(e["message"])["message"] for e in self.browser.get_log("performance"))
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        urls = {event["params"]["request"]["url"] for event in sent}
        return {url for url in urls if not url.startswith("data:")}

    # What it shows and plays.

    @property
    def view(self):
        start, end = self.one(".overview .area").get_attribute("title").split(" to ")
        return seconds_in(start), seconds_in(end)

    @property
    def position(self):
        return seconds_in(self.texts("#position")[0])

    @property
    def cautions(self):
        return re.sub("[\u2068\u2069]", "", self.texts("#cautions")[0])

    @property
    def readout(self):
        self.painted()
        return self.texts("#readout")[0]

    def area(self, title):
        return self.browser.find_element(
            "xpath", f"//*[@class='title'][starts-with(., '{title}')]/../../*[@class='area']"
        )

    def ink(self, title):
        """For each column of pixels in a plot, the share that is solidly painted."""
        self.painted()
        script = """
            const canvas = arguments[0].querySelector("canvas"), {width, height} = canvas;
            const {data} = canvas.getContext("2d").getImageData(0, 0, width, height);
            const ink = Array(width).fill(0);
            for (let at = 0; at < width * height; at++) ink[at % width] += data[4 * at + 3] > 127;
            return ink.map(count => count / height);"""
        return np.array(self.browser.execute_script(script, self.area(title)))

    def listen(self):
        self.browser.execute_script(LISTEN)

    def heard(self):
        """The samples since `listen`, once the player has played and stopped by itself."""
        self.wait("heard.some(Boolean) && document.querySelector('audio').paused")
        return np.trim_zeros(np.array(self.value("heard")))

    # The keyboard.

    def press(self, *keys, shift=False):
        actions = ActionChains(self.browser, 0)
        if shift:
            actions.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            actions.send_keys(*keys).perform()

    def tab_to(self, text):
        """Press Tab until the focus is on what has this text or label."""
        for _ in range(40):
            self.press(Keys.TAB)
            name = "document.activeElement.ariaLabel ?? document.activeElement.innerText"
            if self.value(name).startswith(text):
                return
        raise AssertionError(f"the Tab key does not reach {text}")

    # The mouse, and fingers. Places are shares of an element's width and height.

    def click(self, selector, text):
        next(each for each in self.all(selector) if text in each.text).click()

    def point(self, area, across, down=0.5):
        return ActionChains(self.browser, 0).move_to_element_with_offset(
            area, *self._offset(area, across, down)
        )

    def drag(self, area, start, end):
        distance = round((end - start) * area.size["width"])
        self.point(area, start).click_and_hold().move_by_offset(distance, 0).release().perform()

    def wheel(self, area, across, x=0, y=0):
        origin = ScrollOrigin.from_element(area, *self._offset(area, across, 0.5))
        ActionChains(self.browser, 0).scroll_from_origin(origin, x, y).perform()

    def touch(self, area, *steps):
        """Each step has a place for each finger."""
        box = self.value("arguments[0].getBoundingClientRect()", area)
        y = box["top"] + box["height"] / 2
        for number, places in enumerate([*steps, ()]):
            points = [
                {"id": finger, "x": box["left"] + share * box["width"], "y": y}
                for finger, share in enumerate(places)
            ]
            kind = "touchStart" if not number else "touchMove" if places else "touchEnd"
            event = {"type": kind, "touchPoints": points}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def _offset(self, area, across, down):
        size = area.size
        return round((across - 0.5) * size["width"]), round((down - 0.5) * size["height"])
