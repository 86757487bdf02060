"""Which sounds are like this one: the cosine between standardised clip statistics.

A long recording is compared whole and passage by passage, and counts at its best.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.clip_statistics import TOPS
from mpeg7audio.retrieval.matches import Occurrence
from mpeg7audio.retrieval.passages import passage_spans, unpacked
from mpeg7audio.retrieval.scale import LIMIT, WEIGHTS, Scale, lengths_of, reach_of

STORED = np.dtype("<f2")

# A match lists at most so many places. Each scores within this of the best, or nearer to the best
# than to the recording's usual passage.
MOST_PLACES, NEARLY_AS_GOOD = 10, 0.1

# Work goes through blocks that stay in the cache.
_BLOCK = 1024
# Standardised passages stay bytes in memory, which keeps a thousand hours under 400 MB.
_TO_BYTES = np.float32(127 / (LIMIT * WEIGHTS.max()))
# Less than any cosine.
_NEVER = -2


def _blocks(count: int) -> Iterator[slice]:
    return (slice(first, first + _BLOCK) for first in range(0, count, _BLOCK))


class _Vectors:
    """Rows that take the place of their own standardised form, block by block."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._is_bytes = rows.dtype == np.int8
        self._reach = np.empty(len(rows), np.int8)
        self._is_silent = np.empty(len(rows), bool)
        self._lengths = np.empty((len(TOPS), len(rows)), np.float32)

    def _statistics(self, block: slice) -> Array:
        return unpacked(self.rows[block]) if self._is_bytes else self.rows[block]

    def sounding(self) -> Iterator[Array]:
        """Blocks of the clip statistics that are not silence."""
        for block in map(self._statistics, _blocks(len(self.rows))):
            yield block[np.isfinite(block[:, 0])]

    def standardise(self, scale: Scale) -> None:
        for block in _blocks(len(self.rows)):
            statistics = self._statistics(block)
            self._reach[block] = reach_of(statistics)
            self._is_silent[block] = np.isnan(statistics[:, 0])
            standardised = scale.standardised(statistics)
            if self._is_bytes:
                standardised = np.rint(standardised * _TO_BYTES)
            self.rows[block], self._lengths[:, block] = standardised, lengths_of(standardised).T

    def cosines(self, query: Array, reach: int) -> Array:
        """With a standardised query, over the frequencies that both reach."""
        products = np.empty(len(self.rows), np.float32)
        for block in _blocks(len(self.rows)):
            products[block] = self.rows[block].astype(np.float32, copy=False) @ query
        products /= self._lengths[reach] * lengths_of(query)[self._reach]
        products[self._is_silent] = _NEVER
        return products


class Sounds:
    """The clip statistics and the passages of many entries, ready for queries."""

    def __init__(
        self, wholes: Iterable[tuple[int, bytes]], passages: Iterable[tuple[int, float, int, bytes]]
    ) -> None:
        """Each row starts with an entry's number, and they come in the order of those."""
        self._take_wholes(wholes)
        self._take_passages(passages)
        self.scale = Scale(chain(self.wholes.sounding(), self.passages.sounding()))
        self.wholes.standardise(self.scale)
        self.passages.standardise(self.scale)

    def _take_wholes(self, rows: Iterable[tuple[int, bytes]]) -> None:
        entries, stored = [], bytearray()
        for entry, vector in rows:
            entries.append(entry)
            stored += vector
        self.entries = np.array(entries, int)
        vectors = np.frombuffer(stored, STORED).reshape(len(entries), len(WEIGHTS))
        self.wholes = _Vectors(vectors.astype(np.float32))

    def _take_passages(self, rows: Iterable[tuple[int, float, int, bytes]]) -> None:
        # By entry: its first row, its start and its frames.
        self.long: dict[int, tuple[int, float, int]] = {}
        stored = bytearray()
        for entry, start, frames, vectors in rows:
            if frames > 2 * len(vectors) or (
                len(vectors) != len(WEIGHTS) * len(passage_spans(start, frames))
            ):
                raise ValueError("passages have the wrong length")
            self.long[entry] = len(stored) // len(WEIGHTS), start, frames
            stored += vectors
        self.passages = _Vectors(np.frombuffer(stored, np.int8).reshape(-1, len(WEIGHTS)))
        self.first_rows = np.array([first for first, _, _ in self.long.values()], int)
        # Where the long entries are among all of them.
        self.long_places = np.flatnonzero(np.isin(self.entries, list(self.long)))
        if len(self.long_places) != len(self.long):
            raise ValueError("passages belong to no entry")


class Likeness:
    """One query beside all the sounds. `scores` has one from -1 to 1 for each of their entries."""

    def __init__(self, sounds: Sounds, statistics: Array) -> None:
        rounded = statistics.astype(STORED).astype(np.float32)
        query, reach = sounds.scale.standardised(rounded), int(reach_of(rounded))
        self._sounds = sounds
        self._wholes = sounds.wholes.cosines(query, reach)
        self._passages = sounds.passages.cosines(query, reach)
        self.scores = self._wholes.copy()
        if sounds.long:
            best = np.maximum.reduceat(self._passages, sounds.first_rows)
            self.scores[sounds.long_places] = np.maximum(best, self._wholes[sounds.long_places])

    def places(self, at: int) -> list[Occurrence]:
        """The best places in one of the entries, from the best. A clip has none."""
        entry = int(self._sounds.entries[at])
        if entry not in self._sounds.long:
            return []
        first, start, frames = self._sounds.long[entry]
        starts, ends = passage_spans(start, frames).T
        scores = self._passages[first : first + len(starts)].copy()
        if self._wholes[at] >= scores.max():
            return [Occurrence.rounded(starts[0], ends[-1], self._wholes[at])]
        usual = np.median(scores[scores > _NEVER])
        least = min(scores.max() - NEARLY_AS_GOOD, (scores.max() + usual) / 2)
        places: list[Occurrence] = []
        while len(places) < MOST_PLACES and scores.max() >= least:
            best = int(scores.argmax())
            first, last = _run_around(scores, best)
            places.append(Occurrence.rounded(starts[first], ends[last], scores[best]))
            scores[(starts <= ends[last]) & (ends >= starts[first])] = _NEVER
        return places


def _run_around(scores: Array, best: int) -> tuple[int, int]:
    """The first and the last of the passages in a row that are nearly as good as this one."""
    worse = np.flatnonzero(scores < scores[best] - NEARLY_AS_GOOD)
    first = worse[worse < best].max(initial=-1) + 1
    last = worse[worse > best].min(initial=len(scores)) - 1
    return int(first), int(last)
