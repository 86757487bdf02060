"""The one signal that most descriptors measure: the mean of the channels, unless they cancel.

A transfer with one leg inverted is loud, but its mean is silent. Wherever that is so, one channel
stands in for the mean. Each block is judged alone, so no other setting changes the result.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.audio.stream import cancels
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.time_range import TimeRange

BLOCK = Fraction(1, 10)
# Under this power there is only dither, whose signs may cancel by chance.
FAINTEST = 1e-8
# The first channel with this share of the loudest one's energy stands in. Taking the loudest
# would switch back and forth between two that are equally loud.
LOUD_ENOUGH = 0.5

# The track of cancelling blocks. Its rows are a block's number and the row of its stand-in.
CANCELLED = "cancelled blocks"


def _mean(channels: Array) -> Array:
    """The same numbers as `mean` gives, in half of its time for the usual two channels."""
    total: Array = channels[0] + channels[1]
    for channel in channels[2:]:
        total += channel
    total /= len(channels)
    return total


class Mixer:
    """Mixes stretches that have `context` more samples on each side than any extractor needs."""

    def __init__(self, rate: int, channels: Sequence[int], origin: int = 0) -> None:
        """Blocks count from the recording's start, which lies `origin` samples before sample 0."""
        self.rate, self.channels, self.origin = rate, channels, origin
        self.length = round(BLOCK * rate)
        self.context = 2 * self.length if len(channels) > 1 else 0

    def mix(self, stretch: Stretch) -> None:
        """Give a stretch its `mono`."""
        if len(self.channels) == 1:
            stretch.mono = stretch.channels[0]
            return
        stretch.mono = _mean(stretch.channels)
        first = -(-(self.origin + stretch.offset) // self.length)
        skipped = first * self.length - self.origin - stretch.offset
        energies = self._energies(stretch.channels[:, skipped:])
        cancelled = cancels(self._energies(stretch.mono[skipped:]), energies)
        cancelled &= energies.max(axis=0) > FAINTEST * self.length
        blocks = np.flatnonzero(cancelled)
        rows = (energies >= LOUD_ENOUGH * energies.max(axis=0)).argmax(axis=0)[blocks]
        # The polarity flips inside some block, so the neighbours of one that cancels go with it.
        for reach in (1, 0):
            for block, row in zip(blocks.tolist(), rows.tolist(), strict=True):
                start = max(skipped + (block - reach) * self.length, 0)
                place = slice(start, skipped + (block + reach + 1) * self.length)
                stretch.mono[place] = stretch.channels[row, place]
        starts = (first + blocks) * self.length - self.origin
        own = (starts >= stretch.begin) & (starts < stretch.end)
        stretch.tracks[CANCELLED] = np.column_stack([first + blocks, rows])[own]

    def notes(self, cancelled: Array | None, samples: int, time_range: TimeRange) -> list[str]:
        """What a user should know, given the whole track of cancelling blocks."""
        if cancelled is None or not len(cancelled):
            return []
        start, seconds = time_range.clipped(Fraction(0), Fraction(self.origin + samples, self.rate))
        first, stop = int(start * self.rate), int((start + (seconds or 0)) * self.rate)
        places = cancelled[:, 0] * self.length
        numbers, rows = cancelled[(places >= first) & (places < stop)].T
        if not len(numbers):
            return []
        channel = self.channels[int(np.bincount(rows).argmax())]
        where = ""
        if len(numbers) < (stop - first) // self.length:
            begin, end = float(numbers[0] * BLOCK), float((numbers[-1] + 1) * BLOCK)
            where = f" for {float(len(numbers) * BLOCK):.1f} s between {begin:.1f} and {end:.1f} s"
        return [
            f"the channels cancel in the mix{where} (opposite phase), "
            f"so channel {channel} is described in its place"
        ]

    def _energies(self, samples: Array) -> Array:
        """The energy of each block along the last axis. The last block may be shorter."""
        whole = samples.shape[-1] // self.length * self.length
        rows = samples[..., :whole].reshape(*samples.shape[:-1], -1, self.length)
        rest = samples[..., np.newaxis, whole:]
        return np.concatenate([np.vecdot(rows, rows), np.vecdot(rest, rest)], axis=-1)
