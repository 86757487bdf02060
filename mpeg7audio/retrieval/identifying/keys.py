"""Places that hold a fairly clean copy of part of a query, found without a scan.

A key is the signs of 12 terms in each of two steps that lie 0.96 s apart. A copy keeps a few of its
keys exactly, and they are looked up in a sorted table. So the work grows with the query alone.
"""

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import Fingerprint
from mpeg7audio.retrieval.identifying.outlines import (
    BLOCK_SIZE,
    BLOCK_STEPS,
    BLOCK_TICKS,
    LEAST_LENGTH,
    STEP_TICKS,
    STORED_LENGTH,
    TERMS,
    steps_at,
)
from mpeg7audio.retrieval.identifying.scanning import SURE_SUM, Nominees

KEY_TERMS = slice(2, 14)
KEYS_IN_A_BLOCK = BLOCK_STEPS // 2
# A key that is commoner than this says nothing, as that of silence does.
COMMONEST = 500
# The correlation that a key's block must have with the query.
LEAST_LIKENESS = 0.45

_BITS = KEY_TERMS.stop - KEY_TERMS.start
_VALUES = (1 << np.arange(_BITS)).astype(np.float32)
_PLACE_BITS = 40
_AT_ONCE = 1 << 13


def _codes(steps: Array) -> Array:
    codes: Array = ((steps[..., KEY_TERMS] > 0) @ _VALUES).astype(np.uint64)
    return codes


class Keys:
    """The keys of all blocks, each with its place in its low bits."""

    def __init__(self, blocks: Array) -> None:
        self._blocks = blocks
        self._table = np.empty(len(blocks) * KEYS_IN_A_BLOCK, np.uint64)
        for first in range(0, len(blocks), _AT_ONCE):
            codes = _codes(blocks[first : first + _AT_ONCE].reshape(-1, 2, KEYS_IN_A_BLOCK, TERMS))
            keys = (codes[:, 0] << _BITS | codes[:, 1]).ravel()
            places = first * KEYS_IN_A_BLOCK + np.arange(len(keys), dtype=np.uint64)
            self._table[places] = keys << _PLACE_BITS | places
        self._table.sort()

    def nominees(self, query: Fingerprint, speed: float, stop: int) -> Nominees:
        """Among the blocks before `stop`, for a query that runs at this speed."""
        slowed = range(-BLOCK_TICKS, round(len(query.ticks) * speed))
        parts = (slowed[at : at + _AT_ONCE] for at in range(0, len(slowed), _AT_ONCE))
        return Nominees.joined([self._in(query, part, speed, stop) for part in parts])

    def _in(self, query: Fingerprint, part: range, speed: float, stop: int) -> Nominees:
        first, count = part.start, len(part)
        steps = steps_at(query, np.arange(first - BLOCK_TICKS, part.stop + BLOCK_TICKS), speed)
        codes = _codes(steps[BLOCK_TICKS:])
        keys = codes[:count] << _BITS | codes[KEYS_IN_A_BLOCK * STEP_TICKS :][:count]
        ticks, places = self._look_up(keys)
        block, step = np.divmod(places, KEYS_IN_A_BLOCK)
        # Several keys may lead to the same block at the same tick.
        pairs = np.array([block, BLOCK_TICKS + ticks - STEP_TICKS * step])[:, block < stop]
        block, row = np.unique(pairs, axis=1)
        likeness = np.empty(len(block), np.float32)
        for at in range(0, len(block), _AT_ONCE):
            some = slice(at, at + _AT_ONCE)
            ours = steps[row[some, np.newaxis] + STEP_TICKS * np.arange(BLOCK_STEPS)]
            ours = ours.reshape(-1, BLOCK_SIZE)
            lengths = STORED_LENGTH * np.maximum(np.sqrt(np.vecdot(ours, ours)), LEAST_LENGTH)
            likeness[some] = np.vecdot(ours, self._blocks[block[some]]) / lengths
        kept = likeness > LEAST_LIKENESS
        sums = SURE_SUM * likeness[kept] / LEAST_LIKENESS
        starts = (row[kept] + first - BLOCK_TICKS) / speed
        return Nominees(block[kept], starts, np.full(len(sums), speed), sums)

    def _look_up(self, keys: Array) -> tuple[Array, Array]:
        """Pairs of a position in `keys` and a place that has that key."""
        lowest = keys << _PLACE_BITS
        highest = lowest | (1 << _PLACE_BITS) - 1
        firsts, stops = (np.searchsorted(self._table, each) for each in (lowest, highest))
        counts = np.where((stops - firsts > COMMONEST) | (keys == 0), 0, stops - firsts)
        asked = np.repeat(np.arange(len(keys)), counts)
        within = np.arange(len(asked)) - (np.cumsum(counts) - counts)[asked]
        places = self._table[firsts[asked] + within] & (1 << _PLACE_BITS) - 1
        return asked, places.astype(int)
