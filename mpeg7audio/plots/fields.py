"""A segment's metadata, in the words that people would use."""

from collections.abc import Iterator

from mpeg7audio.description.description import Segment
from mpeg7audio.plots.wording import decoded, title
from mpeg7audio.tables.records import metadata

# The group of the tags that have no place in the standard.
TAG = "tag"

_UNITS = {"file_size": "bytes", "bit_rate": "b/s", "sample_rate": "Hz", "bit_depth": "bits"}
_NAMES = {"uri": "Locator", "time_reference": "Time code (s)"}


def shown_metadata(segment: Segment) -> Iterator[tuple[str, str, str]]:
    """As (group, field, text). `annotate` keeps its own records in tags, and what was typed."""
    for group, field, text in metadata(segment):
        source, _, name = field.partition(" ")
        if (group, source) == (TAG, "catalogue"):
            yield "creation", f"{name} as catalogued", text
        elif (group, source) != (TAG, "annotate"):
            yield group, field, text


def field_texts(field: str, text: str) -> tuple[str, str]:
    """Its name and its value. A field of a further track ends in that track's number, as `#2`."""
    name, mark, track = field.partition("#")
    if name in _UNITS:
        text = f"{float(text):,.12g} {_UNITS[name]}"
    elif name == "has_video":
        text = "yes"
    elif name == "uri":
        text = decoded(text)
    return (f"{_NAMES[name]} {mark}{track}".strip() if name in _NAMES else title(field)), text
