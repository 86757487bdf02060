"""Flags from the levels of channels over time: dead, out of phase, or one signal twice.

`power` is blocks by channels. `products` and `ends` are blocks by pairs: channels 1 and 2, 3 and 4,
and so on.
"""

from collections.abc import Iterator

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.descriptors.level.pauses import long_runs
from mpeg7audio.triage.inspection import Flag

BLOCKS_A_SECOND = 10
# A block has sound over this power, -50 dB, or within 20 dB of the loudest in a faint recording.
SOUNDING, UNDER_LOUDEST = 1e-5, 0.01
# A channel is alive in a block if it is over -55 dB, or within 15 dB of the loudest channel.
ALIVE, NEAR_LOUDEST = 3e-6, 0.03
# Music may keep to one side, or be wide, for a while. A fault lasts this many seconds, or this
# share of the sound. A channel that never comes back need be dead only for the shortest time.
LASTING, LASTING_SHARE, SHORTEST = 10, 0.4, 2
# The ends of the spectrum are held to this share of the limit, over at least so many seconds.
ENDS_SHARE, SHORTEST_AT_ENDS = 0.35, 6


def _sounding(power: Array) -> Array:
    loudest = power.max(axis=1)
    is_sounding: Array = loudest > min(SOUNDING, UNDER_LOUDEST * loudest.max())
    return is_sounding


def _least_blocks(sounding: Array) -> float:
    return min(LASTING * BLOCKS_A_SECOND, LASTING_SHARE * float(sounding.sum()))


def dead_channels(power: Array, channels: list[int], decibels: float) -> Iterator[Flag]:
    """Where one of these columns stays so many dB under the loudest, with no sound of its own."""
    sounding, loudest = _sounding(power), power.max(axis=1)
    for column in channels:
        own = power[:, column]
        is_alive = (own > ALIVE) & (own > loudest * 10 ** (-decibels / 10))
        is_alive |= sounding & (own > NEAR_LOUDEST * loudest)
        is_dead = sounding & ~is_alive & (own <= loudest * 10 ** (-decibels / 10))
        for first, stop in long_runs([~is_alive], shortest=1):
            dead = np.flatnonzero(is_dead[first:stop]) + first
            is_final = stop == len(own) and len(dead) >= SHORTEST * BLOCKS_A_SECOND
            if len(dead) and (is_final or len(dead) >= _least_blocks(sounding)):
                start, end = int(dead[0]) / BLOCKS_A_SECOND, int(dead[-1] + 1) / BLOCKS_A_SECOND
                yield Flag("dead-channel", f"channel {column + 1} is dead", start, end, column + 1)


def correlation(power: Array, products: Array, pair: int) -> float | None:
    """A pair's correlation over the whole recording, unless one of the two is digital silence."""
    one, other = power[:, 2 * pair : 2 * pair + 2].sum(axis=0, dtype=np.float64)
    if not one or not other:
        return None
    return float(np.clip(products[:, pair].sum(dtype=np.float64) / np.sqrt(one * other), -1, 1))


def opposite_phase(
    power: Array, products: Array, ends: Array, pair: int, limit: float
) -> Iterator[Flag]:
    """The lasting stretches in which a pair correlates under `limit`, or is wide and flipped."""
    levels = power[:, 2 * pair : 2 * pair + 2].astype(np.float64)
    sounding = _sounding(levels) & (levels.min(axis=1) > 0)
    blocks = np.flatnonzero(sounding)
    overall = products[blocks, pair] / np.sqrt(levels[blocks].prod(axis=1))
    at_ends, ends_limit = ends[blocks, pair], ENDS_SHARE * limit
    found: dict[tuple[int, int], str] = {}
    for first, stop in _negative_stretches(overall, limit / 2):
        mean = float(overall[first:stop].mean())
        # No room and no mix keeps two channels almost opposite for long.
        is_opposite = mean < min(limit, -0.8)
        least = SHORTEST * BLOCKS_A_SECOND if is_opposite else np.inf
        is_only_wide = not is_opposite and at_ends[first:stop].mean() > 0
        if (
            mean < limit
            and not is_only_wide
            and stop - first >= min(_least_blocks(sounding), least)
        ):
            found[first, stop] = f"{mean:.2f}"
    least = max(LASTING_SHARE * len(blocks), SHORTEST_AT_ENDS * BLOCKS_A_SECOND)
    for first, stop in _negative_stretches(at_ends, 0.0) if not found else ():
        mean = float(at_ends[first:stop].mean())
        if mean < ends_limit and stop - first >= least:
            found[first, stop] = f"{mean:.2f} in the bass and the treble"
    for (first, stop), figure in found.items():
        start, end = (int(at) / BLOCKS_A_SECOND for at in (blocks[first], blocks[stop - 1] + 1))
        detail = f"channels {2 * pair + 1} and {2 * pair + 2} correlate at {figure}"
        yield Flag("out-of-phase", detail, start, end, 2 * pair + 2)


def _negative_stretches(values: Array, level: float) -> Iterator[tuple[int, int]]:
    """Each stretch that lies under `level` on the whole, by Page's cumulative sum."""
    total = best = 0.0
    first = stop = 0
    for index, value in enumerate([*values.tolist(), np.inf]):
        total += level - value
        if total > best:
            best, stop = total, index + 1
        elif total <= max(best - SHORTEST * BLOCKS_A_SECOND, 0):
            if best:
                yield first, stop
            total = best = 0.0
            first = index + 1
