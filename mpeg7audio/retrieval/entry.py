"""A recording or its description, reduced to what the index keeps or to what a query needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.series import Series
from mpeg7audio.errors import InputError
from mpeg7audio.recognition.queries import refuse_model
from mpeg7audio.retrieval.clip_statistics import clip_statistics
from mpeg7audio.retrieval.format_1.trace import Excerpt, excerpt_of
from mpeg7audio.retrieval.identifying.fingerprint import Fingerprint, fingerprint_of
from mpeg7audio.retrieval.identifying.stored import StoredPrint, stored_print_of
from mpeg7audio.retrieval.passages import Passages, passages_of
from mpeg7audio.retrieval.quarter_octaves import UnsuitableError
from mpeg7audio.retrieval.similarity import STORED

# The version of the arithmetic behind the stored numbers.
RECIPE = 1
# A long recording has a class as a whole only if that fills this share of its labelled time.
MOST_OF_THE_TIME = 0.8

FREQUENCY = np.dtype("<f4")
# The start of a segment that has no time. SQLite would store NaN as None, the whole recording's.
UNKNOWN_START = float("inf")


class Label(NamedTuple):
    """A keyword, and the times of the segment that has it, or None for the whole recording."""

    text: str
    confidence: float | None
    start: float | None
    stop: float | None
    # Whether the model that was given to `index` found it.
    by_model: bool = False


class Histogram(NamedTuple):
    """The share of time in each state of one class, in the model with this digest."""

    model: str
    label: str
    frequencies: bytes


class Entry(NamedTuple):
    """What the index keeps. Whatever a description cannot give is None."""

    title: str | None = None
    statistics: bytes | None = None
    passages: Passages | None = None
    fingerprint: StoredPrint | None = None
    histogram: Histogram | None = None
    labels: tuple[Label, ...] = ()
    # Why some kinds of search will not find it.
    note: str | None = None

    def with_classes_of(self, other: "Entry") -> "Entry":
        """This entry, with the labels and the histogram that a model gave to the other."""
        theirs = (label for label in other.labels if label.by_model)
        return self._replace(histogram=other.histogram, labels=(*theirs, *self.labels))

    def classified(self, timeline: Sequence[Segment]) -> "Entry":
        """This entry, which a model has annotated, with the classes along a long recording."""
        if self.histogram is None:
            return self
        # A model puts its label first.
        whole, *others = self.labels
        found = [label for segment in timeline for label in _own_labels(segment)]
        spans = [(each.label, float(each.duration or 0)) for each in timeline if each.label]
        agreeing = sum(seconds for label, seconds in spans if label == whole.text)
        if agreeing >= MOST_OF_THE_TIME * sum(seconds for _, seconds in spans):
            found.insert(0, whole)
        return self._replace(labels=(*(each._replace(by_model=True) for each in found), *others))


class Sought(NamedTuple):
    """A query for identification. Entries of format 1 are compared with the excerpt."""

    fingerprint: Fingerprint
    excerpt: Excerpt | None


# Clip statistics are an array. Silence is None, and matches nothing.
Query = Array | Sought | Histogram | None


def entry_of(description: Description, labelled: Description) -> Entry:
    """The sound of one description, with the words of another or the same.

    Raises InputError if no kind of search could find it.
    """
    title = labelled.creation.title if labelled.creation else None
    entry = Entry(title, histogram=histogram_of(labelled), labels=tuple(_labels(labelled)))
    try:
        with envelope_of(description) as envelope:
            statistics = clip_statistics(envelope)
            if statistics is None:
                return entry._replace(note="it is silent, so no sound will match it")
            passages, fingerprint = passages_of(envelope), stored_print_of(envelope)
    except InputError as error:
        if entry.labels or entry.histogram:
            return entry._replace(note=f"only its labels are indexed: {error.cause}")
        raise
    vector = statistics.astype(STORED).tobytes()
    return entry._replace(statistics=vector, passages=passages, fingerprint=fingerprint)


def likeness_query(description: Description) -> Array | None:
    """Raises InputError if the description does not serve."""
    with envelope_of(description) as envelope:
        return clip_statistics(envelope)


def identity_query(description: Description, with_excerpt: bool) -> Sought:
    """Raises InputError if the description does not serve."""
    with envelope_of(description) as envelope:
        signature = _holder(description).descriptors.get("signature")
        excerpt = excerpt_of(signature, envelope) if with_excerpt else None
        return Sought(fingerprint_of(envelope), excerpt)


@contextmanager
def envelope_of(description: Description) -> Iterator[Series]:
    """The envelope to work on. If the work finds it unsuitable, that is an InputError."""
    try:
        yield _holder(description)["envelope"]
    except UnsuitableError as error:
        advice = "give the audio, or what `mpeg7audio describe` writes by default"
        raise InputError(description.source or "the sound", f"{error}; {advice}") from None


def _holder(description: Description) -> Segment:
    """The segment that has the sound."""
    holders = [segment for segment in description.walk() if "envelope" in segment]
    if not holders:
        refuse_model(description)
        raise UnsuitableError("search needs the envelope, which this description lacks")
    if len(holders) > 1 and holders[0] is not description:
        raise UnsuitableError(f"{len(holders)} segments have envelopes, but the whole has none")
    return holders[0]


def histogram_of(description: Description) -> Histogram | None:
    """The state histogram that a model has added, if any."""
    model, label = description.settings.get("modelDigest"), description.label
    if "state_histogram" not in description.descriptors or model is None or label is None:
        return None
    frequencies = np.nan_to_num(description["state_histogram"].values).clip(0, 1)
    return Histogram(model, label, frequencies.astype(FREQUENCY).tobytes())


def _labels(description: Description) -> Iterator[Label]:
    yield from (each._replace(start=None, stop=None) for each in _own_labels(description))
    for part in description.segments:
        for segment in part.walk():
            yield from _own_labels(segment)


def _own_labels(segment: Segment) -> Iterator[Label]:
    start, stop = UNKNOWN_START, None
    if segment.is_timed:
        start, stop = float(segment.start), None if segment.end is None else float(segment.end)
    for note in segment.annotations:
        if note.keyword:
            yield Label(note.text, note.confidence, start, stop)
