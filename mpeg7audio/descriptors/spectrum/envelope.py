"""AudioSpectrumEnvelope: power in logarithmic bands, frames by (bands + 2).

The first column is all the power under loEdge and the last is all the power over hiEdge, so a
row sums to the frame's windowed power. A bin that straddles an edge is shared in proportion.
"""

from functools import lru_cache

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.filters import FilterBank
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.bands import Bands
from mpeg7audio.description.series import Series
from mpeg7audio.errors import InputError


@lru_cache(maxsize=16)
def band_filters(framing: Framing, bands: Bands) -> FilterBank:
    """Each bin's share in each band: the part of its width that lies between the band's edges."""
    spacing = framing.rate / framing.fft_size
    edges = np.array([-np.inf, *bands.edges, np.inf])
    below_edge = np.clip((edges - framing.frequencies[:, np.newaxis]) / spacing + 0.5, 0, 1)
    return FilterBank(np.diff(below_edge, axis=1))


class Envelope(Extractor):
    """Lowers hiEdge to the highest edge within Nyquist. loEdge is never raised."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.bands = analysis.settings.bands.within(analysis.rate / 2)
        if self.bands.count < 1:
            raise InputError(
                analysis.name,
                f"no {self.bands.resolution}-octave band fits between lo-edge "
                f"({self.bands.lo_edge:g} Hz) and half the sample rate ({analysis.rate / 2:g} Hz)",
            )
        self.framing = analysis.framing
        self.filters = band_filters(self.framing, self.bands)

    def measure(self, stretch: Stretch) -> Tracks:
        return {"envelope": self.filters(stretch.power(self.framing))}

    def finish(self, measured: Measured) -> Extracted:
        fields = {"raw": measured.tracks["envelope"]}
        return Extracted((Series("envelope", fields, self.framing.hop, self.bands.attributes),))


EXTRACTOR = Envelope
