"""The descriptor that marks a segment as silent, and the headers to which such marks refer."""

from contextlib import suppress
from fractions import Fraction

from mpeg7audio.description.description import Silence
from mpeg7audio.description.times import format_duration, parse_duration
from mpeg7audio.document.dialects.descriptors import DESCRIPTOR_TAGS
from mpeg7audio.document.reading.annotations import read_silence, silence_headers, silence_marks
from mpeg7audio.document.tree import Element, children, find
from mpeg7audio.document.writing.editing import add, put_attribute, remove
from mpeg7audio.document.writing.sources import free_id


class Silences:
    """Marks segments once all are in place, since a header may have left with another segment."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.headers = silence_headers(root)
        self.references: dict[Fraction, str] = {}
        for reference, header in self.headers.items():
            if header.get("id"):
                with suppress(ValueError):
                    self.references.setdefault(parse_duration(header.get("minDuration")), reference)

    def write(self, segment: Element, silence: Silence) -> None:
        """Give a segment's element this mark."""
        marks = silence_marks(segment)
        if not marks:
            others = children(segment, *DESCRIPTOR_TAGS)
            attributes = {
                "confidence": silence.confidence,
                "minDurationRef": self._reference(segment, silence.min_duration),
            }
            mark = add(segment, "AudioDescriptor", None, attributes, xsi_type="SilenceType")
            if others:
                others[0].addprevious(mark)
            return
        stated = read_silence(marks[0], self.headers)
        if stated.confidence != silence.confidence:
            put_attribute(marks[0], "confidence", silence.confidence)
        if stated.min_duration != silence.min_duration:
            reference = self._reference(segment, silence.min_duration)
            put_attribute(marks[0], "minDurationRef", reference)
            own = find(segment, "Header[@minDuration]")
            # A mark with no reference takes its own segment's header, which others may need.
            if reference is None and own is not None:
                if segment.getparent() is self.root:
                    remove(own)
                else:
                    segment.getparent().insert(0, own)

    def _reference(self, segment: Element, shortest: Fraction | None) -> str | None:
        """Refer to the header for a shortest silence, writing it on first use."""
        if shortest is None:
            return None
        if shortest not in self.references:
            name = free_id("shortest-silence", set(self.root.xpath("//@id")), first=1)
            attributes = {"id": name, "minDuration": format_duration(shortest)}
            add(segment, "Header", None, attributes, xsi_type="SilenceHeaderType")
            self.references[shortest] = f"#{name}"
        return self.references[shortest]
