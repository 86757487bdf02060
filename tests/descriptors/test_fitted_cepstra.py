from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mpeg7audio
from mpeg7audio.description.bands import Bands
from mpeg7audio.descriptors.cepstra.frequency_scale import fitted_corners
from mpeg7audio.errors import InputError, UsageError
from tests.recordings import noise, tone

FINE = Bands(62.5, 16000, Fraction(1, 16))
EDGES = np.array(FINE.edges)


def between(corners, low, high):
    return sum(low <= corner <= high for corner in corners)


def spectrum(*ranges):
    """Band magnitudes of a sound with the given level from each low to each high frequency."""
    density = sum(level * ((low <= EDGES) & (high > EDGES))[:-1] for low, high, level in ranges)
    return density * np.diff(EDGES)


def test_a_flat_spectrum_gives_a_linear_scale():
    corners = fitted_corners(np.diff(EDGES)[np.newaxis], FINE, 10, "prevalence")
    assert corners == pytest.approx(np.linspace(62.5, 16000, 12), abs=0.1)


def test_prevalence_follows_what_is_strong_and_variability_what_differs():
    shared = (1000, 2000, 20)
    sounds = np.array([spectrum(shared, (8000, 9000, 1)), spectrum(shared, (11000, 12000, 1))])
    assert between(fitted_corners(sounds, FINE, 20, "prevalence"), 1000, 2000) >= 18
    assert between(fitted_corners(sounds, FINE, 20, "variability"), 8000, 12500) >= 17


def test_a_loud_sound_counts_no_more_than_a_quiet_one():
    sounds = np.array([spectrum((1000, 2000, 1e4)), spectrum((4000, 8000, 1))])
    corners = fitted_corners(sounds, FINE, 20, "prevalence")
    assert between(corners, 1000, 2000) == between(corners, 4000, 8000) == 10


@given(
    arrays(float, (3, 128), elements=st.sampled_from([0, 0, 1e-9, 1, 1e6])),
    st.integers(2, 256),
    st.sampled_from(["prevalence", "variability"]),
)
def test_any_sounds_give_filters_that_span_the_range_and_each_hold_a_bin(sounds, filters, method):
    corners = fitted_corners(sounds, FINE, filters, method)
    assert (len(corners), corners[0], corners[-1]) == (filters + 2, 62.5, 16000)
    assert np.diff(corners).min() > 33


def test_nmfcc_on_the_mel_scale_is_mfcc():
    mels = np.linspace(*(1125 * np.log1p(edge / 700) for edge in (62.5, 8000)), 14)
    corners = 700 * np.expm1(mels / 1125)
    found = mpeg7audio.describe(
        noise(0.3), 44100, descriptors="mfcc,nmfcc", filters=12, corners=corners
    )
    assert found["nmfcc"].values.shape == (28, 11)
    assert np.allclose(found["nmfcc"].values, found["mfcc"].values, atol=1e-4)


def test_a_description_holds_the_scale_that_was_fitted_to_its_recording(cli, assert_official):
    sound = tone(frequency=10_000) + noise() / 100
    found = mpeg7audio.describe(sound, 44100, descriptors="nmfcc,autocorrelation")
    found.write("a.xml")
    assert_official("a.xml", extended=True)
    assert not mpeg7audio.validate("a.xml").findings
    assert mpeg7audio.read("a.xml").descriptors == found.descriptors
    corners = found["nmfcc"].attributes["corners"]
    assert between(map(float, corners.split()), 9500, 10_500) >= 12
    again = mpeg7audio.describe(sound, 44100, descriptors="nmfcc", corners=corners)
    assert again["nmfcc"] == found["nmfcc"]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"corners": "100,50,200,300"}, UsageError, "rising"),
        ({"corners": "a,b,c,d"}, UsageError, "rising"),
        ({"corners": "100,200,300,400", "filters": 3}, UsageError, "have 5 corners"),
        ({"filters": 1}, UsageError, "between 2 and"),
        ({"filters": 8, "dimensions": 8}, UsageError, "at most 7"),
        ({"corners": "100,200,300,9000"}, InputError, "only up to 4000 Hz"),
    ],
)
def test_impossible_filters_are_refused(options, error, cause):
    with pytest.raises(error, match=cause):
        mpeg7audio.describe(noise(0.1, 8000), 8000, descriptors="nmfcc", **options)


@pytest.mark.parametrize("length", [5, 66, 4000, 81_920 + 30, 200_000])
def test_autocorrelation_is_that_of_the_whole_waveform_about_its_mean(length):
    samples = (tone(25, 8000, 300) + noise(25, 8000) + 0.2)[:length].astype(np.float32)
    centred = samples - samples.mean(dtype=float)
    expected = [centred[lag:] @ centred[:-lag] / (centred @ centred) for lag in range(2, 67)]
    found = mpeg7audio.describe(samples, 8000, descriptors="autocorrelation")
    assert np.allclose(found["autocorrelation"].values, expected, atol=1e-6)


@pytest.mark.parametrize("level", [0.0, 0.3])
def test_a_constant_signal_gives_finite_cepstra_and_no_correlation(level):
    found = mpeg7audio.describe(np.full(900, level), 8000, descriptors="nmfcc,autocorrelation")
    assert np.isfinite(found["nmfcc"].values).all()
    assert not found["autocorrelation"].values.any()
