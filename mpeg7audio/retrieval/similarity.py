"""Which sounds are like this one: the cosine between standardised clip statistics.

Each statistic is standardised over the whole index, so what sets an archive's sounds apart counts
most. A score therefore compares the entries of one index, and shifts a little as that grows.
"""

from collections.abc import Iterable

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.clip_statistics import GROUPS, STATISTIC_TOPS, TOPS

STORED = np.dtype("<f2")

# Each group's weight, and then its usual centre and deviation. These were set on folds 1 to 3 of
# ESC-10, the training split of the spoken digits, and the keystrokes.
_GROUPS = {
    "shape": (2.0, 0.0, 15.0),
    "detail": (1.0, 0.0, 5.0),
    "shape_deviation": (1.0, 2.0, 0.5),
    "level_deviation": (0.75, 2.0, 0.5),
    "band_change": (0.75, 1.3, 0.4),
    "band_growth": (0.75, 0.25, 0.2),
    "zone_growth": (0.75, 0.25, 0.25),
    "coherence": (0.75, -0.1, 0.25),
    "impulsiveness": (1.0, 0.35, 0.15),
    "roughness": (1.5, 2.0, 0.5),
    "steady_roughness": (1.25, 1.3, 0.7),
    "course": (1.0, 0.0, 2.5),
}
WEIGHTS, CENTRES, DEVIATIONS = np.array(
    [_GROUPS[group.name] for group in GROUPS for _ in group.tops], np.float32
).T
# The usual values count as this many entries, which gives an index of one or two a sound scale.
PRIOR_ENTRIES = 2
# In deviations: no single statistic may decide a match.
LIMIT = 4.0

# Statistics by tops: which statistics a recording has if it reaches that frequency.
_WITHIN = (STATISTIC_TOPS[:, np.newaxis] <= TOPS).astype(np.float32)
_TELLING = [int(np.argmax(top == STATISTIC_TOPS)) for top in TOPS]
_BLOCK = 1024


class Sounds:
    """The clip statistics of many entries, ready for queries."""

    def __init__(self, rows: Iterable[tuple[int, bytes]]) -> None:
        entries, stored = [], bytearray()
        for entry, vector in rows:
            entries.append(entry)
            stored += vector
        self.entries = np.array(entries, int)
        raw = np.frombuffer(stored, STORED).reshape(len(entries), len(WEIGHTS))
        self._vectors = raw.astype(np.float32)
        self._reach = _reach(self._vectors)
        # Work goes through blocks that stay in the cache.
        blocks = np.array_split(self._vectors, len(entries) // _BLOCK + 1)
        counts = PRIOR_ENTRIES + _WITHIN @ np.bincount(self._reach, minlength=len(TOPS))
        sums, squares = np.zeros(len(WEIGHTS)), PRIOR_ENTRIES * DEVIATIONS.astype(float) ** 2
        for block in blocks:
            offsets = block - CENTRES
            offsets[np.isnan(offsets)] = 0
            sums += np.einsum("es->s", offsets)
            squares += np.einsum("es,es->s", offsets, offsets)
        self._centres = (CENTRES + sums / counts).astype(np.float32)
        self._scales = ((squares / counts - (sums / counts) ** 2) ** -0.5).astype(np.float32)
        self._norms = np.concatenate([self._standardise(block) for block in blocks]).T

    def _standardise(self, vectors: Array) -> Array:
        """Works in place, and returns each vector's length up to each top."""
        vectors -= self._centres
        vectors *= self._scales
        np.clip(vectors, -LIMIT, LIMIT, out=vectors)
        vectors *= WEIGHTS
        vectors[np.isnan(vectors)] = 0
        norms: Array = np.sqrt(vectors**2 @ _WITHIN + 1e-12)
        return norms

    def scores(self, statistics: Array) -> Array:
        """From -1 to 1 for each entry, over the frequencies that both it and the query reach."""
        query = statistics.astype(STORED).astype(np.float32)
        reach = _reach(query)
        norms = self._standardise(query)
        scores: Array = self._vectors @ query / (self._norms[reach] * norms[self._reach])
        return scores


def _reach(vectors: Array) -> Array:
    """The place in `TOPS` of the highest frequency that each vector covers."""
    reach: Array = np.isfinite(vectors[..., _TELLING[1:]]).sum(axis=-1)
    return reach
