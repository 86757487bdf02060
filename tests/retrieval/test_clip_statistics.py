from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import resample_poly

import mpeg7audio
from mpeg7audio.retrieval import quarter_octaves as module
from mpeg7audio.retrieval.clip_statistics import (
    GROUPS,
    STATISTIC_TOPS,
    clip_statistics,
    window_starts,
    window_statistics,
)
from mpeg7audio.retrieval.quarter_octaves import QuarterOctaves, UnsuitableError
from tests.recordings import noise, tone

SWELLING = noise(2, 32000) * np.hanning(64000) ** 2 + tone(2, 32000) * np.hanning(64000) / 4


def envelope(samples, rate=32000, **options):
    return mpeg7audio.describe(samples, rate, descriptors="envelope", **options)["envelope"]


def statistics(samples, rate=32000, **options):
    return clip_statistics(envelope(samples, rate, **options))


def group(vector, name):
    return vector[np.array([each.name == name for each in GROUPS for _ in each.tops])]


def test_level_changes_nothing():
    assert statistics(SWELLING / 300) == pytest.approx(statistics(SWELLING), abs=1e-3)


def test_more_silence_around_a_sound_changes_nothing():
    short, long = (np.pad(SWELLING, seconds * 32000) for seconds in (1, 7))
    assert statistics(long) == pytest.approx(statistics(short), abs=1e-3)


def test_a_lower_rate_lacks_the_high_statistics_and_agrees_on_the_rest():
    low, full = statistics(resample_poly(SWELLING, 1, 2), 16000), statistics(SWELLING)
    assert np.isnan(low).tolist() == (STATISTIC_TOPS > 8000).tolist()
    base = STATISTIC_TOPS == 4000
    assert low[base] == pytest.approx(full[base], abs=0.05)


@pytest.mark.parametrize("options", [{"resolution": "1/8"}, {"hop": "5ms"}, {"lo_edge": 125}])
def test_finer_envelopes_give_the_same(options):
    assert statistics(SWELLING, **options) == pytest.approx(statistics(SWELLING), abs=1e-3)


def test_block_size_changes_nothing(monkeypatch):
    whole = statistics(SWELLING)
    monkeypatch.setattr(module, "BLOCK_FRAMES", 17)
    assert statistics(SWELLING) == pytest.approx(whole, abs=1e-3)


def test_reversing_a_sound_negates_the_odd_terms_of_its_course():
    fading = noise(2, 32000) * np.exp(-np.linspace(0, 6, 64000))
    forward, backward = (group(statistics(each), "course") for each in (fading, fading[::-1]))
    assert forward[0] > 3
    assert backward == pytest.approx(forward * np.repeat([-1, 1, -1], 7), abs=0.01)


def test_silence_has_none():
    assert statistics(np.zeros(32000)) is None


@given(
    arrays(
        np.float32,
        st.tuples(st.integers(1, 60), st.just(34)),
        elements=st.floats(0, 2.0**40, width=32),
    )
)
def test_any_power_gives_finite_statistics(power):
    vector = clip_statistics(replace(envelope(tone(0.05)), fields={"raw": power}))
    assert vector is None or np.isfinite(vector[STATISTIC_TOPS == 4000].astype(np.float16)).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hop": "20ms"}, "hop is 0.02 s"),
        ({"resolution": "1"}, "resolution is 1,"),
        ({"hi_edge": 2000}, "62.5 to 2000 Hz"),
        ({"lo_edge": 250}, "250 to 16000 Hz"),
        ({"scale": 10}, "scaled"),
    ],
)
def test_unsuitable_settings_are_named(options, cause):
    with pytest.raises(UnsuitableError, match=cause):
        statistics(SWELLING, **options)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1])
def test_impossible_power_is_refused(value):
    series = envelope(SWELLING)
    series.values[5, 5] = value
    with pytest.raises(UnsuitableError, match="negative or non-finite"):
        clip_statistics(series)


@given(st.integers(10, 250), st.integers(20, 150))
def test_each_window_has_the_statistics_that_it_would_have_as_a_clip(length, step):
    whole = envelope(np.pad(SWELLING, (0, 32000)))
    bands = QuarterOctaves(whole)
    found = np.concatenate([*window_statistics(bands, length, step)])
    starts = window_starts(bands.frames, length, step)
    assert (starts[0], starts[-1] + length) == (0, bands.frames)
    for start, vector in zip(starts, found, strict=True):
        clip = clip_statistics(replace(whole, fields=whole.values[start : start + length]))
        expected = np.full_like(vector, np.nan) if clip is None else clip
        np.testing.assert_allclose(vector, expected, atol=2e-3)
