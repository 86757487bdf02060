"""AudioPower: the mean square of each block of samples, with no window and no overlap."""

from mpeg7audio.analysis.cutting import Blocks, block_framing
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.series import Series


class Power(Extractor):
    """A block is one hop long. An incomplete last block is dropped."""

    light = True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = block_framing(analysis.rate, analysis.settings.hop)

    def measure(self, stretch: Stretch) -> Tracks:
        return {"power": Blocks.of(stretch, self.framing).mean_square(stretch.mono)}

    def finish(self, measured: Measured) -> Extracted:
        return Extracted((Series("power", {"raw": measured.tracks["power"]}, self.framing.hop),))


EXTRACTOR = Power
