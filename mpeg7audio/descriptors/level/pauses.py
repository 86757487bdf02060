"""Which 10 ms blocks are quiet, and which runs of them are pauses.

A block is quiet if it is too faint to hear, or no more than `noise_floor` allows. A run of noise is
a pause only beside sound that stands well above it, so that steady rain is not silence.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mpeg7audio.analysis.filters import POWER_FLOOR
from mpeg7audio.description.arrays import Array, blocks, rows
from mpeg7audio.descriptors.level.noise_floor import CONTRAST, LULL, SECOND, quiet_limits

# Too faint to hear is this share of the loudest block's power, kept between these two powers.
FAINT = 1e-6
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 1e-8, 1e-6
# Blocks are compared with the floor in groups of this many, since one alone scatters too much.
GROUP = 5
# Up to so many blocks between two quiet runs of the second length are a blip.
BLIP, AROUND_BLIP = 2, 20
# There must be sound within so many blocks of a pause.
NEARBY = 3 * SECOND
# A word fades into noise, and rises out of it, for up to so many blocks that cannot be heard.
FADE_OUT, FADE_IN = 15, 10
# It does so for this many blocks for each one that is heard within CONTRAST of the noise.
HIDDEN_FOR_HEARD = 3
# Confidence rises from 0.5 at a threshold to 1 at this many dB beyond it.
CERTAIN_MARGIN = 20
# Blocks in one step of the work.
STEP = 600 * SECOND


@dataclass(frozen=True)
class Run:
    """Quiet blocks, their mean power, and how many times that the sound on each side reaches."""

    first: int
    stop: int
    level: float
    # A side at which the recording ends has none.
    contrasts: tuple[float, ...]

    @classmethod
    def of(cls, power: Array, first: int, stop: int) -> "Run":
        """Measure blocks `first` to `stop`."""
        total = sum(float(block.sum(dtype=np.float64)) for block in blocks(power[first:stop]))
        level = max(total / (stop - first), POWER_FLOOR)
        sides = rows(power, max(first - NEARBY, 0), first), rows(power, stop, stop + NEARBY)
        contrasts = (float(side.max()) / level for side in sides if len(side) > GROUP)
        return cls(first, stop, level, tuple(contrasts))

    @property
    def length(self) -> int:
        """In blocks."""
        return self.stop - self.first

    @property
    def contrast(self) -> float:
        """A short run needs sound on both sides, or it may be where a soft passage begins."""
        return (max if self.length >= NEARBY else min)(self.contrasts, default=0)

    @property
    def decibels(self) -> int:
        """The level, rounded."""
        return round(10 * math.log10(self.level))


def quiet_blocks(powers: Array, lulls: Array, faint: float) -> Iterator[Array]:
    """Whether each block is quiet, some at a time, from blocks by bands."""
    background, rustle = quiet_limits(lulls)
    for first in range(0, len(powers), STEP):
        start = max(first - SECOND, 0)
        part = rows(powers, start, first + STEP + SECOND)
        count = len(part) - GROUP + 1
        means = np.sum([part[place : place + count] for place in range(GROUP)], axis=0) / GROUP
        seconds = (start + np.arange(count)) // SECOND
        is_under = (means < background[seconds]).all(axis=1) | (means[:, 0] < rustle[seconds])
        quiet = np.convolve(is_under, np.ones(GROUP, bool)) | (part[:, 0] < faint)
        yield _without_blips(quiet)[first - start :][:STEP]


def _without_blips(quiet: Array) -> Array:
    """A crackle or a drop of rain does not end a pause."""
    changes = np.flatnonzero(np.diff(quiet, prepend=False, append=False))
    lengths = np.diff(changes)
    is_blip = (lengths[1::2] <= BLIP) & (np.minimum(lengths[:-1:2], lengths[2::2]) >= AROUND_BLIP)
    for first, stop in changes[1:-1].reshape(-1, 2)[is_blip]:
        quiet[first:stop] = True
    return quiet


def long_runs(flags: Iterable[Array], shortest: int) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of at least `shortest` true values, over all the arrays."""
    first = offset = 0
    for part in flags:
        breaks = np.flatnonzero(~part) + offset
        firsts = np.append(first, breaks + 1)
        long = np.flatnonzero(breaks - firsts[:-1] >= shortest)
        yield from zip(firsts[long].tolist(), breaks[long].tolist(), strict=True)
        first, offset = int(firsts[-1]), offset + len(part)
    if offset - first >= shortest:
        yield first, offset


def quiet_runs(power: Array, threshold: float, shortest: int) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of at least `shortest` values under one threshold."""
    return long_runs((block < threshold for block in blocks(power)), shortest)


def without_fades(power: Array, run: Run) -> tuple[int, int]:
    """A pause in noise, less what the sound on each side may hide there. It stays long enough.

    A sound that stops at once hides nothing. One that lingers near the noise goes on under it.
    """
    before = rows(power, max(run.first - FADE_OUT, 0), run.first)
    after = rows(power, run.stop, run.stop + FADE_IN)
    heard = np.array([np.count_nonzero(side < CONTRAST * run.level) for side in (before, after)])
    hidden = np.minimum(HIDDEN_FOR_HEARD * heard, (FADE_OUT, FADE_IN))
    spare = run.length - LULL
    if hidden.sum() > spare:
        hidden = hidden * spare // hidden.sum()
    return run.first + int(hidden[0]), run.stop - int(hidden[1])


def confidence(ratio: float) -> float:
    """From 0.5 to 1, for a power that is this many times beyond its threshold."""
    return round(min(0.5 + 0.5 * 10 * math.log10(max(ratio, 1)) / CERTAIN_MARGIN, 1), 2)


def pauses(powers: Array, lulls: Array) -> Iterator[tuple[int, int, float]]:
    """The first block, the stop and the confidence of each."""
    power = powers[:, 0]
    loudest = float(max(block.max() for block in blocks(power)))
    faint = min(max(loudest * FAINT, LOWEST_THRESHOLD), HIGHEST_THRESHOLD)
    runs = [Run.of(power, *ends) for ends in long_runs(quiet_blocks(powers, lulls, faint), LULL)]
    # A long pause may come in pieces that are far from any sound. They are known by their level.
    known = {run.decibels for run in runs if run.contrast > CONTRAST}
    for run in runs:
        sureness = confidence(max(faint / run.level, run.contrast / CONTRAST))
        is_known = run.length >= SECOND and known & {
            run.decibels - 1,
            run.decibels,
            run.decibels + 1,
        }
        if run.level < faint:
            yield run.first, run.stop, sureness
        elif run.contrast > CONTRAST or is_known:
            yield *without_fades(power, run), sureness
        else:
            yield from _faint_parts(power, run, faint)


def _faint_parts(power: Array, run: Run, faint: float) -> Iterator[tuple[int, int, float]]:
    """Noise that is no pause may still have one in it."""
    for first, stop in quiet_runs(power[run.first : run.stop], faint, LULL):
        part = Run.of(power, run.first + first, run.first + stop)
        yield part.first, part.stop, confidence(faint / part.level)
