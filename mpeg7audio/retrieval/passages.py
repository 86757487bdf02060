"""The clip statistics of a long recording, window by window, as the index keeps them."""

from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.retrieval.clip_statistics import window_starts, window_statistics
from mpeg7audio.retrieval.quarter_octaves import HOP, QuarterOctaves
from mpeg7audio.retrieval.scale import CENTRES, DEVIATIONS

# In frames of 10 ms. A recording of no more than `CLIP` is only compared whole.
# Any sound of 4 s fills nearly all of some window, wherever it lies.
WINDOW, STEP, CLIP = 300, 150, 800

# A statistic is a signed byte, in these parts of its usual deviation. The lowest stands for NaN.
_PARTS, _MISSING = 16, -128


class Passages(NamedTuple):
    """A row of bytes for each window of a sound that has `frames` from `start` seconds on."""

    start: float
    frames: int
    vectors: bytes


def passages_of(envelope: Series) -> Passages | None:
    """None for a clip. Raises UnsuitableError."""
    bands = QuarterOctaves(envelope)
    if bands.frames <= CLIP:
        return None
    rows = b"".join(map(_packed, window_statistics(bands, WINDOW, STEP)))
    return Passages(float(envelope.start), bands.frames, rows)


def _packed(vectors: Array) -> bytes:
    parts = np.rint(_PARTS * (vectors - CENTRES) / DEVIATIONS).clip(-127, 127)
    return bytes(np.nan_to_num(parts, nan=_MISSING).astype(np.int8))


def unpacked(rows: Array) -> Array:
    """Stored rows as clip statistics."""
    vectors: Array = rows * (DEVIATIONS / _PARTS) + CENTRES
    vectors[rows == _MISSING] = np.nan
    return vectors


def passage_spans(start: float, frames: int) -> Array:
    """The start and the end of each window, in seconds."""
    firsts = window_starts(frames, WINDOW, STEP)
    spans: Array = start + float(HOP) * np.column_stack([firsts, firsts + WINDOW])
    return spans
