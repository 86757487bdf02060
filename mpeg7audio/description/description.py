"""A description: a tree of segments that hold descriptors and annotations."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, Self, overload

from mpeg7audio.description.contents import NO_CONTENTS, Contents, Note, Word
from mpeg7audio.description.conversion import (
    as_count,
    as_duration,
    as_mapping,
    as_number,
    as_time,
    as_tuple,
    require,
    settle,
)
from mpeg7audio.description.kinds import KINDS, members
from mpeg7audio.description.media import LICENCE, Creation, Identifier, Media
from mpeg7audio.description.origin import Origin
from mpeg7audio.description.provenance import StoredFile
from mpeg7audio.description.series import Series
from mpeg7audio.description.sound_model import ClassificationModel
from mpeg7audio.errors import Mpeg7AudioError, UsageError
from mpeg7audio.files import StrPath


class MissingDescriptorError(Mpeg7AudioError, KeyError):
    """A description does not hold the descriptor that was asked for."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Annotation:
    """Free text about a segment, or a keyword such as its class."""

    text: str
    keyword: bool = False
    confidence: float | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        require(self.text, str, "text")
        if self.confidence is not None:
            settle(self, confidence=as_number(self.confidence, "confidence"))


@dataclass(frozen=True)
class Silence:
    """Marks a segment as silent. Gaps shorter than `min_duration` seconds were not looked for."""

    confidence: float = 1.0
    min_duration: Fraction | None = None

    def __post_init__(self) -> None:
        settle(
            self,
            confidence=as_number(self.confidence, "confidence"),
            min_duration=as_duration(self.min_duration, "min_duration"),
        )


@dataclass(frozen=True)
class ErrorEvent:
    """A fault in the signal, such as a `click`. Channels count from 1."""

    error_class: str
    channel: int
    start: Fraction
    duration: Fraction | None = None
    relevance: int = 0
    comment: str = ""
    # False if its document gives no start that can be used. `start` is then its segment's.
    is_timed: bool = field(default=True, compare=False, kw_only=True)
    origin: Origin | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        require(self.error_class, str, "error_class")
        require(self.comment, str, "comment")
        settle(
            self,
            channel=as_count(self.channel, "channel"),
            start=as_time(self.start, "start"),
            duration=as_duration(self.duration, "duration"),
            relevance=as_count(self.relevance, "relevance"),
        )


@dataclass(frozen=True)
class Segment:
    """A stretch of a recording. Times are exact seconds from the start of the recording.

    Any number will do for a time, and a list for a tuple.

    >>> mpeg7audio.Segment(0.1, 0.2).end
    Fraction(3, 10)
    """

    start: Fraction = Fraction(0)
    duration: Fraction | None = None
    # Keyed by kind. A second series of one kind is "power#2", and so on.
    descriptors: Mapping[str, Series] = field(default_factory=dict)
    annotations: tuple[Annotation, ...] = ()
    segments: tuple["Segment", ...] = ()
    # Why the parent was divided in this way: "silence", "chapters", "sound class" and so on.
    criteria: str | None = None
    silence: Silence | None = None
    # The error events of AudioSignalQuality.
    events: tuple[ErrorEvent, ...] = ()
    media: Media | None = None
    creation: Creation | None = None
    id: str | None = None
    # False if its document gives no start that can be used. `start` is then its parent's.
    is_timed: bool = field(default=True, compare=False, kw_only=True)
    origin: Origin | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        require(self.criteria, str, "criteria", optional=True)
        require(self.silence, Silence, "silence", optional=True)
        require(self.media, Media, "media", optional=True)
        require(self.creation, Creation, "creation", optional=True)
        require(self.id, str, "id", optional=True)
        start = as_time(self.start, "start")
        settle(
            self,
            start=start,
            duration=as_duration(self.duration, "duration"),
            descriptors=_as_descriptors(self.descriptors, start),
            annotations=as_tuple(self.annotations, Annotation, "annotations"),
            segments=as_tuple(self.segments, Segment, "segments"),
            events=as_tuple(self.events, ErrorEvent, "events"),
        )

    @property
    def end(self) -> Fraction | None:
        """When the segment ends, if its duration is known."""
        return None if self.duration is None else self.start + self.duration

    @property
    def label(self) -> str | None:
        """The first keyword, which is the segment's class."""
        return next((note.text for note in self.annotations if note.keyword), None)

    @property
    def identifiers(self) -> tuple[Identifier, ...]:
        """All its identifiers, but for the locator or checksum that `media` has."""
        found = []
        if self.media and self.media.identifier:
            found.append(self.media.identifier)
        if self.creation:
            found += self.creation.identifiers
        if self.origin:
            found += self.origin.source.identifiers.get(self.origin.number, ())
        return tuple(found)

    @property
    def rights(self) -> tuple[Identifier, ...]:
        """The copyright and licence in `creation`, and then any other statement of rights."""
        found = []
        if self.creation and self.creation.rights:
            found.append(Identifier("CopyrightString", self.creation.rights))
        if self.creation and self.creation.licence:
            found.append(Identifier("RightsID", self.creation.licence, LICENCE))
        if self.origin:
            found += self.origin.source.rights.get(self.origin.number, ())
        return tuple(found)

    @property
    def words(self) -> tuple[Word, ...]:
        """What was said, by the likeliest path through its SpokenContent."""
        return tuple(link for link in self.lattice if link.kind == "word")

    @property
    def lattice(self) -> tuple[Word, ...]:
        """Those words, with the recogniser's other guesses and its phones."""
        return self._contents.lattice

    @property
    def melody(self) -> tuple[Note, ...]:
        """The notes of its Melody."""
        return self._contents.melody

    @property
    def shown_text(self) -> str | None:
        """The text in this region of a picture, such as a caption."""
        return self._contents.shown_text

    @property
    def concepts(self) -> tuple[str, ...]:
        """The people, things, events and places that its Semantic names."""
        return self._contents.concepts

    @property
    def other_tracks(self) -> tuple[Media, ...]:
        """The format of each further sound track that its MediaFormat lists."""
        return self._contents.other_tracks

    @property
    def _contents(self) -> Contents:
        if self.origin is None:
            return NO_CONTENTS
        return self.origin.source.contents.get(self.origin.number, NO_CONTENTS)

    def with_segments(self, *segments: "Segment") -> Self:
        """A copy with these segments after its own."""
        return replace(self, segments=(*self.segments, *segments))

    def with_annotations(self, *annotations: Annotation) -> Self:
        """A copy with these annotations after its own."""
        return replace(self, annotations=(*self.annotations, *annotations))

    def with_events(self, *events: ErrorEvent) -> Self:
        """A copy with these error events after its own."""
        return replace(self, events=(*self.events, *events))

    def with_series(self, *series: Series) -> Self:
        """A copy with these series, each in place of the one that has its name."""
        named = {each.name: each for each in as_tuple(series, Series, "series")}
        return replace(self, descriptors={**self.descriptors, **named})

    def walk(self) -> Iterator["Segment"]:
        """This segment and every one below it, parents first."""
        yield self
        for segment in self.segments:
            yield from segment.walk()

    @overload
    def __getitem__(  # type: ignore[overload-overlap]
        self, name: Literal["harmonicity", "timbre", "quality"]
    ) -> dict[str, Series]: ...
    @overload
    def __getitem__(  # type: ignore[overload-overlap]
        self, name: Literal["silence"]
    ) -> tuple["Segment", ...]: ...
    @overload
    def __getitem__(self, name: str) -> Series: ...
    def __getitem__(self, name: str) -> "Series | dict[str, Series] | tuple[Segment, ...]":
        """One series; or the series of a family that has several; or the silent segments."""
        if name in self.descriptors:
            return self.descriptors[name]
        if name == "silence":
            return tuple(segment for segment in self.walk() if segment.silence)
        if parts := {part: self.descriptors[part] for part in members(name) if part in self}:
            return parts
        family = KINDS[name].family if name in KINDS else name
        advice = f"; `mpeg7audio describe -d {family}` makes it" if members(family) else ""
        if family == "model":
            advice = "; `mpeg7audio describe --model MODEL.xml` makes it"
        held = ", ".join(self.descriptors) or "no descriptors"
        raise MissingDescriptorError(f"no {name} in this description, which holds {held}{advice}")

    def __contains__(self, name: str) -> bool:
        if name == "silence":
            return bool(self["silence"])
        return any(part in self.descriptors for part in (name, *members(name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self.descriptors)


def _as_descriptors(descriptors: object, start: Fraction) -> dict[str, Series]:
    checked = {}
    for key, series in as_mapping(descriptors, "descriptors").items():
        require(series, Series, f"the descriptor {key}")
        if key.partition("#")[0] != series.name:
            raise UsageError(f"the key of {series.name} must be that name, not {key!r}")
        # A new series that was given no start begins with its segment.
        if start and not series.start and series.origin is None:
            series = replace(series, start=start)
        checked[key] = series
    return checked


@dataclass(frozen=True)
class Description(Segment):
    """Everything in one MPEG-7 document: the whole recording as a segment, and how it was made.

    >>> description = mpeg7audio.describe("samples/bell.wav")
    >>> envelope = description["envelope"]
    >>> envelope.values.shape, envelope.times.shape, envelope.band_edges.shape
    ((198, 34), (198,), (33,))
    """

    tool: str | None = None
    # Settings that have no element of their own in the standard.
    settings: Mapping[str, str] = field(default_factory=dict)
    # What a user should know about the recording or its analysis. The document stores these.
    notes: tuple[str, ...] = ()
    schema_version: int = 2001
    # The sound models in the document. `load_model` makes one ready to classify with.
    models: tuple[ClassificationModel, ...] = ()
    # What the reader corrected in another producer's document, or could only keep as XML.
    corrections: tuple[str, ...] = field(default=(), compare=False)
    # The media file or document that this came from, and the model that labelled it.
    source: str | None = field(default=None, compare=False)
    model_source: str | None = field(default=None, compare=False, repr=False)
    stored_in: StoredFile | None = field(default=None, compare=False, repr=False)
    # The verb that gave exactly this description, and for `describe` a stamp of the request and
    # the recording. Any changed copy is somebody's own work, so `replace` leaves both out.
    made_by: str | None = field(default=None, init=False, compare=False, repr=False)
    stamp: str | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.tool, str, "tool", optional=True)
        if self.schema_version not in (2001, 2004):
            raise UsageError(f"schema_version must be 2001 or 2004, not {self.schema_version!r}")
        settle(
            self,
            settings=as_mapping(self.settings, "settings"),
            notes=as_tuple(self.notes, str, "notes"),
            models=as_tuple(self.models, ClassificationModel, "models"),
        )

    def result_of(self, verb: str, stamp: str | None = None) -> "Description":
        """A copy that is marked as the untouched result of a verb."""
        result = copy(self)
        settle(result, made_by=verb, stamp=stamp)
        return result

    def write(self, path: StrPath, *, force: bool = False, jobs: int | None = None) -> None:
        """Write schema-validated XML, gzipped if the name ends in `.gz`. `-` is standard output.

        It may be saved back to the file that it was read from. Any other file that somebody has
        worked on is replaced only with `force`, and a recording never is.
        """
        from mpeg7audio.verbs.write import write

        write(self, path, force=force, jobs=jobs)

    def _repr_html_(self) -> str:
        from mpeg7audio.plots.notebook import notebook_html

        return notebook_html(self)
