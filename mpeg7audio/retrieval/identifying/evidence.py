"""Whether two stretches that are lined up hold the same sound, or only like sound.

Other music with the same beat agrees in what all bands do together, so that is left out. Another
tune on the same instrument agrees in some notes by chance. How far chance goes differs much from
sound to sound, so it is measured on these very stretches, with one of them moved across the bands.
The evidence is their agreement in deviations of that chance. It is less if both are little but one
pulse in the same few bands, as any two pieces with a bass line at one tempo are.
"""

import math

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import BANDS
from mpeg7audio.retrieval.identifying.outlines import COSINES

# Agreement is judged in moments of 0.24 s.
MOMENT_FRAMES = 8
# A moment with less than this energy for each number is partly silent, and counts for less.
FULL_ENERGY = 0.3
# The broadest cosine terms across the bands, which are left out.
BROAD_TERMS = 3
# One of these shares of each frame is taken off the next. Quick changes are the least alike by
# chance, and they survive speech best. Slow ones survive noise best.
EMPHASES = (0.2, 0.45)
# Concentration is measured in parts of about 5 s. Sound of all kinds has about this much.
PART_FRAMES, USUAL_CONCENTRATION = 166, 1.3
# Chance lasts as a note does, so it is measured over so many moments in a row.
LASTING, LEAST_CHANCE = 3, 0.09
# Where it is more than usual, a few notes make it, and its tail is longer too: by this exponent.
USUAL_CHANCE, TAIL = 0.15, 0.35
# Like music goes on agreeing a little for minutes. So no match counts as more moments than these.
MOST_MOMENTS = 40

_FINE = (COSINES[:, BROAD_TERMS:] @ COSINES[:, BROAD_TERMS:].T).astype(np.float32)
_BANDS = np.arange(BANDS)
# Each band's partner: first itself, and then at each distance but the nearest, round in a circle.
_PARTNERS = (_BANDS + np.array([0, *range(2, BANDS - 1)])[:, np.newaxis]) % BANDS


def evidence(ours: Array, theirs: Array) -> float:
    """For two stretches of frames by bands."""
    weights = sounding_moments(ours, theirs)
    if weights.sum() < 1:
        return 0.0
    ours, theirs = fine(ours), fine(theirs)
    pairs = ((_emphasised(ours, each), _emphasised(theirs, each)) for each in EMPHASES)
    return max(_deviations(*pair, weights) / math.sqrt(_concentration(*pair)) for pair in pairs)


def _deviations(ours: Array, theirs: Array, weights: Array) -> float:
    """Their agreement in deviations of chance. `weights` are those of their moments."""
    count = float(weights.sum())
    ours, theirs = in_moments(ours), in_moments(theirs)
    products = (ours.transpose(0, 2, 1) @ theirs)[:, _BANDS, _PARTNERS].sum(axis=2)
    scales = weights / np.sqrt(_energies(ours) * _energies(theirs) + 1e-6)
    correlations = products * scales[:, np.newaxis]
    agreement = min(float(correlations[:, 0].sum()) / count, 0.98)
    # No like sound comes near 1, so there even a second of it is enough.
    agreement /= np.sqrt(1 - agreement**6)
    counted = count / np.hypot(1, count / MOST_MOMENTS)
    return float(agreement * np.sqrt(counted) / _chance(correlations[:, 1:], count))


def sounding_moments(ours: Array, theirs: Array) -> Array:
    """The `moment_weights` of two stretches of frames."""
    return moment_weights(_energies(in_moments(ours)), _energies(in_moments(theirs)))


def fine(rows: Array) -> Array:
    """Frames without what all their bands do together."""
    without: Array = rows @ _FINE
    return without


def in_moments(rows: Array) -> Array:
    """Moments by frames by columns. The last is filled with zeros."""
    filling = np.zeros((-len(rows) % MOMENT_FRAMES, rows.shape[1]), rows.dtype)
    return np.concatenate([rows, filling]).reshape(-1, MOMENT_FRAMES, rows.shape[1])


def moment_weights(our_energies: Array, their_energies: Array) -> Array:
    """1, or less down to 0 where both are silent."""
    louder = np.maximum(our_energies, their_energies)
    weights: Array = np.minimum(louder / (FULL_ENERGY * BANDS * MOMENT_FRAMES), 1)
    return weights


def _energies(moments: Array) -> Array:
    energies: Array = np.einsum("mfb,mfb->m", moments, moments)
    return energies


def _emphasised(rows: Array, share: float) -> Array:
    emphasised = rows.copy()
    emphasised[1:] -= share * rows[:-1]
    return emphasised


def _concentration(ours: Array, theirs: Array) -> float:
    """How much more than usual the two change in the same bands at the same rates."""
    count = max(round(len(ours) / PART_FRAMES), 1)
    length = len(ours) // count
    parts = np.array([ours, theirs])[:, : count * length].reshape(2, count, length, BANDS)
    our_power, their_power = np.square(abs(np.fft.rfft(parts, axis=2))).reshape(2, count, -1)
    together = np.vecdot(our_power, their_power).sum()
    if_even = our_power.mean(axis=1) @ their_power.sum(axis=1)
    return math.sqrt(max(together / (if_even + 1e-9), 1)) / USUAL_CONCENTRATION


def _chance(correlations: Array, count: float) -> float:
    """The deviation for one moment, from moments by the ways of moving one stretch."""
    sums = np.zeros((len(correlations) + LASTING - 1, correlations.shape[1]), np.float32)
    for later in range(LASTING):
        sums[later : later + len(correlations)] += correlations
    variance = np.vdot(sums, sums) / (LASTING * count * correlations.shape[1])
    deviation = max(float(np.sqrt(variance)), LEAST_CHANCE)
    return float(deviation * max(deviation / USUAL_CHANCE, 1) ** TAIL)
