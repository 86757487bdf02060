"""Going to a place on the page and seeing it, in headless Chromium."""

import re
from dataclasses import replace

import numpy as np
import pytest
from selenium.webdriver import Keys

import mpeg7audio
from mpeg7audio import show
from mpeg7audio.description.description import ErrorEvent
from tests.examples import holding, series
from tests.plots.browsing import DESKTOP, PHONE
from tests.plots.tape import CLICKS, DROP_OUT, HUM

both_sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


def test_it_loads_only_itself_and_the_audio(visit, tape):
    page = visit(tape).ready()
    assert page.ink("Envelope").min() == 1
    assert page.requests() <= {tape.as_uri(), tape.with_name("tape #1.wav").as_uri()}
    assert page.cautions == ""


@both_sizes
def test_a_chosen_drop_out_is_seen_frame_by_frame_with_nothing_over_it(visit, tape, size):
    page = visit(tape, size)
    assert page.texts("#kinds button") == ["Drop-out 1", "Click 120", "Transcript 4"]
    page.click("#kinds button", "Drop-out")
    page.one("#entries button").click()
    page.wait(lambda: page.position == pytest.approx(DROP_OUT[1] + 0.5))
    ink, (start, end) = page.ink("Waveform"), page.view
    gap = start + np.flatnonzero(ink < 0.1) / len(ink) * (end - start)
    assert (gap[0], gap[-1]) == pytest.approx(DROP_OUT, abs=0.005)

    waveform = page.area("Waveform")
    on_top = """(box => document.elementFromPoint(box.x + box.width / 2, box.bottom - 2))
        (arguments[0].getBoundingClientRect()).parentNode === arguments[0]"""
    assert page.value(on_top, waveform)
    page.point(waveform, 0.5).perform()
    assert re.fullmatch(r"0:50\.2[56]\d Amplitude 0 to 0", page.readout)
    plain = waveform.screenshot_as_png
    page.point(waveform, 0.5).click().perform()
    assert page.position == pytest.approx(50.26, abs=0.005)
    assert waveform.screenshot_as_png == plain


def test_the_mouse_zooms_about_the_pointer_pans_and_seeks(visit, tape):
    page = visit(tape).ready()
    envelope = page.area("Envelope")
    page.wheel(envelope, 0.75, y=-400)
    page.wait(lambda: page.view == pytest.approx((33.75, 48.75), abs=0.1))
    page.drag(envelope, 0.2, 0.6)
    assert page.view == pytest.approx((27.75, 42.75), abs=0.1)
    assert page.position == 0
    page.point(envelope, 0.2).click().perform()
    assert page.position == pytest.approx(30.75, abs=0.1)
    assert page.value("document.querySelector('audio').currentTime") == pytest.approx(30.75, 0.01)
    page.wheel(envelope, 0.5, x=envelope.size["width"])
    page.wait(lambda: page.view == pytest.approx((42.75, 57.75), abs=0.1))
    page.point(page.one(".overview .area"), 0.25).click().perform()
    assert page.view == pytest.approx((7.5, 22.5), abs=0.1)
    page.one("#zoom-all").click()
    page.point(page.area("Drop-out"), DROP_OUT[0] / 60 + 0.005).click().perform()
    assert page.texts("[aria-current=true]") == ["0:50.250 20 ms Drop-out channel 1"]


def test_fingers_pinch_drag_and_tap(visit, tape):
    page = visit(tape, PHONE)
    waveform = page.area("Waveform")
    page.touch(waveform, (0.4, 0.6), (0.3, 0.7), (0.2, 0.8))
    page.wait(lambda: page.view == pytest.approx((20, 40), abs=0.5))
    page.touch(waveform, (0.8,), (0.5,), (0.3,))
    page.wait(lambda: page.view == pytest.approx((30, 50), abs=0.5))
    page.touch(waveform, (0.25,))
    page.wait(lambda: page.position == pytest.approx(35, abs=0.5))
    assert "Amplitude" in page.readout


def test_a_jump_waits_for_the_one_before(visit, tape):
    page = visit(tape).ready()
    assert page.value("(player.seek(10), player.seek(20), source.audio.currentTime)") == 10
    page.wait("!source.audio.seeking && source.audio.currentTime === 20")
    assert page.position == 20


@both_sizes
def test_the_keyboard_alone_steps_zooms_pans_and_reads(visit, tape, size):
    page = visit(tape, size).ready()
    page.press("nnnp")
    assert page.texts("[aria-current=true] .when")[0].startswith(f"0:0{CLICKS[0]:.3f}")
    page.wait(lambda: page.texts("#play") == ["Play"] and page.position > CLICKS[0])
    page.press("0++", Keys.RIGHT)
    assert page.view == pytest.approx((4.5, 19.5), abs=0.01)
    page.press("+" * 20)
    assert np.diff(page.view) == pytest.approx(0.02, abs=0.002)
    page.press(" ")
    assert page.texts("#play") == ["Pause"]
    page.press(" 0")
    assert page.texts("#play") == ["Play"]

    before = page.position
    page.press(Keys.RIGHT, Keys.RIGHT, shift=True)
    assert page.position == pytest.approx(before + 1.2, abs=0.002)
    page.tab_to("Envelope")
    assert "595–707 Hz" in page.readout
    page.press(Keys.UP * 3)
    assert re.search(r"1000–1189 Hz: Power −2\d\.\d dB", page.readout)
    page.press(Keys.UP * 4)
    assert re.search(r"2000–2378 Hz: Power −[3-7]\d\.\d dB", page.readout)


def test_the_readout_gives_the_descriptions_own_numbers(visit, tape):
    page = visit(f"{tape.as_uri()}#t={DROP_OUT[0]},{DROP_OUT[1]}")
    envelope = mpeg7audio.read(tape.with_suffix(".xml"))["envelope"]
    band = np.searchsorted(envelope.band_edges, HUM)
    page.wheel(page.area("Envelope"), 0.5, y=-600)
    page.wait(lambda: np.diff(page.view) < 0.2)
    for across in (0.25, 0.45):
        page.point(
            page.area("Envelope"), across, 1 - (band + 0.5) / envelope.values.shape[1]
        ).perform()
        time, level = re.fullmatch(r"0:(\S+) 1000–1189 Hz: Power −(\S+) dB", page.readout).groups()
        stored = envelope.values[int(float(time) * 100), band]
        assert -float(level) == pytest.approx(10 * np.log10(stored), abs=0.25)
    page.point(page.one(".overview .area"), 0.95).click().perform()
    page.point(page.area("Envelope"), 0.5).perform()
    assert "(over " in page.readout
    assert page.texts(".image .coarseness")[0].startswith("columns of up to")


def test_curves_read_in_their_units_and_gaps_stay_gaps(visit, tmp_path):
    pitch = series("fundamental", {"raw": [110, 31, 440, 440], "weight": [1, 0.2, 1, 1]})
    cepstra = series("mfcc", [[5, -1], [7, -2], [9, -3], [11, -4]])
    show(holding(pitch, cepstra, series("power", [1, 0.01, 0, 1])), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")

    def reading(title, frame, down=0.5):
        def pointed():
            page.point(page.area(title), (frame + 0.5) / 4, down).perform()
            return page.readout.partition(" ")[2]

        # A plot has no reading until its numbers are unpacked.
        page.wait(pointed)
        return pointed()

    pitches = [reading("Fundamental", frame) for frame in range(3)]
    assert pitches == ["Frequency 110 Hz", "no value", "Frequency 440 Hz"]
    assert [reading("Power", frame) for frame in (1, 2)] == ["Power −20.0 dB", "Power ≤ −80.0 dB"]
    assert reading("MFCC", 2, 0.9).startswith("coefficient 1: 9,")
    assert reading("MFCC", 3, 0.1).startswith("coefficient 2: −4,")


def test_the_list_sorts_and_turns_its_pages(visit, tape):
    page = visit(tape)
    assert page.texts("#pager output") == ["1–100 of 125 listed"]
    page.click("#pager button", "Later")
    assert len(page.all("#entries li")) == 25
    page.one("#order").send_keys("Rarest")
    assert "Drop-out" in page.texts("#entries .what")[:5]
    page.one("#order").send_keys(Keys.DOWN)
    assert page.texts("#entries .what")[0] == "שלום, עולם!"


def test_a_search_finds_words_of_the_transcript_and_the_catalogue(visit, tape):
    page = visit(tape).ready()

    def found(words):
        page.one("body").send_keys("/")
        page.press(words)
        return page.texts("#entries .what")

    assert found("nord CAFE") == ["We met at the Café du Nord,"]
    assert page.texts("mark") == ["Café", "Nord"]
    assert found("before the ferry") == ["long before the", "ferry sailed."]
    page.press(Keys.ENTER)
    page.wait(lambda: page.position == 45.3)
    assert found("zoe") == ["Zoë Ørsted"]
    assert found("nothing like it") == []
    assert found("lullaby")[0].endswith("Ends with a lullaby.")
    page.press(Keys.ENTER)
    assert page.texts("tr.chosen th") == ["Abstract"]
    top = "arguments[0].getBoundingClientRect().top"
    assert 0 < page.value(top, page.one("tr.chosen")) < 900
    assert found("sailed") == ["ferry sailed."]
    page.press(Keys.ENTER)
    assert 0 < page.value(top, page.area("Waveform")) < 900


def test_a_lane_does_not_look_clean_where_the_description_stops_listing(visit, tmp_path):
    clicks = (ErrorEvent("click", 1, number / 100) for number in range(4000))
    note = "channel 1 has about 9,000 clicks; only the 4,000 before 40.000 s are listed"
    crackly = holding(duration=100, events=(*clicks, ErrorEvent("digitalzero", 1, 90, 0.02)))
    show(replace(crackly, notes=(note,)), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    assert page.texts("#kinds button") == ["Drop-out 1", "Click 4,000+"]
    assert "about 5,000 not listed after 0:40" in page.texts(".lane .caption")[1]
    tenths = np.array_split(page.ink("Click"), 10)
    assert min(each.mean() for each in tenths[:3]) == 1
    assert all(0.05 < each.mean() < 0.5 for each in tenths[5:])
    marks = page.ink("Drop-out")
    assert np.flatnonzero(marks) / len(marks) == pytest.approx(0.9, abs=0.005)


def test_going_back_returns_to_the_same_view_and_filter(visit, browser, tape):
    page = visit(tape)
    page.click("#kinds button", "Transcript")
    page.press("++", Keys.RIGHT)
    page.wait("history.state?.view?.[0] > 0")
    for leave_and_return in (lambda: (browser.get("about:blank"), browser.back()), browser.refresh):
        leave_and_return()
        assert page.view == (3, 18)
        assert page.texts("[aria-pressed=true]") == ["Transcript 4"]
        assert len(page.all("#entries li")) == 4
