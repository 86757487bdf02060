"""The parts of a segment that are read as `Contents`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction

from mpeg7audio.description.contents import Contents
from mpeg7audio.description.media import Media
from mpeg7audio.document.reading.media import term_name
from mpeg7audio.document.reading.melody import MELODY_TYPES, read_melody
from mpeg7audio.document.reading.speech import SpeechReader
from mpeg7audio.document.tree import (
    Document,
    Element,
    count_in,
    descendants,
    find,
    find_all,
    number_in,
    text_at,
    text_of,
    type_name,
)

_LATTICE = "SpokenContentLatticeType"
# The tools that are read here, and not as series.
CONTENT_TYPES = (_LATTICE, *MELODY_TYPES)
# The roles of a segment's children, other than those tools, that may add to its contents.
CONTENT_ROLES = ("Text", "Semantic", "media")


class ContentsReader:
    """Reads the contents of one document's segments. `start_of` gives a MediaTime's start."""

    def __init__(self, document: Document, start_of: Callable[[Element], Fraction | None]) -> None:
        self._document = document
        self._speech = SpeechReader(document, start_of)

    def read(
        self, tools: Sequence[Element], parts: Mapping[str, list[Element]], start: Fraction | None
    ) -> Contents:
        """From a segment's tools of CONTENT_TYPES, and its other children by their roles."""
        lattices = [tool for tool in tools if type_name(tool) == _LATTICE]
        melodies = [tool for tool in tools if type_name(tool) != _LATTICE]
        texts = (text_of(each).strip() for each in parts["Text"])
        concepts = (name for each in parts["Semantic"] for name in _concepts(each))
        return Contents(
            lattice=tuple(link for each in lattices for link in self._speech.links(each)),
            melody=tuple(n for each in melodies for n in read_melody(self._document, each, start)),
            shown_text=next(filter(None, texts), None),
            concepts=tuple(dict.fromkeys(concepts)),
            other_tracks=tuple(track for each in parts["media"] for track in _other_tracks(each)),
        )


def _concepts(semantic: Element) -> Iterator[str]:
    """The labels of the people, things, events, places and times in a Semantic."""
    for label in descendants(semantic, "Label"):
        if name := text_at(label, "Name"):
            yield name


def _other_tracks(information: Element) -> Iterator[Media]:
    """MediaInfo repeats AudioCoding for each sound track. The first is the segment's `media`."""
    profile = find(information, "MediaProfile")
    for coding in [] if profile is None else find_all(profile, "MediaFormat/AudioCoding")[1:]:
        sample = find(coding, "Sample")
        yield Media(
            codec=term_name(coding, "Format"),
            channels=count_in(text_at(coding, "AudioChannels")),
            channel_layout=term_name(coding, "Presentation"),
            sample_rate=None if sample is None else number_in(sample, "rate"),
            bit_depth=None if sample is None else count_in(sample.get("bitsPer")),
        )
