"""AudioSpectrumProjection: the envelope in the coordinates of a basis, frames by (functions + 1).

The first column is the norm of the frame in dB, which grows as the sound gets quieter.
"""

from functools import partial

import numpy as np

from mpeg7audio.analysis.extractor import Extracted, Extractor, Measured
from mpeg7audio.description.arrays import Array, Spool, blocks
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.spectrum.basis import normalize
from mpeg7audio.threads import map_in_threads


def project(envelope: Array, basis: Array) -> Array:
    """Each frame's norm, and then its normalized envelope times `basis`."""
    norms, shapes = normalize(envelope)
    return np.column_stack([norms, shapes @ basis])


class Projection(Extractor):
    """Projects a recording on its own basis."""

    needs = ("basis",)

    def finish(self, measured: Measured) -> Extracted:
        envelope = measured.series["envelope"]
        on_basis = partial(project, basis=measured.series["basis"].values)
        spool = Spool()
        for block in map_in_threads(on_basis, blocks(envelope.values), self.analysis.jobs):
            spool.append(block)
        return Extracted((Series("projection", {"raw": spool.array()}, envelope.hop),))


EXTRACTOR = Projection
