"""AudioFundamentalFrequency: each frame's pitch in Hz, weighted by a confidence from 0 to 1.

A frame with no pitch between the limits holds 0 with weight 0.
"""

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.pitch.periods import LO_LIMIT

VOICED = 0.6


def fundamental(
    period: Array, periodicity: Array, lo_limit: float, hi_limit: float
) -> tuple[Array, Array]:
    """Each frame's pitch and confidence, from its best period in seconds and that peak's height."""
    hertz = 1 / np.maximum(period, 1e-9)
    voiced = (periodicity >= VOICED) & (hertz >= lo_limit) & (hertz <= hi_limit)
    return np.where(voiced, hertz, 0), np.where(voiced, periodicity, 0)


class Fundamental(Extractor):
    """Keeps the periods that are clear enough to be heard as a pitch."""

    needs = ("periods",)

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        low, high = analysis.settings.pitch_range
        self.lo_limit, self.hi_limit = max(low, LO_LIMIT), min(high, analysis.rate / 2)

    def measure(self, stretch: Stretch) -> Tracks:
        period, periodicity = stretch.tracks["period"], stretch.tracks["periodicity"]
        hertz, confidence = fundamental(period, periodicity, self.lo_limit, self.hi_limit)
        return {"fundamental": hertz, "confidence": confidence}

    def finish(self, measured: Measured) -> Extracted:
        fields = {"raw": measured.tracks["fundamental"], "weight": measured.tracks["confidence"]}
        if not any(block.any() for block in blocks(fields["weight"])):
            limits = f"{self.lo_limit:g} and {self.hi_limit:g} Hz"
            return Extracted(notes=(f"no fundamental: no frame has a pitch between {limits}",))
        attributes = {"loLimit": self.lo_limit, "hiLimit": self.hi_limit}
        return Extracted((Series("fundamental", fields, self.analysis.settings.hop, attributes),))


EXTRACTOR = Fundamental
