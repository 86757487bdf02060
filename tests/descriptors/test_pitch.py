"""The fundamental, harmonicity and harmonic timbre, on tones that are known."""

from fractions import Fraction

import numpy as np
import pytest

from benchmarks import known_signals as known
from benchmarks.descriptor_accuracy import pitch_share
from mpeg7audio import UsageError, describe
from mpeg7audio.descriptors.pitch import tracking
from tests.recordings import noise, tone


def coloured(slope, seconds=2):
    """Noise whose power falls as frequency to the power of -slope."""
    spectrum = np.fft.rfft(noise(seconds))
    samples = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 1) ** (slope / 2))
    return 0.1 * samples / samples.std()


@pytest.mark.parametrize("timbre", known.TIMBRES)
@pytest.mark.parametrize("condition", [{}, {"vibrato": 0.03, "snr": 20}], ids=["plain", "hard"])
def test_pitch_is_within_one_percent_from_50_to_2000_hz(timbre, condition):
    shares = [pitch_share(f, timbre, 44100, 7, **condition) for f in np.geomspace(50, 2000, 7)]
    assert np.mean(shares) >= 0.98
    assert min(shares) >= 0.95


@pytest.mark.parametrize("rate", [8000, 11025, 48000, 192000])
def test_pitch_does_not_depend_on_the_sample_rate(rate):
    assert min(pitch_share(f, "sawtooth", rate, 0) for f in (55, 440, 1900)) >= 0.98


def test_frames_without_a_pitch_hold_zero_with_weight_zero():
    samples = np.concatenate([np.zeros(22050), tone(0.5, frequency=330), noise(0.5)])
    found = describe(samples + 0.1, 44100, descriptors="fundamental")["fundamental"]
    np.testing.assert_allclose(found.values[53:94], 330, rtol=1e-3)
    assert found.weights[53:94].min() > 0.95
    for unvoiced in (slice(47), slice(103, None)):
        assert not found.values[unvoiced].any()
        assert not found.weights[unvoiced].any()


@pytest.mark.parametrize(
    "samples",
    [noise(2), np.full(9000, 0.3), tone(frequency=9000), tone(frequency=20)],
    ids=["noise", "constant", "too high", "too low"],
)
def test_a_sound_without_a_pitch_in_range_gets_a_note_and_no_number(samples):
    description = describe(samples, 44100, descriptors="fundamental,timbre")
    assert "fundamental" not in description
    assert "harmonic_spectral_centroid" not in description
    assert any(note.startswith("no fundamental") for note in description.notes)


@pytest.mark.parametrize("slope", [1, 2])
def test_rumbling_noise_is_seldom_taken_for_a_pitch(slope):
    description = describe(coloured(slope, 5), 44100, descriptors="fundamental")
    assert "fundamental" not in description or (description["fundamental"].values > 0).mean() < 0.03


@pytest.mark.parametrize("rate", [8000, 44100])
def test_harmonic_ratio_is_the_periodic_share_of_the_power(rate):
    for snr, share in ((None, 1), (10, 10 / 11), (0, 0.5)):
        samples, _ = known.tone(233, rate=rate, snr=snr)
        ratio = describe(samples, rate, descriptors="harmonicity")["harmonic_ratio"].values
        assert np.median(ratio) == pytest.approx(share, abs=0.04)
        assert snr is not None or ratio.min() > 0.95


def test_noise_has_no_harmonic_part_even_on_a_dc_offset():
    found = describe(noise() + 0.5, 44100, descriptors="harmonicity")["harmonicity"]
    assert found["harmonic_ratio"].values.max() < 0.2
    assert set(found["upper_limit_of_harmonicity"].values) == {-5}


def test_upper_limit_of_harmonicity_is_where_harmonics_give_way_to_noise():
    samples, _ = known.tone(200, "bright", snr=20)
    found = describe(samples, 44100, descriptors="harmonicity")["upper_limit_of_harmonicity"]
    # The tenth and last harmonic is at 2 kHz, one octave above 1 kHz.
    assert np.median(found.values) == pytest.approx(1, abs=0.13)


def test_harmonic_centroid_and_spread_follow_from_the_amplitudes():
    samples, _ = known.tone(300, "bright")
    timbre = describe(samples, 44100, descriptors="timbre")["timbre"]
    hertz = 300 * np.arange(1, 11)
    assert timbre["spectral_centroid"].values == pytest.approx(hertz.mean(), rel=0.01)
    assert timbre["harmonic_spectral_spread"].values == pytest.approx(hertz.std() / 1650, rel=0.1)
    # Leakage into the 63 empty harmonics pulls an amplitude-weighted centroid upwards.
    assert 1650 <= timbre["harmonic_spectral_centroid"].values < 1850
    assert timbre["harmonic_spectral_variation"].values < 1e-3


def pitches(samples, rate=44100, **options):
    return describe(samples, rate, descriptors="fundamental", **options)["fundamental"].values


@pytest.mark.parametrize("pitch", [31, 41.2, 62.5, 125, 500, 4186])
def test_a_double_bass_and_a_piccolo_need_no_option(pitch):
    np.testing.assert_allclose(pitches(known.tone(pitch, snr=30)[0])[3:-3], pitch, rtol=0.005)


@pytest.mark.parametrize("voice", [75, 120, 230])
def test_a_voice_is_followed_and_its_hisses_have_no_pitch(voice):
    samples, truth = known.syllables(6, voice)
    found = pitches(samples, 16000)
    truth = truth[240::160][: len(found)]
    both = (found > 0) & (truth > 0)
    assert both.sum() > 0.9 * np.count_nonzero(truth)
    assert np.mean(np.abs(found[both] / truth[both] - 1) < 0.03) > 0.97
    assert found.max() < 1.5 * voice
    assert np.mean(found[truth == 0] > 0) < 0.2


def test_hum_in_the_pauses_of_a_voice_is_not_its_pitch():
    phrase = known.syllables(1.5)[0]
    samples = np.concatenate([phrase, np.zeros(16000), phrase])
    found = pitches(samples + known.tone(50, rate=16000, seconds=4)[0] / 50, 16000)
    assert not found[155:245].any()


def test_the_range_moves_with_the_recording_and_lets_a_tune_leap():
    tune = [41, 55, 41, 82, 41, 2000, 3000, 2000, 220, 440, 220, 880, 220]
    found = pitches(np.concatenate([known.tone(f, seconds=0.25, snr=30)[0] for f in tune]))
    np.testing.assert_allclose(found[11::25], tune, rtol=0.01)


def test_a_moment_of_doubled_period_does_not_drop_the_pitch_or_move_harmonicity_off_it():
    samples = known.tone(200, snr=25)[0]
    samples[22050:23800] += 0.035 * np.sin(2 * np.pi * 100 * np.arange(1750) / 44100)
    found = describe(samples, 44100, descriptors="fundamental,harmonicity")
    np.testing.assert_allclose(found["fundamental"].values, 200, rtol=0.02)
    # At twice the period, the frame would repeat as well as its neighbours do.
    assert found["harmonic_ratio"].values[51] < 0.95 < found["harmonic_ratio"].values[40]


def test_a_range_picks_one_of_two_voices_and_is_stated():
    samples = tone(frequency=110, amplitude=0.1) + tone(frequency=220)
    assert np.median(pitches(samples, pitch_range="150,300")) == pytest.approx(220, rel=0.01)
    found = describe(samples, 44100, descriptors="fundamental", pitch_range=(60, 150))[
        "fundamental"
    ]
    np.testing.assert_allclose(found.values, 110, rtol=0.01)
    assert found.attributes == {"loLimit": 60, "hiLimit": 150}


@pytest.mark.parametrize("frequency", [40, 1000])
def test_a_tone_outside_the_range_has_no_pitch_inside_it(frequency):
    found = describe(
        known.tone(frequency)[0], 44100, descriptors="fundamental", pitch_range="60,600"
    )
    assert found.notes == ("no fundamental: no frame has a pitch between 60 and 600 Hz",)


@pytest.mark.parametrize("text", ["600", "600,60", "1,100", "60,9000", "a,b", "nan,100", 5])
def test_a_range_must_be_two_rising_pitches(text):
    with pytest.raises(UsageError, match="pitch-range must be"):
        describe(noise(), 44100, pitch_range=text)


@pytest.mark.parametrize("hop", [Fraction(7, 10_000), Fraction(1, 40), Fraction(1, 8)])
def test_any_hop_gives_the_pitch_at_the_centre_of_each_of_its_frames(hop):
    samples, true_pitch = known.tone(300, vibrato=0.03)
    found = describe(samples, 44100, descriptors="fundamental,centroid", hop=hop)
    centres = found["centroid"].times + max(0.03, float(hop)) / 2
    np.testing.assert_allclose(found["fundamental"].values, true_pitch(centres), rtol=0.004)


def test_tracking_in_blocks_changes_nothing(monkeypatch):
    samples = known.syllables(30)[0]
    whole = pitches(samples, 16000)
    monkeypatch.setattr(tracking, "BLOCK", 5 * tracking.CELL)
    np.testing.assert_array_equal(pitches(samples, 16000), whole)
