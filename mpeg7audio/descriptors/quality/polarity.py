"""How two channels agree in the deep bass and in the high treble.

In a wide recording the middle of the spectrum correlates anyhow. Long waves reach both microphones
in step, and so do the sharp edges of panned sounds, so these two ends show the polarity.
"""

import numpy as np

from mpeg7audio.analysis.cutting import Blocks
from mpeg7audio.description.arrays import Array

# The bass is sampled at this rate. Sums of two steps leave what is under about 60 Hz.
BASS_RATE = 200
# The treble is the second difference of samples at about this rate, at one place in so many.
TREBLE_RATE, TREBLE_STRIDE = 44100, 16


def end_correlations(pair: Array, cut: Blocks, rate: int) -> Array:
    """For each block of two channels, the mean of their correlations at the two ends."""
    step = max(rate // BASS_RATE, 1)
    whole_steps = pair[:, : pair.shape[1] // step * step].reshape(2, -1, step)
    sums = np.einsum("cbs->cb", whole_steps)
    bass = sums[:, 1:] + sums[:, :-1]
    lag = max(round(rate / TREBLE_RATE), 1)
    early, middle, late = pair[:, : -2 * lag], pair[:, lag:-lag], pair[:, 2 * lag :]
    treble = early[:, ::TREBLE_STRIDE] + late[:, ::TREBLE_STRIDE] - 2 * middle[:, ::TREBLE_STRIDE]
    ends = _correlations(bass, cut.edges // step), _correlations(treble, cut.edges // TREBLE_STRIDE)
    mean: Array = (ends[0] + ends[1]) / 2
    return mean


def _correlations(pair: Array, edges: Array) -> Array:
    """Between the edges. It is 0 where either signal is constant."""
    padded = np.zeros((2, max(pair.shape[1], int(edges.max(initial=0)) + 1)))
    padded[:, : pair.shape[1]] = pair
    cut, (one, other) = Blocks(edges), padded
    means = cut.mean(one), cut.mean(other)
    product = cut.mean(one * other) - means[0] * means[1]
    powers = cut.mean(one * one) - means[0] ** 2, cut.mean(other * other) - means[1] ** 2
    scale = np.sqrt(np.maximum(powers[0], 0) * np.maximum(powers[1], 0))
    ratios = np.divide(product, scale, out=np.zeros_like(product), where=scale > 0)
    correlations: Array = np.clip(ratios, -1, 1).astype(np.float32)
    return correlations
