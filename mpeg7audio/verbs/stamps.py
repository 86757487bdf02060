"""What the head of a description says about the recording that it was made from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import unescape

from mpeg7audio.description.times import parse_duration
from mpeg7audio.errors import InputError

# The setting that counts the places at which a track has lost sound.
DAMAGED = "damagedPlaces"
# The setting that says what the last update asked for, and of which content.
UPDATE = "update"
NOTES_SHOWN = 3

_SETTING = re.compile(rb'<Setting name="([^"]*)"')
_STAMP = re.compile(rb'<Setting name="stamp" value="([0-9a-f]+) (\d+-[0-9a-f]+) ?([0-9a-f]*)"')
_TRACK = re.compile(rb'<Setting name="track" value="([1-9]\d{0,5})"')
_UPDATE = re.compile(rb'<Setting name="update" value="([0-9a-f -]+)"')
_CHECKSUM = re.compile(rb"InstanceIdentifier [^>]*\btype=.sha256.[^>]*>\s*([0-9a-fA-F]{64})\s*<")
_URI = re.compile(rb"<(?:\w+:)?MediaUri>\s*([^<]*?)\s*<")
_DURATION = re.compile(rb"<MediaDuration>(P[0-9A-Z]+)<")
_NOTE = re.compile(rb"<FreeTextAnnotation>([^<]*)<")


@dataclass(frozen=True)
class Stamp:
    """Digests of the request, of the file's bytes, and of its sound."""

    request: str
    # Release 0.1.0 stamped only a sample of the bytes, and no sound.
    content: str
    sound: str

    def __str__(self) -> str:
        return f"{self.request} {self.content} {self.sound}"

    @classmethod
    def in_head(cls, head: bytes) -> "Stamp | None":
        """The stamp in a document's first bytes."""
        match = _STAMP.search(head)
        return cls(*(part.decode() for part in match.groups())) if match else None

    @classmethod
    def of(cls, text: str | None) -> "Stamp | None":
        """The stamp of a description in memory."""
        request, content, sound = [*(text or "").split(), "", "", ""][:3]
        return cls(request, content, sound) if content else None

    @staticmethod
    def sounds_differ(one: str, other: str) -> bool:
        """Each holds the digests of some tracks in a row. Only the tracks in both can differ."""
        return not one.startswith(other) and not other.startswith(one)


def checksum_in(head: bytes) -> str | None:
    """The recorded checksum, spelt as `Media.checksum` is."""
    match = _CHECKSUM.search(head)
    return f"sha256:{match[1].decode().lower()}" if match else None


def track_in(head: bytes) -> int | None:
    """The track that was chosen, if one was."""
    match = _TRACK.search(head)
    return int(match[1]) if match else None


def update_in(head: bytes) -> str | None:
    """The setting `UPDATE`."""
    match = _UPDATE.search(head)
    return match[1].decode() if match else None


def uri_in(head: bytes) -> str | None:
    """The locator."""
    match = _URI.search(head)
    return unescape(match[1].decode(errors="replace")) if match else None


def duration_in(head: bytes) -> float | None:
    """The recording's seconds."""
    match = _DURATION.search(head)
    return float(parse_duration(match[1].decode())) if match else None


def settings_in(head: bytes) -> list[str]:
    """The names of the settings."""
    return [name.decode(errors="replace") for name in _SETTING.findall(head)]


def notes_in(head: bytes) -> tuple[str, ...]:
    """The notes about the recording and its analysis."""
    metadata = head.partition(b"</DescriptionMetadata>")[0]
    return tuple(unescape(note.decode()) for note in _NOTE.findall(metadata))


def refuse_damage(path: str, settings: Iterable[str], notes: Sequence[str]) -> None:
    """What `strict` does, given the names of a description's settings and its notes."""
    if any(name.partition("#")[0] == DAMAGED for name in settings):
        raise InputError(path, f"is not whole: {'; '.join(notes[:NOTES_SHOWN])}")
