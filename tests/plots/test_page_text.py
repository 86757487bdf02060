"""The page's words and layout, in headless Chromium."""

import select
import socket
from dataclasses import replace

import numpy as np
import pytest
from selenium.webdriver import Keys

import mpeg7audio
from mpeg7audio import Annotation, Segment, show
from mpeg7audio.description.description import ErrorEvent
from mpeg7audio.description.media import Creation, Media, Tag
from tests.examples import HOSTILE, holding, hostile, labelled, series, small
from tests.plots.browsing import PHONE

WORDS = "a red boat", "the sky"

# Whatever reaches past the screen's right edge, or is cut off inside its own box.
OVERFLOWING = """[...document.querySelectorAll("header *, main *")].filter(each =>
    each.getBoundingClientRect().right > 390 ||
    each.matches(".rows, td, th, li, p") && each.scrollWidth > each.clientWidth + 1
).map(each => each.outerHTML.slice(0, 80))"""


def test_hostile_text_stays_text_and_a_remote_locator_is_not_followed(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        description = hostile(f"http://127.0.0.1:{server.getsockname()[1]}/a.wav")
        description.with_segments(labelled(0, 1, "<!--<script>")).write(tmp_path / "a.xml")
        show(tmp_path / "a.xml", tmp_path / "a.html")
        page = visit(tmp_path / "a.html")
        assert select.select([server], [], [], 0.2)[0] == []
    assert page.browser.title == page.one("h1").text == HOSTILE[1]
    labels = {" ".join(text.split()) for text in HOSTILE}
    assert set(page.texts("#entries .what")) == labels | {"<!--<script>"}
    page.press("/<img")
    assert page.texts("#entries .what") == [HOSTILE[1]] * 2
    assert (len(page.all("script")), page.all("img")) == (2, [])
    assert page.requests() == {(tmp_path / "a.html").as_uri()}


def test_text_keeps_its_script_and_direction_and_no_raw_word_shows(visit, tmp_path):
    description = holding(
        series("power", [0.1, 0.2]),
        series("relative_delay", [np.nan], None),
        creation=Creation("مقابلة 1 (نسخة)"),
        media=Media("%E9%8C%B2%E9%9F%B3.wav"),
        events=(ErrorEvent("digitalzero", 1, 0), ErrorEvent("samplehold", 1, 0.01)),
        segments=(labelled(0, 0.02, "\u202bשלום!\u202c"),),
    )
    show(description, tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    for selector in ("h1", "#recording tr:nth-child(1) td", "#entries li:nth-child(2) .what"):
        assert page.one(selector).value_of_css_property("direction") == "rtl"
    words = page.texts("body")[0]
    assert all(each in words for each in ("Locator 録音.wav", "Relative delay unknown", "Drop-out"))
    assert not any(each in words for each in ("%E9", "nan", "digitalzero", "samplehold", "\\u"))


def test_a_phone_shows_everything_within_its_width(visit, tape, tmp_path):
    text = tape.with_suffix(".xml").read_text("utf-8").replace("Raw", "raw")
    (tmp_path / "a.xml").write_text(text, "utf-8")
    show(tmp_path / "a.xml", tmp_path / "a.html")
    page = visit(tmp_path / "a.html", PHONE)
    assert page.value(OVERFLOWING) == []
    assert page.area("Envelope").size["width"] > 0.8 * 390
    assert page.one(".findings p:nth-child(2)").size["width"] > 0.8 * 390

    # The labels of the time axis, as runs of ink in its upper half, stand apart at every zoom.
    labels = """(canvas => [...canvas.getContext("2d").getImageData(0, 2, canvas.width, 12).data]
        .filter((_, at) => at % 4 === 3))(document.querySelector(".ruler canvas"))"""
    for _ in range(4):
        inked = np.flatnonzero(np.reshape(page.painted().value(labels), (12, -1)).any(axis=0))
        runs = np.split(inked, np.flatnonzero(np.diff(inked) > 4) + 1)
        assert len(runs) >= 2
        assert max(run[-1] - run[0] for run in runs) < 60
        page.press("+++")


def test_valid_and_invalid_look_different(visit, tmp_path):
    holding(series("power", [0.5, 0.25])).write(tmp_path / "a.xml")
    (tmp_path / "b.xml").write_text((tmp_path / "a.xml").read_text().replace("0.25", "-0.25"))
    grounds = []
    for name in "ab":
        show(tmp_path / f"{name}.xml", tmp_path / f"{name}.html")
        verdict = visit(tmp_path / f"{name}.html").one(".verdict")
        grounds.append(verdict.value_of_css_property("background-color"))
    assert grounds == ["rgba(0, 0, 0, 0)", "rgba(198, 40, 40, 1)"]


@pytest.mark.parametrize(("uri", "has_player"), [("a.jpg", False), ("a.wav", True)])
def test_a_description_without_times_lists_its_parts(visit, tmp_path, uri, has_player):
    parts = [Segment(0, 5, annotations=[Annotation(text)], is_timed=False) for text in WORDS]
    fault = ErrorEvent("click", 1, 0, is_timed=False)
    show(holding(media=Media(uri), segments=parts, events=[fault]), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    assert (page.texts("#entries .what"), page.all(".when")) == (["Click", *WORDS], [])
    assert (page.all("canvas"), page.one("audio").is_displayed()) == ([], has_player)
    page.press("nn+ /boat")
    assert page.texts("#entries .what") == ["a red boat"]


def test_a_description_without_series_still_plays_and_seeks(visit, samples, tmp_path):
    described = mpeg7audio.describe(samples / "scene.wav", descriptors="power")
    show(replace(described, descriptors={}), tmp_path / "a.html")
    page = visit(tmp_path / "a.html").ready()
    page.point(page.one(".ruler .area"), 0.5).click().perform()
    page.one("#play").click()
    page.wait(lambda: 3.6 < page.position <= 7)
    assert "Sample rate" in page.one("#recording").text


def test_a_models_page_names_its_classes_in_full(visit, samples, tmp_path):
    name = "a very long name for the class of ringing bells"
    (model,) = [mpeg7audio.train(samples / "classes", jobs=1).stored]
    classes = (replace(model.classes[0], label=name), *model.classes[1:])
    show(holding(models=(replace(model, classes=classes),)), tmp_path / "a.html")
    page = visit(tmp_path / "a.html", PHONE)
    assert f"{name}: transitions" in page.texts("figcaption")
    assert page.value(OVERFLOWING) == []
    assert not page.one("audio").is_displayed()


def test_a_recorders_own_tags_are_folded_away_until_a_search_finds_one(visit, tmp_path):
    tags = [Tag("iXML", f"TRACK {n}", f"microphone {n}") for n in range(150)]
    creation = Creation("Take 4", keywords=("gulls", "rain"), tags=tags)
    show(holding(creation=creation), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    assert "Keywords gulls; rain" in page.texts("#recording tr")
    assert "microphone" not in page.texts("body")[0]
    page.press("/microphone 149", Keys.ENTER)
    assert page.one("tr.chosen").text == "iXML TRACK 149 microphone 149"


@pytest.mark.parametrize("descriptors", ["none", "catalogue"])
def test_what_annotate_adds_is_shown_and_found(visit, samples, tmp_path, descriptors):
    document, audio = tmp_path / "scene.wav.xml", samples / "scene.wav"
    mpeg7audio.describe(audio, descriptors=descriptors, jobs=1).write(document)
    (tmp_path / "a.csv").write_text("file,title,date,place\nscene.wav,Dawn,1930s,Skerry Point\n")
    (tmp_path / "a.vtt").write_text("WEBVTT\n\n00:02.000 --> 00:02.100\nA blackbird sings\n")
    mpeg7audio.annotate(document, metadata=tmp_path / "a.csv", segments=tmp_path / "a.vtt", jobs=1)
    show(document, tmp_path / "a.html", audio=audio)
    page = visit(tmp_path / "a.html").ready()
    assert {"Place Skerry Point", "Date as catalogued 1930s"} <= set(page.texts("#recording tr"))
    assert (page.all("#other-tags"), page.cautions) == ([], "")
    page.press("/blackbird", Keys.ENTER)
    assert page.view == pytest.approx((1.44, 2.16))


def test_a_row_of_a_table_leads_to_its_time(visit, tmp_path):
    measured = Segment(0.02, 0.02, {"spectral_centroid": series("spectral_centroid", 99, None)})
    show(small().with_segments(measured), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.one("#single-values button").click()
    assert page.position == 0.02
