import os
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import soundfile

import mpeg7audio
from benchmarks.browser import chromium, is_installed
from mpeg7audio import Annotation, Segment
from mpeg7audio.description.media import Creation, Creator
from mpeg7audio.plots.page.recording import recording_page
from tests.plots.browsing import Page
from tests.plots.tape import CLICKS, DROP_OUT, RATE, TRANSCRIPT, spoilt_sound


@pytest.fixture(scope="session")
def browser():
    if not is_installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver")
    with chromium({"browser": "SEVERE", "performance": "ALL"}) as started:
        yield started


@pytest.fixture
def visit(browser):
    """visit(path or address, size) opens a page. No script may fail while it is used."""
    yield partial(Page, browser)
    assert [each for each in browser.get_log("browser") if each["source"] != "network"] == []


@pytest.fixture(scope="session")
def tape(tmp_path_factory):
    """The page of a minute with faults and a transcript, beside `tape #1.wav` and `tape.xml`.

    It has as little room for each second as the page of many hours.
    """
    folder = tmp_path_factory.mktemp("tape")
    audio = folder / "tape #1.wav"
    soundfile.write(audio, spoilt_sound(), RATE)
    described = mpeg7audio.describe(audio, descriptors="waveform,envelope,quality", jobs=1)
    found = sorted(float(event.start) for event in described.events)
    np.testing.assert_allclose(found, sorted([*CLICKS, DROP_OUT[0]]), atol=1e-3)
    cues = (
        Segment(start, length, annotations=(Annotation(text),), criteria="transcript")
        for start, length, text in TRANSCRIPT
    )
    abstract = "Recorded at the harbour. " * 20 + "Ends with a lullaby."
    creation = Creation("Tape 1", abstract=abstract, creators=(Creator("Zoë Ørsted", "performer"),))
    replace(described, creation=creation).with_segments(*cues).write(folder / "tape.xml")
    description = mpeg7audio.read(folder / "tape.xml")
    page = recording_page(description, str(folder), audio=str(audio), room=60_000)
    (folder / "tape.html").write_text(page, "utf-8")
    return folder / "tape.html"
