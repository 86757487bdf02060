"""How well a timeline agrees with labelled stretches: by time, and by events.

An event is a run of one label other than the background. It is found if a run of the same label
shares at least half of the time that the two cover together.
"""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.description.description import Description
from mpeg7audio.recognition.examples import BACKGROUND, Span
from mpeg7audio.recognition.timelines.turns import Turn, turns_of

STEPS_PER_SECOND = 1000
LEAST_OVERLAP = 0.5
# In place of the number of a label.
_BACKGROUND, _UNSCORED, _SILENCE = 0, -1, -2


@dataclass(frozen=True)
class TimelineScore:
    """Seconds and events, summed over recordings."""

    seconds: float
    right_seconds: float
    # Those that are labelled, those in the timelines, and those in both.
    events: int
    reported: int
    found: int

    @classmethod
    def total(cls, scores: Iterable[Self]) -> Self:
        """Of at least one score."""
        return cls(*map(sum, zip(*map(astuple, scores), strict=True)))

    @property
    def time_accuracy(self) -> float:
        """The share of the scored time that has the right label."""
        return self.right_seconds / self.seconds if self.seconds else 0.0

    @property
    def event_precision(self) -> float:
        """The share of the timelines' events that are right."""
        return self.found / max(self.reported, 1)

    @property
    def event_recall(self) -> float:
        """The share of the labelled events that are found."""
        return self.found / max(self.events, 1)

    @property
    def event_f1(self) -> float:
        """The harmonic mean of those two."""
        return 2 * self.found / max(self.events + self.reported, 1)

    def as_json(self) -> dict[str, Any]:
        """The `timelines` of `evaluate --format json`."""
        names = (
            "seconds",
            "time_accuracy",
            "events",
            "event_precision",
            "event_recall",
            "event_f1",
        )
        return {name: getattr(self, name) for name in names}


def score_timeline(timeline: Description, truth: Sequence[tuple[Span, str]]) -> TimelineScore:
    """Time that no stretch covers is not scored, and nor is silence within an event."""
    assert timeline.duration is not None
    numbers: dict[str, int] = {BACKGROUND: _BACKGROUND}

    def steps(start: Fraction, end: Fraction | None) -> slice:
        first = max(round((start - timeline.start) * STEPS_PER_SECOND), 0)
        return slice(first, end and max(round((end - timeline.start) * STEPS_PER_SECOND), 0))

    wanted = np.full(round(timeline.duration * STEPS_PER_SECOND), _UNSCORED, np.int16)
    given = np.full_like(wanted, _SILENCE)
    for span, label in truth:
        wanted[steps(*span)] = numbers.setdefault(label, len(numbers))
    for part in timeline.segments:
        if part.label:
            given[steps(part.start, part.end)] = numbers.setdefault(part.label, len(numbers))
    is_pause = (given == _SILENCE) & (wanted > _BACKGROUND)
    wanted, given = wanted[~is_pause], given[~is_pause]
    given[given == _SILENCE] = _BACKGROUND
    is_scored = wanted != _UNSCORED
    given[~is_scored] = _UNSCORED
    events, reported = _events(wanted), _events(given)
    return TimelineScore(
        int(is_scored.sum()) / STEPS_PER_SECOND,
        int((is_scored & (given == wanted)).sum()) / STEPS_PER_SECOND,
        len(events),
        len(reported),
        _matches(events, reported),
    )


def _events(labels: Array) -> list[Turn]:
    turns = turns_of(labels, labels) if len(labels) else []
    return [turn for turn in turns if turn.label > _BACKGROUND]


def _matches(events: Sequence[Turn], reported: Sequence[Turn]) -> int:
    """A reported event can share half its time only with the event at its middle."""
    firsts, found = [event.first for event in events], set()
    for ours in reported if events else ():
        event = events[max(int(np.searchsorted(firsts, (ours.first + ours.stop) / 2)) - 1, 0)]
        shared = min(ours.stop, event.stop) - max(ours.first, event.first)
        covered = max(ours.stop, event.stop) - min(ours.first, event.first)
        if ours.label == event.label and shared >= LEAST_OVERLAP * covered:
            found.add(event)
    return len(found)
