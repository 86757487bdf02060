"""A nominated place checked frame by frame, and a match followed to both of its ends."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.agreement import (
    best_length,
    best_run,
    frame_products,
    moment_correlations,
    widened,
)
from mpeg7audio.retrieval.identifying.evidence import (
    FULL_ENERGY,
    MOMENT_FRAMES,
    evidence,
    fine,
    sounding_moments,
)
from mpeg7audio.retrieval.identifying.fingerprint import BANDS, FRAME_TICKS, Fingerprint, Frames
from mpeg7audio.retrieval.identifying.outlines import BLOCK_FRAMES

# A match is followed in pieces of 3.84 s. Its evidence comes from at most a minute of it.
PIECE_FRAMES, JUDGED_FRAMES = 128, 2000
# A nominated place is tried at these ticks and speeds beside its own. Following tries the ticks.
NEARBY_TICKS = np.arange(-4, 5)
NEARBY_SPEEDS = np.array([0, -0.005, 0.005, -0.01, 0.01])
# Another speed than 1 must give this much more correlation.
SPEED_PENALTY = 0.025
# Under 2 s, a sound at another speed cannot be told from the same word or call made again.
FRAMES_FOR_A_SPEED = 66
# A match lasts while its moments agree by more than this share of its seed's, within these bounds.
LEVEL_SHARE, LEVELS = 0.35, (0.08, 0.25)
# Louder speech over its start or end leaves about 0.2. Such an end belongs to the match while it
# agrees by more than this level, if it has this much evidence of its own.
FAINT_LEVEL, FAINT_EVIDENCE, LEAST_FAINT_MOMENTS = 0.08, 3.3, 3
# Following stops when the moments have fallen short of that level by so much: about four seconds.
PATIENCE = 1.3
# The usual deviation of a moment's correlation in unrelated sound.
MOMENT_DEVIATION = 0.115


class Line(NamedTuple):
    """The recording's `frame` sounds at the query's `tick`, which runs `speed` times as fast."""

    frame: float
    tick: float
    speed: float

    def ticks(self, frames: Array) -> Array:
        """Where these frames lie in the query."""
        return self.tick + (frames - self.frame) * FRAME_TICKS / self.speed


class Seed(NamedTuple):
    """The best line near a nominated place, its correlation, and a forecast of its evidence."""

    line: Line
    correlation: float
    forecast: float


class Path(NamedTuple):
    """The frames `first` to `stop` of a recording, and the ticks at which they start and stop."""

    first: int
    stop: int
    first_tick: float
    stop_tick: float
    speed: float
    correlation: float
    evidence: float
    # That of all of the shorter sound along this path, if the longer one has room for it, or 0.
    evidence_of_whole: float
    # How many of its frames are not silent, among those that give its evidence.
    sounding: float


class _Course(NamedTuple):
    """Frames of a recording in a row, and the tick of the query at which each lies."""

    frames: Array
    ticks: Array

    def moments(self, first: int, stop: int) -> "_Course":
        part = slice(first * MOMENT_FRAMES, stop * MOMENT_FRAMES)
        return _Course(self.frames[part], self.ticks[part])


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
        speeds = near.speed + NEARBY_SPEEDS if stop - first >= FRAMES_FOR_A_SPEED else np.ones(1)
        centred = Line(middle, float(near.ticks(np.array(middle))), 1)
        steps = (np.arange(first, stop) - middle) * FRAME_TICKS / speeds[:, np.newaxis]
        sums, energy = self._sums(fine(theirs), centred.tick + steps)
        sums[abs(speeds - 1) > 1e-6] -= SPEED_PENALTY * np.sqrt(energy * np.vdot(theirs, theirs))
        speed, shift = np.unravel_index(sums.argmax(), sums.shape)
        line = Line(middle, centred.tick + NEARBY_TICKS[shift], float(speeds[speed]))
        ours = self._query.rows(np.rint(line.ticks(np.arange(first, stop))).astype(int))
        product, *energies = frame_products(ours, theirs).sum(axis=0)
        moments = max(float(sounding_moments(ours, theirs).sum()), 1)
        least = 0.1 * FULL_ENERGY * moments * MOMENT_FRAMES * BANDS
        correlation = float(product / np.sqrt(np.maximum(energies, least).prod()))
        return Seed(line, correlation, correlation * np.sqrt(moments) / MOMENT_DEVIATION)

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
        frames, ticks, products = (np.concatenate(each) for each in zip(*pieces, strict=True))
        followed = _Course(frames, ticks)
        correlations, weights = moment_correlations(products)
        first, stop = best_run(weights * (correlations - level))
        if first == stop:
            return None
        correlation = np.average(correlations[first:stop], weights=weights[first:stop])
        core = self._judged(followed.moments(first, stop), origin)
        faint_gains = weights * (correlations - FAINT_LEVEL)
        first, stop = self._with_faint_ends(followed, faint_gains, first, stop)
        frames, ticks = followed.moments(*widened(weights, first, stop))
        speed = seed.line.speed
        if len(frames) > 2 * PIECE_FRAMES:
            speed = FRAME_TICKS / np.polyfit(frames, ticks, 1)[0]
        shorter = min(self._length, len(self._query.ticks) * seed.line.speed / FRAME_TICKS)
        is_whole = len(followed.frames) >= shorter - MOMENT_FRAMES
        return Path(
            int(frames[0]),
            int(frames[-1]) + 1,
            float(ticks[0]),
            float(ticks[-1]) + FRAME_TICKS / speed,
            float(speed),
            float(correlation),
            evidence(*core),
            evidence(*self._judged(followed, origin)) if is_whole else 0.0,
            float(sounding_moments(*core).sum()) * MOMENT_FRAMES,
        )

    def _with_faint_ends(
        self, followed: _Course, gains: Array, first: int, stop: int
    ) -> tuple[int, int]:
        """A run of moments, longer at each end where the match goes on under other sound."""

        def is_match(start: int, end: int) -> bool:
            if end - start < LEAST_FAINT_MOMENTS:
                return False
            part = followed.moments(start, end)
            return evidence(*self._judged(part, int(part.frames[0]))) >= FAINT_EVIDENCE

        earlier = first - best_length(gains[:first][::-1])
        later = stop + best_length(gains[stop:])
        return (
            earlier if is_match(earlier, first) else first,
            later if is_match(stop, later) else stop,
        )

    def _judged(self, course: _Course, origin: int) -> tuple[Array, Array]:
        """The query's rows and the recording's, where a course lies nearest to its origin."""
        frames, ticks = course
        first = max(min(origin - frames[0] - JUDGED_FRAMES // 2, len(frames) - JUDGED_FRAMES), 0)
        frames, ticks = frames[first:][:JUDGED_FRAMES], ticks[first:][:JUDGED_FRAMES]
        theirs = self._frames(int(frames[0]), int(frames[-1]) + 1)
        return self._query.rows(np.rint(ticks).astype(int)), theirs

    def _pieces(
        self, line: Line, origin: int, direction: int, level: float
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Each has its frames, their ticks, and their `frame_products`."""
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
            products = frame_products(ours, theirs)
            yield frames, ticks, products
            correlations, weights = moment_correlations(products)
            for loss in (weights * (FAINT_LEVEL - correlations))[::direction].tolist():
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
