"""Pauses: in digital silence, in noise, and not in soft music."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import known_signals as known
from benchmarks.real import pauses as noisy
from mpeg7audio import describe
from mpeg7audio.descriptors.level import pauses
from tests.recordings import noise, tone

RATE = 16000
GAPS = (0.35, 1.2, 0.5, 0.8, 0.4, 2.0)


def silences(samples, rate=44100):
    found = describe(samples, rate, descriptors="silence")["silence"]
    return [(float(segment.start), float(segment.end)) for segment in found]


@cache
def talk():
    """Phrases of 2 s with GAPS between them, and when each gap starts and ends."""
    phrases = known.syllables(2 * len(GAPS) + 2)[0].reshape(-1, 2 * RATE)
    parts = [
        np.pad(each, (0, round(gap * RATE))) for each, gap in zip(phrases, (*GAPS, 0), strict=True)
    ]
    ends = np.cumsum(np.add(GAPS, 2))
    return np.concatenate(parts), np.column_stack([ends - GAPS, ends])


def under_noise(samples, kind="white", snr=20):
    added = noisy.noise(kind, len(samples), RATE, np.random.default_rng(0))
    return samples + 0.08 * 10 ** (-snr / 20) * added


def test_silences_are_quiet_stretches_of_at_least_300_ms():
    hiss = noise(0.6) / 100
    parts = [hiss, tone(0.5), np.zeros(8820), tone(0.5), hiss + 0.2, tone(0.1), np.zeros(13300)]
    assert silences(np.concatenate(parts)) == [(0, 0.6), (1.8, 2.4), (2.5, 2.5 + 13300 / 44100)]


def test_steady_noise_is_not_silence_however_quiet_the_recording():
    assert silences(np.append(noise() / 100, np.zeros(22050))) == [(1, 1.5)]
    assert silences(noise(3)) == []


def test_confidence_in_a_silence_grows_with_its_depth():
    samples = np.concatenate([noise(0.5) / 2.5, tone(0.6), np.zeros(22050)])
    hiss, nothing = (s.silence for s in describe(samples, 44100, descriptors="silence")["silence"])
    assert 0.5 < hiss.confidence < 0.7
    assert (nothing.confidence, nothing.min_duration) == (1, Fraction(3, 10))


@pytest.mark.parametrize("kind", ["white", "pink", "brown", "hum and hiss"])
@pytest.mark.parametrize("gain", [1, 0.05])
def test_pauses_are_found_in_noise_20_db_under_the_speech(kind, gain):
    samples, gaps = talk()
    found = np.array(silences(gain * under_noise(samples, kind), RATE))
    np.testing.assert_allclose(found, gaps, atol=0.3)
    assert (found[:, 0] >= gaps[:, 0] - 0.02).all()
    assert (found[:, 1] <= gaps[:, 1] + 0.02).all()


def test_the_floor_follows_a_change_of_tape():
    samples, gaps = talk()
    reels = under_noise(samples, snr=45), under_noise(samples, snr=18)
    found = silences(np.concatenate(reels), RATE)
    np.testing.assert_allclose(found, np.vstack([gaps, gaps + len(samples) / RATE]), atol=0.2)


def test_a_leader_of_digital_silence_and_a_crackle_hide_no_pause():
    samples, gaps = talk()
    tape = under_noise(samples[: 7 * RATE])
    tape[round(gaps[1].mean() * RATE)] += 0.5
    found = silences(np.pad(tape, (RATE, 0)), RATE)
    np.testing.assert_allclose(found, [(0, 1), *(gaps[:2] + 1)], atol=0.2)


def test_a_long_gap_is_silent_far_from_any_sound(monkeypatch):
    monkeypatch.setattr(pauses, "STEP", 700)
    phrase = talk()[0][: 2 * RATE]
    found = silences(under_noise(np.concatenate([phrase, np.zeros(40 * RATE), phrase])), RATE)
    np.testing.assert_allclose(found, [(2, 42)], atol=0.2)


@pytest.mark.parametrize("level", [-25, -45])
def test_a_soft_passage_is_not_silence_but_the_rest_in_it_is(level):
    music = known.legato(50, RATE, 18)
    music[3 * RATE : 15 * RATE] *= 10 ** (level / 20)
    music[9 * RATE : 10 * RATE] = 0
    found = silences(under_noise(music, snr=18 - level), RATE)
    np.testing.assert_allclose(found, [(9, 10)], atol=0.2)


@given(
    parts=st.lists(
        st.tuples(st.integers(1, 1500), st.sampled_from([0, 1e-3, 0.02, 1])), min_size=1
    ),
    rate=st.sampled_from([1000, 1050, 11025]),
)
def test_silences_are_long_enough_in_order_and_cover_all_digital_silence(parts, rate):
    gains = np.concatenate([np.full(ms * rate // 1000, gain) for ms, gain in parts[:8]])
    found = np.reshape(silences(gains * noise(1, len(gains)), rate), (-1, 2))
    assert (np.diff(found.ravel()) >= 0).all()
    assert (found[:, 1] - found[:, 0] > 0.3 - 1e-9).all()
    for start, end in noisy.runs(gains == 0) / rate:
        if end - start > 0.6:
            assert any(first <= (start + end) / 2 <= stop for first, stop in found)
