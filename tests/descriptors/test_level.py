"""Power, waveform, the attack, and the spectral descriptors' edge cases."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpeg7audio import UsageError, describe
from tests.recordings import noise, tone


@given(
    rate=st.sampled_from([8000, 11025, 22050, 44100]),
    hop=st.integers(1, 120),
    count=st.integers(1, 9000),
)
def test_power_and_waveform_are_those_of_plain_blocks(rate, hop, count):
    samples = noise(1, 9000)[:count]
    edges = [edge for n in range(count + 1) if (edge := n * hop * rate // 1000) <= count]
    blocks = np.split(samples, edges[1:])[:-1] or [samples]
    found = describe(samples, rate, descriptors="power,waveform", hop=f"{hop}ms")
    np.testing.assert_allclose(found["power"].values, [np.mean(b**2) for b in blocks], rtol=1e-5)
    np.testing.assert_array_equal(found["waveform"].values, [(b.min(), b.max()) for b in blocks])


def test_centroid_and_spread_of_two_tones_two_octaves_apart():
    samples = tone(frequency=1000) + tone(frequency=4000)
    found = describe(samples, 44100, descriptors="centroid,spread")
    np.testing.assert_allclose([found["centroid"].values, found["spread"].values], 1, atol=2e-3)
    assert found["centroid"].weights is None


def test_silent_frames_have_no_centroid():
    found = describe(np.append(np.zeros(4410), tone(0.1)), 44100, descriptors="centroid")
    assert found["centroid"].weights.tolist() == [0] * 8 + [1] * 10


@pytest.mark.parametrize(("rate", "bands"), [(8000, 15), (16000, 19), (24000, 21), (96000, 24)])
def test_flatness_stays_within_nyquist(rate, bands):
    assert describe(noise(0.2, rate), rate, descriptors="flatness")["flatness"].vector_size == bands


def test_flatness_edges_are_rounded_down_to_quarter_octaves():
    found = describe(noise(0.2), 44100, descriptors="flatness", lo_edge=550, hi_edge=2100)
    assert found["flatness"].attributes == {"loEdge": 500, "hiEdge": 2000}
    none = describe(noise(0.2), 44100, descriptors="flatness", hi_edge=250)
    assert "flatness" not in none
    assert none.notes[0].startswith("no flatness")


def test_a_signature_summarises_the_flatness_of_30_ms_frames_whatever_the_hop():
    samples = noise(2.5, 22050)
    frames = describe(samples, 22050, descriptors="flatness", hop="30ms", hi_edge=4000)["flatness"]
    runs = frames.values[:64].reshape(2, 32, 16)
    for options in ({}, {"hop": "7ms"}, {"hop": "100ms", "hi_edge": 2000}):
        signature = describe(samples, 22050, **options)["signature"]
        np.testing.assert_allclose(signature.fields["mean"], runs.mean(axis=1), atol=1e-5)
        np.testing.assert_allclose(signature.fields["variance"], runs.var(axis=1), atol=1e-5)


def test_a_clip_too_short_for_a_signature_gets_a_note():
    assert "signature" in describe(noise(0.96), 44100)
    short = describe(noise(0.95), 44100)
    assert "signature" not in short
    assert short.notes == ("no signature: it takes 0.96 s of sound",)


def test_a_signature_has_settings_of_its_own():
    signature = describe(noise(), 44100, signature_run=4, signature_hi_edge=1000)["signature"]
    assert signature.values.shape == (8, 8)
    with pytest.raises(UsageError, match="2, 4, 8"):
        describe(noise(), 44100, signature_run=30)
    with pytest.raises(UsageError, match="between 500 and 16000"):
        describe(noise(), 44100, signature_hi_edge=400)


def test_attack_and_temporal_centroid_of_a_triangle():
    shape = np.interp(np.arange(88200) / 44100, [0.2, 0.7, 1.8], [0, 1, 0])
    timbre = describe(shape * tone(2), 44100, descriptors="timbre")["timbre"]
    assert 10 ** timbre["log_attack_time"].values == pytest.approx(0.49, abs=0.01)
    assert timbre["temporal_centroid"].values == pytest.approx((0.2 + 0.7 + 1.8) / 3, abs=1e-3)


@pytest.mark.parametrize("frequency", [110, 261.6, 1000])
def test_a_steady_tone_has_no_attack(frequency):
    found = describe(tone(frequency=frequency), 44100, descriptors="timbre")
    assert "log_attack_time" not in found
    assert found.notes == ("no log attack time: the sound is steady from its start",)
