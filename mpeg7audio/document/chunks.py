"""Long series cut into consecutive pieces for storage, and joined again.

libxml2 refuses a text node over 10 MB unless told otherwise, which is about four minutes of
envelope. Cutting keeps our documents within reach of every stock parser.

The standard starts every series with its segment, so one that starts elsewhere is in a chunk too.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import numpy as np

from mpeg7audio.description.arrays import placeholder
from mpeg7audio.description.series import Scaling, Series

# A float32 takes at most 16 bytes of text.
LONGEST_LIST = 500_000
CHUNK_VALUES = 200_000

Chunk = tuple[Fraction, Fraction, dict[str, Series]]


def _widest(series: Series) -> int:
    return max(values.size for values in series.fields.values())


def is_long(series: Series) -> bool:
    """Whether one of its lists would be too long for a stock parser."""
    return _widest(series) > LONGEST_LIST


def _span(group: Mapping[str, Series]) -> tuple[Fraction, int]:
    """The shortest time that is a whole number of every step, and the longest list in that time."""
    steps = [(series.step, series) for series in group.values() if series.step]
    span = Fraction(
        math.lcm(*(step.numerator for step, _ in steps)),
        math.gcd(*(step.denominator for step, _ in steps)),
    )
    return span, max(
        int(span / step) * _widest(series) // series.elements for step, series in steps
    )


def chunk_groups(descriptors: Mapping[str, Series]) -> list[dict[str, Series]]:
    """Series over time, in groups that can share the boundaries of chunks. Usually one."""
    groups: list[dict[str, Series]] = []
    for key, series in descriptors.items():
        # A second series of one kind must come after the first, to be read under the same key.
        for group in groups[-1:] if "#" in key else groups:
            if _can_join(group, key, series):
                group[key] = series
                break
        else:
            groups.append({key: series})
    return groups


def _can_join(group: Mapping[str, Series], key: str, series: Series) -> bool:
    first_key, first = next(iter(group.items()))
    if first.start != series.start or first_key.partition("#")[2] != key.partition("#")[2]:
        return False
    if first.step is None or series.step is None:
        return first.step is series.step
    return _span({**group, key: series})[1] <= CHUNK_VALUES


def cut(group: Mapping[str, Series]) -> Iterator[Chunk]:
    """The start, longest duration and series of each chunk. No element is split between two."""
    span, values = _span(group)
    duration = span * max(CHUNK_VALUES // values, 1)
    lengths = {key: int(duration / series.step) for key, series in group.items() if series.step}
    start = next(iter(group.values())).start
    for index in range(max(math.ceil(group[key].elements / n) for key, n in lengths.items())):
        parts = {
            key: group[key].part(index * length, (index + 1) * length)
            for key, length in lengths.items()
            if index * length < group[key].elements
        }
        yield start + index * duration, duration, parts


def _layout(series: Series) -> tuple[object, ...]:
    return series.hop, {name: values.shape[1:] for name, values in series.fields.items()}


def join(parts: Sequence[Series], *, as_placeholder: bool = False) -> Series:
    """One series from its consecutive pieces. Raises ValueError if they do not fit together."""
    first = parts[0]
    if len(parts) == 1:
        return first
    expected = first.start
    for part in parts:
        if part.start != expected or _layout(part) != _layout(first):
            raise ValueError(f"the stored pieces of {first.name} break off at {float(expected)} s")
        expected += part.total_samples * (part.hop or 0)
    length = sum(part.elements for part in parts)
    fields = {
        name: placeholder((length, *values.shape[1:]))
        if as_placeholder
        else np.concatenate([part.fields[name] for part in parts])
        for name, values in first.fields.items()
    }
    runs = groupby((run for part in parts for run in part.scaling), lambda run: run.ratio)
    scaling = tuple(Scaling(ratio, sum(run.elements for run in same)) for ratio, same in runs)
    samples = sum(part.total_samples for part in parts) if scaling else None
    return replace(first, fields=fields, scaling=scaling, samples=samples)
