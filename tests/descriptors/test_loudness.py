"""The signals are built to the descriptions in EBU Tech 3341 and 3342, with their tolerances."""

import numpy as np
import pytest

import mpeg7audio
from tests.recordings import encode, tone

RATE = 48000


def sines(*steps, rate=RATE):
    """A 1 kHz tone that keeps each level in dBFS for so many seconds."""
    return np.concatenate(
        [tone(seconds, rate, 1000, 10 ** (level / 20)) for level, seconds in steps]
    )


def measured(channels, rate=RATE, **options):
    description = mpeg7audio.describe(np.float32(channels), rate, descriptors="loudness", **options)
    return {name: series.values for name, series in description.descriptors.items()}


@pytest.mark.parametrize(
    ("steps", "loudness"),
    [
        ([(-23, 20)], -23),
        ([(-33, 20)], -33),
        ([(-36, 10), (-23, 60), (-36, 10)], -23),
        ([(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)], -23),
        ([(-26, 20), (-20, 20.1), (-26, 20)], -23),
    ],
)
def test_integrated_loudness(steps, loudness):
    assert measured([sines(*steps)] * 2)["loudness"] == pytest.approx(loudness, abs=0.1)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 192000])
def test_loudness_at_any_rate(rate):
    found = measured([sines((-23, 4), rate=rate)] * 2, rate)
    assert found["loudness"] == pytest.approx(-23, abs=0.1)
    assert found["short_term_loudness"] == pytest.approx([-23] * 4, abs=0.1)


@pytest.mark.parametrize("with_lfe", [False, True])
def test_surround_channels_count_more_and_the_lfe_not_at_all(tmp_path, with_lfe):
    levels = [-28, -28, -24, *[-10] * with_lfe, -30, -30]
    channels = [sines((level, 3)) for level in levels]
    path = encode(tmp_path / "a.flac", channels, RATE)
    assert measured(channels)["loudness"] == pytest.approx(-23, abs=0.1)
    assert mpeg7audio.qc(path).loudness == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize(
    ("levels", "spread"),
    [((-20, -30), 10), ((-20, -15), 5), ((-40, -20), 20), ((-50, -35, -20, -35, -50), 15)],
)
def test_loudness_range(levels, spread):
    sound = sines(*((level, 20) for level in levels), rate=8000)
    assert measured([sound] * 2, 8000)["loudness_range"] == pytest.approx(spread, abs=1)


@pytest.mark.parametrize(
    ("divisor", "amplitude", "degrees", "peak"),
    [(4, 0.5, 0, -6), (4, 0.5, 45, -6), (6, 0.5, 60, -6), (8, 0.5, 67.5, -6), (4, 1.41, 45, 3)],
)
def test_true_peak(divisor, amplitude, degrees, peak):
    times = np.arange(RATE)
    fade = np.clip(np.minimum(times, times[::-1]) / (RATE / 100), 0, 1)
    sound = amplitude * fade * np.sin(2 * np.pi * times / divisor + np.radians(degrees))
    assert peak - 0.4 <= measured([sound] * 2)["true_peak"] <= peak + 0.2


def test_loudness_is_stored_as_an_extension_and_silence_has_none(tmp_path, assert_official):
    description = mpeg7audio.describe(sines((-20, 4)), RATE, descriptors="loudness")
    description.write(tmp_path / "a.xml")
    assert_official(tmp_path / "a.xml", extended=True)
    assert mpeg7audio.read(tmp_path / "a.xml") == description
    assert mpeg7audio.validate(tmp_path / "a.xml").findings == ()
    assert description["loudness"].unit == "LUFS"
    assert measured(np.zeros(RATE)).keys() == {"short_term_loudness"}
