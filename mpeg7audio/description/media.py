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
    # The time code of the first sample, from a BWF bext chunk, in seconds since midnight.
    time_reference: Fraction | None = None
    # "sha256:" and then the digest in hexadecimal.
    checksum: str | None = None

    def __post_init__(self) -> None:
        for name in ("uri", "file_format", "codec", "channel_layout", "checksum"):
            require(getattr(self, name), str, name, optional=True)
        for name in ("file_size", "bit_rate", "channels", "bit_depth"):
            if (count := getattr(self, name)) is not None:
                settle(self, **{name: as_count(count, name)})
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
class Creation:
    """Title, creators, date and rights, as the file's tags give them."""

    title: str
    album: str | None = None
    track: str | None = None
    abstract: str | None = None
    creators: tuple[Creator, ...] = ()
    # An ISO 8601 date, as precise as the tag: 1999, 1999-05-04 or 1999-05-04T10:11:12.
    date: str | None = None
    tools: tuple[str, ...] = ()
    rights: str | None = None
    genre: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        require(self.title, str, "title")
        for name in ("album", "track", "abstract", "date", "rights", "genre", "language"):
            require(getattr(self, name), str, name, optional=True)
        settle(
            self,
            creators=as_tuple(self.creators, Creator, "creators"),
            tools=as_tuple(self.tools, str, "tools"),
        )
