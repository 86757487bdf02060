"""MPEG-7 XML as descriptions, whoever wrote it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from mpeg7audio.description.description import Annotation, Description, ErrorEvent, Segment, Silence
from mpeg7audio.description.series import Series
from mpeg7audio.description.times import parse_duration
from mpeg7audio.document import chunks
from mpeg7audio.document.dialects.namespaces import edition_of, mend_edition, mend_namespaces
from mpeg7audio.document.dialects.shapes import count_in, number_in
from mpeg7audio.document.dialects.spelling import DESCRIPTOR_TAGS, HOLDER_TAGS, mend_dialects
from mpeg7audio.document.media import read_creation, read_media
from mpeg7audio.document.models import read_models
from mpeg7audio.document.names import CHUNKS, FORMAT_VERSION, TOOL
from mpeg7audio.document.parsing import load
from mpeg7audio.document.reading.descriptors import read_descriptors, skip
from mpeg7audio.document.timing import SEGMENT_TAGS, Clock, Span, is_segment, segment_above
from mpeg7audio.document.tree import Document, Element, children, name_of, text_of, type_name
from mpeg7audio.errors import InputError
from mpeg7audio.files import StrPath

# The `criteria` of segments that the document has beside the main one, and not inside it.
BESIDE = "other content"

_DESCRIPTORS = tuple(f"{{*}}{tag}" for tag in DESCRIPTOR_TAGS)
_READ_ELSEWHERE = ("SoundModelType", "SoundClassificationModelType", "CollectionType")
_READ_DESCRIPTIONS = ("", "ContentEntityType", "ModelDescriptionType")


def read(path: StrPath) -> Description:
    """Read a description, plain or gzipped. Its `corrections` list what was mended or skipped.

    >>> description = mpeg7audio.read("bell.wav.xml")
    >>> description["envelope"].values.shape
    """
    document = load(path)
    if not mend_namespaces(document):
        raise InputError(path, f"is not an MPEG-7 document: {document.faults[-1].message}")
    mend_edition(document)
    mend_dialects(document)
    try:
        return _description(document, os.fspath(path))
    except ValueError as error:
        raise InputError(path, str(error)) from error


def read_metadata(element: Element | None) -> tuple[str | None, dict[str, str], tuple[str, ...]]:
    """The tool, settings and notes of a DescriptionMetadata element. Raises ValueError."""
    if element is None:
        return None, {}, ()
    tool = element.findtext("{*}Instrument/{*}Tool/{*}Name")
    settings = {
        setting.get("name", ""): setting.get("value", "")
        for setting in element.iterfind("{*}Instrument/{*}Setting")
    }
    if (tool or "").startswith(TOOL) and int(settings.pop("formatVersion", 1)) > FORMAT_VERSION:
        raise ValueError(f"was written by {tool} in a newer format; upgrade to read it")
    notes = element.iterfind("{*}Comment/{*}FreeTextAnnotation")
    return tool, settings, tuple(note.text or "" for note in notes)


def _description(document: Document, path: str) -> Description:
    root = document.root
    metadata = root.findall("{*}DescriptionMetadata") + root.findall("*/{*}DescriptionMetadata")
    tool, settings, notes = read_metadata(metadata[0] if metadata else None)
    # Our documents count time points from the BWF time code. Descriptions count from the start.
    segment = _SegmentReader(document).whole(bool(settings.pop("timeReferenceSource", None)))
    stamp = settings.pop("stamp", None)
    for element in document.find_all("Description", "Model"):
        name = type_name(element)
        if name not in _READ_DESCRIPTIONS and not name.endswith(_READ_ELSEWHERE):
            skip(document, element, f"{name} is not read")
    for element in children(root):
        if not name_of(element).startswith("Description"):
            skip(document, element, "the root cannot hold this")
    try:
        models, skipped = read_models(root, read_metadata), []
    except ValueError as error:
        models, skipped = (), [f"skipped the sound models: {error}"]
    return Description(
        **vars(segment),
        tool=tool,
        settings=settings,
        notes=notes,
        schema_version=edition_of(document) or 2001,
        models=models,
        corrections=(*_corrections(document), *skipped),
        source=path,
    ).result_of("read", stamp)


def _corrections(document: Document) -> Iterator[str]:
    """A line for each fault. One that is repeated word for word is given once, with its count."""
    lines = defaultdict(list)
    for fault in sorted(document.faults, key=lambda fault: fault.line):
        lines["; ".join(filter(None, (fault.message, fault.change)))].append(fault.line)
    for text, (first, *more) in lines.items():
        yield f"line {first}{f' and {len(more)} more' if more else ''}: {text}"


class _SegmentReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.clock = Clock()
        self.origin = Fraction(0)
        self.silence_headers = {
            f"#{header.get('id')}": header
            for header in document.find_all("Header")
            if header.get("minDuration")
        }

    def whole(self, from_time_code: bool) -> Segment:
        """The document's main segment: the first with descriptors, or else with sound."""
        tops = [
            element
            for element in self.document.find_all(*SEGMENT_TAGS, "DescriptionUnit")
            if is_segment(element) and segment_above(element) is None
        ]
        main = min(tops, key=_unlikelihood, default=None)
        whole = Segment()
        if main is not None:
            if from_time_code:
                self.origin = self.span(main, Fraction(0)).start
            whole = self.segment(main, Fraction(0), None)
        if self.origin and whole.media:
            whole = replace(whole, media=replace(whole.media, time_reference=self.origin))
        others = [self.beside(top, whole) for top in tops if top is not main]
        loose = [
            element
            for element in self.document.find_all(*HOLDER_TAGS)
            if _is_loose(element) and not type_name(element).endswith(_READ_ELSEWHERE)
        ]
        for element in self.document.find_all("Image", "VisualDescriptor"):
            skip(self.document, element, "pictures and Visual descriptors are not read")
        found = [*whole.descriptors.values(), *read_descriptors(self.document, loose, whole.start)]
        return replace(
            whole,
            descriptors=_keyed(found),
            segments=(*whole.segments, *others),
            events=(*whole.events, *self.events(loose, whole.start)),
        )

    def beside(self, element: Element, whole: Segment) -> Segment:
        segment = self.segment(element, whole.start, BESIDE)
        if segment.silence and whole.end is not None and segment.start > whole.end:
            message = (
                "a silence starts after the recording ends; its time is kept as written "
                "(MPEG7AudioEnc writes 0.57 s as T00:00:57)"
            )
            self.document.fault(element, "segment-outside-parent", message)
        return segment

    def span(self, element: Element, default: Fraction) -> Span:
        """The time of a segment or a TimeStamp, from the start of the recording."""
        try:
            span = (self.clock.of_segment if is_segment(element) else self.clock.span)(element)
        except ValueError as error:
            self.document.fault(element, "skipped", str(error), "left its time unknown")
            span = None
        return Span(default) if span is None else Span(span.start - self.origin, span.duration)

    def segment(self, element: Element, parent_start: Fraction, criteria: str | None) -> Segment:
        start, duration = self.span(element, parent_start)
        tools = list(element.iterchildren(*_DESCRIPTORS))
        marks = [tool for tool in tools if type_name(tool) == "SilenceType"]
        measures = [tool for tool in tools if type_name(tool) != "SilenceType"]
        found = list(read_descriptors(self.document, measures, start))
        below: list[Segment] = []
        for decomposition in children(element):
            if not name_of(decomposition).endswith("Decomposition"):
                continue
            parts = list(self.parts(decomposition, start))
            if decomposition.get("criteria") == CHUNKS:
                found += _joined(parts)
                continue
            below += parts
            tracks = [part for part in parts if part.descriptors]
            # The descriptors of a video's only sound track are those of the whole.
            if name_of(decomposition).startswith("MediaSource") and len(tracks) == 1 and not found:
                found += tracks[0].descriptors.values()
        return Segment(
            start,
            duration,
            _keyed(found),
            tuple(_annotations(element)),
            tuple(below),
            criteria,
            self.silence(element, marks[0]) if marks else None,
            tuple(self.events(measures, start)),
            read_media(element),
            read_creation(element),
            element.get("id"),
        )

    def parts(self, decomposition: Element, start: Fraction) -> Iterator[Segment]:
        for child in children(decomposition):
            if is_segment(child):
                yield self.segment(child, start, decomposition.get("criteria"))
            elif name_of(child) != "Header":
                skip(self.document, child, "only segments in time are read")

    def silence(self, segment: Element, mark: Element) -> Silence:
        header = self.silence_headers.get(mark.get("minDurationRef"))
        header = segment.find("{*}Header[@minDuration]") if header is None else header
        confidence, shortest = number_in(mark, "confidence"), None
        if header is not None:
            try:
                shortest = parse_duration(header.get("minDuration"))
            except ValueError as error:
                skip(self.document, header, str(error))
        return Silence(1.0 if confidence is None else confidence, shortest)

    def events(self, tools: Iterable[Element], start: Fraction) -> Iterator[ErrorEvent]:
        for event in (e for tool in tools for e in tool.iterfind("{*}ErrorEventList/*")):
            term, stamp = event.find("{*}ErrorClass"), event.find("{*}TimeStamp")
            channel = count_in(event.findtext("{*}ChannelNo"))
            if term is None or stamp is None or channel is None:
                skip(self.document, event, "an event needs a class, a channel and a time")
                continue
            # A reference to the whole vocabulary leaves the naming of the class to Name.
            name = term.get("href", "").rpartition(":")[2]
            if not name or name.endswith("CS"):
                name = (term.findtext("{*}Name") or "").strip().lower()
            yield ErrorEvent(
                name,
                channel,
                *self.span(stamp, start),
                count_in(event.findtext("{*}Relevance")) or 0,
                event.findtext("{*}Comment/{*}FreeTextAnnotation") or "",
            )


def _unlikelihood(top: Element) -> tuple[bool, bool]:
    described = any(type_name(tool) != "SilenceType" for tool in top.iter(*_DESCRIPTORS))
    return not described, "Audio" not in name_of(top) + type_name(top)


def _is_loose(holder: Element) -> bool:
    """Whether a descriptor stands by itself, outside any segment or model."""
    parent = holder.getparent()
    return not (is_segment(holder) or is_segment(parent) or name_of(parent) == "DescriptorModel")


def _joined(parts: list[Segment]) -> list[Series]:
    pieces = defaultdict(list)
    for part in parts:
        for key, series in part.descriptors.items():
            pieces[key].append(series)
    return [chunks.join(series) for series in pieces.values()]


def _keyed(found: Iterable[Series]) -> dict[str, Series]:
    keyed: dict[str, Series] = {}
    counts: Counter[str] = Counter()
    for series in found:
        counts[series.name] += 1
        keyed[series.name + f"#{counts[series.name]}" * (counts[series.name] > 1)] = series
    return keyed


def _annotations(element: Element) -> Iterator[Annotation]:
    for note in element.iterchildren("{*}TextAnnotation"):
        confidence = number_in(note, "confidence")
        for text in note.iter("{*}FreeTextAnnotation", "{*}Keyword"):
            yield Annotation(text_of(text), name_of(text) == "Keyword", confidence)
        for answer in note.iterfind("{*}StructuredAnnotation/*"):
            if name := (answer.findtext("{*}Name") or "").strip():
                yield Annotation(f"{name_of(answer)}: {name}", False, confidence)
