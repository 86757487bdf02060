"""A nominated place checked frame by frame, and a match followed to both of its ends."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import BANDS, FRAME_TICKS, Fingerprint, Frames
from mpeg7audio.retrieval.identifying.outlines import BLOCK_FRAMES, COSINES

# Agreement is judged in moments of 0.24 s, and followed in pieces of 3.84 s.
MOMENT_FRAMES, PIECE_FRAMES = 8, 128
# A moment with less than this energy for each number is partly silent, and counts for less.
FULL_ENERGY = 0.3
# A nominated place is tried at these ticks and speeds beside its own. Following tries the ticks.
NEARBY_TICKS = np.arange(-4, 5)
NEARBY_SPEEDS = np.array([0, -0.005, 0.005, -0.01, 0.01])
# Another speed than 1 must be this much better.
SPEED_PENALTY = 0.98
# A match lasts while its moments agree by more than this share of its seed's, within these bounds.
LEVEL_SHARE, LEVELS = 0.35, (0.08, 0.25)
# It is given up when they have fallen short of that by so much in all: about three seconds.
PATIENCE = 2.5
# The deviation of the moments' correlations in unrelated sound.
LEAST_DEVIATION = 0.115
# Agreement past this adds nothing to how steady it is.
CEILING = 0.35

# Without what all bands do together, which any two sounds with the same beat have in common.
_FINE_TERMS = COSINES[:, 3:].astype(np.float32)


class Line(NamedTuple):
    """The recording's `frame` sounds at the query's `tick`, which runs `speed` times as fast."""

    frame: float
    tick: float
    speed: float

    def ticks(self, frames: Array) -> Array:
        """Where these frames lie in the query."""
        return self.tick + (frames - self.frame) * FRAME_TICKS / self.speed


class Seed(NamedTuple):
    """The best line near a nominated place, its correlation, and that in deviations of chance."""

    line: Line
    correlation: float
    deviations: float


class Path(NamedTuple):
    """The frames `first` to `stop` of a recording, and the ticks at which they start and stop."""

    first: int
    stop: int
    first_tick: float
    stop_tick: float
    speed: float
    correlation: float
    # How steadily the two agree, as Student's t: in all, and without the beat.
    evidence: float
    fine_evidence: float
    fine_correlation: float


class Pair:
    """A query, and a recording of `length` frames."""

    def __init__(self, query: Fingerprint, frames: Frames, length: int) -> None:
        self._query, self._frames, self._length = query, frames, length

    def seed(self, near: Line) -> Seed | None:
        """The best line within about three blocks. None if the two do not overlap there."""
        low, high = self._overlap(near)
        size = 3 * BLOCK_FRAMES
        first = max(min(round(near.frame) - BLOCK_FRAMES, high - size), low)
        stop = min(first + size, high)
        if stop - first < MOMENT_FRAMES:
            return None
        theirs, middle = self._frames(first, stop), (first + stop) / 2
        speeds = near.speed + NEARBY_SPEEDS
        centred = Line(middle, float(near.ticks(np.array(middle))), 1)
        steps = (np.arange(first, stop) - middle) * FRAME_TICKS / speeds[:, np.newaxis]
        sums, energy = self._sums(theirs, centred.tick + steps)
        sums *= np.where(abs(speeds - 1) < 1e-6, 1, SPEED_PENALTY)[:, np.newaxis]
        speed, shift = np.unravel_index(sums.argmax(), sums.shape)
        least = 0.1 * FULL_ENERGY * theirs.size
        scale = np.sqrt(max(energy, least) * max(float(np.vdot(theirs, theirs)), least))
        correlation = float(sums[speed, shift] / scale)
        line = Line(middle, centred.tick + NEARBY_TICKS[shift], float(speeds[speed]))
        moments = (stop - first) / MOMENT_FRAMES
        return Seed(line, correlation, correlation * np.sqrt(moments) / LEAST_DEVIATION)

    def _overlap(self, line: Line) -> tuple[int, int]:
        """The frames that lie within both sounds."""
        ends = line.frame + (np.array([0, len(self._query.ticks)]) - line.tick) * (
            line.speed / FRAME_TICKS
        )
        return max(int(np.ceil(ends[0] - 0.2)), 0), min(int(np.ceil(ends[1])), self._length)

    def _sums(self, theirs: Array, ticks: Array) -> tuple[Array, float]:
        """Products at each row of ticks by each of `NEARBY_TICKS`, and the query's energy there."""
        places = np.rint(ticks).astype(int)
        low = int(places.min()) + NEARBY_TICKS[0]
        ours = self._query.rows(np.arange(low, places.max() + NEARBY_TICKS[-1] + 1))
        tried = places[:, np.newaxis] - low + NEARBY_TICKS[:, np.newaxis]
        products = theirs @ ours.T
        sums = products.take(tried + len(ours) * np.arange(len(theirs))).sum(axis=2)
        middle = ours[places[0] - low]
        return sums, float(np.vdot(middle, middle))

    def path(self, seed: Seed) -> Path | None:
        """The stretch around a seed in which the two agree, if there is one."""
        level = float(np.clip(LEVEL_SHARE * seed.correlation, *LEVELS))
        origin = round(seed.line.frame)
        before = [*self._pieces(seed.line, origin, -1, level)]
        pieces = [*reversed(before), *self._pieces(seed.line, origin, 1, level)]
        if not pieces:
            return None
        frames, ticks, whole, fine = (np.concatenate(each) for each in zip(*pieces, strict=True))
        starts = np.arange(0, len(frames), MOMENT_FRAMES)
        correlations, weights = _moments(whole, starts)
        first, stop = _best_run(weights * (correlations - level))
        if first == stop:
            return None
        chosen = slice(first, stop)
        correlation, evidence = _steadiness(correlations[chosen], weights[chosen])
        fine_correlation, fine_evidence = _steadiness(*(e[chosen] for e in _moments(fine, starts)))
        low, high = _widened(weights, first, stop)
        low, last = starts[low], min(high * MOMENT_FRAMES, len(frames)) - 1
        speed = seed.line.speed
        if last - low > 2 * PIECE_FRAMES:
            speed = FRAME_TICKS / np.polyfit(frames[low : last + 1], ticks[low : last + 1], 1)[0]
        return Path(
            int(frames[low]),
            int(frames[last]) + 1,
            float(ticks[low]),
            float(ticks[last]) + FRAME_TICKS / speed,
            float(speed),
            correlation,
            evidence,
            fine_evidence,
            fine_correlation,
        )

    def _pieces(
        self, line: Line, origin: int, direction: int, level: float
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Each has its frames, their ticks, and the `_products` of all terms and the fine ones."""
        edge, shortfall, is_first = origin, 0.0, True
        while shortfall < PATIENCE:
            low, high = self._overlap(line)
            ends = edge, int(np.clip(edge + direction * PIECE_FRAMES, low, high))
            if (ends[1] - edge) * direction <= 0:
                return
            frames, theirs = np.arange(*sorted(ends)), self._frames(*sorted(ends))
            if not is_first:
                line = self._corrected(line, frames, theirs, level)
            ticks = line.ticks(frames)
            ours = self._query.rows(np.rint(ticks).astype(int))
            whole = _products(ours, theirs)
            yield frames, ticks, whole, _products(ours @ _FINE_TERMS, theirs @ _FINE_TERMS)
            correlations, weights = _moments(whole, np.arange(0, len(frames), MOMENT_FRAMES))
            for loss in (weights * (level - correlations))[::direction].tolist():
                shortfall = max(shortfall + loss, 0)
            edge, is_first = ends[1], False

    def _corrected(self, line: Line, frames: Array, theirs: Array, level: float) -> Line:
        """The line through this piece's best place, if that is clear. A tape's speed drifts."""
        (sums,), energy = self._sums(theirs, line.ticks(frames)[np.newaxis])
        scale = np.sqrt(energy * np.vdot(theirs, theirs))
        if len(frames) < BLOCK_FRAMES or sums.max() <= 2 * level * scale:
            return line
        middle, shift = float(frames.mean()), NEARBY_TICKS[sums.argmax()]
        # Half of the error is taken for one of speed, which keeps the tracking calm.
        pace = FRAME_TICKS / line.speed + shift / (middle - line.frame) / 2
        return Line(middle, float(line.ticks(np.array(middle))) + shift, FRAME_TICKS / pace)


def _products(ours: Array, theirs: Array) -> Array:
    """For each frame: the product of the two, and the energy of each."""
    pairs = (ours, theirs), (ours, ours), (theirs, theirs)
    return np.column_stack([np.vecdot(*pair) for pair in pairs])


def _moments(products: Array, starts: Array) -> tuple[Array, Array]:
    """Each moment's correlation, and a weight that is 0 where both are silent."""
    product, ours, theirs = np.add.reduceat(products, starts).T
    weights = np.minimum(np.maximum(ours, theirs) / (FULL_ENERGY * BANDS * MOMENT_FRAMES), 1)
    # Where one is far fainter than the other, they are not the same.
    fainter = np.maximum(np.minimum(ours, theirs), np.maximum(ours, theirs) / 2)
    return product / np.sqrt(fainter * np.maximum(ours, theirs) + 1e-9), weights


def _best_run(gains: Array) -> tuple[int, int]:
    """The first and the stop of the run with the greatest sum."""
    totals = np.concatenate([[0], np.cumsum(gains)])
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    return stop - int(totals[stop::-1].argmin()), stop


def _widened(weights: Array, first: int, stop: int) -> tuple[int, int]:
    """A run that reaches either sound's end, but for one moment or for silence, goes on to it."""
    reaches_start, reaches_end = weights[:first].sum() <= 1, weights[stop:].sum() <= 1
    return 0 if reaches_start else first, len(weights) if reaches_end else stop


def _steadiness(correlations: Array, weights: Array) -> tuple[float, float]:
    """The mean, and how many of its standard errors that is.

    Two tunes that share some notes agree well in those and not at all between them. The same
    sound under noise agrees less, but all the time, and so has the smaller error. Under speech it
    agrees very well in the pauses, which must not count against it.
    """
    count = max(float(weights.sum()), 1e-9)
    evidence = 0.0
    for values in (correlations, np.minimum(correlations, CEILING)):
        mean = weights @ values / count
        deviation = np.sqrt(weights @ (values - mean) ** 2 / count)
        # A few moments may be alike by chance.
        doubt = np.hypot(max(deviation, LEAST_DEVIATION), 0.8 / count)
        evidence = max(evidence, float(mean / doubt * np.sqrt(count)))
    return float(weights @ correlations) / count, evidence
