"""Audio that is being read, from a file or from an array."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.media import Creation, Media
from mpeg7audio.errors import InputError

if TYPE_CHECKING:
    from mpeg7audio.audio.sound_digest import SoundDigest

BLOCK_SAMPLES = 1 << 16
LOWEST_RATE, HIGHEST_RATE = 1000, 3_000_000
# From the lowest rate to the highest that `resample` takes. Much more would fill memory at once.
MOST_UPSAMPLING = 768
# Channels cancel when their mean has under this share of the energy that unrelated ones would give.
CANCELLING = 0.02
# Five or six channels with no stated layout are taken for surround sound, as players take them.
_USUAL_SPEAKERS = {5: ("FL", "FR", "FC", "SL", "SR"), 6: ("FL", "FR", "FC", "LFE", "SL", "SR")}


class Chapter(NamedTuple):
    """A chapter, a track of a disc, a region or a cue point, in seconds."""

    start: Fraction
    # None if it lasts until the next one starts.
    end: Fraction | None
    creation: Creation | None


class Damage(NamedTuple):
    """A place at which sound is lost, in seconds. The length is 0 if it is not known."""

    start: float
    length: float


@dataclass(frozen=True)
class AudioStream:
    """One pass over a recording."""

    name: str
    rate: int
    channels: int
    # Float32 arrays of channels by samples, at full scale 1.
    blocks: Iterator[Array]
    media: Media
    # What the header claims. It sizes a progress bar, and nothing else.
    expected_seconds: float | None = None
    # The time of the first sample in `blocks`.
    start: Fraction = Fraction(0)
    creation: Creation | None = None
    # FFmpeg's name for the place of each channel, if the file states them.
    speakers: tuple[str, ...] = ()
    # How many audio tracks the file has, and the title and language of this one.
    tracks: int = 1
    track_creation: Creation | None = None
    # These are complete once `blocks` is exhausted. Each piece of damage has a note too.
    chapters: list[Chapter] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    sound_digest: "SoundDigest | None" = None

    def __post_init__(self) -> None:
        rate: float = self.rate
        if self.media.sample_rate and rate > MOST_UPSAMPLING * self.media.sample_rate:
            rate = self.media.sample_rate
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise InputError(self.name, f"a sample rate of {rate} Hz is outside 1 kHz to 3 MHz")

    def speaker(self, channel: int) -> str:
        """Where a channel, counted from 1, is played. It is "" if that is not known."""
        speakers = self.speakers or _USUAL_SPEAKERS.get(self.channels, ())
        return speakers[channel - 1] if channel <= len(speakers) else ""


class Opener(Protocol):
    """Opens a recording, as often as an analysis needs to read it."""

    def __call__(self, *, from_second: int = 0) -> AbstractContextManager[AudioStream]:
        """The stream starts at a whole second, which may be earlier than `from_second`."""


def without_first(blocks: Iterable[Array], samples: int) -> Iterator[Array]:
    """The blocks, less so many samples at their start."""
    for block in blocks:
        if block.shape[1] > samples:
            yield block[:, samples:]
        samples = max(samples - block.shape[1], 0)


def second_within(second: int, seconds: float) -> int:
    """A second to start from in a recording of this length, so that some sound is left."""
    return max(min(second, int(seconds) - 1), 0)


def cancels(mix: Array, channels: Array) -> Array:
    """Whether channels with these energies, along the first axis, cancel in their mean."""
    cancelled: Array = mix < CANCELLING * channels.sum(axis=0) / len(channels) ** 2
    return cancelled


def full_scale(samples: Array) -> Array:
    """Samples as float32 with full scale at 1."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32, copy=False)
    scaled: Array = samples.astype(np.float32, order="C")
    scaled *= np.float32(2.0 ** (1 - 8 * samples.itemsize))
    return scaled - 1 if samples.dtype.kind == "u" else scaled
