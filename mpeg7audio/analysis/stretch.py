"""A few seconds of a recording: the unit of work that all extractors share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mpeg7audio.analysis.framing import Framing
from mpeg7audio.description.arrays import Array


@dataclass(eq=False)
class Stretch:
    """Samples `begin` to `end` of a recording, with context on both sides where there is any.

    A frame belongs to the stretch in which it starts. Sample numbers count from the start of the
    recording, and `channels[:, 0]` is sample `offset`.
    """

    begin: int
    end: int
    offset: int
    # Float32, channels by samples.
    channels: Array
    # The mix of the channels that are being described.
    mono: Array = field(init=False)
    # What the extractors before this one measured here.
    tracks: dict[str, Array] = field(default_factory=dict)
    _spectra: dict[Framing, Array] = field(default_factory=dict)

    @property
    def stop(self) -> int:
        """The sample after the last one at hand."""
        return self.offset + int(self.channels.shape[1])

    @property
    def own(self) -> slice:
        """Where `begin` to `end` lie in `mono` and in each channel."""
        return slice(self.begin - self.offset, self.end - self.offset)

    def frames(self, framing: Framing) -> range:
        """The numbers of the complete frames that start here."""
        limit = min(self.end, self.stop - framing.length + 1)
        return range(framing.first_from(self.begin), framing.first_from(limit))

    def cut(self, framing: Framing, samples: Array | None = None) -> Array:
        """The frames of the mix, or of one channel's `samples`, as rows.

        A recording shorter than one frame gives one, padded with zeros.
        """
        samples = self.mono if samples is None else samples
        if self.begin == 0 and self.stop < framing.length:
            return np.pad(samples, (0, framing.length - self.stop))[np.newaxis]
        return framing.cut(samples, self.offset, self.frames(framing))

    def power(self, framing: Framing) -> Array:
        """Power spectra of the mix, frames by bins. They are shared, so do not alter them."""
        for known, power in self._spectra.items():
            every = framing.hop / known.hop
            if known.length == framing.length and every.denominator == 1:
                # Our frames are those of the finer framing whose numbers are multiples of `every`.
                first = -self.frames(known).start % int(every)
                return power[first :: int(every)]
        self._spectra[framing] = framing.power(self.cut(framing))
        return self._spectra[framing]


def stretches(blocks: Iterable[Array], length: int, before: int, after: int) -> Iterator[Stretch]:
    """Cut blocks of any size into stretches of `length` samples, with this much context."""
    pending: list[Array] = []
    offset = stop = begin = 0

    def take() -> Stretch:
        nonlocal offset, begin
        channels = pending[0] if len(pending) == 1 else np.concatenate(pending, axis=1)
        end = min(begin + length, stop)
        stretch = Stretch(begin, end, offset, channels[:, : end + after - offset])
        kept = max(end - before, 0)
        pending[:] = [channels[:, kept - offset :]]
        offset, begin = kept, end
        return stretch

    for block in blocks:
        pending.append(block)
        stop += block.shape[1]
        while stop >= begin + length + after:
            yield take()
    while begin < stop:
        yield take()
