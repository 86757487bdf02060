"""One vector that says what a sound is like, from its AudioSpectrumEnvelope.

The statistics ignore level and digital silence. Each depends only on the sound up to one of the
frequencies in `TOPS`, and is NaN if the envelope stops short of that. So recordings at different
sample rates agree on the statistics that they both have.

Indexes store these vectors. A change to their values needs a new `retrieval.entry.RECIPE`.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpeg7audio.analysis.filters import POWER_FLOOR, decibels
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.series import Series
from mpeg7audio.retrieval.quarter_octaves import (
    ALL_COLUMNS,
    BASE_COLUMNS,
    BASE_TOP,
    BLOCK_FRAMES,
    QuarterOctaves,
)

TOPS = (BASE_TOP, 8000, 16000)

# In columns of `QuarterOctaves`. A zone is about an octave.
ZONE_EDGES = (0, 5, 9, 13, 17, BASE_COLUMNS, 25, ALL_COLUMNS)
ZONE_TOPS = (4000, 4000, 4000, 4000, *TOPS)

# In frames: change is measured over 20 to 400 ms.
LAGS = (2, 4, 10, 20, 40)
# Levels stop 70 dB under the loudest frame, so that a codec's treatment of near silence is moot.
RANGE = 1e-7
# A frame counts as its power to this exponent, which is about how loud it is heard.
LOUDNESS = 0.3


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
NAMES = tuple(f"{group.name}_{place + 1}" for group in GROUPS for place in range(len(group.tops)))

_CEPSTRUM = np.sqrt(2 / BASE_COLUMNS) * np.cos(
    np.pi / BASE_COLUMNS * np.outer(np.arange(BASE_COLUMNS) + 0.5, np.arange(1, 13))
).astype(np.float32)
_ZONE_MEANS = np.repeat(np.diag(1 / np.diff(ZONE_EDGES)), np.diff(ZONE_EDGES), axis=0).astype("f4")
# Each band's curvature looks only downwards, so that no zone depends on a higher one.
_CURVATURES = np.maximum(np.arange(ALL_COLUMNS) - 3, 0)
_COURSE_TERMS = np.array([[1], [2], [3]])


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
    for block in bands.blocks(ahead=LAGS[-1]):
        power = block[np.newaxis]
        weights = power[..., :BASE_COLUMNS].sum(axis=-1) ** LOUDNESS / total
        for name, part in _sums(power / peak, weights, sums["weight"].item()).items():
            sums[name] = sums[name] + part
    vector: Array = _vectors(sums, sounding[np.newaxis])[0]
    return vector


def window_starts(frames: int, length: int, step: int) -> Array:
    """The first frames of windows that cover a sound. The last one ends with it."""
    last = max(frames - length, 0)
    return np.append(np.arange(0, last, step), last)


def window_statistics(bands: QuarterOctaves, length: int, step: int) -> Iterator[Array]:
    """Blocks of the vectors that each window would have as a clip. Silence is all NaN."""
    length = min(length, bands.frames)
    starts = window_starts(bands.frames, length, step)
    # As in a clip, the last frame stands for those that follow.
    offsets = np.minimum(np.arange(length + LAGS[-1]), length - 1)
    at_once = max(BLOCK_FRAMES // max(length, step), 1)
    for first in range(0, len(starts), at_once):
        some = starts[first : first + at_once]
        power = bands.between(some[0], some[-1] + length)[some[:, np.newaxis] - some[0] + offsets]
        frame_power = power[..., :BASE_COLUMNS].sum(axis=-1)
        peaks = frame_power.max(axis=1)
        heard = peaks > POWER_FLOOR
        vectors = np.full((len(some), len(NAMES)), np.nan, np.float32)
        if heard.any():
            weights = frame_power[heard] ** LOUDNESS
            weights /= weights[:, :length].sum(axis=1, keepdims=True)
            power = power[heard] / peaks[heard, np.newaxis, np.newaxis]
            vectors[heard] = _vectors(_sums(power, weights, 0), power.any(axis=1))
        yield vectors


def _sums(power: Array, all_weights: Array, elapsed: float) -> dict[str, Array]:
    """Weighted sums over a block of each of some sounds, as sounds by rows by columns.

    The block starts when `elapsed` of all the weight has passed.
    """
    count = power.shape[1] - LAGS[-1]
    # One row of weights for each sound, so that a product with it sums the frames.
    all_weights = all_weights[:, np.newaxis]
    weights = all_weights[..., :count]
    levels, zones = decibels(power + RANGE), decibels(power @ _ZONE_MEANS + RANGE)
    now, base = levels[:, :count], levels[:, :count, :BASE_COLUMNS]
    cepstrum = base @ _CEPSTRUM
    high = now @ _ZONE_MEANS[:, -2:] - base.mean(axis=-1, keepdims=True)
    parts = [cepstrum[..., :4], high, cepstrum[..., 4:], zones[:, :count]]
    tracks = np.concatenate(parts, axis=-1, dtype=float)
    curvature = np.diff(now[..., 1:], 2)
    later = [slice(lag, lag + count) for lag in LAGS]
    # A change counts as the louder of its two ends, so that an attack from silence is not lost.
    pair_weights = [np.maximum(weights, all_weights[..., each]) for each in later]
    steps = [zones[:, each] - zones[:, :count] for each in later]
    # Time runs in step with the weight, so that silence before or after a sound changes nothing.
    phase = np.pi * (elapsed + np.cumsum(weights, axis=-1) - weights / 2)
    level = decibels(power[:, :count, :BASE_COLUMNS].sum(axis=-1, keepdims=True) + RANGE)
    followed = np.concatenate([level, cepstrum[..., :6]], axis=-1)
    terms = weights * np.cos(_COURSE_TERMS * phase)
    return {
        "weight": weights.sum(axis=-1),
        "tracks": weights @ tracks,
        "squares": weights @ tracks**2,
        "band_change": np.hstack([weights @ abs(levels[:, each] - now) for each in later]),
        "pair_weight": np.hstack(pair_weights).sum(axis=-1, keepdims=True),
        "zone_change": np.hstack([w @ abs(d) for w, d in zip(pair_weights, steps, strict=True)]),
        "zone_squares": pair_weights[0] @ steps[0] ** 2,
        "curvature": (weights @ curvature)[..., _CURVATURES],
        "roughness": (weights @ abs(curvature))[..., _CURVATURES],
        "terms": terms.sum(axis=-1, keepdims=True),
        "course": terms @ followed,
        "course_mean": weights @ followed,
    }


def _vectors(sums: dict[str, Array], sounding: Array) -> Array:
    """A row for each sound. `sounding` says in which columns it has any power."""
    groups = _groups(sums)
    rows = [groups[group.name].reshape(len(sounding), -1) for group in GROUPS]
    vectors = np.hstack(rows).astype(np.float32)
    # Bands that the envelope lacks are zero here, and some producers write zeros past Nyquist.
    highest_bands = sounding[:, np.array(ZONE_EDGES[-3:]) - 1]
    reached = np.where(highest_bands, TOPS, TOPS[0]).max(axis=1, keepdims=True)
    vectors[reached < STATISTIC_TOPS] = np.nan
    return vectors


def _groups(sums: dict[str, Array]) -> dict[str, Array]:
    """Spreads are in log dB. The small constants keep a perfectly steady sound finite."""
    means = sums["tracks"]
    deviations = np.log(np.sqrt(np.maximum(sums["squares"] - means**2, 0)) + 0.5)
    band_change = np.log(sums["band_change"] @ _ZONE_MEANS + 0.3)
    zone_steps = sums["zone_change"] / sums["pair_weight"]
    zone_change = np.log(zone_steps + 0.3)
    root_square = np.sqrt(sums["zone_squares"] / sums["pair_weight"][:, :1])
    return {
        "shape": means[..., :6],
        "detail": means[..., 6:14],
        "shape_deviation": deviations[..., :6],
        "level_deviation": deviations[..., 14:],
        "band_change": band_change[:, 0],
        "band_growth": np.diff(band_change, axis=1),
        "zone_growth": np.diff(zone_change, axis=1),
        "coherence": (zone_change - band_change)[:, [0, 2]],
        "impulsiveness": np.log((root_square + 0.1) / (zone_steps[:, :1] + 0.1)),
        "roughness": np.log(sums["roughness"] @ _ZONE_MEANS + 0.3),
        "steady_roughness": np.log(abs(sums["curvature"]) @ _ZONE_MEANS + 0.5),
        "course": sums["course"] - sums["terms"] * sums["course_mean"],
    }
