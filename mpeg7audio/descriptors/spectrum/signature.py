"""AudioSignature: the mean and variance of spectral flatness over runs of frames, runs by bands.

It identifies a recording. So that any two can be compared, the hop and edges of the other
descriptors do not apply to it.
"""

from fractions import Fraction

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, Spool, blocks
from mpeg7audio.description.series import Scaling, Series
from mpeg7audio.descriptors.spectrum.flatness import LO_EDGE, flatness_bands

HOP = Fraction(3, 100)
# The standard asks for at least the octave from 250 to 500 Hz.
FEWEST_BANDS = 4


def run_statistics(flatness: Array, run: int) -> tuple[Array, Array]:
    """Means and variances, runs by bands, from whole runs of `run` frames."""
    runs = flatness.reshape(-1, run, flatness.shape[1])
    return runs.mean(axis=1), runs.var(axis=1)


class Signature(Extractor):
    """An incomplete last run is dropped. hiEdge is lowered to fit the sample rate."""

    @classmethod
    def period(cls, settings: Settings) -> Fraction:
        return settings.signature_run * HOP

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = Framing.spectral(analysis.rate, HOP)
        self.after = self.framing.length
        bands = flatness_bands(self.framing, LO_EDGE, analysis.settings.signature_hi_edge)
        self.bands = bands if bands and bands.bands.count >= FEWEST_BANDS else None

    def measure(self, stretch: Stretch) -> Tracks:
        return {"signature": self.bands(stretch.power(self.framing))} if self.bands else {}

    def finish(self, measured: Measured) -> Extracted:
        if not self.bands:
            return Extracted(notes=("no signature: the sample rate is too low for one",))
        flatness, run = measured.tracks["signature"], self.analysis.settings.signature_run
        count = len(flatness) // run
        if not count:
            return Extracted(notes=(f"no signature: it takes {float(run * HOP):g} s of sound",))
        means, variances = Spool(), Spool()
        for block in blocks(flatness[: count * run], run):
            mean, variance = run_statistics(block, run)
            means.append(mean)
            variances.append(variance)
        fields = {"mean": means.array(), "variance": variances.array()}
        scaling = (Scaling(run, count),)
        series = Series("signature", fields, HOP, self.bands.attributes, scaling, count * run)
        return Extracted((series,))


EXTRACTOR = Signature
