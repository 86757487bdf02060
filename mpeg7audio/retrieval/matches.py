"""What a search gives: matches, and the places in each."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from mpeg7audio.description.arrays import Array

# The query and the recording are the same; the recording holds the query; the query holds the
# recording; or each has sound that the other lacks.
Relation = Literal["copy", "excerpt", "contains", "overlap"]


@dataclass(frozen=True)
class Occurrence:
    """A stretch of a recording, in seconds. Only identification gives the query's side."""

    start: float
    # None for a labelled segment whose description gives it no duration.
    end: float | None
    score: float
    query_start: float | None = None
    query_end: float | None = None
    # 1.04 if the query runs 4% faster than the recording.
    speed: float | None = None

    @classmethod
    def rounded(cls, start: float, end: float | None, score: float, *query_side: float) -> Self:
        """With no more digits than mean anything."""
        end = None if end is None else to_places(end, 3)
        others = (to_places(each, 3) for each in query_side)
        return cls(to_places(start, 3), end, to_places(score, 4), *others)


@dataclass(frozen=True)
class Match:
    """An indexed input. A higher score is better, and 1 is the best."""

    file: str
    score: float
    # Where the query, the best passage or the surest labelled segment starts in it, in seconds.
    offset: float | None = None
    # The class of the whole recording.
    label: str | None = None
    title: str | None = None
    occurrences: tuple[Occurrence, ...] = ()
    relation: Relation | None = None


class Hit(NamedTuple):
    """A match, while its entry is still known by number."""

    entry: int
    score: float
    offset: float | None = None
    occurrences: tuple[Occurrence, ...] = ()
    relation: Relation | None = None


def to_places(number: float, places: int) -> float:
    """Rounded, and never a negative zero."""
    return round(float(number), places) + 0.0


def least(values: Array, count: int) -> Array:
    """The positions of the `count` least values, from the least. Of equals, the earliest win."""
    places = np.arange(len(values))
    if count < len(values):
        places = places[values <= np.partition(values, count)[count]]
    chosen: Array = places[np.argsort(values[places], kind="stable")[:count]]
    return chosen
