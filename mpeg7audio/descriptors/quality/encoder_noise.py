"""BackgroundNoiseLevel as MPEG7AudioEnc measures it, for checking that program's descriptions.

It looks only at the start of each 10 ms, as far as the longest block of at most 5 ms that divides
them evenly. So its level lies up to 9 dB from ours.
"""

from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import Blocks, block_framing
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.series import Series

HOP = Fraction(1, 100)


class EncoderNoise(Extractor):
    """Measures the mix."""

    light = True
    follows_time, sums_up = False, True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, HOP)

    def measure(self, stretch: Stretch) -> Tracks:
        edges, quietest = Blocks.of(stretch, self.framing).edges, np.inf
        for hop in set(np.diff(edges).tolist()):
            length = next(n for n in range(self.analysis.rate // 200, 0, -1) if not hop % n)
            places = np.add.outer(edges[:-1][np.diff(edges) == hop], np.arange(length))
            power = np.square(stretch.mono[places]).mean(axis=1)
            quietest = power[power > 0].min(initial=quietest)
        peak = np.square(stretch.mono[stretch.own]).max()
        return {"encoder's extremes": np.array([[peak, -quietest]], np.float64)}

    def finish(self, measured: Measured) -> Extracted:
        peak, negated_quietest = measured.tracks["encoder's extremes"].max(axis=0)
        if not np.isfinite(negated_quietest):
            return Extracted()
        level = np.array([10 * np.log10(-negated_quietest / peak)])
        return Extracted((Series("encoder_noise", {"raw": level}),))


EXTRACTOR = EncoderNoise
