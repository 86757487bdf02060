"""An envelope in the bands of a model."""

from functools import lru_cache

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.bands import EDGE_TOLERANCE, Bands

# The last bin of a spectrum reaches about this many Hz past Nyquist.
HALF_BIN = 16.0
# Sounds have next to no power above this, so all higher sample rates count as alike.
FULL_BANDWIDTH = 22050.0


@lru_cache(maxsize=32)
def regridding(
    source: Bands, source_bandwidth: float | None, target: Bands, target_bandwidth: float | None
) -> Array | None:
    """Columns by columns, to multiply an envelope by. None unless every target edge is a source's.

    Bands are added together exactly. Only the last column may be an estimate: it is all the power
    from hiEdge to the bandwidth, so it is cut short or extended as if that power were even.
    """
    edges = np.array(source.edges)
    distances = np.abs(np.log2(np.divide.outer(target.edges, edges)))
    if distances.min(axis=1).max() > EDGE_TOLERANCE:
        return None
    shared = edges[distances.argmin(axis=1)]
    full = FULL_BANDWIDTH * max(target.hi_edge / 16000, 1)
    has = max(min(source_bandwidth or target_bandwidth or full, full), shared[-1]) + HALF_BIN
    needs = max(min(target_bandwidth or source_bandwidth or full, full), shared[-1]) + HALF_BIN
    ours = np.minimum([0, *edges, np.inf], has)[:, np.newaxis]
    theirs = np.array([0, *shared, needs])
    overlaps = np.minimum(ours[1:], theirs[1:]) - np.maximum(ours[:-1], theirs[:-1])
    shares: Array = np.maximum(overlaps, 0) / np.maximum(np.diff(ours, axis=0), 1e-9)
    shares[:, -1] *= max((needs - shared[-1]) / (has - shared[-1]), 1)
    return shares.astype(np.float32)
