"""AudioSpectrumFlatness: how noise-like each quarter octave is, frames by bands, from 0 to 1.

It is the geometric mean of a band's power divided by the arithmetic mean, also known as Wiener
entropy. Bands overlap by 5 %. From 1 kHz, bins are first summed in groups whose size doubles every
octave.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import POWER_FLOOR, BinSums
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.bands import EDGE_TOLERANCE, HI_EDGE, Bands
from mpeg7audio.description.series import Series

LO_EDGE = 250.0
OVERLAP = 0.05


def flatness(power: Array, means: Array) -> Array:
    """Frames by bands, from frames by groups of bins. A band with no power is flat.

    `means` is groups by bands: 1/n for each of the n groups of a band, and 0 elsewhere.
    """
    floored = np.maximum(power, POWER_FLOOR)
    arithmetic = floored @ means
    geometric = np.exp(np.log(floored, out=floored) @ means)
    ratios: Array = geometric / arithmetic
    ratios[arithmetic < 1.001 * POWER_FLOOR] = 1
    return np.minimum(ratios, 1, out=ratios)


@dataclass(frozen=True)
class FlatnessBands:
    """The bands that fit one framing. Calling it measures power spectra."""

    bands: Bands
    _groups: BinSums
    _means: Array

    @property
    def attributes(self) -> dict[str, str | float]:
        """The XML attributes that state these bands."""
        return {"loEdge": self.bands.lo_edge, "hiEdge": self.bands.hi_edge}

    def __call__(self, power: Array) -> Array:
        """Frames by bands, from frames by bins."""
        return flatness(self._groups(power), self._means)


def _edge(quarter: int) -> float:
    return float(f"{1000 * 2 ** (quarter / 4):.15g}")


def _quarter_at_or_below(frequency: float) -> int:
    return math.floor(4 * (math.log2(frequency / 1000) + EDGE_TOLERANCE))


def _band_groups(quarter: int, spacing: float) -> range:
    """The first bin of each group in the band that starts `quarter` quarter octaves from 1 kHz."""
    first = math.floor((1 - OVERLAP) * _edge(quarter) / spacing + 0.5)
    last = math.floor((1 + OVERLAP) * _edge(quarter + 1) / spacing + 0.5)
    size = 2 ** max(quarter // 4 + 1, 0)
    return range(first, first + size * math.floor((last - first + 1) / size + 0.5), size)


@lru_cache(maxsize=16)
def flatness_bands(framing: Framing, lo_edge: float, hi_edge: float) -> FlatnessBands | None:
    """The bands between two edges, rounded down to quarter octaves, that lie within Nyquist."""
    bins, spacing = framing.fft_size // 2 + 1, framing.rate / framing.fft_size
    lowest = _quarter_at_or_below(max(lo_edge, LO_EDGE))
    fitting = []
    for quarter in range(lowest, _quarter_at_or_below(hi_edge)):
        groups = _band_groups(quarter, spacing)
        if (1 + OVERLAP) * _edge(quarter + 1) >= framing.rate / 2 or groups.stop > bins:
            break
        fitting.append(groups)
    if not fitting:
        return None
    # Overlapping bands share some groups, and a filter bank wants them in order of frequency.
    spans = sorted(
        {(first, first + groups.step) for groups in fitting for first in groups}, key=sum
    )
    means = np.zeros((len(spans), len(fitting)), np.float32)
    for index, (first, stop) in enumerate(spans):
        for band, groups in enumerate(fitting):
            if first in groups and stop - first == groups.step:
                means[index, band] = 1 / len(groups)
    bands = Bands(_edge(lowest), _edge(lowest + len(fitting)), Fraction(1, 4))
    return FlatnessBands(bands, BinSums(spans), means)


class Flatness(Extractor):
    """From 250 Hz to 16 kHz, or between the chosen edges where they are narrower."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        settings = analysis.settings
        self.framing = analysis.framing
        self.bands = flatness_bands(self.framing, settings.lo_edge, settings.hi_edge or HI_EDGE)

    def measure(self, stretch: Stretch) -> Tracks:
        return {"flatness": self.bands(stretch.power(self.framing))} if self.bands else {}

    def finish(self, measured: Measured) -> Extracted:
        if not self.bands:
            note = "no flatness: no quarter octave above 250 Hz fits the edges and the sample rate"
            return Extracted(notes=(note,))
        fields = {"raw": measured.tracks["flatness"]}
        return Extracted((Series("flatness", fields, self.framing.hop, self.bands.attributes),))


EXTRACTOR = Flatness
