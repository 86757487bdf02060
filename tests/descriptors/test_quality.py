"""AudioSignalQuality: the values for each channel, and the error events."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from benchmarks import known_signals as known
from benchmarks.descriptor_accuracy import is_found, recordings
from mpeg7audio import describe
from mpeg7audio.analysis import extraction
from mpeg7audio.descriptors.quality import faults
from tests.recordings import encode, noise, tone


def quality(samples, **options):
    return describe(np.array(samples), 44100, descriptors="quality", **options)


def filtered(samples, response):
    spectrum = np.fft.rfft(samples)
    return np.fft.irfft(spectrum * response(np.fft.rfftfreq(len(samples), 1 / 44100)))


def music(seconds=1.0):
    return known.tone(220, seconds=seconds, snr=40)[0]


def events(samples):
    found = quality(samples).events
    return [(e.error_class, e.channel, e.start * 44100, e.duration * 44100) for e in found]


def test_noise_level_offset_and_bandwidth_are_per_channel():
    stepped = tone(frequency=1000) * np.repeat([1, 0.01], 22050)
    narrow = filtered(noise(), lambda hertz: hertz < 6000)
    found = quality([stepped, narrow, 0.8 * tone(frequency=1000) + 0.1])
    # A sine has half the power of its peak, and the quiet half is 40 dB down.
    assert found["background_noise_level"].values[0] == pytest.approx(-43.01, abs=0.05)
    assert found["dc_offset"].values == pytest.approx([0, 0, 0.2], abs=5e-3)
    assert found["bandwidth"].values[1] == pytest.approx(6000, rel=0.05)
    assert quality(noise())["bandwidth"].values[0] > 21500
    assert found["bandwidth"].attributes["channels"] == "1 2 3"


@pytest.mark.parametrize("lag", [0, 3, -40, 12.4, 800])
@pytest.mark.parametrize("polarity", [1, -1])
def test_delay_is_negative_when_the_later_channel_lags(lag, polarity):
    left = filtered(noise(), lambda hertz: hertz < 3000)
    right = polarity / 2 * filtered(left, lambda hertz: np.exp(-2j * np.pi * hertz * lag / 44100))
    found = quality([left, right])
    assert found["relative_delay"].values == pytest.approx([-lag / 44.1], abs=1e-3)
    assert found["relative_delay"].attributes["Reliability"] > 0.95
    assert found["balance"].values == pytest.approx([6.02], abs=0.01)
    mono = abs(lag) <= 5 and polarity == 1
    assert found["balance"].attributes["IsOriginalMono"] == str(mono).lower()
    if not lag:
        assert found["cross_channel_correlation"].values == pytest.approx([polarity], abs=1e-5)


def test_a_periodic_sound_gets_its_shortest_delay():
    left = tone(frequency=500)
    assert quality([left, np.roll(left, 9)])["relative_delay"].values == pytest.approx(
        [-9 / 44.1], abs=2e-3
    )


def test_unrelated_channels_do_not_correlate():
    found = quality([noise(), noise(seed=1)])
    assert abs(found["cross_channel_correlation"].values[0]) < 0.02
    assert found["relative_delay"].attributes["Reliability"] < 0.05


@pytest.mark.parametrize("dead", [0, 1])
def test_a_dead_channel_keeps_its_column_and_is_no_sign_of_mono(dead):
    channels = [noise(), noise()]
    channels[dead] = np.zeros(44100)
    found = quality(channels)
    bandwidth = found["bandwidth"]
    assert (bandwidth.attributes["channels"], bandwidth.attributes["IsOriginalMono"]) == (
        "1 2",
        "false",
    )
    assert (bandwidth.values[dead], bandwidth.values[1 - dead]) == (0, pytest.approx(22050, abs=50))
    assert found["cross_channel_correlation"].values == [0]
    assert found["balance"].values * (1 if dead else -1) > 100
    assert found.notes == (f"channel {dead + 1} is digital silence",)


def test_chosen_channels_keep_their_numbers():
    faulty = music()
    faulty[20000:20100] = 0
    found = quality([faulty, noise(), faulty], channels="2,3")
    assert found["dc_offset"].attributes["channels"] == "2 3"
    assert [(event.error_class, event.channel) for event in found.events] == [("digitalzero", 3)]


def test_a_chosen_track_is_described_in_place_of_the_first(tmp_path):
    second = [tone(frequency=330), tone(frequency=330) / 2]
    path = tmp_path / "two.mka"
    encode(path, tone(frequency=220), codec="flac", form="matroska", second_track=second)
    found = describe(path, descriptors="fundamental,quality", track=2)
    assert np.median(found["fundamental"].values) == pytest.approx(330, rel=1e-3)
    assert found["balance"].values == pytest.approx([6.02], abs=0.01)


@pytest.mark.parametrize("stretch", [1 << 18, 5000, 6007])
def test_each_fault_is_one_event_at_its_samples_wherever_stretches_fall(monkeypatch, stretch):
    monkeypatch.setattr(extraction, "STRETCH_SAMPLES", stretch)
    samples = known.as_16_bits(music(1.5))
    samples[4990:5030] = samples[4990]
    samples[10000] += 0.2
    samples[14999:15002] = -1
    samples[20000:40000] = 0
    samples[50000:50006] = 0
    assert events([music(1.5), samples]) == [
        ("samplehold", 2, 4990, 40),
        ("click", 2, 10000, 1),
        ("digitalclip", 2, 14999, 3),
        ("digitalzero", 2, 20000, 20000),
        ("digitalzero", 2, 50000, 6),
    ]


def test_clipping_that_was_turned_down_afterwards_is_still_clipping():
    swell = 1 + 8 * np.exp(-(((np.arange(44100) - 22050) / 500) ** 2))
    samples = known.as_16_bits(0.4 * np.clip(music() * swell, -0.6, 0.6))
    ((name, _, start, length),) = events(samples)
    assert name == "digitalclip"
    assert 21000 < start < 22050 < start + length < 23100


FAULTLESS = {
    "tone": music(),
    "noise": noise(3),
    "dither": noise() / 3000,
    "8 bits": np.rint(noise() * 30) / 128,
    "low": tone(frequency=30, amplitude=0.05),
    "square": np.sign(tone(frequency=100)) / 2,
    "sawtooth": 0.5 - np.arange(44100) % 400 / 400,
    "padded": np.pad(music() * np.hanning(44100) ** 0.2, 9000),
    "faded": np.concatenate([music() * np.linspace(1, 0, 44100) ** 4, np.zeros(9000), music()[:9]]),
    "repeated": np.repeat(noise(0.25), 4),
}


@pytest.mark.parametrize("name", FAULTLESS)
def test_sound_that_only_resembles_a_fault_is_not_reported(name):
    assert events(known.as_16_bits(FAULTLESS[name])) == []


def test_events_are_capped_with_a_note(monkeypatch):
    monkeypatch.setattr(faults, "MOST_EVENTS", 10)
    monkeypatch.setattr(extraction, "STRETCH_SAMPLES", 7000)
    samples = music()
    samples[(np.arange(44100) % 1000 >= 990) & (np.arange(44100) < 40000)] = 0
    found = quality([samples, music()])
    dropped = [event.start for event in found.events if event.error_class == "digitalzero"]
    assert dropped == [Fraction(1000 * n - 10, 44100) for n in range(1, 6)]
    assert found.notes == (
        "channel 1 has about 40 drop-outs; only the 5 before 0.136 s are listed",
    )
    assert len(found.events) == 5


def test_faults_injected_into_real_recordings_are_found(shared):
    random = np.random.default_rng(5)
    found = [
        is_found(fault, *injected, rate)
        for name in ("esc10", "spoken-digits")
        for _, samples, rate in islice(recordings(name, False, every=12), 20)
        for fault in known.FAULTS
        if (injected := known.inject(samples[: 2 * rate], rate, fault, random))
    ]
    assert len(found) > 120
    assert np.mean(found) >= 0.95
