"""The descriptors of a time range, on the clock and on the frames of the whole recording.

Series over time are measured with some sound on both sides, from a time at which all their frames
start together, and are then cut. What sums up a sound is measured on exactly the range.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction

from mpeg7audio.analysis.extraction import Lookup, extract
from mpeg7audio.analysis.extractor import Extracted
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.audio.stream import AudioStream, Opener
from mpeg7audio.description.arrays import Array
from mpeg7audio.description.excerpts import clipped_to, series_within
from mpeg7audio.description.series import Series
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.errors import EmptyTrackError
from mpeg7audio.threads import Progress

# Seconds. A resampler starts this long before the first sample that is wanted.
SETTLING = 1


def extract_range(
    opener: Opener,
    settings: Settings,
    extractor_of: Lookup,
    jobs: int | None,
    progress: Progress | None,
    time_range: TimeRange,
) -> tuple[AudioStream, Extracted]:
    """As `extract` does. The duration counts from the start of the range."""

    def measured(families: list[str], window: TimeRange) -> tuple[AudioStream, Extracted]:
        reading = _Window(opener, window, time_range)
        chosen = replace(settings, families=tuple(families))
        stream, found = extract(reading, chosen, extractor_of, jobs, progress, time_range)
        return stream, _shifted(found, stream.start)

    over_time = [name for name in settings.families if extractor_of(name).follows_time]
    summing = [name for name in settings.families if extractor_of(name).sums_up]
    series: list[Series] = []
    results = []
    if over_time:
        stream, wide = measured(over_time, _widened(time_range, settings, over_time, extractor_of))
        series += [each for each in wide.series if each.hop or each.name == "basis"]
        results.append(wide)
    if summing or not over_time:
        stream, exact = measured(summing, time_range)
        series += [each for each in exact.series if not each.hop]
        results.append(exact)
    damage = [each for each in stream.damage if time_range.meets(each.start, sum(each))]
    return replace(stream, damage=damage), _within(series, results, time_range)


def _widened(
    time_range: TimeRange, settings: Settings, families: list[str], extractor_of: Lookup
) -> TimeRange:
    extractors = [extractor_of(name) for name in families]
    context = settings.hop + max(each.context for each in extractors)
    # A whole number of seconds is also a whole number of samples.
    period = math.lcm(*(each.period(settings).numerator for each in extractors))
    start = max((time_range.start - context) // period * period, 0)
    return TimeRange(Fraction(start), None if time_range.end is None else time_range.end + context)


def _shifted(found: Extracted, start: Fraction) -> Extracted:
    """What was measured from `start` on, with times from the start of the recording."""
    return Extracted(
        tuple(replace(each, start=each.start + start) for each in found.series),
        tuple(replace(each, start=each.start + start) for each in found.segments),
        tuple(replace(each, start=each.start + start) for each in found.events),
        found.notes,
        found.duration + start,
    )


def _within(series: list[Series], results: list[Extracted], time_range: TimeRange) -> Extracted:
    kept, notes = [], [note for result in results for note in result.notes]
    for each in series:
        if each.hop is None:
            kept.append(replace(each, start=time_range.start))
        elif part := series_within(each, time_range):
            kept.append(part)
        else:
            notes.append(f"no {each.name}: none of its elements starts in the time range")
    _, duration = time_range.clipped(time_range.start, results[0].duration)
    return Extracted(
        tuple(kept),
        tuple(clipped_to((each for result in results for each in result.segments), time_range)),
        tuple(clipped_to((each for result in results for each in result.events), time_range)),
        tuple(dict.fromkeys(notes)),
        duration or Fraction(0),
    )


@dataclass(frozen=True)
class _Window:
    """Opens a recording as only the samples in `window`, which holds the `wanted` range."""

    opener: Opener
    window: TimeRange
    wanted: TimeRange

    @contextmanager
    def __call__(self, *, from_second: int = 0) -> Iterator[AudioStream]:
        second = max(math.floor(self.window.start) - SETTLING, 0)
        with self.opener(from_second=second) as stream:
            first = math.ceil(self.window.start * stream.rate)
            seconds = stream.expected_seconds
            if seconds is not None:
                seconds = float(self.window.clipped(Fraction(0), Fraction(seconds))[1] or 0)
            yield replace(
                stream,
                blocks=self._blocks(stream, first),
                start=Fraction(first, stream.rate),
                expected_seconds=seconds,
            )

    def _blocks(self, stream: AudioStream, first: int) -> Iterator[Array]:
        end = self.window.end
        stop = None if end is None else math.ceil(end * stream.rate)
        place = int(stream.start * stream.rate)
        for block in stream.blocks:
            part = block[:, max(first - place, 0) : None if stop is None else stop - place]
            if part.size:
                yield part
            place += block.shape[1]
            if stop is not None and place >= stop:
                return
        if place <= self.wanted.start * stream.rate:
            cause = f"ends at {place / stream.rate:.2f} s, before the time range {self.wanted}"
            error = EmptyTrackError(stream.name, cause)
            error.tracks = stream.tracks
            raise error
