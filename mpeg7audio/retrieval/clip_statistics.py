"""One vector that says what a whole sound is like, from its AudioSpectrumEnvelope.

The statistics ignore level and digital silence. Each depends only on the sound up to one of the
frequencies in `TOPS`, and is NaN if the envelope stops short of that. So recordings at different
sample rates agree on the statistics that they both have.

Indexes store these vectors. A change to their values needs a new `retrieval.entry.RECIPE`.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.description.arrays import Array, rows
from mpeg7audio.description.bands import EDGE_TOLERANCE
from mpeg7audio.description.series import Series

HOP = Fraction(1, 100)
LO_EDGE = 125.0
TOPS = (4000, 8000, 16000)

# Column 0 is all the power under LO_EDGE, and quarter octaves follow. A zone is about an octave.
ZONE_EDGES = (0, 5, 9, 13, 17, 21, 25, 29)
BASE_COLUMNS, ALL_COLUMNS = ZONE_EDGES[-3], ZONE_EDGES[-1]
ZONE_TOPS = (4000, 4000, 4000, 4000, *TOPS)

# In frames: change is measured over 20 to 400 ms.
LAGS = (2, 4, 10, 20, 40)
# Levels stop 70 dB under the loudest frame, so that a codec's treatment of near silence is moot.
RANGE = 1e-7
# A frame counts as its power to this exponent, which is about how loud it is heard.
LOUDNESS = 0.3
BLOCK_FRAMES = 4096


class Group(NamedTuple):
    """Neighbouring places in the vector. `tops` has the frequency that each of them needs."""

    name: str
    tops: tuple[int, ...]


GROUPS = (
    # Means of cepstral coefficients 1 to 4, and the levels of the two top zones.
    Group("shape", (4000,) * 4 + TOPS[1:]),
    # Means of coefficients 5 to 12.
    Group("detail", (4000,) * 8),
    Group("shape_deviation", (4000,) * 4 + TOPS[1:]),
    Group("level_deviation", ZONE_TOPS),
    # How much single bands change over the shortest lag, and how that grows with each longer one.
    Group("band_change", ZONE_TOPS),
    Group("band_growth", ZONE_TOPS * (len(LAGS) - 1)),
    Group("zone_growth", ZONE_TOPS * (len(LAGS) - 1)),
    # Whether the bands of a zone move together, over 20 and 100 ms.
    Group("coherence", ZONE_TOPS * 2),
    # Whether change comes in rare jumps, as in crackling.
    Group("impulsiveness", ZONE_TOPS),
    # Unevenness from band to band: in each frame, and in the mean spectrum.
    Group("roughness", ZONE_TOPS),
    Group("steady_roughness", ZONE_TOPS),
    # The level and coefficients 1 to 6 from start to end, as three cosine terms each.
    Group("course", (4000,) * 21),
)
STATISTIC_TOPS = np.concatenate([group.tops for group in GROUPS])

_CEPSTRUM = np.sqrt(2 / BASE_COLUMNS) * np.cos(
    np.pi / BASE_COLUMNS * np.outer(np.arange(BASE_COLUMNS) + 0.5, np.arange(1, 13))
).astype(np.float32)
_ZONE_MEANS = np.repeat(np.diag(1 / np.diff(ZONE_EDGES)), np.diff(ZONE_EDGES), axis=0).astype("f4")


class UnsuitableError(ValueError):
    """A series was made with settings that do not serve. The message says which."""


class QuarterOctaves:
    """Any fine enough envelope as power every 10 ms, in the columns of `ZONE_EDGES`.

    Raises UnsuitableError for one that is scaled, too coarse or too narrow.
    """

    def __init__(self, envelope: Series) -> None:
        bands = envelope.bands
        if envelope.hop is None or envelope.step != envelope.hop:
            raise UnsuitableError("the envelope is scaled, or is not a series of frames")
        if not envelope.hop or HOP % envelope.hop:
            raise UnsuitableError(f"the envelope's hop is {float(envelope.hop):g} s, not 0.01 s")
        if not len(envelope.values):
            raise UnsuitableError("the envelope has no frames")
        if bands is None or envelope.values.shape[1:] != (bands.count + 2,):
            raise UnsuitableError("the envelope's bands are unstated, or differ from its columns")
        if bands.resolution > Fraction(1, 4):
            raise UnsuitableError(f"the envelope's resolution is {bands.resolution}, not 1/4")
        # How far each of our edges is from each of the envelope's, in octaves.
        gaps = np.arange(ALL_COLUMNS) / 4 - np.log2(np.array(bands.edges) / LO_EDGE)[:, np.newaxis]
        shared = (abs(gaps) < EDGE_TOLERANCE).any(axis=0)
        columns = len(list(takewhile(bool, shared)))
        if columns < BASE_COLUMNS:
            raise UnsuitableError(
                f"the envelope's bands, {bands.lo_edge:g} to {bands.hi_edge:g} Hz, "
                f"do not cover {LO_EDGE:g} to {TOPS[0]} Hz"
            )
        below = gaps[:, :columns] > -EDGE_TOLERANCE
        self._merge = np.zeros((bands.count + 2, ALL_COLUMNS), np.float32)
        self._merge[:-1, :columns] = np.diff(below, axis=1, prepend=False)
        self._values, self._stride = envelope.values, int(HOP / envelope.hop)
        self.frames = -(-len(self._values) // self._stride)

    def blocks(self, ahead: int = 0) -> Iterator[Array]:
        """Consecutive blocks, each with `ahead` more frames. Past the end, the last repeats."""
        for first in range(0, self.frames, BLOCK_FRAMES):
            stop = min(first + BLOCK_FRAMES, self.frames) + ahead
            block = rows(self._values, first * self._stride, stop * self._stride, self._stride)
            if not ((block >= 0) & (block < 1e30)).all():
                raise UnsuitableError("the envelope holds negative or non-finite power")
            power = block.astype(np.float32, copy=False) @ self._merge
            missing = stop - first - len(power)
            yield np.concatenate([power, power[-1:].repeat(missing, axis=0)])


def clip_statistics(envelope: Series) -> Array | None:
    """A float32 vector laid out as `GROUPS`, or None for silence. Raises UnsuitableError."""
    bands = QuarterOctaves(envelope)
    peak, total, sounding = 0.0, 0.0, np.zeros(ALL_COLUMNS, bool)
    for power in bands.blocks():
        frame_power = power[:, :BASE_COLUMNS].sum(axis=1)
        peak = max(peak, float(frame_power.max()))
        total += float((frame_power**LOUDNESS).sum(dtype=float))
        sounding |= power.any(axis=0)
    if peak <= POWER_FLOOR:
        return None
    sums: dict[str, Array] = defaultdict(lambda: np.zeros(()))
    for power in bands.blocks(ahead=LAGS[-1]):
        weights = power[:, :BASE_COLUMNS].sum(axis=1) ** LOUDNESS / total
        for name, part in _sums(power / peak, weights, float(sums["weight"])).items():
            sums[name] = sums[name] + part
    groups = _groups(sums)
    vector = np.concatenate([np.ravel(groups[group.name]) for group in GROUPS]).astype(np.float32)
    # Bands that the envelope lacks are zero here, and some producers write zeros past Nyquist.
    reached = [top for top, edge in zip(TOPS, ZONE_EDGES[-3:], strict=True) if sounding[edge - 1]]
    vector[max(reached, default=TOPS[0]) < STATISTIC_TOPS] = np.nan
    return vector


def _sums(power: Array, all_weights: Array, elapsed: float) -> dict[str, Array]:
    """Weighted sums over one block, which starts when `elapsed` of all the weight has passed."""
    count = len(power) - LAGS[-1]
    weights = all_weights[:count]
    levels, zones = decibels(power + RANGE), decibels(power @ _ZONE_MEANS + RANGE)
    now, base = levels[:count], levels[:count, :BASE_COLUMNS]
    cepstrum = base @ _CEPSTRUM
    high = now @ _ZONE_MEANS[:, -2:] - base.mean(axis=1, keepdims=True)
    tracks = np.hstack([cepstrum[:, :4], high, cepstrum[:, 4:], zones[:count]], dtype=float)
    # Each band's curvature looks only downwards, so that no zone depends on a higher one.
    curvature = np.diff(now[:, 1:], 2, axis=1)[:, np.maximum(np.arange(ALL_COLUMNS) - 3, 0)]
    # A change counts as the louder of its two ends, so that an attack from silence is not lost.
    pair_weights = [np.maximum(weights, all_weights[lag : lag + count]) for lag in LAGS]
    steps = [zones[lag : lag + count] - zones[:count] for lag in LAGS]
    # Time runs in step with the weight, so that silence before or after a sound changes nothing.
    phase = np.pi * (elapsed + np.cumsum(weights) - weights / 2)
    level = decibels(power[:count, :BASE_COLUMNS].sum(axis=1, keepdims=True) + RANGE)
    followed = np.hstack([level, cepstrum[:, :6]])
    terms = weights * np.cos(np.outer((1, 2, 3), phase))
    return {
        "weight": weights.sum(),
        "tracks": weights @ tracks,
        "squares": weights @ tracks**2,
        "band_change": np.array([weights @ abs(levels[lag : lag + count] - now) for lag in LAGS]),
        "pair_weight": np.sum(pair_weights, axis=1, keepdims=True),
        "zone_change": np.array([w @ abs(d) for w, d in zip(pair_weights, steps, strict=True)]),
        "zone_squares": pair_weights[0] @ steps[0] ** 2,
        "curvature": weights @ curvature,
        "roughness": weights @ abs(curvature),
        "terms": terms.sum(axis=1, keepdims=True),
        "course": terms @ followed,
        "course_mean": weights @ followed,
    }


def _groups(sums: dict[str, Array]) -> dict[str, Array]:
    """Spreads are in log dB. The small constants keep a perfectly steady sound finite."""
    means = sums["tracks"]
    deviations = np.log(np.sqrt(np.maximum(sums["squares"] - means**2, 0)) + 0.5)
    band_change = np.log(sums["band_change"] @ _ZONE_MEANS + 0.3)
    zone_steps = sums["zone_change"] / sums["pair_weight"]
    zone_change = np.log(zone_steps + 0.3)
    root_square = np.sqrt(sums["zone_squares"] / sums["pair_weight"][0])
    return {
        "shape": means[:6],
        "detail": means[6:14],
        "shape_deviation": deviations[:6],
        "level_deviation": deviations[14:],
        "band_change": band_change[0],
        "band_growth": np.diff(band_change, axis=0),
        "zone_growth": np.diff(zone_change, axis=0),
        "coherence": (zone_change - band_change)[[0, 2]],
        "impulsiveness": np.log((root_square + 0.1) / (zone_steps[0] + 0.1)),
        "roughness": np.log(sums["roughness"] @ _ZONE_MEANS + 0.3),
        "steady_roughness": np.log(abs(sums["curvature"]) @ _ZONE_MEANS + 0.5),
        "course": sums["course"] - sums["terms"] * sums["course_mean"],
    }
