"""How much each clip statistic counts.

Each is standardised over the whole index, so what sets an archive's sounds apart counts most. A
score therefore compares the entries of one index, and shifts a little as that grows.
"""

from collections.abc import Iterable

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.clip_statistics import GROUPS, STATISTIC_TOPS, TOPS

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


class Scale:
    """The centre and the deviation of each statistic in some blocks of vectors, or in none."""

    def __init__(self, blocks: Iterable[Array] = ()) -> None:
        counts, sums = np.full(len(WEIGHTS), float(PRIOR_ENTRIES)), np.zeros(len(WEIGHTS))
        squares = PRIOR_ENTRIES * DEVIATIONS.astype(float) ** 2
        for block in blocks:
            offsets = block - CENTRES
            offsets[np.isnan(offsets)] = 0
            counts += _WITHIN @ np.bincount(reach_of(block), minlength=len(TOPS))
            sums += np.einsum("es->s", offsets)
            squares += np.einsum("es,es->s", offsets, offsets)
        self._centres = (CENTRES + sums / counts).astype(np.float32)
        self._factors = ((squares / counts - (sums / counts) ** 2) ** -0.5).astype(np.float32)

    def standardised(self, vectors: Array) -> Array:
        """Weighted, and with 0 for each statistic that a sound lacks."""
        result: Array = vectors - self._centres
        result *= self._factors
        np.clip(result, -LIMIT, LIMIT, out=result)
        result *= WEIGHTS
        result[np.isnan(result)] = 0
        return result


def reach_of(vectors: Array) -> Array:
    """The place in `TOPS` of the highest frequency that each vector covers."""
    reach: Array = np.isfinite(vectors[..., _TELLING[1:]]).sum(axis=-1)
    return reach


def lengths_of(standardised: Array) -> Array:
    """Each vector's length up to each of `TOPS`."""
    lengths: Array = np.sqrt(standardised**2 @ _WITHIN + 1e-12)
    return lengths
