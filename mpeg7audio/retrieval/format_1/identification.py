"""Which recording an excerpt comes from, and where.

Two quick scans of the whole index nominate places. One ranks them by AudioSignature. The other
looks for runs of identical codes, and finds what a signature cannot: excerpts of a second or two,
and places within steady noise. Each place is then checked bit by bit, at every 10 ms around it.
"""

from collections.abc import Iterable

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.format_1.trace import (
    BITS,
    CODE,
    FULL_CHANGE,
    PHASES,
    RUN_CODES,
    SIGNATURE_BANDS,
    SIGNATURE_WIDTH,
    Excerpt,
    codes_of,
)
from mpeg7audio.retrieval.matches import Hit, Occurrence, least
from mpeg7audio.retrieval.quarter_octaves import HOP

# From each scan, besides one for each match that is asked for.
NOMINATIONS = 200
# Codes to either side of a nominated place.
REACH = 24

# A score is the weighted correlation of the bits. A lossy copy gets over 0.9 and unrelated sound
# about 0.1, but another tune in the same scale, tempo and timbre can reach 0.4.
LEAST_SCORE = 0.5
# Fisher's z of the correlation, so that the less an excerpt holds, the better it must agree.
LEAST_EVIDENCE = 13.0
_SUREST = 0.98

# A run that is half silent moves all its bands together, so that direction counts a quarter. The
# scale makes the usual error in one number about 1.
_METRIC = (np.kron(np.eye(2), np.eye(SIGNATURE_BANDS) - 0.75 / SIGNATURE_BANDS) / 6).astype("f4")
# Squared distances under this are all as good as each other.
_NEAR = 10
_BLOCK_RUNS = 1 << 12
_BLOCK_CODES = 1 << 20

# The bits of each byte as -1 and 1, from the lowest.
_BYTES = np.arange(256, dtype=np.uint8)[:, np.newaxis]
_SIGNS = np.where(np.unpackbits(_BYTES, axis=1, bitorder="little"), 1, -1).astype(np.float32)


class Recordings:
    """The traces of many entries end to end, ready for queries."""

    def __init__(self, rows: Iterable[tuple[int, float, bytes, bytes]]) -> None:
        """Each row is an entry's number, its start in seconds, its signature and its codes."""
        entries, starts, ends, signatures, codes = [], [], [0], bytearray(), bytearray()
        for entry, start, signature, trace in rows:
            entries.append(entry)
            starts.append(start)
            signatures += signature
            codes += trace
            ends.append(len(codes) // CODE.itemsize)
        self._entries, self._starts, self._bounds = map(np.array, (entries, starts, ends))
        self._codes = np.frombuffer(codes, CODE)
        shape = ends[-1] // RUN_CODES, SIGNATURE_WIDTH
        self._signatures = np.frombuffer(signatures, np.uint8).reshape(shape)

    def hits(self, excerpt: Excerpt, wanted: int) -> list[Hit]:
        """Each recording's best place. More places are checked if more are `wanted`."""
        count = NOMINATIONS + wanted
        # Each is the code at which the excerpt would start, and some code within that recording.
        starts, anchors = np.hstack(
            [self._by_signature(excerpt.signature, count), self._by_codes(excerpt.changes, count)]
        )
        owners: Array = np.digitize(anchors, self._bounds) - 1
        scores, frames = self._check(excerpt.changes, starts - REACH, owners)
        matching = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        _, first_of_each = np.unique(owners[matching], return_index=True)
        best = matching[first_of_each]
        owners = owners[best]
        shifts = (frames[best] - PHASES * self._bounds[owners]) * float(HOP)
        return [
            self._hit(excerpt, *each) for each in zip(owners, shifts, scores[best], strict=True)
        ]

    def _hit(self, excerpt: Excerpt, owner: int, shift: float, score: float) -> Hit:
        """The excerpt starts `shift` seconds into the trace. Its occurrence is their overlap."""
        length = np.diff(self._bounds[owner : owner + 2])[0] * PHASES * float(HOP)
        span = self._starts[owner] + np.clip([shift, shift + excerpt.seconds], 0, length)
        offset = self._starts[owner] + shift - float(excerpt.start)
        occurrence = Occurrence.rounded(span[0], span[1], score, *(span - offset), 1)
        return Hit(int(self._entries[owner]), score, offset, (occurrence,))

    def _by_signature(self, signature: Array, count: int) -> Array:
        """The places with the least summed log distance, on each run and halfway to the next."""
        length = len(signature)
        places = len(self._signatures) - length if length else 0
        query = signature @ _METRIC
        constants = (query**2).sum(axis=1, keepdims=True) + _NEAR
        costs = [np.empty(0, np.float32)]
        for first in range(0, places, _BLOCK_RUNS):
            block = self._signatures[first : first + _BLOCK_RUNS + length].astype("f4") @ _METRIC
            size = len(block) - length
            sums = np.zeros((2, size), np.float32)
            for total, runs in zip(sums, (block, (block[:-1] + block[1:]) / 2), strict=True):
                distances = -2 * query @ runs.T + np.einsum("rw,rw->r", runs, runs) + constants
                np.log(distances, out=distances)
                for run, row in enumerate(distances):
                    total += row[run : run + size]
            costs.append(sums.min(axis=0))
        starts = RUN_CODES * least(np.concatenate(costs), count) + RUN_CODES // 4
        return np.array([starts, starts + RUN_CODES * length // 2])

    def _by_codes(self, changes: Array, count: int) -> Array:
        """The places at which most of the excerpt's codes occur exactly."""
        codes = codes_of(changes)
        position = np.zeros(1 << BITS, np.int64)
        position[codes] = np.arange(len(codes)) // PHASES
        occurs = np.zeros(1 << BITS, bool)
        occurs[codes[codes != 0]] = True
        found = [np.empty((3, 0), np.int64)]
        for first in range(0, len(self._codes), _BLOCK_CODES):
            block = self._codes[first : first + _BLOCK_CODES]
            hits = np.flatnonzero(occurs.take(block))
            starts = hits - position[block[hits]]
            starts, examples, votes = np.unique(starts, return_index=True, return_counts=True)
            best = least(-votes, count)
            found.append(
                np.array([first + starts[best], first + hits[examples[best]], votes[best]])
            )
        starts, anchors, votes = np.hstack(found)
        best = least(-votes, count)
        return np.array([starts[best], anchors[best]])

    def _check(self, changes: Array, firsts: Array, owners: Array) -> tuple[Array, Array]:
        """The best score near each place, or 0 if it falls short, and the frame that gives it."""
        shifts = 2 * REACH * PHASES
        length = (len(changes) + shifts) // PHASES
        # Row s is the excerpt as an entry would have it if it started s frames into the window.
        delayed = shifts + PHASES * np.arange(length) - np.arange(shifts)[:, np.newaxis]
        padded = np.pad(changes / np.float32(FULL_CHANGE), ((shifts, shifts), (0, 0)))
        queries, weights = padded[delayed].reshape(shifts, -1), abs(padded).sum(axis=1)[delayed]
        whole = np.maximum(weights.sum(axis=1), 1)
        scores, frames = np.zeros(len(firsts)), PHASES * firsts
        for first in range(0, len(firsts), NOMINATIONS):
            some = slice(first, first + NOMINATIONS)
            at = firsts[some, np.newaxis] + np.arange(length)
            low, high = (self._bounds[owners[some] + side, np.newaxis] for side in (0, 1))
            windows = np.where((low <= at) & (at < high), self._codes.take(at, mode="clip"), 0)
            agreement = _signs(windows) @ queries.T
            # The weight of the frames in which both sound. The rest lowers the score, but less.
            shared = np.maximum((windows != 0).astype(np.float32) @ weights.T, 1)
            score = agreement / np.sqrt(whole * shared)
            evidence = np.arctanh((agreement / shared).clip(0, _SUREST)) * np.sqrt(shared)
            score[(score < LEAST_SCORE) | (evidence < LEAST_EVIDENCE)] = 0
            scores[some] = score.max(axis=1)
            frames[some] += score.argmax(axis=1)
        return scores, frames


def _signs(codes: Array) -> Array:
    """Each row of codes as one row of bits: -1 or 1, and 0 in silence."""
    signs = _SIGNS.take(codes.astype(CODE).view(np.uint8), axis=0).reshape(*codes.shape, BITS)
    signs[codes == 0] = 0
    return signs.reshape(len(codes), -1)
