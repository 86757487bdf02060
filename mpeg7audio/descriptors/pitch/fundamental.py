"""AudioFundamentalFrequency: each frame's pitch in Hz, weighted by a confidence from 0 to 1.

`periods` finds candidates and `tracking` chooses among them. A frame with no pitch between the
limits holds 0 with weight 0.
"""

import numpy as np

from mpeg7audio.analysis.extractor import Extracted, Extractor, Measured
from mpeg7audio.description.arrays import Array, Spool, blocks, rows
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.pitch import periods, tracking

# Neighbours further apart than this ratio are two notes, with no glide between them.
GLIDE = 1.12


def pitch_at(tracked: Array, positions: Array) -> Array:
    """Rows of pitch and confidence at rising places between the rows of `tracked`."""
    positions = np.minimum(positions, len(tracked) - 1)
    first = int(positions[0])
    near = rows(tracked, first, int(positions[-1]) + 2)
    earlier = near[np.floor(positions).astype(np.intp) - first]
    later = near[np.ceil(positions).astype(np.intp) - first]
    glides = (earlier[:, 0] < GLIDE * later[:, 0]) & (later[:, 0] < GLIDE * earlier[:, 0])
    shares = np.where(glides, positions % 1, np.rint(positions % 1))[:, np.newaxis]
    values: Array = (1 - shares) * earlier + shares * later
    return values.astype(np.float32)


class Fundamental(Extractor):
    """Tracks the pitch every 10 ms, and reads it off at the chosen hop."""

    needs = ("periods",)
    context = 30

    def finish(self, measured: Measured) -> Extracted:
        tracked = Spool()
        for block in tracking.track(
            measured.tracks["pitch candidates"], measured.tracks["voice level"]
        ):
            tracked.append(block)
        fields = self._at_hop(tracked.array(), measured.samples)
        lo_limit, hi_limit = self.analysis.settings.pitch_range
        if not any(block.any() for block in blocks(fields["weight"])):
            limits = f"{lo_limit:g} and {hi_limit:g} Hz"
            return Extracted(notes=(f"no fundamental: no frame has a pitch between {limits}",))
        attributes = {"loLimit": lo_limit, "hiLimit": min(hi_limit, self.analysis.rate / 2)}
        return Extracted((Series("fundamental", fields, self.analysis.settings.hop, attributes),))

    def _at_hop(self, tracked: Array, samples: int) -> dict[str, Array]:
        framing = self.analysis.framing
        count = max(framing.first_from(samples - framing.length + 1), 1)
        length = max(int(tracking.BLOCK * periods.HOP / max(framing.hop, periods.HOP)), 1)
        hertz, confidence = Spool(), Spool()
        for first in range(0, count, length):
            frames = np.arange(first, min(first + length, count))
            values = pitch_at(tracked, periods.positions(frames, framing.hop))
            hertz.append(values[:, 0].copy())
            confidence.append(values[:, 1].copy())
        return {"raw": hertz.array(), "weight": confidence.array()}


EXTRACTOR = Fundamental
