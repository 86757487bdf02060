"""AudioWaveform: the lowest and highest sample of each block, for drawing a recording."""

import numpy as np

from mpeg7audio.analysis.cutting import Blocks, block_framing
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import blocks
from mpeg7audio.description.series import Series


class Waveform(Extractor):
    """Uses the blocks of AudioPower. minRange and maxRange are the extremes of the series."""

    light = True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, analysis.settings.hop)

    def measure(self, stretch: Stretch) -> Tracks:
        cut = Blocks.of(stretch, self.framing)
        return {
            "lowest samples": cut.reduce(np.minimum, stretch.mono),
            "highest samples": cut.reduce(np.maximum, stretch.mono),
        }

    def finish(self, measured: Measured) -> Extracted:
        lowest, highest = measured.tracks["lowest samples"], measured.tracks["highest samples"]
        ranges = {
            "minRange": float(min(block.min() for block in blocks(lowest))),
            "maxRange": float(max(block.max() for block in blocks(highest))),
        }
        fields = {"min": lowest, "max": highest}
        return Extracted((Series("waveform", fields, self.framing.hop, ranges),))


EXTRACTOR = Waveform
