"""DescriptionMetadata: the tool that wrote a document, its settings, and notes."""

from typing import NamedTuple

from mpeg7audio.document.names import FORMAT_VERSION, TOOL
from mpeg7audio.document.tree import Element, children, count_in, find, find_all, text_at, text_of


class Metadata(NamedTuple):
    """What a description or a model says of how it was made."""

    tool: str | None
    settings: dict[str, str]
    notes: tuple[str, ...]


def metadata_element(root: Element) -> Element | None:
    """The document's own DescriptionMetadata, or else that of its first description with one."""
    own = find(root, "DescriptionMetadata")
    return find(root, "*/DescriptionMetadata") if own is None else own


def is_our_instrument(instrument: Element) -> bool:
    """Whether an Instrument names this library."""
    return (text_at(instrument, "Tool/Name") or "").startswith(TOOL)


def read_metadata(element: Element | None) -> Metadata:
    """Raises ValueError for a format of ours that is too new."""
    if element is None:
        return Metadata(None, {}, ())
    settings: dict[str, str] = {}
    for instrument in children(element, "Instrument"):
        stated = {
            setting.get("name", ""): setting.get("value", "")
            for setting in children(instrument, "Setting")
        }
        if is_our_instrument(instrument):
            version = count_in(stated.pop("formatVersion", "1"))
            if version is None or version > FORMAT_VERSION:
                tool = text_at(instrument, "Tool/Name")
                raise ValueError(f"was written by {tool} in a newer format; upgrade to read it")
        settings |= stated
    notes = tuple(map(text_of, find_all(element, "Comment/FreeTextAnnotation")))
    return Metadata(text_at(element, "Instrument/Tool/Name"), settings, notes)
