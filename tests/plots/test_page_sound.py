"""What the page's player puts out, and what it says when that may not be what the plots show."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate
from selenium.webdriver import Keys

import mpeg7audio
from mpeg7audio import Segment, show
from mpeg7audio.description.description import ErrorEvent
from tests.examples import holding
from tests.plots.browsing import PHONE
from tests.plots.tape import CLICKS, DROP_OUT, RATE, spoilt_sound


class Quiet(SimpleHTTPRequestHandler):
    """Python's own server, which ignores range requests."""

    def log_message(self, *arguments):
        pass


@pytest.fixture
def served(tmp_path_factory):
    """served(path) is the file's address on a server of this test's own."""
    root = tmp_path_factory.getbasetemp()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        port = server.server_address[1]
        yield lambda path: f"http://127.0.0.1:{port}/{path.relative_to(root).as_posix()}"
        server.shutdown()


def place_of(heard, sound):
    """The sample at which what was heard begins in the sound. It must be those very samples."""
    # Differences make the noise white, and weaken the tone.
    first = correlate(np.diff(sound, 2), np.diff(heard, 2), "valid").argmax()
    np.testing.assert_allclose(heard, sound[first : first + len(heard)], atol=1e-3)
    return first


def test_a_click_that_is_chosen_by_mouse_is_heard_whole_from_a_plain_server(visit, tape, served):
    page = visit(served(tape)).ready()
    page.listen()
    page.all("#entries button")[31].click()
    heard, click = page.heard(), round(CLICKS[30] * RATE)
    first = place_of(heard, spoilt_sound() / 32768)
    assert first / RATE == pytest.approx(CLICKS[30] - 0.5, abs=0.002)
    assert heard[click - first] == pytest.approx(0.9, abs=1e-3)
    assert page.cautions == ""


def test_a_drop_out_that_is_chosen_by_keys_is_heard_on_a_phone(visit, tape, served):
    page = visit(served(tape), PHONE).ready()
    page.listen()
    page.tab_to("Drop-out")
    page.press(Keys.ENTER, "n")
    heard = page.heard()
    first = place_of(heard, spoilt_sound() / 32768)
    start, stop = (round(time * RATE) - first for time in DROP_OUT)
    assert not heard[start:stop].any()
    assert heard[start - 4000 : start].std() > 0.05 < heard[stop : stop + 4000].std()


def test_a_segment_plays_from_before_its_start_to_its_end(visit, tape):
    page = visit(tape).ready()
    page.click("#entries button", "We met")
    page.wait("(audio => audio.played.length && audio.paused)(document.querySelector('audio'))")
    assert page.value("document.querySelector('audio').played.start(0)") == pytest.approx(0.5, 0.1)
    assert page.position == 1.3


def write_varying_mp3(path, rate, layout):
    """Twenty seconds of noise that is by turns faint and loud, and the samples that it holds."""
    random = np.random.default_rng(0)
    levels = np.repeat([0, 0.2, 0, 0, 0.2, 0, 0.2, 0.2, 0, 0.2], 2 * rate)
    noise = (levels * random.normal(size=len(levels))).astype(np.float32)
    with av.open(str(path), "w") as container:
        container.metadata["title"] = "ÿû" * 300
        stream = container.add_stream("mp3", rate, {"flags": "+qscale"}, layout=layout)
        frame = av.AudioFrame.from_ndarray(noise[np.newaxis], "flt", "mono")
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    with av.open(str(path)) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode()])


@pytest.mark.parametrize(
    ("rate", "layout", "way"), [(44100, "stereo", "picked"), (22050, "mono", "served")]
)
def test_a_jump_in_an_mp3_of_varying_rate_is_exact_or_is_said_not_to_be(
    visit, served, tmp_path, rate, layout, way
):
    sound = write_varying_mp3(tmp_path / "a.mp3", rate, layout)
    described = mpeg7audio.describe(tmp_path / "a.mp3", descriptors="power", jobs=1)
    show(described.with_events(ErrorEvent("click", 1, 13)), tmp_path / "a.html")
    page = visit(served(tmp_path / "a.html") if way == "served" else tmp_path / "a.html").ready()
    if way == "picked":
        assert page.cautions.startswith("Jumps in a.mp3 can land seconds off")
        page.one("#pick").send_keys(str(tmp_path / "a.mp3"))
    page.wait(lambda: page.cautions == "")
    page.ready().listen()
    page.press("n")
    # A decoder needs a few frames after a jump before its samples are right.
    settling = rate // 4
    first = place_of(page.heard()[settling:], sound) - settling
    assert first / rate == pytest.approx(12.5, abs=0.002)


def write_two_tracks(path):
    """Different noise in each, which it returns."""
    noises = np.random.default_rng(0).uniform(-0.3, 0.3, (2, 1, 3 * 48000)).astype(np.float32)
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("flac", 48000, layout="mono") for _ in noises]
        for stream, noise in zip(streams, noises, strict=True):
            frame = av.AudioFrame.from_ndarray(noise, "flt", "mono")
            frame.sample_rate, frame.pts = 48000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return noises[:, 0]


@pytest.mark.parametrize(("name", "way"), [("a.mp4", "served"), ("a.mka", "picked")])
def test_a_fault_is_heard_on_its_own_track_or_is_said_not_to_be(visit, served, tmp_path, name, way):
    noises = write_two_tracks(tmp_path / name)
    described = mpeg7audio.describe(tmp_path / name, descriptors="power", jobs=1)
    second = described.segments[0].with_events(ErrorEvent("click", 1, 1.5))
    show(replace(described, segments=[second]), tmp_path / "a.html")
    page = visit(served(tmp_path / "a.html") if way == "served" else tmp_path / "a.html").ready()
    assert page.texts(".curve .title") == ["Power", "Power: track 2"]
    assert page.cautions == ""
    page.one("#track").send_keys(Keys.DOWN)
    if way == "picked":
        assert "plays the file's main audio track, and not track 2" in page.cautions
        page.one("#pick").send_keys(str(tmp_path / name))
    page.wait(lambda: page.cautions == "")
    page.ready().listen()
    page.click("#entries button", "Click, track 2")
    assert place_of(page.heard(), noises[1]) / 48000 == pytest.approx(1, abs=0.002)


def test_a_description_that_counts_by_a_time_code_plays_from_the_files_start(visit, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(4 * RATE), RATE)
    description = holding(start=3600, duration=4, events=[ErrorEvent("click", 1, 3602)])
    show(description, tmp_path / "a.html", audio=tmp_path / "a.wav")
    page = visit(tmp_path / "a.html").ready()
    page.point(page.one(".ruler .area"), 0.75).click().perform()
    assert page.position == pytest.approx(3603, abs=0.01)
    assert page.value("document.querySelector('audio').currentTime") == pytest.approx(3, abs=0.01)
    assert page.cautions == ""


def test_the_list_follows_a_transcript_as_it_plays(visit, tape):
    page = visit(tape).ready()
    page.point(page.one(".ruler .area"), 55.05 / 60).click().perform()
    page.press(" ")
    page.wait(lambda: page.texts(".heard .what") == ["שלום, עולם!"])


def test_damage_that_stops_the_player_is_said_and_other_places_still_play(visit, tmp_path):
    soundfile.write(tmp_path / "a.flac", spoilt_sound()[: 20 * RATE], RATE)
    coded = bytearray((tmp_path / "a.flac").read_bytes())
    middle = len(coded) // 2
    coded[middle : middle + 3000] = bytes(3000)
    (tmp_path / "a.flac").write_bytes(coded)
    description = holding(duration=20, segments=[Segment(9.8, 3), Segment(15, 0.1)])
    show(description, tmp_path / "a.html", audio=tmp_path / "a.flac")
    page = visit(tmp_path / "a.html").ready()
    page.press("n")
    page.wait(lambda: "a.flac may be damaged here" in page.cautions)
    page.press("n")
    page.wait(lambda: page.position == 15.1)
    assert page.cautions == ""


def test_missing_audio_is_named_and_can_be_picked(visit, tape, tmp_path):
    shutil.copy(tape.with_suffix(".xml"), tmp_path)
    show(tmp_path / "tape.xml", tmp_path / "a.html")
    assert visit(tmp_path / "a.html").cautions.startswith("tape #1.wav was not found.")

    page = visit(shutil.copyfile(tape, tmp_path / "moved.html"))
    page.wait(lambda: page.cautions.startswith("tape #1.wav is no longer beside this page"))
    page.click("#entries button", "We met")
    page.one("#pick").send_keys(str(tmp_path / "tape.xml"))
    page.wait(lambda: page.cautions.startswith("This browser cannot play tape.xml."))
    page.one("#pick").send_keys(str(tape.with_name("tape #1.wav")))
    page.wait("document.querySelector('audio').currentTime === 0.5")
    assert page.cautions == ""


@pytest.mark.parametrize(
    ("name", "seconds", "subtype", "settings", "caution"),
    [
        ("a.wav", 3, "PCM_16", {}, "a.wav lasts 0:03.000, but the description lasts 0:02.000."),
        ("a.wav", 1, "PCM_16", {}, "a.wav lasts 0:01.000, but the description lasts 0:02.000."),
        ("a.wav", 2, "PCM_24", {}, "a.wav differs in size from the file that was described."),
        ("音.wav", 2, "PCM_16", {}, "The player plays 音.wav, but the description is of a.wav."),
        ("a.wav", 2, "PCM_16", {"track": "2"}, "The browser plays the file's main audio track"),
        ("a.wav", 2, "PCM_16", {"channels": "2"}, "The plots show only channel 2, but"),
    ],
)
def test_sound_that_may_differ_from_the_plots_is_pointed_out(
    visit, tmp_path, name, seconds, subtype, settings, caution
):
    soundfile.write(tmp_path / "a.wav", np.zeros(2 * RATE), RATE)
    described = mpeg7audio.describe(tmp_path / "a.wav", descriptors="power", jobs=1)
    soundfile.write(tmp_path / name, np.zeros(seconds * RATE), RATE, subtype)
    show(replace(described, settings=settings), tmp_path / "a.html", audio=tmp_path / name)
    assert visit(tmp_path / "a.html").ready().cautions.startswith(caution)
