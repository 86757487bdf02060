"""Cepstral coefficients on a fitted frequency scale, frames by coefficients. An extension.

They are MFCC but for where the triangular filters stand. The corners come from a model, or from
the user. Without any, a first pass fits them to the recording's own spectrum.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import FilterBank
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.cepstra.frequency_scale import (
    RESOLUTION,
    band_magnitudes,
    fitted_corners,
)
from mpeg7audio.descriptors.cepstra.mfcc import BANDS, cepstra, coefficient_count, triangles
from mpeg7audio.descriptors.spectrum.envelope import Envelope
from mpeg7audio.errors import InputError


def scale_attributes(corners: tuple[float, ...]) -> dict[str, str | float]:
    """The XML attributes that state a scale."""
    return {
        "loEdge": corners[0],
        "hiEdge": corners[-1],
        "numOfBands": len(corners) - 2,
        "corners": " ".join(f"{corner:.15g}" for corner in corners),
    }


@lru_cache(maxsize=16)
def _filters(framing: Framing, corners: tuple[float, ...]) -> FilterBank:
    return FilterBank(triangles(framing.frequencies, np.array(corners)))


class Nmfcc(Extractor):
    """Uses the frames of the envelope."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        settings = analysis.settings
        self.framing, self.corners = analysis.framing, settings.corners
        self.filters = len(self.corners) - 2 if self.corners else (settings.filters or BANDS)
        self.coefficients = coefficient_count("nmfcc", settings.dimensions, self.filters)
        if self.corners is None:
            self.fine = Envelope(
                replace(analysis, settings=replace(settings, resolution=RESOLUTION))
            )
        elif self.corners[-1] > analysis.rate / 2:
            raise InputError(
                analysis.name,
                f"holds frequencies only up to {analysis.rate / 2:g} Hz, "
                f"but the scale of nmfcc needs them up to {self.corners[-1]:g} Hz",
            )

    def measure(self, stretch: Stretch) -> Tracks:
        power = stretch.power(self.framing)
        if self.corners is not None:
            energies = _filters(self.framing, self.corners)(power)
            return {"nmfcc": cepstra(energies, self.coefficients)}
        if not len(power):
            return {}
        magnitudes = band_magnitudes(self.fine.filters(power), self.fine.bands)
        return {"magnitudes": magnitudes[np.newaxis]}

    def finish(self, measured: Measured) -> Extracted:
        tracks = measured.tracks
        if self.corners is None:
            total = tracks["magnitudes"].sum(axis=0, keepdims=True)
            self.corners = fitted_corners(total, self.fine.bands, self.filters, "prevalence")
            tracks = measured.again(self)
        attributes = scale_attributes(self.corners)
        return Extracted((Series("nmfcc", {"raw": tracks["nmfcc"]}, self.framing.hop, attributes),))


EXTRACTOR = Nmfcc
