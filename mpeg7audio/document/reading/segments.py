"""A document's segments as a tree of `Segment`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from mpeg7audio.description.contents import NO_CONTENTS
from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.description.origin import SoundTrack
from mpeg7audio.description.series import Series
from mpeg7audio.document import chunks
from mpeg7audio.document.dialects.descriptors import DESCRIPTOR_TAGS, HOLDER_TAGS
from mpeg7audio.document.dialects.habits import Habit
from mpeg7audio.document.names import BESIDE, CHUNKS
from mpeg7audio.document.reading.annotations import (
    annotation_texts,
    error_class,
    event_comment,
    event_elements,
    read_annotation,
    read_silence,
    silence_headers,
)
from mpeg7audio.document.reading.carrying import Carrier
from mpeg7audio.document.reading.contents import CONTENT_ROLES, CONTENT_TYPES, ContentsReader
from mpeg7audio.document.reading.creation import is_tag, read_creation
from mpeg7audio.document.reading.descriptors import Found, not_read, read_descriptors
from mpeg7audio.document.reading.media import read_media
from mpeg7audio.document.timing import Clock, Span, is_segment, is_still, top_segments
from mpeg7audio.document.tree import (
    Element,
    children,
    count_in,
    descendants,
    find,
    find_all,
    name_of,
    text_at,
    type_name,
)

# The endings of types that hold models or other descriptions, and are no descriptors themselves.
READ_ELSEWHERE = ("SoundModelType", "SoundClassificationModelType", "CollectionType")


class SegmentReader:
    """Reads the segments of one document."""

    def __init__(self, carrier: Carrier) -> None:
        self.carrier, self.document = carrier, carrier.document
        self.clock = Clock()
        self.time_code = Fraction(0)
        self.silence_headers = silence_headers(self.document.root)
        self.contents = ContentsReader(self.document, self._start_of)

    def whole(self, *, from_time_code: bool, start: Fraction) -> Segment:
        """The main segment: the first with descriptors, or else with sound, or else that moves.

        If the times count `from_time_code`, that segment lies `start` seconds after the time code.
        """
        tops = top_segments(self.document.root)
        main = main_segment(self.document.root) if tops else self.document.root
        self.carrier.source.main = self.carrier.mark(main)
        if from_time_code and tops:
            self.time_code = max(self._span(main, Fraction(0)).start - start, Fraction(0))
        loose = [
            element
            for element in self.document.find_all(*HOLDER_TAGS)
            if _is_loose(element) and not type_name(element).endswith(READ_ELSEWHERE)
        ]
        whole = self._segment(main, Fraction(0), None, loose, spans_parent=not is_still(main))
        # Whatever its own time says, the recording starts at its start.
        if not whole.is_timed and not is_still(main):
            whole = replace(whole, is_timed=True)
        if self.time_code > 0 and whole.media:
            whole = replace(whole, media=replace(whole.media, time_reference=self.time_code))
        return whole.with_segments(*(self._beside(top, whole) for top in tops if top is not main))

    def _beside(self, element: Element, whole: Segment) -> Segment:
        segment = self._segment(
            element, whole.start, BESIDE, [], spans_parent=not is_still(element)
        )
        if segment.silence and whole.end is not None and segment.start > whole.end:
            message = Habit.HUNDREDTHS.noted(
                "a silence starts after the recording ends; its seconds are kept as written"
            )
            self.document.fault(element, "segment-outside-parent", message)
        return segment

    def _span(self, element: Element, default: Fraction) -> Span:
        return self._timing(element, default, spans_parent=True)[0]

    def _timing(
        self, element: Element, parent_start: Fraction, *, spans_parent: bool
    ) -> tuple[Span, bool]:
        """The time of a segment or TimeStamp from the recording's start, and whether it is known.

        One that `spans_parent` needs no time of its own.
        """
        try:
            stated = self.clock.stated(element, self.time_code)
        except ValueError as error:
            self.document.fault(element, "kept", str(error), "left its time unknown")
            return Span(parent_start), False
        return stated or Span(parent_start), spans_parent or stated is not None

    def _start_of(self, time: Element) -> Fraction | None:
        span, is_known = self._timing(time, Fraction(0), spans_parent=False)
        return span.start if is_known else None

    def _segment(
        self,
        element: Element,
        parent_start: Fraction,
        criteria: str | None,
        loose: list[Element],
        *,
        spans_parent: bool,
    ) -> Segment:
        """`loose` are descriptors from outside any segment, which this one takes as its own."""
        origin = self.carrier.origin(element)
        (start, duration), is_timed = self._timing(element, parent_start, spans_parent=spans_parent)
        # Sorted out in one pass, since a description may have many thousands of segments.
        parts = defaultdict(list)
        for child in children(element) if is_segment(element) else ():
            parts[_role(child)].append(child)
        if origin.number == self.carrier.source.main:
            # Photo catalogues put what a picture shows in a Description beside it.
            parts["Semantic"] += find_all(self.document.root, "Description/Semantics")
        tools = parts["tool"]
        told = parts["contents"] + [each for each in loose if type_name(each) in CONTENT_TYPES]
        if told or any(map(parts.get, CONTENT_ROLES)):
            loose = [each for each in loose if type_name(each) not in CONTENT_TYPES]
            contents = self.contents.read(told, parts, start if is_timed else None)
            if contents != NO_CONTENTS:
                self.carrier.source.contents[origin.number] = contents
        found = read_descriptors(self.document, tools, start)
        below: list[Segment] = []
        track = None
        for decomposition in parts["decomposition"]:
            if decomposition.get("criteria") == CHUNKS:
                found += self._joined(decomposition, start)
                continue
            segments = list(self._parts(decomposition, start, parent_is_timed=is_timed))
            below += segments
            described = [each for each in segments if each.descriptors]
            if name_of(decomposition).startswith("MediaSource") and len(described) == 1:
                track = track or described[0]
        found += read_descriptors(self.document, loose, start)
        descriptors = self.carrier.descriptors(origin.number, found)
        if track and not descriptors:
            descriptors = self._from_track(origin.number, track)
        marks = parts["silence"]
        return Segment(
            start=start,
            duration=duration,
            descriptors=descriptors,
            annotations=tuple(
                read_annotation(note, text, self.carrier.origin(text))
                for note in parts["TextAnnotation"]
                for text in annotation_texts(note)
            ),
            segments=tuple(below),
            criteria=criteria,
            silence=read_silence(marks[0], self.silence_headers) if marks else None,
            events=tuple(self._events(origin.number, tools + loose, start)),
            media=read_media(element) if parts["media"] else None,
            creation=read_creation(element) if parts["CreationInformation"] else None,
            id=element.get("id") if is_segment(element) else None,
            is_timed=is_timed,
            origin=origin,
        )

    def _from_track(self, segment: int, track: Segment) -> dict[str, Series]:
        """The descriptors of a video's only sound track are those of the whole."""
        assert track.origin
        digests = {key: series.digest() for key, series in track.descriptors.items()}
        self.carrier.source.tracks[segment] = SoundTrack(track.origin.number, digests)
        return dict(track.descriptors)

    def _parts(
        self, decomposition: Element, start: Fraction, *, parent_is_timed: bool
    ) -> Iterator[Segment]:
        criteria = decomposition.get("criteria")
        # A track or a region is there for all of its parent's time, unless it says otherwise.
        spans_parent = parent_is_timed and "Temporal" not in name_of(decomposition)
        for child in children(decomposition):
            if is_segment(child):
                yield self._segment(child, start, criteria, [], spans_parent=spans_parent)
            elif name_of(child) != "Header":
                not_read(self.document, child, f"{name_of(child)} is not read as a segment")

    def _joined(self, decomposition: Element, start: Fraction) -> list[Found]:
        """The series in storage chunks. Whatever else somebody has put there stays as XML."""
        pieces: dict[tuple[str, int], list[Found]] = defaultdict(list)
        for chunk in filter(is_segment, children(decomposition)):
            tools = [child for child in children(chunk) if _role(child) == "tool"]
            counts: Counter[str] = Counter()
            for piece in read_descriptors(self.document, tools, self._span(chunk, start).start):
                name = piece.series.name
                if piece.series.hop is None:
                    not_read(self.document, piece.elements[0], f"{name} is about one storage chunk")
                else:
                    counts[name] += 1
                    pieces[name, counts[name]].append(piece)
            for child in children(chunk):
                if name_of(child) != "MediaTime" and _role(child) != "tool":
                    not_read(self.document, child, f"{name_of(child)} is in a storage chunk")
        return [
            replace(
                same[0],
                series=chunks.join(
                    [piece.series for piece in same],
                    as_placeholder=any(piece.is_deferred for piece in same),
                ),
                elements=[piece.elements[0] for piece in same],
                chunks=tuple(piece.series.elements for piece in same),
                as_written=all(piece.as_written and piece.series.step for piece in same)
                and len({piece.series.step for piece in same}) == 1,
            )
            for same in pieces.values()
        ]

    def _events(self, segment: int, tools: list[Element], start: Fraction) -> Iterator[ErrorEvent]:
        for event in (each for tool in tools for each in event_elements(tool)):
            term, stamp = find(event, "ErrorClass"), find(event, "TimeStamp")
            channel = count_in(text_at(event, "ChannelNo"))
            if term is None or stamp is None or channel is None:
                not_read(self.document, event, "an event needs a class, a channel and a time")
                continue
            origin = self.carrier.origin(event)
            span, is_timed = self._timing(stamp, start, spans_parent=False)
            self.carrier.source.events.setdefault(segment, []).append(origin.number)
            yield ErrorEvent(
                error_class=error_class(term),
                channel=channel,
                start=span.start,
                duration=span.duration,
                relevance=count_in(text_at(event, "Relevance")) or 0,
                comment=event_comment(event),
                is_timed=is_timed,
                origin=origin,
            )


def _role(child: Element) -> str:
    """What a child of a segment is to the reader, or else its name."""
    name = name_of(child)
    if name in DESCRIPTOR_TAGS:
        kind = type_name(child)
        if kind in CONTENT_TYPES:
            return "contents"
        return "silence" if kind == "SilenceType" else "tool"
    if name in ("MediaInformation", "MediaLocator"):
        return "media"
    if name == "TextAnnotation" and is_tag(child):
        return "tag"
    return "decomposition" if name.endswith("Decomposition") else name


def main_segment(root: Element) -> Element | None:
    """The segment that a document is about, if it has any."""
    return min(top_segments(root), key=_unlikelihood, default=None)


def _unlikelihood(top: Element) -> tuple[bool, bool, bool]:
    described = any(type_name(tool) != "SilenceType" for tool in descendants(top, *DESCRIPTOR_TAGS))
    return not described, "Audio" not in name_of(top) + type_name(top), is_still(top)


def _is_loose(holder: Element) -> bool:
    """Whether a descriptor stands by itself, outside any segment or model."""
    parent = holder.getparent()
    return not (is_segment(parent) or is_segment(holder) or name_of(parent) == "DescriptorModel")
