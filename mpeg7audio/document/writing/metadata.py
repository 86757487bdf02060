"""DescriptionMetadata: the tool that wrote a document, its settings, and notes."""

from collections.abc import Mapping, Sequence
from functools import partial

from mpeg7audio import __version__
from mpeg7audio.document.names import FORMAT_VERSION, TOOL
from mpeg7audio.document.reading.metadata import is_our_instrument, read_metadata
from mpeg7audio.document.tree import Element, children, find_all, text_of
from mpeg7audio.document.writing.draft import as_text
from mpeg7audio.document.writing.editing import add, ensure, prune, put_list, remove

_VERSION = "formatVersion"


def add_metadata(root: Element, settings: Mapping[str, object], notes: Sequence[str]) -> None:
    """Give a new document its DescriptionMetadata."""
    metadata = add(root, "DescriptionMetadata")
    for note in notes:
        _add_note(metadata, note)
    _add_settings(add_instrument(metadata), _as_texts(settings))


def write_metadata(metadata: Element, settings: Mapping[str, object], notes: Sequence[str]) -> None:
    """Make a DescriptionMetadata element state these settings and notes."""
    present = {note: text_of(note) for note in find_all(metadata, "Comment/FreeTextAnnotation")}
    put_list(present, notes, partial(_add_note, metadata), partial(prune, limit=metadata))
    stated, wanted = read_metadata(metadata).settings, _as_texts(settings)
    for setting in find_all(metadata, "Instrument/Setting"):
        name = setting.get("name", "")
        if name in stated and name not in wanted:
            remove(setting)
        elif name in stated and stated[name] != wanted[name]:
            setting.set("value", wanted[name])
    if new := {name: wanted[name] for name in wanted if name not in (*stated, _VERSION)}:
        ours = next(filter(is_our_instrument, children(metadata, "Instrument")), None)
        _add_settings(add_instrument(metadata) if ours is None else ours, new)


def _as_texts(settings: Mapping[str, object]) -> dict[str, str]:
    return {name: as_text(value) for name, value in settings.items() if value is not None}


def _add_note(metadata: Element, note: str) -> Element:
    return add(ensure(metadata, "Comment"), "FreeTextAnnotation", note)


def add_instrument(metadata: Element) -> Element:
    """The Instrument that names this library. It goes after any other tool's."""
    instrument = add(metadata, "Instrument")
    add(instrument, "Tool/Name", f"{TOOL} {__version__}")
    add(instrument, "Setting", None, {"name": _VERSION, "value": FORMAT_VERSION})
    return instrument


def _add_settings(instrument: Element, settings: Mapping[str, str]) -> None:
    """Add settings to our Instrument, where the format's version stays last."""
    stated = children(instrument, "Setting")
    version = next((each for each in stated if each.get("name") == _VERSION), None)
    for name, value in settings.items():
        if name != _VERSION:
            setting = add(instrument, "Setting", None, {"name": name, "value": value})
            if version is not None:
                version.addprevious(setting)
