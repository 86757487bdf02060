"""A recording or its description, reduced to what the index keeps or to what a query needs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from mpeg7audio.batch.inputs import Input, find, media_or_document
from mpeg7audio.batch.run import Outcome, run
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.description.series import Series
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.recognition.queries import refuse_model
from mpeg7audio.retrieval.clip_statistics import UnsuitableError, clip_statistics
from mpeg7audio.retrieval.similarity import STORED
from mpeg7audio.retrieval.trace import Excerpt, Trace, excerpt_of, trace_of
from mpeg7audio.threads import threads_each
from mpeg7audio.verbs.describe import Source, as_description
from mpeg7audio.verbs.request import Request

if TYPE_CHECKING:
    from mpeg7audio.recognition.model import Model

# The version of the arithmetic behind stored statistics, signatures and codes.
RECIPE = 1

FREQUENCY = np.dtype("<f4")

_ENVELOPE = Request.checked(descriptors="envelope")

Result = TypeVar("Result")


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


# Clip statistics, an excerpt or a histogram. Silence is None, and matches nothing.
Query = Array | Excerpt | Histogram | None


def optional_model(model: "Model | StrPath | None") -> "Model | None":
    """A model as it is, or read from its file. Without one, its libraries stay unloaded."""
    if model is None:
        return None
    from mpeg7audio.recognition.model import as_model

    return as_model(model)


@dataclass(frozen=True)
class Analyst:
    """Describes whatever is audio, with `jobs` threads."""

    model: "Model | None" = None
    identify: bool = False
    sample_rate: float | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.model and self.identify:
            raise UsageError("identify uses no model; choose one or the other")

    def find(self, names: Sequence[str]) -> list[Input]:
        """The recordings and descriptions that paths stand for, less the model's own document."""
        if self.model is None:
            return find(names, media_or_document)
        from mpeg7audio.recognition.model import find_queries

        return find_queries(self.model, names)

    def each(
        self,
        work: Callable[["Analyst", Input], Result],
        sources: list[Input],
        scheduler: str | None = None,
    ) -> Iterator[Outcome[Input, Result]]:
        """`Analyst.entry` or `Analyst.query` of many files, in order, sharing out the cores."""
        threads = threads_each(self.jobs, len(sources), scheduler)
        work_on = partial(work, replace(self, jobs=threads))
        return run(work_on, sources, jobs=self.jobs, scheduler=scheduler)

    def entry(self, source: Source) -> Entry:
        """Raises InputError if no kind of search could find it."""
        description = self._described(source, "envelope,signature")
        labelled = self._annotated(source, description) if self.model else description
        title = description.creation.title if description.creation else None
        entry = Entry(title, histogram=_histogram(labelled), labels=tuple(_labels(labelled)))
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

    def query(self, source: Source) -> Query:
        """Raises InputError if its description does not serve this kind of search."""
        if self.model:
            return _histogram(self._annotated(source))
        description = self._described(source, "envelope,signature" if self.identify else "envelope")
        with _naming(description):
            signature, envelope = _series(description)
            return excerpt_of(signature, envelope) if self.identify else clip_statistics(envelope)

    def _described(self, source: Source, descriptors: str) -> Description:
        return as_description(source, self.sample_rate, jobs=self.jobs, descriptors=descriptors)

    def _annotated(self, source: Source, described: Description | None = None) -> Description:
        """`described` is used unless it is of audio that the model needs analysed otherwise."""
        assert self.model
        is_read = isinstance(source, str | os.PathLike) and is_document(os.fspath(source))
        is_plain = Request.checked(**self.model.requirements()) == _ENVELOPE
        if described is None or not (is_read or is_plain):
            described = self.model.describe(source, self.sample_rate, jobs=self.jobs)
        return self.model.annotate(described)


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


def _histogram(description: Description) -> Histogram | None:
    model, label = description.settings.get("modelDigest"), description.label
    if "state_histogram" not in description.descriptors or model is None or label is None:
        return None
    frequencies = np.nan_to_num(description["state_histogram"].values).clip(0, 1)
    return Histogram(model, label, frequencies.astype(FREQUENCY).tobytes())


def _labels(description: Description) -> Iterator[Label]:
    for segment in description.walk():
        start = None if segment is description else float(segment.start)
        for note in segment.annotations:
            if note.keyword:
                yield Label(note.text, note.confidence, start)
