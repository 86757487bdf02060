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
def _weights(framing: Framing) -> Array:
    hertz = framing.frequencies
    octaves = np.log2(np.where(hertz < LOW_BINS, LOW_FREQUENCY, hertz) / 1000)
    return np.column_stack([np.ones_like(hertz), octaves, octaves**2, hertz]).astype(np.float32)


class Moments(Extractor):
    """Gives tracks only: each frame's centroid and spread, and each stretch's sums in Hz."""

    def measure(self, stretch: Stretch) -> Tracks:
        framing = self.analysis.framing
        moments = (stretch.power(framing) @ _weights(framing)).astype(np.float64)
        sounding = moments[:, 0] > 0
        centroid, square = moments[:, 1:3].T / np.where(sounding, moments[:, 0], 1)
        return {
            "centroid": centroid.astype(np.float32),
            "spread": np.sqrt(np.maximum(square - centroid**2, 0)).astype(np.float32),
            "sounding": sounding.astype(np.float32),
            "power and its moment in Hz": moments[:, ::3].sum(axis=0, keepdims=True),
        }

    def finish(self, measured: Measured) -> Extracted:
        return Extracted()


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
