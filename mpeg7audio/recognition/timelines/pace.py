"""How readily a timeline changes class.

A change costs a share of the evidence that one short turn of the class gives. The evidence for each
frame is measured on held-out sounds. The length of a turn comes from labelled stretches, or from
clips that each hold one whole sound. It never comes from where a longer sound was cut into files.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.calibration import lead_of
from mpeg7audio.recognition.confidence.chances import Heard
from mpeg7audio.recognition.examples import BACKGROUND, Example
from mpeg7audio.recognition.features.base import Features, heard_rows
from mpeg7audio.recognition.features.stated import (
    Stated,
    as_numbers,
    positive_number,
    required_numbers,
)
from mpeg7audio.recognition.hmm.layouts import extent

# A sound that goes on, such as talk or rain, is taken to last at least so many seconds.
LONG_TURN = 5.0
# A class whose short turns last less than so many seconds is an event. A clip of one may last the
# second number, with the quiet around it.
LONGEST_EVENT, LONGEST_CLIP = 1.0, 2.0
# A short turn is at this quantile of its class's lengths.
SHORT_QUANTILE = 0.25
# Frames at the ends of a gap also hold the sounds beside it, so only this share of it shows.
GAP_SHARE = 0.4
# A change costs this share of an event's lead. For long turns it is the second share, plus the
# third times the held-out error rate.
EVENT_SHARE = 0.3
LONG_SHARE, SHARE_PER_ERROR = 0.04, 0.4
# The rate counts so many more sounds as right, so that one error among a few means little.
PRIOR_SOUNDS = 20
# A clip holds one whole sound if both its ends are this many dB under its loudest frame.
FADED_DB = 6.0
# No clip that is shorter than this many seconds was cut from a longer sound at random.
SHORTEST_CUT = 0.3
# In most clips of an event, that is so.
MOST = 0.8
# A model without a pace has at most the length of its training clips. A change then costs this log
# likelihood, times the root of that length in seconds.
USUAL_COST = 400.0


@dataclass(frozen=True)
class Pace:
    """For each class: a short turn in seconds, and the log likelihood that a change costs."""

    turns: Array
    costs: Array

    @property
    def is_event(self) -> Array:
        """Which classes are too short to be judged in windows."""
        return self.turns < LONGEST_EVENT

    @property
    def settings(self) -> dict[str, str]:
        """What a model's header holds."""
        return {"turnSeconds": as_numbers(self.turns), "switchCosts": as_numbers(self.costs)}

    @classmethod
    def fitted(cls, turns: Array, heard: Heard, truth: Array, hop: Fraction) -> Self:
        """From held-out sounds. A model that errs more changes less readily between long turns."""
        is_event = turns < LONGEST_EVENT

        def among(classes: Array) -> Array:
            chosen: Array = classes[truth] | ~classes[truth].any()
            return chosen

        # The hidden Markov models find events alone.
        event_costs = EVENT_SHARE * turns * lead_of(heard.fits[among(is_event)])
        of_long = among(~is_event)
        is_wrong = (heard.evidence.argmax(axis=1) != truth)[of_long]
        share = LONG_SHARE + SHARE_PER_ERROR * is_wrong.sum() / (len(is_wrong) + PRIOR_SOUNDS)
        evidence = heard.evidence if needs_windows(turns) else heard.fits
        long_cost = share * LONG_TURN * lead_of(evidence[of_long])
        return cls(turns, np.where(is_event, event_costs, long_cost) / float(hop))

    @classmethod
    def stored(cls, settings: Stated, classes: int) -> Self:
        """Raises ValueError."""
        if "switchCosts" not in settings:
            seconds = min(positive_number(settings, "typicalDuration") or LONG_TURN, LONG_TURN)
            return cls(np.full(classes, seconds), np.full(classes, USUAL_COST * math.sqrt(seconds)))
        turns = required_numbers(settings, "turnSeconds", classes)
        costs = required_numbers(settings, "switchCosts", classes)
        if min(turns.min(), costs.min()) <= 0:
            raise ValueError("its turnSeconds and switchCosts are not all positive")
        return cls(turns, costs)


def needs_windows(turns: Array) -> bool:
    """Whether there are long turns of different classes to tell apart."""
    return bool(np.count_nonzero(turns >= LONGEST_EVENT) > 1)


def short_turns(
    examples: Sequence[Example], sounds: Sequence[Array], classes: Array, features: Features
) -> Array:
    """The seconds that a short turn of each class lasts."""
    hop = float(features.hop)
    stretches = _stretch_lengths(examples, sounds, classes, hop)
    turns = np.full(classes.max() + 1, LONG_TURN)
    clips = {
        each: [sounds[number] for number in np.flatnonzero(classes == each).tolist()]
        for each in range(len(turns))
        if each not in stretches
    }
    # Talk may come as a file for each word, and is no event beside music for that.
    if 2 * sum(_are_events(own, features) for own in clips.values()) > len(clips):
        for each, own in clips.items():
            seconds = [_event_frames(rows, features) * hop for rows in own]
            turns[each] = min(np.quantile(seconds, SHORT_QUANTILE), LONG_TURN)
    gaps = {
        each for example, each in zip(examples, classes, strict=True) if example.label == BACKGROUND
    }
    for each, lengths in stretches.items():
        share = GAP_SHARE if each in gaps else 1
        turns[each] = min(share * np.quantile(lengths, SHORT_QUANTILE), LONG_TURN)
    return turns


def _stretch_lengths(
    examples: Sequence[Example], sounds: Sequence[Array], classes: Array, hop: float
) -> dict[int, list[float]]:
    """By class. Stretches of one class that touch are one turn."""
    placed = sorted(
        (example.name, float(example.span.start), len(rows) * hop, int(each))
        for example, rows, each in zip(examples, sounds, classes, strict=True)
        if example.span
    )
    lengths: defaultdict[int, list[float]] = defaultdict(list)
    before, reached = None, -math.inf
    for recording, start, seconds, each in placed:
        if before == (recording, each) and start < reached + hop:
            lengths[each][-1] += seconds
        else:
            lengths[each].append(seconds)
        before, reached = (recording, each), start + seconds
    return dict(lengths)


def _are_events(clips: Sequence[Array], features: Features) -> bool:
    """Whether most of the clips each hold one whole, short sound."""
    whole = 0
    for rows in clips:
        seconds = len(rows) * features.hop
        if seconds < SHORTEST_CUT:
            whole += 1
        elif seconds < LONGEST_CLIP and (levels := features.loudness(heard_rows(rows))) is not None:
            whole += max(levels[0], levels[-1]) < levels.max() - FADED_DB
    return bool(whole >= MOST * len(clips))


def _event_frames(rows: Array, features: Features) -> int:
    """Without the quiet around it."""
    levels = features.loudness(heard_rows(rows))
    first, stop = (0, len(rows)) if levels is None else extent(levels)
    return stop - first
