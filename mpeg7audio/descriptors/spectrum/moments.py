"""Moments of the power spectrum, which the centroid, the spread and timbre share."""

from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.extractor import Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.series import Series

# Every bin under 62.5 Hz counts as 31.25 Hz, since the logarithm of 0 Hz has no value.
LOW_BINS, LOW_FREQUENCY = 62.5, 31.25


@lru_cache(maxsize=16)
def moment_weights(framing: Framing) -> Array:
    """Bins by the columns 1, u, u^2 and f, where f is in Hz and u = log2(f / 1000)."""
    hertz = framing.frequencies
    octaves = np.log2(np.where(hertz < LOW_BINS, LOW_FREQUENCY, hertz) / 1000)
    return np.column_stack([np.ones_like(hertz), octaves, octaves**2, hertz]).astype(np.float32)


def centroid_and_spread(total: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """Both in octaves, from each frame's sums of P, u P and u^2 P. Silence gives zeros."""
    divisor = np.where(total > 0, total, 1)
    centroid = first / divisor
    return centroid, np.sqrt(np.maximum(second / divisor - centroid**2, 0))


class Moments(Extractor):
    """Gives tracks only: each frame's centroid and spread, and each stretch's sums in Hz."""

    def measure(self, stretch: Stretch) -> Tracks:
        framing = self.analysis.framing
        moments = (stretch.power(framing) @ moment_weights(framing)).astype(np.float64)
        total, first, second, in_hertz = moments.T
        centroid, spread = centroid_and_spread(total, first, second)
        return {
            "centroid": centroid.astype(np.float32),
            "spread": spread.astype(np.float32),
            "sounding": (total > 0).astype(np.float32),
            "power and its moment in Hz": np.array([[total.sum(), in_hertz.sum()]]),
        }


class OfSoundingFrames(Extractor):
    """One of the tracks as a series. Frames of digital silence, if any, hold 0 with weight 0."""

    needs = ("moments",)
    name: str

    def finish(self, measured: Measured) -> Extracted:
        fields, sounding = {"raw": measured.tracks[self.name]}, measured.tracks["sounding"]
        count = sum(np.count_nonzero(block) for block in blocks(sounding))
        if not count:
            return Extracted(notes=(f"no {self.name}: the recording is digital silence",))
        if count < len(sounding):
            fields["weight"] = sounding
        return Extracted((Series(self.name, fields, self.analysis.settings.hop),))


EXTRACTOR = Moments
