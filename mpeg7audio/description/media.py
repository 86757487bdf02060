"""What a description says about the media file itself, and about who made its content."""

from dataclasses import dataclass
from fractions import Fraction

from mpeg7audio.description.conversion import (
    as_count,
    as_duration,
    as_number,
    as_tuple,
    require,
    settle,
)

# The type of the RightsID that names a licence.
LICENCE = "licence"


@dataclass(frozen=True)
class Identifier:
    """An identifier, or a statement of rights. `kind` is its element, such as `RightsID`."""

    kind: str
    text: str
    # The scheme that it belongs to, such as ISRC or UMID.
    type: str | None = None

    def __post_init__(self) -> None:
        require(self.kind, str, "kind")
        require(self.text, str, "text")
        require(self.type, str, "type", optional=True)


@dataclass(frozen=True)
class Media:
    """Where the media is and how it is coded. Anything unknown is None."""

    uri: str | None = None
    file_format: str | None = None
    file_size: int | None = None
    bit_rate: int | None = None
    codec: str | None = None
    channels: int | None = None
    channel_layout: str | None = None
    sample_rate: float | None = None
    bit_depth: int | None = None
    has_video: bool = False
    # The time code of the first sample, from a bext chunk or a video, in seconds since midnight.
    time_reference: Fraction | None = None
    # "sha256:" and then the digest in hexadecimal.
    checksum: str | None = None
    # The EntityIdentifier. The standard has room for one, so any others are in `Creation`.
    identifier: Identifier | None = None

    def __post_init__(self) -> None:
        for name in ("uri", "file_format", "codec", "channel_layout", "checksum"):
            require(getattr(self, name), str, name, optional=True)
        for name in ("file_size", "bit_rate", "channels", "bit_depth"):
            if (count := getattr(self, name)) is not None:
                settle(self, **{name: as_count(count, name)})
        require(self.identifier, Identifier, "identifier", optional=True)
        if self.sample_rate is not None:
            as_number(self.sample_rate, "sample_rate")
        settle(self, time_reference=as_duration(self.time_reference, "time_reference"))


@dataclass(frozen=True)
class Creator:
    """A person or group, and what they did: `performer`, `composer`, `producer` and so on."""

    name: str
    role: str

    def __post_init__(self) -> None:
        require(self.name, str, "name")
        require(self.role, str, "role")


@dataclass(frozen=True)
class Tag:
    """A tag under its own name. `source` is its format, such as `ID3`, `bext` or `iXML`."""

    source: str
    name: str
    text: str

    def __post_init__(self) -> None:
        for name in ("source", "name", "text"):
            require(getattr(self, name), str, name)


@dataclass(frozen=True)
class Position:
    """A place on the earth, in degrees north and east."""

    latitude: float
    longitude: float

    def __post_init__(self) -> None:
        for name in ("latitude", "longitude"):
            settle(self, **{name: as_number(getattr(self, name), name)})

    def __str__(self) -> str:
        return f"{self.latitude}, {self.longitude}"


@dataclass(frozen=True)
class Creation:
    """Title, creators, date, place and rights, as a file's tags or a catalogue give them."""

    title: str
    album: str | None = None
    track: str | None = None
    abstract: str | None = None
    creators: tuple[Creator, ...] = ()
    # An ISO 8601 date, as precise as the tag: 1999, 1999-05-04 or 1999-05-04T10:11:12+02:00.
    date: str | None = None
    tools: tuple[str, ...] = ()
    rights: str | None = None
    genre: str | None = None
    language: str | None = None
    place: str | None = None
    position: Position | None = None
    subject: str | None = None
    keywords: tuple[str, ...] = ()
    licence: str | None = None
    # Their kind is PublicIdentifier.
    identifiers: tuple[Identifier, ...] = ()
    # The tags that have no place above.
    tags: tuple[Tag, ...] = ()

    def __post_init__(self) -> None:
        require(self.title, str, "title")
        for name in "album track abstract date rights genre language place subject licence".split():
            require(getattr(self, name), str, name, optional=True)
        require(self.position, Position, "position", optional=True)
        settle(
            self,
            creators=as_tuple(self.creators, Creator, "creators"),
            tools=as_tuple(self.tools, str, "tools"),
            keywords=as_tuple(self.keywords, str, "keywords"),
            identifiers=as_tuple(self.identifiers, Identifier, "identifiers"),
            tags=as_tuple(self.tags, Tag, "tags"),
        )
