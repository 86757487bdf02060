"""Tags in their places in the standard. One that has no place is kept under its own name.

Tags come in the order of their sources' rank. Where a field holds one value, the first wins, and
any other that differs is kept.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mpeg7audio.audio.metadata.dates import time_point
from mpeg7audio.audio.metadata.meanings import field_of, key_of, named_role, role_of, scheme_of
from mpeg7audio.audio.metadata.texts import clean
from mpeg7audio.description.media import Creation, Creator, Identifier, Position, Tag

# A credit such as "A. Player (violin)", as Vorbis comments and ID3's lists of people have it.
_CREDIT = re.compile(r"(.+) \(([^()]+)\)")
# ISO 6709, or two numbers with a space or a comma between them. A height may follow.
_NUMBER = r"\d{1,5}(?:\.\d{1,20})?"
_POSITION = re.compile(
    rf"([+-]?{_NUMBER})(?:[, ]+|(?=[+-]))([+-]?{_NUMBER})(?:[+-]{_NUMBER})?/?", re.ASCII
)
# Signs that a file was made from an older recording, so that its own date is not the sound's.
_TRANSFER_TOOLS = re.compile(r"A=ANALOG|libebml|HandBrake|iTunes", re.I)
_TRANSFER_TAGS = ("isrf", "imed", "idit")
# What clocks show that were never set.
_UNSET_DATES = ("1601-01-01", "1904-01-01", "1970-01-01")


def creation_of(tags: Iterable[Tag], title: str) -> Creation | None:
    """What some tags say. The standard requires a title, so `title` stands in for a missing one."""
    cleaned = (Tag(tag.source, " ".join(clean(tag.name).split()), clean(tag.text)) for tag in tags)
    sorting = _Sorting([tag for tag in dict.fromkeys(cleaned) if tag.name and tag.text])
    return sorting.creation(clean(title)) if sorting.tags else None


def is_language(text: str) -> bool:
    """Whether this is the code of a language, such as `en`, `deu` or `pt-BR`."""
    return bool(re.fullmatch("(?!und)[a-z]{2,3}(-[A-Za-z0-9]{2,8})*", text))


class _Sorting:
    """Each method takes some tags for a field, and marks those that it has placed."""

    def __init__(self, tags: list[Tag]) -> None:
        self.tags = tags
        self.placed: set[Tag] = set()
        self.fields: dict[str | None, list[Tag]] = defaultdict(list)
        for tag in tags:
            self.fields[field_of(tag)].append(tag)

    def creation(self, title: str) -> Creation:
        """Everything, in its place."""
        tools = self._every("tool")
        remarks = self._every("abstract")
        date = self._date_of_content() if self.fields["date"] else self._date_of_file(tools)
        if self.fields["date"] and date is None:
            self.placed.add(self.fields["date"][0])
            remarks += (f"Date: {self.fields['date'][0].text}",)
        position, licence = self._position(), self._first(self.fields["licence"])
        creation = Creation(
            title=self._first(self.fields["title"]) or title,
            album=self._first(self.fields["album"]),
            track=self._first(self.fields["track"]),
            abstract="\n".join(remarks) or None,
            creators=tuple(dict.fromkeys(self._creators())),
            date=date,
            tools=tools,
            rights=self._first(self.fields["rights"]) or licence,
            genre=self._first(self.fields["genre"]),
            language=self._first(tag for tag in self.fields["language"] if is_language(tag.text)),
            place=self._first(tag for tag in self.fields["place"] if not _position_in(tag.text)),
            position=position,
            subject=self._first(self.fields["subject"]),
            keywords=self._keywords(),
            licence=licence,
            identifiers=tuple(dict.fromkeys(self._identifiers())),
        )
        return replace(creation, tags=tuple(tag for tag in self.tags if tag not in self.placed))

    def _first(self, candidates: Iterable[Tag]) -> str | None:
        tags = list(candidates)
        self.placed.update(tag for tag in tags if tag.text == tags[0].text)
        return tags[0].text if tags else None

    def _every(self, field: str) -> tuple[str, ...]:
        self.placed.update(self.fields[field])
        return tuple(dict.fromkeys(tag.text for tag in self.fields[field]))

    def _keywords(self) -> tuple[str, ...]:
        lists = self._every("keywords")
        words = (word.strip() for text in lists for word in text.split(";" if ";" in text else ","))
        return tuple(dict.fromkeys(filter(None, words)))

    def _creators(self) -> Iterable[Creator]:
        for tag in self.fields[None]:
            if role := role_of(tag):
                self.placed.add(tag)
                credit = _CREDIT.fullmatch(tag.text) if key_of(tag) == "performer" else None
                yield (
                    Creator(credit[1], named_role(credit[2])) if credit else Creator(tag.text, role)
                )

    def _identifiers(self) -> Iterable[Identifier]:
        for tag in self.fields[None]:
            if scheme := scheme_of(tag):
                self.placed.add(tag)
                yield Identifier("PublicIdentifier", tag.text.removeprefix("ISRC:"), scheme)

    def _position(self) -> Position | None:
        # The tag stays too, since it may have a height, and more digits than a float.
        return next(filter(None, (_position_in(tag.text) for tag in self.fields["place"])), None)

    def _date_of_content(self) -> str | None:
        """The first date, or a later one that says the same more precisely."""
        tags = self.fields["date"]
        date = time_point(tags[0].text)
        for other in filter(None, (time_point(tag.text) for tag in tags)):
            if date and other.startswith(date):
                date = other
        self.placed.update(tag for tag in tags if tag.text == date)
        return date

    def _date_of_file(self, tools: tuple[str, ...]) -> str | None:
        """When the file was made, unless that was a transfer. These tags are kept in any case."""
        stated = {key_of(tag): tag.text for tag in reversed(self.fields[None])}
        if _TRANSFER_TOOLS.search(" ".join(tools)) or stated.keys() & _TRANSFER_TAGS:
            return None
        day = stated.get("originationdate", "")
        date = time_point(f"{day} {stated.get('originationtime', '')}") or time_point(day)
        # The file of a track from an album was not made when the music was.
        if date is None and not self.fields["album"]:
            date = time_point(stated.get("creationtime", ""))
        return None if date is None or date.startswith(_UNSET_DATES) else date


def _position_in(text: str) -> Position | None:
    match = _POSITION.fullmatch(text)
    if match and abs(float(match[1])) <= 90 and abs(float(match[2])) <= 180:
        return Position(float(match[1]), float(match[2]))
    return None
