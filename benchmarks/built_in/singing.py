"""Speech made into singing, since few songs are openly licensed.

The WORLD vocoder (`pip install pyworld`) holds each voiced stretch for some notes of a random tune.
"""

import numpy as np

from benchmarks.programmes import RATE, at_level

FRAME_MS = 10
SCALE = np.array([-5, -3, -1, 0, 2, 4, 5, 7, 9, 11, 12])
BEAT_FRAMES = (16, 40)
BEATS = (1, 1, 1, 2, 2, 3, 4)
# So many voiced frames of speech become one note.
SYLLABLE_FRAMES = 14


def sung(speech, random):
    """About twice as long as the speech."""
    import pyworld

    speech = speech.astype(float)
    pitch, times = pyworld.dio(speech, RATE, frame_period=FRAME_MS)
    if np.count_nonzero(pitch) < SYLLABLE_FRAMES:
        return np.zeros(0)
    spectrum = pyworld.cheaptrick(speech, pitch, times, RATE)
    frames, semitones = _tune(pitch > 0, random)
    glide = np.convolve(np.pad(semitones, 3, "edge"), np.hanning(7) / 3, "valid")
    seconds = np.arange(len(frames)) * FRAME_MS / 1000
    vibrato = random.uniform(0, 0.6) * np.sin(2 * np.pi * random.uniform(4.5, 6.5) * seconds)
    key = min(np.median(pitch[pitch > 0]) * random.uniform(1, 1.5), 400)
    is_voiced = pitch[frames] > 0
    melody = key * 2 ** ((glide + vibrato) / 12) * is_voiced
    # A singer holds the level of a note more evenly than a speaker does.
    held = spectrum[frames]
    power = held.sum(axis=1, keepdims=True)
    held[is_voiced] *= (np.median(power[is_voiced]) / power[is_voiced]) ** 0.6
    breath = np.where(is_voiced[:, np.newaxis], np.linspace(0.01, 0.3, held.shape[1]), 1.0)
    return at_level(pyworld.synthesize(melody, held, breath, RATE, FRAME_MS))


def _tune(is_voiced, random):
    """For each sung frame, the spoken frame that it is from and its note."""
    beat, degree = random.uniform(*BEAT_FRAMES), len(SCALE) // 2
    frames, semitones = [], []
    for run in np.split(np.arange(len(is_voiced)), np.flatnonzero(np.diff(is_voiced)) + 1):
        if not is_voiced[run[0]] or len(run) < 4:
            parts = [run[: random.choice([8, 8, 8, 40])]]
        else:
            syllables = np.array_split(run, max(len(run) // SYLLABLE_FRAMES, 1))
            lengths = np.round(beat * random.choice(BEATS, len(syllables))).astype(int)
            parts = [s[np.arange(n) * len(s) // n] for s, n in zip(syllables, lengths, strict=True)]
        for part in parts:
            degree = np.clip(degree + random.integers(-2, 3), 0, len(SCALE) - 1)
            frames += list(part)
            semitones += [SCALE[degree]] * len(part)
    return np.array(frames), np.array(semitones, float)


def mixed(front, back, decibels):
    """`back` lies so many dB under `front`, and repeats if it is shorter."""
    return at_level(at_level(front) + at_level(np.resize(back, len(front)), -23 - decibels))
