"""A catalogue's values in a `Creation`.

One tag lists a digest of each value that came from a catalogue. That is how a corrected table
replaces them, and how a later `describe` tells them from what it has read in the file itself.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from mpeg7audio.description.media import Creation, Creator, Identifier, Tag

SINGLE_FIELDS = "title album date place language subject abstract rights licence genre".split()
# The columns of lists are "keywords", and these with a role or a scheme after a colon.
CREATOR, IDENTIFIER = "creator", "identifier"
# A date or a language that has no standard form stays as it was typed, in a tag of this source.
TYPED = "catalogue"
# A value of the file's own that a catalogue has displaced stays in a tag of this source.
EARLIER = "earlier"

_RECORD = "annotate", "digests"


class Entry(NamedTuple):
    """One value of a catalogue. `column` is such as `title`, `creator:composer` or `typed:date`."""

    column: str
    text: str

    @property
    def digest(self) -> str:
        """What stands for it in the record."""
        return f"{zlib.crc32(repr(tuple(self)).encode()):08x}"

    @property
    def place(self) -> str:
        """Entries of one place replace each other."""
        return self.column.removeprefix("typed:")


def entries_in(creation: Creation | None) -> list[Entry]:
    """The values that a catalogue has put there, and that nobody has changed since."""
    if creation is None:
        return []
    recorded = {word for tag in creation.tags if _is_record(tag) for word in tag.text.split()}
    return [entry for entry in dict.fromkeys(_values(creation)) if entry.digest in recorded]


def with_entries(creation: Creation | None, entries: list[Entry], stand_in: str) -> Creation:
    """A creation with a catalogue's values. They replace what a catalogue gave for their columns.

    `stand_in` is the title that only names the file, since the standard requires one.
    """
    earlier = entries_in(creation)
    places = {entry.place for entry in entries}
    outdated = [each for each in earlier if each.place in places and each not in entries]
    result = creation or Creation(stand_in)
    for entry in outdated:
        result = _without(result, entry)
    present = set(_values(result))
    for entry in entries:
        if entry not in present:
            result = _with(result, entry, stand_in)
    recorded = sorted({each.digest for each in (*earlier, *entries) if each not in outdated})
    tags = (*(tag for tag in result.tags if not _is_record(tag)), Tag(*_RECORD, " ".join(recorded)))
    is_same = creation is not None and set(tags) == set(creation.tags)
    return replace(result, tags=creation.tags if creation and is_same else tags)


def _is_record(tag: Tag) -> bool:
    return (tag.source, tag.name) == _RECORD


def _values(creation: Creation) -> Iterator[Entry]:
    for name in SINGLE_FIELDS:
        if text := getattr(creation, name):
            yield Entry(name, text)
    yield from (Entry(f"{CREATOR}:{each.role}", each.name) for each in creation.creators)
    yield from (Entry(f"{IDENTIFIER}:{each.type}", each.text) for each in creation.identifiers)
    yield from (Entry("keywords", keyword) for keyword in creation.keywords)
    yield from (
        Entry(f"typed:{tag.name}", tag.text) for tag in creation.tags if tag.source == TYPED
    )


def _item(entry: Entry) -> tuple[str, Any]:
    """The list of a creation that holds an entry, and what stands for it there."""
    kind, _, detail = entry.column.partition(":")
    if kind == CREATOR:
        return "creators", Creator(entry.text, detail)
    if kind == IDENTIFIER:
        return "identifiers", Identifier("PublicIdentifier", entry.text, detail)
    if kind == "typed":
        return "tags", Tag(TYPED, detail, entry.text)
    return "keywords", entry.text


def _without(creation: Creation, entry: Entry) -> Creation:
    if entry.column in SINGLE_FIELDS:
        return _changed(creation, entry.column, "" if entry.column == "title" else None)
    name, item = _item(entry)
    return _changed(creation, name, [each for each in getattr(creation, name) if each != item])


def _with(creation: Creation, entry: Entry, stand_in: str) -> Creation:
    if entry.place in SINGLE_FIELDS:
        # A typed guess at the date overrules the file's definite one too.
        displaced = getattr(creation, entry.place)
        if displaced and displaced != stand_in:
            kept = Tag(EARLIER, entry.place, displaced)
            creation = replace(creation, tags=tuple(dict.fromkeys((*creation.tags, kept))))
        creation = _changed(
            creation, entry.place, entry.text if entry.column == entry.place else None
        )
        if entry.column == entry.place:
            return creation
    name, item = _item(entry)
    return _changed(creation, name, [*getattr(creation, name), item])


def _changed(creation: Creation, name: str, value: str | Iterable[object] | None) -> Creation:
    changes: dict[str, Any] = {name: value}
    return replace(creation, **changes)
