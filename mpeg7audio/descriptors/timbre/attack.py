"""LogAttackTime and TemporalCentroid, from a sound's amplitude envelope.

The envelope is the standard deviation over 25 ms, every 3 samples, timed at the window's centre.
It is never held whole: each stretch leaves its sums, and the points at which it set a new record.
"""

import math
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.extractor import Tracks
from mpeg7audio.analysis.framing import Framing
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks

STEP = 3
# The attack starts where the envelope first passes this share of its peak.
ONSET = 0.02
# Peaks this close are equal but for rounding, and the first of them counts.
TIE = 1 - 1e-7
# A sound is steady if it is within 1 % of its peak in the first 25 ms, and averages 90 % of it.
STEADY_START, STEADY_MEAN = 0.99, 0.9


def envelope_framing(rate: int) -> Framing:
    """The windows of the envelope, which have an odd length."""
    return Framing(rate, Fraction(STEP, rate), math.floor(rate / 40 + 0.5) | 1)


def _window_sums(values: Array, length: int, count: int) -> Array:
    """Sums of `length` values at `count` places, STEP apart."""
    steps, extra = divmod(length, STEP)
    stop = STEP * (count + steps - 1)
    totals = np.zeros(count + steps)
    for phase in range(STEP):
        totals[1:] += values[phase:stop:STEP]
    np.cumsum(totals, out=totals)
    sums: Array = totals[steps:] - totals[:count]
    for phase in range(extra):
        sums += values[STEP * steps + phase :: STEP][:count]
    return sums


def measure_envelope(stretch: Stretch, framing: Framing) -> Tracks:
    """This stretch's part of what `temporal_timbre` needs."""
    numbers = stretch.frames(framing)
    if not numbers:
        return {"envelope sums": np.zeros((1, 3)), "envelope records": np.empty((0, 2))}
    first = numbers.start * STEP - stretch.offset
    samples = stretch.mono[first:][: (len(numbers) - 1) * STEP + framing.length].astype(np.float64)
    mean, square = (
        _window_sums(values, framing.length, len(numbers)) / framing.length
        for values in (samples, samples * samples)
    )
    # What rounding leaves of a constant is not sound.
    variance = square - mean * mean
    envelope = np.sqrt(np.where(variance > 1e-9 * square, variance, 0))
    places = np.arange(numbers.start, numbers.stop, dtype=np.float64)
    rising = envelope[: envelope.argmax() + 1]
    records = np.flatnonzero(np.diff(np.maximum.accumulate(rising), prepend=0))
    return {
        "envelope sums": np.array([[len(envelope), envelope.sum(), envelope @ places]]),
        "envelope records": np.column_stack([places[records], envelope[records]]),
    }


def _first_above(records: Array, level: float) -> float:
    passing = (block[block[:, 1] > level] for block in blocks(records))
    return next(float(block[0, 0]) for block in passing if len(block))


def temporal_timbre(tracks: Tracks, framing: Framing) -> tuple[dict[str, float], list[str]]:
    """The two values, or a note for each that the sound does not have."""
    count, total, moment = tracks["envelope sums"].sum(axis=0)
    if not total:
        cause = "is silent" if count else "is shorter than 25 ms"
        return {}, [f"no log attack time or temporal centroid: the sound {cause}"]
    values = {"temporal_centroid": (STEP * moment / total + framing.length // 2) / framing.rate}
    records = tracks["envelope records"]
    peak = max(block[:, 1].max() for block in blocks(records))
    at_once = STEP * _first_above(records, STEADY_START * peak) < framing.length
    if at_once and total / count > STEADY_MEAN * peak:
        return values, ["no log attack time: the sound is steady from its start"]
    steps = _first_above(records, TIE * peak) - _first_above(records, ONSET * peak)
    return {**values, "log_attack_time": math.log10(max(steps, 1) * framing.hop)}, []
