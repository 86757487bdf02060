"""`vectors`"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import ClassVar

import numpy as np

from mpeg7audio.batch.inputs import Input
from mpeg7audio.batch.outcomes import Watch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.options import searching
from mpeg7audio.options.option import takes
from mpeg7audio.retrieval.clip_statistics import (
    NAMES,
    clip_statistics,
    window_starts,
    window_statistics,
)
from mpeg7audio.retrieval.entry import envelope_of
from mpeg7audio.retrieval.quarter_octaves import HOP, QuarterOctaves
from mpeg7audio.retrieval.scale import Scale, lengths_of
from mpeg7audio.retrieval.searching import Searcher
from mpeg7audio.threads import Progress
from mpeg7audio.verbs.describing import Source, as_signal
from mpeg7audio.verbs.inputs import SOUNDS, Batch, OneOrMany


@dataclass(frozen=True, eq=False)
class Vectors:
    """A row of `values` for each stretch of a sound, which `starts` and `ends` give in seconds.

    A row has length 1, so the product of two is their likeness. Silence is a row of zeros.
    """

    values: Array
    starts: Array
    ends: Array
    # What each column measures.
    names: ClassVar[tuple[str, ...]] = NAMES


@takes(*searching.VECTORS)
def vectors(
    source: Source | Iterable[Source],
    sample_rate: float | None = None,
    *,
    window: Seconds | None = None,
    step: Seconds | None = None,
    index: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> OneOrMany[Vectors]:
    """The vectors that search by likeness compares: one for a whole sound, or one for each window.

    It takes a recording, a description or an array. A folder or a list of them gives Results.

    >>> bell, rain = mpeg7audio.vectors(["samples/bell.wav", "samples/classes/rain/1.wav"])
    >>> bell.values.shape, float(bell.values[0] @ rain.values[0]) < 0.5
    ((1, 146), True)
    >>> mpeg7audio.vectors("samples/melody.wav", window="2s").starts.tolist()
    [0.0, 1.0, 2.0, 2.98]
    """
    if step is not None and window is None:
        raise UsageError("step goes with window")
    scale = Scale()
    if index is not None:
        with Searcher(index) as opened:
            scale = opened.scale()
    frames = None
    if window is not None:
        frames = round(Fraction(window) / HOP), round(Fraction(step or Fraction(window) / 2) / HOP)
    batch = Batch(source, SOUNDS, jobs, progress, watch, objects=(object,))
    return batch.values(partial(_vectors, scale, frames, sample_rate))


def _vectors(
    scale: Scale, frames: tuple[int, int] | None, rate: float | None, source: Input, threads: int
) -> Vectors:
    return vectors_of(as_signal(source, {"descriptors": "envelope"}, rate, threads), scale, frames)


def vectors_of(
    description: Description, scale: Scale, frames: tuple[int, int] | None = None
) -> Vectors:
    """`frames` are a window's length and step. Raises InputError."""
    with envelope_of(description) as envelope:
        bands = QuarterOctaves(envelope)
        length, step = frames or (bands.frames, bands.frames)
        if frames:
            statistics = np.concatenate([*window_statistics(bands, length, step)])
        else:
            whole = clip_statistics(envelope)
            statistics = np.full((1, len(NAMES)), np.nan if whole is None else whole, np.float32)
    values = scale.standardised(statistics)
    values /= lengths_of(values)[:, -1:]
    firsts = window_starts(bands.frames, length, step)
    stops = np.minimum(firsts + length, bands.frames)
    starts, ends = (float(envelope.start) + each / HOP.denominator for each in (firsts, stops))
    return Vectors(values, starts, ends)
