"""Every standard descriptor at once: odd input, stretches, threads, and the XML."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpeg7audio
from benchmarks import known_signals as known
from mpeg7audio import UsageError, describe
from mpeg7audio.analysis import extraction
from mpeg7audio.description import arrays
from mpeg7audio.description.kinds import STANDARD_FAMILIES
from mpeg7audio.description.scale import SUMMARIES
from mpeg7audio.document import chunks
from tests.recordings import noise

RATE = 22050

pytestmark = pytest.mark.filterwarnings("error")


@cache
def eventful():
    """Stereo with a beat, a note, a silence and a clip, so that every descriptor is defined."""
    note = known.tone(196, rate=RATE, vibrato=0.01, snr=40)[0] * np.hanning(RATE) * 4
    left = np.concatenate([known.drums(130, "disco", RATE, 5), np.zeros(RATE // 2), note])
    left[5000:5010] = 1
    return np.array([left, 0.7 * np.roll(left, 2)], np.float32)


def assert_valid(description, path):
    description.write(path)
    assert mpeg7audio.read(path) == description
    assert not mpeg7audio.validate(path).findings


@pytest.mark.parametrize("version", [None, 2001])
@pytest.mark.parametrize("scale", [{}, {"scale": "2s", "fields": SUMMARIES}], ids=["raw", "scaled"])
def test_all_is_valid_under_the_official_schema(tmp_path, assert_official, version, scale):
    description = describe(eventful(), RATE, descriptors="all", schema_version=version, **scale)
    missing = {family for family in STANDARD_FAMILIES if family not in description}
    assert missing == ({"quality", "tempo"} if version else set())
    assert description.schema_version == (version or 2004)
    assert_valid(description, tmp_path / "all.xml")
    assert_official(tmp_path / "all.xml")


def test_one_chosen_channel_is_described_as_if_it_were_the_recording(tmp_path, assert_official):
    chosen = describe(eventful(), RATE, descriptors="all", channels=2)
    for name, series in describe(eventful()[1], RATE, descriptors="all").descriptors.items():
        np.testing.assert_array_equal(chosen[name].values, series.values)
        assert chosen[name].attributes["channels"] == "2"
    assert_valid(chosen, tmp_path / "right.xml")
    assert_official(tmp_path / "right.xml")


def test_a_quality_value_and_its_events_can_stand_alone(tmp_path, assert_official):
    whole = describe(eventful(), RATE, descriptors="quality")
    lone = replace(whole, descriptors={"dc_offset": whole["dc_offset"]})
    lone.write(tmp_path / "lone.xml")
    assert mpeg7audio.read(tmp_path / "lone.xml").events == whole.events != ()
    assert_official(tmp_path / "lone.xml")
    read = mpeg7audio.read(tmp_path / "lone.xml")["dc_offset"]
    np.testing.assert_array_equal(read.values, whole["dc_offset"].values)


def test_naming_a_descriptor_that_2001_lacks_is_an_error():
    with pytest.raises(UsageError, match="2001 schema has no tempo"):
        describe(noise(), 44100, descriptors="all,tempo", schema_version=2001)


@pytest.mark.parametrize("scale", [{}, {"scale": 3, "fields": SUMMARIES}], ids=["raw", "scaled"])
def test_all_survives_storage_in_chunks(tmp_path, monkeypatch, assert_official, scale):
    monkeypatch.setattr(chunks, "LONGEST_LIST", 5000)
    monkeypatch.setattr(chunks, "CHUNK_VALUES", 4000)
    assert_valid(describe(eventful(), RATE, descriptors="all", **scale), tmp_path / "all.xml")
    assert b"storage-chunks" in (tmp_path / "all.xml").read_bytes()
    assert_official(tmp_path / "all.xml")


@pytest.mark.parametrize("stretch", [4099, 30011])
def test_results_do_not_depend_on_stretches_blocks_or_threads(monkeypatch, stretch):
    whole = describe(eventful(), RATE, descriptors="all", jobs=1)
    assert describe(eventful(), RATE, descriptors="all", jobs=3) == whole
    monkeypatch.setattr(extraction, "STRETCH_SAMPLES", stretch)
    monkeypatch.setattr(arrays, "SPOOL_BYTES", 1000)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 37)
    cut = describe(eventful(), RATE, descriptors="all", jobs=3)
    assert (cut.events, cut.segments, cut.notes) == (whole.events, whole.segments, whole.notes)
    assert cut.descriptors.keys() == whole.descriptors.keys()
    for name, series in whole.descriptors.items():
        # The last digit of a pitch can move the search for a harmonic by a bin.
        share = 1e-3 if name.startswith("harmonic_spectral") else 1e-4
        for field, values in series.fields.items():
            np.testing.assert_allclose(cut[name].fields[field], values, share, 1e-4, err_msg=name)


def test_each_descriptor_is_the_same_alone():
    together = describe(eventful(), RATE, descriptors="all")
    for family in STANDARD_FAMILIES:
        for name, series in describe(eventful(), RATE, descriptors=family).descriptors.items():
            np.testing.assert_allclose(series.values, together[name].values, 1e-5, 1e-6)


def test_digital_silence_has_notes_in_place_of_numbers():
    description = describe(np.zeros(RATE), RATE, descriptors="all")
    undefined = {"centroid", "spread", "fundamental", "timbre", "quality", "tempo"}
    assert {family for family in STANDARD_FAMILIES if family not in description} == undefined
    assert {note.split(":")[0] for note in description.notes} == {f"no {u}" for u in undefined}


SOUNDS = {
    "noise": lambda n: noise(1, n),
    "tone": lambda n: np.sin(0.1 * np.arange(n)),
    "constant": lambda n: np.full(n, -1.0),
    "nyquist": lambda n: 0.5 * (-1.0) ** np.arange(n),
    "last sample": lambda n: np.arange(n) == n - 1,
    "first sample": lambda n: np.arange(n) == 0,
    "faint": lambda n: 1e-20 * noise(1, n),
    "unscaled": lambda n: 3e4 * np.sin(0.1 * np.arange(n)),
    "silence": np.zeros,
}


@given(
    sounds=st.lists(st.sampled_from(list(SOUNDS)), min_size=1, max_size=2),
    rate=st.sampled_from([1000, 8000, 11025, 44100, 192000]),
    hop=st.sampled_from(["0.7ms", "10ms", "45ms", "3s"]),
    count=st.sampled_from([3, 100, 441, 1500, 4000]),
)
def test_any_sound_gives_a_valid_description(tmp_path, sounds, rate, hop, count):
    samples = np.array([SOUNDS[sound](count) for sound in sounds], np.float32)
    description = describe(samples, rate, descriptors="all", hop=hop)
    for series in description.descriptors.values():
        assert all(np.isfinite(values).all() for values in series.fields.values()), series
    assert_valid(description, tmp_path / "odd.xml")


def test_flatness_at_a_long_hop_needs_memory_in_proportion_to_the_window():
    tracemalloc.start()
    flatness = describe(noise(2), 44100, descriptors="flatness", hop="1s")["flatness"].values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    # Ungrouped bins of white noise are exponential, which gives exp(-Euler's constant).
    assert flatness[:, :8].mean() == pytest.approx(np.exp(-np.euler_gamma), rel=0.1)
