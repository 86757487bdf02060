"""What a query shares with one recording: the distinct stretches, and how much they come to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import FRAME_TICKS, TICK
from mpeg7audio.retrieval.identifying.following import Path
from mpeg7audio.retrieval.matches import Hit, Occurrence, Relation

# A match that lies this far within a better one on both sides is the same match, or a repeated bar.
MOSTLY = 0.5
# So is one that lies within it on one side, if it is both shorter and weaker by these factors.
SHORTER, WEAKER = 0.8, 0.75
# Or if it is weaker by this factor, and so many of the better one's lengths from it on the other.
FAR_WEAKER, NEAR = 0.5, 2
# Rounding keeps an exact copy's correlation from passing this, so it counts as 1.
EXACT = 0.98
# A sound counts as shared whole from this part of it on.
WHOLE = 0.9


class Side(NamedTuple):
    """One of two sounds: its start and its length in seconds, and where their matches lie in it."""

    start: float
    length: float
    # Matches by start and end.
    spans: Array

    def share(self, weights: Array) -> float:
        """The part of it that the matches cover. Each place counts at its greatest weight."""
        edges = np.unique(self.spans)
        greatest = np.zeros(len(edges) - 1)
        for at in np.argsort(weights):
            first, stop = np.searchsorted(edges, self.spans[at])
            greatest[first:stop] = weights[at]
        return float(greatest @ np.diff(edges)) / self.length


class Shared(NamedTuple):
    """The matches between two sounds, from the one that shares most."""

    query: Side
    recording: Side
    speeds: Array
    scores: Array

    @classmethod
    def of(
        cls, paths: Iterable[Path], query: tuple[float, int], recording: tuple[float, int]
    ) -> "Shared":
        """Each sound is given by its start in seconds, and its ticks or its frames."""
        table = np.array(distinct(paths))
        frames, ticks, (speeds, correlations) = table[:, :2], table[:, 2:4], table.T[4:6]
        return cls(
            _side(*query, ticks, TICK),
            _side(*recording, frames, FRAME_TICKS * TICK),
            speeds,
            np.minimum(correlations / EXACT, 1),
        )

    def mirrored(self) -> "Shared":
        """With the recording as the query."""
        return Shared(self.recording, self.query, 1 / self.speeds, self.scores)

    def hit(self, entry: int) -> Hit:
        """The score is the query's share. Each part counts from half to whole, by its own score."""
        theirs, ours = (side.start + side.spans for side in (self.recording, self.query))
        rows = np.column_stack([theirs, self.scores, ours, self.speeds])
        in_order = rows[np.lexsort((theirs[:, 0], ours[:, 0].round(1)))]
        occurrences = tuple(Occurrence.rounded(*row) for row in in_order.tolist())
        score = self.query.share((1 + self.scores) / 2)
        return Hit(entry, score, theirs[0, 0] - ours[0, 0], occurrences, self._relation())

    def _relation(self) -> Relation:
        ones = np.ones(len(self.scores))
        holds_recording = self.recording.share(ones) >= WHOLE
        if self.query.share(ones) >= WHOLE:
            return "copy" if holds_recording else "excerpt"
        return "contains" if holds_recording else "overlap"


def _side(start: float, count: int, spans: Array, seconds: float) -> Side:
    """A match that stops within a frame or so of either end of the sound reaches it."""
    return Side(start, count * seconds, spans.clip(0, count) * seconds)


def distinct(paths: Iterable[Path]) -> list[Path]:
    """From the one that shares most. Music repeats itself, so a copy also matches it elsewhere."""
    ranked = sorted(paths, key=lambda path: -path.correlation * (path.stop - path.first))
    kept: list[Path] = []
    table = np.empty((len(ranked), len(Path._fields)))
    for path in ranked:
        better = Path(*table[: len(kept)].T)
        in_recording = _within(path.first, path.stop, better.first, better.stop)
        in_query = _within(path.first_tick, path.stop_tick, better.first_tick, better.stop_tick)
        is_shorter = path.stop - path.first < SHORTER * np.subtract(better.stop, better.first)
        is_lesser = is_shorter & (path.correlation < np.multiply(WEAKER, better.correlation))
        is_lesser |= _is_faint_echo(path, better)
        if not np.any(in_recording & in_query | (in_recording | in_query) & is_lesser):
            table[len(kept)] = path
            kept.append(path)
    return kept


def _is_faint_echo(path: Path, better: Path) -> Array:
    """Whether it is the next bar or verse of the same piece. `better` has arrays for its fields."""
    lags = (path.first - better.first) - (path.first_tick - better.first_tick) / FRAME_TICKS
    is_near = np.abs(lags) < NEAR * np.subtract(better.stop, better.first)
    is_echo: Array = is_near & (path.correlation < np.multiply(FAR_WEAKER, better.correlation))
    return is_echo


def _within(start: float, end: float, starts: object, ends: object) -> Array:
    overlaps = np.minimum(end, np.asarray(ends)) - np.maximum(start, np.asarray(starts))
    is_within: Array = overlaps > MOSTLY * (end - start)
    return is_within
