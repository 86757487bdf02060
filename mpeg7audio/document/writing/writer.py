"""Descriptions as MPEG-7 XML. The same description always gives the same bytes."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import groupby, pairwise

from mpeg7audio import __version__
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.series import Series
from mpeg7audio.description.times import DAY, format_duration, format_time_point
from mpeg7audio.document import chunks
from mpeg7audio.document.media import write_creation, write_media
from mpeg7audio.document.models import write_model
from mpeg7audio.document.names import CHUNKS, FORMAT_VERSION, TOOL
from mpeg7audio.document.tree import Element
from mpeg7audio.document.writing.descriptors import write_descriptors, write_event
from mpeg7audio.document.writing.draft import Draft, add
from mpeg7audio.threads import map_in_threads


def serialize(description: Description, *, jobs: int | None = None) -> Iterator[bytes]:
    """A description's XML, in pieces of a few megabytes at most."""
    kinds = [series.kind for part in description.walk() for series in part.descriptors.values()]
    edition = max([description.schema_version, *(kind.edition for kind in kinds)])
    standard = all(model.is_standard for model in description.models)
    draft = Draft(edition, extended=not standard or any(kind.extension for kind in kinds))
    origin = description.media and description.media.time_reference
    settings = {
        **description.settings,
        "timeReferenceSource": "bext" if origin else None,
        "stamp": description.stamp,
    }
    write_metadata(add(draft.root, "DescriptionMetadata"), settings, description.notes)
    if not description.models or kinds or description.segments or description.media:
        entity = add(draft.root, "Description", xsi_type="ContentEntityType")
        audio = add(add(entity, "MultimediaContent", xsi_type="AudioType"), "Audio")
        writer = _SegmentWriter(draft, origin or Fraction(0), description.start, jobs)
        writer.write(audio, description)
    for model in description.models:
        write_metadata(write_model(draft, model), model.settings, model.notes)
    yield from draft.pieces()


def write_metadata(
    element: Element, settings: Mapping[str, object], notes: Iterable[str] = ()
) -> None:
    """Fill a DescriptionMetadata element with notes, the tool that wrote it, and its settings."""
    if notes := list(notes):
        comment = add(element, "Comment")
        for note in notes:
            add(comment, "FreeTextAnnotation", note)
    instrument = add(element, "Instrument")
    add(instrument, "Tool/Name", f"{TOOL} {__version__}")
    for name, value in {**settings, "formatVersion": FORMAT_VERSION}.items():
        if value is not None:
            add(instrument, "Setting", None, {"name": name, "value": value})


class _SegmentWriter:
    """Writes one tree of segments. `origin` is the time code of the recording's first sample."""

    def __init__(self, draft: Draft, origin: Fraction, start: Fraction, jobs: int | None) -> None:
        self.draft, self.origin, self.start, self.jobs = draft, origin, start, jobs
        self.silence_headers: dict[Fraction, str] = {}

    def write(self, element: Element, segment: Segment) -> None:
        if segment.id:
            element.set("id", segment.id)
        silence_header = self._silence_header(element, segment)
        if segment.media:
            write_media(element, segment.media)
        if segment.creation:
            write_creation(element, segment.creation)
        for note in segment.annotations:
            annotation = add(element, "TextAnnotation", None, {"confidence": note.confidence})
            add(
                annotation,
                "KeywordAnnotation/Keyword" if note.keyword else "FreeTextAnnotation",
                note.text,
            )
        self._time(add(element, "MediaTime"), segment.start, segment.duration)
        if segment.silence:
            marks = {"confidence": segment.silence.confidence, "minDurationRef": silence_header}
            add(element, "AudioDescriptor", None, marks, xsi_type="SilenceType")
        groups = chunks.chunk_groups(segment.descriptors)
        whole = {
            key: series
            for key, series in segment.descriptors.items()
            if not any(key in group for group in groups)
        }
        events = partial(self._events, segment) if segment.events else None
        write_descriptors(self.draft, element, whole, events)
        for group in groups:
            decomposition = add(element, "TemporalDecomposition", None, {"criteria": CHUNKS})
            self.draft.defer(decomposition, self._chunks(group, segment.end))
        for criteria, children in groupby(segment.segments, lambda child: child.criteria):
            self._decomposition(element, segment, criteria, list(children))

    def _silence_header(self, element: Element, segment: Segment) -> str | None:
        """Refer to the header for this segment's shortest silence, writing it on first use."""
        shortest = segment.silence.min_duration if segment.silence else None
        if shortest is None:
            return None
        if shortest not in self.silence_headers:
            name = self.silence_headers[shortest] = (
                f"shortest-silence-{len(self.silence_headers) + 1}"
            )
            attributes = {"id": name, "minDuration": format_duration(shortest)}
            add(element, "Header", None, attributes, xsi_type="SilenceHeaderType")
        return f"#{self.silence_headers[shortest]}"

    def _time(self, element: Element, start: Fraction, duration: Fraction | None) -> None:
        # A time point cannot pass the end of a day, but an offset from the whole's start can.
        if 0 <= self.origin + start < DAY:
            add(element, "MediaTimePoint", format_time_point(self.origin + start))
        else:
            add(element, "MediaRelTimePoint", format_duration(start - self.start))
        if duration is not None:
            add(element, "MediaDuration", format_duration(duration))

    def _events(self, segment: Segment, quality: Element) -> None:
        events = add(quality, "ErrorEventList")
        for event in segment.events:
            self._time(write_event(events, event), event.start, event.duration)

    def _decomposition(
        self, element: Element, parent: Segment, criteria: str | None, children: list[Segment]
    ) -> None:
        spans = sorted((child.start, child.end or child.start) for child in children)
        bounds = [(parent.start, parent.start), *spans, (parent.end or spans[-1][1], None)]
        gaps = [later[0] - (earlier[1] or 0) for earlier, later in pairwise(bounds)]
        attributes = {"criteria": criteria, "overlap": min(gaps) < 0, "gap": max(gaps) > 0}
        decomposition = add(element, "TemporalDecomposition", None, attributes)
        for child in children:
            self.write(add(decomposition, "AudioSegment"), child)

    def _chunks(self, group: Mapping[str, Series], end: Fraction | None) -> Iterator[bytes]:
        def render(chunk: chunks.Chunk) -> bytes:
            start, duration, parts = chunk
            draft = Draft(self.draft.edition, extended=self.draft.extended)
            unit = add(draft.root, "DescriptionUnit", xsi_type="AudioSegmentType")
            element = add(unit, "TemporalDecomposition/AudioSegment")
            if end is not None and all(_is_last(part, group[key]) for key, part in parts.items()):
                duration = max(end - start, Fraction(0))
            self._time(add(element, "MediaTime"), start, duration)
            write_descriptors(draft, element, parts)
            (text,) = draft.pieces()
            return text[text.index(b"\n   <AudioSegment>") : text.rindex(b"\n  </Temporal")]

        yield from map_in_threads(render, chunks.cut(group), self.jobs)


def _is_last(part: Series, whole: Series) -> bool:
    return part.start - whole.start == (whole.elements - part.elements) * (whole.step or 0)
