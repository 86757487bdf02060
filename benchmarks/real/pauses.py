"""Utterances with pauses between them, under noise. The pauses are known from before the noise."""

import numpy as np

from benchmarks.real.speech import RATE, SPEAKERS
from benchmarks.real.store import Clip, cached, data_set, debian, decode

BLOCK = RATE // 100
SECONDS = 90
# In blocks: the shortest pause and the longest that is put in.
SHORTEST, LONGEST = 30, 150
# An utterance lasts from its first block within this many dB of its loudest, to its last.
SPEECH_RANGE = 35
SNR = 20
NOISES = ("white", "pink", "brown", "hum and hiss", "rain", "no noise")
DIGIT_SPEAKERS = {True: ("george", "lucas", "theo"), False: ("jackson", "nicolas", "yweweler")}


def runs(flags):
    """The first and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def coloured(count, slope, rate, random):
    """Noise whose power falls as frequency to the power of -slope, from 20 Hz."""
    hertz = np.maximum(np.fft.rfftfreq(count, 1 / rate), 20)
    samples = np.fft.irfft(np.fft.rfft(random.normal(size=count)) / hertz ** (slope / 2), count)
    return samples / samples.std()


def noise(kind, count, rate, random):
    """With a power of 1."""
    if kind == "no noise":
        return np.zeros(count)
    if kind == "rain":
        rows = [row for row in data_set("esc10") if row["label"] == "rain"]
        samples = np.resize(decode(rows[random.integers(len(rows))]["file"], rate), count)
    elif kind == "hum and hiss":
        phase = 2 * np.pi * random.choice([50, 60]) * np.arange(count) / rate
        samples = (
            sum(np.sin(k * phase) / k for k in range(1, 8)) + coloured(count, 0, rate, random) / 3
        )
    else:
        samples = coloured(count, NOISES.index(kind), rate, random)
    return samples / samples.std()


def _utterance(path):
    """Its samples at a power of 1, and whether each block lies in a pause of its own."""
    samples = decode(path, RATE)
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    power = blocks.var(axis=1)
    sounding = power > power.max() * 10 ** (-SPEECH_RANGE / 10)
    is_pause = np.zeros(len(power), bool)
    for first, stop in runs(~sounding):
        is_pause[first:stop] = stop - first >= SHORTEST
    kept = slice(sounding.argmax(), len(power) - sounding[::-1].argmax())
    return blocks[kept].ravel() / np.sqrt(power[sounding].mean()), is_pause[kept]


def _speakers(tuning):
    for name, (pattern, side) in SPEAKERS.items():
        paths = sorted(debian().glob(pattern))
        if side == tuning and len(paths) > 1:
            yield name, "sentences", paths
    for name in DIGIT_SPEAKERS[tuning]:
        rows = [row for row in data_set("spoken-digits") if row["speaker"] == name]
        yield name, "single words", [row["file"] for row in rows[::5]]


@cached
def noisy_speech(tuning):
    """Each speaker under each noise. The truth says for every 10 ms whether it is a pause."""
    random = np.random.default_rng(int(tuning))
    for name, group, paths in _speakers(tuning):
        parts = []
        for path in paths:
            gap = random.integers(SHORTEST, LONGEST)
            parts += [_utterance(path), (np.zeros(gap * BLOCK), np.ones(gap, bool))]
            if sum(len(samples) for samples, _ in parts) > SECONDS * RATE:
                break
        clean, is_pause = map(np.concatenate, zip(*parts, strict=True))
        for kind in NOISES:
            samples = clean + noise(kind, len(clean), RATE, random) * 10 ** (-SNR / 20)
            yield Clip(name, f"{group}, {kind}", np.float32(0.07 * samples), RATE, is_pause)
