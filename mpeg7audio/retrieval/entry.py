"""A recording or its description, reduced to what the index keeps or to what a query needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import xxhash

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.queries import refuse_model
from mpeg7audio.retrieval.clip_statistics import UnsuitableError, clip_statistics
from mpeg7audio.retrieval.similarity import STORED
from mpeg7audio.retrieval.trace import Excerpt, Trace, excerpt_of, trace_of

# The version of the arithmetic behind stored statistics, signatures and codes.
RECIPE = 1

FREQUENCY = np.dtype("<f4")
# The start of a segment that has no time. SQLite would store NaN as None, the whole recording's.
UNKNOWN_START = float("inf")


class Label(NamedTuple):
    """A keyword, and the start of the segment that has it, or None for the whole recording."""

    text: str
    confidence: float | None
    start: float | None


class Histogram(NamedTuple):
    """The share of time in each state of one class, in the model with this digest."""

    model: str
    label: str
    frequencies: bytes


class Entry(NamedTuple):
    """What the index keeps. Whatever a description cannot give is None."""

    title: str | None = None
    statistics: bytes | None = None
    trace: Trace | None = None
    histogram: Histogram | None = None
    labels: tuple[Label, ...] = ()
    # Why some kinds of search will not find it.
    note: str | None = None

    @property
    def sound(self) -> bytes | None:
        """A digest of its numbers, which only the same sound has."""
        if not self.statistics or not self.trace:
            return None
        return xxhash.xxh3_128_digest(self.statistics + self.trace.codes)

    def with_class_of(self, other: "Entry") -> "Entry":
        """This entry, with the class and the histogram that a model gave to the other."""
        if other.histogram is None:
            return self
        # A model puts its label first.
        return self._replace(histogram=other.histogram, labels=(*other.labels[:1], *self.labels))


# Clip statistics, an excerpt or a histogram. Silence is None, and matches nothing.
Query = Array | Excerpt | Histogram | None


def entry_of(description: Description, labelled: Description) -> Entry:
    """The sound of one description, with the words of another or the same.

    Raises InputError if no kind of search could find it.
    """
    title = labelled.creation.title if labelled.creation else None
    entry = Entry(title, histogram=histogram_of(labelled), labels=tuple(_labels(labelled)))
    try:
        with _naming(description):
            signature, envelope = _series(description)
            statistics = clip_statistics(envelope)
            if statistics is None:
                return entry._replace(note="it is silent, so no sound will match it")
            trace = trace_of(signature, envelope)
    except InputError as error:
        if entry.labels or entry.histogram:
            return entry._replace(note=f"only its labels are indexed: {error.cause}")
        raise
    return entry._replace(statistics=statistics.astype(STORED).tobytes(), trace=trace)


def sound_query(description: Description, identify: bool) -> Query:
    """Raises InputError if the description does not serve this kind of search."""
    with _naming(description):
        signature, envelope = _series(description)
        return excerpt_of(signature, envelope) if identify else clip_statistics(envelope)


@contextmanager
def _naming(description: Description) -> Iterator[None]:
    try:
        yield
    except UnsuitableError as error:
        advice = "give the audio, or what `mpeg7audio describe` writes by default"
        raise InputError(description.source or "the sound", f"{error}; {advice}") from None


def _series(description: Description) -> tuple[Series | None, Series]:
    """The signature, if there is one, and the envelope of the segment that has the sound."""
    holders = [segment for segment in description.walk() if "envelope" in segment]
    if not holders:
        refuse_model(description)
        raise UnsuitableError("search needs the envelope, which this description lacks")
    if len(holders) > 1 and holders[0] is not description:
        raise UnsuitableError(f"{len(holders)} segments have envelopes, but the whole has none")
    return holders[0].descriptors.get("signature"), holders[0]["envelope"]


def histogram_of(description: Description) -> Histogram | None:
    """The state histogram that a model has added, if any."""
    model, label = description.settings.get("modelDigest"), description.label
    if "state_histogram" not in description.descriptors or model is None or label is None:
        return None
    frequencies = np.nan_to_num(description["state_histogram"].values).clip(0, 1)
    return Histogram(model, label, frequencies.astype(FREQUENCY).tobytes())


def _labels(description: Description) -> Iterator[Label]:
    for segment in description.walk():
        stated = float(segment.start) if segment.is_timed else UNKNOWN_START
        start = None if segment is description else stated
        for note in segment.annotations:
            if note.keyword:
                yield Label(note.text, note.confidence, start)
