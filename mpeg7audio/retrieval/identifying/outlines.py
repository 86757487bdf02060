"""A coarse copy of a fingerprint, which is small enough to hold in memory and to scan.

An outline has a step for each 0.12 s: the mean of four frames, as 16 cosine terms across the bands.
Sixteen steps are a block of 1.92 s, which is one vector. Indexes store these too.
"""

from collections.abc import Iterable

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import BANDS, FRAME_TICKS, Fingerprint

STEP_FRAMES, BLOCK_STEPS, TERMS = 4, 16, 16
STEP_TICKS = STEP_FRAMES * FRAME_TICKS
BLOCK_FRAMES, BLOCK_TICKS = STEP_FRAMES * BLOCK_STEPS, STEP_TICKS * BLOCK_STEPS
BLOCK_SIZE = BLOCK_STEPS * TERMS
# A stored block has this length, or less if hardly anything changes in it.
STORED_LENGTH, LEAST_LENGTH = 400, 6.0

# Each term's usual deviation in music and speech.
_DEVIATIONS = (1.2, 0.7, 0.7, 0.7, 0.8, 0.85, 0.85, 0.85, 0.8, 0.7, 0.65, 0.6, 0.55, 0.5, 0.5, 0.5)
COSINES = np.sqrt(2 / BANDS) * np.cos(
    np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(BANDS))
)
COSINES[:, 0] /= np.sqrt(2)
_TERMS = (COSINES[:, :TERMS] / _DEVIATIONS / STEP_FRAMES).astype(np.float32)


def outline_of(frames: Array) -> bytes:
    """The blocks of an entry's frames, as signed bytes. The last is filled with zeros."""
    whole = np.pad(frames @ _TERMS, ((0, -len(frames) % BLOCK_FRAMES), (0, 0)))
    blocks = whole.reshape(-1, STEP_FRAMES, TERMS).sum(axis=1).reshape(-1, BLOCK_SIZE)
    lengths = np.maximum(np.linalg.norm(blocks, axis=1, keepdims=True), LEAST_LENGTH)
    return bytes(np.rint(STORED_LENGTH * blocks / lengths).clip(-127, 127).astype(np.int8))


def steps_at(query: Fingerprint, places: Array, speed: float) -> Array:
    """The steps that start at these ticks of a query, once it is slowed down by `speed`."""
    first = int(places.min())
    slowed = np.arange(first, places.max() + STEP_TICKS)
    terms = query.rows(np.rint(slowed / speed).astype(int)) @ _TERMS
    count = len(terms) - STEP_TICKS + 1
    steps = sum(terms[tick : tick + count] for tick in range(0, STEP_TICKS, FRAME_TICKS))
    return np.take(steps, places - first, axis=0)


def blocks_at(query: Fingerprint, places: Array, speed: float) -> Array:
    """The same for whole blocks."""
    steps = steps_at(query, places[:, np.newaxis] + STEP_TICKS * np.arange(BLOCK_STEPS), speed)
    return steps.reshape(len(places), BLOCK_SIZE)


class Outlines:
    """The outlines of many entries, end to end. An entry's place in that order is its `owner`."""

    def __init__(self, rows: Iterable[tuple[int, float, int, bytes]]) -> None:
        """Each row is an entry's number, its start in seconds, its frames and its outline."""
        entries, starts, frames, bounds, stored = [], [], [], [0], bytearray()
        for entry, start, count, outline in rows:
            if len(outline) != BLOCK_SIZE * -(-count // BLOCK_FRAMES):
                raise ValueError("an outline has the wrong length")
            entries.append(entry)
            starts.append(float(start))
            frames.append(count)
            stored += outline
            bounds.append(len(stored) // BLOCK_SIZE)
        self.entries, self.starts, self.frames = entries, starts, frames
        # Each owner's first block, and then the number of blocks.
        self.bounds = np.array(bounds)
        self.blocks = np.frombuffer(stored, np.int8).reshape(-1, BLOCK_SIZE)

    def owners(self, blocks: Array) -> Array:
        """Whose these blocks are."""
        owners: Array = np.searchsorted(self.bounds, blocks, "right") - 1
        return owners
