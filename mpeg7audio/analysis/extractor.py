"""What a descriptor module implements.

Each module in the table of `descriptors.families` defines one subclass of `Extractor`, and names it
`EXTRACTOR`. `measure` turns each stretch into rows, on any thread. The rows of all stretches are
joined, and `finish` turns them into series. The formula itself is a function on arrays beside it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import ErrorEvent, Segment
from mpeg7audio.description.series import Series
from mpeg7audio.description.time_range import TimeRange

Tracks = Mapping[str, Array]


@dataclass(frozen=True)
class Analysis:
    """What is known before the first sample is measured."""

    # Of the input, for error messages.
    name: str
    rate: int
    # The numbers, counted from 1, of the channels that each stretch holds.
    channels: tuple[int, ...]
    settings: Settings
    jobs: int | None = 1
    # Where each of those channels is played, such as FL or LFE, or "" if that is not known.
    speakers: tuple[str, ...] = ()
    # The time of the first sample, from which an extractor's own times count.
    start: Fraction = Fraction(0)
    # Under a time range, the part that will be kept, on the clock of the whole recording.
    time_range: TimeRange | None = None

    @property
    def framing(self) -> Framing:
        """The spectral frames at the chosen hop."""
        return Framing.spectral(self.rate, self.settings.hop)


@dataclass(frozen=True)
class Measured:
    """What is known after the last."""

    samples: int
    # The joined rows under the names that `measure` gave. Long ones are spooled, so read them
    # through `description.arrays.blocks` to keep memory flat.
    tracks: Tracks
    # Reads the recording once more, for an extractor that needs a result of the first pass.
    again: Callable[["Extractor"], Tracks]
    # The series of the extractors that have finished.
    series: dict[str, Series] = field(default_factory=dict)


@dataclass(frozen=True)
class Extracted:
    """An extractor's results. What is undefined for the sound is left out, with a note."""

    series: tuple[Series, ...] = ()
    segments: tuple[Segment, ...] = ()
    events: tuple[ErrorEvent, ...] = ()
    notes: tuple[str, ...] = ()
    duration: Fraction = Fraction(0)


class Extractor:
    """Computes one family of descriptors."""

    # Modules whose extractors run first. Their tracks are in `Stretch.tracks` and `Measured`.
    needs: ClassVar[tuple[str, ...]] = ()
    # It does so little for each sample that handing a usual stretch to a thread would cost more.
    light: ClassVar[bool] = False

    # It gives series over time or segments; it gives values or events for the sound as a whole.
    follows_time: ClassVar[bool] = True
    sums_up: ClassVar[bool] = False
    # Seconds of sound on each side of a time range that its values in the range depend on.
    context: ClassVar[int] = 4

    @classmethod
    def period(cls, settings: Settings) -> Fraction:
        """An analysis that starts at a multiple of this time has the frames of the whole."""
        return settings.hop

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        # Samples of context that `measure` needs on each side of a stretch.
        self.before = 0
        self.after = analysis.framing.length

    def measure(self, stretch: Stretch) -> Tracks:
        """Rows for this stretch, possibly none, under names that no other extractor uses."""
        return {}

    def finish(self, measured: Measured) -> Extracted:
        """The results for the whole recording. A step that only gives tracks has none."""
        return Extracted()
