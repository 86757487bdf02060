"""Sounds that are hard to tell apart, and indexes of them."""

from dataclasses import replace

import numpy as np

import mpeg7audio
from tests.recordings import tone

RATE = 16000


def tune(seconds, seed):
    """Notes that differ from another seed's only in their order."""
    pitches = 220 * 2 ** (np.random.default_rng(seed).integers(0, 24, 4 * seconds) / 12)
    fade = np.exp(-np.linspace(0, 2, RATE // 4))
    notes = (sum(tone(0.25, RATE, k * pitch, 0.2 / k) for k in (1, 2, 3)) for pitch in pitches)
    return np.concatenate([note * fade for note in notes])


def cut(sound, start, seconds):
    return sound[round(start * RATE) : round((start + seconds) * RATE)]


def index_of(path, rate=RATE, /, **sounds):
    """An index in which each sound has its keyword as its name."""
    described = (
        replace(mpeg7audio.describe(sound, rate, descriptors="envelope"), source=name)
        for name, sound in sounds.items()
    )
    assert mpeg7audio.index(described, path).errors == []
    return path
