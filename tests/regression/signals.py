"""Sounds that reach what samples/ does not: each steps across thresholds, so a moved one shows.

Each function gives samples at RATE. RandomState's numbers are the same in every NumPy release.
"""

import numpy as np

RATE = 16000


def times(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def noise(seconds, seed=0):
    return np.random.RandomState(seed).standard_normal(round(seconds * RATE))


def tone(seconds, frequency):
    return np.sin(2 * np.pi * frequency * times(seconds))


def drums():
    """Slow, fast, and fast with accents. It is long enough to be measured in several stretches."""
    bars = []
    for tempo, accents in ((97, [1]), (205, [1]), (204, [1, 0.27]), (208, [1, 0.22])):
        beats, since = np.divmod(times(8), 60 / tempo)
        bars.append(np.take(accents, beats.astype(int), mode="wrap") * np.exp(-40 * since))
    return 0.2 * np.concatenate(bars) * noise(32) + 0.002 * tone(32, 47)


def pauses():
    """Pauses about as long as the shortest silence, and then ever further above the floor."""
    gaps = [(seconds, -90) for seconds in (0.29, 0.3, 0.31)]
    gaps += [(0.6, level) for level in (-45, -35, -25, -24.5, -22, -10)]
    parts = []
    for seed, (seconds, level) in enumerate(gaps * 2):
        hiss = 0.1 * 10 ** (level / 20) * noise(seconds, seed)
        parts += [0.14 * tone(0.4, 500) * np.hanning(round(0.4 * RATE)) ** 0.5, hiss]
    return np.concatenate(parts)


def drowning():
    """A tone that noise slowly covers, on a DC offset."""
    return 0.1 * tone(3, 220) + np.linspace(0.07, 0.25, 3 * RATE) * noise(3) + 0.2


def swell():
    """A note that creeps past the level at which an attack starts, and then rises quickly."""
    level = np.interp(times(1.5), [0, 1, 1.1, 1.2, 1.5], [0.019, 0.021, 1, 0.5, 0])
    return 0.5 * level * tone(1.5, 400)


def graded_faults():
    """Clicks, holds, drop-outs and flat tops, from too slight to report to plain."""
    clicks = 0.002 * tone(1.5, 300) + 1e-4 * noise(1.5)
    clicks[1000::1000] += np.geomspace(0.004, 0.007, 23)
    runs = np.round(0.002 * noise(1.5, 1) * 32768) / 32768
    for number, first in enumerate(range(500, 8000, 500)):
        runs[first : first + 2 + number] = runs[first]
    for gap, first in zip(range(76, 92, 2), range(9000, 17000, 1000), strict=True):
        runs[first : first + 20] = runs[first + 20 + gap : first + 40 + gap] = 0
    limits = np.geomspace(0.027, 0.036, 10).repeat(round(0.15 * RATE))
    tops = np.clip(1.1 * limits * tone(1.5, 310), -limits, limits)
    return np.array([clicks, runs, tops])


def nearly_mono(correlation):
    shared = noise(0.5)
    other = correlation * shared + np.sqrt(1 - correlation**2) * noise(0.5, 1)
    return 0.1 * np.array([shared, other])


def opposed(share):
    """Channels whose sum has this share of the energy that unrelated ones would give."""
    left = 0.3 * tone(0.2, 500)
    quadrature = 0.3 * np.cos(2 * np.pi * 500 * times(0.2))
    right = (share - 1) * left + np.sqrt(1 - (share - 1) ** 2) * quadrature
    return np.array([1.001 * left, right])
