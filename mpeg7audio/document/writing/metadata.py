"""DescriptionMetadata: the tool that wrote a document, its settings, and notes."""

from collections.abc import Mapping, Sequence
from functools import partial

from mpeg7audio import __version__
from mpeg7audio.document.names import FORMAT_VERSION, TOOL
from mpeg7audio.document.reading.metadata import is_our_instrument, read_metadata
from mpeg7audio.document.tree import Element, children, find, find_all, text_of
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import add, ensure, prune, put_list, remove


def our_instrument(metadata: Element) -> Element:
    """The Instrument that names this library. It is added after any other tool's."""
    for instrument in children(metadata, "Instrument"):
        if is_our_instrument(instrument):
            return instrument
    instrument = add(metadata, "Instrument")
    add(instrument, "Tool/Name", f"{TOOL} {__version__}")
    add(instrument, "Setting", None, {"name": "formatVersion", "value": FORMAT_VERSION})
    return instrument


def write_metadata(metadata: Element, settings: Mapping[str, object], notes: Sequence[str]) -> None:
    """Make a DescriptionMetadata element state these settings and notes."""
    present = {note: text_of(note) for note in find_all(metadata, "Comment/FreeTextAnnotation")}
    put_list(
        present,
        notes,
        write=lambda note: add(ensure(metadata, "Comment"), "FreeTextAnnotation", note),
        discard=partial(prune, limit=metadata),
    )
    stated = read_metadata(metadata).settings
    wanted = {name: as_text(value) for name, value in settings.items() if value is not None}
    for setting in find_all(metadata, "Instrument/Setting"):
        name = setting.get("name", "")
        if name in stated and name not in wanted:
            remove(setting)
        elif name in stated and stated[name] != wanted[name]:
            setting.set("value", wanted[name])
    for name, value in wanted.items():
        if name not in stated and name != "formatVersion":
            instrument = our_instrument(metadata)
            version = find(instrument, "Setting[@name='formatVersion']")
            setting = add(instrument, "Setting", None, {"name": name, "value": value})
            if version is not None:
                version.addprevious(setting)
