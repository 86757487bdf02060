"""The error events of AudioSignalQuality: what `runs` and `clicks` find, joined and capped."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mpeg7audio.analysis.cutting import span
from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.arrays import Array, blocks
from mpeg7audio.description.description import ErrorEvent
from mpeg7audio.descriptors.quality.clicks import CLICK, Clicks
from mpeg7audio.descriptors.quality.runs import CLIP, HOLD, PLACE, ZERO, Runs, judge

NAMES = {CLIP: "clip", ZERO: "drop-out", HOLD: "sample hold", CLICK: "click"}
# Faults of one class that are closer than this, in seconds, are one event.
GAP = 0.005
# Events listed for each class, shared equally among the channels.
MOST_EVENTS = 4000

# After a fault's first and stop come its channel's row in the stretch, and its place in NAMES.
FAULT_ROW, FAULT_CLASS = 2, 3
# After the columns of a run's end come whether it is the last sample, and its channel's row.
END_IS_LAST, END_ROW = -2, -1


def joined(spans: Array, gap: int) -> Array:
    """Rows of first and stop in order, with those that overlap or nearly touch made one."""
    if not len(spans):
        return spans
    firsts, stops = spans[np.argsort(spans[:, 0], kind="stable")].T
    stops = np.maximum.accumulate(stops)
    apart = firsts[1:] - stops[:-1] > gap
    return np.column_stack([firsts[np.append(True, apart)], stops[np.append(apart, True)]])


def _away_from(spans: Array, others: Array, gap: int) -> Array:
    """The spans that start more than `gap` from all the others, which are joined."""
    begun = np.searchsorted(others[:, 0] - gap, spans[:, 0], "right")
    kept: Array = spans[begun == np.searchsorted(others[:, 1] + gap, spans[:, 0])]
    return kept


class Faults(Extractor):
    """A run that crosses the end of a stretch is judged later, when both its ends are known."""

    def __init__(self, analysis: Analysis, *, with_clicks: bool = True) -> None:
        super().__init__(analysis)
        self.with_clicks = with_clicks
        self.clicks = Clicks(analysis.rate)
        self.gap = math.ceil(GAP * analysis.rate)
        self.before = self.after = self.clicks.context

    def measure(self, stretch: Stretch) -> Tracks:
        found, loose = [np.empty((0, 4), np.int64)], []
        for row, channel in enumerate(stretch.channels):
            faults, ends = self._runs(stretch, channel)
            faults[CLICK] = self.clicks(stretch, channel) if self.with_clicks else faults[CLIP][:0]
            found += [
                self.rows_of(spans, row, name) for name, spans in faults.items() if len(spans)
            ]
            loose.append(np.column_stack([ends, np.full(len(ends), row)]))
        return {"faults": np.concatenate(found), "loose ends": np.concatenate(loose)}

    def rows_of(self, spans: Array, row: int, name: str) -> Array:
        """One channel's faults of one class, as rows of the track `faults`."""
        spans = spans if name == CLICK else joined(spans, self.gap)
        labels = np.broadcast_to([row, list(NAMES).index(name)], (len(spans), 2))
        return np.concatenate([spans, labels], axis=1)

    def _runs(self, stretch: Stretch, channel: Array) -> tuple[dict[str, Array], Array]:
        """The faults inside a stretch, and its loose ends with a column that is 1 for a last."""
        origin = stretch.begin - self.before
        samples = span(stretch, origin, stretch.end + self.after, channel)
        runs = Runs(samples, self.clicks.reach)
        opens, closes = (
            (places >= self.before) & (places < stretch.end - origin)
            for places in (runs.firsts, runs.lasts)
        )

        def ends(numbers: Array, *, last: bool) -> Array:
            rows = runs.ends((runs.lasts if last else runs.firsts)[numbers], last=last)
            rows[:, PLACE] += origin
            return np.column_stack([rows, np.full(len(rows), last)])

        inside = runs.suspects(np.flatnonzero(opens & closes))
        loose = [ends(closes & ~opens, last=True), ends(opens & ~closes, last=False)]
        return judge(ends(inside, last=False), ends(inside, last=True)), np.concatenate(loose)

    def finish(self, measured: Measured) -> Extracted:
        rate, channels = self.analysis.rate, self.analysis.channels
        most = max(MOST_EVENTS // len(channels), 1)
        start = float(self.analysis.start)
        events, notes = [], []
        for row, channel in enumerate(channels):
            for name, spans, count in self._earliest(measured.tracks, row, most + 1):
                events += [self._event(name, channel, *each) for each in spans[:most].tolist()]
                if len(spans) > most:
                    notes.append(
                        f"channel {channel} has about {count:,} {NAMES[name]}s; only the "
                        f"{most:,} before {start + spans[most, 0] / rate:.3f} s are listed"
                    )
        events.sort(key=lambda event: (event.start, event.channel))
        return Extracted(events=tuple(events), notes=tuple(notes))

    def _earliest(self, tracks: Tracks, row: int, most: int) -> Iterator[tuple[str, Array, int]]:
        """For each class in one channel: its first events, and roughly how many there are."""
        ends = tracks["loose ends"][tracks["loose ends"][:, END_ROW] == row]
        is_last = ends[:, END_IS_LAST] == 1
        pairs = np.flatnonzero(~is_last[:-1] & is_last[1:])
        crossing = judge(ends[pairs], ends[pairs + 1])
        runs = np.empty((0, 2), np.int64)
        for number, name in enumerate(NAMES):
            kept = known = joined(crossing.get(name, runs[:0]), self.gap)
            count = len(known)
            for block in blocks(tracks["faults"]):
                spans = block[(block[:, FAULT_ROW] == row) & (block[:, FAULT_CLASS] == number), :2]
                if name == CLICK:
                    # The edges of the other faults are sharp too, and are reported already.
                    spans = _away_from(spans, runs, self.gap)
                count += len(spans)
                kept = joined(np.concatenate([kept, known, spans]), self.gap)[:most]
            runs = joined(np.concatenate([runs, kept]), 0)
            yield name, kept[:most], count

    def _event(self, name: str, channel: int, first: int, stop: int) -> ErrorEvent:
        start, duration = (Fraction(n, self.analysis.rate) for n in (first, stop - first))
        return ErrorEvent(name, channel, start, duration, comment=NAMES[name])
