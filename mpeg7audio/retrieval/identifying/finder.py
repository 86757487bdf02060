"""Every stretch that a query shares with the entries of an index, and how much work that gets."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.retrieval.identifying.fingerprint import FRAME_TICKS, TICK, Fingerprint
from mpeg7audio.retrieval.identifying.following import FRAMES_FOR_A_SPEED, Line, Pair, Path
from mpeg7audio.retrieval.identifying.keys import Keys
from mpeg7audio.retrieval.identifying.outlines import BLOCK_FRAMES, BLOCK_TICKS, Outlines
from mpeg7audio.retrieval.identifying.scanning import (
    SHIFTS,
    Nominees,
    Stretch,
    scan,
    turns_of,
)

# A scan finds a speed within 1% of its own.
OTHER_SPEEDS = (1.02, 0.98, 1.04, 0.96)
# Turns that are scanned at once, and those of one sample.
AT_ONCE, SAMPLE = 16, 4
# Places to check for each turn: in a short query, and the fewest in a long one.
MOST_WANTED, LEAST_WANTED, WANTED_IN_ALL = 16, 2, 500
# The same for places that are sure.
LEAST_SURE, SURE_IN_ALL = 100, 100_000
# The most places for a turn at the query's own speed, unless the best give a clean match.
MOST_WANTED_IN_NOISE = 160

# Work is counted in blocks of the index times turns of the query. An hour has so many of either.
HOUR = round(3600 / TICK / BLOCK_TICKS)
# The other speeds get this much between them, or as much as this many hours take at one speed.
SPEEDS_WORK, SPEEDS_HOURS = 10_000 * HOUR, 25
# What has a clean match already is tried at other speeds only if that is no more work than this.
SPARE_WORK, CLEAN = 200 * HOUR, 0.6
# In a search for duplicates, all five speeds get as much as this many hours take at one.
DUPLICATES_HOURS = 12

# The evidence must pass what chance reaches in so many tries by the first margin. A part of both
# sounds needs the second more, since it may be a few bars that two tunes happen to share.
MARGIN, MARGIN_OF_A_PART = 1.85, 1.6
# A match that is free to choose its speed has so many times the tries, as has one free in length.
SPEEDS_TRIED, LENGTHS_TRIED = 20, 20
# Like music is also more alike at some other speed than chance makes it, so that needs this more.
MARGIN_OFF_SPEED = 0.7
# A seed is followed if its forecast is this share of the least evidence.
PROMISING = 0.85
# A part of both sounds must last this many frames, about 2 s, or this share of the shorter.
LEAST_FRAMES, LEAST_SHARE = 66, 0.75
# At another speed it must last twice as long, since a tune in another key agrees in a few notes.
LEAST_FRAMES_OFF_SPEED = 132
# One voice says a word twice much alike. So with this many frames that sound, a match needs this
# correlation, which a lossy copy has.
BRIEF_FRAMES, BRIEF_CORRELATIONS = (16, 33, 66, 100), (0.87, 0.8, 0.5, 0)
# No place is checked inside a match of this many frames, about 15 s, on both of its sides.
SETTLED_FRAMES = 500
# A place this near in ticks and speed to a match that has been followed is the same one.
SAME_TICKS, SAME_SPEED = 10, 0.009

# By owner.
Found = dict[int, list[Path]]


class Finder:
    """`frames` takes an owner, and the first and the stop of the frames to give."""

    def __init__(
        self, outlines: Outlines, frames: Callable[[int, int, int], Array], threshold: float
    ) -> None:
        self.outlines, self._frames, self.threshold = outlines, frames, threshold

    def find(self, query: Fingerprint, jobs: int | None) -> Found:
        """All of the query is compared with all of the index."""
        count = len(self.outlines.blocks)
        search = _Search(self, query, count, jobs)
        turns = turns_of(query, 1)
        stretches = [Stretch(each, 1) for each in _split(turns, AT_ONCE)]
        nominees = search.scanned(stretches, MOST_WANTED_IN_NOISE)
        best, others = nominees.best_and_others(MOST_WANTED * len(turns))
        search.check(best)
        if not search.explains(Stretch(turns, 1)):
            search.check(others)
        work = len(OTHER_SPEEDS) * len(turns) * max(count, 1)
        share = max(SPEEDS_WORK, SPEEDS_HOURS * HOUR * len(turns)) / work
        speeds = _other_speeds(query)
        if share < 1 and not search.explains(Stretch(turns, 1)):
            search.check(Nominees.joined(self._looked_up(query, speeds, count)))
        stretches = [each for speed in speeds for each in _sampled(query, speed, share, 0)]
        if work > SPARE_WORK:
            stretches = [each for each in stretches if not search.explains(each)]
        search.check(search.scanned(stretches))
        return search.found()

    def find_earlier(self, query: Fingerprint, owner: int, jobs: int | None) -> Found:
        """What an entry shares with those before it, in a time that grows with its length alone."""
        count = int(self.outlines.bounds[owner])
        search = _Search(self, query, count, jobs, queries=len(self.outlines.entries))
        speeds = (1, *_other_speeds(query))
        share = DUPLICATES_HOURS * HOUR / max(count, 1) / len(speeds)
        stretches = [each for speed in speeds for each in _sampled(query, speed, share, owner)]
        looked_up = self._looked_up(query, speeds, count)
        search.check(Nominees.joined([*looked_up, search.scanned(stretches)]))
        return search.found()

    def _looked_up(self, query: Fingerprint, speeds: Iterable[float], count: int) -> list[Nominees]:
        """What a scan of only some samples would miss, unless it is very noisy."""
        return [self._keys.nominees(query, speed, count) for speed in speeds]

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self.outlines.blocks)

    def pair(self, query: Fingerprint, owner: int) -> Pair:
        """The query beside one entry."""
        return Pair(query, partial(self._frames, owner), self.outlines.frames[owner])


def _other_speeds(query: Fingerprint) -> tuple[float, ...]:
    return OTHER_SPEEDS if len(query.ticks) >= FRAMES_FOR_A_SPEED * FRAME_TICKS else ()


def _is_off_speed(speed: float) -> bool:
    return abs(speed - 1) >= SAME_SPEED


def _split(turns: range, length: int) -> list[range]:
    return [turns[first : first + length] for first in range(0, len(turns), length)]


def _sampled(query: Fingerprint, speed: float, share: float, seed: int) -> Iterator[Stretch]:
    """Evenly spread stretches that make up this share of the query. `seed` shifts them."""
    turns = turns_of(query, speed)
    if share >= 1:
        yield from (Stretch(each, speed) for each in _split(turns, AT_ONCE))
        return
    # Multiples of the golden ratio lie evenly between 0 and 1.
    phase = (0.5 + seed * 0.618034) % 1
    for number, each in enumerate(_split(turns, SAMPLE)):
        if int((number + 1) * share + phase) > int(number * share + phase):
            yield Stretch(each, speed)


class _Search:
    """One query against the first `count` blocks. Each of the `queries` gives chance a try."""

    def __init__(
        self, finder: Finder, query: Fingerprint, count: int, jobs: int | None, queries: int = 1
    ) -> None:
        self._finder, self._query, self._jobs, self._queries = finder, query, jobs, queries
        self._blocks = finder.outlines.blocks[:count]
        self._turns = len(turns_of(query, 1))
        self._matches: Found = defaultdict(list)
        # Also those that fell short, as rows of the fields of Path.
        self._followed: dict[int, Array] = defaultdict(lambda: np.empty((0, len(Path._fields))))
        self._settled: Found = defaultdict(list)

    def scanned(self, stretches: list[Stretch], most_wanted: int = MOST_WANTED) -> Nominees:
        """The places that are worth a check."""
        wanted = int(np.clip(WANTED_IN_ALL // self._turns, LEAST_WANTED, most_wanted))
        most = max(SURE_IN_ALL // self._turns, LEAST_SURE)
        return Nominees.joined(
            [
                scan(self._query, each, self._blocks, wanted, most, self._jobs)
                for each in (stretches if len(self._blocks) else ())
            ]
        )

    def check(self, nominees: Nominees) -> None:
        """Follow each place that passes. Long matches come first, and spare checks within them."""
        outlines = self._finder.outlines
        owners = outlines.owners(nominees.blocks)
        frames = (nominees.blocks - outlines.bounds[owners]) * BLOCK_FRAMES
        diagonals = np.rint((frames * FRAME_TICKS - nominees.ticks * nominees.speeds) / 25)
        _, group = np.unique([owners, diagonals], axis=1, return_inverse=True)
        totals = np.bincount(group, nominees.sums**2)[group]
        for at in np.lexsort((-nominees.sums, -totals)).tolist():
            owner = int(owners[at])
            near = Line(float(frames[at]), float(nominees.ticks[at]), float(nominees.speeds[at]))
            if not self._is_known(owner, near):
                self._check(owner, near)

    def _check(self, owner: int, near: Line) -> None:
        pair = self._finder.pair(self._query, owner)
        seed = pair.seed(near)
        # A longer match may gather the evidence that its seed lacks.
        if seed is None or seed.forecast < PROMISING * self._least(seed.line.speed, 1):
            return
        path = pair.path(seed)
        if path is None:
            return
        self._followed[owner] = np.vstack([self._followed[owner], path])
        if self._is_match(path, self._finder.outlines.frames[owner]):
            self._matches[owner].append(path)
            if path.stop - path.first > SETTLED_FRAMES and path.correlation > CLEAN:
                self._settled[owner].append(path)

    def _is_match(self, path: Path, frames: int) -> bool:
        shorter = min(frames, len(self._query.ticks) / FRAME_TICKS)
        length = path.stop - path.first
        if length < min(LEAST_FRAMES, LEAST_SHARE * shorter):
            return False
        if path.correlation < self._least_correlation(path.sounding):
            return False
        # A short query lies whole at each place in the index. A short entry does so in the query.
        places = self._turns if frames <= shorter else 1
        if path.evidence_of_whole >= self._least(path.speed, places):
            return True
        if _is_off_speed(path.speed) and length < LEAST_FRAMES_OFF_SPEED:
            return False
        least = self._least(path.speed, LENGTHS_TRIED * self._turns)
        return path.evidence >= least + MARGIN_OF_A_PART * self._finder.threshold

    def _least_correlation(self, frames: float) -> float:
        least = float(np.interp(frames, BRIEF_FRAMES, BRIEF_CORRELATIONS))
        return least * min(self._finder.threshold, 1)

    def _least(self, speed: float, tries: int) -> float:
        """The evidence that a match needs, if each place in the index had so many tries."""
        tries *= self._queries * max(len(self._finder.outlines.blocks), HOUR) * SHIFTS
        margin = MARGIN
        if _is_off_speed(speed):
            tries *= SPEEDS_TRIED
            margin += MARGIN_OFF_SPEED
        return self._finder.threshold * (math.sqrt(2 * math.log(tries)) + margin)

    def _is_known(self, owner: int, near: Line) -> bool:
        if owner not in self._followed:
            return False
        frame = near.frame + BLOCK_FRAMES / 2
        tick = float(near.ticks(np.array(frame)))
        for path in self._settled.get(owner, ()):
            if path.first <= frame < path.stop and path.first_tick <= tick < path.stop_tick:
                return True
        first, stop, first_tick, stop_tick, speed = self._followed[owner].T[:5]
        expected = first_tick + (frame - first) * (stop_tick - first_tick) / (stop - first)
        is_on_line = (abs(expected - tick) < SAME_TICKS) & (abs(speed - near.speed) < SAME_SPEED)
        return bool(np.any((first <= frame) & (frame < stop) & is_on_line))

    def explains(self, stretch: Stretch) -> bool:
        """Whether one clean match covers nearly all that these turns reach."""
        ends = np.array([stretch.turns.start, stretch.turns.stop + 2]) * BLOCK_TICKS / stretch.speed
        first, stop = ends.clip(0, len(self._query.ticks))
        return any(
            path.correlation > CLEAN
            and min(path.stop_tick, stop) - max(path.first_tick, first) > 0.8 * (stop - first)
            for paths in self._matches.values()
            for path in paths
        )

    def found(self) -> Found:
        """The matches so far."""
        return dict(self._matches)
