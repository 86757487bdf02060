"""What format 1 kept of a recording: its AudioSignature, and a trace of its envelope.

A signature has one row for each 0.96 s, and an excerpt's rows straddle the recording's. That is
enough to rank places, but not to tell a true match from the best of the false ones. The trace
settles that. It is a 16-bit code for each frame. A bit says whether the ratio between two
neighbouring bands rises over the next 90 ms, which level and codecs hardly alter. Silence is
code 0. A query keeps the size of each change too, since a large one is seldom reversed by noise.

These are Haitsma-Kalker codes (the Philips audio fingerprint), but on logarithms of the envelope's
bands, and with half as many bits.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mpeg7audio.analysis.filters import log_power
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.retrieval.quarter_octaves import BASE_COLUMNS, HOP, QuarterOctaves

CODE = np.dtype("<u2")
BITS = 16
# An entry keeps every third frame's code. A query keeps all, and so has each alignment.
PHASES = 3
RUN_CODES = 32
RUN_SECONDS = RUN_CODES * PHASES * HOP
# -110 dB, which is under the rounding noise of 16-bit audio.
SILENT_POWER = 1e-11
# In frames. Over less, a held note changes too little to tell.
LAG = 9
# Bands are floored 30 dB under their frame, since a codec keeps nothing of what is masked.
MASKED = 1e-3
# A change is an int8. This stands for a factor of e squared, about 9 dB, or more.
FULL_CHANGE = 127

# From 250 Hz. A recording at 8 kHz has no more bands than these.
SIGNATURE_BANDS = 15
SIGNATURE_WIDTH = 2 * SIGNATURE_BANDS

EXCERPT_RUNS = 20


class Excerpt(NamedTuple):
    """The part of a query that is compared, which begins `start` seconds into it."""

    signature: Array
    changes: Array
    start: Fraction
    seconds: float


def frame_changes(envelope: Series) -> Iterator[Array]:
    """Blocks of frames by `BITS`, from the bands of 210 to 4000 Hz. Raises UnsuitableError."""
    for block in QuarterOctaves(envelope).blocks(ahead=LAG + 2):
        bands = block[:, BASE_COLUMNS - BITS - 1 : BASE_COLUMNS]
        power = (bands[:-2] + bands[1:-1] + bands[2:]) / 3
        totals = power.sum(axis=1, keepdims=True)
        slopes = np.diff(log_power(power + MASKED * totals), axis=1)
        sounding = np.minimum(totals[LAG:], totals[:-LAG]) > SILENT_POWER
        changes = np.where(sounding, (slopes[LAG:] - slopes[:-LAG]) / 2, 0).clip(-1, 1)
        yield np.round(FULL_CHANGE * changes).astype(np.int8)


def codes_of(changes: Array) -> Array:
    """Each frame's code. The lowest bit is the lowest pair of bands."""
    return np.packbits(changes > 0, bitorder="little").view(CODE)


def signature_rows(signature: Series | None, envelope: Series) -> Array:
    """Means and deviations as bytes, runs by `SIGNATURE_WIDTH`.

    There are no rows unless the signature has the standard's settings and starts with the envelope.
    """
    rows = np.empty((0, SIGNATURE_WIDTH), np.uint8)
    if signature is None or signature.step != RUN_SECONDS or signature.start != envelope.start:
        return rows
    fields = [signature.fields.get(name, rows[:, :0]) for name in ("mean", "variance")]
    if not signature.bands or abs(signature.bands.lo_edge - 250) > 1:
        return rows
    if any(field.ndim != 2 or field.shape[1] < SIGNATURE_BANDS for field in fields):
        return rows
    means, variances = (np.nan_to_num(field[:, :SIGNATURE_BANDS]).clip(0, 1) for field in fields)
    levels: Array = np.round(255 * np.hstack([means, np.sqrt(variances)]))
    return levels.astype(np.uint8)


def excerpt_of(signature: Series | None, envelope: Series) -> Excerpt:
    """A query, cut to its `EXCERPT_RUNS` runs that hold the most sound."""
    changes = np.concatenate([*frame_changes(envelope)])
    runs = _in_runs(changes.ravel(), RUN_CODES * PHASES * BITS)
    first = 0
    if len(runs) > EXCERPT_RUNS:
        sounding = np.count_nonzero(runs, axis=1)
        first = int(np.convolve(sounding, np.ones(EXCERPT_RUNS, int), "valid").argmax())
    chosen = slice(first, first + EXCERPT_RUNS)
    rows = signature_rows(signature, envelope)[: len(runs)]
    start = first * RUN_SECONDS
    seconds = min(len(changes) * HOP - start, EXCERPT_RUNS * RUN_SECONDS)
    return Excerpt(rows[chosen], runs[chosen].reshape(-1, BITS), start, float(seconds))


def _in_runs(values: Array, length: int) -> Array:
    return np.pad(values, (0, -len(values) % length)).reshape(-1, length)
