"""Mel-frequency cepstral coefficients, frames by coefficients. An extension, kept for comparison.

As Kim, Burred and Sikora define them: S_k is the power under each of K = 40 triangular filters
between 62.5 Hz and 8 kHz, and c_n = sqrt(2/K) sum_k ln(S_k) cos(n (k - 1/2) pi / K) for n from 1.
There is no c_0, so the level of a sound does not matter.
"""

from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import FilterBank, log_power
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.errors import InputError, UsageError

BANDS = 40
COEFFICIENTS = 13
HI_EDGE = 8000.0


def mel_corners(lo_edge: float, hi_edge: float, bands: int) -> Array:
    """`bands + 2` frequencies evenly spaced in mel = 2595 log10(1 + f / 700)."""
    return np.geomspace(700 + lo_edge, 700 + hi_edge, bands + 2) - 700


def triangles(frequencies: Array, corners: Array) -> Array:
    """Bins by bands. Filter k rises from corner k to 1 at corner k + 1, and ends at k + 2."""
    peaks = np.eye(len(corners))[1:-1]
    return np.column_stack([np.interp(frequencies, corners, peak) for peak in peaks])


@lru_cache(maxsize=16)
def _cosines(bands: int, coefficients: int) -> Array:
    """The columns of the orthonormal DCT-II that are kept.

    Importing scipy.fft for its `dct` would nearly double the time to classify a clip.
    """
    phases = np.outer(np.arange(bands) + 0.5, np.arange(1, coefficients + 1)) * np.pi / bands
    cosines: Array = (np.sqrt(2 / bands) * np.cos(phases)).astype(np.float32)
    return cosines


def cepstra(energies: Array, coefficients: int) -> Array:
    """c_1 onwards, from frames by filter energies."""
    levels = log_power(energies)
    # A constant has no cepstrum. Removing one keeps precision, and makes silence exactly zero.
    result: Array = (levels - levels[:, :1]) @ _cosines(energies.shape[1], coefficients)
    return result


def coefficient_count(name: str, dimensions: int | None, bands: int) -> int:
    """The coefficients asked for, or else the usual number. Raises UsageError for too many."""
    if (dimensions or 0) >= bands:
        raise UsageError(f"{name} has at most {bands - 1} dimensions, not {dimensions}")
    return dimensions or min(COEFFICIENTS, bands - 1)


@lru_cache(maxsize=16)
def _mel_filters(framing: Framing, lo_edge: float, hi_edge: float, bands: int) -> FilterBank:
    return FilterBank(triangles(framing.frequencies, mel_corners(lo_edge, hi_edge, bands)))


class Mfcc(Extractor):
    """Uses the frames of the envelope. hiEdge is lowered to Nyquist."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        settings = analysis.settings
        self.bands = settings.filters or BANDS
        self.coefficients = coefficient_count("mfcc", settings.dimensions, self.bands)
        self.edges = settings.lo_edge, min(settings.hi_edge or HI_EDGE, analysis.rate / 2)
        if self.edges[0] >= self.edges[1]:
            raise InputError(analysis.name, f"lo-edge must be under {self.edges[1]:g} Hz for mfcc")
        self.framing = analysis.framing
        self.filters = _mel_filters(self.framing, *self.edges, self.bands)

    def measure(self, stretch: Stretch) -> Tracks:
        return {"mfcc": cepstra(self.filters(stretch.power(self.framing)), self.coefficients)}

    def finish(self, measured: Measured) -> Extracted:
        attributes = {"loEdge": self.edges[0], "hiEdge": self.edges[1], "numOfBands": self.bands}
        fields = {"raw": measured.tracks["mfcc"]}
        return Extracted((Series("mfcc", fields, self.framing.hop, attributes),))


EXTRACTOR = Mfcc
