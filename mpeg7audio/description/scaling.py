"""Scalable series: descriptions made smaller by summarising runs of frames."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from mpeg7audio.description.arrays import BLOCK_VALUES, Array, Spool, rows
from mpeg7audio.description.description import Description, Segment
from mpeg7audio.description.scale import SUMMARIES, Scale
from mpeg7audio.description.series import VECTORS_ONLY, Scaling, Series
from mpeg7audio.description.summaries import SPREADS, Elements
from mpeg7audio.errors import InputError

AnySegment = TypeVar("AnySegment", bound=Segment)

# States are names, not amounts, so only a field that picks one of them means anything.
PICKS = {"random", "first", "last"}


def scaled(description: Description, scale: Scale) -> Description:
    """The description with every series summarised, except signatures, which search relies on."""
    try:
        return _scaled_segment(description, scale)
    except ValueError as error:
        raise InputError(description.source or "description", str(error)) from error


def _scaled_segment(segment: AnySegment, scale: Scale) -> AnySegment:
    return replace(
        segment,
        descriptors={key: _scaled(series, scale) for key, series in segment.descriptors.items()},
        segments=tuple(_scaled_segment(child, scale) for child in segment.segments),
    )


def _scaled(series: Series, scale: Scale) -> Series:
    if not series.hop or series.name == "signature":
        return series
    ratio = _ratio(series, scale.span, series.hop)
    if ratio == 1:
        return series
    fields = _fields(series, scale.fields)
    # Spreads without their mean cannot be merged. A series of nothing else stays as it is.
    return summarise(series, ratio, fields) if fields else series


def _ratio(series: Series, span: int | Fraction, hop: Fraction) -> int:
    """Frames in each new element. A time that is not a whole number of them is rounded down."""
    frames = Fraction(span) if isinstance(span, int) else span / hop
    present = math.lcm(*(run.ratio for run in series.scaling))
    if frames.denominator == 1 and frames % present:
        raise ValueError(
            f"{series.name} is summarised over {present} frames ({float(present * hop):g}s) "
            "already, so the scale must be a multiple of that"
        )
    return max(frames // present, 1) * present


def _fields(series: Series, chosen: Iterable[str] | None) -> set[str]:
    """What to keep of this series. A spread brings the mean along, and weights always stay."""
    held = series.fields.keys()
    if "raw" not in held and (chosen is None or series.name == "waveform"):
        return {name for name in held if name not in SPREADS or "mean" in held}
    fields = set(chosen or ())
    weight = (fields | held) & {"weight"}
    if series.name == "state_path":
        return (fields & PICKS or held & PICKS or {"first"}) | weight
    fields -= {"weight", *(VECTORS_ONLY if series.kind.shape == "scalar" else ())}
    if not fields or fields & {*SPREADS}:
        fields.add("mean")
    if "raw" not in held and (lost := fields - held):
        raise ValueError(
            f"{series.name} no longer holds {', '.join(sorted(lost))}, only {', '.join(held)}; "
            "rescale the original description"
        )
    return fields | weight


def summarise(series: Series, ratio: int, fields: Iterable[str]) -> Series:
    """`series` with `ratio` original frames in each element. The last may have fewer."""
    names = [name for name in SUMMARIES if name in fields]
    spools: defaultdict[str, Spool] = defaultdict(Spool)
    elements = samples = 0
    merging = [name for name in names if name not in ("weight", "max_sq_dist")]
    for merged in _merged(_blocks(series, ratio, merging)):
        values = {**merged.fields, "weight": merged.masses / merged.counts}
        for name in values.keys() & names:
            spools[name].append(np.asarray(values[name], np.float32))
        elements, samples = elements + len(merged.counts), samples + int(merged.counts.sum())
    found = {name: spool.array() for name, spool in spools.items()}
    if "max_sq_dist" in names:
        found["max_sq_dist"] = _farthest(series, ratio, found["mean"])
    summaries = {name: found[name] for name in names}
    return replace(series, fields=summaries, scaling=(Scaling(ratio, elements),), samples=samples)


def _farthest(series: Series, ratio: int, means: Array) -> Array:
    """MaxSqDist, which needs the final means. From a scaled series it is an upper bound."""
    farthest = np.zeros(len(means), means.dtype)
    for block in _blocks(series, ratio, ["mean", "max_sq_dist"]):
        first, within = block.targets[0], block.fields["max_sq_dist"]
        centres = rows(means, first, block.targets[-1] + 1)[block.targets - first]
        reach = np.linalg.norm(block.fields["mean"] - centres, axis=1)
        reach += 0 if within is None else np.sqrt(within)
        np.maximum.at(farthest, block.targets, np.where(block.masses > 0, reach**2, 0))
    return farthest


def _merged(blocks: Iterable[Elements]) -> Iterator[Elements]:
    """Finished elements. The last of each block waits, since the next block may add to it."""
    waiting = None
    for block in blocks:
        merged = block.merged()
        if waiting:
            merged = waiting.followed_by(merged).merged()
        yield merged.part(slice(-1))
        waiting = merged.part(slice(-1, None))
    if waiting:
        yield waiting


def _blocks(series: Series, ratio: int, names: list[str]) -> Iterator[Elements]:
    """The series' elements, a few at a time, with the fields that merging will need."""
    runs = series.scaling or (Scaling(1, series.elements),)
    width = series.vector_size**2 if "covariance" in names else series.vector_size
    length = max(BLOCK_VALUES // width, 1)
    random = np.random.default_rng(0) if "random" in names else None
    element = sample = 0
    for run in runs:
        if sample % run.ratio:
            raise ValueError(f"the elements of {series.name} straddle those of ratio {ratio}")
        for first in range(0, run.elements, length):
            stop = min(first + length, run.elements)
            held = {
                name: rows(values, element + first, element + stop)
                for name, values in series.fields.items()
            }
            starts = sample + np.arange(first, stop) * run.ratio
            counts = np.clip(series.total_samples - starts, 1, run.ratio)
            masses = np.maximum(held.get("weight", 1), 0) * counts.astype(np.float64)
            # The lowest of exponential draws falls to each element in proportion to its rate.
            draws = random.standard_exponential(len(masses)) if random else np.ones(len(masses))
            draws = np.divide(draws, masses, out=np.full(len(masses), np.inf), where=masses > 0)
            yield Elements(starts // ratio, counts, masses, draws, _sources(held, names))
        element, sample = element + run.elements, sample + run.elements * run.ratio


def _sources(held: dict[str, Array], names: list[str]) -> dict[str, Array | None]:
    if "raw" not in held:
        return {name: held[name] for name in names}
    return {name: None if name in SPREADS else held["raw"] for name in names}
